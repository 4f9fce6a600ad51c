import asyncio

import pytest

from sayso.core.app.tasks import create_task
from sayso.core.mcp_server.connection import ClientConnection
from sayso.core.store.log import Setup
from sayso.core.task import events as e
from support import PATIENCE, until


class Agent:
    """A client's side of a connection. `driver` is the user's side of its task."""

    def __init__(self, driver):
        self.driver, self.name, self.reports = driver, "Other Agent", []
        self.connection = ClientConnection(driver.folder, driver.services, self._create_task)

    async def _create_task(self, title, client):
        setup = Setup(workspace=str(self.driver.folder), client=client)
        await self.driver.take(await create_task(self.driver.services, title, setup))
        return self.driver.task

    async def _report(self, text):
        self.reports.append(text)

    def send(self, turn):
        ((tool, arguments),) = turn.calls
        answer = self.connection.call(self.name, tool, arguments, self._report)
        return asyncio.create_task(asyncio.wait_for(answer, PATIENCE))

    async def asks(self, turn):
        """The result to come, and the card that it waits for."""
        result = self.send(turn)
        await until(lambda: self.driver.task)
        while not isinstance(event := await self.driver.next(e.Request, e.TaskFinished), e.Request):
            pass
        return result, event

    async def does(self, turn):
        result, card = await self.asks(turn)
        self.driver.approve(card)
        return await result

    async def gives_up(self, result):
        result.cancel()
        await asyncio.wait([result])


@pytest.fixture
def agent(driver, monkeypatch):
    monkeypatch.setattr("sayso.core.mcp_server.connection._REPORT_SECONDS", 0.05)
    return Agent(driver)
