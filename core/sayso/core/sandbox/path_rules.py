"""Confinements that need no mounts, and go by lists of paths: Landlock on Linux, and Seatbelt on macOS."""

import json
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sayso import resources
from sayso.core.base.subprocesses import child_command
from sayso.core.sandbox.bwrap_args import SYSTEM

if sys.platform == "linux":
    from sayso.core.sandbox import landlock

_LANDLOCK = "sayso.core.sandbox.landlock"
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
_LINUX = (*SYSTEM, "/proc", "/sys/devices/system/cpu", "/sys/fs/cgroup")
_MACOS = (
    "/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot",
    "/Library/Apple", "/Library/Developer", "/Library/Fonts", "/Library/Frameworks", "/opt/homebrew",
    "/Applications/Xcode.app", "/private/etc", "/private/var/select", "/private/var/db/timezone",
    "/private/var/db/dyld",
)  # fmt: skip


@dataclass(frozen=True)
class Reach:
    """What a job may touch besides the system's programs. All are real paths."""

    writable: Sequence[Path] = ()
    own: Sequence[Path] = ()
    """Readable even inside what is hidden."""
    granted: Sequence[Path] = ()
    hidden: Collection[Path] = ()
    """Not readable, even inside what is granted or the system's."""
    has_network: bool = False
    memory_bytes: int = 2**40


Confine = Callable[[Reach, Sequence[str]], list[str]]
"""Gives the command that runs another within a reach. Blocks."""


def native() -> Confine | None:
    """This system's, if it seems to have one. Only `prove` can tell if it holds."""
    if sys.platform == "linux":
        return with_landlock if landlock.version() >= landlock.MIN_VERSION else None
    return with_seatbelt if sys.platform == "darwin" else None


def with_landlock(reach: Reach, command: Sequence[str]) -> list[str]:
    """Landlock can only allow, so a folder that holds something hidden is allowed entry by entry."""
    above = {folder for path in reach.hidden for folder in path.parents}
    readable, listed = [*reach.own], []
    places = [*(Path(name).resolve() for name in _LINUX), *reach.granted]
    for place in places:
        if place in above:
            listed.append(place)
            with suppress(OSError):
                places += place.iterdir()
        elif place not in reach.hidden:
            readable.append(place)
    terms = {
        "listed": [*map(str, listed)],
        "readable": [*map(str, readable)],
        "writable": [*map(str, reach.writable), *_DEVICES],
        "network": reach.has_network,
        "memory": reach.memory_bytes,
    }
    return child_command(_LANDLOCK, json.dumps(terms), *command)


def with_seatbelt(reach: Reach, command: Sequence[str]) -> list[str]:
    """Later rules win. Paths are passed as parameters, so that none can be read as part of the profile."""
    rules = [
        ("allow file-read*", [*_MACOS, *reach.granted]),
        ("deny file-read-data", reach.hidden),
        ("allow file-read*", reach.own),
        ("allow file-read* file-write*", [*reach.writable, *_DEVICES, "/dev/fd"]),
    ]
    profile, parameters = [resources.read("macos/sandbox.sb")], list[str]()
    for rule, paths in rules:
        for path in paths:
            profile.append(f'({rule} (subpath (param "P{len(parameters)}")))')
            parameters.append(f"-DP{len(parameters)}={path}")
    if reach.has_network:
        profile.append(resources.read("macos/network.sb"))
    return ["/usr/bin/sandbox-exec", "-p", "\n".join(profile), *parameters, *command]
