"""Runs a task's helpers at the same time, up to the user's limit."""

import asyncio
from collections.abc import Awaitable, Callable

from sayso.core.base.stopping import Stopped, unless
from sayso.core.task.agents import ActiveHelper, acting_as
from sayso.core.toolkit.context import ToolContext
from sayso.core.tools.browser.browsers import Browsers


async def side_by_side(
    context: ToolContext,
    work: Callable[[ActiveHelper], Awaitable[None]],
    on_stopped: Callable[[ActiveHelper], None],
) -> None:
    """Returns once every helper has finished. A fault of one stops the others between calls and is raised,
    so that all of them carry on when the task is resumed."""
    slots = asyncio.Semaphore((await context.services.read_settings()).limits.helpers)
    faults: list[Exception] = []

    async def relay_stop(helper: ActiveHelper, stop: asyncio.Event) -> None:
        await unless(context.task_stop.wait(), context.journal.until(lambda: helper.is_stopped))
        stop.set()

    async def run(helper: ActiveHelper) -> None:
        stop = context.helper_stops[helper.id] = asyncio.Event()
        relay = asyncio.create_task(relay_stop(helper, stop))
        has_slot = None
        with acting_as(helper.id):
            try:
                has_slot = await unless(stop.wait(), slots.acquire())
                if not has_slot:
                    raise Stopped
                await work(helper)
            except Stopped:
                if helper.is_stopped and helper.id in context.journal.state.helpers:
                    on_stopped(helper)
            except Exception as fault:
                faults.append(fault)
                context.task_stop.set()
            finally:
                relay.cancel()
                del context.helper_stops[helper.id]
                if helper.id not in context.journal.state.helpers:
                    await context.resource(Browsers).release(helper.id)
                if has_slot:
                    slots.release()

    await asyncio.gather(*map(run, list(context.journal.state.helpers.values())))
    if faults:
        raise faults[0]
