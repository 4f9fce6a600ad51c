"""Looking for outdated results among many tasks, while the window is open."""

import asyncio
import shutil
import time
from pathlib import Path

from measures.rig import report
from measures.stalls import FRAME, StallTimer
from measures.window_rig import call, calling, in_a_window, scripted_model, start_task, until
from sayso.core.schedules.inbox import Inbox
from sayso.core.task import commands as c
from sayso.desktop.views.window.main_window import MainWindow

TASKS, CHANGED, INPUTS = 1_000, 10, 5


async def measure(base: Path) -> None:
    script = [calling(call("bash", command="cat in/*.csv > all.csv")), "Done."]
    async with scripted_model(base, script):
        seconds, stall = await in_a_window(base, _look)
    print(f"Looking at {TASKS:,} tasks of {INPUTS} inputs each: {seconds * 1000:.0f} ms, in the background.")
    report("Longest stall meanwhile", stall, "a frame at 60 Hz", FRAME, goal=3)


async def _look(window: MainWindow) -> tuple[float, float]:
    """One task is really run. The others are copies of it, each with a folder of its own."""
    app_state, timer = window.app_state, StallTimer()
    services, work = app_state.services, app_state.services.home.data.with_name("work")
    (work / "in").mkdir()
    for n in range(INPUTS):
        (work / f"in/{n}.csv").write_text(f"{n},1\n" * 100)
    task = (await start_task(window, "draft")).task
    task.send(c.Approve(request_id=(await until(lambda: task.request)).request_id))
    await until(lambda: task.state.finished)
    record = await services.log.task(task.task_id)
    for n in range(TASKS - 1):
        shutil.copytree(work, folder := work.with_name(f"work{n}"))
        shutil.copytree(services.home.task(record.task_id), services.home.task(str(n)), ignore=_not_lineage)
        setup = record.setup.model_copy(update={"workspace": str(folder)})
        await services.log.add(record.model_copy(update={"task_id": str(n), "setup": setup}))
        if n < CHANGED:
            (folder / "in/0.csv").write_text("changed\n")
    await asyncio.sleep(1)
    async with timer.during("looking"):
        began = time.perf_counter()
        items = await Inbox(services).items()
        seconds = time.perf_counter() - began
    assert len(items) == CHANGED
    return seconds, timer.stalls["looking"]


def _not_lineage(_: str, names: list[str]) -> list[str]:
    return [name for name in names if name != "lineage.json"]
