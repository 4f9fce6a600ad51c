"""Turning what a sandboxed job left in its stage into a change set."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from sayso.core.base.errors import CallError
from sayso.core.base.limits import check_paths
from sayso.core.base.process import LEFT_PROCESSES_NOTE, Exit
from sayso.core.sandbox.boundary import Job, RunResult
from sayso.core.sandbox.programs import Exchange
from sayso.core.sandbox.view import MASK, View
from sayso.core.workspace.changes import (
    ChangeSet,
    Delta,
    Entry,
    ancestors,
    is_folder,
    is_socket,
    name_of,
    parent_of,
)
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.disk import digest_of
from sayso.core.workspace.folder import require_folder
from sayso.core.workspace.git_state import is_touch, keeping_objects
from sayso.core.workspace.metadata import read_metadata
from sayso.core.workspace.secrets import is_secret
from sayso.core.workspace.stat_cache import Stamp

_Sides = dict[str, Entry | None]


@dataclass(frozen=True)
class Traces:
    root: Path
    made: Mapping[str, Stamp]
    """What the job left under `root`. A touched path that is not here has gone."""
    touched: Collection[str]
    is_stale: Callable[[str], bool]

    def growth(self, view: View) -> int:
        """In apparent bytes, since a sparse file is hashed and applied at its full size."""
        old = (view.overrides[p] if p in view.overrides else view.real(p) for p in self.touched)
        return sum(stamp.size for stamp in self.made.values()) - sum(side.size for side in old if side)


def staged_result(
    job: Job,
    ended: Exit,
    exchange: Exchange,
    view: View,
    find_traces: Callable[[], Traces],
    contents: Contents,
    disk_limit: int,
) -> RunResult:
    if ended.ending != "exited":
        return RunResult(ended.ending, None, ended.seconds)
    state, notes = exchange.shell_state(job)
    notes += (LEFT_PROCESSES_NOTE,) if ended.left_processes else ()
    if job.background:
        return RunResult("exited", ended.code, ended.seconds, notes=notes)
    check_paths((traces := find_traces()).touched)
    if traces.growth(view) > disk_limit:
        return RunResult("out_of_disk", None, ended.seconds)
    change_set, more_notes = read_effects(traces, view, contents)
    require_folder(view.workspace)
    rewritten = tuple(delta.path for delta in change_set.deltas if delta.touch)
    notes += more_notes
    return RunResult(
        "exited", ended.code, ended.seconds, change_set, state, notes, rewritten, exchange.opened()
    )


def read_effects(traces: Traces, view: View, contents: Contents) -> tuple[ChangeSet, tuple[str, ...]]:
    """The change set, and notes on where it departs from what the job did. Takes files out of the traces."""
    touched = [path for path in traces.touched if not _is_unchanged_file(path, traces, view)]
    # The new contents go first, so that a moved file is already stored when its old path comes up.
    afters = {path: _adopt(f"{traces.root}/{path}", traces.made.get(path), contents) for path in touched}
    befores = {path: _before(path, after, view, contents) for path, after in afters.items()}
    # This is asked last, so that a save which came while the files were read counts too.
    stale = {path for path in touched if path not in view.overrides and traces.is_stale(path)}
    _move_masked_files(befores, afters, view, contents)
    found = ChangeSet.of(
        Delta(
            path=p,
            before=befores[p],
            after=afters[p],
            stale=p in stale,
            touch=is_touch(p, befores[p], afters[p]),
        )
        for p in touched
    )
    withheld = [d.path for d in found.deltas if _is_mask(d.before) or _is_mask(d.after)]
    _refuse_half_rename(found, withheld)
    sockets = [
        d.path for d in found.deltas if is_socket(d.after) and not (d.keeps_contents or d.path in found.moves)
    ]
    linked = [delta.path for delta in found.deltas if delta.breaks_hard_link]
    possible = found.without([*withheld, *sockets]) if withheld or sockets else found
    change_set = keeping_objects(possible)
    notes = _note("These are masked secrets or unreadable, so they were left as they are", withheld)
    notes += _note("These are sockets, which cannot be kept", sockets)
    notes += _note("These had other hard links, which keep the old contents", linked)
    if change_set is not possible:
        notes += (
            "Sayso never deletes git's objects, so those stay. The user can run `git gc` to remove them.",
        )
    return change_set, notes


def _is_unchanged_file(path: str, traces: Traces, view: View) -> bool:
    """Merely opening a file to write to it copies it up."""
    made = traces.made.get(path)
    real = view.listed(path) if made and made.is_file and path not in view.overrides else None
    if not (made and real and (made.mode, made.size, made.mtime_ns) == (real.mode, real.size, real.mtime_ns)):
        return False
    try:
        return digest_of(traces.root / path) == digest_of(view.workspace / path)
    except OSError:
        return False


def _adopt(place: str, stamp: Stamp | None, contents: Contents) -> Entry | None:
    if stamp and stamp.is_folder:
        return stamp.entry(metadata=read_metadata(place, os.lstat(place)))
    return stamp and (contents.adopt(place, stamp) if stamp.is_file else stamp.entry())


def _before(path: str, after: Entry | None, view: View, contents: Contents) -> Entry | None:
    """`MASK` if it cannot be read."""
    if path in view.overrides:
        return view.overrides[path]
    if (stamp := view.listed(path)) is None:
        return None
    real = view.workspace / path
    if stamp.is_file and stamp.closed:
        return MASK  # Reading a cloud placeholder would download it.
    if stamp.is_folder and not is_folder(after) and not os.access(real, os.R_OK | os.X_OK):
        return MASK
    try:
        return contents.capture(real)
    except PermissionError:
        return MASK


def _is_mask(entry: Entry | None) -> bool:
    return entry is not None and entry.digest == MASK.digest


def _move_masked_files(befores: _Sides, afters: _Sides, view: View, contents: Contents) -> None:
    """A secret goes along when its folder is renamed. It keeps its name, so it stays masked."""
    gone = [path for path in view.masked if path in afters and afters[path] is None]
    arrived = [path for path, after in afters.items() if gone and _is_mask(after) and is_secret(path)]
    # The deepest go first, since their longer endings tell secrets of one name apart.
    for target in sorted(arrived, key=lambda path: (-path.count("/"), path)):
        likeness = {source: _shared_ending(source, target) for source in gone}
        most = max(likeness.values(), default=0)
        best = [source for source in gone if likeness[source] == most]
        if len(best) == 1 and name_of(source := best[0]) == name_of(target) and befores[target] is None:
            folder = parent_of(source)
            if folder in afters and afters[folder] is None:
                with suppress(PermissionError):
                    drafted = view.draft.by_path.get(source)
                    real = (
                        drafted.after if drafted else contents.capture(view.workspace / source, needed=True)
                    )
                    befores[source] = afters[target] = real
                    gone.remove(source)


def _shared_ending(one: str, other: str) -> int:
    names = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], names))


def _refuse_half_rename(change_set: ChangeSet, withheld: Collection[str]) -> None:
    renamed = set(change_set.renamed_folders.values()) if withheld else set()
    if stuck := [path for path in withheld if not renamed.isdisjoint(ancestors(path))]:
        [why] = _note("these are masked secrets or unreadable, and would be left behind", stuck)
        raise CallError(f"Nothing was changed. A folder is renamed whole or not at all, and {why}")


def _note(text: str, paths: Iterable[str]) -> tuple[str, ...]:
    names = sorted(paths)
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return (f"{text}: {', '.join(names[:10])}{more}.",) if names else ()
