"""The window's view of an open task. It holds only the events that have reached the log."""

import asyncio
from collections.abc import Iterable
from copy import deepcopy
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from sayso.core.facade.changes import Change, ChangeSet, Reversal, Tree, Twins, net_effect, outline, read_text
from sayso.core.facade.common import tr
from sayso.core.facade.running import Task, open_task, plain
from sayso.core.facade.start import Services
from sayso.core.facade.tasks import TaskState
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.event_loop import when_idle
from sayso.desktop.state.entries import in_plain_words
from sayso.desktop.state.plan_edits import PlanEdit
from sayso.desktop.state.statuses import ellipsize
from sayso.desktop.state.transcript import Transcript

_BATCH_MS = 16
"""Streamed tokens are batched for one frame, because every pane receives each event."""
_REDRAW_MS, _BETWEEN_REDRAWS_MS = 33, 125
"""The agent shares the window's thread, so it would otherwise wait for the drawing of each of its events."""


class LiveTask(QObject):
    event_received = Signal(object)
    """Any event, once `state` and `transcript` have been updated with it."""
    changed = Signal()
    """Soon after a stored event, and once for all that come together."""
    request_arrived = Signal(object)
    undo_wanted = Signal(object)
    """The user asked to see what an `Undo` or a `Rewind` would do."""
    file_wanted = Signal(str)
    """The user asked to see this file, or with "" all the changes."""

    def __init__(
        self, task: Task, services: Services, parent: QObject, transcript: Transcript | None = None
    ) -> None:
        """`transcript` is that of a reopened task. The task must not have been sent a command yet."""
        super().__init__(parent)
        self.task, self.services = task, services
        self.contents, self.home = services.contents, services.home
        self.task_id, self.title = task.record.task_id, task.record.title
        self.workspace = Path(task.record.setup.workspace)
        self.state = _copy(task.state)
        """Lags behind `task.state`, which also holds what has not reached the log yet."""
        self.transcript = transcript or Transcript()
        self._tokens: list[e.ModelStreamed] = []
        self._batch_timer = QTimer(self, singleShot=True, interval=_BATCH_MS)
        self._batch_timer.timeout.connect(self._flush_tokens)
        self._redraw_timer = QTimer(self, singleShot=True)
        self._redraw_timer.timeout.connect(self.changed)
        self._rest_timer = QTimer(self, singleShot=True, interval=_BETWEEN_REDRAWS_MS)
        self._redraw_timer.timeout.connect(self._rest_timer.start)
        task.listen(self._on_event)

    @classmethod
    async def open(cls, task_id: str, services: Services, parent: QObject) -> "LiveTask":
        transcript = Transcript()
        return cls(await open_task(services, task_id, transcript.fold), services, parent, transcript)

    async def close(self) -> None:
        await self.task.close()

    @property
    def running(self) -> bool:
        return self.state.started is not None and self.state.finished is None

    @property
    def starting(self) -> bool:
        """Whether the task is running but has not logged its start yet."""
        return self.state.started is None and self.state.finished is None and self.task.in_use

    @property
    def tree(self) -> Tree:
        return Tree(self.workspace, self.contents, self.state.draft)

    @property
    def activity(self) -> str:
        """What is going on, in a line. It is empty only once the task has ended."""
        state = self.state
        started = [progress.started for progress in state.progress.values() if progress.started]
        working = [call for call in started if not state.request_for(call.call_id)]
        if self.starting:
            return tr("Starting…")
        if state.paused:
            return tr("Paused. Nothing new starts until you resume.")
        if len(state.helpers) > 1:
            return tr("{n} helpers are at work…").format(n=len(state.helpers))
        if self.request:
            return tr("Waiting for you")
        if working and self.running:
            return (
                ellipsize(in_plain_words(working[-1].tool, working[-1].arguments), 100).rstrip("…。.") + "…"
            )
        return (self.transcript.activity or tr("Working…")) if self.running else ""

    @property
    def request(self) -> e.Request | None:
        """The request to decide now. A review blocks the others, so it comes first."""
        return self.state.request_for(e.REVIEW) or next(iter(self.state.requests.values()), None)

    def send(self, command: c.Command) -> None:
        self.task.send(command)

    async def until_under_way(self) -> None:
        """Returns when a new task has something to show, or is only waiting, such as for the model."""
        idle = when_idle()

        def on_event(event: e.Event) -> None:
            if isinstance(event, e.ModelStreamed | e.ModelReplied | e.Request | e.TaskFinished):
                idle.cancel()

        self.event_received.connect(on_event)
        await asyncio.wait([idle])
        self.event_received.disconnect(on_event)

    async def recover(self) -> None:
        """Recover from a crash, and wait again for any open request. No other work is resumed."""
        await self.task.settle()
        if self.state.requests:
            self.send(c.Review() if self.state.finished and self.state.request_for(e.REVIEW) else c.Resume())

    def edit_plan(self, edit: PlanEdit) -> None:
        plan = self.task.state.plan  # the newest, so that two quick edits build on each other
        self.send(
            c.EditPlan(base_version=plan.version, steps=tuple(edit([step.spec for step in plan.steps])))
        )

    async def changed_files(self) -> tuple[list[Change], list[Change]]:
        """The net changes that the task has applied, and the changes in its draft."""
        history, draft = self.state.own_changes, self.state.draft

        def listed(change_set: ChangeSet, pending: ChangeSet) -> list[Change]:
            return [*Twins(self.workspace, pending, ChangeSet()).marked(outline(change_set))]

        return await asyncio.to_thread(
            lambda: (listed(net_effect(history)[0], ChangeSet()), listed(draft, draft))
        )

    async def without_moves(self, paths: Iterable[str]) -> list[str]:
        """Those of the files that the task wrote, and did not merely move."""
        kept = self.state.kept_changes

        def written() -> list[str]:
            moved = net_effect(kept)[0].moves
            return [path for path in paths if path not in moved]

        return await asyncio.to_thread(written)

    async def preview(self, undo: c.Undo) -> tuple[Reversal, tuple[Change, ...]]:
        return await self.task.preview(undo)

    async def sides(self, change: Change) -> tuple[str, str] | None:
        """A change's text before and after, with line endings normalised for an editor."""
        before, after = await asyncio.to_thread(
            lambda: [read_text(entry, self.contents) for entry in (change.before, change.after)]
        )
        if after is None:
            return None
        return plain(before.text) if before else "", plain(after.text)

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.ModelStreamed):
            if not self._tokens:
                self._batch_timer.start()
            self._tokens.append(event)
        else:
            self._flush_tokens()
            self._apply(event)

    def _flush_tokens(self) -> None:
        tokens, self._tokens = self._tokens, []
        for kind, run in groupby(tokens, lambda token: token.kind):
            self._apply(e.ModelStreamed(kind=kind, text="".join(token.text for token in run)))

    def _apply(self, event: e.Event) -> None:
        known = isinstance(event, e.Request) and event.request_id in self.state.requests
        self.transcript.fold(event, self.state)
        self.state.fold(event)
        self.event_received.emit(event)
        if isinstance(event, e.TaskStarted | e.TaskFinished | e.QuestionAsked | e.PlanUpdated | e.Rewound):
            self._redraw_timer.stop()
            self.changed.emit()  # These change what a key does.
        elif isinstance(event, e.Stored) and not self._redraw_timer.isActive():
            self._redraw_timer.start(max(_REDRAW_MS, self._rest_timer.remainingTime()))
        if isinstance(event, e.Request) and not known:
            self.request_arrived.emit(event)


def _copy(state: TaskState) -> TaskState:
    """A deep copy that shares the history, whose entries are immutable and may be many."""
    shared = (*state.history, *state.writes, *state.sources.values(), state.draft)
    return deepcopy(state, {id(value): value for value in shared})
