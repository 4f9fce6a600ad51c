"""Imports what a task needs after the first paint, so that neither the launch nor the first task waits."""

import asyncio
import gc
from contextlib import suppress
from functools import cache
from importlib import import_module

from sayso.core.facade.common import SaysoError
from sayso.core.facade.tasks import Services

_VIEWS = (
    "code", "widgets.web_page", "changes", "conversation.history", "cards.pane", "plan.panel", "results",
    "window.task_page",
)  # fmt: skip
"""Imported one at a time on the window's thread, where Qt's classes must load. Each takes a frame or two."""


@cache
def _import_core() -> None:
    import_module("sayso.core.facade.running")


async def load_core() -> None:
    if not _import_core.cache_info().currsize:  # a trip to a worker thread would delay every task's start
        await asyncio.to_thread(_import_core)


async def preload(services: Services) -> None:
    await load_core()
    for name in _VIEWS:
        import_module(f"sayso.desktop.views.{name}")
        await asyncio.sleep(0.001)
    from sayso.core.facade.running import warm_up

    with suppress(SaysoError):  # the window says what is wrong with the settings
        await warm_up(services)
    gc.freeze()  # or each full collection would walk all that was imported, and stall the window
    if not services.knowledge.interrupted:  # the user may have stopped indexing already
        services.knowledge.start()
    await services.mcp.warm_up()
