"""A tree in Sayso's own storage that is brought up to date by its differences."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from sayso.core.base.errors import CallError
from sayso.core.sandbox.view import MASK, MASK_TEXT
from sayso.core.workspace.changes import Entry, is_sparse
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.disk import clone_file, copy_file, remove_file
from sayso.core.workspace.folder_watch import FolderWatch
from sayso.core.workspace.metadata import read_metadata, write_metadata
from sayso.core.workspace.stat_cache import Stamp, StampIndex, is_locked, spare_bytes, stamp_of

Origin = Stamp | Entry | None
"""The workspace's own, as it was stamped; the draft's; or a whiteout, which hides a path in an overlay."""


class Mirror:
    """An overlay's draft layer, or the whole of a copy. Every method blocks on the disk."""

    def __init__(
        self, root: Path, workspace: Path, contents: Contents, watch: FolderWatch | None = None
    ) -> None:
        self.root = root
        self._workspace = workspace
        self._contents = contents
        self.origins: dict[str, Origin] = {}
        """What each path was made from. One that is in the tree and not here must be made again."""
        self.index = StampIndex(root, unlock=True, watch=watch)

    def update(
        self, wanted: Mapping[str, Origin], paths: Iterable[str], abandoned: Callable[[], bool]
    ) -> None:
        """Of `paths`, those in `wanted` are made so, and the others are removed. All else stays as it is."""
        self.root.mkdir(parents=True, exist_ok=True)
        stamps = self.index.stamps
        locked = sorted(path for path in self.index.folders if is_locked(stamps[path].mode))
        for path in locked:
            (self.root / path).chmod(0o700)
        wrong = sorted(
            {*locked, *(p for p in paths if p not in wanted or self.origins.get(p, ...) != wanted[p])}
        )
        folders = {path: mode for path in wrong if (mode := _folder_mode(wanted.get(path))) is not None}
        for path in reversed(wrong):
            self.origins.pop(path, None)
            if path in stamps and not (stamps[path].is_folder and path in folders):
                self._remove(path)
        missing = [path for path in wrong if path in wanted]
        self._check_room(sum(origin.size for path in missing if (origin := wanted[path])))
        for path in missing:
            if abandoned():
                return
            if path in folders:
                (self.root / path).mkdir(exist_ok=True)
                self.index.note(path, Stamp(stat.S_IFDIR))
            else:
                try:
                    self._write(path, wanted[path])
                except OSError:
                    (self.root / path).unlink(missing_ok=True)
                    raise
                self._record(path, wanted[path])
        for path in reversed(folders):
            (self.root / path).chmod(folders[path])
            self._record(path, wanted[path])

    def _record(self, path: str, origin: Origin) -> None:
        if stamp := stamp_of(self.root / path):
            self.index.note(path, stamp)
            self.origins[path] = origin

    def _remove(self, path: str) -> None:
        if self.index.stamps[path].is_folder:
            (self.root / path).rmdir()
        else:
            with suppress(FileNotFoundError):
                remove_file(self.root / path)
        self.index.note(path, None)

    def _check_room(self, size: int) -> None:
        if size and size > spare_bytes(self.root):
            raise CallError(
                f"The disk has no room for a copy of the files ({size:,} bytes). The user can free some,"
                ' choose a smaller folder, or set boundary = "host" for this one in the settings file.'
            )

    def _write(self, path: str, origin: Origin) -> None:
        target = self.root / path
        entry = origin.entry() if isinstance(origin, Stamp) else origin
        if origin is None:
            _make_node(target, stat.S_IFCHR)
        elif entry is None:
            return  # A device cannot be made.
        elif isinstance(origin, Stamp) and origin.closed:
            return  # Reading a cloud placeholder would download it.
        elif entry.kind == "link":
            target.symlink_to(entry.target)
        elif entry.kind in ("pipe", "socket"):
            _make_node(target, stat.S_IFIFO if entry.kind == "pipe" else stat.S_IFSOCK)  # It leads nowhere.
            with suppress(FileNotFoundError):
                target.chmod(entry.mode)
        elif entry == MASK:
            _write_mask(target)
        elif isinstance(origin, Entry):
            _copy(self._contents.path(entry.digest), target, entry)
        else:
            try:
                metadata = read_metadata(source := self._workspace / path, source.lstat())
                _copy(source, target, entry.model_copy(update={"metadata": metadata}) if metadata else entry)
            except PermissionError:
                if sys.platform != "win32":  # There a mask could be read, and be taken for the file.
                    _write_mask(target)
            except FileNotFoundError:
                return  # the user has just removed it


def _folder_mode(origin: Origin) -> int | None:
    if isinstance(origin, Stamp):
        return stat.S_IMODE(origin.mode) if origin.is_folder else None
    return origin.mode if origin and origin.kind == "folder" else None


def _copy(source: Path, target: Path, entry: Entry) -> None:
    if is_sparse(entry):
        copy_file(source, target, sparse=True)
    else:
        clone_file(source, target)
    if entry.metadata:
        # An overlay cannot write to a file of another group.
        write_metadata(target, entry.metadata.model_copy(update={"group": None}))
    target.chmod(entry.mode)
    if entry.mtime_ns is not None:
        os.utime(target, ns=(entry.mtime_ns, entry.mtime_ns))


def _make_node(target: Path, kind: int) -> None:
    if sys.platform == "linux":
        os.mknod(target, kind)


def _write_mask(target: Path) -> None:
    target.write_bytes(MASK_TEXT)
    target.chmod(MASK.mode)
