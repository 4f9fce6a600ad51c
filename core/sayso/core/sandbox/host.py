"""No sandbox: a job runs with the user's rights, and a snapshot tells afterwards what it changed."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from sayso.core.base.errors import CallError, SaysoError, explain
from sayso.core.base.home import Home
from sayso.core.base.process import LEFT_PROCESSES_NOTE, Exit, run_process
from sayso.core.base.process_tree import MARK_VARIABLE
from sayso.core.base.settings import BoundaryName
from sayso.core.base.stopping import uncancellable
from sayso.core.base.subprocesses import watched
from sayso.core.base.values import new_id
from sayso.core.sandbox import programs
from sayso.core.sandbox.boundary import Job, RunResult
from sayso.core.sandbox.kept_copies import SNAPSHOT, prune_copies
from sayso.core.sandbox.programs import AgentPython, Exchange
from sayso.core.sandbox.snapshot import Snapshot
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.stat_cache import remove_tree


class Host:
    name: BoundaryName = "host"
    scratch: Path | None = None
    loopback = None

    def __init__(self, workspace: Path, folder: Path, home: Home, contents: Contents) -> None:
        self._workspace, self._home = workspace, home
        self._jobs = folder / "jobs"
        self._snapshot = Snapshot(workspace, folder / SNAPSHOT, contents)
        self._python = AgentPython(home)

    async def secrets(self) -> tuple[str, ...]:
        return ()

    async def run(self, job: Job, on_output: Callable[[bytes], None], stop: asyncio.Event) -> RunResult:
        """If this is cancelled or raises `SaysoError`, `recover` gives what the job had changed."""
        if job.draft:
            raise CallError("Without a sandbox, nothing can run on a draft. Apply or discard it first.")
        mark = new_id()
        exchange = Exchange(self._jobs / mark, f"host {programs.shell_name()}")
        try:
            await uncancellable(asyncio.to_thread(self._prepare, job, exchange, stop))
            async with watched(mark, [] if job.background else [self._snapshot.end_note]) as tell_watchdog:
                ended = await run_process(
                    programs.command_for(job, self._python, exchange.folder),
                    folder=self._workspace,
                    environment=self._python.activated(programs.users_environment(), job)
                    | {MARK_VARIABLE: mark},
                    timeout=job.timeout,
                    on_output=on_output,
                    stop=stop,
                    mark=mark,
                    on_start=tell_watchdog,
                )
                if not job.background:
                    await asyncio.to_thread(self._snapshot.note_end)
        except OSError as error:
            raise CallError(explain(error)) from error
        try:
            return await uncancellable(asyncio.to_thread(self._collect, job, exchange, ended))
        except OSError as error:  # the task must halt, since the next job's snapshot would replace this one
            raise SaysoError(explain(error)) from error

    def follow(self, kept: ChangeSet) -> None:
        pass

    async def refresh_background(self, draft: ChangeSet) -> tuple[str, ...]:
        return ()

    async def recover(self) -> ChangeSet:
        return await asyncio.to_thread(self._snapshot.changes_after_a_crash)

    def release(self) -> None:
        self._snapshot.release()

    async def close(self) -> None:
        await asyncio.to_thread(remove_tree, self._jobs)
        await asyncio.to_thread(prune_copies, self._home)

    def _prepare(self, job: Job, exchange: Exchange, stop: asyncio.Event) -> None:
        exchange.send(job)
        self._python.ensure()
        if not job.background:
            self._snapshot.take(abandoned=stop.is_set)

    def _collect(self, job: Job, exchange: Exchange, ended: Exit) -> RunResult:
        state, notes = exchange.shell_state(job) if ended.ending == "exited" else (None, ())
        opened = exchange.opened()
        remove_tree(exchange.folder)
        change_set = NO_CHANGES if job.background else self._snapshot.changes()
        notes += (LEFT_PROCESSES_NOTE,) if ended.left_processes else ()
        rewritten = tuple(delta.path for delta in change_set.deltas if delta.touch)
        return RunResult(ended.ending, ended.code, ended.seconds, change_set, state, notes, rewritten, opened)
