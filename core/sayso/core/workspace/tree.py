"""A workspace as the file tools see it: with the draft laid over it, and with every link resolved."""

import os
import re
import stat
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sayso.core.base.errors import CallError
from sayso.core.base.limits import check_count, check_paths
from sayso.core.workspace.changes import ChangeSet, Delta, Entry, ancestors, is_folder
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.secrets import Secrets
from sayso.core.workspace.spelling import check_length, check_name, on_disk

_MAX_LINKS = 40
_MAX_PATH_LENGTH = 4096
_INVALID_IN_PATH = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
"""U+DC80 to U+DCFF are allowed: Python uses them for the bytes of a name in another encoding."""
_UMASK = os.umask(0o077)  # it can be read only by setting it, so do that before any thread writes
os.umask(_UMASK)


@dataclass(frozen=True)
class Tree:
    """Every method blocks on the disk. Paths are relative, as `resolve` gives them; the root is ""."""

    root: Path
    contents: Contents
    draft: ChangeSet

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.root)

    def resolve(self, name: str, *, follow: bool = True) -> str | Path:
        """Where a name leads: to a path in the workspace, or to a real path outside it.

        Links are followed one at a time, since any of them may exist only in the draft. Without `follow`,
        a final link is not resolved.
        """
        if _INVALID_IN_PATH.search(name):
            raise CallError("A path cannot contain a NUL or half a character.")
        if len(name) > _MAX_PATH_LENGTH:
            raise CallError(f"A path cannot be longer than {_MAX_PATH_LENGTH:,} characters.")
        wanted = self.root / (os.path.expanduser(name) if name.startswith("~/") else name)
        if not wanted.is_absolute():  # On Windows, a:b is a path on drive A.
            check_name(name)
        here, remaining, links = Path(wanted.anchor), list(reversed(wanted.parts[1:])), 0
        while remaining:
            part = remaining.pop()
            there = here.parent if part == ".." else here / self._spelt(here, part)
            if (remaining or follow) and (target := self._link_target(there)):
                links += 1
                if links > _MAX_LINKS:
                    raise CallError(f"{name} leads through a loop of links.")
                remaining += reversed(Path(target).parts)
            else:
                here = there
        return self._relative(here) if here.is_relative_to(self.root) else here

    def peek(self, path: str) -> Entry | None:
        """The entry at a path, without reading the file, so a file on disk has no digest."""
        if delta := self.draft.by_path.get(path):
            return delta.after
        if self._hidden(path):
            return None
        try:
            status = (self.root / path).lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if stat.S_ISLNK(status.st_mode):
            return Entry(kind="link", target=os.readlink(self.root / path))
        if stat.S_ISREG(status.st_mode):
            return Entry(kind="file", size=status.st_size)
        return Entry(kind="folder" if stat.S_ISDIR(status.st_mode) else "pipe")

    def entry(self, path: str, *, needed: bool = False) -> Entry | None:
        """The entry at a path. A file's contents are stored as by `Contents.capture`."""
        if delta := self.draft.by_path.get(path):
            return delta.after
        return None if self._hidden(path) else self.contents.capture(self.root / path, needed=needed)

    def file(self, path: str) -> Path:
        """Where a file's bytes can be read."""
        delta = self.draft.by_path.get(path)
        return self.contents.path(delta.after.digest) if delta and delta.after else self.root / path

    def children(self, path: str) -> list[str]:
        delta = self.draft.by_path.get(path)
        real = os.listdir(self.root / path) if not delta or is_folder(delta.before) else []
        found = {f"{path}/{name}" if path else name for name in real}
        found.update(self.draft.by_folder.get(path, ()))
        return sorted(child for child in found if child not in self.draft.by_path or self.peek(child))

    def descendants(self, path: str) -> list[str]:
        """A path and everything beneath it. Raises if that is more than one call may change."""
        found = [path]
        for each in found:
            if is_folder(self.peek(each)):
                found += self.children(each)
                check_count(found)
        return found

    def missing_folders(self, path: str) -> list[Delta]:
        """The folders that must be made before something can be put at a path."""
        check_paths([path])
        check_length(self.root, path)
        deltas = []
        for folder in ancestors(path):
            if (entry := self.peek(folder)) is None:
                created = Entry(kind="folder", mode=new_mode(0o777))
                deltas.append(Delta(path=folder, before=None, after=created))
            elif not is_folder(entry):
                raise CallError(f"{folder} is a file, so nothing can be put inside it.")
        return deltas

    def _spelt(self, folder: Path, name: str) -> str:
        check_name(name)
        if self.root.is_relative_to(folder / name):
            return name
        is_drafted = folder.is_relative_to(self.root) and self._relative(folder / name) in self.draft.by_path
        return name if is_drafted else on_disk(folder, name)

    def _relative(self, path: Path) -> str:
        return "/".join(path.relative_to(self.root).parts)

    def _hidden(self, path: str) -> bool:
        """Whether the draft has put something else in place of a real folder above this path."""
        above = (self.draft.by_path.get(folder) for folder in ancestors(path))
        return any(delta and not (is_folder(delta.before) and is_folder(delta.after)) for delta in above)

    def _link_target(self, path: Path) -> str:
        if not path.is_relative_to(self.root):
            return os.readlink(path) if os.path.islink(path) else ""
        entry = self.peek(self._relative(path))
        return entry.target if entry else ""


def new_mode(requested: int) -> int:
    """The mode that any other program of the user's would give a new file or folder."""
    return requested & ~_UMASK
