"""The box in which the user steers a task, answers it, or follows it up."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sayso.core.facade.common import tr
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import MARGIN
from sayso.desktop.views.widgets.attachments import Attachments
from sayso.desktop.views.widgets.controls import Button
from sayso.desktop.views.widgets.inputs import MessageInput
from sayso.desktop.views.widgets.layout import STRETCH, column, row


class Composer(QWidget):
    sent = Signal()
    changed = Signal()

    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task = task
        self._question_seen: str | None = None
        """A question that arrives while the user types is not what they are answering."""
        self.box = MessageInput(tr("Message"))
        self.attachments = Attachments(task.home, self.box)
        self.reject = Button(tr("Reject and send"), self._reject)
        self.send = Button(tr("Send"), self._send, "primary")
        buttons = row(self.attachments.button, STRETCH, self.reject, self.send)
        self.setLayout(column(self.box, self.attachments, buttons, margins=(MARGIN, 0, MARGIN, MARGIN)))
        self.setFocusProxy(self.box)
        self.box.committed.connect(self._send)
        self.box.picture_pasted.connect(self.attachments.add_picture)
        self.box.textChanged.connect(self._refresh)
        self.attachments.changed.connect(self._refresh)
        task.changed.connect(self._refresh)
        self._refresh()

    def answers(self, request_id: str) -> bool:
        """Whether the text in the box was typed in answer to that question."""
        return self._question_seen == request_id and bool(self.box.message() or self.attachments.paths)

    def drop(self, paths: Sequence[Path]) -> None:
        self.attachments.add(paths)

    def _refresh(self) -> None:
        request, typed = self._task.request, bool(self.box.message())
        asked = isinstance(request, e.QuestionAsked)
        if not typed:
            self._question_seen = request.request_id if request and asked else None
        active = self._task.running or self._task.starting
        hint = tr("Steer the task at any time…") if active else tr("Send a follow-up…")
        if self._task.task.record.setup.client:
            gone = self._task.task.client_disconnected and self._task.state.started is not None
            later = tr("Tell the agent something. It reads this with its next result…")
            hint = tr("The agent is no longer connected.") if gone else later
            self.box.setReadOnly(gone)
            self.attachments.button.setEnabled(not gone)
        self.box.setPlaceholderText(tr("Type your answer…") if asked else hint)
        self.reject.setVisible(typed and isinstance(request, e.ApprovalRequested))
        self.reject.setText(
            tr("Send back with this") if request and request.call_id == e.REVIEW else tr("Reject and send")
        )
        self.send.setVisible(typed or bool(self.attachments.paths))
        self.changed.emit()

    def _send(self) -> None:
        if self._question_seen and self._question_seen in self._task.state.requests:
            self._deliver(c.Answer(request_id=self._question_seen, text=self._answer()))
        else:
            self._deliver(c.Say(text=self.box.message(), attachments=self.attachments.paths))

    def _answer(self) -> str:
        return self.box.message() or tr("See what I attached.")

    def _reject(self) -> None:
        if request := self._task.request:
            self._deliver(c.Reject(request_id=request.request_id, reason=self.box.message()))

    def _deliver(self, command: c.Command) -> None:
        if self.box.message() or self.attachments.paths:
            if self.attachments.paths and not isinstance(command, c.Say):  # only `Say` carries attachments
                self._task.send(c.Say(text="", attachments=self.attachments.paths))
            self._task.send(command)
            self.box.setFocus()
            self.box.clear()
            self.attachments.clear()
            self.sent.emit()
