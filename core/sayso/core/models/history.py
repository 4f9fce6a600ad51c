"""A conversation and its tools, written so that the strictest Chat Completions server accepts them."""

import json
import re
import zlib
from collections.abc import Sequence
from typing import Any

from sayso.core.models.model import Call, CallResult, Message, Reply, Said, ToolSpec
from sayso.core.models.schema import simplify

Json = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def encode(body: Json) -> bytes:
    """Servers refuse lone surrogates, even escaped, so each becomes a replacement character."""
    text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()


def wire_name(tool: str) -> str:
    """The name itself if servers allow it, or else one that they do and that stays distinct."""
    allowed = re.sub(r"[^A-Za-z0-9_-]", "_", tool)
    if allowed == tool and 0 < len(tool) <= 64:
        return tool
    return f"{allowed[:55]}_{zlib.crc32(tool.encode(errors='surrogatepass')):08x}"


def wire_tool(tool: ToolSpec) -> Json:
    function = {
        "name": wire_name(tool.name),
        "description": tool.description,
        "parameters": simplify(tool.parameters),
    }
    return {"type": "function", "function": function}


def wire_messages(messages: Sequence[Message], origin: str) -> list[Json]:
    """Many chat templates allow one system message, at the top, and no two turns of a kind in a row."""
    wire: list[Json] = []
    for message in messages:
        last = wire[-1]["role"] if wire else None
        match message:
            case Said(role, text) if text.strip():
                role = role if last in (None, "system") else "user"
                if role == last:
                    wire[-1]["content"] += "\n\n" + text
                else:
                    wire.append({"role": role, "content": text})
            case Reply() if message.calls or message.text.strip():
                wire.append(_assistant(message, origin))
            case CallResult(call_id, text):
                content = text if text.strip() else "(no output)"
                wire.append({"role": "tool", "tool_call_id": call_id, "content": content})
    return wire


def _assistant(reply: Reply, origin: str) -> Json:
    own = reply.origin == origin
    message: Json = {"role": "assistant", "content": reply.text if reply.text.strip() else None}
    if own:
        message |= reply.vendor
    if reply.calls:
        message["tool_calls"] = [_call(call) | (call.vendor if own else {}) for call in reply.calls]
        # These two demand their reasoning back with each round of calls, even one that they did not write.
        if "//generativelanguage.googleapis.com" in origin:
            message["tool_calls"][0].setdefault("extra_content", _UNSIGNED)
        if "//api.deepseek.com" in origin:
            message.setdefault("reasoning_content", "")
    return message


def _call(call: Call) -> Json:
    function = {"name": wire_name(call.tool), "arguments": _arguments(call.arguments)}
    return {"id": call.id, "type": "function", "function": function}


def _arguments(written: str) -> str:
    """Anything but a JSON object would fail this request and every later one."""
    try:
        parsed = json.loads(written)
        return json.dumps(parsed, ensure_ascii=False, allow_nan=False) if isinstance(parsed, dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
