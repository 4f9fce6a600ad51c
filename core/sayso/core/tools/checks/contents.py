"""The checks of what a file holds: a table's columns and rows, a document's words, and a page's faults."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from sayso.core.base.errors import CallError
from sayso.core.base.language import count, sentences, tr
from sayso.core.documents import marks, sheets
from sayso.core.documents.limits import Unreadable, parsing, probably_a_scan
from sayso.core.documents.ocr import Ocr
from sayso.core.documents.reading import (
    CSV_SUFFIXES,
    DOCUMENT_SUFFIXES,
    WORKBOOK_SUFFIXES,
    lines_of,
    read_document,
    read_workbook,
)
from sayso.core.documents.sheets import Cells, Sheet, Workbook, decode_text, header_row, shown
from sayso.core.documents.source import SourceFile
from sayso.core.documents.text_document import TextDocument
from sayso.core.task.check import Check
from sayso.core.toolkit.context import ToolContext
from sayso.core.tools.browser.discovery import NoBrowser
from sayso.core.tools.browser.offline_site import PAGE_SUFFIXES, Problem
from sayso.core.tools.browser.rendering import render
from sayso.core.tools.checks.verdict import Undecided, listed
from sayso.core.tools.files.edits import plain


@dataclass(frozen=True)
class _TableShape:
    sheet: str
    header: Cells
    width: int
    rows: int
    """The rows below the header that are not empty."""
    missing: list[str]
    """The wanted columns that it lacks."""


def check_table(source: SourceFile, name: str, check: Check) -> str:
    """Returns the table's size in words. Any sheet may pass. Blocks; raises `CallError` or `Unreadable`."""
    with parsing():
        shapes = [_measure(sheet, rows, check.columns or ()) for sheet, rows in _read_sheets(source, name)]
    best = min(shapes, key=lambda shape: (len(shape.missing), bool(_failure(shape, check)), not shape.rows))
    if fault := _failure(best, check):
        sheet = tr("The sheet “{sheet}” of {file}").format(sheet=best.sheet, file=check.table)
        raise CallError(tr("{table} {fault}").format(table=sheet if shapes[1:] else check.table, fault=fault))
    facts = [_row_count(best), count(best.width, tr("{n} column"), tr("{n} columns"))]
    if not best.header:
        facts.append(tr("no header"))
    if shapes[1:]:
        facts.append(tr("in the sheet “{sheet}”").format(sheet=best.sheet))
    return tr(", ", "between clauses").join(facts)


def _read_sheets(source: SourceFile, name: str) -> Iterator[tuple[str, Iterable[Cells]]]:
    """A CSV file's rows are streamed, so the limit on cells does not apply to it."""
    if name.lower().endswith(WORKBOOK_SUFFIXES):
        for sheet in read_workbook(name, source.read()).whole().sheets:
            yield sheet.name, (tuple(map(shown, cells)) for cells in sheet.rows.values())
    elif name.lower().endswith((*CSV_SUFFIXES, ".txt")):
        text = sheets.decode_text(source.read())
        separator, start = sheets.find_separator(text)
        yield "", map(tuple, source.while_wanted(sheets.records(text[start:], separator)))
    else:
        raise Unreadable(tr("It is not a CSV file or a workbook."))


def _measure(sheet: str, rows: Iterable[Cells], columns: tuple[str, ...]) -> _TableShape:
    filled = (cells for cells in rows if any(map(str.strip, cells)))
    top = dict(enumerate(map(sheets.trimmed, islice(filled, sheets.HEADER_SEARCH_ROWS)), 1))
    # A header of years, or one under a wide title, is known only by the names that the check gives.
    named = (number for number, cells in top.items() if columns and not _missing(columns, cells))
    likely = header_row(Sheet(sheet, top))
    number = likely if likely and not _missing(columns, top[likely]) else next(named, likely)
    header = top[number] if number else ()
    width = len(header) or max(map(len, top.values()), default=0)
    below = len(top) - (number or 0) + sum(1 for _ in filled)
    return _TableShape(sheet, header, width, below, _missing(columns, header))


def _missing(columns: tuple[str, ...], header: Cells) -> list[str]:
    present = set(map(_key, header))
    return [column for column in columns if _key(column) not in present]


def _key(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).strip('"')


def _failure(shape: _TableShape, check: Check) -> str:
    if shape.missing:
        lacks = count(len(shape.missing), tr("lacks the column {names}."), tr("lacks the columns {names}."))
        has = tr("It has {names}.") if shape.header else tr("It has no header.")
        return sentences(lacks.format(names=listed(shape.missing)), has.format(names=listed(shape.header)))
    if check.rows not in (None, shape.rows):
        return tr("has {rows}, not {n:,}.").format(rows=_row_count(shape), n=check.rows)
    if shape.rows < check.least_rows:
        return tr("has {rows}, and needs at least {n:,}.").format(rows=_row_count(shape), n=check.least_rows)
    return ""


def _row_count(shape: _TableShape) -> str:
    return count(shape.rows, tr("{n} row"), tr("{n} rows"))


def contains(source: SourceFile, name: str, wanted: str, ocr: Ocr | None) -> bool:
    """Words that are struck out or deleted do not count. Blocks, and raises `Unreadable`."""
    if not name.lower().endswith(DOCUMENT_SUFFIXES):
        return plain(wanted) in plain(decode_text(source.read()))
    document = read_document(name, source.read())
    lines = [line.text for line in lines_of(document, ocr)]
    if isinstance(document, Workbook):
        # A row is tried as it is displayed and as it is stored, since 1204.5 may show as 1,204.50.
        stored = (" | ".join(cells) for sheet in document.whole().sheets for cells in sheet.rows.values())
        texts = [*(line.partition("\t")[2] or line for line in lines), *stored]
    else:
        texts = ["\n".join(lines), "\n".join(lines).replace("|", "")]
    if any(_unspaced(wanted) in _unspaced(marks.in_force(text)) for text in texts):
        return True
    if not (ocr or isinstance(document, Workbook | TextDocument)) and any(
        page.is_scan for page in document.pages()
    ):
        raise Undecided(str(probably_a_scan()))
    return False


def _unspaced(text: str) -> str:
    """A document breaks its lines anywhere, even within a Chinese word, and joins letters into ligatures."""
    return "".join(marks.ordinary(text).split())


_CAUSED_BY_BEING_OFFLINE: tuple[Problem, ...] = ("blank", "script_error")


async def check_page(context: ToolContext, path: str) -> None:
    """Raises `CallError`, `Unreadable` or `Undecided`. How the page looks is not judged."""
    if not path.lower().endswith(PAGE_SUFFIXES):
        raise Unreadable(tr("It is not an HTML or SVG file."))
    try:
        page = await render(context.tree, path, await context.services.read_settings(), context.home)
    except NoBrowser as error:
        raise Undecided(str(error)) from error
    sentences: dict[Problem, str] = {
        "blank": tr("It is blank."),
        "script_error": tr("Script errors: {examples}"),
        "broken_image": tr("Broken images: {examples}"),
        "missing": tr("Missing files: {examples}"),
        "withheld": tr("Not loaded, being outside the workspace, secret or too large: {examples}"),
        "needs_server": tr("Only a web server could load: {examples}"),
        "redirect": tr("It leaves for: {examples}"),
    }
    outside = page.problems.get("outside")
    failures = [
        sentences[problem].format(examples=listed(examples))
        for problem, examples in page.problems.items()
        if problem in sentences and not (outside and problem in _CAUSED_BY_BEING_OFFLINE)
    ]
    if failures:
        raise CallError("\n".join([tr("{file} does not open properly.").format(file=path), *failures]))
    if outside:
        message = tr("It needs the network, which a check does not have, for {examples}")
        raise Undecided(message.format(examples=listed(outside)))
