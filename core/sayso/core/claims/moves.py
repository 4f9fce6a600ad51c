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
    passage_now: str


def moves_between(old: str, new: str) -> Iterator[Move]:
    """Passages are paired when only their figures differ. Those that read alike are paired in order."""
    later: dict[tuple[str, ...], list[tuple[Passage, list[str]]]] = defaultdict(list)
    for passage in reversed([*passages_of(new)]):
        words, figures = _split(passage)
        later[_shape(words)].append((passage, figures))
    for passage in passages_of(old):
        words, figures = _split(passage)
        if figures and (partners := later[_shape(words)]):
            partner, new_figures = partners.pop()
            for at, (was, now) in enumerate(zip(figures, new_figures, strict=True)):
                if was != now:
                    yield Move(
                        _label(passage, words, figures, at), was, now, passage.text, partner.with_header
                    )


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
        column = passage.column_at(start) if len(passage.columns) > 2 else ""
        return f"{cells_of(passage.text)[0]} {column}".strip()[:_MAX_LABEL]
    before, first, after = (
        " ".join(each.split()).strip(" :=,;.|*-#'\"{}()：，。")
        for each in (words[at], words[0], words[at + 1])
    )
    return (before or first)[-_MAX_LABEL:] or after[:_MAX_LABEL]
