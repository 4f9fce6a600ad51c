"""What Sayso takes from PDFium: the words of a page with their places, and a picture of it.

Places are in points, on the page as it is shown. PDFium is not safe in threads, so one lock guards it.
"""

import atexit
import ctypes
import io
import math
import re
import threading
import weakref
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from sayso.core.documents import marks
from sayso.core.documents.layout import Box, Word

_LOCK = threading.RLock()
_PRECISION = 100
_MAX_RULE_THICKNESS = 2.0
_MAX_DRAWN_PIXELS = 16_000_000
_PIECE = re.compile(r"([\s\0]*+)([A-Za-z]+|.)", re.DOTALL)
_SYMBOL_FONT = re.compile(r"wingdings.?2|wingdings|webdings|symbol")


class Placing:
    """Maps a page's own coordinates, which start anywhere and may be turned, to those of its picture."""

    def __init__(self, page: Any, turns: int = 0) -> None:
        self.width, self.height = page.get_size()[:: -1 if turns % 2 else 1]
        area = (0, 0, round(self.width * _PRECISION), round(self.height * _PRECISION), turns)
        mapping = pypdfium2.PdfPosConv(page, area)
        self._origin, across, up = (mapping.to_bitmap(*point) for point in ((0, 0), (1000, 0), (0, 1000)))
        self._x = [(across[axis] - self._origin[axis]) / 1000 for axis in (0, 1)]
        self._y = [(up[axis] - self._origin[axis]) / 1000 for axis in (0, 1)]

    def point(self, x: float, y: float) -> tuple[float, float]:
        return (
            (self._origin[0] + x * self._x[0] + y * self._y[0]) / _PRECISION,
            (self._origin[1] + x * self._x[1] + y * self._y[1]) / _PRECISION,
        )

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x1, y1), (x2, y2) = self.point(left, bottom), self.point(right, top)
        return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


@dataclass(frozen=True)
class PageContent:
    placing: Placing
    words: list[Word]
    pictures: list[Box]
    sideways: list[str]
    """Text that runs in another direction than most, such as the label of an axis or a watermark."""


class Pdfium:
    """Pages count from 1. Every method blocks, and may raise anything on a damaged file."""

    def __init__(self, data: bytes) -> None:
        with _LOCK:
            self._document = pypdfium2.PdfDocument(data)
            atexit.register(weakref.finalize(self, _close, self._document))  # before the library's own end
            self._document.init_forms()

    def size(self, number: int) -> tuple[float, float]:
        with _LOCK:
            width, height = self._document.get_page_size(number - 1)
        return width, height

    def content(self, number: int, strikes: list[tuple[float, ...]]) -> PageContent:
        """`strikes` are further lines through the text, in the page's own coordinates."""
        with self._page(number) as page, closing(page.get_textpage()) as text:
            pieces = list(_pieces(text))
            directions = Counter(piece.direction for piece in pieces)
            usual = max(directions, key=directions.__getitem__, default=0)
            placing = Placing(page, (-round(usual / 90) - page.get_rotation() // 90) % 4 if directions else 0)
            rules, pictures = [placing.box(*each) for each in strikes], []
            for each in page.get_objects((raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE)):
                box = placing.box(*each.get_bounds())
                if each.type == raw.FPDF_PAGEOBJ_IMAGE:
                    pictures.append(box)
                elif box.height < _MAX_RULE_THICKNESS and not each.level:
                    rules.append(box)
            upright = [piece.placed(placing) for piece in pieces if piece.direction == usual]
            sideways = [
                _whole("".join(" " * piece.spaced + piece.text for piece in stretch)).strip()
                for direction, stretch in groupby(pieces, lambda piece: piece.direction)
                if direction != usual
            ]
            return PageContent(placing, _words(upright, rules), pictures, sideways)

    def draw(self, number: int, width: int) -> bytes:
        """A PNG of this width in pixels, or less if that would be huge."""
        with self._page(number) as page:
            across, down = page.get_size()
            scale = min(width / across, math.sqrt(_MAX_DRAWN_PIXELS / (across * down)))
            with closing(page.render(scale=scale)) as bitmap:
                image = bitmap.to_pil().copy()
        image.save(png := io.BytesIO(), "PNG", compress_level=1)
        return png.getvalue()

    @contextmanager
    def _page(self, number: int) -> Iterator[Any]:
        with _LOCK, closing(self._document[number - 1]) as page:
            yield page


def _close(document: Any) -> None:
    with _LOCK:
        document.close()


class _Piece(NamedTuple):
    """A character, or a run of Latin letters, in the page's own coordinates."""

    text: str
    spaced: bool
    direction: int
    """In which it is written, to the nearest 45 degrees clockwise."""
    bounds: tuple[float, float, float, float]
    origin: tuple[float, float]

    def placed(self, placing: Placing) -> Word:
        return Word(self.text, placing.box(*self.bounds), placing.point(*self.origin)[1], self.spaced)


def _pieces(text: Any) -> Iterator[_Piece]:
    """Asking PDFium about every letter would take three times as long."""
    handle, first, last, matrix = text.raw, raw.FS_RECTF(), raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    codes = (raw.FPDFText_GetUnicode(handle, at) for at in range(text.count_chars()))
    for found in _PIECE.finditer("".join(chr(min(code, 0x10FFFF)) for code in codes)):
        start, stop = found.span(2)
        raw.FPDFText_GetMatrix(handle, start, matrix)
        direction = round(math.degrees(math.atan2(-matrix.b, matrix.a)) / 45) % 8 * 45
        raw.FPDFText_GetLooseCharBox(handle, start, first)
        raw.FPDFText_GetLooseCharBox(handle, stop - 1, last)
        is_level = abs(first.bottom - last.bottom) < 0.5 or abs(first.left - last.left) < 0.5
        for at in (start,) if is_level else range(start, stop):
            if not is_level:
                raw.FPDFText_GetLooseCharBox(handle, at, first)
            words, end = (found[2], last) if is_level else (found.string[at], first)
            if words in "\x02\ufffe":  # These stand for a hyphen at the end of a line.
                words = "-"
            elif "\uf000" <= words <= "\uf0ff":
                words = marks.in_font(words, _symbol_font(handle, at))
            raw.FPDFText_GetCharOrigin(handle, at, x, y)
            left, bottom = min(first.left, end.left), min(first.bottom, end.bottom)
            bounds = left, bottom, max(first.right, end.right), max(first.top, end.top)
            # PDFium also breaks the line at raised text, so only a real space counts.
            spaced = at == start and bool(found[1].strip("\r\n\0"))
            yield _Piece(words, spaced, direction, bounds, (x.value, y.value))


def _symbol_font(handle: Any, at: int) -> str:
    name = ctypes.create_string_buffer(200)
    raw.FPDFText_GetFontInfo(handle, at, name, len(name), None)
    found = _SYMBOL_FONT.search(name.value.decode("latin-1").lower())
    return "" if not found else "wingdings 2" if found[0].endswith("2") else found[0]


def _words(pieces: list[Word], rules: list[Box]) -> list[Word]:
    struck, words = _struck(pieces, rules), list[Word]()
    for at, each in enumerate(pieces):
        last, (left, top, right, bottom) = words[-1] if words else None, each.box
        height = bottom - top
        if last is None or each.spaced or not -height < left - last.box.right < height / 4:
            words.append(each._replace(spaced=True, struck=at in struck))
        elif abs(each.baseline - last.baseline) > height / 12 or (at in struck) != last.struck:
            words.append(each._replace(struck=at in struck))
        else:
            box = Box(last.box.left, min(top, last.box.top), right, max(bottom, last.box.bottom))
            words[-1] = Word(last.text + each.text, box, last.baseline, last.spaced, last.struck)
    # PDFium gives a character beyond the first 65,536 as two halves.
    return [word if word.text.isascii() else word._replace(text=_whole(word.text)) for word in words]


def _whole(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _struck(pieces: list[Word], rules: list[Box]) -> set[int]:
    """The pieces that a line runs through. One that goes on past them, as in a chart, does not count."""
    order = sorted(range(len(pieces)), key=lambda at: pieces[at].baseline) if rules else []
    baselines, found = [pieces[at].baseline for at in order], set[int]()
    for rule in rules:
        near = order[bisect_left(baselines, rule.middle + 1) : bisect_left(baselines, rule.middle + 15)]
        crossed = [at for at in near if _crosses(rule, pieces[at])]
        covered = sum(pieces[at].box.right - pieces[at].box.left for at in crossed)
        if covered > 0.6 * (rule.right - rule.left):
            found.update(crossed)
    return found


def _crosses(rule: Box, piece: Word) -> bool:
    box = piece.box
    above = (piece.baseline - rule.middle) / (box.height or 1)
    return rule.left < (box.left + box.right) / 2 < rule.right and 0.12 < above < 0.42
