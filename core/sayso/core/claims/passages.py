"""Splits a text into passages, and compares passages by their words, in English and Chinese alike."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sayso.core.documents import marks

_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]{2,}")
HAN = re.compile(r"[\u3400-\u9fff]")
_COMMON = re.compile(
    "the|an|of|in|on|at|to|for|by|with|from|as|and|or|but|is|are|was|were|be|been|has|have|had|its?|this|that"
    "|these|those|which|who|what|when|how|much|many|than|then|there|their|they|we|our|you|not?|per|about|over"
    "|under|up|into|also|will|would|can|could|did|does|do|so|such|each|all|more|most|some|any|if|while"
    "|thousand|million|billion|trillion|percent|approximately"
)
_SENTENCE_END = re.compile(
    r"(?<=。)|(?<=[!?;])(?=[\u3400-\u9fff])|"
    r"(?<=[a-z\d%)\]”\"*\ue000-\uefff][.!?])\s+(?=[A-Z“\"\u3400-\u9fff])"
)
_RULE = re.compile(r"[\s|:-]+")
_MAX_LENGTH = 600
_PIECE = re.compile(r".{1,3000}$|.{1000,3000}(?:\. |。)|.{1,3000}")


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, or one row of a table."""

    text: str
    heading: str = ""
    """The heading above it."""
    before: str = ""
    """The sentence that leads up to it, which "it" may refer to."""
    columns: tuple[str, ...] = ()
    """For a row, the header of each cell."""
    paragraph: str = ""
    """For a sentence, the earlier words of its paragraph."""

    @property
    def with_header(self) -> str:
        return f"| {' | '.join(self.columns)} |\n{self.text}" if self.columns else self.text

    @property
    def with_lead(self) -> str:
        return self.with_header if self.columns else f"{self.before.strip()}\n{self.text}".strip()

    def column_at(self, position: int) -> str:
        index = self.text.count("|", 0, position) - self.text.startswith("|")
        return self.columns[index] if 0 <= index < len(self.columns) else ""


@lru_cache(maxsize=4096)
def words_of(text: str) -> frozenset[str]:
    """The stems of its words, and its pairs of Chinese characters."""
    found: set[str] = set()
    for word in _WORD.findall(text.lower()):
        if HAN.match(word):
            found.update(word[at : at + 2] for at in range(max(len(word) - 1, 1)))
        elif not _COMMON.fullmatch(word):
            found.add(word.removesuffix("s")[:5])
    return frozenset(found)


def sentences_of(line: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(line) if sentence.strip()]


def pieces_of(line: str) -> list[str]:
    """A line of any length, in pieces that patterns get through quickly. Nearly every line is one piece."""
    return _PIECE.findall(line) or [""]


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().removeprefix("|").removesuffix("|").split("|")]


def passages_of(text: str) -> Iterator[Passage]:
    """What is struck out does not count."""
    heading, before, columns = "", "", tuple[str, ...]()
    pieces = (piece for line in text.splitlines() for piece in pieces_of(line))
    for line in (marks.ordinary(marks.in_force(piece)).strip() for piece in pieces):
        if not line or _RULE.fullmatch(line):
            continue
        if "|" in line:
            cells = cells_of(line)
            yield Passage(line, heading, before, columns)
            if len(cells) != len(columns):
                columns = tuple(cells)
            elif not cells[0] and len("".join(columns)) < _MAX_LENGTH:  # a header of several rows
                columns = tuple(f"{upper} {lower}" for upper, lower in zip(columns, cells, strict=True))
            continue
        heading, columns = line if line.startswith("#") else heading, ()
        paragraph = ""
        for sentence in sentences_of(line):
            for piece in re.findall(rf".{{1,{_MAX_LENGTH}}}(?:\s|$)|.{{1,{_MAX_LENGTH}}}", sentence):
                yield Passage(piece.strip(), heading, before, paragraph=paragraph)
                before, paragraph = piece, f"{paragraph} {piece}"[-_MAX_LENGTH:]


def matching_passages(text: str, query: str, most_bytes: int) -> list[str]:
    """The best matches that fit, in order, each with what leads up to it. Rare words weigh more."""
    wanted, numbers = words_of(query), re.findall(r"\d[\d,.]*\d", query)
    passages = list(passages_of(text))
    hits = [(wanted & words_of(each.text)) | {n for n in numbers if n in each.text} for each in passages]
    spread = Counter(word for hit in hits for word in hit)
    scores = [sum(math.log(1 + len(passages) / spread[word]) for word in hit) for hit in hits]
    chosen, best = set[int](), max(scores, default=0)
    for index in sorted(range(len(passages)), key=lambda at: -scores[at]):
        most_bytes -= len(passages[index].with_lead.encode(errors="replace")) + 5
        if not scores[index] or scores[index] < best / 2 or (most_bytes < 0 and chosen):
            break
        chosen.add(index)
    runs: list[str] = []
    for index in sorted(chosen):
        runs.append(
            f"{runs.pop()}\n{passages[index].text}" if index - 1 in chosen else passages[index].with_lead
        )
    return runs
