"""A workbook as sheets of rows of cells, whichever kind of file it came from, and reading a CSV file so.

A cell is the text of what it stores. A subclass of `str` says what else is known of it.
"""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

from sayso.core.base.language import tr
from sayso.core.documents.limits import MAX_CELLS, Unreadable, too_many_cells
from sayso.core.documents.number_formats import NumberFormat
from sayso.core.workspace.text import Text

if TYPE_CHECKING:
    from _csv import Reader

HEADER_SEARCH_ROWS = 20

_DELIMITERS = "\t;,|"
"""Where two fit equally well the earlier wins, since a comma may be a decimal one."""
_EMPTY_ROW_COST = 0.2
"""How many cells an empty row counts as. A sheet may be formatted down to its millionth row."""
_CHARACTERS_PER_CELL = 50
"""Long text counts as several cells, since a file can store it once and repeat it in all of them."""
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/.]\d\d?){0,2}")

Cells = tuple[str, ...]


class Number(str):
    """A number or a date."""

    __slots__ = ("number_format", "value")
    value: float
    number_format: NumberFormat

    @classmethod
    def of(cls, value: float, number_format: NumberFormat) -> Self:
        cell = cls(number_format.stored(value))
        cell.value, cell.number_format = value, number_format
        return cell


class Truth(str):
    __slots__ = ()


class Error(str):
    """Such as #DIV/0!."""

    __slots__ = ()


class Marked(str):
    """A cell whose look carries meaning, such as one that is struck out."""

    __slots__ = ("plain",)
    plain: str

    @classmethod
    def of(cls, text: str, plain: str) -> str:
        if text == plain:
            return plain
        cell = cls(text)
        cell.plain = plain
        return cell


class Formula(str):
    """A cell that is calculated, as opposed to text that happens to start with `=`."""

    __slots__ = ("result",)
    result: str | None
    """None if the file stores none, as when a script has saved it."""

    @classmethod
    def of(cls, text: str, result: str | None) -> Self:
        cell = cls(text)
        cell.result = result
        return cell


def shown(cell: str) -> str:
    """The cell as its spreadsheet shows it. A formula with no result shows itself."""
    if isinstance(cell, Formula) and cell.result is not None:
        cell = cell.result
    return cell.number_format.shown(cell.value) if isinstance(cell, Number) else cell


def same_result(one: str | None, other: str | None) -> bool:
    """Two programs may differ in the last digits of a sum."""
    one, other = (each.plain if isinstance(each, Marked) else each for each in (one, other))
    if isinstance(one, Number) and isinstance(other, Number):
        return math.isclose(one.value, other.value, rel_tol=1e-11, abs_tol=1e-9)
    return one == other


class Look(NamedTuple):
    """What tells a cell's formatting from the default. The fields are only ever compared."""

    number_format: str = ""
    font: str = ""
    fill: str = ""
    border: str = ""


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: dict[int, Cells]
    """Keyed by row number, from 1. Empty rows, and empty cells at the end of a row, are left out."""
    looks: dict[int, tuple[Look, ...]] = field(default_factory=dict)
    """For the rows that have any formatting."""
    is_hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()
    remarks: tuple[str, ...] = ()
    """What else the sheet holds, a line each: hidden columns, merged cells, notes, links and drawings."""
    is_cut: bool = False
    """Its later rows are past the limit on cells."""


@dataclass(frozen=True)
class Workbook:
    sheets: tuple[Sheet, ...] = ()
    remarks: tuple[str, ...] = ()
    charts: int = 0

    @cached_property
    def formulas(self) -> list[tuple[str, int, int, Formula]]:
        """Each with its sheet, row and column."""
        return [
            (sheet.name, row, column, cell)
            for sheet in self.sheets
            for row, cells in sheet.rows.items()
            for column, cell in enumerate(cells)
            if type(cell) is Formula
        ]

    def whole(self) -> Self:
        if any(sheet.is_cut for sheet in self.sheets):
            raise too_many_cells()
        return self


class CellBudget:
    """The cells that may still be read from one file. Each sheet leaves a little for those after it."""

    def __init__(self, sheets: int) -> None:
        self._share = MAX_CELLS / 10 / max(sheets, 1)
        self._left = MAX_CELLS - self._share * sheets

    def rows(self, numbered: Iterable[tuple[int, list[str]]]) -> tuple[dict[int, Cells], bool]:
        """One sheet's rows, and whether they were cut."""
        kept: dict[int, Cells] = {}
        self._left = max(self._left, 0) + self._share
        for number, cells in numbered:
            self._left -= max(len(cells), sum(map(len, cells)) / _CHARACTERS_PER_CELL, _EMPTY_ROW_COST)
            while cells and not cells[-1]:
                cells.pop()
            if self._left < (0 if cells else -MAX_CELLS):  # Formatted rows with nothing in them cost less.
                return kept, True
            if cells:
                kept[number] = tuple(cells)
        return kept, False


def decode_text(data: bytes) -> str:
    if (decoded := Text.decode(data)) is None:
        raise Unreadable(tr("It is not text."))
    return decoded.text


def read_csv(data: bytes) -> Workbook:
    """One sheet with no name."""
    text = decode_text(data)
    delimiter, start = find_separator(text)
    rows, is_cut = CellBudget(1).rows(enumerate(records(text[start:], delimiter), 1))
    return Workbook((Sheet("", rows, is_cut=is_cut),))


def find_separator(text: str) -> tuple[str, int]:
    """The separator, and the offset at which the rows start, which is after any `sep=` line."""
    if stated := re.match(r'"?sep=(.)"?(?:\r\n?|\n)', text):
        return stated[1], stated.end()
    return max(_DELIMITERS, key=lambda candidate: _even_rows(text[:64_000], candidate)), 0


def records(text: str, delimiter: str) -> "Reader":
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _even_rows(sample: str, delimiter: str) -> int:
    """How many rows split into the same number of cells. `csv.Sniffer` is misled by a title line."""
    widths = Counter(len(cells) for cells in islice(records(sample, delimiter), 200) if len(cells) > 1)
    return max(widths.values(), default=0)


def header_row(sheet: Sheet) -> int | None:
    """The first row that is mostly filled, which skips titles. None if it is mostly figures."""
    filled = {n: [*filter(None, cells)] for n, cells in islice(sheet.rows.items(), HEADER_SEARCH_ROWS)}
    most = max(map(len, filled.values()), default=0)
    candidates = [number for number, cells in filled.items() if 2 * len(cells) > most]
    if not candidates:
        return None
    number, following = candidates[0], candidates[:2][-1]
    if len(sheet.rows[following]) > len(sheet.rows[number]) and not _figures(filled[following]):
        number = following  # a title with a comma in it
    below = filled[candidates[-1]] if candidates[-1] != number else []
    if _are_periods(_figures(filled[number])) and not _are_periods(_figures(below)):
        return number
    return number if 2 * len(_figures(filled[number])) < len(filled[number]) else None


def _figures(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in map(shown, cells) if not any(map(str.isalpha, cell))]


def _are_periods(cells: list[str]) -> bool:
    """Whether these are years, months or days in order, as over the columns of a report."""
    if not (cells and all(map(_PERIOD.fullmatch, cells))):
        return False
    periods = [tuple(map(int, re.findall(r"\d+", cell))) for cell in cells]
    steps = {(a < b) - (a > b) if abs(a[0] - b[0]) <= 10 else 0 for a, b in pairwise(periods)}
    return steps in ({1}, {-1}) or (not steps and len(periods[0]) == 1)


def trimmed(cells: Sequence[str]) -> Cells:
    """Strip each cell and drop the empty ones at the end. At least one must be filled."""
    last = max(at for at, cell in enumerate(cells) if cell.strip())
    return tuple(map(str.strip, cells[: last + 1]))


def listed_remark(label: str, items: Sequence[str]) -> list[str]:
    """A remark that names up to 200 things, or none if there are none."""
    more = f" and {len(items) - 200:,} more" if len(items) > 200 else ""
    return [f"[{label}: {', '.join(items[:200])}{more}]"] if items else []
