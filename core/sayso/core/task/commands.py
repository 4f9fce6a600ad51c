"""What the user can tell a task. The window, the command line and the tests all send these."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool, StrictInt

from sayso.core.base.limits import check_message
from sayso.core.base.settings import Mode
from sayso.core.base.values import Value
from sayso.core.task.plan import StepSpecs

Scope = Literal["task", "folder", "everywhere"]


class Approve(Value):
    type: Literal["approve"] = "approve"
    request_id: str
    only: dict[str, StrictBool | list[StrictInt]] | None = None
    always: Scope | None = None
    """Also adopt the rules that the card offers."""
    rules: tuple[str, ...] | None = None
    """With `always`, the commands to allow in place of those that the card offers."""
    permits: tuple[str, ...] = ()
    """Also give the permits with these keys, from the card's `offers`."""
    companions: bool = False
    """Also approve the card's `companions`."""


class Edit(Value):
    type: Literal["edit"] = "edit"
    request_id: str
    arguments: dict[str, Any]


class Reject(Value):
    type: Literal["reject"] = "reject"
    request_id: str
    reason: str | None = None


class Rehearse(Value):
    type: Literal["rehearse"] = "rehearse"
    request_id: str


class KeepCells(Value):
    """Of a change to a workbook, keep only what it does to cells. The card is then shown again."""

    type: Literal["keep_cells"] = "keep_cells"
    request_id: str
    path: str


class Answer(Value):
    type: Literal["answer"] = "answer"
    request_id: str
    text: str


class EditPlan(Value):
    type: Literal["edit_plan"] = "edit_plan"
    base_version: int
    steps: StepSpecs


class Say(Value):
    """Steers a running task, or gives a finished one a follow-up."""

    type: Literal["say"] = "say"
    text: str
    attachments: tuple[str, ...] = ()
    """Files and folders that the message is about. The agent is granted them."""
    helper: str | None = None
    """The id of a helper at work, to steer that one alone."""


class StopHelper(Value):
    type: Literal["stop_helper"] = "stop_helper"
    helper: str


class SetMode(Value):
    type: Literal["set_mode"] = "set_mode"
    mode: Mode


class SetModel(Value):
    """From the next request on, use this profile of the settings."""

    type: Literal["set_model"] = "set_model"
    profile: str


class Review(Value):
    type: Literal["review"] = "review"


class DiscardDraft(Value):
    type: Literal["discard_draft"] = "discard_draft"


class Undo(Value):
    """Without a `change_id` or `step_id`, all of the task's changes. Undoing an undo is redo."""

    type: Literal["undo"] = "undo"
    change_id: str | None = None
    step_id: str | None = None
    path: str | None = None
    since: int | None = None
    """Only the changes after the event with this `seq`."""


class Rewind(Value):
    """Go back to just before a call, or the event whose `seq` is `before`, and carry on with `text`."""

    type: Literal["rewind"] = "rewind"
    call_id: str | None = None
    before: int | None = None
    text: str | None = None


class Refresh(Value):
    """Make the calls again whose inputs have changed, with no model."""

    type: Literal["refresh"] = "refresh"


class Grant(Value):
    """Let the agent read a secret in the workspace or something outside it, or take that back."""

    type: Literal["grant"] = "grant"
    path: str
    granted: bool = True


class RevokeRule(Value):
    type: Literal["revoke_rule"] = "revoke_rule"
    rule: str


class RevokePermit(Value):
    type: Literal["revoke_permit"] = "revoke_permit"
    key: str


class StopBackground(Value):
    type: Literal["stop_background"] = "stop_background"
    job_id: str


class Pause(Value):
    type: Literal["pause"] = "pause"


class Resume(Value):
    """Lifts a pause, or carries on with a task that is not running."""

    type: Literal["resume"] = "resume"


class Stop(Value):
    type: Literal["stop"] = "stop"


Decision = Approve | Edit | Reject | Rehearse | KeepCells | Answer
Command = Annotated[
    Decision
    | EditPlan
    | Say
    | SetMode
    | SetModel
    | Review
    | DiscardDraft
    | Undo
    | Rewind
    | Refresh
    | Grant
    | RevokeRule
    | RevokePermit
    | StopBackground
    | StopHelper
    | Pause
    | Resume
    | Stop,
    Field(discriminator="type"),
]


def check_command(command: Command) -> None:
    match command:
        case Say(text=text) | Answer(text=text) | Reject(reason=str(text)) | Rewind(text=str(text)):
            check_message(text)
