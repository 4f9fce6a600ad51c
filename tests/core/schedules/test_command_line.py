"""`sayso schedule`, and the timer that calls it."""

import json
import os
import plistlib
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.schedules import timer

BOOK = """version = 1
name = "Count"
task = "Count {source}."
parameters.source.type = "file"
steps = [{ title = "Count", shell = 'wc -l < "$PARAM_SOURCE" > count.txt' }]
"""


def sayso(*arguments):
    command = [sys.executable, "-m", "sayso.desktop", "schedule", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.slow
def test_a_schedule_is_added_run_listed_and_removed(tmp_path):
    (book := tmp_path / "count.toml").write_text(BOOK)
    (folder := tmp_path / "work").mkdir()
    refused = sayso("add", book, "--workspace", folder, "--cron", "0 7 * * *")
    assert (refused.returncode, "source needs a value" in refused.stderr) == (2, True)
    added = sayso("add", book, "--workspace", folder, "--on-file", "source=*.csv", "--settle", 0, "--apply")
    assert "with no model" in added.stdout
    (folder / "a.csv").write_text("1\n2\n")
    assert sayso("run-due").returncode == 0
    listed = json.loads(sayso("list", "--json").stdout)
    assert (listed["last_run"]["state"], (folder / "count.txt").read_text().strip()) == ("done", "2")
    assert [sayso("remove", listed["id"]).returncode for _ in range(2)] == [0, 2]


@pytest.fixture
def system(monkeypatch, tmp_path):
    """Stand-ins for each system's own program, which note their arguments."""
    for name in ("systemctl", "launchctl", "schtasks"):
        (tmp_path / name).write_text(
            f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n[ ! -e {tmp_path}/refuse ]\n'
        )
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return lambda name: monkeypatch.setattr(timer.platform, "system", lambda: name)


@pytest.mark.parametrize("name", ["Linux", "Darwin", "Windows"])
def test_the_timer_is_installed_and_removed(system, tmp_path, name):
    system(name)
    timer.install(home := Home.locate())
    if name == "Linux":
        assert '"schedule" "run-due"' in next(tmp_path.rglob("*.service")).read_text()
    elif name == "Darwin":
        assert (
            plistlib.loads(next(tmp_path.rglob("*.plist")).read_bytes())["ProgramArguments"][-1] == "run-due"
        )
    else:
        assert (
            ElementTree.parse(next(home.data.glob("*.xml"))).findtext(".//{*}Arguments").endswith("run-due")
        )
    assert timer.is_installed(home)
    timer.remove(home)
    assert (timer.is_installed(home), len((tmp_path / "calls").read_text().splitlines())) == (False, 2)
    (tmp_path / "refuse").touch()
    with pytest.raises(SaysoError, match="your own scheduler"):
        timer.install(home)
    assert not timer.is_installed(home)
