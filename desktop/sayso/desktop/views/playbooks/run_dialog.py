"""The form that gives a playbook its folder and its values."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from sayso.core.facade.common import SaysoError, editable, restored, tr, visible, visible_line
from sayso.core.facade.playbooks import (
    Parameter,
    Playbook,
    attachments,
    bind,
    filled,
    gone_defaults,
    results_in_the_way,
)
from sayso.core.facade.start import mode_name
from sayso.core.facade.tasks import TaskRecord
from sayso.desktop.state.app_state import AppState, NewTask
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.statuses import mode_meaning
from sayso.desktop.theme import MARGIN, TIGHT
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.dialog import Dialog, size_within_screen
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row, scrolling
from sayso.desktop.views.widgets.paths import pick_file, pick_folder, short_path

_WIDTH, _MAX_HEIGHT = 600, 620


class RunDialog(Dialog):
    def __init__(self, app_state: AppState, playbook: Playbook, start: NewTask, parent: QWidget) -> None:
        super().__init__(parent)
        self._app_state, self._playbook, self._start = app_state, playbook, start
        self.folder = start.folder or last_folder(app_state.records, playbook)
        self.problem = Label(role="banner", tone="bad")
        self._jobs = Jobs(self, lambda text: self.problem.say(visible(text[:400])))
        self._folder_name, self._steps = ElidedLabel(), Label(wrap=True)
        self._folder_name.elide = Qt.TextElideMode.ElideMiddle
        self.replaces, self._looking = Label(role="banner", tone="warn"), Jobs(self, self.problem.say)
        self.inputs: dict[str, LineInput] = {}
        choose = Button(tr("Choose…"), lambda: pick_folder(self, self.choose_folder))
        choose.setAccessibleName(tr("Choose a folder"))
        self.run = Button(tr("Run"), lambda: self._jobs.start(self._run()), "primary")
        form = column(
            column(Label(tr("Folder"), "muted"), row((self._folder_name, 1), choose), spacing=TIGHT),
            *(self._field(name, parameter) for name, parameter in playbook.parameters.items()),
            Frame("box", column(self._steps, margins=12)),
            Label(f"{mode_name(start.mode)} · {mode_meaning(start.mode)}", "muted", wrap=True),
            STRETCH,
            spacing=12,
        )
        head = ElidedLabel(visible_line(playbook.name), "headline")
        buttons = row(self.run, Button(tr("Cancel"), self.reject), STRETCH)
        self.setLayout(
            column(
                head, (scrolling(form), 1), self.replaces, self.problem, buttons, spacing=12, margins=MARGIN
            )
        )
        self.setWindowTitle(tr("Run a playbook"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.replaces.hide()
        self.choose_folder(self.folder)
        self._list_steps()
        size_within_screen(self, _WIDTH, min(form.heightForWidth(_WIDTH - 2 * MARGIN) + 160, _MAX_HEIGHT))
        next(iter(self.inputs.values()), self.run).setFocus()

    def choose_folder(self, folder: Path | None) -> None:
        self.folder = folder
        self.problem.say("")
        self._folder_name.setText(short_path(folder) if folder else tr("A new folder under Documents"))
        self._jobs.start(self._offer_defaults())

    async def _offer_defaults(self) -> None:
        """A file that is gone is not offered. It is again if a folder that has it is chosen."""
        folder = self.folder
        gone = await asyncio.to_thread(gone_defaults, self._playbook, folder)
        for name, parameter in self._playbook.parameters.items() if folder == self.folder else ():
            field, default = self.inputs[name], editable(parameter.default or "")
            if parameter.is_path and field.text() in ("", default):
                field.setText("" if name in gone else default)
        self._list_steps()

    async def _warn_of_replacing(self) -> None:
        try:
            run = bind(self._playbook, self._typed())
        except SaysoError:  # The form is not filled in yet, which Run will say.
            paths = []
        else:
            paths = await asyncio.to_thread(results_in_the_way, run, self.folder)
        text = tr("With these values, the run would replace: {paths}")
        self.replaces.say(visible_line(text.format(paths=tr(", ").join(paths))) if paths else "")

    def _field(self, name: str, parameter: Parameter) -> QVBoxLayout:
        field = self.inputs[name] = parameter_input(name, parameter)
        field.committed.connect(self.run.click)
        field.cancelled.connect(self.reject)
        field.textChanged.connect(self._list_steps)
        line = row((field, 1))
        if parameter.is_path:
            line.addWidget(choose := Button(tr("Choose…"), partial(self._pick, field, parameter)))
            choose.setAccessibleName(tr("Choose {name}").format(name=name))
        return column(Label(field.accessibleName(), "muted", wrap=True), line, spacing=TIGHT)

    def _pick(self, field: LineInput, parameter: Parameter) -> None:
        def take(path: Path) -> None:
            if self.folder and path.is_relative_to(self.folder):
                path = path.relative_to(self.folder)
            field.setText(editable(path.as_posix()))

        if parameter.type == "folder":
            pick_folder(self, take)
        else:
            pick_file(self, tr("Choose a file"), take, folder=self.folder)

    def _typed(self) -> dict[str, str]:
        return {name: restored(field.text()) for name, field in self.inputs.items()}

    def _list_steps(self) -> None:
        typed, steps = self._typed(), enumerate(self._playbook.steps, 1)
        lines = (f"{n}. {filled(step.title, typed)[:200]}  ·  {step.run_by}" for n, step in steps)
        self._steps.setText("\n".join(map(visible_line, lines)))
        self._looking.cancel()
        self._looking.start(self._warn_of_replacing())

    async def _run(self) -> None:
        self.run.setEnabled(False)
        try:
            run = bind(self._playbook, self._typed())
            chosen = await asyncio.to_thread(attachments, run, self.folder)
            attached = tuple(dict.fromkeys((*self._start.attachments, *chosen)))
            start = replace(self._start, folder=self.folder, attachments=attached, playbook_run=run)
            await asyncio.shield(self._app_state.start(run.playbook.task, start))
        except Exception:
            self.run.setEnabled(True)
            raise
        self.accept()


def parameter_input(name: str, parameter: Parameter, value: str | None = None) -> LineInput:
    caption = visible_line(f"{parameter.description} ({name})" if parameter.description else name)
    field = LineInput(caption, editable(parameter.default or "" if value is None else value))
    hints = {"date": tr("YYYY-MM-DD, or today"), "number": tr("A number")}
    field.setPlaceholderText(hints.get(parameter.type, ""))
    return field


def last_folder(records: list[TaskRecord], playbook: Playbook) -> Path | None:
    """The folder comes from the user's past tasks, because a playbook file must not choose what it reads."""
    for record in records:
        ran = record.setup.performance
        if record.task_id == playbook.saved_from or (ran and ran.playbook.name == playbook.name):
            return Path(record.setup.workspace)
    return None
