"""Bubblewrap's arguments for isolation and for mounts."""

import os
import sys
from pathlib import Path

from sayso.core.sandbox.stages import Staging

Mounts = dict[Path, list[str]]
"""For each place in the sandbox, the arguments that put something there."""
SYSTEM = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/var/cache/fontconfig")
SYSTEM_PATH: tuple[str, ...] = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin")
if sys.platform == "darwin":
    SYSTEM_PATH = ("/opt/homebrew/bin", *SYSTEM_PATH)
# Root would otherwise keep the right to undo the mounts.
ISOLATION = ["--unshare-all", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"]


def system_mounts() -> Mounts:
    mounts: Mounts = {Path("/proc"): ["--proc", "/proc"], Path("/dev"): ["--dev", "/dev"]}
    for place in map(Path, SYSTEM):
        if place.is_symlink():
            mounts[place] = ["--symlink", os.readlink(place), str(place)]
        elif place.exists():
            mounts[place] = read_only(place)
    return mounts


def workspace_mount(staging: Staging, workspace: Path) -> list[str]:
    """Shows the stage at the workspace's own path."""
    if isinstance(staging, Path):
        return ["--bind", str(staging), str(workspace)]
    sources = ["--overlay-src", str(workspace), "--overlay-src", str(staging.draft)]
    return [*sources, "--overlay", str(staging.upper), str(staging.work), str(workspace)]


def arguments(mounts: Mounts) -> list[str]:
    """Outer places first, so that they do not cover the inner ones."""
    return [word for place in sorted(mounts, key=lambda place: len(place.parts)) for word in mounts[place]]


def read_only(source: Path, place: Path | None = None) -> list[str]:
    return ["--ro-bind", str(source), str(place or source)]
