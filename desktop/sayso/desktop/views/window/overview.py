"""The start page's examples, and its short lists of tasks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QDate, QDateTime, QLocale
from PySide6.QtWidgets import QHBoxLayout, QWidget

from sayso.core.facade.common import tr, visible_line
from sayso.desktop.state.app_state import AppState
from sayso.desktop.state.statuses import StatusLabel, task_status
from sayso.desktop.theme import GAP, TIGHT
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row

if TYPE_CHECKING:
    from sayso.core.facade.tasks import TaskRecord, TaskStatus

_WAITING = ("waiting", "drafted", "paused")
_STATUS_WIDTH = 124
_MAX_WAITING, _MAX_RECENT = 10, 4


def examples(on_chosen: Callable[[str], object]) -> QHBoxLayout:
    requests = {
        tr("Research a topic"): tr("Write a report, with sources, on: "),
        tr("Update a workbook"): tr("In my workbook, change this and tell me the new totals: "),
        tr("Make slides"): tr("Turn the report in this folder into ten slides."),
        tr("Tidy a folder"): tr("Sort the files in this folder into subfolders, and find the duplicates."),
        tr("Fix a failing test"): tr("Run the tests, find out why they fail, and fix the cause."),
    }
    return row(*(Button(name, partial(on_chosen, text), "pill") for name, text in requests.items()), STRETCH)


class TaskRows(QWidget):
    """The tasks that wait for the user, or else the latest of the others. Hidden while there are none."""

    def __init__(self, app_state: AppState, *, waiting: bool) -> None:
        super().__init__()
        self._app_state, self._waiting = app_state, waiting
        self._shown: Sequence[tuple[str, str, TaskStatus]] = []
        self._rows = column(spacing=6, margins=(12, GAP, 12, GAP))
        title = Label(tr("WAITING FOR YOU") if waiting else tr("RECENT"), "section")
        self.setLayout(column(title, Frame("box", self._rows), spacing=TIGHT))
        self.hide()

    def refresh(self) -> None:
        app_state = self._app_state
        if app_state.is_searching:
            return
        records = [
            each for each in app_state.records if (app_state.status_of(each) in _WAITING) == self._waiting
        ]
        records = records[: _MAX_WAITING if self._waiting else _MAX_RECENT]
        shown = [(record.task_id, record.title, app_state.status_of(record)) for record in records]
        if shown != self._shown:
            self._shown = shown
            clear(self._rows)
            for record in records:
                if self._rows.count():
                    self._rows.addWidget(Frame("rule"))
                self._rows.addLayout(self._row(record))
            self.setVisible(bool(records))

    def _row(self, record: TaskRecord) -> QHBoxLayout:
        app_state, title = self._app_state, visible_line(record.title)
        status, tone = task_status(app_state.status_of(record))
        button = Button(tr("Open"), lambda: app_state.jobs.start(app_state.reopen(record.task_id)))
        button.setAccessibleName(tr("Open {title}").format(title=title))
        return overview_row((status, tone), title, where_and_when(record), button)


def overview_row(status: StatusLabel, title: str, about: str, *buttons: Button) -> QHBoxLayout:
    pill = Frame("clear", row(Label(status[0], "pill", status[1]), STRETCH, spacing=0))
    pill.setFixedWidth(_STATUS_WIDTH)
    words = column(ElidedLabel(title, "strong"), ElidedLabel(about, "muted"), spacing=2)
    return row(pill, (words, 1), *buttons)


def where_and_when(record: TaskRecord) -> str:
    moment = QDateTime.fromSecsSinceEpoch(int(record.updated))
    is_today = moment.date() == QDate.currentDate()
    when = QLocale().toString(moment, "hh:mm" if is_today else tr("d MMM yyyy", "a date, for QLocale"))
    return f"{when} · {visible_line(Path(record.setup.workspace).name)}"
