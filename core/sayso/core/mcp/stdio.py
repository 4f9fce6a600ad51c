"""The transport for a server that runs as a subprocess.

The SDK's own transport buffers a line of any length, logs every invalid one, hides the exit status, and
leaves the program running if Sayso is killed.
"""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream, Process
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from sayso.core.base.errors import SaysoError
from sayso.core.base.keys import KEY_VARIABLE
from sayso.core.base.language import tr
from sayso.core.base.process import NO_WINDOW
from sayso.core.base.process_tree import MARK_VARIABLE, kill_process_tree
from sayso.core.base.subprocesses import watchdog
from sayso.core.base.values import new_id
from sayso.core.mcp.loop_thread import throttled
from sayso.core.mcp.message_filter import Streams, check_size, fix_surrogates
from sayso.core.mcp.server import Server

_GRACE_SECONDS = 1
_POLL_SECONDS = 0.2
_JSONRPC = b'"jsonrpc"'
_INHERITED = re.compile(
    r"(https?|all|no)_proxy|lang|lc_\w+|tz|te?mp(dir)?|ssl_cert_(file|dir)|node_extra_ca_certs"
    r"|(wayland_)?display|xauthority|xdg_\w+",
    re.IGNORECASE,
)
"""The variables passed on besides the SDK's defaults: those for the network, display and language."""


@asynccontextmanager
async def stdio(server: Server, folder: Path, on_output: Callable[[bytes], None]) -> AsyncIterator[Streams]:
    """Raises `SaysoError` if the program ends. `on_output` gets all it writes that is not a message."""
    mark = new_id()
    with watchdog(mark, []) as watch:
        with anyio.CancelScope(shield=True):
            process = await _spawn(server, folder, mark)
        received, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, unsent = anyio.create_memory_object_stream[SessionMessage]()
        try:
            watch(process.pid)
            async with received, incoming, outgoing, unsent, anyio.create_task_group() as group:
                group.start_soon(_read_stdout, process, received, on_output)
                group.start_soon(_write_stdin, process, unsent)
                group.start_soon(_read_stderr, process, on_output)
                group.start_soon(_raise_on_exit, process)
                yield incoming, outgoing
                group.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await _terminate(process, mark)


async def _spawn(server: Server, folder: Path, mark: str) -> Process:
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    environment = get_default_environment() | inherited | server.env | {MARK_VARIABLE: mark}
    environment.pop(KEY_VARIABLE, None)
    command, folder = _expand_home(server.command), folder / _expand_home(server.cwd)
    if not folder.is_dir():
        raise SaysoError(tr("Its folder {folder} does not exist.").format(folder=folder))
    program = shutil.which(
        str(folder / command) if os.path.dirname(command) else command, path=environment.get("PATH")
    )
    if program is None:
        text = (
            tr("There is no program called “{command}”. Put its arguments in “args”, one by one.")
            if " " in os.path.basename(command)
            else tr("There is no program called “{command}”. Install it, or give its full path.")
        )
        raise SaysoError(text.format(command=command))
    return await anyio.open_process(
        [program, *map(_expand_home, server.args)],
        cwd=folder,
        env=environment,
        start_new_session=True,
        creationflags=NO_WINDOW,
    )


def _expand_home(word: str) -> str:
    return os.path.expanduser(word) if re.match(r"~([/\\]|$)", word) else word


async def _read_stdout(
    process: Process,
    received: ObjectSendStream[SessionMessage | Exception],
    on_output: Callable[[bytes], None],
) -> None:
    assert process.stdout
    unfinished = bytearray()
    async for chunk in throttled(fix_surrogates(process.stdout)):
        unfinished += chunk
        check_size(len(unfinished))
        if b"\n" not in chunk:
            continue
        lines, end, unfinished = unfinished.rpartition(b"\n")
        for line in lines.split(b"\n") if _JSONRPC in lines else [lines]:
            if message := _parse_message(line):
                await received.send(message)
            elif line:
                on_output(bytes(line + end))
    await anyio.sleep(_GRACE_SECONDS)  # an exit status would say more
    raise SaysoError(tr("It closed its output."))


def _parse_message(line: bytearray) -> SessionMessage | None:
    if _JSONRPC in line:
        with suppress(ValueError):
            text = line[line.find(b"{") :].decode(errors="replace")  # a prompt may have come before it
            return SessionMessage(jsonrpc_message_adapter.validate_json(text, by_name=False))
    return None


async def _write_stdin(process: Process, unsent: ObjectReceiveStream[SessionMessage]) -> None:
    assert process.stdin
    async for each in unsent:
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):  # it is ending
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n"
            await process.stdin.send(line.encode())


async def _read_stderr(process: Process, on_output: Callable[[bytes], None]) -> None:
    assert process.stderr
    async for chunk in throttled(process.stderr):
        on_output(chunk)


async def _raise_on_exit(process: Process) -> None:
    await _wait_for_exit(process)
    await anyio.sleep(_POLL_SECONDS / 4)  # lets its last output be read
    raise SaysoError(tr("It ended with exit status {status}.").format(status=process.returncode))


async def _wait_for_exit(process: Process) -> None:
    """`wait` alone also waits for the pipes, which a child of the program may hold."""
    while process.returncode is None:
        with anyio.move_on_after(_POLL_SECONDS):
            await process.wait()


async def _terminate(process: Process, mark: str) -> None:
    assert process.stdin
    with anyio.move_on_after(_GRACE_SECONDS), suppress(OSError):
        await process.stdin.aclose()
        await _wait_for_exit(process)
    if process.returncode is None:
        with anyio.move_on_after(_GRACE_SECONDS), suppress(ProcessLookupError):
            process.terminate()  # Docker passes this on to its container, but not a kill
            await _wait_for_exit(process)
    await asyncio.to_thread(kill_process_tree, process.pid, mark)
    with anyio.move_on_after(_GRACE_SECONDS), suppress(OSError):
        await process.aclose()
