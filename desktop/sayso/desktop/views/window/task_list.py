"""The drawer that lists every task."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.tasks import TaskRecord
from sayso.desktop.state.app_state import AppState
from sayso.desktop.state.statuses import task_status
from sayso.desktop.theme import GAP, TIGHT
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row
from sayso.desktop.views.window.overview import where_and_when

_MAX_ROWS = 100
"""Older tasks are found by searching."""


class TaskList(Frame):
    dismissed = Signal()

    def __init__(self, app_state: AppState) -> None:
        super().__init__("drawer")
        self._app_state = app_state
        self._shown: list[TaskRecord] = []
        self._target: TaskRecord | None = None
        self.new = Button("+ " + tr("New task"), self._new, "primary")
        self.search = LineInput(tr("Search tasks"))
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Tasks"))
        self.list.setObjectName("tasks")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self._hint = Label(role="muted", wrap=True)
        self.title = LineInput(tr("New name"))
        self._warning = Label(role="banner", tone="bad")
        self.confirm = Button(tr("Delete the task"), self._delete)
        self._deleting = Frame(
            "clear",
            column(self._warning, row(self.confirm, Button(tr("Keep it"), self._close_prompts), STRETCH)),
        )
        self.setLayout(
            column(self.new, self.search, self._hint, (self.list, 1), self.title, self._deleting, margins=12)
        )
        self.setFocusProxy(self.search)
        self.search.textChanged.connect(lambda text: app_state.jobs.start(app_state.refresh(text)))
        self.search.committed.connect(lambda: self._open(max(self.list.currentRow(), 0)))
        self.title.committed.connect(self._rename)
        self.list.itemClicked.connect(lambda item: self._open(self.list.row(item)))
        for key, act in (("Return", self._open), ("F2", self._ask_name), ("Del", self._ask_delete)):
            shortcut = QShortcut(QKeySequence(key), self.list, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(lambda act=act: act(self.list.currentRow()))
        QShortcut(
            QKeySequence("Esc"), self, context=Qt.ShortcutContext.WidgetWithChildrenShortcut
        ).activated.connect(self.dismissed)
        app_state.tasks_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._close_prompts()
        self.list.setCurrentRow(-1)  # so that the current task is marked
        self._app_state.jobs.start(self._app_state.refresh())

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        app_state, scrolled = self._app_state, self.list.verticalScrollBar().value()
        current = app_state.current.task.record if app_state.current else None
        chosen = self._record(self.list.currentRow()) or current
        waiting_first = sorted(app_state.records, key=lambda record: app_state.status_of(record) != "waiting")
        self._shown = waiting_first[:_MAX_ROWS]
        self.list.clear()
        for index, record in enumerate(self._shown):
            item, view = QListWidgetItem(self.list), self._row(index, record)
            item.setData(
                Qt.ItemDataRole.AccessibleTextRole,
                f"{record.title}, {task_status(app_state.status_of(record))[0]}",
            )
            self.list.setItemWidget(item, view)
            item.setSizeHint(view.minimumSizeHint())
            if chosen and chosen.task_id == record.task_id:
                self.list.setCurrentItem(item)
        self.list.verticalScrollBar().setValue(scrolled)
        nothing = tr("No task matches.") if self.search.text() else tr("No tasks yet. Start one above.")
        self._hint.say("" if self._shown else nothing)

    def _row(self, index: int, record: TaskRecord) -> QWidget:
        status, tone = task_status(self._app_state.status_of(record))
        place = ElidedLabel(where_and_when(record), "muted")
        rename = Button(tr("Rename"), partial(self._ask_name, index), "quiet")
        delete = Button(tr("Delete"), partial(self._ask_delete, index), "quiet")
        for button in (rename, delete):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # F2 and Delete do this
        top = row((ElidedLabel(visible_line(record.title)), 1), Label(status, "pill", tone))
        return Frame(
            "clear",
            column(
                top, row((place, 1), rename, delete, spacing=0), spacing=2, margins=(GAP, GAP, TIGHT, TIGHT)
            ),
        )

    def _record(self, index: int) -> TaskRecord | None:
        return self._shown[index] if 0 <= index < len(self._shown) else None

    def _new(self) -> None:
        self._app_state.show(None)
        self.dismissed.emit()

    def _open(self, index: int) -> None:
        if record := self._record(index):
            self._app_state.jobs.start(self._app_state.reopen(record.task_id))
            self.dismissed.emit()

    def _ask_name(self, index: int) -> None:
        self._close_prompts()
        if record := self._record(index):
            self._target = record
            self.list.setCurrentRow(index)
            self.title.setText(record.title)
            self.title.selectAll()
            self.title.show()
            self.title.setFocus()

    def _rename(self) -> None:
        if self._target and (title := self.title.text().strip()):
            self._app_state.jobs.start(self._app_state.rename(self._target.task_id, title))
        self._close_prompts()

    def _ask_delete(self, index: int) -> None:
        self._close_prompts()
        if record := self._record(index):
            self._target = record
            self.list.setCurrentRow(index)
            text = tr("Delete “{title}”? Its files stay, but its draft and its undo history are lost.")
            self._warning.setText(text.format(title=visible_line(record.title)))
            self._deleting.show()

    def _delete(self) -> None:
        if self._target:
            self._app_state.jobs.start(self._app_state.delete(self._target.task_id))
        self._close_prompts()

    def _close_prompts(self) -> None:
        if self._target:
            self.list.setFocus()
        self._target = None
        self.title.hide()
        self._deleting.hide()
