"""All that waits for the user across tasks and schedules."""

import asyncio
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from filelock import FileLock

from sayso.core.app.freshness import outdated_in_words, outdated_results
from sayso.core.base.errors import SaysoError
from sayso.core.base.home import write_privately
from sayso.core.base.language import tr
from sayso.core.base.settings import Settings
from sayso.core.base.values import Value, to_json
from sayso.core.schedules.consent import lapse
from sayso.core.schedules.schedule import Schedule, Schedules
from sayso.core.schedules.triggers import Arrivals, moment_in_words
from sayso.core.services import Services
from sayso.core.store.log import TaskRecord
from sayso.core.task import events as e
from sayso.core.task.labels import changes_in_words
from sayso.core.tools import card_text
from sayso.core.workspace.changes import name_of

ItemKind = Literal[
    "failed", "paused", "lapsed", "question", "approval", "review", "draft", "halted", "outdated"
]
_ORDER = get_args(ItemKind)
_DISMISSIBLE = ("failed", "outdated", "draft")


@dataclass(frozen=True)
class InboxItem:
    key: str
    """It changes when there is something new to tell."""
    kind: ItemKind
    title: str
    about: str
    task_id: str = ""
    schedule_id: str = ""

    @property
    def is_dismissible(self) -> bool:
        return self.kind in _DISMISSIBLE


class _Marks(Value):
    announced: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()


class Inbox:
    def __init__(self, services: Services) -> None:
        self._services, self._home = services, services.home
        self._described: dict[tuple[str, float], InboxItem] = {}

    async def items(self) -> list[InboxItem]:
        """The most pressing kinds come first."""
        tasks, settings = await self._services.log.tasks(), await self._services.read_settings()
        schedules, broken = await asyncio.to_thread(Schedules(self._home).listing)
        superseded = {run.task_id for each in schedules for run in each.runs if run.state == "superseded"}
        waiting = (task for task in tasks if task.status in ("waiting", "drafted", "paused"))
        self._described = {
            (key := (task.task_id, task.updated)): self._described.get(key) or await self._of_task(task)
            for task in waiting
            if not (task.status == "drafted" and (task.task_id in superseded or task.setup.schedule))
        }

        def others() -> list[InboxItem]:
            found = [*self._described.values(), *map(_of_broken_file, broken)]
            for schedule in schedules:
                found += _of_schedule(schedule, settings, tasks)
            ended = {task.task_id: task for task in tasks if task.status in get_args(e.Outcome)}
            for task_id, outdated in outdated_results(self._home, ended.values()).items():
                key = f"outdated {task_id} {ended[task_id].updated} {min(outdated.inputs)}"
                found.append(
                    InboxItem(key, "outdated", ended[task_id].title, outdated_in_words(outdated), task_id)
                )
            dismissed = self._marks().dismissed
            return sorted(
                (each for each in found if each.key not in dismissed), key=lambda x: _ORDER.index(x.kind)
            )

        return await asyncio.to_thread(others)

    def announce(self, items: Sequence[InboxItem], tell: Callable[[InboxItem], bool]) -> None:
        """Tells of each once, whichever process comes first. A task that the user runs tells for itself."""
        with FileLock(self._home.locks / "inbox"):
            marks = self._marks()
            unattended = (each for each in items if each.schedule_id or each.kind == "outdated")
            announced = tuple(each.key for each in unattended if each.key in marks.announced or tell(each))
            if not set(announced) <= set(marks.announced):
                self._save(marks.model_copy(update={"announced": announced}))

    def dismiss(self, item: InboxItem) -> None:
        with FileLock(self._home.locks / "inbox"):
            marks = self._marks()
            self._save(marks.model_copy(update={"dismissed": (*marks.dismissed[-2000:], item.key)}))

    async def _of_task(self, task: TaskRecord) -> InboxItem:
        kind: ItemKind = "draft" if task.status == "drafted" else "halted"
        key, about = f"{kind} {task.task_id} {task.updated}", Path(task.setup.workspace).name
        with suppress(SaysoError):
            events = await self._services.log.events(task.task_id, ["approval_requested", "question_asked"])
            match events[-1] if events and task.status == "waiting" else None:
                case e.QuestionAsked() as question:
                    key, kind, about = question.request_id, "question", question.question
                case e.ApprovalRequested(tool=e.REVIEW) as card:
                    key, kind, about = card.request_id, "review", _review_in_words(card)
                case e.ApprovalRequested() as card:
                    key, kind, about = card.request_id, "approval", card_text.headline(card)
        return InboxItem(key, kind, task.title, about, task.task_id, task.setup.schedule or "")

    def _marks(self) -> _Marks:
        try:
            return _Marks.model_validate(json.loads(self._home.inbox.read_bytes()))
        except (OSError, ValueError):
            return _Marks()

    def _save(self, marks: _Marks) -> None:
        write_privately(self._home.inbox, to_json(marks).encode())


def _review_in_words(card: e.ApprovalRequested) -> str:
    changes = card.changes or ()
    names = tr(", ").join(name_of(change.path) for change in changes[:3])
    return tr("{verb}: {effects}").format(verb=changes_in_words(changes), effects=names)


def _of_schedule(schedule: Schedule, settings: Settings, tasks: Sequence[TaskRecord]) -> Iterator[InboxItem]:
    """Every file that failed is listed. Of set times the latest failure is, until it is dismissed."""
    item = partial(InboxItem, title=schedule.name, schedule_id=schedule.id)
    if schedule.paused != "user" and (cause := lapse(schedule, settings)):
        yield item(f"lapsed {schedule.id} {schedule.last_due}", "lapsed", about=cause)
    statuses = {task.task_id: task.status for task in tasks} if schedule.runs else {}
    failed = [
        run for run in schedule.runs if run.state == "failed" and statuses.get(run.task_id) != "success"
    ]
    if schedule.paused == "failures":
        text = tr("It failed {n} times in a row, so it is paused.").format(n=schedule.failures)
        yield item(f"paused {schedule.runs[-1].task_id}", "paused", about=text)
    for run in failed if isinstance(schedule.trigger, Arrivals) else failed[-1:]:
        when = moment_in_words(run.started, datetime.now())
        about = tr("Its run {when} failed. {cause}").format(when=when, cause=" ".join(run.note.split())[:300])
        yield item(
            f"failed {run.task_id}", "failed", about=about, task_id=run.task_id * (run.task_id in statuses)
        )


def _of_broken_file(path: Path) -> InboxItem:
    about = tr("This schedule cannot be read, so it does not run. It may be from a newer Sayso.")
    return InboxItem(f"broken {path.name}", "failed", path.name, about, schedule_id=path.stem)
