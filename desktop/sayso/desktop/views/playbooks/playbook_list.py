"""The saved playbooks, on the start page."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from sayso.core.facade.common import tr, visible, visible_line
from sayso.desktop.preloading import load_lists, load_schedules
from sayso.desktop.state.app_state import AppState, NewTask
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import TIGHT
from sayso.desktop.views.widgets.controls import Button, Label, tooltip
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row
from sayso.desktop.views.widgets.paths import open_file, pick_file

_MAX_ROWS = 4.5
"""The half row shows that there are more."""


class PlaybookList(QWidget):
    def __init__(
        self, app_state: AppState, choices: Callable[[], NewTask], *, show_hint: bool = True
    ) -> None:
        """With `show_hint`, an empty list explains how to make a playbook."""
        super().__init__()
        self._app_state, self._choices, self._show_hint = app_state, choices, show_hint
        self._paths: list[Path] = []
        self._listed: object = None
        self._pending_delete: Path | None = None
        self.problem = Label(role="banner", tone="bad")
        self._jobs = Jobs(self, lambda text: self.problem.say(visible(text[:400])))
        self.list = QListWidget()
        self.list.setObjectName("playbooks")
        self.list.setAccessibleName(tr("Playbooks"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._box = Frame("box", column(self.list, margins=TIGHT))
        self._hint = Label(
            tr("To do a job again next month, finish it once and choose More, then “Save as a playbook”."),
            "muted",
            wrap=True,
        )
        self._delete = Button(tr("Delete"), self._delete_chosen, "link")
        self._for_chosen = (
            Button(tr("Run…"), lambda: self._with_chosen(self.run), "link"),
            Button(tr("Schedule…"), lambda: self._with_chosen(self.schedule), "link"),
            Button(tr("Show the file"), lambda: self._with_chosen(open_file), "link"),
            self._delete,
        )
        browse = Button(tr("Open a playbook…"), self._browse, "link")
        self._title = Label(tr("PLAYBOOKS"), "section")
        self._head = row(self._title, STRETCH, *self._for_chosen, browse, STRETCH, spacing=TIGHT)
        self.setLayout(column(self._head, self._box, self._hint, self.problem, spacing=TIGHT))
        for part in (self._box, self._hint, self.problem, *self._for_chosen):
            part.hide()
        self.list.itemActivated.connect(lambda: self._with_chosen(self.run))
        self.list.currentRowChanged.connect(self._reset_prompts)

    def showEvent(self, event: QShowEvent) -> None:
        self._jobs.start(self._read())

    def event(self, event: QEvent) -> bool:
        """A file may have been saved or edited while another window was in front."""
        if event.type() == QEvent.Type.WindowActivate and self.isVisible():
            self._jobs.start(self._read())
        return super().event(event)

    def run(self, path: Path) -> None:
        async def show_form() -> None:
            await load_lists()
            from sayso.core.facade.playbooks import repository
            from sayso.desktop.views.playbooks.run_dialog import RunDialog

            playbook = await asyncio.to_thread(repository.load, path)
            RunDialog(self._app_state, playbook, self._choices(), self.window()).show()

        self._reset_prompts()
        self._jobs.start(show_form())

    def schedule(self, path: Path) -> None:
        async def show_card() -> None:
            await load_schedules()
            from sayso.desktop.views.playbooks.schedule_dialog import ScheduleDialog

            (await ScheduleDialog.for_playbook(self._app_state, path, self._choices(), self.window())).show()

        self._reset_prompts()
        self._jobs.start(show_card())

    async def _read(self) -> None:
        await load_lists()
        from sayso.core.facade.playbooks import repository

        valid, broken = await asyncio.to_thread(repository.listing, self._app_state.services.home)
        rows = {path: (f"{each.name}  ·  {each.outline}", each.task) for path, each in valid.items()}
        rows |= {file.path: (f"⚠ {file.path.name}  ·  {file.cause}", file.text) for file in broken}
        if list(rows.items()) == self._listed:
            return
        chosen = self.list.currentRow()
        self._listed, self._paths = list(rows.items()), list(rows)
        self.list.clear()
        for text, about in rows.values():
            QListWidgetItem(visible_line(text[:300]), self.list).setToolTip(tooltip(about))
        self.list.setCurrentRow(min(max(chosen, 0), len(rows) - 1))
        for part in (self._box, *self._for_chosen):
            part.setVisible(bool(rows))
        titled = self._show_hint or bool(rows)
        self._title.setVisible(titled)
        self._head.setStretch(self._head.count() - 1, int(not titled))  # a link that is alone is centred
        self._hint.setVisible(self._show_hint and not rows)
        height = max(self.list.sizeHintForRow(0), 0)
        self.list.setMinimumHeight(height)
        self.list.setMaximumHeight(int(height * min(len(rows), _MAX_ROWS)))

    def _with_chosen(self, act: Callable[[Path], object]) -> None:
        if self.list.currentRow() >= 0:
            act(self._paths[self.list.currentRow()])

    def _browse(self) -> None:
        pick_file(self, tr("Open a playbook"), self.run, kinds=tr("Playbooks (*.toml)"))

    def _reset_prompts(self) -> None:
        self._pending_delete = None
        self._delete.setText(tr("Delete"))
        self.problem.say("")

    def _delete_chosen(self) -> None:
        async def delete(path: Path) -> None:
            await asyncio.to_thread(path.unlink, missing_ok=True)
            await self._read()

        if path := self._pending_delete:
            self._reset_prompts()
            self._jobs.start(delete(path))
        elif self.list.currentRow() >= 0:
            self._pending_delete = self._paths[self.list.currentRow()]
            self._delete.setText(tr("Delete it for good?"))
