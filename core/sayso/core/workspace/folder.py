"""Which folders can be a workspace, or be granted."""

import os
import re
from datetime import date
from itertools import count
from pathlib import Path

import platformdirs

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.base.language import tr


def check_workspace(folder: Path, home: Home) -> Path:
    """The folder's real path. Raises `SaysoError` if a task cannot work there."""
    root = Path(os.path.realpath(os.path.expanduser(folder)))
    require_folder(root)
    return _check_allowed(root, home)


def require_folder(root: Path) -> None:
    if not os.path.isdir(root):
        message = tr("The folder {path} does not exist. Put it back, or choose another.")
        raise SaysoError(message.format(path=root))


def check_grant(root: Path, name: str, home: Home) -> Path:
    """The real path of something that the user wants to let the agent read."""
    return _check_allowed(Path(os.path.realpath(root / os.path.expanduser(name))), home)


def _check_allowed(path: Path, home: Home) -> Path:
    if not os.access(path, os.R_OK):
        problem = tr("{path} cannot be read. Check that it exists, and its permissions.")
    elif path == path.parent or Path.home().resolve().is_relative_to(path):
        problem = tr(
            "{path} cannot be used: it would put your whole home folder or disk, with its keys and"
            " passwords, within the agent's reach. Choose a folder inside it."
        )
    elif any(own.is_relative_to(path) or path.is_relative_to(own) for own in (home.config, home.data)):
        problem = tr(
            "{path} cannot be used: it overlaps Sayso's own settings and data. Choose another folder."
        )
    else:
        return path
    raise SaysoError(problem.format(path=path))


def make_workspace(title: str) -> Path:
    """A new, empty folder under Documents, named after a task."""
    words = " ".join(re.findall(r"\w+(?:[.-]\w+)*", title))
    base = platformdirs.user_documents_path() / "Sayso" / f"{date.today()} {words}".strip()
    names = (base.with_name(f"{base.name} ({n})") if n > 1 else base for n in count(1))
    folder = next(name for name in names if not name.exists())
    folder.mkdir(parents=True)
    return folder
