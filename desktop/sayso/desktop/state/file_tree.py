"""A change set as rows of a list: flat while it is short, grouped into folders when it is long."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Self

from sayso.core.facade.changes import Change, ancestors, counts_in_words, in_git_store
from sayso.core.facade.common import byte_size, count, tr, visible_line
from sayso.desktop.state.previews import report_first

MAX_FLAT = 30
_SECTIONS = ("hooks", "delete", "modify", "add", "move", "duplicate", "records")
_MAX_ROWS = 500
"""A folder with more rows is split into ranges, so that opening it is quick."""


class Node:
    """A file, or a group of them whose rows are worked out when it is first opened."""

    def __init__(self, title: str, changes: Sequence[Change], folder: str | None = None) -> None:
        """A group has a `folder`, with which all its paths start."""
        self.title = title
        self.changes = changes
        self.folder = folder
        self.parent: Node | None = None
        self.row = 0

    @property
    def change(self) -> Change | None:
        return self.changes[0] if self.folder is None else None

    @cached_property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    @cached_property
    def children(self) -> list["Node"]:
        children = [] if self.folder is None else self._rows(self.folder)
        for row, child in enumerate(children):
            child.parent, child.row = self, row
        return children

    @cached_property
    def summary(self) -> str:
        if self.change:
            return _summary(self.change)
        return counts_in_words(Counter(change.kind for change in self.changes))

    @cached_property
    def deletes(self) -> bool:
        """Whether something is lost, which a duplicate is not."""
        return any(change.kind == "delete" and not change.twin for change in self.changes)

    def find(self, path: str) -> "Node | None":
        holder = next((child for child in self.children if path in child.paths), None)
        return holder if holder is None or holder.change else holder.find(path)

    def _rows(self, folder: str) -> list["Node"]:
        return _grouped(self.changes, folder)


class Moves(Node):
    """Each is listed with its whole path, since the point of a move is where it goes."""

    def __init__(self, changes: Sequence[Change]) -> None:
        super().__init__(count(len(changes), tr("Moves {n} file"), tr("Moves {n} files")), changes, "")
        self.summary = tr("Their contents stay the same")

    def _rows(self, folder: str) -> list[Node]:
        if len(self.changes) <= _MAX_ROWS:
            return [_file(change, "") for change in self.changes]
        return super()._rows(folder)


class Root(Node):
    """What matters most comes first: git's hooks and settings, losses, edits, new files, moves, duplicates.

    Git's records and ignored folders come last.
    """

    def __init__(self, changes: Sequence[Change]) -> None:
        super().__init__("", changes, "")

    def prepared(self) -> Self:
        """Works out the top rows now, so that a worker thread can do it."""
        for child in self.children:
            _ = child.summary, child.deletes, child.paths
        return self

    def first(self) -> Node:
        """The row to start on. A folder that holds everything is passed over."""
        top = self.children[0]
        return top.children[0] if len(self.children) == 1 and top.folder else top

    def _rows(self, folder: str) -> list[Node]:
        sections: dict[str, list[Change]] = {name: [] for name in _SECTIONS}
        for change in self.changes:
            sections[_section(change)].append(change)
        rows: list[Node] = []
        for name, changes in sections.items():
            if name == "move" and len(changes) > 1:
                rows.append(Moves(changes))
            elif name != "hooks" and len(changes) > MAX_FLAT:
                rows += _grouped(changes, "")
            else:
                order = (lambda change: report_first(change.path)[0]) if name == "add" else (lambda _: 0)
                rows += (_file(change, "") for change in sorted(changes, key=order))
        return rows


def _section(change: Change) -> str:
    if change.group or in_git_store(change.path):
        return "records"
    if "/.git/" in f"/{change.path.lower()}":
        return "hooks"
    return "duplicate" if change.twin else change.kind


def _grouped(changes: Sequence[Change], folder: str) -> list[Node]:
    """A chain of folders with nothing else in them takes one row, and so does a folder's only file."""
    groups = defaultdict(list)
    for change in changes:
        name, slash, _ = change.path[len(folder) :].partition("/")
        groups[name + slash].append(change)
    if len(names := list(groups)) > _MAX_ROWS:
        runs = (names[at : at + _MAX_ROWS] for at in range(0, len(names), _MAX_ROWS))
        return [
            Node(visible_line(f"{run[0]} – {run[-1]}"), [c for name in run for c in groups[name]], folder)
            for run in runs
        ]
    folders, files = [], []
    for group in groups.values():
        if len(group) == 1:
            files.append(_file(group[0], folder))
        else:
            paths = [change.path for change in group]
            first, last = min(paths), max(paths)
            shared = next(above for above in ancestors(first) if last.startswith(above + "/")) + "/"
            folders.append(Node(visible_line(shared[len(folder) :]), group, shared))
    return folders + files


def _file(change: Change, folder: str) -> Node:
    title = tr("Git") if change.group == "git" and change.path == ".git" else change.path[len(folder) :]
    return Node(visible_line(title), (change,))


def _summary(change: Change) -> str:
    before, after = change.before, change.after
    if change.group:
        return visible_line(change.summary)
    if change.touch:
        return tr("Only its time")
    if change.source:
        return tr("From {path}").format(path=visible_line(change.source))
    if change.twin:
        return tr("Deleted. An identical copy stays: {path}").format(path=visible_line(change.twin))
    if before and after:
        if change.added or change.removed:
            return tr("Changed") + f" · +{change.added:,} −{change.removed:,}"
        old, new = byte_size(before.size), byte_size(after.size)
        return tr("Changed") + (f" · {old} → {new}" if before.kind == after.kind and old != new else "")
    entry = after or before
    if lines := change.added or change.removed:
        amount = count(lines, tr("{n} line"), tr("{n} lines"))
    elif entry and entry.kind != "file":
        names = {"folder": tr("folder"), "link": tr("link"), "pipe": tr("pipe"), "socket": tr("socket")}
        amount = names[entry.kind]
    else:
        amount = byte_size(entry.size if entry else 0)
    return (tr("New") if after else tr("Deleted")) + f" · {amount}"
