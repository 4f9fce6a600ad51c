"""What the user and the model say, the pictures that are made, the app's notes, and how a task ends."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QVBoxLayout

from sayso.core.facade.common import count, tr, visible, visible_line
from sayso.core.facade.previews import MAX_FILE_BYTES
from sayso.core.facade.tasks import caveats_in_words, rewriting_request, tally_in_words, untraced_in_words
from sayso.core.facade.tasks import commands as c
from sayso.desktop.state.entries import Ending, ModelMessage, Note, Picture, UserMessage
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.previews import deliverables
from sayso.desktop.state.statuses import task_status
from sayso.desktop.theme import GAP, TIGHT, Tone, colours
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label, LinkButton, tooltip
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row
from sayso.desktop.views.widgets.picture import fitted_size, read_picture
from sayso.desktop.views.widgets.prose import Prose, summary_text

_MAX_DELIVERABLES = 4
_MAX_PICTURE_HEIGHT = 220


class EntryView(QFrame):
    def refresh(self) -> None:
        """Catches up with its entry. Most entries never change."""


class MessageView(EntryView):
    def __init__(self, message: UserMessage, task: LiveTask) -> None:
        super().__init__()
        text = Prose(tr("Your message"))
        text.setPlainText(message.text)
        attached = (
            ElidedLabel(tr("Attached: {path}").format(path=visible_line(path)), "muted")
            for path in message.attachments
        )
        bubble = Frame("bubble", column(text, *attached, spacing=TIGHT, margins=(12, 10, 12, 10)))
        self.rewind = Button("↶", partial(task.undo_wanted.emit, message.rewind), "quiet")
        self.rewind.setAccessibleName(tr("Go back to this message"))
        self.rewind.setToolTip(tooltip(self.rewind.accessibleName()))
        self.rewind.setFixedWidth(36)
        self.rewind.setEnabled(message.rewind is not None)
        self.setLayout(row(column(self.rewind, STRETCH), (bubble, 1), spacing=TIGHT))


class AnswerView(EntryView):
    def __init__(self, answer: ModelMessage, task: LiveTask) -> None:
        super().__init__()
        self._answer = answer
        self.unfold = Button("", role="quiet")
        self.unfold.setCheckable(True)
        self.unfold.toggled.connect(self.refresh)
        self.reasoning, self.text = Prose(tr("The model's reasoning")), Prose(tr("The model's answer"), task)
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


class PictureView(EntryView):
    """It stays hidden if the picture cannot be shown, as when its copy has been cleared."""

    def __init__(self, picture: Picture, task: LiveTask) -> None:
        super().__init__()
        self.setProperty("role", "box")
        self.picture = _Thumbnail()
        self.picture.setAccessibleName(tr("Show {path}").format(path=visible_line(picture.path)))
        self.picture.setToolTip(tooltip(visible_line(picture.path)))
        self.picture.clicked.connect(partial(task.file_wanted.emit, picture.path))
        self.setLayout(column(self.picture, margins=TIGHT))
        self._jobs = Jobs(self, lambda _: None)
        if picture.entry.size <= MAX_FILE_BYTES:
            self._jobs.start(self._load(partial(task.contents.read, picture.entry)))

    def refresh(self) -> None:
        self.setVisible(not self.picture.image.isNull())

    async def _load(self, read: Callable[[], bytes]) -> None:
        self.picture.image = await asyncio.to_thread(lambda: read_picture(read())[0])
        self.refresh()


class _Thumbnail(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.image, self._scaled = QImage(), QImage()
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        size = fitted_size(self.image.size(), QSize(self.width(), _MAX_PICTURE_HEIGHT))
        self.setFixedHeight(size.height())
        if not self.image.isNull():
            ratio = self.devicePixelRatioF()
            self._scaled = self.image.scaled(size * ratio, mode=Qt.TransformationMode.SmoothTransformation)
            self._scaled.setDevicePixelRatio(ratio)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            area = QRect(QPoint(), self._scaled.deviceIndependentSize().toSize())
            area.moveCenter(self.rect().center())
            painter.fillRect(area, Qt.GlobalColor.white)  # A chart's dark labels are often on nothing.
            painter.drawImage(area, self._scaled)
            if self.hasFocus():
                painter.setPen(colours().accent)
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


class NoteView(EntryView):
    def __init__(self, note: Note, task: LiveTask) -> None:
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
    def __init__(self, ending: Ending, task: LiveTask) -> None:
        super().__init__()
        self._finished, self._task = (finished := ending.finished), task
        self.setProperty("role", "box")
        name, tone = task_status(finished.outcome)
        self.resume = Button(tr("Resume"), partial(task.send, c.Resume()), "link")
        untraced = untraced_in_words(finished.claims)
        pills = [Label(name, "pill", tone), *([Label(untraced, "pill", "warn")] if untraced else [])]
        self.setLayout(layout := column(row(*pills, STRETCH, self.resume), spacing=6, margins=GAP + 2))
        if ending.summary:
            layout.addWidget(summary_text(finished.outcome, ending.summary, task))
        if caveats := finished.caveats:
            caveat_tone: Tone = "warn" if "last_call_failed" in caveats else "plain"
            layout.addWidget(Label(caveats_in_words(caveats), "muted", caveat_tone, wrap=True))
        self._tally = Label(role="muted", wrap=True)
        layout.addWidget(self._tally)
        if doubts := sum(opinion.verdict != "supported" for opinion in finished.opinions):
            one = tr("The reviewer, a model, doubts {n} sentence.")
            many = tr("The reviewer, a model, doubts {n} sentences.")
            layout.addWidget(Label(count(doubts, one, many), "muted", "warn", wrap=True))
        request = rewriting_request(finished.claims)
        self.rewrite = Button(tr("Ask to rewrite those sentences"), partial(task.send, c.Say(text=request)))
        self._has_old_figures = bool(request)
        layout.addLayout(row(self.rewrite, STRETCH))
        self._files = Frame("clear", links := column(spacing=0))
        layout.addWidget(self._files)
        self._jobs = Jobs(self, self.setToolTip)
        self._jobs.start(self._link_files(links))

    def refresh(self) -> None:
        """Only the latest ending counts the steps and names the files, and does so as they are now."""
        state, is_latest = self._task.state, self._task.state.finished is self._finished
        self.resume.setVisible(is_latest and state.halted and not self._task.task.client_disconnected)
        self.rewrite.setVisible(is_latest and self._has_old_figures)
        self._tally.say(tally_in_words(state.plan.tally) if is_latest else "")
        self._files.setVisible(is_latest and any(path in state.written for path in self._finished.files))

    async def _link_files(self, links: QVBoxLayout) -> None:
        task, finished = self._task, self._finished
        files = await task.without_moves(finished.files) if finished.files else []
        wanted = await asyncio.to_thread(deliverables, files, [*task.state.said], finished.summary)
        main = wanted[:_MAX_DELIVERABLES]
        if finished.files and "no_change" in finished.caveats:
            links.addWidget(Label(tr("From earlier in this task:"), "muted"))
        for path in main:
            links.addWidget(LinkButton(visible_line(path), partial(task.file_wanted.emit, path)))
        others = count(len(files) - len(main), tr("and {n} supporting file"), tr("and {n} supporting files"))
        if len(finished.files) > len(main):
            text = others if main and len(files) > len(main) else tr("See the changes")
            links.addWidget(LinkButton(text, partial(task.file_wanted.emit, ""), "muted" if main else "link"))
