"""One self-contained record for each approval, edit and rejection."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import takewhile

from sayso.core.base.values import to_json
from sayso.core.export.calls import APP, CallAuthor, author_of
from sayso.core.llm import wire_format
from sayso.core.llm.model import CallResult, Message, Reply, TextMessage
from sayso.core.llm.wire_format import Json, MessageTurn, ResultTurn, Turn
from sayso.core.store.log import TaskRecord, Timeline
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.agents import acting_as
from sayso.core.task.context import ModelContext, Projections
from sayso.core.task.state import TaskState
from sayso.core.task.wording import shortened

VERSION = 1
MAX_HISTORY = 60_000
"""The characters of history in one record. Without a limit, the export would grow quadratically."""
MAX_MESSAGE_SIZE = 12_000
_MAX_USER_NOTES = 20
_Exported = c.Approve | c.Edit | c.Reject


def decisions(task: TaskRecord, timeline: Timeline) -> Iterator[Json]:
    projections, authors = Projections(state := TaskState()), dict[str, CallAuthor]()
    text = next((event.text for _, event in timeline if isinstance(event, e.UserSaid)), task.title)
    for time, event in timeline:
        if isinstance(event, e.ModelReplied):
            with acting_as(event.agent):
                author = author_of(event.reply, task.setup, state)
            authors |= {call.id: author for call in event.reply.calls}
        elif isinstance(event, e.RequestSettled) and isinstance(event.decision, _Exported):
            card, author = state.requests[event.request_id], authors.get(event.call_id, APP)
            assert isinstance(card, e.ApprovalRequested)
            step = state.plan.step(card.step_id or "")
            yield {
                "version": VERSION,
                "task_id": task.task_id,
                "task": shortened(text, MAX_MESSAGE_SIZE),
                "time": datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds"),
                "proposed_by": "user" if state.progress_of(card.call_id).edited is not None else author.kind,
                "model": author.model,
                "helper": author.helper,
                "step": step.title if step else None,
                **_history_fields(projections.contexts.of(event.agent)),
                **_proposal_fields(card),
                **_decision_fields(event.decision),
            }
        projections.fold(event)


def _proposal_fields(card: e.ApprovalRequested) -> Json:
    changes = [
        {"path": change.path, "kind": change.kind, "from": change.source, "diff": change.diff}
        for change in card.changes or ()
    ]
    return {
        "call": _call(card.call_id, card.tool, to_json(card.arguments)),
        "changes": None if card.changes is None else changes,
        "warnings": [warning.text for warning in card.warnings],
    }


def _decision_fields(decision: _Exported) -> Json:
    return {
        "decision": decision.type,
        "edited_arguments": to_json(decision.arguments) if isinstance(decision, c.Edit) else None,
        "reason": decision.reason if isinstance(decision, c.Reject) else None,
        "only": decision.only if isinstance(decision, c.Approve) else None,
    }


def _history_fields(context: ModelContext) -> Json:
    """What the model had read before the call: the first messages, and the latest whole exchanges.

    Of the messages between those, only the user's own words and corrections are kept.
    """
    messages = context.messages
    end = _before_open_calls(messages)
    opening = sum(1 for _ in takewhile(lambda message: isinstance(message, TextMessage), messages))
    start, size = end, 0
    for index in reversed(range(opening, end)):
        if (size := size + _size(messages[index])) > MAX_HISTORY:
            break
        if isinstance(messages[index], Reply):
            start = index
    user_notes = [kept.text for kept in context.kept if opening <= kept.after < start][-_MAX_USER_NOTES:]
    recap = [TextMessage("user", "\n\n".join(user_notes))] if user_notes else []
    chosen = [*messages[:opening], *recap, *messages[start:end]]
    wire_turns = wire_format.turns([*map(_shortened_message, chosen)], {}, text_results=True)
    return {"messages": [*map(_message, wire_turns)], "messages_left_out": start - opening}


def _before_open_calls(messages: Sequence[Message]) -> int:
    """How many messages precede the reply whose calls are being decided. All, if there is none."""
    answered = set[str]()
    for index in reversed(range(len(messages))):
        if isinstance(message := messages[index], CallResult):
            answered.add(message.call_id)
        elif isinstance(message, Reply):
            return len(messages) if answered.issuperset(call.id for call in message.calls) else index
    return len(messages)


def _message(turn: Turn) -> Json:
    """Leaves out provider-specific fields, so that the record suits any provider."""
    match turn:
        case MessageTurn(role, parts):
            return {"role": role, "content": wire_format.plain(parts)}
        case ResultTurn(call_id, parts):
            return {"role": "tool", "tool_call_id": call_id, "content": wire_format.plain(parts)}
    calls = [_call(call.id, call.tool, wire_format.wire_arguments(call.arguments)) for call in turn.calls]
    return {"role": "assistant", "content": turn.text or None} | ({"tool_calls": calls} if calls else {})


def _call(call_id: str, tool: str, arguments: str) -> Json:
    return {
        "id": wire_format.wire_id(call_id),
        "type": "function",
        "function": {"name": wire_format.wire_name(tool), "arguments": arguments},
    }


def _shortened_message(message: Message) -> Message:
    """A reply is never shortened, since that would break the JSON of its calls."""
    match message:
        case TextMessage(role, text):
            return TextMessage(role, shortened(text, MAX_MESSAGE_SIZE))
        case CallResult(call_id, text):
            return CallResult(call_id, shortened(text, MAX_MESSAGE_SIZE))
    return message


def _size(message: Message) -> int:
    if isinstance(message, Reply):
        return len(message.text) + sum(len(call.arguments) + 100 for call in message.calls)
    return min(len(message.text), MAX_MESSAGE_SIZE) + 50
