"""Painting helpers for the file list, the line diff and the table diff."""

import math
from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem, QWidget

from sayso.core.facade.common import HIDDEN, visible
from sayso.desktop.views.code.view import format_range, qt_length, spelled_format

CHECKBOX = 15
"""The side of a checkbox, in pixels."""

_CHECK_STATES = {
    Qt.CheckState.Checked: QStyle.StateFlag.State_On,
    Qt.CheckState.PartiallyChecked: QStyle.StateFlag.State_NoChange,
    Qt.CheckState.Unchecked: QStyle.StateFlag.State_Off,
}


def draw_checkbox(painter: QPainter, view: QWidget, left: int, top: int, state: Qt.CheckState) -> None:
    option = QStyleOptionViewItem()
    option.rect = QRect(left, top, CHECKBOX, CHECKBOX)
    option.state = QStyle.StateFlag.State_Enabled | _CHECK_STATES[state]
    view.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorItemViewItemCheck, option, painter, view)


class Wrapped:
    """Plain text wrapped to a width, with its hidden characters spelled out and some ranges highlighted."""

    def __init__(
        self,
        text: str,
        font: QFont,
        width: int,
        marks: Iterable[range] = (),
        colour: QColor | None = None,
        *,
        right: bool = False,
    ) -> None:
        hidden = {found.start() for found in HIDDEN.finditer(text)}
        shown = [visible(character) if at in hidden else character for at, character in enumerate(text)]
        plain = text.isascii() and not hidden
        places = range(len(text) + 1) if plain else [0, *accumulate(map(qt_length, shown))]
        marked = QTextCharFormat()
        marked.setBackground(colour or QColor())
        formats = [(range(at, at + 1), spelled_format()) for at in hidden] + [
            (mark, marked) for mark in marks
        ]
        self._layout = QTextLayout("".join(shown).replace("\n", "\u2028"), font)
        self._layout.setFormats(
            [format_range(places[at.start], places[at.stop], style) for at, style in formats]
        )
        self.height = self._wrap(QFontMetricsF(font), width, right)

    def draw(self, painter: QPainter, left: int, top: int) -> None:
        self._layout.draw(painter, QPointF(left, top))

    def _wrap(self, metrics: QFontMetricsF, width: int, right: bool) -> int:
        option = QTextOption(Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setFlags(QTextOption.Flag.IncludeTrailingSpaces)
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        option.setTabStopDistance(4 * metrics.horizontalAdvance(" "))
        self._layout.setTextOption(option)
        self._layout.beginLayout()
        height = 0
        while (line := self._layout.createLine()).isValid():
            line.setLineWidth(max(width, 20))
            # A Chinese font is taller than the Latin one beside it, and would shift the baseline.
            line.setPosition(QPointF(0, height + metrics.ascent() - line.ascent()))
            height += math.ceil(metrics.height())
        self._layout.endLayout()
        return height
