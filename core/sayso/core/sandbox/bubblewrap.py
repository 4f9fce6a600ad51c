"""Confining a job with bubblewrap: what it can see, its limits and its environment."""

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from sayso.core.base.home import Home
from sayso.core.base.settings import Limits
from sayso.core.sandbox import programs
from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.bwrap_args import (
    ISOLATION,
    SYSTEM,
    Mounts,
    arguments,
    read_only,
    system_mounts,
    workspace_mount,
)
from sayso.core.sandbox.environment import GitSettings, network_files, sealed_environment
from sayso.core.sandbox.programs import SCRIPTS, AgentPython
from sayso.core.sandbox.stages import Staging
from sayso.core.sandbox.view import MASK, find_outside_secrets
from sayso.core.workspace.changes import folders_above
from sayso.core.workspace.stat_cache import is_locked, stamp_of

_SCRIPTS = Path("/run/sayso")
_EXCHANGE = Path("/dev/shm")
_TMP = Path("/tmp")


class Bubblewrap:
    """A `Confinement`. Making one blocks on the disk."""

    def __init__(self, program: str, workspace: Path, home: Home, limits: Limits, scratch: Path) -> None:
        self._program = program
        self._workspace = workspace
        self._scratch = scratch
        self._home = home
        self._limits = limits
        self._python = AgentPython(home)
        self._python.ensure()
        self._git = GitSettings(workspace)
        self._mask = scratch.with_name("mask")
        self._secrets_in = cache(find_outside_secrets)
        self._mounts = system_mounts()
        # Not the whole of the interpreter's prefix, which may be as wide as ~/.local.
        prefix = self._python.executable.resolve().parent.parent
        self._mounts |= self._outside(prefix / part for part in ("bin", "lib", "lib64"))
        self._mounts |= {
            home.python: read_only(home.python),
            _SCRIPTS: read_only(SCRIPTS, _SCRIPTS),
            _TMP: ["--bind", str(scratch), str(_TMP)],
        }

    def command(
        self,
        job: Job,
        exchange: Path,
        stagings: Mapping[Path, Staging],
        unmasked: Mapping[str, Path],
        entry: Sequence[str],
    ) -> list[str]:
        self._git.write(exchange, _EXCHANGE)
        granted = self._outside([*job.readable, *(network_files() if job.network else ())])
        shown = (*granted, *map(Path, SYSTEM))
        private = {self._home.config, self._home.data}
        hidden = [place for place in private if any(map(place.is_relative_to, shown)) and place.exists()]
        mounts = granted | self._mounts | {place: ["--tmpfs", str(place)] for place in hidden}
        mounts |= self._masks(job, granted, hidden=[*hidden, self._workspace])
        mounts |= {root: workspace_mount(staging, root) for root, staging in stagings.items()}
        self._clear_mount_points(place for place in mounts if place.is_relative_to(_TMP))
        for path, source in unmasked.items():
            mounts[self._workspace / path] = read_only(source, self._workspace / path)
        # Shared memory is kept on disk, where the limit on writing covers it. Mounts are slow, so the
        # exchange shares that one.
        mounts[_EXCHANGE] = ["--bind", str(exchange), str(_EXCHANGE)]
        command = [*entry, self._program, *ISOLATION, *arguments(mounts), "--chdir", str(self._workspace)]
        if entry or job.network is True:
            command.append("--share-net")
        # Otherwise writes there would seem to succeed and vanish, and root could change kernel settings.
        for place in (*hidden, "/proc", "/dev", "/"):
            command += ["--remount-ro", str(place)]
        return [*command, "/bin/bash", "--norc", "-c", self._first_process(job), "bash"]

    def _first_process(self, job: Job) -> str:
        """When it exits, the kernel ends all others in the sandbox, and only then does bubblewrap exit."""
        if job.language == "python":
            program = shlex.join(programs.python_command(self._python, _SCRIPTS, _EXCHANGE))
        else:
            program = programs.bash_line(_SCRIPTS, _EXCHANGE)
        # Set outside, the limit on processes would count the user's others too.
        limits = f"ulimit -c 0; ulimit -d {self._limits.memory_mb * 1000}; ulimit -u {self._limits.processes}"
        run = f"({program}) </dev/null 2>&1; status=$?"
        report = "strays=; kill -0 -1 && strays=strays; echo $status $strays >&0"
        return f"exec 2>/dev/null; {limits}; echo started >&0; {run}; {report}; exit $status"

    def environment(self, job: Job) -> dict[str, str]:
        """Given to bubblewrap itself, whose own environment a job could otherwise read from /proc."""
        return self._python.activated(sealed_environment(job, _TMP, _EXCHANGE), job)

    def _outside(self, paths: Iterable[Path]) -> Mounts:
        """Read-only mounts for those that exist and are not yet visible.

        A link in the workspace is not followed, since a job could have aimed it anywhere.
        """
        visible = (self._workspace, *self._mounts.keys() - {_TMP})
        named = [path for path in paths if not path.is_relative_to(self._workspace) and os.path.exists(path)]
        targets = {place: path.resolve() for path in named for place in (path, path.resolve())}
        places = {p for p in targets if not any(map(p.is_relative_to, visible))} - {_TMP, Path("/")}
        # A link is remade, since mounting what it leads to could open a second way in, past the masks.
        return {
            place: read_only(place) if target == place else ["--symlink", str(target), str(place)]
            for place, target in targets.items()
            if place in places and places.isdisjoint(place.parents)
        }

    def _masks(self, job: Job, granted: Mounts, hidden: Iterable[Path]) -> Mounts:
        """A granted folder does not open the secrets or the sockets in it. Each must be granted by itself."""
        folders = [place for place in granted if place.is_dir() and not place.is_symlink()]
        secrets = {secret for folder in folders for secret in self._secrets_in(folder)} - set(job.readable)
        masked = [
            secret
            for secret in secrets
            if not any(map(secret.is_relative_to, hidden)) and secret.exists() and not secret.is_symlink()
        ]
        if masked and not self._mask.exists():
            self._mask.parent.mkdir(parents=True, exist_ok=True)
            self._mask.touch(MASK.mode)
        return {secret: read_only(self._mask, secret) for secret in masked}

    def _clear_mount_points(self, places: Iterable[Path]) -> None:
        """Remove links that a job left where a mount point goes. Bubblewrap before 0.12 follows them out."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        self._scratch.chmod(0o700)
        inner = {"/".join(place.parts[2:]) for place in places} - {""}
        for name in sorted(inner | folders_above(inner)):
            stamp = stamp_of(path := f"{self._scratch}/{name}")
            if stamp and stamp.is_folder:
                if is_locked(stamp.mode):
                    os.chmod(path, stamp.mode | 0o700)
            elif stamp and (stamp.target or (_TMP / name).is_dir()):
                os.unlink(path)
