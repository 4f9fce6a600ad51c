"""The SQLite file that holds every task and its events."""

import asyncio
import json
import sqlite3
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter

from sayso.core import events as e
from sayso.core.agent.state import TaskStatus
from sayso.core.errors import SaysoError, explain
from sayso.core.language import tr
from sayso.core.playbooks.playbook import Performance
from sayso.core.settings import DEFAULT_PROFILE, BoundaryChoice, Mode, Profile
from sayso.core.values import Value, to_json

_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS tasks (
    id TEXT PRIMARY KEY, title TEXT NOT NULL, setup TEXT NOT NULL, status TEXT NOT NULL, updated REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS events (
    number INTEGER PRIMARY KEY, task_id TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    time REAL NOT NULL, type TEXT NOT NULL, words TEXT, body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_task ON events (task_id, number);
CREATE INDEX IF NOT EXISTS events_with_words ON events (task_id) WHERE words IS NOT NULL;
PRAGMA user_version = {_VERSION};
COMMIT;
"""

Timeline = list[tuple[float, e.Stored]]
"""Events in order, each with the time at which it was written."""

_Result = TypeVar("_Result")


class Setup(Value):
    """What a task was started with."""

    workspace: str
    mode: Mode = "ask"
    boundary: BoundaryChoice = "auto"
    profile: str | Profile = DEFAULT_PROFILE
    """A name is looked up for each request, so that mending the profile mends the task."""
    context_tokens: int | None = None
    max_calls: int = 100
    performance: Performance | None = None
    """The playbook that it runs. Then it needs a model only for what no script does."""
    client: str | None = None
    """The MCP client that makes its calls, in place of a model."""

    @property
    def needs_model(self) -> bool:
        return self.performance is None and self.client is None


class TaskRecord(Value):
    task_id: str
    title: str
    setup: Setup
    status: TaskStatus = "new"
    updated: float = Field(default_factory=time.time)


class Log:
    """Works on a thread of its own, in the order of the calls. Any fault is raised as a `SaysoError`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "log")
        self._connection: sqlite3.Connection | None = None

    async def add(self, task: TaskRecord) -> None:
        row = (
            task.task_id,
            _storable(task.title),
            to_json(task.setup.model_dump()),
            task.status,
            task.updated,
        )
        await self._run(lambda db: db.execute("INSERT INTO tasks VALUES (?, ?, ?, ?, ?)", row))

    async def append(self, task_id: str, events: Sequence[e.Stored], status: TaskStatus) -> None:
        """One transaction, on the disk when this returns."""

        def write(db: sqlite3.Connection) -> None:
            now = time.time()
            rows = (
                (task_id, now, event.type, _words(event), to_json(event.model_dump())) for event in events
            )
            db.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", rows)
            db.execute("UPDATE tasks SET status = ?, updated = ? WHERE id = ?", (status, now, task_id))

        await self._run(write)

    async def events(self, task_id: str, types: Collection[str] = ()) -> list[e.Stored]:
        """A task's events in order: all of them, or those of some types."""
        return [event for _, event in await self.timeline(task_id, types)]

    async def timeline(self, task_id: str, types: Collection[str] = ()) -> Timeline:
        only = f"AND type IN ({', '.join('?' * len(types))})" if types else ""
        query = f"SELECT time, body FROM events WHERE task_id = ? {only} ORDER BY number"
        return await self._run(
            lambda db: [
                (written, _parser().validate_python(json.loads(body)))
                for written, body in db.execute(query, (task_id, *types))
            ]
        )

    async def task(self, task_id: str) -> TaskRecord:
        if found := await self._tasks("id = :text", task_id):
            return found[0]
        raise SaysoError(tr("There is no task with the id {id}.").format(id=task_id))

    async def tasks(self, search: str = "") -> list[TaskRecord]:
        """The tasks whose title or conversation holds this text, latest first."""
        said = "SELECT 1 FROM events WHERE task_id = tasks.id AND words IS NOT NULL AND instr(words, :text)"
        return await self._tasks(
            f"instr(casefold(title), :text) OR EXISTS ({said})", search.strip().casefold()
        )

    async def rename(self, task_id: str, title: str) -> None:
        await self._run(
            lambda db: db.execute("UPDATE tasks SET title = ? WHERE id = ?", (_storable(title), task_id))
        )

    async def delete(self, task_id: str) -> None:
        await self._run(lambda db: db.execute("DELETE FROM tasks WHERE id = ?", (task_id,)))

    async def close(self) -> None:
        if self._connection:
            await asyncio.wrap_future(self._thread.submit(self._connection.close))
        self._thread.shutdown(wait=False)

    async def _tasks(self, condition: str, text: str) -> list[TaskRecord]:
        query = f"SELECT id, title, setup, status, updated FROM tasks WHERE {condition} ORDER BY updated DESC"
        return await self._run(
            lambda db: [
                TaskRecord(
                    task_id=task_id, title=title, setup=json.loads(setup), status=status, updated=updated
                )
                for task_id, title, setup, status, updated in db.execute(query, {"text": _storable(text)})
            ]
        )

    async def _run(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        def transact() -> _Result:
            self._connection = self._connection or self._connect()
            with self._connection as db:
                return work(db)

        try:
            return await asyncio.wrap_future(self._thread.submit(transact))
        except OSError as error:
            raise SaysoError(explain(error)) from error
        except sqlite3.Error as error:
            message = tr(
                "Sayso cannot use its log {path}: {cause}. Check that the disk has room, then try again."
            )
            raise SaysoError(message.format(path=self._path, cause=error)) from error

    def _connect(self) -> sqlite3.Connection:
        if not self._path.exists():
            self._path.touch(0o600)
        db = sqlite3.connect(self._path, timeout=30)
        try:
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            )
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > _VERSION:
                raise SaysoError(
                    tr("{path} was written by a newer Sayso. Update this one.").format(path=self._path)
                )
            if version < _VERSION:
                db.executescript(_SCHEMA)
        except BaseException:
            db.close()
            raise
        db.create_function("casefold", 1, str.casefold, deterministic=True)
        return db


@cache
def _parser() -> TypeAdapter[e.Stored]:
    return TypeAdapter(Annotated[e.Stored, Field(discriminator="type")])


def _words(event: e.Stored) -> str | None:
    """What a search looks in."""
    match event:
        case e.UserSaid(text=text) | e.TaskFinished(summary=text):
            return _storable(text.casefold())
        case e.ModelReplied(reply=reply) if reply.text:
            return _storable(reply.text.casefold())
    return None


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
