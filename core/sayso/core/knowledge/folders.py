"""Finds the documents in a knowledge folder. Everything here blocks on the disk."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.settings import Settings, is_full_path, real_folder
from sayso.core.documents.limits import too_large
from sayso.core.documents.reading import CSV_SUFFIXES, DOCUMENT_SUFFIXES, OLD_OFFICE_SUFFIXES
from sayso.core.workspace.secrets import is_secret
from sayso.core.workspace.stat_cache import Stamp, stamp_of

HTML_SUFFIXES = (".html", ".htm")
MAX_BYTES = 100_000_000

_TEXT_SUFFIXES = (".txt", ".md", ".markdown", ".rst", ".org", ".tex")
_READABLE = (*DOCUMENT_SUFFIXES, *CSV_SUFFIXES, *HTML_SUFFIXES, *_TEXT_SUFFIXES)
_OTHER_DOCUMENTS = (*OLD_OFFICE_SUFFIXES, ".odt", ".odp", ".rtf")
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "venv", "site-packages", "$RECYCLE.BIN", "lost+found"}
_SECRET_DOCUMENT = re.compile(
    r"(?:passwords?|credentials|secrets|(?:api|access)[ _-]?keys?|(?:recovery|backup)[ _-]?codes"
    r"|密[码碼]本?|口令)[\d ()_-]*\.\w+$",
    re.IGNORECASE,
)


class FoundFile(NamedTuple):
    path: str
    stamp: str
    """Changes whenever the file does."""
    modified: int = 0
    refusal: str = ""
    """Why it is not to be read."""


def folders_of(settings: Settings) -> dict[Path, str]:
    """Each knowledge folder's real path, with the reason why it cannot be searched now, or ""."""
    return {real_folder(name): folder_problem(name) for name in settings.knowledge.folders}


def folder_problem(name: str, *, may_be_empty: bool = False) -> str:
    folder = real_folder(name)
    if not is_full_path(name):
        return tr("Give its full path.")
    if folder == folder.parent or Path.home().resolve().is_relative_to(folder):
        return tr("A whole home folder or disk holds too much that is private. Choose a folder inside it.")
    try:
        with os.scandir(folder) as entries:
            filled = may_be_empty or next(entries, None)
        return "" if filled else tr("It is empty, or its drive is not connected.")
    except (FileNotFoundError, NotADirectoryError):
        return tr("It is not there. Its drive may not be connected.")
    except OSError as error:
        return f"{error.strerror}."


def stamp_now(path: str) -> str:
    stamp = stamp_of(path)
    return _stamp_text(stamp) if stamp else ""


def documents_in(folder: Path, home: Home) -> Iterator[FoundFile | None]:
    """Follows no link. Yields None before each folder, so that the caller can check for cancellation."""
    own = (home.config, home.data)
    pending = [] if any(map(folder.is_relative_to, own)) else [str(folder)]
    for here in pending:
        yield None
        try:
            names = os.listdir(here)
        except OSError as error:
            yield FoundFile(here, "", refusal=f"{error.strerror}.")
            continue
        for name in names:
            path = here + os.sep + name
            if name.startswith((".", "~$")) or name in _SKIPPED_FOLDERS or not (stamp := stamp_of(path)):
                continue
            if stamp.target:
                yield from _link(path, folder)
            elif stamp.is_folder and not stamp.closed and Path(path) not in own:
                pending.append(path)
            elif stamp.is_file and stamp.size and name.lower().endswith(_READABLE + _OTHER_DOCUMENTS):
                yield FoundFile(path, _stamp_text(stamp), stamp.mtime_ns, _refusal(path, stamp))


def _link(path: str, folder: Path) -> Iterator[FoundFile]:
    """Reports a link that leads out of the folder. The target of any other is found under its own name."""
    leaves = not Path(os.path.realpath(path)).is_relative_to(folder)
    if leaves and (path.lower().endswith(_READABLE) or os.path.isdir(path)):
        yield FoundFile(path, "", refusal=tr("It is a link that leads out of the folder."))


def _refusal(path: str, stamp: Stamp) -> str:
    if is_secret(path.replace(os.sep, "/")) or _SECRET_DOCUMENT.search(os.path.basename(path)):
        return tr("By its name, it may hold passwords or keys.")
    if not path.lower().endswith(_READABLE):
        return tr("This kind of file is not read. A copy saved as PDF, DOCX or XLSX would be.")
    if stamp.closed:
        return tr("It is kept in the cloud, and has not been downloaded.")
    return str(too_large(MAX_BYTES)) if stamp.size > MAX_BYTES else ""


def _stamp_text(stamp: Stamp) -> str:
    return f"{stamp.size} {stamp.mtime_ns} {stamp.ctime_ns}"
