"""`delegate`."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import Any, Self

from pydantic import Field

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import tr
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.plan import for_model
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool
from sayso.core.tools.files.writing import FileChanges
from sayso.core.tools.subagents import table
from sayso.core.tools.subagents.registry import Helper, HelperRegistry, helper_name
from sayso.core.tools.task_claims import REVIEWER, review_brief


class HandedOver(Exception):
    """The call stays open while its helpers work. Its result is what they report."""


_MAX_ITEMS = 100


class DelegateArguments(Arguments):
    helper: str
    step_id: str
    brief: str = Field("", description="What it needs to know from your work so far")
    items: list[str] = Field([], max_length=_MAX_ITEMS, description="One helper for each; gives one table")
    columns: list[str] = Field([], max_length=30)
    save_to: str | None = Field(None, pattern=r"(?i)\.csv$", description="A .csv for the table")


class Delegate(Tool[DelegateArguments], online="never"):
    name = "delegate"
    arguments = DelegateArguments

    def __init__(self, context: ToolContext, helpers: Mapping[str, Helper]) -> None:
        super().__init__(context)
        self._helpers = helpers
        listed = "; ".join(f"{name}: {helper.head.description}" for name, helper in helpers.items())
        self.description = (
            "Give a large step of the plan to a helper, and get its report."
            f" Several such calls in one reply run at the same time. {listed}"
        )

    @classmethod
    async def available(cls, context: ToolContext) -> list[Self]:
        if context.setup.client:
            return []
        helpers, problems = await asyncio.to_thread(HelperRegistry(context.home.helpers).read)
        for problem in problems:
            context.notice(problem)
        return [cls(context, helpers)] if helpers else []

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Helper"), str(arguments.get("helper", "")))

    def describe(self, arguments: DelegateArguments, call_id: str) -> Action:
        if (helper := self._helpers.get(helper_name(arguments.helper))) is None:
            raise CallError(f"There is no such helper. Choose from: {', '.join(self._helpers)}.")
        if reports := self._context.journal.state.reports.get(call_id):
            return self._tabulate(arguments, reports)
        if arguments.save_to:
            if not arguments.items:
                raise CallError("save_to is for the table of a job with items.")
            FileChanges(self._context).files({arguments.save_to: b""})  # refused now, and not after the work
        return Action("none", partial(self._hand_over, helper, arguments, call_id))

    def _tabulate(self, arguments: DelegateArguments, reports: list[e.HelperFinished]) -> Action:
        rows, done = table.rows(arguments.items, arguments.columns, reports), sum(r.is_done for r in reports)
        files = {arguments.save_to: table.as_csv(rows)} if arguments.save_to else {}
        text = wording.shortened(table.as_markdown(rows), self._context.output_limit)
        effects = e.Effects(
            status="ok" if done else "error",
            output=f"{done} of {len(reports)} items are done. Mark the step.\n{wording.untrusted(text)}",
            gist=tr("{done} of {all} done").format(done=done, all=len(reports)),
            change_set=FileChanges(self._context).files(files),
        )
        return Action.ready("write" if files else "none", effects)

    async def _hand_over(self, helper: Helper, arguments: DelegateArguments, call_id: str) -> e.Effects:
        context, journal, profile = self._context, self._context.journal, helper.head.model or None
        model, context_tokens = journal.state.agent.model.model, journal.state.agent.model.context_tokens
        try:
            if profile:
                model, context_tokens = await context.resolve_model(await context.services.profile(profile))
        except SaysoError as error:
            raise CallError(f"That helper cannot work here. {error}") from error
        claims = await review_brief(context) if helper.name == REVIEWER else ""
        plan = journal.state.plan
        if (step := plan.step(arguments.step_id)) is None:
            raise CallError(f"A helper needs the step_id of a step in the plan:\n{for_model(plan.steps)}")
        if any(each.started.step_id == step.id for each in journal.state.helpers.values()):
            raise CallError(f"A helper already works on {step.id}. To share one step out, pass items.")
        journal.record_plan(plan.marked(step.id, "in_progress"), "model")
        brief = [f"The plan is:\n{for_model(journal.state.plan.steps)}\nDo only {step.id}: {step.title}"]
        brief += [f"The main agent adds: {arguments.brief}"] if arguments.brief else []
        brief += [claims] if claims else []
        started = e.HelperStarted(
            call_id=call_id,
            name=helper.name,
            instructions=helper.instructions,
            tools=helper.head.tools,
            profile=profile,
            model=model,
            context_tokens=context_tokens,
            max_calls=helper.head.max_calls,
            step_id=step.id,
            brief="\n".join(brief),
            label=step.title,
        )
        journal.record(*(_for_each_item(started, arguments) or [started]))
        raise HandedOver


def _for_each_item(started: e.HelperStarted, arguments: DelegateArguments) -> list[e.HelperStarted]:
    def brief(item: str) -> str:
        share = f"Others do the rest of the list. Your item is: {item}"
        return "\n".join([started.brief, share, table.row_request(arguments.columns)])

    return [
        started.model_copy(update={"item": index, "label": item, "brief": brief(item)})
        for index, item in enumerate(arguments.items)
    ]
