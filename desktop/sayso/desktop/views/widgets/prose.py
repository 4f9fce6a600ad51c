"""Text that is as tall as it needs to be: Markdown from the model, or plain text from anybody."""

import asyncio
import math
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from sayso.core.facade.common import tr
from sayso.core.facade.previews import Unreadable, read_local
from sayso.desktop.state.documents import MAX_PICTURES
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.syntax import STYLES
from sayso.desktop.state.typeset import PICTURE_SCHEME, Typeset, is_quick
from sayso.desktop.theme import code_font, colours
from sayso.desktop.views.widgets.controls import tooltip
from sayso.desktop.views.widgets.incremental_document import IncrementalDocument
from sayso.desktop.views.widgets.picture import read_picture

if TYPE_CHECKING:
    from sayso.desktop.state.live_task import LiveTask

_SAFE_SCHEMES = ("http", "https", "mailto")


class Prose(QTextBrowser):
    """Raw HTML stays text, and nothing is fetched. With a task, its pictures and files can be shown."""

    def __init__(self, name: str, task: "LiveTask | None" = None) -> None:
        super().__init__()
        self._task, self._pictures = task, dict[str, QImage]()
        self._markdown, self._typeset = "", Typeset()
        self._document_builder = IncrementalDocument(self.document())
        self._jobs = Jobs(self, lambda _: self.setPlainText(self._markdown))
        self._rendering: asyncio.Task[None] | None = None
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)
        self.anchorClicked.connect(self._follow_link)
        self.highlighted.connect(self._show_address)

    def show_markdown(self, text: str) -> None:
        """A short text is shown at once. A long one follows piece by piece, and may grow meanwhile."""
        if text != self._markdown:
            if not self._markdown:
                self._apply_style()
            self._markdown = text
            self._render()

    def show_growing(self, text: str) -> None:
        """Plain text, of which only what is new is laid out."""
        if text.startswith(shown := self.toPlainText()):
            cursor = QTextCursor(self.document())
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.insertText(text[len(shown) :])
        else:
            self.setPlainText(text)

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar()
        bar_height = bar.sizeHint().height() if bar.maximum() else 0
        return QSize(100, math.ceil(self.document().size().height()) + bar_height)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def loadResource(self, type: int, name: QUrl | str) -> QImage:
        url = QUrl(name)
        is_new = url.scheme() == PICTURE_SCHEME and url.toString() not in self._pictures
        if self._task and is_new and len(self._pictures) < MAX_PICTURES:
            self._pictures[url.toString()] = QImage()
            self._jobs.start(self._load_picture(self._task, url))
        return self._fitted(
            self._pictures.get(url.toString(), QImage())
        )  # With None, Qt would load the file.

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._pictures and event.size().width() != event.oldSize().width():
            self._fit_pictures()

    def _fitted(self, picture: QImage) -> QImage:
        """Qt's own scaling would make a chart's labels ragged."""
        if picture.isNull():
            (picture := QImage(1, 1, QImage.Format.Format_ARGB32)).fill(0)
        elif picture.width() > (room := max(self.viewport().width(), 1)):
            ratio = self.devicePixelRatioF()
            picture = picture.scaledToWidth(round(room * ratio), Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture

    def _fit_pictures(self) -> None:
        document = self.document()
        for key, picture in self._pictures.items():
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(key), self._fitted(picture))
        document.markContentsDirty(0, document.characterCount())

    async def _load_picture(self, task: "LiveTask", url: QUrl) -> None:
        tree, path = task.tree, url.path(QUrl.ComponentFormattingOption.FullyDecoded)
        with suppress(Unreadable):
            picture, _ = await asyncio.to_thread(lambda: read_picture(read_local(tree, path)))
            self._pictures[url.toString()] = picture
            self._fit_pictures()

    def _follow_link(self, url: QUrl) -> None:
        if self._task and url.isRelative() and url.path():
            self._task.file_wanted.emit(url.path(QUrl.ComponentFormattingOption.FullyDecoded))
        else:
            open_link(url)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.angleDelta().x():
            super().wheelEvent(event)
        else:
            event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._markdown and self._apply_style():
            self._document_builder.reset()
            self._render()

    def _apply_style(self, more: str = "") -> bool:
        """Set the style sheet for text that is added from now on. Returns whether it changed."""
        old = self.document().defaultStyleSheet()
        self.document().setDefaultStyleSheet(style := _style() + more)
        return style != old

    def _render(self) -> None:
        if self._rendering and not self._rendering.done():
            return
        if is_quick(self._markdown):
            self._typeset = self._typeset.revised(self._markdown)
            if self._document_builder.advance(self._typeset.pieces):
                return
        self._rendering = self._jobs.start(self._catch_up())

    async def _catch_up(self) -> None:
        while True:
            if self._typeset.text != self._markdown:
                self._typeset = await asyncio.to_thread(self._typeset.revised, self._markdown)
            while not self._document_builder.advance(self._typeset.pieces):  # noqa: ASYNC110
                await asyncio.sleep(0)
            if self._typeset.text == self._markdown:
                return

    def _show_address(self, url: QUrl) -> None:
        self.setToolTip(tooltip(url.toString()))


def open_link(url: QUrl) -> None:
    if url.scheme() in _SAFE_SCHEMES:
        QDesktopServices.openUrl(url)


def _style() -> str:
    c, families = colours(), ", ".join(f"'{family}'" for family in code_font().families())
    syntax = "".join(f".{style} {{ color: {getattr(c, style).name()}; }}" for style in STYLES)
    return f"""
        {syntax}
        p, ul, ol, pre, table, blockquote {{ margin-top: 0; margin-bottom: 8px; }}
        p, li {{ line-height: 122%; }}
        ul, ol {{ margin-left: 20px; -qt-list-indent: 0; }}
        h1, h2, h3, h4 {{ font-size: medium; font-weight: 600; margin-top: 8px; margin-bottom: 4px; }}
        h1, h2 {{ font-size: large; }}
        strong {{ font-weight: 600; }}
        a {{ color: {c.accent.name()}; }}
        code, pre {{ font-family: {families}; font-size: 12px; background-color: {c.panel.name()}; }}
        pre {{ white-space: pre-wrap; margin: 0; }}
        blockquote {{ margin-left: 12px; color: {c.muted.name()}; }}
        table.code, th {{ background-color: {c.panel.name()}; }}
        table.code {{ border-style: solid; border-color: {c.panel.name()}; margin-bottom: 0; }}
        table.grid {{ border-collapse: collapse; }}
        th {{ font-weight: 600; }}
        .whole, .long {{ border: 1px solid {c.border.name()}; }}
        .whole {{ white-space: nowrap; }}
    """


def summary_text(outcome: str, text: str, task: "LiveTask") -> Prose:
    """The model's summary is Markdown. An error quotes servers and files, so it stays plain."""
    prose = Prose(tr("Summary"), task)
    if outcome == "error":
        prose.setPlainText(text)
    else:
        prose.show_markdown(text)
    return prose
