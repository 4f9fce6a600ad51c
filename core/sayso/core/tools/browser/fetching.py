"""`download` and `download_images`: fetches files with the browser's cookies and through its proxy."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from sayso.core.base.errors import CallError
from sayso.core.base.language import count, tr
from sayso.core.task.events import WebSource
from sayso.core.task.state import TaskState
from sayso.core.toolkit.tool import AskAgain
from sayso.core.tools.browser import downloads, pictures
from sayso.core.tools.browser.arguments import ActionProgress
from sayso.core.tools.browser.call_result import BrowserResult
from sayso.core.tools.browser.downloads import Fetched
from sayso.core.tools.browser.fetcher import Fetcher, UnapprovedSite
from sayso.core.tools.browser.session import Session
from sayso.core.tools.browser.sites import is_web, web_address

_MAX_PARALLEL = 6


async def download(session: Session, progress: ActionProgress, result: BrowserResult) -> None:
    """Raises `AskAgain` once for all the unapproved sites that it met, so that they share one card."""
    arguments, slots = progress.arguments, asyncio.Semaphore(_MAX_PARALLEL)
    progress.fetched = progress.fetched or {url: url for url in arguments.addresses}
    progress.detours = {}

    async def get(asked: str, url: str) -> None:
        try:
            async with slots:
                found = await _get(fetcher, url, session.found_on.get(asked), arguments.action == "download")
        except CallError as error:
            progress.fetched[asked] = error
            return
        if isinstance(found, UnapprovedSite):
            progress.fetched[asked] = found.url
            progress.detours[found.site] = session.passwords.hide(found.url)
        else:
            progress.fetched[asked] = found

    async with await asyncio.to_thread(Fetcher, session.proxy, session.network, session) as fetcher:
        await asyncio.gather(*(get(a, url) for a, url in progress.fetched.items() if isinstance(url, str)))
    if progress.detours:
        raise AskAgain
    await asyncio.to_thread(
        _save_file if arguments.action == "download" else _save_pictures, progress, result
    )


async def _get(fetcher: Fetcher, url: str, page: str | None, any_file: bool) -> Fetched | UnapprovedSite:
    if any_file:
        return await fetcher.get(web_address(url), page, downloads.MAX_BYTES, downloads.MAX_SECONDS, "*/*")
    found = await fetcher.get(
        web_address(url), page, pictures.MAX_BYTES, pictures.MAX_SECONDS, pictures.ACCEPTED
    )
    return pictures.with_true_suffix(found) if isinstance(found, Fetched) else found


def _save_file(progress: ActionProgress, result: BrowserResult) -> None:
    [found] = progress.fetched.values()
    assert not isinstance(found, str)
    result.save_download(found, progress.arguments.save_to)


def _save_pictures(progress: ActionProgress, result: BrowserResult) -> None:
    arrived = {url: found for url, found in progress.fetched.items() if isinstance(found, Fetched)}
    folder, paths = progress.arguments.save_to or pictures.FOLDER, dict[str, str]()
    if arrived:
        found_on = _pages_that_name(result.context.journal.state, arrived) | result.session.found_on
        result.files, paths = pictures.files_to_write(result.context.tree, folder, arrived, found_on)
    lines = (
        f"{number}. {paths.get(url) or f'Failed: {url[:100]} {progress.fetched[url]}'}"
        for number, url in enumerate(progress.arguments.addresses, 1)
    )
    result.show_part("\n".join(lines), more=f"The rest are in {pictures.SOURCES}.")
    result.say(f"[{len(arrived)} of {len(progress.fetched)} pictures arrived, numbered as you gave them.]")
    result.status = "ok" if arrived else "error"
    result.gist = count(len(arrived), tr("{n} picture"), tr("{n} pictures"))
    result.sources = [WebSource(url=url) for url in arrived]


def _pages_that_name(state: TaskState, addresses: Collection[str]) -> dict[str, str]:
    """By address, a page whose saved copy holds it. It may have been read without the browser."""
    found: dict[str, str] = {}
    for page, copies in list(state.copies.items()):
        with suppress(OSError):
            text = "".join(Path(copy).read_text("utf-8") for copy in list(copies)) if is_web(page) else ""
            found |= {address: page for address in addresses if address in text}
    return found
