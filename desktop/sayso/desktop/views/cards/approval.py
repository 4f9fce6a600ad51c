"""A call, a plan or a draft that waits: effects in plain words, then the call, then the diff."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.agent.plan import Step
from sayso.core.approval import summary
from sayso.core.compare.visible import visible
from sayso.core.errors import CallError
from sayso.core.language import tr
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import MARGIN, TIGHT
from sayso.desktop.views.cards.call_box import CallBox
from sayso.desktop.views.cards.card import EDIT, NO, REHEARSE, YES, Card, ChordButton, Warnings
from sayso.desktop.views.cards.editors import Editing, start_editing
from sayso.desktop.views.changes import ChangesView
from sayso.desktop.views.inputs import LineInput
from sayso.desktop.views.picture import Picture
from sayso.desktop.views.widgets import STRETCH, Button, Frame, Label, Part, column, row, scrolling


class ApprovalCard(Card):
    def __init__(self, card: e.ApprovalRequested, task: LiveTask) -> None:
        super().__init__(summary.headline(card), summary.terms(card))
        self.request, self._task = card, task
        self._jobs = Jobs(self, self.problem.say)
        self.changes = ChangesView(card.changes, task.contents, tickable=True) if card.changes else None
        self.editing: Editing | None = None
        self.permits: dict[str, QCheckBox] = {}
        self._proposal = Frame("clear", column(*self._parts()))
        self.body.addWidget(self._proposal)

        self.approve = ChordButton("", self._approve, YES, "primary")
        self.rehearse = ChordButton(tr("Rehearse"), self._rehearse, REHEARSE)
        self.edit = ChordButton(tr("Edit"), lambda: self._jobs.start(self._edit()), EDIT)
        self.reject = ChordButton(tr("Send back…") if self._is_review else tr("Reject…"), self._ask_why, NO)
        self.reason = LineInput(
            tr("What should be different?") if self._is_review else tr("Why? The model reads this (optional)")
        )
        self.confirm_reject = ChordButton(
            tr("Send back") if self._is_review else tr("Reject"), self._reject, NO, "primary"
        )
        self.use_edit = ChordButton(tr("Use my edit"), self._use_edit, YES, "primary")
        self.discard = Button(tr("Discard…"), lambda: self._offer(self._discarding))
        self.confirm_discard = Button(
            tr("Discard the draft"), partial(task.send, c.DiscardDraft()), "primary"
        )
        self._deciding = self._bar_of(*self._choices(), STRETCH)
        self._rejecting = self._bar_of((self.reason, 1), self.confirm_reject, self._way_back())
        self._changing = self._bar_of(self.use_edit, self._way_back(), STRETCH)
        self._discarding = self._bar_of(
            (Label(tr("All of these changes will be lost."), wrap=True), 1),
            self.confirm_discard,
            self._way_back(),
        )
        self._offer(self._deciding)

        self.reason.committed.connect(self._reject)
        self.reason.cancelled.connect(self._go_back)
        if self.changes:
            self.changes.choice_changed.connect(self._name_approval)
        self._name_approval()

    @property
    def _is_review(self) -> bool:
        return self.request.tool == e.REVIEW

    def _parts(self) -> list[Part]:
        card, parts = self.request, list[Part]()
        if card.changes is None and (purpose := card.arguments.get("purpose")):
            claim = tr("The model says: “{purpose}”").format(purpose=visible(str(purpose)[:600]))
            parts.append(Label(claim, "banner"))
        parts.append(Warnings(card.warnings))
        if card.steps is not None:
            return [*parts, (_proposed_plan(card.steps), 1)]
        if not self._is_review:
            parts.append(CallBox(card, self._task.state.plan))
        if card.rules and card.changes is None:
            parts.append(row(self._always(), STRETCH))
        if card.changes is None:
            parts += (row(self._permitting(offer), STRETCH) for offer in card.offers)
            if card.presentation and card.presentation.picture:
                self._jobs.start((picture := Picture()).load(Path(card.presentation.picture)))
                return [*parts, (picture, 1)]
        return [*parts, (self.changes, 1) if self.changes else STRETCH]

    def _choices(self) -> list[Part]:
        if self._is_review:
            return [self.approve, self.reject, self.discard, Button(tr("Not now"), self._reject)]
        rehearsable = self.request.risk == "sealed" and self.request.effects is None
        return [self.approve, *([self.rehearse] if rehearsable else []), self.edit, self.reject]

    def _always(self) -> Button:
        self.always = Button(tr("Always allow…"), role="quiet")
        menu = QMenu(self.always)
        for line in (
            tr("Run without asking, commands that begin with:"),
            *(f"    {rule}" for rule in self.request.rules),
        ):
            menu.addAction(visible(line).replace("&", "&&").replace("\t", " ")).setEnabled(False)
        menu.addSeparator()
        scopes: dict[c.Scope, str] = {
            "task": tr("Approve, and allow in this task"),
            "folder": tr("Approve, and allow in this folder"),
            "everywhere": tr("Approve, and allow everywhere"),
        }
        for scope, text in scopes.items():
            menu.addAction(text, partial(self._approve, scope))
        self.always.clicked.connect(
            lambda: menu.popup(self.always.mapToGlobal(self.always.rect().bottomLeft()))
        )
        return self.always

    def _permitting(self, offer: e.Permit) -> QCheckBox:
        box = self.permits[offer.key] = QCheckBox(
            tr("For this task, also allow: {what}").format(what=visible(offer.text).replace("&", "&&"))
        )
        return box

    def _bar_of(self, *parts: Part) -> QWidget:
        self.buttons.addWidget(bar := Frame("clear", row(*parts)))
        return bar

    def _way_back(self) -> Button:
        return Button(tr("Cancel"), self._go_back)

    def _offer(self, bar: QWidget) -> None:
        if self.focusWidget():
            self.setFocus()  # or hiding a focused button would hand the focus to some other button
        for each in (self._deciding, self._rejecting, self._changing, self._discarding):
            each.setVisible(each is bar)

    def _name_approval(self) -> None:
        card = self.request
        text = (
            tr("Approve the plan")
            if card.steps is not None
            else tr("Approve")
            if card.changes is None
            else tr("Apply")
        )
        if card.changes is not None and not card.changes:
            text = tr("Accept")
        if any(w.kind == "conflict" and (w.passing or card.changes is None) for w in card.warnings):
            text = tr("Retry")
        if self.changes and card.changes and self.changes.choice() is not None:
            ticked = self.changes.ticked_count()
            several = tr("Apply {n:,} of {all:,}").format(n=ticked, all=len(card.changes))
            text = tr("Apply ticked parts") if ticked == len(card.changes) else several
        self.approve.rename(text)
        self.approve.setEnabled(not self.changes or self.changes.ticked_count() > 0)

    def _approve(self, always: c.Scope | None = None) -> None:
        only = self.changes.choice() if self.changes else None
        permits = tuple(key for key, box in self.permits.items() if box.isChecked())
        self._task.send(
            c.Approve(request_id=self.request.request_id, only=only, always=always, permits=permits)
        )

    def _rehearse(self) -> None:
        self._task.send(c.Rehearse(request_id=self.request.request_id))

    def _ask_why(self) -> None:
        self._offer(self._rejecting)
        self.reason.setFocus()

    def _reject(self) -> None:
        reason = self.reason.text().strip() if self.reason.isVisible() else ""
        self._task.send(c.Reject(request_id=self.request.request_id, reason=reason or None))

    async def _edit(self) -> None:
        self._offer(self._changing)
        self.editing = await start_editing(self.request, self._task)
        self._proposal.hide()
        self.body.addWidget(self.editing.widget, 1)
        self.terms.setText(self.editing.hint)
        self.editing.focus.setFocus()

    def _use_edit(self) -> None:
        try:
            if self.editing:
                self._task.send(
                    c.Edit(request_id=self.request.request_id, arguments=self.editing.arguments())
                )
        except CallError as error:
            self.problem.say(str(error))

    def _go_back(self) -> None:
        self._jobs.cancel()
        self._offer(self._deciding)
        if self.editing:
            self.editing.widget.hide()
            self.editing.widget.deleteLater()
            self.editing = None
        self._proposal.show()
        self.terms.setText(summary.terms(self.request))
        self.problem.say("")


def _proposed_plan(steps: tuple[Step, ...]) -> Frame:
    rows = []
    for number, step in enumerate(steps, 1):
        lines = column(Label(visible(step.title), wrap=True), spacing=2)
        if step.check:
            lines.addWidget(
                Label(tr("Check: {check}").format(check=visible(step.check.text)), "muted", wrap=True)
            )
        rows.append(row(column(Label(f"{number}", "pill"), STRETCH, spacing=0), (lines, 1), spacing=10))
        lines.setContentsMargins(0, 2, 0, 0)
    return Frame(
        "box",
        column(
            scrolling(column(*rows, (column(STRETCH), 1000), spacing=3 * TIGHT, margins=MARGIN)), margins=1
        ),
    )
