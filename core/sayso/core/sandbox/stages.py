"""Where a job's writes are staged: in an overlay or in a copy. That is apart from what confines it."""

import os
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from sayso.core.sandbox.effects import Traces
from sayso.core.sandbox.mirror import Mirror, Origin
from sayso.core.sandbox.view import View
from sayso.core.workspace.changes import Entry, ancestors, is_folder, parent_of
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.folder_watch import FolderWatch
from sayso.core.workspace.stat_cache import Stamp, StampIndex, remove_tree, scan, settle


@dataclass(frozen=True)
class OverlayLayers:
    """The folders of an overlay whose lowest layer is the workspace."""

    draft: Path
    upper: Path
    work: Path

    @classmethod
    def create(cls, workspace: Path, draft: Path, job_folder: Path) -> Self:
        layers = cls(draft, job_folder / "upper", job_folder / "work")
        layers.work.mkdir()
        layers.upper.mkdir()
        layers.upper.chmod(stat.S_IMODE(workspace.stat().st_mode))
        return layers


Staging = OverlayLayers | Path
"""What a job is shown in place of the workspace: an overlay, or a folder that holds a copy."""


class Overlay:
    """The workspace, under a layer for the draft, under a fresh layer for what the job writes."""

    def __init__(self, folder: Path, workspace: Path, contents: Contents) -> None:
        self._layer = Mirror(folder, workspace, contents)
        self.writes = folder
        self._started = 0

    def prepare(self, view: View, job_folder: Path, abandoned: Callable[[], bool]) -> Staging:
        # A whiteout that hides nothing would show up in listings.
        wanted = {path: entry for path, entry in view.overrides.items() if entry or view.real(path)}
        self._layer.update(wanted, {*wanted, *self._layer.index.stamps}, abandoned)
        layers = OverlayLayers.create(view.workspace, self._layer.root, job_folder)
        self.writes, self._started = layers.upper, time.time_ns()
        return layers

    def traces(self, view: View, replaced: Collection[str] = ()) -> Traces:
        """`replaced` are the paths that the job renamed something onto."""
        made = scan(self.writes, unlock=True)
        covers = {p for p, stamp in made.items() if not stamp.is_folder or self._is_marked(p, "opaque")}

        @cache
        def times(path: str) -> tuple[bool, bool]:
            """Whether the real path has changed since the job started: at all, and in its contents."""
            with suppress(OSError):
                status = os.lstat(f"{view.workspace}/{path}")
                return (
                    self._started <= status.st_ctime_ns <= time.time_ns(),
                    status.st_mtime_ns == status.st_ctime_ns,
                )
            return False, False

        @cache
        def is_swapped(folder: str) -> bool:
            return any(times(each) == (True, False) for each in (folder, *ancestors(folder)) if each)

        @cache
        def nearest_real(folder: str) -> str:
            return next((each for each in (folder, *ancestors(folder)) if each and view.real(each)), "")

        def is_stale(path: str) -> bool:
            if is_swapped(parent_of(path)):
                return True
            if stamp := view.real(path):
                return not stamp.is_folder and times(path)[0]
            # The user deleted it, if the job found a file there and the real folder has changed meanwhile.
            written = path in made and made[path].mtime_ns >= self._started
            if not (written and times(nearest_real(parent_of(path)))[0]):
                return False
            return path in replaced or path in copied_up

        copied_up = {
            path for path, stamp in made.items() if stamp.is_file and self._is_marked(path, "origin")
        }
        return Traces(self.writes, made, made.keys() | view.beneath(covers), is_stale)

    def _is_marked(self, path: str, attribute: str) -> bool:
        name = f"user.overlay.{attribute}"
        return sys.platform == "linux" and name in os.listxattr(
            f"{self.writes}/{path}", follow_symlinks=False
        )


class Copy:
    """A mirror of the workspace. What a job changed in it is put back before the next.

    Apart from looking at metadata, the work is in proportion to what has changed.
    """

    def __init__(self, folder: Path, workspace: Path, contents: Contents, *, watched: bool = False) -> None:
        self._mirror = Mirror(folder, workspace, contents, FolderWatch() if watched else None)
        self._real = StampIndex(workspace, watch=FolderWatch() if watched else None)
        self.writes = folder
        self._overrides: Mapping[str, Entry | None] = {}
        self._wanted: dict[str, Origin] = {}
        self._unsettled: set[str] = set()
        """The paths at which the mirror may not be as it should."""
        self._is_used = False
        self.placeholders: set[str] = set()
        """The files that are in the cloud, and so are left out."""

    def prepare(self, view: View, job_folder: Path, abandoned: Callable[[], bool]) -> Staging:
        if self._is_used:
            self._rescan()
        real = self._real.stamps
        self.look_at_the_workspace()
        overridden = {path for path, _ in self._overrides.items() ^ view.overrides.items()}
        self._unsettled.update(overridden, *map(self._real.beneath, overridden & self._real.folders))
        self._overrides = view.overrides
        settle(real[path] for path in self._unsettled if path in real)
        covers = {path for path, entry in view.overrides.items() if not is_folder(entry)}
        covers |= {path for path in view.overrides if path in real and not real[path].is_folder}
        for path in self._unsettled:
            is_shown = not covers or covers.isdisjoint([path, *ancestors(path)])
            if origin := view.overrides.get(path) or (real.get(path) if is_shown else None):
                self._wanted[path] = origin
            else:
                self._wanted.pop(path, None)
        self._mirror.update(self._wanted, self._unsettled, abandoned)
        self._unsettled = {p for p in self._unsettled if p in self._wanted and p not in self._mirror.origins}
        if (mode := view.workspace.stat().st_mode) != self.writes.stat().st_mode:
            self.writes.chmod(stat.S_IMODE(mode))
        self._is_used = True
        return self.writes

    def look_at_the_workspace(self, *, after_a_job: bool = False) -> set[str]:
        """Returns what has changed in it since the last look."""
        changed, real = set(self._real.refresh(after_a_job=after_a_job)), self._real.stamps
        self._unsettled |= changed
        self.placeholders -= changed
        self.placeholders.update(p for p in changed if p in real and real[p].is_file and real[p].closed)
        return changed

    def traces(self, view: View, replaced: Collection[str] = ()) -> Traces:
        touched, stamps = self._rescan(), self._mirror.index.stamps
        made = {path: stamps[path] for path in touched if path in stamps}
        return Traces(self.writes, made, touched, lambda path: view.listed(path) != self._wanted.get(path))

    def saved(self) -> list[tuple[str, Stamp, Stamp]]:
        """Each path that is a copy of the workspace's own, with its stamp there and its stamp here."""
        origins, stamps = self._mirror.origins.items(), self._mirror.index.stamps
        return [(path, origin, stamps[path]) for path, origin in origins if isinstance(origin, Stamp)]

    def restore(self, saved: Iterable[tuple[str, Stamp, Stamp]]) -> None:
        """Take over a mirror that an earlier process left. Whatever else it holds is removed."""
        for path, origin, stamp in saved:
            self._mirror.index.note(path, stamp)
            self._mirror.origins[path] = origin
            self._unsettled.add(path)
        self._is_used = True

    def _rescan(self) -> set[str]:
        self._is_used = False
        try:
            touched = set(self._mirror.index.refresh(after_a_job=True))
        except OSError:  # The job left something out of reach, so the next gets a new mirror.
            remove_tree(self.writes)
            self._mirror.index, self._mirror.origins = StampIndex(self.writes, unlock=True), {}
            self._unsettled.update(self._wanted)
            raise
        for path in touched:
            self._mirror.origins.pop(path, None)
        self._unsettled |= touched
        return touched


Stage = Overlay | Copy
