"""What the tools of one task share."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from sayso.core.home import Home
from sayso.core.models.model import Model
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
        started = self.journal.state.started
        return min(_MOST_SHOWN, (started and started.context_tokens) or _MOST_SHOWN)

    @property
    def local_only(self) -> bool:
        """Whether the task can have seen data that must stay on this computer. Touches the disk."""
        privacy = self.services.settings.load().privacy
        return any(map(privacy.covers, (self.root, *map(Path, self.journal.state.ever_granted))))

    async def profile(self) -> Profile:
        """That of the model which is at work."""
        return await self.services.profile(self.journal.state.profile or self.setup.profile)

    async def open_model(self, profile: Profile) -> Model:
        return await self.services.models.open(profile)

    @property
    def readable(self) -> tuple[Path, ...]:
        """What the user has granted, and the latest outputs that were too long to show."""
        state = self.journal.state
        return tuple(map(Path, (*state.grants, *state.full_outputs[-_RECENT_OUTPUTS:])))

    def is_granted(self, path: Path) -> bool:
        state = self.journal.state
        return str(path) in state.full_outputs or any(path.is_relative_to(grant) for grant in state.grants)

    def is_guarded_secret(self, path: str) -> bool:
        return is_secret(path) and not self.is_granted(self.root / path)
