"""The default model, and fetching it so that an interrupted download carries on where it stopped."""

import asyncio
import hashlib
import os
import shutil
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from sayso.core.base import http
from sayso.core.base.errors import SaysoError, explain
from sayso.core.base.language import byte_size, clause, tr
from sayso.core.base.profile import BUILTIN_MODEL_NAME
from sayso.core.llm.builtin.weights import Weights

_BLOCK = 1 << 18


@dataclass(frozen=True)
class Release:
    """One exact file on Hugging Face. Its hash is known beforehand, so a mirror need not be trusted."""

    name: str
    repository: str
    revision: str
    file: str
    sha256: str
    weights: Weights


DEFAULT_MODEL = Release(
    name=BUILTIN_MODEL_NAME,
    repository="unsloth/Qwen3.5-4B-GGUF",
    revision="e87f176479d0855a907a41277aca2f8ee7a09523",
    file="Qwen3.5-4B-Q4_K_M.gguf",
    sha256="00fe7986ff5f6b463e62455821146049db6f9313603938a70800d1fb69ef11a4",
    weights=Weights(size=2_740_937_888, longest_context=262_144, bytes_per_token=32_768),
)

OnProgress = Callable[[Literal["fetching", "checking"], int], object]
"""Called with the stage and the number of bytes that it has handled."""


class Download:
    """`path` exists only once the file is whole and checked. Until then its bytes are in a `.part` file."""

    def __init__(self, release: Release, folder: Path) -> None:
        self.release = release
        self.path = folder / release.file
        self._part = folder / f"{release.file}.part"

    def received(self) -> int:
        """How many bytes are on disk. Blocks."""
        for file in (self.path, self._part):
            with suppress(FileNotFoundError):
                return file.stat().st_size
        return 0

    async def run(self, source: str, on_progress: OnProgress) -> None:
        """Fetch what is missing. Cancelling keeps what has arrived."""
        lock = FileLock(self.path.with_suffix(".lock"), blocking=False, thread_local=False)
        try:
            await asyncio.to_thread(self.path.parent.mkdir, parents=True, exist_ok=True)
            with lock:
                if not await asyncio.to_thread(self.path.exists):
                    await self._fetch(source, on_progress)
                    await self._check(on_progress)
        except Timeout as error:
            raise SaysoError(tr("Another window is downloading this model. Wait for it to end.")) from error
        except OSError as error:
            raise SaysoError(explain(error)) from error

    async def _fetch(self, source: str, on_progress: OnProgress) -> None:
        release, size = self.release, self.release.weights.size
        if (done := await asyncio.to_thread(self.received)) >= size:
            return
        await asyncio.to_thread(self._check_space, size - done)
        on_progress("fetching", done)
        url = f"{source}/{release.repository}/resolve/{release.revision}/{release.file}"
        headers = {"Range": f"bytes={done}-", "Accept-Encoding": "identity"}
        client = await asyncio.to_thread(http.client, url)
        import httpx2  # which building the client has loaded

        try:
            async with client, client.stream("GET", url, headers=headers) as response:
                if not response.is_success:
                    raise _failed(source, f"HTTP {response.status_code}")
                if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                    done = 0
                if response.headers.get("Content-Length") not in (None, str(size - done)):
                    raise _failed(source, tr("it offers something other than the model"))
                if await self._store(response.aiter_bytes(_BLOCK), done, on_progress) < size:
                    raise _failed(source, tr("the connection closed early"))
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _failed(source, str(error) or tr("it does not answer")) from error

    async def _store(self, blocks: AsyncGenerator[bytes], done: int, on_progress: OnProgress) -> int:
        """Write what follows the first `done` bytes, and return how many there are then."""
        async with aclosing(blocks):
            with await asyncio.to_thread(self._part.open, "ab" if done else "wb") as part:
                async for block in blocks:
                    done += await asyncio.to_thread(part.write, block)
                    if done > self.release.weights.size:
                        break  # the check discards it
                    on_progress("fetching", done)
        return done

    async def _check(self, on_progress: OnProgress) -> None:
        digest = hashlib.sha256()
        with await asyncio.to_thread(self._part.open, "r+b") as part:
            while block := await asyncio.to_thread(part.read, 32 * _BLOCK):
                await asyncio.to_thread(digest.update, block)
                on_progress("checking", part.tell())
            await asyncio.to_thread(os.fsync, part.fileno())
        if digest.hexdigest() != self.release.sha256:
            await asyncio.to_thread(self._part.unlink)
            raise SaysoError(
                tr("The download was damaged and is deleted. Try again, or change the download source.")
            )
        await asyncio.to_thread(self._part.replace, self.path)

    def _check_space(self, needed: int) -> None:
        if (free := shutil.disk_usage(self.path.parent).free) < needed:
            message = tr("The model needs {needed} more, and {folder} has {free} free. Free some space.")
            raise SaysoError(
                message.format(needed=byte_size(needed), folder=self.path.parent, free=byte_size(free))
            )


def _failed(source: str, cause: str) -> SaysoError:
    message = tr(
        "The download from {source} failed: {cause}. "
        "Check your connection and try again, or change the download source to a mirror."
    )
    return SaysoError(message.format(source=source, cause=clause(cause)))
