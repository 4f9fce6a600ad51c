"""Reads a deck: the text of each slide in reading order, and where each shape lies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sayso.core.documents.layout import Box
from sayso.core.documents.office.package import Element, Package, attribute, child, relation_id, tag_of
from sayso.core.documents.office.text import PartText
from sayso.core.documents.text_document import TextDocument

_SHAPES = ("sp", "pic", "graphicFrame", "grpSp", "cxnSp", "AlternateContent")
_TITLES = ("title", "ctrTitle")
_BAND = 0.04
"""Shapes whose tops differ by less than this part of the slide are read from left to right."""


@dataclass(frozen=True)
class Shape:
    element: Element
    role: str
    """The kind of placeholder, such as `title`, or ""."""
    box: Box | None
    """In fractions of the slide. None if it is unknown, or the shape is turned."""


class Slide:
    def __init__(self, package: Package, part: str, size: tuple[int, int]) -> None:
        self.package, self.part, self._size = package, part, size

    @property
    def is_hidden(self) -> bool:
        return self.package.xml(self.part).get("show") in ("0", "false")

    @cached_property
    def shapes(self) -> list[Shape]:
        shapes = [Shape(each, _role(each), self._box(each)) for each in _shapes_of(self.package, self.part)]
        return sorted(shapes, key=lambda s: (s.box.top // _BAND, s.box.left) if s.box else (1 / _BAND, 0))

    def _box(self, shape: Element) -> Box | None:
        for each in (shape, *self._placeholders_behind(shape)):
            frames = (child(each, *path) for path in (("spPr", "xfrm"), ("grpSpPr", "xfrm"), ("xfrm",)))
            frame = next((frame for frame in frames if frame is not None), None)
            offset, extent = child(frame, "off"), child(frame, "ext")
            if frame is not None and offset is not None and extent is not None:
                if frame.get("rot", "0") != "0":
                    return None
                left, top = int(offset.get("x", 0)), int(offset.get("y", 0))
                right, bottom = left + int(extent.get("cx", 0)), top + int(extent.get("cy", 0))
                width, height = self._size
                return Box(left / width, top / height, right / width, bottom / height)
        return None

    def _placeholders_behind(self, shape: Element) -> Iterator[Element]:
        """A placeholder lies where the layout's with its index does, or else the master's of its kind."""
        if (own := _placeholder(shape)) is None:
            return
        for layout in self.package.related(self.part, "slideLayout"):
            for each in _shapes_of(self.package, layout):
                if (other := _placeholder(each)) is not None and other.get("idx") == own.get("idx"):
                    yield each
            kind = "title" if _role(shape) in _TITLES else own.get("type", "body")
            for master in self.package.related(layout, "slideMaster"):
                yield from (each for each in _shapes_of(self.package, master) if _role(each) == kind)


def slides_of(package: Package) -> list[Slide]:
    main = package.main("ppt/presentation.xml")
    root, relations = package.xml(main), package.relations(main)
    if tag_of(root) != "presentation":
        raise ValueError("not a deck")
    stated = child(root, "sldSz")
    size = int(attribute(stated, "cx") or 9_144_000), int(attribute(stated, "cy") or 6_858_000)
    ids = map(relation_id, root.iterfind("{*}sldIdLst/{*}sldId"))
    return [Slide(package, relations[each].target, size) for each in ids]


def read_slides(data: bytes) -> TextDocument:
    package, deck = Package(data), TextDocument("A deck of slides", [])
    for number, slide in enumerate(slides_of(package), 1):
        text = PartText(package, slide.part, deck.pictures)
        title = " ".join(text.lines(shape.element for shape in slide.shapes if shape.role in _TITLES))
        name = f"# Slide {number}{' (hidden)' if slide.is_hidden else ''}"
        deck.lines.append(f"{name}: {title}" if title else name)
        deck.lines.extend(text.lines(s.element for s in slide.shapes if s.role not in (*_TITLES, "sldNum")))
        deck.lines.extend(_remarks(slide))
    return deck


def _remarks(slide: Slide) -> Iterator[str]:
    package = slide.package
    for part in package.related(slide.part, "notesSlide"):
        bodies = (shape for shape in _shapes_of(package, part) if _role(shape) == "body")
        if notes := " ".join(PartText(package, part, []).lines(bodies)):
            yield f"[Speaker's notes: {notes}]"
    for part in package.related(slide.part, "comments"):
        for comment in package.xml(part):
            yield f"[Comment: {' '.join(each.text or '' for each in comment.iter('{*}text', '{*}t'))}]"


def _shapes_of(package: Package, part: str) -> list[Element]:
    return [each for each in package.xml(part).iterfind("{*}cSld/{*}spTree/*") if tag_of(each) in _SHAPES]


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _role(shape: Element) -> str:
    placeholder = _placeholder(shape)
    return "" if placeholder is None else placeholder.get("type", "obj")
