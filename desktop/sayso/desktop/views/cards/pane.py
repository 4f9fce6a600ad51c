"""The Review tab: the card that waits, else the output of the running call."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sayso.core.facade.common import tr, visible
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.entries import CallLine, in_plain_words
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP, TIGHT
from sayso.desktop.views.cards.approval import ApprovalCard
from sayso.desktop.views.cards.card import CardView, QuestionCard
from sayso.desktop.views.cards.undo import RewindCard, UndoCard
from sayso.desktop.views.code.view import OutputView
from sayso.desktop.views.conversation.composer import Composer
from sayso.desktop.views.widgets.controls import ElidedLabel, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column

_MAX_OUTPUT_LINES = 150
"""Kept small, because the box is measured line by line whenever output arrives."""


class ReviewPane(QWidget):
    focus_released = Signal()
    """A focused card is about to be hidden. Move the focus away, or the next card would get it."""
    front_changed = Signal()

    def __init__(self, task: LiveTask, composer: Composer) -> None:
        super().__init__()
        self._task, self._composer = task, composer
        self._cards: dict[str, ApprovalCard | QuestionCard] = {}
        self.undo: UndoCard | None = None
        self._running: RunningCall | None = None
        self._running_line: CallLine | None = None
        self.front: CardView | CallLine | None = None
        self._layout = column()
        self.setLayout(self._layout)
        task.changed.connect(self._refresh)
        task.event_received.connect(self._on_event)
        task.undo_wanted.connect(self._preview)
        self._refresh()

    @property
    def card(self) -> CardView | None:
        request = self._task.request
        return self.undo or (self._cards.get(request.request_id) if request else None)

    @property
    def is_running(self) -> bool:
        return self._running_line is not None

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def show_refusal(self, refusal: e.CommandRefused) -> bool:
        if card := self._cards.get(refusal.request_id or ""):
            card.problem.say(refusal.reason)
        return card is not None

    def _refresh(self) -> None:
        task, request = self._task, self._task.request
        for request_id in self._cards.keys() - task.state.requests.keys():
            self._remove(self._cards.pop(request_id))
        if request and request.request_id not in self._cards:
            self._add_card(request, with_companions=True)
        self._update_running()
        front = self.card or self._running
        for page in filter(None, (self._running, *self._cards.values())):
            if page is not front:
                self._hide(page)
        if front:
            front.show()
        if (self.card or self._running_line) is not self.front:
            self.front = self.card or self._running_line
            self.front_changed.emit()

    def _add_card(self, request: e.Request, *, with_companions: bool) -> None:
        card: ApprovalCard | QuestionCard
        if isinstance(request, e.QuestionAsked):
            card = QuestionCard(request, self._task, self._composer)
        else:
            alone = request.model_copy(update={"companions": (), "together": ()})
            card = ApprovalCard(request if with_companions else alone, self._task)
            card.split_wanted.connect(partial(self._split, request))
        self._cards[request.request_id] = card
        self._layout.addWidget(card)

    def _split(self, request: e.Request) -> None:
        self._remove(self._cards[request.request_id])
        self._add_card(request, with_companions=False)
        self._refresh()

    def _update_running(self) -> None:
        lines = (self._task.transcript.calls.get(call_id) for call_id in self._task.state.progress)
        line = self._running_line = next((line for line in lines if line and line.running), None)
        if self._running and self._running.line is not line:
            self._remove(self._running)
            self._running = None
        if line and not self._running and self.isVisible():
            self._running = RunningCall(line)
            self._layout.addWidget(self._running)

    def _on_event(self, event: e.Event) -> None:
        if self._running and isinstance(event, e.OutputStreamed):
            self._running.refresh()

    def _preview(self, undo: c.Undo | c.Rewind | None) -> None:
        if self.undo:
            self._remove(self.undo)
        if isinstance(undo, c.Rewind):
            self.undo = RewindCard(undo, self._task)
        else:
            self.undo = UndoCard(undo, self._task) if undo else None
        if self.undo:
            self.undo.closed.connect(lambda: self._preview(None))
            self._layout.addWidget(self.undo)
        self._refresh()

    def _hide(self, page: QWidget) -> None:
        if (focused := self.window().focusWidget()) and page.isAncestorOf(focused):
            self.focus_released.emit()
        page.hide()

    def _remove(self, page: QWidget) -> None:
        self._hide(page)
        self._layout.removeWidget(page)
        page.deleteLater()


class RunningCall(QWidget):
    def __init__(self, line: CallLine) -> None:
        super().__init__()
        self.line, self.output = line, OutputView(line, _MAX_OUTPUT_LINES)
        subject = ElidedLabel(visible(in_plain_words(line.tool, line.arguments)), "muted")
        self._box = Frame("box", column(self.output, margins=(0, TIGHT, 0, TIGHT)))
        self._no_output = Label(tr("No output yet."), "muted")
        heading = column(Label(f"{line.label}…", "headline"), subject, spacing=TIGHT)
        self.setLayout(
            column(heading, self._no_output, self._box, STRETCH, spacing=GAP + 2, margins=(0, 12, 0, 0))
        )
        self.refresh()

    def refresh(self) -> None:
        self._no_output.setVisible(not self.line.output)
        self._box.setVisible(bool(self.line.output))
        self.output.refresh()
