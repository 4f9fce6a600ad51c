"""What an undo, a redo or a rewind would do, before it does."""

import asyncio

from PySide6.QtCore import Signal

from sayso.core.facade.common import tr, visible
from sayso.core.facade.tasks import changes_in_words
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.file_tree import Root
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.labels import several
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.views.cards.card import NO, YES, CardView, ShortcutButton, Warnings
from sayso.desktop.views.changes import ChangesView
from sayso.desktop.views.widgets.controls import Button
from sayso.desktop.views.widgets.inputs import MessageInput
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
        self.changes = None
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


class RewindCard(UndoCard):
    """An undo of all that came later, with what cannot be undone, and a box for what to say instead."""

    def __init__(self, rewind: c.Rewind, task: LiveTask) -> None:
        super().__init__(c.Undo(), task)
        self._rewind = rewind
        self.message = MessageInput(tr("What should happen instead? Leave it empty to carry on from there."))
        self.buttons.insertWidget(0, self.message)
        self.confirm.rename(tr("Go back"))
        self._verb = tr("Go back")

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.DraftChanged | e.ChangesApplied | e.CallStarted):
            self._reload()

    async def _load(self) -> None:
        moment, draft = await self._task.task.moment(self._rewind), self._task.state.draft
        self._undo = moment.undo
        await super()._load()
        lasting = [e.CardWarning(kind="no_undo", text=text) for text in moment.lasting_in_words]
        self.body.insertWidget(0, Warnings(lasting))
        if self.changes is None:
            self.headline.setText(tr("Go back, with no change to your folder"))
        terms = [tr("The plan and what the model has heard return to that moment. You can come back here.")]
        if later := [d.path for d in draft.deltas if moment.state.draft.by_path.get(d.path) != d]:
            terms.append(tr("The draft loses its later changes to: {paths}").format(paths=several(later, 3)))
        self.terms.setText(visible("\n".join(terms)))
        if moment.message and self.message.document().isEmpty():
            self.message.setPlainText(moment.message.text)
        self.confirm.setEnabled(True)

    def _confirm(self) -> None:
        self._task.send(self._rewind.model_copy(update={"text": self.message.message()}))
        self.closed.emit()
