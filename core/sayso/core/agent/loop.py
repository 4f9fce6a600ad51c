"""The loop: ask the model, pass each call through the gate, and end only when the checks and the user agree.

It keeps nothing of its own. What to do next follows from the task's state, so it carries on after a restart.
"""

import asyncio
from dataclasses import dataclass

from sayso.core import events as e
from sayso.core.agent.asking import Voice
from sayso.core.agent.checker import Checker
from sayso.core.agent.plan import Plan
from sayso.core.agent.stopping import Stopped, unless, unless_stopped
from sayso.core.approval.gate import Gate
from sayso.core.approval.requests import Requests
from sayso.core.approval.review import DraftReview
from sayso.core.errors import SaysoError
from sayso.core.language import tr
from sayso.core.models.model import Call
from sayso.core.store.journal import Journal

_MOST_CUTS = 3
_MOST_SENT_BACK = 3
_NOT_DONE = "The task is not done. Mend this, or terminate with failure and say why."


@dataclass(frozen=True)
class Loop:
    journal: Journal
    voice: Voice
    gate: Gate
    checker: Checker
    review: DraftReview
    requests: Requests
    stop: asyncio.Event
    max_calls: int

    async def run(self) -> e.EndProposed:
        """Raises `Stopped`, or `SaysoError` for a fault after which the task can be resumed."""
        state = self.journal.state
        while True:
            if not state.requests:
                await self.checker.check_completed()
            await self._wait_until_free()
            if state.open_calls:
                await self._take(next(iter(state.open_calls.values())))
            elif state.ending:
                if ending := await self._conclude(state.ending):
                    return ending
            else:
                await self._mind_the_limit()
                await self._wait_until_free()
                await self._ask_model()

    async def _wait_until_free(self) -> None:
        state = self.journal.state
        if self.stop.is_set():
            raise Stopped
        if state.request_for(e.REVIEW) and not state.ending:
            await self.review.hold()
        if state.paused:
            await unless_stopped(self.stop, self.journal.until(lambda: not state.paused))

    async def _take(self, call: Call) -> None:
        state = self.journal.state
        shown = state.request_for(call.id) or state.progress_of(call.id).edited is not None
        if not (shown or state.overtaken or call.tool == "terminate"):
            await self._mind_the_limit()
        if state.overtaken and not shown:
            self.gate.cancel(call, state.overtaken)
        else:
            await self.gate.handle(call)

    async def _mind_the_limit(self) -> None:
        made = self.journal.state.calls_made
        if made >= self.max_calls or self.journal.state.request_for(e.LIMIT):
            question = tr(
                "The agent has made {n} calls, its limit. Answer to let it carry on, or stop it."
            ).format(n=made)
            if answer := await self.requests.question(e.LIMIT, question):
                self.journal.record(
                    e.ModelTold(text=f"Asked after {made} calls whether to go on, the user said: {answer}")
                )

    async def _ask_model(self) -> None:
        state, steers = self.journal.state, self.journal.state.steers
        if state.cuts >= _MOST_CUTS:
            raise SaysoError(
                tr("The model's replies keep running into its length limit. Raise that in Settings.")
            )
        steered = self.journal.until(lambda: state.steers != steers)
        reply = await unless_stopped(self.stop, unless(steered, self.voice.ask()))
        if reply and state.steers == steers:
            self.journal.record(e.ModelReplied(reply=reply))
            if reply.cut:
                text = "Your reply hit the length limit, so none of it was acted on. Do it in smaller parts."
                self.journal.record(e.ModelTold(text=text))

    async def _conclude(self, ending: e.EndProposed) -> e.EndProposed | None:
        """None if the task is not over after all. The user can steer or undo at each wait in here."""
        state, claims_success = self.journal.state, ending.outcome == "success"
        failures = await self.checker.check_all() if claims_success else []
        if state.ending is not ending:
            return None
        if failures and state.sent_back < _MOST_SENT_BACK:
            self.journal.record(e.ModelTold(text="\n".join([*failures, _NOT_DONE]), reopens="checks"))
            return None
        declined = state.draft and not await self.review.hold()
        if state.ending is not ending:
            return None
        if declined:
            kept, discarded = (
                tr("The draft is kept. Review it when you like."),
                tr("The draft was discarded."),
            )
            return e.EndProposed(outcome="stopped", summary=kept if state.draft else discarded)
        if claims_success and any(step.check and step.status == "completed" for step in state.plan.steps):
            return None
        return _refuted(state.plan) if failures else ending


def _refuted(plan: Plan) -> e.EndProposed:
    failed = (f"{step.title}: {step.evidence}" for step in plan.steps if step.status == "failed")
    return e.EndProposed(outcome="failure", summary="\n\n".join([tr("A check still fails."), *failed]))
