"""Finds another file in the workspace with the same contents as a given one."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from sayso.core.workspace.changes import ChangeSet, Entry, is_file
from sayso.core.workspace.contents import inspect
from sayso.core.workspace.listing import Change
from sayso.core.workspace.repository import MACHINE_FOLDER, git_folder
from sayso.core.workspace.secrets import is_secret
from sayso.core.workspace.stat_cache import walk_files

_MAX_FILES_SEARCHED = 200_000


class Twins:
    """Among the files that are there once a change set has landed. Every method blocks on the disk."""

    def __init__(self, root: Path, change_set: ChangeSet, draft: ChangeSet) -> None:
        self._root, self._change_set, self._draft = root, change_set, draft
        self._read: dict[int, dict[str, str]] = {}
        """For each size, the paths of the files that were read, by digest."""

    def marked(self, changes: Sequence[Change]) -> tuple[Change, ...]:
        """The changes, with each deleted duplicate naming its twin."""

        def with_twin(change: Change) -> Change:
            if change.kind != "delete" or change.group or not (change.before and change.before.size):
                return change
            twin = self._written.get(change.before.digest) or self.untouched(change.before)
            return change.model_copy(update={"twin": twin}) if twin else change

        return tuple(map(with_twin, changes))

    def untouched(self, entry: Entry) -> str:
        """The path of one that neither the change set nor the draft touches, or "" if there is none."""
        paths = self._files_by_size.get(entry.size, [])
        known = self._read.setdefault(entry.size, {})
        while paths and entry.digest not in known:  # Each file is read once, however many are looked for.
            with suppress(OSError):
                if found := inspect(self._root / (path := paths.pop()))[0]:
                    known.setdefault(found.digest, path)
        return known.get(entry.digest, "") if is_file(entry) else ""

    @cached_property
    def _written(self) -> dict[str, str]:
        deltas = (self._draft.by_path | self._change_set.by_path).values()
        kept = (d for d in deltas if not (git_folder(d.path) or self._change_set.ignored_folder(d.path)))
        return {d.after.digest: d.path for d in kept if d.after and is_file(d.after)}

    @cached_property
    def _files_by_size(self) -> dict[int, list[str]]:
        found, touched = defaultdict(list), self._change_set.by_path.keys() | self._draft.by_path.keys()
        for path, entry in islice(walk_files(self._root, MACHINE_FOLDER), _MAX_FILES_SEARCHED):
            with suppress(OSError):
                if path not in touched and entry.is_file(follow_symlinks=False) and not is_secret(path):
                    found[entry.stat(follow_symlinks=False).st_size].append(path)
        return found
