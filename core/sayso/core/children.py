"""Starting a part of Sayso in a process of its own, from an installation or from a standalone build."""

import sys
from pathlib import Path
from typing import Any

from sayso.core.keys import keyless_environment
from sayso.core.sandbox.process import NO_WINDOW


def is_standalone() -> bool:
    """Then `sys.executable` is Sayso's own program, which runs no code but Sayso's."""
    return getattr(sys, "frozen", False)


def child_command(module: str, *arguments: str | Path) -> list[str]:
    """Runs one of Sayso's modules as `__main__`. A standalone build understands these same words."""
    # Without -P, Python would import from the current folder, which may be a workspace.
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def child_options() -> dict[str, Any]:
    """For `Popen` or asyncio: the child gets no key, no console, and no Ctrl+C that is meant for Sayso."""
    return {
        "env": keyless_environment(),
        "start_new_session": True,
        "creationflags": NO_WINDOW,
    }
