"""What all the tasks of one Sayso process share. Each large part loads on first use, for a quick launch."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from itertools import takewhile
from typing import TYPE_CHECKING, Literal

from sayso.core.base.faults import Faults, Notice
from sayso.core.base.home import Home
from sayso.core.base.keys import Keys
from sayso.core.base.language import sentences
from sayso.core.base.profile import Profile
from sayso.core.base.settings import Limits, Settings, SettingsFile
from sayso.core.workspace.changes import ChangeSet
from sayso.core.workspace.contents import Contents

if TYPE_CHECKING:
    from sayso.core.knowledge.library import Library
    from sayso.core.llm.pool import ModelPool
    from sayso.core.mcp.hub import Hub
    from sayso.core.store.log import Log
    from sayso.core.task.state import TaskState

Need = Literal["resuming", "undoing", "showing"]
"""What a task's stored contents are kept for. Each includes those before it."""

_MEGABYTE = 1_000_000
_EVENTS_WITH_CONTENTS = (
    "approval_requested", "request_settled", "request_withdrawn", "apply_started", "apply_abandoned",
    "changes_applied", "draft_changed", "draft_replaced", "schedule_fired", "rewound",
)  # fmt: skip


class Services:
    def __init__(self, home: Home) -> None:
        home.create()
        self.home = home
        self.faults = Faults(home.faults)
        self.settings = SettingsFile(home.settings)
        self.contents = Contents(home.contents, Limits().undo_mb * _MEGABYTE)
        self._keys = Keys()
        self._mistakes_told: tuple[str, ...] = ()

    @cached_property
    def log(self) -> Log:
        from sayso.core.store.log import Log

        return Log(self.home, self.faults.tell)

    @cached_property
    def models(self) -> ModelPool:
        from sayso.core.llm.pool import ModelPool

        return ModelPool(self.home, self._keys)

    @cached_property
    def mcp(self) -> Hub:
        from sayso.core.mcp.hub import Hub

        return Hub(self.home, self._keys)

    @cached_property
    def knowledge(self) -> Library:
        from sayso.core.knowledge.library import Library
        from sayso.core.sandbox.helper_programs import ocr_command

        return Library(self.home, self.settings, partial(ocr_command, self.home))

    async def read_settings(self) -> Settings:
        """Also tells the user of the file's mistakes, whenever they are new."""
        settings = await asyncio.to_thread(self.settings.load)
        self.contents.limit = settings.limits.undo_mb * _MEGABYTE
        if self.settings.mistakes != self._mistakes_told:
            self._mistakes_told = self.settings.mistakes
            self.faults.tell(Notice(text=sentences(*self._mistakes_told), place=self.settings.path))
        return settings

    async def profile(self, choice: str | Profile) -> Profile:
        return choice if isinstance(choice, Profile) else (await self.read_settings()).profile(choice)

    async def changes_of(self, task_id: str) -> TaskState:
        """A task's state, as far as its cards, its draft and its changes go."""
        from sayso.core.task.state import TaskState

        state = TaskState()
        for event in await self.log.events(task_id, _EVENTS_WITH_CONTENTS):
            state.fold(event)
        return state

    async def contents_of(self, task_id: str, needed_for: Need = "showing") -> set[str]:
        """The stored contents that a task refers to."""
        state = await self.changes_of(task_id)
        cards = (r.effects for r in state.requests.values() if r.type == "approval_requested")
        pending = [state.draft, *(held.change_set for held in (*cards, state.applying) if held)]
        applied = [each.change_set for each in state.applied if needed_for != "resuming"]
        # A rewind may bring back an earlier draft, unless the user has discarded it.
        lasting = takewhile(lambda each: each.type != "draft_replaced", reversed(state.history))
        drafts = [each.change_set for each in lasting if each.type == "draft_changed"]

        def collect() -> set[str]:
            whole = pending + applied + drafts if needed_for == "showing" else pending
            return set().union(*map(ChangeSet.digests, whole), *map(_needed_by_undo, applied))

        return await asyncio.to_thread(collect)

    async def sweep(
        self, released: Collection[str] = (), needed_for: Need = "showing", *, forgotten: Collection[str] = ()
    ) -> None:
        """Remove the stored contents that no task needs. If a task is unreadable, nothing is removed.

        The tasks in `forgotten` give up their undo.
        """
        from sayso.core.store.log import UnreadableTask
        from sayso.core.store.salvage import spared

        referenced: set[str] = set()
        released = set(released)
        try:
            for task_id in (task.task_id for task in await self.log.tasks()):
                if task_id in forgotten:
                    released |= await self.contents_of(task_id)
                referenced |= await self.contents_of(
                    task_id, "resuming" if task_id in forgotten else needed_for
                )
        except UnreadableTask:
            return
        referenced |= await asyncio.to_thread(spared, self.home, self.contents)
        await asyncio.to_thread(self.contents.sweep, referenced, released)

    async def close(self) -> None:
        for name in ("mcp", "knowledge", "models", "log"):
            if name in vars(self):
                await vars(self)[name].close()


def _needed_by_undo(change_set: ChangeSet) -> Iterator[str]:
    """A move is undone by a rename. Git's records are read to see whether undoing them is safe."""
    from sayso.core.workspace.git_state import is_object
    from sayso.core.workspace.repository import in_git_store

    moved = set(change_set.moves.values())
    for delta in change_set.deltas:
        if delta.before and delta.path not in moved:
            yield delta.before.digest
        if delta.after and in_git_store(delta.path) and not is_object(delta.path):
            yield delta.after.digest
