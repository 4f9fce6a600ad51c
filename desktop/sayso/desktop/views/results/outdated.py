"""Says that a task's results are out of date, and offers to refresh them."""

import asyncio

from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.running import outdated_in_words, outdated_results
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.views.widgets.controls import Button, Label
from sayso.desktop.views.widgets.layout import Frame, row


class OutdatedBanner(Frame):
    """It looks whenever it may be seen anew, since an input is usually changed in another window."""

    def __init__(self, task: LiveTask) -> None:
        self._task, self.text = task, Label(role="banner", tone="warn")
        self.refresh = Button(tr("Refresh"), lambda: task.send(c.Refresh()))
        super().__init__("clear", row((self.text, 1), self.refresh))
        self._jobs = Jobs(self, self.setToolTip)
        task.event_received.connect(self._on_event)
        self.hide()

    def look(self) -> None:
        self._jobs.cancel()
        if self._task.state.finished:
            self._jobs.start(self._look())
        else:
            self.hide()

    async def _look(self) -> None:
        found = await asyncio.to_thread(outdated_results, self._task.home, [self._task.task.record])
        self.text.setText(visible_line("".join(map(outdated_in_words, found.values()))))
        self.setVisible(bool(found))

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.TaskStarted | e.TaskFinished | e.UndoFinished):
            self.look()
