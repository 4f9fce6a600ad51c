"""Takes a task's turns from a playbook, and hands a turn to the model only when no script can do it."""

import asyncio
import re
from dataclasses import dataclass
from textwrap import indent
from typing import NamedTuple

from sayso.core.agent.model_turn import TurnSource
from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.base.values import to_json
from sayso.core.llm.model import Call, Reply
from sayso.core.sandbox.packages import missing
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.plan import Step
from sayso.core.task.playbook import PREFIX, PlaybookRun, PlaybookStep
from sayso.core.task.run_state import PACKAGES, PLAN, TOPIC, Attempt, opening_key, playbook_call
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import parse_arguments

_MAX_REPAIRS = 3
_MAX_FINDING_LINES, _MAX_FINDING_LENGTH = 20, 2000
_APP_NOTE = re.compile(r"\[[A-Z].*\.\]|Files: .*\.|The user .*|Do not redo .*")
"""A line that Sayso adds to a script's output, for the model."""
_ONE_STEP = (
    "Do this step only, then mark it completed, and the playbook carries on by itself."
    " If it cannot be done, terminate with failure and say why."
)
_RERUN_HINT = "Or, having removed the cause, mark it not_started to have its script run again."


class _Handover(NamedTuple):
    note: str
    """What the model is asked to do."""
    cause: str
    """Why the model is needed, for the user."""


@dataclass(frozen=True)
class PlaybookRunner:
    """Has no state of its own: each turn follows from the plan and the `PlaybookRunState`."""

    context: ToolContext
    run: PlaybookRun
    model: TurnSource

    async def ask(self) -> Reply:
        journal, progress = self.context.journal, self.context.journal.state.playbook_run
        turn = _for_user_message(self.run) if progress.user_message_pending else await self._next_turn()
        if isinstance(turn, _Handover) and (run := journal.state.scheduled) and not run.terms.model:
            turn = [_terminate("failure", self._failure_without_a_model())]
        if not isinstance(turn, _Handover):
            if status := self._status_note(turn[-1]):
                journal.record(e.UserTold(text=status))
            return Reply(origin=TOPIC, calls=tuple(turn))
        if turn.note != progress.note:
            journal.record(e.ModelTold(text=turn.note, topic=TOPIC))
            if self._unfinished:
                journal.record(e.UserTold(text=turn.cause))
        return self._continue_after(await self.model.ask())

    @property
    def _unfinished(self) -> list[Step]:
        return [s for s in self.context.journal.state.plan.steps if s.status not in ("completed", "verified")]

    async def _next_turn(self) -> list[Call] | _Handover:
        state, playbook = self.context.journal.state, self.run.playbook
        if state.playbook_run.draft_discarded:
            return [_terminate("failure", tr("The draft was discarded, so the playbook went no further."))]
        if not state.plan.version:
            if PLAN in state.playbook_run.attempts:
                text = tr("The playbook's plan was not approved, so nothing was run.")
                return [_terminate("failure", text)]
            return [self._plan()]
        wanted = playbook.packages if self._unfinished and PACKAGES not in state.playbook_run.attempts else ()
        if wanted and (needed := await asyncio.to_thread(missing, self.context.home, wanted)):
            return [playbook_call("install_packages", PACKAGES, packages=needed)]
        if not self._unfinished:
            return [_terminate("success", self._summary())]
        return self._turn_for_step(self._unfinished[0])

    def _turn_for_step(self, step: Step) -> list[Call] | _Handover:
        progress, definition = self.context.journal.state.playbook_run, self.run.step_titled(step.title)
        attempt, failures = progress.attempt_at(step.id), progress.failed_checks[step.id]
        if failures > _MAX_REPAIRS:
            return [_terminate("failure", tr("A check still fails.") + f"\n\n{step.title}: {step.evidence}")]
        if step.status == "not_started" or (step.status == "in_progress" and not attempt):
            start = [_mark(step, "in_progress")] if step.status == "not_started" else []
            if definition and not definition.model:
                return [*start, *self._calls(step, definition)]
            if start:
                return start
        if attempt and attempt.status == "ok" and step.status == "in_progress" and not progress.note:
            return [_mark(step, "completed")]
        if failures and (attempt is None or attempt.status == "ok" or step.status == "failed"):
            return _for_failed_check(self.run, step)
        if attempt is None:
            return _for_unscripted_step(self.run, step, definition)
        if attempt.status == "rejected" and not attempt.reason:
            text = tr("You rejected the script for “{title}”, so the playbook went no further.")
            return [_mark(step, "blocked"), _terminate("failure", text.format(title=step.title))]
        return _for_failed_script(self.run, step, attempt)

    def _plan(self) -> Call:
        steps = [step.spec.model_dump(exclude_defaults=True) for step in self.run.playbook.steps]
        return playbook_call("planning", PLAN, command="create", steps=steps)

    def _calls(self, step: Step, definition: PlaybookStep) -> list[Call]:
        if not definition.page:
            return [self._script(step, definition)]
        reading: dict[str, object] = {"action": "extract_content"}
        if definition.javascript:
            reading = {"action": "execute_js", "script": definition.javascript, "purpose": step.title}
        return [
            playbook_call("browser_use", opening_key(step.id), action="go_to_url", url=definition.page),
            playbook_call("browser_use", step.id, **reading, save_to=definition.save_to),
        ]

    def _failure_without_a_model(self) -> str:
        text = tr("It could not go on, and its schedule allows no model to mend that.")
        for step in self._unfinished[:1]:
            attempt = self.context.journal.state.playbook_run.attempt_at(step.id)
            cause = attempt.output if attempt and attempt.status != "ok" else step.evidence
            text = tr("The step “{title}” failed, and its schedule allows no model to mend it.")
            text = text.format(title=wording.as_markdown(step.title))
            text += f"\n\n{indent(cause[-_MAX_FINDING_LENGTH:], '    ')}"
        return text

    def _script(self, step: Step, definition: PlaybookStep) -> Call:
        tool, field = ("python_execute", "code") if definition.python else ("bash", "command")
        options = definition.model_dump(include={"network", "timeout"}, exclude_defaults=True)
        arguments = {field: definition.body, "purpose": step.title, "parameters": self.run.values}
        return playbook_call(tool, step.id, **arguments, **options)

    def _status_note(self, call: Call) -> str:
        state = self.context.journal.state
        if call.tool == "terminate":
            return ""
        if not state.plan.version:
            text = tr("The playbook “{name}” makes the calls, until a note says that the model comes in.")
            return text.format(name=self.run.playbook.name)
        return tr("The playbook carries on.") if state.playbook_run.model_has_turn else ""

    def _summary(self) -> str:
        used = self.context.journal.state.playbook_run.model_was_used
        text = tr("Ran the playbook “{name}”.") if used else tr("Ran the playbook “{name}”, with no model.")
        findings = filter(None, map(self._findings, self.context.journal.state.plan.steps))
        return "\n\n".join([text.format(name=self.run.playbook.name), *findings])

    def _findings(self, step: Step) -> str:
        """The last lines that a step's script printed, as Markdown in which they stay text."""
        attempt = self.context.journal.state.playbook_run.attempts.get(step.id)
        is_page = (definition := self.run.step_titled(step.title)) and definition.page
        lines = attempt.output.splitlines() if attempt and attempt.status == "ok" and not is_page else []
        while lines and _APP_NOTE.fullmatch(lines[-1]):
            lines.pop()
        if not (printed := "\n".join(lines[-_MAX_FINDING_LINES:]).strip("\n")[-_MAX_FINDING_LENGTH:]):
            return ""
        return f"{wording.as_markdown(step.title)}:\n\n{indent(printed, '    ')}"

    def _continue_after(self, reply: Reply) -> Reply:
        """When the model says that it is done, it means its own step, so the later steps must still run."""
        state, steps = self.context.journal.state, self._unfinished
        end = next((call for call in reply.calls if call.tool == "terminate"), None)
        if reply.cut or (reply.calls and not (end and _arguments(end).get("status") == "success")):
            return reply
        only_ends = reply.calls in ((), (end,))
        if not steps:
            needs_plan = not state.plan.version and PLAN not in state.playbook_run.attempts
            return _replace_terminate(reply, end, self._plan()) if needs_plan and only_ends else reply
        step, attempt = steps[0], state.playbook_run.attempt_at(steps[0].id)
        failing = step.status in ("failed", "blocked") or (attempt is not None and attempt.status != "ok")
        if failing and not (end or (step.check and step.status != "blocked")):
            # A reply with no call has repaired nothing.
            return _replace_terminate(reply, end, _terminate("failure", reply.text))
        if state.playbook_run.user_message_pending and not failing:
            # The reply's other calls may change which step comes next, so only a bare ending starts one.
            return _replace_terminate(reply, end, *([_mark(step, "in_progress")] if only_ends else []))
        marks = (_arguments(call) for call in reply.calls if call.tool == "planning")
        calls = [] if any(mark.get("step_id") == step.id for mark in marks) else [_mark(step, "completed")]
        if len(steps) == 1:
            summary = str(_arguments(end).get("summary") or "") if end else reply.text
            calls.append(_terminate("success", summary))
        return _replace_terminate(reply, end, *calls)


def _replace_terminate(reply: Reply, end: Call | None, *calls: Call) -> Reply:
    """The reply, with these calls in place of its `terminate` and whatever follows that."""
    kept = reply.calls[: reply.calls.index(end)] if end else ()
    summary = _arguments(end).get("summary") if end and all(c.tool != "terminate" for c in calls) else ""
    return reply.model_copy(update={"calls": (*kept, *calls), "text": reply.text or str(summary or "")})


def _arguments(call: Call) -> dict[str, object]:
    try:
        return parse_arguments(call.arguments)
    except CallError:
        return {}


def _mark(step: Step, status: str) -> Call:
    return playbook_call("planning", command="mark_step", step_id=step.id, step_status=status)


def _terminate(status: str, summary: str) -> Call:
    return playbook_call("terminate", status=status, summary=summary)


def _for_user_message(run: PlaybookRun) -> _Handover:
    wanted = (
        "Deal with what the user has just said, and leave the playbook's steps to it. Then reply with no"
        " call, and it carries on with the plan. A step whose title you change loses its script,"
        " and one that you mark not_started is done again."
        " If the user wants no more of it, terminate with failure."
    )
    return _Handover(_note(run, wanted), tr("The model comes in to answer you."))


def _for_unscripted_step(run: PlaybookRun, step: Step, definition: PlaybookStep | None) -> _Handover:
    wanted = f"Step {step.id} ({step.title}) is yours."
    if definition and definition.model:
        wanted += f" The playbook says:\n{definition.model}\n"
        wanted += "Take every figure from this run's files and outputs."
        cause = tr("The model comes in: “{title}” needs judgement or prose.")
    else:
        cause = tr("The model comes in: the playbook has no script for “{title}”.")
    return _Handover(_note(run, wanted, _ONE_STEP), cause.format(title=step.title))


def _for_failed_check(run: PlaybookRun, step: Step) -> _Handover:
    wanted = f"The check of step {step.id} ({step.title}) failed. Find the cause, and mend it."
    cause = tr("The model comes in: the check of “{title}” failed.")
    definition = run.step_titled(step.title)
    hints = [_ONE_STEP, _RERUN_HINT] if definition and not definition.model else [_ONE_STEP]
    return _Handover(_note(run, wanted, *hints), cause.format(title=step.title))


def _for_failed_script(run: PlaybookRun, step: Step, attempt: Attempt) -> _Handover:
    script = f"the script of step {step.id} ({step.title})"
    if attempt.status == "rejected":
        wanted = [f"The user rejected {script}. Do the step as they say: {attempt.reason}", _ONE_STEP]
        cause = tr("The model comes in: you rejected the script for “{title}”.")
    elif attempt.status == "error":
        request = f"Sayso ran {script}, and it failed. Find the cause, and run a mended one."
        wanted = [request, _ONE_STEP, _RERUN_HINT]
        cause = tr("The model comes in: the script for “{title}” failed.")
    else:
        wanted = [f"Sayso started {script}. Find out how far it came before you repeat any of it.", _ONE_STEP]
        cause = tr("The model comes in: the script for “{title}” may not have done its job.")
    return _Handover(_note(run, *wanted), cause.format(title=step.title))


def _note(run: PlaybookRun, *wanted: str) -> str:
    lines = ["This task is a saved playbook. Sayso makes its calls, and turns to you only when it must."]
    if run.values:
        lines.append(f"Its parameters, which all code gets as {PREFIX}NAME: {to_json(run.values)}")
    return "\n".join([*lines, *wanted])
