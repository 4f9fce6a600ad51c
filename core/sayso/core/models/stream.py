"""Puts a reply together from Chat Completions chunks, in all the shapes that servers give them."""

import json
import secrets
import string
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import AliasChoices, Field

from sayso.core.language import tr
from sayso.core.models.model import Call, Fragment, ModelError, Reply, Usage
from sayso.core.models.tags import TagSplitter, leaked_calls, split_unopened_thought
from sayso.core.values import Value

_CUT = ("length", "max_tokens", "model_length")
_FILTERED = ("content_filter", "sensitive")
_BROKEN = ("", "error", "abort", "network_error", "insufficient_system_resource")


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


class _Tokens(Value):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Chunk(Value):
    choices: list[_Choice] | None = None
    usage: _Tokens | None = None


@dataclass
class _OpenCall:
    index: int | None
    server_id: str | int | None
    tool: str = ""
    arguments: list[str] = field(default_factory=list)
    vendor: dict[str, Any] = field(default_factory=dict)

    def is_whole(self) -> bool:
        try:
            json.loads("".join(self.arguments))
        except (ValueError, RecursionError):
            return False
        return True


class Assembly:
    """`tools` maps the names that the server was given to Sayso's own."""

    def __init__(self, origin: str, tools: Mapping[str, str], on_fragment: Callable[[Fragment], None]):
        self._origin, self._tools, self._on_fragment = origin, tools, on_fragment
        self._splitter = TagSplitter(expect_calls=bool(tools))
        self._written: dict[str, list[str]] = {"text": [], "reasoning": [], "call": []}
        self._calls: list[_OpenCall] = []
        self._reasoning_field = ""
        self._vendor: dict[str, Any] = {}
        self._tokens = _Tokens()
        self._finish = ""
        self._first = self._last = 0.0

    def add(self, chunk: Chunk) -> None:
        self._tokens = chunk.usage or self._tokens
        for choice in chunk.choices or ():
            self._finish = choice.finish_reason or self._finish
            if choice.delta:
                self._add_delta(choice.delta)

    def reply(self) -> Reply:
        """Raises `ModelError` unless the server said that the reply is over."""
        finish = self._finish.lower()
        if finish in _BROKEN:
            raise ModelError(tr("The model’s reply broke off before its end. Try again."), passing=True)
        if finish in _FILTERED:
            raise ModelError(
                tr("The provider’s content filter stopped the reply. Reword the task, or use another model.")
            )
        self._write(*self._splitter.flush())
        text, reasoning, tagged = (_join(self._written[kind]) for kind in ("text", "reasoning", "call"))
        vendor = self._vendor | ({self._reasoning_field: reasoning} if self._reasoning_field else {})
        if not reasoning:
            reasoning, text = split_unopened_thought(text)
        calls = [self._call(call.tool, _join(call.arguments), call.vendor) for call in self._calls]
        leaked, around = leaked_calls(tagged)
        calls = calls or [self._call(tool, arguments, {}) for tool, arguments in leaked]
        return Reply(
            text=(text + around).rstrip(),
            reasoning=reasoning.strip(),
            calls=() if finish in _CUT else tuple(calls),
            cut=finish in _CUT,
            usage=Usage(
                input_tokens=self._tokens.prompt_tokens or 0,
                output_tokens=self._tokens.completion_tokens or 0,
                seconds=self._last - self._first,
            ),
            origin=self._origin,
            vendor=vendor,
        )

    def _add_delta(self, delta: _Delta) -> None:
        if delta.reasoning_content is not None:
            self._reasoning_field = "reasoning_content"
        elif delta.reasoning:
            self._reasoning_field = "reasoning"
        if thought := delta.reasoning_content or delta.reasoning:
            self._write(Fragment("reasoning", thought))
        for detail in delta.reasoning_details or ():
            self._add_detail(detail)
        if delta.extra_content:
            self._vendor["extra_content"] = delta.extra_content
        if text := delta.content or delta.refusal:
            self._write(*self._splitter.feed(text))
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
            self._show(Fragment("call", arguments))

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
            if tool != call.tool or (starts_again and call.is_whole()):
                return None
        return call

    def _call(self, tool: str, arguments: str, vendor: dict[str, Any]) -> Call:
        # Nine letters and digits are the only form that Mistral accepts.
        made = "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))
        return Call(
            id=made, tool=self._tools.get(tool, tool), arguments=arguments.strip() or "{}", vendor=vendor
        )

    def _write(self, *fragments: Fragment) -> None:
        for fragment in fragments:
            self._written[fragment.kind].append(fragment.text)
            self._show(fragment)

    def _show(self, fragment: Fragment) -> None:
        self._last = time.perf_counter()
        self._first = self._first or self._last
        self._on_fragment(fragment)


def _join(pieces: list[str]) -> str:
    """Also rejoins a surrogate pair that a server split between two chunks."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
