"""Reads a result, as Markdown, into sentences with what each claims and what each cites."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from sayso.core.claims.figures import Figure, figures_in, same_day
from sayso.core.claims.passages import HAN, Passage, cells_of, pieces_of, sentences_of
from sayso.core.documents import marks

_URL = r"https?://(?:[^\s<>\"`()\[\]|，。；）]|\([^\s<>\"()]*\))+"
_ADDRESS = re.compile(_URL)
_TARGET = r"\((?P<target>(?:[^\s()]|\([^\s()]*\))*)(?: \"[^\"]*\")?\)"
_CITATION = re.compile(
    rf"(?P<picture>!?)\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\]){{0,300}})\]{_TARGET}|<?(?P<url>{_URL})>?"
    r"|[\[【]\^?(?P<numbers>\d{1,3}(?: ?[,，–-] ?\d{1,3})*|(?<=\^)[\w-]+)[\]】]:?"
)
_REFERENCE = re.compile(r"\W*?(?:\[\^?([\w-]+)\]|(\d{1,3})[.)、])")
_FENCED = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_NUMBERING = re.compile(
    r"^[\s>*+-]*(?:#+ +(?:\d+(?:\.\d+)*[.、]? )?|\(?\d+(?:\.\d+)*[.)、）](?!\d)|\d+(?:\.\d+){2,} )?"
)
_MARKER = 0xE000
"""A citation is replaced by one private-use character from here on, which keeps its place in the sentence."""
_MARKERS = re.compile("[\ue000-\uefff]")
_LATE_MARKERS = re.compile('([.。!?！？][”"]?)((?: ?[\ue000-\uefff])+)')
_NO_CLAIM = re.compile(
    r"`[^`]*`|<[^<>]*>|(?<![\w./-])[\w./-]*\w\.[A-Za-z][A-Za-z0-9]{1,4}\b"
    r"|\bv?\d+(?:\.\d+){2,}|#[\dA-Fa-f]+\b"
    r"|\b\d{1,2}:\d\d(?::\d\d)?|\b[A-Z][A-Za-z]*-\d[\d.]*|\b\d+(?:st|nd|rd|th)\b"
    r"|\b\d+(?:px|pt|em|dpi)\b|\b\d+ ?[x×] ?\d+"
    r"|(?i:\b(?:fig(?:ure|\.)?|table|section|chapter|step|page|pp?\.|slide"
    r"|rows?|lines?|column|note|item|no\.|version"
    r"|top|python|windows|iso|http|port) ?\d+(?:[.–-]\d+)*\b(?![,%]\d| ?%))"
    r"|(?:第|图|表|步骤|前) ?\d+(?:\.\d+)*(?![\d%.])"
    r"|\b(?:19|20)\d\d ?[/–-] ?\d\d\b(?![/.-]\d)|\b0\d+(?:-\d+)?|\b\d+(?:-\d+){3,}|\+\d[\d -]{8,}",
    re.ASCII,
)
_OWN_WORK = re.compile(
    r" ?(?:\w+ )?(?:files?|folders?|slides?|pages?|sheets?|sources?|steps?|charts?|pictures?"
    r"|images?|words?|sections?"
    r"|links?|cells? changed|bytes?|[kKM]B)\b| ?[个份张篇]? ?(?:文件|页|幻灯片|来源|步|图|字|链接|工作表)"
)
_QUOTATION = re.compile(
    r"“([^“”]{8,600})”|「([^「」]{8,600})」|(?<![\w\"])\"([^\"\s][^\"]{7,600})\"", re.ASCII
)
_MIN_QUOTED_WORDS, _MIN_QUOTED_CHARACTERS = 4, 8
_RANK_COLUMN = re.compile(r"#|no\.?|rank|序号|排名|编号", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    passage: Passage
    figures: tuple[Figure, ...]
    quotations: tuple[str, ...]
    cites: tuple[str, ...]
    """Addresses, or the paths of files."""

    @property
    def key(self) -> str:
        """A short name that stays the same for as long as the words do."""
        return "c" + hashlib.sha256(self.passage.text.encode(errors="replace")).hexdigest()[:5]


def statements_of(text: str, *, is_summary: bool = False) -> Iterator[Statement]:
    """A summary's counts of files, pages and the like describe the task's own work, so they are no claims."""
    lines = [
        piece for line in marks.ordinary(_FENCED.sub("", text)).splitlines() for piece in pieces_of(line)
    ]
    references = _references(lines)
    heading, before, columns = "", "", tuple[str, ...]()
    for line in lines:
        marked, cited = _with_markers(line, references)
        plain = re.sub(r"\*\*|__|\\(?=\W)", "", _NUMBERING.sub("", marks.in_force(marked), 1)).strip()
        is_row = plain.startswith("|")
        pieces = [plain] if is_row else sentences_of(_LATE_MARKERS.sub(r"\2\1", plain))
        for index, piece in enumerate(pieces):
            # A citation at the end of a paragraph covers the sentences before it.
            markers = next(filter(None, map(_MARKERS.findall, pieces[index:])), [])
            cites = dict.fromkeys(url for marker in markers for url in cited.get(marker, ()))
            words = re.sub(" ?[\ue000-\uefff]", "", piece).strip()
            passage = Passage(words, heading, before, columns if is_row else ())
            yield Statement(passage, tuple(_claimed(passage, is_summary)), _quotations(words), tuple(cites))
            before = before if is_row else words
        columns = (columns or tuple(cells_of(plain))) if is_row else ()
        heading = plain if line.startswith("#") else heading


def _references(lines: list[str]) -> dict[str, str]:
    """The addresses of a numbered list of sources, or of footnotes."""
    found = ((_REFERENCE.match(line), _ADDRESS.search(line)) for line in lines)
    return {label[1] or label[2]: url[0].rstrip(".,;") for label, url in found if label and url}


def _with_markers(line: str, references: dict[str, str]) -> tuple[str, dict[str, list[str]]]:
    cited: dict[str, list[str]] = {}

    def replace(found: re.Match[str]) -> str:
        label, target = found["label"] or "", found["target"] or (found["url"] or "").rstrip(".,;")
        if found["picture"]:
            return ""
        is_number = not re.sub(r"[\d\s\[\]^,]", "", label) and len(label) < 6
        numbers = re.findall(r"[^\s,，–\[\]^]+", found["numbers"] or label if is_number else "")
        urls = (
            [target] if target and target[0] != "#" else [references[n] for n in numbers if n in references]
        )
        marker = chr(_MARKER + len(cited) % 0x1000) if urls else ""
        cited[marker] = urls
        return marker if is_number else label + marker

    return _CITATION.sub(replace, line), cited


def _claimed(passage: Passage, is_summary: bool) -> Iterator[Figure]:
    text, today = passage.text, date.today()
    excluded = [found.span() for found in _NO_CLAIM.finditer(text)]
    for figure in figures_in(text):
        if figure.days:
            is_whole = any(day[2] for day in figure.days)
            is_today = any(same_day(day, (today.year, today.month, today.day)) for day in figure.days)
            in_a_name = any(start < figure.start < end or start < figure.end < end for start, end in excluded)
            if is_whole and not (is_today or in_a_name):
                yield figure
        elif not any(start <= figure.start < end for start, end in excluded):
            is_rank = bool(_RANK_COLUMN.fullmatch(passage.column_at(figure.start)))
            is_own = is_summary and bool(_OWN_WORK.match(text, figure.end))
            is_small = figure.is_bare and figure.number < 10 and not passage.columns
            if not (figure.is_year or is_small or is_rank or is_own):
                yield figure


def _quotations(text: str) -> tuple[str, ...]:
    """Fewer words in quotation marks are a name or a term."""
    quoted = ("".join(groups) for groups in _QUOTATION.findall(re.sub("`[^`]*`|<[^<>]*>", "", text)))
    return tuple(
        each
        for each in quoted
        if len(each.split()) >= _MIN_QUOTED_WORDS or len(HAN.findall(each)) >= _MIN_QUOTED_CHARACTERS
    )
