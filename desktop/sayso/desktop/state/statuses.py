"""The window's names for modes and for a task's status. The start page loads this."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sayso.core.facade.common import Mode, tr
from sayso.desktop.theme import Tone

if TYPE_CHECKING:
    from sayso.core.facade.tasks import TaskStatus

MODES: tuple[Mode, ...] = ("ask", "rehearse", "draft")
StatusLabel = tuple[str, Tone]


def mode_meaning(mode: Mode) -> str:
    return {
        "ask": tr("Each command and file write waits for you."),
        "rehearse": tr("Each command is tried in the sandbox, and you approve its real effects."),
        "draft": tr("The agent works on a draft of the folder, and you review it once."),
    }[mode]


def task_status(status: TaskStatus) -> StatusLabel:
    names: dict[TaskStatus, StatusLabel] = {
        "new": (tr("Not started"), "plain"),
        "working": (tr("Working"), "plain"),
        "waiting": (tr("Waiting for you"), "warn"),
        "paused": (tr("Paused"), "warn"),
        "drafted": (tr("Draft waiting"), "warn"),
        "success": (tr("Done"), "good"),
        "failure": (tr("Not achieved"), "bad"),
        "stopped": (tr("Stopped"), "plain"),
        "error": (tr("Could not go on"), "bad"),
    }
    return names[status]


def ellipsize(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
