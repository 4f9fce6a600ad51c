"""A text that claims may rest on, indexed so that a figure or a quotation is quickly found in it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from sayso.core.claims.figures import Figure, declared_scales, figures_in, same_day
from sayso.core.claims.passages import HAN, Passage, passages_of, words_of

_NEARBY = 90
"""How many characters to each side of a figure say what it is a figure of."""
_HEDGE = re.compile(r"(?:about|around|roughly|nearly|almost|approximately|some|[~≈约近])\s*$", re.IGNORECASE)
_ABOVE = re.compile(r"(?:over|more than|above|at least|超过?|逾)\s*$", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[;；，]|,(?= ?[\u3400-\u9fff])|, (?:and|but|while) ")
_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?!\d|[,.]\d)")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_OMISSION = re.compile(r"\.\.\.|…+|\[[^\]]*\]")
_PERCENT = re.compile(r"%|percent|rate|ratio|margin|share|[率比]", re.IGNORECASE)
_LEAST_OF_RIVAL, _LEAST_FOR_LONG = 0.6, 0.5
"""A passage must share this much of what the best-matching one does. A long number is seldom chance."""
_WEIGHT_OF_CONTEXT = 0.75
_FEW = 4
_SHORT_TEXT = 3
"""With so few figures, one that matches is no coincidence."""


@dataclass(frozen=True)
class Finding:
    passage: str
    match: str = ""
    score: int = 0


class Sought:
    """A claimed figure, with what is worked out once for all the texts in which it is looked for."""

    def __init__(self, figure: Figure, claim: Passage) -> None:
        self.figure, self.claim, self.words = figure, claim, _nearby_words(claim, figure)
        self.low, self.high = _rounded_from(figure, claim.text[: figure.start])


@dataclass(frozen=True)
class Evidence:
    text: str
    source: str | None = None
    title: str = ""
    call_id: str | None = None
    is_computed: bool = False
    typed: frozenset[str] = frozenset()
    """The signatures of the numbers that the model typed on the way to this text. They are no evidence."""

    def find_figure(self, sought: Sought) -> Finding | None:
        fitting = (
            Finding(passage.with_header, passage.text[given.start : given.end], score)
            for passage, given in self._candidates(sought)
            if (score := self._fit(sought, passage, given)) is not None
        )
        return max(fitting, key=lambda finding: finding.score, default=None)

    def find_quotation(self, quotation: str) -> Finding | None:
        """Case, spacing and punctuation may differ, and words may be left out where the quotation says so."""
        letters, ends = self._letters
        first, position = None, 0
        for piece in filter(None, map(_letters_of, _OMISSION.split(quotation))):
            if (position := letters.find(piece, position)) < 0:
                return None
            first, position = position if first is None else first, position + len(piece)
        if first is None:
            return None
        held = self._passages[bisect_right(ends, first) : bisect_left(ends, position) + 1]
        return Finding(" ".join(passage.text for passage in held[:4]), quotation)

    def nearest(self, words: frozenset[str], closest: frozenset[str] = frozenset()) -> Finding | None:
        """The passage that shares the most of these words. The `closest` of them count three times."""
        extra = self._sharing(closest)
        if not (scores := self._sharing(words) + extra + extra):
            return None
        best = max(scores, key=lambda at: (scores[at], at > 0, -at))  # The title comes first, and says least.
        return Finding(self._passages[best].with_header, score=scores[best])

    def around(self, words: frozenset[str]) -> Finding | None:
        """The few passages that share the most of these words, since a meaning is seldom in one alone."""
        scores = self._sharing(words)
        best = sorted(scores, key=lambda at: (-scores[at], at))[:_FEW]
        shown = " … ".join(self._passages[at].with_header for at in sorted(best))
        return Finding(shown, score=scores[best[0]]) if best else None

    def _candidates(self, sought: Sought) -> Iterator[tuple[Passage, Figure]]:
        figure, low, high = sought.figure, sought.low, sought.high
        if figure.days:
            for passage, given in self._figures:
                if any(same_day(one, other) for one in figure.days for other in given.days):
                    yield passage, given
            return
        scales = {figure.scale, 1, *(figure.scale / scale for scale in self._scales)}
        for factor in scales | ({0.01} if figure.is_percent else set()):
            first, last = bisect_left(self._values, low * factor), bisect_right(self._values, high * factor)
            for passage, given in self._by_value[first:last]:
                is_literal = factor == figure.scale
                if given.scale != 1 and not is_literal:
                    continue
                if given.is_percent and not (figure.is_percent or _is_plain(figure)):
                    continue
                if factor == 0.01 and figure.is_percent and (given.is_percent or given.is_money):
                    continue
                if not (
                    (figure.is_percent and given.is_money) or given.is_year or given.signature in self.typed
                ):
                    yield passage, given

    def _fit(self, sought: Sought, passage: Passage, given: Figure) -> int | None:
        """How many words the two figures have in common, or None if this is a figure of something else."""
        figure, claim, wanted = sought.figure, sought.claim, sought.words
        column = passage.column_at(given.start)
        own = words_of(f"{passage.text} {column}")
        score = len(wanted & own)
        if self.is_computed or not wanted or len(self._figures) <= _SHORT_TEXT:
            return score
        if _is_another_year(claim, figure, passage, column):
            return None
        around = own | words_of(passage.before) | words_of(passage.paragraph) | words_of(passage.heading)
        if bool(HAN.search(claim.text)) != bool(HAN.search(passage.text + passage.before)):
            # Words cannot be compared in translation.
            is_telling = len(given.digits) >= 3 or not given.is_bare
            return score if is_telling or wanted & around else None
        if figure.days and passage is self._passages[0]:
            return score  # the source's own date
        if figure.is_percent and not (
            given.is_percent or given.number < 1 or _PERCENT.search(f"{passage.text} {column}")
        ):
            return None
        shared = score + _WEIGHT_OF_CONTEXT * (len(wanted & around) - score)
        rivals = {at: n for at, n in self._sharing(wanted).items() if at in self._with_figures}
        rival = max(rivals.values(), default=0)
        if not shared:
            least_digits = 3 if wanted & words_of(self.title) else 4  # It may be worded quite differently.
            return 0 if len(figure.digits) >= least_digits and rival < 2 else None
        if passage.columns and self._has_better_row(passage, wanted, rivals):
            return None
        return (
            score
            if shared >= rival * (_LEAST_OF_RIVAL if len(given.digits) < 3 else _LEAST_FOR_LONG)
            else None
        )

    def _has_better_row(self, row: Passage, wanted: frozenset[str], rivals: Iterable[int]) -> bool:
        """Whether another row of the table has all that this one shares with the claim, and more."""
        own = wanted & words_of(row.text)
        others = (self._passages[at] for at in rivals)
        labels = (words_of(other.text) for other in others if other.columns == row.columns)
        return any(own < wanted & label and label <= wanted for label in labels)

    def _sharing(self, words: frozenset[str]) -> Counter[int]:
        return Counter(at for word in words for at in self._by_word.get(word, ()))

    @cached_property
    def _passages(self) -> list[Passage]:
        return [*([Passage(self.title)] if self.title else []), *passages_of(self.text)]

    @cached_property
    def _figures(self) -> list[tuple[Passage, Figure]]:
        return [(passage, figure) for passage in self._passages for figure in figures_in(passage.text)]

    @cached_property
    def _with_figures(self) -> set[int]:
        holders = {id(passage) for passage, figure in self._figures if not (figure.is_year or figure.days)}
        return {at for at, passage in enumerate(self._passages) if id(passage) in holders}

    @cached_property
    def _by_value(self) -> list[tuple[Passage, Figure]]:
        numbers = (each for each in self._figures if not each[1].days)
        return sorted(numbers, key=lambda each: each[1].number * each[1].scale)

    @cached_property
    def _values(self) -> list[float]:
        return [figure.number * figure.scale for _, figure in self._by_value]

    @cached_property
    def _scales(self) -> set[float]:
        return declared_scales(self.text)

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for at, passage in enumerate(self._passages):
            for word in words_of(passage.text):
                places[word].append(at)
        return places

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        """The letters and digits alone, and where each passage ends among them."""
        pieces = [_letters_of(passage.text) for passage in self._passages]
        return "".join(pieces), list(accumulate(map(len, pieces)))


def _is_plain(figure: Figure) -> bool:
    return figure.scale == 1 and not figure.is_money


def _nearby_words(claim: Passage, figure: Figure) -> frozenset[str]:
    """For a cell, its row and its column's header. Otherwise its clause, or more if that says little."""
    if claim.columns:
        return words_of(f"{claim.text} {claim.column_at(figure.start)}")
    before, after = (
        claim.text[max(figure.start - _NEARBY, 0) : figure.start],
        claim.text[figure.end :][:_NEARBY],
    )
    if len(clause := words_of(f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}")) > 1:
        return clause
    words = words_of(f"{before} {after}")
    return words if len(words) > 1 else words | words_of(claim.before) | words_of(claim.heading)


def _rounded_from(figure: Figure, lead: str) -> tuple[float, float]:
    """The numbers that could be written as this one. In 48,000 the zeros are taken for rounding."""
    step, lead = figure.step, lead[-20:]
    is_above = _ABOVE.search(lead)
    zeros = len(f"{figure.number:.0f}") - len(figure.digits)
    is_rounded = is_above or _HEDGE.search(lead) or (len(figure.digits) > 1 and zeros > 1)
    if step == 1 and figure.digits and is_rounded:
        step = 10.0**zeros
    slack = step * 0.500001
    return figure.number - slack, figure.number + (2 * slack if is_above else slack)


def _is_another_year(claim: Passage, figure: Figure, row: Passage, column: str) -> bool:
    """Whether the claim is about a year that has a column of its own, and this figure is in another."""
    claimed = set(_YEAR.findall(claim.column_at(figure.start) or claim.text))
    given = set(_YEAR.findall(column))
    return bool(given and claimed & set(_YEAR.findall(" ".join(row.columns))) and not claimed & given)


def _letters_of(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.casefold())
