"""Every task and its events."""

import asyncio
import json
import logging
import sqlite3
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Annotated, TypeVar, cast, get_args

from pydantic import Field, TypeAdapter

from sayso.core.base.errors import SaysoError, user_message
from sayso.core.base.faults import Notice
from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.profile import Profile
from sayso.core.base.settings import DEFAULT_PROFILE, BoundaryChoice, Mode
from sayso.core.base.values import Value, from_json, to_json
from sayso.core.store.database import Database
from sayso.core.task import events as e
from sayso.core.task.playbook import PlaybookRun
from sayso.core.task.state import TaskStatus

Timeline = list[tuple[float, e.Stored]]
"""Events in order, each with the time at which it was written."""

_Result = TypeVar("_Result")

_TYPES = [kind.model_fields["type"].default for kind in get_args(e.Stored)]
_RECORD = ", ".join(f"CAST({name} AS BLOB)" for name in ("id", "title", "setup", "status", "updated"))
"""They are read as bytes, since one text that is not UTF-8 would fail the whole query."""

_log = logging.getLogger(__name__)


class UnreadableTask(SaysoError):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "This task cannot be read: its record is damaged, or was written by a newer Sayso. Its"
                " folder is untouched. Update Sayso, or start a new task."
            )
        )


class Setup(Value):
    """What a task was started with."""

    workspace: str
    mode: Mode = "ask"
    boundary: BoundaryChoice = "auto"
    profile: str | Profile = DEFAULT_PROFILE
    """A name is looked up for each request, so that mending the profile mends the task."""
    context_tokens: int | None = None
    max_calls: int = 100
    performance: PlaybookRun | None = None
    """The playbook that it runs. Then it needs a model only for what no script does."""
    client: str | None = None
    """The MCP client that makes its calls, in place of a model."""
    schedule: str | None = None
    """The id of the schedule that started it."""

    @property
    def needs_model(self) -> bool:
        return self.performance is None and self.client is None


class TaskRecord(Value):
    task_id: str
    title: str
    setup: Setup
    status: TaskStatus = "new"
    updated: float = Field(default_factory=time.time, ge=0, lt=1e11)
    readable: bool = True
    """If not, only its id and title are known. It is listed, and can be deleted."""


class Log:
    """Works on a thread of its own, in the order of the calls. Any fault is raised as a `SaysoError`."""

    def __init__(self, home: Home, tell: Callable[[Notice], object]) -> None:
        self._database = Database(home, tell)
        self._thread = ThreadPoolExecutor(1, "log")
        self._closed = False

    async def add(self, task: TaskRecord) -> None:
        row = (
            task.task_id,
            _storable(task.title),
            to_json(task.setup.model_dump()),
            task.status,
            task.updated,
        )
        await self._run(lambda db: db.execute("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, 0)", row))

    async def append(self, task_id: str, events: Sequence[e.Stored], status: TaskStatus) -> None:
        """One transaction, on the disk when this returns."""

        def write(db: sqlite3.Connection) -> None:
            now = time.time()
            rows = (
                (task_id, now, event.type, _searchable_text(event), _body(event), event.seq, event.agent)
                for event in events
            )
            db.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)
            update = "UPDATE tasks SET status = ?, updated = ?, length = length + ? WHERE id = ?"
            db.execute(update, (status, now, len(events), task_id))

        await self._run(write)

    async def events(self, task_id: str, types: Collection[str] = ()) -> list[e.Stored]:
        """A task's events in order: all of them, or those of some types."""
        return [event for _, event in await self.timeline(task_id, types)]

    async def timeline(self, task_id: str, types: Collection[str] = ()) -> Timeline:
        """Raises `UnreadableTask`, also if an event of an unknown type might be among those wanted."""
        others = [kind for kind in _TYPES if kind not in types] if types else []
        query = (
            "SELECT time, seq, CAST(agent AS BLOB), CAST(body AS BLOB) FROM events WHERE task_id = ?"
            f" AND type NOT IN ({', '.join('?' * len(others))}) ORDER BY number"
        )
        lost = "SELECT 1 FROM tasks WHERE id = ? AND length > (SELECT count(*) FROM events WHERE task_id=id)"

        def read(db: sqlite3.Connection) -> Timeline:
            if db.execute(lost, (task_id,)).fetchone():
                raise UnreadableTask
            rows = db.execute(query, (task_id, *others)).fetchall()
            try:
                return [(written, _event(*row)) for written, *row in rows]
            except (ValueError, TypeError) as error:
                raise UnreadableTask from error

        return await self._run(read)

    async def task(self, task_id: str) -> TaskRecord:
        query = f"SELECT {_RECORD} FROM tasks WHERE id = ?"
        if row := await self._run(lambda db: db.execute(query, (_storable(task_id),)).fetchone()):
            return _record(*row)
        raise SaysoError(tr("There is no task with the id {id}.").format(id=task_id))

    async def tasks(self, search: str = "") -> list[TaskRecord]:
        """The tasks whose title or conversation holds this text, latest first."""
        text = _storable(search.strip().casefold())
        said = "SELECT 1 FROM events WHERE task_id = tasks.id AND words IS NOT NULL AND instr(words, :text)"
        query = f"SELECT :text != '' AND EXISTS ({said}), {_RECORD} FROM tasks ORDER BY updated DESC"

        def read(db: sqlite3.Connection) -> list[TaskRecord]:
            found = ((spoken, _record(*row)) for spoken, *row in db.execute(query, {"text": text}))
            return [task for spoken, task in found if spoken or text in task.title.casefold()]

        return await self._run(read)

    async def rename(self, task_id: str, title: str) -> None:
        await self._run(
            lambda db: db.execute("UPDATE tasks SET title = ? WHERE id = ?", (_storable(title), task_id))
        )

    async def delete(self, task_id: str) -> None:
        await self._run(lambda db: db.execute("DELETE FROM tasks WHERE id = ?", (task_id,)))

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            await asyncio.wrap_future(self._thread.submit(self._database.close))
            self._thread.shutdown(wait=False)

    async def _run(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        try:
            return await asyncio.wrap_future(self._thread.submit(self._database.transact, work))
        except SaysoError:
            raise
        except Exception as error:
            raise SaysoError(user_message(error, _log)) from error


def _record(*row: bytes | None) -> TaskRecord:
    task_id, title, setup, status, updated = ((cell or b"").decode(errors="replace") for cell in row)
    fields = {"task_id": task_id, "title": title, "status": status, "updated": updated}
    try:
        return TaskRecord.model_validate(fields | {"setup": json.loads(setup)})
    except ValueError:
        nowhere = Setup(workspace="")
        return TaskRecord(task_id=task_id, title=title, setup=nowhere, status="error", readable=False)


@cache
def _parser() -> TypeAdapter[e.Stored]:
    return TypeAdapter(Annotated[e.Stored, Field(discriminator="type")])


def _body(event: e.Stored) -> str:
    """`seq` and `agent` have columns of their own."""
    return to_json({name: value for name, value in event if name not in ("seq", "agent")})


def _event(seq: int, agent: bytes | None, body: bytes) -> e.Stored:
    fields = cast(dict[str, object], from_json(body))
    return _parser().validate_python(fields | {"seq": seq, "agent": agent})


def _searchable_text(event: e.Stored) -> str | None:
    text = ""
    if isinstance(event, e.UserSaid):
        text = event.text
    elif isinstance(event, e.TaskFinished):
        text = event.summary
    elif isinstance(event, e.ModelReplied):
        text = event.reply.text
    return _storable(text.casefold()) or None


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
