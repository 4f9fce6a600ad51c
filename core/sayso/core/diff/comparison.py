"""Decides how one change is best shown, and prepares it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from sayso.core.base.language import tr
from sayso.core.diff import notes
from sayso.core.diff.lines import LineDiff, compare_lines
from sayso.core.diff.office import office_change
from sayso.core.diff.tables import Table
from sayso.core.documents.limits import MAX_FILE_BYTES, Unreadable, too_large
from sayso.core.documents.office.xlsx import STALE
from sayso.core.documents.pictures import IMAGE_SUFFIXES
from sayso.core.documents.reading import (
    CSV_SUFFIXES,
    DOCUMENT_SUFFIXES,
    OFFICE_SUFFIXES,
    PDF_SUFFIX,
    STORED_AS_TEXT,
    WORKBOOK_SUFFIXES,
    XLSX_SUFFIXES,
    DocumentLine,
    lines_of,
    read_document,
    read_workbook,
)
from sayso.core.documents.sheets import Workbook, listed_remark
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.line_diff import Hunk
from sayso.core.workspace.listing import Change, read_text
from sayso.core.workspace.text import Text, split_lines

MAX_LINES = 500_000

_SENTENCES = re.compile(r".{1,200}\Z|.{20,300}?(?:[。；！？]|[.;!?] )|.{1,380}(?:\s|\Z)|.{1,380}", re.DOTALL)
"""A long paragraph is compared sentence by sentence, so that a change in it is easy to find."""

_Sides = tuple[bytes | None, bytes | None]
_Read = TypeVar("_Read")


@dataclass(frozen=True)
class Comparison:
    notes: tuple[str, ...] = ()
    lines: LineDiff | None = None
    divisible: bool = False
    """Whether the hunks of `lines` are the file's own, which can be applied one by one."""
    tables: tuple[Table, ...] = ()
    """Only those that differ."""
    images: _Sides | None = None
    documents: _Sides | None = None
    """The two files, if they are of a kind that can be drawn as pages."""
    is_redline: bool = False
    """The change adds tracked changes, which the pages show better than the text does."""
    is_rest_intact: bool = False
    """An Office file was compared part by part, and differs only in what `lines` and `tables` show."""


def compare(change: Change, contents: Contents) -> Comparison:
    """Blocks. If the contents cannot be shown, the notes give the reason and the file's size."""
    remarks = tuple(notes.entry_notes(change))
    sides = (change.before, change.after)
    before, after = (entry if entry and entry.kind == "file" else None for entry in sides)
    if not (before or after) or (before and after and before.digest == after.digest):
        return Comparison(remarks)
    try:
        found = _compare_files(change.model_copy(update={"before": before, "after": after}), contents)
    except Unreadable as reason:
        found = Comparison((tr("The contents cannot be shown."), str(reason), notes.size_note(change)))
    both_files = (before, after) == sides
    return replace(found, notes=remarks + found.notes, divisible=found.divisible and both_files)


def _compare_files(change: Change, contents: Contents) -> Comparison:
    name, entries = change.path.lower(), (change.before, change.after)
    if not all(map(contents.has, entries)):
        raise Unreadable(tr("Sayso has no copy of it."))
    if any(entry and entry.size > MAX_FILE_BYTES for entry in entries):
        raise too_large(MAX_FILE_BYTES)
    before, after = (contents.read(entry) if entry and entry.size else None for entry in entries)
    if name.endswith(IMAGE_SUFFIXES):
        return Comparison((notes.size_note(change),), images=(before, after))
    if name.endswith(DOCUMENT_SUFFIXES) and (found := _compare_documents(change, (before, after))):
        return found
    old, new = (read_text(entry, contents) for entry in entries)
    if old is None or new is None:
        raise Unreadable(tr("It is not text."))
    found = _compare_texts(old, new, both_exist=all(entries))
    if name.endswith(CSV_SUFFIXES) and not notes.reads_the_same(old, new):
        return _with_table(found, change.path, (before, after))
    return found


def _compare_texts(old: Text, new: Text, *, both_exist: bool) -> Comparison:
    remarks = tuple(notes.text_notes(old, new)) if both_exist else ()
    if remarks and notes.reads_the_same(old, new):
        remarks += (tr("The text itself stays the same."),)
    lines = compare_lines(_lines(old.text), _lines(new.text))
    return Comparison(remarks, lines if lines.hunks else None, divisible=True)


def _with_table(text: Comparison, name: str, sides: _Sides) -> Comparison:
    try:
        tables = _tables(name, sides)
    except Unreadable as reason:
        return replace(text, notes=(*text.notes, tr("It cannot be shown as a table."), str(reason)))
    if not tables:
        remark = tr("No cell changes, only quotes, separators or empty rows.")
        return replace(text, notes=(*text.notes, remark))
    return replace(text, tables=tables) if len(tables[0].columns) > 1 else text


def _tables(name: str, sides: _Sides) -> tuple[Table, ...]:
    _read_both(sides, lambda data: read_workbook(name, data).whole() if data else None)
    return tuple(table for table in office_change(name, *sides).tables if table.counts)


def _compare_documents(change: Change, sides: _Sides) -> Comparison | None:
    """None for a mail or a notebook whose change shows only in the text that it is stored as."""
    name = change.path.lower()
    tables = _tables(change.path, sides) if name.endswith(WORKBOOK_SUFFIXES) else ()
    try:
        lines = _compare_readings(*_read_both(sides, lambda data: _document_lines(name, data)))
    except Unreadable:
        if not name.endswith(STORED_AS_TEXT):
            raise
        lines = None
    if name.endswith(STORED_AS_TEXT) and not lines:
        return None
    parts, remarks = office_change(change.path, *sides).parts, []
    if tables and lines and all(sides):
        remarks.append(tr("Notes, links, or hidden or merged cells change too. Inline shows those."))
    elif not tables and name.endswith(XLSX_SUFFIXES) and office_change(change.path, *sides).gains_results:
        remarks.append(tr("It now stores the results of its formulas."))
    elif not (tables or lines):
        same = (
            tr("No cell changes.")
            if name.endswith(WORKBOOK_SUFFIXES)
            else tr("The text itself stays the same.")
        )
        remarks += [same] * all(sides) + [notes.size_note(change)]
    if parts is None and all(sides):
        remarks.append(tr("Layout and pictures are not compared."))
    elif parts and parts.altered:
        remarks.append(tr("Also changed: {things}.").format(things=tr(", ").join(parts.altered_in_words())))
    return Comparison(
        tuple(remarks),
        lines,
        tables=tables,
        documents=sides if name.endswith((PDF_SUFFIX, *OFFICE_SUFFIXES)) else None,
        is_redline=bool(parts and parts.gains_tracked_changes),
        is_rest_intact=bool(parts and not (parts.lost or parts.lost_parts or parts.altered)),
    )


def _compare_readings(old: list[DocumentLine], new: list[DocumentLine]) -> LineDiff | None:
    def heading(hunk: Hunk) -> str:
        block = hunk.blocks[0]
        line = new[block.new.start] if block.new else old[block.old.start]
        if line.unit == "page":
            return tr("Page {n}").format(n=line.number)
        return line.section or tr("Line {first}").format(first=(block.new or block.old).start + 1)

    lines = compare_lines([line.text + "\n" for line in old], [line.text + "\n" for line in new], heading)
    return lines if lines.hunks else None


def _read_both(sides: _Sides, read: Callable[[bytes | None], _Read]) -> tuple[_Read, _Read]:
    """If only the new side is unreadable, the error says that the change is what breaks the file."""
    old = read(sides[0])
    try:
        return old, read(sides[1])
    except Unreadable as reason:
        if sides[0]:
            raise Unreadable(tr("After this change: {reason}").format(reason=reason)) from reason
        raise


def _document_lines(name: str, data: bytes | None) -> list[DocumentLine]:
    """Of a workbook, only what its table does not show."""
    document = read_document(name, data) if data else Workbook()
    if not isinstance(document, Workbook):
        lines = (line for line in lines_of(document) if not line.text.startswith("|---"))
        return [line._replace(text=piece) for line in lines for piece in _SENTENCES.findall(line.text)]
    remarks = [DocumentLine(remark) for remark in document.remarks if remark != STALE]
    for sheet in document.sheets:
        hidden = listed_remark("Hidden rows", [str(row) for row in sorted(sheet.hidden_rows)])
        hidden += ["[Hidden sheet]"] * sheet.is_hidden
        remarks += (DocumentLine(remark, section=sheet.name) for remark in (*hidden, *sheet.remarks))
    return remarks


def _lines(text: str) -> list[str]:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise Unreadable(tr("It has more than {n} lines.").format(n=f"{MAX_LINES:,}"))
    return split_lines(text)
