"""What an approval card shows: the claim, the warnings, the call, and the plan, picture or diff."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from textwrap import fill

from PySide6.QtWidgets import QCheckBox, QMenu, QWidget, QWidgetAction

from sayso.core.facade.common import tr, visible, visible_line
from sayso.core.facade.extensions import names
from sayso.core.facade.running import card_text, claim, given
from sayso.core.facade.tasks import Plan, Step
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.labels import ellipsize
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.transcript import call_text
from sayso.desktop.theme import GAP, MARGIN, TIGHT, code_font
from sayso.desktop.views.cards.card import Warnings
from sayso.desktop.views.changes import ChangesView
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row, scrolling
from sayso.desktop.views.widgets.picture import PagePicture

_MAX_CLAIM_LENGTH = 400

_OnAlways = Callable[[c.Scope, tuple[str, ...] | None], None]
"""Takes the scope, and the rules if the user has edited them."""

_TICK_WIDTH = 72
"""In characters. A tick box does not wrap its text."""


class ProposalView(QWidget):
    def __init__(self, card: e.ApprovalRequested, task: LiveTask, on_always: _OnAlways) -> None:
        super().__init__()
        self._card, self._jobs = card, Jobs(self, self.setToolTip)
        self.changes = ChangesView(card.changes, task.contents, selectable=True) if card.changes else None
        self._permits: dict[str, QCheckBox] = {}
        self._warnings = column(Warnings(card.warnings))
        self.setLayout(layout := column(*_banners(card), self._warnings))
        for path in card_text.repairable(card):
            keep = partial(task.send, c.KeepCells(request_id=card.request_id, path=path))
            title = tr("Keep only the cell changes in {name}").format(
                name=visible_line(path.rpartition("/")[2])
            )
            layout.addLayout(row(Button(ellipsize(title, 70), keep), STRETCH))
        if card.steps is not None:
            layout.addWidget(_plan(card.steps), 1)
            if card.offers:
                layout.addWidget(Label(tr("For this task, it asks to:"), "muted"))
                ticks = (self._tick(offer, visible_line(offer.text)) for offer in card.offers)
                layout.addWidget(scrolling(column(*ticks, STRETCH)), 1)
            return
        if card.tool == "remember":
            memory = Label(visible(str(card.arguments.get("text", ""))), wrap=True)
            layout.addWidget(Frame("box", column(memory, margins=MARGIN)))
        elif card.tool != e.REVIEW:
            layout.addWidget(CallBox(card, task.state.plan))
        if card.changes is None:
            if card.rules:
                layout.addLayout(row(_always(card, on_always), STRETCH))
            for offer in card.offers:
                text = tr("For this task, also allow: {what}").format(what=visible_line(offer.text))
                layout.addWidget(self._tick(offer, text))
        if self.changes:
            layout.addWidget(self.changes, 1)
        elif card.presentation and card.presentation.picture:
            layout.addWidget(picture := PagePicture(), 1)
            self._jobs.start(picture.load(Path(card.presentation.picture)))
        else:
            layout.addStretch(1)

    def _tick(self, offer: e.Permit, text: str) -> QCheckBox:
        box = self._permits[offer.key] = QCheckBox(fill(text, _TICK_WIDTH).replace("&", "&&"))
        box.setAccessibleName(text)
        box.setChecked(offer.is_suggested)
        return box

    @property
    def permits(self) -> tuple[str, ...]:
        return tuple(key for key, box in self._permits.items() if box.isChecked())

    def hide_warnings_for(self, paths: Collection[str]) -> None:
        """Stop warning of changes that the user has deselected."""
        clear(self._warnings)
        self._warnings.addWidget(Warnings([w for w in self._card.warnings if w.path not in paths]))


def _banners(card: e.ApprovalRequested) -> list[Label]:
    purpose = None if card.effects else card.arguments.get("purpose")
    stated = card.output if card.tool == e.REVIEW else purpose
    banners = []
    if words := " ".join(str(stated or "").split()):
        banners.append(Label(claim(card, visible(ellipsize(words, _MAX_CLAIM_LENGTH))), "banner"))
    if card.effects and card.effects.status == "error" and card.changes:
        text = tr("It failed partway ({ending}), so these changes may be incomplete.")
        banners.append(Label("⚠ " + text.format(ending=card.effects.gist), "banner", "warn"))
    return banners


def _always(card: e.ApprovalRequested, on_choice: _OnAlways) -> Button:
    button = Button(tr("Always allow…"), role="link")
    menu, fields = QMenu(button), list[LineInput]()
    if card.rule_kind == "allow_tools":
        lines = column(Label(tr("Run without asking, with any arguments, until it changes:"), "muted"))
        for rule in card.rules:
            lines.addWidget(Label(visible_line(names.rule_in_words(rule)), wrap=True))
    else:
        lines = column(Label(tr("Run without asking, commands that begin with:"), "muted"))
        for rule in card.rules:
            fields.append(field := LineInput(tr("The words that an allowed command begins with")))
            field.setText(visible_line(rule))
            field.setCursorPosition(0)
            field.setFont(code_font())
            lines.addWidget(field)

    def choose(scope: c.Scope) -> None:
        pairs = zip(card.rules, fields, strict=False)
        rules = tuple(
            rule if f.text() == visible_line(rule) else f.text() for rule, f in pairs if f.text().strip()
        )
        on_choice(scope, rules if fields and rules != card.rules else None)

    heading = QWidgetAction(menu)
    heading.setDefaultWidget(Frame("clear", column(lines, margins=GAP + 2)))
    menu.addAction(heading)
    menu.addSeparator()
    menu.addAction(tr("Approve, and allow in this task"), partial(choose, "task"))
    menu.addAction(tr("Approve, and allow in this folder"), partial(choose, "folder"))
    menu.addAction(tr("Approve, and allow everywhere"), partial(choose, "everywhere"))
    button.clicked.connect(lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())))
    return button


def _plan(steps: tuple[Step, ...]) -> Frame:
    rows = column(spacing=3 * TIGHT, margins=MARGIN)
    for number, step in enumerate(steps, 1):
        lines = column(Label(visible(step.title), wrap=True), spacing=2, margins=(0, 2, 0, 0))
        if step.check:
            check = tr("Check: {check}").format(check=visible(step.check.text))
            lines.addWidget(Label(check, "muted", wrap=True))
        rows.addLayout(row(column(Label(f"{number}", "pill"), STRETCH, spacing=0), (lines, 1), spacing=10))
    rows.addStretch(1000)
    return Frame("box", column(scrolling(rows), margins=1))


class CallBox(Frame):
    def __init__(self, card: e.ApprovalRequested, plan: Plan) -> None:
        super().__init__("box")
        self._card = card
        self.code = CodeView(7 if card.changes else 1000)
        self._rule = Frame("rule")
        self.unfold = Button("", role="quiet")
        self.unfold.setCheckable(True)
        self.unfold.toggled.connect(self._refresh)
        head = row(
            (ElidedLabel(_caption(card, plan), "muted"), 1), self.unfold, margins=(12, TIGHT, GAP, TIGHT)
        )
        head.addStrut(22)
        layout = column(head, self._rule, self.code, spacing=0, margins=(0, 0, 0, 1))
        if values := given(card):
            self.given = CodeView(4)
            self.given.setAccessibleName(tr("The values that it is given"))
            self.given.show_code("\n".join(values), "text")
            layout.insertWidget(1, self.given)
            layout.insertWidget(1, Frame("rule"))
        self.setLayout(layout)
        self.unfold.setChecked(bool(card.output and not card.changes))
        self._refresh()

    def _refresh(self) -> None:
        card, unfolded = self._card, self.unfold.isChecked()
        if card.output is not None and card.effects:
            self.unfold.setText(f"{card.effects.gist} · " + (tr("Code") if unfolded else tr("Output")) + " ▸")
            self.code.show_code(
                *((card.output, "text") if unfolded else call_text(card.tool, card.arguments))
            )
            return
        has_diff = bool(card.changes)
        self.unfold.setVisible(has_diff)
        self.unfold.setText(tr("The whole call") + (" ▾" if unfolded else " ▸"))
        for part in (self._rule, self.code):
            part.setVisible(unfolded or not has_diff)
        if unfolded or not has_diff:
            self.code.show_code(*call_text(card.tool, card.arguments))


def _caption(card: e.ApprovalRequested, plan: Plan) -> str:
    kind, subject = card_text.subject(card.tool, card.arguments)
    if card.tool.startswith(names.PREFIX):  # the headline has named the tool and its server
        parts = [tr("Arguments") if card.arguments else tr("No arguments")]
    elif card_text.code(card.tool, card.arguments):
        parts = [kind]
    else:
        parts = [f"{kind} {visible_line(subject[:200])}"]
    parts += (tr("step {n}").format(n=n) for n, step in enumerate(plan.steps, 1) if step.id == card.step_id)
    if timeout := card.arguments.get("timeout"):
        parts.append(tr("up to {seconds} s").format(seconds=timeout))
    return " · ".join(parts)
