"""How one step looks."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from sayso.core.agent.plan import Status
from sayso.desktop.theme import Colours, Tone, colours

STEP = Qt.ItemDataRole.UserRole
_LEFT, _RIGHT, _PADDING = 32, 20, 7


@dataclass(frozen=True)
class StepRow:
    step_id: str
    title: str
    status: Status
    note: str
    tone: Tone


def title_area(row: QRect) -> QRect:
    return row.adjusted(_LEFT, _PADDING, -_RIGHT, -_PADDING)


def remove_area(row: QRect) -> QRect:
    return QRect(row.right() - _RIGHT - 2, row.top() + _PADDING - 2, _RIGHT, _RIGHT)


class StepPainter(QStyledItemDelegate):
    def __init__(self, view: QListView) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        width = self._view.viewport().width()
        heights = (
            _height(font, text, width - _LEFT - _RIGHT) for font, text in self._lines(index.data(STEP))
        )
        return QSize(width, sum(heights) + 2 * _PADDING)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        step: StepRow = index.data(STEP)
        c, current = colours(), step.status == "in_progress"
        focused = self._view.hasFocus() and index.row() == self._view.currentIndex().row()
        hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if current or focused or hovered:
            painter.setPen(c.accent if focused else c.accent_border if current else c.hover)
            painter.setBrush(c.surface if current or focused else c.hover)
            painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        _mark(painter, step.status, QPointF(option.rect.left() + 16, option.rect.top() + _PADDING + 8.5), c)
        if hovered or focused:
            painter.setPen(c.muted)
            painter.drawText(remove_area(option.rect), Qt.AlignmentFlag.AlignCenter, "×")
        area = title_area(option.rect)
        for (font, text), colour in zip(self._lines(step), (c.text, c.of(step.tone)), strict=False):
            painter.setFont(font)
            painter.setPen(colour)
            painter.drawText(area.adjusted(0, 0, 0, _PADDING), _flags(font, text, area.width()), text)
            area.setTop(area.top() + _height(font, text, area.width()))
        painter.restore()

    def _lines(self, step: StepRow) -> list[tuple[QFont, str]]:
        title, note = QFont(self._view.font()), QFont(self._view.font())
        title.setWeight(QFont.Weight.DemiBold if step.status == "in_progress" else QFont.Weight.Normal)
        note.setPixelSize(12)
        return [(title, step.title or " "), (note, step.note)] if step.note else [(title, step.title or " ")]


def _flags(font: QFont, text: str, width: int) -> Qt.TextFlag:
    """Break between words, unless one of them is too long for that."""
    needed = QFontMetrics(font).boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, text).width()
    return Qt.TextFlag.TextWordWrap if needed <= width else Qt.TextFlag.TextWrapAnywhere


def _height(font: QFont, text: str, width: int) -> int:
    return QFontMetrics(font).boundingRect(0, 0, width, 0, _flags(font, text, width), text).height() + 2


def _mark(painter: QPainter, status: Status, centre: QPointF, c: Colours) -> None:
    def stroke(*points: tuple[float, float]) -> None:
        painter.drawPolyline([centre + QPointF(x, y) for x, y in points])

    colour = {"not_started": c.faint, "in_progress": c.accent, "failed": c.bad, "blocked": c.bad}.get(
        status, c.good
    )
    painter.setPen(QPen(colour, 2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(colour)
    match status:
        case "not_started":  # a grip, to say that it can be dragged
            painter.drawPoints([centre + QPointF(x, y) for x in (-2, 2) for y in (-4, 0, 4)])
        case "in_progress":
            painter.drawEllipse(centre, 4, 4)
        case "failed":
            stroke((-3.5, -3.5), (3.5, 3.5))
            stroke((-3.5, 3.5), (3.5, -3.5))
        case "blocked":
            stroke((-4, 0), (4, 0))
        case _:
            stroke((-4, 0.5), (-1.5, 3.5), (4, -3.5))
