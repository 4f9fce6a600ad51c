"""The search engine chosen in Settings, and where its queries go."""

import asyncio
from dataclasses import dataclass

from sayso.core.base.keys import Keys, without_login
from sayso.core.base.language import tr
from sayso.core.base.settings import Search
from sayso.core.search import errors, hosted, keyless
from sayso.core.search.results import Hit, Query, SearchResults

NAMES = {"ddgs": "ddgs", "searxng": "SearXNG", "tavily": "Tavily", "brave": "Brave Search", "bocha": "Bocha"}
TIMEOUT_SECONDS = 40.0

_KEYED_URLS = {
    "tavily": "https://api.tavily.com",
    "brave": "https://api.search.brave.com",
    "bocha": "https://api.bochaai.com",
}
_HOSTED = {"searxng": hosted.searxng, "tavily": hosted.tavily, "brave": hosted.brave, "bocha": hosted.bocha}


@dataclass(frozen=True)
class SearchEngine:
    settings: Search
    keys: Keys

    @property
    def name(self) -> str:
        return NAMES[self.settings.engine]

    @property
    def needs_key(self) -> bool:
        return self.settings.engine in _KEYED_URLS

    @property
    def url(self) -> str:
        engine = self.settings.engine
        return (self.settings.url or _KEYED_URLS.get(engine, "")) if engine in _HOSTED else ""

    @property
    def address(self) -> str:
        return without_login(self.url)

    @property
    def destination(self) -> str:
        """Where a query goes, in words for the user."""
        if self.settings.engine == "ddgs":
            return tr("public search engines such as DuckDuckGo, Brave, Startpage, Yahoo and Wikipedia")
        return tr("{name} at {address}").format(name=self.name, address=self.address)

    def check(self) -> None:
        """Raises `SearchError` if there is nowhere to send a query."""
        if self.settings.engine in _HOSTED and not self.url:
            raise errors.no_address()

    async def search(self, query: Query) -> SearchResults:
        """At most `query.count` hits, with no address repeated. Raises `SaysoError`."""
        self.check()
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                found = await self._ask(query)
        except TimeoutError:
            raise errors.timed_out(self.name) from None
        distinct: dict[str, Hit] = {}
        for hit in filter(query.admits, found.hits):
            if address := hit.image if query.images else hit.page:
                distinct.setdefault(address, hit)
        return SearchResults(list(distinct.values())[: query.count], found.silent[:400])

    async def _ask(self, query: Query) -> SearchResults:
        if self.settings.engine == "ddgs":
            return await keyless.search(self.name, query)
        key = await asyncio.to_thread(self.keys.get, self.url, "search") if self.needs_key else ""
        if self.needs_key and not key:
            raise errors.no_key(self.name)
        try:
            return await _HOSTED[self.settings.engine](hosted.SearchServer(self.name, self.url, key), query)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise errors.not_results(self.name) from error  # not JSON, or not of the engine's shape
