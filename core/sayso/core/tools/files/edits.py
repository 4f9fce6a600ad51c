"""Edits to text that change only their own bytes, whatever the file's encoding and line endings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from sayso.core.base.errors import CallError
from sayso.core.documents.near_misses import missing_text_advice
from sayso.core.workspace.line_diff import blocks
from sayso.core.workspace.text import MAX_TEXT_BYTES, Text, split_lines

_NEWLINE = re.compile(r"\r\n?|\n")
_ANY_NEWLINE = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


def plain(text: str) -> str:
    """The text with `\\n` for every line ending, which is what models and editors expect."""
    return _NEWLINE.sub("\n", text)


def in_turn(pairs: Sequence[tuple[str, str]], edit: Callable[[str, str], None]) -> None:
    """Each edit works on the result of the one before. If one fails, the error says which."""
    for number, (old, new) in enumerate(pairs, 1):
        try:
            edit(old, new)
        except CallError as error:
            if len(pairs) == 1:
                raise
            raise CallError(f"No edit was made, because of edit {number}: {error}") from error


def replaced_in_turn(file: Text, pairs: Sequence[tuple[str, str]], *, everywhere: bool) -> str:
    def edit(old: str, new: str) -> None:
        nonlocal file
        file = replace(file, text=replaced(file, old, new, everywhere=everywhere))

    in_turn(pairs, edit)
    return file.text


def replaced(file: Text, old: str, new: str, *, everywhere: bool = False) -> str:
    if not old:
        raise CallError("old_str is empty. To add text, use insert, or file_saver with mode a.")
    pattern = re.compile(_ANY_NEWLINE.join(map(re.escape, _NEWLINE.split(old))))
    if (match := pattern.search(file.text)) is None:
        advice = (
            missing_text_advice(old, file.text) or "View the file, and copy the text with its exact spacing."
        )
        raise CallError(f"old_str is not in the file. {advice}")
    if everywhere:
        if len(file.text) + len(pattern.findall(file.text)) * (len(new) - len(old)) > MAX_TEXT_BYTES:
            raise CallError(f"The file would grow past {MAX_TEXT_BYTES:,} bytes.")
        replacement = cache(partial(_with_line_endings, new=new, newline=file.newline))
        return pattern.sub(lambda found: replacement(found[0]), file.text)
    if second := pattern.search(file.text, match.start() + 1):
        first_line = len(_NEWLINE.findall(file.text, 0, match.start())) + 1
        second_line = len(_NEWLINE.findall(file.text, 0, second.start())) + 1
        raise CallError(
            f"old_str occurs more than once, first at lines {first_line} and {second_line}."
            " Include more of the text around it, or set replace_all."
        )
    return (
        file.text[: match.start()]
        + _with_line_endings(match[0], new, file.newline)
        + file.text[match.end() :]
    )


def inserted(file: Text, after_line: int, new: str) -> str:
    lines = split_lines(file.text)
    if not 0 <= after_line <= len(lines):
        raise CallError(f"insert_line must be from 0 to {len(lines)}.")
    head, tail = "".join(lines[:after_line]), "".join(lines[after_line:])
    new = plain(new)
    if head and head[-1] not in "\r\n":
        new = "\n" + new
    elif (head or tail) and not new.endswith("\n"):
        new += "\n"
    return head + new.replace("\n", file.newline) + tail


def appended(file: Text, new: str) -> str:
    return file.text + (new if "\r" in new else new.replace("\n", file.newline))


def rewritten(file: Text, new: str) -> str:
    """Replaces the whole text. It takes the file's line endings, unless it contains a carriage return."""
    return new if "\r" in new else _with_line_endings(file.text, new, file.newline)


def arguments_for(tool: str, arguments: dict[str, Any], before: str, after: str) -> dict[str, Any]:
    """The same call, changed so that it turns the text `before` into `after`. Both are `plain`."""
    if tool == "file_saver":
        return {"file_path": arguments["file_path"], "content": after}
    path = arguments["path"]
    if arguments["command"] == "create":
        return {"command": "create", "path": path, "file_text": after}
    if not before:
        return {"command": "insert", "path": path, "insert_line": 0, "new_str": after}
    old, new = split_lines(before), split_lines(after)
    differing = blocks(old, new)
    head, tail = (differing[0].old.start, len(old) - differing[-1].old.stop) if differing else (0, 0)
    margin = 1
    while True:  # widen the changed lines until they occur only once
        start, end = max(head - margin, 0), max(tail - margin, 0)
        old_str = "".join(old[start : len(old) - end])
        if before.find(old_str) == before.rfind(old_str):
            new_str = "".join(new[start : len(new) - end])
            return {"command": "str_replace", "path": path, "old_str": old_str, "new_str": new_str}
        margin *= 2


def _with_line_endings(old: str, new: str, newline: str) -> str:
    """`new`, in which each line that is also in `old` keeps its ending, and the others get `newline`."""
    if "\r" not in old and newline == "\n":
        return plain(new)
    lines, wanted = split_lines(old), split_lines(plain(new))
    for block in reversed(blocks([plain(line) for line in lines], wanted)):
        lines[block.old.start : block.old.stop] = [wanted[n].replace("\n", newline) for n in block.new]
    return "".join(lines)
