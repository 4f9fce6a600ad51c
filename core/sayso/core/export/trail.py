"""A task's audit trail, as a fold over its events."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import assert_never

from sayso.core.base.language import dollars, tr
from sayso.core.base.settings import BoundaryName, mode_name
from sayso.core.claims.claim import claim_in_words, claims_in_words, opinion_in_words
from sayso.core.export import parts
from sayso.core.export.calls import CallEntries, author_of
from sayso.core.export.document import (
    Document,
    Items,
    Quote,
    Summary,
    TextLine,
    TrailEntry,
    TrailPart,
    TrailTone,
    format_time,
)
from sayso.core.llm.model import Reply, Usage
from sayso.core.sandbox.boundary import capabilities_of
from sayso.core.store.log import TaskRecord, Timeline
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.agents import acting_as
from sayso.core.task.labels import caveats_in_words, tally_in_words
from sayso.core.task.state import TaskState


def audit_trail(task: TaskRecord, timeline: Timeline) -> Document:
    trail = _TrailBuilder(task)
    for time, event in timeline:
        trail.fold(event, time)
    times = [time for time, _ in timeline] or [task.updated]
    return Document(task.title, trail.facts(times[0], times[-1]), [*trail.sections()], trail.history)


class _TrailBuilder:
    def __init__(self, task: TaskRecord) -> None:
        self._task, self._state = task, TaskState(mode=task.setup.mode)
        self.history: list[TrailEntry] = []
        self._calls = CallEntries(self.history, self._state)
        self._usages: list[Usage] = []
        self._models: list[str] = []
        self._time = 0.0
        self._times: dict[int, float] = {}
        self._boundaries: list[BoundaryName] = []

    def fold(self, event: e.Stored, time: float) -> None:
        self._time = self._times[event.seq] = time
        with acting_as(event.agent):
            self._describe(event)
        self._state.fold(event)

    def facts(self, first: float, last: float) -> dict[str, str]:
        setup, zone = self._task.setup, f"{datetime.fromtimestamp(last).astimezone():%z}"
        period = tr("{first} to {last} (UTC{zone})")
        facts = {
            tr("Task"): self._task.task_id,
            tr("Folder"): setup.workspace,
            tr("Time"): period.format(first=format_time(first), last=format_time(last), zone=zone),
            tr("Model"): tr(", ").join(dict.fromkeys(self._models)) or tr("None was asked"),
            tr("MCP client"): setup.client or "",
            tr("Boundary"): tr(", ").join(map(_boundary, dict.fromkeys(self._boundaries))),
            tr("Tokens"): _tokens(self._usages),
            tr("Cost"): _cost(self._usages),
        }
        return {name: fact for name, fact in facts.items() if fact}

    def sections(self) -> Iterator[TrailEntry]:
        state = self._state
        outcome: list[TrailPart] = [TextLine(tr("It has not ended."), "warn")]
        if state.finished:
            outcome = [*_ending(state.finished)]
        if state.requests:
            outcome.append(TextLine(tr("A request is waiting for the user."), "warn"))
        if state.draft:
            outcome.append(TextLine(tr("Its draft has not been applied."), "warn"))
        yield TrailEntry(tr("Outcome"), outcome)
        if state.plan.steps:
            yield TrailEntry(tr("Plan"), [*parts.progress(state.plan.steps, ended=bool(state.finished))])

    def _add(self, title: str, *body: TrailPart) -> None:
        self.history.append(TrailEntry(title, [*body], self._time))

    def _describe(self, event: e.Stored) -> None:
        state, calls = self._state, self._calls
        match event:
            case e.ModelReplied():
                self._add_reply(event.reply)
            case e.ApprovalRequested() | e.CallStarted():
                calls.on_started(event, self._time)
            case e.CallFinished():
                calls.on_finished(event, self._time)
            case e.RequestSettled(decision=c.Answer(text=text)):
                self._add(tr("The user answered"), *([Quote(text)] if text else []))
            case e.RequestSettled():
                calls.on_settled(event, self._time)
            case e.RequestWithdrawn():
                calls.on_withdrawn(event)
            case e.DraftChanged():
                calls.on_drafted(event)
            case e.ChangesApplied(undoes=str(undone)):
                one, whole = tr("Change {id} takes back change {undone}:"), tr("Change {id} takes back:")
                heading = (one if undone else whole).format(id=event.change_id, undone=undone)
                self._add(tr("Undo"), *parts.changes(heading, event.changes))
            case e.ChangesApplied():
                calls.on_applied(event)
            case e.UndoFinished():
                if reasons := _items(conflict.text for conflict in event.left_alone):
                    self._add(tr("Undo left some files alone"), *reasons)
            case e.PlanUpdated():
                self._add_plan(event)
            case e.TaskStarted():
                self._boundaries.append(event.boundary)
                terms = tr("Mode: {mode}. Boundary: {boundary}.")
                line = TextLine(terms.format(mode=mode_name(event.mode), boundary=_boundary(event.boundary)))
                self._add(tr("Carried on") if state.started else tr("Started"), line)
            case e.TaskFinished():
                self._add(tr("Ended"), *_ending(event))
            case e.UserSaid():
                attached = (tr("Attached: {path}").format(path=path) for path in event.attachments)
                self._add(tr("The user said"), Quote(event.text), *_items(attached))
            case e.UserTold():
                self._add(tr("Sayso said"), Quote(event.text))
            case e.QuestionAsked():
                if event.call_id in e.LIMIT_QUESTIONS:
                    self._add(tr("Sayso asked"), Quote(event.question))
            case e.ModelTold():
                if event.reopens == "checks":
                    self._add(tr("The claim of success went back to the model"))
            case e.ModelConsulted():
                self._usages.append(event.usage)
            case e.ContextCompacted():
                summary = [Quote(event.summary)] if event.dropped else []
                self._add(tr("The model's context was shortened"), *summary)
            case e.HelperStarted():
                title = tr("The helper “{name}” started, with {model}")
                self._add(title.format(name=event.name, model=event.model), Quote(event.brief))
            case e.HelperStopped():
                if state.helper:
                    self._add(
                        tr("The user stopped the helper “{name}”").format(name=state.helper.started.name)
                    )
            case e.HelperFinished():
                if state.helper:
                    self._add(tr("The helper “{name}” finished").format(name=state.helper.started.name))
            case e.BackgroundEnded():
                if job := state.background.get(event.job_id):
                    title = tr("A background command ended: {how}").format(how=event.gist)
                    self._add(title, Quote(job.command))
            case e.ScheduleFired():
                permits = _permissions(permit.text for permit in event.terms.permits)
                self._add(tr("A schedule started it, with these permits"), permits)
            case e.RefreshStarted():
                self._add(tr("A refresh began, since these had changed"), *_items(event.inputs))
            case e.Rewound():
                title = tr("The user went back to the moment just after {time}")
                self._add(title.format(time=format_time(self._times.get(event.to, self._time))))
            case e.ModeChanged():
                self._add(tr("The mode became “{mode}”").format(mode=mode_name(event.mode)))
            case e.ModelChanged():
                self._add(tr("The user changed the model to {model}").format(model=event.model))
            case e.PauseChanged():
                self._add(tr("The user paused the task") if event.paused else tr("The user resumed the task"))
            case e.GrantsChanged():
                self._add(tr("It may now read, beyond the usual"), _permissions(event.paths))
            case e.RulesChanged():
                self._add(tr("It may now run without asking"), _permissions(event.rules))
            case e.PermitsChanged():
                self._add(tr("It is now permitted"), _permissions(permit.text for permit in event.permits))
            case (
                e.EndProposed()
                | e.ApplyStarted()
                | e.ApplyAbandoned()
                | e.DraftReplaced()
                | e.BackgroundStarted()
            ):
                pass
            case _:
                assert_never(event)

    def _add_reply(self, reply: Reply) -> None:
        author = author_of(reply, self._task.setup, self._state)
        for call in reply.calls:
            self._calls.expect(call, author)
        title = tr("Sayso said")
        if author.kind == "model":
            self._usages.append(reply.usage)
            self._models += [author.model] if author.model else []
            title = tr("The model said")
        if author.helper:
            title = tr("The helper “{name}” said").format(name=author.helper)
        if reply.cut:
            warning = TextLine(tr("The reply ran into its length limit, so it was not acted on."), "warn")
            self._add(title, Quote(reply.text), warning)
        elif reply.text.strip():
            self._add(title, Quote(reply.text))

    def _add_plan(self, event: e.PlanUpdated) -> None:
        old, new = self._state.plan.steps, event.steps
        if event.by == "model":
            self._calls.on_replanned(event)
        elif event.by == "user":
            self._add(tr("The user edited the plan"), parts.revision(old, new), parts.plan(new))
        else:
            statuses, text = {step.id: step.status for step in old}, tr("“{title}” is {status}")
            if changed := [step for step in new if statuses.get(step.id) != step.status]:
                lines = (text.format(title=s.title, status=parts.status_label(s.status)[0]) for s in changed)
                self._add(tr("; ").join(lines))


def _ending(finished: e.TaskFinished) -> Iterator[TrailPart]:
    outcomes: dict[e.Outcome, tuple[str, TrailTone]] = {
        "success": (tr("Success."), "good"),
        "failure": (tr("Failure."), "bad"),
        "stopped": (tr("Stopped."), "warn"),
        "error": (tr("It could not go on."), "bad"),
    }
    yield TextLine(*outcomes[finished.outcome])
    if finished.caveats:
        yield TextLine(caveats_in_words(finished.caveats))
    if steps := tally_in_words(finished.tally):
        yield TextLine(steps)
    if finished.claims:
        untraced = [claim for claim in finished.claims if not claim.is_traced]
        yield TextLine(claims_in_words(finished.claims), "warn" if untraced else "good")
        if untraced:
            yield Items(tuple(map(claim_in_words, untraced)))
    if doubts := [opinion for opinion in finished.opinions if opinion.verdict != "supported"]:
        yield Items(tuple(f"{opinion_in_words(each)} “{each.sentence}”" for each in doubts))
    if finished.summary.strip():
        yield Summary(finished.summary)
    if finished.files:
        yield from (TextLine(tr("Files added or changed:")), Items(finished.files))


def _items(texts: Iterable[str]) -> list[TrailPart]:
    items = Items(tuple(texts))
    return [items] if items.texts else []


def _permissions(texts: Iterable[str]) -> Items:
    return Items(tuple(texts) or (tr("Nothing"),))


def _tokens(usages: list[Usage]) -> str:
    names = [name for name in Usage.model_fields if "tokens" in name]
    sums = {name: sum(getattr(usage, name) for usage in usages) for name in names}
    template = tr("{input_tokens:,} in, of which {cached_tokens:,} cached; {output_tokens:,} out")
    return template.format(**sums) if any(sums.values()) else ""


def _cost(usages: list[Usage]) -> str:
    known = [usage.cost for usage in usages if usage.cost is not None]
    if not known:
        return tr("Not known") if usages else ""
    template = "{cost}" if len(known) == len(usages) else tr("{cost}, for the requests whose price is known")
    return template.format(cost=dollars(sum(known)))


def _boundary(name: BoundaryName) -> str:
    confined = capabilities_of(name).confines
    return (
        tr("{name} (sandboxed)").format(name=name)
        if confined
        else tr("{name} (no sandbox)").format(name=name)
    )
