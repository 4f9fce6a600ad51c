"""Lists a change set as files added, modified, deleted or moved, and takes the user's selection of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from pydantic import Field

from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.base.values import BulkValue
from sayso.core.workspace import line_diff
from sayso.core.workspace.changes import ChangeSet, Delta, Entry, folders_above, is_file, is_folder, same
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.repository import git_folder, in_git_store
from sayso.core.workspace.text import MAX_TEXT_BYTES, Text, split_lines
from sayso.core.workspace.units import leave_out, units_of

ChosenParts = Mapping[str, bool | Sequence[int]]
"""For each path to take: True for all of it, or the indexes of its hunks."""

_Kind = Literal["add", "modify", "delete", "move"]

_DIFF_BUDGET = 64_000_000
"""Bytes read for the diffs of one listing. Later files are listed without theirs."""


class Change(BulkValue):
    path: str
    kind: _Kind
    source: str | None = Field(default=None, alias="from")
    diff: str | None = None
    added: int = 0
    removed: int = 0
    """Lines, where there is a diff."""
    before: Entry | None = None
    after: Entry | None = None
    group: Literal["git", "ignored"] | None = None
    """Set if this stands for all the changes in a folder: git's records, or an ignored folder."""
    files: int = 0
    """How many changes a group stands for."""
    summary: str = ""
    """What a group's changes come to, in the user's words."""
    touch: bool = False
    """Only the file's time changes."""
    unit: str | None = None
    """The same for changes that can only be taken together."""
    twin: str | None = None
    """For a deleted file, one with the same contents that stays."""


def read_text(entry: Entry | None, contents: Contents) -> Text | None:
    """One side of a change as text: empty if nothing is there, None if it cannot be shown as text."""
    if entry is None:
        return Text("")
    if entry.kind != "file" or entry.size > MAX_TEXT_BYTES or not contents.has(entry):
        return None
    return Text.decode(contents.read(entry))


def list_changes(change_set: ChangeSet, contents: Contents) -> tuple[Change, ...]:
    """The listing, with diffs. Blocks on the disk."""
    changes, budget = [], _DIFF_BUDGET
    for change in outline(change_set):
        size = sum(entry.size for entry in (change.before, change.after) if entry)
        if not (change.kind == "move" or change.group or change.touch) and size <= budget:
            budget -= size
            change = _with_diff(change, contents)
        changes.append(change)
    return tuple(changes)


def outline(change_set: ChangeSet) -> list[Change]:
    """The listing, without diffs. A folder is listed only if nothing inside it is, or its mode changed."""
    groups, units = grouped_paths(change_set), units_of(change_set)
    grouped = {path: folder for folder, paths in groups.items() for path in paths}
    leaving = set(change_set.moves.values())
    # A move onto a file that is thereby lost is shown as that file's change.
    moves = {
        target: source
        for target, source in change_set.moves.items()
        if target not in grouped and source not in grouped
        if target in leaving or not is_file(change_set.by_path[target].before)
    }
    sources, parents = set(moves.values()), folders_above(change_set.by_path)
    rows = [_group(change_set, folder, paths, units) for folder, paths in groups.items()]
    for delta in (delta for delta in change_set.deltas if delta.path not in grouped):
        path, unit = delta.path, units.get(delta.path)
        before, after = _visible_sides(delta, is_parent=path in parents)
        if source := moves.get(path):
            moved = change_set.by_path[source].before
            rows.append(Change(path=path, kind="move", source=source, before=moved, after=after, unit=unit))
        elif after or (before and path not in sources):
            kind: _Kind = "modify" if before and after else "add" if after else "delete"
            touch = delta.touch and same(before, after)
            rows.append(Change(path=path, kind=kind, before=before, after=after, touch=touch, unit=unit))
    return sorted(rows, key=lambda change: change.path)


def grouped_paths(change_set: ChangeSet) -> dict[str, list[str]]:
    """The paths that each group stands for. One changed file in an ignored folder is listed as it is."""
    groups: dict[str, list[str]] = defaultdict(list)
    for delta in change_set.deltas:
        if store := git_folder(delta.path):
            is_sample = delta.path.endswith(".sample")
            if in_git_store(delta.path) or is_sample or is_folder(delta.after or delta.before):
                groups[store].append(delta.path)
        elif folder := change_set.ignored_folder(delta.path):
            groups[folder].append(delta.path)
    return {
        folder: paths
        for folder, paths in groups.items()
        if git_folder(folder) or len(_without_folders(change_set, paths)) > 1
    }


def results_of(change_set: ChangeSet) -> list[str]:
    """The files that a change set makes or changes, apart from git's records and ignored folders."""
    made = (
        d.path
        for d in change_set.deltas
        if d.after and not is_folder(d.after) and not same(d.before, d.after)
    )
    return [path for path in made if not (in_git_store(path) or change_set.ignored_folder(path))]


def _without_folders(change_set: ChangeSet, paths: Iterable[str]) -> list[Delta]:
    deltas = (change_set.by_path[path] for path in paths)
    return [delta for delta in deltas if not is_folder(delta.after or delta.before)]


def _group(change_set: ChangeSet, folder: str, paths: Sequence[str], units: Mapping[str, str]) -> Change:
    own = change_set.by_path.get(folder)
    kind: _Kind = "modify" if not own or (own.before and own.after) else "add" if own.after else "delete"
    group: Literal["git", "ignored"] = "git" if git_folder(folder) else "ignored"
    deltas = _without_folders(change_set, paths)
    kinds = Counter("modify" if d.before and d.after else "add" if d.after else "delete" for d in deltas)
    summary = tr("Git’s own records") if group == "git" else counts_in_words(kinds)
    return Change(
        path=folder, kind=kind, group=group, files=len(deltas), summary=summary, unit=units.get(paths[0])
    )


def counts_in_words(kinds: Mapping[str, int]) -> str:
    """Such as "2 changed · 4,012 new"."""
    phrases = {
        "delete": tr("{n} deleted"),
        "modify": tr("{n} changed"),
        "add": tr("{n} new"),
        "move": tr("{n} moved"),
    }
    return " · ".join(text.format(n=f"{kinds[kind]:,}") for kind, text in phrases.items() if kinds.get(kind))


def choose(
    change_set: ChangeSet, changes: Sequence[Change], only: ChosenParts, contents: Contents
) -> ChangeSet:
    """The part of a change set that the user selected from its listing. Raises `SaysoError`."""
    rows, groups = {change.path: change for change in changes}, grouped_paths(change_set)
    if unknown := only.keys() - rows.keys():
        raise SaysoError(tr("“{path}” is not among these changes.").format(path=min(unknown)))
    deltas = dict(change_set.by_path)
    for path, choice in only.items():
        if choice and not isinstance(choice, bool):
            after = _take_hunks(rows[path], choice, contents)
            deltas[path] = deltas[path].model_copy(update={"after": after})
    left: list[str] = []
    for change in (change for change in changes if not only.get(change.path)):
        left += groups[change.path] if change.group else filter(None, (change.path, change.source))
    return leave_out(change_set.having(deltas.values()), left)


def _visible_sides(delta: Delta, *, is_parent: bool) -> tuple[Entry | None, Entry | None]:
    if not is_parent or is_folder(delta.before) == is_folder(delta.after):
        return delta.before, delta.after
    return (None, delta.after) if is_folder(delta.before) else (delta.before, None)


def _with_diff(change: Change, contents: Contents) -> Change:
    old, new = read_text(change.before, contents), read_text(change.after, contents)
    if old is None or new is None:
        return change
    old_name = f"a/{change.path}" if change.before else "/dev/null"
    new_name = f"b/{change.path}" if change.after else "/dev/null"
    text = line_diff.unified(split_lines(old.text), split_lines(new.text), old_name, new_name)
    body = text[text.find("\n@@ ") :]
    return change.model_copy(update={"diff": text, "added": body.count("\n+"), "removed": body.count("\n-")})


def _take_hunks(change: Change, chosen: Sequence[int], contents: Contents) -> Entry | None:
    old, new = read_text(change.before, contents), read_text(change.after, contents)
    if old is None or new is None or change.group:
        raise SaysoError(tr("“{path}” has no hunks. Take all of it or none.").format(path=change.path))
    old_lines, new_lines = split_lines(old.text), split_lines(new.text)
    present = set(range(len(line_diff.hunks(old_lines, new_lines))))
    if absent := set(chosen) - present:
        raise SaysoError(tr("“{path}” has no hunk {index}.").format(path=change.path, index=min(absent)))
    if change.after is None or set(chosen) == present:
        return change.after
    text = line_diff.with_hunks(old_lines, new_lines, set(chosen))
    try:
        return contents.put(new.encode(text), change.after.mode)
    except UnicodeEncodeError as error:
        message = tr("“{path}” changes its encoding. Take all of it or none.")
        raise SaysoError(message.format(path=change.path)) from error
