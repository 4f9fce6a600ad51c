"""A source as the task read it."""

import asyncio
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from sayso.core.facade.common import tr, visible, visible_line
from sayso.core.facade.previews import is_web
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import MARGIN
from sayso.desktop.views.widgets.controls import Button, ElidedLabel
from sayso.desktop.views.widgets.dialog import Dialog, size_within_screen
from sayso.desktop.views.widgets.layout import STRETCH, column, row

_PIECE = 20_000


def about(source: e.WebSource) -> str:
    """Its title, and when it was published and read."""
    parts = [source.title[:200] or source.url[:200]]
    if source.published:
        parts.append(tr("published {date}").format(date=source.published))
    if source.read_at:
        parts.append(
            tr("read {time}").format(time=f"{datetime.fromtimestamp(source.read_at):%Y-%m-%d %H:%M}")
        )
    return visible_line(" · ".join(parts))


class SavedText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName(tr("The saved copy"))
        self._jobs = Jobs(self, self.setPlainText)

    def show_copies(self, copies: Iterable[str], passage: str = "") -> None:
        """It opens at `passage`, if that is there. A source that was read in parts has several copies."""
        self._jobs.cancel()
        self.clear()
        self._jobs.start(self._load([*copies], passage))

    async def _load(self, copies: list[str], passage: str) -> None:
        text = await asyncio.to_thread(
            lambda: visible("\n\n* * *\n\n".join(Path(c).read_text("utf-8") for c in copies))
        )
        cursor = self.textCursor()
        for start in range(0, len(text), _PIECE):
            cursor.insertText(text[start : start + _PIECE])
            await asyncio.sleep(0)
        self.moveCursor(cursor.MoveOperation.Start)
        line = passage.rpartition("\n")[2]
        if line and (self.find(line) or self.find(line[:25])):
            self.centerCursor()


class SavedCopy(Dialog):
    def __init__(
        self, parent: QWidget, source: e.WebSource, copies: Iterable[str], passage: str = ""
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("The saved copy"))
        self.text = SavedText()
        live = Button(tr("Open the page as it is now"), partial(QDesktopServices.openUrl, QUrl(source.url)))
        address = ElidedLabel(visible_line(source.url[:500]), "muted")
        foot = row(STRETCH, live, Button(tr("Close"), self.close))
        self.setLayout(column(ElidedLabel(about(source)), address, (self.text, 1), foot, margins=MARGIN))
        live.setVisible(is_web(source.url))
        size_within_screen(self, 760, 620)
        self.text.show_copies(copies, passage)
