"""Puts a reply together from the events of the Responses API."""

from collections import defaultdict
from typing import Any

from pydantic import AliasPath, Field

from sayso.core.models.arrival import Arrival, Asked, Ending, Tokens, is_whole
from sayso.core.models.complaints import Complaint, Refused
from sayso.core.models.history import Json
from sayso.core.models.model import Fragment, Reply
from sayso.core.values import Value

_PARAGRAPH = "\n\n"


class _Text(Value):
    type: str | None = None
    text: str | None = None
    refusal: str | None = None


class _Item(Value):
    type: str
    id: str | None = None
    status: str | None = None
    phase: str | None = None
    content: list[_Text] | None = None
    summary: list[_Text] | None = None
    encrypted_content: str | None = None
    name: str | None = None
    arguments: str | None = None

    def words(self) -> str:
        return _PARAGRAPH.join(part.text or part.refusal or "" for part in self.content or self.summary or ())

    def replayable(self) -> list[Json]:
        """Without its content, reasoning would have to be looked up, and none is stored."""
        if not (self.id and (self.encrypted_content or self.content)):
            return []
        held = self.model_dump(include={"summary", "content", "encrypted_content"}, exclude_none=True)
        return [{"type": "reasoning", "id": self.id, "summary": []} | {k: v for k, v in held.items() if v}]


class _Response(Value):
    status: str | None = None
    output: list[_Item] | None = None
    usage: Tokens | None = None
    error: Any = None
    reason: str | None = Field(None, validation_alias=AliasPath("incomplete_details", "reason"))


class ResponsesAssembly:
    """Calls are taken from finished items, and only once the server has called the whole complete."""

    def __init__(self, arrival: Arrival, max_tokens: int | None, context_tokens: int | None) -> None:
        self._arrival, self._max_tokens, self._context_tokens = arrival, max_tokens, context_tokens
        self._items: list[_Item] = []
        self._arguments: defaultdict[str, list[str]] = defaultdict(list)
        self._calls_begun = 0
        self._spoke = self._thought = False
        self._tokens = Tokens()
        self._ending: Ending = "broken"

    def add(self, event: object) -> None:
        match event:
            case {"type": "response.output_text.delta" | "response.refusal.delta", "delta": str(text)} if (
                text
            ):
                self._spoke = True
                self._arrival.say(text)
            case {
                "type": "response.reasoning_summary_text.delta" | "response.reasoning_text.delta",
                "delta": str(text),
            } if text:
                self._thought = True
                self._arrival.think(text)
            case {"type": "response.function_call_arguments.delta", "delta": str(text), **rest}:
                self._arguments[str(rest.get("item_id"))].append(text)
                self._arrival.show(Fragment("call", text))
            case {"type": "response.reasoning_summary_part.added"} if self._thought:
                self._arrival.think(_PARAGRAPH)
            case {"type": "response.output_item.added", "item": {"type": "message"}} if self._spoke:
                self._arrival.say(_PARAGRAPH)
            case {"type": "response.output_item.added", "item": {"type": "function_call"}}:
                self._calls_begun += 1
            case {"type": "response.output_item.done", "item": item}:
                self._items.append(_Item.model_validate(item))
            case {
                "type": "response.completed" | "response.incomplete" | "response.failed" as kind,
                "response": response,
                **rest,
            }:
                self._end(_Response.model_validate(response), kind.removeprefix("response."))
                # Only llama.cpp adds timings, and it calls a reply complete even when that ran out of room.
                if "timings" in rest and self._ending == "whole" and self._ran_out():
                    self._ending = "cut"
            case {"type": "error"}:
                raise Refused(Complaint(200, event))
            case {"output": list(), "status": str(status)}:  # from a server that does not stream
                self._end(_Response.model_validate(event), status)

    def reply(self) -> Reply:
        vendor: Json = {}
        calls: list[Asked] = []
        thoughts: list[Json] = []
        for item in self._items:
            if item.type == "reasoning":
                thoughts += item.replayable()
            elif item.type == "message":
                earlier = vendor.get("reasoning", [])
                vendor, thoughts = {"id": item.id, "phase": item.phase, "reasoning": earlier + thoughts}, []
            elif item.type == "function_call":
                arguments = item.arguments or "".join(self._arguments[str(item.id)])
                calls.append((item.name or "", arguments, {"id": item.id, "reasoning": thoughts}))
                thoughts = []
        if not self._thought and (thought := self._words("reasoning")):
            self._arrival.think(thought)
        if not self._spoke:
            self._arrival.say(self._words("message"))
        ending = "broken" if self._ending == "whole" and len(calls) < self._calls_begun else self._ending
        return self._arrival.reply(ending, calls, self._tokens, vendor)

    def _end(self, response: _Response, status: str) -> None:
        statuses = {status, response.status or status}
        if "failed" in statuses or response.error:
            raise Refused(Complaint(200, response.error))
        self._tokens = response.usage or self._tokens
        # Some servers list the items only as each is done, and others only here.
        self._items = max(self._items, response.output or [], key=len)
        if "incomplete" in statuses or any(item.status == "incomplete" for item in self._items):
            self._ending = "filtered" if response.reason == "content_filter" else "cut"
        else:
            self._ending = "whole" if statuses == {"completed"} else "broken"

    def _ran_out(self) -> bool:
        read, written = self._tokens.read or 0, self._tokens.written or 0
        last = self._items[-1] if self._items else None
        mid_call = last is not None and last.type == "function_call" and not is_whole(last.arguments or "")
        return mid_call or written == self._max_tokens or read + written == self._context_tokens

    def _words(self, kind: str) -> str:
        return _PARAGRAPH.join(item.words() for item in self._items if item.type == kind).strip()
