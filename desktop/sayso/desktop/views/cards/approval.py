"""The card that asks the user to approve a call, a plan or a draft."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from sayso.core.facade.common import CallError, tr
from sayso.core.facade.running import card_text
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.statuses import mode_meaning
from sayso.desktop.views.cards.card import EDIT, NO, REHEARSE, YES, CardView, ShortcutButton
from sayso.desktop.views.cards.editors import Editing, start_editing
from sayso.desktop.views.cards.proposal import ProposalView
from sayso.desktop.views.changes.view import ChangesView
from sayso.desktop.views.widgets.controls import Button, Label, tooltip
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import STRETCH, Frame, LayoutItem, row


class ApprovalCard(CardView):
    split_wanted = Signal()
    """The user would rather decide on this call without its companions."""

    def __init__(self, card: e.ApprovalRequested, task: LiveTask) -> None:
        self._terms = card_text.shared_terms(card) if card.companions else card_text.terms(card)
        super().__init__(
            (card_text.shared_headline if card.companions else card_text.headline)(card), self._terms
        )
        self.request, self._task = card, task
        self._jobs = Jobs(self, self.problem.say)
        self._proposal = ProposalView(card, task, self._approve)
        self.editing: Editing | None = None
        self.body.addWidget(self._proposal)

        self.approve = ShortcutButton(_approve_label(card), self._approve, YES, "primary")
        trying = tr("Try on a copy") if card.can_be_tried else tr("Rehearse")
        self.rehearse = ShortcutButton(trying, self._rehearse, REHEARSE)
        self.edit = ShortcutButton(tr("Edit"), lambda: self._jobs.start(self._edit()), EDIT)
        self.reject = ShortcutButton(
            tr("Send back…") if self._is_review else tr("Reject…"), self._ask_reason, NO
        )
        self.reason = LineInput(
            tr("What should be different?") if self._is_review else tr("Why? The model reads this (optional)")
        )
        self.confirm_reject = ShortcutButton(
            tr("Send back") if self._is_review else tr("Reject"), self._reject, NO, "primary"
        )
        self.use_edit = ShortcutButton(tr("Use my edit"), self._use_edit, YES, "primary")
        self.discard = Button(tr("Discard…"), lambda: self._show_bar(self._discarding))
        self.confirm_discard = Button(
            tr("Discard the draft"), partial(task.send, c.DiscardDraft()), "primary"
        )
        self._shown_with_choices: list[QWidget] = []
        self._deciding = self._add_bar(*self._choices(), STRETCH)
        self._rejecting = self._add_bar((self.reason, 1), self.confirm_reject, self._cancel_button())
        self._changing = self._add_bar(self.use_edit, self._cancel_button(), STRETCH)
        self._discarding = self._add_bar(
            (Label(tr("All of these changes will be lost."), wrap=True), 1),
            self.confirm_discard,
            self._cancel_button(),
        )
        self._show_bar(self._deciding)
        for button in (self.rehearse, self.edit, self.discard):
            if button.parent() is None:  # with no owner it would outlive the card, and keep it in memory
                button.setParent(self)
                button.hide()

        self.reason.committed.connect(self._reject)
        self.reason.cancelled.connect(self._go_back)
        self._proposal.choice_changed.connect(self._on_selection_changed)

    @property
    def changes(self) -> ChangesView | None:
        return self._proposal.changes

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Escape goes back. Where that would throw typing away, the first press only leaves the editor."""
        if event.key() != Qt.Key.Key_Escape or event.isAutoRepeat():
            super().keyPressEvent(event)
        elif (
            self.editing
            and self.editing.widget.isAncestorOf(self.focusWidget())
            and not self.editing.untouched()
        ):
            self.use_edit.setFocus()
        else:
            self._go_back()

    @property
    def _is_review(self) -> bool:
        return self.request.tool == e.REVIEW

    def _choices(self) -> list[LayoutItem]:
        if self._is_review:
            return [self.approve, self.reject, self.discard, Button(tr("Not now"), self._reject)]
        if self.request.companions:
            return [self.approve, Button(tr("One at a time"), self.split_wanted.emit), self.reject]
        if (self.request.risk == "sealed" or self.request.can_be_tried) and self.request.effects is None:
            return [self.approve, self.rehearse, self.edit, self.reject]
        state = self._task.state
        if self.request.steps and state.mode != "draft":
            on_a_draft = Button(tr("Approve, and review at the end"), self._approve_on_a_draft)
            on_a_draft.setToolTip(tooltip(mode_meaning("draft")))
            self.buttons.addLayout(row(on_a_draft, STRETCH))
            self._shown_with_choices = [on_a_draft]
        return [self.approve, self.edit, self.reject]

    def _approve_on_a_draft(self) -> None:
        self._task.send(c.SetMode(mode="draft"))
        self._approve()

    def _add_bar(self, *parts: LayoutItem) -> QWidget:
        self.buttons.addWidget(bar := Frame("clear", row(*parts)))
        return bar

    def _cancel_button(self) -> Button:
        return Button(tr("Cancel"), self._go_back)

    def _show_bar(self, bar: QWidget) -> None:
        if self.focusWidget():
            self.setFocus()  # or hiding a focused button would hand the focus to some other button
        for each in (self._deciding, self._rejecting, self._changing, self._discarding):
            each.setVisible(each is bar)
        for each in self._shown_with_choices:
            each.setVisible(bar is self._deciding)

    def _on_selection_changed(self) -> None:
        only = self.changes.choice() if self.changes else None
        changes = self.request.changes or ()
        selected = [change for change in changes if only is None or change.path in only]
        if only is None:
            self.approve.rename(_approve_label(self.request))
        elif len(selected) == len(changes):
            self.approve.rename(tr("Apply ticked parts"))
        else:
            self.approve.rename(tr("Apply {n:,} of {all:,}").format(n=len(selected), all=len(changes)))
        self.approve.setEnabled(bool(selected))
        self.headline.setText(
            card_text.headline(self.request.model_copy(update={"changes": tuple(selected)}))
        )
        if self.request.warnings:
            self._proposal.hide_warnings_for(
                {each.path for each in changes} - {each.path for each in selected}
            )

    def _approve(self, always: c.Scope | None = None, rules: tuple[str, ...] | None = None) -> None:
        only = self.changes.choice() if self.changes else None
        approval = c.Approve(
            request_id=self.request.request_id,
            only=only,
            always=always,
            rules=rules,
            permits=self._proposal.permits,
            companions=bool(self.request.companions),
        )
        self._task.send(approval)

    def _rehearse(self) -> None:
        self._task.send(c.Rehearse(request_id=self.request.request_id))

    def _ask_reason(self) -> None:
        self._show_bar(self._rejecting)
        self.reason.setFocus()

    def _reject(self) -> None:
        reason = self.reason.text().strip() if self.reason.isVisible() else ""
        self._task.send(c.Reject(request_id=self.request.request_id, reason=reason or None))

    async def _edit(self) -> None:
        self._show_bar(self._changing)
        self.editing = await start_editing(self.request, self._task)
        self._proposal.hide()
        self.body.addWidget(self.editing.widget, 1)
        self.terms.setText(self.editing.hint)
        self.editing.focus.setFocus()
        self.editing.changed.connect(self._on_edit_changed)
        self._on_edit_changed()

    def _on_edit_changed(self) -> None:
        """With nothing changed the button approves, so it must say so."""
        untouched = self.editing and self.editing.untouched()
        self.use_edit.rename(self.approve.label.text() if untouched else tr("Use my edit"))

    def _use_edit(self) -> None:
        if self.editing is None:
            return
        try:
            arguments = self.editing.arguments()
        except CallError as error:
            self.problem.say(str(error))
            return
        if self.editing.untouched():
            self._go_back()
            self.approve.click()
        else:
            self._task.send(c.Edit(request_id=self.request.request_id, arguments=arguments))

    def _go_back(self) -> None:
        self._jobs.cancel()
        self._show_bar(self._deciding)
        if self.editing:
            self.editing.widget.hide()
            self.editing.widget.deleteLater()
            self.editing = None
        self._proposal.show()
        self.terms.setText(self._terms)
        self.problem.say("")


def _approve_label(card: e.ApprovalRequested) -> str:
    if any(w.kind == "conflict" and (w.passing or card.changes is None) for w in card.warnings):
        return tr("Retry")
    if card.companions:
        return tr("Approve all {n}").format(n=len(card.companions) + 1)
    if card.changes is None:
        return tr("Approve") if card.steps is None else tr("Approve the plan")
    if card.held_back:
        return tr("Apply anyway")
    return tr("Apply") if card.changes else tr("Accept")
