"""Runs Sayso's Windows build under Wine, from this checkout. `dev.py test --windows` calls it.

    .venv/bin/python packaging/wine.py ARGS    run Windows' Python with these arguments

It needs micromamba, which fetches Windows' Python, PowerShell and ICU from conda-forge. Everything goes into
.wine in the checkout, and takes 2 GB.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".wine"
PINS = ROOT / "packaging" / "requirements.txt"
PYTHON, PREFIX = FOLDER / "python", FOLDER / "prefix"
PACKAGES = PYTHON / "Lib" / "site-packages"
SYSTEM = PREFIX / "drive_c" / "windows" / "system32"

_SERIES = "3.12"
_TIMEOUT_SECONDS = 1800
_DISABLED = ("mshtml", "winemenubuilder.exe", "winedbg.exe")
"""The first would offer a download, and the last would keep a crashed program waiting."""


def main(arguments: Sequence[str]) -> int:
    set_up()
    with _display() as display:
        # Windows' Python takes only pipes as its standard streams here.
        command = ["timeout", str(_TIMEOUT_SECONDS), "wine", str(PYTHON / "python.exe"), *arguments]
        environment, pipe = _environment() | {"DISPLAY": display}, subprocess.PIPE
        _run("wine", "cmd", "/c", "exit", env=environment)  # It starts the services, which outlive a program.
        with subprocess.Popen(
            command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
        ) as wine:
            assert wine.stdin
            assert wine.stdout
            wine.stdin.close()
            for line in wine.stdout:
                sys.stdout.buffer.write(line)
                sys.stdout.flush()
    return wine.returncode


def set_up() -> None:
    stamp, state = FOLDER / "ready", hashlib.sha256(PINS.read_bytes() + bytes(ROOT)).digest()
    if stamp.exists() and stamp.read_bytes() == state:
        return
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba. Install it, and try again.")
    print("Setting up Wine. This takes a few minutes.", file=sys.stderr)
    shutil.rmtree(FOLDER, ignore_errors=True)
    _from_conda(PYTHON, f"python={_SERIES}")
    _from_conda(FOLDER / "powershell", "powershell")
    _from_conda(FOLDER / "icu", "--no-deps", "icu")
    for twin in ("lib", "bin"):  # Wine could not tell lib from Lib.
        shutil.rmtree(PYTHON / twin, ignore_errors=True)
    (PYTHON / "DLLs" / "_wmi.pyd").unlink()  # It calls a function that Wine 8 lacks.
    _install_packages()
    for command in (["wineboot", "--init"], ["wine", "winecfg", "-v", "win10"]):
        _run(*command, env=_environment("mscoree"))  # Without .NET, which PowerShell later needs.
    _add_missing_libraries()
    for font in re.findall(r"^/.*\.(?:tt[cf]|otf)(?=:)", _run("fc-list", ":lang=zh-cn"), re.MULTILINE)[:1]:
        shutil.copy(font, SYSTEM.parent / "Fonts")
    stamp.write_bytes(state)


def _from_conda(folder: Path, *wanted: str) -> None:
    _run(
        "micromamba",
        "create",
        "--yes",
        "--prefix",
        folder,
        "--platform=win-64",
        "--channel=conda-forge",
        *wanted,
    )


def _install_packages() -> None:
    """Sayso itself is imported from the checkout."""
    target = ["--python-platform=windows", f"--python-version={_SERIES}", "--target", str(PACKAGES)]
    _run(sys.executable, "-m", "uv", "pip", "install", "--system-certs", "--no-deps", *target, "-r", PINS)
    (PYTHON / "Scripts").mkdir(exist_ok=True)
    for program in (PACKAGES / "bin").glob("uv*.exe"):
        program.rename(PYTHON / "Scripts" / program.name)
    sources = (_windows_path(ROOT / name) for name in ("core", "desktop", "resources"))
    (PACKAGES / "sayso.pth").write_text("\n".join(sources))
    for metadata in Path(sysconfig.get_path("purelib")).glob("sayso-*.dist-info"):  # The build needs it.
        shutil.copytree(metadata, PACKAGES / metadata.name)


def _add_missing_libraries() -> None:
    """Windows has three that Wine 8 lacks. Each stand-in only passes calls on, or does nothing."""
    icu = next((FOLDER / "icu" / "Library" / "bin").glob("icuuc[0-9]*.dll"))
    version = icu.stem.removeprefix("icuuc")
    for name in (icu.name, f"icudt{version}.dll"):
        shutil.copy(icu.with_name(name), SYSTEM)
    qt = PACKAGES / "PySide6"
    _link("bcryptprimitives", ["ProcessPrng = advapi32.SystemFunction036"])
    _link(
        "icuuc", (f"{name} = {icu.stem}.{name}_{version}" for name in _imports(qt / "Qt6Core.dll", "icuuc"))
    )
    _link("mscms", (f"{name} = nothing" for name in _imports(qt / "plugins/platforms/qwindows.dll", "mscms")))


def _imports(program: Path, library: str) -> list[str]:
    tables = _run("objdump", "--private-headers", program).split("DLL Name: ")
    table = next(each for each in tables if each.lower().startswith(f"{library}.dll")).split("\n\n")[0]
    return [line.split()[-1] for line in table.splitlines()[2:]]


def _link(library: str, exports: Iterable[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source, compiled, listing = (Path(scratch, name) for name in ("a.s", "a.o", "a.def"))
        source.write_text(".globl nothing\nnothing:\n  xorl %eax, %eax\n  ret\n")
        listing.write_text("\n".join([f"LIBRARY {library}.dll", "EXPORTS", *exports, ""]))
        _run("as", "-o", compiled, source)
        _run("objcopy", "--output-target=pe-x86-64", compiled)
        _run("ld", "-mi386pep", "--shared", "--entry=0", "-o", SYSTEM / f"{library}.dll", compiled, listing)


def _environment(*disabled: str) -> dict[str, str]:
    shell = (_windows_path(file.parent) for file in (FOLDER / "powershell").rglob("pwsh.exe"))
    return {name: value for name, value in os.environ.items() if name != "DISPLAY"} | {
        "WINEPREFIX": str(PREFIX),
        "WINEARCH": "win64",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": ";".join([*(f"{name}=d" for name in (*_DISABLED, *disabled)), "mscms=n"]),
        "WINEPATH": ";".join([*shell, _windows_path(PYTHON / "Library" / "bin")]),
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "WINEQT_QPA_PLATFORM": "windows",  # Wine passes on Qt's variables only under this prefix.
        "LANG": "C.UTF-8",
    }


@contextmanager
def _display() -> Iterator[str]:
    """The user's own, or else one that nobody sees."""
    if display := os.environ.get("DISPLAY"):
        yield display
        return
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24"], stdout=subprocess.PIPE
    ) as server:
        try:
            assert server.stdout
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def _windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _run(*command: str | Path, env: dict[str, str] | None = None) -> str:
    """The output goes to a file, since Wine's server would keep a pipe open."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        status = subprocess.call(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env, timeout=_TIMEOUT_SECONDS
        )
        output.seek(0)
        if status:
            sys.exit(f"{command[0]} failed:\n{output.read()}")
        return output.read()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
