"""Writes change sets to disk. Nothing else in Sayso changes a workspace."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain, takewhile
from pathlib import Path

from sayso.core.base.errors import SaysoError, explain
from sayso.core.base.language import tr
from sayso.core.workspace.changes import (
    NO_CHANGES,
    ChangeSet,
    Delta,
    Entry,
    ancestors,
    folders_above,
    is_file,
    is_folder,
    parent_of,
    same,
    same_contents,
)
from sayso.core.workspace.conflicts import Cause, Conflict, ConflictError, in_use
from sayso.core.workspace.contents import Contents, inspect
from sayso.core.workspace.disk import flush, remove_file
from sayso.core.workspace.metadata import locked_mode, restore_modes, writable
from sayso.core.workspace.spelling import folded, is_spelt_so
from sayso.core.workspace.stat_cache import Stamp, paced, stamp_of
from sayso.core.workspace.swap import NEW, OLD, Swap
from sayso.core.workspace.units import leave_out


class Unfinished(SaysoError):
    """An apply failed and could not be rolled back either, so it must be completed later."""


class Applier:
    """Every method blocks on the disk. The caller holds the folder's lock, and journals before `apply`."""

    def __init__(
        self,
        root: Path,
        contents: Contents,
        write_lock: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        """`write_lock` is held from the final check to the last rename, since workspaces can be nested."""
        self._root, self._contents, self._write_lock = root, contents, write_lock
        self.rescued: list[Conflict] = []
        """Files that were saved during a write, and were kept under another name. The caller empties this."""

    def conflicts(self, change_set: ChangeSet) -> list[Conflict]:
        """The paths that are not as they were when the change set was made, or may not be touched now."""
        return self._check(self._swap(change_set), change_set, _Reader(self._root, change_set))

    def read_only(self, change_set: ChangeSet) -> dict[str, int]:
        """The modes of the read-only folders that `apply` makes writable. Journal them for `complete`."""
        modes = {path: locked_mode(self._root / path) for path in ("", *folders_above(change_set.by_path))}
        return {path: mode for path, mode in modes.items() if mode is not None}

    def apply(self, change_set: ChangeSet, change_id: str) -> ChangeSet:
        """Write all of a change set, or raise `ConflictError` or `OSError` and leave the folder as it was.

        If neither can be done, as when the folder vanishes half way, raises `Unfinished`. Returns the change
        set with the modes that the disk really gave.
        """
        swap = self._swap(change_set, change_id)
        try:
            self._write(swap, change_set)
        except (OSError, ConflictError) as error:
            try:
                with writable(swap.folders):
                    swap.roll_back()
            except OSError:
                raise _unfinished(error) from error
            raise
        try:
            with writable(swap.folders):
                swap.clean_up()
            flush(swap.folders)
        except OSError as error:
            raise _unfinished(error) from error
        return change_set.having(_with_mode(d, stamp_of(f"{self._root}/{d.path}")) for d in change_set.deltas)

    def complete(
        self, change_set: ChangeSet, change_id: str, read_only: Mapping[str, int] | None = None
    ) -> ChangeSet:
        """Finish an interrupted `apply`, and return what is now in place.

        That is the whole change set, unless a file has been changed since. In that case it is nothing if
        writing had not begun, and otherwise everything except that file and what depends on it.
        """
        swap, reader = self._swap(change_set, change_id), _Reader(self._root, change_set)
        restore_modes({self._root / p: mode for p, mode in (read_only or {}).items() if is_folder(reader(p))})
        with writable(swap.folders):
            for staged in [file for folder in swap.folders for file in folder.glob(f"{swap.prefix}*{NEW}")]:
                remove_file(staged)
        asides = {d.path: swap.temporary(d.path, OLD) for d in change_set.deltas if d.before}
        try:
            rest = self._remainder(change_set, asides)
            if conflicts := self.conflicts(rest):
                if rest.deltas == change_set.deltas:
                    return NO_CHANGES
                rest = leave_out(rest, [conflict.path for conflict in conflicts])
            with suppress(ConflictError):  # It arose just now, and the rest is reported as left out.
                self.apply(rest, change_id)
        except PermissionError:
            self._empty_asides(swap, change_set, asides)
            raise
        self._empty_asides(swap, change_set, asides)
        return self.in_place(change_set)

    def in_place(self, change_set: ChangeSet) -> ChangeSet:
        """The part of a change set that has been written."""
        reader, written = _Reader(self._root, change_set), []
        for delta in change_set.deltas:
            with suppress(PermissionError):
                if (now := reader(delta.path)) is delta.after or same_contents(now, delta.after):
                    written.append(_with_mode(delta, reader.stamps.get(delta.path)))
        return change_set.having(written)

    def current(self, change_set: ChangeSet) -> dict[str, Entry | None]:
        """The entry now at each path. Unreadable paths are left out."""
        reader, found = _Reader(self._root, change_set), {}
        for path in change_set.by_path:
            with suppress(PermissionError):
                found[path] = reader(path)
        return found

    def _swap(self, change_set: ChangeSet, change_id: str = "") -> Swap:
        return Swap(self._root, self._contents, change_set, change_id, self.rescued.append)

    def _write(self, swap: Swap, change_set: ChangeSet) -> None:
        with writable(swap.folders):
            staged = swap.stage()
        flush(staged)
        with self._write_lock():
            # What is about to be destroyed is read once more, whatever its stamp says.
            replaced = {d.path for d in change_set.deltas if not d.keeps_contents} - {*swap.moves.values()}
            reader = _Reader(self._root, change_set, reread=replaced)
            if conflicts := self._check(swap, change_set, reader):
                raise ConflictError(conflicts)
            kept = [
                self._contents.place(d.before.digest)
                for d in change_set.deltas
                if d.before and d.before.digest
            ]
            flush([*kept, *set(map(os.path.dirname, kept))])
            # A folder that the user has made in the meantime keeps the mode that they gave it.
            made_meanwhile = {
                d.path for d in change_set.deltas if not d.before and is_folder(d.after) and reader(d.path)
            }
            with writable(swap.folders) as modes:
                swap.run(reader.stamps)
                self._root.stat()  # In a folder that has been moved away, a deletion seems to succeed.
                modes |= {
                    self._root / d.path: d.after.mode
                    for d in change_set.deltas
                    if d.after and is_folder(d.after) and d.path not in made_meanwhile
                }

    def _check(self, swap: Swap, change_set: ChangeSet, reader: "_Reader") -> list[Conflict]:
        """This also stores a copy of each file that would be replaced."""
        files = [delta.path for delta in change_set.deltas if is_file(delta.before)]
        found = {path: Conflict(path=path, cause="in_use") for path in in_use(self._root, files)}
        sources, renamed = set(change_set.moves.values()), set(swap.moves.values())
        for delta in paced(change_set.deltas):
            path = delta.path
            cause: Cause | None = None
            try:
                if not self._still_applies(delta, change_set, reader) or (
                    path in sources and not reader(path)
                ):
                    cause = "changed"
                elif not (delta.keeps_contents or path in swap.moves or self._contents.has(delta.after)):
                    cause = "not_kept"
                elif not (delta.keeps_contents or path in renamed or self._keep(delta, reader(path))):
                    cause = "no_room"
            except PermissionError:
                cause = "in_use" if path in found else "unreadable"
            except FileNotFoundError:
                cause = "changed"
            if cause:
                found[path] = Conflict(path=path, cause=cause)
        return [found[path] for path in sorted(found)]

    def _keep(self, delta: Delta, now: Entry | None) -> bool:
        """Only a file whose card warned that it would be lost may go without a copy."""
        if not (now and delta.before and is_file(now)) or (delta.before.unkept and not delta.undoing):
            return True
        if not (self._contents.has(now) or self._contents.fits_on_disk(now.size)):
            return False
        self._contents.keep(self._root / delta.path, now)
        return True

    def _still_applies(self, delta: Delta, change_set: ChangeSet, reader: "_Reader") -> bool:
        now = reader(delta.path)
        already_deleted = now is None and delta.after is None
        already_created = not delta.before and is_folder(now) and is_folder(delta.after)
        if already_deleted or already_created:
            return True
        if delta.stale or not same(now, delta.before):
            return False
        if is_folder(now) and not is_folder(delta.after):
            names = os.listdir(self._root / delta.path)
            return all(f"{delta.path}/{name}" in change_set.by_path for name in names)
        parent = parent_of(delta.path)
        if above := change_set.by_path.get(parent):
            return is_folder(above.after) or not delta.after
        return not parent or is_folder(reader(parent))

    def _remainder(self, change_set: ChangeSet, asides: Mapping[str, str]) -> ChangeSet:
        """What is left to do after a crash. A file that was set aside is then a file to move or delete."""
        reader, rest, sources = _Reader(self._root, change_set), [], set(change_set.moves.values())
        for delta in change_set.deltas:
            try:
                now, held = reader(delta.path), reader(asides[delta.path]) if delta.before else None
            except PermissionError:
                rest.append(delta)
                continue
            if is_held := same(held, delta.before) and held is not None:
                rest.append(Delta(path=asides[delta.path], before=delta.before, after=None))
            vacated = now is None and (is_held or delta.path in sources or is_folder(delta.before))
            arrived = now is delta.after or (same_contents(now, delta.after) and not delta.keeps_contents)
            if vacated or arrived:
                delta = delta.model_copy(update={"before": now})
            if not delta.is_done(now):
                rest.append(delta)
        return change_set.having(rest)

    def _empty_asides(self, swap: Swap, change_set: ChangeSet, asides: Mapping[str, str]) -> None:
        """What is still set aside goes back, unless it is an old version whose replacement is in place."""
        reader, sources = _Reader(self._root, change_set), set(change_set.moves.values())
        with writable(swap.folders):
            for path, aside in asides.items():
                delta = change_set.by_path[path]
                if not os.path.lexists(self._root / aside):
                    continue
                if (
                    path not in sources
                    and same(reader(aside), delta.before)
                    and same_contents(reader(path), delta.after)
                ):
                    remove_file(self._root / aside)
                else:
                    swap.rescue(aside, path)


class _Reader:
    """Reads each path once, and never through a link."""

    def __init__(self, root: Path, change_set: ChangeSet, reread: Collection[str] = ()) -> None:
        self._root, self._reread = root, reread
        self._entries: dict[str, Entry | None] = {}
        self.stamps: dict[str, Stamp] = {}
        spellings = Counter(map(folded, change_set.by_path))
        self._respelt = {name for name, number in spellings.items() if number > 1}

    def __call__(self, path: str) -> Entry | None:
        unread = takewhile(lambda each: each not in self._entries, chain([path], ancestors(path)))
        for each in reversed(list(unread)):
            entry, stamp, parent = None, None, parent_of(each)
            if (not parent or is_folder(self._entries[parent])) and self._is_spelt_so(each):
                entry, stamp = inspect(f"{self._root}/{each}", reread=each in self._reread)
            self._entries[each] = entry
            if stamp:
                self.stamps[each] = stamp
        return self._entries[path]

    def _is_spelt_so(self, path: str) -> bool:
        """Where names ignore case, both ends of a rename of case alone lead to the one file."""
        return folded(path) not in self._respelt or is_spelt_so(self._root, path)


def _with_mode(delta: Delta, now: Stamp | None) -> Delta:
    if not (delta.after and now) or delta.after.kind == "link" or delta.after.mode == stat.S_IMODE(now.mode):
        return delta
    return delta.model_copy(update={"after": delta.after.model_copy(update={"mode": stat.S_IMODE(now.mode)})})


def _unfinished(error: OSError | ConflictError) -> Unfinished:
    message = tr("{cause} The changes are partly written. Resume the task to complete them.")
    return Unfinished(message.format(cause=explain(error) if isinstance(error, OSError) else error))
