"""Taking a task back to an earlier moment: its files, its plan and what the model has heard."""

from dataclasses import dataclass
from typing import Self

from sayso.core.approval.writer import Writer
from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.store.journal import Journal
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.state import TaskState
from sayso.core.tools import card_text
from sayso.core.tools.browser.arguments import ACTS
from sayso.core.workspace.changes import is_file
from sayso.core.workspace.contents import Contents

_ONLY_READING = ("planning", "web_search", "read_pages", "str_replace_editor")


@dataclass(frozen=True)
class Moment:
    """Where a `Rewind` leads."""

    seq: int
    """The last event that stays."""
    state: TaskState
    message: e.UserSaid | None
    """The user's message that came next, if one did."""
    lasting: tuple[e.CallStarted, ...]
    """The later calls that acted where Sayso cannot take it back."""

    @classmethod
    def of(cls, state: TaskState, command: c.Rewind) -> Self:
        """Raises `SaysoError` if the task has no such moment."""
        seq = _before_call(state.path, command) if command.call_id else (command.before or 0) - 1
        following = next((event for event in state.history if event.seq == seq + 1), None)
        if seq < 1 or following is None:
            raise SaysoError(tr("This task has no such moment to go back to."))
        kept = {event.seq for event in e.path_to(state.history, seq)}
        lasting = tuple(
            event
            for event in state.path
            if isinstance(event, e.CallStarted) and event.seq not in kept and _has_acted(event)
        )
        return cls(
            seq, state.as_after(seq), following if isinstance(following, e.UserSaid) else None, lasting
        )

    @property
    def undo(self) -> c.Undo:
        return c.Undo(since=self.seq)

    @property
    def lasting_in_words(self) -> list[str]:
        text = tr("This cannot be taken back: {call}")
        calls = (" ".join(card_text.subject(call.tool, call.arguments)) for call in self.lasting)
        return [text.format(call=wording.opening(call, 200)) for call in dict.fromkeys(calls)]

    def check_draft(self, contents: Contents) -> None:
        """Blocks on the disk."""
        draft = self.state.draft
        written = (d.after for d in draft.deltas if is_file(d.after) and d.path not in draft.moves)
        if not all(map(contents.has, written)):
            raise SaysoError(
                tr("The draft of that moment is no longer kept, so the task cannot go back to it.")
            )


async def go_back(journal: Journal, writer: Writer, moment: Moment, reconsidered: str) -> None:
    """Call this while nothing runs. A crash part of the way leaves an ordinary undo."""
    left, plan = journal.state.history[-1].seq, moment.state.plan
    reversal = await writer.undo(moment.undo)
    journal.record(
        e.Rewound(
            to=moment.seq, left=left, reconsidered=reconsidered, version=plan.version, steps=plan.steps
        ),
        *(e.UserTold(text=text) for text in moment.lasting_in_words),
        e.UndoFinished(left_alone=reversal.conflicts),
    )
    if reversal.conflicts:
        paths = wording.names(conflict.path for conflict in reversal.conflicts)
        journal.record(e.ModelTold(text=f"These files have changed. Look before you rely on them: {paths}."))
        journal.invalidate_checks()


def _before_call(path: list[e.Stored], command: c.Rewind) -> int:
    """A helper's call stands for its `delegate`. At a reply's first call, a message replaces the reply."""
    replies = (event for event in reversed(path) if isinstance(event, e.ModelReplied))
    reply = next(
        (each for each in replies if any(call.id == command.call_id for call in each.reply.calls)), None
    )
    if reply is None:
        return 0
    if reply.agent not in (None, e.MAIN_AGENT):
        helpers = (event for event in path if isinstance(event, e.HelperStarted))
        delegate = next(helper for helper in helpers if helper.helper_id == reply.agent)
        return _before_call(path, command.model_copy(update={"call_id": delegate.call_id}))
    if (command.text or "").strip() and reply.reply.calls[0].id == command.call_id:
        return reply.seq - 1
    later = (event for event in path if event.seq > reply.seq)
    first = next((event for event in later if getattr(event, "call_id", None) == command.call_id), None)
    return first.seq - 1 if first else 0


def _has_acted(call: e.CallStarted) -> bool:
    if call.tool == "browser_use":
        return call.arguments.get("action") in ACTS
    return call.risk == "open" and call.tool not in _ONLY_READING
