"""What a task's events come to, for the task itself and for the window."""

from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QCoreApplication, QTranslator

from sayso.core import events as e
from sayso.core.agent.folds import Folds
from sayso.core.agent.state import TaskState
from sayso.core.services import Services
from sayso.core.settings import Mode
from sayso.core.store.checkpoint import Checkpoint
from sayso.core.store.log import TaskRecord
from sayso.desktop.state.transcript import Transcript


@dataclass
class Past:
    folds: Folds
    """The task's own, which will run ahead of the log."""
    state: TaskState
    transcript: Transcript = field(default_factory=Transcript)

    @classmethod
    def blank(cls, mode: Mode) -> "Past":
        return cls(Folds(TaskState(mode)), TaskState(mode))

    def fold(self, event: e.Stored) -> None:
        self.folds.fold(event)
        self.transcript.fold(event, self.state)
        self.state.fold(event)


def checkpoint_of(record: TaskRecord, services: Services) -> Checkpoint[Past]:
    """The transcript is worded in the window's language, so that is part of what must agree."""
    app = QCoreApplication.instance()
    catalogues = [each.filePath() for each in app.findChildren(QTranslator)] if app else []
    path, blank = services.home.task(record.task_id) / "checkpoint", partial(Past.blank, record.setup.mode)
    return Checkpoint(services.log, record.task_id, path, blank, variant=repr(catalogues))
