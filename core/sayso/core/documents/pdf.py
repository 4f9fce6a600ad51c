"""A PDF, whose pages are read only when they are asked for. PDFium gives the words, and pypdf the rest."""

import io
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pypdf import PageObject, PdfReader

from sayso.core.base.language import tr
from sayso.core.documents import layout, limits
from sayso.core.documents.layout import Box, Row, Word
from sayso.core.documents.limits import MAX_PAGES, TooLarge, Unreadable, parsing
from sayso.core.documents.ocr import PAGE_WIDTH, Ocr
from sayso.core.documents.pdfium import PageContent, Pdfium

_MAX_PAGE_BYTES = 5_000_000
_MAX_ANNOTATIONS = 2000
_MAX_WORDS_ON_A_SCAN = 12
"""A scanner or a stamp may add a few words to a page that is really a picture."""
_MIN_PICTURE_POINTS = 24
_LEADER = re.compile(r"([.·…_] ?)\1{4,}")
_NOT_REMARKS = ("/Link", "/Widget", "/Popup")
_PUSH_BUTTON, _PASSWORD = 1 << 16, 1 << 13


@dataclass(frozen=True)
class Page:
    lines: list[str]
    rows: list[Row] = field(default_factory=list)
    """The same words with their places, in fractions of the page."""
    is_scan: bool = False
    flaw: str = ""
    """For the model: why the page could not be read."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


class Pdf:
    """Pages count from 1. Everything blocks, and raises `Unreadable`."""

    def __init__(self, data: bytes) -> None:
        logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs every flaw that it repairs
        with parsing():
            self._reader = PdfReader(io.BytesIO(data))
            if self._reader.is_encrypted and not self._reader.decrypt(""):
                raise limits.locked()
            self.total = len(self._reader.pages)
            if not self.total:
                raise Unreadable(tr("It has no pages."))
            self._pdfium = Pdfium(data)
        self._pages: dict[int, Page] = {}
        self._recognised: dict[int, Page] = {}
        self._lock = threading.Lock()

    def page(self, number: int, ocr: Ocr | None = None) -> Page:
        """With `ocr`, the text of a scanned page is read from its picture."""
        page = self._own_page(number)
        if not (ocr and page.is_scan):
            return page
        if number not in self._recognised:
            self._recognised[number] = Page(ocr.read(self.draw(number, PAGE_WIDTH)), is_scan=True)
        return self._recognised[number]

    def _own_page(self, number: int) -> Page:
        with self._lock:
            if number not in self._pages:
                try:
                    with parsing():
                        self._pages[number] = self._read(number)
                except TooLarge:
                    self._pages[number] = Page([], flaw="[This page is too complex to read here.]")
                except Unreadable:
                    self._pages[number] = Page([], flaw="[This page is damaged.]")
            return self._pages[number]

    def pages(self, ocr: Ocr | None = None) -> list[Page]:
        """All of them, for a reader that cannot take a part at a time."""
        if self.total > MAX_PAGES:
            raise TooLarge(tr("It has more than {n} pages.").format(n=MAX_PAGES))
        return [self.page(number, ocr) for number in range(1, self.total + 1)]

    def size(self, number: int) -> tuple[float, float]:
        """In points."""
        with parsing():
            return self._pdfium.size(number)

    def draw(self, number: int, width: int) -> bytes:
        """A PNG of the page."""
        with parsing():
            with self._lock:
                _check_size(self._reader.pages[number - 1], 10 * _MAX_PAGE_BYTES)
            return self._pdfium.draw(number, width)

    def fact(self, name: str) -> str:
        """One of the file's own facts, such as `/Title`, or ""."""
        with self._lock, suppress(Unreadable), parsing():
            facts = self._reader.metadata
            return str(facts[name]) if facts and name in facts else ""
        return ""

    def bookmarks(self) -> list[str]:
        with self._lock, suppress(Unreadable), parsing():
            found = [*self._entries(self._reader.outline, "")]
            return found if len(found) <= 40 else [mark for mark in found if not mark.startswith(" ")]
        return []

    def _entries(self, outline: list[Any], indent: str) -> Iterator[str]:
        for entry in outline:
            if isinstance(entry, list):
                yield from () if indent else self._entries(entry, "  ")
            elif (index := self._reader.get_destination_page_number(entry)) is not None:
                yield f"{indent}- {' '.join(str(entry.title).split())[:80]}: page {index + 1}"

    def _read(self, number: int) -> Page:
        page = self._reader.pages[number - 1]
        _check_size(page, _MAX_PAGE_BYTES)
        listed = (each.get_object() for each in (page.annotations or [])[:_MAX_ANNOTATIONS])
        annotations = [each for each in listed if isinstance(each, dict) and "/Rect" in each]
        content = self._pdfium.content(number, [line for each in annotations for line in _strikes(each)])
        width, height = content.placing.width, content.placing.height
        answers = [
            Word(answer, box := content.placing.box(*_numbers(each["/Rect"])), box.bottom)
            for each in annotations
            if (answer := _answer(each))
        ]
        rows = layout.rows_of(content.words, answers)
        lines = [_LEADER.sub("...", line) for line in layout.as_lines(rows)]
        lines += (f"[Sideways: {text}]" for text in content.sideways)
        lines += dict.fromkeys(filter(None, (_remark(each, content) for each in annotations)))
        pictures = [
            box for box in content.pictures if min(box.height, box.right - box.left) > _MIN_PICTURE_POINTS
        ]
        covered = sum(box.height * (box.right - box.left) for box in content.pictures) / (width * height)
        is_scan = covered > (0.5 if content.words else 0) and len(content.words) <= _MAX_WORDS_ON_A_SCAN
        if pictures and not is_scan:
            lines.append("[Picture]" if len(pictures) == 1 else f"[{len(pictures)} pictures]")
        scaled = [[cell._replace(box=_fraction(cell.box, width, height)) for cell in row] for row in rows]
        return Page(lines, scaled, is_scan)


def _check_size(page: PageObject, limit: int) -> None:
    """PDFium would unpack a page of any size. pypdf gives up on a stream that grows too far."""
    size = 0 if (content := page.get_contents()) is None else len(content.get_data())
    pending: list[Any] = [page]
    seen = set()
    for holder in pending:
        for reference in _inside(_inside(holder, "/Resources"), "/XObject").values():
            form = reference.get_object()
            if id(form) not in seen and form.get("/Subtype") == "/Form" and size <= limit:
                seen.add(id(form))
                size += len(form.get_data())
                pending.append(form)
    if size > limit:
        raise limits.too_large_unpacked(limit)


def _inside(holder: Any, key: str) -> Any:
    """Unlike `get`, this follows a reference."""
    return holder.get(key).get_object() if key in holder else {}


def _numbers(array: Any) -> list[float]:
    return [float(each.get_object()) for each in array]


def _fraction(box: Box, width: float, height: float) -> Box:
    return Box(box.left / width, box.top / height, box.right / width, box.bottom / height)


def _strikes(annotation: Any) -> Iterator[tuple[float, ...]]:
    """The lines that a reviewer has drawn through the text."""
    if annotation.get("/Subtype") == "/StrikeOut" and "/QuadPoints" in annotation:
        corners = _numbers(annotation["/QuadPoints"])
        for at in range(0, len(corners) - 7, 8):
            xs, middle = corners[at : at + 8 : 2], sum(corners[at + 1 : at + 8 : 2]) / 4
            yield min(xs), middle, max(xs), middle


def _answer(widget: Any) -> str:
    """What a form's field shows, or "" for any other annotation and for an empty field."""
    if widget.get("/Subtype") != "/Widget":
        return ""
    kind, value = widget.get_inherited("/FT"), widget.get_inherited("/V")
    flags = int(widget.get_inherited("/Ff") or 0)
    if kind == "/Btn":
        is_ticked = str(widget.get("/AS", value or "/Off")) != "/Off"
        return "" if flags & _PUSH_BUTTON else "☒" if is_ticked else "☐"
    if kind == "/Sig":
        return "[Signed]" if value else "[Not signed]"
    chosen = value if isinstance(value, list) else [value]
    text = " ".join(", ".join(each for each in chosen if isinstance(each, str)).split())
    name = widget.get_inherited("/TU") or widget.get_inherited("/T") or "Field"
    return f"[{' '.join(str(name).split())[:60]}: {text}]" if text and not flags & _PASSWORD else ""


def _remark(annotation: Any, content: PageContent) -> str:
    """A link, a note or a highlight, with the words that it is on."""
    kind = str(annotation.get("/Subtype"))
    address = annotation["/A"].get("/URI") if kind == "/Link" and "/A" in annotation else None
    if kind in _NOT_REMARKS and not address:
        return ""
    area = content.placing.box(*_numbers(annotation["/Rect"]))
    inside = (
        w for w in content.words if area.top < w.box.middle < area.bottom and w.box.right > area.left + 1
    )
    words = "".join(" " * w.spaced + w.text for w in inside if w.box.left < area.right - 1).strip()[:100]
    place = f' on "{words}"' if words else ""
    if address:
        return "" if str(address.get_object()) in words else f"[Link{place}: {address.get_object()}]"
    said = " ".join(str(annotation["/Contents"]).split()) if "/Contents" in annotation else ""
    author = f" by {annotation['/T']}" if "/T" in annotation else ""
    name = {"/Text": "Note", "/FreeText": "Note", "/FileAttachment": "Attached file"}.get(kind, kind[1:])
    return f"[{name}{author}{place}{': ' if said else ''}{said}]"
