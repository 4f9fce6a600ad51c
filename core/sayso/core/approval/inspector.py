"""Looks at a task's change sets without writing them: what to list, what to warn of, and how to undo."""

import os
from collections.abc import Collection
from pathlib import Path

from sayso.core.approval.warnings import Warner
from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.task import events as e
from sayso.core.task.commands import Undo
from sayso.core.task.state import TaskState
from sayso.core.workspace.applier import Applier
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet, folders_above
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.git_summary import GitSummary
from sayso.core.workspace.listing import Change, grouped_paths, list_changes, results_of
from sayso.core.workspace.repository import ignored_folders
from sayso.core.workspace.stat_cache import paced
from sayso.core.workspace.undo import Reversal, UndoPlanner, net_effect


class Inspector:
    """Every method blocks on the disk."""

    def __init__(self, root: Path, contents: Contents, state: TaskState, applier: Applier) -> None:
        self._root, self._contents, self._state = root, contents, state
        self.planner = UndoPlanner(root, contents, applier)

    def annotated(self, change_set: ChangeSet) -> ChangeSet:
        """A call's change set, with its ignored folders marked."""
        ignored = ignored_folders(self._root, folders_above(change_set.by_path))
        return change_set.model_copy(update={"ignored": tuple(sorted(ignored))}) if ignored else change_set

    def listing(self, change_set: ChangeSet) -> tuple[Change, ...]:
        def described(change: Change) -> Change:
            git = GitSummary(self._root, self._contents, change_set, change.path, self._state.draft)
            summary, diff = git.describe()
            return change.model_copy(update={"summary": summary, "diff": diff})

        return tuple(
            described(c) if c.group == "git" else c for c in list_changes(change_set, self._contents)
        )

    def inspect(self, change_set: ChangeSet) -> tuple[tuple[Change, ...], tuple[e.CardWarning, ...]]:
        """A change set's listing, and what to warn of."""
        warner = Warner(self._root, self._contents, change_set, self._state.draft)
        changes = warner.twins.marked(self.listing(change_set))
        started = self._state.started if self._state.capabilities.relocates else None
        return changes, warner.about(changes) + (warner.about_the_mirror(started.task_id) if started else ())

    def reversal(self, undo: Undo, paths: Collection[str] = ()) -> Reversal:
        """What an undo would write. `paths` narrows it to several, as `undo.path` does to one."""
        every = list(self._state.applied)
        identities = [applied.identities for applied in every]
        history = [
            (
                applied.change_set,
                self.planner.displaced(applied.change_set, applied.identities, identities[n:]),
            )
            for n, applied in enumerate(every, 1)
            if applied.change_id == undo.change_id or (undo.change_id is None and _is_among(applied, undo))
        ]
        if undo.change_id is not None and not history:
            raise SaysoError(tr("This task made no change with the id {id}.").format(id=undo.change_id))
        if undo.path is not None:
            paths = [undo.path]
            if not any(undo.path in each.by_path or undo.path in grouped_paths(each) for each, _ in history):
                raise SaysoError(tr("“{path}” is not among these changes.").format(path=undo.path))
        return self.planner.plan(history, set(paths))

    def known_identities(self) -> dict[str, str]:
        """Those of all the folders that the task has written in, as they are now."""
        return self.planner.identities(
            NO_CHANGES, {p for each in self._state.applied for p in each.identities}
        )

    def files(self) -> tuple[str, ...]:
        """The files that the task added or changed, and that are really there."""
        made = results_of(net_effect(self._state.own_changes)[0])
        return tuple(path for path in paced(made) if os.path.lexists(self._root / path))


def _is_among(applied: e.ChangesApplied, undo: Undo) -> bool:
    is_late_enough = undo.since is None or applied.seq > undo.since
    return is_late_enough and not applied.doubtful and undo.step_id in (None, applied.step_id)
