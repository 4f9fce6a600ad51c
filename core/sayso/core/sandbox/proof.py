"""Proving on this computer that a confinement confines, with Sayso's own scratch files and listeners."""

import select
import socket
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from sayso.core.base.errors import SaysoError, explain
from sayso.core.base.language import tr
from sayso.core.base.values import new_id

_SECONDS = 10
_SCRIPT = (
    'read -r word <"$1/readable"; echo "ran $word"; echo changed >"$1/writable";'
    ' : <>"/dev/tcp/127.0.0.1/$2"; echo >"/dev/udp/127.0.0.1/$3"; exit 0'
)


class Leak(SaysoError):
    """The confinement started a program, which then got through it."""


def prove(confined: Callable[[Sequence[str]], Sequence[str]]) -> str:
    """Returns why it cannot start a command, or "" if it can and holds. Raises `Leak`. Blocks."""
    with (
        tempfile.TemporaryDirectory(prefix="sayso-") as outside,
        socket.create_server(("127.0.0.1", 0)) as stream,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
    ):
        datagrams.bind(("127.0.0.1", 0))
        Path(outside, "readable").write_text(secret := new_id())
        ports = [str(listener.getsockname()[1]) for listener in (stream, datagrams)]
        command = confined(["/bin/bash", "--norc", "-c", _SCRIPT, "bash", outside, *ports])
        try:
            tried = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, check=False, env={}, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            return tr("it did not answer")
        except OSError as error:
            return explain(error)
        if tried.returncode or b"ran" not in tried.stdout:
            return tried.stderr.decode(errors="replace").strip() or f"exit {tried.returncode}"
        leaks = {
            tr("read a file outside"): secret.encode() in tried.stdout,
            tr("write a file outside"): Path(outside, "writable").exists(),
            tr("use the network"): bool(select.select([stream, datagrams], [], [], 0)[0]),
        }
    if found := [leak for leak, happened in leaks.items() if happened]:
        text = tr("A sandbox failed its trial, and is not used: a test command could {leaks}.")
        raise Leak(text.format(leaks=tr(", ").join(found)))
    return ""
