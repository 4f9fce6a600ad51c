"""A spreadsheet's changes as a table: counts first, then the rows that differ among their neighbours."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from PySide6.QtCore import QAbstractTableModel, QObject, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from sayso.core.facade.changes import Column, Table, TableRow, shared_start
from sayso.core.facade.common import tr, visible, visible_line
from sayso.core.facade.previews import Formula, shown
from sayso.desktop.state.statuses import ellipsize
from sayso.desktop.theme import GAP, TIGHT, colours
from sayso.desktop.views.changes.painting import Wrapped
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label, tooltip
from sayso.desktop.views.widgets.grid import TOP, Grid, ItemRole, ModelIndex, is_figure, small
from sayso.desktop.views.widgets.layout import Frame, clear, column, row

_NEIGHBOURS = 1
_GAP_HEIGHT = 22
_MAX_COLUMN_WIDTH = 220
_MAX_LENGTH = 400
"""Characters drawn in a cell. Copying gives all of them."""
_SIGNS = {"added": "+ ", "removed": "− ", "moved": "↔ "}


@dataclass(frozen=True)
class Excerpt:
    """The rows of a table that are worth showing. None stands for a run of omitted rows."""

    table: Table
    rows: Sequence[TableRow | None]
    has_formulas: bool
    has_results: bool
    """Whether any result was recalculated."""

    @classmethod
    def of(cls, table: Table) -> "Excerpt":
        """Blocks, for a long table."""
        differing = [at for at, row in enumerate(table.rows) if row.differs]
        rows: Sequence[TableRow | None] = table.rows
        if differing and len(table.kept_columns) == len(table.columns):
            near = {at + step for at in differing for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
            rows = [
                row if at in near else None for at, row in enumerate(rows) if at in near or at - 1 in near
            ]
        has_formulas = any(isinstance(cell, Formula) for row in rows if row for cell in (*row.old, *row.new))
        return cls(table, rows, has_formulas, any(row.recalculated for row in table.rows))


class TablesView(QWidget):
    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        super().__init__()
        self._excerpts = excerpts
        self._counts = Label(wrap=True)
        self._holder = column()
        sheets = QComboBox()
        sheets.setAccessibleName(tr("Changed sheet"))
        sheets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for number, excerpt in enumerate(excerpts, 1):
            name = visible_line(excerpt.table.new_name or excerpt.table.old_name or "")
            several = tr("{name} ({n} of {total} changed sheets)")
            phrase = several if len(excerpts) > 1 else tr("Sheet “{name}”")
            sheets.addItem(phrase.format(name=name, n=number, total=len(excerpts)))
        top = column(sheets, self._counts, spacing=6, margins=(12, GAP, 12, GAP))
        self._legend = ElidedLabel(role="muted")
        self.formulas = Button(tr("Show formulas"), lambda: self._show(sheets.currentIndex()), "quiet")
        self.formulas.setCheckable(True)
        self._foot = Frame("clear", row((self._legend, 1), self.formulas, margins=(12, 2, 6, 2)))
        self.setLayout(column(top, Frame("rule"), (self._holder, 1), self._foot, spacing=0))
        sheets.setVisible(bool(excerpts[0].table.new_name or excerpts[0].table.old_name))
        sheets.currentIndexChanged.connect(self._show)
        self._sheets = sheets
        self._show(0)

    def _show(self, number: int) -> None:
        excerpt = self._excerpts[number]
        unbroken = (visible_line(phrase).replace(" ", "\xa0") for phrase in excerpt.table.counts)
        self._counts.setText(" · ".join(unbroken))
        clear(self._holder)
        self._holder.addWidget(TableGrid(excerpt, formulas=self.formulas.isChecked()))
        self._legend.setText(tr("Green was set; blue was recalculated.") if excerpt.has_results else "")
        self._foot.setVisible(excerpt.has_formulas)


class TableGrid(Grid):
    def __init__(self, excerpt: Excerpt, *, formulas: bool = False) -> None:
        super().__init__(tr("Changed rows"))
        self._model = _TableDiffModel(excerpt, formulas, self)
        self._font = small(self.font())
        self._struck = QFont(self._font)
        self._struck.setStrikeOut(True)
        self._shown_before = False
        self.setProperty("role", "table")
        self.setModel(self._model)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        self.verticalHeader().setResizeContentsPrecision(20)
        self._size_columns()

    def measure_row(self, row: int) -> int:
        first, last = max(self.columnAt(0), 0), self.columnAt(self.viewport().width())
        heights = (
            sum(text.height + 2 * TIGHT for text, _ in self._parts(row, c))
            for c in range(first, self._model.columnCount() if last < 0 else last + 1)
        )
        return max(heights, default=0) or _GAP_HEIGHT

    def draw_cell(self, painter: QPainter, area: QRect, row: int, column: int) -> None:
        c, top = colours(), area.top()
        if self._model.rows[row] is None:
            painter.fillRect(area, c.panel)
            return
        painter.setPen(c.text)
        for text, background in self._parts(row, column):
            painter.fillRect(area.left(), top, area.width(), area.height(), background)
            text.draw(painter, area.left() + GAP, top + TIGHT)
            top += text.height + 2 * TIGHT
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, c.border)
        painter.fillRect(area.right(), area.top(), 1, area.height(), c.border)

    def copied(self, rows: range, columns: range) -> str:
        def latest(row: int, column: int) -> str:
            old, new = self._model.sides(row, column)
            return (old or "") if new is None else new

        out = io.StringIO()
        cells = ([latest(row, c) for c in columns] for row in rows if self._model.rows[row])
        csv.writer(out, delimiter="\t", lineterminator="\n").writerows(cells)
        return out.getvalue().removesuffix("\n")

    def showEvent(self, event: QShowEvent) -> None:
        """Scroll to the first changed column, which could otherwise be out of view."""
        super().showEvent(event)
        if not self._shown_before and self._model.rows:
            self._shown_before = True
            self.scrollTo(self._model.index(0, self._model.first_changed_column()))

    def _parts(self, row: int, column: int) -> list[tuple[Wrapped, QColor]]:
        c, (old, new) = colours(), self._model.sides(row, column)
        if old is None or new is None:
            parts = [(old, self._font, c.bad_soft), (new, self._font, c.good_soft)]
        elif self._model.is_recalculated(row, column):
            parts = [
                (old if old != new else None, self._struck, c.accent_soft),
                (new, self._font, c.accent_soft),
            ]
        elif old == new:
            parts = [(new, self._font, c.warn_soft if self._model.is_reformatted(row, column) else c.surface)]
        elif not old:
            parts = [(new, self._font, c.good_strong)]
        else:
            old, new = map(_showing_spaces, _skip_shared_start(old, new))
            parts = [(old, self._struck, c.bad_strong), (new, self._font, c.good_strong)]
        width = self.columnWidth(column) - 2 * GAP
        return [
            (
                Wrapped(ellipsize(text, _MAX_LENGTH), font, width, right=is_figure(text.partition("\n")[0])),
                colour,
            )
            for text, font, colour in parts
            if text is not None
        ]

    def _size_columns(self) -> None:
        metrics, columns = QFontMetrics(self._font), self._model.table.columns
        sample = list(islice(filter(None, self._model.rows), 2000 // max(len(columns), 20)))
        for c, each in enumerate(columns):
            texts = {_heading(each), *(text for row in sample for text in self._model.texts(row, c))}
            widest = max(metrics.horizontalAdvance(visible(text[:60])) for text in texts)
            self.horizontalHeader().blockSignals(True)
            self.setColumnWidth(c, min(widest + 3 * GAP, _MAX_COLUMN_WIDTH))
            self.horizontalHeader().blockSignals(False)


class _TableDiffModel(QAbstractTableModel):
    def __init__(self, excerpt: Excerpt, formulas: bool, parent: QObject) -> None:
        super().__init__(parent)
        self.table, self.rows, self._formulas = excerpt.table, excerpt.rows, formulas

    def texts(self, row: TableRow, column: int) -> tuple[str, str]:
        """A cell before and after, as it is displayed, or more exactly where that would hide a change."""
        cells, is_set = (row.old[column], row.new[column]), column in row.changed

        def text(cell: str) -> str:
            if not isinstance(cell, Formula):
                return shown(cell)
            if self._formulas or cell.result is None:
                return cell
            return f"{shown(cell)}\n{cell}" if is_set else shown(cell)

        old, new = map(text, cells)
        if is_set and old == new:
            old, new = cells if cells[0] != cells[1] else map(_with_kind, cells)
        return old, new

    def is_recalculated(self, row: int, column: int) -> bool:
        """Also true of a formula that only follows the rows that it refers to."""
        entry = self.rows[row]
        if entry is None or column in entry.changed or not isinstance(entry.new[column], Formula):
            return False
        return column in entry.recalculated or (self._formulas and entry.old[column] != entry.new[column])

    def is_reformatted(self, row: int, column: int) -> bool:
        entry = self.rows[row]
        return entry is not None and any(at == column for at, _, _ in entry.reformatted)

    def sides(self, row: int, column: int) -> tuple[str | None, str | None]:
        """A cell before and after, with None where its row or column is missing."""
        if (entry := self.rows[row]) is None:
            return None, None
        statuses = (entry.status, self.table.columns[column].status)
        old, new = self.texts(entry, column)
        return None if "added" in statuses else old, None if "removed" in statuses else new

    def first_changed_column(self) -> int:
        changed = [c for c, each in enumerate(self.table.columns) if each.status != "same"]
        changed += [c for row in self.rows[:20] if row for c in row.changed]
        return min(changed, default=0)

    def rowCount(self, parent: ModelIndex = TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: ModelIndex = TOP) -> int:
        return len(self.table.columns)

    def data(self, index: ModelIndex, role: int = ItemRole.DisplayRole) -> object:
        if role not in (ItemRole.DisplayRole, ItemRole.AccessibleTextRole):
            return None
        old, new = self.sides(index.row(), index.column())
        if old == new:
            return visible(old or "")
        if old is None or new is None:
            phrase = tr("Added: {new}") if old is None else tr("Removed: {old}")
        else:
            phrase = tr("Changed from {old} to {new}")
        return visible(phrase.format(old=old, new=new))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole
    ) -> object:
        across = orientation == Qt.Orientation.Horizontal
        entry = self.table.columns[section] if across else self.rows[section]
        if role in (ItemRole.DisplayRole, ItemRole.AccessibleTextRole, ItemRole.ToolTipRole):
            text = _heading(entry) if isinstance(entry, Column) else _number(entry)
            return tooltip(text) if role == ItemRole.ToolTipRole else text
        if role == ItemRole.TextAlignmentRole and across:
            sample = (self.texts(row, section)[1].partition("\n")[0] for row in self.rows[:5] if row)
            side = Qt.AlignmentFlag.AlignRight if any(map(is_figure, sample)) else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == ItemRole.ForegroundRole:
            c = colours()
            tones = {"added": c.good, "removed": c.bad, "moved": c.accent, "renamed": c.warn}
            return tones.get(entry.status if entry else "", c.muted)
        return None


def _with_kind(cell: str) -> str:
    return tr("{cell} (text)").format(cell=cell) if type(cell) is str else cell


def _heading(each: Column) -> str:
    name = f"{each.old_name} → {each.new_name}" if each.status == "renamed" else each.name
    return _SIGNS.get(each.status, "") + visible_line(ellipsize(name, _MAX_LENGTH))


def _number(row: TableRow | None) -> str:
    if row is None:
        return "⋯"
    if row.moved:
        return f"{row.old_number} → {row.new_number}"
    return _SIGNS.get(row.status, "") + str(row.new_number or row.old_number)


def _skip_shared_start(old: str, new: str) -> tuple[str, str]:
    """A long cell is cut short, and must not lose the part that changed."""
    start = shared_start(old, new) - _MAX_LENGTH // 4
    return (old, new) if start < _MAX_LENGTH // 2 else ("…" + old[start:], "…" + new[start:])


def _showing_spaces(text: str) -> str:
    """Show leading and trailing spaces, so that a cell that was only trimmed looks different."""
    start, end = len(text) - len(text.lstrip(" ")), len(text.rstrip(" "))
    return ("␣" * start + text[start:end]).ljust(len(text), "␣")
