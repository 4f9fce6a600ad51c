"""Puts a reply together from Chat Completions chunks, in all the shapes that servers give them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import AliasChoices, Field

from sayso.core.models.arrival import Arrival, Ending, Tokens, is_whole
from sayso.core.models.model import Fragment, Reply
from sayso.core.values import Value

_ENDINGS: dict[Ending, str] = {
    "broken": "^$|error|abort|cancel|malformed|insufficient_system_resource",
    "filtered": "content_filter|sensitive|safety|recitation|refusal",
    "cut": "length|max_tokens|context_window",
}


class _Function(Value):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallPiece(Value):
    index: int | None = None
    id: str | int | None = None
    function: _Function | None = None
    extra_content: Any = None


class _Delta(Value):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[dict[str, Any]] | None = None
    extra_content: Any = None
    tool_calls: list[_CallPiece] | None = None


class _Choice(Value):
    delta: _Delta | None = Field(None, validation_alias=AliasChoices("delta", "message"))
    """A server that ignores `stream` sends one whole `message`."""
    finish_reason: str | None = None


class _Chunk(Value):
    choices: list[_Choice] | None = None
    usage: Tokens | None = None


@dataclass
class _OpenCall:
    index: int | None
    server_id: str | int | None
    tool: str = ""
    arguments: list[str] = field(default_factory=list)
    vendor: dict[str, Any] = field(default_factory=dict)


class ChatAssembly:
    def __init__(self, arrival: Arrival) -> None:
        self._arrival = arrival
        self._calls: list[_OpenCall] = []
        self._reasoning_field = ""
        self._vendor: dict[str, Any] = {}
        self._tokens = Tokens()
        self._finish = ""

    def add(self, event: object) -> None:
        chunk = _Chunk.model_validate(event)
        self._tokens = chunk.usage or self._tokens
        for choice in chunk.choices or ():
            self._finish = choice.finish_reason or self._finish
            if choice.delta:
                self._add_delta(choice.delta)

    def reply(self) -> Reply:
        calls = [(call.tool, "".join(call.arguments), call.vendor) for call in self._calls]
        reply = self._arrival.reply(_ending(self._finish), calls, self._tokens, self._vendor)
        if not self._reasoning_field:
            return reply
        thought = {self._reasoning_field: self._arrival.written("reasoning")}
        return reply.model_copy(update={"vendor": reply.vendor | thought})

    def _add_delta(self, delta: _Delta) -> None:
        if delta.reasoning_content is not None:
            self._reasoning_field = "reasoning_content"
        elif delta.reasoning:
            self._reasoning_field = "reasoning"
        if thought := delta.reasoning_content or delta.reasoning:
            self._arrival.think(thought)
        for detail in delta.reasoning_details or ():
            self._add_detail(detail)
        if delta.extra_content:
            self._vendor["extra_content"] = delta.extra_content
        if text := delta.content or delta.refusal:
            self._arrival.say(text)
        for piece in delta.tool_calls or ():
            self._add_call_piece(piece)

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """OpenRouter streams a block of reasoning in pieces, signs the last, and wants it back whole."""
        details = self._vendor.setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        if not last or "data" in detail or any(last.get(key) != detail.get(key) for key in ("type", "index")):
            details.append(detail)
            return
        for key, value in detail.items():
            if value:
                last[key] = f"{last.get(key) or ''}{value}" if key in ("text", "summary") else value

    def _add_call_piece(self, piece: _CallPiece) -> None:
        function = piece.function or _Function()
        tool, arguments = function.name or "", function.arguments or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        if not (tool or arguments or piece.id or piece.extra_content):
            return
        call = self._continued(piece, tool, arguments)
        if call is None:
            self._calls.append(call := _OpenCall(piece.index, piece.id))
        call.tool = call.tool or tool
        if piece.extra_content:
            call.vendor["extra_content"] = piece.extra_content
        if arguments:
            call.arguments.append(arguments)
            self._arrival.show(Fragment("call", arguments))

    def _continued(self, piece: _CallPiece, tool: str, arguments: str) -> _OpenCall | None:
        """The call that this piece belongs to, or None if it opens one."""
        for call in reversed(self._calls):
            same_id = not (piece.id and call.server_id) or piece.id == call.server_id
            if same_id and piece.index in (None, call.index):
                break
        else:
            return None
        # Where neither ids nor indexes tell calls apart, only a name does, and some servers repeat that too.
        if tool and call.tool:
            starts_again = arguments.startswith("{") or not (arguments or piece.id)
            if tool != call.tool or (starts_again and is_whole("".join(call.arguments))):
                return None
        return call


def _ending(finish_reason: str) -> Ending:
    """Servers have many words for a good end, so it is the bad ones that are listed."""
    return next(
        (ending for ending, words in _ENDINGS.items() if re.search(words, finish_reason.lower())), "whole"
    )
