"""The Access and Background tabs: what a task may reach, and the commands that it left running."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from sayso.core.facade.common import tr, visible, visible_line
from sayso.core.facade.extensions import names
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import describe_boundary, detect
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP, TIGHT, code_font
from sayso.desktop.views.code.view import OutputView
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row, scrolling
from sayso.desktop.views.widgets.paths import pick_folder

_MAX_SECRETS = 50


class AccessPane(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task = task
        self._body = column()
        self._jobs = Jobs(self, lambda problem: self._body.addWidget(Label(problem, "banner", "bad")))
        self.setLayout(column(scrolling(column(self._body, STRETCH, margins=(0, 12, 0, 0)))))
        task.event_received.connect(self._on_event)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def grant(self, folder: Path) -> None:
        self._task.send(c.Grant(path=str(folder)))

    def _on_event(self, event: e.Event) -> None:
        if self.isVisible() and isinstance(event, e.TaskStarted | e.GrantsChanged | e.PermitsChanged):
            self._reload()

    def _reload(self) -> None:
        self._jobs.cancel()
        self._jobs.start(self._load())

    async def _load(self) -> None:
        task, body, boundary = self._task, self._body, self._task.state.boundary
        clear(body)
        headlines = {
            "overlay": tr("Sandboxed, on an overlay"),
            "copy": tr("Sandboxed, on a copy"),
            "mirror": tr("Sandboxed, on a copy at another path"),
            "unconfined": tr("Not sandboxed, on a copy"),
            "host": tr("Not sandboxed"),
        }
        body.addWidget(Label(headlines[boundary], "headline"))
        body.addWidget(Label(describe_boundary(boundary), wrap=True))
        if boundary != "overlay" and (advice := (await detect(task.workspace, task.home)).advice):
            body.addWidget(Label(advice, "banner", "warn"))
        add = Button(tr("Add a folder…"), lambda: pick_folder(self, self.grant), "link")
        body.addLayout(row(Label(tr("ALSO READABLE"), "section"), STRETCH, add, margins=(0, GAP, 0, 0)))
        for path in task.state.grants:
            body.addLayout(self._line(path, tr("Revoke"), c.Grant(path=path, granted=False)))
        if not task.state.grants:
            body.addWidget(
                Label(
                    tr("Nothing. What you grant can be read, and so sent to the model, but not changed."),
                    "muted",
                    wrap=True,
                )
            )
        if task.state.permits:
            body.addLayout(row(Label(tr("ALLOWED IN THIS TASK"), "section"), margins=(0, GAP, 0, 0)))
        for permit in task.state.permits.values():
            is_tool = permit.key.startswith(names.PREFIX)
            text = (
                tr("The MCP tool {tool}").format(tool=names.rule_in_words(permit.key))
                if is_tool
                else permit.text
            )
            body.addLayout(self._line(text, tr("Revoke"), c.RevokePermit(key=permit.key)))
        masked = [
            path for path in await task.task.secrets() if str(task.workspace / path) not in task.state.grants
        ]
        if masked:
            body.addLayout(row(Label(tr("MASKED AS LIKELY SECRETS"), "section"), margins=(0, GAP, 0, 0)))
        for path in masked[:_MAX_SECRETS]:
            body.addLayout(self._line(path, tr("Grant"), c.Grant(path=path)))

    def _line(self, text: str, action: str, command: c.Command) -> QHBoxLayout:
        button = Button(action, partial(self._task.send, command), "link")
        button.setAccessibleName(f"{action} {text}")
        return row((ElidedLabel(visible_line(text)), 1), button)


class BackgroundPane(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task = task
        self._outputs: dict[str, OutputView] = {}
        self._boxes = column()
        note = Label(tr("These run until you stop them, stop the task, or close Sayso."), "muted", wrap=True)
        self.setLayout(column(scrolling(column(note, self._boxes, STRETCH, margins=(0, 12, 0, 0)))))
        task.event_received.connect(self._on_event)

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.BackgroundStarted | e.BackgroundEnded):
            self._rebuild()
        elif isinstance(event, e.OutputStreamed) and (output := self._outputs.get(event.call_id)):
            output.refresh()

    def _rebuild(self) -> None:
        clear(self._boxes)
        self._outputs.clear()
        for job in self._task.state.background.values():
            command = ElidedLabel(visible(job.command))
            command.setFont(code_font())
            stop = Button(tr("Stop"), partial(self._task.send, c.StopBackground(job_id=job.job_id)), "link")
            output = self._outputs[job.call_id] = OutputView(self._task.transcript.calls[job.call_id], 16)
            head = row((command, 1), stop, margins=(12, TIGHT, GAP, TIGHT))
            self._boxes.addWidget(
                Frame("box", column(head, Frame("rule"), output, spacing=0, margins=(0, 0, 0, TIGHT)))
            )
            output.refresh()
