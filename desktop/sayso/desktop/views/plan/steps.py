"""An editable list of steps. It changes nothing itself: it asks for edits, and is shown the result."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QListWidgetItem, QMenu, QSizePolicy

from sayso.core.agent.plan import MAX_STEPS, MAX_TITLE, Step
from sayso.core.compare.visible import visible
from sayso.core.language import tr
from sayso.desktop.state import plan_edits
from sayso.desktop.state.words import step_status
from sayso.desktop.views.inputs import LineInput
from sayso.desktop.views.plan.step_painter import STEP, StepPainter, StepRow, remove_area, title_area

_NEW = ""
"""The id of the step that is being typed."""


class StepList(QListWidget):
    edit_wanted = Signal(object)
    """A `PlanEdit`."""

    def __init__(self) -> None:
        super().__init__()
        self._steps: Sequence[Step] = ()
        self._waiting = False
        self._typing_in: str | None = None
        self._grabbed: tuple[str, QPoint] | None = None
        # The editor belongs to the list and not to a row, so new rows cannot disturb it.
        self.editor = LineInput(tr("What should be done?"))
        self.editor.setParent(self.viewport())
        self.editor.setMaxLength(MAX_TITLE)
        self.editor.hide()
        self.editor.committed.connect(self.finish_typing)
        self.editor.cancelled.connect(partial(self.finish_typing, keep=False))
        self.editor.left.connect(self.finish_typing)
        self._drop_line = QFrame(self.viewport())
        self._drop_line.setProperty("role", "drop")
        self._drop_line.hide()
        self.setItemDelegate(StepPainter(self))
        self.setMouseTracking(True)
        self.setAccessibleName(tr("Plan"))
        self.setAccessibleDescription(
            tr("F2 renames a step, Delete removes it, and Alt with an arrow moves it.")
        )
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_steps(self, steps: Sequence[Step], *, waiting: bool = False) -> None:
        if (steps, waiting) != (self._steps, self._waiting):
            known = {step.id for step in self._steps}
            added = [at for at, step in enumerate(steps) if step.id not in known and step.added_by == "user"]
            self._steps, self._waiting = steps, waiting
            if self._typing_in and all(step.id != self._typing_in for step in steps):
                self._typing_in = _NEW  # its step has gone, but the user's words must not
            self._rebuild()
            if added and self._typing_in is None:
                self.setCurrentRow(added[-1])

    def add_step(self) -> None:
        self.finish_typing()
        if len(self._steps) < MAX_STEPS:
            self._type_in(_NEW, "")

    def finish_typing(self, *, keep: bool = True) -> None:
        step_id, title = self._typing_in, self.editor.text().strip()
        if step_id is None:
            return
        self._typing_in = None
        if self.editor.hasFocus():
            self.setFocus()
        self._rebuild()
        if keep and title:
            self.edit_wanted.emit(partial(plan_edits.retitled, step_id, title))

    def sizeHint(self) -> QSize:
        return QSize(200, sum(map(self.sizeHintForRow, range(self.count()))))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, key = self._step_in(self.currentRow()), event.key()
        alt = event.modifiers() & Qt.KeyboardModifier.AltModifier
        if key == Qt.Key.Key_Insert:
            self.add_step()
        elif step and alt and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._shift(step, -1 if key == Qt.Key.Key_Up else 1)
        elif step and key in (Qt.Key.Key_F2, Qt.Key.Key_Return):
            self._type_in(step.id, step.title)
        elif step and key == Qt.Key.Key_Delete and not event.isAutoRepeat():
            self._remove(step)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        at = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (step := self._step_in(self.indexAt(at).row())):
            self._grabbed = step.id, at

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._grabbed is None:
            super().mouseMoveEvent(event)
        elif (at - self._grabbed[1]).manhattanLength() >= QApplication.startDragDistance():
            top = sum(map(self.sizeHintForRow, range(self._gap_at(at))))
            self._drop_line.setGeometry(0, max(min(top - 1, self.height() - 2), 0), self.width(), 2)
            self._drop_line.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        at, grabbed, dragged = event.position().toPoint(), self._grabbed, self._drop_line.isVisible()
        self._grabbed = None
        self._drop_line.hide()
        if grabbed and dragged:
            below = self._step_in(self._gap_at(at))
            self.edit_wanted.emit(partial(plan_edits.placed_before, grabbed[0], below.id if below else None))
        elif grabbed and remove_area(self.visualRect(self.indexAt(at))).contains(at):
            self.edit_wanted.emit(partial(plan_edits.removed, grabbed[0]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(at := event.position().toPoint())
        if (step := self._step_in(index.row())) and not remove_area(self.visualRect(index)).contains(at):
            self._type_in(step.id, step.title)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if step := self._step_in(self.currentRow()):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(tr("Rename") + "\tF2", lambda: self._type_in(step.id, step.title))
            menu.addAction(tr("Move up") + "\tAlt+↑", lambda: self._shift(step, -1))
            menu.addAction(tr("Move down") + "\tAlt+↓", lambda: self._shift(step, 1))
            menu.addAction(tr("Remove") + "\tDel", lambda: self._remove(step))
            menu.popup(event.globalPos())

    def _shift(self, step: Step, by: int) -> None:
        self.edit_wanted.emit(partial(plan_edits.shifted, step.id, by))

    def _remove(self, step: Step) -> None:
        self.edit_wanted.emit(partial(plan_edits.removed, step.id))

    def _type_in(self, step_id: str, title: str) -> None:
        self._typing_in = step_id
        self.editor.setText(title)
        self._rebuild()
        self.setCurrentRow(self._ids().index(step_id))
        self.editor.selectAll()
        self.editor.setFocus()

    def _step_in(self, row: int) -> Step | None:
        return self._steps[row] if 0 <= row < len(self._steps) else None

    def _gap_at(self, at: QPoint) -> int:
        return sum(
            self.visualItemRect(self.item(row)).center().y() < at.y() for row in range(len(self._steps))
        )

    def _rebuild(self) -> None:
        was_at = self.currentRow()
        chosen = self._ids()[was_at] if was_at >= 0 else None
        rows = [
            StepRow(s.id, visible(s.title), s.status, visible(note), tone)
            for s in self._steps
            for note, tone in [step_status(s, waiting=self._waiting)]
        ]
        if self._typing_in == _NEW:
            rows.append(StepRow(_NEW, "", "not_started", "", "plain"))
        self.clear()
        for row in rows:
            self.addItem(item := QListWidgetItem(f"{row.title}. {row.note}"))  # read by screen readers
            item.setData(STEP, row)
        self.setCurrentRow(self._ids().index(chosen) if chosen in self._ids() else min(was_at, len(rows) - 1))
        self._lay_out()

    def _ids(self) -> list[str]:
        return [self.item(row).data(STEP).step_id for row in range(self.count())]

    def _lay_out(self) -> None:
        self.doItemsLayout()
        self.updateGeometry()
        if self._typing_in is not None:
            area = title_area(self.visualItemRect(self.item(self._ids().index(self._typing_in))))
            self.editor.setGeometry(area.left() - 8, area.top() - 6, area.width() + 26, 30)
        self.editor.setVisible(self._typing_in is not None)
