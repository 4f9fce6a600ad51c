"""The limits on what people, models and scripts hand to a task. `docs/limits.md` states them."""

from collections.abc import Collection
from typing import Any

from sayso.core import commands as c
from sayso.core.errors import CallError, SaysoError
from sayso.core.language import tr

LONGEST_MESSAGE = 1_000_000
LONGEST_REPLY = 4_000_000
"""Both in characters."""
LONGEST_LINE = 64_000_000
"""In bytes, of the JSON protocol or from an MCP client."""
DEEPEST_JSON = 100
MOST_PATHS = 250_000
DEEPEST_FOLDER = 200


def check_message(text: str) -> None:
    if len(text) > LONGEST_MESSAGE:
        message = tr("A message can hold {most:,} characters. Put this text in a file, and attach that.")
        raise SaysoError(message.format(most=LONGEST_MESSAGE))


def check_command(command: c.Command) -> None:
    match command:
        case c.Say(text=text) | c.Answer(text=text) | c.Reject(reason=str(text)):
            check_message(text)


def check_nesting(arguments: dict[str, Any]) -> None:
    level: list[Any] = [arguments]
    for _ in range(DEEPEST_JSON):
        held = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [value for values in held for value in values if isinstance(value, dict | list)]):
            return
    raise CallError(f"The arguments are nested more than {DEEPEST_JSON} levels deep.")


def check_count(paths: Collection[str]) -> None:
    if len(paths) > MOST_PATHS:
        raise CallError(
            f"Nothing was changed: one call can change {MOST_PATHS:,} files and folders. Do it in parts."
        )


def check_paths(paths: Collection[str]) -> None:
    """For those that one call would change."""
    check_count(paths)
    if any(path.count("/") >= DEEPEST_FOLDER for path in paths):
        raise CallError(f"Nothing was changed: a path lies more than {DEEPEST_FOLDER} levels deep.")
