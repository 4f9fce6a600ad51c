"""What every boundary offers: run a job, and say what it changed."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from sayso.core.base.settings import BoundaryName
from sayso.core.sandbox.loopback import Loopback
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet
from sayso.core.workspace.repository import Repository


@dataclass(frozen=True)
class Capabilities:
    """What a boundary does. Callers ask about this, and never about a boundary's name."""

    stages_writes: bool
    """A job's writes are held back until they are applied, so it can also work on a draft."""
    confines: bool
    """A job reaches only the workspace, the system's programs and what the user has granted."""
    relocates: bool = False
    """A job works in a copy at another path than the workspace's."""

    @property
    def has_own_network(self) -> bool:
        """Jobs share a private localhost, and can be held to the hosts that they name."""
        return self.confines and not self.relocates

    @property
    def can_rehearse(self) -> bool:
        """Whether a job without the network can run with no effect at all."""
        return self.stages_writes and self.confines


def capabilities_of(name: BoundaryName) -> Capabilities:
    match name:
        case "overlay" | "copy":
            return Capabilities(stages_writes=True, confines=True)
        case "mirror" | "unconfined":
            return Capabilities(stages_writes=True, confines=name == "mirror", relocates=True)
        case "host":
            return Capabilities(stages_writes=False, confines=False)


@dataclass(frozen=True)
class Job:
    language: Literal["shell", "python"]
    code: str
    timeout: float | None
    """Seconds. None for a background job."""
    network: bool | tuple[str, ...] = False
    """True for the computer's own network, or the only hosts that it may reach, if the boundary confines."""
    background: bool = False
    """It runs beside later jobs until it is stopped, and its changes are not collected."""
    shell_state: str = ""
    """As an earlier `RunResult` gave it. Only shell jobs use it; Python always starts in the workspace."""
    keeps_state: bool = True
    """False if the state that it leaves is of no use to later jobs."""
    draft: ChangeSet = NO_CHANGES
    """The job sees the workspace with these changes made."""
    readable: tuple[Path, ...] = ()
    """Absolute paths that the user granted, read-only: secrets in the workspace, and anything outside it."""
    path: tuple[Path, ...] = ()
    """Folders of programs that come first on its PATH."""
    repository: Repository | None = None
    """A git repository that reaches outside the workspace, and that the user lets it use."""
    encoding: str | None = None
    """That of its output, if the caller knows it."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Added to its environment. They are no part of the shell's state, unless the job changes them."""


Use = Literal["read", "append", "list"]


class Opened(NamedTuple):
    use: Use
    path: str


@dataclass(frozen=True)
class RunResult:
    ending: Literal["exited", "timed_out", "stopped", "out_of_disk"]
    exit_code: int | None
    seconds: float
    change_set: ChangeSet = NO_CHANGES
    """In a sandbox: what applying would do to the workspace seen through the draft, and nothing unless the
    job exited. On the host: what has already happened, however the job ended."""
    shell_state: str | None = None
    """The folder, variables, functions and aliases to carry on with. None if the job left none."""
    notes: tuple[str, ...] = ()
    """Facts for the model that the output does not show, such as a stray background job being ended."""
    rewritten: tuple[str, ...] = ()
    """Files that it wrote with the contents that they had already."""
    opened: tuple[Opened, ...] = ()
    """What Python itself saw the job open. The job could forge this, so it must never decide on access."""
    strayed: tuple[str, ...] = ()
    """What changed in the workspace itself while a job ran unconfined on a copy."""


class Boundary(Protocol):
    """Belongs to one task. Jobs that are not in the background run one at a time."""

    @property
    def name(self) -> BoundaryName: ...

    @property
    def scratch(self) -> Path | None:
        """The real folder that jobs see as `/tmp`, if they have one of their own."""
        ...

    @property
    def loopback(self) -> Loopback | None:
        """The network that jobs share, if it is not the computer's own."""
        ...

    async def secrets(self) -> tuple[str, ...]:
        """Paths in the workspace that jobs cannot read until they are granted. Looked for once."""
        ...

    async def run(self, job: Job, on_output: Callable[[bytes], None], stop: asyncio.Event) -> RunResult:
        """Run a job with no input, passing on its output and errors as one stream.

        Setting `stop` ends it early. When this returns, none of its processes is left. The contents on
        both sides of the change set have been offered to `Contents`. Raises `CallError` if it cannot run.
        """
        ...

    def follow(self, kept: ChangeSet) -> None:
        """These changes were kept, so a secret that they move is masked in its new place too. Blocks."""
        ...

    async def refresh_background(self, draft: ChangeSet) -> tuple[str, ...]:
        """Show background jobs the workspace as it is now. Returns the paths that they could not be shown."""
        ...

    async def recover(self) -> ChangeSet:
        """What the last job changed in the workspace, unless that was released. Nothing, in a sandbox.

        A delta is `stale` if the user may have made it after the crash.
        """
        ...

    def release(self) -> None:
        """The last job's changes are in the log, so a crash can no longer lose them."""
        ...

    async def close(self) -> None:
        """Remove mirrors and layers. The scratch folder stays."""
        ...
