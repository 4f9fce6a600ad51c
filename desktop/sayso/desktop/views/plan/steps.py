"""The editable list of a plan's steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QSizePolicy,
    QToolTip,
    QWidget,
)

from sayso.core.facade.common import tr, visible
from sayso.core.facade.tasks import MAX_STEPS, MAX_WORDS, Check, Step
from sayso.desktop.state import plan_edits
from sayso.desktop.state.labels import Activity, step_notes
from sayso.desktop.theme import TIGHT
from sayso.desktop.views.plan import step_painter
from sayso.desktop.views.plan.check_form import CheckForm
from sayso.desktop.views.widgets.controls import tooltip
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import reveal

_NEW = ""
"""The id of the step that is being typed."""


class StepRows(QListWidget):
    """The rows and their editors. It only emits `edit_wanted`, and the owner calls `show_steps`.

    The editors belong to the list and not to a row, so new rows cannot disturb them.
    """

    edit_wanted = Signal(object)
    """A `PlanEdit`."""
    changed = Signal()
    """Other steps are shown, or an editor has opened or closed."""

    def __init__(self) -> None:
        super().__init__()
        self._attached: dict[str, QWidget] = {}
        self._steps: Sequence[Step] = ()
        self._activity: Activity = "working"
        self._typing_in: str | None = None
        self._checking: str | None = None
        self.editor = LineInput(tr("What should be done?"))
        self.editor.setParent(self.viewport())
        self.editor.setMaxLength(MAX_WORDS)
        self.editor.hide()
        self.editor.committed.connect(self.finish_typing)
        self.editor.cancelled.connect(partial(self.finish_typing, keep=False))
        self.editor.left.connect(self.finish_typing)
        self.form = CheckForm(self.viewport())
        self.form.hide()
        self.form.saved.connect(self._save_check)
        self.form.cancelled.connect(self._close_form)
        self.painter = step_painter.StepPainter(self)
        self.setItemDelegate(self.painter)
        self.setAccessibleName(tr("Plan"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    @property
    def is_being_edited(self) -> bool:
        return self._typing_in is not None or self._checking is not None

    def show_steps(self, steps: Sequence[Step], activity: Activity = "working") -> None:
        if (steps, activity) != (self._steps, self._activity):
            known, staying = {step.id for step in self._steps}, {step.id for step in steps}
            added = [at for at, step in enumerate(steps) if step.id not in known and step.added_by == "user"]
            self._steps, self._activity = steps, activity
            if self._typing_in and self._typing_in not in staying:
                self._typing_in = _NEW  # its step has gone, but the user's words must not
            if self._checking and self._checking not in staying:
                self._close_form()
            self._rebuild()
            if added and self._typing_in is None:
                self.setCurrentRow(added[-1])

    def attach(self, by_step: Mapping[str, QWidget]) -> None:
        """Shows a widget under each of these steps, unless its check is being edited."""
        if by_step or self._attached:
            self._attached = dict(by_step)
            for widget in by_step.values():
                if widget.parent() is None:
                    widget.setParent(self.viewport())
            self._lay_out()

    def add_step(self) -> None:
        self.finish_typing()
        if len(self._steps) < MAX_STEPS:
            self._type_in(_NEW, "")

    def rename(self, step: Step) -> None:
        self._type_in(step.id, step.title)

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

    def edit_check(self, step: Step) -> None:
        if step.id != self._checking:
            self._checking = step.id
            self.form.start(step.check)
            self._rebuild()
        self.form.setFocus()
        QTimer.singleShot(0, self, self._reveal_form)  # once the list has grown

    def finish_check(self) -> None:
        """Save the open check form, if any. Raises `SaysoError` if it is invalid."""
        if self._checking:
            self._save_check(self.form.check())

    def step_in(self, row: int) -> Step | None:
        return self._steps[row] if 0 <= row < len(self._steps) else None

    def sizeHint(self) -> QSize:
        return QSize(200, sum(map(self.sizeHintForRow, range(self.count()))))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # the form needs another height
            self._lay_out()
        return super().viewportEvent(event)

    def _save_check(self, check: Check | None) -> None:
        if step_id := self._checking:
            self._close_form()
            self.edit_wanted.emit(partial(plan_edits.rechecked, step_id, check))

    def _close_form(self) -> None:
        step_id, self._checking = self._checking, None
        if self.form.isAncestorOf(self.window().focusWidget() or self):
            self.setFocus()
        self.form.hide()
        self._rebuild()
        if step_id in (ids := self._ids()):
            self.setCurrentRow(ids.index(step_id))

    def _reveal_form(self) -> None:
        if self._checking:
            reveal(self.form)

    def _type_in(self, step_id: str, title: str) -> None:
        self._typing_in = step_id
        self.editor.setText(title)
        self._rebuild()
        self.setCurrentRow(self._ids().index(step_id))
        self.editor.selectAll()
        self.editor.setFocus()

    def _rebuild(self) -> None:
        was_at = self.currentRow()
        chosen = self._ids()[was_at] if was_at >= 0 else None
        rows = [self._row(step) for step in self._steps]
        if self._typing_in == _NEW:
            rows.append(step_painter.StepRow(_NEW, "", "not_started"))
        self.clear()
        for row in rows:
            spoken = ". ".join([row.title, *(text for text, _ in row.notes)])  # by screen readers
            self.addItem(item := QListWidgetItem(spoken))
            item.setData(step_painter.STEP, row)
        self.setCurrentRow(self._ids().index(chosen) if chosen in self._ids() else min(was_at, len(rows) - 1))
        self.form.show_evidence(next((s.evidence for s in self._steps if s.id == self._checking), ""))
        self._lay_out()
        self.changed.emit()

    def _row(self, step: Step) -> step_painter.StepRow:
        notes = () if step.id == self._checking else step_notes(step, self._activity)
        shown = tuple((visible(text), tone) for text, tone in notes)
        return step_painter.StepRow(
            step.id, visible(step.title), step.status, shown, task_ended=self._activity == "ended"
        )

    def _ids(self) -> list[str]:
        return [self.item(row).data(step_painter.STEP).step_id for row in range(self.count())]

    def _lay_out(self) -> None:
        ids, width = self._ids(), self.viewport().width()
        below = self._attached | ({self._checking: self.form} if self._checking else {})
        heights = {
            step_id: max(widget.heightForWidth(width), widget.minimumSizeHint().height())
            for step_id, widget in below.items()
            if step_id in ids
        }
        for at, step_id in enumerate(ids):
            room, shown = (
                heights[step_id] + TIGHT if step_id in heights else 0,
                self.item(at).data(step_painter.STEP),
            )
            if shown.room != room:
                self.item(at).setData(step_painter.STEP, replace(shown, room=room))
        self.doItemsLayout()
        self.updateGeometry()
        for step_id, height in heights.items():
            bottom = self.visualItemRect(self.item(ids.index(step_id))).bottom()
            below[step_id].setGeometry(0, bottom + 1 - TIGHT - height, width, height)
        for step_id, widget in self._attached.items():
            widget.setVisible(step_id in heights and below[step_id] is widget)
        if self._typing_in in ids:
            area = step_painter.title_area(self.visualItemRect(self.item(ids.index(self._typing_in))))
            self.editor.setGeometry(area.left() - 8, area.top() - 6, area.width() + 26, 30)
        self.editor.setVisible(self._typing_in is not None)


class StepList(StepRows):
    """Adds the keyboard, mouse and menu handling."""

    def __init__(self) -> None:
        super().__init__()
        self._drag_start: tuple[str, QPoint] | None = None
        self._drop_line = QFrame(self.viewport())
        self._drop_line.setProperty("role", "drop")
        self._drop_line.hide()
        self.setMouseTracking(True)
        self.setAccessibleDescription(
            tr("F2 renames a step, Delete removes it, Alt+arrow moves it, and Shift+F2 opens its check.")
        )

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (step := self._check_at(event.pos())):
            words = "\n\n".join(filter(None, (visible(step.evidence), _check_action_text(step))))
            QToolTip.showText(event.globalPos(), tooltip(words), self)
            return True
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, key = self.step_in(self.currentRow()), event.key()
        alt = event.modifiers() & Qt.KeyboardModifier.AltModifier
        if key == Qt.Key.Key_Insert:
            self.add_step()
        elif step and alt and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._shift(step, -1 if key == Qt.Key.Key_Up else 1)
        elif step and key == Qt.Key.Key_F2 and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.edit_check(step)
        elif step and key in (Qt.Key.Key_F2, Qt.Key.Key_Return):
            self.rename(step)
        elif step and key == Qt.Key.Key_Delete and not event.isAutoRepeat():
            self._remove(step)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        at = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (step := self.step_in(self.indexAt(at).row())):
            self._drag_start = step.id, at

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._drag_start is None:
            super().mouseMoveEvent(event)
        elif (at - self._drag_start[1]).manhattanLength() >= QApplication.startDragDistance():
            top = sum(map(self.sizeHintForRow, range(self._gap_at(at))))
            self._drop_line.setGeometry(0, max(min(top - 1, self.height() - 2), 0), self.width(), 2)
            self._drop_line.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        at, grabbed, dragged = event.position().toPoint(), self._drag_start, self._drop_line.isVisible()
        self._drag_start = None
        self._drop_line.hide()
        if grabbed and dragged:
            below = self.step_in(self._gap_at(at))
            self.edit_wanted.emit(partial(plan_edits.placed_before, grabbed[0], below.id if below else None))
        elif grabbed and step_painter.remove_area(self.visualRect(self.indexAt(at))).contains(at):
            self.edit_wanted.emit(partial(plan_edits.removed, grabbed[0]))
        elif grabbed and (step := self._check_at(at)):
            self.edit_check(step)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(at := event.position().toPoint())
        on_button = step_painter.remove_area(self.visualRect(index)).contains(at) or self._check_at(at)
        if (step := self.step_in(index.row())) and not on_button:
            self.rename(step)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if step := self.step_in(self.currentRow()):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(tr("Rename") + "\tF2", lambda: self.rename(step))
            menu.addAction(_check_action_text(step) + "\tShift+F2", lambda: self.edit_check(step))
            menu.addAction(tr("Move up") + "\tAlt+↑", lambda: self._shift(step, -1))
            menu.addAction(tr("Move down") + "\tAlt+↓", lambda: self._shift(step, 1))
            menu.addAction(tr("Remove") + "\tDel", lambda: self._remove(step))
            menu.popup(event.globalPos())

    def _shift(self, step: Step, by: int) -> None:
        self.edit_wanted.emit(partial(plan_edits.shifted, step.id, by))

    def _remove(self, step: Step) -> None:
        self.edit_wanted.emit(partial(plan_edits.removed, step.id))

    def _check_at(self, at: QPoint) -> Step | None:
        """The step whose check a click here opens: on its button, or on its notes."""
        index = self.indexAt(at)
        if (step := self.step_in(index.row())) is None:
            return None
        row = self.visualRect(index)
        on_notes = step.check and self.painter.notes_area(index.data(step_painter.STEP), row).contains(at)
        return step if on_notes or step_painter.check_area(row).contains(at) else None

    def _gap_at(self, at: QPoint) -> int:
        return sum(
            self.visualItemRect(self.item(row)).center().y() < at.y() for row in range(len(self._steps))
        )


def _check_action_text(step: Step) -> str:
    return tr("Edit the check…") if step.check else tr("Add a check…")
