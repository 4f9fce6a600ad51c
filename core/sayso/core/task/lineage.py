"""Which of a task's results rest on which files, and so which calls a change to those files affects."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sayso.core.base.values import Value
from sayso.core.task import events as e
from sayso.core.workspace.changes import ChangeSet, is_file
from sayso.core.workspace.reads import FileRead, current_digest
from sayso.core.workspace.repository import in_git_store

_RUNNING_CODE = ("bash", "python_execute")
_MAX_RESULTS = 1000


class Derivation(Value):
    """One call that went well, with what it read and what came of it."""

    call_id: str
    original: str
    """The id that it had the first time, if a refresh made it again. Otherwise its own."""
    reads: tuple[FileRead, ...] = ()
    wrote: dict[str, str] = {}
    """By path, the digest that it left. That is empty for a file that it removed."""
    amends: tuple[str, ...] = ()
    """The files that it removed, moved, appended to or edited in place."""


@dataclass
class Outdated:
    results: dict[str, None] = field(default_factory=dict)
    inputs: dict[str, bool] = field(default_factory=dict)
    """The files that have changed, each with whether it is only a guess that it was read."""
    calls: list[Derivation] = field(default_factory=list)
    """What would bring the results up to date, in order."""


class Lineage(Value):
    derivations: tuple[Derivation, ...] = ()
    quoted_in: dict[str, list[str]] = {}
    """By a call's original id, the files into which the model copied a figure or quotation from it."""

    @classmethod
    def of(cls, path: Iterable[e.Stored]) -> Self:
        builder = _Builder()
        for event in path:
            builder.fold(event)
        return cls(derivations=tuple(builder.derivations), quoted_in=builder.quoted_in())

    @property
    def has_inputs(self) -> bool:
        has_results = self.quoted_in or any(each.wrote for each in self.derivations)
        return bool(has_results) and any(each.reads for each in self.derivations)

    def outdated(self, root: Path) -> Outdated:
        """Blocks on the disk.

        A result that somebody else has changed since is theirs, and does not count. Nor does a backup, which
        is a copy of a file that the task went on to change.
        """
        causes, needs = self._affected(root)
        found, wanted = Outdated(), set[int]()
        if not causes:
            return found
        latest = {each.original: at for at, each in enumerate(self.derivations)}
        makers = {item: at for at, each in enumerate(self.derivations) for item in each.wrote.items()}
        last = {path: at for at, each in enumerate(self.derivations) for path in each.wrote}

        def is_own_and_older(source: str, report: str) -> bool:
            """The task itself gave the source its present contents, before it wrote the report."""
            if source not in last or last[source] >= last.get(report, 0):
                return False
            return (current_digest(root / source) or "") == self.derivations[last[source]].wrote[source]

        for at, changed in causes.items():
            call = self.derivations[at]
            results = [
                path
                for path, digest in call.wrote.items()
                if makers[path, digest] == at and current_digest(root / path) == digest
                if not any(read.digest == digest and last.get(read.path, at) > at for read in call.reads)
            ]
            if latest[call.original] == at:
                results += (
                    path
                    for path in self.quoted_in.get(call.original, [])
                    if path not in call.wrote and (root / path).is_file()
                    if not all(is_own_and_older(each, path) for each in changed)
                )
            if results:
                found.results |= dict.fromkeys(results)
                found.inputs |= changed
                wanted |= needs[at]
        found.calls = [self.derivations[at] for at in sorted(wanted)]
        return found

    def _affected(self, root: Path) -> tuple[dict[int, dict[str, bool]], dict[int, set[int]]]:
        """By each affected call's index: the changed inputs behind it, and the calls to repeat for it."""
        final = {path: digest for each in self.derivations for path, digest in each.wrote.items()}
        makers: dict[tuple[str, str], int] = {}
        causes: dict[int, dict[str, bool]] = {}
        needs: dict[int, set[int]] = {}
        for at, call in enumerate(self.derivations):
            changed, needed = dict[str, bool](), {at}
            for read in call.reads:
                maker = makers.get((read.path, read.digest), -1)
                is_gone = read.path in call.wrote or final.get(read.path) == ""
                if maker in causes:
                    changed |= causes[maker]
                    needed |= needs[maker]
                elif not is_gone:
                    changed |= dict.fromkeys(read.changed_paths(root, final), read.is_guess)
                elif maker >= 0 and read.path not in call.wrote:
                    needed.add(maker)  # It made a file that the task later removed, such as a script.
            if changed:
                causes[at], needs[at] = changed, needed
            makers |= dict.fromkeys(call.wrote.items(), at)
        return causes, needs


class _Builder:
    def __init__(self) -> None:
        self.derivations: list[Derivation] = []
        self._started: dict[str, e.CallStarted] = {}
        self._changes: dict[str, ChangeSet] = {}
        self._originals: dict[str, Derivation] = {}
        self._by_call: dict[str, Derivation] = {}
        self._by_source: dict[str, Derivation] = {}
        self._quoted: dict[str, set[str]] = {}

    def fold(self, event: e.Stored) -> None:
        match event:
            case e.CallStarted():
                self._started[event.call_id] = event
            case e.ChangesApplied() | e.DraftChanged() if event.call_id:
                self._changes[event.call_id] = event.change_set
            case e.RefreshStarted():
                self._originals |= {each.call.id: self._by_call[each.original] for each in event.replays}
            case e.CallFinished(status="ok") if event.call_id in self._started and event.tool != "check":
                self._add(self._started[event.call_id], event)
            case e.TaskFinished():
                self._take_claims(event)

    def quoted_in(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path, originals in self._quoted.items():
            for original in originals:
                paths.setdefault(original, []).append(path)
        return paths

    def _add(self, call: e.CallStarted, result: e.CallFinished) -> None:
        changes = self._changes.get(call.call_id, ChangeSet())
        wrote = dict(_files_of(changes))
        if len(wrote) > _MAX_RESULTS or not (wrote or result.reads):
            return
        reads = {read.path: read for read in result.reads}
        is_edit = call.tool not in _RUNNING_CODE and not _writes_afresh(call)
        for path in wrote:
            before = changes.by_path[path].before
            if before and (is_edit or not wrote[path]):
                reads.setdefault(path, FileRead(path=path, digest=before.digest))
        first = self._originals.get(call.call_id)
        derivation = self._by_call[call.call_id] = Derivation(
            call_id=call.call_id,
            original=first.call_id if first else call.call_id,
            reads=tuple(reads.values()),
            wrote=wrote,
            amends=first.amends if first else tuple(path for path in wrote if path in reads),
        )
        self.derivations.append(derivation)
        self._by_source |= {source.url: derivation for source in result.sources}

    def _take_claims(self, finished: e.TaskFinished) -> None:
        quoted: dict[str, set[str]] = {}
        for claim in finished.claims:
            call = self._by_call.get(claim.call_id or "") or self._by_source.get(claim.source or "")
            if claim.path and call and call.reads and (claim.is_traced or claim.is_outdated):
                quoted.setdefault(claim.path, set()).add(call.original)
        self._quoted |= quoted


def _writes_afresh(call: e.CallStarted) -> bool:
    """Of the tools that run no code, whether this one's result is the same whatever the file held."""
    if call.tool == "file_saver":
        return call.arguments.get("mode") != "a"
    return call.tool not in ("str_replace_editor", "edit_workbook")


def _files_of(changes: ChangeSet) -> Iterator[tuple[str, str]]:
    for delta in changes.deltas:
        is_data = not (in_git_store(delta.path) or changes.ignored_folder(delta.path))
        if is_data and (is_file(delta.after) or is_file(delta.before)):
            yield delta.path, delta.after.digest if delta.after else ""
