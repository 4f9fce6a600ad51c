"""Splits each kind of document into passages. Everything blocks, and may raise `Unreadable` or `OSError`."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser
from itertools import groupby, islice
from pathlib import Path

from sayso.core.base.language import tr
from sayso.core.documents import sheets
from sayso.core.documents.limits import Unreadable, parsing, probably_a_scan, too_large
from sayso.core.documents.ocr import Ocr
from sayso.core.documents.paging import size
from sayso.core.documents.pdf import Pdf
from sayso.core.documents.reading import (
    CSV_SUFFIXES,
    DOCUMENT_SUFFIXES,
    DocumentLine,
    lines_of,
    read_document,
)
from sayso.core.documents.sheet_text import row_text
from sayso.core.documents.sheets import Workbook
from sayso.core.documents.text_document import TextDocument
from sayso.core.knowledge.folders import HTML_SUFFIXES
from sayso.core.knowledge.passage import ChunkedDocument, Passage
from sayso.core.workspace.text import MAX_TEXT_BYTES, Text, split_lines

_PASSAGE_BYTES = 1200
_MAX_HEADER_LENGTH = 300
_MAX_SCANNED_PAGES = 50
_PIECE = re.compile(r".{1,400}\Z|.{100,399}(?:[。！？；]|[.!?;] )|.{100,399}[\s，、]|.{1,400}", re.DOTALL)
_PICTURE = re.compile(r"\[Picture\]|# Slide \d+")
_INLINE = re.compile("a|abbr|b|code|del|em|font|i|ins|mark|s|small|span|strong|sub|sup|time|u")


def chunk_file(path: Path, ocr: Ocr | None = None) -> ChunkedDocument:
    if (suffix := path.suffix.lower()) in DOCUMENT_SUFFIXES:
        document = read_document(suffix, path.read_bytes())
        if isinstance(document, Workbook):
            return _workbook(document)
        return _text_document(document) if isinstance(document, TextDocument) else _pdf(document, ocr)
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise too_large(MAX_TEXT_BYTES)
    if (file := Text.decode(path.read_bytes())) is None:
        raise Unreadable(tr("It is not a text file."))
    with parsing():
        if suffix in HTML_SUFFIXES:
            return ChunkedDocument(_joined(_HtmlLines(file.text).lines))
        numbered = enumerate(split_lines(file.text), 1)
        lines = [Passage(line.rstrip("\r\n") + "\n", "line", n) for n, line in numbered]
        return ChunkedDocument(_with_header(lines, file.text) if suffix in CSV_SUFFIXES else _joined(lines))


def _pdf(pdf: Pdf, ocr: Ocr | None) -> ChunkedDocument:
    scans = [number for number in range(1, pdf.total + 1) if pdf.page(number).is_scan]
    unread = set(scans[_MAX_SCANNED_PAGES:])
    pages = [pdf.page(n, None if n in unread else ocr) for n in range(1, pdf.total + 1)]
    return _pages(["" if page.flaw else page.text for page in pages])


def _pages(pages: list[str]) -> ChunkedDocument:
    if not any(pages):
        raise probably_a_scan()
    passages = [
        passage
        for number, page in enumerate(pages, 1)
        for passage in _joined(Passage(line, "page", number) for line in split_lines(page))
    ]
    problem = tr("No text could be read on {n:,} of its {all:,} pages. The rest is searched.")
    return ChunkedDocument(passages, problem.format(n=pages.count(""), all=len(pages)) if "" in pages else "")


def _text_document(document: TextDocument) -> ChunkedDocument:
    if document.pictures and all(map(_PICTURE.fullmatch, document.lines)):
        raise Unreadable(tr("It holds only pictures."))
    lines = (Passage(line + "\n", section=section) for line, section in document.under_headings())
    return ChunkedDocument(_joined(lines))


def _workbook(book: Workbook) -> ChunkedDocument:
    headers = {
        sheet.name: (n, row_text(sheet, n)) for sheet in book.sheets if (n := sheets.header_row(sheet))
    }

    def passage(line: DocumentLine) -> Passage:
        row, header = headers.get(line.section, (0, ""))
        columns = header[:_MAX_HEADER_LENGTH] if line.number > row else ""
        return Passage(line.text + "\n", "row", line.number, line.section, columns)

    problem = tr("Only the beginning of its largest sheets is searched.")
    return ChunkedDocument(
        _joined(map(passage, lines_of(book))), problem * any(s.is_cut for s in book.sheets)
    )


def _with_header(lines: list[Passage], text: str) -> list[Passage]:
    separator, _ = sheets.find_separator(text)
    top = (next(sheets.records(line.text[:10_000], separator), []) for line in islice(lines, 20))
    rows = {n: tuple(cells) for n, cells in enumerate(top, 1) if any(map(str.strip, cells))}
    at = sheets.header_row(sheets.Sheet("", rows)) or len(lines)
    header = lines[at - 1].text.strip()[:_MAX_HEADER_LENGTH] if lines else ""
    return [each._replace(columns=header) if each.number > at else each for each in _joined(lines)]


def _joined(lines: Iterable[Passage]) -> list[Passage]:
    """Join lines into passages. Each has the location of its first line, and stays within one section."""
    passages: list[Passage] = []
    for _, section in groupby(lines, key=lambda line: line.section):
        room = 0
        for line in section:
            for piece in _PIECE.findall(line.text.encode(errors="replace").decode().replace("\0", "")):
                room -= size(piece)
                if room >= 0:
                    passages[-1] = passages[-1]._replace(text=passages[-1].text + piece)
                elif piece.strip():
                    passages.append(line._replace(text=piece))
                    room = _PASSAGE_BYTES - size(piece)
    return [passage._replace(text=passage.text.strip()) for passage in passages]


class _HtmlLines(HTMLParser):
    """Extracts the lines of a saved web page, each with the heading that it is under."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.lines: list[Passage] = []
        self._words: list[str] = []
        self._section, self._in_code = "", False
        self.feed(html)
        self.close()
        self.handle_endtag("html")

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._break_at(tag, heading=False)
        self._in_code = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self._break_at(tag, heading=tag in ("h1", "h2", "h3"))
        self._in_code = False

    def handle_data(self, data: str) -> None:
        if not self._in_code:
            self._words.append(data)

    def _break_at(self, tag: str, *, heading: bool) -> None:
        if tag in ("td", "th"):
            self._words.append(" | " if self._words and self._words[-1] != " | " else "")
        elif not _INLINE.fullmatch(tag):
            if line := " ".join("".join(self._words).split()).strip(" |"):
                self._section = line[:80] if heading else self._section
                self.lines.append(Passage(line + "\n", section=self._section))
            self._words.clear()
