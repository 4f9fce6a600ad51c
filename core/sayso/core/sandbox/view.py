"""The workspace as a sandboxed job finds it: through the draft, with its secrets masked."""

import asyncio
import hashlib
from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

from sayso.core.workspace.changes import ChangeSet, Entry, ancestors, is_folder, parent_of
from sayso.core.workspace.repository import ask_git, entries_for, find_repository, is_blob
from sayso.core.workspace.secrets import PACKAGE_FOLDERS, is_secret, secret_files
from sayso.core.workspace.spelling import is_spelt_so
from sayso.core.workspace.stat_cache import Stamp, scan, stamp_of, walk_files

MASK_TEXT = b"Sayso put this in place of a file that commands may not read.\n"
MASK = Entry(kind="file", mode=0, digest=hashlib.sha256(MASK_TEXT).hexdigest(), size=len(MASK_TEXT))
"""Unreadable, so that a backup or a commit fails aloud and does not quietly take the stand-in."""


class MaskedSecrets:
    """The files of a workspace that jobs may not read. They are looked for once."""

    def __init__(self, workspace: Path) -> None:
        self._workspace, self._lock = workspace, asyncio.Lock()
        self._found: tuple[str, ...] | None = None
        self._moved: set[str] = set()

    async def paths(self) -> tuple[str, ...]:
        async with self._lock:
            if self._found is None:
                self._found = await asyncio.to_thread(find_secrets, self._workspace)
        return tuple(sorted({*self._found, *self._moved}))

    def follow(self, kept: ChangeSet) -> None:
        masked = {*(self._found or ()), *self._moved}
        for target, source in kept.moves.items():
            if source in masked or (is_secret(source) and not is_secret(target)):
                self._moved.add(target)


def find_secrets(workspace: Path) -> tuple[str, ...]:
    """The files to mask. One that is just as git has it is left out, since a job could ask git for it."""
    found = {workspace / path for path in secret_files(workspace, dict(walk_files(workspace)))}
    return tuple(sorted(file.relative_to(workspace).as_posix() for file in found - _held_by_git(found)))


def find_outside_secrets(folder: Path) -> set[Path]:
    """What to mask in a folder that a job may read. Even a read-only socket or pipe leads to a program."""
    files = dict(walk_files(folder, PACKAGE_FOLDERS))
    special = {folder / path for path, entry in files.items() if not (entry.is_symlink() or entry.is_file())}
    return {folder / path for path in secret_files(folder, files)} | special


def _held_by_git(files: Collection[Path]) -> set[Path]:
    """Being in the index is not enough: a job can add a name there without reading the file."""
    by_top: dict[Path, list[str]] = {}
    for file in files:
        if repository := find_repository(file.parent):
            by_top.setdefault(repository.top, []).append(file.relative_to(repository.top).as_posix())
    return {
        top / path
        for top, paths in by_top.items()
        for path, fields in entries_for(paths, partial(ask_git, top, "ls-files", "--stage", "-z"))
        if is_blob(top / path, fields[1])
    }


class View:
    """Made for one job. Links are never followed, so nothing outside the workspace is reached."""

    def __init__(self, workspace: Path, draft: ChangeSet, secrets: Collection[str]) -> None:
        self.workspace, self.draft = workspace, draft
        self._real_folders = {"": True}
        self._is_spelt_so = cache(partial(is_spelt_so, workspace))
        self.overrides: dict[str, Entry | None] = {delta.path: delta.after for delta in draft.deltas}
        """What differs from the workspace, with every folder on the way to it. None hides a path."""
        self.masked = {path for path in secrets if self._is_file(path)}
        self.overrides |= dict.fromkeys(self.masked, MASK)
        for path, entry in list(self.overrides.items()):
            if entry or self.real(path):
                self._add_folders_above(path)

    def real(self, path: str) -> Stamp | None:
        """What the workspace itself has at a path, unless the draft has removed a folder above it."""
        return stamp_of(f"{self.workspace}/{path}") if self._shows_real(path.rpartition("/")[0]) else None

    def listed(self, path: str) -> Stamp | None:
        """Like `real`, unless the disk finds it only under another spelling, as after a rename of case."""
        stamp = self.real(path)
        return stamp if stamp and all(map(self._is_spelt_so, (path, *ancestors(path)))) else None

    def beneath(self, folders: Collection[str]) -> set[str]:
        """Every path inside these folders."""
        found = {p for p in self.overrides if any(above in folders for above in ancestors(p))}
        for folder in folders:
            if (
                self._shows_real(parent_of(folder))
                and self._shows_real(folder)
                and not any(above in folders for above in ancestors(folder))
            ):
                found.update(f"{folder}/{path}" for path in scan(self.workspace / folder))
        return found

    def _shows_real(self, folder: str) -> bool:
        for path in reversed([folder, *ancestors(folder)]) if folder not in self._real_folders else ():
            if path not in self._real_folders:
                kept = path not in self.overrides or is_folder(self.overrides[path])
                self._real_folders[path] = bool(kept and (stamp := self.real(path)) and stamp.is_folder)
        return self._real_folders[folder]

    def _is_file(self, path: str) -> bool:
        if path in self.overrides:
            return bool((entry := self.overrides[path]) and entry.kind == "file")
        return bool((stamp := self.real(path)) and stamp.is_file)

    def _add_folders_above(self, path: str) -> None:
        for folder in ancestors(path):
            if folder in self.overrides:
                return
            stamp = self.real(folder)  # the user may have removed it since the draft was made
            kept = stamp.entry() if stamp and stamp.is_folder else None
            self.overrides[folder] = kept or Entry(kind="folder", mode=0o755)
