"""The state that each agent of a task has to itself, and which agent the running code works for.

Helpers run side by side, each in an asyncio task of its own. A context variable names the agent, so that
the tools, the gate and the journal, which all agents share, need not be told with every call.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from sayso.core.llm.model import Call, Usage
from sayso.core.task import events as e
from sayso.core.task.stuck_detector import StuckDetector

_current = ContextVar("agent", default=e.MAIN_AGENT)


def current_agent() -> str:
    return _current.get()


@contextmanager
def acting_as(agent: str | None) -> Iterator[None]:
    """None stands for the main agent. Tasks and worker threads that start inside inherit it."""
    token = _current.set(agent or e.MAIN_AGENT)
    try:
        yield
    finally:
        _current.reset(token)


@dataclass
class ActiveModel:
    profile: str | None = None
    """None for the one that the task was started with."""
    model: str = ""
    context_tokens: int | None = None
    last_usage: Usage = field(default_factory=Usage)
    stuck_detector: StuckDetector = field(default_factory=StuckDetector)


@dataclass(kw_only=True)
class AgentState:
    id: str = e.MAIN_AGENT
    model: ActiveModel = field(default_factory=ActiveModel)
    open_calls: dict[str, Call] = field(default_factory=dict)
    """The calls of its last reply that have no result yet, in order."""
    approved: dict[str, e.ApprovalRequested] = field(default_factory=dict)
    """By call id, the open calls that were approved on an earlier call's card, as they were shown there."""
    superseded: str = ""
    """If not empty, why the open calls that the user has not seen yet must be cancelled."""
    steering_count: int = 0
    ending: e.EndProposed | None = None
    cut_replies: int = 0
    """Replies in a row that ran into the length limit."""
    flawed_replies: int = 0
    """Replies in a row that were neither an answer nor a call."""
    sent_back: int = 0
    """Claims of success that a check has refuted."""
    last_failure: e.CallFinished | None = None
    """The latest call, if it failed."""
    shell_state: str = ""

    def steer(self, why: str) -> None:
        self.steering_count += 1
        self.superseded, self.ending = why, None


@dataclass(kw_only=True)
class ActiveHelper(AgentState):
    started: e.HelperStarted
    calls_made: int = 0
    is_stopped: bool = False
    """The user has stopped this one helper."""
