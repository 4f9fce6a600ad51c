"""The folders whose data stays on this computer."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sayso.core.compare.visible import visible_line
from sayso.core.language import tr
from sayso.desktop.state.desk import Desk
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.views.opening import pick_folder
from sayso.desktop.views.sections import section
from sayso.desktop.views.widgets import Button, ElidedLabel, Frame, Label, clear, column, row


class LocalOnlyFolders(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._problem = desk, Label(role="banner", tone="bad")
        self._jobs, self._rows = Jobs(self, self._problem.say), column(margins=12)
        add = Button(tr("Add a folder…"), lambda: pick_folder(self, partial(self._mark, local_only=True)))
        note = tr("No hosted model, search, site or MCP server gets the data in these folders.")
        listed = Frame("box", self._rows), self._problem
        self.setLayout(section(tr("Local-only folders"), *listed, about=note, actions=[add]))
        self._problem.hide()
        desk.settings_changed.connect(self._refresh)
        self._refresh()

    def _mark(self, folder: Path, *, local_only: bool) -> None:
        self._jobs.start(self._desk.mark_local_only(folder, local_only))

    def _refresh(self) -> None:
        clear(self._rows)
        for folder in self._desk.settings.privacy.local_only:
            remove = Button(tr("Remove"), partial(self._mark, Path(folder), local_only=False), "link")
            remove.setAccessibleName(tr("Stop keeping {folder} local").format(folder=folder))
            self._rows.addLayout(row((ElidedLabel(visible_line(folder)), 1), remove))
        if not self._rows.count():
            self._rows.addWidget(Label(tr("None."), "muted"))
