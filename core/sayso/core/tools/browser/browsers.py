"""A task's browsers: one for each agent that browses, so that helpers do not take each other's pages."""

import asyncio
from collections.abc import Awaitable, Callable

from sayso.core.base.stopping import unless
from sayso.core.task.events import MAIN_AGENT
from sayso.core.toolkit.context import ToolContext
from sayso.core.tools.browser.task_browser import TaskBrowser


class Browsers:
    def __init__(self, context: ToolContext) -> None:
        self._context = context
        self.shown = self._main = TaskBrowser(context)
        """The one that was used last, unless the user has taken over another."""
        self._by_agent = {MAIN_AGENT: self._main}
        self._switched = asyncio.Event()

    @property
    def own(self) -> TaskBrowser:
        """The running agent's. A helper's begins with the logins of the main agent's."""
        agent = self._context.journal.state.agent.id
        if agent not in self._by_agent:
            self._by_agent[agent] = TaskBrowser(self._context, self._main)
        return self._by_agent[agent]

    def show(self, browser: TaskBrowser) -> None:
        if browser is not self.shown and not self.shown.taken_over:
            self.shown = browser
            self._switched.set()
            self._switched = asyncio.Event()

    async def watch(
        self, on_change: Callable[[], None], on_picture: Callable[[bytes], Awaitable[None]]
    ) -> None:
        """Watches whichever browser is shown, until cancelled."""
        while True:
            await unless(self._switched.wait(), self.shown.watch(on_change, on_picture))

    async def forget_logins(self) -> None:
        for browser in list(self._by_agent.values()):
            await browser.forget_logins()

    async def release(self, helper_id: str) -> None:
        if browser := self._by_agent.pop(helper_id, None):
            await browser.close()
            if self.shown is browser:
                self.show(self._main)

    async def close(self) -> None:
        await asyncio.gather(*(browser.close() for browser in self._by_agent.values()))
