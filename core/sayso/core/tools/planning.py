"""`planning`."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import tr
from sayso.core.base.values import to_json
from sayso.core.search.engine import SearchEngine
from sayso.core.task.events import CardWarning, Effects, Permit
from sayso.core.task.plan import Plan, Step, StepSpec, StepSpecs, differences, for_model
from sayso.core.task.titles import short_title
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool
from sayso.core.tools.access import program_permits
from sayso.core.tools.browser.sites import Site, is_web, reading_everywhere, web_address
from sayso.core.tools.packages import package_permit
from sayso.core.tools.search import search_permit


class Needs(Arguments):
    search: bool = False
    sites: list[str] = Field([], max_length=12, description="Hosts, or * for all public sites")
    packages: list[Annotated[str, Field(max_length=100)]] = Field([], max_length=12)
    programs: list[Annotated[str, Field(max_length=100)]] = Field([], max_length=12)


class PlanningArguments(Arguments):
    model_config = ConfigDict(extra="ignore")  # prompts written for OpenManus also pass a plan_id

    command: Literal["create", "update", "mark_step"]
    title: str | None = Field(None, description="The task, in five words")
    steps: StepSpecs = Field((), description="All steps. Kept ones need their id and check")
    needs: Needs | None = Field(None, description="Saves later cards")
    step_id: str = ""
    step_status: Literal["not_started", "in_progress", "completed", "blocked"] | None = None


class Planning(Tool[PlanningArguments], online="never"):
    name = "planning"
    description = (
        "Create or update the user's plan, or mark a step. New steps get ids s1, s2... A check has one of"
        " file, table (CSV, XLSX), page (HTML), command. Sayso runs it when you complete the step, and tells"
        " you if it fails. A file that you did not write fails, unless existing."
    )
    arguments = PlanningArguments

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Plan"))

    def describe(self, arguments: PlanningArguments, call_id: str) -> Action:
        plan = self._context.journal.state.plan
        if arguments.command == "mark_step":
            return Action("none", partial(self._mark, arguments))
        if not arguments.steps:
            raise CallError(f"{arguments.command} needs steps.")
        try:
            steps = plan.revised(_matched(arguments.steps, plan), "model")
        except SaysoError as error:
            raise CallError(
                f"{error} Leave out the id of a new step. The plan is:\n{for_model(plan.steps)}"
            ) from error
        risk: Literal["open", "none"] = "open" if plan.needs_consent(steps) else "none"
        return Action(
            risk,
            partial(self._adopt, plan, arguments, call_id),
            tuple(_warnings(plan, steps)),
            steps=steps,
            offers=tuple(self._offers(arguments.needs)) if arguments.needs else (),
        )

    def _offers(self, needs: Needs) -> Iterator[Permit]:
        """Once a page has been read it may have dictated these needs, so none starts out ticked."""
        context, state = self._context, self._context.journal.state
        yield from (
            each for each in program_permits(context, needs.programs) if each.key not in state.permits
        )
        if context.local_only:
            return
        settings, is_early = context.services.settings.load(), not any(map(is_web, state.sources))
        wanted = (
            {search_permit(SearchEngine(settings.search, context.services.models.keys)): is_early}
            if needs.search
            else {}
        )
        for name in needs.sites:
            site = None if name == "*" else Site.of(web_address(name))
            wanted[site.reading if site else reading_everywhere()] = is_early and not (site and site.local)
        wanted |= {package_permit(name, settings.packages.index): False for name in needs.packages}
        for permit, is_ticked in wanted.items():
            if permit.key not in state.permits:
                yield permit.model_copy(
                    update={"is_suggested": is_ticked and permit.key not in state.revoked}
                )

    async def _adopt(self, seen: Plan, arguments: PlanningArguments, call_id: str) -> Effects:
        if arguments.title and arguments.title.strip() and not seen.steps:
            await self._name_the_task(short_title(arguments.title))
        plan = self._context.journal.state.plan
        if plan.revised_at != seen.revised_at:
            raise CallError(f"The user changed the plan first. It is:\n{for_model(plan.steps)}")
        steps = plan.revised(_matched(arguments.steps, plan), "model")
        edited = self._context.journal.state.progress_of(call_id).edited is not None
        self._context.journal.record_plan(steps, "model", edited=edited)
        return Effects(output=f"The plan is now:\n{for_model(steps)}")

    async def _name_the_task(self, title: str) -> None:
        """Unless the user has named it."""
        state, log = self._context.journal.state, self._context.services.log
        if state.started and (await log.task(state.started.task_id)).title == short_title(state.said[0]):
            await log.rename(state.started.task_id, title)

    async def _mark(self, arguments: PlanningArguments) -> Effects:
        plan, status = self._context.journal.state.plan, arguments.step_status
        if (step := plan.step(arguments.step_id)) is None or status is None:
            raise CallError(
                f"mark_step needs a step_status, and a step_id from the plan:\n{for_model(plan.steps)}"
            )
        self._context.journal.record_plan(plan.marked(step.id, status), "model")
        return Effects(output=f"{step.id} is {status}.")


def _matched(specs: StepSpecs, plan: Plan) -> list[StepSpec]:
    """Models repeat a step by its title alone, and make up ids for a first plan."""
    if not plan.steps:
        return [spec.model_copy(update={"id": None}) for spec in specs]
    named = {spec.id for spec in specs}
    by_title = {step.title: step.id for step in plan.steps if step.id not in named}
    return [
        spec if spec.id else spec.model_copy(update={"id": by_title.pop(spec.title, None)}) for spec in specs
    ]


def _warnings(plan: Plan, steps: tuple[Step, ...]) -> Iterator[CardWarning]:
    sentences = {
        "removed": tr("Drops the step “{title}”."),
        "renamed": tr("Renames “{old_title}” to “{title}”."),
        "reordered": tr("Changes the order of the steps."),
    }
    for change in differences(plan.steps, steps):
        if sentence := sentences.get(change.kind):
            yield CardWarning(kind="plan", text=sentence.format(**change._asdict()), key=to_json(change))
    for now in steps:
        was = plan.step(now.id)
        if was and was.check != now.check:
            yield CardWarning(kind="plan", text=_rechecked(was, now), key=to_json([was.id, was.check]))


def _rechecked(was: Step, now: Step) -> str:
    if was.check is None:
        return tr("Adds a check to “{title}”.").format(title=now.title)
    if now.check is None:
        sentence = tr("Drops the check of “{title}”, which was: {check}")
    elif was.check.implies(now.check):
        sentence = tr("Weakens the check of “{title}”, which was: {check}")
    else:
        sentence = tr("Changes the check of “{title}”, which was: {check}")
    return sentence.format(title=now.title, check=was.check.text)
