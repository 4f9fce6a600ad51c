"""The window of `sayso mcp`, with the SDK's client in this process."""

import asyncio
from contextlib import asynccontextmanager

from mcp import Client, types

from sayso.core.base.home import Home
from sayso.core.llm.model import Call
from sayso.core.mcp_server.server import ToolServer
from sayso.core.services import Services
from sayso.core.task import commands as c
from sayso.desktop.mcp_server import ClientWindow
from sayso.desktop.state.app_state import NewTask
from support import until
from support.driving import bash
from support.window import words


class Agent:
    def __init__(self, user, host, client):
        self.user, self.host, self.client = user, host, client

    async def asks(self, command):
        """The result to come, once its card accepts input."""
        result = asyncio.create_task(self.client.call_tool("bash", {"command": command}))
        self.user.window = await until(lambda: self.host.window)
        await until(self.user.window.isVisible)
        self.user.window.activateWindow()
        await self.user.card()
        return result


@asynccontextmanager
async def connected(user, theme):
    host = ClientWindow(Services(Home.locate()), theme, user.folder)
    introduction = types.Implementation(name="agent", title="<b>小助手</b>", version="1")
    async with Client(ToolServer(host.connection).server, client_info=introduction) as client:
        await client.list_tools()
        assert host.window is None
        yield Agent(user, host, client)
    await host.connection.close()


async def text(result):
    return (await result).content[0].text


async def test_the_user_rehearses_approves_speaks_and_undoes_with_no_model_set_up(user, theme):
    async with connected(user, theme) as agent:
        result = await agent.asks("echo 好 > a.txt")
        assert user.window.windowTitle() == "Calls from <b>小助手</b> – Sayso"
        await user.reads("<b>小助手</b> makes the calls")
        assert not any(misleading in words(user.window) for misleading in ("PLAN", " of 100"))
        await user.click("Rehearse")
        await user.card()
        user.press("Ctrl+Shift+Y")
        assert ((await result).is_error, user.read("a.txt")) == (False, "好\n")

        await user.undo()
        await user.card()
        user.press("Ctrl+Shift+Y")
        await until(lambda: not user.tree())
        user.press("Ctrl+L")
        user.type("换个名字")
        user.press("Return")
        result = await agent.asks("ls")
        await user.click("Approve")
        assert "deleted a.txt" in await text(result)
        assert "换个名字" in await text(result)


async def test_a_card_that_another_task_left_waiting_is_not_brought_up(user, theme):
    await user.start(bash("touch other"))
    await user.card()
    await user.quit()
    async with connected(user, theme) as agent:
        result = await agent.asks("touch a")
        app_state = user.window.app_state
        await until(lambda: len(app_state.records) == 2)
        assert (len(app_state.open), app_state.waiting_elsewhere) == (1, 0)
        user.window.close()
        assert agent.host.closing.is_set()
        await agent.host.connection.close()
        assert "rejected" in await text(result)
    assert user.tree() == {}


async def test_deleting_the_task_answers_its_call_and_the_next_call_begins_another(user, theme):
    async with connected(user, theme) as agent:
        result = await agent.asks("touch a")
        await user.window.app_state.delete(user.window.app_state.current.task_id)
        assert "deleted this task" in await text(result)
        result = await agent.asks("touch b")
        await user.click("Approve")
        await result
    assert list(user.tree()) == ["b"]


async def test_a_task_whose_client_has_gone_opens_without_its_card_and_cannot_be_resumed(user):
    await user.launch(with_model=False)
    task = await user.window.app_state.start("Calls", NewTask(user.folder, client="agent"))
    caller = (await task.task.prepare()).loop.turn_source
    caller.connected = True
    caller.add(Call(id="1", tool="bash", arguments='{"command": "touch a"}'))
    task.send(c.Resume())
    await user.card()
    await user.quit()  # with no connection to close, this leaves the log as a crash does

    await user.launch(with_model=False)
    app_state = user.window.app_state
    await until(lambda: app_state.records and app_state.records[0].status == "stopped")
    await app_state.reopen(task.task_id)
    assert (user.page.review.card, user.window.controls.pause.isEnabled()) == (None, False)
    assert (user.page.composer.box.isReadOnly(), user.tree()) == (True, {})


async def test_a_correction_is_not_offered_as_a_memory_since_the_client_would_never_hear_it(user, theme):
    async with connected(user, theme) as agent:
        result = await agent.asks("touch a")
        user.press("Ctrl+Shift+N")
        user.type("Not that")
        user.press("Return")
        assert "Not that" in await text(result)
        result = await agent.asks("touch b")
        assert not user.page.remember.isVisible()
        await user.click("Approve")
        await result
