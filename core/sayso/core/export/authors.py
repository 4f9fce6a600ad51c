"""Who is behind a call."""

from typing import Literal, NamedTuple

from sayso.core.agent.state import TaskState
from sayso.core.models.model import Reply
from sayso.core.playbooks.course import TOPIC as PLAYBOOK
from sayso.core.store.log import Setup


class Author(NamedTuple):
    kind: Literal["model", "playbook", "client", "app", "user"]
    model: str | None = None
    helper: str | None = None


APP = Author("app")
"""Sayso itself calls the checks, and asks for the draft's review."""


def author_of(reply: Reply, setup: Setup, state: TaskState) -> Author:
    if reply.origin == PLAYBOOK:
        return Author("playbook")
    if setup.client and not state.helper:
        return Author("client")
    # A playbook's task starts with no model, and the origin ends in the name of the one that it calls in.
    model = state.seat.model or reply.origin.partition(" ")[2]
    return Author("model", model or None, state.helper.started.name if state.helper else None)
