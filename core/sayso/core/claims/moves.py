"""How the figures of a text moved between two versions of it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sayso.core.claims.figures import figures_in
from sayso.core.claims.passages import Passage, cells_of, passages_of

_MAX_LABEL = 50


class Move(NamedTuple):
    label: str
    was: str
    now: str
    passage: str
    """The words that held the old figure."""


def moves_between(old: str, new: str) -> Iterator[Move]:
    """Passages are paired when only their figures differ. Those that read alike are paired in order."""
    later: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for passage in reversed([*passages_of(new)]):
        words, figures = _split(passage)
        later[_shape(words)].append(figures)
    for passage in passages_of(old):
        words, figures = _split(passage)
        if figures and (partners := later[_shape(words)]):
            for at, (was, now) in enumerate(zip(figures, partners.pop(), strict=True)):
                if was != now:
                    yield Move(_label(passage, words, figures, at), was, now, passage.text)


def _split(passage: Passage) -> tuple[list[str], list[str]]:
    """The words around the figures, and the figures. Dates and years name things, so they are words."""
    words, figures, end = [], [], 0
    for figure in figures_in(passage.text):
        if not (figure.days or (figure.is_year and passage.text[figure.end :].strip())):
            words.append(passage.text[end : figure.start])
            figures.append(passage.text[figure.start : (end := figure.end)])
    return [*words, passage.text[end:]], figures


def _shape(words: list[str]) -> tuple[str, ...]:
    return tuple("".join(each.split()).rstrip("-+") for each in words)


def _label(passage: Passage, words: list[str], figures: list[str], at: int) -> str:
    if passage.columns:
        start = sum(map(len, words[: at + 1] + figures[:at]))
        return f"{cells_of(passage.text)[0]} {passage.column_at(start)}".strip()[:_MAX_LABEL]
    before, first, after = (
        " ".join(each.split()).strip(" :=,;.|*-#'\"{}()：，。")
        for each in (words[at], words[0], words[at + 1])
    )
    return (before or first)[-_MAX_LABEL:] or after[:_MAX_LABEL]
