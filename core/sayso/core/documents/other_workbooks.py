"""Reads Excel's old XLS format, and OpenDocument's ODS."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from sayso.core.documents import limits, marks
from sayso.core.documents.number_formats import NumberFormat, built_in
from sayso.core.documents.office.package import Element, Package, attribute, child, tag_of
from sayso.core.documents.references import LAST_COLUMN, address, column_letters
from sayso.core.documents.sheets import (
    CellBudget,
    Error,
    Formula,
    Marked,
    Number,
    Sheet,
    Truth,
    Workbook,
    listed_remark,
    shown,
)


def read_xls(data: bytes) -> Workbook:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise limits.locked() from error
        raise
    codes = {key: each.format_str or built_in(key) for key, each in book.format_map.items()}
    formats = [
        NumberFormat(codes.get(style.format_key, "General"), bool(book.datemode)) for style in book.xf_list
    ]

    def cell(sheet: Any, row: int, column: int) -> str:
        found = sheet.cell(row, column)
        font, text = book.font_list[book.xf_list[found.xf_index].font_index], str(found.value)
        if found.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            text = Number.of(found.value, formats[found.xf_index])
        elif found.ctype == xlrd.XL_CELL_BOOLEAN:
            text = Truth("TRUE" if found.value else "FALSE")
        elif found.ctype == xlrd.XL_CELL_ERROR:
            text = Error(xlrd.error_text_from_code.get(found.value, "#N/A"))
        elif runs := sheet.rich_text_runlist_map.get((row, column)):
            starts, fonts = (
                [0, *(start for start, _ in runs), len(text)],
                [book.font_list[n] for _, n in runs],
            )
            pieces = (text[start:stop] for start, stop in pairwise(starts))
            return Marked.of("".join(map(_in_xls_font, pieces, [font, *fonts])), text)
        return text if _in_xls_font("x1", font) == "x1" else Marked.of(_in_xls_font(shown(text), font), text)

    def read(sheet: Any) -> Sheet:
        rows, is_cut = budget.rows(
            (row + 1, [cell(sheet, row, column) for column in range(sheet.row_len(row))])
            for row in range(sheet.nrows)
        )
        hidden = frozenset(row + 1 for row, facts in sheet.rowinfo_map.items() if facts.hidden)
        remarks = tuple(_xls_remarks(sheet))
        return Sheet(sheet.name, rows, {}, bool(sheet.visibility), hidden, remarks, is_cut)

    budget = CellBudget(book.nsheets)
    unread = "[In this old format only the results of formulas are read, and no charts or text boxes.]"
    return Workbook(tuple(map(read, book.sheets())), (unread,))


def _in_xls_font(text: str, font: Any) -> str:
    text = marks.in_font(text, font.name)
    text = marks.raised(text) if font.escapement == 1 else marks.lowered(text) if font.escapement else text
    return marks.struck(text) if font.struck_out else text


def _xls_remarks(sheet: Any) -> Iterator[str]:
    hidden = [column_letters(column) for column, facts in sorted(sheet.colinfo_map.items()) if facts.hidden]
    yield from listed_remark("Hidden columns", hidden)
    merged = [
        f"{address(top + 1, left)}:{address(bottom, right - 1)}"
        for top, bottom, left, right in sheet.merged_cells
    ]
    yield from listed_remark("Merged cells", merged)
    for link in sheet.hyperlink_list:
        if link.url_or_path:
            yield f"[Link in {address(link.frowx + 1, link.fcolx)}: {link.url_or_path}]"
    for (row, column), note in sheet.cell_note_map.items():
        yield f"[Note on {address(row + 1, column)}: {' '.join(note.text.split())}]"


def read_ods(data: bytes) -> Workbook:
    root = Package(data).xml("content.xml")
    tables = root.findall("{*}body/{*}spreadsheet/{*}table")
    if not tables:
        raise ValueError("not a spreadsheet")
    styles = {attribute(style, "name"): style for style in root.iterfind("{*}automatic-styles/{*}style")}
    budget = CellBudget(len(tables))
    return Workbook(tuple(_OdsSheet(table, styles).read(budget) for table in tables))


class _OdsSheet:
    """This format stores each cell's text as it is shown, and repeats rows and cells by a count."""

    def __init__(self, table: Element, styles: dict[str | None, Element]) -> None:
        self._table, self._styles = table, styles
        self._hidden_rows: set[int] = set()
        self._merged: list[str] = []
        self._remarks: list[str] = []

    def read(self, budget: CellBudget) -> Sheet:
        rows, is_cut = budget.rows(self._rows())
        hidden, first = [], 0
        for column in self._table.iter("{*}table-column"):
            last = first + _count(column, "number-columns-repeated") - 1
            if _is_hidden(column):
                hidden.append(":".join(map(column_letters, dict.fromkeys((first, last)))))
            first = last + 1
        drawings = ["charts, pictures or text boxes"] * (self._table.find(".//{*}frame") is not None)
        remarks = (
            *listed_remark("Hidden columns", hidden),
            *listed_remark("Merged cells", self._merged),
            *self._remarks,
            *listed_remark("Not read", drawings),
        )
        is_hidden = attribute(child(self._style(self._table), "table-properties"), "display") == "false"
        name = attribute(self._table, "name") or ""
        return Sheet(name, rows, {}, is_hidden, frozenset(self._hidden_rows), remarks, is_cut)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        number = 1
        for row in self._table.iter("{*}table-row"):
            cells, column, times = list[str](), 0, _count(row, "number-rows-repeated")
            for element in row:
                repeats = _count(element, "number-columns-repeated")
                if (cell := self._cell(element, number, column)) and column + repeats <= LAST_COLUMN:
                    cells += [""] * (column - len(cells)) + [cell] * repeats
                column += repeats
            for each in range(number, number + times) if cells else ():
                if _is_hidden(row):
                    self._hidden_rows.add(each)
                yield each, cells.copy()
            number += times

    def _cell(self, element: Element, row: int, column: int) -> str:
        place = address(row, column)
        down, across = _count(element, "number-rows-spanned"), _count(element, "number-columns-spanned")
        if down * across > 1:
            self._merged.append(f"{place}:{address(row + down - 1, column + across - 1)}")
        for note in element.iterchildren("{*}annotation"):
            self._remarks.append(f"[Note on {place}: {' '.join(map(self._text, note.iterchildren('{*}p')))}]")
        text = self._styled("\n".join(map(self._text, element.iterchildren("{*}p"))), element)
        if date := attribute(element, "date-value"):
            text = date.replace("T", " ").removesuffix(" 00:00:00")
        formula = attribute(element, "formula")
        return Formula.of(formula.partition(":")[2], text) if formula else text

    def _text(self, element: Element) -> str:
        spaces = {"s": " " * min(_count(element, "c"), 100), "tab": "\t", "line-break": "\n"}
        inner = "".join(self._text(each) + (each.tail or "") for each in element)
        text = self._styled(spaces.get(tag_of(element), element.text or "") + inner, element)
        return marks.linked(text, link) if (link := attribute(element, "href")) else text

    def _styled(self, text: str, element: Element) -> str:
        look = child(self._style(element), "text-properties")
        position = attribute(look, "text-position") or "0"
        if not position.startswith("0"):
            text = marks.lowered(text) if position.startswith(("sub", "-")) else marks.raised(text)
        return text if attribute(look, "text-line-through-style") in (None, "none") else marks.struck(text)

    def _style(self, element: Element) -> Element | None:
        return self._styles.get(attribute(element, "style-name"))


def _count(element: Element, name: str) -> int:
    return int(attribute(element, name) or 1)


def _is_hidden(element: Element) -> bool:
    return attribute(element, "visibility") in ("collapse", "filter")
