"""One client's use of one folder. It has no task until it makes a call."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from sayso.core.agent.task import Task
from sayso.core.compare.visible import visible
from sayso.core.errors import SaysoError, worded
from sayso.core.language import tr
from sayso.core.models.model import Call
from sayso.core.services import Services
from sayso.core.serving import offer
from sayso.core.serving.line import CLOSED, Line, Result, local_only
from sayso.core.values import new_id, to_json
from sayso.core.workspace.folder import check_workspace

Begin = Callable[[str, str], Awaitable[Task]]
"""Makes a task, given its title and its client's name, and puts it before the user."""
Report = Callable[[str], Awaitable[None]]

_LONGEST_NAME = 40
_REPORT_SECONDS = 2

_log = logging.getLogger(__name__)


def servable(folder: Path, services: Services) -> Path:
    """The folder's real path. Touches the disk, and raises `SaysoError` if no client may work there."""
    root = check_workspace(folder, services.home)
    if services.settings.load().privacy.covers(root):
        raise SaysoError(f"{root}: {local_only()}")
    return root


class Connection:
    def __init__(self, root: Path, services: Services, begin: Begin) -> None:
        self.root, self._services, self._begin = root, services, begin
        self._opening: asyncio.Task[Line] | None = None
        self._line: Line | None = None
        self._order = asyncio.Lock()
        self._closed = False

    async def call(self, client: str, tool: str, arguments: dict[str, Any], report: Report) -> Result:
        """Calls are taken in the order of their arrival. Cancelling this takes the call back."""
        if tool not in offer.NAMES:
            return Result(f"There is no tool called {tool!r}. Use {', '.join(offer.NAMES)}.")
        call = Call(id=new_id(), tool=tool, arguments=to_json(arguments))
        reporting = asyncio.create_task(self._keep_reporting(call, report))
        try:
            async with self._order:
                if self._closed:
                    return Result(CLOSED)
                line = self._line or await self._opened(client)
                result = await line.submit(call)
            return await line.collect(call, result)
        except Exception as error:
            return Result(worded(error, _log))
        finally:
            reporting.cancel()

    def forget(self, task: Task) -> None:
        """The user is deleting this task. If it is the client's, the next call begins another."""
        if self._line and self._line.task is task:
            self._line.cut()
            self._line = None

    async def close(self) -> None:
        """Every call has its result when this returns."""
        self._closed = True
        if self._opening:
            await asyncio.wait([self._opening])
        if self._line:
            await self._line.close()

    async def _opened(self, client: str) -> Line:
        """A call that is cancelled meanwhile must not leave half a task behind."""
        if self._opening is None or self._opening.done():
            self._opening = asyncio.create_task(self._open(_presentable(client)))
        return await asyncio.shield(self._opening)

    async def _open(self, client: str) -> Line:
        await asyncio.to_thread(servable, self.root, self._services)
        task = await self._begin(tr("Calls from {client}").format(client=client), client)
        self._line = Line(task, await task.prepare())
        return self._line

    async def _keep_reporting(self, call: Call, report: Report) -> None:
        while True:
            await asyncio.sleep(_REPORT_SECONDS)
            await report(self._line.standing(call.id) if self._line else tr("Opening Sayso's window"))


def _presentable(name: str) -> str:
    return visible(" ".join(name.split())[:_LONGEST_NAME]) or tr("An MCP client")
