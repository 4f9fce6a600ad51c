"""A job in a copy at another path: what confines it, and what it costs."""

import asyncio
import os
import socket
import sys
from pathlib import Path

import pytest

from sayso.core.sandbox import mirror as mirroring
from sayso.core.sandbox import path_rules, snapshot
from sayso.core.sandbox.relocated import _PathsMappedBack
from sayso.core.workspace import stat_cache
from support import tree, until, write


@pytest.fixture
def mirror(make_desk):
    return make_desk("mirror")


async def test_the_real_folder_and_saysos_data_are_closed_even_inside_a_grant(mirror):
    write(mirror.root, {"beside/notes.txt": "beside\n", "beside/.env": "canary", "hidden.txt": "canary"})
    before, real = tree(mirror.workspace), f"'{mirror.workspace}'"
    code = (
        f"cd {mirror.root}; cat beside/notes.txt beside/.env {real}/a.txt; rm {real}/a.txt; echo x > beside/n"
    )
    granted = await mirror.shell(code, readable=(mirror.root,), keeps_state=False)
    assert granted.output.startswith("beside\n")
    assert granted.output.count("Permission denied") == 4
    assert "canary" not in (await mirror.shell(f"cat {mirror.root}/hidden.txt")).output
    assert tree(mirror.workspace) == before


@pytest.mark.parametrize("network", [False, True])
async def test_only_the_network_that_was_asked_for_is_there(mirror, tmp_path, monkeypatch, network):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(socket.AF_UNIX) as service:
        service.bind("s")
        service.listen()
        code = f"""
import os, socket
os.chdir({str(tmp_path)!r})
for attempt in (
    lambda: socket.create_connection({listener.getsockname()!r}),
    lambda: socket.socket(socket.AF_UNIX).connect("s"),
    lambda: socket.socketpair(type=socket.SOCK_DGRAM),
    socket.socketpair,
):
    try:
        print(bool(attempt() or 1))
    except PermissionError:
        print(False)
"""
        assert (await mirror.python(code, network=network)).output.split() == [
            str(network),
            "False",
            "False",
            "True",
        ]


async def test_a_secret_is_masked_until_it_is_granted(mirror):
    mirror.write({".env": "canary\n"})
    assert "Permission denied" in (await mirror.shell("cat .env")).output
    assert (await mirror.shell("cat .env", readable=(mirror.workspace / ".env",))).output == "canary\n"
    assert "Permission denied" in (await mirror.shell("cat .env")).output


async def test_no_process_slips_away(mirror):
    result = await mirror.shell("env -i setsid sh -c 'echo $$; exec sleep 600' & sleep .2")
    assert not stat_cache.stamp_of(f"/proc/{result.output.split()[0]}/cwd/.")


@pytest.mark.parametrize("name", ["mirror", "unconfined"])
async def test_output_and_variables_speak_of_the_real_folder(make_desk, name):
    desk = make_desk(name)
    code = "import os; print(os.getcwd(), open(os.environ['SOURCE']).read(), end='')"
    result = await desk.python(code, variables={"SOURCE": str(desk.workspace / "a.txt")})
    assert result.output.splitlines() == [f"{desk.workspace} a"]
    assert str(desk.workspace / "a.txt") in [each.path for each in result.opened]


def test_a_path_that_comes_in_pieces_is_mapped_back():
    text = os.fsencode(f"in {Path('/data/copy/work')}, not /data/co")
    for cut in range(len(text)):
        output = _PathsMappedBack(Path("/data/copy/work"), Path("/work"), (heard := bytearray()).extend)
        for piece in (text[:cut], text[cut:]):
            output.add(piece)
        output.end()
        assert heard == os.fsencode(f"in {Path('/work')}, not /data/co")


async def test_code_that_goes_round_an_unconfined_copy_is_noticed(make_desk):
    desk = make_desk("unconfined")
    desk.write({"script.py": f"open({str(desk.workspace / 'a.txt')!r}, 'w').write('x')"})
    result = await desk.python("exec(open('script.py').read())")
    assert (result.kinds, result.strayed) == ({}, ("a.txt",))


@pytest.mark.parametrize("name", ["unconfined", "host"])
async def test_reopening_copies_only_what_changed(make_desk, monkeypatch, name):
    desk, copied = make_desk(name), []
    await desk.land("open('new.txt', 'w').write('n')", language="python")
    desk.boundary.release()
    await desk.python("pass")
    await desk.boundary.close()
    desk.write({"a.txt": "changed\n"})
    for module in (mirroring, snapshot):
        clone = module.clone_file
        monkeypatch.setattr(
            module, "clone_file", lambda old, new, clone=clone: copied.append(old.name) or clone(old, new)
        )
    await desk.open()
    result = await desk.python(
        "print(open('a.txt').read() + open('docs/b.txt').read() + open('new.txt').read())"
    )
    assert (result.output.split(), result.kinds, copied) == (["changed", "b", "n"], {}, ["a.txt"])


async def test_a_discarded_change_does_not_survive_in_a_kept_copy(make_desk):
    desk = make_desk("unconfined")
    await desk.python("open('a.txt', 'w').write('discarded'); open('stray', 'w')")
    await desk.boundary.close()
    await desk.open()
    result = await desk.python("import os; print(open('a.txt').read(), *sorted(os.listdir()))")
    assert result.output.split() == ["a", "a.txt", "docs"]


async def test_only_the_last_tasks_keep_their_copies(make_desk):
    for desk in (desks := [make_desk("unconfined") for _ in range(5)]):
        await desk.python("pass")
        await desk.boundary.close()
    assert [(desk.folder / "mirror").exists() for desk in desks] == [False, False, True, True, True]


async def test_a_cloud_placeholder_is_left_alone(make_desk, monkeypatch):
    desk, stamp_from = make_desk("unconfined"), stat_cache.stamp_from
    desk.write({"cloud.csv": "in the cloud"})

    def flagged(path, status):
        return stamp_from(path, status)._replace(
            closed=str(path).endswith("cloud.csv") and "copy" not in str(path)
        )

    monkeypatch.setattr(stat_cache, "stamp_from", flagged)
    result = await desk.python("open('cloud.csv').read()")
    assert ("FileNotFoundError" in result.output, "cloud.csv" in result.notes[0]) == (True, True)
    assert (await desk.python("open('cloud.csv', 'w').write('x')")).kinds == {}


async def test_a_background_job_has_a_copy_of_its_own_and_misses_edits(make_desk):
    desk, stop = make_desk("unconfined"), asyncio.Event()
    code = "import time; open('log', 'w'); print('up'); time.sleep(600)"
    running = asyncio.ensure_future(desk.python(code, background=True, timeout=None, stop=stop))
    await until(lambda: b"up" in desk.heard)
    edit = await desk.python("open('a.txt', 'w').write('x')")
    assert (edit.kinds, await desk.boundary.refresh_background(edit.change_set)) == (
        {"a.txt": "modify"},
        ("a.txt",),
    )
    stop.set()
    assert (await running).ending == "stopped"


@pytest.mark.skipif(sys.platform == "win32", reason="it takes POSIX paths")
def test_seatbelts_profile_gets_paths_only_as_parameters():
    odd = Path('/Users/li/a") (allow default')
    command = path_rules.with_seatbelt(path_rules.Reach(writable=[odd], hidden=[Path("/real")]), ["true"])
    profile = "".join(line for line in command[2].splitlines() if not line.startswith(";"))
    assert profile.count("(") == profile.count(")")
    assert ("allow default" in profile, "network" in profile) == (False, False)
    assert profile.index("(deny file-read-data") < profile.index("file-write*")
    assert any(word.endswith(f"={odd}") for word in command)
