"""Cell addresses, and the references to them in formulas."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)([0-9]+))?")
_QUOTED = r"'(?:[^']|'')*'"
TEXT_IN_FORMULA = rf'"(?:[^"]|"")*"|{_QUOTED}|\[(?:[^\[\]]|\[[^\[\]]*\])*\]'
"""Text, a sheet's name or a table's column, in which nothing is a reference or a function."""
_REFERENCE = re.compile(
    rf"(?<![\w.$])(?P<sheet>(?:{_QUOTED}|(?:\[\d+\])?[\w.]+(?::[\w.]+)?)!)?"
    rf"(?P<area>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(\[!])"
    rf"|{TEXT_IN_FORMULA}"
)


class Corner(NamedTuple):
    """Rows count from 1 and columns from 0. A whole column has no row, and a whole row no column."""

    row: int | None
    column: int | None
    fixed_row: bool = False
    fixed_column: bool = False

    @classmethod
    def parse(cls, text: str) -> "Corner":
        found = _CORNER.fullmatch(text)
        if found is None:
            raise ValueError(f"{text} is no cell")
        row, column = int(found[4]) if found[4] else None, column_index(found[2]) if found[2] else None
        return cls(row, column, bool(found[3]), bool(found[1]))

    def __str__(self) -> str:
        column = "" if self.column is None else "$" * self.fixed_column + column_letters(self.column)
        return column + ("" if self.row is None else "$" * self.fixed_row + str(self.row))


Area = tuple[Corner, ...]
"""One corner for a cell, and two for a range."""


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


@cache
def column_index(letters: str) -> int:
    if len(letters) > 3:
        raise ValueError(f"{letters} is no column")
    return sum(26**place * (ord(letter) - 64) for place, letter in enumerate(reversed(letters.upper()))) - 1


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def parse_area(text: str) -> Area:
    return tuple(map(Corner.parse, text.split(":")))


def rows_and_columns(area: Area) -> tuple[range, range]:
    first, last = area[0], area[-1]
    end = LAST_COLUMN if last.column is None else last.column + 1
    return range(first.row or 1, (last.row or LAST_ROW) + 1), range(first.column or 0, end)


def unquoted(sheet: str) -> str:
    return sheet[1:-1].replace("''", "'") if len(sheet) > 1 and sheet[0] == sheet[-1] == "'" else sheet


def with_references(formula: str, change: Callable[[str | None, Area], Area]) -> str:
    """`change` is given each reference's sheet, if it names one, and its area."""

    def changed(found: re.Match[str]) -> str:
        if not found["area"]:
            return found[0]
        prefix, area = found["sheet"] or "", parse_area(found["area"])
        new = change(unquoted(prefix[:-1]) if prefix else None, area)
        return found[0] if new == area else prefix + ":".join(map(str, new))

    return _REFERENCE.sub(changed, formula)


def copied(formula: str, down: int, across: int) -> str:
    """The formula as it reads when it is copied to another cell."""

    def moved(corner: Corner) -> Corner:
        row, column, fixed_row, fixed_column = corner
        return Corner(
            row if row is None or fixed_row else (row + down - 1) % LAST_ROW + 1,
            column if column is None or fixed_column else (column + across) % LAST_COLUMN,
            fixed_row,
            fixed_column,
        )

    return with_references(formula, lambda _, area: tuple(map(moved, area)))
