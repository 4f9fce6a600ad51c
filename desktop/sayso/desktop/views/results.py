"""The Results tab: what a finished task says of itself, and its files."""

from functools import partial

from PySide6.QtWidgets import QWidget

from sayso.core import events as e
from sayso.core.language import tr
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.words import task_status
from sayso.desktop.theme import GAP, MARGIN
from sayso.desktop.views.conversation.entries import summary_text
from sayso.desktop.views.opening import file_links, open_folder
from sayso.desktop.views.widgets import STRETCH, Button, Frame, Label, clear, column, row, scrolling

_MOST_LINKS = 200


class Results(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task = task
        self._body = column()
        self.setLayout(column(scrolling(column(self._body, STRETCH, margins=(0, 12, 0, 0)))))
        self._jobs = Jobs(self, lambda problem: self._body.addWidget(Label(problem, "banner", "bad")))
        task.heard.connect(self._hear)
        self._refresh()

    def _hear(self, event: e.Event) -> None:
        if isinstance(event, e.TaskStarted | e.TaskFinished | e.ChangesApplied):
            self._refresh()

    def _refresh(self) -> None:
        task, finished = self._task, self._task.state.finished
        self._jobs.cancel()
        clear(self._body)
        if finished is None:
            self._body.addWidget(
                Label(tr("The summary and the files appear here when the task ends."), "muted", wrap=True)
            )
            return
        self._body.addWidget(Label(task_status(finished.outcome)[0], "headline"))
        if finished.summary:
            self._body.addWidget(
                Frame("box", column(summary_text(finished.outcome, finished.summary), margins=MARGIN))
            )
        folder = Button(tr("Open the folder"), partial(open_folder, task.workspace), "link")
        self._body.addLayout(row(Label(tr("FILES"), "section"), STRETCH, folder, margins=(0, GAP, 0, 0)))
        self._jobs.start(self._list_files())

    async def _list_files(self) -> None:
        """Asked afresh, since an undo may have taken some away."""
        if files := await self._task.task.files():
            links = file_links(self._task.workspace, files, _MOST_LINKS)
            self._body.addWidget(Frame("box", column(links, margins=GAP)))
        else:
            self._body.addWidget(Label(tr("No file was added or changed."), "muted"))
