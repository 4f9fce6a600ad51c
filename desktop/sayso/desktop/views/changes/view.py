"""The file list above the chosen file's diff: to read, or to choose from and edit on a card."""

import asyncio

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent, QTextBlock
from PySide6.QtWidgets import QSplitter, QWidget

from sayso.core.facade.changes import Change, Marks, Tree, changed_words, line_diff, pair_lines
from sayso.core.facade.common import Home, tr
from sayso.desktop.state.file_tree import Node, Root
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.selection import Selection
from sayso.desktop.state.versions import Versions
from sayso.desktop.theme import GAP, colours
from sayso.desktop.views.changes.detail import Detail
from sayso.desktop.views.changes.files import FileList
from sayso.desktop.views.code import CodeEditor
from sayso.desktop.views.code.view import READ_ONLY, qt_length
from sayso.desktop.views.widgets.controls import ElidedLabel, restyle
from sayso.desktop.views.widgets.layout import Frame, RoundedBox, column, row

_MAX_LIST_SHARE = 0.5


class ChangesView(RoundedBox):
    choice_changed = Signal()

    def __init__(self, root: Root, tree: Tree, home: Home, *, selectable: bool) -> None:
        """`tree` has the other files that a changed page or report may use."""
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        super().__init__(splitter)
        self._root, self._splitter, changes = root, splitter, root.changes
        self._is_fitted = False
        self._current: Change | None = None
        self._selection = Selection(changes, self)
        self._selection.changed.connect(self.choice_changed)
        selection = self._selection if selectable else None
        self._files = FileList(self._root, selection)
        has_contents = any(not (change.source or change.twin) for change in changes)
        is_alone = len(changes) == 1 and has_contents
        self._detail = Detail(Versions(changes, tree, home), selection, alone=is_alone)
        splitter.addWidget(self._files)
        splitter.addWidget(self._detail)
        splitter.setStretchFactor(1, 1)
        self._files.setMinimumHeight(self._files.row_height)
        self._files.setHidden(is_alone)
        self._detail.setHidden(not has_contents)
        self._files.node_chosen.connect(self._show)
        if len(changes) == 1:
            self.show_path(changes[0].path)
        elif changes:
            self._files.choose(self._root.first())

    def choice(self) -> dict[str, bool | list[int]] | None:
        """The `only` of an approval, or None while everything is selected."""
        return self._selection.choice()

    def current(self) -> Change | None:
        """None while a folder is chosen."""
        return self._current

    def show_path(self, path: str) -> None:
        if node := self._root.find(path):
            self._files.choose(node)

    def sizeHint(self) -> QSize:
        return QSize(600, 400)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The list gets the height that it needs, up to its share. After that, the user may drag the line."""
        super().resizeEvent(event)
        if not self._is_fitted and self.isVisible():
            self._is_fitted, height = True, self.height()
            wanted = min(
                self._files.rows_at_first * self._files.row_height + 1, int(height * _MAX_LIST_SHARE)
            )
            self._splitter.setSizes([wanted, height - wanted])

    def showEvent(self, event: QShowEvent) -> None:
        self.resizeEvent(QResizeEvent(self.size(), self.size()))

    def _show(self, node: Node) -> None:
        self._current = node.change
        self._detail.show_node(node)


_MAX_WORD_MARKED = 2000
"""Words are compared in this many changed lines. Later lines are highlighted whole."""

_Changed = dict[int, Marks]
"""The changed words of each changed line, as Qt counts characters."""


class ProposalEditor(RoundedBox):
    def __init__(self, before: str, after: str, name: str) -> None:
        super().__init__(sides := QWidget())
        self.original = _SideEditor(before, name, added=False)
        self.proposed = _SideEditor(after, name, added=True)
        self._blocks: list[line_diff.Block] | None = None
        self._jobs = Jobs(self, lambda _: None)  # unmarked text will do
        self.original.setReadOnly(True)
        self.original.setTextInteractionFlags(READ_ONLY)
        self.original.setAccessibleName(tr("Original text"))
        self.proposed.setAccessibleName(tr("Proposed text"))
        divider = Frame("clear")
        restyle(divider, role="divider")
        left, right = (
            _titled(tr("Original"), self.original),
            _titled(tr("Proposed · type here"), self.proposed),
        )
        sides.setLayout(row((left, 1), divider, (right, 1), spacing=0))
        left.setVisible(bool(before))
        divider.setVisible(bool(before))
        self.setFocusProxy(self.proposed)
        self.proposed.typing_paused.connect(self._compare)
        self.proposed.verticalScrollBar().valueChanged.connect(self._sync_scroll)
        self._compare()

    def text(self) -> str:
        return self.proposed.text()

    def _compare(self) -> None:
        self._jobs.cancel()
        self._jobs.start(self._mark(self.original.shown_text(), self.proposed.shown_text()))

    async def _mark(self, before: str, after: str) -> None:
        first_time = self._blocks is None
        self._blocks, removed, added = await asyncio.to_thread(_differences, before, after)
        self.original.mark(removed)
        self.proposed.mark(added)
        if first_time and self._blocks and not self.proposed.textCursor().position():
            self.proposed.go_to(self._blocks[0].new.start)
        self._sync_scroll()

    def _sync_scroll(self) -> None:
        """Keep the original at the place that the proposed side shows."""
        line = top = self.proposed.firstVisibleBlock().blockNumber()
        for block in self._blocks or ():
            if block.new.start <= top:
                inside = min(block.old.start + top - block.new.start, block.old.stop)
                line = inside if top in block.new else top + block.old.stop - block.new.stop
        self.original.scroll_to(line)


class _SideEditor(CodeEditor):
    def __init__(self, text: str, name: str, *, added: bool) -> None:
        super().__init__(text, name)
        self._added = added
        self.changed: _Changed = {}

    def mark(self, changed: _Changed) -> None:
        self.changed = changed
        self.viewport().update()

    def go_to(self, line: int) -> None:
        cursor = self.textCursor()
        cursor.setPosition(self._block(line).position())
        self.setTextCursor(cursor)
        self.scroll_to(max(line - line_diff.CONTEXT, 0))

    def scroll_to(self, line: int) -> None:
        self.verticalScrollBar().setValue(self._block(line).firstLineNumber())

    def paintEvent(self, event: QPaintEvent) -> None:
        c = colours()
        soft, strong = (c.good_soft, c.good_strong) if self._added else (c.bad_soft, c.bad_strong)
        with QPainter(self.viewport()) as painter:
            for block, area in self.visible_blocks():
                if (marks := self.changed.get(block.blockNumber())) is not None:
                    height = block.layout().boundingRect().height()
                    painter.fillRect(QRectF(0, area.top(), self.viewport().width(), height), soft)
                    for place in _mark_rects(block, marks):
                        painter.fillRect(place.translated(area.topLeft()), strong)
        super().paintEvent(event)

    def _block(self, line: int) -> QTextBlock:
        return self.document().findBlockByNumber(min(line, self.blockCount() - 1))


def _titled(title: str, side: _SideEditor) -> QWidget:
    heading = row(ElidedLabel(title, "muted"), margins=(12, 6, GAP, 6))
    return Frame("clear", column(heading, Frame("rule"), (side, 1), spacing=0))


def _mark_rects(block: QTextBlock, marks: Marks) -> list[QRectF]:
    """Where marked words lie in a block, which may be wrapped."""
    layout, places = block.layout(), []
    for mark in marks:
        start = mark.start
        while start < min(mark.stop, block.length() - 1):
            line = layout.lineForTextPosition(start)
            stop = min(mark.stop, line.textStart() + line.textLength())
            left, right = line.cursorToX(start)[0], line.cursorToX(stop)[0]  # type: ignore[index]
            places.append(QRectF(left, line.y(), right - left, line.height()))
            start = stop
    return places


def _differences(before: str, after: str) -> tuple[list[line_diff.Block], _Changed, _Changed]:
    old, new = before.split("\n") if before else [], after.split("\n")
    blocks = line_diff.blocks(old, new)
    removed: _Changed = {i: [] for block in blocks for i in block.old}
    added: _Changed = {j: [] for block in blocks for j in block.new}
    pairs = (pair for block in blocks for pair in pair_lines(old, new, block))
    for _, (i, j) in zip(range(_MAX_WORD_MARKED), pairs, strict=False):
        if i is not None and j is not None:
            old_marks, new_marks = changed_words(old[i], new[j])
            removed[i], added[j] = _for_qt(old[i], old_marks), _for_qt(new[j], new_marks)
    return blocks, removed, added


def _for_qt(line: str, marks: Marks) -> Marks:
    return [range(qt_length(line[: mark.start]), qt_length(line[: mark.stop])) for mark in marks]
