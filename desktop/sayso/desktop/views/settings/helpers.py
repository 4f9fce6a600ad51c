"""The helpers: who they are, what they may use, and on which model."""

import asyncio

from pydantic import ValidationError
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QListWidget, QPlainTextEdit, QSpinBox, QWidget

from sayso.core.errors import SaysoError
from sayso.core.helpers.roster import Head, Helper, Roster, name_of
from sayso.core.language import tr
from sayso.desktop.state.desk import Desk
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.words import several
from sayso.desktop.theme import GAP, MARGIN
from sayso.desktop.views.inputs import LineInput
from sayso.desktop.views.widgets import STRETCH, Button, Choices, Label, column, row

_LIST_WIDTH = 170


class HelpersPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._roster = desk, Roster(desk.services.home.helpers)
        self._helpers: dict[str, Helper] = {}
        self.problem, self._saved = Label(role="banner", tone="bad"), Label(role="muted")
        self._jobs = Jobs(self, self.problem.say)
        self.names = QListWidget()
        self.names.setObjectName("helpers")
        self.names.setAccessibleName(tr("Helpers"))
        self.names.setFixedWidth(_LIST_WIDTH)
        self.names.currentTextChanged.connect(self._show)
        self.name, self.description = LineInput(tr("Name")), LineInput(tr("What the agent should give it"))
        self.tools, self.model = LineInput(tr("Tool names, or * for all")), Choices(tr("Model"))
        self.budget = QSpinBox(minimum=1, maximum=100_000)
        self.budget.setAccessibleName(tr("Most calls"))
        self.instructions = QPlainTextEdit(tabChangesFocus=True)
        self.instructions.setProperty("role", "input")
        self.instructions.setAccessibleName(tr("Instructions"))
        self.remove = Button("", lambda: self._jobs.start(self._remove()))
        form = QFormLayout(horizontalSpacing=MARGIN, verticalSpacing=GAP)
        form.addRow(Label(tr("Name")), self.name)
        form.addRow(Label(tr("Good for")), self.description)
        form.addRow(Label(tr("Model")), row(self.model, STRETCH, Label(tr("Most calls")), self.budget))
        form.addRow(Label(tr("Tools")), self.tools)
        form.addRow(Label(tr("Instructions")), self.instructions)
        save = Button(tr("Save"), lambda: self._jobs.start(self._save()), "primary")
        note = tr(
            "The agent can give a step to a helper, which starts afresh and asks you as the agent does."
            " Each is a Markdown file in {folder}."
        ).format(folder=self._roster.folder)
        left = column((self.names, 1), Button(tr("New helper"), self._begin_new))
        right = column((form, 1), row(save, self.remove, self._saved, STRETCH))
        parts = Label(note, "muted", wrap=True), self.problem, (row(left, (right, 1), spacing=MARGIN), 1)
        self.setLayout(column(*parts, margins=(0, MARGIN, 0, 0)))
        self.problem.hide()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._jobs.start(self._load(self.name.text()))

    async def _load(self, chosen: str) -> None:
        self._helpers, faults = await asyncio.to_thread(self._roster.read)
        self.problem.say(several(faults))
        self.names.clear()
        self.names.addItems(names := list(self._helpers))
        self.names.setCurrentRow(names.index(chosen) if chosen in names else 0)

    def _begin_new(self) -> None:
        self.names.setCurrentRow(-1)
        self.name.setFocus()

    def _show(self, name: str) -> None:
        helper = self._helpers.get(name) or Helper("", Head.model_construct(description=""), "")
        self.name.setText(helper.name)
        self.name.setReadOnly(bool(name))
        self.description.setText(helper.good_for)
        self.tools.setText(", ".join(helper.head.tools))
        self.tools.setCursorPosition(0)
        self.budget.setValue(min(helper.head.max_calls, self.budget.maximum()))
        self.instructions.setPlainText(helper.instructions)
        self.model.clear()
        models = {"": tr("The task’s own")} | self._desk.models
        for profile, label in ({helper.head.model: helper.head.model} | models).items():
            self.model.addItem(label, profile)
        self.remove.setText(tr("Restore the original") if helper.shipped else tr("Delete"))
        self.remove.setVisible(helper.own)
        self._saved.clear()

    async def _save(self) -> None:
        name = name_of(self.name.text())
        if name in self._helpers and not self.name.isReadOnly():
            raise SaysoError(tr("There is a helper of that name already."))
        fields = {"description": self.description.text().strip(), "tools": self.tools.text()}
        try:
            head = Head.model_validate(
                fields | {"model": self.model.currentData(), "max_calls": self.budget.value()}
            )
        except ValidationError:
            raise SaysoError(tr("Say what it is good for, in at most 500 characters.")) from None
        await asyncio.to_thread(self._roster.save, Helper(name, head, self.instructions.toPlainText()))
        await self._load(name)
        self._saved.setText(tr("Saved"))

    async def _remove(self) -> None:
        await asyncio.to_thread(self._roster.remove, self.name.text())
        await self._load(self.name.text())
