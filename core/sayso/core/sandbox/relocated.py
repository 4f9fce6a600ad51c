"""The `mirror` and `unconfined` boundaries: a job runs in a copy of the workspace, at a path of its own."""

import asyncio
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from sayso.core.base.errors import CallError, explain, is_disk_full
from sayso.core.base.home import Home, write_privately
from sayso.core.base.process import Exit, run_process
from sayso.core.base.process_tree import MARK_VARIABLE
from sayso.core.base.settings import BoundaryName, Limits
from sayso.core.base.stopping import uncancellable, unless
from sayso.core.base.subprocesses import watched
from sayso.core.base.values import new_id
from sayso.core.sandbox import programs
from sayso.core.sandbox.boundary import Job, RunResult
from sayso.core.sandbox.disk_quota import DiskQuota
from sayso.core.sandbox.effects import staged_result
from sayso.core.sandbox.environment import GitSettings, network_files, sealed_environment
from sayso.core.sandbox.kept_copies import MIRROR, prune_copies
from sayso.core.sandbox.path_rules import Confine, Reach
from sayso.core.sandbox.programs import AgentPython, Exchange
from sayso.core.sandbox.stages import Copy
from sayso.core.sandbox.view import MaskedSecrets, View, find_outside_secrets
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.stat_cache import Stamp, remove_tree

_STATE = "stamps.json"


class Relocated:
    loopback = None

    def __init__(
        self,
        confine: Confine | None,
        workspace: Path,
        *,
        folder: Path,
        home: Home,
        contents: Contents,
        limits: Limits,
    ) -> None:
        self.name: BoundaryName = "mirror" if confine else "unconfined"
        self.scratch = folder / "scratch" if confine else None
        self._confine, self._workspace, self._home = confine, workspace, home
        self._contents, self._limits, self._python = contents, limits, AgentPython(home)
        self._jobs, self._kept = folder / "jobs", folder / MIRROR
        self._copy: Copy | None = None
        self._background: dict[Copy, ChangeSet] = {}
        """Each job's own copy, with the draft that it was given."""
        self._masked = MaskedSecrets(workspace)
        self._secrets_in = cache(find_outside_secrets)

    async def secrets(self) -> tuple[str, ...]:
        return await self._masked.paths() if self._confine else ()

    async def run(self, job: Job, on_output: Callable[[bytes], None], stop: asyncio.Event) -> RunResult:
        folder = self._jobs / new_id()
        exchange = Exchange(
            folder / "exchange", f"{self.name} {'bash' if self._confine else programs.shell_name()}"
        )
        masked = [path for path in await self.secrets() if self._workspace / path not in job.readable]
        try:
            copy, view = await uncancellable(asyncio.to_thread(self._prepare, job, exchange, masked, stop))
            ended = await self._run_in(copy, job, exchange, on_output, stop)
            return await uncancellable(asyncio.to_thread(self._collect, job, ended, exchange, copy, view))
        except OSError as error:
            if is_disk_full(error):
                raise
            raise CallError(explain(error)) from error
        finally:
            await uncancellable(asyncio.to_thread(remove_tree, folder))

    def follow(self, kept: ChangeSet) -> None:
        self._masked.follow(kept)

    async def refresh_background(self, draft: ChangeSet) -> tuple[str, ...]:
        """Nothing is written into a tree in which a job runs, since it could swap a folder for a link."""
        missed: set[str] = set()
        for copy, given in list(self._background.items()):
            missed |= await asyncio.to_thread(copy.look_at_the_workspace)
            missed.update(d.path for d in draft.deltas if given.by_path.get(d.path) != d)
            if copy in self._background:
                self._background[copy] = draft
        return tuple(sorted(missed))

    async def recover(self) -> ChangeSet:
        return NO_CHANGES

    def release(self) -> None:
        pass

    async def close(self) -> None:
        def tidy() -> None:
            remove_tree(self._jobs)
            if self._copy:
                with suppress(OSError):
                    write_privately(self._kept / _STATE, json.dumps(self._copy.saved()).encode())
                prune_copies(self._home)

        await asyncio.to_thread(tidy)

    @cached_property
    def _git(self) -> GitSettings:
        return GitSettings(self._workspace)

    def _prepare(
        self, job: Job, exchange: Exchange, masked: list[str], stop: asyncio.Event
    ) -> tuple[Copy, View]:
        exchange.send(job)
        self._python.ensure()
        if job.background:
            copy = Copy(
                exchange.folder.parent / "copy" / self._workspace.name, self._workspace, self._contents
            )
        else:
            copy = self._copy = self._copy or self._kept_copy()
        copy.prepare(view := View(self._workspace, job.draft, masked), exchange.folder, stop.is_set)
        return copy, view

    def _kept_copy(self) -> Copy:
        """Its stamps vouch for each file, so it does no harm if they are old, as after a crash."""
        copy = Copy(self._kept / "copy" / self._workspace.name, self._workspace, self._contents, watched=True)
        try:
            saved = json.loads((self._kept / _STATE).read_bytes())
            copy.writes.stat()
            copy.restore([(path, Stamp(*there), Stamp(*here)) for path, there, here in saved])
        except (OSError, ValueError, TypeError):
            remove_tree(self._kept)
        return copy

    async def _run_in(
        self,
        copy: Copy,
        job: Job,
        exchange: Exchange,
        on_output: Callable[[bytes], None],
        stop: asyncio.Event,
    ) -> Exit:
        command, environment = await asyncio.to_thread(self._launch, job, exchange, copy.writes)
        written = [copy.writes, exchange.folder, *filter(None, [self.scratch])]
        quota = await asyncio.to_thread(DiskQuota, self._limits.disk_mb * 1_000_000, written)
        output, mark = _PathsMappedBack(copy.writes, self._workspace, on_output), new_id()
        if job.background:
            self._background[copy] = job.draft
        try:
            async with watched(mark, []) as tell_watchdog:
                running = run_process(
                    command,
                    folder=copy.writes,
                    environment=environment | {MARK_VARIABLE: mark},
                    timeout=job.timeout,
                    on_output=output.add,
                    stop=stop,
                    mark=mark,
                    on_start=tell_watchdog,
                )
                ended = await unless(quota.until_exceeded(lambda: None), running)
        finally:
            self._background.pop(copy, None)
            output.end()
        return ended or Exit("out_of_disk", None, 0, left_processes=False)

    def _launch(self, job: Job, exchange: Exchange, root: Path) -> tuple[list[str], dict[str, str]]:
        """The command and its environment."""
        inside = partial(_moved, old=self._workspace, new=root)
        job = replace(
            job,
            path=tuple(Path(inside(str(folder))) for folder in job.path),
            variables={name: inside(value) for name, value in job.variables.items()},
        )
        if not (self._confine and self.scratch):
            environment = self._python.activated(programs.users_environment(), job)
            return programs.command_for(job, self._python, exchange.folder), environment
        self.scratch.mkdir(mode=0o700, exist_ok=True)
        self._git.write(exchange.folder, exchange.folder)
        command = programs.command_for(job, self._python, exchange.folder, "/bin/bash")
        environment = sealed_environment(job, self.scratch, exchange.folder) | {"TMPDIR": str(self.scratch)}
        reach = self._reach(job, [root, exchange.folder, self.scratch])
        return self._confine(reach, command), self._python.activated(environment, job)

    def _reach(self, job: Job, writable: list[Path]) -> Reach:
        """A link in the workspace is not followed, since a job could have aimed it anywhere."""
        named = [*job.readable, *(network_files() if job.network else ())]
        granted = [path.resolve() for path in named if not path.is_relative_to(self._workspace)]
        secrets = {each for path in granted if path.is_dir() for each in self._secrets_in(path)} - {*granted}
        prefix = self._python.executable.resolve().parent.parent
        return Reach(
            writable=writable,
            own=[
                self._home.python,
                programs.SCRIPTS.resolve(),
                *(prefix / part for part in ("bin", "lib", "lib64")),
            ],
            granted=granted,
            hidden={self._home.config, self._home.data, self._workspace, *secrets},
            has_network=bool(job.network),
            memory_bytes=self._limits.memory_mb * 1_000_000,
        )

    def _collect(self, job: Job, ended: Exit, exchange: Exchange, copy: Copy, view: View) -> RunResult:
        may_stray = not (self._confine or job.background)
        strayed = tuple(sorted(copy.look_at_the_workspace(after_a_job=True))) if may_stray else ()
        traces = partial(copy.traces, view)
        result = staged_result(
            job, ended, exchange, view, traces, self._contents, self._limits.disk_mb * 1_000_000
        )
        notes = result.notes
        if result.exit_code and copy.placeholders:
            names = ", ".join(sorted(copy.placeholders)[:10])
            notes += (f"Code cannot see these until the user downloads them from the cloud: {names}.",)
        opened = (
            each._replace(path=_moved(each.path, copy.writes, self._workspace)) for each in result.opened
        )
        return replace(result, notes=notes, opened=tuple(opened), strayed=strayed)


def _moved(path: str, old: Path, new: Path) -> str:
    """Any other text stays as it is."""
    return str(new / Path(path).relative_to(old)) if Path(path).is_relative_to(old) else path


class _PathsMappedBack:
    """Passes on output with the workspace's path in place of the copy's, even if that comes in two pieces."""

    def __init__(self, copy: Path, workspace: Path, on_output: Callable[[bytes], None]) -> None:
        spellings = (str, Path.as_posix, lambda path: str(path).replace("\\", "\\\\"))
        self._pairs = {os.fsencode(spelt(copy)): os.fsencode(spelt(workspace)) for spelt in spellings}
        self._on_output, self._held = on_output, b""

    def add(self, data: bytes) -> None:
        data = self._held + data
        for old, new in self._pairs.items():
            data = data.replace(old, new)
        beginnings = (n for old in self._pairs for n in range(1, len(old)) if data.endswith(old[:n]))
        cut = len(data) - max(beginnings, default=0)
        self._held = data[cut:]
        if cut:
            self._on_output(data[:cut])

    def end(self) -> None:
        if self._held:
            self._on_output(self._held)
