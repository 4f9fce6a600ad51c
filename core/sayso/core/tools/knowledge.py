"""`search_knowledge`."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self

from pydantic import Field

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import count, tr
from sayso.core.base.stopping import unless
from sayso.core.documents.paging import fitting
from sayso.core.knowledge.library import KnowledgeResults
from sayso.core.knowledge.ranking import PassageHit
from sayso.core.knowledge.terms import MAX_QUERY_LENGTH
from sayso.core.task.events import Effects
from sayso.core.task.wording import inert, names, untrusted
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool

WAIT_SECONDS = 30
"""Seconds that a search waits for the index, before it makes do with what is there."""
_FRESH_SECONDS = 60
_FRAMING_BYTES = 400


class KnowledgeArguments(Arguments):
    query: str = Field("", max_length=MAX_QUERY_LENGTH)
    path: str = ""
    part: int = Field(1, ge=1)


class SearchKnowledge(Tool[KnowledgeArguments], online="never"):
    name = "search_knowledge"
    description = (
        "Search the user's library of documents by key words. To read on in a result, give its path and part."
    )
    arguments = KnowledgeArguments

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._library = context.services.knowledge
        self._last_refresh: tuple[object, float] = None, 0

    @classmethod
    async def available(cls, context: ToolContext) -> list[Self]:
        settings = await context.services.read_settings()
        return [cls(context)] if settings.knowledge.folders and not context.setup.client else []

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Your documents"), str(arguments.get("query") or arguments.get("path") or ""))

    def describe(self, arguments: KnowledgeArguments, call_id: str) -> Action:
        library, most, local_only = self._library, self._context.output_limit, self._context.local_only
        if arguments.path:
            read = partial(library.read, arguments.path, arguments.part, local_only=local_only)
            return Action("none", partial(self._perform, read, partial(_reading, most=most)))
        if not arguments.query.strip():
            raise CallError("Give a query, or the path of a result.")
        search = partial(library.search, arguments.query, local_only=local_only)
        return Action("none", partial(self._perform, search, partial(_listing, most=most)))

    async def _perform(
        self, ask: Callable[[], Awaitable[KnowledgeResults]], describe: Callable[[list[PassageHit]], Effects]
    ) -> Effects:
        try:
            results = await unless(self._context.stop.wait(), self._up_to_date(ask))
        except SaysoError as error:
            raise CallError(str(error)) from error
        if results is None:
            return Effects(status="cancelled", output="The user stopped it.", gist=tr("Stopped"))
        effects, paths = describe(results.hits), sorted({hit.document.path for hit in results.hits})
        output = "\n".join([effects.output, *self._caveats(results)])
        return effects.model_copy(update={"output": output, "read_outside": tuple(paths)})

    async def _up_to_date(self, ask: Callable[[], Awaitable[KnowledgeResults]]) -> KnowledgeResults:
        """Looking through the folders costs more than a search, so a run of searches shares one look."""
        state = self._context.journal.state
        revision, now = (state.agent.steering_count, len(state.applied)), time.monotonic()
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                if revision != self._last_refresh[0] or now - self._last_refresh[1] > _FRESH_SECONDS:
                    self._last_refresh = revision, now
                    await self._library.refresh()
                if not (results := await ask()).stale:
                    return results
                await self._library.refresh()
        return await ask()

    def _caveats(self, results: KnowledgeResults) -> list[str]:
        caveats = []
        if self._library.progress:
            caveats.append("The documents are still being indexed, so some may be missing. Tell the user.")
        if self._library.problem:
            caveats.append(f"The index may be out of date. {self._library.problem}")
        if results.away:
            caveats.append(f"Not searched, being missing or empty: {names(map(str, results.away))}.")
        return [f"[{inert(caveat)}]" for caveat in caveats]


def _listing(hits: list[PassageHit], most: int) -> Effects:
    if not hits:
        advice = "Nothing was found. Try fewer or other words, in the language of the documents."
        return Effects(output=advice, gist=tr("Nothing found"))
    entries = fitting((inert(_entry(hit)) for hit in hits), most - _FRAMING_BYTES)
    return Effects(
        output=untrusted("\n".join(entries).rstrip()) + "\n[Cite the file and place of what you use.]",
        gist=count(len(entries), tr("{n} passage"), tr("{n} passages")),
    )


def _entry(hit: PassageHit) -> str:
    passage, document = hit.passage, hit.document
    about = [
        passage.place,
        f"part {hit.part} of {document.parts}",
        "only some of the words" if hit.partial else "",
    ]
    lines = [f"{document.path} ({'; '.join(filter(None, about))})", passage.columns, passage.text]
    return "\n".join(filter(None, lines)) + "\n"


def _reading(hits: list[PassageHit], most: int) -> Effects:
    if not hits:
        raise CallError("There is no such document or part. Give a path just as a search gave it.")
    texts = (f"[{hit.passage.place or f'part {hit.part}'}]\n{inert(hit.passage.text)}" for hit in hits[1:])
    entries = fitting([inert(_entry(hits[0])).rstrip(), *texts], most - _FRAMING_BYTES)
    last = hits[len(entries) - 1]
    end = "[This is the end.]" if last.part == last.document.parts else f"[Go on with part {last.part + 1}.]"
    return Effects(
        output=untrusted("\n".join(entries)) + f"\n{end}",
        gist=count(len(entries), tr("{n} passage"), tr("{n} passages")),
    )
