"""Compares workbooks: sheets, columns and rows aligned, and the differences counted."""

import operator
import re
from collections import Counter
from collections.abc import Hashable, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from sayso.core.base.language import count, tr
from sayso.core.diff import matching
from sayso.core.documents.limits import MAX_CELLS, MAX_COLUMNS, Unreadable, too_many_cells
from sayso.core.documents.references import Area, column_letters, with_references
from sayso.core.documents.sheets import Cells, Formula, Look, Sheet, Workbook, header_row, same_result, shown

RowStatus = Literal["same", "changed", "added", "removed"]
ColumnStatus = Literal["same", "renamed", "moved", "added", "removed"]

_NO_SHEET = Sheet("", {})
_DIGITS = re.compile(r"\d+")


class Column(NamedTuple):
    """`old` and `new` are its indexes on each side."""

    status: ColumnStatus
    old: int | None
    new: int | None
    old_name: str
    new_name: str

    @property
    def name(self) -> str:
        return self.old_name if self.new is None else self.new_name


class TableRow(NamedTuple):
    """Both sides have a cell for each of the table's columns, which is empty if that side lacks it."""

    status: RowStatus
    old_number: int | None
    new_number: int | None
    old: Cells
    new: Cells
    moved: bool = False
    changed: tuple[int, ...] = ()
    """The columns whose cell was set."""
    recalculated: tuple[int, ...] = ()
    """Those whose formula stays, and now gives another result."""
    reformatted: tuple[tuple[int, Look, Look], ...] = ()

    @property
    def differs(self) -> bool:
        return self.status != "same" or self.moved or bool(self.recalculated or self.reformatted)


@dataclass(frozen=True)
class Table:
    old_name: str | None
    new_name: str | None
    """None where there is no such sheet."""
    columns: list[Column]
    rows: list[TableRow]

    @cached_property
    def counts(self) -> list[str]:
        """A phrase for each kind of difference. Empty if there is none."""
        rows = Counter(row.status for row in self.rows)
        both_sides = self.old_name is not None and self.new_name is not None
        columns = Counter(column.status for column in self.columns if both_sides)
        cells = sum(len(row.changed) for row in self.rows)
        results = sum(len(row.recalculated) for row in self.rows)
        formats = sum(len(row.reformatted) for row in self.rows)
        phrases = [
            (rows["removed"], tr("{n} row removed"), tr("{n} rows removed")),
            (rows["added"], tr("{n} row added"), tr("{n} rows added")),
            (cells, tr("{n} cell changed"), tr("{n} cells changed")),
            (results, tr("{n} result follows"), tr("{n} results follow")),
            (formats, tr("{n} cell formatted differently"), tr("{n} cells formatted differently")),
            (sum(row.moved for row in self.rows), tr("{n} row moved"), tr("{n} rows moved")),
            (columns["removed"], tr("{n} column removed"), tr("{n} columns removed")),
            (columns["added"], tr("{n} column added"), tr("{n} columns added")),
            (columns["renamed"], tr("{n} column renamed"), tr("{n} columns renamed")),
            (columns["moved"], tr("{n} column moved"), tr("{n} columns moved")),
        ]
        return self._sheet_phrases() + [count(*phrase) for phrase in phrases if phrase[0]]

    @cached_property
    def kept_columns(self) -> list[int]:
        return [c for c, column in enumerate(self.columns) if column.status not in ("added", "removed")]

    def _sheet_phrases(self) -> list[str]:
        if not (self.old_name or self.new_name) or self.old_name == self.new_name:
            return []
        if self.old_name is None:
            return [tr("New sheet")]
        if self.new_name is None:
            return [tr("Sheet removed")]
        return [tr("Renamed from “{name}”").format(name=self.old_name)]


def compare_workbooks(old: Workbook, new: Workbook) -> list[Table]:
    """A table for each sheet of either. Raises `Unreadable` if one would be too large."""
    for book in (old, new):
        if any(_width(sheet) > MAX_COLUMNS for sheet in book.sheets):
            raise Unreadable(tr("It has more than {n} columns.").format(n=f"{MAX_COLUMNS:,}"))
        if sum(len(sheet.rows) * _width(sheet) for sheet in book.sheets) > 2 * MAX_CELLS:
            raise too_many_cells()
    matches = matching.match_names(*([sheet.name for sheet in book.sheets] for book in (old, new)))
    if len(old.sheets) == len(new.sheets) == 1 and not old.sheets[0].name:
        matches = {0: 0}
    matches |= matching.match_contents(
        {i: _values(sheet) for i, sheet in enumerate(old.sheets) if i not in matches},
        {j: _values(sheet) for j, sheet in enumerate(new.sheets) if j not in matches.values()},
    )
    return [
        _compare_sheets(None if i is None else old.sheets[i], None if j is None else new.sheets[j])
        for i, j in matching.interleave(matches, len(old.sheets), len(new.sheets))
    ]


class _SheetSide:
    """A sheet's header, and its other rows made equally wide."""

    def __init__(self, sheet: Sheet, header: int | None) -> None:
        self.width, self.looks = _width(sheet), sheet.looks
        rows = {number: cells + ("",) * (self.width - len(cells)) for number, cells in sheet.rows.items()}
        self.names = rows.pop(header) if header else ("",) * self.width
        self.numbers, self.rows = list(rows), list(rows.values())

    def name(self, column: int | None) -> str:
        return "" if column is None else shown(self.names[column]) or column_letters(column)

    def values(self, column: int) -> Set[Hashable]:
        return {row[column] for row in self.rows} - {""}

    def reordered(self, columns: list[int | None]) -> list[Cells]:
        if columns == list(range(self.width)):
            return self.rows
        return [tuple(["" if c is None else row[c] for c in columns]) for row in self.rows]


def _compare_sheets(before: Sheet | None, after: Sheet | None) -> Table:
    old, new = _sides(before or _NO_SHEET, after or _NO_SHEET)
    columns = _align_columns(old, new)
    kept = [column for column in columns if column.old is not None and column.new is not None]
    old_keys, new_keys = old.reordered([c.old for c in kept]), new.reordered([c.new for c in kept])
    if old.numbers != new.numbers and before and before.name:
        old_keys, new_keys = _without_row_numbers(old_keys), _without_row_numbers(new_keys)
    matches = matching.match_rows(old_keys, new_keys) if kept else {}
    if before and before.name:
        matches |= _rows_in_place(old, new, matches)
    moved = matching.out_of_order(matches)
    cells = _CellComparison(old, new, columns, matches)
    old_rows, new_rows = old.reordered([c.old for c in columns]), new.reordered([c.new for c in columns])
    blank = ("",) * len(columns)
    rows = []
    for i, j in matching.interleave(matches, len(old_rows), len(new_rows)):
        if i is not None and j is not None:
            row = TableRow("same", old.numbers[i], new.numbers[j], old_rows[i], new_rows[j], i in moved)
            rows.append(cells.with_differences(row))
        elif i is not None:
            rows.append(TableRow("removed", old.numbers[i], None, old_rows[i], blank))
        elif j is not None:
            rows.append(TableRow("added", None, new.numbers[j], blank, new_rows[j]))
    return Table(before.name if before else None, after.name if after else None, columns, rows)


def _without_row_numbers(rows: list[Cells]) -> list[Cells]:
    """When rows move, a formula's text would match the row that now has its number, and not its own row."""
    return [tuple([_DIGITS.sub("", cell) if type(cell) is Formula else cell for cell in row]) for row in rows]


def _rows_in_place(old: _SheetSide, new: _SheetSide, matches: matching.Matches) -> matching.Matches:
    """In a workbook, a row that was typed over is still the same row, however little of it stays."""
    if old.numbers != new.numbers or any(i != j for i, j in matches.items()):
        return {}
    return {i: i for i in range(len(old.numbers))}


class _CellComparison:
    def __init__(
        self, old: _SheetSide, new: _SheetSide, columns: list[Column], matches: matching.Matches
    ) -> None:
        self._old, self._new = old, new
        self._kept = {
            at: (c.old, c.new) for at, c in enumerate(columns) if c.old is not None and c.new is not None
        }
        self._moves = {
            old.numbers[i]: new.numbers[j] for i, j in matches.items() if old.numbers[i] != new.numbers[j]
        }

    def with_differences(self, row: TableRow) -> TableRow:
        changed, recalculated = [], []
        for at in self._kept:
            was, now = row.old[at], row.new[at]
            if type(was) is Formula and type(now) is Formula and self._is_same_formula(was, now):
                if (
                    was.result is not None
                    and now.result is not None
                    and not same_result(was.result, now.result)
                ):
                    recalculated.append(at)
            elif was != now or type(was) is not type(now):
                changed.append(at)
        reformatted = self._reformatted(row)
        if not (changed or recalculated or reformatted):
            return row
        status: RowStatus = "changed" if changed else "same"
        return row._replace(
            status=status, changed=tuple(changed), recalculated=tuple(recalculated), reformatted=reformatted
        )

    def _is_same_formula(self, was: str, now: str) -> bool:
        """A formula that only follows the rows that it refers to is the same."""

        def moved(sheet: str | None, area: Area) -> Area:
            return area if sheet else tuple(c._replace(row=self._moves.get(c.row or 0, c.row)) for c in area)

        return was == now or (bool(self._moves) and with_references(was, moved) == now)

    def _reformatted(self, row: TableRow) -> tuple[tuple[int, Look, Look], ...]:
        old, new = self._old.looks.get(row.old_number or 0, ()), self._new.looks.get(row.new_number or 0, ())
        if old == new:
            return ()
        looks = (
            (at, old[i] if i < len(old) else Look(), new[j] if j < len(new) else Look())
            for at, (i, j) in self._kept.items()
            if row.old[at] and row.new[at]
        )
        return tuple(each for each in looks if each[1] != each[2])


def _sides(old: Sheet, new: Sheet) -> tuple[_SheetSide, _SheetSide]:
    """Headers count only if both sides have one, and neither is an ordinary row of the other side."""
    a, b = header_row(old), header_row(new)
    if a and b:
        is_data = old.rows[a] in new.rows.values() or new.rows[b] in old.rows.values()
        has_headers = old.rows[a] == new.rows[b] or not is_data
    else:
        has_headers = not (old.rows and new.rows)
    return _SheetSide(old, a if has_headers else None), _SheetSide(new, b if has_headers else None)


def _align_columns(old: _SheetSide, new: _SheetSide) -> list[Column]:
    matches = matching.match_names(old.names, new.names)
    if not any(old.names + new.names) and old.width == new.width and _are_mostly_equal(old.rows, new.rows):
        matches = {column: column for column in range(old.width)}
    taken = set(matches.values())
    matches |= matching.match_contents(
        {i: old.values(i) for i in range(old.width) if i not in matches},
        {j: new.values(j) for j in range(new.width) if j not in taken},
    )
    taken = set(matches.values())
    for i in range(old.width):
        j = matches.get(i - 1, i - 1) + 1
        both_free = i not in matches and j not in taken and j < new.width
        if both_free and _normalized(old.names[i]) == _normalized(new.names[j]):
            matches[i] = j
            taken.add(j)
    moved = matching.out_of_order(matches)

    def status(i: int | None, j: int | None) -> ColumnStatus:
        if i is None or j is None:
            return "added" if i is None else "removed"
        if old.names[i] != new.names[j]:
            return "renamed"
        return "moved" if i in moved else "same"

    return [
        Column(status(i, j), i, j, old.name(i), new.name(j))
        for i, j in matching.interleave(matches, old.width, new.width)
    ]


def _are_mostly_equal(old: list[Cells], new: list[Cells]) -> bool:
    return 2 * sum(map(operator.eq, old, new)) > max(len(old), len(new))


def _normalized(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _width(sheet: Sheet) -> int:
    return max(map(len, sheet.rows.values()), default=0)


def _values(sheet: Sheet) -> Set[Hashable]:
    return {cell for cells in sheet.rows.values() for cell in cells if cell}
