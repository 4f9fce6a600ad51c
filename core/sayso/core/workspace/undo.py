"""Working out what an undo would write. The applier writes it, like any other change set."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayso.core.workspace.applier import Applier
from sayso.core.workspace.changes import ChangeSet, Delta, ancestors, is_folder, same
from sayso.core.workspace.conflicts import Conflict
from sayso.core.workspace.listing import leave_out, outline


@dataclass(frozen=True)
class Reversal:
    change_set: ChangeSet
    conflicts: tuple[Conflict, ...]
    """What is left alone, and why."""


def net_effect(history: Sequence[ChangeSet]) -> tuple[ChangeSet, set[str]]:
    """What these change sets did together, and the paths that somebody else changed between two of them.

    For such a path only the later changes count: going back further would undo that person's work.
    """
    net: dict[str, Delta] = {}
    interrupted: set[str] = set()
    for change_set in history:
        for delta in change_set.deltas:
            first = net.get(delta.path)
            if first and same(first.after, delta.before):
                net[delta.path] = Delta(path=delta.path, before=first.before, after=delta.after)
            else:
                net[delta.path] = delta
                if first and not same(first.before, first.after):
                    interrupted.add(delta.path)
    return ChangeSet.of(net.values()), interrupted


def plan_reversal(history: Sequence[ChangeSet], applier: Applier, path: str | None = None) -> Reversal:
    """How to take back these change sets, or only what they did to one path. Blocks on the disk."""
    done, interrupted = net_effect(history)
    change_set = done.inverse()
    if path is not None:
        change_set = _concerning(path, change_set)
        interrupted &= {path, *change_set.by_path}
    now = applier.current(change_set.by_path)
    back = {d.path for d in change_set.deltas if d.path in now and same(now[d.path], d.after)}
    rewritten = [p for p in back if (after := change_set.by_path[p].after) and not is_folder(after)]
    change_set = ChangeSet.of(d for d in leave_out(change_set, rewritten).deltas if d.path not in back)
    conflicts = applier.conflicts(change_set)
    change_set = leave_out(change_set, [conflict.path for conflict in conflicts])
    if path is not None:  # the folders above it may well have other uses by now
        conflicts = [conflict for conflict in conflicts if conflict.path not in ancestors(path)]
    conflicts += [Conflict(path=p, cause="changed") for p in interrupted - {c.path for c in conflicts}]
    return Reversal(change_set, tuple(conflicts))


def _concerning(path: str, change_set: ChangeSet) -> ChangeSet:
    """The deltas for a path: its own, those within it, the other end of a move, and the folders above."""
    ends = {path}
    for change in outline(change_set):
        if change.source and path in (change.path, change.source):
            ends = {change.path, change.source}
    above = {folder for end in ends for folder in ancestors(end)}
    wanted = {d.path for d in change_set.deltas if not ends.isdisjoint((d.path, *ancestors(d.path)))}
    needed = {d.path for d in change_set.deltas if d.path in above and not (d.before and d.after)}
    others = [d.path for d in change_set.deltas if d.path not in wanted and d.path not in needed]
    return change_set.without(others)
