import os
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.workspace import applier, swap
from sayso.core.workspace.applier import Applier, Unfinished
from sayso.core.workspace.changes import ChangeSet, Delta
from sayso.core.workspace.conflicts import ConflictError
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.listing import choose, outline
from sayso.core.workspace.undo import UndoPlanner
from support import tree

# A string is a file's text, a tuple a link's target, and a dictionary a folder.
leaves = st.sampled_from(["", "one", "two", ("a",), ("/",)])
layouts = st.dictionaries(
    st.sampled_from("abc"),
    st.recursive(leaves, lambda inner: st.dictionaries(st.sampled_from("ab"), inner), max_leaves=4),
)
OLD = {"edit": "1", "gone": {"a": "2"}, "swap": "3", "back": {"b": "4"}}
NEW = {"edit": "5", "new": {"a": "6"}, "swap": {"c": "7"}, "back": ("edit",)}


def build(folder, layout):
    folder.mkdir()
    for name, part in layout.items():
        if isinstance(part, dict):
            build(folder / name, part)
        elif isinstance(part, tuple):
            (folder / name).symlink_to(part[0])
        else:
            (folder / name).write_text(part)


class Case:
    """A folder, and the change set that turns it into another."""

    def __init__(self, parent, old, new):
        base = Path(tempfile.mkdtemp(dir=parent))
        self.root, self.contents = base / "old", Contents(base / "contents", 10**6)
        build(self.root, old)
        build(base / "new", new)
        self.before, self.after = tree(self.root), tree(base / "new")
        old_entries, new_entries = (
            {p: self.contents.capture(f / p) for p in tree(f)} for f in (self.root, base / "new")
        )
        self.change_set = ChangeSet.of(
            Delta(path=p, before=old_entries.get(p), after=new_entries.get(p))
            for p in old_entries | new_entries
        )
        self.applier = Applier(self.root, self.contents)

    def crash_while_completing(self, monkeypatch, point):
        def crash():
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            interrupt(patch, point, crash)
            self.applier.complete(self.change_set, "x")


@pytest.mark.slow
@given(layouts, layouts)
def test_apply_gives_the_new_tree_and_its_inverse_the_old(tmp_path, old, new):
    case = Case(tmp_path, old, new)
    case.applier.apply(case.change_set, "x")
    assert tree(case.root) == case.after
    case.applier.apply(case.change_set.inverse(), "y")
    assert tree(case.root) == case.before


@pytest.mark.slow
@given(layouts, layouts, st.randoms(use_true_random=False))
def test_any_choice_of_files_applies_and_touches_nothing_unselected(tmp_path, old, new, chance):
    case = Case(tmp_path, old, new)
    changes = outline(case.change_set)
    only = {change.path: chance.random() < 0.5 for change in changes}
    case.applier.apply(choose(case.change_set, changes, only, case.contents), "x")
    for change in (change for change in changes if not only[change.path]):
        for path in filter(None, (change.path, change.source)):
            assert tree(case.root).get(path) == case.before.get(path)


def interrupt(patch, after, fault):
    """Make the file system call that follows `after` others go wrong, once."""
    calls = count()

    def failing(real):
        return lambda *given, **named: fault() if next(calls) == after else real(*given, **named)

    patch.setattr(swap, "rename_new", failing(swap.rename_new))
    for name in ("replace", "mkdir", "rmdir", "unlink", "chmod", "symlink"):
        patch.setattr(os, name, failing(getattr(os, name)))


@pytest.mark.parametrize("fault", [KeyboardInterrupt, PermissionError], ids=["crash", "error"])
def test_an_interruption_at_any_point_ends_as_all_or_nothing(tmp_path, monkeypatch, fault):
    def fail():
        raise fault

    outcomes = []
    for point in range(48):
        case = Case(tmp_path, OLD, NEW)
        with monkeypatch.context() as patch:
            interrupt(patch, point, fail)
            try:
                case.applier.apply(case.change_set, "x")
                outcomes.append("whole")
            except fault:
                outcomes.append("interrupted")
            except Unfinished:
                outcomes.append("unfinished")
        if fault is KeyboardInterrupt or outcomes[-1] == "unfinished":
            if fault is KeyboardInterrupt:
                case.crash_while_completing(monkeypatch, point % 7)
            assert case.applier.complete(case.change_set, "x") == case.change_set
        rolled_back = fault is PermissionError and outcomes[-1] == "interrupted"
        assert tree(case.root) == (case.before if rolled_back else case.after)
    assert outcomes.count("interrupted") > 10
    assert outcomes[-1] == "whole"


@pytest.mark.parametrize("point", range(14))
def test_a_crash_in_a_ring_of_moves_loses_nothing_although_no_copy_is_stored(tmp_path, monkeypatch, point):
    def crash():
        raise KeyboardInterrupt

    case = Case(tmp_path, {"a": "1", "b": "2", "d": {"c": "3"}}, {})
    old = {delta.path: delta.before for delta in case.change_set.deltas}
    new = {"a": old["b"], "b": old["d/c"], "e": old["d"], "e/c": old["a"]}
    case.change_set = ChangeSet.of(Delta(path=p, before=old.get(p), after=new.get(p)) for p in old | new)
    case.contents.sweep((), case.contents.digests())
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        interrupt(patch, point, crash)
        case.applier.apply(case.change_set, "x")
    case.crash_while_completing(monkeypatch, point % 3)
    assert case.applier.complete(case.change_set, "x") == case.change_set
    assert {path: data for path, (_, data) in tree(case.root).items()} == {
        "a": b"2",
        "b": b"3",
        "e": None,
        "e/c": b"1",
    }


def test_a_rename_of_case_alone_works_where_names_ignore_case(tmp_path, monkeypatch):
    case = Case(tmp_path, {"a.txt": "text"}, {"A.txt": "text"})
    real = applier.inspect

    def ignoring_case(path, **options):
        return real(next((p for p in case.root.iterdir() if str(p).lower() == path.lower()), path), **options)

    monkeypatch.setattr(applier, "inspect", ignoring_case)
    monkeypatch.setattr(applier, "is_spelt_so", lambda root, path: path in os.listdir(root))
    case.applier.apply(case.change_set, "x")
    assert tree(case.root) == case.after
    case.applier.apply(
        UndoPlanner(case.root, case.contents, case.applier).plan([(case.change_set, {})]).change_set, "y"
    )
    assert tree(case.root) == case.before


def test_an_apply_that_never_began_is_dropped_if_the_user_has_moved_on(tmp_path):
    case = Case(tmp_path, OLD, NEW)
    (case.root / "edit").write_text("mine")
    mine = tree(case.root)
    assert not case.applier.complete(case.change_set, "x")
    assert tree(case.root) == mine


@pytest.mark.parametrize(
    "meddle",
    [
        lambda root: (root / "edit").write_text("mine"),
        lambda root: (root / "edit").chmod(0o600),
        lambda root: (root / "edit").unlink(),
        lambda root: (root / "gone/mine").touch(),
        lambda root: (root / "new").touch(),
        lambda root: ((root / "gone").rename(root / "moved"), (root / "gone").symlink_to("moved")),
    ],
)
def test_whatever_the_user_changed_meanwhile_nothing_is_written(tmp_path, meddle):
    case = Case(tmp_path, OLD, NEW)
    meddle(case.root)
    mine = tree(case.root)
    with pytest.raises(ConflictError):
        case.applier.apply(case.change_set, "x")
    assert tree(case.root) == mine


def test_damaged_stored_contents_are_never_written(tmp_path):
    case = Case(tmp_path, {"a": "old"}, {"a": "new"})
    case.contents.path(case.change_set.deltas[0].after.digest).write_text("bad")
    with pytest.raises(OSError, match="damaged"):
        case.applier.apply(case.change_set, "x")
    assert tree(case.root) == case.before


@pytest.mark.skipif(sys.platform != "linux", reason="extended attributes")
def test_a_replaced_file_keeps_its_extended_attributes(tmp_path):
    case = Case(tmp_path, {"a": "old"}, {"a": "new"})
    os.setxattr(case.root / "a", "user.tag", b"red")
    case.applier.apply(case.change_set, "x")
    assert os.getxattr(case.root / "a", "user.tag") == b"red"
