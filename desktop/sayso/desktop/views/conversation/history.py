"""The scrolling transcript, which ends with a line that says what is going on."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollArea

from sayso.core.facade.common import tr
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state import entries
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.transcript import Transcript
from sayso.desktop.theme import GAP, MARGIN, TIGHT
from sayso.desktop.views.conversation.calls import CallView, FoldButton, GroupView
from sayso.desktop.views.conversation.messages import (
    AnswerView,
    EndingView,
    EntryView,
    MessageView,
    NoteView,
    PictureView,
)
from sayso.desktop.views.widgets.controls import Button, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row

_PAGE = 40
"""Only about this many entries have widgets, until the user asks for earlier ones."""
_UPDATE_DELAY_MS = 50


def view_of(entry: entries.TranscriptEntry, task: LiveTask) -> EntryView:
    match entry:
        case entries.UserMessage():
            return MessageView(entry, task)
        case entries.ModelMessage():
            return AnswerView(entry, task)
        case entries.StepGroup():
            return GroupView(entry, task)
        case entries.CallLine():
            return CallView(entry, task)
        case entries.Picture():
            return PictureView(entry, task)
        case entries.Note():
            return NoteView(entry, task)
        case entries.Ending():
            return EndingView(entry, task)
        case entries.Branch():
            return BranchView(entry, task)


class BranchView(EntryView):
    """A path that is not taken. It unfolds into all that was said and done on it."""

    def __init__(self, branch: entries.Branch, task: LiveTask) -> None:
        super().__init__()
        self._branch, self._task = branch, task
        self.setProperty("role", "box")
        self.head = FoldButton(is_heading=False)
        self.head.setCheckable(True)
        self.head.toggled.connect(self.refresh)
        self.go = Button(
            tr("Return to it…"), partial(task.undo_wanted.emit, c.Rewind(before=branch.tip + 1)), "link"
        )
        self._views = column(spacing=6, margins=GAP)
        self._inside = Frame("clear", self._views)
        self.setLayout(column(row((self.head, 1), self.go), self._inside, spacing=0, margins=TIGHT))

    def refresh(self) -> None:
        is_open = self.head.isChecked()
        self.head.say(tr("The path not taken"), ("", "plain"), is_open=is_open)
        self._inside.setVisible(is_open)
        if is_open and not self._views.count():
            side = Transcript.of(e.path_to(self._task.state.history, self._branch.tip), self._branch.fork)
            for line in side.calls.values():
                line.rewind = line.undo = None
            for entry in side.entries:
                self._views.addWidget(view := view_of(entry, self._task))
                view.refresh()


class History(QScrollArea):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task, self._transcript = task, task.transcript
        self.views: dict[entries.TranscriptEntry, EntryView] = {}
        self._first = self._end = max(len(task.transcript.entries) - _PAGE, 0)
        self._listed = task.transcript.entries
        self._from_bottom: int | None = 0
        """Where to hold the view as its contents grow. None leaves it where the user scrolled to."""
        self._entries = column(spacing=6)
        self.earlier = Button(tr("Show earlier messages"), self._show_earlier, "link")
        self.activity = Label(role="muted", wrap=True)
        self.setWidget(
            Frame("clear", column(self.earlier, self._entries, self.activity, STRETCH, margins=MARGIN))
        )
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(tr("Conversation"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().rangeChanged.connect(self._keep_position)
        self.verticalScrollBar().actionTriggered.connect(self._scrolled)
        self._update_timer = QTimer(self, singleShot=True, interval=_UPDATE_DELAY_MS)
        self._update_timer.timeout.connect(self._update)
        task.event_received.connect(self._on_event)
        self._update()

    def follow(self) -> None:
        self._from_bottom = 0
        self._keep_position()

    def _on_event(self) -> None:
        if not self._update_timer.isActive():
            self._update_timer.start()

    def _update(self) -> None:
        every = self._transcript.entries
        if every is not self._listed:  # The task was rewound.
            clear(self._entries)
            self.views.clear()
            self._listed, self._from_bottom = every, 0
            self._first = self._end = max(len(every) - _PAGE, 0)
        for entry in every[self._end :]:
            self._insert(entry, -1)
        self._end = len(every)
        while self._from_bottom == 0 and self._end - self._first > 2 * _PAGE:
            self._entries.removeWidget(view := self.views.pop(every[self._first]))
            view.hide()
            view.deleteLater()
            self._first += 1
        for entry, view in self.views.items():
            if entry in self._transcript.touched or isinstance(view, EndingView):
                view.refresh()
        self._transcript.touched.clear()
        self.earlier.setVisible(self._first > 0)
        is_said_by_its_line = self._task.request and not self._task.state.paused
        self.activity.say("" if is_said_by_its_line else self._task.activity)

    def _insert(self, entry: entries.TranscriptEntry, index: int) -> None:
        view = self.views[entry] = view_of(entry, self._task)
        if isinstance(view, BranchView):
            view.head.toggled.connect(self._stay)
        self._entries.insertWidget(index, view)
        view.refresh()

    def _show_earlier(self) -> None:
        self._update()
        bar, first = self.verticalScrollBar(), max(self._first - _PAGE, 0)
        self._from_bottom = max(bar.maximum() - bar.value(), 1)
        for index, entry in enumerate(self._transcript.entries[first : self._first]):
            self._insert(entry, index)
        self._first = first
        self.earlier.setVisible(first > 0)

    def _stay(self) -> None:
        self._from_bottom = None

    def _scrolled(self) -> None:
        bar = self.verticalScrollBar()
        self._from_bottom = 0 if bar.sliderPosition() >= bar.maximum() else None

    def _keep_position(self) -> None:
        if self._from_bottom is not None:
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum() - self._from_bottom)
