"""Turns a profile in the settings into a model that is ready for requests."""

import asyncio
import math
from contextlib import suppress
from dataclasses import replace

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.base.keys import Keys
from sayso.core.base.language import tr
from sayso.core.base.profile import Profile, display_name
from sayso.core.llm.builtin.download import DEFAULT_MODEL, Download, Release
from sayso.core.llm.builtin.prefix_cache import PrefixCaching
from sayso.core.llm.builtin.runtime import Launch, Runtime, full_path
from sayso.core.llm.builtin.weights import DEFAULT_CONTEXT, read_weights
from sayso.core.llm.client import ModelClient
from sayso.core.llm.model import Model
from sayso.core.llm.model_list import ServedModel, ask_server, parameters_in
from sayso.core.llm.prices import is_hosted
from sayso.core.llm.tour import TourModel


def context_size(profile: Profile) -> int | None:
    """In tokens, or None if only the server knows."""
    return profile.context_tokens or (DEFAULT_CONTEXT if profile.kind == "builtin" else None)


_OLLAMA_DEFAULT_CONTEXT = 4096
SMALL_PARAMETERS = 9.5e9
SMALLEST_CONTEXT = 8000
"""The full prompt and tools take about 3,500 tokens before any work is done."""


def is_small(profile: Profile, served: ServedModel) -> bool:
    """Whether a model does better with a short prompt and a few simple tools."""
    if profile.size != "auto":
        return profile.size == "small"
    parameters = served.parameters or parameters_in(display_name(profile)) or math.inf
    return parameters < SMALL_PARAMETERS or (served.tokens or math.inf) < SMALLEST_CONTEXT


class ModelPool:
    """Owns every client and runtime, and shares them between tasks."""

    def __init__(self, home: Home, keys: Keys, default_model: Release = DEFAULT_MODEL) -> None:
        self.keys = keys
        self.download = Download(default_model, home.models)
        self._prompts = home.models / "prompts"
        self._clients: dict[tuple[Profile, str], ModelClient] = {}
        self._connecting = asyncio.Lock()
        self._served: dict[Profile, ServedModel] = {}
        self._runtimes: dict[Launch, asyncio.Task[Runtime]] = {}

    async def open(self, profile: Profile, *, other_server: bool = False) -> Model:
        """Call this before each request: it notices a changed key, and restarts a runtime that died.

        An `other_server` is not the task's own, so it does not get the key in the environment.
        """
        if profile.kind == "tour":
            return TourModel()
        if profile.kind == "builtin":
            runtime = await self._runtime(self._launch(profile))
            client = await self._client(runtime.served(profile, display_name(profile)), runtime.key)
            return PrefixCaching(client, runtime)
        if not (profile.base_url and profile.model):
            raise SaysoError(tr("This model needs both an address and a name. Add them in Settings."))
        return await self._client(profile, await self._key(profile, other_server))

    async def served(
        self, profile: Profile, *, other_server: bool = False, fresh: bool = False
    ) -> ServedModel:
        """What a model's file or local server says of it. Hosted services are not asked.

        `fresh` asks again a server that has answered before, but does not wait for a model to load.
        """
        known = self._served.get(profile)
        is_unloaded = known and known.truncates and known.tokens is None
        if known and not (is_unloaded or (fresh and known != ServedModel())):
            return known
        found = ServedModel()
        if profile.kind == "builtin":
            with suppress(SaysoError):  # Opening the model reports it.
                weights = await asyncio.to_thread(read_weights, self._launch(profile).gguf)
                found = ServedModel(weights.context(profile.context_tokens), parameters=weights.parameters)
        elif profile.kind == "endpoint" and profile.base_url and not is_hosted(profile):
            key = await self._key(profile, other_server)
            found = await ask_server(profile.base_url, key, profile.model, load=not fresh)
            if found.truncates and not (fresh or found.tokens):
                found = replace(found, tokens=profile.context_tokens or _OLLAMA_DEFAULT_CONTEXT)
        self._served[profile] = found
        return found

    def forget(self) -> None:
        """A request has failed, so the server may not have been running when it was asked about itself."""
        self._served.clear()

    async def _key(self, profile: Profile, other_server: bool) -> str:
        key = None if other_server else self.keys.cached(profile.base_url)
        return key or await asyncio.to_thread(self.keys.stored, profile.base_url)

    async def release(self, profile: Profile) -> None:
        """Stop a built-in model, to free its memory. Opening it again starts it again."""
        if profile.kind == "builtin":
            await self._stop(self._launch(profile))

    async def close(self) -> None:
        for launch in list(self._runtimes):
            await self._stop(launch)
        async with self._connecting:
            while self._clients:
                await self._clients.popitem()[1].close()

    async def _client(self, profile: Profile, key: str) -> ModelClient:
        """The client for an earlier key stays open, since a reply may still be arriving through it."""
        async with self._connecting:
            if (profile, key) not in self._clients:
                self._clients[profile, key] = await asyncio.to_thread(ModelClient, profile, key)
            return self._clients[profile, key]

    def _launch(self, profile: Profile) -> Launch:
        gguf = full_path(profile.gguf) if profile.gguf else self.download.path
        template = full_path(profile.chat_template) if profile.chat_template else None
        return Launch(gguf, template, profile.context_tokens)

    async def _runtime(self, launch: Launch) -> Runtime:
        starting = self._runtimes.get(launch)
        if starting is None or (starting.done() and not _running(starting)):
            starting = self._runtimes[launch] = asyncio.create_task(self._start(launch))
        # Waiting this way lets the model go on loading when a caller is cancelled, as steering does.
        await asyncio.wait([starting])
        if starting.cancelled():
            raise SaysoError(tr("The built-in model was stopped while it loaded. Try again."))
        return starting.result()

    async def _start(self, launch: Launch) -> Runtime:
        if launch.gguf == self.download.path and not await asyncio.to_thread(launch.gguf.exists):
            raise SaysoError(tr("The built-in model has not been downloaded. Download it in Settings."))
        return await Runtime.start(launch, self._prompts)

    async def _stop(self, launch: Launch) -> None:
        if starting := self._runtimes.pop(launch, None):
            starting.cancel()
            await asyncio.wait([starting])
            if _running(starting):
                await starting.result().stop()


def _running(started: asyncio.Task[Runtime]) -> bool:
    return not started.cancelled() and started.exception() is None and started.result().alive
