"""No sandbox: a job runs with the user's rights, and a snapshot tells afterwards what it changed."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from sayso.core.base import process_tree
from sayso.core.base.errors import CallError, SaysoError, explain
from sayso.core.base.home import Home
from sayso.core.base.keys import KEY_VARIABLE
from sayso.core.base.process import LEFT_PROCESSES_NOTE, Exit, run_process
from sayso.core.base.settings import BoundaryName
from sayso.core.base.stopping import uncancellable
from sayso.core.base.subprocesses import watchdog
from sayso.core.base.values import new_id
from sayso.core.sandbox import programs
from sayso.core.sandbox.boundary import Job, RunResult
from sayso.core.sandbox.programs import SCRIPTS, AgentPython, Exchange
from sayso.core.sandbox.snapshot import Snapshot
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.stat_cache import remove_tree

_WITHHELD = (KEY_VARIABLE, "PYTHONHOME", "BASH_ENV", "BASH_FUNC_")
"""Jobs get neither the key, nor what would break the agent's Python or put code in the shell's state."""


class Host:
    name: BoundaryName = "host"
    scratch: Path | None = None
    loopback = None

    def __init__(self, workspace: Path, folder: Path, home: Home, contents: Contents) -> None:
        self._workspace = workspace
        self._jobs = folder / "jobs"
        self._snapshot = Snapshot(workspace, folder / "snapshot", contents)
        self._python = AgentPython(home)
        self._bash = programs.host_bash()

    async def secrets(self) -> tuple[str, ...]:
        return ()

    async def run(self, job: Job, on_output: Callable[[bytes], None], stop: asyncio.Event) -> RunResult:
        """If this is cancelled or raises `SaysoError`, `recover` gives what the job had changed."""
        if job.draft:
            raise CallError("Without a sandbox, nothing can run on a draft. Apply or discard it first.")
        mark = new_id()
        exchange = Exchange(self._jobs / mark, "host bash" if self._bash else "host PowerShell")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
        try:
            await uncancellable(asyncio.to_thread(self._prepare, job, exchange, stop))
            with watchdog(mark, [] if job.background else [self._snapshot.end_note]) as tell_watchdog:
                ended = await run_process(
                    self._command(job, exchange.folder),
                    folder=self._workspace,
                    environment=self._python.activated(inherited, job) | {process_tree.MARK_VARIABLE: mark},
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
        await asyncio.to_thread(self._snapshot.remove)

    def _prepare(self, job: Job, exchange: Exchange, stop: asyncio.Event) -> None:
        exchange.send(job)
        self._python.ensure()
        if not job.background:
            self._snapshot.take(abandoned=stop.is_set)

    def _command(self, job: Job, exchange: Path) -> list[str]:
        if job.language == "python":
            return programs.python_command(self._python, SCRIPTS, exchange)
        if self._bash:
            return [self._bash, "--norc", "-c", programs.bash_line(SCRIPTS, exchange), "bash"]
        return programs.powershell_command(exchange)

    def _collect(self, job: Job, exchange: Exchange, ended: Exit) -> RunResult:
        state, notes = exchange.shell_state(job) if ended.ending == "exited" else (None, ())
        opened = exchange.opened()
        remove_tree(exchange.folder)
        change_set = NO_CHANGES if job.background else self._snapshot.changes()
        notes += (LEFT_PROCESSES_NOTE,) if ended.left_processes else ()
        rewritten = tuple(delta.path for delta in change_set.deltas if delta.touch)
        return RunResult(ended.ending, ended.code, ended.seconds, change_set, state, notes, rewritten, opened)
