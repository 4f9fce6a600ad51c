"""Finds what changed in a folder tree from file metadata alone."""

import os
import re
import shutil
import stat
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from sayso.core.base.values import new_id
from sayso.core.workspace.changes import Entry, Metadata
from sayso.core.workspace.disk import remove_file
from sayso.core.workspace.folder_watch import FolderWatch

if sys.platform == "win32":
    from sayso.core.base.windows import change_time_ns

_DATALESS = 0x40000000
"""macOS: SF_DATALESS."""
_RECALLED = 0x1000 | 0x40000 | 0x400000
"""Windows: the attributes OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS."""
_Item = TypeVar("_Item")
_CALLS_BETWEEN_PAUSES, _PAUSE_SECONDS = 50, 0.00002
_JUNCTION = 0xA0000003
_SECOND = 1_000_000_000
_RESERVED_BYTES = 200_000_000
_LONG_PATH = 2000
"""`remove_tree` moves a folder this deep to the top, since paths inside it may pass the system's limit."""


class Stamp(NamedTuple):
    """Metadata that changes whenever a file does. A folder's stamp ignores the folder's contents."""

    mode: int
    size: int = 0
    mtime_ns: int = 0
    ctime_ns: int = 0
    inode: int = 0
    target: str = ""
    closed: bool = False
    """A folder that cannot be listed, or a cloud placeholder, which reading would download."""
    links: int = 1

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    def is_same_file(self, other: "Stamp | None") -> bool:
        """Whether it has at most been renamed, or has gained or lost a hard link."""
        return other is not None and other._replace(ctime_ns=self.ctime_ns, links=self.links) == self

    def entry(self, digest: str = "", metadata: Metadata | None = None) -> Entry | None:
        """None for a device, which includes an overlay's whiteout."""
        mode = stat.S_IMODE(self.mode)
        if self.is_file:
            return Entry(
                kind="file",
                mode=mode,
                digest=digest,
                size=self.size,
                mtime_ns=self.mtime_ns,
                metadata=metadata,
            )
        if self.is_folder:
            return Entry(kind="folder", mode=mode, metadata=metadata)
        if stat.S_ISLNK(self.mode):
            return Entry(kind="link", target=self.target)
        if stat.S_ISSOCK(self.mode):
            return Entry(kind="socket", mode=mode)
        return Entry(kind="pipe", mode=mode) if stat.S_ISFIFO(self.mode) else None


def paced(items: Iterable[_Item]) -> Iterator[_Item]:
    """For a loop of quick system calls, which retakes the GIL so soon that other threads would starve."""
    for number, item in enumerate(items, 1):
        if number % _CALLS_BETWEEN_PAUSES == 0:
            time.sleep(_PAUSE_SECONDS)
        yield item


def stamp_of(path: Path | str) -> Stamp | None:
    """None if nothing is there, or its metadata cannot be read."""
    try:
        return stamp_from(path, os.lstat(path))
    except OSError:
        return None


def stamp_from(path: Path | str, status: os.stat_result) -> Stamp:
    target = os.readlink(path) if stat.S_ISLNK(status.st_mode) else ""
    if stat.S_ISDIR(status.st_mode):
        return Stamp(status.st_mode, closed=getattr(status, "st_reparse_tag", 0) == _JUNCTION)
    dataless = getattr(status, "st_flags", 0) & _DATALESS
    remote = dataless or getattr(status, "st_file_attributes", 0) & _RECALLED
    mode, times = status.st_mode, (status.st_mtime_ns, status.st_ctime_ns)
    if sys.platform == "win32":  # There Python takes a file for executable by the ending of its name.
        mode, times = mode & ~0o111, (status.st_mtime_ns, change_time_ns(str(path)) or status.st_ctime_ns)
    return Stamp(mode, status.st_size, *times, status.st_ino, target, bool(remote), status.st_nlink)


class StampIndex:
    """Everything under a folder, following no links. A refresh does little for what has not changed.

    `unlock` is for Sayso's own trees, while no job runs in them. It stamps each folder, then gives its
    owner full access, and raises if something still cannot be read.
    """

    def __init__(self, root: Path, *, unlock: bool = False, watch: FolderWatch | None = None) -> None:
        self._root, self._unlock, self._watch = root, unlock, watch
        self.stamps: dict[str, Stamp] = {}
        """Change it only through `note`."""
        self.folders: set[str] = set()
        self._listings: dict[str, dict[str, object]] = defaultdict(dict)
        """By folder and name, what the system last said of each entry, as it is quickest to compare."""
        self._subfolders: dict[str, set[str]] = defaultdict(set)

    def refresh(self, *, after_a_job: bool = False) -> dict[str, Stamp | None]:
        """Returns the paths that have changed, each with the stamp that it had.

        What a job of this computer wrote is known to the watch, which then spares a look at the rest.
        """
        changed: dict[str, Stamp | None] = {}
        written = self._watch.written() if self._watch else None
        if after_a_job and written is not None:
            with suppress(OSError):
                for folder in written:
                    self._take(folder, _listing(self._place(folder)) or {}, changed)
                sides = (
                    side for path, old in changed.items() for side in (old, self.stamps.get(path)) if side
                )
                if all(side.links == 1 for side in sides):  # Otherwise another name has changed too.
                    return self._differing(changed)
        self._look_at_everything(changed)
        return self._differing(changed)

    def _differing(self, changed: Mapping[str, Stamp | None]) -> dict[str, Stamp | None]:
        return {path: old for path, old in changed.items() if old != self.stamps.get(path)}

    def _look_at_everything(self, changed: dict[str, Stamp | None]) -> None:
        if self._unlock and is_locked(self._root.stat().st_mode):
            self._root.chmod(0o700)
        pending = [""]
        for folder in pending:
            try:
                if self._unlock and folder and is_locked(self.stamps[folder].mode):
                    os.chmod(self._place(folder), 0o700)
                if self._watch:
                    self._watch.add(folder, self._place(folder))
                self._take(folder, (listing := _listing(self._place(folder))) or {}, changed)
            except OSError:
                if self._unlock:
                    raise
                self._take(folder, {}, changed)
                listing = None
            if folder and self.stamps[folder].closed != (listing is None):
                self._change(folder, self.stamps[folder]._replace(closed=listing is None), changed)
            pending += self._subfolders.get(folder, ())

    def note(self, path: str, stamp: Stamp | None) -> None:
        """For what its owner has written or removed."""
        self._change(path, stamp, {})
        folder, _, name = path.rpartition("/")
        self._listings[folder][name] = None

    def beneath(self, folder: str) -> list[str]:
        folders, found = [folder], list[str]()
        for each in folders:
            found += (
                path for name in self._listings.get(each, ()) if (path := f"{each}/{name}") in self.stamps
            )
            folders += self._subfolders.get(each, ())
        return found

    def _take(self, folder: str, listing: dict[str, object], changed: dict[str, Stamp | None]) -> None:
        if listing == (known := self._listings[folder]):
            return
        for name in [*known.keys() - listing.keys(), *(n for n in listing if known.get(n) != listing[n])]:
            path, known[name] = f"{folder}/{name}" if folder else name, None
            self._change(path, _stamp(self._place(path), listing[name]) if name in listing else None, changed)
        self._listings[folder] = listing

    def _change(self, path: str, stamp: Stamp | None, changed: dict[str, Stamp | None]) -> None:
        if path in self.folders and not (stamp and stamp.is_folder):
            for inner in reversed(self.beneath(path)):
                self._change(inner, None, changed)
            self._listings.pop(path, None)
            self._subfolders[path.rpartition("/")[0]].discard(path)
            self.folders.discard(path)
        changed.setdefault(path, self.stamps.get(path))
        if stamp is None:
            self.stamps.pop(path, None)
            return
        self.stamps[path] = stamp
        if stamp.is_folder:
            self.folders.add(path)
            self._subfolders[path.rpartition("/")[0]].add(path)

    def _place(self, path: str) -> str:
        return f"{self._root}{os.sep}{path}"


if sys.platform == "win32":

    def _listing(folder: str) -> dict[str, object] | None:
        """None for a junction."""
        if (own := stamp_of(folder)) and own.closed:
            return None
        return {name: stamp for name in os.listdir(folder) if (stamp := stamp_of(f"{folder}{os.sep}{name}"))}

    def _stamp(_: str, said: object) -> Stamp | None:
        return cast(Stamp, said)

else:
    _FIELDS = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino", "st_nlink")

    def _listing(folder: str) -> dict[str, object] | None:
        """This runs for every file at every step, so its loop is left to the interpreter's own functions."""
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            names = os.listdir(descriptor)
            with suppress(FileNotFoundError):  # One has just gone.
                statuses = map(partial(os.lstat, dir_fd=descriptor), names)
                return dict(zip(names, map(_FIELDS, statuses), strict=True))
            return {name: stamp for name in names if (stamp := stamp_of(f"{folder}/{name}"))}
        finally:
            os.close(descriptor)

    def _stamp(place: str, _: object) -> Stamp | None:
        try:
            return stamp_from(place, os.lstat(place))
        except (FileNotFoundError, NotADirectoryError):
            return None


def scan(root: Path, *, unlock: bool = False) -> dict[str, Stamp]:
    """The stamps of a new `StampIndex`, parents first."""
    (index := StampIndex(root, unlock=unlock)).refresh()
    return index.stamps


def walk_files(root: Path, skipped: re.Pattern[str] | None = None) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All but the folders, following no links. `os.walk` would run out of stack before Python 3.12."""
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        with suppress(OSError), os.scandir(f"{root}/{folder}") as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield folder + entry.name, entry
                elif not (skipped and skipped.fullmatch(entry.name)):
                    waiting.append(f"{folder}{entry.name}/")


def is_locked(folder_mode: int) -> bool:
    return folder_mode & stat.S_IRWXU != stat.S_IRWXU


def differences(old: Mapping[str, Stamp], new: Mapping[str, Stamp]) -> set[str]:
    return {path for path, stamp in new.items() if old.get(path) != stamp} | (old.keys() - new.keys())


def settle(stamps: Iterable[Stamp]) -> None:
    """Wait for the file system's clock to tick, since a second write in one tick may not change a stamp."""
    now = time.time_ns()
    newest = max((t for s in stamps for t in (s.mtime_ns, s.ctime_ns) if t <= now), default=0)
    tick = 2 * _SECOND if newest % (_SECOND // 100) == 0 else _SECOND // 60
    if newest + tick > now:
        time.sleep((newest + tick - now) / _SECOND)


def spare_bytes(folder: Path) -> int:
    """Free space on a folder's disk, less what the log and the user's other programs need."""
    return shutil.disk_usage(folder).free - _RESERVED_BYTES


def remove_tree(root: Path) -> None:
    """Remove one of Sayso's own trees as far as possible, whatever modes and depths a job left in it."""
    with suppress(OSError):
        folders = [str(root)]
        for number, folder in enumerate(folders):
            os.chmod(folder, 0o700)
            if len(os.fsencode(folder)) > len(os.fsencode(root)) + _LONG_PATH:
                folders[number] = f"{root}/{new_id()}"
                os.rename(folder, folders[number])
                folder = folders[number]
            for name in os.listdir(folder):
                path = f"{folder}/{name}"
                stamp = stamp_of(path)
                if not (stamp and stamp.is_folder):
                    remove_file(path)
                elif stamp.closed:
                    os.rmdir(path)  # a junction
                else:
                    folders.append(path)
        for folder in reversed(folders):
            os.rmdir(folder)
