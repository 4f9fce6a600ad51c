"""The plan, and the rules by which the model and the user revise it."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, model_validator

from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.base.values import Value
from sayso.core.task.check import Check, ShortText

MAX_STEPS = 100

StepStatus = Literal["not_started", "in_progress", "completed", "verified", "failed", "blocked"]
Author = Literal["model", "user", "app"]
FINISHED: tuple[StepStatus, ...] = ("completed", "verified", "failed")


class StepSpec(Value):
    """A step as the model or the user asks for it, without a status."""

    id: str | None = None
    """None for a new step."""
    title: ShortText
    check: Check | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_title(cls, given: Any) -> Any:
        return {"title": given} if isinstance(given, str) else given


StepSpecs = Annotated[tuple[StepSpec, ...], Field(max_length=MAX_STEPS)]


class Step(Value):
    id: str
    title: str
    status: StepStatus = "not_started"
    check: Check | None = None
    evidence: str = ""
    """What its check found. For a step that is merely completed, why that verifies nothing."""
    added_by: Author = "model"

    @property
    def awaits_check(self) -> bool:
        return self.check is not None and self.status == "completed" and not self.evidence

    @property
    def spec(self) -> StepSpec:
        return StepSpec(id=self.id, title=self.title, check=self.check)


class Tally(Value):
    """A plan's steps, counted by their status."""

    verified: int = 0
    unchecked: int = 0
    """Completed on the model's word alone."""
    failed: int = 0
    unfinished: int = 0


class Plan(Value):
    version: int = 0
    steps: tuple[Step, ...] = ()
    revised_at: int = 0
    """The last version that changed more than statuses."""
    issued: int = 0
    """How many ids have been given out."""
    edited_by_user: bool = False

    @property
    def current(self) -> Step | None:
        return next((step for step in reversed(self.steps) if step.status == "in_progress"), None)

    @property
    def tally(self) -> Tally:
        names = {"verified": "verified", "completed": "unchecked", "failed": "failed"}
        return Tally(**Counter(names.get(step.status, "unfinished") for step in self.steps))

    def step(self, step_id: str) -> Step | None:
        return next((step for step in self.steps if step.id == step_id), None)

    def followed_by(self, version: int, steps: tuple[Step, ...], by: Author) -> "Plan":
        return Plan(
            version=version,
            steps=steps,
            revised_at=version if differences(self.steps, steps) else self.revised_at,
            issued=max([self.issued, *(int(step.id[1:]) for step in steps)]),
            edited_by_user=self.edited_by_user or by == "user",
        )

    def revised(self, specs: Sequence[StepSpec], by: Author) -> tuple[Step, ...]:
        """The steps that these specs describe. A step keeps its status, unless that rested on its check."""
        ids = [spec.id for spec in specs if spec.id]
        if unknown := [each for each in ids if not self.step(each) or ids.count(each) > 1]:
            raise SaysoError(
                tr("The step {id} is not in the plan, or is listed twice.").format(id=unknown[0])
            )
        numbers = count(self.issued + 1)
        steps = []
        for spec in specs:
            step = self.step(spec.id or "") or Step(id=f"s{next(numbers)}", title=spec.title, added_by=by)
            if spec.check != step.check and step.status in FINISHED:
                step = step.model_copy(update={"status": "completed", "evidence": ""})
            steps.append(step.model_copy(update={"title": spec.title, "check": spec.check}))
        return tuple(steps)

    def marked(self, step_id: str, status: StepStatus, evidence: str = "") -> tuple[Step, ...]:
        update = {"status": status, "evidence": evidence}
        return tuple(step.model_copy(update=update) if step.id == step_id else step for step in self.steps)

    def moved_on_to(self, step_id: str, status: StepStatus) -> tuple[Step, ...]:
        """The steps once work has gone on to this one, which completes any earlier step in progress."""
        step = self.step(step_id)
        if step is None or (step.status in FINISHED and status == "completed"):
            return self.steps
        earlier = {each.id for each in self.steps[: self.steps.index(step)] if each.status == "in_progress"}
        return tuple(
            each.model_copy(update={"status": "completed"}) if each.id in earlier else each
            for each in self.marked(step_id, status)
        )

    def unverified(self) -> tuple[Step, ...]:
        """The steps, with every finished one that has a check waiting to be checked again."""
        update = {"status": "completed", "evidence": ""}
        return tuple(
            step.model_copy(update=update) if step.check and step.status in FINISHED else step
            for step in self.steps
        )

    def needs_consent(self, steps: Sequence[Step]) -> bool:
        """Whether the model must ask before making this the plan."""
        if self.edited_by_user:
            return bool(differences(self.steps, steps))
        checks = {step.id: step.check for step in self.steps}
        return checks.keys() != {step.id for step in steps} or not all(
            _only_tightens(checks[step.id], step.check) for step in steps
        )


def _only_tightens(old: Check | None, new: Check | None) -> bool:
    """Adding a command is more than tightening, since approving the plan is what allows it to run."""
    if old is None:
        return new is None or not new.command
    return new is not None and new.implies(old)


class Difference(NamedTuple):
    kind: Literal["added", "removed", "renamed", "rechecked", "reordered"]
    title: str = ""
    old_title: str = ""


def differences(old: Sequence[Step], new: Sequence[Step]) -> list[Difference]:
    before, after = {step.id: step for step in old}, {step.id: step for step in new}
    found = [Difference("removed", step.title) for step in old if step.id not in after]
    for step in new:
        if (was := before.get(step.id)) is None:
            found.append(Difference("added", step.title))
            continue
        if was.title != step.title:
            found.append(Difference("renamed", step.title, was.title))
        if was.check != step.check:
            found.append(Difference("rechecked", step.title))
    if [each for each in before if each in after] != [each for each in after if each in before]:
        found.append(Difference("reordered"))
    return found


def for_model(steps: Sequence[Step]) -> str:
    def line(step: Step) -> str:
        check = f" (check: {step.check.model_dump_json(exclude_none=True)})" if step.check else ""
        return f"{step.id} [{step.status}] {step.title}{check}"

    return "\n".join(map(line, steps)) or "(no steps)"
