"""A step in a large folder, on the boundaries that must look at every file."""

import os
import statistics
import time
from pathlib import Path

from measures.rig import report, running_task
from measures.shell import MANY_FILES
from sayso.core.base.settings import BoundaryName

_BOUNDARIES: tuple[BoundaryName, ...] = ("mirror", "unconfined", "host")
_ROUNDS = 9


async def measure(base: Path) -> None:
    for boundary in _BOUNDARIES:
        async with running_task(base / boundary, MANY_FILES, boundary) as task:
            first = await task.step("bash", command="echo first")
            rounds = [
                (await task.step("bash", command=f"echo {n} > {n}.txt"), _scan(base / boundary / "work"))
                for n in range(_ROUNDS)
            ]
        step, scan = map(statistics.median, zip(*rounds, strict=True))
        name = f"Adding a file among {MANY_FILES:,} on {boundary}"
        report(name, step, "one scan of their metadata", scan, goal=1.5)
        print(f"    The task's first call: {first:.1f} s.")


def _scan(folder: Path) -> float:
    """As a Python program would usually do it."""
    began = time.perf_counter()
    paths = (os.path.join(top, name) for top, folders, files in os.walk(folder) for name in folders + files)
    found = {path: os.lstat(path) for path in paths}
    assert len(found) >= MANY_FILES
    return time.perf_counter() - began
