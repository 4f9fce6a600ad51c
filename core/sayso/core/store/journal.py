"""Recording one task's events: numbering them, projecting them, writing them and telling listeners."""

import asyncio
import logging
from collections.abc import Callable

from sayso.core.base.errors import SaysoError
from sayso.core.store.log import Log
from sayso.core.task import events as e
from sayso.core.task.agents import acting_as
from sayso.core.task.context import ModelContext, Projections
from sayso.core.task.plan import Author, Step

Listener = Callable[[e.Event], None]

_LINGER_SECONDS = 0.005
"""Unless somebody waits for it, a write waits this long for more events, since each one costs a flush."""

_log = logging.getLogger(__name__)


class Journal:
    """`record` changes the state at once, so nothing can come between a check and what follows from it.

    The log is written afterwards, and whatever is recorded without an `await` in between is written together.
    Listeners hear of an event only once it is on the disk. Anything with an effect calls `flush` first.
    """

    def __init__(self, task_id: str, log: Log, projections: Projections) -> None:
        self.state, self._projections = projections.state, projections
        self._task_id, self._log = task_id, log
        self._listeners: list[Listener] = []
        self._unwritten: list[e.Stored] = []
        self._unpublished: list[e.Event] = []
        self._writing: asyncio.Task[None] | None = None
        self._fault: SaysoError | None = None
        self._changed, self._hurry = asyncio.Event(), asyncio.Event()

    @property
    def history(self) -> ModelContext:
        """What the active agent has been sent."""
        return self._projections.contexts.active

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def record(self, *events: e.Stored) -> None:
        for event in events:
            entry = event.model_copy(
                update={"seq": self._projections.last_seq + 1, "agent": self._agent(event)}
            )
            self._projections.fold(entry)
            self._unwritten.append(entry)
            self._unpublished.append(entry)
        self._changed.set()
        self._write_soon()

    def record_plan(self, steps: tuple[Step, ...], by: Author, *, edited: bool = False) -> None:
        if steps != self.state.plan.steps:
            self.record(e.PlanUpdated(version=self.state.plan.version + 1, by=by, edited=edited, steps=steps))

    def invalidate_checks(self) -> None:
        """The files have changed under the plan, so no earlier check counts any more."""
        self.record_plan(self.state.plan.unverified(), "app")

    def announce(self, event: e.Event) -> None:
        """Tell the listeners, after all that was recorded before, without logging it."""
        if self._unpublished:
            self._unpublished.append(event)
        else:
            self._notify(event)

    async def flush(self) -> None:
        """Wait until all is on the disk. Raises `SaysoError` if it cannot be; a later flush tries again."""
        if self._unwritten:
            self._hurry.set()
            await asyncio.shield(self._write_soon())
        if self._unwritten and self._fault:
            raise self._fault

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    def _agent(self, event: e.Stored) -> str | None:
        if isinstance(event, e.HelperStarted):
            return event.helper_id
        if isinstance(event, e.UserSaid):
            return event.helper
        return self.state.agent.id if e.belongs_to_agent(event) else None

    def _write_soon(self) -> asyncio.Task[None]:
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write())
        return self._writing

    async def _write(self) -> None:
        timer = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._hurry.set)
        await self._hurry.wait()
        timer.cancel()
        try:
            await self._write_all()
        finally:
            self._hurry.clear()

    async def _write_all(self) -> None:
        while self._unwritten:
            written, published = len(self._unwritten), len(self._unpublished)
            # Listed as working, a task is picked up by the next window, which completes an undo cut short.
            status = "working" if self.state.applying else self.state.status
            try:
                await self._log.append(self._task_id, self._unwritten[:written], status)
            except SaysoError as fault:
                # The user must still see why the task halts. No effect can follow, since `flush` raises.
                self._fault = fault
                self._publish(len(self._unpublished))
                return
            self._fault = None
            del self._unwritten[:written]
            self._publish(published if self._unwritten else len(self._unpublished))
        self._publish(len(self._unpublished))

    def _publish(self, count: int) -> None:
        for _ in range(count):
            self._notify(self._unpublished[0])
            del self._unpublished[0]

    def _notify(self, event: e.Event) -> None:
        for listener in self._listeners:
            try:
                with acting_as(e.MAIN_AGENT):  # What a listener sets off is not a helper's work.
                    listener(event)
            except Exception:
                _log.exception("A listener failed on %s", event.type)
