"""Who made each call, and the audit trail's entry for it, from its proposal to its result."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.export import parts
from sayso.core.export.document import Code, TextLine, TrailEntry, format_time
from sayso.core.llm.model import Call, Reply
from sayso.core.store.log import Setup
from sayso.core.task import events as e
from sayso.core.task.check import Check
from sayso.core.task.plan import differences
from sayso.core.task.run_state import REFRESH
from sayso.core.task.run_state import TOPIC as PLAYBOOK
from sayso.core.task.state import TaskState
from sayso.core.task.wording import opening
from sayso.core.toolkit.tool import parse_arguments
from sayso.core.tools import card_text
from sayso.core.workspace.listing import outline

_MAX_TITLE_LENGTH = 80


class CallAuthor(NamedTuple):
    kind: Literal["model", "playbook", "client", "app", "user"]
    model: str | None = None
    helper: str | None = None


APP = CallAuthor("app")
"""The author of checks and of the draft's review."""


@dataclass
class _OpenEntry:
    entry: TrailEntry
    asked: bool = False
    routine: bool = False
    """The title is enough, so the entry has no body unless the call fails."""


class CallEntries:
    def __init__(self, history: list[TrailEntry], state: TaskState) -> None:
        """The caller passes each event to these methods before it folds the event into `state`."""
        self._history, self._state = history, state
        self._proposed: dict[str, tuple[Call, CallAuthor]] = {}
        self._open: dict[str, _OpenEntry] = {}
        self._latest = self._review = TrailEntry("")

    def expect(self, call: Call, author: CallAuthor) -> None:
        self._proposed[call.id] = call, author

    def on_started(self, event: e.ApprovalRequested | e.CallStarted, time: float) -> None:
        call = self._begin(event.call_id, event.tool, event.arguments, time)
        call.asked |= isinstance(event, e.ApprovalRequested)

    def on_withdrawn(self, event: e.RequestWithdrawn) -> None:
        request = self._state.requests.get(event.request_id)
        if request and (call := self._open.get(request.call_id)):
            call.entry.parts.append(TextLine(tr("It was withdrawn. {why}").format(why=event.reason), "warn"))
            if request.call_id == e.REVIEW:
                del self._open[e.REVIEW]

    def on_drafted(self, event: e.DraftChanged) -> None:
        if call := self._open.get(event.call_id):
            call.entry.parts += parts.changes(tr("Added to the draft:"), outline(event.change_set))

    def on_replanned(self, event: e.PlanUpdated) -> None:
        steps = self._state.plan.steps
        if steps and differences(steps, event.steps):
            self._latest.parts.append(parts.revision(steps, event.steps))

    def on_settled(self, settled: e.RequestSettled, time: float) -> None:
        if isinstance(card := self._state.requests.get(settled.request_id), e.ApprovalRequested):
            self._open[card.call_id].entry.parts += parts.decision(card, settled.decision, format_time(time))
            if card.call_id == e.REVIEW:
                self._review = self._open.pop(e.REVIEW).entry

    def _begin(self, call_id: str, tool: str, arguments: dict[str, Any], time: float) -> _OpenEntry:
        if call_id not in self._open:
            call = self._open[call_id] = self._describe(tool, arguments)
            call.entry.time = time
            if proposed := self._proposed.pop(call_id, None):
                call.entry.title += _byline(proposed[1])
            self._history.append(call.entry)
        self._latest = self._open[call_id].entry
        return self._open[call_id]

    def _describe(self, tool: str, arguments: dict[str, Any]) -> _OpenEntry:
        step = self._state.plan.step(str(arguments.get("step_id")))
        if tool == "planning" and arguments.get("command") == "mark_step" and step:
            status = _status_name(str(arguments.get("step_status")))
            title = tr("Mark “{title}” as {status}").format(title=step.title, status=status)
            return _OpenEntry(TrailEntry(title), routine=True)
        if tool == "check":
            with suppress(ValidationError):
                return _OpenEntry(TrailEntry(tr("Check: {check}").format(check=Check(**arguments).text)))
        kind, subject = card_text.subject(tool, arguments)
        subject = "" if kind == tool else " ".join(subject.split())
        subject = opening(subject, _MAX_TITLE_LENGTH)
        kind = tr("Claim the end") if tool == "terminate" else kind
        title = f"{kind}: {subject}" if subject else kind
        return _OpenEntry(TrailEntry(title, [*parts.arguments(tool, arguments)]))

    def on_applied(self, applied: e.ChangesApplied) -> None:
        if applied.doubtful:
            heading = tr("Changed after a crash, probably by the user (change {id}):")
        elif applied.recovered:
            heading = tr("Changed while it ran (change {id}):")
        else:
            heading = tr("Applied as change {id}:")
        entry = self._latest if applied.call_id else self._review
        if applied.call_id in self._open:
            entry = self._open[applied.call_id].entry
        entry.parts += parts.changes(heading.format(id=applied.change_id), applied.changes)
        entry.parts += parts.warnings(applied.warnings)

    def on_finished(self, finished: e.CallFinished, time: float) -> None:
        proposed = self._proposed.get(finished.call_id)
        call = self._begin(finished.call_id, finished.tool, _arguments(proposed[0]) if proposed else {}, time)
        del self._open[finished.call_id]
        if finished.tool == "check" and finished.status in ("ok", "error"):
            if finished.status == "error":
                call.entry.parts.append(TextLine(tr("It failed."), "bad"))
            call.entry.parts.append(Code(finished.output))
        elif finished.tool in ("planning", "terminate") and finished.status == "ok":
            if not (call.asked or call.routine):
                call.entry.parts.append(TextLine(tr("It needed no approval.")))
        else:
            call.entry.parts += parts.result(finished, asked=call.asked)


def _arguments(call: Call) -> dict[str, Any]:
    try:
        return parse_arguments(call.arguments)
    except CallError:
        return {"arguments": call.arguments}


def _status_name(status: str) -> str:
    return {
        "not_started": tr("not started"),
        "in_progress": tr("in progress"),
        "completed": tr("completed"),
        "blocked": tr("blocked"),
    }.get(status, status)


def _byline(author: CallAuthor) -> str:
    if author.helper:
        return " " + tr("(by the helper “{name}”)").format(name=author.helper)
    names = {"playbook": tr("(by the playbook)"), "client": tr("(by the MCP client)")}
    return f" {names[author.kind]}" if author.kind in names else ""


def author_of(reply: Reply, setup: Setup, state: TaskState) -> CallAuthor:
    if reply.origin == REFRESH:
        return APP
    if reply.origin == PLAYBOOK:
        return CallAuthor("playbook")
    if setup.client and not state.helper:
        return CallAuthor("client")
    # A playbook's task starts with no model, so the model's name comes from the reply's origin.
    model = state.agent.model.model or reply.origin.partition(" ")[2]
    return CallAuthor("model", model or None, state.helper.started.name if state.helper else None)
