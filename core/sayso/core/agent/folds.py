"""All that a task knows."""

from dataclasses import dataclass, field

from sayso.core import events as e
from sayso.core.agent.context import Contexts
from sayso.core.agent.state import TaskState


@dataclass
class Folds:
    state: TaskState
    contexts: Contexts = field(default_factory=Contexts)

    def fold(self, event: e.Stored) -> None:
        self.state.fold(event)
        self.contexts.fold(event)
