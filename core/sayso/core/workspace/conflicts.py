"""Reasons why a change may not be written now."""

import os
import sys
import time
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from sayso.core.base.errors import SaysoError
from sayso.core.base.language import sentences, tr
from sayso.core.base.values import Value
from sayso.core.workspace.disk import READER_PAUSES
from sayso.core.workspace.repository import git_folder

if sys.platform == "win32":
    from sayso.core.base.windows import is_held_open

_SIDECARS = ("-wal", "-shm", "-journal")
"""SQLite keeps part of a database in these, so if one of them is in use, all of them are."""


Cause = Literal[
    "changed", "in_use", "unreadable", "not_kept", "protected", "no_room", "other_folder",
    "depends", "last_copy", "git_changed", "git_incomplete", "kept_beside",
]  # fmt: skip


class Conflict(Value):
    path: str
    cause: Cause
    other: str = ""
    """A second path that the cause concerns."""

    @property
    def text(self) -> str:
        messages = {
            "changed": tr("{path} has changed in the meantime, so it is left alone."),
            "in_use": tr("{path} is open in another program. Close it there, then retry."),
            "unreadable": tr("{path} cannot be read, so it is left alone. Check its permissions."),
            "not_kept": tr("No copy of {path} was kept, so it cannot be restored."),
            "no_room": tr("{path} is left alone, because there is no room to keep a copy of it."),
            "other_folder": tr("{path} is left alone, because its folder has been replaced by another."),
            "protected": tr("{path} is protected, so it is left alone."),
            "depends": tr("{path} is left alone, because it belongs with the change to {other}."),
            "last_copy": tr("{path} is left alone, because it may hold the last copy of {other}."),
            "kept_beside": tr(
                "{path} was saved while Sayso wrote to it. The other version is kept as {other}."
            ),
            "git_changed": tr(
                "Git has been used in {path} in the meantime, so its commits, branches and index are left"
                " alone."
            ),
            "git_incomplete": tr(
                "{path} is left alone, because git would lack objects that its history needs."
            ),
        }
        return messages[self.cause].format(path=self.path, other=self.other)


class ConflictError(SaysoError):
    def __init__(self, conflicts: Collection[Conflict]) -> None:
        super().__init__(sentences(*(conflict.text for conflict in conflicts)))
        self.conflicts = conflicts


def in_use(root: Path, paths: Collection[str]) -> set[str]:
    """Those of these files that some program has open for writing, or has marked as being edited."""
    if not paths:
        return set()
    busy = {_database(path) for path in _held_open(root, paths)}
    locked_stores = {
        store
        for store in set(map(git_folder, paths))
        if store and any(os.path.exists(root / store / lock) for lock in ("index.lock", "HEAD.lock"))
        if f"{store}/index.lock" not in paths
    }
    return {
        path
        for path in paths
        if _database(f"{root}{os.sep}{path}") in busy
        or _has_lock_file(root, path)
        or (locked_stores and git_folder(path) in locked_stores)
    }


def _database(path: str) -> str:
    return next((path.removesuffix(end) for end in _SIDECARS if path.endswith(end)), path)


def _held_open(root: Path, paths: Collection[str]) -> list[str]:
    if sys.platform == "win32":
        held = [place for path in paths if is_held_open(place := f"{root}{os.sep}{path}")]
        for seconds in READER_PAUSES:
            if held:
                time.sleep(seconds)
                held = [*filter(is_held_open, held)]
        return held
    import psutil

    processes = psutil.process_iter(["open_files"])
    opened = (file for process in processes for file in process.info["open_files"] or ())
    # macOS does not say how a file was opened, and Spotlight and Quick Look read files all the time.
    return [file.path for file in opened if getattr(file, "mode", "r") != "r"]


def _has_lock_file(root: Path, path: str) -> bool:
    """Office suites put a marker beside an open document. Word's marker has a shortened name."""
    folder, _, name = path.rpartition("/")
    markers = [f".~lock.{name}#", f"~${name}"]
    if name.lower().endswith((".doc", ".docx")):
        markers += [f"~${name[1:]}", f"~${name[2:]}"]
    return any(os.path.lexists(f"{root}/{folder}/{marker}") for marker in markers)
