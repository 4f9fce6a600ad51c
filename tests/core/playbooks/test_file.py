from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.playbooks import repository
from sayso.core.playbooks.binding import attachments, bind
from sayso.core.playbooks.repository import checked, parse, render
from support import write

SAMPLE = Path(__file__).with_name("version-1.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_saved_by_notepad_is_the_same_playbook(tmp_path, encoding):
    write(tmp_path, {"a.toml": SAMPLE.replace("\n", "\r\n").encode(encoding)})
    assert repository.load(tmp_path / "a.toml") == parse(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version = 1", "version = 2\nnovelty = 1", "newer Sayso"),
        ("version = 1", "", "version: Field required"),
        ('title = "Sign it"', 'title = "Sign it', "line 46"),
        ('title = "Sign it"', 'titel = "Sign it"', r"steps\[2\].titel"),
        ('title = "Sign it"', 'title = "Comment"', "two steps are called “Comment”"),
        ('title = "Sign it"', 'title = "Sign it"\nmodel = "Sign."', "exactly one of"),
        ("packages = []", 'allow_commands = ["rm"]', "allow_commands"),
        ("$PARAM_ARCHIVE", "$PARAM_ARCHIV", "PARAM_ARCHIV, but there is no such parameter"),
        ("parameters.least", 'parameters."A=B"', "a parameter's name"),
        ('"orders.csv"', '"../orders.csv"', "parameters.orders: a default must be inside"),
        ('"orders.csv"', '"~/orders.csv"', "a default must be inside"),
        ('"orders.csv"', r"'C:\orders.csv'", "a default must be inside"),
        ("default = 0", 'default = "many"', "parameters.least: write a number"),
        ("packages = []", "packages = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_broken_playbook_is_refused_with_its_line_or_key(old, new, cause):
    with pytest.raises(SaysoError, match=cause):
        parse(SAMPLE.replace(old, new, 1))


def test_broken_files_are_named_and_the_rest_are_listed():
    home = Home.locate()
    write(
        home.playbooks,
        {"a.toml": "=", "b.TOML": SAMPLE, "c.toml": b"\0\1", "d.toml/x": "", "e.toml": "#" * 2**20},
    )
    sound, broken = repository.listing(home)
    assert [path.name for path in sound] == ["b.TOML"]
    assert [file.path.name for file in broken] == ["a.toml", "c.toml", "d.toml", "e.toml"]
    assert repository.find(home, "monthly ORDERS 月报") == repository.find(home, "b")
    assert repository.load(repository.find(home, "b")) == parse(SAMPLE)
    with pytest.raises(SaysoError, match=r"a\.toml cannot be used.*line 1"):
        repository.load(repository.find(home, "a"))


def test_saving_is_private_and_replaces_nothing():
    home, playbook = Home.locate(), parse(SAMPLE.replace("Monthly orders", "../Orders"))
    path = repository.add(home, playbook, render(playbook))
    assert (path, path.stat().st_mode & 0o777) == (home.playbooks / "orders-月报.toml", 0o600)
    assert repository.free_name(home, playbook.name) == "../Orders 月报 (2)"
    with pytest.raises(SaysoError, match="already"):
        repository.add(home, playbook, "")


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("signed", " 2026/4/1 ", "2026-04-01"),
        ("signed", "２０２６年4月1日", "2026-04-01"),
        ("signed", "20260401", "2026-04-01"),
        ("least", "－１２.５", "-12.5"),
        ("least", "+010", "10"),
        ("orders", "-rf", "./-rf"),
        ("month", " as typed\n", " as typed\n"),
    ],
)
def test_values_are_put_in_one_form(name, typed, value):
    assert bind(parse(SAMPLE), {name: typed}).values[name] == value


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *(("signed", text) for text in ("01/02/2026", "2026-02-30", "")),
        *(("least", text) for text in ("1,234", "a[$(id)]", "nan")),
        *(("month", text) for text in ("\0", "\udc80", "x" * 10_001)),
        ("moth", "1"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_an_unfit_value_is_refused_by_name(name, typed):
    with pytest.raises(SaysoError, match=name):
        bind(parse(SAMPLE), {name: typed})


def test_only_a_path_that_the_user_chose_is_opened_to_the_run(tmp_path):
    write(tmp_path, {"work/.env": "KEY=1", "april.csv": ""})
    playbook, outside = parse(SAMPLE.replace('"orders.csv"', '".env"')), str(tmp_path / "april.csv")
    assert attachments(bind(playbook, {"orders": ".env"}), tmp_path / "work") == ()
    assert attachments(bind(playbook, {"orders": outside}), tmp_path / "work") == (outside,)
    with pytest.raises(SaysoError, match=r"orders: there is no file may\.csv"):
        attachments(bind(playbook, {"orders": "may.csv"}), tmp_path / "work")


_PIECES = st.sampled_from(
    ["'", "'''", '"', '"""', "\\", "\n", "\r\n", "\t", "\x7f", "\x1b", "{x}", "报", " ", "#"]
)
_TEXT = st.lists(_PIECES | st.characters(codec="utf-8", exclude_characters="\0"), max_size=12).map("".join)


@settings(max_examples=200)
@given(_TEXT, _TEXT, _TEXT)
def test_any_playbook_comes_back_from_its_file(before, after, default):
    text = f"{before}x{after}"
    steps = [{"title": text, "python": text, "check": {"table": text, "columns": [text], "contains": text}}]
    parameters = {"x": {"default": default, "description": text}}
    playbook = checked({"version": 1, "name": text, "task": text, "steps": steps, "parameters": parameters})
    assert parse(render(playbook)) == playbook


_VALUES = st.sampled_from(
    ["[]", "{}", "[[1]]", "{ a = 1 }", "-1", "nan", "1e999", "true", '""', "12:00:00", "9" * 5000]
)


@settings(max_examples=400)
@given(st.data())
def test_a_damaged_file_is_a_playbook_or_a_message(data):
    lines = SAMPLE.splitlines()
    for _ in range(data.draw(st.integers(1, 3))):
        line = lines[at := data.draw(st.integers(0, len(lines) - 1))]
        revalued = _VALUES.map((line.partition("=")[0] + "= ").__add__)
        lines[at] = data.draw(revalued | st.sampled_from(lines) | _TEXT.map(line[: len(line) // 2].__add__))
    try:
        run = bind(playbook := parse("\n".join(lines)), {})
    except SaysoError as refusal:
        outcome = str(refusal)
    else:
        outcome = parse(render(playbook)) == playbook and run.playbook.steps
    assert outcome
