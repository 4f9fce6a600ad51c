import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.tools.memory.corrections import lesson
from sayso.core.tools.memory.memories import Memories, Memory
from support import write


@pytest.fixture
def store():
    return Memories(Home.locate())


@pytest.mark.parametrize("name", ["my work", "报表", "...", "two\nlines", "everywhere"])
def test_memories_are_private_text_files_that_name_their_folder(store, tmp_path, name):
    memories = [Memory("金额用万元。", tmp_path / name), Memory("# is our ticket sign", None)]
    for memory in memories * 2:
        store.add(memory)
    found, broken = store.read()
    assert (set(found), broken) == (set(memories), [])
    assert (store.place / "everywhere.md").read_text() == "- # is our ticket sign\n"
    assert {stat.S_IMODE(file.stat().st_mode) for file in store.place.glob("*.md")} == {0o600}
    for memory in memories:
        store.delete(memory)
    assert not list(store.place.glob("*.md"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_edited_by_hand_is_read_and_its_layout_is_kept(store, tmp_path, encoding):
    text = f"folder: {tmp_path}/\n\n## 报表格式\n* 金额一律使用万元作为单位\nNo bullet.\n---\n-5% is a loss"
    write(store.place, {"mine.md": text.replace("\n", "\r\n").encode(encoding)})
    texts = ["金额一律使用万元作为单位", "No bullet.", "-5% is a loss"]
    assert store.read() == ([Memory(text, tmp_path) for text in texts], [])
    store.change(Memory("No bullet.", tmp_path), Memory("Changed.", tmp_path))
    store.add(Memory("New,\non two lines.", tmp_path))
    assert (store.place / "mine.md").read_text().splitlines()[2:] == [
        *(
            "## 报表格式",
            "* 金额一律使用万元作为单位",
            "- Changed.",
            "---",
            "-5% is a loss",
            "- New, on two lines.",
        )
    ]


def test_a_change_finds_its_line_after_the_file_was_edited_meanwhile(store, tmp_path):
    store.add(Memory("One.", None))
    write(store.place, {"everywhere.md": "- Zero.\n- One.\n- Two.\n"})
    store.delete(Memory("One.", None))
    store.change(Memory("One.", None), Memory("Three.", None))
    store.change(Memory("Zero.", None), Memory("Zero.", tmp_path))
    assert set(store.read()[0]) == {Memory("Two.", None), Memory("Three.", None), Memory("Zero.", tmp_path)}


def test_writers_at_the_same_moment_lose_nothing(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Memories(Home.locate()).add(Memory(f"Number {n}", None)), range(24)))
    assert len(store.read()[0]) == 24


def test_a_broken_file_is_named_and_never_overwritten(store, tmp_path):
    store.add(Memory("Kept.", tmp_path))
    write(store.place, {"everywhere.md": b"\0\1\2", "stray.md": "- For which folder?"})
    found, broken = store.read()
    assert found == [Memory("Kept.", tmp_path)]
    assert [each.cause for each in broken] == [
        *("it is not a text file", "its first line is not “Folder:” and a full path")
    ]
    with pytest.raises(SaysoError, match=r"everywhere\.md is in the way"):
        store.add(Memory("New.", None))
    assert (store.place / "everywhere.md").read_bytes() == b"\0\1\2"


def test_a_link_into_dotfiles_stays_a_link(store, tmp_path):
    store.create()
    write(tmp_path, {"mine.md": "- One.\n"})
    os.symlink(tmp_path / "mine.md", store.place / "everywhere.md")
    store.add(Memory("Two.", None))
    assert (tmp_path / "mine.md").read_text() == "- One.\n- Two.\n"


@pytest.mark.parametrize(("text", "cause"), [(" \n", "Write what"), ("x" * 1001, "at most 1,000")])
def test_what_cannot_be_a_memory_is_refused(store, text, cause):
    with pytest.raises(SaysoError, match=cause):
        store.add(Memory(text, None))


@pytest.mark.parametrize(
    ("proposed", "edited", "expected"),
    [
        ({"command": "pip list"}, {"command": "uv pip list"}, "Use “uv pip list” rather than “pip list”."),
        ({"code": "a()\nos.remove(x)\nb()"}, {"code": "a()\nb()"}, None),
        ({"content": "Hello\nCheers"}, {"content": "Hello"}, "Leave out “Cheers”."),
        ({"content": "Hello"}, {"content": "Hello\n\n张三 敬上"}, "Include “张三 敬上”."),
        (
            {"command": "str_replace", "path": "a", "old_str": "x", "new_str": "total 5 USD"},
            {"command": "str_replace", "path": "a", "old_str": "top\nx", "new_str": "top\ntotal 5 EUR"},
            "Use “total 5 EUR” rather than “total 5 USD”.",
        ),
        ({"content": "b", "mode": "a"}, {"content": "a\nb\nc"}, ""),
        ({"command": "ls"}, {"command": "ls"}, None),
    ],
)
def test_an_edit_is_put_into_words(proposed, edited, expected):
    card = e.ApprovalRequested(call_id="1", tool="any", arguments=proposed, boundary="host")
    assert lesson(card, c.Edit(request_id="1", arguments=edited)) == expected
