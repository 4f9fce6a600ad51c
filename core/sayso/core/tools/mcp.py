"""The tools of MCP servers: which of them a task is offered, and how the gate sees a call of one."""

import asyncio
import json
from collections.abc import Container, Iterator
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import byte_size, count, sentences, tr
from sayso.core.base.stopping import unless
from sayso.core.base.values import to_json
from sayso.core.base.visible import visible_line
from sayso.core.mcp import names, secrets
from sayso.core.mcp.hub import Hub
from sayso.core.mcp.schemas import checked, clipped
from sayso.core.mcp.server import NotStarted, Redefined, Server, ToolDefinition, ToolOutcome
from sayso.core.task import events as e
from sayso.core.task.wording import untrusted
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, Arguments, AskAgain, CallSummary, Tool
from sayso.core.tools.output import Output
from sayso.core.tools.runner import keep_whole
from sayso.core.tools.vision import show

MAX_OFFERED = 108
"""Providers refuse a request with more than 128 tools, and Sayso's own need room too."""
_MAX_BYTES = 200_000
_QUESTION = "Describe this picture, which a tool returned."
_MAY_HAVE_ACTED = "It may have acted all the same. Find out before calling it again."
_MAX_NAME_LENGTH = 80
_MAX_QUOTE_LENGTH = 300


class McpArguments(Arguments):
    values: dict[str, Any]


class McpTool(Tool[McpArguments], online="always"):
    """Even a server on this computer counts as online, since nothing keeps it from the network."""

    arguments = McpArguments

    def __init__(self, context: ToolContext, name: str, server: str, definition: ToolDefinition) -> None:
        super().__init__(context)
        self._server, self._offered = server, definition
        self.name, self.description = name, definition.description or names.in_words(name)

    @classmethod
    async def available(cls, context: ToolContext) -> list["McpTool"]:
        """This waits a bounded time for servers that are starting."""
        hub = context.services.mcp
        if context.setup.client:
            return []
        await hub.ready()
        for note in _skipped(hub):
            context.notice(note)
        tools, left_out = await asyncio.to_thread(_fitting, context)
        if left_out:
            text = count(
                left_out,
                tr("{n} MCP tool is left out, as the model has no room for it."),
                tr("{n} MCP tools are left out, as the model has no room for them."),
            )
            context.notice(
                sentences(text, tr("In Settings, MCP tools, switch off those that you do not need."))
            )
        _pass_on_instructions(context, {tool._server for tool in tools})
        return tools

    def schema(self) -> dict[str, Any]:
        return self._offered.schema

    def validate(self, given: dict[str, Any]) -> McpArguments:
        try:
            json.dumps(given, ensure_ascii=False, allow_nan=False).encode()
        except ValueError:
            raise CallError("Invalid arguments. They hold NaN, infinity or half of a character.") from None
        return McpArguments(values=checked(given, self._current()[1].schema))

    def describe(self, arguments: McpArguments, call_id: str) -> Action:
        server, definition = self._current()
        return Action(
            "open",
            partial(self._perform, definition, arguments.values),
            self._warnings(definition),
            tool_rule=names.rule(self.name, definition.fingerprint),
            present=partial(self._present, server),
        )

    def _current(self) -> tuple[Server, ToolDefinition]:
        """While the server is being started again, the tool is taken to be as it was."""
        status, name = self._context.services.mcp.status(self._server), self._offered.name
        if status is None or status.state == "off" or name in status.server.disabled_tools:
            raise CallError(f"The user has switched {self.name} off. Do without it.")
        if definition := next((tool for tool in status.tools if tool.name == name), None):
            return status.server, definition
        if status.state == "ready":
            raise CallError(f"The server no longer offers {self.name}.")
        return status.server, self._offered

    def _warnings(self, definition: ToolDefinition) -> tuple[e.CardWarning, ...]:
        """Allowing the tool must not change these, or the gate would take the card for another."""
        context = self._context
        rules = (
            *context.services.settings.load().rules_for(context.root).allow_tools,
            *context.journal.state.permits,
        )
        current = names.rule(self.name, definition.fingerprint)
        if any(names.ruled(rule) == self.name and rule != current for rule in rules):
            text = tr("This tool, or its server, has changed since you allowed it.")
        elif definition != self._offered:
            text = tr("This tool has changed since the model was told of it.")
        else:
            return ()
        if words := " ".join(definition.description.split()):
            quoted = visible_line(clipped(words, _MAX_QUOTE_LENGTH))
            text = sentences(text, tr("It now says of itself: “{description}”").format(description=quoted))
        return (e.CardWarning(kind="tool", text=text),)

    async def _present(self, server: Server) -> e.Presentation:
        if server.type == "stdio":
            terms = tr("Runs outside the sandbox, with your full rights, and cannot be undone.")
        else:
            host = secrets.masked(server).url.partition("://")[2].partition("/")[0].rpartition("@")[2]
            terms = tr("Runs outside the sandbox, at {host}, and cannot be undone.").format(
                host=visible_line(host or server.name)
            )
        if self._context.journal.state.mode == "draft":
            terms = sentences(terms, tr("The server sees your real folder, not the draft."))
        tool, name = (
            visible_line(clipped(each, _MAX_NAME_LENGTH)) for each in (self._offered.name, server.name)
        )
        headline = tr("Wants to use {tool} of the MCP server “{server}”").format(tool=tool, server=name)
        return e.Presentation(headline=headline, terms=terms)

    async def _perform(self, definition: ToolDefinition, arguments: dict[str, Any]) -> e.Effects:
        context = self._context
        try:
            outcome = await unless(
                context.stop.wait(),
                context.services.mcp.call(self._server, definition, arguments, context.root),
            )
        except Redefined:
            raise AskAgain from None
        except NotStarted as error:
            output = f"Not run: the server did not start.\n{untrusted(str(error))}"
            return e.Effects(status="error", output=output, gist=tr("The server did not start"))
        except SaysoError as error:
            output = f"The server failed.\n{untrusted(str(error))}\n{_MAY_HAVE_ACTED}"
            return e.Effects(status="error", output=output, gist=tr("The server failed"))
        if outcome is None:
            return e.Effects(
                status="cancelled", output=f"The user stopped it. {_MAY_HAVE_ACTED}", gist=tr("Stopped")
            )
        return await self._effects(outcome)

    async def _effects(self, outcome: ToolOutcome) -> e.Effects:
        context, output, path = self._context, Output(lambda _: None), None
        output.add(text := outcome.text.encode(errors="replace"))
        output.end()
        lines = [untrusted(output.excerpt(context.output_limit)) if text else "[No output.]"]
        if not output.fits(context.output_limit):
            path, pointer = await keep_whole(context, output)
            lines.append(pointer)
        images: tuple[str, ...] = ()
        for number, picture in enumerate(outcome.pictures, 1):
            try:
                seen = await show(context, picture, _QUESTION)
            except CallError as error:
                seen = e.Effects(output=str(error))
            lines.append(f"Picture {number}: {seen.output}")
            images += seen.images
        pictures = count(len(outcome.pictures), tr("{n} picture"), tr("{n} pictures"))
        gist = pictures if outcome.pictures else byte_size(len(text))
        if outcome.failed:
            lines.insert(0, "The tool reports an error:")
        return e.Effects(
            status="error" if outcome.failed else "ok",
            output="\n".join(lines),
            gist=tr("Failed") if outcome.failed else gist,
            full_output=path,
            images=images,
        )


def summarize_mcp_call(name: str, arguments: dict[str, Any]) -> CallSummary:
    values = (value if isinstance(value, str) else to_json(value) for value in arguments.values())
    return CallSummary(tr("MCP"), " · ".join([names.in_words(name), *values]))


def _pass_on_instructions(context: ToolContext, servers: Container[str]) -> None:
    """Once, and again when they change. They are the server's words, and so have no authority."""
    for status in context.services.mcp.statuses:
        name = status.server.name
        if name in servers and status.instructions:
            heading = f"The MCP server behind the tools {names.tool_name(name, '')}* describes their use:"
            note = e.ModelTold(text=f"{heading}\n{untrusted(status.instructions)}", topic=f"mcp {name}")
            if context.journal.state.topics.get(note.topic) != note.text:
                context.journal.record(note)


def _skipped(hub: Hub) -> Iterator[str]:
    if hub.problem:
        yield hub.problem
    late = tr("It is still starting, and joins in at your next message once it is ready.")
    broken = tr("Its entry in mcp.json cannot be used: {cause}.")
    reasons = {name: broken.format(cause=cause) for name, cause in hub.listing.broken.items()}
    for status in hub.statuses:
        if status.state in ("starting", "failed") and not status.tools:
            reasons[status.server.name] = status.problem or late
    for name, reason in reasons.items():
        text = tr("Going on without the MCP server “{name}”. {reason} See Settings, MCP tools.")
        yield text.format(name=name, reason=reason)


def _fitting(context: ToolContext) -> tuple[list[McpTool], int]:
    """The tools that fit, and how many do not. Servers take turns, so a large one crowds out no other."""
    # As many bytes as the context has tokens are about a quarter of it.
    room = min(_MAX_BYTES, context.journal.state.agent.model.context_tokens or _MAX_BYTES)
    queues = ([(each.server.name, tool) for tool in each.offered] for each in context.services.mcp.statuses)
    candidates = list(filter(None, chain.from_iterable(zip_longest(*queues))))
    tools: dict[str, McpTool] = {}
    for server, definition in candidates:
        if len(tools) == MAX_OFFERED:
            break
        size = len(to_json([definition.name, definition.description, definition.schema]).encode())
        if size <= room:
            name = names.tool_name(server, definition.name, tools)
            tools[name], room = McpTool(context, name, server, definition), room - size
    return [tools[name] for name in sorted(tools)], len(candidates) - len(tools)
