"""A picture that scrolls, at the pane's width or at its own."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea


class Canvas(QAbstractScrollArea):
    def __init__(self, image: QImage, name: str) -> None:
        super().__init__()
        self.image, self._fitted = image, True
        self.setAccessibleName(name)
        self.setProperty("role", "readable")

    def fit(self, fitted: bool) -> None:
        bar, before = self.verticalScrollBar(), self._scale()
        top, self._fitted = bar.value(), fitted
        self._measure()
        bar.setValue(round(top * self._scale() / before))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Scales only what is in view. A painter's own scaling would make small text ragged."""
        scale, room = self._scale(), self.viewport().size()
        left, top = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        seen = QRectF(left / scale, top / scale, room.width() / scale, room.height() / scale).toAlignedRect()
        part = self.image.copy(seen.intersected(self.image.rect()))
        size = (part.size() * scale).expandedTo(QSize(1, 1))
        part = part.scaled(size * self.devicePixelRatio(), mode=Qt.TransformationMode.SmoothTransformation)
        with QPainter(self.viewport()) as painter:
            indent = max(room.width() - size.width(), 0) // 2
            painter.drawImage(QRectF(indent, 0, size.width(), size.height()), part)

    def _scale(self) -> float:
        # Room is always left for the bar, or its coming would change the height that decides on it.
        room = self.contentsRect().width() - self.verticalScrollBar().sizeHint().width()
        return min(max(room, 1) / self.image.width(), 1) if self._fitted else 1

    def _measure(self) -> None:
        size, room = self.image.size() * self._scale(), self.viewport().size()
        for bar, whole, shown in (
            (self.horizontalScrollBar(), size.width(), room.width()),
            (self.verticalScrollBar(), size.height(), room.height()),
        ):
            bar.setRange(0, max(whole - shown, 0))
            bar.setPageStep(shown)
            bar.setSingleStep(30)
