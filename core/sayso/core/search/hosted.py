"""The engines that answer in JSON: SearXNG, Tavily, Brave, and Bocha, which mainland China reaches."""

import asyncio
import html
import json
import re
from dataclasses import dataclass
from typing import Any

from sayso.core.base.http import client
from sayso.core.search import errors
from sayso.core.search.results import Hit, Query, SearchResults

_MAX_BYTES = 5_000_000
_OUT_OF_CREDIT = (402, 432, 433)  # the last two are Tavily's own


@dataclass(frozen=True)
class SearchServer:
    name: str
    url: str
    key: str

    async def request_json(self, method: str, path: str, **request: Any) -> Any:
        """Follows no redirect, which would send the query and key somewhere the user did not approve."""
        import httpx2

        body = bytearray()
        try:
            async with (
                await asyncio.to_thread(client, self.url) as http,
                http.stream(method, self.url + path, follow_redirects=False, **request) as response,
            ):
                async for piece in response.aiter_bytes():
                    body += piece
                    if len(body) > _MAX_BYTES:
                        raise errors.not_results(self.name)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            # Other errors may quote the request, and so its key.
            cause = str(error) if isinstance(error, httpx2.ConnectError) else ""
            raise errors.unreachable(self.name, cause or type(error).__name__) from None
        if response.has_redirect_location:
            raise errors.moved(self.name, response.headers["Location"].partition("?")[0])
        if response.status_code != 200:
            raise self._error_for(response.status_code, body)
        return await asyncio.to_thread(json.loads, body)

    def _error_for(self, status: int, body: bytearray) -> errors.SearchError:
        if status == 401 or b"SUBSCRIPTION_TOKEN_INVALID" in body:  # Brave sends that with 422
            return errors.wrong_key(self.name) if self.key else errors.login_needed(self.name)
        if status == 403:
            return errors.blocked(self.name, "HTTP 403") if self.key else errors.json_off(self.name)
        if status in _OUT_OF_CREDIT or b"QUOTA_LIMITED" in body:  # Brave sends that with 429
            return errors.out_of_credit(self.name)
        return errors.rate_limited(self.name) if status == 429 else errors.http_error(self.name, status)


async def searxng(server: SearchServer, query: Query) -> SearchResults:
    fields = {"q": query.text, "format": "json", "categories": "images" if query.images else "general"}
    if query.region:
        fields["language"] = f"zh-{query.region}"
    if query.recency:
        fields["time_range"] = query.recency
    answer = await server.request_json(
        "GET", "" if server.url.endswith("/search") else "/search", params=fields
    )
    silent = ", ".join(f"{engine}: {why}" for engine, why in answer.get("unresponsive_engines", ()))
    if silent and not answer["results"]:
        raise errors.blocked(server.name, silent)
    hits = [
        Hit.of(row.get("title"), row.get("url"), image=row.get("img_src"), size=row.get("resolution"))
        if query.images
        else Hit.of(row.get("title"), row.get("url"), row.get("content"), row.get("publishedDate"))
        for row in answer["results"]
    ]
    return SearchResults(hits, silent)


async def tavily(server: SearchServer, query: Query) -> SearchResults:
    fields: dict[str, object] = {"query": query.text, "max_results": query.count}
    if query.region:
        fields["country"] = {"CN": "china", "TW": "taiwan"}[query.region]
    if query.period:
        fields |= {"start_date": str(query.period[0]), "end_date": str(query.period[1])}
    if query.images:
        fields |= {"include_images": True, "include_image_descriptions": True}
    answer = await server.request_json(
        "POST", "/search", json=fields, headers={"Authorization": f"Bearer {server.key}"}
    )
    if query.images:
        return SearchResults(
            [Hit.of(row.get("description"), "", image=row.get("url")) for row in answer["images"]]
        )
    return SearchResults(
        [
            Hit.of(r.get("title"), r.get("url"), r.get("content"), r.get("published_date"))
            for r in answer["results"]
        ]
    )


async def brave(server: SearchServer, query: Query) -> SearchResults:
    fields: dict[str, object] = {"q": query.text, "count": query.count}
    if query.region:
        fields |= {"country": query.region, "search_lang": {"CN": "zh-hans", "TW": "zh-hant"}[query.region]}
    if query.period and not query.images:
        fields["freshness"] = "{}to{}".format(*query.period)
    path = "/res/v1/images/search" if query.images else "/res/v1/web/search"
    headers = {"X-Subscription-Token": server.key, "Accept": "application/json"}
    answer = await server.request_json("GET", path, params=fields, headers=headers)
    if query.images:
        return SearchResults([_brave_image(row) for row in answer["results"]])
    if answer["type"] != "search":
        raise errors.not_results(server.name)
    rows = answer["web"]["results"] if answer.get("web") else ()  # it is left out when nothing is found
    return SearchResults(
        [
            Hit.of(
                _strip_markup(r.get("title")),
                r.get("url"),
                _strip_markup(r.get("description")),
                r.get("page_age"),
            )
            for r in rows
        ]
    )


async def bocha(server: SearchServer, query: Query) -> SearchResults:
    freshness = "{}..{}".format(*query.period) if query.period else "noLimit"
    fields = {"query": query.text, "count": query.count, "summary": True, "freshness": freshness}
    headers = {"Authorization": f"Bearer {server.key}"}
    answer = (await server.request_json("POST", "/v1/web-search", json=fields, headers=headers))["data"]
    rows = (answer.get("images" if query.images else "webPages") or {}).get("value") or ()
    return SearchResults([_bocha_image(row) if query.images else _bocha_page(row) for row in rows])


def _bocha_page(row: dict[str, Any]) -> Hit:
    return Hit.of(
        row.get("name"), row.get("url"), row.get("summary") or row.get("snippet"), row.get("datePublished")
    )


def _bocha_image(row: dict[str, Any]) -> Hit:
    size = f"{row.get('width')}x{row.get('height')}"
    return Hit.of(row.get("name"), row.get("hostPageUrl"), image=row.get("contentUrl"), size=size)


def _brave_image(row: dict[str, Any]) -> Hit:
    image = row.get("properties") or {}
    size = f"{image.get('width')}x{image.get('height')}"
    return Hit.of(row.get("title"), row.get("url"), image=image.get("url"), size=size)


def _strip_markup(marked_up: str | None) -> str:
    return html.unescape(re.sub("</?strong>", "", marked_up or ""))
