"""Sets up .venv from pinned versions, gets the system's missing packages, then does one of these.

run [ARGS]      start Sayso
test [ARGS]     run ruff, mypy, import-linter and pytest, which gets the arguments;
                --quick leaves out the slow tests, and mypy for other systems;
                --windows runs the portable tests on Windows' Python, under Wine
bench [ARGS]    run the benchmarks
eval ARGS       try a real model on everyday tasks; --help lists the arguments
build [ARGS]    make a standalone build in dist/ with PyInstaller, which gets the arguments
pin [ARGS]      rewrite the pins from pyproject.toml; --upgrade moves them to the newest versions

A Python of another version than .venv's gets a folder of its own, such as .venv-3.13.
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def venv_for(root: Path, series: str) -> Path:
    settings = root / ".venv" / "pyvenv.cfg"
    if settings.exists() and f"= {series}.".encode() not in settings.read_bytes():
        return root / f".venv-{series}"
    return settings.parent


ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "packaging" / "requirements.txt"
VENV = venv_for(ROOT, "{}.{}".format(*sys.version_info))
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = SCRIPTS / "python"

# Each of these maps a Debian package to the sign that it, or a substitute, is installed.
LIBRARIES = {
    "libdbus-1-3": "libdbus-1.so.3",
    "libegl1": "libEGL.so.1",
    "libfontconfig1": "libfontconfig.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libx11-xcb1": "libX11-xcb.so.1",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-image0": "libxcb-image.so.0",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-randr0": "libxcb-randr.so.0",
    "libxcb-render-util0": "libxcb-render-util.so.0",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxcb-sync1": "libxcb-sync.so.1",
    "libxcb-xfixes0": "libxcb-xfixes.so.0",
    "libxcb-xkb1": "libxcb-xkb.so.1",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}
FONTS = {"fonts-inter": "Inter", "fonts-jetbrains-mono": "JetBrains Mono", "fonts-noto-cjk": ":lang=zh-cn"}
PROGRAMS = {"bubblewrap": ["bwrap"], "fontconfig": ["fc-list"]}
TEST_PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "git": ["git"],
    **{f"libreoffice-{part}": [f"lo{part}"] for part in ("calc", "impress", "writer")},
    "xdotool": ["xdotool"],
    "xvfb": ["Xvfb"],
}
WINE_PROGRAMS = {
    "wine": "wine", "wine64": "wine", "fonts-wine": "wine", "binutils": "objdump", "fontconfig": "fc-list",
    "xvfb": "Xvfb",
}  # fmt: skip


def main(arguments: list[str]) -> int:
    command, *rest = arguments or [""]
    if command not in ("run", "test", "bench", "eval", "build", "pin"):
        say(f"Usage: python3 packaging/dev.py COMMAND\n\n{__doc__}")
        return 0 if command in ("-h", "--help") else 2
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Sayso needs Python 3.11 or later. Run this script with a newer Python.")
    if command == "pin":
        return pin(rest)
    install()
    if command == "test" and "--windows" in rest:
        return test_under_wine([word for word in rest if word != "--windows"])
    provide(missing_packages(for_tests=command == "test"))
    if command == "test":
        return test(rest)
    if command == "build":
        return build(rest)
    script = ROOT / "packaging" / ("evaluate.py" if command == "eval" else "bench.py")
    program = [SCRIPTS / "sayso"] if command == "run" else [PYTHON, script]
    words = [*map(str, program), *rest]
    if sys.platform != "win32":
        os.execv(words[0], words)  # so that signals reach the program itself
    return subprocess.call(words)


def test(arguments: list[str]) -> int:
    quick = "--quick" in arguments
    # Without cached bytecode, each of the many processes that the tests start compiles Sayso again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    failed = static_checks([sys.platform] if quick else ["linux", "win32", "darwin"])
    say("== pytest")
    if subprocess.call([PYTHON, "-m", "pytest", "--numprocesses=auto", *arguments], cwd=ROOT):
        failed.append("pytest")
    say(f"Failed: {', '.join(failed)}." if failed else "All checks passed.")
    return 1 if failed else 0


def test_under_wine(arguments: list[str]) -> int:
    provide([package for package, program in WINE_PROGRAMS.items() if not shutil.which(program)])
    pytest = [
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "-o",
        "qt_log_level_fail=CRITICAL",
        *(arguments or ["@tests/portable.txt"]),
    ]
    return subprocess.call([PYTHON, ROOT / "packaging" / "wine.py", *pytest], cwd=ROOT)


def static_checks(systems: list[str]) -> list[str]:
    """Run them all at once, print their output in order, and return the names of those that failed."""
    checks = {
        "ruff check": ["-m", "ruff", "check"],
        "ruff format": ["-m", "ruff", "format", "--check"],
        "import-linter": ["-c", "from importlinter.cli import lint_imports_command as lint; lint()"],
        **{
            f"mypy for {system}": ["-m", "mypy", f"--platform={system}", f"--cache-dir=.mypy_cache/{system}"]
            for system in systems
        },
    }

    def run(arguments: list[str]) -> subprocess.CompletedProcess[bytes]:
        command = [str(PYTHON), *arguments]
        return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    failed = []
    with ThreadPoolExecutor(len(checks)) as threads:
        for name, result in zip(checks, threads.map(run, checks.values()), strict=True):
            say(f"== {name}")
            sys.stdout.buffer.write(result.stdout)
            sys.stdout.flush()
            if result.returncode:
                failed.append(name)
    return failed


def build(pyinstaller_arguments: list[str]) -> int:
    if sys.platform == "linux" and not shutil.which("objdump"):
        provide(["binutils"])
    command = [str(PYTHON), "-P", "-m", "PyInstaller", "--noconfirm", "--log-level=WARN"]
    say("Building. This takes a few minutes.")
    status = subprocess.call([*command, *pyinstaller_arguments, "packaging/sayso.spec"], cwd=ROOT)
    say("The build failed, for the reason above." if status else "Built.")
    return status


def pin(uv_arguments: list[str]) -> int:
    import tomllib

    make_venv()
    pip_install("uv")
    backend = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["build-system"]["requires"]
    sources = ["pyproject.toml", "-", "--group=dev", "--group=build"]
    targets = ["--universal", "--python-version=3.11"]
    output = [
        "--quiet",
        "--no-annotate",
        "--custom-compile-command=python3 packaging/dev.py pin",
        f"-o{PINS}",
    ]
    command = [str(PYTHON), "-m", "uv", "pip", "compile", *sources, *targets, *output, *uv_arguments]
    return subprocess.run(command, input="\n".join(backend), text=True, cwd=ROOT).returncode


def install() -> None:
    """Bring .venv in line with the pins, unless it was last installed from these very files."""
    stamp = VENV / "installed"
    state = hashlib.sha256(bytes(ROOT) + PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).digest()
    if shutil.which("python", path=SCRIPTS) and stamp.exists() and stamp.read_bytes() == state:
        return
    make_venv()
    say(f"Installing the pinned packages into {VENV}. The first time, this takes a minute or two.")
    pip_install("--no-deps", "--requirement", str(PINS))
    pip_install("--no-deps", "--no-build-isolation", "--editable", str(ROOT))
    stamp.write_bytes(state)


def make_venv() -> None:
    if shutil.which("python", path=SCRIPTS) and output_of(str(PYTHON), "-m", "pip", "--version"):
        return
    if not importlib.util.find_spec("ensurepip"):
        package = f"python3.{sys.version_info.minor}-venv"
        if not (may_install([package]) and apt_install([package])):
            sys.exit(f"This Python cannot make a virtual environment. Install {package}, then try again.")
    venv.create(VENV, clear=True, symlinks=sys.platform != "win32", with_pip=True)


def pip_install(*arguments: str) -> None:
    if not succeeds(
        str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments
    ):
        sys.exit("pip failed, for the reason above. Check your connection and disk space, then try again.")


def missing_packages(*, for_tests: bool) -> list[str]:
    if sys.platform == "linux":
        programs = PROGRAMS | TEST_PROGRAMS if for_tests else PROGRAMS
        return [
            *(package for package, library in LIBRARIES.items() if not loads(library)),
            *(package for package, pattern in FONTS.items() if not output_of("fc-list", pattern)),
            *(package for package, names in programs.items() if not any(map(shutil.which, names))),
        ]
    return ["git"] if for_tests and not shutil.which("git") else []


def provide(packages: list[str]) -> None:
    """Install system packages, or else name them. The user is asked about each only once."""
    if not packages:
        return
    record = VENV / "declined"
    declined = record.read_text().split() if record.exists() else []
    if set(packages) - set(declined) and may_install(packages):
        if apt_install(packages):
            return
    elif sys.stdin.isatty():
        record.write_text(" ".join({*declined, *packages}))
    if shutil.which("apt-get"):
        say(f"Carrying on without some packages. To get them: sudo apt-get install {' '.join(packages)}")
    else:
        say(f"Carrying on without these, as Debian names them: {' '.join(packages)}")


def may_install(packages: list[str]) -> bool:
    if not shutil.which("apt-get"):
        return False
    if is_root():
        return True
    if not (sys.stdin.isatty() and shutil.which("sudo")):
        return False
    say(f"Sayso needs: {' '.join(packages)}\nInstall them with sudo apt-get? [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def apt_install(packages: list[str]) -> bool:
    say(f"Installing {' '.join(packages)}.")
    apt = [*([] if is_root() else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    succeeds(*apt, "update")  # one broken source makes this fail, although the others still work
    return succeeds(*apt, "install", "--yes", "--no-remove", "--no-install-recommends", *packages)


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def output_of(*command: str) -> bytes:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    except OSError:
        return b""


def succeeds(*command: str) -> bool:
    """Run a step of the set-up. Stdin and stdout are kept for `sayso run --json`."""
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"Set-up failed: {error}")
