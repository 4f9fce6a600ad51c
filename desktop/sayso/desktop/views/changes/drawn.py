"""One side of a changed page or Markdown file, drawn, with the sentences that the other side lacks marked."""

import asyncio

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

from sayso.desktop.state.documents import Article
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.previews import WebPage
from sayso.desktop.state.versions import Drawing, sentences_missing_from
from sayso.desktop.theme import colours
from sayso.desktop.views.widgets.article import ArticleView, article_view
from sayso.desktop.views.widgets.layout import column
from sayso.desktop.views.widgets.web_page import WebPageView


class DrawnView(QWidget):
    failed = Signal(str)

    def __init__(self, drawing: Drawing, other: Drawing | None) -> None:
        super().__init__()
        self._other, self._holder, self._jobs = other, column(), Jobs(self, self.failed.emit)
        self._has_scrolled = False
        self.setLayout(self._holder)
        if isinstance(drawing.view, WebPage):
            self._holder.addWidget(page := WebPageView(drawing.view))
            page.failed.connect(self.failed)
            page.text_changed.connect(lambda: self._jobs.start(self._mark_page(page)))
        else:
            self._jobs.start(self._show_article(drawing.view))

    async def _changed(self, text: str) -> list[tuple[int, int]]:
        return await asyncio.to_thread(sentences_missing_from, self._other, text) if self._other else []

    async def _mark_page(self, page: WebPageView) -> None:
        spans = await self._changed(page.text)
        page.mark([(start, end, "changed") for start, end in spans], 0, reveal=not self._has_scrolled)
        self._has_scrolled = True

    async def _show_article(self, article: Article) -> None:
        self._holder.addWidget(area := await article_view(article))
        text = area.findChildren(ArticleView)[0]
        marks = [_marked(text, *span) for span in await self._changed(text.toPlainText())]
        text.setExtraSelections(marks)
        if marks:
            await asyncio.sleep(0)  # so that the text has its height
            area.ensureVisible(0, text.cursorRect(marks[0].cursor).top(), 0, area.height() // 3)


def _marked(text: QTextEdit, start: int, end: int) -> QTextEdit.ExtraSelection:
    mark, cursor, look = QTextEdit.ExtraSelection(), QTextCursor(text.document()), QTextCharFormat()
    cursor.setPosition(start)
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    look.setBackground(colours().warn_soft)
    mark.cursor, mark.format = cursor, look
    return mark
