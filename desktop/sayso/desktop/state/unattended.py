"""Runs the schedules while the window is open or in the tray, and keeps the inbox."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from sayso.desktop.preloading import load_schedules
from sayso.desktop.state.jobs import Jobs

if TYPE_CHECKING:
    from sayso.core.facade.schedules import Inbox, InboxItem, Schedule, Scheduler
    from sayso.desktop.state.app_state import AppState

_TICK_MS = 20_000


class Unattended(QObject):
    changed = Signal()
    announced = Signal(str, str)
    """The title and the text of a notification."""

    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state)
        self._app_state = app_state
        self.items: list[InboxItem] = []
        self.schedules: list[Schedule] = []
        self._quiet = Jobs(self, lambda _: None)  # The window already says when the settings are broken.
        self._looking, self._is_look_queued = asyncio.Lock(), False
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self.tick)

    @property
    def has_work_ahead(self) -> bool:
        return any(not schedule.paused for schedule in self.schedules)

    def start(self) -> None:
        self._timer.start()
        self.tick()

    def stop(self) -> None:
        self._timer.stop()
        self._quiet.cancel()

    def tick(self) -> None:
        self._quiet.start(self._run_due())

    def look_soon(self) -> None:
        if self._timer.isActive() and not self._is_look_queued:
            self._is_look_queued = True
            self._quiet.start(self._look())

    async def run_now(self, schedule: Schedule) -> None:
        await self._scheduler.work_on(schedule.id, at_once=True)
        self.look_soon()

    async def change(self, work: Callable[[], object]) -> None:
        """Does something to the schedules or the inbox that blocks on the disk, and shows the result."""
        await asyncio.to_thread(work)
        await self._look()

    async def dismiss(self, item: InboxItem) -> None:
        await self.change(partial(self._inbox.dismiss, item))

    @cached_property
    def _scheduler(self) -> Scheduler:
        from sayso.core.facade.schedules import Scheduler

        return Scheduler(self._app_state.services, self._app_state.held)

    @cached_property
    def _inbox(self) -> Inbox:
        from sayso.core.facade.schedules import Inbox

        return Inbox(self._app_state.services)

    async def _run_due(self) -> None:
        await self._look()
        if self.has_work_ahead and await self._scheduler.run_due():
            await self._app_state.refresh()
            await self._look()

    async def _look(self) -> None:
        await load_schedules()
        from sayso.core.facade.schedules import Schedules

        def tell(item: InboxItem) -> bool:
            self.announced.emit(item.title, item.about)
            return True

        async with self._looking:
            self._is_look_queued = False
            self.schedules, _ = await asyncio.to_thread(Schedules(self._app_state.services.home).listing)
            self.items = await self._inbox.items()
            self.changed.emit()
            if self.items:
                await asyncio.to_thread(self._inbox.announce, self.items, tell)
