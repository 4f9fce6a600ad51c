"""A record of the workspace, taken before a job on the host, from which its changes are recovered."""

import errno
import hashlib
import json
import os
import stat
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path

from sayso.core.base.errors import is_disk_full
from sayso.core.base.home import write_privately
from sayso.core.sandbox.kept_copies import MANIFEST
from sayso.core.workspace import stat_cache
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet, Delta, Entry, Metadata, ancestors
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.disk import clone_file, copy_file, remove_file
from sayso.core.workspace.folder import require_folder
from sayso.core.workspace.folder_watch import FolderWatch
from sayso.core.workspace.git_state import is_touch
from sayso.core.workspace.metadata import read_metadata, write_metadata

_MAX_AMENDMENTS = 2000


class Snapshot:
    """A manifest of stamps, and a copy of each file named after its stamp. Every method blocks on the disk.

    The copies last from job to job. The manifest exists only while a job's changes are unreported. It holds
    what differs from a base, so that a step writes only as much as has changed.
    """

    def __init__(self, workspace: Path, folder: Path, contents: Contents) -> None:
        self._workspace = workspace
        self._folder = folder
        self._manifest = folder / MANIFEST
        self.end_note = folder / "ended"
        """Made before the job, and touched when it ends, or by its watchdog when Sayso dies."""
        self._copies = folder / "copies"
        self._contents = contents
        self._base = folder / "base.json"
        self._folder_metadata: dict[str, Metadata | None] = {}
        self._index: stat_cache.StampIndex | None = None
        self._since: dict[str, stat_cache.Stamp | None] = {}
        """The paths that have changed since the last snapshot, each with the stamp that it had in that."""
        self._amended: set[str] | None = None
        """The paths that may differ from the base, if this process has written one."""
        self._copied_bytes: int | None = None
        """Known only while every file has its copy."""

    def take(self, abandoned: Callable[[], bool]) -> None:
        self.release()
        self._copies.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._index is None:
            # Another disk may be one that a job has another system write to, as WSL's are.
            is_local = self._workspace.stat().st_dev == self._folder.stat().st_dev
            self._index = stat_cache.StampIndex(self._workspace, watch=FolderWatch() if is_local else None)
        stamps, changed = self._index.stamps, self._refreshed(self._index)
        stat_cache.settle(stamps[path] for path in changed if path in stamps)
        if not self._copy_changed(stamps, changed, abandoned):
            self._copy(stamps, abandoned)
        self._folder_metadata = {path: _metadata(f"{self._workspace}/{path}") for path in self._index.folders}
        require_folder(self._workspace)
        self.end_note.touch()  # now, since the job may leave no room for a new file
        if self._amended is None or len(self._amended) + len(changed) > _MAX_AMENDMENTS:
            write_privately(self._base, json.dumps(stamps).encode())
            self._amended = set()
        else:
            self._amended.update(changed)
        write_privately(
            self._manifest, json.dumps([{path: stamps.get(path) for path in self._amended}]).encode()
        )
        self._since = {}

    def note_end(self) -> None:
        with suppress(OSError):  # then it is as after a power cut
            self.end_note.touch()

    def changes(self) -> ChangeSet:
        """What differs from the snapshot. Nothing, once it has been released."""
        if not self._manifest.exists():
            return NO_CHANGES
        if self._index is None:
            self._index = self._index_from_the_manifest()
        changed, new = self._refreshed(self._index, after_a_job=True), self._index.stamps
        old = {path: stamp for path, stamp in changed.items() if stamp}
        folders = [*old.items(), *((path, new[path]) for path in self._index.folders)]
        unseen = {path for path, stamp in folders if stamp.is_folder and stamp.closed}
        paths = [path for path in changed if unseen.isdisjoint(ancestors(path))]
        # The old contents go first, since undo needs them and the limit may not leave room for both.
        befores = {path: self._old_entry(path, old[path]) for path in paths if path in old}
        afters = {path: self._new_entry(path, new[path]) for path in paths if path in new}
        digests = {_version(new[path]): entry.digest for path, entry in afters.items() if entry}

        def delta(path: str) -> Delta:
            before, after = befores.get(path), afters.get(path)
            if before and before.unkept:  # If it was only moved, it has been read in its new place.
                before = before.model_copy(update={"digest": digests.get(before.digest, before.digest)})
            return Delta(path=path, before=before, after=after, touch=is_touch(path, before, after))

        require_folder(self._workspace)  # one that was moved away is not one that the job emptied
        return ChangeSet.of(map(delta, paths))

    def changes_after_a_crash(self) -> ChangeSet:
        """What was written after the job's end, or may have been, is `stale`: it is likely the user's."""
        ended = self.end_note.stat().st_mtime_ns if self.end_note.exists() else 0

        def is_later(delta: Delta) -> bool:
            status = (self._workspace / delta.path).lstat() if delta.after else None
            return status is not None and max(status.st_ctime_ns, status.st_mtime_ns) > ended

        return ChangeSet.of(d.model_copy(update={"stale": is_later(d)}) for d in self.changes().deltas)

    def release(self) -> None:
        self._manifest.unlink(missing_ok=True)
        self.end_note.unlink(missing_ok=True)

    def _index_from_the_manifest(self) -> stat_cache.StampIndex:
        """One that an earlier release wrote has no base, and is no list."""
        stored, index = json.loads(self._manifest.read_bytes()), stat_cache.StampIndex(self._workspace)
        stamps = json.loads(self._base.read_bytes()) | stored[0] if isinstance(stored, list) else stored
        for path, fields in stamps.items():
            if fields:
                index.note(path, stat_cache.Stamp(*fields))
        return index

    def _refreshed(
        self, index: stat_cache.StampIndex, *, after_a_job: bool = False
    ) -> dict[str, stat_cache.Stamp | None]:
        self._since = index.refresh(after_a_job=after_a_job) | self._since
        return {path: old for path, old in self._since.items() if old != index.stamps.get(path)}

    def _copy_changed(
        self,
        stamps: Mapping[str, stat_cache.Stamp],
        changed: Mapping[str, stat_cache.Stamp | None],
        abandoned: Callable[[], bool],
    ) -> bool:
        """Does nothing, and says so, unless all the others have their copies and these fit too."""
        used, self._copied_bytes = self._copied_bytes, None
        old = _files({path: stamp for path, stamp in changed.items() if stamp})
        new = _files({path: stamps[path] for path in changed if path in stamps})
        growth = sum(size for size, _ in new.values()) - sum(size for size, _ in old.values())
        if used is None or used + growth > self._room(used):
            return False
        for name in old:
            (self._copies / name).unlink(missing_ok=True)
        if self._copy_each(new, abandoned):
            self._copied_bytes = used + growth
        return True

    def _room(self, used: int) -> int:
        return min(self._contents.limit, (stat_cache.spare_bytes(self._copies) + used) // 2)

    def _copy(self, stamps: Mapping[str, stat_cache.Stamp], abandoned: Callable[[], bool]) -> None:
        """Smallest first, as far as there is room."""
        files, held = _files(stamps), set(os.listdir(self._copies))
        room = self._room(sum(files[name][0] for name in held & files.keys()))
        if files and room < 0:
            raise OSError(errno.ENOSPC, "Nothing that the job did could be undone")
        names = sorted(files, key=files.__getitem__)
        fitting = names[: bisect_right(list(accumulate(files[name][0] for name in names)), room)]
        for name in held.difference(fitting):
            remove_file(self._copies / name)
        is_whole = self._copy_each({name: files[name] for name in fitting if name not in held}, abandoned)
        if is_whole and fitting == names:
            self._copied_bytes = sum(size for size, _ in files.values())

    def _copy_each(self, files: Mapping[str, tuple[int, str]], abandoned: Callable[[], bool]) -> bool:
        """Says whether all of them were copied."""
        left = len(files)
        for name, (_, path) in files.items():
            if abandoned():
                break
            with _skipping():  # it is unreadable, locked or gone, and so is left out
                _copy(self._workspace / path, self._copies / "partial")
                (self._copies / "partial").replace(self._copies / name)
                left -= 1
        return not left

    def _old_entry(self, path: str, stamp: stat_cache.Stamp) -> Entry | None:
        if not stamp.is_file:
            return stamp.entry(metadata=self._folder_metadata.get(path))
        entry = self._read(self._copies / _name(path, stamp), stamp)
        if entry and stamp.links > 1:
            metadata = (entry.metadata or Metadata()).model_copy(
                update={"links": stamp.links, "inode": stamp.inode}
            )
            return entry.model_copy(update={"metadata": metadata})
        return entry

    def _new_entry(self, path: str, stamp: stat_cache.Stamp) -> Entry | None:
        place = self._workspace / path
        return self._read(place, stamp) if stamp.is_file else stamp.entry(metadata=_metadata(place))

    def _read(self, source: Path, stamp: stat_cache.Stamp) -> Entry | None:
        """Offer a file to `Contents`. One that cannot be read gets a stand-in for its digest."""
        found = stat_cache.stamp_of(source)
        # A copy of another size was cut short by a power failure.
        if found and found.is_file and not found.closed and found.size == stamp.size:
            with _skipping():
                if read := self._contents.capture(source):
                    return read.model_copy(
                        update={"mode": stat.S_IMODE(stamp.mode), "mtime_ns": stamp.mtime_ns}
                    )
        unread = stamp.entry(_version(stamp))
        return unread and unread.model_copy(update={"unkept": True})


def _files(stamps: Mapping[str, stat_cache.Stamp]) -> dict[str, tuple[int, str]]:
    """By the name of its copy, each file's size and path."""
    return {_name(path, s): (s.size, path) for path, s in stamps.items() if s.is_file and not s.closed}


def _metadata(path: Path | str) -> Metadata | None:
    with suppress(OSError):
        return read_metadata(path, os.lstat(path))
    return None


def _copy(source: Path, target: Path) -> None:
    metadata = _metadata(source)
    target.unlink(missing_ok=True)
    if metadata and metadata.sparse:
        copy_file(source, target, sparse=True)
    else:
        clone_file(source, target)
    write_metadata(target, metadata)


@contextmanager
def _skipping() -> Iterator[None]:
    """A fault of one file leaves that file out. A full disk would leave them all out, so it is raised."""
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise


def _name(path: str, stamp: stat_cache.Stamp) -> str:
    return hashlib.sha256(ascii((path, *stamp)).encode()).hexdigest()[:32]


def _version(stamp: stat_cache.Stamp) -> str:
    """Stands in for the digest of a file that was not read. It survives a move, and matches no contents."""
    return hashlib.sha256(f"unread {stamp.inode} {stamp.size} {stamp.mtime_ns}".encode()).hexdigest()
