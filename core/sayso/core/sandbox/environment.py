"""What a confined job is told of the user's set-up, which is little."""

import os
import platform
from pathlib import Path

from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.bwrap_args import SYSTEM_PATH
from sayso.core.workspace.repository import ask_git, global_excludes

_INHERITED = ("USER", "LOGNAME", "TZ")
_GIT_IDENTITY = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_CERTIFICATES = (
    "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
)  # fmt: skip


def sealed_environment(job: Job, scratch: Path, exchange: Path) -> dict[str, str]:
    """The two folders are given as the job sees them."""
    proxies = (*_PROXIES, *map(str.upper, _PROXIES)) if job.network is True else ()
    names = (*_INHERITED, *_GIT_IDENTITY, *proxies, *(_CERTIFICATES if job.network else ()))
    return {
        **{name: os.environ[name] for name in names if name in os.environ},
        "PATH": ":".join(SYSTEM_PATH),
        "HOME": os.path.expanduser("~"),
        "LANG": "en_US.UTF-8" if platform.system() == "Darwin" else "C.UTF-8",
        "TERM": "dumb",
        "XDG_CACHE_HOME": str(scratch / ".cache"),
        "XDG_CONFIG_HOME": str(scratch / ".config"),
        "XDG_DATA_HOME": str(scratch / ".data"),
        "npm_config_cache": str(scratch / ".cache/npm"),
        "GIT_CONFIG_GLOBAL": str(exchange / "gitconfig"),
        "GIT_OPTIONAL_LOCKS": "0",  # or `git status` would rewrite the index
        "GIT_DISCOVERY_ACROSS_FILESYSTEM": "1",  # The workspace may be a mount within its repository.
    }


def network_files() -> list[Path]:
    named = (path for name in _CERTIFICATES for path in os.environ.get(name, "").split(os.pathsep))
    return [Path(path) for path in ("/etc/resolv.conf", *named) if os.path.isabs(path)]


class GitSettings:
    """The user's identity, line endings and excludes, and nothing else from a file that may hold tokens.

    Making one blocks on the disk.
    """

    def __init__(self, workspace: Path) -> None:
        self._excludes = global_excludes(workspace)
        wanted = r"^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|eol))$"
        listed = ask_git(workspace, "config", "--null", "--get-regexp", wanted)
        self._settings = [setting.partition(b"\n")[::2] for setting in listed.split(b"\0")[:-1]]

    def write(self, exchange: Path, seen_as: Path) -> None:
        settings, lines = [*self._settings], []
        if self._excludes:
            (exchange / "gitignore").write_bytes(self._excludes)
            settings.append((b"core.excludesFile", bytes(seen_as / "gitignore")))
        for name, value in settings:
            quoted = value.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
            lines.append(b'[%s]\n%s = "%s"\n' % (*name.split(b"."), quoted))
        (exchange / "gitconfig").write_bytes(b"".join(lines))
