"""What the user's commands do to a task, and how the model hears of each. A refusal raises `SaysoError`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sayso.core.approval.requests import Requests
from sayso.core.approval.writer import Writer
from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.settings import BoundaryName, Mode
from sayso.core.sandbox.boundary import capabilities_of
from sayso.core.store.journal import Journal
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.agents import ActiveHelper, acting_as
from sayso.core.task.plan import differences
from sayso.core.task.privacy import LocalOnlyPolicy
from sayso.core.task.state import TaskState
from sayso.core.tools.memory.briefing import mode_note
from sayso.core.workspace.changes import ChangeSet
from sayso.core.workspace.folder import check_grant
from sayso.core.workspace.secrets import Secrets


@dataclass(frozen=True)
class GrantPolicy:
    """What a task may be granted."""

    root: Path
    home: Home
    local_only_policy: LocalOnlyPolicy

    def check(self, name: str) -> Path:
        """Returns the real path, or raises `SaysoError`. This blocks on the disk."""
        self.local_only_policy.check_reading(path := check_grant(self.root, name, self.home))
        return path


def edit_plan(journal: Journal, requests: Requests, command: c.EditPlan) -> None:
    plan = journal.state.plan
    if not plan.revised_at <= command.base_version <= plan.version:
        raise SaysoError(tr("The plan has changed since. Look at it again, then repeat your edit."))
    steps = plan.revised(command.steps, "user")
    if not (changes := differences(plan.steps, steps)):
        return
    what = "; ".join(f'{change.kind} "{change.title}"'.removesuffix(' ""') for change in changes)
    journal.record(e.ModelTold(text=f"The user edited the plan: {what}.", lasting=True))
    journal.record_plan(steps, "user")
    for request in list(journal.state.requests.values()):
        if (step_id := _step_of(request, journal.state)) and not journal.state.plan.step(step_id):
            requests.withdraw(request, tr("Its step was removed."))


def _step_of(request: e.Request, state: TaskState) -> str | None:
    if isinstance(request, e.ApprovalRequested):
        return request.step_id
    helper = state.helpers.get(request.agent or "")
    return helper.started.step_id if helper and request.call_id in helper.open_calls else None


def working_helper(state: TaskState, helper_id: str) -> ActiveHelper:
    if (helper := state.helpers.get(helper_id)) is None or helper.is_stopped:
        raise SaysoError(tr("That helper has finished."))
    return helper


def stop_helper(journal: Journal, requests: Requests, helper_id: str) -> None:
    with acting_as(working_helper(journal.state, helper_id).id):
        journal.record(e.HelperStopped())
    for request in list(journal.state.requests.values()):
        if request.agent == helper_id:
            requests.withdraw(request, tr("Its helper was stopped."))


def set_mode(journal: Journal, mode: Mode) -> None:
    if mode != journal.state.mode:
        check_mode(mode, journal.state.boundary)
        if journal.state.draft:
            raise SaysoError(tr("Apply or discard the draft before leaving this mode."))
        journal.record(e.ModeChanged(mode=mode), mode_note(mode))


def check_mode(mode: Mode, boundary: BoundaryName) -> None:
    if mode == "rehearse" and not capabilities_of(boundary).can_rehearse:
        raise SaysoError(tr("Without a sandbox nothing can be rehearsed unasked. Choose another mode."))


def discard_draft(journal: Journal, requests: Requests) -> None:
    state = journal.state
    if not state.draft:
        raise SaysoError(tr("The draft is empty."))
    if state.applying:
        raise SaysoError(tr("The draft is being applied. Undo it afterwards."))
    if review := state.request_for(e.REVIEW):
        requests.withdraw(review, tr("The draft was discarded."))
    text = (
        f"The user discarded these changes of yours, so they did not happen: {wording.changed(state.draft)}."
    )
    journal.record(
        e.DraftReplaced(),
        e.ModelTold(text=text, lasting=True, reopens="review"),
        e.UserTold(text=tr("You discarded the draft")),
    )
    journal.invalidate_checks()


async def undo(journal: Journal, writer: Writer, command: c.Undo) -> None:
    reversal = await writer.undo(command)
    journal.record(e.UndoFinished(left_alone=reversal.conflicts))


def note_undo(journal: Journal, change_set: ChangeSet) -> None:
    text = f"The user used undo or redo, which {wording.changed(change_set)}. Leave it so unless asked."
    journal.record(e.ModelTold(text=text, lasting=True))
    journal.invalidate_checks()


async def attach(journal: Journal, grant_policy: GrantPolicy, names: Sequence[str]) -> tuple[str, ...]:
    """Grant what cannot be read yet, and return the paths as the model should write them."""
    root, paths = (
        grant_policy.root,
        await asyncio.to_thread(lambda: [grant_policy.check(name) for name in names]),
    )
    inside = {path: path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)}
    secrets = Secrets(root)
    unreadable = await asyncio.to_thread(
        lambda: [str(p) for p in paths if p not in inside or inside[p] in secrets]
    )
    if unreadable:
        journal.record(e.GrantsChanged(paths=tuple(dict.fromkeys((*journal.state.grants, *unreadable)))))
    return tuple(inside.get(path, str(path)) for path in paths)


async def grant(journal: Journal, grant_policy: GrantPolicy, command: c.Grant) -> None:
    path = grant_policy.root / command.path
    if command.granted:
        path = await asyncio.to_thread(grant_policy.check, command.path)
    others = tuple(each for each in journal.state.grants if each != str(path))
    journal.record(
        e.GrantsChanged(paths=(*others, str(path)) if command.granted else others),
        e.ModelTold(text=f"The user {'now' if command.granted else 'no longer'} lets you read {path}."),
    )
