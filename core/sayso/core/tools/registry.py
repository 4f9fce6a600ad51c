"""Every tool. A new one is a file of its own, and a line in `TOOLS`."""

import asyncio
from itertools import chain
from typing import Any

from sayso.core.base.language import tr
from sayso.core.base.values import to_json
from sayso.core.mcp.names import PREFIX as MCP_PREFIX
from sayso.core.task.events import REVIEW
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import CallSummary, Tool
from sayso.core.tools import background, conversation, knowledge, mcp, packages, planning, search, shell
from sayso.core.tools.browser.read_pages import ReadPages
from sayso.core.tools.browser.tool import BrowserUse
from sayso.core.tools.checks.tool import RunCheck
from sayso.core.tools.files.searching import SearchFiles
from sayso.core.tools.files.tool import Editor, Saver
from sayso.core.tools.files.workbook import EditWorkbook
from sayso.core.tools.memory.tools import Remember, UseSkill
from sayso.core.tools.preview.tool import PreviewPage
from sayso.core.tools.subagents.tool import Delegate

TOOLS: list[type[Tool[Any]]] = [
    planning.Planning,
    Editor,
    Saver,
    EditWorkbook,
    SearchFiles,
    shell.Shell,
    shell.Python,
    background.Background,
    PreviewPage,
    packages.InstallPackages,
    conversation.AskHuman,
    conversation.Terminate,
    conversation.MoreTools,
    RunCheck,
    search.WebSearch,
    ReadPages,
    BrowserUse,
    UseSkill,
    Remember,
    knowledge.SearchKnowledge,
    Delegate,
    mcp.McpTool,
]
"""In the order of the request. Those that every task has come first, so that servers can cache them."""


async def available_tools(context: ToolContext) -> list[Tool[Any]]:
    local_only = await asyncio.to_thread(lambda: context.local_only)
    kinds = [kind for kind in TOOLS if not (local_only and kind.online == "always")]
    return list(chain.from_iterable(await asyncio.gather(*(kind.available(context) for kind in kinds))))


def summarize(name: str, arguments: dict[str, Any]) -> CallSummary:
    """This needs no task, and takes any name: a log may hold calls of tools that do not exist."""
    if name == REVIEW:
        return CallSummary(tr("Review of the draft"))
    if name.startswith(MCP_PREFIX):
        return mcp.summarize_mcp_call(name, arguments)
    kind = next((kind for kind in TOOLS if getattr(kind, "name", None) == name), None)
    return kind.summarize(arguments) if kind else CallSummary(name, to_json(arguments))
