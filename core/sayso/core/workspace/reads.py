"""What a call read, kept in a form that tells quickly whether it has changed since. All of this blocks."""

import os
from collections.abc import Container
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from sayso.core.base.values import Value
from sayso.core.workspace.changes import name_of, parent_of
from sayso.core.workspace.disk import digest_of
from sayso.core.workspace.stat_cache import Stamp, stamp_of

_MAX_HASHED_BYTES = 64_000_000
"""A larger input is compared by its size and time alone."""


class FileRead(Value):
    path: str
    """Relative to the workspace, or absolute for a file that the user granted."""
    digest: str = ""
    size: int = 0
    mtime_ns: int | None = None
    is_guess: bool = False
    """The call only names it. Sayso did not see it being opened."""
    is_append: bool = False
    matches: tuple[str, ...] | None = None
    """If `path` ends in a pattern, such as `in/*.csv`, the files that matched."""

    @classmethod
    def of(cls, path: str, file: Path) -> "FileRead | None":
        """`file` is where its bytes are. None unless that is a regular file that can be read."""
        stamp = _stamp(file)
        if stamp is None or not stamp.is_file or stamp.closed:
            return None
        digest = current_digest(file) if stamp.size <= _MAX_HASHED_BYTES else ""
        return (
            None
            if digest is None
            else cls(path=path, digest=digest, size=stamp.size, mtime_ns=stamp.mtime_ns)
        )

    def changed_paths(self, root: Path, own: Container[str]) -> list[str]:
        """Its path if it has changed or gone. For a pattern, the new matches that are not in `own`."""
        if self.matches is not None:
            folder, known = parent_of(self.path), set(self.matches)
            try:
                names = os.listdir(root / folder)
            except OSError:
                return []
            paths = (f"{folder}/{name}" if folder else name for name in names)
            return sorted(p for p in paths if is_match(p, self.path) and p not in known and p not in own)
        stamp = _stamp(root / self.path)
        if stamp is None or stamp.size != self.size:
            return [self.path]
        if stamp.mtime_ns == self.mtime_ns or stamp.closed:
            return []
        return [] if self.digest and current_digest(root / self.path) == self.digest else [self.path]


def is_match(path: str, pattern: str) -> bool:
    """Hidden files and the lock files of Office do not count."""
    return not name_of(path).startswith((".", "~$")) and fnmatchcase(name_of(path), name_of(pattern))


def current_digest(file: Path) -> str | None:
    stamp = _stamp(file)
    try:
        return _digest(file, stamp) if stamp and stamp.is_file and not stamp.closed else None
    except OSError:
        return None


def _stamp(file: Path) -> Stamp | None:
    try:
        return stamp_of(file)
    except OSError:
        return None


@lru_cache(maxsize=4096)
def _digest(file: Path, _: Stamp) -> str:
    return digest_of(file)
