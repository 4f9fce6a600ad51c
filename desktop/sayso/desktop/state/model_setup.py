"""The logic of a model's form: estimating its memory, downloading it, testing it and storing its key."""

import asyncio
import os
import re
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

import psutil
from PySide6.QtCore import QObject, Signal

from sayso.core.facade import models
from sayso.core.facade.common import KEY_VARIABLE, Profile, SaysoError, byte_size, count, sentences, tr
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.model_profiles import Profiles
from sayso.desktop.theme import Tone

_TONES: dict[str, Tone] = {"works": "good", "no_tools": "warn", "context_too_small": "warn", "failed": "bad"}
_SAFE_MEMORY_SHARE = 0.7
"""The share of a computer's memory that a model can take and leave room for the rest."""


@dataclass(frozen=True)
class SetupStatus:
    text: str = ""
    tone: Tone = "plain"
    progress: float | None = None
    """From 0 to 1, where it is known."""


class ModelSetup(QObject):
    """Runs one job at a time, and reports its progress in `status`."""

    changed = Signal()

    def __init__(self, profiles: Profiles, parent: QObject) -> None:
        super().__init__(parent)
        self.status = SetupStatus()
        self.busy = False
        self._profiles = profiles
        self._models = profiles.models
        self._jobs = Jobs(self, lambda message: self._set_idle(SetupStatus(message, "bad")))

    def start(self, job: Coroutine[Any, Any, object]) -> None:
        self._jobs.cancel()
        self.busy = True
        self._report(SetupStatus())
        self._jobs.start(self._finish(self._jobs.start(job)))

    def cancel(self) -> None:
        """Cancel the running job and clear the status."""
        self._jobs.cancel()
        self._set_idle(SetupStatus())

    async def _finish(self, job: asyncio.Task[Any]) -> None:
        await asyncio.wait([job])
        self._set_idle(self.status)

    def _set_idle(self, status: SetupStatus) -> None:
        self.busy = False
        self._report(status)

    def _report(self, status: SetupStatus) -> None:
        self.status = status
        self.changed.emit()

    def _report_verdict(self, verdict: models.connection_test.Verdict) -> None:
        self._report(SetupStatus(verdict.text, _TONES[verdict.outcome]))


class EndpointSetup(ModelSetup):
    models_listed = Signal(list)
    context_found = Signal(int)

    def __init__(self, profiles: Profiles, parent: QObject) -> None:
        super().__init__(profiles, parent)
        self._has_keyring: bool | None = None
        Jobs(self, lambda message: self._report(SetupStatus(message, "bad"))).start(self._find_keyring())

    @property
    def key_note(self) -> SetupStatus:
        if os.environ.get(KEY_VARIABLE):
            message = tr("{variable} is set, and is used in place of any key entered here.")
            return SetupStatus(message.format(variable=KEY_VARIABLE), "warn")
        if self._has_keyring is None:
            return SetupStatus(tr("Looking for a keyring…"))
        if self._has_keyring:
            return SetupStatus(tr("Kept in this computer's keyring, never in a file."))
        return SetupStatus(
            tr("No keyring is available, so the key is held in memory until Sayso closes."), "warn"
        )

    async def list_models(self, base_url: str, key: str) -> None:
        """Here and below, an empty key stands for the stored one."""
        self._report(SetupStatus(tr("Connecting…")))
        if names := await models.list_models(base_url, await self._or_stored(key, base_url)):
            self.models_listed.emit(names)
            one = tr("The server has {n} model. Test the connection to try it.")
            many = tr("The server has {n} models. Choose one, then test the connection.")
            self._report(SetupStatus(count(len(names), one, many)))
        else:
            message = tr("The server lists no models. Check the address, or type a model's name.")
            self._report(SetupStatus(message, "warn"))

    async def test(self, profile: Profile, key: str) -> None:
        self._report(SetupStatus(tr("Asking the model to call a tool…")))
        verdict = await models.connection_test.try_endpoint(
            profile, await self._or_stored(key, profile.base_url)
        )
        if verdict.context_tokens:
            self.context_found.emit(verdict.context_tokens)
        self._report_verdict(verdict)

    async def test_vision(self, profile: Profile, key: str) -> bool | None:
        return await models.connection_test.detect_vision(
            profile, await self._or_stored(key, profile.base_url)
        )

    async def store_key(self, profile: Profile, key: str) -> None:
        """Raises once if the keyring refuses, so that the user knows that the key was not saved."""
        if key and not await asyncio.to_thread(self._models.keys.set, profile.base_url, key):
            warned, self._has_keyring = self._has_keyring is False, False
            if not warned:
                raise SaysoError(
                    tr("The keyring did not take the key. Unlock it and try again, or go on anyway.")
                )

    async def _or_stored(self, key: str, base_url: str) -> str:
        return key or await asyncio.to_thread(self._models.keys.get, base_url)

    async def _find_keyring(self) -> None:
        self._has_keyring = await asyncio.to_thread(self._models.keys.has_keyring)
        self.changed.emit()


class BuiltinSetup(ModelSetup):
    def __init__(self, profiles: Profiles, parent: QObject) -> None:
        super().__init__(profiles, parent)
        self.release = self._models.download.release
        self.received = 0
        """Bytes of the default model that are on disk."""
        self.downloaded = False
        self.weights: models.Weights | None = None
        """Of the chosen model, if it is usable."""
        self._memory = psutil.virtual_memory().total
        self._inspecting = Jobs(self, lambda message: self._report(SetupStatus(message, "bad")))

    def choose(self, gguf: str | None) -> None:
        """Inspect a GGUF file, or the default model if it is None."""
        self._inspecting.cancel()
        self.weights = None if gguf is not None else self.release.weights
        self.cancel()
        self._inspecting.start(self._inspect(gguf))

    def needs(self, context: int | None) -> SetupStatus:
        if lack := models.lack_of_runtime():
            return SetupStatus(lack, "bad")
        if self.weights is None:
            return SetupStatus()
        needed, total = self.weights.memory(context), self._memory
        text = tr(
            "Takes {size} on disk, and about {needed} of memory with a context of {tokens} tokens. "
            "This computer has {total} of memory."
        ).format(
            size=byte_size(self.weights.size),
            needed=byte_size(needed),
            tokens=f"{self.weights.context(context):,}",
            total=byte_size(total),
        )
        if needed < total * _SAFE_MEMORY_SHARE:
            return SetupStatus(text)
        if needed < total:
            return SetupStatus(
                sentences(text, tr("Close other programs, or lower the context size.")), "warn"
            )
        return SetupStatus(
            sentences(text, tr("Choose a smaller model or context size, or use a server.")), "bad"
        )

    async def complete(self, profile: Profile) -> Profile:
        """Check the profile's files, and cut its context down to what the model can hold."""
        weights, paths = self.release.weights, {}
        if profile.gguf:
            weights = await asyncio.to_thread(models.read_weights, path := models.full_path(profile.gguf))
            paths["gguf"] = str(path)
        if profile.chat_template:
            await asyncio.to_thread(models.read_template, path := models.full_path(profile.chat_template))
            paths["chat_template"] = str(path)
        return profile.model_copy(update=paths | {"context_tokens": weights.context(profile.context_tokens)})

    async def test(self, profile: Profile, source: str) -> None:
        """Download the default model first, if that is the choice."""
        if lack := models.lack_of_runtime():
            raise SaysoError(lack)
        profile = await self.complete(profile)
        if not profile.gguf and not self.downloaded:
            await self._profiles.set_source(source)
            self._report(SetupStatus(tr("Connecting…")))
            await self._models.download.run(self._profiles.settings.downloads.address, self._show_progress)
            self.downloaded = True
        try:
            self._report(SetupStatus(tr("Loading the model…")))
            model = await self._models.open(profile)
            self._report(SetupStatus(tr("Asking the model to call a tool…")))
            verdict = await models.connection_test.try_model(model)
        finally:
            await self._profiles.release_unless_saved(profile)
        self._report_verdict(
            models.connection_test.check_context_size(verdict, models.ServedModel(profile.context_tokens))
        )

    async def _inspect(self, gguf: str | None) -> None:
        if gguf is None:
            self.received = await asyncio.to_thread(self._models.download.received)
            self.downloaded = await asyncio.to_thread(self._models.download.path.exists)
        elif gguf:
            self.weights = await asyncio.to_thread(models.read_weights, models.full_path(gguf))
        self.changed.emit()

    def _show_progress(self, stage: str, done: int) -> None:
        size = self.release.weights.size
        if stage == "fetching":
            self.received = done
            text = tr("Downloading: {share} of {size}").format(
                share=f"{done / size:.1%}", size=byte_size(size)
            )
        else:
            text = tr("Checking the download…")
        if (status := SetupStatus(text, progress=round(done / size, 3))) != self.status:
            self._report(status)


def server_address(text: str) -> str:
    """Tidy an address that was typed or pasted, or raise `SaysoError`."""
    if blank := re.search(r"\{.*?\}", text):
        raise SaysoError(tr("The address still has {blank} in it. Fill that in.").format(blank=blank[0]))
    try:
        address = models.Address.parse(text.strip())
    except SaysoError:
        raise SaysoError(tr("Enter the server's address, such as https://example.com/v1.")) from None
    if address.public != address.root:
        raise SaysoError(tr("Take the password out of the address, and enter it as the key."))
    return str(address)
