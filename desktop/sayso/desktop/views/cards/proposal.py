"""What an approval card shows: the purpose, the warnings, and the effects, or else the call itself."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from textwrap import fill
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QCheckBox,
    QMenu,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from sayso.core.facade.common import count, tr, visible, visible_line
from sayso.core.facade.extensions import names
from sayso.core.facade.running import NO_OUTPUT, card_text, claim, given
from sayso.core.facade.tasks import Step
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.entries import call_text, in_plain_words
from sayso.desktop.state.file_tree import Root
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.statuses import ellipsize
from sayso.desktop.theme import GAP, MARGIN, TIGHT, code_font
from sayso.desktop.views.cards.card import Warnings
from sayso.desktop.views.changes import ChangesView
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.conversation.calls import FoldButton
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row, scrolling
from sayso.desktop.views.widgets.picture import PagePicture

_MAX_CLAIM_LENGTH = 400

_OnAlways = Callable[[c.Scope, tuple[str, ...] | None], None]
"""Takes the scope, and the rules if the user has edited them."""

_TICK_WIDTH = 72
"""In characters. A tick box does not wrap its text."""


_MAX_LISTED_AT_ONCE = 500
"""A longer list is sorted in a worker thread."""


class ProposalView(QWidget):
    choice_changed = Signal()

    def __init__(self, card: e.ApprovalRequested, task: LiveTask, on_always: _OnAlways) -> None:
        super().__init__()
        self._card, self._jobs = card, Jobs(self, self.setToolTip)
        self.changes: ChangesView | None = None
        self._permits: dict[str, QCheckBox] = {}
        self._warnings = column(Warnings(card.warnings))
        if card.companions:
            self._show_together(task)
            return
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
                layout.addWidget(needs := scrolling(column(*ticks, STRETCH)))
                needs.setSizeAdjustPolicy(QAbstractScrollArea.SizeAdjustPolicy.AdjustToContents)
            return
        if card.tool == "remember":
            memory = Label(visible(str(card.arguments.get("text", ""))), wrap=True)
            layout.addWidget(Frame("box", column(memory, margins=MARGIN)))
        elif card.effects is None:
            layout.addWidget(CallBox(card))
        elif card.tool != e.REVIEW and card.output and card.output != NO_OUTPUT:
            output = card.output.replace("\r\n", "\n").removesuffix("\r")
            layout.addWidget(_titled_code(tr("Output"), output, "text", 4 if card.changes else 1000))
        if card.changes is None:
            if card.rules:
                layout.addLayout(row(_always(card, on_always), STRETCH))
            self._add_offers(layout)
        if card.changes:
            layout.addLayout(holder := column(), 1)
            if len(card.changes) > _MAX_LISTED_AT_ONCE:
                self._jobs.start(self._list_later(Root(card.changes), holder, task))
            else:
                self._list(Root(card.changes), holder, task)
        elif card.presentation and card.presentation.picture:
            layout.addWidget(picture := PagePicture(), 1)
            self._jobs.start(picture.load(Path(card.presentation.picture)))
        else:
            layout.addStretch(1)
        if card.tool == e.REVIEW:
            drafted = [
                (line.tool, line.arguments) for line in task.transcript.calls.values() if line.in_draft
            ]
            layout.addWidget(HowItWasDone(drafted))
        elif card.effects:
            layout.addWidget(HowItWasDone([(card.tool, card.arguments)]))

    def _list(self, root: Root, holder: QVBoxLayout, task: LiveTask) -> None:
        self.changes = ChangesView(root, task.tree, task.home, selectable=True)
        self.changes.choice_changed.connect(self.choice_changed)
        holder.addWidget(self.changes)

    async def _list_later(self, root: Root, holder: QVBoxLayout, task: LiveTask) -> None:
        self._list(await asyncio.to_thread(root.prepared), holder, task)

    def _show_together(self, task: LiveTask) -> None:
        """What the calls write, as one change, and then in full each call that has not run."""
        card, parts = self._card, column()
        self.setLayout(layout := column())
        if card.together:
            layout.addWidget(ChangesView(Root(card.together), task.tree, task.home, selectable=False), 1)
        for each in (each for each in (card, *card.companions) if each.effects is None):
            parts.addLayout(column(*_banners(each), Warnings(each.warnings), CallBox(each, is_whole=True)))
        if parts.count():
            layout.addWidget(scrolling(column(parts, STRETCH)), 1)
        self._add_offers(layout)

    def _add_offers(self, layout: QVBoxLayout) -> None:
        for offer in self._card.offers:
            text = tr("For this task, also allow: {what}").format(what=visible_line(offer.text))
            layout.addWidget(self._tick(offer, text))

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
    banners = []
    if words := " ".join(str(card.arguments.get("purpose") or "").split()):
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
    """A call that has not run, in full."""

    def __init__(self, card: e.ApprovalRequested, *, is_whole: bool = False) -> None:
        """With `is_whole` it is as tall as its code, for a place that scrolls."""
        super().__init__("box")
        self.code = CodeView(1000)
        self.code.show_code(*call_text(card.tool, card.arguments))
        if is_whole:
            self.code.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        head = row(ElidedLabel(_caption(card), "muted"), margins=(12, 6, GAP, 6))
        self.setLayout(layout := column(head, Frame("rule"), self.code, spacing=0, margins=(0, 0, 0, 1)))
        if values := given(card):
            self.given = CodeView(4)
            self.given.setAccessibleName(tr("The values that it is given"))
            self.given.show_code("\n".join(values), "text")
            layout.insertWidget(1, self.given)
            layout.insertWidget(1, Frame("rule"))


class HowItWasDone(QWidget):
    """The calls behind effects that the card shows, folded away."""

    def __init__(self, calls: Sequence[tuple[str, dict[str, Any]]]) -> None:
        super().__init__()
        self._calls, self._holder = calls, column()
        self.unfold = FoldButton(is_heading=False)
        self.unfold.setCheckable(True)
        self.unfold.toggled.connect(self._refresh)
        self.setLayout(column(self.unfold, self._holder, spacing=0))
        self._refresh()

    def _refresh(self) -> None:
        calls, tools = self._calls, Counter(tool for tool, _ in self._calls)
        phrases = (
            (tools.pop("python_execute", 0), tr("{n} Python script"), tr("{n} Python scripts")),
            (tools.pop("bash", 0), tr("{n} shell command"), tr("{n} shell commands")),
            (tools.total(), tr("{n} direct write"), tr("{n} direct writes")),
        )
        kinds = tr(", ").join(count(*phrase) for phrase in phrases if phrase[0])
        self.unfold.say(tr("How it was done"), (kinds, "plain"), is_open=self.unfold.isChecked())
        clear(self._holder)
        if self.unfold.isChecked():
            texts = [call_text(*call) for call in calls]
            if len(calls) > 1:
                parts = (
                    f"# {in_plain_words(*call)}\n{text}" for call, (text, _) in zip(calls, texts, strict=True)
                )
                texts = [("\n\n".join(parts), "text")]
            self._holder.addWidget(_titled_code("", *(texts or [("", "text")])[0], 9))


def _titled_code(title: str, text: str, language: str, lines: int) -> Frame:
    code = CodeView(lines)
    code.setAccessibleName(title or tr("Code"))
    code.show_code(text, language)
    head = [row(Label(title, "muted"), margins=(12, 6, GAP, 0))] if title else []
    return Frame("box", column(*head, code, spacing=0, margins=(0, 0, 0, 1)))


def _caption(card: e.ApprovalRequested) -> str:
    kind, subject = card_text.subject(card.tool, card.arguments)
    if card.tool.startswith(names.PREFIX):  # the headline has named the tool and its server
        parts = [tr("Arguments") if card.arguments else tr("No arguments")]
    elif card_text.code(card.tool, card.arguments):
        parts = [kind]
    else:
        parts = [f"{kind} {visible_line(subject[:200])}"]
    if timeout := card.arguments.get("timeout"):
        parts.append(tr("up to {seconds} s").format(seconds=timeout))
    return " · ".join(parts)
