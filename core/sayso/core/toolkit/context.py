"""What the tools of one task share."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

from sayso.core.base.home import Home
from sayso.core.base.keys import KEY_VARIABLE, server_of
from sayso.core.base.profile import Profile, display_name
from sayso.core.llm.model import Model
from sayso.core.llm.model_list import ServedModel
from sayso.core.llm.pool import context_size
from sayso.core.llm.prices import context_window, is_hosted
from sayso.core.sandbox.boundary import Boundary, Capabilities, capabilities_of
from sayso.core.services import Services
from sayso.core.store.journal import Journal
from sayso.core.store.log import Setup
from sayso.core.task.agents import current_agent
from sayso.core.task.events import UserTold
from sayso.core.task.privacy import LocalOnlyPolicy
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.secrets import Secrets, is_secret
from sayso.core.workspace.tree import Tree

_MAX_OUTPUT_BYTES = 24_000
_RECENT_OUTPUTS = 8
_assumed = ContextVar("assumed", default=NO_CHANGES)


@contextmanager
def assuming(change_set: ChangeSet) -> Iterator[None]:
    """Inside, the file tools see the workspace as if these changes had been made."""
    token = _assumed.set(change_set)
    try:
        yield
    finally:
        _assumed.reset(token)


class Closeable(Protocol):
    async def close(self) -> None: ...


_Resource = TypeVar("_Resource", bound=Closeable)


@dataclass(frozen=True)
class ToolContext:
    root: Path
    setup: Setup
    services: Services
    folder: Path
    """The task's own folder, in Sayso's storage."""
    journal: Journal
    boundary: Boundary
    task_stop: asyncio.Event
    ask_user: Callable[[str, str, Sequence[str]], Awaitable[str | None]]
    """Takes a call's id, a question and suggested answers. It gives None if the question was withdrawn."""
    lock_workspace: Callable[[], AbstractAsyncContextManager[None]]
    """Keeps every other writer out of the workspace."""
    helper_stops: dict[str, asyncio.Event] = field(default_factory=dict)
    """For each running helper, an event that is set when it or the whole task is stopped."""
    _resources: dict[object, Any] = field(default_factory=dict)
    _notices: set[str] = field(default_factory=set)
    _secrets: dict[Path, Secrets] = field(default_factory=dict)

    def resource(self, kind: Callable[["ToolContext"], _Resource]) -> _Resource:
        """The task's one instance of something that outlasts a call, such as its browser."""
        if kind not in self._resources:
            self._resources[kind] = kind(self)
        return cast(_Resource, self._resources[kind])

    async def close(self) -> None:
        for resource in self._resources.values():
            await resource.close()
        await self.boundary.close()

    @property
    def stop(self) -> asyncio.Event:
        """Set when the agent that the running code works for must stop."""
        return self.helper_stops.get(current_agent(), self.task_stop)

    @property
    def home(self) -> Home:
        return self.services.home

    @property
    def contents(self) -> Contents:
        return self.services.contents

    @property
    def capabilities(self) -> Capabilities:
        return capabilities_of(self.boundary.name)

    @property
    def tree(self) -> Tree:
        draft, assumed = self.journal.state.draft, _assumed.get()
        return Tree(self.root, self.contents, draft.then(assumed) if assumed else draft)

    @property
    def output_limit(self) -> int:
        """The bytes of one result that the model is given: at most about a quarter of its context."""
        return min(_MAX_OUTPUT_BYTES, self.journal.state.agent.model.context_tokens or _MAX_OUTPUT_BYTES)

    @property
    def local_only_policy(self) -> LocalOnlyPolicy:
        return LocalOnlyPolicy(self.services.settings, self.root, self.journal.state)

    @property
    def local_only(self) -> bool:
        """Whether the task must stay offline. This reads the settings file."""
        return self.local_only_policy.applies

    def notice(self, text: str) -> None:
        """Tell the user, once while the task is open, that something had to be left out."""
        if text not in self._notices:
            self._notices.add(text)
            self.journal.record(UserTold(text=text))

    async def profile(self) -> Profile:
        """The profile of the active model, which is a helper's in that helper's work."""
        return await self.services.profile(self.journal.state.agent.model.profile or self.setup.profile)

    async def resolve_model(self, profile: Profile) -> tuple[str, int | None]:
        """The model's name and the size of its context. Raises `SaysoError` if this task may not use it."""
        size = context_size(profile)
        if is_hosted(profile):
            await asyncio.to_thread(self.local_only_policy.check_model, profile)
            size = size or await asyncio.to_thread(context_window, profile)
        return display_name(profile), size

    async def open_model(self, profile: Profile) -> Model:
        """The only way from a task to a model."""
        if is_hosted(profile):
            await asyncio.to_thread(self.local_only_policy.check_model, profile)
        return await self.services.models.open(profile, other_server=await self._is_on_other_server(profile))

    async def served(self, profile: Profile, *, fresh: bool = False) -> ServedModel:
        other_server = await self._is_on_other_server(profile)
        return await self.services.models.served(profile, other_server=other_server, fresh=fresh)

    async def _is_on_other_server(self, profile: Profile) -> bool:
        """This matters only to the key in the environment."""
        if KEY_VARIABLE not in os.environ:
            return False
        own = await self.services.profile(self.journal.state.main.model.profile or self.setup.profile)
        return server_of(profile.base_url) != server_of(own.base_url)

    @property
    def readable(self) -> tuple[Path, ...]:
        """What the user has granted, and the latest outputs that were too long to show."""
        state = self.journal.state
        return tuple(map(Path, (*state.grants, *state.full_outputs[-_RECENT_OUTPUTS:])))

    def is_granted(self, path: Path) -> bool:
        state = self.journal.state
        own = str(path) in state.full_outputs or str(path) in state.offloaded
        return own or any(path.is_relative_to(grant) for grant in state.grants)

    def is_guarded_secret(self, path: str | Path, named: str = "") -> bool:
        """Whether a real path is a secret that was not granted by itself. Blocks on the disk.

        `named` is the name that led to it, which may be a link that was made only just now.
        """
        place, state = self.root / path, self.journal.state
        if str(place) in state.grants:
            return False
        folders = (self.root, *map(Path, state.grants))
        above = next((folder for folder in folders if place.is_relative_to(folder)), None)
        if is_secret(named) or above is None:
            return is_secret(named) or is_secret(place.as_posix())
        secrets, inner = self._secrets.setdefault(above, Secrets(above)), place.relative_to(above).as_posix()
        if above == self.root:
            # A secret stays one when it is renamed.
            for change_set in reversed(state.kept_changes):
                if inner in secrets:
                    break
                inner = change_set.moves.get(inner, inner)
        return inner in secrets
