"""Gives each figure and quotation of a result its status."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

from sayso.core.claims.claim import Claim, ClaimStatus
from sayso.core.claims.evidence import Evidence, Finding, Sought
from sayso.core.claims.figures import figures_in
from sayso.core.claims.passages import words_of
from sayso.core.claims.statements import Statement

_MAX_SHOWN = 700
_CLOSE = 24
_LATEST = 60
"""With no citation, the nearest passage is only a hint. It is looked for in this many of the last texts."""
_Search = Callable[[Evidence], Finding | None]
_Found = tuple[Evidence, Finding]


@dataclass(frozen=True)
class Tracer:
    evidence: Sequence[Evidence]
    address_key: Callable[[str], object] = str
    """Equal for all the spellings of one source's address."""

    def claims(
        self, statement: Statement, path: str | None, made_by: Evidence | None = None
    ) -> Iterator[Claim]:
        """`made_by` stands for the code that wrote the file. What was not typed into it, it worked out."""
        passage = statement.passage
        for quotation in statement.quotations:
            find = partial(Evidence.find_quotation, quotation=quotation)
            near = partial(Evidence.nearest, words=words_of(passage.text), closest=words_of(quotation))
            yield self._claim(statement, path, quotation, find, near, may_compute=False)
        for figure in statement.figures:
            text = passage.text[figure.start : figure.end]
            if any(text in quotation for quotation in statement.quotations):
                continue
            sought = Sought(figure, passage)
            look = partial(Evidence.find_figure, sought=sought)
            closest = words_of(passage.text[max(figure.start - _CLOSE, 0) : figure.end + _CLOSE // 2])
            near = partial(Evidence.nearest, words=sought.words, closest=closest)
            claim = self._claim(statement, path, text, look, near, may_compute=True)
            if made_by and not claim.is_traced and not figure.days and figure.signature not in made_by.typed:
                computed = {"status": "computed", "call_id": made_by.call_id, "source": None, "passage": None}
                claim = claim.model_copy(update=computed)
            yield claim

    def nearest(self, statement: Statement) -> _Found | None:
        """The passage of its cited sources that a sentence most likely rests on."""
        words = words_of(statement.passage.text)
        return _best(self._cited(statement), lambda each: each.around(words))

    def _claim(
        self,
        statement: Statement,
        path: str | None,
        text: str,
        find: _Search,
        nearest: _Search,
        *,
        may_compute: bool,
    ) -> Claim:
        cited = self._cited(statement)
        cites = [url for url in statement.cites if "://" in url]
        read = [each for each in self.evidence if not each.is_computed]
        status: ClaimStatus = "found"
        found = _best(cited if cited or cites else read, find)
        if not found and (found := _best((each for each in self.evidence if each.is_computed), find)):
            # Code prints words that it has read. It does not work them out.
            status = "computed" if may_compute else "elsewhere" if cites else "found"
        if not found and (cited or cites) and (found := _best(read, find)):
            status = "elsewhere"
        near = None if found and status != "elsewhere" else _best(cited or read[-_LATEST:], nearest)
        if not found:
            status, found = "not_found", near if cited or not cites else None
        evidence, finding = found or (None, Finding(""))
        if status == "elsewhere":
            finding = near[1] if near and cited else Finding("")
        return Claim(
            path=path,
            text=text,
            status=status,
            source=evidence.source if evidence else next(iter(cites), None),
            passage=finding.passage[:_MAX_SHOWN] or None,
            sentence=statement.passage.text[:_MAX_SHOWN],
            match=finding.match or _counterpart(text, finding.passage),
            call_id=evidence.call_id if evidence else None,
        )

    def _cited(self, statement: Statement) -> list[Evidence]:
        keys = {self.address_key(url) for url in statement.cites}
        return [
            each for each in self.evidence if keys and each.source and self.address_key(each.source) in keys
        ]


def _counterpart(claimed: str, passage: str) -> str:
    """The figure of a nearby passage that looks most like one that is not there."""
    given = [passage[figure.start : figure.end] for figure in figures_in(passage)]
    return next(iter(get_close_matches(claimed, given, n=1, cutoff=0.5)), "")


def _best(evidence: Iterable[Evidence], find: _Search) -> _Found | None:
    found = ((each, finding) for each in evidence if (finding := find(each)))
    return max(found, key=lambda pair: (pair[0].source is not None, pair[1].score), default=None)
