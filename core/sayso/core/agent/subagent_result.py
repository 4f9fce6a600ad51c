"""Ends a helper's work. Its step's check, not its own claim, decides whether the step is done."""

from dataclasses import dataclass

from sayso.core.agent.checker import Checker
from sayso.core.approval.gate import Gate
from sayso.core.base.language import tr
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.agents import ActiveHelper, acting_as
from sayso.core.task.plan import FINISHED
from sayso.core.toolkit.context import ToolContext

_MAX_SENT_BACK = 2
_GRACE_CALLS = 2
"""Calls past the helper's limit are refused, but allowing a few gives it the chance to report."""


@dataclass(frozen=True)
class SubagentResults:
    context: ToolContext
    gate: Gate
    checker: Checker

    def is_due(self, helper: ActiveHelper) -> bool:
        exhausted = helper.calls_made >= helper.started.max_calls + _GRACE_CALLS
        step = self.context.journal.state.plan.step(helper.started.step_id)
        return bool(helper.ending) or exhausted or not step

    async def conclude(self, helper: ActiveHelper) -> None:
        """Return the helper's result to the main agent, or send the helper back to fix a failed check."""
        journal, step_id = self.context.journal, helper.started.step_id
        state, ending = journal.state, helper.ending
        step = state.plan.step(step_id)
        claims_success = ending is not None and ending.outcome == "success"
        limit = self.context.output_limit
        report = wording.shortened(ending.summary, limit) if ending else "It ran out of calls."
        if step and helper.started.item is not None:  # The step's check is about the whole list.
            self.end(helper, e.Effects(status="ok" if claims_success else "error", output=report))
            return
        failure = await self.checker.check(step) if step else None
        if helper.ending is not ending:
            return  # the user spoke meanwhile
        if (current := state.plan.step(step_id)) is None:
            self.end(helper, e.Effects(status="cancelled", output="The user removed the helper's step."))
            return
        if step and current.check != step.check:
            return
        can_retry = helper.sent_back < _MAX_SENT_BACK and helper.calls_made < helper.started.max_calls
        if failure and claims_success and can_retry:
            text = f"{failure}\nYour step is not done. Mend that."
            journal.record(e.ModelTold(text=text, reopens="checks"))
            return
        if current.status not in FINISHED:  # it has no check, or one that proves nothing
            journal.record_plan(
                state.plan.marked(step_id, "completed" if claims_success else "blocked"), "app"
            )
        self._report(helper, report, failure)

    def fail(self, helper: ActiveHelper, cause: str) -> None:
        journal = self.context.journal
        journal.record_plan(journal.state.plan.marked(helper.started.step_id, "blocked"), "app")
        output = f"The helper could not go on: {cause}\nTell the user. Do not do its step yourself unasked."
        journal.record(e.UserTold(text=cause))
        self.end(helper, e.Effects(status="error", output=output))

    def end_stopped(self, helper: ActiveHelper) -> None:
        for call in list(helper.open_calls.values()):
            self.gate.cancel(call, "the user stopped this helper")
        output = "The user stopped this helper. Look at what it left, and do not start it again unasked."
        self.end(helper, e.Effects(status="cancelled", output=output, gist=tr("Stopped")))

    def end(self, helper: ActiveHelper, effects: e.Effects) -> None:
        """A job over a list gets its result when the loop handles its call again, after the last item."""
        journal, call_id, item = self.context.journal, helper.started.call_id, helper.started.item
        report = "" if item is None else effects.output
        with acting_as(helper.id):
            journal.record(
                e.HelperFinished(call_id=call_id, item=item, is_done=effects.status == "ok", report=report)
            )
        if item is None:
            with acting_as(e.MAIN_AGENT):
                self.gate.finish(journal.state.main.open_calls[call_id], effects)

    def _report(self, helper: ActiveHelper, report: str, failure: str | None) -> None:
        step = self.context.journal.state.plan.step(helper.started.step_id)
        assert step
        done = step.status in ("verified", "completed")
        verdict = failure or f"{step.id} is {step.status}."
        gist = {"verified": tr("Verified"), "completed": tr("Done")}.get(step.status, tr("Not done"))
        output = f"{verdict} The helper reports:\n{wording.untrusted(report or '(nothing)')}"
        self.end(helper, e.Effects(status="ok" if done else "error", output=output, gist=gist))
