"""Text that is as tall as it needs to be: Markdown from the model, or plain text from anybody."""

import math
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextOption, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from sayso.desktop.state import markup
from sayso.desktop.theme import code_font, colours
from sayso.desktop.views.widgets import tooltip

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_SAFE_SCHEMES = ("http", "https", "mailto")


class Prose(QTextBrowser):
    """Raw HTML stays text, no image is fetched, and only web links open."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._markdown: str | None = None
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)
        self.anchorClicked.connect(_follow)
        self.highlighted.connect(self._show_address)

    def show_markdown(self, text: str) -> None:
        if text != self._markdown:
            self._markdown = text
            self._render()

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar()
        return QSize(
            100, math.ceil(self.document().size().height()) + bar.sizeHint().height() * bool(bar.maximum())
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def loadResource(self, type: int, name: QUrl | str) -> QImage:
        return QImage(1, 1, QImage.Format.Format_Mono)  # with None, Qt would load the file itself

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.angleDelta().x():
            super().wheelEvent(event)
        else:
            event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._markdown:
            self._render()

    def _render(self) -> None:
        self.document().setDefaultStyleSheet(_style())
        self.setHtml(markup.rendered(_parser(), _parser().parse(self._markdown or "")))

    def _show_address(self, url: QUrl) -> None:
        self.setToolTip(tooltip(url.toString()))


def _follow(url: QUrl) -> None:
    if url.scheme() in _SAFE_SCHEMES:
        QDesktopServices.openUrl(url)


@cache
def _parser() -> "MarkdownIt":
    return markup.parser(breaks=True).disable("image")


def _style() -> str:
    c, families = colours(), ", ".join(f"'{family}'" for family in code_font().families())
    return f"""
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
        table.grid {{ border-collapse: collapse; }}
        th {{ font-weight: 600; }}
        .whole, .long {{ border: 1px solid {c.border.name()}; }}
        .whole {{ white-space: nowrap; }}
    """
