"""Requests in the form of the Responses API, without which OpenAI's newest models call no tools."""

from collections.abc import Iterator, Mapping, Sequence

from sayso.core.models.address import ROUTES, Address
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
from sayso.core.models.model import Message, Reply
from sayso.core.models.responses_stream import ResponsesAssembly
from sayso.core.settings import Profile

_STALE = r"invalid_encrypted_content|encrypted.content.{0,200}(verified|decrypted)|\brs_\w|of type .reasoning"
_OPTIONAL = {
    "include": r"(param|field|argument).{0,20}include|encrypted content is not supported",
    "reasoning": r"reasoning.summar|(param|field|argument).{0,20}reasoning",
}
"""Options that a model which does not reason refuses, and how it words that."""


class Responses:
    """The server stores nothing, so each request holds the conversation with its encrypted reasoning."""

    def __init__(self, profile: Profile, address: Address) -> None:
        self.origin = f"{address.public}{ROUTES['responses']} {profile.model}"
        self._profile = profile
        self._options: Json = {
            "model": profile.model,
            "stream": True,
            "store": False,
            "include": ["reasoning.encrypted_content"],
            "reasoning": {"summary": "auto"},
        }
        if profile.max_tokens:
            self._options["max_output_tokens"] = profile.max_tokens
        self._stale: set[str] = set()
        """The ids of reasoning that the server no longer takes, as when the key is another account's."""

    def request(
        self, messages: Sequence[Message], functions: list[Json], pictures: Mapping[str, Part]
    ) -> Json:
        items = [item for turn in turns(messages, pictures, text_results=False) for item in self._items(turn)]
        # Strict is the default here, and would make every optional argument a required one.
        tools = [{"type": "function", **function, "strict": False} for function in functions]
        return self._options | ({"tools": tools} if tools else {}) | {"input": items}

    def assembly(self, arrival: Arrival) -> ResponsesAssembly:
        return ResponsesAssembly(arrival, self._profile.max_tokens, self._profile.context_tokens)

    def adapt(self, complaint: Complaint, request: Json) -> bool:
        replayed = {item["id"] for item in request["input"] if item["type"] == "reasoning"}
        if replayed and complaint.mentions(_STALE):
            self._stale |= replayed
            return True
        for option, words in _OPTIONAL.items():
            if option in request and complaint.mentions(words):
                self._options.pop(option, None)
                return True
        return False

    def _items(self, turn: Turn) -> Iterator[Json]:
        match turn:
            case Words(role, parts):
                yield {"type": "message", "role": role, "content": _content(parts)}
            case Result(call_id, parts):
                yield {"type": "function_call_output", "call_id": call_id, "output": _content(parts)}
            case Reply():
                yield from self._output(turn)

    def _output(self, reply: Reply) -> Iterator[Json]:
        """The server checks by their ids that reasoning and what it led to come together, or not at all."""
        own = reply.origin == self.origin
        vendors = [reply.vendor, *(call.vendor for call in reply.calls)] if own else []
        thoughts = {item["id"] for vendor in vendors for item in vendor.get("reasoning", ())}
        replay = bool(thoughts) and thoughts.isdisjoint(self._stale)

        def led_up_to(item: Json, vendor: Json) -> list[Json]:
            if not replay:
                return [item]
            return [*vendor.get("reasoning", ()), item | ({"id": vendor["id"]} if vendor.get("id") else {})]

        if reply.text.strip():
            message: Json = {"type": "message", "role": "assistant", "content": reply.text}
            if own and reply.vendor.get("phase"):
                message["phase"] = reply.vendor["phase"]
            if replay and reply.vendor.get("id"):
                text = {"type": "output_text", "text": reply.text, "annotations": []}
                message |= {"status": "completed", "content": [text]}
            yield from led_up_to(message, reply.vendor)
        for call in reply.calls:
            function = {"name": wire_name(call.tool), "arguments": wire_arguments(call.arguments)}
            yield from led_up_to(
                {"type": "function_call", "call_id": wire_id(call.id), **function}, call.vendor
            )


def _content(parts: list[Part]) -> str | list[Json]:
    return plain(parts) or [
        {"type": "input_text", "text": part}
        if isinstance(part, str)
        else {"type": "input_image", "image_url": part.url, "detail": "auto"}
        for part in parts
    ]
