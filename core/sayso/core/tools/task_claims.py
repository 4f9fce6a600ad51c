"""Traces a task's results to what its log shows that it read and computed."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, reduce
from itertools import islice, repeat
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from sayso.core.claims.claim import Claim, Opinion, Verdict, claim_in_words
from sayso.core.claims.evidence import Evidence
from sayso.core.claims.figures import figures_in
from sayso.core.claims.moves import Move, moves_between
from sayso.core.claims.statements import Statement, statements_of
from sayso.core.claims.tracing import Tracer
from sayso.core.documents.limits import Unreadable
from sayso.core.documents.reading import prose_of
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.toolkit.context import ToolContext
from sayso.core.tools.browser.links import page_key, read_local
from sayso.core.workspace.changes import ChangeSet, is_file

REVIEWER = "reviewer"
MAX_FILES, MAX_CLAIMS = 10, 500
_MAX_TOLD, _MAX_REVIEWED = 20, 60
_REPORTS = (".md", ".markdown", ".html", ".htm", ".docx", ".pptx", ".pdf")
_RUNNING_CODE = ("bash", "python_execute", "background", "edit_workbook")
_NO_EVIDENCE = (
    "planning", "terminate", "delegate", "check", "file_saver", "preview_page", "use_skill", "remember",
    "ask_human", "install_packages", "read_pages",
)  # fmt: skip
_READS_ANY_FILE = re.compile(r"\*\.|glob|listdir|iterdir|walk\(|grep -\w*r|cat \*")
_COPYING = re.compile(
    r"(?:^|[;&|\n] *)(?:cp|rsync|git|unzip|tar|curl|wget|pip|npm) (?!.*\b(?:python3?|node|pandoc)\b)",
    re.DOTALL,
)
_VERDICT = re.compile(r"\b(c[0-9a-f]{5})\W+(supported|contradicted|unsupported)\b\W*(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Traced:
    claims: tuple[Claim, ...] = ()
    opinions: tuple[Opinion, ...] = ()
    can_mend: bool = False
    """The task has read or computed something, or cites something, so the model has somewhere to look."""


class _LastTrace:
    """An ending is traced before it is accepted and again afterwards, when usually nothing has changed."""

    def __init__(self, _: ToolContext) -> None:
        self.basis: object = None
        self.traced = Traced()

    async def close(self) -> None:
        pass


async def trace(context: ToolContext, summary: str) -> Traced:
    """The summary, and what is new in the reports that the task wrote."""
    results = await asyncio.to_thread(_statements, context, summary)
    if not any(each.figures or each.quotations or each.cites for _, each in results):
        return Traced()
    state, last = context.journal.state, context.resource(_LastTrace)
    basis = results, [*state.said], [each.call_id for each in state.path if isinstance(each, e.CallFinished)]
    if basis == last.basis:
        return last.traced
    history = await _History.of(context)
    results = [(path, each) for path, each in results if history.is_composed(path)]

    def work() -> Traced:
        claims = (claim for path, each in results for claim in history.claims(each, path))
        has_read = any(each.source or each.call_id for each in history.tracer.evidence)
        can_mend = has_read or any(each.cites for _, each in results)
        return Traced(tuple(islice(claims, MAX_CLAIMS)), tuple(history.opinions(results)), can_mend)

    last.basis, last.traced = basis, await asyncio.to_thread(work)
    return last.traced


async def claim_warnings(context: ToolContext) -> list[e.CardWarning]:
    """For a draft's review: what the model was told to mend in its reports, and did not."""
    state = context.journal.state
    if state.refresh or not state.claims_sent_back:
        return []
    claims = (await trace(context, "")).claims
    return [
        e.CardWarning(kind="claim", text=claim_in_words(claim))
        for claim in claims
        if not claim.is_traced and claim.path in state.draft.by_path
    ]


async def moved_figures(context: ToolContext) -> list[Move]:
    """In the refresh that is under way: in the reports that it rewrote, and then in its calls' output."""
    state, history = context.journal.state, await _History.of(context)

    def work() -> list[Move]:
        moves: list[Move] = []
        reports = (
            d for d in state.draft.deltas if d.path.lower().endswith(_REPORTS) and d.before and d.after
        )
        for delta in islice(reports, MAX_FILES):
            with suppress(Unreadable, OSError):
                old, new = (
                    prose_of(delta.path, context.contents.read(s)) for s in (delta.before, delta.after) if s
                )
                moves += moves_between(old, new)
        distinct: dict[tuple[str, str], Move] = {}
        for move in (*moves, *history.latest_moves):
            distinct.setdefault((move.was, move.now), move)
        return [*distinct.values()]

    return await asyncio.to_thread(work)


def sending_back(claims: Iterable[Claim]) -> e.ModelTold:
    def line(claim: Claim) -> str:
        fault = f"is only in {claim.source}" if claim.status == "elsewhere" else "was not found"
        nearest = f" The nearest passage: {claim.passage}" if claim.passage else ""
        return f"- {claim.path or 'Your summary'}: “{claim.text}” {fault}.{nearest}"

    listed = wording.untrusted("\n".join(map(line, islice(claims, _MAX_TOLD))))
    text = (
        f"Sayso looked for your figures and quotations in what you read and computed.\n{listed}\n"
        "Correct each, cite its real source, work it out with code, or take it out. Then finish again."
        " The user will see which are still not found."
    )
    return e.ModelTold(text=text, reopens="claims")


async def review_brief(context: ToolContext) -> str:
    """Each sentence that cites a source or holds a claim, beside its passage, for a model to judge."""
    results, history = await asyncio.to_thread(_statements, context, ""), await _History.of(context)

    def entries() -> Iterator[str]:
        for path, statement in results:
            if passage := history.passage_for(statement, path)[1]:
                yield f"{statement.key} ({path}): {statement.passage.text}\n  Its passage: {passage}"

    if not (listed := await asyncio.to_thread(lambda: "\n".join(islice(entries(), _MAX_REVIEWED)))):
        return ""
    return (
        "Judge whether each passage means what its sentence says. In your summary give a line for each,"
        " such as `c1a2b3: contradicted, the reason`, with supported, contradicted or unsupported.\n"
        + wording.untrusted(wording.shortened(listed, context.output_limit))
    )


class _History:
    """What a task's log shows: its evidence, which call wrote each file, and the reviewer's verdicts."""

    def __init__(self, root: Path, said: str, events: Iterable[e.Stored]) -> None:
        self._root = root
        self._evidence = {"": Evidence(said)}
        self._calls: dict[str, e.CallStarted] = {}
        self._typed_into: dict[str, frozenset[str]] = defaultdict(frozenset)
        self._writers: dict[str, e.CallStarted] = {}
        self._reviews: set[str] = set()
        self._verdicts: dict[str, tuple[Verdict, str]] = {}
        self._originals: dict[str, str] = {}
        self._versions: dict[str, list[Evidence]] = defaultdict(list)
        """By a call's original id, what it gave each time. A refresh makes all but the last outdated."""
        self.latest_moves: list[Move] = []
        for event in events:
            self._fold(event)
        outdated = [each for versions in self._versions.values() for each in versions[:-1]]
        self._outdated = Tracer(outdated, cache(self._address_key))
        self.tracer = Tracer([*self._evidence.values()], cache(self._address_key))

    @classmethod
    async def of(cls, context: ToolContext) -> "_History":
        state = context.journal.state
        return await asyncio.to_thread(cls, context.root, "\n".join(state.said), state.path)

    def claims(self, statement: Statement, path: str | None) -> Iterator[Claim]:
        before = self._outdated.claims(statement, path) if self._outdated.evidence else repeat(None)
        for claim, old in zip(self.tracer.claims(statement, path, self.maker(path)), before, strict=False):
            yield self._as_outdated(claim, old) if old and old.is_traced and not claim.is_traced else claim

    def _as_outdated(self, claim: Claim, old: Claim) -> Claim:
        """`old` is how it was traced before a refresh."""
        place = old.call_id, old.source
        *earlier, latest = next(
            versions
            for versions in self._versions.values()
            if place in ((v.call_id, v.source) for v in versions[:-1])
        )
        moves = (move for version in earlier for move in moves_between(version.text, latest.text))
        move = next(
            (each for each in moves if each.was == old.match and each.passage in (old.passage or "")), None
        )
        update = {"call_id": latest.call_id, "source": latest.source, "is_outdated": True}
        moved = {"now": move.now, "match": move.now, "passage": move.passage_now} if move else {}
        return claim.model_copy(update=update | moved)

    def is_composed(self, path: str | None) -> bool:
        """What a command only copied or fetched is not the task's own word."""
        writer = self._writers.get(path or "")
        return writer is None or not _COPYING.search(str(writer.arguments.get("command", "")))

    def maker(self, path: str | None) -> Evidence | None:
        writer = self._writers.get(path or "")
        if path is None or writer is None or writer.tool not in _RUNNING_CODE:
            return None
        return Evidence("", call_id=writer.call_id, is_computed=True, typed=self._typed_into[path])

    def passage_for(self, statement: Statement, path: str | None) -> tuple[str | None, str]:
        """A source, and its words that the sentence rests on."""
        found = [claim for claim in self.tracer.claims(statement, path) if claim.status == "found"]
        if found:
            return found[0].source, " … ".join(dict.fromkeys(claim.passage or "" for claim in found))
        nearest = self.tracer.nearest(statement)
        return (nearest[0].source, nearest[1].passage) if nearest else (None, "")

    def opinions(self, results: Iterable[tuple[str | None, Statement]]) -> Iterator[Opinion]:
        """A sentence that has been rewritten since has another key, so its verdict lapses."""
        for path, each in results:
            if each.key in self._verdicts:
                (source, passage), (verdict, reason) = self.passage_for(each, path), self._verdicts[each.key]
                yield Opinion(
                    path=path,
                    sentence=each.passage.text,
                    source=source,
                    passage=passage,
                    verdict=verdict,
                    reason=reason,
                )

    def _fold(self, event: e.Stored) -> None:
        match event:
            case e.CallStarted():
                self._calls[event.call_id] = event
            case e.ChangesApplied() | e.DraftChanged() if call := self._calls.get(event.call_id or ""):
                typed = self._typed(call)
                for path in event.change_set.by_path:
                    self._typed_into[path] |= typed
                    if call.tool in _RUNNING_CODE or path not in self._writers:
                        self._writers[path] = call
            case e.RefreshStarted():
                self._originals |= {replay.call.id: replay.original for replay in event.replays}
                self.latest_moves = []
            case e.HelperStarted() if event.name == REVIEWER:
                self._reviews.add(event.call_id)
            case e.CallFinished() if event.call_id in self._reviews:
                for key, verdict, reason in _VERDICT.findall(event.output):
                    self._verdicts[key.lower()] = cast(Verdict, verdict.lower()), reason[:300]
            case e.CallFinished(status="ok" | "error") if call := self._calls.get(event.call_id):
                self._take_result(call, event)

    def _take_result(self, call: e.CallStarted, result: e.CallFinished) -> None:
        kept = [source for source in result.sources if source.copy_path]
        for source in kept:
            with suppress(OSError):
                text = Path(source.copy_path or "").read_text("utf-8")
                title = f"{source.title} {source.published}"
                self._keep(call, f"{source.url} {source.copy_path}", Evidence(text, source.url, title))
        is_script = call.tool in _RUNNING_CODE or call.arguments.get("action") == "execute_js"
        if is_script or not (kept or call.tool in _NO_EVIDENCE or result.status == "error"):
            writer = self._writers.get(str(call.arguments.get("path", "")).removeprefix("./"))
            is_computed = is_script or (writer is not None and writer.tool in _RUNNING_CODE)
            typed = self._typed(call)
            evidence = Evidence(result.output, call_id=call.call_id, is_computed=is_computed, typed=typed)
            self._keep(call, call.call_id, evidence)

    def _keep(self, call: e.CallStarted, key: str, evidence: Evidence) -> None:
        if call.call_id not in self._originals:
            self._versions[call.call_id] = [evidence]
        else:
            versions = self._versions[self._originals[call.call_id]]
            for old in versions[-1:]:
                self.latest_moves += moves_between(old.text, evidence.text)
                self._evidence = {name: each for name, each in self._evidence.items() if each is not old}
            versions.append(evidence)
        self._evidence[key] = evidence

    def _typed(self, call: e.CallStarted) -> frozenset[str]:
        """The numbers in a call's own text, and those that were typed into the files that it may read."""
        text = "\n".join(_strings({key: value for key, value in call.arguments.items() if key != "purpose"}))
        reads_any = call.tool == "search_files" or _READS_ANY_FILE.search(text)
        read = (typed for path, typed in self._typed_into.items() if reads_any or Path(path).stem in text)
        spaced = text.replace("\\n", " ").replace("\\t", " ")
        # In code a comma may separate thousands or items, and an underscore may stand in a number.
        readings = f"{spaced}\n{spaced.replace(',', ' ').replace('_', '')}"
        return frozenset(figure.signature for figure in figures_in(readings) if figure.digits).union(*read)

    def _address_key(self, address: str) -> object:
        return page_key(address if "://" in address else (self._root / unquote(address)).as_uri())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    else:
        yield str(value)


def _statements(context: ToolContext, summary: str) -> list[tuple[str | None, Statement]]:
    results: list[tuple[str | None, Statement]] = [(None, s) for s in statements_of(summary, is_summary=True)]
    state = context.journal.state
    whole = reduce(ChangeSet.then, state.kept_changes)
    moved = {path for each in state.kept_changes for path in each.moves}
    reports = (d for d in whole.deltas if d.path.lower().endswith(_REPORTS) and is_file(d.after))
    written = (delta for delta in reports if delta.path not in moved and delta.path not in state.fetched)
    for delta in sorted(written, key=lambda each: each.path.count("/"))[:MAX_FILES]:
        with suppress(Unreadable, OSError):
            before = prose_of(delta.path, context.contents.read(delta.before)) if delta.before else ""
            known = {statement.passage.text for statement in statements_of(before)}
            now = statements_of(prose_of(delta.path, read_local(context.tree, delta.path)))
            results += ((delta.path, each) for each in now if each.passage.text not in known)
    return results
