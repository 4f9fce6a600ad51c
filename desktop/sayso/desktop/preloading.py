"""Imports what a task needs after the first paint, so that neither the launch nor the first task waits."""

import asyncio
import gc
from contextlib import suppress
from importlib import import_module

from sayso.core.facade.common import SaysoError
from sayso.core.facade.start import Services

_VIEWS = (
    "code", "widgets.web_page", "changes", "conversation.history", "cards.pane", "plan.panel", "results",
    "window.task_page", "window.task_controls", "window.footer", "window.task_list",
)  # fmt: skip
"""Imported one at a time on the window's thread, where Qt's classes must load. Each takes a frame or two."""


_loaded: set[str] = set()
_PAINTING_SECONDS = 0.03
"""An import in a worker thread would slow the first paint, and the reading of the settings."""


async def _load(module: str) -> None:
    if module not in _loaded:  # a trip to a worker thread would delay every task's start
        await asyncio.to_thread(import_module, f"sayso.core.facade.{module}")
        _loaded.add(module)


async def load_lists() -> None:
    """Enough to list tasks and playbooks, and to try the sandbox."""
    if not _loaded:
        await asyncio.sleep(_PAINTING_SECONDS)
    await _load("tasks")
    await _load("playbooks")


async def load_core() -> None:
    await load_lists()
    await _load("running")


async def load_schedules() -> None:
    await load_core()
    await _load("schedules")


async def preload(services: Services) -> None:
    await load_core()
    for name in _VIEWS:
        import_module(f"sayso.desktop.views.{name}")
        await asyncio.sleep(0.001)
    from sayso.core.facade.running import warm_up

    await asyncio.to_thread(import_module, "markdown_it")  # or a task's first answer would wait for it
    with suppress(SaysoError):  # the window says what is wrong with the settings
        await warm_up(services)
    gc.freeze()  # or each full collection would walk all that was imported, and stall the window
    if not services.knowledge.interrupted:  # the user may have stopped indexing already
        services.knowledge.start()
    await services.mcp.warm_up()
