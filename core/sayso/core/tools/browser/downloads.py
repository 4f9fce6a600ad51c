"""Limits and safe names for downloaded files, and the downloads that a page starts itself."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from sayso.core.base.errors import CallError
from sayso.core.base.visible import HIDDEN

if TYPE_CHECKING:
    from playwright.async_api import Download

MAX_BYTES = 200_000_000
MAX_SECONDS = 600
STALLED_SECONDS = 20
_MAX_AT_ONCE = 10
_POLL_SECONDS = 0.1
_UNSAFE = re.compile(r'[<>:"/\\|?*\s]+')


@dataclass(frozen=True)
class Fetched:
    url: str
    name: str
    """The site's suggestion, which is not yet safe to use as a path."""
    data: bytes
    content_type: str = ""


def too_big(max_bytes: int) -> CallError:
    return CallError(f"It is over the limit of {max_bytes / 1e6:g} MB.")


def free_path(folder: str, name: str, taken: Callable[[str], object]) -> str:
    """The site chose `name`, so it must not escape the folder, hide the file or overwrite another."""
    safe = PurePosixPath(_UNSAFE.sub("_", HIDDEN.sub("", name)).strip("._") or "download")
    stem, suffix, number = safe.stem[:60], safe.suffix[:12], 1
    path = str(PurePosixPath(folder, stem + suffix))
    while taken(path):
        number += 1
        path = str(PurePosixPath(folder, f"{stem}-{number}{suffix}"))
    return path


class Downloads:
    """Holds the files that the browser saves into `folder` until a call collects them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._started: list[asyncio.Task[Fetched | CallError]] = []

    @property
    def waiting(self) -> bool:
        return bool(self._started)

    def add(self, download: "Download") -> None:
        self._started.append(asyncio.create_task(self._receive(download, len(self._started))))

    async def collect(self) -> list[Fetched | CallError]:
        started, self._started = self._started, []
        return await asyncio.gather(*started)

    async def close(self) -> None:
        for task in self._started:
            task.cancel()
        await asyncio.gather(*self._started, return_exceptions=True)

    async def _receive(self, download: "Download", earlier_count: int) -> Fetched | CallError:
        from playwright.async_api import Error

        transfer = asyncio.create_task(download.path())
        try:
            if earlier_count >= _MAX_AT_ONCE:
                raise CallError(f"Only {_MAX_AT_ONCE} are taken at a time.")
            await self._watch(transfer)
            data = await asyncio.to_thread(transfer.result().read_bytes)
            return Fetched(download.url, download.suggested_filename, data)
        except (CallError, Error) as error:
            return CallError(f"{download.suggested_filename[:100]}: {error}")
        finally:
            transfer.cancel()
            with suppress(Error):
                await download.cancel()
                await download.delete()

    async def _watch(self, transfer: asyncio.Task[Path]) -> None:
        """Playwright does not report a download's progress, so this polls the folder's size."""
        clock = asyncio.get_running_loop().time
        size, began_at, grew_at = 0, clock(), clock()
        while not transfer.done():
            await asyncio.wait([transfer], timeout=_POLL_SECONDS)
            if (now := await asyncio.to_thread(self._size)) > MAX_BYTES:
                raise too_big(MAX_BYTES)
            if now != size:
                size, grew_at = now, clock()
            if clock() > min(grew_at + STALLED_SECONDS, began_at + MAX_SECONDS):
                raise CallError("It took too long.")

    def _size(self) -> int:
        total = 0
        with suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    total += entry.stat().st_size
        return total
