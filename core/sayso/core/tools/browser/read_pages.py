"""`read_pages`: the main text of several addresses at once. A browser is used only where a page needs one."""

import asyncio
import importlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import Field

from sayso.core.base.errors import CallError
from sayso.core.base.language import count, tr
from sayso.core.base.stopping import unless
from sayso.core.claims.passages import matching_passages
from sayso.core.documents.limits import Unreadable
from sayso.core.task.events import Effects, Presentation, WebSource
from sayso.core.task.wording import untrusted
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, Arguments, AskAgain, CallSummary, Tool
from sayso.core.tools import sources
from sayso.core.tools.browser import cards, consent, page_text
from sayso.core.tools.browser.browsers import Browsers
from sayso.core.tools.browser.discovery import missing_browser
from sayso.core.tools.browser.network import Network
from sayso.core.tools.browser.sites import Site, web_address

if TYPE_CHECKING:
    from sayso.core.documents.article import WebArticle
    from sayso.core.tools.browser.fetcher import Fetcher

_MAX_PAGES = 12
_MAX_BYTES = 50_000_000
_MAX_SECONDS = 60
_HEADING_BYTES = 400
_MATCHING_BYTES = 2500
_ASKS_FOR_A_BROWSER = (401, 403, 503)


class ReadArguments(Arguments):
    urls: list[str] = Field(min_length=1, max_length=_MAX_PAGES)
    query: str | None = Field(None, description="To get only the passages with these words")
    part: int = Field(1, ge=1)


@dataclass
class _Reading:
    """One call's progress, since it is performed again when a redirect leads to a new site."""

    call_id: str
    arguments: ReadArguments
    next_url: dict[str, str]
    """For each address that was asked for, where it has led so far."""
    results: dict[str, "WebArticle | CallError"] = field(default_factory=dict)
    detours: dict[Site, str] = field(default_factory=dict)


class ReadPages(Tool[ReadArguments], online="always"):
    name = "read_pages"
    description = (
        "Read the main text and date of web pages or PDFs, several at once. Prefer it to browser_use."
    )
    arguments = ReadArguments
    takes_step = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._redirected: dict[str, _Reading] = {}

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        urls = arguments.get("urls")
        return CallSummary(tr("Read"), " ".join(map(str, urls)) if isinstance(urls, list) else "")

    def describe(self, arguments: ReadArguments, call_id: str) -> Action:
        reading, urls = self._redirected.get(call_id), list(map(web_address, arguments.urls))
        unsent = urls
        if reading and reading.arguments == arguments:
            unsent = []
        else:
            reading = _Reading(call_id, arguments, {url: url for url in urls})
        sites, perform = [*map(Site.of, urls), *reading.detours], partial(self._perform, reading)
        visit = consent.visiting(self._context, sites, unsent, perform, partial(_present, reading))
        return visit or Action("none", perform, permitted=True, is_concurrent=True)

    async def _perform(self, reading: _Reading) -> Effects:
        self._redirected.pop(reading.call_id, None)
        if not await unless(self._context.stop.wait(), self._read_all(reading)):
            return Effects(status="cancelled", output="The user stopped it.")
        if reading.detours:
            self._redirected[reading.call_id] = reading
            raise AskAgain
        return await asyncio.to_thread(self._report, reading)

    async def _read_all(self, reading: _Reading) -> bool:
        for module in (
            "documents.article",
            "tools.browser.fetcher",
        ):  # in a thread, or the window would stall
            await asyncio.to_thread(importlib.import_module, f"sayso.core.{module}")
        from sayso.core.base.proxy import Proxy
        from sayso.core.tools.browser.fetcher import Fetcher

        network = Network(self._context.journal.state, self._context.boundary.loopback)
        proxy, reading.detours = Proxy(network.addresses), {}
        await proxy.start()
        try:
            async with await asyncio.to_thread(Fetcher, proxy, network) as fetcher:
                unread = [url for url in reading.next_url if url not in reading.results]
                await asyncio.gather(*(self._read(fetcher, reading, url) for url in unread))
        finally:
            await proxy.close()
        return True

    async def _read(self, fetcher: "Fetcher", reading: _Reading, asked: str) -> None:
        from sayso.core.documents.article import read_article
        from sayso.core.tools.browser.fetcher import Refused, UnapprovedSite

        result: WebArticle | CallError
        try:
            found = await fetcher.get(
                reading.next_url[asked], None, _MAX_BYTES, _MAX_SECONDS, "text/html, */*"
            )
            reading.next_url[asked] = found.url
            if isinstance(found, UnapprovedSite):
                reading.detours[found.site] = found.url
                return
            result = await asyncio.to_thread(read_article, found.name, found.content_type, found.data)
            needs_browser = result.needs_scripts
        except Refused as refusal:
            result, needs_browser = refusal, refusal.status in _ASKS_FOR_A_BROWSER
        except (CallError, Unreadable) as error:
            result, needs_browser = CallError(str(error)), False
        in_browser = await self._in_browser(reading, reading.next_url[asked]) if needs_browser else None
        reading.results[asked] = in_browser or result

    async def _in_browser(self, reading: _Reading, url: str) -> "WebArticle | None":
        """The page once its scripts have run, in a tab of its own. None if that gives nothing."""
        from sayso.core.documents.article import from_html

        if await asyncio.to_thread(missing_browser, self._context):
            return None
        try:
            async with self._context.resource(Browsers).own.turn() as session:
                from sayso.core.tools.browser.action_runner import html_of

                html = await html_of(self._context, session, reading.call_id, url)
        except (CallError, AskAgain):
            return None
        article = await asyncio.to_thread(from_html, html)
        return article if article.text else None

    def _report(self, reading: _Reading) -> Effects:
        sections, kept = list[str](), list[WebSource]()
        read = {url: found for url, found in reading.results.items() if not isinstance(found, CallError)}
        share = _fair_share(
            [len(each.text.encode(errors="replace")) for each in read.values()], self._room(reading)
        )
        for asked, url in reading.next_url.items():
            if (article := read.get(asked)) is None:
                sections.append(untrusted(f"Address: {asked}\nNot read. {reading.results[asked]}"))
                continue
            source = sources.keep(self._context, url, article.title, article.text, article.published)
            kept += [source, *([source.model_copy(update={"url": asked})] if asked != url else [])]
            text, note = _excerpt(article.text, reading.arguments, share)
            facts = {"Page": article.title[:150], "Address": url, "Published": article.published}
            heading = "".join(f"{name}: {value}\n" for name, value in facts.items() if value)
            sections.append(untrusted(heading + text) + note)
            kept += (WebSource(url=link) for link in page_text.addresses(text))
        return Effects(
            output="\n".join(sections),
            status="ok" if read else "error",
            gist=count(len(read), tr("{n} page"), tr("{n} pages")),
            sources=tuple(kept),
        )

    def _room(self, reading: _Reading) -> int:
        limit = self._context.output_limit
        return max(limit - _HEADING_BYTES * len(reading.next_url), limit // 2)


async def _present(reading: _Reading, sites: Sequence[Site]) -> Presentation:
    return cards.reading(len(reading.next_url), sites, reading.detours.get(sites[0], ""))


def _fair_share(sizes: list[int], room: int) -> int:
    """The most bytes that one page may take. What short pages leave over goes to the long ones."""
    for place, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - place)):
            return share
        room -= size
    return max(sizes, default=0) + 1


def _excerpt(text: str, arguments: ReadArguments, most_bytes: int) -> tuple[str, str]:
    """What the model is given of a text, and the app's note on the rest."""
    if not text:
        return "", "\n[It has no main text. Try browser_use.]"
    if arguments.query and len(text.encode(errors="replace")) > min(most_bytes, _MATCHING_BYTES):
        found = matching_passages(text, arguments.query, min(most_bytes, _MATCHING_BYTES))
        return "\n…\n".join(
            found
        ), "\n[Only the best matches.]" if found else "\n[No passage has those words.]"
    parts = page_text.split(text, most_bytes)
    if len(parts) == 1:
        return text, ""
    number = min(arguments.part, len(parts))
    return parts[
        number - 1
    ], f"\n[Part {number} of {len(parts)}. Repeat the call with part, or with a query.]"
