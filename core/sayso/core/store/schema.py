"""The log's tables. A change to them, or to what an event means, needs a new version and a new sample."""

import sqlite3
from pathlib import Path

VERSION = 1
TASK_COLUMNS = "id, title, setup, status, updated, length"
"""`length` is the number of its events, by which the loss of one is noticed."""
EVENT_COLUMNS = "number, task_id, time, type, words, body"

_SCHEMA = f"""
BEGIN;
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, title TEXT NOT NULL, setup TEXT NOT NULL, status TEXT NOT NULL,
    updated REAL NOT NULL, length INTEGER NOT NULL
);
CREATE TABLE events (
    number INTEGER PRIMARY KEY, task_id TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    time REAL NOT NULL, type TEXT NOT NULL, words TEXT, body TEXT NOT NULL
);
CREATE INDEX events_by_task ON events (task_id, number);
CREATE INDEX events_with_words ON events (task_id) WHERE words IS NOT NULL;
PRAGMA user_version = {VERSION};
COMMIT;
"""


def create(path: Path) -> sqlite3.Connection:
    """An empty log, in place of any that an interrupted attempt left there."""
    for left in (path, path.with_name(path.name + "-journal")):
        left.unlink(missing_ok=True)
    path.touch(0o600)
    db = sqlite3.connect(path)
    try:
        db.executescript(_SCHEMA)
    except BaseException:
        db.close()
        raise
    return db
