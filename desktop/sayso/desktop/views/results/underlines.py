"""Underlines the claims in a text that is shown, and says which one was clicked."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QScrollArea, QTextEdit, QWidget

from sayso.core.facade.previews import Span
from sayso.core.facade.tasks import Claim, Opinion
from sayso.desktop.state.markup import in_utf16_units
from sayso.desktop.theme import colours
from sayso.desktop.views.widgets.web_page import WebPageView

Mark = Claim | Opinion
_CONTEXT = 30
_MAX_OCCURRENCES = 200


def is_doubted(mark: Mark) -> bool:
    return not mark.is_traced if isinstance(mark, Claim) else mark.verdict != "supported"


class Underlines(QObject):
    """Where each mark stands in a text. A subclass finds the text, and draws."""

    clicked = Signal(object)

    def __init__(self, view: QWidget, marks: Sequence[Mark]) -> None:
        super().__init__(view)
        self._marks = marks
        self.places: list[tuple[int, int, Mark]] = []
        self._chosen: Mark | None = None
        self._reveals = False

    def choose(self, mark: Mark | None, *, reveal: bool = False) -> None:
        """With `reveal`, it is scrolled into view as soon as its place is known."""
        self._chosen, self._reveals = mark, reveal
        self._show()

    def remove(self) -> None:
        self._marks, self.places = (), []
        self._show()
        self.deleteLater()

    def _place(self, text: str) -> None:
        self.places = list(_places(in_utf16_units(text), self._marks))
        self._show()

    def _show(self) -> None:
        at = next((at for at, place in enumerate(self.places) if place[2] is self._chosen), None)
        self._draw(at, self._reveals and at is not None)
        self._reveals &= at is None

    def _draw(self, chosen: int | None, reveal: bool) -> None:
        raise NotImplementedError


class PageUnderlines(Underlines):
    def __init__(self, page: WebPageView, marks: Sequence[Mark]) -> None:
        super().__init__(page, marks)
        self._page = page
        page.text_changed.connect(self._locate)
        page.mark_clicked.connect(self._on_click)
        self._locate()

    def _locate(self) -> None:
        self._place(self._page.text)

    def _on_click(self, at: int) -> None:
        if at < len(self.places):
            self.clicked.emit(self.places[at][2])

    def _draw(self, chosen: int | None, reveal: bool) -> None:
        spans: list[Span] = [
            (start, end, "doubted" if is_doubted(mark) else "traced") for start, end, mark in self.places
        ]
        self._page.mark(spans, chosen, reveal=reveal)


class TextUnderlines(Underlines):
    def __init__(self, text: QTextEdit, marks: Sequence[Mark]) -> None:
        super().__init__(text, marks)
        self._text = text
        self._locating = QTimer(self, singleShot=True, interval=30)
        self._locating.timeout.connect(self._locate)
        text.document().contentsChanged.connect(self._locating.start)
        text.viewport().installEventFilter(self)
        self._locating.start()

    def _draw(self, chosen: int | None, reveal: bool) -> None:
        self._text.setExtraSelections([self._selection(*place) for place in reversed(self.places)])
        if reveal and chosen is not None and (area := _scroll_area_of(self._text)):
            start = self.places[chosen][0]
            point = self._text.mapTo(
                area.widget() or area, self._text.cursorRect(self._cursor(start, start)).center()
            )
            area.ensureVisible(point.x(), point.y())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonRelease):
            return False
        position = self._text.cursorForPosition(event.position().toPoint()).position()
        mark = next((mark for start, end, mark in self.places if start <= position <= end), None)
        if (
            mark is None
            or event.button() != Qt.MouseButton.LeftButton
            or self._text.textCursor().hasSelection()
        ):
            return False
        self.clicked.emit(mark)
        return isinstance(mark, Claim)  # so that a figure inside a link does not open the link too

    def _locate(self) -> None:
        self._place(self._text.toPlainText())

    def _cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self._text.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _selection(self, start: int, end: int, mark: Mark) -> QTextEdit.ExtraSelection:
        look, styles, c = QTextCharFormat(), QTextCharFormat.UnderlineStyle, colours()
        look.setUnderlineStyle(styles.SingleUnderline if is_doubted(mark) else styles.DotLine)
        look.setUnderlineColor(c.warn if is_doubted(mark) else c.good)
        if mark is self._chosen or (is_doubted(mark) and isinstance(mark, Claim)):
            look.setBackground(c.warn_soft if is_doubted(mark) else c.good_soft)
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = self._cursor(start, end), look
        return selection


def _places(text: str, marks: Sequence[Mark]) -> Iterator[tuple[int, int, Mark]]:
    """A figure may occur many times, so the words of its sentence decide which one is meant."""
    taken: set[tuple[int, int]] = set()
    for mark in marks:
        wanted = mark.text if isinstance(mark, Claim) else mark.sentence.rstrip(".。")
        before, _, after = mark.sentence.partition(wanted)
        words = r"\s+".join(map(re.escape, wanted.split()))
        spans = (found.span() for found in re.finditer(rf"(?<![\d.,]){words}(?![.,]?\d)", text))
        fits = {
            (start, end): _alike(before[::-1], text[max(start - _CONTEXT, 0) : start][::-1])
            + _alike(after, text[end : end + _CONTEXT])
            for start, end in islice(spans, _MAX_OCCURRENCES)
            if (start, end) not in taken
        }
        if fits:
            taken.add(span := max(fits, key=fits.__getitem__))
            yield *span, mark


def _alike(one: str, other: str) -> int:
    """For how many letters two texts begin the same."""
    pairs = zip(re.findall(r"[^\W\d]", one), re.findall(r"[^\W\d]", other), strict=False)
    return len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])


def _scroll_area_of(text: QTextEdit) -> QScrollArea | None:
    parent = text.parentWidget()
    while parent is not None and not isinstance(parent, QScrollArea):
        parent = parent.parentWidget()
    return parent
