"""What the user should be warned of in a change set, whichever tool made it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Literal

from sayso.core.base.language import byte_size, count, tr
from sayso.core.documents.reading import OFFICE_SUFFIXES, XLSX_SUFFIXES
from sayso.core.task.events import CardWarning
from sayso.core.workspace.changes import ChangeSet, Delta, Entry, is_file, name_of, parent_of
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.git_state import GitState, heads_in
from sayso.core.workspace.git_summary import GitSummary
from sayso.core.workspace.listing import Change, grouped_paths
from sayso.core.workspace.repository import (
    GENERATED_FOLDER,
    Repository,
    entries_for,
    find_repository,
    git_folder,
    is_blob,
)
from sayso.core.workspace.twins import Twins

_MAX_SEARCHED_BYTES = 64_000_000
_MAX_NEW_WORKBOOKS = 5
"""Only so many new workbooks in one change set are searched for errors, since each is calculated."""


class Warner:
    """For one change set. Every method blocks on the disk."""

    def __init__(self, root: Path, contents: Contents, change_set: ChangeSet, draft: ChangeSet) -> None:
        self._root, self._contents, self._change_set, self._draft = root, contents, change_set, draft
        self._surviving = {delta.after.digest for delta in change_set.deltas if delta.after}
        self._moved = set(change_set.moves.values())
        self._new_workbooks = 0
        self.twins = Twins(root, change_set, draft)

    def about(self, changes: Sequence[Change]) -> tuple[CardWarning, ...]:
        found: list[CardWarning] = []
        groups = grouped_paths(self._change_set)
        for change in changes:
            found += (
                self._about_group(change, groups[change.path]) if change.group else self._about_file(change)
            )
        return tuple(found)

    def about_the_mirror(self, task_id: str) -> tuple[CardWarning, ...]:
        """Code ran at a path that holds the task's id, and may have written it down, as a venv does."""
        mark, room, found = re.compile(rb"%s[\\/]+(mirror|jobs)" % task_id.encode()), _MAX_SEARCHED_BYTES, {}
        written = [(d.path, d.after) for d in self._change_set.deltas if d.after and not d.keeps_contents]
        for path, entry in sorted(written, key=lambda each: each[1].size):
            place = git_folder(path) or self._change_set.ignored_folder(path) or path
            if place not in found and (room := room - entry.size) > 0:
                with suppress(OSError):
                    if mark.search(
                        self._contents.read(entry) if is_file(entry) else os.fsencode(entry.target)
                    ):
                        found[place] = True
        text = tr(
            "{path} holds the path of the copy that the code ran in, so it may not work in your folder."
        )
        return tuple(
            CardWarning(kind="mirror_path", path=path, text=text.format(path=path)) for path in found
        )

    def _about_file(self, change: Change) -> Iterator[CardWarning]:
        path, delta = change.path, self._change_set.by_path[change.path]
        before = delta.before
        if before and self._is_unkept(delta):
            yield _no_undo(path, before.size) if is_file(before) else _lost_socket(path)
        if self._is_lost(delta) and not change.twin:
            yield from self._losses(change)
        elif change.kind == "add" and path.lower().endswith(XLSX_SUFFIXES) and not self._is_checkout:
            self._new_workbooks += 1
            yield from self._details_lost(change) if self._new_workbooks <= _MAX_NEW_WORKBOOKS else ()
        if any(each and _is_guarded(each) for each in (path, change.source)):
            text = tr("{path} decides what git or an agent does later. Read this change with care.")
            yield CardWarning(kind="guarded", path=path, text=text.format(path=path))
        if change.kind == "modify" and delta.breaks_hard_link:
            text = tr("{path} is hard-linked. Its other names will keep the old contents.")
            yield CardWarning(kind="hard_link", path=path, text=text.format(path=path))

    def _about_group(self, change: Change, paths: Sequence[str]) -> Iterator[CardWarning]:
        folder, deltas = change.path, [self._change_set.by_path[path] for path in paths]
        if unkept := [delta.before for delta in deltas if delta.before and self._is_unkept(delta)]:
            yield _no_undo(folder, sum(entry.size for entry in unkept))
        lost = [delta for delta in deltas if self._is_lost(delta) and not delta.after]
        if change.group == "git":
            if any(delta.path == f"{folder}/HEAD" for delta in lost):
                text = tr("Deletes the git history in {path}.").format(path=folder)
                yield CardWarning(kind="data_loss", path=folder, text=text)
        # A package manager deletes as it updates, and can fetch it all again.
        elif lost and (change.kind == "delete" or not GENERATED_FOLDER.fullmatch(name_of(folder))):
            text = tr("Deletes {files} ({size}) in the ignored folder {path}.").format(
                files=count(len(lost), tr("{n} file"), tr("{n} files")),
                size=byte_size(sum(delta.before.size for delta in lost if delta.before)),
                path=folder,
            )
            yield CardWarning(kind="data_loss", path=folder, text=text)

    def _is_unkept(self, delta: Delta) -> bool:
        return not (delta.keeps_contents or delta.path in self._moved or self._contents.has(delta.before))

    def _is_lost(self, delta: Delta) -> bool:
        return bool(delta.before and delta.before.size and delta.before.digest not in self._surviving)

    def _losses(self, change: Change) -> Iterator[CardWarning]:
        """For a change whose old contents survive nowhere else in the folder."""
        path, before, after = change.path, self._change_set.by_path[change.path].before, change.after
        assert before
        if after is None or after.size == 0:
            text = (
                tr("Empties {path} ({size}) without leaving a copy in the folder.")
                if is_file(after)
                else tr("Deletes {path} ({size}) without leaving a copy in the folder.")
            )
            other = ""
        elif other := self._replacement(change):
            text = tr("Overwrites {path} ({size}) with {other}, without leaving a copy in the folder.")
            # A script often saves under another name first.
            yield from self._details_lost(change) if path.lower().endswith(OFFICE_SUFFIXES) else ()
        else:
            yield from (
                () if self._is_checkout and self._is_committed(path, before) else self._details_lost(change)
            )
            return
        if not self._is_committed(path, before):
            lines = count(change.removed, tr("{n} line"), tr("{n} lines"))
            size = lines if change.removed else byte_size(before.size)
            yield CardWarning(
                kind="data_loss", path=path, text=text.format(path=path, size=size, other=other)
            )

    @cached_property
    def _is_checkout(self) -> bool:
        return bool(heads_in(self._change_set.by_path))

    def _details_lost(self, change: Change) -> Iterator[CardWarning]:
        from sayso.core.diff.losses import losses

        for text, is_avoidable in losses(change, self._contents):
            remedy: Literal["keep_cells"] | None = "keep_cells" if is_avoidable else None
            yield CardWarning(kind="detail_loss", path=change.path, text=text, remedy=remedy)

    def _replacement(self, change: Change) -> str:
        """The file that was moved or copied over this one, if there is one."""
        assert change.after
        if source := self._change_set.moves.get(change.path) or self._former_files.get(change.after.digest):
            return source
        if change.diff and change.removed * 2 <= change.diff.count("\n ") + change.removed:
            return ""  # Most of it stays, so it was edited.
        return self.twins.untouched(change.after)

    @cached_property
    def _former_files(self) -> dict[str, str]:
        return {
            d.before.digest: d.path for d in self._change_set.deltas if d.before and not git_folder(d.path)
        }

    def _is_committed(self, path: str, entry: Entry) -> bool:
        """Whether git can restore these contents."""
        blob = self._committed.get(path)
        return blob is not None and is_blob(self._contents.path(entry.digest), blob)

    @cached_property
    def _committed(self) -> dict[str, str]:
        """The blob of each lost file in the commit that was checked out, in repositories that stay."""
        repository_of = cache(lambda folder: find_repository(self._root / folder))
        by_repository: dict[Repository, list[str]] = defaultdict(list)
        for delta in filter(self._is_lost, self._change_set.deltas):
            if not git_folder(delta.path) and (repository := repository_of(parent_of(delta.path))):
                by_repository[repository].append(delta.path)
        return {p: blob for each, paths in by_repository.items() for p, blob in self._blobs(each, paths)}

    def _blobs(self, repository: Repository, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        store, own = (
            Path(os.path.relpath(f, self._root)).as_posix()
            for f in (repository.common_dir, repository.git_dir)
        )
        git = GitSummary(self._root, self._contents, self._change_set, store, self._draft)
        if store in self._change_set.by_path or not (commit := git.committed_before(f"{own}/HEAD")):
            return
        names = {(self._root / path).relative_to(repository.top).as_posix(): path for path in paths}
        with GitState(self._root, self._contents).objects(store, self._draft) as ask:
            for name, fields in entries_for(list(names), partial(ask, "ls-tree", "-z", commit)):
                if name in names:
                    yield names[name], fields[2]


def _no_undo(path: str, size: int) -> CardWarning:
    text = tr("The change to {path} cannot be undone: its {size} do not fit in the undo storage.")
    return CardWarning(kind="no_undo", path=path, text=text.format(path=path, size=byte_size(size)))


def _lost_socket(path: str) -> CardWarning:
    text = tr("{path} is a socket. Undo cannot bring it back; only the program that made it can.")
    return CardWarning(kind="no_undo", path=path, text=text.format(path=path))


def _is_guarded(path: str) -> bool:
    lowered = "/" + path.casefold()
    return (
        git_folder(path) is not None or lowered.endswith(("/agents.md", "/.agents")) or "/.agents/" in lowered
    )
