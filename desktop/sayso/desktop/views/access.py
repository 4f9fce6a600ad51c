"""The Access tab: where this task's code runs, what it can reach, and what the user has granted it."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.compare.visible import visible
from sayso.core.home import Home
from sayso.core.language import tr
from sayso.core.sandbox.choice import reach, survey
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP
from sayso.desktop.views.opening import pick_folder
from sayso.desktop.views.widgets import STRETCH, Button, ElidedLabel, Label, clear, column, row, scrolling

_MOST_SECRETS = 50


class AccessPane(QWidget):
    def __init__(self, task: LiveTask, home: Home) -> None:
        super().__init__()
        self._task, self._home = task, home
        self._body = column()
        self._jobs = Jobs(self, lambda problem: self._body.addWidget(Label(problem, "banner", "bad")))
        self.setLayout(column(scrolling(column(self._body, STRETCH, margins=(0, 12, 0, 0)))))
        task.heard.connect(self._hear)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def grant(self, path: object, granted: bool = True) -> None:
        self._task.send(c.Grant(path=str(path), granted=granted))

    def _hear(self, event: e.Event) -> None:
        if self.isVisible() and isinstance(event, e.TaskStarted | e.GrantsChanged):
            self._reload()

    def _reload(self) -> None:
        self._jobs.cancel()
        self._jobs.start(self._load())

    async def _load(self) -> None:
        task, body, boundary = self._task, self._body, self._task.state.boundary
        clear(body)
        names = {
            "overlay": tr("Sandboxed, on an overlay"),
            "copy": tr("Sandboxed, on a copy"),
            "host": tr("Not sandboxed"),
        }
        body.addWidget(Label(names[boundary], "headline"))
        body.addWidget(Label(reach(boundary), wrap=True))
        if boundary != "overlay" and (advice := (await survey(task.workspace, self._home)).advice):
            body.addWidget(Label(advice, "banner", "warn"))
        add = Button(tr("Add a folder…"), lambda: pick_folder(self, self.grant), "link")
        body.addLayout(row(Label(tr("ALSO READABLE"), "section"), STRETCH, add, margins=(0, GAP, 0, 0)))
        for path in task.state.grants:
            body.addLayout(self._line(path, tr("Revoke"), granted=False))
        if not task.state.grants:
            body.addWidget(
                Label(
                    tr("Nothing. What you grant can be read, and so sent to the model, but not changed."),
                    "muted",
                    wrap=True,
                )
            )
        masked = [
            path for path in await task.task.secrets() if str(task.workspace / path) not in task.state.grants
        ]
        if masked:
            body.addLayout(row(Label(tr("MASKED AS LIKELY SECRETS"), "section"), margins=(0, GAP, 0, 0)))
        for path in masked[:_MOST_SECRETS]:
            body.addLayout(self._line(path, tr("Grant"), granted=True))

    def _line(self, path: str, action: str, *, granted: bool) -> QHBoxLayout:
        button = Button(action, partial(self.grant, path, granted), "link")
        button.setAccessibleName(f"{action} {path}")
        return row((ElidedLabel(visible(path)), 1), button)
