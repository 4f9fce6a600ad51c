"""The rows and cells of one sheet's XML."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterator
from functools import cached_property

from sayso.core.base.errors import CallError
from sayso.core.documents.editing.formulas import stored_formula
from sayso.core.documents.office.package import Element, Package, child, new_element
from sayso.core.documents.references import (
    LAST_ROW,
    Corner,
    address,
    column_index,
    copied,
    parse_area,
    rows_and_columns,
)

CellValue = bool | int | float | str | None
KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"

_MAX_TEXT_LENGTH = 32_767
_MAX_BLOCK_ROWS = 10_000
_NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Worksheet:
    """Rows count from 1 and columns from 0. Methods raise `CallError` for what Excel would not allow."""

    def __init__(self, package: Package, name: str, part: str) -> None:
        self._package, self.name, self.part = package, name, part
        self.root = package.edit(part)
        if (data := child(self.root, "sheetData")) is None:
            raise CallError(f"The sheet {name!r} holds only a chart, so it has no cells.")
        self._data = data
        self.rows: dict[int, Element] = {}
        number = 0
        for row in data:
            number = int(row.get("r") or number + 1)
            row.set("r", str(number))
            self.rows[number] = row
        self.has_vacated_a_formula = False
        """Whether a place that held a formula may now hold none."""
        self._numbers = sorted(self.rows)
        self._cells: dict[int, dict[int, Element]] = {}

    def cells(self, row: int) -> dict[int, Element]:
        if row not in self._cells:
            self._cells[row], column = {}, -1
            for cell in self.row(row).iterchildren("{*}c"):
                place = cell.get("r")
                column = column_index(place.rstrip("0123456789")) if place else column + 1
                cell.set("r", address(row, column))
                self._cells[row][column] = cell
        return self._cells[row]

    def row(self, number: int) -> Element:
        """It is made if it is missing."""
        if number not in self.rows:
            row = self.rows[number] = new_element(self._data, "row", r=str(number))
            if at := bisect_left(self._numbers, number):
                self.rows[self._numbers[at - 1]].addnext(row)
            else:
                self._data.insert(0, row)
            insort(self._numbers, number)
        return self.rows[number]

    def cell(self, row: int, column: int) -> Element:
        """It is made if it is missing, in the style that its row or its column gives an empty cell."""
        cells, parent = self.cells(row), self.row(row)
        if column not in cells:
            cell = new_element(parent, "c", r=address(row, column))
            if style := parent.get("s") if parent.get("customFormat") else self._column_style(column):
                cell.set("s", style)
            parent.insert(sum(each < column for each in cells), cell)
            parent.attrib.pop("spans", "")
            cells[column] = cell
            self.cover(row, column)
        return cells[column]

    def set(self, row: int, column: int, value: CellValue, *, as_text: bool = False) -> None:
        """Text that starts with `=` is a formula, unless it is to stay `as_text`."""
        self._check(row, column, value)
        if value is None and (row not in self.rows or column not in self.cells(row)):
            return
        cell = self.cell(row, column)
        if (formula := child(cell, "f")) is not None and formula.get("t") == "shared" and formula.text:
            self.unshare_formulas()
        self.has_vacated_a_formula |= formula is not None
        del cell[:]
        for name in ("t", "cm", "vm"):
            cell.attrib.pop(name, "")
        match value:
            case bool():
                cell.set("t", "b")
                _add(cell, "v", str(int(value)))
            case int() | float():
                _add(cell, "v", repr(value).removesuffix(".0"))
            case str() if value.startswith("=") and len(value) > 1 and not as_text:
                text, is_array = stored_formula(value)
                _add(cell, "f", text).attrib.update(
                    {"t": "array", "ref": address(row, column)} if is_array else {}
                )
            case str() if value:
                cell.set("t", "inlineStr")
                escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
                _add(_add(cell, "is", None), "t", escaped).set(KEEP_SPACES, "preserve")

    def formulas(self) -> Iterator[tuple[int, Element]]:
        """Each formula's element, with its row."""
        for number, row in self.rows.items():
            yield from ((number, formula) for formula in row.iter("{*}f"))

    def unshare_formulas(self) -> None:
        """Gives each cell its own formula, where one was stored once for many."""
        firsts: dict[str | None, tuple[str, int, int]] = {}
        for row in sorted({row for row, formula in self.formulas() if formula.get("t") == "shared"}):
            for column, cell in self.cells(row).items():
                if (formula := child(cell, "f")) is not None and formula.get("t") == "shared":
                    if formula.text:
                        firsts[formula.get("si")] = formula.text, row, column
                    text, first_row, first_column = firsts[formula.get("si")]
                    formula.text = copied(text, row - first_row, column - first_column)
                    for name in ("t", "si", "ref"):
                        formula.attrib.pop(name, "")

    def renumber(self, first: int, by: int) -> None:
        """Moves the rows from `first` on down. Those that pass the end of the sheet are dropped."""
        for number in self._numbers[bisect_left(self._numbers, first) :]:
            if number + by > LAST_ROW:
                self._data.remove(self.rows.pop(number))
                continue
            self.rows[number].set("r", str(number + by))
            for column, cell in self.cells(number).items():
                cell.set("r", address(number + by, column))
        self.rows = {number + by * (number >= first): row for number, row in self.rows.items()}
        self._numbers, self._cells, self.has_vacated_a_formula = sorted(self.rows), {}, True
        for name in ("_blocks", "_table_headers"):
            self.__dict__.pop(name, None)

    def cover(self, row: int, column: int) -> None:
        """Widens the sheet's stated size, which some readers trust."""
        if (size := child(self.root, "dimension")) is not None:
            rows, columns = rows_and_columns(parse_area(size.get("ref") or "A1"))
            first = Corner(min(rows.start, row), min(columns.start, column))
            size.set("ref", f"{first}:{Corner(max(rows.stop - 1, row), max(columns.stop - 1, column))}")

    def _check(self, row: int, column: int, value: CellValue) -> None:
        place = f"{self.name}!{address(row, column)}"
        if isinstance(value, str) and len(value) > _MAX_TEXT_LENGTH:
            raise CallError(f"{place} cannot hold more than {_MAX_TEXT_LENGTH:,} characters.")
        if isinstance(value, int) and len(str(abs(value)).rstrip("0")) > 15:
            raise CallError(f"{place} would lose digits of {value}, since Excel keeps 15. Give it as text.")
        for area, is_merged in self._blocks.get(row, ()):
            rows, columns = rows_and_columns(parse_area(area))
            if column in columns and not is_merged:
                raise CallError(
                    f"{place} is part of the array formula in {area}, which cannot be changed in part."
                )
            if column in columns and (row, column) != (rows.start, columns.start) and value is not None:
                raise CallError(f"{place} is covered by the merged cells {area}. Set the first of them.")
        if any(row == top and column in columns for top, columns in self._table_headers):
            raise CallError(
                f"{place} names a column of a table, which formulas refer to. Rename it in Excel."
            )

    @cached_property
    def _blocks(self) -> dict[int, list[tuple[str, bool]]]:
        """By row, the ranges that act as one cell, and whether each is merged or else an array formula."""
        merged = [(each.get("ref", ""), True) for each in self.root.iterfind("{*}mergeCells/*")]
        arrays = [f.get("ref", "") for f in self._data.iter("{*}f") if f.get("t") in ("array", "dataTable")]
        found: dict[int, list[tuple[str, bool]]] = {}
        for area, is_merged in (
            *merged,
            *((area, False) for area in arrays if len(set(area.split(":"))) > 1),
        ):
            for row in rows_and_columns(parse_area(area))[0][:_MAX_BLOCK_ROWS]:
                found.setdefault(row, []).append((area, is_merged))
        return found

    @cached_property
    def _table_headers(self) -> list[tuple[int, range]]:
        tables = map(self._package.xml, self._package.related(self.part, "table"))
        areas = (parse_area(table.get("ref", "")) for table in tables if table.get("headerRowCount") != "0")
        return [(rows.start, columns) for rows, columns in map(rows_and_columns, areas)]

    def _column_style(self, column: int) -> str | None:
        spans = self.root.iterfind("{*}cols/{*}col")
        return next(
            (c.get("style") for c in spans if int(c.get("min", 0)) <= column + 1 <= int(c.get("max", 0))),
            None,
        )


def _add(parent: Element, tag: str, text: str | None) -> Element:
    parent.append(element := new_element(parent, tag))
    element.text = text
    return element
