"""Waiting for the user. A request is settled or withdrawn exactly once, and never by silence."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import tr
from sayso.core.base.stopping import unless, unless_stopped
from sayso.core.store.journal import Journal
from sayso.core.task import events as e
from sayso.core.task.commands import Answer, Decision

Validate = Callable[[Decision], Awaitable[None]]
"""Raises `SaysoError` or `CallError` to refuse a decision, which leaves the request waiting."""


class Requests:
    def __init__(self, journal: Journal, stop: asyncio.Event) -> None:
        self._journal, self._stop = journal, stop
        self._inboxes: dict[str, asyncio.Queue[Decision]] = {}
        self._parked: set[str] = set()
        self.waiting_for_input = asyncio.Event()
        """Set while a request waits and every decision sent so far has been dealt with."""

    async def ask(self, request: e.Request, validate: Validate) -> Decision | None:
        """Show a request, or show it again after a restart. None if it is withdrawn. Raises `Stopped`."""
        waiting = self._journal.state.requests
        inbox = self._inboxes.setdefault(request.request_id, asyncio.Queue())
        try:
            if request.request_id in waiting:
                self._journal.announce(request)
            else:
                self._journal.record(request)
            await self._journal.flush()
            while request.request_id in waiting:
                self._park(request.request_id, inbox.empty())
                decision = await unless_stopped(self._stop, self._next(request, inbox))
                if decision and await self._settle(request, decision, validate):
                    return decision
            return None
        finally:
            self._inboxes.pop(request.request_id, None)
            self._park(request.request_id, False)
            while not inbox.empty():
                self._refuse(inbox.get_nowait(), _not_waiting())

    async def question(self, call_id: str, text: str, choices: Sequence[str] = ()) -> str | None:
        async def validate(decision: Decision) -> None:
            if not isinstance(decision, Answer):
                raise SaysoError(tr("This is a question: send an answer."))

        request = self._journal.state.request_for(call_id) or e.QuestionAsked(
            call_id=call_id, question=text, choices=tuple(choices)
        )
        decision = await self.ask(request, validate)
        return decision.text if isinstance(decision, Answer) else None

    def deliver(self, decision: Decision) -> None:
        if decision.request_id in self._journal.state.requests:
            self._inboxes.setdefault(decision.request_id, asyncio.Queue()).put_nowait(decision)
            self._park(decision.request_id, False)
        else:
            self._refuse(decision, _not_waiting())

    def forget_undelivered(self) -> None:
        """A decision that no run came to collect must not be acted on by a later one."""
        self._inboxes = {key: inbox for key, inbox in self._inboxes.items() if inbox.empty()}

    def withdraw(self, request: e.Request, reason: str) -> None:
        self._park(request.request_id, False)
        self._journal.record(e.RequestWithdrawn(request_id=request.request_id, reason=reason))

    def _park(self, request_id: str, parked: bool) -> None:
        """A request is parked while it waits with no decision in its inbox."""
        if parked:
            self._parked.add(request_id)
        else:
            self._parked.discard(request_id)
        if self._parked and self._parked == set(self._inboxes):
            self.waiting_for_input.set()
        else:
            self.waiting_for_input.clear()

    async def _next(self, request: e.Request, inbox: asyncio.Queue[Decision]) -> Decision | None:
        withdrawn = self._journal.until(lambda: request.request_id not in self._journal.state.requests)
        return await unless(withdrawn, inbox.get())

    async def _settle(self, request: e.Request, decision: Decision, validate: Validate) -> bool:
        try:
            await validate(decision)
            if request.request_id not in self._journal.state.requests:
                raise SaysoError(_not_waiting())
        except (SaysoError, CallError) as refusal:
            self._refuse(decision, str(refusal))
            return False
        self._journal.record(
            e.RequestSettled(request_id=request.request_id, call_id=request.call_id, decision=decision)
        )
        return True

    def _refuse(self, decision: Decision, reason: str) -> None:
        self._journal.announce(e.CommandRefused(reason=reason, request_id=decision.request_id))


def _not_waiting() -> str:
    return tr("No such request is waiting. It may have been settled already.")
