"""From a launch to a usable window, and to the first request."""

import json
import statistics
import sys
from pathlib import Path

from measures.process_rig import PEER, PUPPET, SAYSO, site
from measures.rig import report, verdict

STARTS = 9
_MAX_BYTES = 12_000
_EMPTY_WINDOW = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

class Window(QMainWindow):
    def paintEvent(self, event):
        QTimer.singleShot(0, lambda: print(flush=True))

application, window = QApplication([]), Window()
window.show()
application.exec()
"""
_LIBRARIES = """
import asyncio, gc, sqlite3, tomllib
gc.disable()
import pydantic, qasync

class Settings(pydantic.BaseModel):
    theme: str
"""


async def measure(base: Path) -> None:
    async with site(base) as here:
        rounds = [
            (
                await here.until_a_line(PUPPET),
                await here.until_a_line([sys.executable, "-c", _EMPTY_WINDOW]),
                await here.until_a_line([sys.executable, "-c", _LIBRARIES + _EMPTY_WINDOW]),
                await here.until_a_request([*SAYSO, "run", "Benchmark", "--json"]),
                await here.until_a_line([sys.executable, "-c", "import openai; print(flush=True)"]),
            )
            for _ in range(STARTS)
        ]
        window, empty, floor, run, sdk = map(statistics.median, zip(*rounds, strict=True))
        report("Launch to a usable window", window, "an empty QMainWindow", empty, goal=3.5)
        print(f"    The empty one, with only Sayso's libraries loaded: {floor / empty:.2f}x.")
        report("`sayso run` to its first request", run, "`import openai`", sdk, goal=1.5)
        size, tools = len(here.model.request), len(json.loads(here.model.request)["tools"])
        print(f"The first request: {size:,} bytes, {tools} tools. Goal 12 kB: {verdict(size, _MAX_BYTES)}.")
        if PEER:
            peer = statistics.median([await here.until_a_request(*here.peer()) for _ in range(3)])
            print(f"mini-swe-agent: {peer * 1000:.0f} ms to a request of {len(here.model.request):,} bytes.")
