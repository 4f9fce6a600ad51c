"""The icon in the formats that Windows and macOS want, drawn from the SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QImageReader

from sayso import resources

_SIDE = 1024


def draw_icon(path: Path) -> Path:
    """The suffix chooses the format: `.ico`, `.icns` or `.png`. The first two hold every usual size."""
    reader = QImageReader(str(resources.FOLDER / "icons" / "sayso.svg"))
    reader.setScaledSize(QSize(_SIDE, _SIDE))
    drawn = reader.read().convertToFormat(QImage.Format.Format_RGBA8888)
    Image.frombytes("RGBA", (_SIDE, _SIDE), bytes(drawn.constBits())).save(path)
    return path
