"""Running the plan's checks, so that "done" is the app's word and not the model's."""

from sayso.core.approval.gate import Gate
from sayso.core.base.language import tr
from sayso.core.base.stopping import Stopped
from sayso.core.base.values import new_id
from sayso.core.llm.model import Call
from sayso.core.store.journal import Journal
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.check import Check
from sayso.core.task.plan import FINISHED, Step, StepStatus
from sayso.core.tools.checks.verdict import Unproven

_MAX_EVIDENCE = 2000


class Checker:
    def __init__(self, journal: Journal, gate: Gate) -> None:
        self._journal, self._gate = journal, gate

    async def check_completed(self, *, may_ask: bool = True) -> None:
        """Check the steps that claim to be completed, and tell the model of those that are not."""
        for step in self._journal.state.plan.steps:
            if not step.awaits_check or (self._needs_card(step) and not may_ask):
                continue
            if failure := await self.check(step):
                self._journal.record(e.ModelTold(text=f"{failure}\nMend that, then mark it completed again."))

    async def check_all(self) -> list[str]:
        """Returns the failures, worded for the model."""
        return [failure for step in self._journal.state.plan.steps if (failure := await self.check(step))]

    async def check_verified(self) -> None:
        """Later work may have broken a verified step. This is for a task that gives up, so it asks nobody."""
        for step in self._journal.state.plan.steps:
            if step.status == "verified" and not self._needs_card(step):
                await self.check(step)

    async def check(self, step: Step) -> str | None:
        """Marks it verified, failed or merely completed, and returns any failure, worded for the model."""
        if step.check is None:
            return None
        result = await self._run(step.check)
        if result.status == "cancelled":
            raise Stopped
        plan = self._journal.state.plan
        now = plan.step(step.id)
        if now is None or now.check != step.check:
            return None  # the user changed it meanwhile
        status: StepStatus = "verified" if result.status == "ok" else "failed"
        evidence = wording.shortened(result.output, _MAX_EVIDENCE)
        if isinstance(result, Unproven) and status != "failed":
            if now.status not in FINISHED:
                return None
            status = "completed"
        self._journal.record_plan(plan.marked(step.id, status, evidence), "app")
        return f"The check of {step.id} ({step.title}) failed: {evidence}" if status == "failed" else None

    async def _run(self, check: Check) -> e.Effects:
        state = self._journal.state
        if check.command and state.draft and not state.capabilities.stages_writes:
            return Unproven(output=tr("Without a copy to run in, its check cannot see the draft."))
        declined = state.declined_checks
        if check.command not in declined:
            call = Call(id=new_id(), tool="check", arguments=check.model_dump_json(exclude_none=True))
            result = await self._gate.handle(call)
            if check.command not in declined:
                return result
        return Unproven(output=tr("You chose not to run its check."))

    def _needs_card(self, step: Step) -> bool:
        return bool(step.check and step.check.command) and not self._journal.state.capabilities.can_rehearse
