"""Drafts a memory from a rejection or an edit, for the user to improve."""

from typing import Any

from sayso.core.base.language import tr
from sayso.core.diff.lines import likeness, shared_start
from sayso.core.task.commands import Decision, Edit, Reject
from sayso.core.task.events import ApprovalRequested
from sayso.core.task.wording import opening
from sayso.core.workspace.line_diff import blocks

_MAX_QUOTE_LENGTH = 160
_QUOTE_CONTEXT = 30
_MAX_COMPARED = 100_000


def lesson(card: ApprovalRequested, decision: Decision) -> str | None:
    """None if the decision corrects nothing, or only one script. Empty if it has no short description."""
    match decision:
        case _ if card.tool == "remember":
            return None
        case Reject(reason=str(reason)) if reason.strip():
            return reason.strip()
        case Edit(arguments=edited) if edited != card.arguments and "code" not in edited:
            return _difference(card.arguments, edited)
    return None


def _difference(proposed: dict[str, Any], edited: dict[str, Any]) -> str:
    """An edited file's arguments include unchanged context lines, which must not count as additions."""
    widened = any(proposed.get(name) != edited.get(name) for name in ("old_str", "mode"))
    for name, before in proposed.items():
        after = edited.get(name)
        comparable = name != "old_str" and not (name == "command" and "path" in proposed)
        if comparable and isinstance(before, str) and isinstance(after, str):
            old, new = _lines(before), _lines(after)
            for block in blocks(old, new):
                removed, added = [old[index] for index in block.old], [new[index] for index in block.new]
                if removed or not widened:
                    return _describe_edit(removed, added)
    return ""


def _describe_edit(removed: list[str], added: list[str]) -> str:
    if not removed:
        return tr("Include “{new}”.").format(new=_quote(added[0]))
    if not added:
        return tr("Leave out “{old}”.").format(old=_quote(removed[0]))
    old, new = removed[0], max(added, key=lambda line: likeness(removed[0], line))
    is_long = max(len(old), len(new)) > _MAX_QUOTE_LENGTH
    start = max(shared_start(old, new) - _QUOTE_CONTEXT, 0) if is_long else 0
    return tr("Use “{new}” rather than “{old}”.").format(new=_quote(new, start), old=_quote(old, start))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text[:_MAX_COMPARED].splitlines() if line.strip()]


def _quote(line: str, start: int = 0) -> str:
    return ("…" if start else "") + opening(line[start:], _MAX_QUOTE_LENGTH)
