"""The saved models: listing, saving and removing them, and choosing the default."""

import asyncio
import itertools
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from pydantic import ValidationError
from PySide6.QtCore import QObject, Signal

from sayso.core.facade.common import (
    DEFAULT_PROFILE,
    DownloadSettings,
    Profile,
    SaysoError,
    SettingEdit,
    Settings,
    SettingsFile,
    profile_edits,
    tr,
)
from sayso.core.facade.start import display_name
from sayso.core.facade.tasks import ModelPool

_RESERVED = {DEFAULT_PROFILE, *Profile.model_fields}
"""Keys that `[llm]` needs for itself."""


@dataclass(frozen=True)
class ProfileEntry:
    name: str
    profile: Profile
    is_default: bool


class Profiles(QObject):
    """A named profile becomes the default by being copied to `[llm]`, so that its name goes on working.

    Every change starts from the file as it is now, and raises `SaysoError` if it cannot be made.
    """

    loaded = Signal()
    saved = Signal()

    def __init__(self, file: SettingsFile, models: ModelPool, parent: QObject) -> None:
        super().__init__(parent)
        self.models = models
        self.settings = Settings()
        self._file = file

    @property
    def entries(self) -> list[ProfileEntry]:
        named = dict(self.settings.llm)
        default = named.pop(DEFAULT_PROFILE, None)
        default_name = next((name for name, profile in named.items() if profile == default), None)
        entries = [ProfileEntry(name, profile, name == default_name) for name, profile in named.items()]
        return (
            [ProfileEntry(DEFAULT_PROFILE, default, True), *entries]
            if default and default_name is None
            else entries
        )

    async def load(self) -> None:
        self.settings = await asyncio.to_thread(self._file.load)
        self.loaded.emit()

    async def save(self, name: str, profile: Profile, replacing: ProfileEntry | None) -> None:
        """An empty name is made up from the model's. The first profile becomes the default."""
        await self.load()
        old_name = replacing.name if replacing else None
        if name and name != old_name and (name in self.settings.llm or name in _RESERVED):
            raise SaysoError(tr("The name “{name}” is taken. Choose another.").format(name=name))
        name = name or old_name or self._free_name(profile)
        edits = profile_edits(name, profile)
        if old_name and old_name != name:
            edits += profile_edits(old_name, None)
        if DEFAULT_PROFILE not in self.settings.llm or (replacing and replacing.is_default):
            edits += profile_edits(DEFAULT_PROFILE, profile)
        await self._change(edits)

    async def make_default(self, profile: Profile) -> None:
        """A default that had no name is kept under a new one."""
        await self.load()
        edits = profile_edits(DEFAULT_PROFILE, profile)
        for entry in self.entries:
            if entry.name == DEFAULT_PROFILE and entry.profile != profile:
                edits += profile_edits(self._free_name(entry.profile), entry.profile)
        await self._change(edits)

    async def remove(self, entry: ProfileEntry) -> None:
        """The next profile takes over as the default, and a key that no profile needs is forgotten."""
        await self.load()
        others = [other.profile for other in self.entries if other.name != entry.name]
        edits = profile_edits(entry.name, None)
        if entry.is_default:
            edits += profile_edits(DEFAULT_PROFILE, others[0] if others else None)
        await self._change(edits)
        if entry.profile.base_url and _host(entry.profile) not in map(_host, others):
            await asyncio.to_thread(self.models.keys.set, entry.profile.base_url, "")

    async def set_source(self, text: str) -> None:
        """An empty address means Hugging Face itself, or the mirror in `HF_ENDPOINT`."""
        try:
            downloads = DownloadSettings(source=text) if text.strip() else DownloadSettings()
        except ValidationError as error:
            raise SaysoError(tr("The download source must start with http:// or https://.")) from error
        await self.load()
        if downloads.address != self.settings.downloads.address:
            await self._change([(("downloads", "source"), downloads.source if text.strip() else None)])

    async def release_unless_saved(self, profile: Profile) -> None:
        if profile not in self.settings.llm.values():
            await self.models.release(profile)

    async def _change(self, edits: list[SettingEdit]) -> None:
        before, self.settings = self.settings, await asyncio.to_thread(self._file.change, edits)
        for profile in before.llm.values():
            await self.release_unless_saved(profile)
        self.loaded.emit()
        self.saved.emit()

    def _free_name(self, profile: Profile) -> str:
        stem = re.sub(r"\W+", "-", display_name(profile).lower()).strip("-") or profile.kind
        names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
        return next(name for name in names if name not in self.settings.llm and name not in _RESERVED)


def _host(profile: Profile) -> str:
    return urlsplit(profile.base_url.lower()).netloc
