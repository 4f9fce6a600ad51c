"""A line diff, inline or side by side, with a checkbox for each hunk."""

from functools import lru_cache, partial

from PySide6.QtCore import QAbstractTableModel, QEvent, QObject, QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView

from sayso.core.facade.changes import PIECE, Line, LineDiff, Row, Rows
from sayso.core.facade.common import tr, visible
from sayso.core.facade.previews import OFFICE_SUFFIXES, PDF_SUFFIX
from sayso.desktop.state.selection import Selection
from sayso.desktop.theme import GAP, TIGHT, code_font, colours
from sayso.desktop.views.changes.painting import CHECKBOX, Wrapped, draw_checkbox
from sayso.desktop.views.widgets.grid import TOP, Grid, ItemRole, ModelIndex, small

_HEADING_HEIGHT = 28
_PADDING = 2
_LEFT_OUT_OPACITY = 0.45
_LAYOUT_CACHE_SIZE = 500
"""A few screens' worth: a line is measured several times before it is drawn."""


class LinesView(Grid):
    """Space toggles the hunk that the cursor is in, and N and P go to the next and previous one."""

    def __init__(self, diff: LineDiff, path: str, selection: Selection | None, *, side_by_side: bool) -> None:
        super().__init__(tr("Changed lines"))
        self._model = _DiffModel(diff, path, selection, side_by_side, self)
        self._font = self.font() if path.lower().endswith((PDF_SUFFIX, *OFFICE_SUFFIXES)) else code_font()
        self._lay_out = lru_cache(_LAYOUT_CACHE_SIZE)(partial(_lay_out, self._font, self._model.rows))
        self._digit = QFontMetrics(self._font).horizontalAdvance("9")
        self._numbers = GAP + self._digit * max(len(str(diff.last_number)), 2)
        self._gutter = self._numbers + 2 * self._digit + TIGHT
        self.setModel(self._model)
        self.verticalHeader().hide()
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if selection:
            self.setAccessibleDescription(tr("Space ticks a part. N and P go to the next and previous part."))
            selection.changed.connect(self._model.on_selection_changed)

    def measure_row(self, row: int) -> int:
        lines = self._model.rows[row].lines
        heights = [self._wrapped(row, c).height for c, line in enumerate(lines) if line]
        return max(heights) + 2 * _PADDING if heights else _HEADING_HEIGHT

    def draw_cell(self, painter: QPainter, area: QRect, row: int, column: int) -> None:
        c, entry = colours(), self._model.rows[row]
        if entry.heading or (line := entry.lines[column]) is None:
            painter.fillRect(area, c.panel)
            if entry.heading and not column:
                self._draw_heading(painter, area, entry)
        else:
            painter.setOpacity(1 if self._model.is_selected(entry) else _LEFT_OUT_OPACITY)
            self._draw_line(painter, area, line, self._wrapped(row, column))
        if column and not entry.heading:
            painter.fillRect(area.left(), area.top(), 1, area.height(), c.border)

    def copied(self, rows: range, columns: range) -> str:
        chosen = [self._model.rows[row].lines for row in rows]
        lines = [each[column] for column in columns for each in chosen if each]
        text = "".join(line.text + "\n" if line.is_last_piece else line.text for line in lines if line)
        return text.removesuffix("\n")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._lay_out.cache_clear()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        row = self.rowAt(round(event.position().y()))
        if event.button() == Qt.MouseButton.LeftButton and row >= 0 and self._model.rows[row].heading:
            self._model.toggle(row)
            self.clearSelection()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, rows = max(self.currentIndex().row(), 0), self._model.rows
        key = None if event.modifiers() else event.key()
        if key == Qt.Key.Key_Space:
            self._model.toggle(row)
        elif key in (Qt.Key.Key_N, Qt.Key.Key_P):
            ahead = range(row + 1, len(rows)) if key == Qt.Key.Key_N else range(row - 1, -1, -1)
            self._go_to(next((each for each in ahead if rows[each].heading), row))
            self.scrollTo(self.currentIndex(), Grid.ScrollHint.PositionAtTop)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self._go_to(0 if key == Qt.Key.Key_Home else len(rows) - 1)
        else:
            super().keyPressEvent(event)

    def _go_to(self, row: int) -> None:
        self.setCurrentIndex(self._model.index(row, 0))

    def _draw_heading(self, painter: QPainter, area: QRect, entry: Row) -> None:
        left = area.left() + 10
        if (state := self._model.check_state(entry)) is not None:
            draw_checkbox(painter, self, left, area.top() + (area.height() - CHECKBOX) // 2, state)
            left += CHECKBOX + GAP
        title = entry.heading if self._model.is_selected(entry) else entry.heading + " · " + tr("left out")
        painter.setFont(small(self.font()))
        painter.setPen(colours().muted)
        painter.drawText(area.adjusted(left - area.left(), 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, title)

    def _draw_line(self, painter: QPainter, area: QRect, line: Line, text: Wrapped) -> None:
        c, top = colours(), area.top() + _PADDING
        if line.sign != " ":
            painter.fillRect(area, c.good_soft if line.sign == "+" else c.bad_soft)
        painter.setFont(self._font)
        if not line.start:
            painter.setPen(c.faint if line.sign == " " else c.muted)
            numbers = QRect(area.left(), top, self._numbers, area.height())
            painter.drawText(numbers, Qt.AlignmentFlag.AlignRight, str(line.number))
            painter.setPen(c.good if line.sign == "+" else c.bad)
            sign = QRect(numbers.right(), top, self._gutter - self._numbers, area.height())
            painter.drawText(sign, Qt.AlignmentFlag.AlignHCenter, line.sign)
        painter.setPen(c.text)
        text.draw(painter, area.left() + self._gutter, top)

    def _wrapped(self, row: int, column: int) -> Wrapped:
        return self._lay_out(row, column, self.columnWidth(column) - self._gutter - TIGHT)


def _lay_out(font: QFont, rows: Rows, row: int, column: int, width: int) -> Wrapped:
    line = rows[row].lines[column]
    assert line
    text = line.text
    marks = [
        range(max(mark.start - line.start, 0), min(mark.stop - line.start, len(text)))
        for mark in line.marks
        if mark.stop > line.start and mark.start < line.start + PIECE
    ]
    if ending := line.changed_ending:
        text += f" ⟨{ending}⟩"
        marks.append(range(len(line.text) + 1, len(text)))
    return Wrapped(
        text, font, width, marks, colours().good_strong if line.sign == "+" else colours().bad_strong
    )


class _DiffModel(QAbstractTableModel):
    def __init__(
        self, diff: LineDiff, path: str, selection: Selection | None, side_by_side: bool, parent: QObject
    ):
        super().__init__(parent)
        self.rows = diff.side_by_side if side_by_side else diff.inline
        self._columns = 2 if side_by_side else 1
        self._hunks = diff.hunks
        self._path = path
        self._selection = selection

    def is_selected(self, row: Row) -> bool:
        return self._selection is None or self._selection.has_hunk(self._path, row.hunk)

    def check_state(self, row: Row) -> Qt.CheckState | None:
        if self._selection is None or not row.heading:
            return None
        return Qt.CheckState.Checked if self.is_selected(row) else Qt.CheckState.Unchecked

    def toggle(self, row: int) -> None:
        if self._selection:
            self._selection.toggle_hunk(self._path, self.rows[row].hunk, self._hunks)

    def on_selection_changed(self) -> None:
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, self._columns - 1))

    def rowCount(self, parent: ModelIndex = TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: ModelIndex = TOP) -> int:
        return self._columns

    def data(self, index: ModelIndex, role: int = ItemRole.DisplayRole) -> object:
        row = self.rows[index.row()]
        if role == ItemRole.CheckStateRole:
            return self.check_state(row)
        if role not in (ItemRole.DisplayRole, ItemRole.AccessibleTextRole):
            return None
        if row.heading or (line := row.lines[index.column()]) is None:
            return row.heading
        phrase = {"+": tr("Added line {n}: {text}"), "-": tr("Removed line {n}: {text}")}
        return phrase.get(line.sign, tr("Line {n}: {text}")).format(n=line.number, text=visible(line.text))
