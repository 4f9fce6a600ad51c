"""The questions that halt a task which runs on: for its calls, its cost, or going in circles."""

from dataclasses import dataclass

from sayso.core import events as e
from sayso.core.approval.requests import Requests
from sayso.core.language import dollars, tr
from sayso.core.tools.scene import Scene


@dataclass(frozen=True)
class Brakes:
    scene: Scene
    requests: Requests

    async def mind(self, *, before_request: bool) -> None:
        """Returns once the task may go on. A call that was already paid for is not held up for its cost."""
        state, setup = self.scene.journal.state, self.scene.setup
        if setup.client:
            return
        if (circling := state.seat.repeats.circling) or state.request_for(e.LOOPING):
            text = tr(
                "The agent has made {n} calls in a row that repeat themselves and get nowhere."
                " Tell it what to try instead, or stop it."
            )
            await self._ask(e.LOOPING, text.format(n=circling), "Your last calls went round in a circle.")
        if state.calls_made >= setup.max_calls or state.request_for(e.LIMIT):
            text = tr("The agent has made {n} calls, its limit. Answer to let it carry on, or stop it.")
            await self._ask(e.LIMIT, text.format(n=state.calls_made), "You reached the limit on calls.")
        if before_request and state.spent:
            limit = (await self.scene.services.read_settings()).limits.spend_usd
            if 0 < limit <= state.spent or state.request_for(e.SPENDING):
                text = tr(
                    "This task has cost about {cost}, and its limit is {limit}."
                    " Answer to let it spend that much again, or stop it."
                ).format(cost=dollars(state.cost or 0), limit=dollars(limit))
                await self._ask(e.SPENDING, text, "You reached the spending limit.")

    async def _ask(self, brake: str, question: str, cause: str) -> None:
        answer = await self.requests.question(brake, question)
        if answer or brake == e.LOOPING:
            said = f"Asked how to go on, the user said: {answer}" if answer else "Try another way."
            self.scene.journal.record(e.ModelTold(text=f"{cause} {said}"))
