"""`config.toml`: its schema, reading it, and changing it without disturbing the user's comments."""

import os
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationError, field_validator

from sayso.core.base.errors import SaysoError, explain
from sayso.core.base.language import sentences, tr
from sayso.core.base.profile import Profile, WebAddress
from sayso.core.base.setting_keys import unknown_keys
from sayso.core.base.values import Value, describe_invalid

DEFAULT_PROFILE = "default"
_MAX_MISTAKES = 10

Mode = Literal["ask", "rehearse", "draft"]
BoundaryName = Literal["overlay", "copy", "mirror", "unconfined", "host"]
BoundaryChoice = Literal["auto", BoundaryName]
RuleKind = Literal["allow_commands", "allow_tools", "protect"]
FolderList = RuleKind | Literal["path", "readable"]


class Rules(Value):
    model_config = ConfigDict(extra="forbid")  # a misspelt `protect` must fail, or it would protect nothing

    allow_commands: tuple[str, ...] = Field((), description="Leading words of commands that need no approval")
    allow_tools: tuple[str, ...] = Field(
        (), description="MCP tools that need no approval, each with the fingerprint of its definition"
    )
    protect: tuple[str, ...] = Field((), description="Paths that no tool may change, as in `.gitignore`")

    def __or__(self, other: "Rules") -> "Rules":
        return Rules(**{kind: getattr(self, kind) + getattr(other, kind) for kind in Rules.model_fields})


class FolderSettings(Rules):
    path: tuple[str, ...] = Field(
        (), description="Folders of programs, readable in the sandbox and put on its `PATH`"
    )
    readable: tuple[str, ...] = Field((), description="Further files and folders that the sandbox can read")
    env: dict[str, str] = Field({}, description="Environment variables for commands and code")
    boundary: BoundaryChoice = Field("auto", description="Where its commands run, in place of the best way")


def real_folder(name: str | Path) -> Path:
    """The folder that a name in the settings means, with `~`, `..` and links resolved. Touches the disk."""
    return Path(os.path.realpath(os.path.expanduser(str(name).replace("\0", ""))))


def is_full_path(name: str) -> bool:
    return os.path.isabs(os.path.expanduser(name.replace("\0", "")))


def _same_folder(name: str, folder: Path) -> bool:
    """Also true where only letter case differs, on a disk that ignores it."""
    real = real_folder(name)
    try:
        return real == folder or real.samefile(folder)
    except OSError:
        return False


class Privacy(Value):
    local_only: tuple[str, ...] = Field(
        (), description="Folders whose data no hosted model, search, site or MCP server gets"
    )

    def folders(self) -> list[Path]:
        """Touches the disk."""
        return [real_folder(name) for name in self.local_only]

    def covers(self, path: Path) -> bool:
        """Whether this resolved path is in a local-only folder, or holds one. Touches the disk."""
        return overlaps(path, self.folders())


def overlaps(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) or folder.is_relative_to(path) for folder in folders)


class Knowledge(Value):
    folders: tuple[str, ...] = Field((), description="Folders of documents that the agent can search")


class Limits(Value):
    max_calls: int = Field(100, gt=0, description="Calls after which a task asks whether to go on")
    spend_usd: float = Field(5, ge=0, description="Dollars after which a task asks to go on; 0: never")
    helpers: int = Field(4, gt=0, description="Helpers that work at the same time, in one task")
    undo_mb: int = Field(10_000, ge=0, description="Disk space for the file contents that undo needs")
    memory_mb: int = Field(8_000, gt=0, description="Memory for each process in the sandbox")
    processes: int = Field(512, gt=0, description="Processes and threads in the sandbox")
    disk_mb: int = Field(10_000, gt=0, description="What one sandboxed call may write")


class DownloadSettings(Value):
    source: WebAddress = Field(
        "https://huggingface.co", description="Hugging Face, or a mirror of it. Unset, `HF_ENDPOINT` is used"
    )

    @property
    def address(self) -> str:
        mirror = "" if "source" in self.model_fields_set else os.environ.get("HF_ENDPOINT", "")
        return mirror.strip().rstrip("/") or self.source


class Search(Value):
    engine: Literal["ddgs", "searxng", "tavily", "brave", "bocha"] = Field(
        "ddgs", description="Where searches go"
    )
    url: WebAddress = Field("", description="The address of a SearXNG server, or another for a keyed engine")


class Browser(Value):
    executable: str = Field("", description="A Chrome, Edge or Chromium to use in place of the one found")
    keep_logins: bool = Field(False, description="Whether logins last from one task to the next")


class Packages(Value):
    index: WebAddress = Field("", description="A package index for the agent's Python, in place of the usual")


class Appearance(Value):
    theme: Literal["system", "light", "dark"] = Field("system", description="The window's colours")
    language: Literal["system", "en", "zh_CN"] = Field(
        "system", description="The window's, from its next start"
    )


class Settings(Value):
    llm: dict[str, Profile] = {}
    rules: Rules = Rules()
    folders: dict[str, FolderSettings] = {}
    limits: Limits = Limits()
    privacy: Privacy = Privacy()
    knowledge: Knowledge = Knowledge()
    downloads: DownloadSettings = DownloadSettings()
    search: Search = Search()
    browser: Browser = Browser()
    packages: Packages = Packages()
    appearance: Appearance = Appearance()

    @field_validator("llm", mode="before")
    @classmethod
    def _name_the_default(cls, table: Any) -> Any:
        """The plain keys of `[llm]` are the default profile, and its tables are the others."""
        if not isinstance(table, dict):
            return table
        tables = (key for key, value in table.items() if isinstance(value, dict | Profile))
        named = {key: table[key] for key in tables if key != "extra_body"}
        plain = {key: value for key, value in table.items() if key not in named}
        return {DEFAULT_PROFILE: plain} | named if plain else named

    def profile(self, name: str) -> Profile:
        if name in self.llm:
            return self.llm[name]
        if name == DEFAULT_PROFILE:
            raise SaysoError(
                tr("No model is set up. Choose one in Settings, or pass --base-url and --model.")
            )
        raise SaysoError(tr("There is no model profile called “{name}” in Settings.").format(name=name))

    def rules_for(self, workspace: Path) -> Rules:
        return self.folder(workspace)

    def folder(self, workspace: Path) -> FolderSettings:
        """`[rules]`, and every table that names this folder, with values as written. Touches the disk."""
        tables = [self.folders[key] for key in self.folder_keys(workspace)]
        lists = {
            kind: tuple(value for table in (self.rules, *tables) for value in getattr(table, kind, ()))
            for kind in FolderSettings.model_fields.keys() - {"env", "boundary"}
        }
        env = {name: value for table in tables for name, value in table.env.items()}
        boundary = next((table.boundary for table in tables if table.boundary != "auto"), "auto")
        return FolderSettings.model_validate(lists | {"env": env, "boundary": boundary})

    def folder_keys(self, folder: str | Path) -> list[str]:
        """The keys of `[folders]` that mean this folder, as the user spelt them. Touches the disk."""
        if not self.folders:
            return []
        real = real_folder(folder)
        return [
            key for key in self.folders if key == folder or (is_full_path(key) and _same_folder(key, real))
        ]


def _schema() -> dict[str, set[str]]:
    empty = Settings()
    kinds: dict[str, type[Value]] = {name: type(getattr(empty, name)) for name in Settings.model_fields}
    kinds |= {"llm": Profile, "folders": FolderSettings}
    return {name: set(kind.model_fields) for name, kind in kinds.items()}


def _mistakes(document: dict[str, Any], settings: Settings) -> list[str]:
    text = tr("“{folder}” names no folder. Give its full path, or begin it with ~.")
    named = (*settings.folders, *settings.privacy.local_only, *settings.knowledge.folders)
    vague = (text.format(folder=name) for name in named if not is_full_path(name))
    return list(islice(chain(unknown_keys(document, _schema()), vague), _MAX_MISTAKES))


SettingEdit = tuple[tuple[str, ...], object]
"""A key, given by its path, and its new value. None removes it."""


def profile_edits(name: str, profile: Profile | None) -> list[SettingEdit]:
    """The edits that save the profile under this name, or with None delete it."""
    if profile is None and name != DEFAULT_PROFILE:
        return [(("llm", name), None)]
    table = ("llm",) if name == DEFAULT_PROFILE else ("llm", name)
    fields = profile.model_dump(exclude_defaults=True) if profile else {}
    return [((*table, field), fields.get(field)) for field in Profile.model_fields]


def _list_edits(
    settings: Settings, folder: str | None, kind: FolderList, add: Sequence[str], remove: Sequence[str]
) -> list[SettingEdit]:
    """A value is removed from every table that names the folder, and is added to the last."""
    tables: dict[tuple[str, ...], Rules] = {("rules",): settings.rules}
    if folder is not None:
        keys = settings.folder_keys(folder) or [folder]
        tables = {("folders", key): settings.folders.get(key, FolderSettings()) for key in keys}
    before = {name: list(getattr(table, kind)) for name, table in tables.items()}
    after = {name: [value for value in values if value not in remove] for name, values in before.items()}
    known = {value for values in before.values() for value in values}
    after[list(after)[-1]] += [value for value in dict.fromkeys(add) if value not in known]
    return [((*name, kind), values or None) for name, values in after.items() if values != before[name]]


class SettingsFile:
    """Every method touches the disk, and raises `SaysoError` if the file is broken or cannot be written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._last: tuple[str, Settings] | None = None
        self.mistakes: tuple[str, ...] = ()
        """What had no effect in the file when it was last loaded, in words for the user."""

    def load(self) -> Settings:
        text, last = self._read(), self._last
        if last is None or last[0] != text:
            settings = self._parse(text)
            self.mistakes = tuple(map(self._located, _mistakes(tomllib.loads(text), settings)))
            last = self._last = text, settings
        return last[1]

    def change(self, edits: Iterable[SettingEdit]) -> Settings:
        return self._change(lambda _: edits)

    def change_rules(
        self, folder: str | None, kind: FolderList, *, add: Sequence[str] = (), remove: Sequence[str] = ()
    ) -> Settings:
        """Change a list of one folder's, under any spelling, or with None a list that holds everywhere."""
        return self._change(lambda settings: _list_edits(settings, folder, kind, add, remove))

    def change_folder(
        self,
        workspace: Path,
        *,
        path: Sequence[str] = (),
        readable: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
    ) -> Settings:
        """Add to what a folder's commands are given, in the table that the user already wrote for it."""

        def edits(settings: Settings) -> list[SettingEdit]:
            folder = str(workspace)
            key = (settings.folder_keys(folder) or [folder])[-1]  # the last table's variables win
            return [
                *_list_edits(settings, folder, "path", path, ()),
                *_list_edits(settings, folder, "readable", readable, ()),
                *((("folders", key, "env", name), value) for name, value in (env or {}).items()),
            ]

        return self._change(edits)

    def _change(self, edits_to: Callable[[Settings], Iterable[SettingEdit]]) -> Settings:
        """The edits are worked out under the lock, so that two at once do not lose one another."""
        import tomlkit

        try:
            from filelock import FileLock

            with FileLock(self.path.with_name(".config.lock")):
                edits = edits_to(self._parse(text := self._read()))
                document = tomlkit.parse(text)
                for (*tables, key), value in edits:
                    table: Any = document
                    for name in tables:
                        table = table.setdefault(name, tomlkit.table(is_super_table=name == "folders"))
                    if value is None:
                        table.pop(key, None)
                    else:
                        table[key] = value
                settings = self._parse(text := tomlkit.dumps(document))
                self._write(text)
        except OSError as error:
            raise SaysoError(explain(error)) from error
        return settings

    def _read(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise SaysoError(explain(error)) from error
        except UnicodeError as error:
            raise self._broken(tr("it is not saved as UTF-8")) from error

    def _parse(self, text: str) -> Settings:
        try:
            return Settings.model_validate(document := tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise self._broken(str(error)) from error
        except ValidationError as error:
            hints = islice(unknown_keys(document, _schema()), _MAX_MISTAKES)
            raise self._broken(describe_invalid(error), *hints) from error

    def _write(self, text: str) -> None:
        target = self.path.resolve()  # it may be a link into the user's dotfiles
        staged = target.with_name(target.name + ".new")
        staged.touch(0o600)
        with staged.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(target)

    def _broken(self, cause: str, *hints: str) -> SaysoError:
        message = tr("The settings file {path} cannot be used: {cause}. Correct it, then try again.")
        return SaysoError(sentences(message.format(path=self.path, cause=cause), *hints))

    def _located(self, mistake: str) -> str:
        return tr("In {file}: {mistake}").format(file=self.path.name, mistake=mistake)


def mode_name(mode: Mode) -> str:
    return {"ask": tr("Ask first"), "rehearse": tr("Rehearse first"), "draft": tr("Review at the end")}[mode]
