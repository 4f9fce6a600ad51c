"""What the model and the user are told when a playbook needs the model."""

from typing import NamedTuple

from sayso.core.agent.plan import Step
from sayso.core.language import tr
from sayso.core.playbooks.course import Attempt
from sayso.core.playbooks.parameters import PREFIX
from sayso.core.playbooks.playbook import Move, Performance
from sayso.core.values import to_json

_ONE_STEP = (
    "Do this step only, then mark it completed, and the playbook carries on by itself."
    " If it cannot be done, terminate with failure and say why."
)
_AGAIN = "Or, having removed the cause, mark it not_started to have its script run again."


class Handover(NamedTuple):
    note: str
    """For the model."""
    cause: str
    """For the user."""


def message(performance: Performance) -> Handover:
    wanted = (
        "Deal with what the user has just said, and leave the playbook's steps to it. Then reply with no"
        " call, and it carries on with the plan. A step whose title you change loses its script,"
        " and one that you mark not_started is done again."
        " If the user wants no more of it, terminate with failure."
    )
    return Handover(_note(performance, wanted), tr("The model comes in to answer you."))


def judgement(performance: Performance, step: Step, move: Move | None) -> Handover:
    wanted = f"Step {step.id} ({step.title}) is yours."
    if move and move.model:
        wanted += f" The playbook says:\n{move.model}\nTake every figure from this run's files and outputs."
        cause = tr("The model comes in: “{title}” needs judgement or prose.")
    else:
        cause = tr("The model comes in: the playbook has no script for “{title}”.")
    return Handover(_note(performance, wanted, _ONE_STEP), cause.format(title=step.title))


def failed_check(performance: Performance, step: Step) -> Handover:
    wanted = f"The check of step {step.id} ({step.title}) failed. Find the cause, and mend it."
    cause = tr("The model comes in: the check of “{title}” failed.")
    scripted = (move := performance.move(step.title)) and not move.model
    note = _note(performance, wanted, _ONE_STEP, *([_AGAIN] if scripted else []))
    return Handover(note, cause.format(title=step.title))


def trouble(performance: Performance, step: Step, attempt: Attempt) -> Handover:
    script = f"the script of step {step.id} ({step.title})"
    if attempt.status == "rejected":
        wanted = [f"The user rejected {script}. Do the step as they say: {attempt.reason}", _ONE_STEP]
        cause = tr("The model comes in: you rejected the script for “{title}”.")
    elif attempt.status == "error":
        wanted = [
            f"Sayso ran {script}, and it failed. Find the cause, and run a mended one.",
            _ONE_STEP,
            _AGAIN,
        ]
        cause = tr("The model comes in: the script for “{title}” failed.")
    else:
        wanted = [f"Sayso started {script}. Find out how far it came before you repeat any of it.", _ONE_STEP]
        cause = tr("The model comes in: the script for “{title}” may not have done its job.")
    return Handover(_note(performance, *wanted), cause.format(title=step.title))


def _note(performance: Performance, *wanted: str) -> str:
    lines = ["This task is a saved playbook. Sayso makes its calls, and turns to you only when it must."]
    if performance.values:
        lines.append(f"Its parameters, which all code gets as {PREFIX}NAME: {to_json(performance.values)}")
    return "\n".join([*lines, *wanted])
