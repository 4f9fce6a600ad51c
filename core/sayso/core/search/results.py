"""The query and result types that all engines share."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from email.utils import parsedate_to_datetime
from typing import Literal

Region = Literal["CN", "TW"]

_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile(r"[\u3041-\u30fa\uac00-\ud7af]")
_ADDRESS = re.compile(r"https?://[^<>]{1,2000}", re.IGNORECASE)
_MAX_TITLE_LENGTH, _MAX_SNIPPET_LENGTH = 200, 500


@dataclass(frozen=True)
class Query:
    text: str
    count: int
    images: bool = False
    since: date | None = None
    until: date | None = None

    @property
    def period(self) -> tuple[date, date] | None:
        if not (self.since or self.until):
            return None
        return self.since or date(1995, 1, 1), self.until or date.today()

    @property
    def recency(self) -> Literal["day", "week", "month", "year"] | None:
        """For an engine that knows only these: the shortest that reaches back far enough."""
        days = (date.today() - self.since).days if self.since else 1000
        return (
            "day"
            if days < 1
            else "week"
            if days < 7
            else "month"
            if days < 30
            else "year"
            if days < 365
            else None
        )

    def admits(self, hit: "Hit") -> bool:
        """A hit without a date is let through, since the engine may have known it."""
        return not (self.period and hit.published) or self.period[0] <= hit.published <= self.period[1]

    @property
    def region(self) -> Region | None:
        """CN for simplified Chinese and TW for traditional. Other languages are left to the engine."""
        han = "".join(_HAN.findall(self.text))
        if not han or _KANA_OR_HANGUL.search(self.text):
            return None
        return "TW" if len(han.encode("big5", "ignore")) > len(han.encode("gb2312", "ignore")) else "CN"


@dataclass(frozen=True)
class Hit:
    title: str
    page: str
    snippet: str = ""
    image: str = ""
    size: str = ""
    published: date | None = None

    @classmethod
    def of(
        cls,
        title: object,
        page: object,
        snippet: object = "",
        published: object = "",
        *,
        image: object = "",
        size: object = "",
    ) -> "Hit":
        """Takes an engine's fields, any of which may be missing, overlong or of the wrong type."""
        pixels = re.fullmatch(r"(\d+) ?[x×] ?(\d+)", _one_line(size, 20))
        return cls(
            _one_line(title, _MAX_TITLE_LENGTH),
            _address(page),
            _one_line(snippet, _MAX_SNIPPET_LENGTH),
            _address(image),
            "x".join(pixels.groups()) if pixels else "",
            _date(_one_line(published, 40)),
        )


@dataclass(frozen=True)
class SearchResults:
    hits: list[Hit]
    silent: str = ""
    """The engines behind a metasearch that did not answer, and why."""


def _one_line(text: object, max_length: int) -> str:
    line = " ".join(text.split()) if isinstance(text, str) else ""
    return (line if len(line) <= max_length else line[:max_length] + "…").encode(errors="replace").decode()


def _date(text: str) -> date | None:
    """Engines write dates as ISO 8601, or as e-mail does."""
    with suppress(ValueError):
        return date.fromisoformat(text[:10]) if text[:4].isdigit() else parsedate_to_datetime(text).date()
    return None


def _address(text: object) -> str:
    if not isinstance(text, str):
        return ""
    address = ("https:" + text if text.startswith("//") else text).strip().replace(" ", "%20")
    return address if _ADDRESS.fullmatch(address) and address.isprintable() else ""
