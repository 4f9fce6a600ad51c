"""The start page's examples, and its short lists: what waits, the schedules, and the latest tasks."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QDate, QDateTime, QLocale
from PySide6.QtWidgets import QHBoxLayout, QWidget

from sayso.core.facade.common import tr, visible_line
from sayso.desktop.state.app_state import AppState
from sayso.desktop.state.statuses import StatusLabel, task_status
from sayso.desktop.theme import GAP, TIGHT
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row

if TYPE_CHECKING:
    from sayso.core.facade.schedules import InboxItem, ItemKind, Schedule
    from sayso.core.facade.tasks import TaskRecord

_WAITING = ("waiting", "drafted", "paused")
_STATUS_WIDTH = 124
_MAX_SHOWN, _MAX_RECENT = 8, 4


def examples(on_chosen: Callable[[str], object]) -> QHBoxLayout:
    requests = {
        tr("Research a topic"): tr("Write a report, with sources, on: "),
        tr("Update a workbook"): tr("In my workbook, change this and tell me the new totals: "),
        tr("Make slides"): tr("Turn the report in this folder into ten slides."),
        tr("Tidy a folder"): tr("Sort the files in this folder into subfolders, and find the duplicates."),
        tr("Fix a failing test"): tr("Run the tests, find out why they fail, and fix the cause."),
    }
    return row(*(Button(name, partial(on_chosen, text), "pill") for name, text in requests.items()), STRETCH)


class _Row(NamedTuple):
    key: str
    status: StatusLabel
    title: str
    about: str
    actions: dict[str, Callable[[], Coroutine[Any, Any, object]]]
    """By their buttons' words. The last is the main one."""


class _Rows(QWidget):
    """A titled box, which is hidden while it is empty."""

    def __init__(self, app_state: AppState, title: str) -> None:
        super().__init__()
        self._app_state, self._most = app_state, _MAX_SHOWN
        self._shown: object = []
        self._layout = column(spacing=6, margins=(12, GAP, 12, GAP))
        self.setLayout(column(Label(title, "section"), Frame("box", self._layout), spacing=TIGHT))
        self.hide()

    def _rows(self) -> list[_Row]:
        raise NotImplementedError

    def refresh(self) -> None:
        rows = self._rows()
        if (shown := [self._most, *((*each[:-1], *each.actions) for each in rows)]) == self._shown:
            return
        self._shown = shown
        clear(self._layout)
        for each in rows[: self._most]:
            if self._layout.count():
                self._layout.addWidget(Frame("rule"))
            self._layout.addLayout(self._drawn(each))
        if more := len(rows[self._most :]):
            self._layout.addWidget(Button(tr("and {n} more").format(n=more), self._show_more, "link"))
        self.setVisible(bool(rows))

    def _show_more(self) -> None:
        self._most *= 4
        self.refresh()

    def _drawn(self, each: _Row) -> QHBoxLayout:
        title = visible_line(each.title)
        pill = Frame("clear", row(Label(each.status[0], "pill", each.status[1]), STRETCH, spacing=0))
        pill.setFixedWidth(_STATUS_WIDTH)
        words = column(
            ElidedLabel(title, "strong"), ElidedLabel(visible_line(each.about), "muted"), spacing=2
        )
        layout = row(pill, (words, 1))
        for n, (name, act) in enumerate(each.actions.items(), 1):
            button = Button(name, partial(self._start, act), "plain" if n == len(each.actions) else "quiet")
            button.setAccessibleName(f"{name} {title}")
            layout.addWidget(button)
        return layout

    def _start(self, act: Callable[[], Coroutine[Any, Any, object]]) -> None:
        self._app_state.jobs.start(act())

    async def _edit(self, schedule_id: str) -> None:
        from sayso.desktop.views.playbooks.schedule_dialog import ScheduleDialog

        (await ScheduleDialog.editing(self._app_state, schedule_id, self.window())).show()

    async def _pause(self, schedule_id: str, paused: bool) -> None:
        from sayso.core.facade.schedules import Schedules

        store = Schedules(self._app_state.services.home)
        await self._app_state.unattended.change(partial(store.set_paused, schedule_id, paused))


class RecentRows(_Rows):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state, tr("RECENT"))

    def _rows(self) -> list[_Row]:
        app_state = self._app_state
        ended = (each for each in app_state.records if app_state.status_of(each) not in _WAITING)
        return [
            _Row(
                record.task_id,
                task_status(app_state.status_of(record)),
                record.title,
                where_and_when(record),
                {tr("Open"): partial(app_state.reopen, record.task_id)},
            )
            for record in islice(ended, _MAX_RECENT)
        ]


class InboxRows(_Rows):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state, tr("WAITING FOR YOU"))
        app_state.unattended.changed.connect(self.refresh)

    def _rows(self) -> list[_Row]:
        statuses: dict[ItemKind, StatusLabel] = {
            "failed": (tr("Failed"), "bad"),
            "paused": (tr("Paused"), "bad"),
            "lapsed": (tr("Not running"), "bad"),
            "question": (tr("Question"), "warn"),
            "approval": (tr("Approval"), "warn"),
            "review": (tr("Review"), "warn"),
            "draft": task_status("drafted"),
            "halted": task_status("paused"),
            "outdated": (tr("Out of date"), "plain"),
        }
        items = self._app_state.unattended.items
        return [
            _Row(each.key, statuses[each.kind], each.title, each.about, self._actions(each)) for each in items
        ]

    def _actions(self, item: InboxItem) -> dict[str, Callable[[], Coroutine[Any, Any, object]]]:
        app_state = self._app_state
        dismiss = {tr("Dismiss"): partial(app_state.unattended.dismiss, item)} if item.is_dismissible else {}
        match item.kind:
            case "paused":
                return {tr("Resume"): partial(self._pause, item.schedule_id, False)}
            case "lapsed":
                return {tr("Review"): partial(self._edit, item.schedule_id)}
            case "outdated":
                return {**dismiss, tr("Refresh"): partial(self._refresh_results, item.task_id)}
        verb = tr("Review") if item.kind == "review" else tr("Open")
        return {**dismiss, verb: partial(app_state.reopen, item.task_id)} if item.task_id else {**dismiss}

    async def _refresh_results(self, task_id: str) -> None:
        from sayso.core.facade.tasks import commands

        await self._app_state.reopen(task_id)
        self._app_state.open[task_id].send(commands.Refresh())


class ScheduleRows(_Rows):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state, tr("SCHEDULES"))
        app_state.unattended.changed.connect(self.refresh)

    def _rows(self) -> list[_Row]:
        return [*map(self._row, self._app_state.unattended.schedules)]

    def _row(self, schedule: Schedule) -> _Row:
        actions: dict[str, Callable[[], Coroutine[Any, Any, object]]] = {
            tr("Resume") if schedule.paused else tr("Pause"): partial(
                self._pause, schedule.id, not schedule.paused
            ),
            tr("Edit…"): partial(self._edit, schedule.id),
        }
        if schedule.trigger.kind == "times":
            actions[tr("Run now")] = partial(self._app_state.unattended.run_now, schedule)
        about = schedule.next_in_words(datetime.now())
        return _Row(schedule.id, (schedule.trigger.text, "plain"), schedule.name, about, actions)


def where_and_when(record: TaskRecord) -> str:
    moment = QDateTime.fromSecsSinceEpoch(int(record.updated))
    is_today = moment.date() == QDate.currentDate()
    when = QLocale().toString(moment, "hh:mm" if is_today else tr("d MMM yyyy", "a date, for QLocale"))
    return f"{when} · {visible_line(Path(record.setup.workspace).name)}"
