"""Whole tasks where nothing confines code. They use no shell, so that they hold on every system."""

import os
import stat
import sys
import time

import pytest

from sayso.core.base.errors import SaysoError
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.tools import card_text
from sayso.core.workspace.conflicts import in_use
from sayso.core.workspace.disk import remove_file, rename_new
from support import until
from support.driving import editor, kinds, python, save, view

each_boundary = pytest.mark.parametrize("boundary", ["unconfined", "host"])
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="it concerns Windows")


@pytest.fixture
def ignoring_case(driver):
    if not os.path.exists(str(driver.folder).upper()):
        pytest.skip("this disk tells names apart by case")


def names(driver):
    return sorted(os.listdir(driver.folder))


async def test_code_asks_even_in_a_draft_and_can_be_tried_on_a_copy(driver):
    driver.write({"a.txt": "a"})
    code = python("import os; os.remove('a.txt'); print(open('n.txt').read())")
    await driver.start(save("n.txt", "drafted"), code, mode="draft", boundary="unconfined")
    card = await driver.card()
    assert (card.tool, card.changes, card.can_be_tried) == ("python_execute", None, True)
    assert "against mistakes, not against malice" in card_text.terms(card)
    driver.decide(c.Rehearse, card)
    tried = await driver.card()
    assert (kinds(tried), tried.output.strip(), names(driver)) == ({"a.txt": "delete"}, "drafted", ["a.txt"])
    driver.decide(c.Reject, tried)
    await driver.finish(approve=True)
    assert names(driver) == ["a.txt", "n.txt"]


async def test_on_the_host_a_draft_is_settled_before_code_runs(driver):
    await driver.start(
        save("n.txt", "1"),
        save("m.txt", "2"),
        python("print(open('n.txt').read())"),
        mode="draft",
        boundary="host",
    )
    review = await driver.card()
    assert (review.tool, names(driver)) == ("review", [])
    driver.approve(review)
    assert (await driver.card()).tool == "python_execute"
    with pytest.raises(SaysoError, match="rehearsed"):
        await driver.start(mode="rehearse", boundary="host")


async def test_the_real_path_is_refused_and_the_copys_path_is_warned_of(driver):
    leak = python("import json, os; json.dump(os.getcwd(), open('where.json', 'w'))")
    await driver.start(python(f"open({str(driver.folder / 'x')!r}, 'w')"), leak, boundary="unconfined")
    driver.approve(await driver.card())
    assert "Use relative paths" in driver.seen(e.CallFinished)[0].output
    assert [(each.kind, each.path) for each in (await driver.card()).warnings] == [
        ("mirror_path", "where.json")
    ]


async def test_a_folder_can_choose_its_boundary(driver):
    driver.settings(f"[folders.'{driver.folder}']\nboundary = 'host'")
    await driver.run()
    assert driver.task.state.boundary == "host"


@each_boundary
@pytest.mark.parametrize("edit", ["", "open('docs/readme.txt', 'a').write('!')"])
async def test_a_rename_of_case_alone_is_kept_and_undone(driver, boundary, edit):
    driver.write({"DOCS/README.TXT": "text"})
    renames = [("DOCS/README.TXT", "DOCS/t"), ("DOCS/t", "DOCS/readme.txt"), ("DOCS", "t"), ("t", "docs")]
    await driver.run(python(f"import os\nfor pair in {renames}: os.rename(*pair)\n{edit}"), boundary=boundary)
    assert sorted(driver.tree()) == ["docs", "docs/readme.txt"]
    assert await driver.undo() == {}
    assert (sorted(driver.tree()), driver.read("DOCS/README.TXT")) == (["DOCS", "DOCS/README.TXT"], "text")


@pytest.mark.parametrize("is_edited_by_the_user", [False, True])
async def test_a_respelt_file_that_was_then_edited_is_never_lost(driver, is_edited_by_the_user):
    driver.write({"README.TXT": "text"})
    await driver.run(editor("move", "README.TXT", new_path="readme.txt"), save("readme.txt", "edited"))
    assert names(driver) == ["readme.txt"]
    if is_edited_by_the_user:
        driver.write({"readme.txt": "mine"})
    await driver.undo()
    expected = ("readme.txt", "mine") if is_edited_by_the_user else ("README.TXT", "text")
    assert [(name, driver.read(name)) for name in names(driver)] == [expected]


@pytest.mark.usefixtures("ignoring_case")
@pytest.mark.parametrize(
    ("reply", "warning", "path"),
    [
        (view(".SSH/config"), "secret", ".ssh/config"),
        (save(".GIT/Hooks/c", "x"), "guarded", ".git/hooks/c"),
        pytest.param(view(".env "), "secret", ".env", marks=on_windows),
        pytest.param(save(".git./hooks/c", "x"), "guarded", ".git/hooks/c", marks=on_windows),
    ],
)
async def test_a_name_is_judged_as_the_disk_spells_it(driver, reply, warning, path):
    driver.write({".ssh/config": "key", ".env": "key", ".git/hooks/a": ""})
    await driver.start(reply)
    assert [(each.kind, each.path) for each in (await driver.card()).warnings] == [(warning, path)]


@each_boundary
async def test_scripts_and_read_only_files_come_and_go(driver, boundary):
    driver.write({"object": "kept"})
    (driver.folder / "object").chmod(stat.S_IREAD)
    await driver.run(
        save("run.bat", "1"), save("run.bat", "2"), editor("delete", "object"), boundary=boundary
    )
    assert (driver.statuses(), names(driver)) == (["ok"] * 3, ["run.bat"])
    assert (await driver.undo(), names(driver)) == ({}, ["object"])


@each_boundary
async def test_a_rewrite_that_keeps_size_and_time_is_seen(driver, boundary):
    driver.write({"a.txt": "old"})
    code = "import os; time = os.stat('a.txt').st_mtime_ns; open('a.txt', 'w').write('new')"
    code += "; os.utime('a.txt', ns=(time, time))"
    await driver.run(python(code), boundary=boundary)
    assert driver.read("a.txt") == "new"
    await driver.undo()
    assert driver.read("a.txt") == "old"


@on_windows
async def test_a_file_that_is_open_elsewhere_gets_a_retry(driver):
    driver.write({"a.txt": "old"})
    await driver.start(save("a.txt", "new"))
    with open(driver.folder / "a.txt"):  # noqa: ASYNC230
        driver.approve(await driver.card())
        card = await driver.card()
    assert [each.passing for each in card.warnings] == [True]
    driver.approve(card)
    await driver.finish()
    assert driver.read("a.txt") == "new"


@on_windows
def test_a_reader_that_soon_lets_go_is_waited_for(tmp_path, monkeypatch):
    (file := tmp_path / "a.txt").write_text("old")
    monkeypatch.setattr(time, "sleep", lambda _: reader.close())
    with file.open() as reader:
        assert in_use(tmp_path, ["a.txt"]) == set()
    with file.open() as reader:
        rename_new(str(file), str(moved := tmp_path / "b.txt"))
    with moved.open() as reader:
        remove_file(moved)
    assert not any(tmp_path.iterdir())


@on_windows
async def test_names_that_windows_cannot_have_are_refused_in_words(driver):
    await driver.run(save("nul", "x"), save("docs/a:b", "x"), save("aux.txt", "x"))
    assert [("Windows" in each.output, each.status) for each in driver.seen(e.CallFinished)] == [
        (True, "error")
    ] * 3


@on_windows
@each_boundary
async def test_a_process_that_hides_is_ended_with_its_job(driver, boundary):
    import psutil

    code = """import os, subprocess, sys
bare = {'SystemRoot': os.environ['SystemRoot']}
print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'], env=bare).pid)"""
    await driver.run(python(code), boundary=boundary)
    pid = int(driver.seen(e.CallFinished)[0].output.split()[0])
    await until(lambda: not psutil.pid_exists(pid))
