"""`web_search`."""

from datetime import date
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import count, tr
from sayso.core.base.stopping import unless
from sayso.core.search.engine import SearchEngine
from sayso.core.search.errors import SearchError
from sayso.core.search.results import Hit, Query, SearchResults
from sayso.core.task import events as e
from sayso.core.task.wording import untrusted
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool

_MAX_RESULTS = 20
_FRAMING_BYTES = 200


def _searchable(query: str) -> str:
    if not (words := query.split()):
        raise ValueError("must not be empty")
    return " ".join(words)


class SearchArguments(Arguments):
    query: Annotated[str, Field(max_length=400), AfterValidator(_searchable)]
    num_results: int = Field(8, ge=1, le=_MAX_RESULTS)
    images: bool = Field(False, description="True to find pictures")
    since: date | None = Field(None, strict=False, description="YYYY-MM-DD")
    until: date | None = Field(None, strict=False)


class WebSearch(Tool[SearchArguments], online="always"):
    name = "web_search"
    description = (
        "Search the web, in any language. You get titles, addresses, dates and snippets:"
        " read a page before you rely on it."
    )
    arguments = SearchArguments
    takes_step = True

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Search"), str(arguments.get("query", "")))

    def describe(self, arguments: SearchArguments, call_id: str) -> Action:
        services = self._context.services
        engine = SearchEngine(services.settings.load().search, services.models.keys)
        try:
            engine.check()
        except SearchError as error:
            raise CallError(str(error)) from error
        permit = search_permit(engine)
        warning = tr("The query goes to {destination}.").format(destination=engine.destination)
        query = Query(
            arguments.query, arguments.num_results, arguments.images, arguments.since, arguments.until
        )
        return Action(
            "open",
            partial(self._search, engine, query),
            (e.CardWarning(kind="network", text=warning, key=permit.key),),
            permitted=permit.key in self._context.journal.state.permits,
            earns=(permit,),
            present=partial(_present, query),
            is_concurrent=True,
        )

    async def _search(self, engine: SearchEngine, query: Query) -> e.Effects:
        try:
            found = await unless(self._context.stop.wait(), engine.search(query))
        except SearchError as error:
            said = f"\n{untrusted(error.said)}" if error.said else ""
            return e.Effects(status="error", output=error.advice + said, gist=error.gist)
        except SaysoError as error:
            raise CallError(str(error)) from error
        if found is None:
            return e.Effects(status="cancelled", output="The user stopped it.", gist=tr("Stopped"))
        return _report(found, query, self._context.output_limit)


def search_permit(engine: SearchEngine) -> e.Permit:
    return e.Permit(
        key=f"search {engine.settings.engine} {engine.address}".strip(),
        text=tr("Search the web with {destination}").format(destination=engine.destination),
    )


async def _present(query: Query) -> e.Presentation:
    return e.Presentation(
        headline=tr("Wants to search for pictures") if query.images else tr("Wants to search the web"),
        terms=tr(
            "Approving also allows this task's later searches in the same place, which appear in the"
            " conversation. A query can hold words from your files, and cannot be taken back."
        ),
    )


def _report(found: SearchResults, query: Query, most_bytes: int) -> e.Effects:
    silent = [f"Engines that did not answer: {found.silent}"] if found.silent else []
    if not found.hits:
        lines = ["The search worked, and found nothing. Try fewer or other words.", *map(untrusted, silent)]
        return e.Effects(output="\n".join(lines), gist=tr("Nothing found"))
    entries: list[str] = []
    room = most_bytes - _FRAMING_BYTES - len(found.silent.encode(errors="replace"))
    for number, hit in enumerate(found.hits, 1):
        entry = f"{number}. {_entry(hit)}"
        room -= len(f"{entry}\n\n".encode()) + 2 * entry.count("<")  # which `untrusted` may widen
        if room < 0 and entries:
            break
        entries.append(entry)
    shown, left_out = found.hits[: len(entries)], len(found.hits) - len(entries)
    nouns = (tr("{n} picture"), tr("{n} pictures")) if query.images else (tr("{n} result"), tr("{n} results"))
    sources = {url: hit.title for hit in shown for url in (hit.page, hit.image) if url}
    return e.Effects(
        output=untrusted("\n\n".join(entries + silent))
        + (f"\n[{left_out} more did not fit.]" if left_out else ""),
        gist=count(len(shown), *nouns),
        sources=tuple(e.WebSource(url=url, title=title) for url, title in sources.items()),
    )


def _entry(hit: Hit) -> str:
    if hit.image:
        fields = {"Image": hit.image, "Size": hit.size, "Page": hit.page}
        return "\n".join([hit.title, *(f"{name}: {value}" for name, value in fields.items() if value)])
    dated = f" ({hit.published})" if hit.published else ""
    return f"{hit.title}{dated}\n{hit.page}\n{hit.snippet}".rstrip()
