"""Choosing a boundary for a workspace, by trying them, and saying what each can reach."""

import asyncio
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from typing import get_args

from sayso import resources
from sayso.core.base.errors import SaysoError, explain
from sayso.core.base.home import Home
from sayso.core.base.language import sentences, tr
from sayso.core.base.settings import BoundaryChoice, BoundaryName, Limits
from sayso.core.base.values import Value, new_id
from sayso.core.sandbox import bwrap_args, path_rules
from sayso.core.sandbox.boundary import Boundary, capabilities_of
from sayso.core.sandbox.bubblewrap import Bubblewrap
from sayso.core.sandbox.host import Host
from sayso.core.sandbox.kept_copies import MANIFEST, SNAPSHOT
from sayso.core.sandbox.loopback import Loopback
from sayso.core.sandbox.proof import Leak, prove
from sayso.core.sandbox.relocated import Relocated
from sayso.core.sandbox.stages import OverlayLayers
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.folder import require_folder
from sayso.core.workspace.stat_cache import remove_tree

if sys.platform == "linux":
    from sayso.core.sandbox.confined import Sandbox

_BEST_FIRST: tuple[BoundaryName, ...] = get_args(BoundaryName)
_APPARMOR_PROFILE = resources.FOLDER / "linux" / "sayso-bwrap"
_MOUNTS = Path("/proc/self/mountinfo")


class Detection(Value):
    best: BoundaryName
    bubblewrap: str = ""
    """Its version, if it is installed."""
    advice: str = ""
    """Why there is no better boundary, and how to get one."""


_overlay_worked: dict[tuple[Path, Home], tuple[object, Detection]] = {}
"""Successful probes, each with its conditions. Failures are not cached, so a repair counts at once."""


async def open_boundary(
    choice: BoundaryChoice, workspace: Path, *, folder: Path, home: Home, contents: Contents, limits: Limits
) -> Boundary:
    """`folder` is the task's own. Raises `SaysoError` if the boundary that was asked for cannot work."""
    if folder.is_relative_to(workspace):
        message = tr(
            "Sayso keeps its own data inside {folder}, so it cannot work there. Pick another folder."
        )
        raise SaysoError(message.format(folder=workspace))
    # What a crash left of a job on the host can be recovered only there.
    if choice == "host" or (
        choice == "auto" and await asyncio.to_thread((folder / SNAPSHOT / MANIFEST).exists)
    ):
        return Host(workspace, folder, home, contents)
    relocated = partial(
        Relocated, workspace=workspace, folder=folder, home=home, contents=contents, limits=limits
    )
    if choice == "unconfined":
        return relocated(None)
    found = (
        await asyncio.to_thread(_without_bubblewrap) if choice == "mirror" else await detect(workspace, home)
    )
    name = found.best if choice == "auto" else choice
    if _BEST_FIRST.index(name) < _BEST_FIRST.index(found.best):
        message = tr("The “{name}” boundary does not work here. {advice}")
        raise SaysoError(message.format(name=name, advice=found.advice))
    if sys.platform == "linux" and name in ("overlay", "copy"):
        bubblewrap = shutil.which("bwrap") or "bwrap"
        confine = partial(Bubblewrap, bubblewrap, workspace, home, limits)
        return Sandbox(
            name,
            confine,
            workspace,
            folder=folder,
            contents=contents,
            limits=limits,
            loopback=Loopback(bubblewrap),
        )
    return relocated(path_rules.native() if name == "mirror" else None)


async def detect(workspace: Path, home: Home) -> Detection:
    try:
        return await asyncio.to_thread(_detect, workspace, home)
    except OSError as error:
        await asyncio.to_thread(require_folder, workspace)
        raise SaysoError(explain(error)) from error


def describe_boundary(name: BoundaryName) -> str:
    capabilities = capabilities_of(name)
    if not capabilities.stages_writes:
        return tr(
            "Commands run with your full rights: they can reach all your files, the network and Sayso's own "
            "settings. Only changes inside this folder can be undone."
        )
    if not capabilities.confines:
        return tr(
            "Commands work on a copy of this folder, with your full rights: they can reach all your files,"
            " the network and Sayso's own settings. The copy guards against mistakes, not against malice."
        )
    text = tr(
        "Commands work on a private copy of this folder, and can read the system's programs. They cannot "
        "reach your other files, likely secrets or the network unless you allow it."
    )
    return sentences(text, gap_of(name))


def gap_of(name: BoundaryName) -> str:
    """What a sandbox does not prevent, or cannot be relied on for."""
    if name != "mirror":
        return ""
    if platform.system() == "Darwin":
        return tr("On macOS this sandbox is experimental.")
    return tr("This sandbox cannot keep code from changing the permissions and times of your other files.")


def _detect(workspace: Path, home: Home) -> Detection:
    try:
        return _with_bubblewrap(workspace, home) if sys.platform == "linux" else _without_bubblewrap()
    except Leak as leak:
        return _without_bubblewrap(str(leak))


def _without_bubblewrap(advice: str = "", version: str = "") -> Detection:
    try:
        confine = path_rules.native()
        fault = _fault_of(confine) if confine else tr("this system has none that Sayso can use")
    except Leak as leak:
        return Detection(best="unconfined", bubblewrap=version, advice=sentences(advice, str(leak)))
    if fault and not advice:
        advice = tr(
            "There is no sandbox ({fault}). To get one, run Sayso in WSL 2 or a Linux virtual machine."
        )
        advice = advice.format(fault=fault)
    return Detection(best="unconfined" if fault else "mirror", bubblewrap=version, advice=advice)


@cache
def _fault_of(confine: path_rules.Confine) -> str:
    """The kernel does not change while Sayso runs."""
    return prove(partial(confine, path_rules.Reach()))


def _with_bubblewrap(workspace: Path, home: Home) -> Detection:
    if not (bubblewrap := shutil.which("bwrap")):
        advice = tr(
            "Bubblewrap is not installed. Install the package “bubblewrap” (on Debian or Ubuntu: "
            "sudo apt install bubblewrap) to get the full sandbox."
        )
        return _without_bubblewrap(advice)
    # Should an overlay stop working for another reason, commands fail: none runs outside the sandbox.
    conditions = bubblewrap, os.stat(bubblewrap).st_ctime_ns, workspace.stat().st_ino, _MOUNTS.read_bytes()
    known = _overlay_worked.get((workspace, home))
    if known and known[0] == conditions:
        return known[1]
    output = subprocess.run([bubblewrap, "--version"], capture_output=True, check=False, env={}).stdout
    version = output.decode(errors="replace").strip().rpartition(" ")[2]
    if not (overlay_fault := _probe_overlay(bubblewrap, workspace, home)):
        found = Detection(best="overlay", bubblewrap=version)
        _overlay_worked[workspace, home] = conditions, found
        return found
    if fault := probe(bubblewrap, []):
        return _without_bubblewrap(_why_no_sandbox(fault), version)
    return Detection(
        best="copy", bubblewrap=version, advice=_why_no_overlay(overlay_fault, version, workspace)
    )


def _probe_overlay(bubblewrap: str, workspace: Path, home: Home) -> str:
    home.create()
    trial = home.data / f"trial-{new_id()}"
    try:
        (layer := trial / "draft").mkdir(parents=True)
        mounts = bwrap_args.workspace_mount(OverlayLayers.create(workspace, layer, trial), workspace)
        try:
            if sys.platform == "linux":
                os.setxattr(trial, "user.sayso", b"")  # without these an overlay mounts, and fails later
        except OSError as error:
            return explain(error)
        return probe(bubblewrap, mounts)
    finally:
        remove_tree(trial)


def probe(bubblewrap: str, mounts: list[str]) -> str:
    """As `prove` does, for bubblewrap with these mounts."""
    system = bwrap_args.arguments(bwrap_args.system_mounts())
    return prove(lambda command: [bubblewrap, *bwrap_args.ISOLATION, *system, *mounts, *command])


def _why_no_sandbox(fault: str) -> str:
    if "uid map" in fault or "RTM_NEWADDR" in fault:
        advice = tr(
            "AppArmor seems to block bubblewrap, as it does on Ubuntu 24.04 ({fault}). Sayso comes with a "
            "profile that lets every user of this computer run it. To load that: {command}"
        )
    else:
        advice = tr(
            "Bubblewrap cannot start ({fault}). It needs unprivileged user namespaces, which containers and "
            "some systems turn off. Ask an administrator to allow them."
        )
    place = f"/etc/apparmor.d/{_APPARMOR_PROFILE.name}"
    copy = f"sudo install -m 644 {shlex.quote(str(_APPARMOR_PROFILE))} {place}"
    return advice.format(fault=fault, command=f"{copy} && sudo apparmor_parser -r {place}")


def _why_no_overlay(fault: str, version: str, workspace: Path) -> str:
    import psutil

    if [int(number) for number in re.findall(r"\d+", version)] < [0, 11]:
        advice = tr("Bubblewrap {version} has no overlays, so the folder is copied. Install 0.11 or later.")
        return advice.format(version=version)
    for disk in psutil.disk_partitions(all=True):
        if workspace in Path(disk.mountpoint).parents:
            advice = tr(
                "Another disk is mounted at {path}, which an overlay cannot include, so the folder is "
                "copied. Unmount it, or pick a folder with no mount point inside."
            )
            return advice.format(path=disk.mountpoint)
    advice = tr(
        "An overlay cannot be made here ({fault}), so the folder is copied. It needs Linux 5.11 or later, "
        "with this folder and Sayso's data on local disks."
    )
    return advice.format(fault=fault)
