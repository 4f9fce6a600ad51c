"""What each run of the loop begins with, before the user's words."""

import asyncio

from sayso.core import events as e
from sayso.core.errors import SaysoError
from sayso.core.memory.briefing import brief
from sayso.core.sandbox.packages import installed
from sayso.core.tools.scene import Scene
from sayso.core.tools.viewing import list_folder

_OVERVIEW_ENTRIES = 40


async def record_opening(scene: Scene, task_id: str) -> None:
    journal, state, boundary = scene.journal, scene.journal.state, scene.boundary.name
    model, context_tokens = await _seat(scene)
    started = e.TaskStarted(
        task_id=task_id,
        mode="ask" if boundary == "host" and not state.draft else state.mode,
        boundary=boundary,
        model=model,
        context_tokens=context_tokens,
    )
    overview = [] if state.started or scene.setup.client else [await asyncio.to_thread(_overview, scene)]
    # All at once, and with no wait before the user's words, or a crash could leave a task without them.
    journal.record(started, *overview, *await brief(scene, context_tokens))


async def _seat(scene: Scene) -> tuple[str, int | None]:
    setup, changed = scene.setup, scene.journal.state.own_seat.profile
    if setup.client:
        return "", None
    try:
        model, size = await scene.seat(await scene.services.profile(changed or setup.profile))
    except SaysoError:
        if setup.needs_model:
            raise
        return "", None
    return model, size if changed else setup.context_tokens or size


def _overview(scene: Scene) -> e.ModelTold:
    """A first look around, which saves the model a call."""
    listing = list_folder(scene.tree, "", _OVERVIEW_ENTRIES)
    lines = ["The workspace holds:", *listing] if listing else ["The workspace is empty."]
    lines.append(f"Python packages installed: {', '.join(installed(scene.home)) or 'none'}.")
    if scene.local_only:
        lines.append("This folder is local-only: nothing may go online.")
    return e.ModelTold(text="\n".join(lines))
