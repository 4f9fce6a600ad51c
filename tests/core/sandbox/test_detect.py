import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.home import Home
from sayso.core.sandbox import path_rules
from sayso.core.sandbox.detect import detect
from sayso.core.sandbox.programs import AgentPython

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


@pytest.fixture
def install_bubblewrap(tmp_path, monkeypatch):
    """Puts a script in front of the real one, to act as other versions and systems do."""
    real = shutil.which("bwrap")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def install(script):
        (tmp_path / "bwrap").write_text(f'#!/bin/sh\n{script}\nexec {real} "$@"\n')
        (tmp_path / "bwrap").chmod(0o755)

    return install


async def test_the_overlay_is_chosen_and_opening_copies_nothing(make_desk):
    desk = make_desk("auto")
    found = await detect(desk.workspace, desk.home)
    assert (found.best, found.advice, found.bubblewrap[0].isdigit()) == ("overlay", "", True)
    assert (await desk.open()).name == "overlay"
    assert not desk.folder.exists()
    assert not list(desk.home.data.glob("trial-*"))


async def test_without_bubblewrap_there_is_a_mirror(make_desk, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (await make_desk("auto").open()).name == "mirror"
    with pytest.raises(SaysoError, match="apt install bubblewrap"):
        await make_desk("copy").open()


async def test_an_old_bubblewrap_gets_a_copy(make_desk, install_bubblewrap):
    install_bubblewrap('case "$*" in --version) echo bubblewrap 0.9.0; exit;; *--overlay-src*) exit 1;; esac')
    desk = make_desk("auto")
    assert (await desk.shell("touch n")).kinds == {"n": "add"}
    assert desk.boundary.name == "copy"
    with pytest.raises(SaysoError, match=r"0\.9\.0 has no overlays.*0\.11"):
        await make_desk("overlay").open()


async def test_a_trial_is_repeated_unless_it_succeeded_and_nothing_has_changed(
    host, install_bubblewrap, tmp_path
):
    async def best():
        return (await detect(host.workspace, host.home)).best

    install_bubblewrap(f"echo >>{tmp_path}/launches; [ -e {tmp_path}/allowed ] || exit 1")
    assert await best() == "mirror"
    (tmp_path / "allowed").touch()
    assert await best() == "overlay"
    (tmp_path / "launches").unlink()
    assert await best() == "overlay"
    assert not (tmp_path / "launches").exists()
    install_bubblewrap("exit 1")
    assert await best() == "mirror"


async def test_apparmor_is_named_when_it_blocks_bubblewrap(host, install_bubblewrap):
    install_bubblewrap('[ "$1" = --version ] || { echo "bwrap: setting up uid map: denied" >&2; exit 1; }')
    found = await detect(host.workspace, host.home)
    assert found.best == "mirror"
    assert "AppArmor" in found.advice


async def test_a_sandbox_that_does_not_confine_is_refused(make_desk, install_bubblewrap, monkeypatch):
    install_bubblewrap('[ "$1" = --version ] || { while [ "$1" != /bin/bash ]; do shift; done; exec "$@"; }')
    desk = make_desk("auto")
    found = await detect(desk.workspace, desk.home)
    assert found.best == "mirror"
    assert "could read a file outside, write a file outside, use the network" in found.advice

    def with_the_network(reach, command):
        return path_rules.with_landlock(replace(reach, has_network=True), command)

    monkeypatch.setattr(path_rules, "native", lambda: with_the_network)
    assert (await desk.open()).name == "unconfined"
    with pytest.raises(SaysoError, match=r"failed its trial.* could use the network\."):
        await make_desk("mirror").open()


def test_a_mount_point_inside_the_workspace_gets_a_copy(host):
    program = f"""
import asyncio
from pathlib import PosixPath
from sayso.core.base.home import Home
from sayso.core.sandbox.detect import detect
found = asyncio.run(detect({host.workspace!r}, Home.locate()))
print(found.best, found.advice)
"""
    mounted = [
        "unshare",
        "-Urm",
        "sh",
        "-c",
        'mount -t tmpfs none "$0" && exec "$@"',
        host.workspace / "docs",
    ]
    said = subprocess.run([*mounted, sys.executable, "-c", program], capture_output=True, text=True)
    assert said.stdout.startswith(f"copy Another disk is mounted at {host.workspace / 'docs'}"), said.stderr


async def test_a_sandbox_that_stops_working_says_so(overlay, install_bubblewrap):
    install_bubblewrap("")
    await overlay.open()
    install_bubblewrap("echo 'bwrap: No permissions' >&2; exit 1")
    with pytest.raises(CallError, match=r"could not start.*No permissions"):
        await overlay.shell("true")


async def test_a_workspace_that_holds_saysos_data_is_refused(desk):
    desk.folder = desk.workspace / "data"
    with pytest.raises(SaysoError, match="Pick another folder"):
        await desk.open()


def test_the_agents_python_is_mended_when_its_interpreter_has_gone(tmp_path):
    python = AgentPython(Home(tmp_path, tmp_path))
    python.ensure()
    python.executable.unlink()
    python.executable.symlink_to(tmp_path / "gone")
    python.ensure()
    assert subprocess.run([python.executable, "-c", "exit(7)"]).returncode == 7
