"""A picture of a page, which shrinks to fit and fades while it is disabled."""

import asyncio
import tempfile
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sayso.core.facade.common import tr
from sayso.desktop.theme import colours

MAX_PIXELS = 50_000_000
_LARGEST_SHOWN = QSize(1600, 1600)
_FORMATS = {b"png", b"jpeg", b"gif", b"bmp", b"webp", b"ico", b"tiff"}
"""Not SVG, whatever the file is called: it is markup, and can refer to other files."""

LoadedImage = tuple[QImage, str]
"""An image and its size in words, or a null image and the reason."""


class PagePicture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName(tr("The page"))

    async def load(self, path: Path) -> None:
        await self.present(await asyncio.to_thread(path.read_bytes))

    async def present(self, picture: bytes) -> None:
        self.image = await asyncio.to_thread(QImage.fromData, picture)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        ratio = self.devicePixelRatioF()
        fitted = self.image.scaled(size * ratio, mode=Qt.TransformationMode.SmoothTransformation)
        area = QRect(0, 0, size.width(), size.height())
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.35)
            painter.drawImage(area, fitted)
            painter.setPen(colours().border)
            painter.drawRect(area.adjusted(0, 0, -1, -1))


def read_picture(data: bytes) -> LoadedImage:
    """Blocks. It reads from a file, because Qt holds the lock of its image plugins while it calls a `QBuffer`
    that Python made, which deadlocks with a window that is loading an icon."""
    with tempfile.TemporaryDirectory(prefix="sayso-picture-") as folder:
        (file := Path(folder, "picture")).write_bytes(data)
        return _read_file(file)


def _read_file(file: Path) -> LoadedImage:
    reader = QImageReader(str(file))
    reader.setAutoTransform(True)
    if reader.format().data() in _FORMATS:
        size = reader.size()
        words = f"{size.width():,} × {size.height():,}"
        if size.width() * size.height() > MAX_PIXELS:
            return QImage(), tr("{size}, too large to show").format(size=words)
        reader.setScaledSize(fitted_size(size, _LARGEST_SHOWN))
        if not (image := reader.read()).isNull():
            return image, words
    return QImage(), tr("not a picture that Sayso can show")


def fitted_size(size: QSize, room: QSize) -> QSize:
    return size.scaled(size.boundedTo(room), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
