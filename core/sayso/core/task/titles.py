"""A short title for a task, and for its folder, from the words that ask for it."""

import re
import unicodedata
from itertools import accumulate

_MAX_WIDTH = 48
"""In columns, of which a Chinese character takes two."""
_POLITE = re.compile(
    r"^(?:(?:hi|hello|please|(?:can|could|would) you|i(?:'d like| want| need) you to)\b[ ,]*"
    r"|(?:你好|请你?|麻烦你?|能不能|可以|帮我|帮忙)[，, ]*)+",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?://(?:www\.)?([a-z0-9.-]+)[!-~]*?(?=[.,;:]?(?:[^!-~]|$))", re.IGNORECASE)
_END_OF_CLAUSE = re.compile(r"[,;:.?!](?= |$)|[，；：。？！]")
_LEAST_WIDTH = 14


def short_title(request: str) -> str:
    """A short first line stays as it is. A long one is cut at the end of a clause, or else of a word."""
    line = " ".join(next(iter(request.strip().splitlines()), "")[:1000].split())
    if _width(line) <= _MAX_WIDTH and "://" not in line:
        return line
    line = _ADDRESS.sub(r"\1", _POLITE.sub("", line)) or line
    line = line[0].upper() + line[1:] if line.partition(" ")[0].isalpha() else line
    fitting = line[: sum(width <= _MAX_WIDTH for width in accumulate(map(_width, line)))]
    if fitting == line:
        return line
    clauses = [line[: end.start()] for end in _END_OF_CLAUSE.finditer(line) if end.start() <= len(fitting)]
    if clauses and _width(clauses[-1]) >= _LEAST_WIDTH:
        return clauses[-1]
    words = fitting.rpartition(" ")[0]
    return (words if _width(words) > _MAX_WIDTH // 2 else fitting[:-1]) + "…"


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
