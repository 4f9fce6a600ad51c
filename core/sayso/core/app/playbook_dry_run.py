"""Runs an approved playbook in the sandbox, on the folder as it was before its task. Nothing is kept."""

import asyncio
from dataclasses import dataclass, replace

from sayso.core.app.task import Task
from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import tr
from sayso.core.playbooks.binding import bind
from sayso.core.playbooks.lint import syntax_error
from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.packages import missing
from sayso.core.store.journal import Journal
from sayso.core.task import commands as c
from sayso.core.task import wording
from sayso.core.task.context import Projections
from sayso.core.task.playbook import Playbook, PlaybookRun, PlaybookStep
from sayso.core.task.state import TaskState
from sayso.core.toolkit.context import ToolContext
from sayso.core.tools.access import Access
from sayso.core.tools.checks.tool import RunCheck
from sayso.core.tools.runner import Runner

_TIMEOUT = 120
_MAX_SHOWN = 2000


@dataclass(frozen=True)
class DryRun:
    text: str
    """The outcome, worded for the user. A failure is also sent to the model."""
    failed: bool = False


async def dry_run(task: Task, playbook: Playbook) -> DryRun:
    """Stops at the first step that needs the model or the network, since later steps may depend on it."""
    for n, step in enumerate(playbook.steps, 1):
        if step.python and (problem := await asyncio.to_thread(syntax_error, step.python)):
            return _failure(n, step, problem)
    engine = await task.prepare()
    if not engine.context.capabilities.can_rehearse:
        return DryRun(tr("The scripts were not tried, since there is no sandbox."))
    if absent := await asyncio.to_thread(missing, engine.context.home, playbook.packages):
        text = tr("The scripts were not tried, since they need {names}.")
        return DryRun(text.format(names=", ".join(absent)))
    try:
        run = bind(playbook, {})
    except SaysoError:
        return DryRun(tr("The scripts were not tried, since a parameter has no default."))
    async with engine.committer.lock:
        context = _isolated_context(engine.context, task.record.task_id, run)
        context.journal.state.draft = (await task.preview(c.Undo()))[0].change_set
        for n, step in enumerate(run.playbook.steps, 1):
            if step.model or step.network or step.page:
                return DryRun(_passed_text(n, run.playbook.steps[n - 1 :]))
            if problem := await _run_step(context, step):
                return _failure(n, step, problem)
    return DryRun(_passed_text(0, ()))


def _failure(n: int, step: PlaybookStep, output: str) -> DryRun:
    """Leads with the output's last line, because that is where a traceback names the error."""
    lines = [line for line in output.splitlines() if line.strip() and not line.startswith("[")] or [output]
    text = tr("Step {n}, “{title}”, fails: {cause}").format(n=n, title=step.title, cause=lines[-1][:300])
    return DryRun(f"{text}\n\n{wording.shortened(output, _MAX_SHOWN)}" if lines[1:] else text, failed=True)


def _passed_text(stopped_at: int, untried: tuple[PlaybookStep, ...]) -> str:
    if stopped_at != 1 and all(step.model for step in untried):
        return tr("The scripts ran in the sandbox on this task's data, and their checks hold.")
    if stopped_at == 1:
        return tr("No script was tried, since the first step needs the model or the network.")
    text = tr("The scripts ran in the sandbox as far as step {n}, which needs the model or the network.")
    return text.format(n=stopped_at)


def _isolated_context(context: ToolContext, task_id: str, run: PlaybookRun) -> ToolContext:
    """A context with the task's sandbox and grants, but a separate state that has no listeners."""
    state = TaskState(started=context.journal.state.started, grants=context.journal.state.grants)
    return replace(
        context,
        setup=context.setup.model_copy(update={"performance": run}),
        journal=Journal(task_id, context.services.log, Projections(state)),
        task_stop=asyncio.Event(),
    )


async def _run_step(context: ToolContext, step: PlaybookStep) -> str:
    runner, state = Runner(context), context.journal.state
    job = Job("python" if step.python else "shell", step.body, step.timeout or _TIMEOUT, keeps_state=False)
    try:
        effects = await runner.run(await asyncio.to_thread(lambda: Access.of(context).given_to(job)), "")
        state.draft = state.draft.then(effects.change_set)
        if effects.status == "ok" and step.check:
            check = RunCheck(context)
            # The script may write the same bytes as the task did, which would look like a leftover.
            arguments = check.validate(step.check.model_dump() | {"existing": True})
            effects = await check.describe(arguments, "").perform()
    except CallError as error:
        return str(error)
    return "" if effects.status == "ok" else effects.output
