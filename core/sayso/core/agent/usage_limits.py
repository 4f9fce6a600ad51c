"""Pauses a task to ask the user when it reaches its call limit or spending limit, or is stuck in a loop."""

import asyncio
from dataclasses import dataclass, field

from sayso.core.approval.requests import Requests
from sayso.core.base.language import dollars, tr
from sayso.core.base.stopping import Stopped
from sayso.core.task import events as e
from sayso.core.toolkit.context import ToolContext


@dataclass(frozen=True)
class UsageLimits:
    context: ToolContext
    requests: Requests
    _asking: asyncio.Lock = field(default_factory=asyncio.Lock)
    """The limits are the task's, so one agent asks while the others wait for the same answer."""

    async def enforce(self, *, before_request: bool) -> None:
        """Returns once the task may go on. A call that was already paid for is not held up for its cost."""
        if not self.context.setup.client:
            async with self._asking:
                await self._enforce(before_request)

    async def _enforce(self, before_request: bool) -> None:
        state, setup = self.context.journal.state, self.context.setup
        if self.context.stop.is_set():
            raise Stopped
        looping = state.request_for(e.LOOPING)
        repeated_calls = state.agent.model.stuck_detector.repeated_calls
        if repeated_calls or (looping and looping.agent == state.agent.id):
            text = tr(
                "The agent has made {n} calls in a row that repeat themselves and get nowhere."
                " Tell it what to try instead, or stop it."
            )
            cause = "Your last calls went round in a circle."
            await self._ask(e.LOOPING, text.format(n=repeated_calls), cause)
        if state.calls_made >= setup.max_calls or state.request_for(e.LIMIT):
            text = tr("The agent has made {n} calls, its limit. Answer to let it carry on, or stop it.")
            await self._ask(e.LIMIT, text.format(n=state.calls_made), "You reached the limit on calls.")
        if before_request and state.spent:
            limit = (await self.context.services.read_settings()).limits.spend_usd
            limit = state.scheduled.terms.spend_usd if state.scheduled else limit
            if 0 < limit <= state.spent or state.request_for(e.SPENDING):
                text = tr(
                    "This task has cost about {cost}, and its limit is {limit}."
                    " Answer to let it spend that much again, or stop it."
                ).format(cost=dollars(state.cost or 0), limit=dollars(limit))
                await self._ask(e.SPENDING, text, "You reached the spending limit.")

    async def _ask(self, limit_id: str, question: str, cause: str) -> None:
        answer = await self.requests.question(limit_id, question)
        if answer or limit_id == e.LOOPING:
            advice = f"Asked how to go on, the user said: {answer}" if answer else "Try another way."
            self.context.journal.record(e.ModelTold(text=f"{cause} {advice}"))
