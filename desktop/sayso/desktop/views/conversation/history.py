"""The scrolling transcript, with a widget for each kind of entry. Each has `refresh`, to catch up."""

import asyncio
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QVBoxLayout, QWidget

from sayso.core.facade.common import count, tr, visible, visible_line
from sayso.core.facade.running import card_text
from sayso.core.facade.tasks import caveats_in_words, claims_in_words, tally_in_words, untraced_in_words
from sayso.core.facade.tasks import commands as c
from sayso.desktop.state import transcript
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.labels import ellipsize, task_status
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.previews import report_first
from sayso.desktop.theme import GAP, MARGIN, TIGHT, Tone, code_font
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.code.view import OutputView
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label, restyle
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row
from sayso.desktop.views.widgets.paths import file_links
from sayso.desktop.views.widgets.prose import Prose, summary_text

_MAX_LINKS = 6


class EntryView(QFrame):
    def refresh(self) -> None:
        """Most entries never change."""


def view_of(entry: transcript.TranscriptEntry, task: LiveTask) -> EntryView:
    match entry:
        case transcript.UserMessage():
            return MessageView(entry)
        case transcript.ModelMessage():
            return AnswerView(entry)
        case transcript.CallLine():
            return CallView(entry, task)
        case transcript.Note():
            return NoteView(entry, task)
        case transcript.Ending():
            return EndingView(entry, task)


class MessageView(EntryView):
    def __init__(self, message: transcript.UserMessage) -> None:
        super().__init__()
        text = Prose(tr("Your message"))
        text.setPlainText(message.text)
        attached = (
            ElidedLabel(tr("Attached: {path}").format(path=visible_line(path)), "muted")
            for path in message.attachments
        )
        bubble = Frame("bubble", column(text, *attached, spacing=TIGHT, margins=(12, 10, 12, 10)))
        self.setLayout(row(bubble, margins=(40, 0, 0, 0)))


class AnswerView(EntryView):
    def __init__(self, answer: transcript.ModelMessage) -> None:
        super().__init__()
        self._answer = answer
        self.unfold = Button("", role="quiet")
        self.unfold.setCheckable(True)
        self.unfold.toggled.connect(self.refresh)
        self.reasoning, self.text = Prose(tr("The model's reasoning")), Prose(tr("The model's answer"))
        self.reasoning.setProperty("role", "muted")
        speaker = [Label(visible_line(answer.helper), "section")] if answer.helper else []
        self.setLayout(column(row(*speaker, self.unfold, STRETCH), self.reasoning, self.text, spacing=TIGHT))

    def refresh(self) -> None:
        answer, unfolded = self._answer, self.unfold.isChecked()
        self.setVisible(bool(answer.text.strip() or answer.reasoning))
        self.unfold.setVisible(bool(answer.reasoning))
        self.unfold.setText(("▾ " if unfolded else "▸ ") + tr("Reasoning"))
        self.reasoning.setVisible(unfolded)
        if unfolded:
            self.reasoning.show_growing(answer.reasoning.strip())
        self.text.setVisible(bool(answer.text.strip()))
        self.text.show_markdown(answer.text)


class CallView(EntryView):
    """A line that unfolds into the whole call and its output, and unfolds by itself while output arrives."""

    def __init__(self, line: transcript.CallLine, task: LiveTask) -> None:
        super().__init__()
        self._line, self._task = line, task
        self.setProperty("role", "call")
        self._kind, self._subject, self.status = Label(), ElidedLabel(), Label(role="pill")
        self._subject.setFont(code_font())
        self.head = QPushButton()
        self.head.setProperty("role", "row")
        self.head.setCheckable(True)
        self.head.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.head.setCursor(Qt.CursorShape.PointingHandCursor)
        self.head.setLayout(row(self._kind, (self._subject, 1), self.status, margins=(10, 0, 8, 0)))
        self.head.toggled.connect(self.refresh)
        self.details: _Details | None = None
        self._layout = column(self.head, spacing=0)
        self.setLayout(self._layout)

    def refresh(self) -> None:
        line = self._line
        kind, subject = card_text.subject(line.tool, line.arguments)
        kind = f"{visible_line(ellipsize(line.helper, 20))} · {kind}" if line.helper else kind
        unfolded = self.head.isChecked() or (line.running and bool(line.output))
        self._kind.setText(f"{'▾' if unfolded else '▸'} {kind}")
        self._subject.setText(visible(subject[:500]))
        self.status.say(line.label, line.tone)
        self.head.setAccessibleName(f"{kind} {subject[:200]}, {line.label}")
        restyle(self, tone=line.tone)
        if unfolded and self.details is None:
            self.details = _Details(line, self._task)
            self._layout.addWidget(self.details)
        if self.details:
            self.details.setVisible(unfolded)
            if unfolded:
                self.details.refresh(whole=self.head.isChecked())


class _Details(QWidget):
    def __init__(self, line: transcript.CallLine, task: LiveTask) -> None:
        super().__init__()
        self._line, self._task = line, task
        self._arguments: object = None
        self.code, self._rule, self.output = CodeView(10), Frame("rule"), OutputView(line)
        self.undo = Button(tr("Undo its changes…"), lambda: task.undo_wanted.emit(line.undo), "link")
        undo = row(STRETCH, self.undo, margins=(0, 0, TIGHT, 0))
        self.setLayout(
            column(
                Frame("rule"), self.code, self._rule, self.output, undo, spacing=0, margins=(0, 0, 0, TIGHT)
            )
        )

    def refresh(self, *, whole: bool) -> None:
        line = self._line
        if whole and self._arguments is not line.arguments:
            self._arguments = line.arguments
            self.code.show_code(*transcript.call_text(line.tool, line.arguments))
        self.code.setVisible(whole and bool(line.arguments))
        self._rule.setVisible(whole and bool(line.output))
        self.output.setVisible(bool(line.output))
        self.output.refresh()
        self.undo.setVisible(line.undo is not None)


class NoteView(EntryView):
    def __init__(self, note: transcript.Note, task: LiveTask) -> None:
        super().__init__()
        self.text = Label(
            visible(note.text), "muted" if note.tone == "plain" else "banner", note.tone, wrap=True
        )
        if note.tone == "plain":
            self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(layout := row((self.text, 1), spacing=TIGHT))
        if note.undo:
            self.undo = Button(note.undo_label, partial(task.undo_wanted.emit, note.undo), "link")
            layout.addWidget(self.undo)


class EndingView(EntryView):
    def __init__(self, ending: transcript.Ending, task: LiveTask) -> None:
        super().__init__()
        self._ending, self._task = ending, task
        self.setProperty("role", "box")
        name, tone = task_status(ending.finished.outcome)
        self.resume = Button(tr("Resume"), partial(task.send, c.Resume()), "link")
        untraced = untraced_in_words(ending.finished.claims)
        pills = [Label(name, "pill", tone), *([Label(untraced, "pill", "warn")] if untraced else [])]
        self.setLayout(layout := column(row(*pills, STRETCH, self.resume), margins=GAP + 2))
        if ending.summary:
            layout.addWidget(summary_text(ending.finished.outcome, ending.summary))
        if caveats := ending.finished.caveats:
            caveat_tone: Tone = "warn" if "last_call_failed" in caveats else "plain"
            layout.addWidget(Label(caveats_in_words(caveats), "muted", caveat_tone, wrap=True))
        if tally := tally_in_words(ending.finished.tally):
            layout.addWidget(Label(tally, "muted", wrap=True))
        if claims := claims_in_words(ending.finished.claims):
            layout.addWidget(Label(claims, "muted", wrap=True))
        if doubts := sum(opinion.verdict != "supported" for opinion in ending.finished.opinions):
            one, many = (
                tr("The reviewer, a model, doubts {n} sentence."),
                tr("The reviewer, a model, doubts {n} sentences."),
            )
            layout.addWidget(Label(count(doubts, one, many), "muted", "warn", wrap=True))
        if ending.finished.files:
            if "no_change" in caveats:
                layout.addWidget(Label(tr("From earlier in this task:"), "muted"))
            self._jobs = Jobs(self, self.setToolTip)
            self._jobs.start(self._link_files(layout))

    def refresh(self) -> None:
        task, latest = self._task, self._task.state.finished is self._ending.finished
        self.resume.setVisible(latest and task.state.halted and not task.task.client_disconnected)

    async def _link_files(self, layout: QVBoxLayout) -> None:
        files = await asyncio.to_thread(sorted, self._ending.finished.files, key=report_first)
        layout.addLayout(file_links(self._task.workspace, files, _MAX_LINKS))


_PAGE = 40
"""Only about this many entries have widgets, until the user asks for earlier ones."""
_UPDATE_DELAY_MS = 30


class History(QScrollArea):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task, self._transcript = task, task.transcript
        self.views: dict[transcript.TranscriptEntry, EntryView] = {}
        self._first = self._end = max(len(task.transcript.entries) - _PAGE, 0)
        self._from_bottom: int | None = 0
        """Where to hold the view as its contents grow. None leaves it where the user scrolled to."""
        self._entries = column(spacing=10)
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
        entries = self._transcript.entries
        for entry in entries[self._end :]:
            self._insert(entry, -1)
        self._end = len(entries)
        while self._from_bottom == 0 and self._end - self._first > 2 * _PAGE:
            self._entries.removeWidget(view := self.views.pop(entries[self._first]))
            view.hide()
            view.deleteLater()
            self._first += 1
        for entry, view in self.views.items():
            if entry in self._transcript.touched or isinstance(view, EndingView):
                view.refresh()
        self._transcript.touched.clear()
        self.earlier.setVisible(self._first > 0)
        if self._task.state.paused:
            self.activity.say(tr("Paused. Nothing new starts until you resume."))
        else:
            self.activity.say(tr("Starting…") if self._task.starting else self._transcript.activity)

    def _insert(self, entry: transcript.TranscriptEntry, index: int) -> None:
        view = self.views[entry] = view_of(entry, self._task)
        self._entries.insertWidget(index, view)
        view.refresh()

    def _show_earlier(self) -> None:
        bar, first = self.verticalScrollBar(), max(self._first - _PAGE, 0)
        self._from_bottom = max(bar.maximum() - bar.value(), 1)
        for index, entry in enumerate(self._transcript.entries[first : self._first]):
            self._insert(entry, index)
        self._first = first
        self.earlier.setVisible(first > 0)

    def _scrolled(self) -> None:
        bar = self.verticalScrollBar()
        self._from_bottom = 0 if bar.sliderPosition() >= bar.maximum() else None

    def _keep_position(self) -> None:
        if self._from_bottom is not None:
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum() - self._from_bottom)
