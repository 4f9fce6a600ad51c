"""Describes changes to the model, and shortens and fences the text that it is sent."""

import re
from collections.abc import Iterable

from sayso.core.workspace.changes import ChangeSet
from sayso.core.workspace.listing import Change, outline

_MAX_NAMES = 30
_TAG = re.compile(r"<(?=[\s/]*(?:untrusted|sayso))", re.IGNORECASE)
_VERBS = {"add": "added", "modify": "modified", "delete": "deleted", "move": "moved"}


def names(items: Iterable[str]) -> str:
    listed = list(items)
    more = f" and {len(listed) - _MAX_NAMES} more" if len(listed) > _MAX_NAMES else ""
    return ", ".join(listed[:_MAX_NAMES]) + more


def changed(change_set: ChangeSet) -> str:
    return names(map(_change, outline(change_set)))


def _change(change: Change) -> str:
    if change.group == "git":
        return "changed git's own records"
    if change.group:
        return f"{_VERBS[change.kind]} {change.path}/ ({change.files:,} files)"
    verb = "touched" if change.touch else _VERBS[change.kind]
    return f"{verb} {f'{change.source} to ' if change.source else ''}{change.path}"


def left_out(proposed: ChangeSet, kept: ChangeSet) -> str:
    """Tells the model which changes the user deselected. Empty if there are none."""
    dropped = proposed.having(delta for delta in proposed.deltas if delta.path not in kept.by_path)
    partial = [delta.path for delta in kept.deltas if delta != proposed.by_path[delta.path]]
    lines = []
    if dropped:
        lines.append(f"The user left these changes out, so they did not happen: {changed(dropped)}.")
    if partial:
        lines.append(f"The user took only some of the hunks in: {names(partial)}. View before editing again.")
    return "\n".join([*lines, "Do not redo what was left out unless asked."]) if lines else ""


def rejection(reason: str | None, *, acted: bool) -> str:
    ran = "It had run, but the user rejected its changes to files"
    what = ran if acted else "The user rejected this call"
    why = f"Their reason: {reason}" if reason else "They gave no reason. Ask if it is not clear why."
    return f"{what}, so no file changed. {why}"


def from_app(text: str) -> str:
    return f"<sayso>{text}</sayso>"


def inert(text: str) -> str:
    """Text that can neither open nor close one of the app's tags."""
    return _TAG.sub("‹", text)


def untrusted(text: str) -> str:
    """Fence off text from the web, so that it can pass neither for the user's nor for the app's."""
    return f"<untrusted>\n{inert(text)}\n</untrusted>"


def shortened(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[... {len(text) - most:,} characters left out ...]\n{text[-most // 2 :]}"


def opening(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def only_cells_kept(path: str) -> str:
    return (
        f"Your save damaged {path}, so the user kept only its changes to cells. Anything else that you did to"
        " it is gone. Use edit_workbook from now on."
    )


def as_markdown(text: str) -> str:
    """One line that Markdown shows as it is."""
    return re.sub(r"[\\`*_\[\]<>#|]", r"\\\g<0>", " ".join(text.split()))
