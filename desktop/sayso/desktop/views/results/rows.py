"""A list of things that can be opened, each with a word about it on the right."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from sayso.core.compare.visible import visible_line
from sayso.desktop.theme import Tone, colours
from sayso.desktop.views.changes.painting import Index, Role
from sayso.desktop.views.widgets import tooltip

MOST_ROWS = 2000


class Row(NamedTuple):
    key: str
    text: str
    note: str
    tone: Tone | None = None
    """Without one, the note is a link that opens the row."""


class Rows(QTreeWidget):
    opened = Signal(object)
    moved = Signal(object)
    """The user went to the row with this key."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._rows: Sequence[Row] = ()
        self._filling = False
        self.setAccessibleName(name)
        self.setProperty("role", "rows")
        self.setColumnCount(2)
        self.setItemDelegateForColumn(1, _Note(self))
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemSelectionChanged.connect(self._move)
        self.itemClicked.connect(self._click)
        self.itemDoubleClicked.connect(self._double_click)

    def fill(self, rows: Sequence[Row], current: str | None = None) -> None:
        self._filling = True
        if (rows := rows[:MOST_ROWS]) != self._rows:
            self._rows = rows
            self.clear()
            self.addTopLevelItems([_item(row) for row in rows])
        if found := [at for at, row in enumerate(rows) if row.key == current]:
            self.setCurrentIndex(self.model().index(found[0], 0))
        self._filling = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.currentIndex().isValid() and not event.isAutoRepeat():
            self.opened.emit(self._rows[self.currentIndex().row()].key)

    def _row(self, item: QTreeWidgetItem) -> Row:
        return self._rows[self.indexOfTopLevelItem(item)]

    def _move(self) -> None:
        if not self._filling and (items := self.selectedItems()):
            self.moved.emit(self._row(items[0]).key)

    def _click(self, item: QTreeWidgetItem, column: int) -> None:
        self.moved.emit(self._row(item).key)  # it may have been selected already, but not by the user
        if column == 1 and self._row(item).tone is None:
            self.opened.emit(self._row(item).key)

    def _double_click(self, item: QTreeWidgetItem, column: int) -> None:
        if column == 0:
            self.opened.emit(self._row(item).key)


class _Note(QStyledItemDelegate):
    """Keeps its colour in a selected row too."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        tone, palette = index.data(Role.UserRole), option.palette
        for role in (QPalette.ColorRole.Text, QPalette.ColorRole.HighlightedText):
            palette.setColor(role, colours().of(tone) if tone else colours().accent)
        option.palette = palette


def _item(row: Row) -> QTreeWidgetItem:
    item = QTreeWidgetItem([visible_line(row.text[:500]), visible_line(row.note)])
    item.setToolTip(0, tooltip(visible_line(row.key)))
    item.setData(1, Role.UserRole, row.tone)
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item
