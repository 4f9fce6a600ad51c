"""A step's check. The app calls this, through the gate; the model is not offered it."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from sayso.core.agent.plan import Check
from sayso.core.errors import CallError
from sayso.core.events import Effects
from sayso.core.language import tr
from sayso.core.sandbox.boundary import Job
from sayso.core.tools.edits import plain
from sayso.core.tools.runner import Runner
from sayso.core.tools.scene import Scene
from sayso.core.tools.tool import Action, Arguments, Tool
from sayso.core.workspace.changes import NO_CHANGES
from sayso.core.workspace.text import MAX_TEXT_BYTES, Text

_TIMEOUT = 600


class CheckArguments(Check, Arguments):
    pass


class RunCheck(Tool[CheckArguments]):
    name = "check"
    description = ""
    arguments = CheckArguments

    def __init__(self, scene: Scene, runner: Runner) -> None:
        self._scene, self._runner = scene, runner

    def describe(self, arguments: CheckArguments, call_id: str) -> Action:
        if not arguments.command:
            return Action("none", partial(asyncio.to_thread, self._look, arguments))
        action = self._runner.action(Job("shell", arguments.command, _TIMEOUT), call_id)

        async def perform() -> Effects:
            effects = await action.perform()
            kept = effects.change_set if effects.landed else NO_CHANGES
            return effects.model_copy(update={"change_set": kept, "shell_state": None})

        # It was approved with the plan, on the terms that it runs sealed and changes nothing.
        return replace(action, perform=perform, risk="none" if action.risk == "sealed" else action.risk)

    def _look(self, check: Check) -> Effects:
        tree, name = self._scene.tree, check.file or ""
        path = tree.resolve(name)
        if isinstance(path, Path) or (check.contains and self._scene.is_guarded_secret(path)):
            problem = tr("{file} is outside the workspace, or is a secret.")
        elif (entry := tree.glance(path)) is None:
            problem = tr("{file} does not exist.")
        elif not (tree.children(path) if entry.kind == "folder" else entry.size):
            problem = tr("{file} is empty.")
        elif check.contains and not (entry.kind == "file" and entry.size <= MAX_TEXT_BYTES):
            problem = tr("{file} cannot be read as text.")
        elif check.contains and not _contains(tree.file(path), check.contains):
            problem = tr("{file} does not contain “{text}”.")
        else:
            return Effects(output=check.text)
        raise CallError(problem.format(file=name, text=check.contains))


def _contains(path: Path, text: str) -> bool:
    file = Text.decode(path.read_bytes())
    return file is not None and plain(text) in plain(file.text)
