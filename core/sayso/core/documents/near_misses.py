"""Names the invisible difference between what was asked for and what is there."""

import itertools
import json
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from sayso.core.base.visible import HIDDEN

_LOOKALIKES = str.maketrans("‘’‚“”„‐‑‒–—−", "'''\"\"\"------")
_MAX_QUOTED = 300
_MAX_SEARCHED = 2_000_000


def missing_text_advice(wanted: str, text: str) -> str:
    """For the model, if `text` holds something that only looks like `wanted`. Otherwise ""."""
    text = text[:_MAX_SEARCHED]
    folded = {character: _folded(character) for character in {*text, *wanted}}
    pattern, pieces = "".join(map(folded.__getitem__, wanted)), list(map(folded.__getitem__, text))
    if not pattern or (start := "".join(pieces).find(pattern)) < 0:
        return ""
    ends = list(itertools.accumulate(map(len, pieces)))
    found = text[bisect_right(ends, start) : bisect_left(ends, start + len(pattern)) + 1]
    return f"It has {_spelled(found, wanted)}"


def missing_name_advice(wanted: str, names: Iterable[str]) -> str:
    """The same for the names in a folder, where letter case also counts as a near miss."""
    key = _folded(wanted).casefold()
    found = next((name for name in names if name != wanted and _folded(name).casefold() == key), None)
    return "" if found is None else f"There is {_spelled(found, wanted)}"


def _folded(text: str) -> str:
    """Without spaces and hidden characters, and with one form for characters that look alike."""
    text = unicodedata.normalize("NFKD", text).translate(_LOOKALIKES)
    return re.sub(r"\s", "", HIDDEN.sub("", text))


def _spelled(found: str, wanted: str) -> str:
    """The text as a JSON string, in which what differs is escaped, and the names of those characters."""
    own = [
        each
        for each in dict.fromkeys(found)
        if (each not in wanted and not each.isalnum()) or unicodedata.combining(each)
    ]
    own = own or [each for each in dict.fromkeys(found) if each not in wanted and not each.isascii()]
    quoted = "".join(json.dumps(each, ensure_ascii=each in own)[1:-1] for each in found[:_MAX_QUOTED])
    names = [f"U+{ord(each):04X} {unicodedata.name(each, '').lower()}".strip() for each in own[:5]]
    difference = f"has {', '.join(names)}" if names else "differs in spacing, case or the form of a character"
    return f'"{quoted}", which looks the same but {difference}. Copy that.'
