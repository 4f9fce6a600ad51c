"""A report or a document as formatted text, with its pictures."""

import asyncio
import html
import re

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QScrollArea

from sayso.core.facade.common import tr
from sayso.core.facade.previews import Standing
from sayso.desktop.state.documents import Article
from sayso.desktop.theme import GAP, MARGIN, colours
from sayso.desktop.views.widgets.layout import STRETCH, Margins, column, scrolling
from sayso.desktop.views.widgets.picture import read_picture
from sayso.desktop.views.widgets.prose import Prose

_LINK = re.compile(r'<a href="([^"]*)".*?</a>', re.DOTALL)
_STYLE = "h1 { font-size: x-large; } h1, h2, h3 { margin-top: 12px; margin-bottom: 6px; }"


def readable(text: Prose, margins: Margins = 0) -> QScrollArea:
    """Text that the keyboard can reach and scroll."""
    area = scrolling(column(text, STRETCH, margins=margins))
    area.setProperty("role", "readable")
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    area.setAccessibleName(text.accessibleName())
    return area


class ArticleView(Prose):
    def __init__(self, markup: str, pictures: dict[str, QImage]) -> None:
        super().__init__(tr("Report"))
        self._markup = markup
        self._pictures, self._unseen = pictures, set[str]()
        self._render()

    def mark(self, links: dict[str, Standing]) -> None:
        unseen = {url.partition("#")[0] for url, standing in links.items() if standing == "unseen"}
        if unseen != self._unseen:
            self._unseen = unseen
            self._render()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._render()

    def _render(self) -> None:
        self._apply_style(_STYLE)
        self.setHtml(_LINK.sub(self._marked, self._markup))

    def _marked(self, link: re.Match[str]) -> str:
        if html.unescape(link[1]).partition("#")[0] not in self._unseen:
            return link[0]
        style = (
            f"color: {colours().bad.name()}; background-color: {colours().bad_soft.name()}; font-size: 11px"
        )
        mark = html.escape(tr("Never seen"))
        return f'{link[0]} <span style="{style}; white-space: pre"> {mark} </span>'


async def article_view(article: Article) -> QScrollArea:
    files = article.pictures
    pictures = await asyncio.to_thread(lambda: {key: read_picture(files[key])[0] for key in files})
    return readable(ArticleView(article.html, pictures), (MARGIN, GAP, MARGIN, GAP))
