"""The user's timer that calls `sayso schedule run-due` while no window is open. This blocks."""

import html
import json
import os
import platform
import plistlib
import subprocess
from contextlib import suppress
from pathlib import Path
from string import Template

import platformdirs

from sayso import resources
from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.process import NO_WINDOW
from sayso.core.base.subprocesses import own_command

MINUTES = 5
_NAME = "sayso-schedules"


def is_installed(home: Home) -> bool:
    return all(path.exists() for path in _files(home))


def install(home: Home) -> None:
    """Raises `SaysoError`, and leaves nothing behind, if the system refuses it."""
    try:
        for path, data in (files := _files(home)).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        _run(_commands(next(iter(files)))[0])
    except (SaysoError, OSError):
        remove(home)
        raise


def remove(home: Home) -> None:
    with suppress(SaysoError):
        _run(_commands(next(iter(_files(home))))[1])
    for path in _files(home):
        path.unlink(missing_ok=True)


def _files(home: Home) -> dict[Path, bytes]:
    command = [*own_command(), "schedule", "run-due"]
    variables = {"SAYSO_HOME": str(home.data)} if os.environ.get("SAYSO_HOME") else {}
    if platform.system() == "Windows":
        return {home.data / f"{_NAME}.xml": _windows_task(command)}
    variables["PATH"] = os.environ.get("PATH", os.defpath)
    if platform.system() == "Darwin":
        agent = {
            "Label": _NAME,
            "ProgramArguments": command,
            "EnvironmentVariables": variables,
            "StartInterval": MINUTES * 60,
            "RunAtLoad": True,
        }
        return {Path.home() / "Library/LaunchAgents" / f"{_NAME}.plist": plistlib.dumps(agent)}
    folder, title = (
        platformdirs.user_config_path() / "systemd/user",
        "[Unit]\nDescription=Sayso's schedules\n\n",
    )
    settings = " ".join(_quoted(f"{name}={value}") for name, value in variables.items())
    line = " ".join(_quoted(word.replace("$", "$$")) for word in command)
    units = {
        "timer": f"[Timer]\nOnCalendar=*:0/{MINUTES}\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n",
        "service": f"[Service]\nType=oneshot\nEnvironment={settings}\nExecStart={line}\n",
    }
    return {folder / f"{_NAME}.{kind}": os.fsencode(title + text) for kind, text in units.items()}


def _commands(file: Path) -> tuple[list[str], list[str]]:
    """Those that turn it on and off."""
    if platform.system() == "Windows":
        named = ["/F", "/TN", _NAME]
        return ["schtasks", "/Create", *named, "/XML", str(file)], ["schtasks", "/Delete", *named]
    if platform.system() == "Darwin":
        return ["launchctl", "load", "-w", str(file)], ["launchctl", "unload", "-w", str(file)]
    systemctl = ["systemctl", "--user"]
    return [*systemctl, "enable", "--now", file.name], [*systemctl, "disable", "--now", file.name]


def _windows_task(command: list[str]) -> bytes:
    """A task's defaults would keep it from running on battery."""
    return (
        Template(resources.read("windows/timer.xml"))
        .substitute(
            minutes=MINUTES,
            program=html.escape(command[0]),
            arguments=html.escape(subprocess.list2cmdline(command[1:])),
        )
        .encode("utf-16")
    )


def _quoted(word: str) -> str:
    return json.dumps(word, ensure_ascii=False).replace("%", "%%")


def _run(command: list[str]) -> None:
    try:
        done = subprocess.run(command, capture_output=True, timeout=30, check=False, creationflags=NO_WINDOW)
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] if done.returncode else None
    except (OSError, subprocess.TimeoutExpired):
        cause = tr("{program} could not be run.").format(program=command[0])
    if cause is not None:
        text = tr("No timer could be set. Have your own scheduler call `sayso schedule run-due`. {cause}")
        raise SaysoError(text.format(cause=cause))
