"""A workbook as a spreadsheet shows it. Only the cells on screen are ever looked at."""

import csv
import io
from itertools import islice

from PySide6.QtCore import QAbstractTableModel, QObject, QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QComboBox, QWidget

from sayso.core.facade.common import count, tr, visible_line
from sayso.core.facade.previews import Sheet, Workbook, column_letters, shown
from sayso.desktop.theme import GAP, colours
from sayso.desktop.views.widgets.controls import Choices, ElidedLabel, tooltip
from sayso.desktop.views.widgets.grid import TOP, Grid, ItemRole, ModelIndex, is_figure, small
from sayso.desktop.views.widgets.layout import Frame, clear, column, row

_ROW_HEIGHT = 24
_MIN_WIDTH, _MAX_WIDTH = 48, 260
_MEASURED = 40
"""The rows and columns from which widths are judged."""


class SheetsView(QWidget):
    def __init__(self, book: Workbook) -> None:
        super().__init__()
        self._book, self._holder, self._size = book, column(), ElidedLabel(role="muted")
        self.sheets = Choices(tr("Sheet"), [visible_line(sheet.name) for sheet in book.sheets])
        self.sheets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.sheets.setMinimumContentsLength(10)
        top = row(self.sheets, (self._size, 1), margins=GAP)
        self.setLayout(column(top, Frame("rule"), (self._holder, 1), spacing=0))
        self.sheets.setVisible(len(book.sheets) > 1)
        self.sheets.currentIndexChanged.connect(self._show)
        self._show(0)

    def _show(self, number: int) -> None:
        sheet, charts = self._book.sheets[number], self._book.charts
        self.grid = SheetGrid(sheet)
        facts = [
            count(len(sheet.rows), tr("{n} row"), tr("{n} rows")),
            count(self.grid.model().columnCount(), tr("{n} column"), tr("{n} columns")),
        ]
        if charts:
            facts.append(count(charts, tr("{n} chart is not shown"), tr("{n} charts are not shown")))
        self._size.setText(" · ".join(facts))
        clear(self._holder)
        self._holder.addWidget(self.grid)


class SheetGrid(Grid):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(tr("Table"))
        self._cells = _SheetModel(sheet, self)
        self.setProperty("role", "table")
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.setModel(self._cells)
        metrics, first = QFontMetrics(small(self.font())), [*islice(sheet.rows.values(), _MEASURED)]
        for at in range(min(self._cells.columnCount(), _MEASURED)):
            widths = (
                metrics.horizontalAdvance(_line(shown(cells[at]))) for cells in first if at < len(cells)
            )
            self.setColumnWidth(at, min(max(max(widths, default=0) + 2 * GAP + 4, _MIN_WIDTH), _MAX_WIDTH))

    def draw_cell(self, painter: QPainter, area: QRect, row: int, column: int) -> None:
        text, inside = _line(self._cells.text(row, column)), area.adjusted(GAP, 0, -GAP, 0)
        side = Qt.AlignmentFlag.AlignRight if is_figure(text) else Qt.AlignmentFlag.AlignLeft
        painter.setPen(colours().border)
        painter.drawPolyline([area.bottomLeft(), area.bottomRight(), area.topRight()])
        painter.setPen(colours().text)
        painter.setFont(small(self.font()))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, inside.width())
        painter.drawText(inside, int(side | Qt.AlignmentFlag.AlignVCenter), text)

    def measure_row(self, row: int) -> int:
        return _ROW_HEIGHT

    def copied(self, rows: range, columns: range) -> str:
        writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
        writer.writerows(map(shown, self._cells.rows[row][columns.start : columns.stop]) for row in rows)
        return text.getvalue().removesuffix("\n")


class _SheetModel(QAbstractTableModel):
    def __init__(self, sheet: Sheet, parent: QObject) -> None:
        super().__init__(parent)
        self.numbers, self.rows = [*sheet.rows], [*sheet.rows.values()]
        self._width = max(map(len, self.rows), default=0)

    def text(self, row: int, column: int) -> str:
        return shown(self._cell(row, column))

    def _cell(self, row: int, column: int) -> str:
        return self.rows[row][column] if column < len(self.rows[row]) else ""

    def rowCount(self, parent: ModelIndex = TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: ModelIndex = TOP) -> int:
        return 0 if parent.isValid() else self._width

    def data(self, index: ModelIndex, role: int = ItemRole.DisplayRole) -> str | None:
        if role not in (ItemRole.DisplayRole, ItemRole.ToolTipRole):
            return None
        cell = self._cell(index.row(), index.column())
        return tooltip(cell) if role == ItemRole.ToolTipRole else _line(shown(cell))

    def headerData(
        self, at: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole
    ) -> str | None:
        if role != ItemRole.DisplayRole:
            return None
        return column_letters(at) if orientation == Qt.Orientation.Horizontal else str(self.numbers[at])


def _line(cell: str) -> str:
    return visible_line(" ".join(cell[:200].splitlines()))
