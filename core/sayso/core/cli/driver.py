"""Connecting a task to standard input and output until it finishes, or waits for input that cannot come."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.agent.stopping import unless
from sayso.core.agent.task import Task
from sayso.core.errors import SaysoError

WAITING = 3


class Dialect(Protocol):
    def show(self, event: e.Event) -> None: ...

    def read(self, line: bytes) -> c.Command | None:
        """Raises `SaysoError` for a line that means nothing."""
        ...


async def drive(task: Task, first: c.Command, dialect: Dialect) -> int:
    """Closes the task, and returns the exit status."""
    started, finished, input_closed = asyncio.Event(), asyncio.Event(), asyncio.Event()
    outcome: e.Outcome | None = None

    def hear(event: e.Event) -> None:
        nonlocal outcome
        if finished.is_set():
            return
        try:
            dialect.show(event)
        except BrokenPipeError:
            task.send(c.Stop())
        started.set()
        if isinstance(event, e.TaskFinished):
            outcome = event.outcome
            finished.set()

    def take(line: bytes) -> None:
        try:
            if not finished.is_set() and (command := dialect.read(line)):
                task.send(command)
        except SaysoError as refusal:
            hear(e.CommandRefused(reason=str(refusal)))

    async def starve() -> None:
        await started.wait()
        read_lines(take, input_closed.set)
        await input_closed.wait()
        await task.starved()

    try:
        await task.prepare()
        task.listen(hear)
        task.send(first)
        _stop_on_signals(task)
        await unless(starve(), finished.wait())
        status = 0 if outcome == "success" else 1 if outcome else WAITING
    finally:
        await task.close()
    return status


def read_lines(on_line: Callable[[bytes], None], on_end: Callable[[], None], descriptor: int = 0) -> None:
    """On a thread that nothing waits for, with a file of its own, since the input may never end."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError), os.fdopen(descriptor, "rb", closefd=False) as stream:
                for line in stream:
                    loop.call_soon_threadsafe(on_line, line)
            loop.call_soon_threadsafe(on_end)

    threading.Thread(target=read, daemon=True).start()


def _stop_on_signals(task: Task) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.send, c.Stop()))
        else:
            loop.add_signal_handler(number, task.send, c.Stop())
