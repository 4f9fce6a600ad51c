"""Editing a call: as code, as the proposed side of a diff, as a plan, or else as its arguments."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QWidget

from sayso.core.facade.common import CallError, SaysoError, tr
from sayso.core.facade.running import arguments_for, card_text, parse_arguments
from sayso.core.facade.tasks import Plan, Step
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.plan_edits import PlanEdit
from sayso.desktop.theme import GAP, TIGHT
from sayso.desktop.views.cards.remember import MemoryEditor
from sayso.desktop.views.changes import ProposalEditor
from sayso.desktop.views.code import CodeEditor
from sayso.desktop.views.plan.panel import add_step_button
from sayso.desktop.views.plan.steps import StepList
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, scrolling


@dataclass(frozen=True)
class Editing:
    widget: QWidget
    focus: QWidget
    hint: str
    arguments: Callable[[], dict[str, Any]]
    """Returns the edited arguments. Raises `CallError` if it cannot be read."""
    changed: SignalInstance
    untouched: Callable[[], bool]
    """Returns whether nothing has been changed yet."""


async def start_editing(card: e.ApprovalRequested, task: LiveTask) -> Editing:
    if card.steps is not None:
        return _plan(card, task.state.plan)
    if card.tool == "remember":
        memory = MemoryEditor(card.arguments)
        hint = tr("Change the words, or where they apply. You will see them once more before they are saved.")
        return Editing(
            memory, memory.text, hint, memory.arguments, memory.changed, _unchanged(memory.arguments)
        )
    if code := card_text.code(card.tool, card.arguments):
        name, language = code
        editor = CodeEditor(card.arguments[name], language)
        hint = tr("Change the code. You will see it once more before it runs.")
        return _code(_boxed(editor), editor, hint, lambda: card.arguments | {name: editor.text()})
    writes_text = card.tool == "file_saver" or card.arguments.get("command") in (
        "create",
        "str_replace",
        "insert",
    )
    written = [change for change in card.changes or () if change.after and change.after.kind == "file"]
    if writes_text and len(written) == 1 and (sides := await task.sides(written[0])):
        proposal = ProposalEditor(*sides, written[0].path)
        hint = tr("Type into the proposed side. You will see the diff once more before it is written.")
        return _code(
            proposal,
            proposal.proposed,
            hint,
            lambda: arguments_for(card.tool, card.arguments, sides[0], proposal.text()),
        )
    editor = CodeEditor(json.dumps(card.arguments, indent=2, ensure_ascii=False), "json")
    hint = tr("Change the arguments. They are checked before anything happens.")
    return _code(_boxed(editor), editor, hint, lambda: parse_arguments(editor.text()))


def _code(widget: QWidget, editor: CodeEditor, hint: str, arguments: Callable[[], dict[str, Any]]) -> Editing:
    return Editing(widget, editor, hint, arguments, editor.typing_paused, _unchanged(editor.shown_text))


def _plan(card: e.ApprovalRequested, current: Plan) -> Editing:
    steps = StepList()
    proposed = current.followed_by(0, card.steps or (), "model")

    def edit(change: PlanEdit) -> None:
        nonlocal proposed
        specs = change([step.spec for step in proposed.steps])
        proposed = proposed.followed_by(0, proposed.revised(specs, "user"), "user")
        steps.show_steps(_with_failures(proposed.steps, current))

    def arguments() -> dict[str, Any]:
        steps.finish_typing()
        try:
            steps.finish_check()
        except SaysoError as error:
            raise CallError(tr("Finish or cancel the check first. {why}").format(why=error)) from error
        specs = (
            s.spec.model_dump(mode="json", exclude_none=True, exclude=None if current.step(s.id) else {"id"})
            for s in proposed.steps
        )
        return {"command": card.arguments["command"], "steps": list(specs)}

    steps.show_steps(_with_failures(proposed.steps, current))
    steps.edit_wanted.connect(edit)
    hint = tr("Double-click a step to rename it, or drag it. Right-click it to set its check, or remove it.")
    return Editing(
        _boxed(scrolling(column(steps, add_step_button(steps), STRETCH, spacing=2, margins=GAP))),
        steps,
        hint,
        arguments,
        steps.changed,
        _unchanged(lambda: (steps.is_being_edited, [step.spec for step in proposed.steps])),
    )


def _with_failures(steps: Sequence[Step], current: Plan) -> list[Step]:
    """Proposing another check does not undo the failure of the current one."""
    failed = {
        s.id: {"status": s.status, "evidence": s.evidence} for s in current.steps if s.status == "failed"
    }
    return [step.model_copy(update=failed.get(step.id)) for step in steps]


def _unchanged(read: Callable[[], object]) -> Callable[[], bool]:
    initial = read()
    return lambda: read() == initial


def _boxed(widget: QWidget) -> Frame:
    return Frame("box", column(widget, margins=TIGHT))
