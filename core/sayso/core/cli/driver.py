"""Connecting a task to standard input and output until it finishes, or waits for input that cannot come."""

import asyncio
import logging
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
from sayso.core.errors import SaysoError, worded
from sayso.core.language import tr
from sayso.core.limits import LONGEST_LINE, check_command

WAITING = 3

_log = logging.getLogger(__name__)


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
        except OSError:  # the reader has gone, or the disk is full
            task.send(c.Stop())
        finally:
            started.set()
            if isinstance(event, e.TaskFinished):
                outcome = event.outcome
                finished.set()

    def take(line: bytes) -> None:
        try:
            if len(line) > LONGEST_LINE:
                raise SaysoError(tr("A line can hold {most:,} bytes.").format(most=LONGEST_LINE))
            if not finished.is_set() and (command := dialect.read(line)):
                task.send(command)
        except Exception as error:
            hear(e.CommandRefused(reason=worded(error, _log)))

    async def starve() -> None:
        await started.wait()
        read_lines(take, input_closed.set)
        await input_closed.wait()
        await task.starved()

    try:
        check_command(first)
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
    """On a thread that nothing waits for, with a file of its own, since the input may never end.

    A line past the limit is passed on at once, cut to one byte more than that.
    """
    loop = asyncio.get_running_loop()

    def read() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError), os.fdopen(descriptor, "rb", closefd=False) as stream:
                while line := stream.readline(LONGEST_LINE + 1):
                    loop.call_soon_threadsafe(on_line, line)
                    while line and not line.endswith(b"\n"):
                        line = stream.readline(LONGEST_LINE)
            loop.call_soon_threadsafe(on_end)

    threading.Thread(target=read, daemon=True).start()


def _stop_on_signals(task: Task) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.send, c.Stop()))
        else:
            loop.add_signal_handler(number, task.send, c.Stop())
