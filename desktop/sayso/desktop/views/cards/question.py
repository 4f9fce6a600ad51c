"""A question that waits for an answer."""

from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.language import tr
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import MARGIN
from sayso.desktop.views.cards.card import YES, Card, ChordButton
from sayso.desktop.views.inputs import MessageInput
from sayso.desktop.views.prose import Prose
from sayso.desktop.views.widgets import STRETCH, Button, Frame, column, row, scrolling


class QuestionCard(Card):
    def __init__(self, question: e.QuestionAsked, task: LiveTask) -> None:
        at_limit = question.call_id == e.LIMIT
        super().__init__(
            tr("Carry on?") if at_limit else tr("The agent has a question"),
            tr("The task waits until you answer."),
        )
        self.request, self._task = question, task
        text = Prose(tr("Question"))
        text.setPlainText(question.question)
        self.body.addWidget(scrolling(column(Frame("box", column(text, margins=MARGIN)), STRETCH)))
        self.box = MessageInput(tr("Your answer"), lines=3)
        self.answer = ChordButton(tr("Continue"), self._answer, YES, "primary")
        self.buttons.addWidget(self.box)
        self.buttons.addLayout(buttons := row(self.answer, STRETCH))
        if at_limit:
            buttons.insertWidget(1, Button(tr("Stop here"), lambda: task.send(c.Stop())))
        self.box.committed.connect(self._answer)
        self.box.textChanged.connect(
            lambda: self.answer.rename(tr("Answer") if self.box.message() else tr("Continue"))
        )

    def _answer(self) -> None:
        self._task.send(c.Answer(request_id=self.request.request_id, text=self.box.message()))
