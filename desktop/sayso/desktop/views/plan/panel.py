"""The current plan, above the files that the task has changed."""

import asyncio
from collections.abc import Sequence
from functools import partial
from heapq import nsmallest

from PySide6.QtWidgets import QHBoxLayout, QWidget

from sayso.core.facade.changes import Change
from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.labels import Activity
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP, MARGIN, TIGHT, Tone
from sayso.desktop.views.plan.helpers import StepHelpers
from sayso.desktop.views.plan.steps import StepList
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row, scrolling

_MAX_ROWS = 30
"""Files that existed before come first, then the least nested new ones. Results lists them all."""
_ROWS_AT_ONCE = 6


class PlanPanel(Frame):
    def __init__(self, task: LiveTask) -> None:
        super().__init__("panel")
        self._task = task
        self.steps, self.files = StepList(), ChangedFiles(task)
        self.helpers: dict[str, StepHelpers] = {}
        self._count, self._hint = Label(role="section"), Label(role="muted", wrap=True)
        self.add = add_step_button(self.steps)
        self._title = Label(tr("PLAN"), "section")
        heading = row(self._title, STRETCH, self._count, margins=(0, 0, 0, GAP))
        body = column(
            heading,
            self._hint,
            self.steps,
            self.add,
            self.files,
            STRETCH,
            spacing=2,
            margins=(13, MARGIN, 13, MARGIN),
        )
        self.setLayout(column(scrolling(body)))
        self.steps.edit_wanted.connect(task.edit_plan)
        task.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state = self._task.state
        if self._task.task.record.setup.client:  # nobody would follow a plan
            for part in (self._title, self._count, self.steps, self.add):
                part.hide()
            hint = tr("Files that the agent changes are listed here, each with its undo.")
            self._hint.say("" if state.applied or state.draft else hint)
            return
        steps = state.plan.steps
        done = sum(step.status in ("completed", "verified") for step in steps)
        self._count.setText(tr("{done} OF {all}").format(done=done, all=len(steps)) if steps else "")
        self._hint.say(
            "" if steps else tr("No plan yet. The agent proposes one for longer work, or you can start one.")
        )
        self.setFocusProxy(self.steps if steps else self.add)
        activity: Activity = "waiting" if state.requests else "working"
        self.steps.show_steps(steps, "ended" if state.finished else activity)
        self._show_helpers()

    def _show_helpers(self) -> None:
        by_step: dict[str, list[e.HelperStarted]] = {}
        for helper in self._task.state.helpers.values():
            if not helper.is_stopped:
                by_step.setdefault(helper.started.step_id, []).append(helper.started)
        for step_id in self.helpers.keys() - by_step.keys():
            self.helpers[step_id].hide()
            self.helpers.pop(step_id).deleteLater()
        for step_id, started in by_step.items():
            if step_id not in self.helpers:
                self.helpers[step_id] = StepHelpers(self._task)
            self.helpers[step_id].show_helpers(started)
        self.steps.attach(self.helpers)


def add_step_button(steps: StepList) -> Button:
    button = Button("+    " + tr("Add a step"), steps.add_step, "link")
    button.setObjectName("add_step")
    button.setAccessibleName(tr("Add a step"))
    return button


class ChangedFiles(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task = task
        self._rows = column(spacing=TIGHT)
        self.setLayout(self._rows)
        self._jobs = Jobs(self, lambda problem: self._rows.addWidget(Label(problem, tone="bad", wrap=True)))
        task.event_received.connect(self._on_event)
        self._jobs.start(self._load())

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.ChangesApplied | e.DraftChanged | e.DraftReplaced):
            self._jobs.cancel()
            self._jobs.start(self._load())

    async def _load(self) -> None:
        task = self._task
        applied, drafted = await task.changed_files()
        clear(self._rows)
        if drafted:
            await self._section(
                tr("IN THE DRAFT"), Button(tr("Review"), partial(task.send, c.Review()), "link"), drafted
            )
        if applied:
            undo_all = Button(tr("Undo all"), partial(task.undo_wanted.emit, c.Undo()), "link")
            await self._section(tr("FILES CHANGED"), undo_all, applied, undoable=True)

    async def _section(
        self, title: str, action: Button, changes: Sequence[Change], *, undoable: bool = False
    ) -> None:
        self._rows.addLayout(row(Label(title, "section"), STRETCH, action, margins=(0, MARGIN, 0, 0)))
        shown = nsmallest(
            _MAX_ROWS, changes, key=lambda c: (bool(c.group), c.kind == "add", c.path.count("/"))
        )
        for number, change in enumerate(shown, 1):
            self._rows.addLayout(self._row(change, undoable))
            if number % _ROWS_AT_ONCE == 0:
                await asyncio.sleep(0.001)
        if rest := len(changes) - len(shown):
            self._rows.addWidget(Label(tr("…and {n:,} more.").format(n=rest), "muted"))

    def _row(self, change: Change, undoable: bool) -> QHBoxLayout:
        kinds: dict[str, tuple[str, Tone]] = {
            "add": (tr("Added"), "good"),
            "modify": (tr("Modified"), "warn"),
            "delete": (tr("Deleted"), "bad"),
            "move": (tr("Moved"), "plain"),
        }
        word, tone = kinds[change.kind]
        layout = row((ElidedLabel(visible_line(change.path)), 1), Label(word, "muted", tone), spacing=TIGHT)
        if undoable:
            undo = Button(tr("Undo"), partial(self._task.undo_wanted.emit, c.Undo(path=change.path)), "link")
            undo.setAccessibleName(tr("Undo {path}").format(path=change.path))
            layout.addWidget(undo)
        return layout
