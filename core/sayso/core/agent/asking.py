"""One turn of the model, with retries that the user can see."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from sayso.core import events as e
from sayso.core.models.model import Fragment, Message, Model, ModelError, Reply, Said, ToolSpec
from sayso.core.store.journal import Journal

_PAUSES = (0.5, 1, 2, 4, 8)
_LONGEST_PAUSE = 120


class Voice(Protocol):
    """Whoever takes the model's turns: a model, a playbook, or an MCP client."""

    async def ask(self) -> Reply:
        """The next turn. Steering cancels this, or discards its result, and asks again."""
        ...


class Asker:
    def __init__(
        self,
        journal: Journal,
        open_model: Callable[[], Awaitable[Model]],
        prompt: str,
        tools: Sequence[ToolSpec],
    ) -> None:
        self._journal, self._open_model = journal, open_model
        self._prompt, self._tools = Said("system", prompt), tools

    async def ask(self) -> Reply:
        """May be cancelled at any point. Raises `SaysoError` once retrying is no use."""
        for attempt, pause in enumerate(_PAUSES, 1):
            try:
                return await self._request()
            except ModelError as error:
                if not error.passing:
                    raise
                seconds = min(error.wait or pause, _LONGEST_PAUSE)
                self._journal.announce(e.ModelRetrying(reason=str(error), attempt=attempt, seconds=seconds))
                await asyncio.sleep(seconds)
        return await self._request()

    async def consult(self, messages: Sequence[Message]) -> Reply:
        """One request outside the conversation, with no tools. Raises `SaysoError`."""
        return await (await self._open_model()).reply(messages, (), lambda _: None)

    async def _request(self) -> Reply:
        self._journal.announce(e.ModelAsked())
        model = await self._open_model()
        messages = [self._prompt, *self._journal.context.messages]
        reply = await model.reply(messages, self._tools, self._pass_on)
        await self._journal.flush()  # it was written meanwhile; a task that cannot be logged must not go on
        return reply

    def _pass_on(self, fragment: Fragment) -> None:
        self._journal.announce(e.ModelStreamed(kind=fragment.kind, text=fragment.text))
