"""The loop: ask the model, pass each call through the gate, and end only when the checks and the user agree.

It keeps nothing of its own. What to do next follows from the task's state, so it carries on after a restart.
"""

from contextlib import suppress
from dataclasses import dataclass

from sayso.core.agent.checker import Checker
from sayso.core.agent.hollow import FLAW_NOTES, MAX_FLAWED_REPLIES, SmallModelDoubts
from sayso.core.agent.model_turn import TurnSource
from sayso.core.agent.refresher import Refresher
from sayso.core.agent.side_by_side import side_by_side
from sayso.core.agent.subagent_result import SubagentResults
from sayso.core.agent.usage_limits import UsageLimits
from sayso.core.approval.gate import Gate
from sayso.core.approval.requests import Requests
from sayso.core.approval.review import DraftReview
from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import tr
from sayso.core.base.stopping import Stopped, unless, unless_stopped
from sayso.core.llm.model import Call, flaw_in_words
from sayso.core.store.journal import Journal
from sayso.core.task import events as e
from sayso.core.task.agents import ActiveHelper
from sayso.core.task.plan import Plan, StepStatus
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import STEP_ARGUMENT, Toolbox, parse_arguments
from sayso.core.tools import task_claims
from sayso.core.tools.subagents.tool import Delegate, HandedOver

_MAX_CUT_REPLIES = 3
_MAX_SENT_BACK = 3
_NOT_DONE = "The task is not done. Mend this, or terminate with failure and say why."


@dataclass(frozen=True)
class Loop:
    journal: Journal
    turn_source: TurnSource
    model_turns: TurnSource
    """A helper's turns always come from a model, whatever the main agent's come from."""
    gate: Gate
    checker: Checker
    review: DraftReview
    requests: Requests
    usage_limits: UsageLimits
    subagent_results: SubagentResults
    doubts: SmallModelDoubts
    toolbox: Toolbox
    context: ToolContext

    async def run(self) -> e.EndProposed:
        """Raises `Stopped`, or `SaysoError` for a fault after which the task can be resumed."""
        state = self.journal.state
        while True:
            if not (state.requests or state.helpers):
                await self.checker.check_completed()
            await self._wait_until_free()
            if call := self._next_call():
                if self._move_to_step_of(call):
                    await self.checker.check_completed()
                await self._handle_call(call)
            elif state.helpers:
                await side_by_side(self.context, self._run_helper, self.subagent_results.end_stopped)
            elif state.agent.ending:
                if ending := await self._try_to_end(state.agent.ending):
                    return ending
            else:
                await self._next_turn()

    def _next_call(self) -> Call | None:
        """`delegate` calls in a row start together. Any other call waits for their helpers."""
        state = self.journal.state
        calls = (call for call in state.main.open_calls.values() if not state.helpers_of(call.id))
        call = next(calls, None)
        return call if call and (not state.helpers or call.tool == Delegate.name) else None

    def _move_to_step_of(self, call: Call) -> bool:
        """A call that names its step marks the plan, which saves the model a turn. Says whether it did."""
        state = self.journal.state
        if f'"{STEP_ARGUMENT}"' not in call.arguments or not self.toolbox.takes_step(call.tool):
            return False
        if state.main.superseded or call.id in state.progress or state.request_for(call.id):
            return False
        try:
            arguments = parse_arguments(call.arguments)
        except CallError:
            return False  # The gate says what is wrong with them.
        if call.tool == "terminate" and arguments.get("status") != "success":
            return False
        status: StepStatus = "completed" if call.tool == "terminate" else "in_progress"
        version = state.plan.version
        self.journal.record_plan(state.plan.moved_on_to(str(arguments.get(STEP_ARGUMENT)), status), "model")
        return state.plan.version != version

    async def _run_helper(self, helper: ActiveHelper) -> None:
        while self.journal.state.helper:
            await self._wait_until_free()
            if helper.is_stopped:
                raise Stopped
            if helper.open_calls:
                await self._handle_call(next(iter(helper.open_calls.values())))
            elif self.subagent_results.is_due(helper):
                await self.subagent_results.conclude(helper)
            else:
                await self._next_turn()

    async def _next_turn(self) -> None:
        await self.usage_limits.enforce(before_request=True)
        await self._wait_until_free()
        try:
            await self._ask_model()
        except SaysoError as error:
            helper = self.journal.state.helper
            if not helper or helper.started.profile is None:
                raise
            self.subagent_results.fail(helper, str(error))  # only its own model is at fault

    async def _wait_until_free(self) -> None:
        state = self.journal.state
        if self.context.stop.is_set():
            raise Stopped
        if state.request_for(e.REVIEW) and not (state.helper or state.main.ending):
            await self.review.show()
        if state.paused:
            await unless_stopped(self.context.stop, self.journal.until(lambda: not state.paused))

    async def _handle_call(self, call: Call) -> None:
        state = self.journal.state
        edited = state.progress_of(call.id).edited is not None
        shown = state.request_for(call.id) or edited or call.id in state.reports
        if not (shown or state.agent.superseded or call.tool == "terminate"):
            await self.usage_limits.enforce(before_request=False)
            await self._wait_until_free()
        is_past_the_draft = call.tool in ("bash", "python_execute") and not state.capabilities.stages_writes
        if is_past_the_draft and state.draft and not (shown or state.agent.superseded):
            text = tr("The next command runs in your folder itself, so the draft must be settled first.")
            self.journal.record(e.UserTold(text=text))
            await self.review.show()
        if state.agent.superseded and not shown:
            self.gate.cancel(call, state.agent.superseded)
        else:
            with suppress(HandedOver):
                await self.gate.handle(call)

    async def _ask_model(self) -> None:
        state = self.journal.state
        if state.agent.cut_replies >= _MAX_CUT_REPLIES:
            raise SaysoError(
                tr("The model's replies keep running into its length limit. Raise that in Settings.")
            )
        steering_count, active_model = state.agent.steering_count, state.agent.model

        def is_outdated() -> bool:
            return state.agent.steering_count != steering_count or state.agent.model is not active_model

        turn_source = self.model_turns if state.helper else self.turn_source
        if state.refresh:
            turn_source = Refresher(self.context)
        reply = await unless_stopped(
            self.context.stop, unless(self.journal.until(is_outdated), turn_source.ask())
        )
        if reply and is_outdated():
            self.journal.record(e.ModelConsulted(usage=reply.usage))  # it is paid for all the same
        elif reply:
            self.journal.record(e.ModelReplied(reply=reply))
            if reply.cut:
                text = "Your reply hit the length limit, so none of it was acted on. Do it in smaller parts."
                self.journal.record(e.ModelTold(text=text))
            elif reply.flaw:
                self.journal.record(e.ModelTold(text=FLAW_NOTES[reply.flaw]))
                if state.agent.flawed_replies >= MAX_FLAWED_REPLIES:
                    raise SaysoError(flaw_in_words(reply.flaw))

    async def _try_to_end(self, ending: e.EndProposed) -> e.EndProposed | None:
        """None if the task is not over after all. The user can steer or undo at each wait in here."""
        state, claims_success = self.journal.state, ending.outcome == "success"
        if not claims_success:
            await self.checker.check_verified()
        failures = await self.checker.check_all() if claims_success else []
        may_doubt = claims_success and not state.refresh
        doubt = await self.doubts.note() if may_doubt and not failures else None
        if may_doubt and not (failures or doubt):
            doubt = await self._untraced_claims(ending)
        refutation = await self.doubts.refutation() if may_doubt else ""
        if state.agent.ending is not ending:
            return None
        if doubt:
            self.journal.record(doubt)
            return None
        if failures and state.agent.sent_back < _MAX_SENT_BACK and not state.refresh:
            self.journal.record(e.ModelTold(text="\n".join([*failures, _NOT_DONE]), reopens="checks"))
            return None
        steering_count = state.agent.steering_count
        has_failed_unseen = state.scheduled and (failures or refutation or not claims_success)
        is_for_review = state.draft and not has_failed_unseen  # A failed run must not look like a result.
        if is_for_review and not await self.review.show() and state.agent.steering_count == steering_count:
            kept = tr("The draft is kept. Review it when you like.")
            summary = kept if state.draft else tr("The draft was discarded.")
            return e.EndProposed(outcome="stopped", summary=summary)
        if state.agent.ending is not ending:
            return None
        if claims_success and any(step.awaits_check for step in state.plan.steps):
            return None
        if failures:
            return _ending_with_failed_checks(state.plan)
        return e.EndProposed(outcome="failure", summary=refutation) if refutation else ending

    async def _untraced_claims(self, ending: e.EndProposed) -> e.ModelTold | None:
        """The model is told once. A small one would only spoil its answer, and a playbook has no turn."""
        context = self.context
        if context.journal.state.claims_sent_back or self.turn_source is not self.model_turns:
            return None
        if await self.doubts.is_small():
            return None
        traced = await task_claims.trace(context, ending.summary)
        untraced = [claim for claim in traced.claims if not claim.is_traced]
        return task_claims.sending_back(untraced) if untraced and traced.can_mend else None


def _ending_with_failed_checks(plan: Plan) -> e.EndProposed:
    failed = (f"{step.title}: {step.evidence}" for step in plan.steps if step.status == "failed")
    return e.EndProposed(outcome="failure", summary="\n\n".join([tr("A check still fails."), *failed]))
