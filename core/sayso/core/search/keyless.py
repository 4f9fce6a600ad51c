"""Searching with ddgs, which needs no key because it reads the result pages of public engines."""

import asyncio
import random
import threading
from concurrent.futures import Future
from typing import Any

from sayso.core.base.http import proxy_for
from sayso.core.search import errors
from sayso.core.search.results import Hit, Query, SearchResults

_REGIONS = {"CN": "cn-zh", "TW": "tw-zh", None: "us-en"}
_TEXT_ENGINES = ("brave", "duckduckgo", "mojeek", "startpage", "yahoo")
_IMAGE_ENGINES = ("bing", "duckduckgo")
_ENCYCLOPEDIAS = "wikipedia,grokipedia"
"""They only look up titles, so whether they answer says nothing about the search as a whole."""


async def search(name: str, query: Query) -> SearchResults:
    """Asks one engine at a time, so that a failure has a name and a cancelled query goes no further."""
    engines = await asyncio.to_thread(_engines, images=query.images)
    random.shuffle(engines)  # spreads the load, so that no one engine limits the user
    hits: dict[str, Hit] = {}
    failed = []
    for backend in engines if query.images else [_ENCYCLOPEDIAS, *engines]:
        found = await _ask_in_thread(backend, query)
        if found is None and backend in engines:
            failed.append(backend)
        for hit in found or ():
            hits.setdefault(hit.image or hit.page, hit)
        if len(hits) >= query.count:
            break
    silent = ", ".join(f"{engine}: no connection" for engine in sorted(failed))
    if hits:
        return SearchResults(list(hits.values()), silent)
    raise (errors.unreachable if len(failed) == len(engines) else errors.empty_or_blocked)(name, silent)


def _engines(*, images: bool) -> list[str]:
    """Versions of ddgs turn engines off. Asked for one of those, it would ask all the others at once."""
    from ddgs.engines import ENGINES

    working = ENGINES["images" if images else "text"]
    return [name for name in (_IMAGE_ENGINES if images else _TEXT_ENGINES) if name in working]


async def _ask_in_thread(backend: str, query: Query) -> list[Hit] | None:
    """Uses a daemon thread, because Sayso would wait for one of the loop's own threads when it closes."""
    result = Future[list[Hit] | None]()

    def work() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(_ask(backend, query))
            except Exception as error:
                result.set_exception(error)

    threading.Thread(target=work, name="search", daemon=True).start()
    return await asyncio.wrap_future(result)


def _ask(backend: str, query: Query) -> list[Hit] | None:
    """None if the request failed. Empty if the engine found nothing or refused: ddgs reports both alike."""
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    ddgs = DDGS(proxy=proxy_for("https://duckduckgo.com"))
    recent = {"timelimit": query.recency[0]} if query.recency else {}
    ask = ddgs.images if query.images else ddgs.text
    try:
        rows = ask(
            query.text, region=_REGIONS[query.region], max_results=query.count, backend=backend, **recent
        )
    except DDGSException as error:
        return [] if "No results found" in str(error) else None
    return [_hit(row) for row in rows]


def _hit(row: dict[str, Any]) -> Hit:
    if "image" in row:
        return Hit.of(row["title"], row["url"], image=row["image"], size=f"{row['width']}x{row['height']}")
    return Hit.of(row["title"], row["href"], row["body"])
