"""The loop: ask the model, pass each call through the gate, and end only when the checks and the user agree.

It keeps nothing of its own. What to do next follows from the task's state, so it carries on after a restart.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from sayso.core import events as e
from sayso.core.agent.asking import Voice
from sayso.core.agent.brakes import Brakes
from sayso.core.agent.checker import Checker
from sayso.core.agent.plan import Plan
from sayso.core.agent.stopping import Stopped, unless, unless_stopped
from sayso.core.approval.gate import Gate
from sayso.core.approval.requests import Requests
from sayso.core.approval.review import DraftReview
from sayso.core.errors import SaysoError
from sayso.core.helpers.handback import Handback
from sayso.core.helpers.tool import HandedOver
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
    asker: Voice
    """The model, which a helper's turns always come from."""
    gate: Gate
    checker: Checker
    review: DraftReview
    requests: Requests
    brakes: Brakes
    handback: Handback
    stop: asyncio.Event

    async def run(self) -> e.EndProposed:
        """Raises `Stopped`, or `SaysoError` for a fault after which the task can be resumed."""
        state = self.journal.state
        while True:
            if not (state.requests or state.helper):
                await self.checker.check_completed()
            await self._wait_until_free()
            if state.open_calls:
                await self._take(next(iter(state.open_calls.values())))
            elif state.helper and self.handback.is_due(state.helper):
                await self.handback.conclude(state.helper)
            elif state.ending:
                if ending := await self._conclude(state.ending):
                    return ending
            else:
                await self._next_turn()

    async def _next_turn(self) -> None:
        await self.brakes.mind(before_request=True)
        await self._wait_until_free()
        try:
            await self._ask_model()
        except SaysoError as error:
            if not (helper := self.journal.state.helper) or helper.started.profile is None:
                raise
            self.handback.fail(helper, str(error))  # only its own model is at fault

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
            await self.brakes.mind(before_request=False)
            await self._wait_until_free()
        if state.overtaken and not shown:
            self.gate.cancel(call, state.overtaken)
        else:
            with suppress(HandedOver):
                await self.gate.handle(call)

    async def _ask_model(self) -> None:
        state = self.journal.state
        if state.cuts >= _MOST_CUTS:
            raise SaysoError(
                tr("The model's replies keep running into its length limit. Raise that in Settings.")
            )
        steers, seat = state.steers, state.seat

        def is_outdated() -> bool:
            return state.steers != steers or state.seat is not seat

        voice = self.asker if state.helper else self.voice
        reply = await unless_stopped(self.stop, unless(self.journal.until(is_outdated), voice.ask()))
        if reply and is_outdated():
            self.journal.record(e.ModelConsulted(usage=reply.usage))  # it is paid for all the same
        elif reply:
            self.journal.record(e.ModelReplied(reply=reply))
            if reply.cut:
                text = "Your reply hit the length limit, so none of it was acted on. Do it in smaller parts."
                self.journal.record(e.ModelTold(text=text))

    async def _conclude(self, ending: e.EndProposed) -> e.EndProposed | None:
        """None if the task is not over after all. The user can steer or undo at each wait in here."""
        state, claims_success = self.journal.state, ending.outcome == "success"
        if not claims_success:
            await self.checker.check_verified()
        failures = await self.checker.check_all() if claims_success else []
        if state.ending is not ending:
            return None
        if failures and state.sent_back < _MOST_SENT_BACK:
            self.journal.record(e.ModelTold(text="\n".join([*failures, _NOT_DONE]), reopens="checks"))
            return None
        steers = state.steers
        if state.draft and not await self.review.hold() and state.steers == steers:
            kept, discarded = (
                tr("The draft is kept. Review it when you like."),
                tr("The draft was discarded."),
            )
            return e.EndProposed(outcome="stopped", summary=kept if state.draft else discarded)
        if state.ending is not ending:
            return None
        if claims_success and any(step.awaits_check for step in state.plan.steps):
            return None
        return _refuted(state.plan) if failures else ending


def _refuted(plan: Plan) -> e.EndProposed:
    failed = (f"{step.title}: {step.evidence}" for step in plan.steps if step.status == "failed")
    return e.EndProposed(outcome="failure", summary="\n\n".join([tr("A check still fails."), *failed]))
