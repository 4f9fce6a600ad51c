"""Compares two Office files part by part, for all that their text and cells do not show."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from sayso.core.base.language import tr
from sayso.core.documents.office.package import Element, Package, attribute, child, parse_xml, tag_of

_CELLS = re.compile(rb"<((?:\w+:)?sheetData)[ >].*</\1>|<(?:\w+:)?sheetData ?/>", re.DOTALL)
_TEXT_KINDS = ("document", "footnotes", "endnotes", "header", "footer", "slide", "notesSlide")
_BOOKKEEPING = (
    "",
    "xml",
    "relationships",
    "core-properties",
    "extended-properties",
    "calcChain",
    "sharedStrings",
)
"""Kinds of part that any save may rewrite."""
_UNSTABLE_TAGS = {"dimension", "selection", "calcPr", "sheets", "bookViews", "fileVersion", "proofErr",
                  "lastRenderedPageBreak", "numCache", "strCache", "multiLvlStrCache"}  # fmt: skip
_EMPHASIS = ("b", "i", "u", "color", "highlight", "solidFill")

_BY_PART = {
    "chart": "charts", "chartex": "charts", "pivotTable": "pivot tables", "slicer": "slicers",
    "timeline": "slicers", "table": "tables", "vbaProject": "macros", "externalLink": "connections",
    "connections": "connections", "queryTable": "connections", "controlproperties": "controls",
    "activeX": "controls", "oleObject": "objects", "diagramData": "diagrams", "slide": "slides",
    "notesSlide": "speaker's notes", "header": "headers", "footer": "headers", "threadedcomments": "threads",
    "digital-signature-xmlsignature": "signatures", "printerSettings": "printer settings",
    "customXmlProperties": "properties", "custom-properties": "properties",
}  # fmt: skip
_BY_TAG = {
    "sparkline": "sparklines", "cfRule": "conditional formats", "dataValidation": "validation",
    "mergeCell": "merged cells", "hyperlink": "links", "hlinkClick": "links", "definedName": "names",
    "pane": "frozen panes", "autoFilter": "filters", "sheetProtection": "protection",
    "workbookProtection": "protection", "documentProtection": "protection", "comment": "notes", "cm": "notes",
    "blip": "pictures", "cxnSp": "shapes", "wsp": "shapes", "oMath": "equations", "tbl": "tables",
    "footnoteReference": "footnotes", "endnoteReference": "footnotes", "sdt": "fields", "fldSimple": "fields",
    "instrText": "fields", "txbxContent": "text boxes", "transition": "animations", "timing": "animations",
    "oddHeader": "headers", "oddFooter": "headers", "ins": "tracked changes", "del": "tracked changes",
}  # fmt: skip
"""What a part of some kind, or an element with some tag, is to the file's user."""
_ALTERED = {
    "styles": "styles", "theme": "styles", "numbering": "styles", "drawing": "drawings", "comments": "notes",
    "vmlDrawing": "notes", "picture": "pictures",
}  # fmt: skip
_COVERED = ("picture", "vmlDrawing", "comments", "person", "drawing", "worksheet", "chartsheet",
            "chartstyle", "chartcolorstyle",
            "pivotCacheDefinition", "pivotCacheRecords", "slicerCache", "timelineCache", "diagramLayout",
            "diagramStyle", "diagramColors", "diagramDrawing", "footnotes", "endnotes")  # fmt: skip
"""Kinds of part whose loss is named through what they hold or belong to."""


@dataclass(frozen=True)
class PartChanges:
    lost: dict[str, tuple[int, int]]
    """For each feature, how many are lost, and of how many."""
    lost_parts: list[str]
    """Those of a kind that Sayso has no word for."""
    altered: list[str]
    """The features that are still there, but not as they were."""
    gains_tracked_changes: bool

    def lost_in_words(self) -> list[str]:
        some, every = tr("{things} ({n:,} of {total:,})"), tr("{things} ({n:,})")
        counted = (
            (some if n < total else every).format(things=_words(feature), n=n, total=total)
            for feature, (n, total) in self.lost.items()
        )
        return [*counted, *self.lost_parts[:5]]

    def altered_in_words(self) -> list[str]:
        return [_words(feature) for feature in self.altered]


def compare_parts(before: bytes, after: bytes) -> PartChanges:
    """Blocks. Call it within `parsing`."""
    old, new = _Inventory(before), _Inventory(after)
    missing = old.features - new.features
    # Formatting that goes with its own paragraph is not lost, nor is that of a chart that is named as lost.
    missing["emphasis"] -= max(old.paragraphs.total() - new.paragraphs.total(), 0)
    if not missing["charts"] and old.chart_settings - new.chart_settings:
        missing["chart formatting"] = old.features["chart formatting"] = old.features["charts"]
    fewer = Counter(old.kinds.values()) - Counter(new.kinds.values())
    unknown = fewer.keys() - {*_BY_PART, *_BOOKKEEPING, *_COVERED}
    lost_parts = [name for name, kind in old.kinds.items() if kind in unknown and name not in new.kinds]
    lost = {feature: (n, old.features[feature]) for feature, n in missing.items() if n > 0}
    altered = [feature for feature in dict.fromkeys(_altered(old, new)) if feature not in lost]
    return PartChanges(lost, lost_parts, altered, "tracked changes" in new.features - old.features)


class _Inventory:
    def __init__(self, data: bytes) -> None:
        self.package = Package(data)
        self.kinds = {name: _kind(each) for name, each in self.package.content_types().items()}
        self.features = Counter(_BY_PART[kind] for kind in self.kinds.values() if kind in _BY_PART)
        self.trees: dict[str, Element] = {}
        for name, kind in self.kinds.items():
            if kind in ("worksheet", "sharedStrings"):
                self._count_in_cells(xml := self.package.read(name))
            if kind == "worksheet":
                self.trees[name] = parse_xml(_CELLS.sub(b"", xml, count=1))
            elif kind in (*_TEXT_KINDS, "sheet", "drawing", "comments", "settings", "chart"):
                self.trees[name] = self.package.xml(name)
        for name, tree in self.trees.items():
            if self.kinds[name] != "chart":
                self.features.update(_features(tree, self.kinds[name]))

    def _count_in_cells(self, xml: bytes) -> None:
        self.features["emphasis"] += xml.count(b"<r><rPr")
        self.features["row heights"] += xml.count(b'customHeight="1"') + xml.count(b'customHeight="true"')

    @cached_property
    def paragraphs(self) -> Counter[tuple[str, int]]:
        """The text of each, with a fingerprint of its formatting."""
        trees = (tree for name, tree in self.trees.items() if self.kinds[name] in _TEXT_KINDS)
        return Counter(("".join(p.itertext()), _look_of(p)) for tree in trees for p in tree.iter("{*}p"))

    @cached_property
    def chart_settings(self) -> Counter[str]:
        charts = (tree for name, tree in self.trees.items() if self.kinds[name] == "chart")
        return Counter(tag_of(each) for chart in charts for each in _stable(chart))


def _kind(content_type: str) -> str:
    """The last word of a type, as in `worksheet`. A main part is a `document`, `sheet` or `presentation`."""
    if re.search(r"\.(sheet|document|presentation|slide|12)$", content_type):
        return "oleObject"  # a whole file inside this one, such as a chart's workbook
    if ".main+" in content_type or ".macroEnabledTemplate" in content_type:
        is_workbook = "spreadsheetml" in content_type or "ms-excel" in content_type
        return "sheet" if is_workbook else "document" if "word" in content_type else "presentation"
    if content_type.startswith("image/"):
        return "picture"
    return re.split("[./]", content_type.partition("+")[0])[-1]


def _features(tree: Element, kind: str) -> Iterator[str]:
    for element in _stable(tree):
        tag = tag_of(element)
        if tag == "sp" and kind == "drawing":
            yield (
                "text boxes"
                if "".join(each.text or "" for each in element.iter("{*}t")).strip()
                else "shapes"
            )
        elif tag == "col" and element.get("width") and element.get("customWidth"):
            yield from ["column widths"] * min(
                int(element.get("max", 0)) - int(element.get("min", 0)) + 1, 100
            )
        elif (
            tag == "p"
            and kind in _TEXT_KINDS
            and any(map(_is_emphasised, element.iterfind(".//{*}r/{*}rPr")))
        ):
            yield "emphasis"
        elif (
            tag in _BY_TAG and (element.attrib or len(element) or element.text) and not _is_internal(element)
        ):
            yield _BY_TAG[tag]


def _is_emphasised(look: Element) -> bool:
    return any(tag_of(each) in _EMPHASIS for each in look) or any(look.get(name) == "1" for name in "bi")


def _is_internal(element: Element) -> bool:
    """Excel keeps names of its own for filters and functions. Those for printing are the user's."""
    name = attribute(element, "name") or ""
    return tag_of(element) == "definedName" and name.startswith("_xl") and "Print" not in name


def _stable(element: Element) -> Iterator[Element]:
    """An element and its descendants, without second copies and those that change with every save."""
    yield element
    for each in element:
        if tag_of(each) not in _UNSTABLE_TAGS and tag_of(each) != "Fallback":
            yield from _stable(each)


def _fingerprint(tree: Element, *, without: str = "") -> int:
    """Equal for XML that means the same, whichever program wrote it out."""
    skipped = {inner for each in tree.iter(without) for inner in each.iter()} if without else set()
    return hash(
        tuple(
            (
                each.tag,
                (each.text or "").strip(),
                frozenset(item for item in each.items() if "rsid" not in item[0]),
            )
            for each in _stable(tree)
            if each not in skipped
        )
    )


def _look_of(paragraph: Element) -> int:
    """The same however its text is cut into runs, and whether or not its end is a tracked change."""
    settings = (each for each in paragraph.iterfind("{*}pPr/*") if tag_of(each) != "rPr")
    runs = [(child(run, "rPr"), "".join(run.itertext())) for run in paragraph.iter("{*}r")]
    looks = ((0 if look is None else _fingerprint(look), text) for look, text in runs if text)
    stretches = ((look, "".join(text for _, text in group)) for look, group in groupby(looks, itemgetter(0)))
    return hash((*map(_fingerprint, settings), *stretches))


def _altered(old: _Inventory, new: _Inventory) -> Iterator[str]:
    texts = {text for text, _ in new.paragraphs}
    if any(text in texts and (text, look) not in new.paragraphs for text, look in old.paragraphs if text):
        yield "text formatting"
    for name, kind in old.kinds.items():
        if kind not in _BOOKKEEPING and _differs(old, new, name):
            is_main = kind in (*_TEXT_KINDS, "worksheet", "sheet", "presentation")
            yield "layout" if is_main else _BY_PART.get(kind) or _ALTERED.get(kind, "other")


def _differs(old: _Inventory, new: _Inventory, name: str) -> bool:
    """The paragraphs and cells of a part are left to the comparison of its contents."""
    if name not in new.kinds:
        return old.kinds[name] not in ("worksheet", *_TEXT_KINDS)
    if name in old.trees and name in new.trees:
        without = "{*}p" if old.kinds[name] in _TEXT_KINDS else ""
        return _fingerprint(old.trees[name], without=without) != _fingerprint(
            new.trees[name], without=without
        )
    if old.package.read(name) == new.package.read(name):
        return False
    return not name.endswith(".xml") or _fingerprint(old.package.xml(name)) != _fingerprint(
        new.package.xml(name)
    )


def _words(feature: str) -> str:
    return {
        "animations": tr("animations"),
        "chart formatting": tr("some formatting of charts"),
        "charts": tr("charts"),
        "column widths": tr("column widths"),
        "conditional formats": tr("conditional formats"),
        "connections": tr("links to outside data"),
        "controls": tr("form controls"),
        "diagrams": tr("diagrams"),
        "drawings": tr("the places of charts and shapes"),
        "emphasis": tr("bold, italic or coloured passages"),
        "equations": tr("equations"),
        "fields": tr("fields"),
        "filters": tr("filters"),
        "footnotes": tr("footnotes"),
        "frozen panes": tr("frozen panes"),
        "headers": tr("headers and footers"),
        "layout": tr("layout"),
        "links": tr("links"),
        "macros": tr("macros"),
        "merged cells": tr("merged cells"),
        "names": tr("named ranges"),
        "notes": tr("notes and comments"),
        "objects": tr("embedded objects"),
        "other": tr("other settings"),
        "pictures": tr("pictures"),
        "pivot tables": tr("pivot tables"),
        "printer settings": tr("printer settings"),
        "properties": tr("custom properties"),
        "protection": tr("protection"),
        "row heights": tr("row heights"),
        "shapes": tr("shapes"),
        "signatures": tr("digital signatures"),
        "slicers": tr("slicers"),
        "slides": tr("slides"),
        "sparklines": tr("sparklines"),
        "speaker's notes": tr("speaker's notes"),
        "styles": tr("styles"),
        "tables": tr("tables"),
        "text boxes": tr("text boxes"),
        "text formatting": tr("the formatting of text"),
        "threads": tr("comment threads"),
        "tracked changes": tr("tracked changes"),
        "validation": tr("rules for entering data"),
    }[feature]
