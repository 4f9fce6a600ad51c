"""What a task has made so far, the file of it that is being looked at, and where its links come from."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from sayso.core.facade.changes import ChangeSet, results_of
from sayso.core.facade.common import Home, SaysoError, SettingsFile, tr
from sayso.core.facade.previews import Problem, Rendering, Seen, Standing, converted, text_before
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.documents import Article
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.previews import (
    DocumentPreview,
    Preview,
    deliverables,
    load,
    report_first,
    uses_other_files,
)


class TaskResults(QObject):
    """Loads nothing until `watch(True)`, so that a hidden tab reads no file and starts no browser."""

    files_changed = Signal()
    preview_changed = Signal()
    sources_changed = Signal()

    def __init__(self, task: LiveTask, home: Home, parent: QObject) -> None:
        super().__init__(parent)
        self.files: list[str] = []
        """The `deliverables` come first."""
        self.deliverables: list[str] = []
        self.chosen: str | None = None
        """None stands for the summary."""
        self.survey: Rendering | None = None
        self.preview: Preview | None = None
        """Stays while the same file is read again."""
        self.loading, self.failure = False, ""
        self.links: dict[str, Standing] = {}
        self._task, self._home, self._latest = task, home, ChangeSet()
        self._watched = self._picked = self._stale = False
        self._list_jobs, self._load_jobs, self._link_jobs = (Jobs(self, self.fail) for _ in range(3))
        task.event_received.connect(self._on_event)

    @property
    def pages_read(self) -> list[e.WebSource]:
        return [source for source in self._task.state.sources.values() if source.read]

    @property
    def problems(self) -> dict[str, Sequence[str]]:
        """The description of each problem, with the files, addresses or messages concerned."""
        match self.survey or self.preview:
            case Rendering(problems=problems):
                return {_describe(problem): examples for problem, examples in problems.items()}
            case Article(unshown=unshown) if unshown:
                return {tr("Pictures not shown"): unshown}
        return {}

    def in_draft(self, path: str) -> bool:
        return path in self._task.state.draft.by_path

    def watch(self, watched: bool) -> None:
        self._watched = watched
        if watched:
            self._list()
            self._check_links()
        else:
            self._stale |= self.loading
            for jobs in (self._list_jobs, self._load_jobs):
                jobs.cancel()

    def choose(self, path: str | None) -> None:
        """The user's choice lasts as long as its file does."""
        self._picked = True
        self._show(path)
        self.files_changed.emit()

    def take_survey(self, survey: Rendering) -> None:
        self.survey = survey
        self._check_links()

    def reload(self) -> None:
        self._load_jobs.cancel()
        self._stale, self.loading, self.failure = False, self.chosen is not None, ""
        if self.chosen is not None:
            self._load_jobs.start(self._load(self.chosen))
        self.preview_changed.emit()

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.ChangesApplied | e.DraftChanged | e.DraftReplaced):
            path = self.chosen or ""
            affected = isinstance(event, e.DraftReplaced) or path in event.change_set.by_path
            self._stale |= affected or uses_other_files(path)
            self._latest = event.change_set
            if self._watched:
                self._list()
        elif isinstance(event, e.UserSaid | e.TaskFinished) and self._watched:
            self._picked &= isinstance(event, e.TaskFinished)
            self._list()
            self._check_links()
        elif self._watched:
            found_sources = isinstance(event, e.CallFinished) and event.sources
            if found_sources or isinstance(event, e.RequestSettled):
                self._check_links()

    def _list(self) -> None:
        self._list_jobs.cancel()
        self._list_jobs.start(self._find_files())

    async def _find_files(self) -> None:
        task, state = self._task, self._task.state
        files = await task.without_moves(
            await asyncio.to_thread(_listed, await task.task.files(), state.draft)
        )
        ending = state.finished or state.main.ending
        summary = ending.summary if ending else ""
        self.deliverables = await asyncio.to_thread(deliverables, files, [*state.said], summary)
        was_listed = self.chosen in self.files
        self.files = [*self.deliverables, *(path for path in files if path not in self.deliverables)]
        self._picked &= self.chosen in self.files or not was_listed
        if not self._picked:
            self._show(self._in_front(ending is not None))
        elif self._stale:
            self.reload()
        self.files_changed.emit()

    def _in_front(self, has_ended: bool) -> str | None:
        """The file that is being made, and in the end the deliverable."""
        state = self._task.state
        if not has_ended and (latest := [path for path in self.files if path in self._latest.by_path]):
            return min(latest, key=report_first)
        has_only_answered = state.finished and "no_change" in state.finished.caveats and not self.deliverables
        return None if has_only_answered else next(iter(self.files), None)

    def _show(self, path: str | None) -> None:
        if path != self.chosen:
            self.chosen, self.preview, self.survey, self.links, self._stale = path, None, None, {}, True
            self._link_jobs.cancel()
        if self._stale:
            self.reload()

    @property
    def folder(self) -> Path:
        return self._task.workspace

    async def save_as(self, path: str, target: Path) -> list[Path]:
        """Returns the files that were written. Only `target` itself, which the user chose, is replaced."""
        settings = await asyncio.to_thread(SettingsFile(self._home.settings).load)
        files = await converted(self._task.tree, path, str(target), settings, self._home)

        def write() -> list[Path]:
            if taken := [Path(name) for name in files if Path(name) != target and os.path.lexists(name)]:
                raise SaysoError(tr("{name} exists already. Choose another name.").format(name=taken[0].name))
            for name, data in files.items():
                Path(name).write_bytes(data)
            return [*map(Path, files)]

        return await asyncio.to_thread(write)

    async def _load(self, path: str) -> None:
        self.preview, self.survey = await load(self._task.tree, path, self._home), None
        self.loading = False
        self.preview_changed.emit()
        self._check_links()

    def fail(self, message: str) -> None:
        self.preview, self.survey, self.loading, self.failure, self.links = None, None, False, message, {}
        self.preview_changed.emit()

    def _check_links(self) -> None:
        self._link_jobs.cancel()
        self._link_jobs.start(self._classify_links())

    async def _classify_links(self) -> None:
        shown = (
            self.preview.text if isinstance(self.preview, DocumentPreview) else self.survey or self.preview
        )
        links = shown.links if isinstance(shown, Rendering | Article) else ()
        self.links = await self._standings(self.chosen, links) if self.chosen and links else {}
        self.sources_changed.emit()

    async def _standings(self, path: str, links: Sequence[str]) -> dict[str, Standing]:
        state = self._task.state
        before = await asyncio.to_thread(text_before, self._task.tree, state.kept_changes, path)
        seen = await asyncio.to_thread(Seen, [*state.sources.values()], [*state.said, before])
        return await asyncio.to_thread(lambda: {url: seen.standing(url) for url in links})


def _listed(applied: Sequence[str], draft: ChangeSet) -> list[str]:
    return sorted(sorted({*applied} - draft.by_path.keys() | {*results_of(draft)}), key=report_first)


def _describe(problem: Problem) -> str:
    return {
        "blank": tr("The page is blank"),
        "script_error": tr("Script errors"),
        "broken_image": tr("Broken images"),
        "missing": tr("Missing files"),
        "outside": tr("Will not work offline"),
        "withheld": tr("Outside, secret or oversized files were not loaded"),
        "needs_server": tr("Cannot load when opened as a file"),
        "redirect": tr("Leaves for another address"),
        "no_charset": tr("No encoding is declared, so text may be garbled"),
        "overflow": tr("Overflows sideways"),
    }[problem]
