"""Inserts rows into a sheet, and moves everything in the workbook that refers to the rows below them.

A range of several rows that ends just above the new ones grows to include them, so that a total, a table
and a chart take in a row that is added at the end of their data. Merged cells and running totals do not.
"""

import re
from collections.abc import Callable, Iterator

from sayso.core.base.errors import CallError
from sayso.core.documents.editing.worksheet import Worksheet
from sayso.core.documents.office.package import Element, Package, child, tag_of
from sayso.core.documents.office.xlsx import sheet_parts, workbook_part
from sayso.core.documents.references import (
    LAST_ROW,
    Area,
    Corner,
    parse_area,
    rows_and_columns,
    with_references,
)

_FORMULA_TAGS = ("{*}f", "{*}formula", "{*}formula1", "{*}formula2", "{*}calculatedColumnFormula")
_NEVER_GROW = ("mergeCell", "f", "hyperlink", "selection")


class RowInsertion:
    def __init__(
        self, package: Package, open_sheet: Callable[[str], Worksheet], name: str, before: int, count: int
    ) -> None:
        self._package, self._open_sheet, self._sheet = package, open_sheet, open_sheet(name)
        self._before, self._count = before, count

    def run(self) -> None:
        self._check()
        package, sheet = self._package, self._sheet
        for other in sheet_parts(package):
            if other.part == sheet.part or (
                self._mentions_sheet(other.part) and "chartsheets/" not in other.part
            ):
                self._move_formulas(self._open_sheet(other.name))
        for part in (
            workbook_part(package),
            *(n for n in package.names if re.search(r"/charts/chart[^/]*\.xml$", n)),
        ):
            for formula in package.xml(part).iter("{*}f", "{*}definedName"):
                self._set_text(part, formula, self._formula(formula.text or "", is_local=False))
        for part in (name for name in package.names if re.search(r"pivotCacheDefinition[^/]*\.xml$", name)):
            for source in package.xml(part).iter("{*}worksheetSource"):
                if source.get("sheet") == sheet.name:
                    self._move_places(part, source)
        sheet.renumber(self._before, self._count)
        for part in (sheet.part, *self._parts("table", "comments", "threadedComment")):
            for element in package.xml(part).iter():
                if element.get("ref") or element.get("sqref") or tag_of(element) == "sqref":
                    self._move_places(part, element)
        self._move_anchors()
        self._add_rows()

    def _check(self) -> None:
        sheet = self._sheet
        filled = (n for n, row in sheet.rows.items() if n > LAST_ROW - self._count and any(map(len, row)))
        if max(*filled, self._before, 0) + self._count > LAST_ROW:
            raise CallError(f"A sheet cannot have more than {LAST_ROW:,} rows.")
        blocks = (f.get("ref") for _, f in sheet.formulas() if f.get("t") in ("array", "dataTable"))
        for area in filter(None, blocks):
            if self._before in rows_and_columns(parse_area(area))[0][1:]:
                raise CallError(f"Rows cannot be inserted into the array formula in {area}.")

    def _mentions_sheet(self, part: str) -> bool:
        """Only a sheet with a reference to some other sheet needs to be opened."""
        return self._package.is_edited(part) or bool(re.search(rb"![$A-Z0-9]", self._package.read(part)))

    def _parts(self, *kinds: str) -> Iterator[str]:
        return (part for kind in kinds for part in self._package.related(self._sheet.part, kind))

    def _move_formulas(self, sheet: Worksheet) -> None:
        is_local = sheet is self._sheet
        sheet.unshare_formulas()
        in_cells = dict((formula, row) for row, formula in sheet.formulas())  # noqa: C402
        for part in (sheet.part, *self._package.related(sheet.part, "table")):
            for formula in self._package.xml(part).iter(*_FORMULA_TAGS):
                grows = not (is_local and in_cells.get(formula) == self._before - 1)
                self._set_text(
                    part, formula, self._formula(formula.text or "", is_local=is_local, grows=grows)
                )
        for link in sheet.root.iterfind("{*}hyperlinks/*[@location]"):
            link.set("location", self._formula(link.get("location", ""), is_local=is_local))

    def _formula(self, text: str, *, is_local: bool, grows: bool = True) -> str:
        def moved(sheet: str | None, area: Area) -> Area:
            is_ours = is_local if sheet is None else sheet.casefold() == self._sheet.name.casefold()
            return self._area(area, grows=grows) if is_ours else area

        return with_references(text, moved)

    def _area(self, area: Area, *, grows: bool) -> Area:
        first, last = area[0], area[-1]
        if grows and first.row and last.row and first.row < last.row == self._before - 1:
            return first, last._replace(row=last.row + self._count)
        return tuple(map(self._corner, area))

    def _corner(self, corner: Corner) -> Corner:
        if corner.row is None or corner.row < self._before:
            return corner
        return corner._replace(row=min(corner.row + self._count, LAST_ROW))

    def _move_places(self, part: str, element: Element) -> None:
        """For an element that names ranges of its own sheet."""
        table = self._package.xml(part)
        below_total = (
            table.get("totalsRowCount", "0") != "0"
            and parse_area(table.get("ref", ""))[-1].row == self._before - 1
        )
        grows = tag_of(element) not in _NEVER_GROW and not below_total

        def moved(text: str) -> str:
            return " ".join(
                ":".join(map(str, self._area(parse_area(each), grows=grows))) for each in text.split()
            )

        if tag_of(element) == "sqref":
            self._set_text(part, element, moved(element.text or ""))
        for name in ("ref", "sqref", "r1", "r2"):
            if (old := element.get(name)) and (new := moved(old)) != old:
                self._package.edit(part)
                element.set(name, new)

    def _move_anchors(self) -> None:
        """Drawings, notes and page breaks count rows from 0. A drawing moves whole, and keeps its size."""
        for part in (self._sheet.part, *self._parts("drawing")):
            for start in self._package.xml(part).iter("{*}from"):
                rows = [child(start, "row"), child(start.getnext(), "row")]
                if rows[0] is not None and int(rows[0].text or 0) >= self._before - 1:
                    for row in (row for row in rows if row is not None):
                        self._set_text(part, row, str(int(row.text or 0) + self._count))
        for part in self._parts("vmlDrawing"):
            for shape in self._package.xml(part).iter("{*}ClientData"):
                self._move_legacy_shape(part, shape)
        for page_break in self._sheet.root.iterfind("{*}rowBreaks/*"):
            if (below := int(page_break.get("id", 0))) >= self._before:
                page_break.set("id", str(below + self._count))

    def _move_legacy_shape(self, part: str, shape: Element) -> None:
        """A note's box or a form control."""
        row, anchor = child(shape, "Row"), child(shape, "Anchor")
        places = [] if anchor is None else [int(each) for each in (anchor.text or "").split(",")]
        if (int(row.text or 0) if row is not None else places[2] if places else -1) < self._before - 1:
            return
        if row is not None:
            self._set_text(part, row, str(int(row.text or 0) + self._count))
        if anchor is not None:
            moved = (each + self._count * (at in (2, 6)) for at, each in enumerate(places))
            self._set_text(part, anchor, ", ".join(map(str, moved)))

    def _add_rows(self) -> None:
        """They are formatted like the row above."""
        sheet, above = self._sheet, self._before - 1
        if above not in sheet.rows:
            return
        styles = {column: style for column, cell in sheet.cells(above).items() if (style := cell.get("s"))}
        for number in range(self._before, self._before + self._count):
            for name in ("s", "customFormat", "ht", "customHeight", "outlineLevel"):
                if value := sheet.rows[above].get(name):
                    sheet.row(number).set(name, value)
            for column, style in styles.items():
                sheet.cell(number, column).set("s", style)

    def _set_text(self, part: str, element: Element, text: str) -> None:
        if text != (element.text or ""):
            self._package.edit(part)
            element.text = text
