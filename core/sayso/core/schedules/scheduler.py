"""Runs what is due, each run as far as it gets without the user.

A run is written into its schedule's file before its task is made, and one process at a time works on a
schedule. So a run that is found unfinished was cut short, and its task is resumed and never made again.
"""

import asyncio
import hashlib
import logging
import time
from collections.abc import AsyncIterator, Callable, Container
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from filelock import FileLock

from sayso.core.app.task import Task
from sayso.core.app.tasks import create_task, open_task
from sayso.core.base.errors import SaysoError, user_message
from sayso.core.base.language import tr
from sayso.core.base.locks import try_lock
from sayso.core.base.stopping import unless
from sayso.core.base.values import new_id, to_json
from sayso.core.playbooks.binding import bind
from sayso.core.schedules.consent import fixed_attachments, lapse
from sayso.core.schedules.schedule import Run, RunState, Schedule, Schedules
from sayso.core.schedules.triggers import Arrivals, Times
from sayso.core.services import Services
from sayso.core.store.log import Setup
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.playbook import TODAY
from sayso.core.task.state import TaskState
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet, is_file, name_of
from sayso.core.workspace.folder import check_workspace
from sayso.core.workspace.reads import current_digest
from sayso.core.workspace.undo import net_effect

MAX_FAILURES = 3
MAX_WAITING = 20
"""Further files are left for later while this many runs of one schedule wait."""
_MAX_ATTEMPTS = 3
_MAX_SECONDS = 3600
_MAX_OWN_RESULTS = 2000
_WRONG_CLOCK = timedelta(days=2)

Opener = Callable[[str], AbstractAsyncContextManager[Task]]
"""Has a task open for a while. The window gives its own, so that the user can watch a run."""

_log = logging.getLogger(__name__)


class Scheduler:
    def __init__(
        self, services: Services, opener: Opener | None = None, clock: Callable[[], datetime] = datetime.now
    ) -> None:
        self._services, self._opened, self._clock = services, opener or self._open_alone, clock
        self._store = Schedules(services.home)

    async def run_due(self) -> list[tuple[Schedule, Run]]:
        """Returns the runs that it worked on. Schedules run side by side, so that none waits for another."""
        schedules, _ = await asyncio.to_thread(self._store.listing)
        done = await asyncio.gather(*(self.work_on(schedule.id) for schedule in schedules))
        return [(schedule, run) for schedule, runs in zip(schedules, done, strict=True) for run in runs]

    async def work_on(self, schedule_id: str, *, at_once: bool = False) -> list[Run]:
        """`at_once` starts a run that is not due, and raises `SaysoError` if that cannot be done."""
        lock = FileLock(self._services.home.locks / f"schedule-{schedule_id}", thread_local=False)
        done: list[Run] = []
        try:
            if not await asyncio.to_thread(try_lock, lock):
                raise SaysoError(tr("It is running already."))
            while run := await self._next_run(schedule_id, at_once=at_once and not done):
                done.append(await self._perform(schedule_id, run))
        except (SaysoError, OSError):
            if at_once:
                raise
        finally:
            lock.release()
        return done

    async def _next_run(self, schedule_id: str, *, at_once: bool) -> Run | None:
        schedule, settings = await self._catch_up(schedule_id), await self._services.read_settings()
        if cause := await asyncio.to_thread(lapse, schedule, settings):
            raise SaysoError(cause)
        if schedule.paused and not at_once:
            return None
        if not any(run.state == "running" for run in schedule.runs):
            known = (
                {task.task_id for task in await self._services.log.tasks()}
                if self._is_due(schedule)
                else None
            )
            if known is None and not at_once:
                return None
            schedule = await self._update(schedule_id, partial(self._with_new_run, known or set(), at_once))
        return next((run for run in schedule.runs if run.state == "running"), None)

    def _is_due(self, schedule: Schedule) -> bool:
        trigger, now = schedule.trigger, self._clock()
        return (
            not isinstance(trigger, Times) or not trigger.last(now) <= schedule.last_due <= now + _WRONG_CLOCK
        )

    def _with_new_run(self, known: Container[str], at_once: bool, schedule: Schedule) -> Schedule:
        """`known` has the ids of the tasks in the log. Blocks on the disk."""
        trigger, now = schedule.trigger, self._clock()
        if isinstance(trigger, Times):
            due = trigger.last(now)
            is_due = due > schedule.last_due
            if is_due or schedule.last_due > now + _WRONG_CLOCK:
                schedule = schedule.model_copy(update={"last_due": due})
            run = self._new_run(schedule, str(due) if is_due else new_id())
            return schedule.with_run(run) if (is_due or at_once) and run.task_id not in known else schedule
        root, files = Path(schedule.workspace), trigger.files(Path(schedule.workspace))
        is_full = sum(run.is_open for run in schedule.runs) >= MAX_WAITING
        for path, stamp in sorted(files.items(), key=lambda each: each[1].mtime_ns) if not is_full else ():
            mark = stamp.size, stamp.mtime_ns
            if schedule.seen.get(path) == mark or not trigger.has_settled(stamp, time.time()):
                continue
            digest = current_digest(root / path)
            if digest is None:
                continue
            schedule = schedule.model_copy(update={"seen": schedule.seen | {path: mark}})
            run = self._new_run(schedule, f"{path} {digest}", path)
            if run.task_id not in known and path not in schedule.own_results:
                return schedule.with_run(run)
        return schedule

    def _new_run(self, schedule: Schedule, occasion: str, file: str = "") -> Run:
        now, values = self._clock(), dict(schedule.values)
        for name, parameter in schedule.playbook.parameters.items() if schedule.playbook else ():
            if (
                parameter.type == "date"
                and values.get(name, parameter.default or "").strip().lower() in TODAY
            ):
                values[name] = str(now.date())
        if isinstance(schedule.trigger, Arrivals) and schedule.playbook:
            values[schedule.trigger.parameter] = file
        task_id = hashlib.sha256(to_json([schedule.id, occasion]).encode()).hexdigest()[:12]
        return Run(task_id=task_id, started=now, values=values, file=file)

    async def _catch_up(self, schedule_id: str) -> Schedule:
        """Notes what the user has since done with the runs that waited."""
        schedule = await asyncio.to_thread(self._store.get, schedule_id)
        for run in [each for each in schedule.runs if each.state in ("review", "parked")]:
            try:
                status = (await self._services.log.task(run.task_id)).status
            except SaysoError:  # It was deleted.
                status = "stopped"
            if status not in ("waiting", "working", "paused", "drafted"):
                schedule = await self._note(schedule_id, run, "done" if status == "success" else "stopped")
        return schedule

    async def _perform(self, schedule_id: str, run: Run) -> Run:
        run = run.model_copy(update={"attempts": run.attempts + 1})
        schedule = await self._update(schedule_id, lambda each: each.with_run(run))
        waiting = [each for each in schedule.runs if each.is_open and each != run and not each.file]
        state: RunState
        try:
            if run.attempts > _MAX_ATTEMPTS:
                raise SaysoError(tr("It was cut short {n} times.").format(n=_MAX_ATTEMPTS))
            state, note = await self._carry_out(schedule, run, waiting)
        except Exception as error:
            state, note = "failed", user_message(error, _log)
        for earlier in waiting:
            if state in ("review", "done") or state == earlier.state:
                await self._supersede(schedule_id, earlier)
        schedule = await self._note(schedule_id, run.model_copy(update={"note": note}), state)
        return next(each for each in schedule.runs if each.task_id == run.task_id)

    async def _carry_out(self, schedule: Schedule, run: Run, waiting: list[Run]) -> tuple[RunState, str]:
        first = await self._prepare_task(schedule, run)
        carried = await self._draft_to_carry(waiting)
        async with self._opened(run.task_id) as task:
            if not task.in_use:
                await task.settle()
            if not task.state.request:
                fired = e.ScheduleFired(
                    terms=schedule.terms, own_results=schedule.own_results, carried=carried
                )
                task.start_scheduled(fired, first)
            elif task.state.halted:
                task.send(c.Resume())
            try:
                async with asyncio.timeout(_MAX_SECONDS):
                    await unless(task.waiting_for_input(), task.idle())
            except TimeoutError:
                await task.set_aside(note := tr("It ran for an hour, so it was stopped."))
                return "failed", note
            return _outcome(task.state)

    async def _prepare_task(self, schedule: Schedule, run: Run) -> c.Say:
        """Makes the run's task, unless an earlier attempt did, and returns its first message."""
        services, root = self._services, Path(schedule.workspace)
        bound, first = None, c.Say(text=schedule.request, attachments=(run.file,) if run.file else ())
        await asyncio.to_thread(check_workspace, root, services.home)
        if schedule.playbook:
            awaited = schedule.trigger.parameter if isinstance(schedule.trigger, Arrivals) else ""
            bound = bind(schedule.playbook, run.values)
            chosen = await asyncio.to_thread(fixed_attachments, bound, root, awaited)
            first = c.Say(text=bound.playbook.task, attachments=chosen)
        if all(task.task_id != run.task_id for task in await services.log.tasks()):
            setup = Setup(
                workspace=schedule.workspace,
                mode="draft",
                profile=schedule.profile,
                max_calls=(await services.read_settings()).limits.max_calls,
                performance=bound,
                schedule=schedule.id,
            )
            title = f"{schedule.name} · {name_of(run.file) or run.started.date()}"
            await (await create_task(services, first.text, setup, run.task_id, title)).close()
        return first

    async def _draft_to_carry(self, waiting: list[Run]) -> ChangeSet:
        """Building on the last unreviewed result leaves the user one review, with nothing lost."""
        for run in reversed(waiting):
            if run.state == "review":
                with suppress(SaysoError):
                    return (await self._services.changes_of(run.task_id)).draft
        return NO_CHANGES

    async def _supersede(self, schedule_id: str, run: Run) -> None:
        """One that is open somewhere else is left to the user."""
        with suppress(SaysoError):
            async with self._opened(run.task_id) as task:
                if task.state.status not in ("waiting", "drafted"):
                    return
                await task.set_aside(tr("A later run of its schedule has taken its place."))
            await self._note(schedule_id, run, "superseded")

    async def _note(self, schedule_id: str, run: Run, state: RunState) -> Schedule:
        results: dict[str, str] = {}
        with suppress(SaysoError):
            landed = net_effect((await self._services.changes_of(run.task_id)).own_changes)[0]
            results = {d.path: d.after.digest for d in landed.deltas if d.after and is_file(d.after)}

        def noted(schedule: Schedule) -> Schedule:
            failures = schedule.failures
            if run.state == "running" and state in ("failed", "review", "done"):
                failures = failures + 1 if state == "failed" else 0
            update = {
                "failures": failures,
                "paused": "failures" if failures >= MAX_FAILURES else schedule.paused,
                "own_results": dict([*(schedule.own_results | results).items()][-_MAX_OWN_RESULTS:]),
            }
            return schedule.with_run(run.model_copy(update={"state": state})).model_copy(update=update)

        return await self._update(schedule_id, noted)

    async def _update(self, schedule_id: str, change: Callable[[Schedule], Schedule]) -> Schedule:
        return await asyncio.to_thread(self._store.update, schedule_id, change)

    @asynccontextmanager
    async def _open_alone(self, task_id: str) -> AsyncIterator[Task]:
        task = await open_task(self._services, task_id)
        try:
            yield task
        finally:
            await task.close()


def _outcome(state: TaskState) -> tuple[RunState, str]:
    if state.request_for(e.REVIEW):
        return "review", ""
    if state.requests or state.paused:
        return "parked", ""
    if state.finished is None:
        return "failed", tr("It could not be started.")
    if state.finished.outcome in ("failure", "error"):
        return "failed", state.finished.summary
    return "done" if state.finished.outcome == "success" else "stopped", ""
