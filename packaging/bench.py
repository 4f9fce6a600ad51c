"""Speed figures, each as a ratio to a baseline measured in the same run, against a model with no latency."""

import asyncio
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.catalog import create_task
from sayso.core.home import Home
from sayso.core.models.model import Call, Fragment, Message, Reply, ToolSpec
from sayso.core.sandbox import walls
from sayso.core.services import Services
from sayso.core.settings import Profile
from sayso.core.store.log import Setup
from sayso.core.values import new_id, to_json

ROUNDS = 40
MANY_FILES = 50_000


class Stopwatch:
    """A model that makes one call when told to, and notes how long it is until it is asked again."""

    def __init__(self) -> None:
        self._calls: asyncio.Queue[Call] = asyncio.Queue()
        self._asked: asyncio.Queue[float] = asyncio.Queue()

    async def reply(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], on_fragment: Callable[[Fragment], None]
    ) -> Reply:
        self._asked.put_nowait(time.perf_counter())
        return Reply(calls=(await self._calls.get(),))

    async def ready(self) -> float:
        return await self._asked.get()

    async def step(self, tool: str, **arguments: object) -> float:
        """Seconds from the model's reply to the next request."""
        began = time.perf_counter()
        self._calls.put_nowait(Call(id=new_id(), tool=tool, arguments=to_json(arguments)))
        return await self.ready() - began


@asynccontextmanager
async def running_task(base: Path, files: int = 0) -> AsyncIterator[Stopwatch]:
    """A real task on the overlay, whose user approves each card as soon as it is in the log."""
    (workspace := base / "work").mkdir(parents=True)
    for number in range(files):
        (folder := workspace / str(number // 500)).mkdir(exist_ok=True)
        (folder / f"{number}.txt").write_text("x" * 1000)
    services, model = Services(Home(base / "home", base / "home")), Stopwatch()
    vars(services.models)["open"] = lambda _: asyncio.sleep(0, model)
    setup = Setup(workspace=str(workspace), boundary="overlay", profile=Profile(), max_calls=10 * ROUNDS)
    task = await create_task(services, "Benchmark", setup)

    def hear(event: e.Event) -> None:
        if isinstance(event, e.ApprovalRequested):
            task.send(c.Approve(request_id=event.request_id))
        elif isinstance(event, e.CallFinished) and event.status != "ok":
            raise SystemExit(event.output)

    task.listen(hear)
    task.send(c.Say(text="Benchmark"))
    await model.ready()
    try:
        yield model
    finally:
        await task.close()
        await services.close()


def bare_bubblewrap() -> float:
    command = [
        "bwrap",
        *walls.ISOLATION,
        *walls.arguments(walls.system_mounts()),
        "/bin/bash",
        "-c",
        "echo hi",
    ]
    began = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - began


async def shell_steps(base: Path) -> None:
    async with running_task(base / "empty") as empty, running_task(base / "full", MANY_FILES) as full:
        getattr(os, "sync", lambda: None)()  # unmounting an overlay flushes its disk, the files just made too
        rounds = []
        for _ in range(ROUNDS):  # in turn, so that a busy moment weighs on all three alike
            step, crowded = (
                await empty.step("bash", command="echo hi"),
                await full.step("bash", command="echo hi"),
            )
            await asyncio.sleep(0.01)  # let the last step's tidying end before the baseline starts
            rounds.append((step, crowded, bare_bubblewrap()))
    step, crowded, bare = map(statistics.median, zip(*rounds, strict=True))
    report("An approved echo", step, "a bare bubblewrap launch", bare, goal=3)
    report(f"The same with {MANY_FILES:,} files", crowded, "an empty folder", step, goal=1.3)


def report(name: str, seconds: float, baseline_name: str, baseline: float, *, goal: float) -> None:
    ratio = seconds / baseline
    print(
        f"{name}: {seconds * 1000:.1f} ms, {ratio:.2f}x {baseline_name} ({baseline * 1000:.1f} ms)."
        f" Goal {goal}x: {'met' if ratio <= goal else 'missed'}."
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(shell_steps(Path(folder).resolve()))


if __name__ == "__main__":
    main()
