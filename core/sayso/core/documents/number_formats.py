"""A spreadsheet's number formats. Dates are always in ISO order, and an unknown format is ignored."""

import datetime
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import cached_property, lru_cache

_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}
"""Built-in formats, such as 2026年3月1日, that openpyxl takes for plain numbers."""
_LITERAL = r'"[^"]*"|\\.|[_*].|\[\$[^\]]*\]|\[[A-Za-z]+\d*\]|[-+() $¥￥€£%]|[\u4e00-\u9fff]'
_NUMBER = re.compile(rf"((?:{_LITERAL})*)([#0](?:[#0,]*[#0])?)(?:\.(0*)(#*))?((?:{_LITERAL})*)")
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')
_LAST_DATE = 2_958_466


def built_in(number: int) -> str:
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    return "yyyy-mm-dd" if number in _EAST_ASIAN_DATES else BUILTIN_FORMATS.get(number, "General")


@dataclass(frozen=True)
class NumberFormat:
    code: str = "General"
    since_1904: bool = False

    @cached_property
    def is_date(self) -> bool:
        from openpyxl.styles.numbers import is_date_format

        return bool(is_date_format(self.code))

    @cached_property
    def is_plain(self) -> bool:
        """Whether `stored` gives just the number's digits."""
        return not self.is_date and bool(self.code.strip("0"))

    def stored(self, value: float) -> str:
        """All the digits that a spreadsheet keeps, with the zeros that pad a code, or the date."""
        digits = f"{value:.15g}"
        if self.is_plain:
            return digits
        if self.is_date:
            return self._date(value) if 0 <= value < _LAST_DATE else digits
        return digits.zfill(len(self.code)) if digits.isdigit() else digits

    def shown(self, value: float) -> str:
        if self.is_date:
            return self.stored(value)
        number = Decimal(f"{value:.15g}")
        if not number.is_finite() or (number and not -12 < number.adjusted() < 24):
            return str(number)
        positive, negative = _sections(self.code)
        if positive is None:
            return f"{number:f}"
        if number >= 0:
            return positive.apply(abs(number))
        # A minus sign is clearer than brackets or red, but a word such as "Dr" must stay.
        has_own_word = negative is not None and negative.words not in ("", positive.words)
        return negative.apply(-number) if negative and has_own_word else "-" + positive.apply(-number)

    def _date(self, value: float) -> str:
        from openpyxl.styles.numbers import is_timedelta_format
        from openpyxl.utils import datetime as dates

        if is_timedelta_format(self.code):
            minutes, seconds = divmod(round(value * 86_400), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        moment = dates.from_excel(value, dates.MAC_EPOCH if self.since_1904 else dates.WINDOWS_EPOCH)
        if isinstance(moment, datetime.datetime):
            return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        return str(moment).partition(".")[0]


@dataclass(frozen=True)
class _Section:
    before: str
    after: str
    percent: bool
    grouped: bool
    digits: int
    decimals: int
    optional_decimals: int

    @property
    def words(self) -> str:
        return "".join(filter(str.isalpha, self.before + self.after))

    def apply(self, number: Decimal) -> str:
        places, grouping = self.decimals + self.optional_decimals, "," if self.grouped else ""
        with localcontext(rounding=ROUND_HALF_UP):
            text = f"{number * 100 if self.percent else number:{grouping}.{places}f}"
        whole, _, fraction = text.partition(".")
        digits = f"{whole.zfill(self.digits)}.{fraction.rstrip('0').ljust(self.decimals, '0')}"
        return f"{self.before}{digits.removesuffix('.')}{self.after}".strip()


@lru_cache
def _sections(code: str) -> tuple[_Section | None, _Section | None]:
    """The parts of a format for positive and for negative numbers."""
    positive, negative, *_ = *_SECTION.findall(code), "", ""
    return _parse(positive), _parse(negative)


def _parse(section: str) -> _Section | None:
    if not (parts := _NUMBER.fullmatch(section)):
        return None
    before, whole, decimals, optional, after = parts.groups("")
    percent = "%" in re.findall(_LITERAL, before + after)
    before, after = _literal_text(before), _literal_text(after)
    return _Section(before, after, percent, "," in whole, whole.count("0"), len(decimals), len(optional))


def _literal_text(literals: str) -> str:
    def text(literal: str) -> str:
        if literal.startswith("[$"):
            return literal[2:-1].partition("-")[0]
        return "" if literal[0] in "_*[" else literal.strip('"').removeprefix("\\")

    return "".join(map(text, re.findall(_LITERAL, literals)))
