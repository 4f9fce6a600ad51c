"""The base of every immutable value that is stored or sent, and its JSON form."""

import json
import secrets
from functools import cache

from pydantic import BaseModel, ConfigDict, ValidationError

_LONG_JSON_BYTES = 100_000


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True, defer_build=True)


class BulkValue(Value):
    """Base for values that are created in bulk, such as the entries of a change set."""

    def model_post_init(self, context: object, /) -> None:
        """Empty on purpose: other threads, such as the window's, can only run when pydantic calls Python."""


def to_json(data: object) -> str:
    """One line of JSON that is valid UTF-8.

    A file name in a foreign encoding holds lone surrogates, which become escapes and so survive the trip.
    A large `Value` is best given as it is: `model_dump` would hold up every other thread until it was done.
    """
    return json.dumps(data, ensure_ascii=False, default=_fields).encode(errors="backslashreplace").decode()


def from_json(text: bytes) -> object:
    """The hook does nothing, but calling it lets other threads run during a long parse."""
    return json.loads(text, object_hook=(lambda fields: fields) if len(text) > _LONG_JSON_BYTES else None)


def to_json_line(data: object) -> str:
    """Also escapes the characters that end a line for some readers, though not in JSON."""
    return to_json(data).translate({n: f"\\u{n:04x}" for n in (0x85, 0x2028, 0x2029)})


def new_id() -> str:
    return secrets.token_hex(6)


def describe_invalid(error: ValidationError) -> str:
    """What was wrong, field by field, for a person or a model to read."""
    plainer = {"tuple_type": "Input should be a list"}
    described = (
        (
            ".".join(map(str, fault["loc"])),
            plainer.get(fault["type"], fault["msg"]).removeprefix("Value error, "),
        )
        for fault in error.errors()
    )
    return "; ".join(f"{field}: {message}" if field else message for field, message in described)


def _fields(value: object) -> dict[str, object]:
    if not isinstance(value, Value):
        raise TypeError(f"{type(value).__name__} has no JSON form")
    return {key: getattr(value, name) for name, key in _keys(type(value))}


@cache
def _keys(kind: type[Value]) -> list[tuple[str, str]]:
    return [(name, field.serialization_alias or name) for name, field in kind.model_fields.items()]
