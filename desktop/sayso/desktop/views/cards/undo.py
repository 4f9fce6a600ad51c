"""What an undo or a redo would do, before it does."""

import asyncio

from PySide6.QtCore import Signal

from sayso.core.facade.common import tr
from sayso.core.facade.tasks import changes_in_words
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.file_tree import Root
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.views.cards.card import NO, YES, CardView, ShortcutButton, Warnings
from sayso.desktop.views.changes import ChangesView
from sayso.desktop.views.widgets.controls import Button
from sayso.desktop.views.widgets.layout import STRETCH, clear, row


class UndoCard(CardView):
    closed = Signal()

    def __init__(self, undo: c.Undo, task: LiveTask) -> None:
        super().__init__("", "")
        self._undo, self._task = undo, task
        is_redo = any(
            each.change_id == undo.change_id and each.undoes is not None for each in task.state.applied
        )
        self._verb = tr("Redo") if is_redo else tr("Undo")
        self._jobs = Jobs(self, self.problem.say)
        self.changes: ChangesView | None = None
        self.confirm = ShortcutButton(self._verb, self._confirm, YES, "primary")
        self.retry = Button(tr("Retry"), self._reload)
        self.cancel = ShortcutButton(tr("Cancel"), self.closed.emit, NO)
        self.buttons.addLayout(row(self.confirm, self.retry, self.cancel, STRETCH))
        task.event_received.connect(self._on_event)
        self._reload()

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.ChangesApplied):
            self._reload()  # what was shown may no longer be what would happen

    def _reload(self) -> None:
        self.headline.setText(tr("Looking at the files…"))
        self.confirm.setEnabled(False)
        self.retry.hide()
        self._jobs.cancel()
        self._jobs.start(self._load())

    async def _load(self) -> None:
        reversal, changes = await self._task.preview(self._undo)
        root, effects = await asyncio.to_thread(lambda: (Root(changes).prepared(), changes_in_words(changes)))
        clear(self.body)
        self.body.addWidget(Warnings([e.CardWarning.about(conflict) for conflict in reversal.conflicts]))
        self.retry.setVisible(any(conflict.cause == "in_use" for conflict in reversal.conflicts))
        self.confirm.setEnabled(bool(changes))
        if changes:
            text = tr("{verb}: {effects}").format(verb=self._verb, effects=effects[:1].lower() + effects[1:])
            self.headline.setText(text)
            self.terms.setText(
                tr("Nothing that you changed yourself is overwritten, and this can be taken back too.")
            )
            self.changes = ChangesView(root, self._task.tree, self._task.home, selectable=False)
            self.body.addWidget(self.changes, 1)
        else:
            self.headline.setText(
                tr("Nothing can be taken back") if reversal.conflicts else tr("Nothing to take back")
            )
            self.terms.setText("" if reversal.conflicts else tr("The files are already as they were."))
            self.body.addStretch()

    def _confirm(self) -> None:
        self._task.send(self._undo)
        self.closed.emit()
