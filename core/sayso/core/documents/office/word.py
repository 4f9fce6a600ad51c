"""Reads a Word document."""

from lxml import etree

from sayso.core.documents.office.package import Element, Package, tag_of
from sayso.core.documents.office.styles import Styles
from sayso.core.documents.office.text import PartText
from sayso.core.documents.text_document import TextDocument

_OTHER_TEXT = ("footnotes", "endnotes", "header", "footer", "comments")


def text_parts(package: Package) -> list[tuple[str, str]]:
    """The kind and the name of each part that holds text, with the body first."""
    main = package.main("word/document.xml")
    if tag_of(package.xml(main)) != "document":
        raise ValueError("not a Word document")
    return [
        ("document", main),
        *((kind, name) for kind in _OTHER_TEXT for name in package.related(main, kind)),
    ]


def read_word(data: bytes) -> TextDocument:
    package, document = Package(data), TextDocument("A Word document", [])
    parts = text_parts(package)

    def related(kind: str) -> Element:
        names = package.related(parts[0][1], kind)
        return package.xml(names[0]) if names else etree.Element("absent")

    styles = Styles(related("styles"), related("numbering"))
    for kind, name in parts:
        lines = list(PartText(package, name, document.pictures, styles).lines(package.xml(name)))
        if lines and kind != "document":
            document.lines.append(f"[{kind.capitalize()}]")
        document.lines.extend(lines)
    return document
