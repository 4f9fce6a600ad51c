"""What the tools of one task share."""

import asyncio
import os
from dataclasses import dataclass, field
from pathlib import Path

from sayso.core.events import UserTold
from sayso.core.home import Home
from sayso.core.keys import KEY_VARIABLE, server_of
from sayso.core.models.access import context_size, display_name
from sayso.core.models.model import Model
from sayso.core.models.prices import context_window, is_hosted
from sayso.core.privacy import Seclusion
from sayso.core.sandbox.boundary import Boundary
from sayso.core.services import Services
from sayso.core.settings import Profile
from sayso.core.store.journal import Journal
from sayso.core.store.log import Setup
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.secrets import is_secret
from sayso.core.workspace.tree import Tree

_MOST_SHOWN = 24_000
_RECENT_OUTPUTS = 8


@dataclass(frozen=True)
class Scene:
    root: Path
    setup: Setup
    services: Services
    folder: Path
    """The task's own, in Sayso's storage."""
    journal: Journal
    boundary: Boundary
    stop: asyncio.Event
    _noticed: set[str] = field(default_factory=set)

    @property
    def home(self) -> Home:
        return self.services.home

    @property
    def contents(self) -> Contents:
        return self.services.contents

    @property
    def tree(self) -> Tree:
        return Tree(self.root, self.contents, self.journal.state.draft)

    @property
    def most_shown(self) -> int:
        """The bytes of one result that the model is given: at most about a quarter of its context."""
        return min(_MOST_SHOWN, self.journal.state.seat.context_tokens or _MOST_SHOWN)

    @property
    def seclusion(self) -> Seclusion:
        return Seclusion(self.services.settings, self.root, self.journal.state)

    @property
    def local_only(self) -> bool:
        """Touches the disk."""
        return self.seclusion.holds

    def notice(self, text: str) -> None:
        """Tell the user, once while the task is open, that something had to be left out."""
        if text not in self._noticed:
            self._noticed.add(text)
            self.journal.record(UserTold(text=text))

    async def profile(self) -> Profile:
        """That of the model which is at work."""
        return await self.services.profile(self.journal.state.seat.profile or self.setup.profile)

    async def seat(self, profile: Profile) -> tuple[str, int | None]:
        """The model's name and the size of its context. Raises `SaysoError` if this task may not use it."""
        size = context_size(profile)
        if is_hosted(profile):
            await asyncio.to_thread(self.seclusion.check_model, profile)
            size = size or await asyncio.to_thread(context_window, profile)
        return display_name(profile), size

    async def open_model(self, profile: Profile) -> Model:
        """The only way from a task to a model."""
        if is_hosted(profile):
            await asyncio.to_thread(self.seclusion.check_model, profile)
        aside = KEY_VARIABLE in os.environ and not await self._is_on_own_server(profile)
        return await self.services.models.open(profile, aside=aside)

    async def _is_on_own_server(self, profile: Profile) -> bool:
        own = await self.services.profile(self.journal.state.own_seat.profile or self.setup.profile)
        return server_of(profile.base_url) == server_of(own.base_url)

    @property
    def readable(self) -> tuple[Path, ...]:
        """What the user has granted, and the latest outputs that were too long to show."""
        state = self.journal.state
        return tuple(map(Path, (*state.grants, *state.full_outputs[-_RECENT_OUTPUTS:])))

    def is_granted(self, path: Path) -> bool:
        state = self.journal.state
        own = str(path) in state.full_outputs or str(path) in state.shelved
        return own or any(path.is_relative_to(grant) for grant in state.grants)

    def is_guarded_secret(self, path: str) -> bool:
        return is_secret(path) and not self.is_granted(self.root / path)
