"""The paragraphs and tables of a Word part, a slide or a drawing, as lines of Markdown.

Word and DrawingML name these elements alike, so one walk serves both. It is written here because the
libraries drop raised text, comments, tracked changes or footers.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

from sayso.core.documents import marks
from sayso.core.documents.office.equations import linear
from sayso.core.documents.office.package import (
    Element,
    Package,
    attribute,
    child,
    is_on,
    relation_id,
    setting,
    tag_of,
)
from sayso.core.documents.office.styles import Styles

CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}

_SKIPPED = {"Fallback", "sdtPr", "lstStyle", "extLst", "ffData", "tblGrid"}
_CHANGES = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
_NOTES = {"footnote": "^", "endnote": "^e", "comment": "comment "}
_UNREAD = {"OLEObject": "[Embedded object]", "oleObj": "[Embedded object]", "altChunk": "[Embedded document]",
           "videoFile": "[Video]", "audioFile": "[Sound]", "contentPart": "[Handwriting]"}  # fmt: skip
_FIELD_LINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
_MAX_COLUMNS = 63  # Word's own limit
_MAX_CHART_POINTS = 60


class _Look(NamedTuple):
    """In the order in which the marks nest, from the outside."""

    change: str = ""
    link: str = ""
    hidden: bool = False
    struck: bool = False
    shift: int = 0
    font: str = ""


_Span = tuple[str, _Look]
_PLAIN = _Look()
_MARKERS: tuple[Callable[[str, Any], str], ...] = (
    lambda text, change: marks.inserted(text) if change == "inserted" else marks.deleted(text),
    marks.linked,
    lambda text, _: marks.hidden(text),
    lambda text, _: marks.struck(text),
    lambda text, shift: marks.raised(text) if shift > 0 else marks.lowered(text),
)


class PartText:
    """Reads one part. `pictures` gains the name of a part, or "", for each picture that is marked."""

    def __init__(
        self, package: Package, part: str, pictures: list[str], styles: Styles | None = None
    ) -> None:
        self._package, self._relations = package, package.relations(part)
        self._pictures, self._styles = pictures, styles
        self._fields: list[str] = []
        """The instructions of the Word fields that are open."""
        self._inherited: list[Element] = []

    def lines(self, elements: Iterable[Element]) -> Iterator[str]:
        for element in elements:
            match tag := tag_of(element):
                case "p":
                    yield from self._paragraph(element)
                case "tbl":
                    yield from marks.table_lines([self._cells(row) for row in _inside(element, "tr")])
                case "footnote" | "endnote" | "comment":
                    author = f" ({name})" if (name := attribute(element, "author")) else ""
                    if text := " ".join(self.lines(element)):
                        yield f"[{_NOTES[tag]}{attribute(element, 'id')}]{author}: {text}"
                case _ if label := self._object(element):
                    yield label
                case _ if tag not in _SKIPPED:
                    yield from self.lines(element)

    def _paragraph(self, paragraph: Element) -> Iterator[str]:
        outer = self._inherited
        self._inherited = self._styles.chain(setting(paragraph, "pPr", "pStyle")) if self._styles else []
        text = _marked(self._spans(paragraph, _PLAIN)).strip()
        self._inherited = outer
        if text:
            yield from (self._prefix(paragraph) + text).split("\n")

    def _prefix(self, paragraph: Element) -> str:
        if self._styles:
            return self._styles.prefix(paragraph)
        depth = min(int(attribute(child(paragraph, "pPr"), "lvl") or 0), 8)
        return "  " * depth + "- " if depth else ""

    def _cells(self, row: Element) -> list[str]:
        cells = [""] * min(int(setting(row, "trPr", "gridBefore") or 0), _MAX_COLUMNS)
        for cell in _inside(row, "tc"):
            merge = child(cell, "tcPr", "vMerge")
            covered = merge is not None and attribute(merge) != "restart"
            covered = covered or is_on(cell.get("hMerge")) or is_on(cell.get("vMerge"))
            width = min(int(setting(cell, "tcPr", "gridSpan") or 1), _MAX_COLUMNS)
            cells += [marks.MERGED if covered else " ".join(self.lines(cell)), *[marks.MERGED] * (width - 1)]
        return cells

    def _spans(self, parent: Element, look: _Look) -> Iterator[_Span]:
        label_look = _Look(look.change, look.link)
        for element in parent:
            match tag := tag_of(element):
                case "t" | "delText":
                    yield marks.in_font(element.text or "", look.font), look
                case "r" | "fld":
                    yield from self._spans(element, self._look_of(element, look))
                case "sym":
                    symbol = chr(int(attribute(element, "char") or "3F", 16))
                    yield marks.in_font(symbol, attribute(element, "font") or ""), look
                case "hyperlink":
                    yield from self._spans(element, look._replace(link=self._address(element)))
                case "fldSimple":
                    link = _field_link(attribute(element, "instr") or "")
                    yield from self._spans(element, look._replace(link=link or look.link))
                case "fldChar" | "instrText":
                    yield self._follow_field(element), label_look
                case "sdt" if child(element, "sdtPr", "showingPlcHdr") is not None:
                    yield f"[Not filled in: {_marked(self._spans(element, _PLAIN))}]", label_look
                case "rt":
                    yield f"({_marked(self._spans(element, _PLAIN))})", look
                case "oMath":
                    yield linear(element).strip(), label_look
                case "txbxContent":
                    yield f"[Text box: {' '.join(self.lines(element))}]", label_look
                case "footnoteReference" | "endnoteReference" | "commentReference":
                    yield f"[{_NOTES[tag.removesuffix('Reference')]}{attribute(element, 'id')}]", label_look
                case _ if tag in CHARACTERS:
                    yield CHARACTERS[tag], look
                case _ if tag in _CHANGES:
                    yield from self._spans(element, look._replace(change=_CHANGES[tag]))
                case _ if label := self._object(element):
                    yield label, label_look
                case _ if tag not in _SKIPPED and tag not in ("pPr", "rPr", "endParaRPr"):
                    yield from self._spans(element, look)

    def _look_of(self, run: Element, look: _Look) -> _Look:
        own = child(run, "rPr")
        styles = [*self._styles.chain(setting(own, "rStyle")), *self._inherited] if self._styles else []
        layers = (
            each for each in (*(child(style, "rPr") for style in reversed(styles)), own) if each is not None
        )
        found = {tag_of(each): each for layer in layers for each in layer}

        def has(tag: str) -> bool:
            return tag in found and is_on(attribute(found[tag]) or "on")

        alignment = {"superscript": 1, "subscript": -1}.get(attribute(found.get("vertAlign")) or "", 0)
        baseline = float((attribute(own, "baseline") or "0").rstrip("%"))
        field_link = next(filter(None, map(_field_link, self._fields)), "")
        return look._replace(
            link=self._address(found.get("hlinkClick")) or field_link or look.link,
            hidden=has("vanish"),
            struck=has("strike") or has("dstrike") or attribute(own, "strike") in ("sngStrike", "dblStrike"),
            shift=alignment or (baseline > 0) - (baseline < 0),
            font=attribute(found.get("rFonts"), "ascii") or attribute(found.get("latin"), "typeface") or "",
        )

    def _follow_field(self, element: Element) -> str:
        """Returns the value of a form's tick box or list, which is stored apart from the text."""
        match attribute(element, "fldCharType"):
            case "begin":
                self._fields.append("")
            case "end":
                del self._fields[-1:]
            case None if self._fields:
                self._fields[-1] += element.text or ""
        if (box := child(element, "ffData", "checkBox")) is not None:
            states = (state for state in (child(box, "checked"), child(box, "default")) if state is not None)
            return "☒" if next((is_on(attribute(state) or "on") for state in states), False) else "☐"
        if (choices := child(element, "ffData", "ddList")) is not None:
            chosen = int(setting(choices, "result") or setting(choices, "default") or 0)
            return attribute(next(islice(choices.iterchildren("{*}listEntry"), chosen, None), None)) or ""
        return ""

    def _address(self, element: Element | None) -> str:
        relation = self._relations.get(relation_id(element))
        return relation.target if relation and relation.external else ""

    def _part(self, identifier: str | None) -> str:
        relation = self._relations.get(identifier or "")
        return relation.target if relation and self._package.has(relation.target) else ""

    def _object(self, element: Element) -> str:
        """The label of a picture, chart or the like, or "" for any other element."""
        match tag := tag_of(element):
            case "blip" | "imagedata":
                self._pictures.append(self._part(attribute(element, "embed") or relation_id(element)))
                described = " ".join(_description(element).split()).replace("]", ")")
                return f"[Picture: {described}]" if described else "[Picture]"
            case "chart":
                part = self._part(relation_id(element))
                return _chart(self._package.xml(part)) if part else "[Chart]"
            case "relIds":
                part = self._part(attribute(element, "dm"))
                points = self._package.xml(part).iter("{*}pt") if part else ()
                return f"[Diagram: {'; '.join(filter(None, map(_words, points)))}]"
        return _UNREAD.get(tag, "")


def _marked(spans: Iterable[_Span], depth: int = 0) -> str:
    """Neighbours that look alike share one mark."""
    if depth == len(_MARKERS):
        return "".join(text for text, _ in spans)
    pieces = []
    for value, group in groupby((span for span in spans if span[0]), lambda span: span[1][depth]):
        text = _marked(group, depth + 1)
        pieces.append(_MARKERS[depth](text, value) if value else text)
    return "".join(pieces)


def _inside(parent: Element, tag: str) -> Iterator[Element]:
    """A table's rows or a row's cells, which content controls may wrap."""
    for element in parent:
        if tag_of(element) == tag:
            yield element
        elif tag_of(element) in ("sdt", "sdtContent", "customXml"):
            yield from _inside(element, tag)


def _field_link(instruction: str) -> str:
    found = _FIELD_LINK.match(instruction)
    return found[1] if found else ""


def _description(picture: Element) -> str:
    for frame in picture.iterancestors("{*}pic", "{*}inline", "{*}anchor"):
        for properties in frame.iter("{*}docPr", "{*}cNvPr"):
            if described := properties.get("descr"):
                return described[:200]
    return ""


def _words(element: Element | None) -> str:
    return "" if element is None else "".join(each.text or "" for each in element.iter("{*}t", "{*}v"))


def _chart(chart: Element) -> str:
    """Its title, and its data if there is little."""

    def points(series: Element, *tags: str) -> dict[str | None, str]:
        holders = series.iterchildren(*("{*}" + tag for tag in tags))
        return {point.get("idx"): _words(point) for holder in holders for point in holder.iter("{*}pt")}

    title, data, total = _words(child(chart, "chart", "title")), [], 0
    for series in chart.iter("{*}ser"):
        names, values = points(series, "cat", "xVal"), points(series, "val", "yVal")
        total += len(values)
        if values:
            pairs = ", ".join(
                f"{names[at]} = {value}" if at in names else value for at, value in values.items()
            )
            data.append(f"{_words(child(series, 'tx')) or 'Values'}: {pairs}")
    if total > _MAX_CHART_POINTS:
        data = [f"its {total:,} values are left out"]
    return "; ".join([f'[Chart "{title}"' if title else "[Chart", *data]) + "]"
