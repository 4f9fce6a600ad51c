from pathlib import Path

import pytest

from sayso.core.approval.protection import protected_paths


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("ledger/**", "Ledger/a.csv"),
        ("./ledger", "ledger/a.csv"),
        ("ledger\\a.csv", "ledger/a.csv"),
        ("/ledger", "ledger/a.csv"),
        ("q[12].csv", "q1.csv"),
        ("Caf\u00e9", "Cafe\u0301/a.csv"),
        ("Cafe\u0301", "Caf\u00e9/a.csv"),
        ("[2024] books/**", "[2024] books/a.csv"),
        ("[2024-01] books", "[2024-01] books/a.csv"),
        (r"\[2024\] books", "[2024] books/a.csv"),
        ("#notes", "#notes/a.txt"),
        ("!", "!/a.txt"),
        ("{root}/ledger/**", "ledger/a.csv"),
        ("{root}/ledger/*.csv", "ledger/a.csv"),
        ("{root}/[2024] books/", "[2024] books/a.csv"),
        ("~/work/ledger", "ledger/a.csv"),
        ("~/shortcut/ledger", "ledger/a.csv"),
    ],
)
def test_a_pattern_protects_what_it_names_and_no_more(tmp_path, monkeypatch, pattern, path):
    monkeypatch.setenv("HOME", str(tmp_path))
    (root := tmp_path / "work").mkdir()
    (tmp_path / "shortcut").symlink_to(root)
    assert protected_paths([path, "other/a.csv"], [pattern.format(root=root)], root) == [path]


@pytest.mark.parametrize(
    ("pattern", "protected"),
    [("/data/books", ["a"]), ("/data/books/2024/**", ["a"]), ("/data", []), ("/data/book", [])],
)
def test_a_workspace_inside_a_protected_folder_is_protected(pattern, protected):
    assert protected_paths(["a"], [pattern], Path("/data/books/2024")) == protected


def test_a_later_pattern_makes_an_exception(tmp_path):
    assert protected_paths(["a.csv", "b.csv"], ["*.csv", "!b.csv"], tmp_path) == ["a.csv"]
