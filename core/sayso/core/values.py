"""The base of every immutable value that is stored or sent, and its JSON form."""

import json
import secrets

from pydantic import BaseModel, ConfigDict, ValidationError


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True, defer_build=True)


def to_json(data: object) -> str:
    """One line of JSON that is valid UTF-8.

    A file name in a foreign encoding holds lone surrogates, which become escapes and so survive the trip.
    """
    return json.dumps(data, ensure_ascii=False).encode(errors="backslashreplace").decode()


def new_id() -> str:
    return secrets.token_hex(6)


def faults(error: ValidationError) -> str:
    """What was wrong, field by field, for a person or a model to read."""
    described = (
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()
    )
    return "; ".join(f"{field}: {message}" if field else message for field, message in described)
