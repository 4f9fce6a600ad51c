"""Runs one process with no input, until it exits, times out or is stopped."""

import asyncio
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sayso.core.base.process_tree import kill_process_tree
from sayso.core.base.stopping import uncancellable

ExitReason = Literal["exited", "timed_out", "stopped", "out_of_disk"]

LEFT_PROCESSES_NOTE = (
    "Processes that were still running when the call finished have been ended. "
    "Use `wait`, or start a background command, for something that must go on."
)
if sys.platform == "win32":
    from sayso.core.base.windows import JobObject

    NO_WINDOW = subprocess.CREATE_NO_WINDOW
else:
    NO_WINDOW = 0

_DRAIN_SECONDS = 2
"""How long to wait for the output to close, in case a process that could not be ended holds it."""


@dataclass(frozen=True)
class Exit:
    ending: ExitReason
    code: int | None
    seconds: float
    left_processes: bool
    """Marked processes outlived the main one, and were killed."""


class _OutputProtocol(asyncio.SubprocessProtocol):
    """Takes one read for each turn of the loop, so that a flood of output starves nothing."""

    def __init__(self, on_output: Callable[[bytes], None]) -> None:
        self._on_output = on_output
        self.exited = asyncio.get_running_loop().create_future()
        self.drained = asyncio.get_running_loop().create_future()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._on_output(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set_result(None)

    def process_exited(self) -> None:
        self.exited.set_result(None)


async def run_process(
    command: Sequence[str],
    *,
    folder: Path,
    environment: Mapping[str, str],
    timeout: float | None,  # noqa: ASYNC109
    on_output: Callable[[bytes], None],
    stop: asyncio.Event,
    mark: str = "",
    on_start: Callable[[int], object] = id,
) -> Exit:
    """No process that it started is left when this returns or is cancelled.

    Without a `mark`, the process must end its own descendants when it exits normally.
    """
    if stop.is_set():
        return Exit("stopped", None, 0, left_processes=False)
    protocol, started = _OutputProtocol(on_output), time.monotonic()
    launch = asyncio.ensure_future(
        asyncio.get_running_loop().subprocess_exec(
            lambda: protocol,
            *command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=environment,
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
    )
    stopping: asyncio.Future[object] = asyncio.ensure_future(stop.wait())
    endings = ExitStack()
    try:
        transport, _ = await asyncio.shield(launch)
        if sys.platform == "win32":
            endings.callback(JobObject(transport.get_pid()).close)
        on_start(transport.get_pid())
        await asyncio.wait([protocol.exited, stopping], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        ending: ExitReason = (
            "exited" if protocol.exited.done() else "stopped" if stopping.done() else "timed_out"
        )
        seconds = time.monotonic() - started
    finally:
        stopping.cancel()
        found = await uncancellable(_clean_up(launch, protocol, mark, endings))
    if ending == "exited":
        return Exit(ending, transport.get_returncode(), seconds, left_processes=found)
    return Exit(ending, None, seconds, left_processes=False)


async def _clean_up(
    launch: Awaitable[tuple[asyncio.SubprocessTransport, _OutputProtocol]],
    protocol: _OutputProtocol,
    mark: str,
    endings: ExitStack,
) -> bool:
    transport, _ = await launch
    try:
        found = False
        with endings:
            if mark or not protocol.exited.done():
                found = await asyncio.to_thread(kill_process_tree, transport.get_pid(), mark)
        await asyncio.wait([protocol.exited, protocol.drained], timeout=_DRAIN_SECONDS)
        return found
    finally:
        transport.close()
