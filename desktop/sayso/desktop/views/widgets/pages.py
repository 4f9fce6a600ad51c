"""The pages of a document, one under another. Only those near the screen are drawn and kept."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from sayso.core.facade.common import count, sentences, tr
from sayso.core.facade.previews import Unreadable
from sayso.desktop.state.documents import Article, Pages, pages_of, text_of
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import GAP, colours
from sayso.desktop.views.widgets.article import article_view
from sayso.desktop.views.widgets.controls import Label
from sayso.desktop.views.widgets.layout import column

_MAX_WIDTH = 1100
_ZOOM = 1.8
_MARK = QColor(255, 196, 0, 70)
"""Paper is white in both themes."""


class PagesView(QAbstractScrollArea):
    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self.pages, self.images = pages, dict[int, QImage]()
        self._tops, self._width, self._zoomed = [0], 1, False
        self._first_change: int | None = min(pages.marked, default=None)
        self._jobs, self._is_drawing = Jobs(self, self.setToolTip), False
        self.setAccessibleName(tr("Pages"))
        self.setProperty("role", "readable")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def fit(self, fitted: bool) -> None:
        self._zoomed = not fitted
        self._measure()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colours().panel)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(colours().border)
            for number in self._in_view():
                area = self._area(number)
                painter.fillRect(area, Qt.GlobalColor.white)
                painter.drawImage(area, self.images.get(number, QImage()))
                painter.drawRect(area)
                for left, top, right, bottom in self.pages.marked.get(number, ()):
                    width, height = area.width(), area.height()
                    mark = QRectF(left * width, top * height, (right - left) * width, (bottom - top) * height)
                    painter.fillRect(mark.translated(area.topLeft()), _MARK)
        if not self._is_drawing and self._next_to_draw():
            self._is_drawing = True
            self._jobs.start(self._draw())

    async def _draw(self) -> None:
        while number := self._next_to_draw():
            self.images[number] = await asyncio.to_thread(self._image, number, self._pixels())
            near = self._in_view()
            self.images = {
                n: image for n, image in self.images.items() if near.start - 2 <= n < near.stop + 2
            }
            self.viewport().update()
        self._is_drawing = False

    def _image(self, number: int, width: int) -> QImage:
        """Blocks. The image notes the width that was asked for, which a huge page does not get."""
        try:
            image = QImage.fromData(self.pages.pdf.draw(number, width))
        except Unreadable:
            image = QImage(1, 1, QImage.Format.Format_RGB32)
            image.fill(Qt.GlobalColor.lightGray)
        image.setText("width", str(width))
        return image

    def _next_to_draw(self) -> int | None:
        width = str(self._pixels())
        return next(
            (n for n in self._in_view() if n not in self.images or self.images[n].text("width") != width),
            None,
        )

    def _pixels(self) -> int:
        return round(self._width * self.devicePixelRatioF())

    def _in_view(self) -> range:
        top = self.verticalScrollBar().value()
        first, last = (bisect_right(self._tops, y) for y in (top, top + self.viewport().height()))
        return range(max(first, 1), min(last, len(self._tops) - 1) + 1)

    def _area(self, number: int) -> QRect:
        left = max((self.viewport().width() - self._width) // 2, GAP) - self.horizontalScrollBar().value()
        top, bottom = self._tops[number - 1] + GAP, self._tops[number]
        return QRect(left, top - self.verticalScrollBar().value(), self._width, bottom - top)

    def _measure(self) -> None:
        room, down, across = self.viewport().size(), self.verticalScrollBar(), self.horizontalScrollBar()
        place = down.value() / (self._tops[-1] or 1)
        self._width = round(max(min(room.width() - 2 * GAP, _MAX_WIDTH), 50) * (_ZOOM if self._zoomed else 1))
        heights = (min(round(self._width * h / (w or 1)), 50_000) + GAP for w, h in self.pages.sizes)
        self._tops = [0, *accumulate(heights)]
        across.setRange(0, max(self._width + 2 * GAP - room.width(), 0))
        down.setRange(0, max(self._tops[-1] + GAP - room.height(), 0))
        down.setPageStep(room.height())
        down.setSingleStep(40)
        down.setValue(round(place * self._tops[-1]))
        if self._first_change and self.isVisible():
            area, box = self._area(self._first_change), self.pages.marked[self._first_change][0]
            down.setValue(down.value() + area.top() + round(box.top * area.height()) - room.height() // 3)
            self._first_change = None
        self.viewport().update()


class DocumentView(QWidget):
    """A document's pages, or else its formatted text with a word on how to get the pages."""

    def __init__(
        self, name: str, data: bytes, other: bytes | None = None, on_ready: Callable[[str], object] = id
    ) -> None:
        """What `other`, another version, does not have is marked. `on_ready` is given a caption."""
        super().__init__()
        self.view: QWidget | None = None
        self._note, self._holder, self._on_ready = Label(role="muted", wrap=True), column(), on_ready
        self._note.setMargin(GAP + 2)
        self.setLayout(column(self._note, (self._holder, 1), spacing=0))
        self._note.say(tr("Drawing the pages…"))
        self._jobs = Jobs(self, lambda why: self._note.say(sentences(tr("The pages cannot be drawn."), why)))
        self._jobs.start(self._load(name, data, other))

    async def _load(self, name: str, data: bytes, other: bytes | None) -> None:
        try:
            pages = await pages_of(name, data, other)
        except Unreadable as reason:
            text = await asyncio.to_thread(text_of, name, data)
            if not isinstance(text, Article):
                raise
            self.view, caption = await article_view(text), ""
            self._note.say(sentences(tr("This is the text, without its layout."), str(reason)))
        else:
            self.view, caption = PagesView(pages), count(pages.pdf.total, tr("{n} page"), tr("{n} pages"))
            if len(pages.sizes) < pages.pdf.total:
                caption = tr("The first {n} pages").format(n=len(pages.sizes))
            self._note.say("")
        self._holder.addWidget(self.view)
        self._on_ready(caption)
