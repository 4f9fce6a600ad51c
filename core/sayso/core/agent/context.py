"""The history that a model reads, as a fold over events. Between compactions it only grows at its end."""

from typing import NamedTuple

from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.agent import tokens, wording
from sayso.core.models.model import CallResult, Message, Said
from sayso.core.values import to_json

_MOST_OF_A_CALL = 400
_MOST_OF_AN_EDIT = 2000
_LEAST_KEPT = 100


class Kept(NamedTuple):
    """Something that the user said or decided, which no summary is trusted with."""

    text: str
    after: int
    """The index of the message that it followed."""


class Context:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.tokens = 0
        """An estimate for `messages`."""
        self.counted: tuple[int, int] = 0, 0
        """The server's count for the last request with its reply, and what `tokens` was then."""
        self.summary = ""
        self.kept: list[Kept] = []
        self.topics: dict[str, str] = {}
        self._requests: dict[str, e.Request] = {}
        self._unanswered: set[str] = set()
        self._held: list[Said] = []
        """Providers refuse anything between a call and its result, so words wait here meanwhile."""

    def branch(self, brief: str) -> "Context":
        """A fresh context for a helper, which knows only what the user wants and its own part in that."""
        fresh = Context()
        fresh.kept = [Kept(kept.text, -1) for kept in self.kept]
        fresh.topics = self.topics | {"brief": brief}
        fresh._append(Said("user", fresh.recap(0, self.tokens)))
        return fresh

    def recap(self, dropped: int, most: int) -> str:
        """What must outlast the first messages. Past `most` tokens, long words between the task and the
        latest are cut in the middle, but none is left out."""
        texts = [kept.text for kept in self.kept]
        if sum(map(tokens.of_text, between := texts[1:-1])) > most:
            share = max(most // len(between), _LEAST_KEPT)
            texts[1:-1] = (wording.shortened(text, tokens.characters(text, share)) for text in between)
        texts = [text for text, kept in zip(texts, self.kept, strict=True) if kept.after < dropped]
        return "\n\n".join([*texts, *map(wording.from_app, self.topics.values())])

    def fold(self, event: e.Event) -> None:
        match event:
            case e.UserSaid():
                attached = (wording.from_app(f"Attached: {path}") for path in event.attachments)
                self.say("\n".join([event.text, *attached]), lasting=True)
            case e.ModelTold():
                self.say(wording.from_app(event.text), lasting=event.lasting)
                if event.topic:
                    self.topics[event.topic] = event.text
            case e.ModelReplied(reply=reply):
                self._append(reply)
                self._unanswered = {call.id for call in reply.calls}
                self.counted = reply.usage.input_tokens + reply.usage.output_tokens, self.tokens
            case e.CallFinished() if event.call_id in self._unanswered:
                self._unanswered.remove(event.call_id)
                self._append(CallResult(event.call_id, event.output, event.images))
            case e.ApprovalRequested() | e.QuestionAsked():
                self._requests[event.request_id] = event
            case e.RequestWithdrawn():
                self._requests.pop(event.request_id, None)
            case e.RequestSettled() if request := self._requests.pop(event.request_id, None):
                if correction := _correction(request, event.decision):
                    self.kept.append(Kept(wording.from_app(correction), len(self.messages) - 1))
            case e.ModelChanged():
                self.counted = 0, 0
            case e.ContextCompacted():
                self._compact(event)
        while self._held and not self._unanswered:
            self._append(self._held.pop(0))

    def say(self, text: str, *, lasting: bool) -> None:
        self._held.append(Said("user", text))
        if lasting:
            self.kept.append(Kept(text, len(self.messages) - 1))

    def _append(self, message: Message) -> None:
        self.messages.append(message)
        self.tokens += tokens.of_message(message)

    def _compact(self, event: e.ContextCompacted) -> None:
        tail = self.messages[event.dropped :]
        self.messages, self.tokens, self.counted = [], 0, (0, 0)
        if event.dropped:
            self._append(Said("user", event.preface))
            self.summary = event.summary
            self.kept = [Kept(text, max(after - event.dropped + 1, 0)) for text, after in self.kept]
        for message in tail:
            if isinstance(message, CallResult) and message.call_id in event.shortened:
                message = CallResult(message.call_id, event.shortened[message.call_id])
            self._append(message)


class Contexts:
    """The main agent's context, and a helper's while it works. Both hear whatever comes from the user."""

    def __init__(self) -> None:
        self._main = self.active = Context()

    def fold(self, event: e.Event) -> None:
        match event:
            case e.HelperStarted():
                self.active = self._main.branch(event.brief)
            case e.HelperFinished():
                self.active = self._main
            case _:
                self.active.fold(event)
                if self.active is not self._main and _from_the_user(event):
                    self._pass_up(event)

    def _pass_up(self, event: e.Event) -> None:
        """The main agent never sees the helper's results, so it hears of a decision in so many words."""
        known = len(self._main.kept)
        self._main.fold(event)
        if isinstance(event, e.RequestSettled):
            for kept in self._main.kept[known:]:
                self._main.say(kept.text, lasting=False)


def _from_the_user(event: e.Event) -> bool:
    if isinstance(event, e.ModelTold):
        return event.lasting or bool(event.topic)
    return isinstance(event, e.UserSaid | e.Request | e.RequestSettled | e.RequestWithdrawn | e.ModelChanged)


def _correction(request: e.Request, decision: c.Decision) -> str:
    if isinstance(request, e.QuestionAsked):
        answer = decision.text if isinstance(decision, c.Answer) else ""
        return (
            answer
            and f"Asked “{wording.shortened(request.question, _MOST_OF_A_CALL)}”, the user said: {answer}"
        )
    call = f"{request.tool} {wording.shortened(to_json(request.arguments), _MOST_OF_A_CALL)}"
    match decision:
        case c.Reject(reason=reason) if reason or request.tool != e.REVIEW:
            return f"The user rejected {call}. " + (
                f"Their reason: {reason}" if reason else "Do not redo it."
            )
        case c.Edit(arguments=arguments):
            return f"The user edited {call} into {wording.shortened(to_json(arguments), _MOST_OF_AN_EDIT)}"
        case c.Approve(only=dict(only)):
            left = (change.path for change in request.changes or () if only.get(change.path) is not True)
            return f"Of {call}, the user left out all or part of: {wording.names(left)}."
    return ""
