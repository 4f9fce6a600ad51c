"""The interpreters that run a job's code, and the files through which they talk to Sayso."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath

from filelock import FileLock

from sayso import resources
from sayso.core.base.errors import CallError
from sayso.core.base.home import Home
from sayso.core.base.keys import KEY_VARIABLE
from sayso.core.base.process import NO_WINDOW
from sayso.core.sandbox.boundary import Job, Opened, Use
from sayso.core.sandbox.interpreter import find_interpreter, interpreter_advice
from sayso.core.workspace.stat_cache import remove_tree, stamp_of

SCRIPTS = resources.FOLDER / "sandbox"

_MAX_STATE_BYTES = 1_000_000
_USES: dict[str, Use] = {"r": "read", "a": "append", "l": "list"}
_PIP_COMMANDS = dict.fromkeys(("pip", "pip3"), b'#!/bin/sh\nexec "${0%/*}/python" -m pip "$@"\n')
"""Without them, `pip` would find the user's own, and install into the wrong Python."""
if sys.platform == "win32":
    _PIP_COMMANDS |= dict.fromkeys(("pip.cmd", "pip3.cmd"), b'@"%~dp0python.exe" -m pip %*\r\n')


_WITHHELD = (KEY_VARIABLE, "PYTHONHOME", "BASH_ENV", "BASH_FUNC_")
"""Jobs get neither the key, nor what would break the agent's Python or put code in the shell's state."""


def users_environment() -> dict[str, str]:
    """For a job that has the user's rights."""
    return {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}


def shell_name() -> str:
    return "bash" if host_bash() else "PowerShell"


def host_bash() -> str | None:
    """Not the `bash.exe` that Windows ships, which starts another operating system."""
    found = shutil.which("bash")
    return None if found and Path(found).parent.name.lower() in ("system32", "windowsapps") else found


class AgentPython:
    """The agent's own environment, which has none of Sayso's packages."""

    def __init__(self, home: Home) -> None:
        self._lock = home.locks / "python.lock"
        self.folder = home.python
        self.executable = self.folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    @property
    def version(self) -> str:
        """Such as `3.13.1`. Once the environment is made, it need not be the version that runs Sayso."""
        with suppress(FileNotFoundError):
            if said := re.search(rb"(?m)^version = ([\d.]+)", (self.folder / "pyvenv.cfg").read_bytes()):
                return said[1].decode()
        return "{}.{}.{}".format(*sys.version_info)

    @property
    def series(self) -> str:
        """Such as `3.13`."""
        return self.version.rpartition(".")[0]

    @property
    def packages(self) -> Path:
        places = {"base": str(self.folder), "py_version_short": self.series}
        return Path(sysconfig.get_path("purelib", "venv", places))

    def ensure(self) -> None:
        """Make it if it is missing or its interpreter has gone, and keep Sayso's own files in it current.

        Without an interpreter it stays unmade, so that the shell still works. Blocks, and needs no network.
        """
        if self._is_made() and not self._outdated():
            return
        with FileLock(self._lock):
            if not self._is_made():
                self.folder.mkdir(exist_ok=True)  # the sandbox mounts it in any case
                if not (interpreter := find_interpreter()):
                    return
                self._make(interpreter)
            for path, content in self._outdated().items():
                staged = path.with_name(path.name + ".new")
                staged.write_bytes(content)
                staged.chmod(0o755)
                staged.replace(path)

    def reset(self) -> None:
        """Remove every package. Blocks."""
        with FileLock(self._lock):
            (self.folder / "ready").unlink(missing_ok=True)
            remove_tree(self.folder)
        self.ensure()

    def runnable(self) -> str:
        """The executable, after `ensure`. Raises `CallError` if no interpreter was found."""
        if not self.executable.exists():
            raise CallError(f"Python cannot run. Use the shell, or tell the user: {interpreter_advice()}")
        return str(self.executable)

    def _is_made(self) -> bool:
        return (self.folder / "ready").exists() and self.executable.exists() and self.packages.exists()

    def _make(self, interpreter: str) -> None:
        for link in self.executable.parent.glob("python*"):
            link.unlink()
        command = [interpreter, "-I", "-m", "venv", "--without-pip", str(self.folder)]
        # On Windows, a child that shares an input which another thread is reading never starts.
        made = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, check=False, creationflags=NO_WINDOW
        )
        if made.returncode:
            cause = made.stderr.decode(errors="replace").strip()
            raise CallError(f"The Python environment could not be made: {cause}")
        (self.folder / "ready").touch()

    def _outdated(self) -> dict[Path, bytes]:
        wanted = {self.packages / name: content for name, content in _agent_files().items()}
        wanted |= {self.executable.parent / name: content for name, content in _PIP_COMMANDS.items()}
        return {path: new for path, new in wanted.items() if not path.exists() or path.read_bytes() != new}

    def activated(self, environment: Mapping[str, str], job: Job | None = None) -> dict[str, str]:
        """The job's own variables and programs take precedence."""
        variables, first = (job.variables, job.path) if job else ({}, ())
        rest = {**environment, **variables}.get("PATH", os.defpath)
        return {
            **environment,
            "VIRTUAL_ENV": str(self.folder),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
            "PYTHONIOENCODING": "utf-8:backslashreplace",
            "MPLBACKEND": "Agg",
            **variables,
            "PATH": os.pathsep.join(map(str, [*first, self.executable.parent, rest])),
        }


@cache
def _agent_files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in (SCRIPTS / "agent").iterdir() if path.is_file()}


@dataclass(frozen=True)
class Exchange:
    """A folder that takes a job's code and shell state in, and brings the new state out."""

    folder: Path
    dialect: str
    """Heads the state. It is code, so what a sandbox wrote must never be run by the host."""

    def send(self, job: Job) -> None:
        if "\0" in job.code:
            raise CallError("The code holds a NUL character. Write it as an escape.")
        state = job.shell_state if job.shell_state.startswith(self._heading) else ""
        self.folder.mkdir(mode=0o700, parents=True)
        try:
            (self.folder / "code").write_bytes(job.code.encode(errors="surrogateescape"))
        except UnicodeEncodeError as error:
            raise CallError("The code holds half of a surrogate pair. Write it as an escape.") from error
        (self.folder / "restore").write_bytes(state.encode(errors="surrogateescape"))

    def receive(self, name: str) -> str | None:
        """A file that the job left. It may have put a link or a pipe there, which is not followed."""
        stamp = stamp_of(path := self.folder / name)
        if stamp and stamp.is_file and stamp.size <= _MAX_STATE_BYTES and os.access(path, os.R_OK):
            return path.read_bytes().decode(errors="surrogateescape")
        return None

    def opened(self) -> tuple[Opened, ...]:
        entries = (self.receive("reads") or "").split("\0")
        return tuple(Opened(_USES[entry[0]], entry[1:]) for entry in entries if entry[:1] in _USES)

    def shell_state(self, job: Job) -> tuple[str | None, tuple[str, ...]]:
        """The state that a job which exited left, and a note if it is lost."""
        if job.language != "shell" or job.background:
            return None, ()
        if (state := self.receive("state")) is None:
            return None, (
                "The shell's folder and variables are as they were before this call: it replaced the shell "
                "or its EXIT trap, was killed, or left more than 1 MB of variables.",
            )
        return state and self._heading + state, ()

    @property
    def _heading(self) -> str:
        return f"# {self.dialect}\n"


def command_for(job: Job, python: AgentPython, exchange: Path, bash: str | None = None) -> list[str]:
    """Where a job sees Sayso's files at their own paths."""
    if job.language == "python":
        return python_command(python, SCRIPTS, exchange)
    if bash := bash or host_bash():
        return [bash, "--norc", "-c", bash_line(SCRIPTS, exchange), "bash"]
    return powershell_command(exchange)


def python_command(python: AgentPython, scripts: PurePath, exchange: PurePath) -> list[str]:
    return [python.runnable(), "-P", str(scripts / "run_python.py"), str(exchange)]


def bash_line(scripts: PurePath, exchange: PurePath) -> str:
    """For `bash -c`. It is one line, so that line numbers in bash's messages are those of the command."""
    start = shlex.join(["source", (scripts / "shell.sh").as_posix(), exchange.as_posix()])
    # Saved here as well as on exit, since the command may set an EXIT trap of its own.
    save = "{ __sayso_status=$?; __sayso_save; __sayso_save() { :; }; } 2>/dev/null"
    return f'{start}; eval "$__sayso_code"; {save}; exit "$__sayso_status"'


def powershell_command(exchange: Path) -> list[str]:
    options = ["-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass"]
    return [
        shutil.which("pwsh") or "powershell",
        *options,
        "-File",
        str(SCRIPTS / "shell.ps1"),
        str(exchange),
    ]
