"""How one step looks."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from sayso.core.facade.tasks import StepStatus
from sayso.desktop.state.statuses import StatusLabel
from sayso.desktop.theme import Colours, colours

STEP = Qt.ItemDataRole.UserRole
_LEFT, _RIGHT, _PADDING = 32, 20, 7


@dataclass(frozen=True)
class StepRow:
    step_id: str
    title: str
    status: StepStatus
    notes: tuple[StatusLabel, ...] = ()
    task_ended: bool = False
    room: int = 0
    """The height that is kept free below it, for a form."""

    @property
    def is_current(self) -> bool:
        return self.status == "in_progress" and not self.task_ended


def title_area(row: QRect) -> QRect:
    return row.adjusted(_LEFT, _PADDING, -_RIGHT, -_PADDING)


def remove_area(row: QRect) -> QRect:
    return QRect(row.right() - _RIGHT - 2, row.top() + _PADDING - 2, _RIGHT, _RIGHT)


def check_area(row: QRect) -> QRect:
    return remove_area(row).translated(-_RIGHT, 0)


class StepPainter(QStyledItemDelegate):
    def __init__(self, view: QListView) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        step, width = index.data(STEP), self._view.viewport().width()
        heights = (_height(font, text, width - _LEFT - _RIGHT) for font, text, _ in self._lines(step))
        return QSize(width, sum(heights) + 2 * _PADDING + step.room)

    def notes_area(self, step: StepRow, row: QRect) -> QRect:
        area, (font, title, _) = title_area(row), self._lines(step)[0]
        return area.adjusted(0, _height(font, title, area.width()), 0, -step.room)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        step: StepRow = index.data(STEP)
        c, current = colours(), step.is_current
        focused = self._view.hasFocus() and index.row() == self._view.currentIndex().row()
        hovered = bool(option.state & QStyle.StateFlag.State_MouseOver) and not step.room
        background = c.surface if current or focused else c.hover
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if current or focused or hovered:
            border = c.accent_border if current else c.hover
            painter.setPen(c.accent if focused else border)
            painter.setBrush(background)
            painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5 - step.room), 8, 8)
        _draw_status(painter, step, QPointF(option.rect.left() + 16, option.rect.top() + _PADDING + 8.5), c)
        area = title_area(option.rect)
        for font, text, colour in self._lines(step):
            painter.setFont(font)
            painter.setPen(colour)
            painter.drawText(area.adjusted(0, 0, 0, _PADDING), _flags(font, text, area.width()), text)
            area.setTop(area.top() + _height(font, text, area.width()))
        if hovered:
            painter.fillRect(check_area(option.rect), background)
            _draw_check_icon(painter, QRectF(check_area(option.rect)).center(), c.muted)
        if hovered or focused:
            painter.setFont(self._view.font())
            painter.setPen(c.muted)
            painter.drawText(remove_area(option.rect), Qt.AlignmentFlag.AlignCenter, "×")
        painter.restore()

    def _lines(self, step: StepRow) -> list[tuple[QFont, str, QColor]]:
        title, note = QFont(self._view.font()), QFont(self._view.font())
        title.setWeight(QFont.Weight.DemiBold if step.is_current else QFont.Weight.Normal)
        note.setPixelSize(12)
        c = colours()
        return [(title, step.title or " ", c.text), *((note, text, c.of(tone)) for text, tone in step.notes)]


def _flags(font: QFont, text: str, width: int) -> Qt.TextFlag:
    """Break between words, unless one of them is too long for that."""
    needed = QFontMetrics(font).boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, text).width()
    return Qt.TextFlag.TextWordWrap if needed <= width else Qt.TextFlag.TextWrapAnywhere


def _height(font: QFont, text: str, width: int) -> int:
    return QFontMetrics(font).boundingRect(0, 0, width, 0, _flags(font, text, width), text).height() + 2


def _draw_check_icon(painter: QPainter, centre: QPointF, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(-5.5, -5.5, 11, 11).translated(centre), 2, 2)
    painter.drawPolyline([centre + QPointF(x, y) for x, y in ((-3, 0), (-1, 2.5), (3, -2.5))])


def _draw_status(painter: QPainter, step: StepRow, centre: QPointF, c: Colours) -> None:
    def stroke(*points: tuple[float, float]) -> None:
        painter.drawPolyline([centre + QPointF(x, y) for x, y in points])

    shape = "unfinished" if step.task_ended and step.status in ("not_started", "in_progress") else step.status
    colour = {
        "not_started": c.faint,
        "in_progress": c.accent,
        "unfinished": c.warn,
        "completed": c.muted,
        "verified": c.good,
    }.get(shape, c.bad)
    painter.setPen(QPen(colour, 2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(colour)
    match shape:
        case "not_started":  # a grip, to say that it can be dragged
            painter.drawPoints([centre + QPointF(x, y) for x in (-2, 2) for y in (-4, 0, 4)])
        case "in_progress":
            painter.drawEllipse(centre, 4, 4)
        case "unfinished":
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(centre, 4, 4)
        case "failed":
            stroke((-3.5, -3.5), (3.5, 3.5))
            stroke((-3.5, 3.5), (3.5, -3.5))
        case "blocked":
            stroke((-4, 0), (4, 0))
        case _:
            stroke((-4, 0.5), (-1.5, 3.5), (4, -3.5))
