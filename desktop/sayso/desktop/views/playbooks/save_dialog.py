"""Saving a task as a playbook: the dialog, and its editor for the steps."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from sayso.core.facade.common import SaysoError, sentences, tr, visible, visible_line
from sayso.core.facade.playbooks import Playbook, PlaybookStep, checked, parse, render, repository
from sayso.core.facade.running import PlaybookGenerator, Task, dry_run, leaks
from sayso.desktop.state.app_state import AppState
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP, MARGIN, TIGHT, Tone
from sayso.desktop.views.code import CodeEditor
from sayso.desktop.views.widgets.controls import Button, Label
from sayso.desktop.views.widgets.dialog import Dialog, size_within_screen
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row, scrolling

LANGUAGES = {
    "python": "python",
    "shell": "bash",
    "javascript": "javascript",
    "model": "text",
    "page": "text",
}


class PlaybookEditor(QTabWidget):
    refused = Signal(str)
    """Why the other tab cannot be shown."""

    def __init__(self, playbook: Playbook) -> None:
        super().__init__()
        self._steps, self._file = Frame("clear", column()), Frame("clear", column(margins=(0, GAP, 0, 0)))
        self.addTab(self._steps, tr("Steps"))
        self.addTab(self._file, tr("The whole file"))
        self._shown = 0
        self._fill(playbook, render(playbook))
        self.currentChanged.connect(self._switch)

    def read(self) -> tuple[Playbook, str]:
        """The edited playbook and its text, which keeps any comments. Raises `SaysoError`."""
        try:
            if self._shown == self.indexOf(self._file):
                return parse(self.file.text()), self.file.text()
            pairs = zip(self._playbook.steps, self.scripts, strict=True)
            steps = [step.model_dump() | {step.kind: editor.text()} for step, editor in pairs]
            edited = checked(dict(self._playbook) | {"name": self.name.text(), "steps": steps})
        except SaysoError as error:
            raise SaysoError(tr("Mend this first: {cause}").format(cause=error)) from error
        return edited, self._text if edited == self._playbook else render(edited)

    def _switch(self, index: int) -> None:
        if index == self._shown:
            return
        try:
            self._fill(*self.read())
        except SaysoError as error:
            self.refused.emit(str(error))
            self.setCurrentIndex(self._shown)
        else:
            self._shown = index

    def _fill(self, playbook: Playbook, text: str) -> None:
        self._playbook, self._text = playbook, text
        self.name, self.file = LineInput(tr("Name"), playbook.name), CodeEditor(text, "toml")
        self.scripts: list[CodeEditor] = []
        facts = [tr("Request: {task}").format(task=playbook.task)]
        for name, parameter in playbook.parameters.items():
            default = f" = {parameter.default}" if parameter.default is not None else ""
            facts.append(f"{{{name}}}{default}  ·  {parameter.description or parameter.type}")
        if playbook.packages:
            facts.append(tr("Packages: {names}").format(names=", ".join(playbook.packages)))
        head = column(
            row(Label(tr("Name"), "muted"), (self.name, 1)), Label(visible("\n".join(facts)), wrap=True)
        )
        steps = [self._step(n, step) for n, step in enumerate(playbook.steps, 1)]
        _replace(self._steps, scrolling(column(head, *steps, STRETCH, spacing=16, margins=(0, 12, GAP, 0))))
        _replace(self._file, Frame("box", column(self.file, margins=TIGHT)))

    def _step(self, n: int, step: PlaybookStep) -> QVBoxLayout:
        self.scripts.append(editor := _FullHeightEditor(step.body, LANGUAGES[step.kind]))
        editor.setAccessibleName(visible_line(step.title))
        title = Label(visible_line(f"{n}. {step.title}"), "title", wrap=True)
        run_by = Label(step.run_by, "pill", "warn" if step.model or step.network else "plain")
        check = tr("Check: {check}").format(check=step.check.text) if step.check else tr("No check")
        box = Frame("box", column(editor, margins=TIGHT))
        return column(row((title, 1), run_by), box, Label(visible(check), "muted", wrap=True), spacing=TIGHT)


class _FullHeightEditor(CodeEditor):
    """As tall as its text, so that nothing is approved unseen below a scroll bar of its own."""

    def __init__(self, text: str, language: str) -> None:
        super().__init__(text, language)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        blocks = map(self.document().findBlockByNumber, range(self.blockCount()))
        self.setFixedHeight(
            int(sum(self.blockBoundingRect(block).height() for block in blocks)) + GAP + 2 * self.frameWidth()
        )


def _replace(page: Frame, content: QWidget) -> None:
    if layout := page.layout():
        clear(layout)
        layout.addWidget(content)


_MAX_STATUS_HEIGHT = 150


class SaveDialog(Dialog):
    def __init__(self, app_state: AppState, task: LiveTask, parent: QWidget) -> None:
        super().__init__(parent)
        self._app_state, self._task_id = app_state, task.task_id
        self._generator: PlaybookGenerator | None = None
        self._failed_check: tuple[Playbook, str] | None = None
        """The playbook that last failed validation, and the reason."""
        self.editor: PlaybookEditor | None = None
        self.status = Label(role="banner")
        self._status_area = scrolling(column(self.status))
        self._jobs = Jobs(self, lambda text: self._show_status(text, "bad"))
        self._body, self._advice = column(STRETCH), Label(role="muted", wrap=True)
        self.save = Button(tr("Try and save"), lambda: self._run(self._save(validate=True)), "primary")
        self._fix = Button(tr("Have the model mend it"), lambda: self._run(self._write(fix=True)))
        self._anyway = Button(tr("Save anyway"), lambda: self._run(self._save(validate=False)))
        self._again = Button(tr("Try again"), lambda: self._run(self._write()))
        self._close = Button(tr("Cancel"), self.reject)
        buttons = row(self.save, self._fix, self._anyway, self._again, self._close, STRETCH)
        head = column(Label(tr("Save as a playbook"), "headline"), self._advice, spacing=2)
        self.setLayout(column(head, self._status_area, (self._body, 1), buttons, spacing=12, margins=MARGIN))
        self.setWindowTitle(tr("Save as a playbook"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        size_within_screen(self, 860, 640)
        self._saved = False
        self._run(self._write())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Escape in an editor must not throw away what was written."""
        if self.editor is None or self._saved:
            super().keyPressEvent(event)

    def _run(self, job: Coroutine[Any, Any, None]) -> None:
        def ended(work: asyncio.Task[None]) -> None:
            if not work.cancelled():  # or the dialog has gone
                self._refresh(busy=False)

        self._refresh(busy=True)
        self._jobs.start(job).add_done_callback(ended)

    def _refresh(self, *, busy: bool) -> None:
        editable = self.editor is not None and not self._saved
        advice = tr("Read each script, and change what you like. Every run asks as a task does.")
        self._advice.say(advice if editable else "")
        for button, shown in (
            (self.save, editable),
            (self._fix, editable and self._failed_check is not None),
            (self._anyway, editable and self._failed_check is not None),
            (self._again, self.editor is None and not busy),
        ):
            button.setVisible(shown)
            button.setEnabled(not busy)
        if self.editor:
            self.editor.setEnabled(editable and not busy)
        if self._saved:
            self._close.setText(tr("Close"))
            self._close.setFocus()

    def _show_status(self, text: str, tone: Tone = "plain") -> None:
        self.status.say(visible(text), tone)
        self._status_area.setVisible(bool(text))
        self._status_area.setFixedHeight(
            min(self.status.heightForWidth(self.width() - 2 * MARGIN), _MAX_STATUS_HEIGHT)
        )

    async def _task(self) -> Task:
        """Reopens the task if it was closed when the user switched to another."""
        if self._task_id not in self._app_state.open:
            await self._app_state.reopen(self._task_id)
        return self._app_state.open[self._task_id].task

    async def _write(self, *, fix: bool = False) -> None:
        task = await self._task()
        self._generator = self._generator or await PlaybookGenerator.of(task)
        faulty = (
            (self.editor.read()[0], self._failed_check[1])
            if fix and self.editor and self._failed_check
            else None
        )
        written = await self._generator.write(task, self._show_status, faulty)
        clear(self._body)
        self.editor, self._failed_check = PlaybookEditor(written.playbook), None
        self.editor.refused.connect(lambda text: self._show_status(text, "bad"))
        self._body.addWidget(self.editor)
        self._show_status("\n".join(written.notes), "warn")

    async def _save(self, *, validate: bool) -> None:
        assert self.editor
        playbook, text = self.editor.read()
        outcome = ""
        if validate or not self._failed_check or self._failed_check[0] != playbook:
            outcome, failed = await self._validate(playbook)
            self._failed_check = (playbook, outcome) if failed else None
            if failed:
                return self._show_status(outcome, "warn")
        await asyncio.to_thread(repository.add, self._app_state.services.home, playbook, text)
        self._saved = True
        saved = tr("Saved. Run it from the start page, under Playbooks.")
        return self._show_status(sentences(saved, outcome), "good")

    async def _validate(self, playbook: Playbook) -> tuple[str, bool]:
        assert self._generator
        if found := await asyncio.to_thread(leaks, playbook, self._generator.summary.figures):
            lead = tr("These look like figures of this run, which will be wrong next time:")
            return "\n".join([lead, *(leak.text for leak in found)]), True
        self._show_status(tr("Trying the scripts in the sandbox. Your folder is untouched…"))
        result = await dry_run(await self._task(), playbook)
        return result.text, result.failed
