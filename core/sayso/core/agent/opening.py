"""What the model is told before the user's words: the prompt, and the notes that open each run."""

import asyncio
import platform
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from string import Template

from sayso import resources
from sayso.core.agent.model_turn import RequestPrefix
from sayso.core.agent.small_model import flat_tools
from sayso.core.approval.policy import may_use
from sayso.core.base.errors import SaysoError
from sayso.core.llm.model_list import ServedModel
from sayso.core.llm.pool import is_small
from sayso.core.sandbox.boundary import Capabilities
from sayso.core.sandbox.packages import installed
from sayso.core.sandbox.programs import host_bash, shell_name
from sayso.core.store.journal import Journal
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Toolbox
from sayso.core.tools.files.edits import plain
from sayso.core.tools.files.viewing import list_folder
from sayso.core.tools.memory.briefing import brief, mode_note
from sayso.core.workspace.changes import name_of
from sayso.core.workspace.text import Text


class RequestPrefixes:
    """Construct it in a worker thread."""

    def __init__(self, capabilities: Capabilities, toolbox: Toolbox, journal: Journal) -> None:
        self._toolbox, self._journal = toolbox, journal
        self._prompts = {name: _prompt(name, capabilities) for name in ("system", "helper", "small")}
        self._last = RequestPrefix("", ())

    def of(self, small: bool) -> RequestPrefix:
        """For the agent that is at work."""
        prompt, tools = self._prompts["small" if small else "system"], self._toolbox.specs
        if active := self._journal.state.helper:
            helper = active.started
            part = f"You are the helper “{helper.name}”, with a budget of {helper.max_calls} calls."
            prompt = f"{prompt if small else self._prompts['helper']}\n{part}\n{helper.instructions}"
            tools = [tool for tool in tools if may_use(helper, tool.name)]
        role = RequestPrefix(prompt, flat_tools(tools, self._journal.history.messages) if small else tools)
        if role != self._last:  # An equal one is reused, since it has cached its size.
            self._last = role
        return self._last


def _prompt(name: str, capabilities: Capabilities) -> str:
    """It holds nothing that differs between tasks, such as the folder or date, so servers can cache it."""
    parts = ["sandboxed" if capabilities.has_own_network else "mirror" if capabilities.confines else "host"]
    parts += ["relocated"] * capabilities.relocates
    is_old_bash = platform.system() == "Darwin" and (capabilities.confines or host_bash() == "/bin/bash")
    return Template(resources.read(f"prompts/{name}.md")).substitute(
        system={"Darwin": "macOS"}.get(platform.system(), platform.system()),
        shell="bash 3.2, with BSD's tools" if is_old_bash else shell_name(),
        boundary=" ".join(resources.read(f"prompts/{part}.md").strip() for part in parts),
    )


_OVERVIEW_ENTRIES = 40
_MAX_PREVIEWS = 5
_PREVIEW_LINES = 12
_PREVIEW_BYTES = 500


async def record_opening(context: ToolContext, task_id: str, request: str) -> None:
    journal, state, boundary = context.journal, context.journal.state, context.boundary.name
    model, context_tokens, small = await _main_model(context)
    started = e.TaskStarted(
        task_id=task_id,
        mode="ask" if state.mode == "rehearse" and not context.capabilities.can_rehearse else state.mode,
        boundary=boundary,
        model=model,
        context_tokens=context_tokens,
    )
    today = f"Today is {date.today().isoformat()}."
    if small:
        topics = [e.ModelTold(text=today, topic="place")]
    else:
        place = e.ModelTold(text=f"Workspace: {context.root}. {today}", topic="place")
        topics = [place, mode_note(started.mode)]
    notes = [note for note in topics if state.topics.get(note.topic) != note.text]
    if not state.started:
        about = _previews(context, request) if small else None
        notes.append(await asyncio.to_thread(_overview, context, about))
    briefing = await brief(context, context_tokens, small=small)
    # All at once, and with no wait before the user's words, or a crash could leave a task without them.
    journal.record(started, *([] if context.setup.client else notes), *briefing)


def record_reopening(context: ToolContext) -> None:
    """For a refresh, which must work even when the model cannot be reached."""
    state = context.journal.state
    assert state.started
    mode = "draft" if context.capabilities.stages_writes else "ask"
    context.journal.record(state.started.model_copy(update={"mode": mode, "boundary": context.boundary.name}))


async def _main_model(context: ToolContext) -> tuple[str, int | None, bool]:
    """Its name, the size of its context, and whether it is a small one."""
    setup, changed = context.setup, context.journal.state.main.model.profile
    if setup.client:
        return "", None, False
    try:
        model, size = await context.resolve_model(
            profile := await context.services.profile(changed or setup.profile)
        )
        served = await context.served(profile, fresh=True) if setup.needs_model else ServedModel()
    except SaysoError:
        if setup.needs_model:
            raise
        return "", None, False
    sizes = (size if changed else setup.context_tokens or size, served.tokens)
    return model, min(filter(None, sizes), default=None), is_small(profile, served)


def _overview(context: ToolContext, about: Callable[[str], str] | None) -> e.ModelTold:
    """Lists the workspace, which saves the model its first call."""
    listing = list_folder(context.tree, "", _OVERVIEW_ENTRIES, about)
    lines = ["The workspace holds:", *listing] if listing else ["The workspace is empty."]
    packages = ", ".join(installed(context.home))
    lines.append(f"Python packages installed: {packages or 'none'}.")
    if context.local_only:
        lines.append("This folder is local-only: nothing may go online.")
    return e.ModelTold(text="\n".join(lines))


def _previews(context: ToolContext, request: str) -> Callable[[str], str]:
    """A small model guesses rather than look, so it is shown how the text files in the request begin."""
    left = iter(range(_MAX_PREVIEWS))

    def preview(path: str) -> str:
        if name_of(path) not in request or context.is_guarded_secret(path) or next(left, None) is None:
            return ""
        with suppress(OSError), context.tree.file(path).open("rb") as file:
            lines = file.read(_PREVIEW_BYTES).splitlines(keepends=True)
            is_whole = len(lines) <= _PREVIEW_LINES and not file.read(1)
            if text := Text.decode(b"".join(lines if is_whole else lines[:-1][:_PREVIEW_LINES])):
                heading = "holds" if is_whole else "is longer, and begins"
                return f" {heading}:\n```\n{wording.inert(plain(text.text).rstrip())}\n```"
        return ""

    return preview
