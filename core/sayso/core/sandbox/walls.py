"""What a sandboxed job can see: bubblewrap's mounts and the environment."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from sayso.core.home import Home
from sayso.core.sandbox import programs
from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.programs import SCRIPTS, AgentPython
from sayso.core.sandbox.stamps import stamp_of
from sayso.core.settings import Limits

Mounts = dict[Path, list[str]]
"""For each place in the sandbox, the arguments that put something there."""

_SCRIPTS = PurePosixPath("/run/sayso/scripts")
_EXCHANGE = PurePosixPath("/run/sayso/job")
_TMP = Path("/tmp")
_SYSTEM = ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/var/cache/fontconfig")
_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
_INHERITED = ("USER", "LOGNAME", "TZ")
_GIT_IDENTITY = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_CERTIFICATES = (
    "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
)  # fmt: skip

# Root would otherwise keep the right to undo the mounts.
ISOLATION = ["--unshare-all", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"]


def system_mounts() -> Mounts:
    mounts: Mounts = {Path("/proc"): ["--proc", "/proc"], Path("/dev"): ["--dev", "/dev"]}
    for place in map(Path, _SYSTEM):
        if place.is_symlink():
            mounts[place] = ["--symlink", os.readlink(place), str(place)]
        elif place.exists():
            mounts[place] = _read_only(place)
    return mounts


def arguments(mounts: Mounts) -> list[str]:
    """Outer places first, so that they do not cover the inner ones."""
    return [word for place in sorted(mounts, key=lambda place: len(place.parts)) for word in mounts[place]]


class Walls:
    """Making one, and each of its methods, blocks on the disk."""

    def __init__(self, bubblewrap: str, workspace: Path, scratch: Path, home: Home, limits: Limits) -> None:
        self._bubblewrap = bubblewrap
        self._workspace = workspace
        self._scratch = scratch
        self._home = home
        self._limits = limits
        self._python = AgentPython(home)
        self._python.ensure()
        self._git_settings = _git_settings(workspace)
        self._mounts = system_mounts()
        # Not the whole of the interpreter's prefix, which may be as wide as ~/.local.
        prefix = self._python.executable.resolve().parent.parent
        self._mounts |= self._outside(prefix / part for part in ("bin", "lib", "lib64"))
        self._mounts |= {
            home.python: _read_only(home.python),
            Path(_SCRIPTS): _read_only(SCRIPTS, Path(_SCRIPTS)),
            _TMP: ["--bind", str(scratch), str(_TMP)],
        }

    def command(self, job: Job, exchange: Path, stage: list[str], unmasked: Mapping[str, Path]) -> list[str]:
        """`stage` mounts the workspace, and `unmasked` gives the file behind each granted secret."""
        (exchange / "gitconfig").write_bytes(self._git_settings)
        granted = self._outside([*job.readable, *(_network_files() if job.network else ())])
        private = (self._home.config, self._home.data)
        mounts = granted | self._mounts | {self._workspace: stage}
        mounts |= {
            place: ["--tmpfs", str(place)]
            for place in private
            if any(place.is_relative_to(shown) for shown in (*granted, Path("/usr"), Path("/etc")))
        }
        self._clear_the_way(place for place in mounts if place.is_relative_to(_TMP))
        for path, source in unmasked.items():
            mounts[self._workspace / path] = _read_only(source, self._workspace / path)
        # Shared memory is kept on disk, where the limit on writing covers it.
        for place in (Path(_EXCHANGE), Path("/dev/shm")):
            mounts[place] = ["--bind", str(exchange), str(place)]
        limits = str(self._limits.memory_mb * 1000), str(self._limits.processes)
        return [
            *(self._bubblewrap, *ISOLATION, *(["--share-net"] if job.network else []), *arguments(mounts)),
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(self._workspace)),
            *("/bin/bash", str(_SCRIPTS / "init.sh"), *limits, str(_EXCHANGE / "report")),
            *(
                programs.python_command(self._python, _SCRIPTS, _EXCHANGE)
                if job.language == "python"
                else programs.bash_command("/bin/bash", _SCRIPTS, _EXCHANGE)
            ),
        ]

    def environment(self, job: Job) -> dict[str, str]:
        """Given to bubblewrap itself, whose own environment a job could otherwise read from /proc."""
        network = (*_PROXIES, *map(str.upper, _PROXIES), *_CERTIFICATES) if job.network else ()
        names = (*_INHERITED, *_GIT_IDENTITY, *network)
        inherited = {name: os.environ[name] for name in names if name in os.environ}
        return self._python.activated(
            {
                **inherited,
                "PATH": _PATH,
                "HOME": os.path.expanduser("~"),
                "LANG": "C.UTF-8",
                "TERM": "dumb",
                "XDG_CACHE_HOME": "/tmp/.cache",
                "XDG_CONFIG_HOME": "/tmp/.config",
                "XDG_DATA_HOME": "/tmp/.data",
                "npm_config_cache": "/tmp/.cache/npm",
                "PYTHONPATH": str(_SCRIPTS / "site"),
                "GIT_CONFIG_GLOBAL": str(_EXCHANGE / "gitconfig"),
                "GIT_OPTIONAL_LOCKS": "0",  # or `git status` would rewrite the index
            }
        )

    def _outside(self, paths: Iterable[Path]) -> Mounts:
        """Read-only mounts for those that exist and are not yet visible."""
        visible = (self._workspace, *self._mounts.keys() - {_TMP})
        places = {place for path in paths for place in (path, Path(os.path.realpath(path)))}
        places = {p for p in places if os.path.exists(p) and not any(map(p.is_relative_to, visible))}
        mounts = {}
        for place in places:
            real = place.resolve()
            if places.isdisjoint(place.parents) and real != Path("/"):
                # A link is remade, so that it cannot be a second way in, past the masks.
                mounts[place] = _read_only(place) if real == place else ["--symlink", str(real), str(place)]
        return mounts

    def _clear_the_way(self, places: Iterable[Path]) -> None:
        """Remove links that a job left where a mount point goes. Bubblewrap before 0.12 follows them out."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        self._scratch.chmod(0o700)
        for place in places:
            path = self._scratch
            for part in place.relative_to(_TMP).parts:
                if (stamp := stamp_of(path := path / part)) is None:
                    break
                if not stamp.is_folder:
                    if stamp.target or stamp.size or os.path.isdir(_TMP / path.relative_to(self._scratch)):
                        path.unlink()
                    break


def _read_only(source: Path, place: Path | None = None) -> list[str]:
    return ["--ro-bind", str(source), str(place or source)]


def _network_files() -> list[Path]:
    named = (path for name in _CERTIFICATES for path in os.environ.get(name, "").split(os.pathsep))
    return [Path(path) for path in ("/etc/resolv.conf", *named) if os.path.isabs(path)]


def _git_settings(workspace: Path) -> bytes:
    """The user's identity, and nothing else from a file that may also hold tokens."""
    if not (git := shutil.which("git")):
        return b""
    command = [git, "config", "--null", "--get-regexp", r"^(user\.(name|email)|init\.defaultbranch)$"]
    listed = subprocess.run(command, cwd=workspace, capture_output=True, check=False).stdout
    lines = []
    for setting in listed.split(b"\0")[:-1]:
        name, _, value = setting.partition(b"\n")
        quoted = value.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
        lines.append(b'[%s]\n%s = "%s"\n' % (*name.split(b"."), quoted))
    return b"".join(lines)
