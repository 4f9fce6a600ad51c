"""An image that shrinks to fit, and is decoded off the window's thread."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import colours


class Picture(QWidget):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName(name)
        self._jobs = Jobs(self, self.setAccessibleDescription)
        self._jobs.start(self._load(path))

    async def _load(self, path: Path) -> None:
        self.image = await asyncio.to_thread(lambda: QImage(str(path)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        size = self.image.size().scaled(
            self.size().boundedTo(self.image.size()), Qt.AspectRatioMode.KeepAspectRatio
        )
        area = QRect(0, 0, size.width() - 1, size.height() - 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self.image)
            painter.setPen(colours().border)
            painter.drawRect(area)
