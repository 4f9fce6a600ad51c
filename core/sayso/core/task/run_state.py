"""The progress of a playbook's run that its plan does not show. It is a fold over the task's events."""

from collections import Counter
from dataclasses import dataclass, field
from typing import assert_never

from sayso.core.base.values import new_id, to_json
from sayso.core.llm.model import Call
from sayso.core.task import events as e
from sayso.core.task.commands import Answer, Reject

TOPIC = "playbook"
REFRESH = "refresh"
"""The `origin` of the replies in which a refresh makes its calls."""
PLAN, PACKAGES = "plan", "packages"
"""The keys of attempts at proposing the plan and installing packages. A step's key is its id."""

_CALL_ID_PREFIX = "pb_"


def playbook_call(tool: str, key: str = "", /, **arguments: object) -> Call:
    """The call's id, which no model can choose, marks it as the playbook's and holds its attempt's key."""
    return Call(id=f"{_CALL_ID_PREFIX}{key}_{new_id()}", tool=tool, arguments=to_json(arguments))


def opening_key(step_id: str) -> str:
    """For the call that opens a step's page."""
    return f"{step_id}-open"


def is_playbook_call(call_id: str) -> bool:
    return call_id.startswith(_CALL_ID_PREFIX)


@dataclass
class Attempt:
    status: e.CallStatus = "cancelled"
    reason: str = ""
    """The user's reason for rejecting it."""
    output: str = ""
    acted: bool = False
    """It changed files, or ran where Sayso cannot hold its effects back."""


@dataclass
class PlaybookRunState:
    attempts: dict[str, Attempt] = field(default_factory=dict)
    """The latest attempt for each key. It is removed when the work is to be done again."""
    failed_checks: Counter[str] = field(default_factory=Counter)
    """By step, since the user last spoke."""
    user_message_pending: bool = False
    note: str = ""
    """What the model was asked to do, while it has the turn."""
    model_has_turn: bool = False
    model_was_used: bool = False
    draft_discarded: bool = False
    _has_request: bool = False
    _statuses: dict[str, str] = field(default_factory=dict)

    def attempt_at(self, step_id: str) -> Attempt | None:
        opening = self.attempts.get(opening_key(step_id))
        return opening if opening and opening.status != "ok" else self.attempts.get(step_id)

    def fold(self, event: e.Event) -> None:
        if isinstance(event, e.Transient):
            return
        by_helper = event.agent not in (None, e.MAIN_AGENT)
        match event:
            case e.ModelReplied(reply=reply) if not by_helper and reply.origin != REFRESH:
                self.model_has_turn = reply.origin != TOPIC
                self.model_was_used |= self.model_has_turn
                if any(is_playbook_call(call.id) for call in reply.calls) or not (reply.calls or reply.cut):
                    self.user_message_pending, self.note = False, ""
            case e.CallFinished():
                if event.status != "cancelled" and (key := _attempt_key(event.call_id)):
                    attempt = self.attempts.setdefault(key, Attempt())
                    attempt.status, attempt.output = event.status, event.output
            case e.CallStarted(risk="open") | e.ChangesApplied() | e.DraftChanged():
                if (key := _attempt_key(event.call_id or "")) not in ("", PLAN):
                    self.attempts.setdefault(key, Attempt()).acted = True
            case e.RequestSettled(decision=Reject(reason=reason)) if key := _attempt_key(event.call_id):
                self.attempts.setdefault(key, Attempt()).reason = (reason or "").strip()
                self.user_message_pending |= key in (PLAN, PACKAGES) and bool(self.attempts[key].reason)
            case e.RequestSettled(decision=Answer(text=text)) if event.call_id in e.LIMIT_QUESTIONS:
                self.user_message_pending |= bool(text.strip())
            case e.UserSaid(helper=None):
                # The first message is the playbook's own request, which needs no answer.
                self.user_message_pending = self._has_request
                self._has_request, self.note, self.draft_discarded = True, "", False
                self.failed_checks.clear()
            case e.DraftReplaced():
                self.draft_discarded = not event.change_set
            case e.ModelTold() if event.topic == TOPIC:
                self.note = event.text
            case e.EndProposed() if not by_helper:
                self.user_message_pending = False
            case e.PlanUpdated():
                for step in event.steps:
                    if step.status != self._statuses.get(step.id):
                        self.failed_checks[step.id] += step.status == "failed"
                        if step.status == "not_started":
                            self.attempts.pop(step.id, None)
                            self.attempts.pop(opening_key(step.id), None)
                self._statuses = {step.id: step.status for step in event.steps}
            case e.TaskFinished(outcome="error") if not self.model_was_used:
                # With no model to repair a script, the user fixes its input and resumes, so it runs again.
                self.attempts = {key: a for key, a in self.attempts.items() if a.acted or a.status != "error"}
                self.note = ""
            case (
                e.CallStarted() | e.ApprovalRequested() | e.ModelReplied() | e.ModelTold() | e.TaskStarted()
                | e.TaskFinished() | e.UserTold() | e.QuestionAsked() | e.RequestWithdrawn()
                | e.UndoFinished() | e.UserSaid() | e.HelperStarted() | e.HelperFinished() | e.Bookkeeping()
                | e.RefreshStarted() | e.Rewound()
            ):  # fmt: skip
                pass
            case _:
                assert_never(event)


def _attempt_key(call_id: str) -> str:
    return call_id.split("_")[1] if is_playbook_call(call_id) else ""
