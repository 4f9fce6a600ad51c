"""The SQLite file of documents and their passages. It is a cache: nothing in it is lost by deleting it."""

import os
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sayso.core.knowledge import terms
from sayso.core.knowledge.passage import ChunkedDocument, Passage

_FORMAT = 1 + 1
_VERSION = _FORMAT * 1000 + int(unicodedata.unidata_version.partition(".")[0])
"""Removing a passage needs the exact words it was indexed under, which depend on the Unicode version too."""
_WORDS = "USING fts5(name, body, content='', tokenize='porter unicode61 remove_diacritics 2')"
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE documents (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT NOT NULL,
    first INTEGER NOT NULL, parts INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX by_digest ON documents (digest);
CREATE INDEX by_passage ON documents (first);
CREATE TABLE passages (id INTEGER PRIMARY KEY, text, unit, number, section, columns);
CREATE VIRTUAL TABLE words {_WORDS};
CREATE VIRTUAL TABLE themes {_WORDS};
PRAGMA user_version = {_VERSION};
COMMIT;
"""
"""`words` has each passage's words and file name, and `themes` only the name and the words that recur."""


class IndexDamaged(Exception):
    """The file is broken, or of another version, and must be made again."""


class IndexedDocument(NamedTuple):
    path: str
    stamp: str
    digest: str
    problem: str
    first: int
    """The id of its first passage. The others follow."""
    parts: int

    @property
    def ids(self) -> range:
        return range(self.first, self.first + self.parts)


class Index:
    """Use it only on the thread that opened it. The caller commits changes through `db`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version not in (0, _VERSION):
            raise IndexDamaged
        self.exists = bool(version)

    def prepare_for_changes(self) -> None:
        self.db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
        if not self.exists:
            self.db.executescript(_SCHEMA)

    def documents(self) -> Iterator[IndexedDocument]:
        return self._select("1")

    def at(self, path: str) -> IndexedDocument | None:
        with suppress(UnicodeError):
            return next(self._select("path = ?", os.fsencode(path)), None)
        return None

    def with_digest(self, digest: str) -> IndexedDocument | None:
        return next(self._select("digest = ? LIMIT 1", digest), None)

    def with_passage(self, passage_id: int) -> IndexedDocument:
        found = next(self._select("first <= ? ORDER BY first DESC LIMIT 1", passage_id), None)
        if found is None or passage_id not in found.ids:
            raise IndexDamaged
        return found

    def passages(self, ids: range) -> list[Passage]:
        query = "SELECT text, unit, number, section, columns FROM passages WHERE id >= ? AND id < ?"
        return [Passage(*row) for row in self.db.execute(query, (ids.start, ids.stop))]

    def add(self, path: str, stamp: str, digest: str, chunked: ChunkedDocument) -> Iterator[None]:
        """Like `remove`, this does its work as the result is iterated, so that it can be cancelled."""
        passages, problem = chunked.passages, chunked.problem.encode(errors="replace").decode()
        (first,) = self.db.execute("SELECT coalesce(max(id), 0) + 1 FROM passages").fetchone()
        row = (os.fsencode(path), stamp, digest, problem, first if passages else 0, len(passages))
        self.db.execute("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)", row)
        rows = ((number, *passage) for number, passage in enumerate(passages, first))
        self.db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", rows)
        return self._write_fts(None, path, first, passages)

    def remove(self, document: IndexedDocument) -> Iterator[None]:
        ids = document.ids
        passages = self.passages(ids)
        self.db.execute("DELETE FROM documents WHERE path = ?", (os.fsencode(document.path),))
        self.db.execute("DELETE FROM passages WHERE id >= ? AND id < ?", (ids.start, ids.stop))
        return self._write_fts("delete", document.path, ids.start, passages)

    def restamp(self, document: IndexedDocument, stamp: str) -> None:
        self.db.execute("UPDATE documents SET stamp = ? WHERE path = ?", (stamp, os.fsencode(document.path)))

    def compact(self) -> None:
        """Erase the words of removed documents, which until now are only marked as deleted."""
        for table in ("words", "themes"):
            self.db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def _write_fts(
        self, command: str | None, path: str, first: int, passages: list[Passage]
    ) -> Iterator[None]:
        name = terms.indexed(Path(path).stem.encode(errors="replace").decode())
        for at, passage in enumerate(passages):
            body = terms.indexed(passage.text, passages[at + 1].text if at + 1 < len(passages) else "")
            for table, words in (("words", body), ("themes", terms.repeated(body))):
                statement = f"INSERT INTO {table} ({table}, rowid, name, body) VALUES (?, ?, ?, ?)"
                self.db.execute(statement, (command, first + at, name, words))
            yield

    def _select(self, condition: str, *values: object) -> Iterator[IndexedDocument]:
        rows = self.db.execute(f"SELECT * FROM documents WHERE {condition}", values)
        return (IndexedDocument(os.fsdecode(path), *rest) for path, *rest in rows)


@contextmanager
def open_index(file: Path) -> Iterator[Index]:
    """Raises `IndexDamaged`, also from inside the block, and `sqlite3.Error` for a full disk."""
    if not file.exists():  # opening it otherwise would drop the locks that other threads hold on it
        file.touch(0o600)
    try:
        with closing(sqlite3.connect(file, timeout=30)) as db:
            yield Index(db)
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise IndexDamaged from error
        raise


def discard(file: Path) -> None:
    for ending in ("-wal", "-shm", ""):
        file.with_name(file.name + ending).unlink(missing_ok=True)
