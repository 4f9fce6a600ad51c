"""Keeps the index of the knowledge folders up to date, and answers queries from it."""

import asyncio
import logging
import os
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from sayso.core.base.errors import SaysoError, user_message
from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.settings import SettingsFile, real_folder
from sayso.core.knowledge import ranking
from sayso.core.knowledge.folders import folder_problem, folders_of, stamp_now
from sayso.core.knowledge.index import Index, IndexDamaged, IndexedDocument, open_index
from sayso.core.knowledge.indexer import Indexer, IndexProgress
from sayso.core.knowledge.ranking import PassageHit
from sayso.core.knowledge.reader import Reader

_MAX_READ = 40

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")


@dataclass
class KnowledgeResults:
    hits: list[PassageHit] = field(default_factory=list)
    away: list[Path] = field(default_factory=list)
    """Folders that could not be searched."""
    stale: bool = False
    """The index was found to be behind, and `refresh` may bring more."""


@dataclass
class FolderStatus:
    folder: Path
    trouble: str
    """Why the folder cannot be searched, or ""."""
    documents: int = 0
    problems: list[IndexedDocument] = field(default_factory=list)


class Library:
    """Queries raise `SaysoError` or `OSError`, and are answered from what is indexed so far."""

    def __init__(
        self, home: Home, settings: SettingsFile, ocr_command: Callable[[], list[str] | None] = lambda: None
    ) -> None:
        self._home, self._settings, self._ocr_command = home, settings, ocr_command
        self._running: asyncio.Task[None] | None = None
        self._indexer: Indexer | None = None
        self._wanted = self._damaged = self._closed = False
        self.problem = ""
        """Why the last update failed, if it did."""
        self.interrupted = False
        """The last update was stopped before its end."""

    @property
    def progress(self) -> IndexProgress | None:
        """None unless an update is under way."""
        if not self._running:
            return None
        return self._indexer.progress if self._indexer else IndexProgress()

    async def warm_up(self) -> None:
        self.start()

    def start(self) -> None:
        """Look for changes: at once, or after the update that is under way, which may have missed some."""
        self._wanted, self.interrupted = not self._closed, False
        self._running = self._running or asyncio.create_task(self._run_updates())

    async def refresh(self) -> None:
        self.start()
        await self.settled()

    async def settled(self) -> None:
        if self._running:
            await asyncio.wait([self._running])

    async def stop(self) -> None:
        self.interrupted |= self._running is not None
        self._interrupt()
        await self.settled()

    async def close(self) -> None:
        self._closed = True
        await self.stop()

    async def add(self, folder: Path) -> None:
        def with_folder(names: list[str]) -> list[str]:
            if trouble := folder_problem(str(folder), may_be_empty=True):
                raise SaysoError(tr("{path} was not added. {cause}").format(path=folder, cause=trouble))
            real = real_folder(str(folder))
            return names if real in map(real_folder, names) else [*names, str(real)]

        await self._change_folders(with_folder)

    async def remove(self, folder: Path) -> None:
        await self._change_folders(lambda names: [name for name in names if real_folder(name) != folder])

    async def folder_statuses(self) -> list[FolderStatus]:
        statuses = [FolderStatus(*each) for each in (await asyncio.to_thread(self._folders)).items()]

        def fill(index: Index) -> list[FolderStatus]:
            prefixes = [(f"{status.folder}{os.sep}", status) for status in statuses if not status.trouble]
            for document in index.documents():
                for prefix, status in prefixes:
                    if document.path.startswith(prefix):
                        status.documents += 1 if document.parts else 0
                        if document.problem:
                            status.problems.append(document)
            return statuses

        return await self._query(fill) or statuses

    async def search(self, query: str, *, local_only: bool) -> KnowledgeResults:
        """Documents in local-only folders are found only for a caller that is `local_only` too."""

        def search(index: Index) -> KnowledgeResults:
            results = KnowledgeResults()
            results.hits = ranking.search(index, query, self._filter(results, local_only))
            return results

        return await self._query(search) or KnowledgeResults(stale=True)

    async def read(self, path: str, part: int, *, local_only: bool) -> KnowledgeResults:
        """A document's passages from `part` on. There are none if a search could not find it either."""

        def read(index: Index) -> KnowledgeResults:
            results = KnowledgeResults()
            if (document := index.at(path)) and self._filter(results, local_only)(document):
                passages = index.passages(document.ids[part - 1 : part - 1 + _MAX_READ])
                results.hits = [PassageHit(document, n, each) for n, each in enumerate(passages, part)]
            return results

        return await self._query(read) or KnowledgeResults(stale=True)

    def _filter(self, results: KnowledgeResults, local_only: bool) -> Callable[[IndexedDocument], bool]:
        """A test for which documents may be shown. It reads the settings and disk, as the index may lag."""
        privacy, folders = self._settings.load().privacy, self._folders()
        present = tuple(f"{folder}{os.sep}" for folder, trouble in folders.items() if not trouble)

        def is_allowed(path: Path) -> bool:
            return local_only or not privacy.covers(path)

        def is_visible(document: IndexedDocument) -> bool:
            if not (document.path.startswith(present) and is_allowed(Path(document.path))):
                return False
            current = stamp_now(document.path) == document.stamp
            results.stale |= not current
            return current

        results.away = [folder for folder, trouble in folders.items() if trouble and is_allowed(folder)]
        return is_visible

    def _folders(self) -> dict[Path, str]:
        return folders_of(self._settings.load())

    async def _query(self, run_query: Callable[[Index], _Result]) -> _Result | None:
        """None while there is no index. A damaged one is rebuilt."""

        def ask() -> _Result | None:
            if not self._home.knowledge.exists():
                return None
            with open_index(self._home.knowledge) as index:
                index.db.execute("BEGIN")  # so that all its queries see one state
                return run_query(index) if index.exists else None

        try:
            return await asyncio.to_thread(ask)
        except sqlite3.Error as error:
            raise _unusable(error) from error
        except IndexDamaged:
            self._damaged = True
            self.start()
            return None

    async def _change_folders(self, change: Callable[[list[str]], list[str]]) -> None:
        def save() -> None:
            names = change(list(self._settings.load().knowledge.folders))
            self._settings.change([(("knowledge", "folders"), names)])

        await asyncio.to_thread(save)
        self._interrupt()
        self.start()

    def _interrupt(self) -> None:
        self._wanted = False
        if self._indexer:
            self._indexer.cancel()

    async def _run_updates(self) -> None:
        try:
            while self._wanted:
                self._indexer, rebuild = (
                    Indexer(self._home, self._settings, Reader(self._ocr_command)),
                    self._damaged,
                )
                self._wanted = self._damaged = False
                await asyncio.to_thread(self._indexer.run, rebuild=rebuild)
                self.problem = ""
        except Exception as error:
            self.problem = user_message(_unusable(error) if isinstance(error, sqlite3.Error) else error, _log)
        finally:
            self._interrupt()
            self._running = self._indexer = None


def _unusable(error: sqlite3.Error) -> SaysoError:
    return SaysoError(tr("The index of your documents cannot be used: {cause}.").format(cause=error))
