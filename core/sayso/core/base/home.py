"""Where Sayso keeps its settings and data."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

import platformdirs


class Home:
    def __init__(self, config: Path, data: Path) -> None:
        self.config = config
        self.settings = config / "config.toml"
        self.mcp = config / "mcp.json"
        self.memories = config / "memories"
        self.helpers = config / "helpers"
        self.playbooks = config / "playbooks"

        self.data = data
        self.log = data / "log.sqlite"
        self.faults = data / "faults.log"
        self.tasks = data / "tasks"
        self.contents = data / "contents"
        self.locks = data / "locks"
        self.schedules = data / "schedules"
        self.inbox = data / "inbox.json"  # what has been announced or dismissed
        self.models = data / "models"
        self.knowledge = data / "knowledge.sqlite"  # an index, which can be rebuilt at any time
        self.damaged = data / "damaged"  # a folder for each damaged log that was set aside
        self.python = data / "python"  # the agent's own environment
        self.browser = data / "browser"  # a downloaded browser, and saved logins

    @classmethod
    def locate(cls) -> Self:
        if chosen := os.environ.get("SAYSO_HOME"):
            folder = Path(chosen).expanduser().resolve()
            return cls(folder, folder)
        places = platformdirs.PlatformDirs("sayso", appauthor=False)
        return cls(places.user_config_path.resolve(), places.user_data_path.resolve())

    def create(self) -> None:
        """If the home itself cannot be made private, the folders inside it are."""
        if not all([_make_private(self.config), _make_private(self.data)]):
            for folder in (self.helpers, self.models, self.python, self.browser):
                _make_private(folder)
        for folder in (self.tasks, self.contents, self.locks):
            _make_private(folder)

    def task(self, task_id: str) -> Path:
        return self.tasks / task_id


def write_privately(path: Path, data: bytes) -> None:
    """Writes atomically and durably, to a file that only the user can read."""
    staged = path.with_name(f".{path.name}.new")
    try:
        with open(staged, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def _make_private(folder: Path) -> bool:
    """Create it. Returns False if it is shared, like `/tmp` or the user's home, or has another owner."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.stat()
    if sys.platform == "win32" or not status.st_mode & 0o077:
        return True  # Windows has no such modes, and keeps a user's profile private
    shared = status.st_mode & stat.S_ISVTX or Path.home().resolve().is_relative_to(folder)
    if not shared and status.st_uid == os.getuid():
        with suppress(OSError):  # some disks have no modes
            folder.chmod(stat.S_IMODE(status.st_mode) & ~0o077)
            return True
    return False
