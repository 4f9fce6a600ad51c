"""The steps that put a change set in place, each of which can be taken back.

Nothing is overwritten. What leaves a path is first renamed aside and then looked at, so a save that came
at the last moment is seen, and is still there to be put back.
"""

import errno
import hashlib
import os
import posixpath
import stat
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import count
from pathlib import Path

from sayso.core.workspace.changes import (
    ChangeSet,
    Delta,
    Entry,
    Metadata,
    folders_above,
    is_file,
    is_folder,
    is_sparse,
    name_of,
    parent_of,
    same,
    same_contents,
)
from sayso.core.workspace.conflicts import Conflict, ConflictError
from sayso.core.workspace.contents import Contents, inspect
from sayso.core.workspace.disk import copy_file, remove_file, rename_new
from sayso.core.workspace.metadata import inherit_metadata, set_mode, write_metadata
from sayso.core.workspace.stat_cache import Stamp, scan, stamp_of

OLD, NEW = ".old", ".new"
"""The endings of temporary names: for what was set aside, and for what is staged."""


class Swap:
    """One attempt at a change set. Every method blocks on the disk."""

    def __init__(
        self,
        root: Path,
        contents: Contents,
        change_set: ChangeSet,
        change_id: str,
        report: Callable[[Conflict], None],
    ) -> None:
        """`report` hears of each file that had to be kept under another name."""
        self._root, self._contents, self._change_set, self._report = root, contents, change_set, report
        self.prefix = f".sayso-{change_id}-"
        self._deltas = change_set.deltas
        self._changing = {d.path for d in self._deltas if is_folder(d.before) != is_folder(d.after)}
        self._staged: dict[str, str] = {}
        self._first_names: dict[tuple[int, str], str] = {}
        self._aside: dict[str, Stamp] = {}
        self._placed: set[str] = set()
        self._steps_back: list[Callable[[], object]] = []

    @cached_property
    def folders(self) -> set[Path]:
        """Those that it writes in."""
        above = folders_above(self._change_set.by_path)
        return {self._root / name for name in ("", *above) if name_of(name) != ".."}

    @cached_property
    def moves(self) -> dict[str, str]:
        """The moves that a rename can make. One between two disks is a copy and a deletion."""

        @cache
        def disk(folder: str) -> int | None:
            with suppress(OSError):
                return os.stat(self._place(folder)).st_dev
            return None

        every = self._change_set.moves.items()
        return {to: source for to, source in every if disk(self._lasting(to)) == disk(self._lasting(source))}

    def temporary(self, path: str, ending: str) -> str:
        """A name in the nearest folder that exists before and after. It is the same after a crash."""
        if name_of(path).startswith(self.prefix):
            return path
        name = self.prefix + hashlib.sha256(os.fsencode(path)).hexdigest()[:16] + ending
        return f"{folder}/{name}" if (folder := self._lasting(path)) else name

    def stage(self) -> list[str]:
        """Write the new contents under temporary names, so that a full disk does no harm. Returns those."""
        for delta in self._deltas:
            if delta.after and not (
                is_folder(delta.after) or delta.keeps_contents or delta.path in self.moves
            ):
                self._staged[delta.path] = place = self._place(self.temporary(delta.path, NEW))
                try:
                    self._stage(delta, delta.after, place)
                except OSError as error:
                    error.filename = delta.path
                    raise
        return list(self._staged.values())

    def run(self, seen: Mapping[str, Stamp]) -> None:
        """`seen` has what the last check found. Raises `ConflictError` at a path that has changed since."""
        sources = set(self.moves.values())
        try:
            for delta in reversed(self._deltas):
                if delta.before and (
                    not delta.after or delta.path in self._changing or delta.path in sources
                ):
                    self._take_out(delta, seen.get(delta.path))
            for delta in self._deltas:
                if delta.after:
                    self._put(delta, delta.after, seen.get(delta.path))
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.EEXIST, errno.ENOTEMPTY) and self._root.is_dir():
                raise ConflictError([Conflict(path=delta.path, cause="changed")]) from error
            error.filename = delta.path
            raise

    def roll_back(self) -> None:
        """Take back every step so far, and remove the temporary files."""
        while self._steps_back:
            # The user has just put something in the way, or taken something away.
            with suppress(FileExistsError, FileNotFoundError):
                self._steps_back.pop()()
        self._root.stat()
        for path in self._aside:
            self.rescue(self.temporary(path, OLD), path)
        for path, place in self._staged.items():
            entry = self._change_set.by_path[path].after
            if path in self._placed and not same_contents(inspect(place)[0], entry):
                self.rescue(self.temporary(path, NEW), path)
            with suppress(FileNotFoundError, NotADirectoryError):
                remove_file(place)

    def clean_up(self) -> None:
        """Remove what was replaced, unless a program that had it open has written to it after all."""
        self._steps_back.clear()
        for path in self._aside.keys() - self.moves.values():
            aside = self.temporary(path, OLD)
            if self._aside[path].is_same_file(stamp_of(self._place(aside))):
                remove_file(self._place(aside))
            else:
                self.rescue(aside, path)

    def rescue(self, temporary: str, path: str) -> None:
        """Give a temporary file its own name back, or one like it if that is taken."""
        if temporary == path or not os.path.lexists(source := self._place(temporary)):
            return
        with suppress(FileExistsError, FileNotFoundError, NotADirectoryError):
            rename_new(source, self._place(path))
            return
        stem, suffix = os.path.splitext(name_of(path))
        for number in count(1):
            other = posixpath.join(parent_of(temporary), f"{stem[:50]} (kept {number}){suffix[:20]}")
            with suppress(FileExistsError):
                rename_new(source, self._place(other))
                self._report(Conflict(path=path, cause="kept_beside", other=other))
                return

    def _take_out(self, delta: Delta, seen: Stamp | None) -> None:
        assert delta.before
        place = self._place(delta.path)
        if seen is None:
            return  # It is gone already.
        if is_folder(delta.before):
            os.rmdir(place)
            self._steps_back.append(partial(_remake_folder, place, delta.before))
            return
        aside = self._place(self.temporary(delta.path, OLD))
        if aside != place:
            rename_new(place, aside)
            self._steps_back.append(partial(rename_new, aside, place))
        self._aside[delta.path] = seen
        if not seen.is_same_file(stamp_of(aside)):
            raise ConflictError([Conflict(path=delta.path, cause="changed")])

    def _put(self, delta: Delta, after: Entry, seen: Stamp | None) -> None:
        path, place = delta.path, self._place(delta.path)
        if is_folder(after):
            if not (seen and seen.is_folder):
                os.mkdir(place)
                self._steps_back.append(partial(_remove_if_empty, place))
                write_metadata(place, self._folder_metadata(path, after))
        elif delta.keeps_contents:
            assert seen
            self._adjust(place, seen, after, sets_time=delta.touch)
        else:
            if delta.before and not (path in self._aside or path in self._changing):
                self._take_out(delta, seen)
            moved = self.moves.get(path)
            source = self._place(self.temporary(moved, OLD)) if moved else self._staged[path]
            rename_new(source, place)
            self._placed.add(path)
            self._steps_back.append(partial(rename_new, place, source))
            if moved:
                self._adjust(place, self._aside[moved], after, sets_time=True)

    def _adjust(self, place: str, old: Stamp, new: Entry, *, sets_time: bool) -> None:
        if new.mode != stat.S_IMODE(old.mode):
            set_mode(place, new.mode)
            self._steps_back.append(partial(set_mode, place, stat.S_IMODE(old.mode)))
        if sets_time and new.mtime_ns not in (None, old.mtime_ns):
            _set_time(place, new.mtime_ns)
            self._steps_back.append(partial(_set_time, place, old.mtime_ns))

    def _folder_metadata(self, path: str, after: Entry) -> Metadata | None:
        """A sandbox cannot copy an ACL that names other users, so a renamed folder is given its old one."""
        source = self._change_set.renamed_folders.get(path)
        old = self._change_set.by_path[source].before if source else None
        known = [entry.metadata for entry in (old, after) if entry and entry.metadata]
        return max(known, key=lambda metadata: len(metadata.attributes), default=None)

    def _stage(self, delta: Delta, entry: Entry, place: str) -> None:
        if entry.kind == "link":
            os.symlink(entry.target, place)
        elif entry.kind == "pipe" and sys.platform != "win32":
            os.mkfifo(place)
            set_mode(place, entry.mode)
        elif not self._link(delta, entry, place):
            if copy_file(self._contents.place(entry.digest), place, sparse=is_sparse(entry)) != entry.digest:
                raise OSError(0, "Sayso's stored copy is damaged")
            if is_edit := is_file(delta.before):
                inherit_metadata(self._place(delta.path), place)
            write_metadata(place, entry.metadata)
            # With its old time, an edit that is taken back would go unnoticed by a build.
            _set_time(place, None if delta.undoing and is_edit else entry.mtime_ns)
            set_mode(place, entry.mode)

    def _link(self, delta: Delta, entry: Entry, place: str) -> bool:
        """Stage a hard-linked file as another name of its twin, if that is staged or in the folder."""
        if not (entry.metadata and entry.metadata.inode):
            return False
        key = entry.metadata.inode, entry.digest
        twin = self._first_names.get(key) or (self._linked_files.get(key[0]) if delta.undoing else None)
        with suppress(OSError):
            if twin and same(inspect(twin)[0], entry):
                os.link(twin, place)
                if delta.undoing and is_file(delta.before):
                    _set_time(place, None)
                return True
        self._first_names[key] = place
        return False

    @cached_property
    def _linked_files(self) -> dict[int, str]:
        """By inode, the files that this change set leaves alone."""
        found = scan(self._root).items()
        return {s.inode: self._place(p) for p, s in found if s.is_file and p not in self._change_set.by_path}

    def _lasting(self, path: str) -> str:
        while (path := parent_of(path)) in self._changing:
            pass
        return path

    def _place(self, path: str) -> str:
        return f"{self._root}/{path}"


def _set_time(place: str, mtime_ns: int | None) -> None:
    now = time.time_ns()
    os.utime(place, ns=(now, now if mtime_ns is None else mtime_ns))


def _remake_folder(place: str, entry: Entry) -> None:
    """It gets full access for now, since its files are put back next. `writable` restores a narrower mode."""
    os.mkdir(place)
    write_metadata(place, entry.metadata)
    set_mode(place, entry.mode | stat.S_IRWXU)


def _remove_if_empty(place: str) -> None:
    if not os.listdir(place):
        os.rmdir(place)
