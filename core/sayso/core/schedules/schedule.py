"""A schedule with the record of its runs, and the files that keep them. Never rename a field."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import Field

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home, write_privately
from sayso.core.base.language import tr
from sayso.core.base.settings import DEFAULT_PROFILE
from sayso.core.base.values import Value, new_id
from sayso.core.schedules.triggers import Arrivals, Times, moment_in_words
from sayso.core.task import events as e
from sayso.core.task.playbook import Playbook

RunState = Literal["running", "review", "parked", "done", "failed", "stopped", "superseded"]
_KEPT_RUNS = 30


class Run(Value):
    task_id: str
    """It follows from the schedule and the time or the file, so the log cannot hold the same run twice."""
    started: datetime
    values: dict[str, str] = {}
    file: str = ""
    state: RunState = "running"
    attempts: int = 0
    note: str = ""
    """Why it failed."""

    @property
    def is_open(self) -> bool:
        return self.state in ("running", "review", "parked")


class Schedule(Value):
    version: Literal[1] = 1
    id: str = Field(default_factory=new_id)
    name: str
    workspace: str
    trigger: Annotated[Times | Arrivals, Field(discriminator="kind")]
    request: str = ""
    """What the model is asked to do, if there is no playbook."""
    playbook: Playbook | None = None
    """As the user allowed it."""
    playbook_file: str = ""
    values: dict[str, str] = {}
    profile: str = DEFAULT_PROFILE
    sites: tuple[str, ...] = ()
    """The hosts that the model may read, or * for all public sites."""
    searches: bool = False
    terms: e.Terms = e.Terms()

    paused: Literal["", "user", "failures"] = ""
    failures: int = 0
    """In a row."""
    last_due: datetime = Field(default_factory=datetime.now)
    """The times up to this one have been dealt with."""
    seen: dict[str, tuple[int, int]] = {}
    """The size and time of each file that has been dealt with."""
    own_results: dict[str, str] = {}
    runs: tuple[Run, ...] = ()

    @property
    def needs_model(self) -> bool:
        return self.playbook is None or any(step.model for step in self.playbook.steps)

    def with_run(self, run: Run) -> "Schedule":
        """In place of its earlier state. The oldest runs that have ended are forgotten."""
        runs = [*{each.task_id: each for each in (*self.runs, run)}.values()]
        kept = (each for at, each in enumerate(runs) if each.is_open or at >= len(runs) - _KEPT_RUNS)
        return self.model_copy(update={"runs": tuple(kept)})

    def next_in_words(self, now: datetime) -> str:
        if self.paused:
            return tr("Paused")
        if any(run.state == "running" for run in self.runs):
            return tr("Running")
        if isinstance(self.trigger, Arrivals):
            text = tr("When {pattern} arrives in {folder}")
            return text.format(pattern=self.trigger.pattern, folder=Path(self.workspace).name)
        if self.trigger.last(now) > self.last_due:
            return tr("Due now")
        return tr("Next run {when}").format(when=moment_in_words(self.trigger.after(now), now))


class Schedules:
    """One file for each. Every method blocks on the disk, and is safe between processes."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def listing(self) -> tuple[list[Schedule], list[Path]]:
        """The schedules by name, and the files that could not be read."""
        schedules, broken = [], []
        for path in self._home.schedules.glob("[!.]*.json"):
            try:
                schedules.append(self.get(path.stem))
            except SaysoError:
                broken += [path] if path.exists() else []
        return sorted(schedules, key=lambda each: (each.name.casefold(), each.id)), broken

    def get(self, schedule_id: str) -> Schedule:
        try:
            return Schedule.model_validate(json.loads(self._path(schedule_id).read_bytes()))
        except (OSError, ValueError) as error:
            raise _unknown(schedule_id) from error

    def add(self, schedule: Schedule) -> None:
        self._home.schedules.mkdir(mode=0o700, exist_ok=True)
        data = json.dumps(schedule.model_dump(), default=datetime.isoformat).encode()
        write_privately(self._path(schedule.id), data)

    def update(self, schedule_id: str, change: Callable[[Schedule], Schedule]) -> Schedule:
        with self._editing():
            if (changed := change(before := self.get(schedule_id))) != before:
                self.add(changed)
        return changed

    def replace(self, edited: Schedule) -> None:
        """The record of its runs stays, and so does what is due, unless its trigger has changed."""

        def merged(old: Schedule) -> Schedule:
            kept = ["runs", "own_results"]
            if (old.trigger, old.workspace) == (edited.trigger, edited.workspace):
                kept += "seen", "last_due"
            return edited.model_copy(update={name: getattr(old, name) for name in kept})

        self.update(edited.id, merged)

    def set_paused(self, schedule_id: str, paused: bool) -> None:
        """The times that pass during a pause are not made up."""
        fields = {"paused": "user"} if paused else {"paused": "", "failures": 0, "last_due": datetime.now()}
        self.update(schedule_id, lambda schedule: schedule.model_copy(update=fields))

    def remove(self, schedule_id: str) -> None:
        """Its tasks stay."""
        with self._editing():
            try:
                self._path(schedule_id).unlink()
            except FileNotFoundError as error:
                raise _unknown(schedule_id) from error

    def _editing(self) -> FileLock:
        return FileLock(self._home.locks / "schedules")

    def _path(self, schedule_id: str) -> Path:
        if not re.fullmatch(r"[\w-]+", schedule_id):
            raise _unknown(schedule_id)
        return self._home.schedules / f"{schedule_id}.json"


def _unknown(schedule_id: str) -> SaysoError:
    return SaysoError(tr("There is no schedule with the id {id} that can be read.").format(id=schedule_id))
