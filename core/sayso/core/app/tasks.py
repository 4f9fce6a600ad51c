"""Making, opening and deleting tasks. A task is open in one place at a time."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from sayso.core.app.steering import check_mode
from sayso.core.app.task import Task
from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.base.limits import check_message
from sayso.core.base.locks import try_lock
from sayso.core.base.values import new_id
from sayso.core.services import Services
from sayso.core.store.log import Setup, TaskRecord, UnreadableTask
from sayso.core.task import events as e
from sayso.core.task.context import Projections
from sayso.core.task.state import TaskState
from sayso.core.task.titles import short_title
from sayso.core.workspace.folder import check_workspace
from sayso.core.workspace.stat_cache import remove_tree


async def create_task(
    services: Services, text: str, setup: Setup, task_id: str = "", title: str = ""
) -> Task:
    """Create a task that starts when it is sent `text`. On `SaysoError`, nothing is left behind."""
    if not text.strip():
        raise SaysoError(tr("Say what you would like done."))
    check_message(text)
    root = await asyncio.to_thread(check_workspace, Path(setup.workspace), services.home)
    if setup.needs_model:
        await services.profile(setup.profile)
    record = TaskRecord(
        task_id=task_id or new_id(),
        title=title or short_title(text),
        setup=setup.model_copy(update={"workspace": str(root)}),
    )
    await services.log.add(record)
    lock = await _lock(services, record)
    task = Task(record, Projections(TaskState(mode=setup.mode)), services, on_close=lock.release)
    try:
        context = (await task.prepare()).context
        check_mode(setup.mode, context.boundary.name)
        if setup.needs_model:
            await context.resolve_model(await context.profile())
    except Exception:
        await task.close()
        await delete_task(services, record.task_id)
        raise
    return task


async def open_task(
    services: Services, task_id: str, on_event: Callable[[e.Stored, TaskState], None] | None = None
) -> Task:
    """Locks the task and replays its log in a worker thread.

    `on_event` is called in that thread with each event and the state as it was before the event.
    """
    record = await services.log.task(task_id)
    if not record.readable:
        raise UnreadableTask
    projections = Projections(TaskState(mode=record.setup.mode))

    def replay(events: list[e.Stored]) -> None:
        for event in events:
            if on_event:
                on_event(event, projections.state)
            projections.fold(event)

    lock = await _lock(services, record)
    try:
        await asyncio.to_thread(replay, await services.log.events(task_id))
        return Task(record, projections, services, on_close=lock.release)
    except BaseException:
        lock.release()
        raise


async def delete_task(services: Services, task_id: str) -> None:
    """Forget a task, with its draft and its undo history. An apply that was cut short is completed first."""
    with suppress(SaysoError):  # it cannot be read, or its folder has gone
        if (await services.changes_of(task_id)).applying:
            task = await open_task(services, task_id)
            try:
                await task.settle()
            finally:
                await task.close()
    lock, released = await _lock(services, await services.log.task(task_id)), None
    try:
        with suppress(UnreadableTask):
            released = await services.contents_of(task_id)
        await services.log.delete(task_id)
        await asyncio.to_thread(remove_tree, services.home.task(task_id))
    finally:
        lock.release()
    if released is None or released:
        await services.sweep(released or ())


async def _lock(services: Services, record: TaskRecord) -> FileLock:
    lock = FileLock(services.home.locks / record.task_id, thread_local=False)
    if not await asyncio.to_thread(try_lock, lock):
        raise SaysoError(tr("This task is open in another Sayso window or terminal. Close it there first."))
    return lock
