"""Requests in the form of Chat Completions, which nearly every server speaks."""

from collections.abc import Mapping, Sequence

from sayso.core.models.address import Address
from sayso.core.models.arrival import Arrival
from sayso.core.models.complaints import Complaint
from sayso.core.models.history import (
    Json,
    Part,
    Result,
    Turn,
    Words,
    plain,
    turns,
    wire_arguments,
    wire_id,
    wire_name,
)
from sayso.core.models.model import Call, Message, Reply
from sayso.core.models.stream import ChatAssembly
from sayso.core.settings import Profile

_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_REASONING_MISSING = r"reasoning_content.{0,80}(passed back|missing)|missing.{0,20}reasoning_content"


class ChatCompletions:
    def __init__(self, profile: Profile, address: Address) -> None:
        self.origin = f"{address.public} {profile.model}"
        self._options: Json = {
            "model": profile.model,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if profile.max_tokens:
            self._options["max_tokens"] = profile.max_tokens
        # These two demand their reasoning back with each round of calls, even one that they did not write.
        # Behind a gateway they are known only by their complaint.
        self._wants_signature = address.is_at("generativelanguage.googleapis.com")
        self._wants_reasoning = address.is_at("api.deepseek.com")

    def request(
        self, messages: Sequence[Message], functions: list[Json], pictures: Mapping[str, Part]
    ) -> Json:
        wire = [self._message(turn) for turn in turns(messages, pictures, text_results=True)]
        tools = [{"type": "function", "function": function} for function in functions]
        return self._options | ({"tools": tools} if tools else {}) | {"messages": wire}

    def assembly(self, arrival: Arrival) -> ChatAssembly:
        return ChatAssembly(arrival)

    def adapt(self, complaint: Complaint, request: Json) -> bool:
        options = self._options
        rounds = [message for message in request["messages"] if "tool_calls" in message]
        if "stream_options" in request and complaint.mentions("stream_options|include_usage"):
            options.pop("stream_options", None)
        elif "max_tokens" in request and complaint.mentions("max_completion_tokens"):
            options["max_completion_tokens"] = options.pop("max_tokens", request["max_tokens"])
        elif "reasoning_effort" not in request and complaint.mentions("reasoning_effort.*none"):
            options["reasoning_effort"] = "none"
        elif complaint.mentions(_REASONING_MISSING) and any(
            "reasoning_content" not in each for each in rounds
        ):
            self._wants_reasoning = True
        elif complaint.mentions("thought.signature") and any(
            "extra_content" not in each["tool_calls"][0] for each in rounds
        ):
            self._wants_signature = True
        else:
            return False
        return True

    def _message(self, turn: Turn) -> Json:
        match turn:
            case Words(role, parts):
                return {"role": role, "content": plain(parts) or [_part(part) for part in parts]}
            case Result(call_id, parts):
                return {"role": "tool", "tool_call_id": call_id, "content": plain(parts)}
        return self._assistant(turn)

    def _assistant(self, reply: Reply) -> Json:
        own = reply.origin == self.origin
        message: Json = {"role": "assistant", "content": reply.text if reply.text.strip() else None}
        if own:
            message |= reply.vendor
        if reply.calls:
            message["tool_calls"] = [_call(call) | (call.vendor if own else {}) for call in reply.calls]
            if self._wants_signature:
                message["tool_calls"][0].setdefault("extra_content", _UNSIGNED)
            if self._wants_reasoning:
                message.setdefault("reasoning_content", "")
        return message


def _part(part: Part) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": part.url}}


def _call(call: Call) -> Json:
    function = {"name": wire_name(call.tool), "arguments": wire_arguments(call.arguments)}
    return {"id": wire_id(call.id), "type": "function", "function": function}
