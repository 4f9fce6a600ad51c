"""Which changes depend on each other, so that leaving one out must leave out the others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sayso.core.workspace.changes import ChangeSet, Delta, folders_above, is_folder, name_of, parent_of
from sayso.core.workspace.repository import git_folder, in_git_store
from sayso.core.workspace.spelling import folded


def units_of(change_set: ChangeSet) -> dict[str, str]:
    """For each path that lands together with others or not at all, one path that stands for them all.

    A unit is a move or a chain of moves, a folder's rename, or the records of one git repository.
    """
    leaders: dict[str, str] = {}

    def leader(path: str) -> str:
        while (above := leaders.setdefault(path, path)) != path:
            leaders[path] = path = leaders[above]
        return path

    for one, other in _ties(change_set):
        leaders[leader(one)] = leader(other)
    return {path: leader(path) for path in list(leaders) if path in change_set.by_path}


def _ties(change_set: ChangeSet) -> Iterator[tuple[str, str]]:
    yield from change_set.moves.items()
    # On most disks, the new spelling of a name can be made only once the old one has gone.
    leaving = {folded(delta.path): delta.path for delta in change_set.deltas if not delta.after}
    for delta in change_set.deltas if leaving else ():
        if not delta.before and (old := leaving.get(folded(delta.path))):
            yield delta.path, old
    waiting = list(change_set.renamed_folders.items())
    for target, source in waiting:
        yield target, source
        for old in change_set.by_folder.get(source, ()):
            if (new := f"{target}/{name_of(old)}") in change_set.by_path:
                yield new, target
                if new not in change_set.renamed_folders:
                    waiting.append((new, old))
    for delta in change_set.deltas:
        if store := git_folder(delta.path):
            is_whole = store in change_set.by_path and not change_set.by_path[store].keeps_contents
            is_new_hook = "/hooks/" in delta.path and not (delta.before or delta.undoing)
            if in_git_store(delta.path) or (is_whole and not is_new_hook):
                yield delta.path, store


def dependents(change_set: ChangeSet, paths: Iterable[str]) -> dict[str, str]:
    """All that must be left out with these paths, each with the one of them that is the reason."""
    units, members = units_of(change_set), defaultdict(list)
    for path, unit in units.items():
        members[unit].append(path)
    copies = _Copies(change_set)
    reasons = {path: path for path in paths if path in change_set.by_path}
    waiting = list(reasons)
    for path in waiting:
        delta, parent = change_set.by_path[path], change_set.by_path.get(parent_of(path))
        following = [*members.pop(units.get(path, ""), ()), *copies.last_ones_without(delta)]
        if not is_folder(delta.before):
            following += change_set.by_folder.get(path, ())  # Nothing can go into a folder that is not made.
        if delta.before and parent and not is_folder(parent.after):
            following.append(parent.path)  # Only an emptied folder can be deleted.
        for other in following:
            if other not in reasons:
                reasons[other] = reasons[path]
                waiting.append(other)
    return reasons


def leave_out(change_set: ChangeSet, paths: Iterable[str]) -> ChangeSet:
    """Drop these paths, all that depends on them, and the new folders that would then stay empty."""
    if not (dropped := dependents(change_set, paths)):
        return change_set
    kept = [delta for delta in change_set.deltas if delta.path not in dropped]
    parents = folders_above(change_set.by_path)
    unneeded = parents - folders_above(d.path for d in kept if d.path not in parents or d.before)
    return change_set.having(d for d in kept if d.before or d.path not in unneeded or git_folder(d.path))


class _Copies:
    """Follows where contents go, so that a file is not removed once its only other copy is left out."""

    def __init__(self, change_set: ChangeSet) -> None:
        written = [d.after for d in change_set.deltas if d.after and d.after.size and not d.keeps_contents]
        self._writers = Counter(entry.digest for entry in written)
        renamed = {(entry.digest, entry.mtime_ns) for entry in written}
        self._removers: dict[str, list[str]] = defaultdict(list)
        for delta in change_set.deltas:
            before = delta.before
            if not before or before.digest not in self._writers or git_folder(delta.path):
                continue
            # An edit beside a backup stands on its own, but not a new file in the place of a moved one.
            if not (delta.after and delta.after.size) or (before.digest, before.mtime_ns) in renamed:
                self._removers[before.digest].append(delta.path)

    def last_ones_without(self, left_out: Delta) -> list[str]:
        if not (left_out.after and left_out.after.size) or left_out.keeps_contents:
            return []
        self._writers[digest := left_out.after.digest] -= 1
        return [] if self._writers[digest] else self._removers[digest]
