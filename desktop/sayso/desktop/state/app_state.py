"""All the tasks: the list, those that are open, and the current one."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from sayso.core.facade.common import (
    DEFAULT_PROFILE,
    Mode,
    Profile,
    SaysoError,
    Settings,
    overlaps,
    tr,
    user_message,
    visible_line,
)
from sayso.core.facade.start import Services, check_grant, display_name, make_workspace, short_title
from sayso.desktop.preloading import load_core, load_lists
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.unattended import Unattended

if TYPE_CHECKING:
    from sayso.core.facade.playbooks import PlaybookRun
    from sayso.core.facade.running import Task
    from sayso.core.facade.tasks import TaskRecord, TaskStatus
    from sayso.desktop.state.live_task import LiveTask

_SAVE_SETTLES_MS = 200


@dataclass(frozen=True)
class NewTask:
    """What the user has chosen for a new task."""

    folder: Path | None
    """None makes one under Documents."""
    mode: Mode = "ask"
    profile: str | Profile = DEFAULT_PROFILE
    attachments: tuple[str, ...] = ()
    playbook_run: PlaybookRun | None = None
    client: str | None = None


class AppState(QObject):
    tasks_changed = Signal()
    current_changed = Signal()
    settings_changed = Signal()
    task_closed = Signal(object)
    request_arrived = Signal(object, object)
    """The task, and its request."""
    problem_changed = Signal(str)

    def __init__(self, services: Services, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.services = services
        self.settings = Settings()
        self.records: list[TaskRecord] = []
        """The tasks that match the search."""
        self.open: dict[str, LiveTask] = {}
        self.current: LiveTask | None = None
        self.jobs = Jobs(self, self.problem_changed.emit)
        self.unattended = Unattended(self)
        self._held: set[str] = set()
        self._search = ""
        self._local_only: list[Path] = []
        self._listed: dict[str, tuple[TaskStatus, int]] = {}
        self._open_close_lock = asyncio.Lock()
        self._watcher = QFileSystemWatcher(self)
        self._reread = QTimer(self, singleShot=True, interval=_SAVE_SETTLES_MS)
        self._reread.timeout.connect(lambda: self.jobs.start(self._follow_settings_file()))
        self._watcher.fileChanged.connect(lambda: self._reread.start())
        self._watcher.directoryChanged.connect(lambda: self._reread.start())
        self._settings_broken = False
        self._watch_settings()

    @property
    def waiting_elsewhere(self) -> int:
        parked = (
            item for item in self.unattended.items if item.schedule_id and item.task_id not in self.open
        )
        asking = (task for task in self.open.values() if task.state.requests and task is not self.current)
        return len([*parked, *asking])

    @property
    def models(self) -> dict[str, str]:
        """The display name of each profile, by profile name."""
        return {
            name: visible_line(display_name(profile) + ("" if name == DEFAULT_PROFILE else f" ({name})"))
            for name, profile in self.settings.llm.items()
        }

    def is_local_only(self, folder: Path) -> bool:
        """For a resolved folder, as the settings were when they were last read."""
        return overlaps(folder, self._local_only)

    async def mark_local_only(self, folder: Path, local_only: bool) -> None:
        from sayso.core.facade.tasks import mark_local_only

        try:
            await asyncio.to_thread(mark_local_only, self.services.settings, folder, local_only)
        finally:  # resets the checkbox if the change was refused
            await self.read_settings()

    @property
    def is_searching(self) -> bool:
        """If so, `records` holds only the tasks that match."""
        return bool(self._search)

    def status_of(self, record: TaskRecord) -> TaskStatus:
        task = self.open.get(record.task_id)
        return task.state.status if task else record.status

    async def load(self, *, show_waiting: bool) -> None:
        """Tasks that an earlier Sayso left unfinished are opened, so that their cards wait again."""
        await self.refresh()
        for record in self.records:
            if record.status in ("working", "waiting", "paused") and not record.setup.schedule:
                try:
                    await self._open(record.task_id)
                except Exception as error:  # the user sees the error on opening the task by hand
                    user_message(error, logging.getLogger(__name__))
        if show_waiting and self.current is None:
            self.show_waiting()
        self.unattended.start()

    @asynccontextmanager
    async def held(self, task_id: str) -> AsyncIterator[Task]:
        """Has a task open for its schedule. Afterwards it is closed, unless the user is looking at it."""
        if self.current and self.current.task_id == task_id and self.current.state.requests:
            raise SaysoError(tr("The task is open in the window."))
        self._held.add(task_id)
        try:
            await self._open(task_id)
            yield self.open[task_id].task
        finally:
            self._held.discard(task_id)
        async with self._open_close_lock:
            if (task := self.open.get(task_id)) and task is not self.current:
                await self._close(task)

    async def read_settings(self) -> None:
        self.settings = await self.services.read_settings()
        if self.settings.privacy.local_only or self._local_only:
            self._local_only = await asyncio.to_thread(self.settings.privacy.folders)
        self.problem_changed.emit("")
        self.settings_changed.emit()

    def _watch_settings(self) -> None:
        """Editors replace a file as they save it, which ends a watch on it, so its folder is watched too."""
        file = self.services.settings.path
        self._watcher.addPaths([str(file.parent), str(file)])

    async def _follow_settings_file(self) -> None:
        self._watch_settings()
        was_broken, self._settings_broken = self._settings_broken, True
        settings = await self.services.read_settings()
        self._settings_broken = False
        if was_broken or settings != self.settings:
            await self.read_settings()

    async def refresh(self, search: str | None = None) -> None:
        self._search = self._search if search is None else search
        await load_lists()
        self.records = await self.services.log.tasks(self._search)
        for record in self.records:
            if task := self.open.get(record.task_id):
                task.title = record.title
        self.tasks_changed.emit()

    async def start(self, text: str, start: NewTask) -> LiveTask:
        await load_core()
        from sayso.core.facade.running import create_task
        from sayso.core.facade.tasks import Setup, commands
        from sayso.desktop.state.live_task import LiveTask

        settings = await self.services.read_settings()
        setup = Setup(
            workspace="",
            mode=start.mode,
            profile=start.profile,
            max_calls=settings.limits.max_calls,
            performance=start.playbook_run,
            client=start.client,
        )
        if setup.needs_model and isinstance(setup.profile, str):
            settings.profile(setup.profile)  # raises for an unknown profile before a folder is made
        for name in start.attachments:
            await asyncio.to_thread(check_grant, start.folder or Path(), name, self.services.home)
        folder = start.folder or await asyncio.to_thread(make_workspace, short_title(text))
        setup = setup.model_copy(update={"workspace": str(folder)})
        task = self._adopt(LiveTask(await create_task(self.services, text, setup), self.services, self))
        if not start.client:
            task.send(commands.Say(text=text, attachments=start.attachments))
            await task.until_under_way()  # building the page would hold up the first request
        self.show(task)
        return task

    async def start_tour(self) -> None:
        await load_lists()
        from sayso.core.facade.tasks import make_sample_folder

        text = tr("Tour: clean up orders.csv and summarise March")
        await self.start(
            text, NewTask(await asyncio.to_thread(make_sample_folder), profile=Profile(kind="tour"))
        )

    async def reopen(self, task_id: str) -> None:
        try:
            await self._open(task_id)
        finally:  # a task whose folder has gone can still be read
            if task := self.open.get(task_id):
                self.show(task)

    def show(self, task: LiveTask | None) -> None:
        """Other tasks are closed unless they are in use, which frees them for the command line."""
        self.current = task
        self.current_changed.emit()
        self.tasks_changed.emit()
        self.jobs.start(self._close_unused())

    def show_waiting(self) -> None:
        waiting = (task for task in self.open.values() if task.state.requests and task is not self.current)
        self.show(next(waiting, None))

    async def rename(self, task_id: str, title: str) -> None:
        await self.services.log.rename(task_id, title)
        if task := self.open.get(task_id):
            task.title = title
            task.changed.emit()
        await self.refresh()

    async def delete(self, task_id: str) -> None:
        await load_core()
        from sayso.core.facade.running import delete_task

        async with self._open_close_lock:
            if task := self.open.get(task_id):
                if task is self.current:
                    self.show(None)
                await self._close(task)
            await delete_task(self.services, task_id)
        await self.refresh()

    async def close(self) -> None:
        async with self._open_close_lock:
            self._watcher.blockSignals(True)
            self._reread.stop()
            self.unattended.stop()
            self.jobs.cancel()
            await asyncio.gather(*(task.close() for task in self.open.values()))
        await self.services.close()

    async def _open(self, task_id: str) -> None:
        await load_core()
        from sayso.desktop.state.live_task import LiveTask

        async with self._open_close_lock:
            if task_id not in self.open:
                await self._adopt(await LiveTask.open(task_id, self.services, self)).recover()

    def _adopt(self, live: LiveTask) -> LiveTask:
        self.open[live.task_id] = live
        live.changed.connect(partial(self._on_task_changed, live))
        live.request_arrived.connect(partial(self.request_arrived.emit, live))
        return live

    def _on_task_changed(self, task: LiveTask) -> None:
        listed = task.state.status, task.state.plan.revised_at  # A new plan may bring a title.
        if self._listed.get(task.task_id) != listed:
            self._listed[task.task_id] = listed
            self.jobs.start(self.refresh())

    async def _close_unused(self) -> None:
        async with self._open_close_lock:
            for task in list(self.open.values()):
                is_parked = task.state.scheduled and task.state.requests and not task.state.helpers
                is_wanted = task is self.current or task.task_id in self._held
                if not is_wanted and (is_parked or not task.task.in_use):
                    await self._close(task)

    async def _close(self, task: LiveTask) -> None:
        del self.open[task.task_id]
        self.task_closed.emit(task)
        await task.close()
        task.deleteLater()
