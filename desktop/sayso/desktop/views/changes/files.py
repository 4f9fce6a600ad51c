"""The list of changed files, with a checkbox for each file and folder."""

from typing import cast

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from sayso.core.facade.common import tr, visible_line
from sayso.desktop.state.file_tree import Moves, Node
from sayso.desktop.state.selection import Selection
from sayso.desktop.theme import GAP, colours
from sayso.desktop.views.changes.painting import CHECKBOX, draw_checkbox
from sayso.desktop.views.widgets.controls import tooltip
from sayso.desktop.views.widgets.grid import TOP, ItemRole, ModelIndex

_LINE_HEIGHT, _PADDING = 18, 6
_MAX_ON_ONE_LINE = 66
"""In bytes of UTF-8, which is near enough to width. If any row needs more, every row gets two lines."""
_MAX_MEASURED = 200
_EDGE = 10
_INDENT = 16
_MAX_INDENT_DEPTH = 4


class FileList(QTreeView):
    """Space toggles a row. A click on a folder, or the Right key, opens it."""

    node_chosen = Signal(Node)

    def __init__(self, root: Node, selection: Selection | None) -> None:
        super().__init__()
        self._selection = selection
        self._model = _FileTreeModel(root, selection, self)
        self.setFont(QApplication.font())  # Windows has a smaller one for lists.
        self.setAccessibleName(tr("Changed files"))
        self.setModel(self._model)
        pairs = (c.path + (c.source or c.twin or "") for c in root.changes[:_MAX_MEASURED])
        self._has_two_lines = any(len(pair.encode(errors="replace")) > _MAX_ON_ONE_LINE for pair in pairs)
        self.row_height = _LINE_HEIGHT * (1 + self._has_two_lines) + 2 * _PADDING
        self.setItemDelegate(_RowSize(self))
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(0)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if selection:
            self.setAccessibleDescription(tr("Space ticks a file or folder."))
            selection.changed.connect(self.viewport().update)

        self.rows_at_first = len(root.children)
        for node in root.children:
            if isinstance(node, Moves):
                self.expand(self._model.index_of(node))
                self.rows_at_first += len(node.children)

    def choose(self, node: Node) -> None:
        self.setCurrentIndex(index := self._model.index_of(node))
        self.scrollTo(index)

    def currentChanged(self, current: ModelIndex, previous: ModelIndex) -> None:
        super().currentChanged(current, previous)
        if current.isValid():
            self.node_chosen.emit(self._model.node(current))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        if event.button() != Qt.MouseButton.LeftButton or not (index := self.indexAt(place)).isValid():
            return
        self.setCurrentIndex(index)
        if self._selection and place.x() < _left_edge(self._model.node(index)) + CHECKBOX + GAP:
            self._toggle(index)
        else:
            self.setExpanded(index, not self.isExpanded(index))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        c, node = colours(), self._model.node(index)
        area = QRect(0, option.rect.top(), self.viewport().width(), option.rect.height())
        state = self._selection.state(node.paths) if self._selection else Qt.CheckState.Checked
        painter.save()
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, c.hover)
        if index == self.currentIndex():
            painter.fillRect(area, c.accent_soft)
            if self.hasFocus():
                painter.fillRect(area.left(), area.top(), 2, area.height(), c.accent)
        text = area.adjusted(_left_edge(node), _PADDING, -GAP, -_PADDING)
        if self._selection:
            draw_checkbox(painter, self, text.left(), text.top() + 2, state)
            text.setLeft(text.left() + CHECKBOX + GAP)
        if not node.change:
            self._draw_arrow(painter, text.topRight() + QPoint(-5, 9), opened=self.isExpanded(index))
            text.setRight(text.right() - 14)
        painter.setOpacity(0.55 if state == Qt.CheckState.Unchecked else 1)
        self._draw_words(painter, text, node, state)
        painter.restore()

    def _draw_words(self, painter: QPainter, area: QRect, node: Node, state: Qt.CheckState) -> None:
        """A name and what becomes of it, side by side or one under the other."""
        c, strong, plain = colours(), QFont(self.font()), QFont(self.font())
        strong.setWeight(QFont.Weight.DemiBold)
        if source := node.change and node.change.source:
            parts = (visible_line(source), plain, c.text), (f"→  {node.title}", strong, c.text)
        else:
            strong.setStrikeOut(node.change is not None and node.change.kind == "delete")
            parts = (
                (node.title, strong, c.text),
                (_caption(node, state), plain, c.bad if node.deletes else c.muted),
            )
        first, second = (QFontMetrics(font).horizontalAdvance(words) + 12 for words, font, _ in parts)
        column = min(
            max(first, area.width() * 2 // 5 if source else 0), max(area.width() - second, area.width() // 2)
        )
        places = QRect(area), QRect(area)
        if self._has_two_lines:
            places[1].setTop(area.top() + _LINE_HEIGHT)
        else:
            places[0].setWidth(column - 10)
            places[1].setLeft(area.left() + column)
        for (words, font, colour), place in zip(parts, places, strict=True):
            painter.setFont(font)
            painter.setPen(colour)
            place.setHeight(_LINE_HEIGHT)
            words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideMiddle, place.width())
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, words)

    def _draw_arrow(self, painter: QPainter, centre: QPoint, *, opened: bool) -> None:
        corners = [(-4, -2), (0, 2), (4, -2)] if opened else [(-2, -4), (2, 0), (-2, 4)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colours().muted)
        painter.drawPolyline([centre + QPoint(x, y) for x, y in corners])

    def _toggle(self, index: ModelIndex) -> None:
        if self._selection:
            self._selection.toggle(self._model.node(index).paths)
            self._model.dataChanged.emit(index, index, [ItemRole.CheckStateRole])


class _RowSize(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(0, cast(FileList, self.parent()).row_height)


class _FileTreeModel(QAbstractItemModel):
    def __init__(self, root: Node, selection: Selection | None, parent: QObject) -> None:
        super().__init__(parent)
        self._root = root
        self._selection = selection

    def node(self, index: ModelIndex) -> Node:
        node: Node = index.internalPointer() or self._root
        return node

    def index_of(self, node: Node | None) -> QModelIndex:
        return QModelIndex() if node is None or node is self._root else self.createIndex(node.row, 0, node)

    def index(self, row: int, column: int, parent: ModelIndex = TOP) -> QModelIndex:
        children = self.node(parent).children
        return self.createIndex(row, 0, children[row]) if 0 <= row < len(children) else QModelIndex()

    def parent(self, child: ModelIndex) -> QModelIndex:  # type: ignore[override]
        return self.index_of(self.node(child).parent)

    def hasChildren(self, parent: ModelIndex = TOP) -> bool:
        return self.node(parent).folder is not None

    def rowCount(self, parent: ModelIndex = TOP) -> int:
        return len(self.node(parent).children)

    def columnCount(self, parent: ModelIndex = TOP) -> int:
        return 1

    def data(self, index: ModelIndex, role: int = ItemRole.DisplayRole) -> object:
        node = self.node(index)
        if role == ItemRole.DisplayRole:
            return node.title
        if role == ItemRole.AccessibleDescriptionRole:
            return node.summary
        if role == ItemRole.ToolTipRole:
            return tooltip(f"{visible_line(node.change.path) if node.change else node.title}\n{node.summary}")
        if role == ItemRole.CheckStateRole and self._selection:
            return self._selection.state(node.paths)
        return None


def _left_edge(node: Node) -> int:
    depth = 0
    while node.parent and node.parent.parent:
        node, depth = node.parent, depth + 1
    return _EDGE + _INDENT * min(depth, _MAX_INDENT_DEPTH)


def _caption(node: Node, state: Qt.CheckState) -> str:
    if state == Qt.CheckState.Unchecked:
        return tr("Left out")
    if node.change and state == Qt.CheckState.PartiallyChecked:
        return node.summary + " · " + tr("in part")
    return node.summary
