"""Which of the servers' tools a task is offered, and what the user is told of the rest."""

import asyncio
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

from sayso.core.language import count, sentences, tr
from sayso.core.mcp import names
from sayso.core.mcp.hub import Hub
from sayso.core.mcp.tool import McpTool
from sayso.core.tools.scene import Scene
from sayso.core.tools.tool import Tool
from sayso.core.values import to_json

MOST_OFFERED = 108
"""Providers refuse a request with more than 128 tools, and Sayso's own need room too."""
_MOST_BYTES = 200_000


async def mcp_tools(scene: Scene) -> list[Tool[Any]]:
    """Those that there are now. It waits a bounded time for servers that are starting."""
    hub = scene.services.mcp
    if await asyncio.to_thread(lambda: bool(scene.setup.client) or scene.local_only):
        return []
    await hub.ready()
    for note in _skipped(hub):
        scene.notice(note)
    tools, left_out = await asyncio.to_thread(_fitting, scene)
    if left_out:
        text = count(
            left_out,
            tr("{n} MCP tool is left out, as the model has no room for it."),
            tr("{n} MCP tools are left out, as the model has no room for them."),
        )
        scene.notice(sentences(text, tr("In Settings, MCP tools, switch off those that you do not need.")))
    return tools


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


def _fitting(scene: Scene) -> tuple[list[Tool[Any]], int]:
    """And how many do not fit. Servers take turns, so that a large one crowds out no other."""
    # As many bytes as the context has tokens are about a quarter of it.
    room = min(_MOST_BYTES, scene.journal.state.seat.context_tokens or _MOST_BYTES)
    queues = ([(each.server.name, tool) for tool in each.offered] for each in scene.services.mcp.statuses)
    candidates = list(filter(None, chain.from_iterable(zip_longest(*queues))))
    tools: dict[str, McpTool] = {}
    for server, definition in candidates:
        if len(tools) == MOST_OFFERED:
            break
        size = len(to_json([definition.name, definition.description, definition.schema]).encode())
        if size <= room:
            name = names.tool_name(server, definition.name, tools)
            tools[name], room = McpTool(scene, name, server, definition), room - size
    return [tools[name] for name in sorted(tools)], len(candidates) - len(tools)
