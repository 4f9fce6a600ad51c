"""What a step costs late in a long task."""

import statistics
from pathlib import Path

from measures.rig import report, running_task

EARLY, LATE, SPREAD = 20, 200, 10


async def measure(base: Path) -> None:
    """Two tasks take their measured steps in turn, so that a busy moment weighs on both alike."""
    async with running_task(base / "young") as young, running_task(base / "old") as old:
        for task, steps in ((young, EARLY - SPREAD), (old, LATE - SPREAD)):
            for n in range(steps):
                await task.step("bash", command=_command(n))
        rounds = [
            [await task.step("bash", command=_command(LATE + n)) for task in (young, old)]
            for n in range(2 * SPREAD)
        ]
    early, late = map(statistics.median, zip(*rounds, strict=True))
    report(f"Step {LATE}", late, f"step {EARLY}", early, goal=1.3)


def _command(n: int) -> str:
    """It prints about a kilobyte."""
    return f"printf 'Line %d of the output of step {n}.\\n' {{1..30}}"
