"""One turn of the model: fit the history to its context, retry visibly, and price the reply."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from sayso.core.agent.compaction import Compactor
from sayso.core.agent.hollow import DO_IT_NOW, is_echo, needs_tools
from sayso.core.agent.small_model import simplified, with_real_calls
from sayso.core.base.language import tr
from sayso.core.base.profile import Profile
from sayso.core.base.values import to_json
from sayso.core.llm import prices, tokens
from sayso.core.llm.model import (
    Fragment,
    Message,
    ModelError,
    Overflow,
    Reply,
    TextMessage,
    ToolSpec,
    UnexplainedRefusal,
)
from sayso.core.llm.model_list import ServedModel
from sayso.core.llm.pool import SMALLEST_CONTEXT, is_small
from sayso.core.llm.wire_format import simplify
from sayso.core.task import events as e
from sayso.core.toolkit.context import ToolContext

_RETRY_DELAYS = (0.5, 1, 2, 4, 8)
_MAX_RETRY_SECONDS = 120
_ASSUMED_CONTEXT = 128_000
_MIN_ROOM = 1000
_USEFUL_ROOM = 3000
"""Less cannot hold one image and one result, so only a server's refusal shrinks the history further."""
_MAX_OVERFLOWS = 6
_MAX_GUESSES = 2
_SMALL_MODEL_TEMPERATURE = 0.2
"""Servers default to about 0.8, at which a small model often misspells a name that it has just read."""


class TurnSource(Protocol):
    """The source of the loop's turns: a model, a playbook, or an MCP client."""

    async def ask(self) -> Reply:
        """The next turn. Steering cancels this, or discards its result, and asks again."""
        ...


@dataclass(frozen=True)
class RequestPrefix:
    """The system prompt and the tools, which start every request."""

    prompt: str
    tools: Sequence[ToolSpec]

    @cached_property
    def tokens(self) -> int:
        offered = [(tool.name, tool.description, simplify(tool.parameters)) for tool in self.tools]
        return tokens.of_text(self.prompt + to_json(offered))


class ModelTurns:
    """Each method may be cancelled at any point, and raises `SaysoError` once retrying is no use."""

    def __init__(self, context: ToolContext, prefix_for: Callable[[bool], RequestPrefix]) -> None:
        self._context, self._journal, self._prefix_for = context, context.journal, prefix_for
        self._compactor = Compactor(context.journal, context.folder, self.consult)

    async def ask(self) -> Reply:
        state, profile = self._journal.state, await self._context.profile()
        served = await self._context.served(profile)
        self._adopt_context(served)
        small = is_small(profile, served)
        if small:
            temperature = _SMALL_MODEL_TEMPERATURE if profile.temperature is None else profile.temperature
            profile = profile.model_copy(update={"size": "small", "temperature": temperature})
        prefix = self._prefix_for(small)
        context_tokens = state.agent.model.context_tokens or _ASSUMED_CONTEXT
        budget = _budget(context_tokens, profile)
        if self._size(prefix) > budget:
            room = self._room(prefix, budget)
            await self._compactor.compact(room if served.truncates else max(room, _USEFUL_ROOM))
            if served.truncates and self._size(prefix) > context_tokens:
                raise Overflow(_ollama_advice(context_tokens))
        guesses = 0
        for _ in range(_MAX_OVERFLOWS):
            try:
                return await self._request(prefix, profile, small)
            except Overflow:
                context_tokens = state.agent.model.context_tokens or _ASSUMED_CONTEXT
                limit = min(self._size(prefix), context_tokens) * 9 // 10
                room = self._room(prefix, _budget(limit, profile))
                if not await self._compactor.compact(room, limit=limit):
                    raise
            except UnexplainedRefusal:
                # It may be an overflow in unknown words. As that is only a guess, no limit is recorded.
                guesses, history = guesses + 1, self._journal.history.tokens
                if (
                    guesses > _MAX_GUESSES
                    or history < _USEFUL_ROOM
                    or not await self._compactor.compact(history)
                ):
                    raise
        return await self._request(prefix, profile, small)

    def _adopt_context(self, served: ServedModel) -> None:
        """A local server's real context counts, if it is less than was thought."""
        known = self._journal.state.agent.model.context_tokens
        if served.tokens and served.tokens < (known or math.inf):
            self._journal.record(e.ContextCompacted(limit=served.tokens))
        if served.truncates and served.tokens and served.tokens < SMALLEST_CONTEXT:
            self._context.notice(_ollama_advice(served.tokens))

    async def consult(self, messages: Sequence[Message]) -> Reply:
        """One request outside the conversation, with no tools."""
        reply = await self._with_retries(await self._context.profile(), messages, (), lambda _: None)
        self._journal.record(e.ModelConsulted(usage=reply.usage))
        return reply

    def _size(self, prefix: RequestPrefix) -> int:
        """The next request's size in tokens. The server's count is used only if it is above the estimate,
        because a server that silently truncates a request counts only what is left."""
        history = self._journal.history
        counted, estimated_then = history.counted
        return max(prefix.tokens + history.tokens, counted + history.tokens - estimated_then)

    def _room(self, prefix: RequestPrefix, budget: int) -> int:
        """What the history may take, in estimated tokens."""
        accuracy = (prefix.tokens + self._journal.history.tokens) / self._size(prefix)
        return max(int(budget * accuracy) - prefix.tokens, _MIN_ROOM)

    async def _request(self, prefix: RequestPrefix, profile: Profile, small: bool) -> Reply:
        self._journal.announce(e.ModelAsked())
        state, history = self._journal.state, list(self._journal.history.messages)
        messages = [TextMessage("system", prefix.prompt), *(simplified(history) if small else history)]
        must_call = self._must_call(history, small)
        reply = await self._with_retries(profile, messages, prefix.tools, self._announce_fragment, must_call)
        await self._journal.flush()  # a task whose log cannot be written must not go on
        if not (reply.calls or reply.cut or reply.flaw) and is_echo(
            reply.text, history, state.agent.last_failure
        ):
            return reply.model_copy(update={"flaw": "echo"})
        return with_real_calls(reply) if small else reply

    def _must_call(self, history: Sequence[Message], small: bool) -> bool:
        """A constraint on every turn makes a model worse, so a large one gets it only after a failure. A
        small one ends in words, so it is forced only to make a call that it has tried or that is overdue."""
        state = self._journal.state
        if not small:
            return bool(state.agent.flawed_replies)
        last = next((each for each in reversed(history) if isinstance(each, Reply)), Reply())
        has_not_looked = not state.calls_made and not state.helper and needs_tools(state.request)
        has_not_acted = isinstance(told := history[-1], TextMessage) and DO_IT_NOW in told.text
        return last.flaw == "text_call" or has_not_looked or has_not_acted

    async def _with_retries(
        self,
        profile: Profile,
        messages: Sequence[Message],
        tools: Sequence[ToolSpec],
        on_fragment: Callable[[Fragment], None],
        must_call: bool = False,
    ) -> Reply:
        attempt = 0
        while True:
            try:
                model = await self._context.open_model(profile)
                reply = await model.reply(messages, tools, on_fragment, must_call=must_call)
                return await _priced(reply, messages, profile)
            except ModelError as error:
                self._context.services.models.forget()
                if not error.retryable or attempt == len(_RETRY_DELAYS):
                    raise
                seconds = min(error.wait or _RETRY_DELAYS[attempt], _MAX_RETRY_SECONDS)
                attempt += 1
                self._journal.announce(e.ModelRetrying(reason=str(error), attempt=attempt, seconds=seconds))
                await asyncio.sleep(seconds)
                self._journal.announce(e.ModelAsked())

    def _announce_fragment(self, fragment: Fragment) -> None:
        if len(self._journal.state.helpers) > 1:
            return  # Several replies at once would run into each other, so each is shown when it is whole.
        if fragment.kind == "reading":
            self._journal.announce(e.ModelReading(percent=int(fragment.text)))
        else:
            self._journal.announce(e.ModelStreamed(kind=fragment.kind, text=fragment.text))


def _ollama_advice(context_tokens: int) -> str:
    return tr(
        "Ollama runs this model with a context of only {tokens:,} tokens, so little of the work fits at once."
        " Raise it in Ollama’s settings, or start it with OLLAMA_CONTEXT_LENGTH=64000."
    ).format(tokens=context_tokens)


def _budget(context_tokens: int, profile: Profile) -> int:
    """The tokens that a request may use while leaving room for the reply."""
    return context_tokens - max(context_tokens // 5, min(profile.max_tokens or 0, context_tokens // 2))


async def _priced(reply: Reply, messages: Sequence[Message], profile: Profile) -> Reply:
    """If the server reports no usage, the tokens are estimated, so that the spending limit still applies."""
    usage = reply.usage
    if prices.may_cost(profile) and not usage.input_tokens:
        read, written = sum(map(tokens.of_message, messages)), tokens.of_message(reply)
        usage = usage.model_copy(update={"input_tokens": read, "output_tokens": written})
    return reply.model_copy(update={"usage": await prices.priced(profile, usage)})
