"""The installed app in its own process, on a real X server, with real key presses."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from sayso.core.home import Home
from sayso.core.settings import SettingsFile, profile_edits
from support import PATIENCE
from support.driving import Workspace, bash

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


class Screen:
    def __init__(self, stack):
        self._stack = stack
        server = self._start(
            ["Xvfb", "-noreset", "-displayfd", "1", "-screen", "0", "1280x720x24"], stdout=subprocess.PIPE
        )
        self._environment = os.environ | {
            "DISPLAY": f":{int(server.stdout.readline())}",
            "QT_QPA_PLATFORM": "xcb",
        }

    def _start(self, command, **options):
        process = self._stack.enter_context(subprocess.Popen(command, **options))
        self._stack.callback(process.terminate)
        return process

    def launch(self, *arguments):
        app = self._start([sys.executable, "-m", "sayso.desktop", *arguments], env=self._environment)
        self.xdotool("search", "--sync", "--onlyvisible", "--name", "Sayso$", "windowfocus", "--sync")
        return app

    def xdotool(self, *words):
        subprocess.run(["xdotool", *words], env=self._environment, check=True, timeout=PATIENCE)

    def press_until(self, key, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            self.xdotool("key", key, "sleep", "0.2")


@pytest.fixture
def screen():
    with ExitStack() as stack:
        yield Screen(stack)


def test_a_card_outlives_a_killed_window_and_is_approved_by_its_chord(screen, model, tmp_path):
    work = Workspace(tmp_path / "work", model)
    SettingsFile(Home.locate().settings).change(profile_edits("default", work.profile))
    model.script.append(bash("echo x >> log"))
    app = screen.launch(str(work.folder))
    screen.xdotool("type", "Write the log")
    screen.press_until("Return", lambda: model.requests)
    listing = [sys.executable, "-m", "sayso.desktop", "tasks"]
    screen.press_until("Return", lambda: b"waiting" in subprocess.check_output(listing))
    app.kill()
    app.wait()
    assert work.tree() == {}

    app = screen.launch()
    screen.press_until("ctrl+shift+y", lambda: len(model.requests) == 2)
    app.terminate()
    assert (app.wait(PATIENCE), work.read("log")) == (0, "x\n")
    assert "Write the log" in model.heard(0)
    assert not Home.locate().faults.exists()
