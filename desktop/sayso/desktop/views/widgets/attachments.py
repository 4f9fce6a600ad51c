"""The files and folders that go with the next message."""

import asyncio
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QGridLayout, QWidget

from sayso.core.facade.common import Home, SaysoError, tr, visible_line
from sayso.core.facade.start import check_grant
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import GAP, TIGHT
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label, tooltip
from sayso.desktop.views.widgets.layout import Frame, clear, column, row, scrolling

MAX_ATTACHED = 60
_COLUMNS = 3
_ROWS_SHOWN = 3
_CHIP_HEIGHT = 30


def local_paths(data: QMimeData) -> list[Path]:
    """What a drag holds, if it is of files or folders."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Attachments(QWidget):
    """A chip for each attachment. The owner lays out `button`. A forbidden path is refused at once."""

    changed = Signal()

    def __init__(self, home: Home, box: QWidget) -> None:
        super().__init__()
        self._home, self._box = home, box
        self._paths: list[Path] = []
        self.button = Button(tr("Attach…"), self._pick, "link")
        self.button.setAccessibleName(tr("Attach files"))
        self.button.setToolTip(
            tooltip(tr("Let the agent read files. You can also drop files or folders here."))
        )
        self._chips = QGridLayout()
        self._chips.setSpacing(TIGHT)
        self._chips.setContentsMargins(0, 0, 0, 0)
        for place in range(_COLUMNS):
            self._chips.setColumnStretch(place, 1)
        self._area = scrolling(self._chips)
        self._problem = Label(role="banner", tone="bad")
        self._jobs = Jobs(self, self._problem.say)
        self.setLayout(column(self._area, self._problem))
        self._problem.hide()
        self.hide()

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(map(str, self._paths))

    def add(self, paths: Sequence[Path]) -> None:
        wanted = [*dict.fromkeys([*self._paths, *paths])]
        if len(wanted) > MAX_ATTACHED:
            too_many = tr("A message can have {n} attachments. Drop the folder that holds them instead.")
            self._show(self._paths, too_many.format(n=MAX_ATTACHED))
        else:
            self._show(wanted)
            self._jobs.start(self._validate(paths))
        self._box.setFocus()

    def add_picture(self, picture: QImage) -> None:
        """It is saved in the system's temporary folder, since the agent may not read Sayso's own."""

        def save() -> Path:
            file = Path(tempfile.mkdtemp(prefix="sayso-pasted-"), "screenshot.png")
            if not picture.save(str(file)):
                raise SaysoError(tr("The pasted picture could not be saved."))
            return file

        async def attach() -> None:
            self.add([await asyncio.to_thread(save)])

        self._jobs.start(attach())

    def clear(self) -> None:
        self._jobs.cancel()
        self._show([])

    async def _validate(self, paths: Sequence[Path]) -> None:
        for path in paths:
            try:
                await asyncio.to_thread(check_grant, path.parent, str(path), self._home)
            except SaysoError as error:
                self._remove(path, visible_line(str(error)))

    def _pick(self) -> None:
        """Returns at once, since a dialog's own event loop would strand the running tasks."""
        dialog = QFileDialog(self.window(), tr("Attach files"))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(self._picked)
        dialog.show()

    def _picked(self, names: list[str]) -> None:
        self.add([*map(Path, names)])

    def _remove(self, path: Path, problem: str = "") -> None:
        self._box.setFocus()
        self._show([each for each in self._paths if each != path], problem)

    def _show(self, paths: list[Path], problem: str = "") -> None:
        self._paths = paths
        clear(self._chips)
        for index, path in enumerate(paths):
            chip = _Chip(path, partial(self._remove, path))
            self._chips.addWidget(chip, *divmod(index, _COLUMNS))
        rows = min(ceil(len(paths) / _COLUMNS), _ROWS_SHOWN)
        self._area.setFixedHeight(max(rows * (_CHIP_HEIGHT + TIGHT) - TIGHT, 0))
        self._area.setVisible(bool(paths))
        self._problem.say(problem)
        self.setVisible(bool(paths or problem))
        self.changed.emit()


class _Chip(Frame):
    def __init__(self, path: Path, on_remove: Callable[[], object]) -> None:
        super().__init__("box")
        name = visible_line(path.name or str(path))
        label = ElidedLabel(name)
        label.elide = Qt.TextElideMode.ElideMiddle
        label.setToolTip(tooltip(visible_line(str(path))))
        self.remove = Button("×", on_remove, "quiet")
        self.remove.setAccessibleName(tr("Remove {name}").format(name=name))
        self.setLayout(row((label, 1), self.remove, spacing=0, margins=(GAP, 0, 2, 0)))
        self.setFixedHeight(_CHIP_HEIGHT)
