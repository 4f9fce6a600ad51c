"""Finds what changed in a folder tree from file metadata alone."""

import os
import re
import shutil
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from sayso.core.base.values import new_id
from sayso.core.workspace.changes import Entry, Metadata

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
    times = status.st_mtime_ns, status.st_ctime_ns
    return Stamp(status.st_mode, status.st_size, *times, status.st_ino, target, bool(remote), status.st_nlink)


def scan(root: Path, *, unlock: bool = False) -> dict[str, Stamp]:
    """Everything under a folder, parents first, following no links.

    `unlock` is for Sayso's own trees, while no job runs in them. It stamps each folder, then gives its
    owner full access, and raises if something still cannot be read.
    """
    found: dict[str, Stamp] = {}
    if unlock:
        root.chmod(0o700)
    pending = [("", str(root))]
    while pending:
        folder, location = pending.pop()
        try:
            for name in os.listdir(location):
                path, place = f"{folder}/{name}" if folder else name, location + os.sep + name
                if stamp := stamp_of(place):
                    found[path] = stamp
                    if stamp.is_folder and not stamp.closed:
                        if unlock and is_locked(stamp.mode):
                            os.chmod(place, 0o700)
                        pending.append((path, place))
                else:
                    with suppress(FileNotFoundError):
                        os.lstat(place)  # raises the error that `stamp_of` hid
        except OSError:
            if unlock:
                raise
            if folder:
                found[folder] = found[folder]._replace(closed=True)
    return found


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
                    os.unlink(path)
                elif stamp.closed:
                    os.rmdir(path)  # a junction
                else:
                    folders.append(path)
        for folder in reversed(folders):
            os.rmdir(folder)
