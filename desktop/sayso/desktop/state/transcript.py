"""The conversation that the window shows, built from a task's events."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import assert_never

from sayso.core.facade.changes import ChangeSet
from sayso.core.facade.common import CallError, tr
from sayso.core.facade.previews import IMAGE_SUFFIXES
from sayso.core.facade.running import parse_arguments
from sayso.core.facade.start import mode_name
from sayso.core.facade.tasks import Call, TaskState, differences
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.entries import (
    Branch,
    CallLine,
    Ending,
    HelperLine,
    ModelMessage,
    Note,
    Picture,
    StepGroup,
    TranscriptEntry,
    UserMessage,
    reads_in_words,
)
from sayso.desktop.state.labels import outcome_of_call, plan_difference, several
from sayso.desktop.state.previews import readable_results

_MAX_LIVE_OUTPUT = 100_000
_MAX_ASIDE = 400
"""A longer text between two calls is meant to be read, so it is not folded away with them."""
_MAX_CHARTS = 4
"""A call that writes more pictures than this is converting or copying them."""
_UNGROUPED = ("planning", e.REVIEW)


class Transcript:
    def __init__(self) -> None:
        self.entries: list[TranscriptEntry] = []
        self.calls: dict[str, CallLine] = {}
        self.activity = ""
        """What the model is doing, while it is being waited for."""
        self.touched: set[TranscriptEntry] = set()
        """Entries that changed since a view last emptied this."""
        self._streaming: ModelMessage | None = None
        self._unplaced: dict[str, ModelMessage | None] = {}
        """The calls whose turn has not come, so that their step is not known, and what was said with each."""
        self._groups: dict[str, StepGroup] = {}
        """By agent, the group that its next call joins if that is of the same step."""
        self._group_of: dict[CallLine, StepGroup] = {}
        self._last_text = ""
        self._helper_names: dict[str, str] = {}
        self._helper = ""
        """The name of the helper whose event is being folded, if any."""

    @classmethod
    def of(cls, path: Sequence[e.Stored], after: int = 0) -> "Transcript":
        """Only the events whose `seq` is above `after` get entries."""
        transcript, state = cls(), TaskState()
        for event in path:
            transcript.fold(event, state)
            state.fold(event)
            if event.seq == after:
                transcript._end_group()
                transcript.entries.clear()
        transcript._end_group()
        return transcript

    def fold(self, event: e.Event, before: TaskState) -> None:
        """`before` is the task's state before this event. The most frequent events are matched first."""
        # Replies are streamed only while at most one helper works, so a transient event is that one's.
        agent = next(iter(before.helpers), None) if isinstance(event, e.Transient) else event.agent
        self._helper = self._helper_names.get(agent or "", "")
        if isinstance(event, e.CallStarted | e.ApprovalRequested | e.HelperStarted | e.CallFinished):
            self._place(event.call_id, before)
        match event:
            case e.CallStarted():
                if event.risk in ("sealed", "open"):
                    rehearsal = event.risk == "sealed" and event.allowed_by is None
                    label = tr("Rehearsing") if rehearsal else tr("Running")
                    self._set(event.call_id, label=label, tone="plain", running=True, output="")
            case e.CallFinished():
                if line := self.calls.get(event.call_id):
                    label, tone = outcome_of_call(event, edited=line.edited, in_part=line.in_part)
                    output = line.output if line.in_background and line.streamed else event.output
                    self._set(event.call_id, label=label, tone=tone, running=False, output=output)
                    line.reads = reads_in_words(event) if event.reads else ""
                    self._count_for_helper(event)
            case e.ApprovalRequested():
                self._on_approval_requested(event, before)
            case e.RequestSettled():
                self._on_request_settled(event)
            case e.ChangesApplied():
                self._on_changes_applied(event, before)
                self._show_charts(event.call_id, event.change_set)
            case e.DraftChanged():
                self._set(event.call_id, in_draft=True)
                self._show_charts(event.call_id, event.change_set)
            case e.DraftReplaced():
                if not event.change_set:
                    self._leave_the_draft()
            case e.ModelReplied():
                self._on_model_replied(event, before)
            case e.ModelStreamed():
                self._on_model_streamed(event)
            case e.OutputStreamed():
                if line := self.calls.get(event.call_id):
                    output = (line.output + event.text)[-_MAX_LIVE_OUTPUT:]
                    self._set(event.call_id, output=output, streamed=line.streamed + len(event.text))
            case e.ModelAsked():
                self._drop_streamed()
                summarising = tr("Summarising earlier work to make room…")
                self.activity = summarising if event.summarising else tr("Waiting for the model…")
            case e.ModelReading():
                self.activity = tr("The model is reading the request: {percent}%").format(
                    percent=event.percent
                )
            case e.ModelRetrying():
                self._drop_streamed()
                text = tr("{reason} Trying again in {seconds:g} s (retry {attempt}).")
                self.activity = text.format(reason=event.reason, seconds=event.seconds, attempt=event.attempt)
            case e.ModelChanged():
                self._drop_streamed()
                self.entries.append(Note(tr("You changed the model to {model}").format(model=event.model)))
            case e.ContextCompacted():
                if event.dropped:
                    self.entries.append(Note(tr("Earlier work was summarised to fit the model’s context")))
            case e.HelperStarted():
                self._start_helper(event, before)
                self._set(event.call_id, label=tr("At work"))
            case e.HelperFinished():
                self._drop_streamed()
                if group := self._groups.pop(event.agent or "", None):
                    group.helpers[event.agent or ""].ending = tr("done") if event.is_done else tr("not done")
                    self.touched.add(group)
                self._last_text = ""
            case e.TaskFinished():
                self._drop_streamed()
                self._end_group()
                self.entries.append(Ending(event, "" if event.summary == self._last_text else event.summary))
            case e.QuestionAsked():
                if event.request_id not in before.requests:
                    helper = "" if event.call_id in e.LIMIT_QUESTIONS else self._helper
                    self._end_group()
                    self.entries.append(ModelMessage(event.question, helper=helper))
            case e.RequestWithdrawn():
                if request := before.requests.get(event.request_id):
                    self._set(request.call_id, label=tr("Withdrawn"), tone="plain")
            case e.BackgroundStarted():
                self._set(event.call_id, in_background=True)
            case e.UserSaid():
                self._drop_streamed()
                if event.helper:
                    self.entries.append(Note(tr("To {helper}:").format(helper=self._helper)))
                self._end_group()
                self.entries.append(UserMessage(event.text, event.attachments, c.Rewind(before=event.seq)))
            case e.RefreshStarted():
                text = tr("Refreshing, since these changed: {paths}").format(paths=several(event.inputs))
                self.entries.append(Note(text))
            case e.Rewound():
                self._on_rewound(event, before.history)
            case e.PlanUpdated():
                if event.by == "user":
                    self._on_plan_edited(event, before)
            case e.UndoFinished():
                if event.left_alone:
                    self.entries.append(Note(several(conflict.text for conflict in event.left_alone), "warn"))
            case e.ModeChanged():
                if not before.refresh:
                    self.entries.append(
                        Note(tr("You switched to “{mode}”").format(mode=mode_name(event.mode)))
                    )
            case e.UserTold():
                self.entries.append(Note(event.text))
            case e.TaskStarted() | e.ModelTold() | e.CommandRefused() | e.Bookkeeping():
                pass
            case _:
                assert_never(event)

    def _on_rewound(self, event: e.Rewound, history: Sequence[e.Stored]) -> None:
        """The conversation is made anew, and ends with every path that is not taken."""
        path = e.path_to(history, event.to)
        vars(self).update(vars(Transcript.of(path)))
        taken, rewinds = (
            {each.seq for each in path},
            [each for each in history if isinstance(each, e.Rewound)],
        )
        sides = [[each.seq for each in e.path_to(history, rewind.left)] for rewind in (*rewinds, event)]
        for at, side in enumerate(sides):
            if not any(side[-1] in other for other in (taken, *sides[at + 1 :])):
                self.entries.append(Branch(fork=max(taken.intersection(side), default=0), tip=side[-1]))

    def _place(self, call_id: str, before: TaskState) -> None:
        if call_id not in self._unplaced:
            return
        aside, line = self._unplaced.pop(call_id), self.calls[call_id]
        if line.tool in _UNGROUPED:
            self._end_group()
            self.entries.append(line)
            return
        agent = before.owner_of(call_id) or e.MAIN_AGENT
        delegated = before.plan.step(str(line.arguments.get("step_id"))) if line.tool == "delegate" else None
        step, group = delegated or before.plan.current, self._groups.get(agent)
        if group is None or (agent == e.MAIN_AGENT and group.step_id != (step and step.id)):
            self._end_group()
            group = StepGroup(step.id if step else None, step.title if step else "", is_current=True)
            self._groups[agent] = group
            self.entries.append(group)
        elif aside and len(aside.text) <= _MAX_ASIDE:
            self._move_into(group, aside)
        group.items.append(line)
        self._group_of[line] = group
        self.touched.add(group)

    def _move_into(self, group: StepGroup, message: ModelMessage) -> None:
        group.items.append(replace(message))
        message.text = message.reasoning = ""
        self.touched |= {message, group}

    def _end_group(self) -> None:
        if group := self._groups.pop(e.MAIN_AGENT, None):
            group.is_current = False
            self.touched.add(group)

    def _count_for_helper(self, finished: e.CallFinished) -> None:
        group = self._groups.get(finished.agent or "")
        if group and (helper := group.helpers.get(finished.agent or "")):
            helper.calls += 1
            helper.pages.update(source.url for source in finished.sources if source.read)

    def _show_charts(self, call_id: str | None, change_set: ChangeSet) -> None:
        line = self.calls.get(call_id or "")
        if line and line.tool in ("bash", "python_execute"):
            pictures = (
                path for path in readable_results(change_set) if path.lower().endswith(IMAGE_SUFFIXES)
            )
            if len(paths := [*islice(pictures, _MAX_CHARTS + 1)]) <= _MAX_CHARTS:
                entries = ((path, change_set.by_path[path].after) for path in paths)
                self.entries += (Picture(path, entry) for path, entry in entries if entry)

    def _leave_the_draft(self) -> None:
        for line in self.calls.values():
            line.in_draft = False

    def _start_helper(self, started: e.HelperStarted, before: TaskState) -> None:
        """Helpers of one kind that work together are told apart by their steps or items."""
        namesakes = [each.started for each in before.helpers.values() if each.started.name == started.name]
        for helper in [*namesakes[-1:], started]:
            self._helper_names[helper.helper_id] = helper.label if namesakes else helper.name
        if (line := self.calls.get(started.call_id)) and (group := self._group_of.get(line)):
            self._groups[started.helper_id] = group
            group.helpers[started.helper_id] = HelperLine(
                started.name if started.item is None else started.label
            )

    def _on_model_streamed(self, event: e.ModelStreamed) -> None:
        if event.kind == "text":
            self._answer().text += event.text
            self.activity = ""
        elif event.kind == "reasoning":
            self._answer().reasoning += event.text
            self.activity = tr("Thinking…")
        else:
            self.activity = tr("Preparing a call…")

    def _on_model_replied(self, event: e.ModelReplied, before: TaskState) -> None:
        reply, answer = event.reply, None
        if reply.text.strip() or reply.reasoning or self._streaming:
            answer = self._answer()
            answer.text, answer.reasoning = reply.text, reply.reasoning
        self._streaming, self.activity, self._last_text = None, "", reply.text
        if reply.flaw:
            self.entries.append(Note(tr("That was neither an answer nor a call, so it was not acted on.")))
        if reply.cut:
            self.entries.append(Note(tr("The reply ran into its length limit, so it was not acted on.")))
        if answer and event.agent in before.helpers and (group := self._groups.get(event.agent or "")):
            self._move_into(group, answer)
            answer = None
        for call in reply.calls:
            if self._add_call(call):
                self._unplaced[call.id], answer = answer, None

    def _on_approval_requested(self, event: e.ApprovalRequested, before: TaskState) -> None:
        is_new_review = event.call_id == e.REVIEW and event.request_id not in before.requests
        if is_new_review or event.call_id not in self.calls:
            if is_new_review and event.output and event.output != self._last_text:
                self._end_group()
                self.entries.append(ModelMessage(event.output))
                self._last_text = event.output
            self.calls[event.call_id], self._unplaced[event.call_id] = (
                CallLine(event.tool, event.arguments),
                None,
            )
            self._place(event.call_id, before)
            self._set(event.call_id, rewind=c.Rewind(before=event.seq) if is_new_review else None)
        label = tr("Waiting for you")
        self._set(event.call_id, arguments=event.arguments, label=label, tone="warn", running=False)

    def _on_request_settled(self, event: e.RequestSettled) -> None:
        match event.decision:
            case c.Edit(arguments=arguments):
                self._set(event.call_id, arguments=arguments, edited=True, label="", tone="plain")
            case c.Approve() if event.call_id == e.REVIEW:
                self._set(e.REVIEW, label=tr("Approved"), tone="good")
            case _ if event.call_id == e.REVIEW:
                self._set(e.REVIEW, label=tr("Not applied"), tone="plain")
            case c.Approve(only=dict()):
                self._set(event.call_id, in_part=True)
            case c.Answer(text=text) | c.Reject(reason=str(text)) if text:
                self._end_group()
                is_models = event.call_id not in e.LIMIT_QUESTIONS
                self.entries.append(
                    UserMessage(text, rewind=c.Rewind(call_id=event.call_id) if is_models else None)
                )

    def _on_plan_edited(self, event: e.PlanUpdated, before: TaskState) -> None:
        self.entries.append(Note(several(map(plan_difference, differences(before.plan.steps, event.steps)))))
        removed = {change.step_id for change in before.applied} - {step.id for step in event.steps}
        for step in before.plan.steps:
            if step.id in removed:
                text = tr("“{title}” had already changed files.").format(title=step.title)
                self.entries.append(Note(text, "warn", c.Undo(step_id=step.id)))

    def _on_changes_applied(self, event: e.ChangesApplied, before: TaskState) -> None:
        undo, paths = c.Undo(change_id=event.change_id), (change.path for change in event.changes)
        if _is_redo(event, before):
            self.entries.append(Note(tr("Done again: {paths}").format(paths=several(paths)), undo=undo))
        elif event.undoes is not None:
            text = tr("Taken back: {paths}").format(paths=several(paths))
            self.entries.append(Note(text, undo=undo, undo_label=tr("Redo…")))
        elif event.doubtful:
            text = tr("Changed after Sayso was cut off, probably by you, and left as it is:\n{paths}")
            self.entries.append(Note(text.format(paths=several(paths)), "warn", undo))
        else:
            self._set(event.call_id or e.REVIEW, undo=undo)
            if event.call_id is None:
                self._leave_the_draft()
            if warnings := several(warning.text for warning in event.warnings):
                text = tr("Changed while this ran: {warnings}").format(warnings=warnings)
                self.entries.append(Note(text, "bad", undo))

    def _add_call(self, call: Call) -> bool:
        """Whether it gets a line. Marks, questions and endings are shown in other ways."""
        try:
            arguments = parse_arguments(call.arguments)
        except CallError:
            arguments = {"arguments": call.arguments}
        marks = call.tool == "planning" and arguments.get("command") == "mark_step"
        if marks or call.tool in ("terminate", "ask_human"):
            return False
        self.calls[call.id] = CallLine(call.tool, arguments, self._helper, rewind=c.Rewind(call_id=call.id))
        return True

    def _answer(self) -> ModelMessage:
        if self._streaming is None:
            self._streaming = ModelMessage(helper=self._helper)
            self.entries.append(self._streaming)
        self.touched.add(self._streaming)
        return self._streaming

    def _drop_streamed(self) -> None:
        """Blanks a partly streamed reply, which will not be completed."""
        if answer := self._streaming:
            answer.text = answer.reasoning = ""
            self.touched.add(answer)
        self._streaming, self.activity = None, ""

    def _set(self, call_id: str, **fields: object) -> None:
        if line := self.calls.get(call_id):
            vars(line).update(fields)
            self.touched |= {line, self._group_of.get(line, line)}


def _is_redo(applied: e.ChangesApplied, before: TaskState) -> bool:
    """Whether it is the second, or fourth, undo in a chain of undos."""
    undos = 0
    for earlier in (applied, *reversed(before.applied)) if applied.undoes else ():
        if earlier is applied or earlier.change_id == applied.undoes:
            applied, undos = earlier, undos + (earlier.undoes is not None)
    return undos > 0 and undos % 2 == 0
