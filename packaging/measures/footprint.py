"""Memory after a long task, and the CPU that an idle window uses."""

import asyncio
import statistics
import sys
from pathlib import Path

import psutil

from measures.process_rig import PEER, PUPPET, Site, line_from, site
from measures.rig import report, verdict

STEPS = 200
IDLE_SECONDS = 15

_BLINKING = """
from PySide6.QtWidgets import QApplication, QPlainTextEdit

application, box = QApplication([]), QPlainTextEdit()
box.show()
print(flush=True)
application.exec()
"""


async def work(here: Site) -> float:
    """The mean step. A median would leave out the drawing, which falls on only some of them."""
    await here.model.ready()
    return statistics.mean([await here.model.step("bash", command=f"echo {n}") for n in range(STEPS)])


def megabytes(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6


async def idle_share(process: psutil.Process) -> float:
    """Of one core."""
    await asyncio.sleep(2)
    before = sum(process.cpu_times()[:2])
    await asyncio.sleep(IDLE_SECONDS)
    return (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS


async def measure(base: Path) -> None:
    async with site(base) as here:
        async with here.process(PUPPET) as window, here.process([sys.executable, "-c", _BLINKING]) as box:
            await asyncio.gather(line_from(window), line_from(box))
            assert window.stdin
            window.stdin.write(b"Benchmark\n")
            step = await work(here)
            here.model.answer({"content": "Done."})
            idle, bare = await asyncio.gather(*(idle_share(psutil.Process(p.pid)) for p in (window, box)))
            own = megabytes(psutil.Process(window.pid))
        print(f"An idle window: {idle:.2%} of a core. A bare text box, whose cursor blinks too: {bare:.2%}.")
        print(f"After {STEPS} steps of {step * 1000:.1f} ms, with the window open: {own:.0f} MB.")
        if not PEER:
            print("To compare with mini-swe-agent, set SAYSO_BENCH_PEER to its `mini` command.")
            return
        async with here.process(*here.peer()) as peer:
            assert peer.stdout
            draining = asyncio.create_task(peer.stdout.read())
            their_step, theirs = await work(here), megabytes(psutil.Process(peer.pid))
            draining.cancel()
            await asyncio.wait([draining])
        report("A step in the window", step, "mini-swe-agent's, which has no sandbox", their_step, goal=1.5)
        print(f"Memory: {own / theirs:.2f}x mini-swe-agent. Goal 0.7x: {verdict(own / theirs, 0.7)}.")
