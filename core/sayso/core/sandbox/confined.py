"""The sandboxed boundaries: a job runs confined, on a stage, and the workspace is never written."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, Protocol

from sayso.core.base.errors import CallError, explain, is_disk_full
from sayso.core.base.process import Exit
from sayso.core.base.settings import Limits
from sayso.core.base.stopping import uncancellable
from sayso.core.base.values import new_id
from sayso.core.sandbox.boundary import Job, RunResult
from sayso.core.sandbox.disk_quota import DiskQuota
from sayso.core.sandbox.effects import Traces, staged_result
from sayso.core.sandbox.hosts import NamedHosts
from sayso.core.sandbox.loopback import Loopback
from sayso.core.sandbox.outer_repository import OuterRepository, inner_part
from sayso.core.sandbox.programs import Exchange
from sayso.core.sandbox.stages import Copy, Overlay, Stage, Staging
from sayso.core.sandbox.view import MaskedSecrets, View
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.repository import Repository
from sayso.core.workspace.stat_cache import remove_tree

if sys.platform == "linux":
    from sayso.core.sandbox.foreign_files import ForeignFiles
    from sayso.core.sandbox.launcher import SandboxProcess
    from sayso.core.sandbox.live import LiveFiles, list_view
    from sayso.core.sandbox.renames import Renames

assert sys.platform == "linux"

_RENAME_ADVICE = (
    "On this computer only `mv` can rename a folder in the sandbox. Other programs fail with EXDEV."
)
_TIDY_AFTER_SECONDS = 0.01
"""The request that carries a job's result goes first."""
_WATCHER_SECONDS = 0.1
"""The time that a server is given to notice an edit."""


class Confinement(Protocol):
    """Keeps a job from all but its stage and what it was granted. Its methods block on the disk."""

    def command(
        self,
        job: Job,
        exchange: Path,
        stagings: Mapping[Path, Staging],
        unmasked: Mapping[str, Path],
        entry: Sequence[str],
    ) -> list[str]:
        """`unmasked` gives the file behind each granted secret, and `entry` is the loopback's.

        `stagings` are by the folder that each replaces. The command reports as `SandboxProcess` expects.
        """
        ...

    def environment(self, job: Job) -> dict[str, str]: ...


class Sandbox:
    def __init__(
        self,
        name: Literal["overlay", "copy"],
        confine: Callable[[Path], Confinement],
        workspace: Path,
        *,
        folder: Path,
        contents: Contents,
        limits: Limits,
        loopback: Loopback,
    ) -> None:
        """`confine` is given the scratch folder. It is called once, in a worker thread."""
        self.name = name
        self.scratch = folder / "scratch"
        self.loopback = loopback
        self._workspace = workspace
        self._contents = contents
        self._disk_limit = limits.disk_mb * 1_000_000
        self._layers = folder / "layers"
        self._folder = self._layers / new_id()
        self._confine = confine
        self._confinement: Confinement | None = None
        self._masked = MaskedSecrets(workspace)
        self._outer_repositories: dict[tuple[Repository, type[Stage]], OuterRepository] = {}
        self._setup_lock = asyncio.Lock()
        self._removals: list[asyncio.Future[None]] = []
        self._renames, self._foreign_files = Renames(), ForeignFiles(workspace)
        self._launcher = ThreadPoolExecutor(
            1, initializer=self._renames.watch_this_thread if name == "overlay" else None
        )
        self._background: dict[SandboxProcess, LiveFiles] = {}
        self._copy = Copy(self._folder / "mirror", workspace, contents)
        self._stage = (
            Overlay(self._folder / "draft", workspace, contents) if name == "overlay" else self._copy
        )

    async def secrets(self) -> tuple[str, ...]:
        return await self._masked.paths()

    async def run(self, job: Job, on_output: Callable[[bytes], None], stop: asyncio.Event) -> RunResult:
        notes: list[str] = []

        def note(text: str) -> None:
            """A background job's result comes too late, so its notes go in its output."""
            if job.background:
                on_output(f"[{text}]\n".encode())
            else:
                notes.append(text)

        try:
            await self._set_up()
            stage = self._copy if self._foreign_files.need_copy(job.code) else self._stage
            async with self._network(job, note) as variables:
                result = await self._run_on(stage, job, variables, SandboxProcess(on_output), stop)
            if result.exit_code and stage is not self._copy:
                notes += await asyncio.to_thread(self._foreign_files.after_failure, job.code)
                notes += () if self._renames.is_active else (_RENAME_ADVICE,)
        except OSError as error:
            if is_disk_full(error):
                raise
            raise CallError(explain(error)) from error
        return replace(result, notes=(*result.notes, *notes))

    def follow(self, kept: ChangeSet) -> None:
        self._masked.follow(kept)

    async def refresh_background(self, draft: ChangeSet) -> tuple[str, ...]:
        secrets, jobs = await self.secrets(), dict(self._background)
        for process in jobs:
            await process.launched.wait()

        def update() -> tuple[bool, set[str]]:
            wanted = list_view(View(self._workspace, inner_part(draft), secrets))
            changed, missed = False, set[str]()
            for process, files in jobs.items():
                with suppress(OSError):  # the job has just ended
                    if root := process.root:
                        changed |= files.update(root, wanted)
                missed |= files.missed
            return changed, missed

        changed, missed = await uncancellable(asyncio.to_thread(update))
        await asyncio.sleep(_WATCHER_SECONDS if changed else 0)
        return tuple(sorted(missed))

    async def recover(self) -> ChangeSet:
        return NO_CHANGES

    def release(self) -> None:
        pass

    async def close(self) -> None:
        await asyncio.gather(*self._removals)
        self._launcher.shutdown(wait=False)
        await asyncio.to_thread(self.loopback.close)
        await asyncio.to_thread(remove_tree, self._layers)

    async def _set_up(self) -> None:
        async with self._setup_lock:
            if self._confinement is None:
                await asyncio.to_thread(remove_tree, self._layers)  # what a crash left
                if self.name == "overlay":
                    await asyncio.to_thread(self._foreign_files.search)
                self._confinement = await asyncio.to_thread(self._confine, self.scratch)

    @asynccontextmanager
    async def _network(self, job: Job, note: Callable[[str], None]) -> AsyncIterator[dict[str, str]]:
        """Makes what the job needs of the task's network, and yields the variables that lead to it."""
        if isinstance(job.network, tuple):
            await uncancellable(asyncio.to_thread(self.loopback.open))
            async with NamedHosts(job.network, note).proxy(self.loopback) as variables:
                yield variables
            return
        if job.background and not job.network:
            try:
                await uncancellable(asyncio.to_thread(self.loopback.open))
            except OSError as error:
                note(f"Other calls reach this only if both have network: true. {error}")
        yield {}

    async def _run_on(
        self,
        stage: Stage,
        job: Job,
        variables: Mapping[str, str],
        process: SandboxProcess,
        stop: asyncio.Event,
    ) -> RunResult:
        secrets, confinement, folder = await self.secrets(), self._confinement, self._folder / new_id()
        assert confinement
        exchange = Exchange(folder / "exchange", "sandbox bash")
        if job.background:
            stage = type(stage)(folder / "stage", self._workspace, self._contents)
            self._background[process] = LiveFiles(self._workspace, self._contents)

        def prepare() -> tuple[View, OuterRepository | None, list[str], DiskQuota]:
            exchange.send(job)
            view = View(self._workspace, inner_part(job.draft), secrets)
            if job.background:
                self._background[process].shown = list_view(view)
            stagings = {self._workspace: stage.prepare(view, folder, abandoned=stop.is_set)}
            writes = [stage.writes, exchange.folder, self.scratch]
            if outer := self._outer_repository(job, type(stage), folder):
                stagings |= outer.prepare(job.draft, folder, stop.is_set)
                writes += outer.writes
            entry = () if job.network is True else self.loopback.entry
            command = confinement.command(job, exchange.folder, stagings, self._unmasked(job, view), entry)
            return view, outer, command, DiskQuota(self._disk_limit, writes)

        try:
            view, outer, command, quota = await uncancellable(asyncio.to_thread(prepare))
            ended = await process.run(
                command,
                {**confinement.environment(job), **variables},
                thread=self._launcher,
                seconds=job.timeout,
                stop=stop,
                disk_full=lambda: quota.until_exceeded(lambda: process.root),
            )
            result = await uncancellable(asyncio.to_thread(self._collect, job, ended, exchange, stage, view))
            if outer and result.ending == "exited" and not job.background:
                in_git = await uncancellable(asyncio.to_thread(outer.changes))
                return replace(result, change_set=result.change_set.then(in_git))
            return result
        finally:
            self._background.pop(process, None)
            process.launched.set()
            removal = asyncio.create_task(self._clean_up(process, folder))  # the next step need not wait
            self._removals = [removal, *(earlier for earlier in self._removals if not earlier.done())]

    async def _clean_up(self, process: SandboxProcess, folder: Path) -> None:
        await process.close()
        await asyncio.sleep(_TIDY_AFTER_SECONDS)
        await asyncio.to_thread(remove_tree, folder)

    def _outer_repository(self, job: Job, kind: type[Stage], job_folder: Path) -> OuterRepository | None:
        """A background job gets its own, as it does a stage."""
        if job.repository is None:
            return None
        folder, known = (job_folder, {}) if job.background else (self._folder, self._outer_repositories)
        if (key := (job.repository, kind)) not in known:
            known[key] = OuterRepository(
                job.repository,
                self._workspace,
                self._contents,
                lambda root: kind(folder / new_id(), root, self._contents),
            )
        return known[key]

    def _unmasked(self, job: Job, view: View) -> dict[str, Path]:
        """A granted folder does not open the secrets in it. Each must be granted by itself."""
        sources = {}
        for path in view.masked if job.readable else ():
            if self._workspace / path in job.readable:
                delta = job.draft.by_path.get(path)
                drafted = delta.after if delta else None
                sources[path] = self._contents.path(drafted.digest) if drafted else self._workspace / path
        return sources

    def _collect(self, job: Job, ended: Exit, exchange: Exchange, stage: Stage, view: View) -> RunResult:
        self._renames.wait_until_idle()

        def traces() -> Traces:
            return stage.traces(view, self._renames.replaced_in(self._workspace))

        return staged_result(job, ended, exchange, view, traces, self._contents, self._disk_limit)
