"""A table view for any number of rows that wrap. Only those on screen are ever measured."""

import re

from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QAction, QFont, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from sayso.core.facade.common import tr
from sayso.desktop.theme import colours

ModelIndex = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
TOP = QModelIndex()


class Grid(QTableView):
    """A subclass draws, measures and copies its cells."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._fitting = False
        self.setAccessibleName(name)
        self.setItemDelegate(_Delegate(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(20)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(20)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalScrollBar().valueChanged.connect(self.fit_rows)
        self.horizontalScrollBar().valueChanged.connect(self.fit_rows)
        self.horizontalHeader().sectionResized.connect(self.fit_rows)
        copy = QAction(tr("Copy"), self)
        copy.triggered.connect(self._copy)
        self.addAction(copy)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def draw_cell(self, painter: QPainter, area: QRect, row: int, column: int) -> None:
        raise NotImplementedError

    def measure_row(self, row: int) -> int:
        raise NotImplementedError

    def copied(self, rows: range, columns: range) -> str:
        raise NotImplementedError

    def setModel(self, model: QAbstractItemModel | None) -> None:
        super().setModel(model)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # Or it would ask about every selected row each time that it is painted.
            header.setSelectionModel(QItemSelectionModel(self.model(), header))
            header.setSectionsClickable(False)

    def fit_rows(self) -> None:
        if self._fitting or not self.model().rowCount():
            return
        self._fitting = True
        bar = self.verticalScrollBar()
        at_end = 0 < bar.value() == bar.maximum()
        rows = range(self.model().rowCount())
        first = max(self.rowAt(0), 0)
        room = self.viewport().height() - (0 if at_end else self.rowViewportPosition(first))
        for row in reversed(rows) if at_end else rows[first:]:
            self.setRowHeight(row, height := self.measure_row(row))
            room -= height
            if room < 0:
                break
        self.updateGeometries()
        if at_end:
            bar.setValue(bar.maximum())
        self._fitting = False

    def scrollTo(
        self, index: ModelIndex, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        super().scrollTo(index, hint)
        super().scrollTo(index, hint)  # the rows that came into view may have grown

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_rows()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """A stray letter must not start a search through every row."""

    def _copy(self) -> None:
        if not (selection := self.selectionModel().selection()).isEmpty():
            parts = [selection.at(at) for at in range(selection.count())]
            rows = range(min(part.top() for part in parts), max(part.bottom() for part in parts) + 1)
            columns = range(min(part.left() for part in parts), max(part.right() for part in parts) + 1)
            QGuiApplication.clipboard().setText(self.copied(rows, columns))


class _Delegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        grid = self.parent()
        assert isinstance(grid, Grid)
        painter.save()
        painter.setClipRect(option.rect)
        painter.fillRect(option.rect, colours().surface)  # over the style's own, much darker, selection
        grid.draw_cell(painter, option.rect, index.row(), index.column())
        painter.setOpacity(0.14)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours().accent)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setOpacity(1)
            painter.setPen(colours().accent)
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(240, 20)


def small(font: QFont) -> QFont:
    smaller = QFont(font)
    smaller.setPixelSize(12)
    return smaller


def is_figure(text: str) -> bool:
    """Whether a cell is set to the right, as numbers are."""
    return bool(re.fullmatch(r"[-+]?[$¥￥€£]?\s?\d[\d,.]*\s?[%元€]?", text))
