"""The Changes tab: the one list of the files that the task has changed, each with its diff and its undo."""

import asyncio
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sayso.core.facade.common import tr
from sayso.core.facade.tasks import changes_in_words
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.file_tree import Root
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.views.changes.view import ChangesView
from sayso.desktop.views.widgets.controls import Button, Choices, Label
from sayso.desktop.views.widgets.layout import STRETCH, clear, column, row
from sayso.desktop.views.widgets.paths import open_folder


class ChangesPane(QWidget):
    """It reads nothing while it is hidden."""

    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task, self._is_stale = task, True
        self.changes: ChangesView | None = None
        self._headline, self._holder = Label(role="title", wrap=True), column()
        self.place = Choices(tr("Which changes"), [tr("In the draft"), tr("In your folder")])
        self.undo_file = Button(tr("Undo this file…"), self._undo_file)
        self.undo_all = Button(tr("Undo all…"), partial(task.undo_wanted.emit, c.Undo()))
        self.review = Button(tr("Review the draft now"), partial(task.send, c.Review()))
        folder = Button(tr("Open the folder"), partial(open_folder, task.workspace), "link")
        buttons = row(self.undo_file, self.undo_all, self.review, STRETCH, folder)
        top = row((self._headline, 1), self.place)
        self.setLayout(column(top, (self._holder, 1), buttons, margins=(0, 12, 0, 0)))
        for part in (self.place, self.undo_file, self.undo_all, self.review):
            part.hide()
        self._jobs = Jobs(self, self._headline.setText)
        self.place.activated.connect(self._reload)
        task.event_received.connect(self._on_event)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._reload()

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.ChangesApplied | e.DraftChanged | e.DraftReplaced):
            self._is_stale = True
            if self.isVisible():
                self._reload()

    def _reload(self) -> None:
        self._is_stale = False
        self._jobs.cancel()
        self._jobs.start(self._load())

    async def _load(self) -> None:
        task = self._task
        applied, drafted = await task.changed_files()
        is_draft = bool(drafted) and not (applied and self.place.currentIndex() == 1)
        changes = drafted if is_draft else applied
        words, root = await asyncio.to_thread(lambda: (changes_in_words(changes), Root(changes).prepared()))
        place = tr("In the draft: {changes}") if is_draft else tr("Altogether: {changes}")
        nothing = tr("No file has been changed.")
        self._headline.setText(place.format(changes=words[0].lower() + words[1:]) if changes else nothing)
        self.place.setVisible(bool(applied and drafted))
        self.review.setVisible(is_draft)
        self.undo_all.setVisible(bool(changes) and not is_draft)
        self.undo_file.setVisible(len(changes) > 1 and not is_draft)
        current = self.changes.current() if self.changes else None
        clear(self._holder)
        self.changes = ChangesView(root, task.tree, task.home, selectable=False) if changes else None
        self._holder.addWidget(self.changes or QWidget())
        if self.changes and current:
            self.changes.show_path(current.path)

    def _undo_file(self) -> None:
        if change := self.changes and self.changes.current():
            self._task.undo_wanted.emit(c.Undo(path=change.path))
