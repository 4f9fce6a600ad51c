"""The part of a document or a text file that one `view` shows. Everything here blocks."""

import codecs
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.core.base.language import byte_size, count, tr
from sayso.core.documents import marks, paging
from sayso.core.documents.delimited import loading_advice
from sayso.core.documents.limits import COMPOUND_FILE, Unreadable, compound_file, too_large
from sayso.core.documents.ocr import PAGE_WIDTH, Ocr
from sayso.core.documents.paging import PagedText
from sayso.core.documents.reading import (
    CSV_SUFFIXES,
    DOCUMENT_SUFFIXES,
    OLD_OFFICE_SUFFIXES,
    STORED_AS_TEXT,
    read_document,
)
from sayso.core.documents.sheet_text import paged_workbook
from sayso.core.documents.sheets import Workbook
from sayso.core.documents.source import SourceFile
from sayso.core.documents.text_document import TextDocument
from sayso.core.workspace.text import MAX_TEXT_BYTES, Text, split_lines

if TYPE_CHECKING:
    from sayso.core.documents.pdf import Pdf

MAX_DOCUMENT_BYTES = 100_000_000
OCR_ADVICE = 'To read scans as text, call install_packages with "@ocr".'

_PREVIEW_BYTES = 1_000_000
_SNIFFED_BYTES = 8000
_MAX_PAGES_AT_ONCE = 40
_MAX_SCANS_AT_ONCE = 8
_MATCH_MARGIN = 150


@dataclass(frozen=True)
class Wanted:
    """What the model asked to see."""

    view_range: Sequence[int] | None = None
    find: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Part:
    text: str
    gist: str
    picture: bytes | None = None
    """A scanned page, if it was asked for alone."""
    whole: str | None = None
    """All of a page that was too long to show."""


@dataclass(frozen=True)
class _TextLines:
    lines: list[str]
    note: str
    tabular: bool


def part_of(source: SourceFile, name: str, wanted: Wanted, limit: int, ocr: Ocr | None) -> Part:
    """At most `limit` bytes. Raises `Unreadable` or `CallError`."""
    document = _open(source, Path(name).suffix.lower(), wanted.encoding)
    if not isinstance(document, PagedText | _TextLines):
        return _part_of_pdf(document, source, wanted, limit, ocr)
    gist = count(len(document.lines), tr("{n} line"), tr("{n} lines"))
    if wanted.find and document.lines:
        asked = paging.view_range_of(wanted.view_range, len(document.lines))
        return Part(_matches(((n, document.lines[n - 1]) for n in asked), wanted.find, "Line", limit), gist)
    if isinstance(document, PagedText):
        return Part(document.part(wanted.view_range, limit), document.gist)
    room = limit - paging.size(document.note)
    page = paging.numbered(document.lines, wanted.view_range, room, footer=document.tabular)
    return Part(f"{page}\n{document.note}" if document.note else page, gist)


def searchable_text(file: Path, name: str, abandoned: threading.Event) -> str | None:
    """A line for each that `view_range` counts, so a PDF has one for each page. None if it has no text."""
    suffix = Path(name).suffix.lower()
    if suffix not in DOCUMENT_SUFFIXES:
        with file.open("rb") as stream:
            start = stream.read(_SNIFFED_BYTES)
            is_binary = b"\0" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            text = None if is_binary else Text.decode(start + stream.read())
        return text.text if text else None
    document = _open(source := SourceFile.at(file, abandoned), suffix, None)
    if isinstance(document, PagedText | _TextLines):
        lines = document.lines
    else:
        lines = [document.page(n).text for n in source.while_wanted(range(1, document.total + 1))]
    return "\n".join(" ".join(line.splitlines()) for line in lines)


@lru_cache(maxsize=3)
def _open(source: SourceFile, suffix: str, encoding: str | None) -> "Pdf | PagedText | _TextLines":
    if not source.size:
        return _TextLines([], "", tabular=False)
    if suffix in OLD_OFFICE_SUFFIXES and source.read(len(COMPOUND_FILE)) == COMPOUND_FILE:
        raise compound_file(source.read(MAX_DOCUMENT_BYTES))
    if suffix not in DOCUMENT_SUFFIXES or (encoding and suffix in STORED_AS_TEXT):
        return _text(source, encoding, tabular=suffix in CSV_SUFFIXES)
    if source.size > MAX_DOCUMENT_BYTES:
        raise too_large(MAX_DOCUMENT_BYTES)
    document = read_document(suffix, source.read())
    if isinstance(document, Workbook):
        return paged_workbook(document)
    return document.paged() if isinstance(document, TextDocument) else document


def _text(source: SourceFile, encoding: str | None, *, tabular: bool) -> _TextLines:
    whole = source.size <= MAX_TEXT_BYTES
    if not (whole or tabular):
        raise Unreadable(f"{too_large(MAX_TEXT_BYTES)} Use head, grep or Python.")
    data = source.read() if whole else _whole_lines(source.read(_PREVIEW_BYTES))
    file, notes = Text.decode(data, encoding), []
    if file is None and encoding:
        file = Text(data.decode(encoding, "replace"), encoding)
        notes.append(f"[Some bytes may not be {encoding}. Those are shown as \ufffd.]")
    elif file is None:
        advice = "Read it with Python, or pass encoding if it is text after all."
        raise Unreadable(f"It is not a text file ({byte_size(source.size)}). {advice}")
    elif file.is_guess and not encoding:
        notes.append(f"[Read as {file.encoding}, which is a guess. If it looks garbled, pass encoding.]")
    elif file.encoding != "utf_8" and not tabular:
        notes.append(f"[Encoded as {file.encoding}.]")
    if tabular:
        notes.append(loading_advice(file, source, whole=whole))
    if not whole:
        notes.append(
            f"[Only the first {byte_size(_PREVIEW_BYTES)} of {byte_size(source.size)} can be viewed.]"
        )
    return _TextLines(split_lines(file.text), "\n".join(notes), tabular)


def _whole_lines(data: bytes) -> bytes:
    """Cut after a line feed, with the byte that completes it in little-endian UTF-16."""
    end = data.rfind(b"\n") + 1 or len(data)
    return data[: end + (end % 2 if data.startswith(b"\xff\xfe") else 0)]


def _part_of_pdf(pdf: "Pdf", source: SourceFile, wanted: Wanted, limit: int, ocr: Ocr | None) -> Part:
    asked = paging.view_range_of(wanted.view_range, pdf.total, "pages")
    gist = count(pdf.total, tr("{n} page"), tr("{n} pages"))
    if wanted.find:
        scans = [n for n in source.while_wanted(asked) if pdf.page(n).is_scan]
        unread = set(scans[_MAX_SCANS_AT_ONCE:] if ocr else scans)
        texts = ((n, pdf.page(n, ocr).text) for n in source.while_wanted(asked) if n not in unread)
        found = _matches(texts, wanted.find, "Page", limit - 2 * paging.FOOTER_BYTES)
        advice = f"Search on from page {min(unread, default=0)}." if ocr else OCR_ADVICE
        return Part(
            found + f"\n[{len(unread)} scanned pages were not searched. {advice}]" * bool(unread), gist
        )
    top = [f"[A PDF of {pdf.total} pages. Here view_range counts pages.]"]
    if asked[0] == 1:
        top += paging.listed(pdf.bookmarks(), limit // 5)
    room = limit - paging.size("\n".join(top)) - 4 * paging.FOOTER_BYTES
    most = (
        _MAX_SCANS_AT_ONCE
        if ocr and any(pdf.page(n).is_scan for n in asked[:_MAX_PAGES_AT_ONCE])
        else _MAX_PAGES_AT_ONCE
    )
    pages = ((n, pdf.page(n, ocr)) for n in source.while_wanted(asked[:most]))
    shown = paging.fitting(
        (f"[Page {n}]\n{page.text or page.flaw or '[No text.]'}" for n, page in pages), room
    )
    end = paging.position_note(asked, asked[len(shown) - 1], pdf.total, "Pages")
    if paging.size(shown[0]) > room:
        return Part("\n".join([*top, paging.clipped(shown[0], room), end]), gist, whole=shown[0])
    scans = [n for n in asked[: len(shown)] if pdf.page(n).is_scan]
    if scans and not ocr:
        alone = f" To see it as a picture, view it alone, with view_range [{scans[0]}, {scans[0]}]." * (
            len(asked) > 1
        )
        shown.append(f"[Page {scans[0]} is probably a scan.{alone} {OCR_ADVICE}]")
    picture = pdf.draw(scans[0], PAGE_WIDTH) if scans and len(asked) == 1 else None
    return Part("\n".join([*top, *shown, end]), gist, picture)


def _matches(places: Iterable[tuple[int, str]], words: str, unit: str, limit: int) -> str:
    """Case, the width of characters, and where lines break do not count."""
    import regex

    pattern = regex.compile(
        r"\s*".join(map(regex.escape, "".join(marks.ordinary(words).split()))), regex.IGNORECASE
    )
    found = []
    for number, text in places:
        text, end = " ".join(marks.ordinary(text).split()), 0
        for match in pattern.finditer(text):
            if match.end() > end:
                start, end = max(match.start() - _MATCH_MARGIN, 0), match.end() + _MATCH_MARGIN
                found.append(
                    f"{unit} {number}: {'…' * bool(start)}{text[start:end]}{'…' * (end < len(text))}"
                )
    if not found:
        return "[Nothing matches. find takes the exact words, in any case.]"
    return "\n".join(
        [*paging.listed(found, limit - paging.FOOTER_BYTES), "[To read around one, give view_range.]"]
    )
