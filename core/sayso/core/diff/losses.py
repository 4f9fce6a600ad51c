"""Finds what a spreadsheet or an Office file loses in a change, and the errors that it gains."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from sayso.core.base.language import count, tr
from sayso.core.base.visible import visible_line
from sayso.core.diff.office import OfficeChange, missing_results, office_change
from sayso.core.diff.tables import Table
from sayso.core.documents.limits import MAX_FILE_BYTES, Unreadable, too_large
from sayso.core.documents.reading import CSV_SUFFIXES, OFFICE_SUFFIXES, XLSX_SUFFIXES
from sayso.core.documents.references import address
from sayso.core.documents.sheets import Error, Formula, Number, Sheet, Workbook, shown
from sayso.core.workspace.changes import Entry
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.listing import Change

_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_PADDED = re.compile(r"0[0-9]{1,39}")
_LONG_ID = re.compile(r"[0-9]{12,40}")
_WHOLE = re.compile(r"(0|[1-9][0-9]{0,39})(?:[.,]0+)?")
_SCIENTIFIC = re.compile(r"[1-9](?:[.,][0-9]{1,39})?[eE]\+?[0-9]{1,2}")

_FIGURE = re.compile(r"[-+(]?[$¥￥€£]?\s*\d[\d,.\s/:-]*[%)]?")
_MAX_NEW_WORKBOOK_BYTES = 2_000_000
"""A larger new file is not searched for errors, since one call may make or unpack many."""

_Damage = list[tuple[str, str, str]]
"""For each cell: its column's name, what it held and what it holds now."""


class Loss(NamedTuple):
    text: str
    is_avoidable: bool = False
    """Whether keeping only the changes to cells would avoid it."""


def losses(change: Change, contents: Contents) -> list[Loss]:
    """A sentence for each kind of loss. A file that cannot be checked gives one that says so. Blocks."""
    before, after, path = change.before, change.after, change.path.lower()
    if not (after and after.size and change.kind != "move" and path.endswith(CSV_SUFFIXES + OFFICE_SUFFIXES)):
        return []
    if not (before and before.size):
        return _in_new_workbook(change, after, contents) if path.endswith(XLSX_SUFFIXES) else []
    if before.digest == after.digest:
        return []
    name, found = visible_line(change.path), []
    try:
        with contents.path(before.digest).open("rb") as old, contents.path(after.digest).open("rb") as new:
            if old.read(3).startswith(_BOMS) and not new.read(3).startswith(_BOMS):
                lost = tr("{file} loses its byte-order mark, so Excel may garble Chinese and accented text.")
                found.append(Loss(lost.format(file=name)))
        if max(before.size, after.size) > MAX_FILE_BYTES:
            raise too_large(MAX_FILE_BYTES)
        found.extend(
            _in_changed_file(name, office_change(change.path, contents.read(before), contents.read(after)))
        )
    except (Unreadable, OSError) as error:
        unchecked = tr("{file} could not be checked for what it loses. {reason}")
        reason = tr("Sayso has kept no copy to compare.") if isinstance(error, OSError) else error
        found.append(Loss(unchecked.format(file=name, reason=reason)))
    return found


def _in_new_workbook(change: Change, entry: Entry, contents: Contents) -> list[Loss]:
    if entry.size <= _MAX_NEW_WORKBOOK_BYTES:
        with suppress(Unreadable, OSError):
            office = office_change(change.path, None, contents.read(entry))
            return [Loss(text) for text in _new_errors(visible_line(change.path), office)]
    return []


def _in_changed_file(name: str, change: OfficeChange) -> Iterator[Loss]:
    is_xlsx = change.name.lower().endswith(XLSX_SUFFIXES)
    if change.parts and (things := change.parts.lost_in_words()):
        listed = tr(", ").join(map(visible_line, things))
        yield Loss(tr("{file} loses {things}.").format(file=name, things=listed), is_xlsx)
    if is_xlsx:
        yield from (Loss(text, True) for text in _lost_by_saving(name, change))
    if is_xlsx or change.name.lower().endswith(CSV_SUFFIXES):
        yield from map(Loss, _lost_contents(name, change.old, change.tables))
    if is_xlsx:
        yield from map(Loss, _new_errors(name, change))
        if change.is_left_to_excel:
            text = tr(
                "Sayso cannot be sure of the results of the formulas in {file}, so it did not recalculate"
                " them. Excel will, when it opens the file."
            )
            yield Loss(text.format(file=name))


def _lost_by_saving(name: str, change: OfficeChange) -> Iterator[str]:
    had = sum(cell.result is not None for *_, cell in change.old.formulas)
    if (n := min(had, missing_results(change.stored) - missing_results(change.old))) > 0:
        one = tr("{file} loses the stored result of {n} formula, until Excel saves it again.")
        many = tr("{file} loses the stored results of {n} formulas, until Excel saves it again.")
        yield count(n, one, many).format(file=name)
    looks = [each for table in change.tables for row in table.rows for each in row.reformatted]
    if n := sum(any(was and not now for was, now in zip(old, new, strict=True)) for _, old, new in looks):
        one, many = tr("{file} loses formatting in {n} cell."), tr("{file} loses formatting in {n} cells.")
        yield count(n, one, many).format(file=name)
    sheets = {sheet.name: sheet for sheet in change.new.sheets}
    pairs = [(old, sheets[old.name]) for old in change.old.sheets if old.name in sheets]
    if any(_hidden(old) > _hidden(new) for old, new in pairs):
        yield tr("{file} shows rows, columns or sheets that were hidden.").format(file=name)


def _hidden(sheet: Sheet) -> int:
    return (
        sheet.is_hidden
        + bool(sheet.hidden_rows)
        + any(r.startswith("[Hidden columns") for r in sheet.remarks)
    )


def _new_errors(name: str, change: OfficeChange) -> Iterator[str]:
    def errors(book: Workbook) -> dict[tuple[str, int, int], str]:
        return {
            (sheet, row, column): str(cell.result) if isinstance(cell.result, Error) else "#REF!"
            for sheet, row, column, cell in book.formulas
            if isinstance(cell.result, Error) or "#REF!" in cell
        }

    old, new = errors(change.old), errors(change.new)
    if not (fresh := [(place, code) for place, code in new.items() if old.get(place) != code]):
        return
    # An old error is not new because its row has moved.
    has_moves = any(row.old_number != row.new_number for table in change.tables for row in table.rows)
    totals = (
        Counter(new.values()) - Counter(old.values()) if has_moves else Counter(code for _, code in fresh)
    )
    for code, n in totals.items():
        sheet, row, column = next(place for place, each in fresh if each == code)
        one = tr("{file} gains the error {code} in {cell}.")
        many = tr("{file} gains the error {code} in {n} cells, such as {cell}.")
        yield count(n, one, many).format(
            file=name, code=code, cell=visible_line(f"{sheet}!{address(row, column)}")
        )


def _lost_contents(name: str, old: Workbook, tables: list[Table]) -> Iterator[str]:
    kept = [table for table in tables if table.old_name is not None and table.new_name is not None]
    filled = {sheet.name for sheet in old.sheets if sheet.rows}
    if gone := [t.old_name for t in tables if t.old_name and t.new_name is None and t.old_name in filled]:
        one, many = tr("{file} loses the sheet {names}."), tr("{file} loses {n} sheets: {names}.")
        names = tr(", ").join(f"“{visible_line(sheet)}”" for sheet in gone[:5])
        yield count(len(gone), one, many).format(file=name, names=names + ", …" if len(gone) > 5 else names)
    if n := sum(map(_replaced_formulas, kept)):
        one = tr("{file} has {n} formula replaced by a fixed value.")
        yield count(n, one, tr("{file} has {n} formulas replaced by fixed values.")).format(file=name)
    if n := sum(map(_vanished_formulas, kept)):
        yield count(n, tr("{file} loses {n} formula."), tr("{file} loses {n} formulas.")).format(file=name)
    texts: _Damage = [
        (table.columns[at].name, shown(row.old[at]), row.new[at])
        for table in kept
        for row in table.rows
        for at in row.changed
        if isinstance(row.old[at], Number)
        and type(row.new[at]) is str
        and _FIGURE.fullmatch(row.new[at].strip())
    ]
    zeros: _Damage = []
    digits: _Damage = []
    for column, lost, gained in (each for table in kept for each in _changed_values(table)):
        zeros += [(column, *cell) for cell in _without_zeros(lost, gained)]
        digits += [(column, *cell) for cell in _without_digits(lost, gained)]
    for damage, one, many in (
        (
            texts,
            tr("{file} has a number that becomes text, which sums leave out: {old} in “{column}”."),
            tr("{file} has {n} numbers that become text, which sums leave out, such as {old} in “{column}”."),
        ),
        (
            zeros,
            tr("{file} loses leading zeros in “{column}”: {old} becomes {new}."),
            tr("{file} loses leading zeros in {n} cells. In “{column}”, {old} becomes {new}."),
        ),
        (
            digits,
            tr("{file} loses digits of a long number in “{column}”: {old} becomes {new}."),
            tr("{file} loses digits of {n} long numbers. In “{column}”, {old} becomes {new}."),
        ),
    ):
        if damage:
            column, was, now = damage[0]
            phrase = count(len(damage), one, many)
            yield phrase.format(file=name, column=visible_line(column[:60]), old=was, new=now)


def _replaced_formulas(table: Table) -> int:
    return sum(
        isinstance(old, Formula) and not isinstance(new, Formula) and new != ""
        for row in table.rows
        if row.status != "same"
        for old, new in zip(row.old, row.new, strict=True)
    )


def _vanished_formulas(table: Table) -> int:
    """Does not count a formula that moved, or one removed with its row while similar ones remain."""
    if not any(row.status != "same" and Formula in map(type, row.old) for row in table.rows) and all(
        column.status != "removed" for column in table.columns
    ):
        return 0
    staying = [cell for row in table.rows for cell in row.new if isinstance(cell, Formula)]
    shapes = set(map(_shape, staying))
    had = sum(isinstance(cell, Formula) for row in table.rows for cell in row.old)
    gone = sum(
        isinstance(old, Formula) and not new and (row.status != "removed" or _shape(old) not in shapes)
        for row in table.rows
        for old, new in zip(row.old, row.new, strict=True)
    )
    return max(min(gone, had - len(staying)), 0)


def _shape(formula: str) -> str:
    return re.sub(r"\d+", "", formula)


def _changed_values(table: Table) -> Iterator[tuple[str, Counter[str], Counter[str]]]:
    """The values that each column lost and gained. Rows are ignored, since damaged ids misalign them."""
    rows = [row for row in table.rows if row.status != "same"]
    for c in table.kept_columns:
        old, new = Counter(row.old[c].strip() for row in rows), Counter(row.new[c].strip() for row in rows)
        yield table.columns[c].name, old - new, new - old


def _without_zeros(lost: Counter[str], gained: Counter[str]) -> Iterator[tuple[str, str]]:
    numbers = _whole_numbers(gained)
    for old in filter(_PADDED.fullmatch, lost.elements()):
        if new := numbers.get(Decimal(old)):
            yield old, new


def _without_digits(lost: Counter[str], gained: Counter[str]) -> Iterator[tuple[str, str]]:
    if not (ids := [*filter(_LONG_ID.fullmatch, lost.elements())]):
        return
    numbers = _whole_numbers(gained)
    scientific = {Decimal(new.replace(",", ".")): new for new in filter(_SCIENTIFIC.fullmatch, gained)}
    precisions = sorted({len(number.as_tuple().digits) for number in scientific}, reverse=True)
    roundings = [Context(precision, ROUND_HALF_UP) for precision in precisions]
    spreadsheets = [Context(15, ROUND_DOWN), Context(15, ROUND_HALF_UP)]
    for old in ids:
        exact = Decimal(old)
        stored = [Decimal(float(old)), Decimal(repr(float(old))), *(c.plus(exact) for c in spreadsheets)]
        forms = [numbers.get(number) for number in stored if number != exact]
        forms += [scientific.get(number) for number in (*stored, *(c.plus(exact) for c in roundings))]
        if new := next(filter(None, forms), None):
            yield old, new


def _whole_numbers(cells: Counter[str]) -> dict[Decimal, str]:
    return {Decimal(whole[1]): cell for cell in cells if (whole := _WHOLE.fullmatch(cell))}
