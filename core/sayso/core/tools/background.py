"""Commands that are left running on purpose, and the `background` tool that looks after them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import sentences, tr
from sayso.core.sandbox.boundary import Job
from sayso.core.task import events as e
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, Arguments, Tool
from sayso.core.tools.live_edits import LiveEdits
from sayso.core.tools.output import Output
from sayso.core.tools.runner import Runner, gist

_MAX_AT_ONCE = 8
_POLL_SECONDS = 0.5
_STARTUP_SECONDS = 1.5
"""The call waits this long, which is enough to see a server fail to start."""


@dataclass
class _Running:
    command: str
    output: Output
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    ending: str = ""


class BackgroundJobs:
    def __init__(self, context: ToolContext) -> None:
        self._context, self._runner = context, Runner(context)
        self._jobs: dict[str, tuple[_Running, asyncio.Task[None]]] = {}

    def action(self, job: Job, call_id: str) -> Action:
        self._runner.check_paths(job)
        if len(self._context.journal.state.background) >= _MAX_AT_ONCE:
            raise CallError(f"{_MAX_AT_ONCE} background commands are running already. Stop one first.")
        text = (
            tr("It keeps running until it is stopped or Sayso closes. Whatever it writes is discarded.")
            if self._context.capabilities.stages_writes
            else tr("It keeps running until it is stopped or Sayso closes. What it writes cannot be undone.")
        )
        if isinstance(job.network, tuple) and self._context.capabilities.has_own_network:
            text = sentences(text, tr("This task's other calls can reach it without asking."))
        warnings = (e.CardWarning(kind="background", text=text), *self._runner.warnings(job))
        return Action("open", partial(self._start, job, call_id), warnings)

    def report(self, job_id: str) -> str:
        job, _ = self._find(job_id)
        return f"{self._line(job_id)}\n{job.output.excerpt(self._context.output_limit) or '[No output.]'}"

    def listing(self) -> str:
        return "\n".join(map(self._line, self._jobs)) or "No background commands."

    async def stop(self, job_id: str) -> None:
        job, task = self._find(job_id)
        job.stop.set()
        await asyncio.wait([task])

    async def stop_all(self) -> None:
        await asyncio.gather(*map(self.stop, self._jobs))

    async def close(self) -> None:
        await self.stop_all()

    def forget_lost(self) -> None:
        """Record the end of the jobs that died with an earlier Sayso process."""
        for job_id in [
            job_id for job_id in self._context.journal.state.background if job_id not in self._jobs
        ]:
            self._context.journal.record(
                e.BackgroundEnded(job_id=job_id, gist=tr("Stopped")),
                e.ModelTold(text=f"Background {job_id} ended when Sayso closed."),
            )

    async def _start(self, job: Job, call_id: str) -> e.Effects:
        job_id, running = f"job-{call_id[-4:]}", _Running(job.code, self._runner.output_for(call_id))
        self._context.journal.record(e.BackgroundStarted(job_id=job_id, call_id=call_id, command=job.code))
        task = asyncio.create_task(self._run(job_id, job, running))
        self._jobs[job_id] = running, task
        self._context.resource(LiveEdits)
        await asyncio.wait([task], timeout=_STARTUP_SECONDS)
        return e.Effects(
            output=self.report(job_id) + self._terms(job), gist=running.ending or tr("In the background")
        )

    def _terms(self, job: Job) -> str:
        if not self._context.capabilities.stages_writes:
            return ""
        if self._context.capabilities.relocates:
            return "\n[It has a copy of its own: restart it after edits. Files that it writes are discarded.]"
        reach = (
            "Calls reach it only if they too have network: true."
            if job.network is True
            else "Calls without network: true, and the browser, reach it at localhost."
        )
        return f"\n[It sees later edits, and files that it writes are discarded. {reach}]"

    async def _run(self, job_id: str, job: Job, running: _Running) -> None:
        watch = asyncio.create_task(self._stop_if_local_only(running)) if job.network else None
        try:
            result = await self._context.boundary.run(
                self._runner.prepared(job), running.output.add, running.stop
            )
            running.ending = gist(result)
        except (CallError, SaysoError, OSError) as error:
            running.ending = str(error)
        finally:
            if watch:
                watch.cancel()
            running.output.end()
            self._context.journal.record(
                e.BackgroundEnded(job_id=job_id, gist=running.ending), e.ModelTold(text=self._line(job_id))
            )

    async def _stop_if_local_only(self, running: _Running) -> None:
        """Polls, since the mark may come from another process or a text editor."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(SaysoError):  # the settings may be half typed
                if await asyncio.to_thread(lambda: self._context.local_only):
                    break
        running.stop.set()
        self._context.notice(
            tr("Background commands that use the network were stopped: this task is now local-only.")
        )

    def _line(self, job_id: str) -> str:
        job, _ = self._jobs[job_id]
        return f"Background {job_id} ({job.command[:200]}): {job.ending or 'running'}."

    def _find(self, job_id: str) -> tuple[_Running, asyncio.Task[None]]:
        if job_id not in self._jobs:
            raise CallError(f"There is no job_id {job_id!r}.\n{self.listing()}")
        return self._jobs[job_id]


class BackgroundArguments(Arguments):
    command: Literal["list", "output", "stop"]
    job_id: str = ""


class Background(Tool[BackgroundArguments], online="never"):
    name = "background"
    description = "List the background commands, read the output of one, or stop one."
    arguments = BackgroundArguments

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._jobs = context.resource(BackgroundJobs)

    def describe(self, arguments: BackgroundArguments, call_id: str) -> Action:
        async def perform() -> e.Effects:
            if arguments.command == "list":
                return e.Effects(output=self._jobs.listing())
            await self._context.resource(LiveEdits).deliver()
            if arguments.command == "stop":
                await self._jobs.stop(arguments.job_id)
            return e.Effects(output=self._jobs.report(arguments.job_id))

        return Action("none", perform)
