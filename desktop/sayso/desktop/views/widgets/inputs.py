"""Text boxes in which Enter commits, unless it belongs to an input method."""

from math import ceil

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QFocusEvent, QImage, QInputMethodEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from sayso.desktop.theme import GAP
from sayso.desktop.views.widgets.attachments import local_paths

_MAX_LINES = 10


def _is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class LineInput(QLineEdit):
    committed = Signal()
    cancelled = Signal()
    left = Signal()
    """The user went to another widget. Switching windows, or opening a menu, is not leaving."""

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(text)
        self._composing = False
        self.setPlaceholderText(name)
        self.setAccessibleName(name)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _is_enter(event) and event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif not (self._composing or event.isAutoRepeat()):
            (self.committed if _is_enter(event) else self.cancelled).emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Files are left to the window, which attaches them."""
        if local_paths(event.mimeData()):
            event.ignore()
        else:
            super().dragEnterEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            self.left.emit()


class MessageInput(QPlainTextEdit):
    """Grows with its text. Shift+Enter starts a new line."""

    committed = Signal()
    picture_pasted = Signal(QImage)

    def __init__(self, name: str, lines: int = 2) -> None:
        super().__init__()
        self._composing, self._lines = False, lines
        self.setProperty("role", "input")
        self.setPlaceholderText(name)
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def setPlaceholderText(self, text: str) -> None:
        super().setPlaceholderText(text)
        self.viewport().update()  # Qt repaints only when the placeholder comes or goes

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        """Cells copied from a spreadsheet come as a picture too, and the text is what was meant."""
        if source.hasImage() and not source.text().strip():
            self.picture_pasted.emit(source.imageData())
        else:
            super().insertFromMimeData(source)

    def message(self) -> str:
        return self.toPlainText().strip()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _is_enter(event):
            super().keyPressEvent(event)
        elif self._composing or event.isAutoRepeat():
            event.accept()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.committed.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Files are left to the window, which attaches them."""
        if local_paths(event.mimeData()):
            event.ignore()
        else:
            super().dragEnterEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        """Lines are measured, since those with Chinese in them are taller than the font says."""
        line = self.fontMetrics().lineSpacing() + 1
        blocks = map(self.document().findBlockByNumber, range(min(self.blockCount(), _MAX_LINES)))
        needed = ceil(sum(self.blockBoundingRect(block).height() for block in blocks))
        needed = max(needed, max(int(self.document().size().height()), self._lines) * line)
        self.setFixedHeight(min(needed, _MAX_LINES * line) + 3 * GAP)
