"""Where Sayso keeps its settings and data."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs


@dataclass(frozen=True)
class Home:
    config: Path
    data: Path

    @classmethod
    def locate(cls) -> Self:
        if chosen := os.environ.get("SAYSO_HOME"):
            folder = Path(chosen).expanduser().resolve()
            return cls(folder, folder)
        places = platformdirs.PlatformDirs("sayso", appauthor=False)
        return cls(places.user_config_path.resolve(), places.user_data_path.resolve())

    def create(self) -> None:
        for folder in (self.config, self.data):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @property
    def settings(self) -> Path:
        return self.config / "config.toml"

    @property
    def mcp(self) -> Path:
        return self.config / "mcp.json"

    @property
    def memories(self) -> Path:
        return self.config / "memories"

    @property
    def helpers(self) -> Path:
        return self.config / "helpers"

    @property
    def playbooks(self) -> Path:
        return self.config / "playbooks"

    @property
    def knowledge(self) -> Path:
        """The index of the knowledge folders, which can be made again at any time."""
        return self.data / "knowledge.sqlite"

    @property
    def log(self) -> Path:
        return self.data / "log.sqlite"

    @property
    def faults(self) -> Path:
        return self.data / "faults.log"

    @property
    def contents(self) -> Path:
        return self.data / "contents"

    @property
    def locks(self) -> Path:
        return self.data / "locks"

    @property
    def models(self) -> Path:
        return self.data / "models"

    @property
    def python(self) -> Path:
        """The agent's own Python environment."""
        return self.data / "python"

    @property
    def browser(self) -> Path:
        """A downloaded browser, and the logins that are kept."""
        return self.data / "browser"

    def task(self, task_id: str) -> Path:
        return self.data / "tasks" / task_id
