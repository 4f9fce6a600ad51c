"""`sayso desktop-entry`: Sayso in the applications menu, the Start menu or the Applications folder."""

import asyncio
import os
import platform
import plistlib
import re
import shlex
import shutil
import subprocess
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from sayso import resources
from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.base.subprocesses import own_command
from sayso.core.base.visible import visible
from sayso.core.services import Services
from sayso.core.workspace.stat_cache import remove_tree

_ENTRY = "applications/sayso.desktop"
_THEME = "icons/hicolor"
_ICON = f"{_THEME}/scalable/apps/sayso.svg"
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_SECONDS = 20
_MAKE_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:SAYSO_LINK);"
    " $link.TargetPath = $env:SAYSO_PROGRAM; $link.Arguments = $env:SAYSO_ARGUMENTS; $link.Save()"
)


async def desktop_entry(_: Services, options: Namespace) -> int:
    add, places = _for_this_system()
    if options.remove:
        await asyncio.to_thread(_remove, places)
        print(tr("Sayso is no longer in the applications menu."))
    else:
        await asyncio.to_thread(add, places[0])
        print(visible(tr("Sayso is in the applications menu: {path}").format(path=places[0])))
    return 0


def _for_this_system() -> tuple[Callable[[Path], None], list[Path]]:
    """How to make the entry, and where it and its other files go."""
    if platform.system() == "Windows":
        programs = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs")
        return _add_shortcut, [programs / "Sayso.lnk"]
    if platform.system() == "Darwin":
        return _add_bundle, [Path.home() / "Applications/Sayso Launcher.app"]
    return _add_entry, [platformdirs.user_data_path() / name for name in (_ENTRY, _ICON)]


def _remove(places: list[Path]) -> None:
    for place in places:
        if place.is_dir():
            remove_tree(place)
        place.unlink(missing_ok=True)


def _add_shortcut(link: Path) -> None:
    program, *arguments = own_command()
    link.parent.mkdir(parents=True, exist_ok=True)
    values = {
        "SAYSO_LINK": str(link),
        "SAYSO_PROGRAM": program,
        "SAYSO_ARGUMENTS": subprocess.list2cmdline(arguments),
    }
    shell = shutil.which("pwsh") or "powershell"
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(
            [shell, "-NoProfile", "-NonInteractive", "-Command", _MAKE_SHORTCUT],
            env=os.environ | values,
            stdin=subprocess.DEVNULL,
            check=False,
            timeout=_SECONDS,
        )
    if not link.exists():
        raise SaysoError(tr("PowerShell made no shortcut. Start Sayso by typing `sayso`."))


def _add_bundle(bundle: Path) -> None:
    """Its name differs from a standalone build's, so that it never replaces one."""
    about = {"CFBundleName": "Sayso", "CFBundleExecutable": "sayso", "CFBundlePackageType": "APPL"}
    (script := bundle / "Contents/MacOS/sayso").parent.mkdir(parents=True, exist_ok=True)
    script.write_bytes(os.fsencode(f"#!/bin/sh\nexec {shlex.join(own_command())}\n"))
    script.chmod(0o755)
    (bundle / "Contents/Info.plist").write_bytes(plistlib.dumps(about))


def _add_entry(place: Path) -> None:
    command, data_folder = own_command(), place.parents[1]
    # With TryExec, menus hide the entry once its program has gone.
    values = {"TryExec": command[0], "Exec": " ".join(map(_quote_for_exec, command))}
    entry = resources.read("linux/sayso.desktop")
    for key, value in values.items():
        entry = entry.replace(f"\n{key}=sayso\n", f"\n{key}={value.translate(_ESCAPES)}\n")
    for name, text in {_ICON: resources.read("icons/sayso.svg"), _ENTRY: entry}.items():
        (data_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (data_folder / name).write_bytes(text.encode(errors="surrogateescape"))
    os.utime(data_folder / _THEME)  # or a cache of the theme's icons would still count as current


def _quote_for_exec(word: str) -> str:
    """Follows the quoting rules of a desktop entry's Exec key, which differ from a shell's."""
    if re.fullmatch(r"[\w./-]+", word):
        return word
    return '"{}"'.format(re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%"))
