"""Trying an approved playbook in the sandbox, on the folder as it was before its task. Nothing is kept."""

import asyncio
from dataclasses import dataclass, replace

from sayso.core import commands as c
from sayso.core.agent import wording
from sayso.core.agent.folds import Folds
from sayso.core.agent.state import TaskState
from sayso.core.agent.task import Task
from sayso.core.errors import CallError, SaysoError
from sayso.core.language import tr
from sayso.core.playbooks.binding import bind
from sayso.core.playbooks.playbook import Move, Performance, Playbook
from sayso.core.playbooks.vetting import syntax_fault
from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.packages import missing
from sayso.core.store.journal import Journal
from sayso.core.tools.check import RunCheck
from sayso.core.tools.runner import Runner
from sayso.core.tools.scene import Scene

_TIMEOUT = 120
_MOST_SHOWN = 2000


@dataclass(frozen=True)
class Trial:
    text: str
    """What came of it, for the user. A failure can go to the model too."""
    failed: bool = False


async def try_out(task: Task, playbook: Playbook) -> Trial:
    """Goes as far as the first step that needs the model or the network, since later ones may rest on it."""
    for n, move in enumerate(playbook.steps, 1):
        if move.python and (problem := await asyncio.to_thread(syntax_fault, move.python)):
            return _failure(n, move, problem)
    engine = await task.prepare()
    if engine.scene.boundary.name == "host":
        return Trial(tr("The scripts were not tried, since there is no sandbox."))
    if absent := await asyncio.to_thread(missing, engine.scene.home, playbook.packages):
        return Trial(
            tr("The scripts were not tried, since they need {names}.").format(names=", ".join(absent))
        )
    try:
        performance = bind(playbook, {})
    except SaysoError:
        return Trial(tr("The scripts were not tried, since a parameter has no default."))
    async with engine.keeper.turn:
        scene = _apart(engine.scene, task.record.task_id, performance)
        scene.journal.state.draft = (await task.preview(c.Undo())).change_set
        for n, move in enumerate(performance.playbook.steps, 1):
            if move.model or move.network:
                return Trial(_so_far(n, performance.playbook.steps[n - 1 :]))
            if problem := await _problem(scene, move):
                return _failure(n, move, problem)
    return Trial(_so_far(0, ()))


def _failure(n: int, move: Move, output: str) -> Trial:
    """A traceback ends with what matters, so that comes first."""
    said = [line for line in output.splitlines() if line.strip() and not line.startswith("[")] or [output]
    text = tr("Step {n}, “{title}”, fails: {cause}").format(n=n, title=move.title, cause=said[-1][:300])
    return Trial(f"{text}\n\n{wording.shortened(output, _MOST_SHOWN)}" if said[1:] else text, failed=True)


def _so_far(stopped_at: int, untried: tuple[Move, ...]) -> str:
    if stopped_at != 1 and all(move.model for move in untried):
        return tr("The scripts ran in the sandbox on this task's data, and their checks hold.")
    if stopped_at == 1:
        return tr("No script was tried, since the first step needs the model or the network.")
    text = tr("The scripts ran in the sandbox as far as step {n}, which needs the model or the network.")
    return text.format(n=stopped_at)


def _apart(scene: Scene, task_id: str, performance: Performance) -> Scene:
    """The same sandbox and grants, with a state of its own that nobody listens to."""
    state = TaskState(started=scene.journal.state.started, grants=scene.journal.state.grants)
    return replace(
        scene,
        setup=scene.setup.model_copy(update={"performance": performance}),
        journal=Journal(task_id, scene.services.log, Folds(state)),
        stop=asyncio.Event(),
    )


async def _problem(scene: Scene, move: Move) -> str:
    runner, state = Runner(scene, None), scene.journal.state
    job = Job("python" if move.python else "shell", move.body, move.timeout or _TIMEOUT)
    try:
        effects = await runner.run(job, "")
        state.draft = state.draft.then(effects.change_set)
        if effects.status == "ok" and move.check:
            check = RunCheck(scene, runner)
            # What it writes may be just what the task wrote, and so look left over.
            arguments = check.validate(move.check.model_dump() | {"existing": True})
            effects = await check.describe(arguments, "").perform()
    except CallError as error:
        return str(error)
    return "" if effects.status == "ok" else effects.output
