"""The end of a helper's work. Its step's check decides whether that is done, and not its word."""

from dataclasses import dataclass

from sayso.core import events as e
from sayso.core.agent import wording
from sayso.core.agent.checker import Checker
from sayso.core.agent.plan import FINISHED
from sayso.core.agent.state import Delegation
from sayso.core.approval.gate import Gate
from sayso.core.language import tr
from sayso.core.tools.scene import Scene

_MOST_SENT_BACK = 2
_CALLS_OF_GRACE = 2
"""Refused, but they give it the chance to report."""


@dataclass(frozen=True)
class Handback:
    scene: Scene
    gate: Gate
    checker: Checker

    def is_due(self, helper: Delegation) -> bool:
        state = self.scene.journal.state
        exhausted = helper.calls_made >= helper.started.max_calls + _CALLS_OF_GRACE
        return bool(state.ending) or exhausted or not state.plan.step(helper.started.step_id)

    async def conclude(self, helper: Delegation) -> None:
        """Hand back to the main agent, or send the helper back to work."""
        journal, step_id = self.scene.journal, helper.started.step_id
        state, ending = journal.state, journal.state.ending
        step = state.plan.step(step_id)
        failure = await self.checker.check(step) if step else None
        if state.ending is not ending:
            return  # the user spoke meanwhile
        if (now := state.plan.step(step_id)) is None:
            self.end(helper, e.Effects(status="cancelled", output="The user removed the helper's step."))
            return
        if step and now.check != step.check:
            return
        claims = ending is not None and ending.outcome == "success"
        can_mend = helper.sent_back < _MOST_SENT_BACK and helper.calls_made < helper.started.max_calls
        if failure and claims and can_mend:
            journal.record(
                e.ModelTold(text=f"{failure}\nYour step is not done. Mend that.", reopens="checks")
            )
            return
        if now.status not in FINISHED:  # it has no check, or one that proves nothing
            journal.record_plan(state.plan.marked(step_id, "completed" if claims else "blocked"), "app")
        report = (
            wording.shortened(ending.summary, self.scene.most_shown) if ending else "It ran out of calls."
        )
        self._report(helper, report, failure)

    def fail(self, helper: Delegation, cause: str) -> None:
        journal = self.scene.journal
        journal.record_plan(journal.state.plan.marked(helper.started.step_id, "blocked"), "app")
        output = f"The helper could not go on: {cause}\nTell the user. Do not do its step yourself unasked."
        journal.record(e.UserTold(text=cause))
        self.end(helper, e.Effects(status="error", output=output))

    def end(self, helper: Delegation, effects: e.Effects) -> None:
        self.scene.journal.record(e.HelperFinished(call_id=helper.started.call_id))
        self.gate.finish(helper.parked[helper.started.call_id], effects)

    def _report(self, helper: Delegation, report: str, failure: str | None) -> None:
        step = self.scene.journal.state.plan.step(helper.started.step_id)
        assert step
        done = step.status in ("verified", "completed")
        verdict = failure or f"{step.id} is {step.status}."
        gist = tr("Verified") if step.status == "verified" else tr("Done") if done else tr("Not done")
        output = f"{verdict} The helper reports:\n{wording.untrusted(report or '(nothing)')}"
        self.end(helper, e.Effects(status="ok" if done else "error", output=output, gist=gist))
