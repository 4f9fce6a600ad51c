"""Starting a part of Sayso in a process of its own, from an installation or from a standalone build."""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from sayso.core.base import process_tree
from sayso.core.base.keys import keyless_environment
from sayso.core.base.process import NO_WINDOW
from sayso.core.base.stopping import uncancellable


def is_standalone() -> bool:
    """In a standalone build, `sys.executable` is Sayso's own program and cannot run other Python code."""
    return getattr(sys, "frozen", False)


def child_command(module: str, *arguments: str | Path) -> list[str]:
    """Runs one of Sayso's modules as `__main__`. A standalone build accepts the same arguments."""
    # Without -P, Python would import from the current folder, which may be a workspace.
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def own_command() -> list[str]:
    """Starts this installation of Sayso, for a menu or a timer. On Windows it opens no console."""
    program, *arguments = [sys.executable] if is_standalone() else child_command("sayso.desktop")
    quiet = Path(program).with_name(f"{Path(program).stem}w.exe")
    return [str(quiet) if quiet.exists() else program, *arguments]


def child_options() -> dict[str, Any]:
    """For `Popen` or asyncio: the child gets no key, no console, and no Ctrl+C that is meant for Sayso."""
    return {"env": keyless_environment(), "start_new_session": True, "creationflags": NO_WINDOW}


@contextmanager
def watchdog(mark: str, marker_files: list[Path]) -> Iterator[Callable[[int], object]]:
    """Kills the marked job if Sayso dies meanwhile, and touches `marker_files` to record when.

    Yields a function to call with the job's process id.
    """
    with subprocess.Popen(
        child_command(process_tree.__name__, mark, *marker_files),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        **child_options(),
    ) as process:
        try:
            pipe = process.stdin
            assert pipe
            yield lambda pid: pipe.write(b"%d" % pid)
        finally:
            process.kill()


@asynccontextmanager
async def watched(mark: str, marker_files: list[Path]) -> AsyncIterator[Callable[[int], object]]:
    """A `watchdog` that is started and ended in a worker thread, for code on the window's."""
    stack = ExitStack()
    try:
        yield await uncancellable(asyncio.to_thread(stack.enter_context, watchdog(mark, marker_files)))
    finally:
        await uncancellable(asyncio.to_thread(stack.close))
