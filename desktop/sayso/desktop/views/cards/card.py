"""What all cards share, and the simplest of them: a question that waits for an answer."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QAbstractScrollArea, QPushButton, QWidget

from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.tasks import CardWarning
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.labels import question_headline, several
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.statuses import ellipsize
from sayso.desktop.theme import GAP, MARGIN, TIGHT, Tone
from sayso.desktop.views.conversation.composer import Composer
from sayso.desktop.views.widgets.controls import Button, ButtonRole, Label, tooltip
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row, scrolling
from sayso.desktop.views.widgets.prose import Prose

_MAX_CHOICE = 60
YES, REHEARSE, EDIT, NO = "Ctrl+Shift+Y", "Ctrl+Shift+R", "Ctrl+Shift+E", "Ctrl+Shift+N"
INPUT_DELAY_MS = 500
"""A key or click that was meant for something else must not decide a card that has just appeared."""

_SEVERE = ("data_loss", "detail_loss", "no_undo", "conflict", "protected")
_MAX_WARNINGS = 3


class ShortcutButton(Button):
    """Shows its shortcut, which works only while the button is visible and enabled."""

    def __init__(
        self, text: str, on_click: Callable[[], object], keys: str, role: ButtonRole = "plain"
    ) -> None:
        super().__init__("", on_click, role)
        self.label = Label(text, "button")
        self.hint = Label(QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText), "chord")
        self._layout = row(self.label, self.hint, spacing=5, margins=(10, 7, 10, 7))
        self.setLayout(self._layout)
        self.setAccessibleName(text)
        self.setToolTip(self.hint.text())
        shortcut = QShortcut(QKeySequence(keys), self, autoRepeat=False)
        shortcut.activated.connect(self.click)

    def rename(self, text: str) -> None:
        self.label.setText(text)
        self.setAccessibleName(text)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(
            self.minimumSizeHint().width() + 5 + self.hint.sizeHint().width(),
            self._layout.sizeHint().height(),
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(self.label.sizeHint().width() + 20, self._layout.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.hint.setVisible(self.width() >= self.sizeHint().width())  # a clipped shortcut would mislead


class CardView(QWidget):
    """Subclasses fill `body` and `buttons`."""

    def __init__(self, headline: str, terms: str) -> None:
        super().__init__()
        self.headline, self.terms = Label(headline, "headline", wrap=True), Label(terms, "muted", wrap=True)
        self.problem = Label(role="banner", tone="bad")
        self.body, self.buttons = column(), column()
        self._bar = QWidget()
        self._bar.setLayout(self.buttons)
        self._bar.setEnabled(False)
        heading = column(self.headline, self.terms, spacing=TIGHT)
        self.setLayout(
            column(heading, (self.body, 1), self.problem, self._bar, spacing=GAP + 2, margins=(0, 12, 0, 0))
        )
        self.problem.hide()
        self.setAccessibleName(headline)
        self._input_delay = QTimer(
            self, singleShot=True, interval=INPUT_DELAY_MS, timerType=Qt.TimerType.PreciseTimer
        )
        self._input_delay.timeout.connect(lambda: self._bar.setEnabled(True))

    @property
    def accepts_input(self) -> bool:
        return self._bar.isEnabled()

    def take_focus(self) -> None:
        """Focus the card's content rather than a button, where it has any."""
        parts = [*self.findChildren(QAbstractScrollArea), *self.findChildren(QPushButton)]
        wanted = (p for p in parts if p.isVisible() and p.focusPolicy() & Qt.FocusPolicy.TabFocus)
        next(wanted, self).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._input_delay.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._input_delay.stop()
        self._bar.setEnabled(False)


class Warnings(QWidget):
    """The most severe come first. Each kind is cut short, since the files are all listed below."""

    def __init__(self, warnings: Sequence[CardWarning]) -> None:
        super().__init__()
        self.setLayout(layout := column(spacing=TIGHT))
        kinds = sorted(
            dict.fromkeys(warning.kind for warning in warnings), key=lambda kind: kind not in _SEVERE
        )
        for kind in kinds:
            texts = [visible_line(warning.text) for warning in warnings if warning.kind == kind]
            tone: Tone = "bad" if kind in _SEVERE else "warn"
            layout.addWidget(banner := Label("⚠ " + several(texts, _MAX_WARNINGS), "banner", tone))
            banner.setToolTip(tooltip(several(texts, 30)) if len(texts) > _MAX_WARNINGS else "")
            banner.setAccessibleName(tr("Warning: {text}").format(text=banner.text()))
        if not kinds:
            self.hide()


class QuestionCard(CardView):
    """The answer is one of the model's suggestions, or is typed in the `composer`, the page's one box."""

    def __init__(self, question: e.QuestionAsked, task: LiveTask, composer: Composer) -> None:
        super().__init__(question_headline(question), tr("The task waits until you answer."))
        self.request, self._task, self._composer = question, task, composer
        text = Prose(tr("Question"))
        text.setPlainText(question.question)
        shown = (
            visible_line(ellipsize(choice, _MAX_CHOICE)) for choice in question.choices if choice.strip()
        )
        choices = (row(Button(choice, partial(self._send, choice)), STRETCH) for choice in shown)
        hint = Label(tr("To answer in your own words, type in the message box."), "muted", wrap=True)
        box = Frame("box", column(text, margins=MARGIN))
        self.body.addWidget(scrolling(column(box, *choices, hint, STRETCH)))
        self.answer = ShortcutButton(tr("Continue"), self._answer, YES, "primary")
        self.buttons.addLayout(buttons := row(self.answer, STRETCH))
        if question.call_id in e.LIMIT_QUESTIONS:
            buttons.insertWidget(1, Button(tr("Stop here"), lambda: task.send(c.Stop())))
        composer.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.answer.rename(
            tr("Answer") if self._composer.answers(self.request.request_id) else tr("Continue")
        )

    def _answer(self) -> None:
        if self._composer.answers(self.request.request_id):
            self._composer.send.click()
        else:
            self._send("")

    def _send(self, text: str) -> None:
        self._task.send(c.Answer(request_id=self.request.request_id, text=text))
