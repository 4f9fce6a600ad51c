"""The template of the `workbook` skill: tidy sheets with a frozen header, filters, totals and real charts."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

_COLOURS = ("#1F4E9E", "#E08A1E", "#2E9C8F", "#8A94A6", "#B5473C", "#7A5EA8")


class Formula(str):
    """A cell that is calculated. `{row}` stands for its row. Any other text stays text, even after `=`."""

    __slots__ = ()


class Book:
    def __init__(self, path: str) -> None:
        self.workbook: Any = xlsxwriter.Workbook(
            path, {"strings_to_formulas": False, "strings_to_urls": False}
        )
        self._tables: dict[str, tuple[list[str], int]] = {}
        self._formats: dict[str, str] = {}

    def sheet(
        self,
        name: str,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        formats: Mapping[str, str] | None = None,
        totals: Sequence[str] = (),
        total_label: str = "Total",
    ) -> None:
        """The header is row 1. `formats` and `totals` go by a column's name."""
        sheet, names, body = self.workbook.add_worksheet(name), [*map(str, header)], [*map(list, rows)]
        self._tables[name] = names, len(body)
        self._formats |= formats or {}
        top = {"bold": True, "font_color": "white", "bg_color": _COLOURS[0], "valign": "vcenter"}
        right = {"align": "right", "indent": 2}  # The indent leaves room for the filter's button.
        for at, title in enumerate(names):
            cells = [row[at] for row in body]
            is_text = any(isinstance(cell, str) and not isinstance(cell, Formula) for cell in cells)
            has_dates = any(isinstance(cell, datetime.date) for cell in cells)
            code = (formats or {}).get(title) or ("yyyy-mm-dd" if has_dates else "General")
            style, letter = self.workbook.add_format({"num_format": code}), xl_col_to_name(at)
            widest = max((_width(cell) for cell in cells[:500]), default=0)
            sheet.set_column(at, at, min(max(widest + 2, _width(title) + 5), 60), style)
            sheet.write_string(0, at, title, self.workbook.add_format(top | ({} if is_text else right)))
            for number, cell in enumerate(cells, 1):
                if isinstance(cell, Formula):
                    sheet.write_formula(number, at, cell.replace("{row}", str(number + 1)), style)
                elif cell is not None and str(cell) not in ("nan", "NaT", "<NA>"):
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(number, at, cell, style)
            foot = self.workbook.add_format({"bold": True, "top": 1, "num_format": code})
            if title in totals:
                sheet.write_formula(
                    len(body) + 1, at, f"=SUBTOTAL(109,{letter}2:{letter}{len(body) + 1})", foot
                )
            elif totals:
                sheet.write(len(body) + 1, at, None if at else total_label, foot)
        sheet.set_row(0, 22)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(body), len(names) - 1)
        sheet.repeat_rows(0)
        sheet.fit_to_pages(1, 0)
        sheet.set_paper(9)

    def chart(
        self, name: str, title: str, categories: str, values: Sequence[str], kind: str = "column"
    ) -> None:
        """Beside the table of that sheet. `categories` and `values` are names of its columns."""
        (names, rows), chart = self._tables[name], self.workbook.add_chart({"type": kind})
        sheet, labels = self.workbook.get_worksheet_by_name(name), names.index(categories)
        for colour, at in zip(_COLOURS, map(names.index, values), strict=False):
            paint = {} if kind == "pie" else {"line" if kind == "line" else "fill": {"color": colour}}
            data = {"categories": [name, 1, labels, rows, labels], "values": [name, 1, at, rows, at]}
            chart.add_series({"name": [name, 0, at], "gap": 60, **data, **paint})
        chart.set_title({"name": title, "name_font": {"size": 12}})
        chart.set_legend({"position": "bottom", "none": len(values) == 1 and kind != "pie"})
        chart.set_y_axis(
            {
                "num_format": self._formats.get(values[0], "General"),
                "major_gridlines": {"visible": True, "line": {"color": "#DFE3EA"}},
            }
        )
        chart.set_size({"width": 600, "height": 340})
        sheet.insert_chart(1 + 18 * len(sheet.charts), len(names) + 1, chart)

    def save(self) -> None:
        self.workbook.close()


def _width(cell: object) -> int:
    """A Chinese character is twice as wide, and GB18030 gives it two bytes."""
    return len(cell.encode("gb18030")) if isinstance(cell, str) and not isinstance(cell, Formula) else 12
