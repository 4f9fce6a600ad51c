"""A web page of the workspace, live: it scrolls, selects, runs its scripts and follows its links."""

import asyncio
from collections.abc import Sequence
from functools import partial

import shiboken6
from PySide6.QtCore import QEvent, QPointF, QRect, Qt, QUrl, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHideEvent,
    QImage,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QWidget

from sayso.core.facade.common import SettingsFile, tr
from sayso.core.facade.previews import PHONE_WIDTH, LivePage, PageNotice, Rendering, Span
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.previews import WebPage
from sayso.desktop.theme import colours
from sayso.desktop.views.widgets.prose import open_link

_KEYS = {
    Qt.Key.Key_Up: "ArrowUp", Qt.Key.Key_Down: "ArrowDown", Qt.Key.Key_Left: "ArrowLeft",
    Qt.Key.Key_Right: "ArrowRight", Qt.Key.Key_PageUp: "PageUp", Qt.Key.Key_PageDown: "PageDown",
    Qt.Key.Key_Home: "Home", Qt.Key.Key_End: "End", Qt.Key.Key_Return: "Enter", Qt.Key.Key_Enter: "Enter",
    Qt.Key.Key_Backspace: "Backspace", Qt.Key.Key_Delete: "Delete", Qt.Key.Key_F6: "Tab",
}  # fmt: skip
"""Tab itself leaves the page, so that the keyboard is never trapped in it."""
_MAX_DESCRIPTION = 2000


class WebPageView(QWidget):
    """Its browser runs only while it is shown."""

    text_changed = Signal()
    surveyed = Signal(object)
    failed = Signal(str)
    hovered = Signal(str)
    mark_clicked = Signal(int)
    file_wanted = Signal(str)

    def __init__(self, page: WebPage) -> None:
        super().__init__()
        self.page, self.image, self.text, self.top = page, QImage(), "", 0
        self._live: LivePage | None = None
        self._is_phone, self._clicks = False, 1
        self._frame: bytes | None = None
        """The newest picture, while an earlier one is being decoded."""
        self._running, self._decoding = Jobs(self, self.failed.emit), Jobs(self, self.failed.emit)
        self.setAccessibleName(tr("The page"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)

    def show_as_phone(self, is_phone: bool) -> None:
        self._is_phone = is_phone
        self._resize_page()

    def mark(self, spans: Sequence[Span], chosen: int | None = None, *, reveal: bool = False) -> None:
        """The spans refer to `text`, so give them again when that changes."""
        if self._live and self.text:
            self._live.mark(spans, chosen, reveal=reveal)

    def showEvent(self, event: QShowEvent) -> None:
        if self._live is None:
            self._live = live = LivePage(lambda news: self._on_news(news) if self._is_current(live) else None)
            self._running.start(self._run(live))

    def hideEvent(self, event: QHideEvent) -> None:
        self._live, self.text = None, ""
        self._running.cancel()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_page()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().hover if self._is_phone else colours().surface)
            if self.image.isNull():
                painter.setPen(colours().muted)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, tr("Opening the page…"))
            else:
                painter.drawImage(self._area().topLeft(), self.image)
            if self.hasFocus():
                painter.setPen(colours().accent)
                painter.drawRoundedRect(self.rect().adjusted(0, 0, -1, -1), 6, 6)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._clicks = 2 if event.type() == QEvent.Type.MouseButtonDblClick else 1
        if self._live and event.button() == Qt.MouseButton.LeftButton:
            self._point_at(event.position())
            self._live.press(self._clicks)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._live and event.button() == Qt.MouseButton.LeftButton:
            self._live.release(self._clicks)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._live:
            self._point_at(event.position())
            turned = event.angleDelta() if event.pixelDelta().isNull() else event.pixelDelta()
            self._live.scroll_by(-turned.x(), -turned.y())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if live := self._live:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(tr("Copy"), live.copy)
            menu.addAction(tr("Select all"), partial(live.press_keys, "ControlOrMeta+a"))
            menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._live is None:
            event.ignore()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self._live.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self._live.press_keys("ControlOrMeta+a")
        elif name := _KEYS.get(Qt.Key(event.key())):
            shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._live.press_keys(f"Shift+{name}" if shift else name)
        elif event.text() and event.text().isprintable():
            self._live.type(event.text())
        else:
            event.ignore()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if self._live and event.commitString():
            self._live.type(event.commitString())

    def _is_current(self, live: LivePage) -> bool:
        return self._live is live and shiboken6.isValid(self)

    async def _run(self, live: LivePage) -> None:
        page = self.page
        settings = await asyncio.to_thread(SettingsFile(page.home.settings).load)
        size = self._area().width(), self._area().height()
        await live.run(page.tree, page.path, settings, page.home, size, self.devicePixelRatioF())

    def _area(self) -> QRect:
        width = max(min(self.width(), PHONE_WIDTH) if self._is_phone else self.width(), 1)
        return QRect((self.width() - width) // 2, 0, width, max(self.height(), 1))

    def _resize_page(self) -> None:
        if self._live:
            self._live.resize(self._area().width(), self._area().height())

    def _point_at(self, place: QPointF) -> None:
        if self._live:
            self._live.move(place.x() - self._area().left(), place.y())

    def _on_news(self, news: bytes | PageNotice | Rendering) -> None:
        if isinstance(news, PageNotice):
            self._on_notice(news.kind, news.value)
        elif isinstance(news, Rendering):
            self.surveyed.emit(news)
        else:
            if self._frame is None:
                self._decoding.start(self._decode())
            self._frame = news

    async def _decode(self) -> None:
        """Pictures that arrive faster than they can be shown are passed over."""
        while (frame := self._frame) is not None:
            self.image = await asyncio.to_thread(QImage.fromData, frame)
            self.image.setDevicePixelRatio(self.devicePixelRatioF())
            self._frame = None if self._frame is frame else self._frame
            self.update()

    def _on_notice(self, kind: str, value: str) -> None:
        match kind:
            case "text":
                if self._live and self.top and not self.text:
                    self._live.scroll_to(self.top)
                self.text = value
                self.setAccessibleDescription(" ".join(value[:_MAX_DESCRIPTION].split()))
                self.text_changed.emit()
            case "scrolled":
                self.top = int(value)
            case "hovered":
                self.setCursor(Qt.CursorShape.PointingHandCursor if value else Qt.CursorShape.ArrowCursor)
                self.hovered.emit(value.strip())
            case "mark":
                self.mark_clicked.emit(int(value))
            case "file":
                self.file_wanted.emit(value)
            case "link":
                open_link(QUrl(value))
            case "copied" if value:
                QApplication.clipboard().setText(value)
