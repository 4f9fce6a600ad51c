"""Brings the index up to date with the folders, reading only what has changed."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from sayso.core.base.home import Home
from sayso.core.base.settings import SettingsFile
from sayso.core.knowledge.folders import FoundFile, documents_in, folders_of, stamp_now
from sayso.core.knowledge.index import Index, IndexDamaged, IndexedDocument, discard, open_index
from sayso.core.knowledge.passage import ChunkedDocument
from sayso.core.knowledge.reader import Cancelled, Reader

_COMMIT_SECONDS = 1
_SLOW_BYTES = 1_000_000


@dataclass(frozen=True)
class IndexProgress:
    done: int = 0
    total: int = 0
    """The number of new or changed documents. 0 while the folders are being scanned."""
    name: str = ""


class Indexer:
    """`run` is for a worker thread. Any other may read `progress`, or `cancel` it."""

    def __init__(self, home: Home, settings: SettingsFile, reader: Reader | None = None) -> None:
        self._home, self._settings, self._reader = home, settings, reader or Reader()
        self.progress = IndexProgress()
        self.cancel = self._reader.cancel

    def run(self, *, rebuild: bool) -> None:
        folders, file = folders_of(self._settings.load()), self._home.knowledge
        if not (folders or file.exists()):
            return
        with suppress(Cancelled), closing(self._reader), self._locked():
            if rebuild or not folders:
                discard(file)
            try:
                self._update(folders)
            except IndexDamaged:
                discard(file)
                self._update(folders)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Waits for any other Sayso process that is updating the index."""
        lock = FileLock(self._home.locks / "knowledge")
        while not lock.is_locked:
            self._reader.check()
            with suppress(Timeout):
                lock.acquire(timeout=0.1)
        try:
            yield
        finally:
            lock.release()

    def _update(self, folders: dict[Path, str]) -> None:
        if not folders:
            return
        found = self._scan(folder for folder, problem in folders.items() if not problem)
        with open_index(self._home.knowledge) as index:
            index.prepare_for_changes()
            known = {document.path: document for document in index.documents()}
            changed = [each for each in found.values() if _differs(each, known.get(each.path))]
            committed = time.monotonic()
            for done, each in enumerate(sorted(changed, key=lambda each: each.modified)):
                self._reader.check()
                self.progress = IndexProgress(done, len(changed), os.path.basename(each.path))
                self._index_file(index, each, known.get(each.path))
                if time.monotonic() - committed > _COMMIT_SECONDS:
                    index.db.commit()
                    committed = time.monotonic()
            index.db.commit()
            self.progress = IndexProgress(len(changed), len(changed))
            self._remove_missing(index, [known[path] for path in known.keys() - found.keys()], folders)
            index.db.commit()

    def _scan(self, folders: Iterable[Path]) -> dict[str, FoundFile]:
        found = {}
        for folder in folders:
            for each in documents_in(folder, self._home):
                self._reader.check()
                if each:
                    found[each.path] = each
        return found

    def _index_file(self, index: Index, found: FoundFile, old: IndexedDocument | None) -> None:
        stamp, digest, chunked = found.stamp, "", ChunkedDocument([], found.refusal)
        if not found.refusal:
            try:
                digest, chunked = self._read(index, Path(found.path))
            except OSError as error:
                stamp, chunked = "", ChunkedDocument([], f"{error.strerror or error}.")
            if stamp_now(found.path) != stamp:  # it is being written, or is in use: try again next time
                stamp = digest = ""
        if old and digest and digest == old.digest:
            index.restamp(old, stamp)
            return
        if old:
            self._run_steps(index.remove(old))
        self._run_steps(index.add(found.path, stamp, digest, chunked))

    def _read(self, index: Index, path: Path) -> tuple[str, ChunkedDocument]:
        """A file that was only moved, copied or touched is not parsed again."""
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest() + path.suffix.lower()
        if (duplicate := index.with_digest(digest)) and duplicate.parts:
            return digest, ChunkedDocument(index.passages(duplicate.ids), duplicate.problem)
        if path.stat().st_size > _SLOW_BYTES:
            index.db.commit()  # so that what was read before it can be searched meanwhile
        return digest, self._reader.read(path)

    def _remove_missing(self, index: Index, missing: list[IndexedDocument], folders: dict[Path, str]) -> None:
        """Documents on a disconnected drive stay in the index, for when it comes back."""
        present = tuple(f"{folder}{os.sep}" for folder, problem in folders.items() if not problem)
        listed = tuple(f"{folder}{os.sep}" for folder in folders)
        for document in sorted(missing, key=lambda document: document.first):
            if document.path.startswith(present) or not document.path.startswith(listed):
                self._run_steps(index.remove(document))
        if not all(document.path.startswith(listed) for document in missing):
            index.compact()

    def _run_steps(self, steps: Iterator[None]) -> None:
        for _ in steps:
            self._reader.check()


def _differs(found: FoundFile, known: IndexedDocument | None) -> bool:
    if known is None or known.stamp != found.stamp:
        return True
    return known.problem != found.refusal if found.refusal else not known.digest
