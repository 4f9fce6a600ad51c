"""The history that a model reads, derived from events. Between compactions it only grows at its end."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, assert_never

from sayso.core.base.values import to_json
from sayso.core.llm import tokens
from sayso.core.llm.model import CallResult, Message, TextMessage
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task import run_state, wording
from sayso.core.task.agents import current_agent
from sayso.core.task.plan import for_model
from sayso.core.task.state import TaskState

_MAX_CALL_QUOTE, _MIN_CALL_QUOTE = 400, 80
_MAX_EDIT_QUOTE = 2000
_MIN_KEPT = 100


class PinnedNote(NamedTuple):
    """Something that the user said or decided. It outlasts compaction word for word."""

    text: str
    after: int
    """The index of the message that it followed."""
    call_id: str = ""
    """The call that it corrects."""
    terse: str = ""
    """The same note, quoting less of that call."""


class ModelContext:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.tokens = 0
        """An estimate for `messages`."""
        self.counted: tuple[int, int] = 0, 0
        """The server's count for the last request with its reply, and what `tokens` was then."""
        self.summary = ""
        self.kept: list[PinnedNote] = []
        self.topics: dict[str, str] = {}
        self._requests: dict[str, e.Request] = {}
        self._unanswered: set[str] = set()
        self._held: list[TextMessage] = []
        """Providers refuse anything between a call and its result, so words wait here meanwhile."""

    def branch(self, brief: str) -> "ModelContext":
        """A fresh context for a helper, which knows only what the user wants and its own part in that."""
        fresh = ModelContext()
        fresh.kept = [kept._replace(after=-1) for kept in self.kept]
        fresh.topics = self.topics | {"brief": brief}
        fresh.topics.pop(run_state.TOPIC, None)
        fresh._append(TextMessage("user", fresh.recap(0, sys.maxsize)))
        return fresh

    def recap(self, dropped: int, room: int) -> str:
        """What must outlast the first messages. To fit `room` tokens, long topics and long words between the
        task and the latest are cut in the middle, but none is left out."""
        texts = [kept.text for kept in self.kept]
        if sum(map(tokens.of_text, texts[1:-1])) > room // 5:
            texts[1:-1] = _fitted([kept.terse or kept.text for kept in self.kept[1:-1]], room // 5)
        texts = [text for text, kept in zip(texts, self.kept, strict=True) if kept.after < dropped]
        return "\n\n".join([*texts, *map(wording.from_app, _fitted([*self.topics.values()], room // 2))])

    def fold(self, event: e.Stored) -> None:
        match event:
            case e.UserSaid():
                attached = (wording.from_app(f"Attached: {path}") for path in event.attachments)
                self.say("\n".join([event.text, *attached]), lasting=True)
            case e.ModelTold():
                self.say(wording.from_app(event.text), lasting=event.lasting)
                if event.topic:
                    self.topics[event.topic] = event.text
            case e.PlanUpdated():
                if event.by == "user":
                    self.say(
                        wording.from_app(f"Follow it as it is now:\n{for_model(event.steps)}"), lasting=False
                    )
            case e.ModelReplied(reply=reply):
                self._append(reply)
                self._unanswered = {call.id for call in reply.calls}
                self.counted = reply.usage.input_tokens + reply.usage.output_tokens, self.tokens
            case e.CallFinished():
                if event.call_id in self._unanswered:
                    self._unanswered.remove(event.call_id)
                    self._append(CallResult(event.call_id, event.output, event.images))
            case e.ApprovalRequested() | e.QuestionAsked():
                self._requests[event.request_id] = event
            case e.RequestWithdrawn():
                self._requests.pop(event.request_id, None)
            case e.RequestSettled():
                self._pin_decision(event)
            case e.RefreshStarted():
                text = (
                    f"These files changed, so Sayso makes earlier calls again: {wording.names(event.inputs)}."
                )
                self.say(wording.from_app(text), lasting=False)
            case e.ModelChanged():
                self.counted = 0, 0
            case e.ContextCompacted():
                self._compact(event)
            case (
                e.TaskStarted() | e.TaskFinished() | e.UserTold() | e.EndProposed() | e.CallStarted()
                | e.ApplyStarted() | e.ApplyAbandoned() | e.ChangesApplied() | e.UndoFinished()
                | e.DraftChanged() | e.DraftReplaced() | e.ModeChanged() | e.PauseChanged()
                | e.GrantsChanged() | e.RulesChanged() | e.PermitsChanged() | e.BackgroundStarted()
                | e.BackgroundEnded() | e.HelperStarted() | e.HelperStopped() | e.HelperFinished()
                | e.ModelConsulted() | e.ScheduleFired() | e.Rewound()
            ):  # fmt: skip
                pass
            case _:
                assert_never(event)
        while self._held and not self._unanswered:
            self._append(self._held.pop(0))

    def say(self, text: str, *, lasting: bool) -> None:
        self._held.append(TextMessage("user", text))
        if lasting:
            self.kept.append(PinnedNote(text, len(self.messages) - 1))

    def _pin_decision(self, event: e.RequestSettled) -> None:
        request = self._requests.pop(event.request_id, None)
        if request and (correction := _correction(request, event.decision, _MAX_CALL_QUOTE)):
            terse = wording.from_app(_correction(request, event.decision, _MIN_CALL_QUOTE))
            self.kept.append(
                PinnedNote(wording.from_app(correction), len(self.messages) - 1, event.call_id, terse)
            )

    def _append(self, message: Message) -> None:
        self.messages.append(message)
        self.tokens += tokens.of_message(message)

    def _compact(self, event: e.ContextCompacted) -> None:
        tail = self.messages[event.dropped :]
        self.messages, self.tokens, self.counted = [], 0, (0, 0)
        if event.dropped:
            self._append(TextMessage("user", event.preface))
            self.summary = event.summary
            self.kept = [kept._replace(after=max(kept.after - event.dropped + 1, 0)) for kept in self.kept]
        for message in tail:
            if isinstance(message, CallResult) and message.call_id in event.shortened:
                message = CallResult(message.call_id, event.shortened[message.call_id])
            self._append(message)


class ModelContexts:
    """The context of each agent. An event goes to the agent that it belongs to, or else to all of them."""

    def __init__(self) -> None:
        self._main = ModelContext()
        self._helpers: dict[str, ModelContext] = {}

    @property
    def active(self) -> ModelContext:
        return self.of(current_agent())

    def of(self, agent: str | None) -> ModelContext:
        return self._helpers.get(agent or "", self._main)

    def fold(self, event: e.Stored) -> None:
        if isinstance(event, e.HelperStarted):
            self._helpers[event.helper_id] = self._main.branch(event.brief)
        elif isinstance(event, e.HelperFinished):
            self._helpers.pop(event.agent or "", None)
        elif event.agent is None:
            for context in (self._main, *self._helpers.values()):
                context.fold(event)
        else:
            self.of(event.agent).fold(event)
            if event.agent in self._helpers:
                self._pass_up(event)

    def _pass_up(self, event: e.Stored) -> None:
        """The main agent never sees a helper's results, so it is told of the user's decisions in words."""
        if isinstance(event, e.UserSaid):
            self._main.say(wording.from_app(f"The user told one helper: {event.text}"), lasting=True)
        elif isinstance(event, e.Request | e.RequestSettled):
            known = len(self._main.kept)
            self._main.fold(event)
            for note in self._main.kept[known:]:
                self._main.say(note.text, lasting=False)


def _fitted(texts: Sequence[str], most: int) -> list[str]:
    """The longest are cut to one length, so that all take about `most` tokens."""
    sizes = sorted(map(tokens.of_text, texts), reverse=True)
    while sizes and sizes[-1] <= most // len(sizes):
        most -= sizes.pop()
    if not sizes:
        return [*texts]
    share = max(most // len(sizes), _MIN_KEPT)
    return [wording.shortened(text, tokens.characters(text, share)) for text in texts]


def _correction(request: e.Request, decision: c.Decision, quoted: int) -> str:
    """`quoted` is how many characters of the question or the call it repeats."""
    if isinstance(request, e.QuestionAsked):
        answer = decision.text if isinstance(decision, c.Answer) else ""
        return (
            f"Asked “{wording.opening(request.question, quoted)}”, the user said: {answer}" if answer else ""
        )
    call = f"{request.tool} {wording.opening(to_json(request.arguments), quoted)}"
    match decision:
        case c.Reject(reason=reason) if reason or request.tool != e.REVIEW:
            return f"The user rejected {call}. " + (
                f"Their reason: {reason}" if reason else "Do not redo it."
            )
        case c.Edit(arguments=arguments):
            return f"The user edited {call} into {wording.shortened(to_json(arguments), _MAX_EDIT_QUOTE)}"
        case c.Approve(only=dict(only)):
            left = (change.path for change in request.changes or () if only.get(change.path) is not True)
            return f"Of {call}, the user left out all or part of: {wording.names(left)}."
    return ""


@dataclass
class Projections:
    state: TaskState
    contexts: ModelContexts = field(default_factory=ModelContexts)
    last_seq: int = 0

    def fold(self, event: e.Stored) -> None:
        self.last_seq = event.seq
        self.state.fold(event)
        if isinstance(event, e.Rewound):
            self.contexts = ModelContexts()
        for heard in self.state.path if isinstance(event, e.Rewound) else [event]:
            self.contexts.fold(heard)
