"""Finds the git repository that a folder is in, and asks git about it. Everything here blocks on the disk."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sayso.core.base.process import NO_WINDOW
from sayso.core.workspace.changes import ancestors, name_of

GENERATED_FOLDER = re.compile(r"node_modules|__pycache__|\.?venv|\.tox|\.gradle|\.(mypy|pytest|ruff)_cache")
MACHINE_FOLDER = re.compile(rf"\.git|{GENERATED_FOLDER.pattern}")
"""The folders that hold no files of the user's own."""

_MAX_COMPARED_BYTES = 10_000_000
_MAX_POINTER_BYTES = 4096
_GIT_SECONDS = 20
_PATHS_PER_COMMAND = 500
_GIT_FOLDER = re.compile(r"(?:.*?/)??\.git(?=/|\Z)", re.IGNORECASE | re.DOTALL)


def git_folder(path: str) -> str | None:
    """The `.git` that is, or holds, this path of a change set."""
    found = _GIT_FOLDER.match(path) if ".git" in path.lower() else None
    return found[0] if found else None


def in_git_store(path: str) -> bool:
    """Whether this is one of git's internal files, whose diff is of no use to a reader.

    Hooks, config and other files that control what git runs or reads do not count as internal.
    """
    if (store := git_folder(path)) in (None, path):
        return False
    *folders, name = path[len(store or "") + 1 :].lower().split("/")
    if folders[:1] in (["refs"], ["logs"]):
        return True  # A branch may have any name.
    return not (
        "hooks" in folders or name.startswith("config") or name in ("commondir", "attributes", "alternates")
    )


@dataclass(frozen=True)
class Repository:
    top: Path
    """The top of the working tree."""
    git_dir: Path
    """Holds HEAD and the index."""
    common_dir: Path
    """Holds the objects and the branches. It differs from `git_dir` in a linked worktree."""

    @property
    def branch(self) -> str | None:
        """None if HEAD is detached."""
        return _pointer(self.git_dir / "HEAD", "ref: refs/heads/")


def find_repository(folder: Path) -> Repository | None:
    for top in (folder, *folder.parents):
        linked = _pointer(top / ".git", "gitdir: ")
        git_dir = Path(os.path.realpath(top / (linked or ".git")))
        if os.path.isfile(git_dir / "HEAD"):
            common = _pointer(git_dir / "commondir", "") or "."
            return Repository(top, git_dir, Path(os.path.realpath(git_dir / common)))
    return None


def _pointer(file: Path, prefix: str) -> str | None:
    """What follows the prefix in one of git's one-line files."""
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return None
    with file.open("rb") as stream:
        line = os.fsdecode(stream.readline(_MAX_POINTER_BYTES)).strip()
    return line.removeprefix(prefix) if line.startswith(prefix) and "\0" not in line else None


def ask_git(
    folder: Path, *arguments: str, given: bytes = b"", variables: Mapping[str, str] | None = None
) -> bytes:
    """What a read-only git command prints. Nothing if it fails, or if git is not installed.

    A job may have written the repository's settings, so use only commands that run no filter or diff driver.
    """
    if not (git := shutil.which("git")):
        return b""
    command = [git, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    # A partial clone would fetch what it lacks.
    environment = {**os.environ, "GIT_ALLOW_PROTOCOL": "", "GIT_LITERAL_PATHSPECS": "1", **(variables or {})}
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            input=given or b"",
            capture_output=True,
            timeout=_GIT_SECONDS,
            creationflags=NO_WINDOW,
            env=environment,
        )
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return b"" if done.returncode else done.stdout


def entries_for(paths: Sequence[str], list_them: Callable[..., bytes]) -> Iterator[tuple[str, list[str]]]:
    """Each path with its fields, as `ls-files --stage` or `ls-tree` gives them. A command line is short."""
    for start in range(0, len(paths), _PATHS_PER_COMMAND):
        for row in list_them("--", *paths[start : start + _PATHS_PER_COMMAND]).split(b"\0")[:-1]:
            fields, _, path = os.fsdecode(row).partition("\t")
            yield path, fields.split()


def is_blob(file: Path, object_id: str) -> bool:
    """Whether a file holds what git stores under this id, apart from its line endings."""
    if not (file.is_file() and os.access(file, os.R_OK)) or file.stat().st_size > _MAX_COMPARED_BYTES:
        return False
    data, algorithm = file.read_bytes(), "sha1" if len(object_id) == 40 else "sha256"
    return any(
        hashlib.new(algorithm, b"blob %d\0%s" % (len(form), form)).hexdigest() == object_id
        for form in (data, data.replace(b"\r\n", b"\n"))
    )


def ignored_folders(root: Path, folders: Collection[str]) -> list[str]:
    """The outermost of these folders that git ignores, or that hold packages or caches by their name."""
    folders = {folder for folder in folders if not (git_folder(folder) or folder.startswith(".."))}
    found = {folder for folder in folders if GENERATED_FOLDER.fullmatch(name_of(folder))}
    others = [folder for folder in folders - found if found.isdisjoint(ancestors(folder))]
    if others and find_repository(root):
        given = b"".join(os.fsencode(f"./{folder}/\0") for folder in others)
        listed = ask_git(
            root, "check-ignore", "-z", "--stdin", given=given, variables={"GIT_LITERAL_PATHSPECS": "0"}
        )
        found.update(os.fsdecode(name)[2:-1] for name in listed.split(b"\0")[:-1])
    return [folder for folder in found if found.isdisjoint(ancestors(folder)) and ".agents" not in folder]


def global_excludes(folder: Path) -> bytes:
    """The user's own ignore patterns. A repository's settings cannot name the file: it could be any."""
    named = ask_git(folder, "config", "--global", "--includes", "--path", "core.excludesFile").rstrip(b"\n")
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    try:
        return (Path.home() / os.fsdecode(named) if named else usual).read_bytes()
    except OSError:
        return b""
