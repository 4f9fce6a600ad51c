"""Finds the numbers and dates in a text, with their values and how precisely each is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_SCALES = {
    "thousand": 1e3, "k": 1e3, "million": 1e6, "mn": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9, "b": 1e9,
    "trillion": 1e12, "tn": 1e12, "千": 1e3, "万": 1e4, "百万": 1e6, "千万": 1e7, "亿": 1e8, "十亿": 1e9,
    "万亿": 1e12, "萬": 1e4, "億": 1e8,
}  # fmt: skip
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DATES = (
    r"(?P<y1>[12]\d{3})(?P<mark>[-/.])(?P<m1>[01]?\d)(?P=mark)(?P<d1>[0-3]?\d)(?!\d)",
    r"(?:(?P<y2>[12]\d{3}) ?年 ?)?(?P<m2>[01]?\d) ?月(?: ?(?P<d2>[0-3]?\d) ?[日号])?",
    rf"(?P<m3>{_MONTH}) (?P<d3>[0-3]?\d)(?:st|nd|rd|th)?(?!\d|[.,]\d{{1,3}}\b|%)(?:,? ?(?P<y3>[12]\d{{3}}))?",
    rf"(?P<d4>[0-3]?\d)(?:st|nd|rd|th)? (?P<m4>{_MONTH})(?:,? (?P<y4>[12]\d{{3}}))?",
    r"(?P<d5>[0-3]?\d)[/.](?P<m5>[0-3]?\d)[/.](?P<y5>[12]\d{3})(?!\d)",
)
_NUMBER = (
    r"(?P<currency>[$€£¥￥] ?)?"
    r"(?:(?P<comma>\d{1,3}(?:\.\d{3})+,\d+|\d+,\d{1,2}(?= ?[%€]))"
    r"|(?P<point>(?:\d{1,3}(?:[,\u202f\u2009'’]\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]\d\d)?))"
    r"(?: ?(?P<scale>(?i:thousand|million|billion|trillion|bn|mn|tn)\b"
    r"|万亿|十亿|[百千]万|[万亿萬億]|千(?![克米瓦卡焦伏]))"
    r"|(?P<letter>[kKMB]\b|(?(currency)[mb]\b|(?!))))?"
    r"(?P<percent> ?(?:[%％]|per ?cent\b|percentage points?\b|个百分点))?"
)
_FIGURE = re.compile(
    rf"(?=[\d$€£¥￥JFMASOND])(?:(?<![A-Za-z\d_])|(?<=RMB|USD|EUR|GBP|CNY)|(?=\$))(?<!\d\.)"
    rf"(?:{'|'.join(_DATES)}|{_NUMBER})"
)
_DECLARED = re.compile(
    r"(?i:\b(thousand|million|billion)s\b|[$€£(] ?(million|billion|bn|mn|m)\b|([$€£'’(]000)s?\b)"
    r"|(?:单位[:：] ?|[(（])(?:人民币)?(万亿|[百千]万|[千万亿])"
)
_MAX_DIGITS = 30

Day = tuple[int | None, int, int | None]
"""A year, a month and a day, as far as they are given."""


@dataclass(frozen=True, slots=True)
class Figure:
    start: int
    end: int
    number: float = 0
    """As written, before its scale. Signs are left out, since words and brackets often stand for them."""
    step: float = 1
    """The value of its last digit."""
    scale: float = 1
    digits: str = ""
    """Without separators, and without zeros at either end."""
    is_percent: bool = False
    is_money: bool = False
    days: tuple[Day, ...] = ()
    """For a date, each way to read it."""

    @property
    def signature(self) -> str:
        """The same for a number in any unit. One digit says too little: an index 3 is not 30 orders."""
        return self.digits if len(self.digits) > 1 else f"={self.number}"

    @property
    def is_bare(self) -> bool:
        """A whole number with no sign of what it counts."""
        return self.step == 1 and self.scale == 1 and not (self.is_percent or self.is_money or self.days)

    @property
    def is_year(self) -> bool:
        return self.is_bare and self.end - self.start == 4 and 1900 <= self.number <= 2100


def figures_in(text: str) -> Iterator[Figure]:
    for found in _FIGURE.finditer(text):
        if written := found["point"] or found["comma"]:
            if len(written) <= _MAX_DIGITS:
                yield _number(found)
        elif days := _days(found):
            yield Figure(*found.span(), days=days)


def declared_scales(text: str) -> set[float]:
    """The units that a text's tables say that they are in, such as "in thousands" or "万元"."""
    names = (next(filter(None, groups)).lower() for groups in _DECLARED.findall(text))
    return {_SCALES.get(name, 1e3) for name in names}


def same_day(claimed: Day, given: Day) -> bool:
    """A source may leave the year out, but must give the day if the claim does."""
    same_year = None in (claimed[0], given[0]) or claimed[0] == given[0]
    return same_year and claimed[1] == given[1] and claimed[2] in (None, given[2])


def _number(found: re.Match[str]) -> Figure:
    written = found["point"] or found["comma"].replace(".", "").replace(",", ".")
    plain = re.sub(r"[^\d.e+-]", "", written)
    mantissa, _, exponent = plain.partition("e")
    return Figure(
        *found.span(),
        number=float(plain),
        step=10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2])),
        scale=_SCALES.get((found["scale"] or found["letter"] or "").lower(), 1),
        digits=mantissa.replace(".", "").strip("0"),
        is_percent=bool(found["percent"]),
        is_money=bool(found["currency"]),
    )


def _days(found: re.Match[str]) -> tuple[Day, ...]:
    form = next(n for n in "12345" if found[f"m{n}"])
    year, month, day = (found[part + form] for part in "ymd")
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
    readings: list[Day] = [(int(year) if year else None, number, int(day) if day else None)]
    if form == "5":  # Americans put the month first.
        readings.append((int(year), int(day), number))
    return tuple(reading for reading in readings if 1 <= reading[1] <= 12)
