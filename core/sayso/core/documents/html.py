"""Reads HTML as Markdown, with the same marks as other documents, and an EPUB book as its chapters."""

import posixpath
import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from sayso.core.base.language import tr
from sayso.core.documents import marks
from sayso.core.documents.limits import MAX_PARSED_BYTES, Unreadable, too_large_unpacked
from sayso.core.documents.office.package import Package
from sayso.core.documents.text_document import TextDocument


class _Converter(MarkdownConverter):
    """markdownify calls `convert_TAG` with the element and its text."""

    def convert_sup(self, element: Tag, text: str, **_: Any) -> str:
        return marks.raised_on_a_page(text)

    def convert_sub(self, element: Tag, text: str, **_: Any) -> str:
        return marks.lowered(text)

    def convert_del(self, element: Tag, text: str, **_: Any) -> str:
        return marks.struck(text)

    convert_s = convert_strike = convert_del

    def convert_input(self, element: Tag, text: str, **_: Any) -> str:
        if element.get("type") in ("checkbox", "radio"):
            return "☒ " if element.has_attr("checked") else "☐ "
        return text

    def convert_math(self, element: Tag, text: str, **_: Any) -> str:
        return str(element.get("alttext") or text)


def markdown(html: str | bytes, *, pictures: bool = True) -> str:
    """Without `pictures`, each is named and its address is left out. Blocks."""
    page = BeautifulSoup(html, "html.parser")
    for element in page.find_all(("title", "template")):
        element.decompose()
    for element in page.find_all(style=re.compile("line-through")):
        element.wrap(page.new_tag("del"))
    for element in () if pictures else page.find_all(("img", "svg")):
        element.replace_with(f"[Picture: {element['alt']}]" if element.get("alt") else "[Picture]")
    converter = _Converter(
        heading_style="ATX",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        keep_inline_images_in=["a", "td", "th", "h1", "h2", "h3"],
    )
    return converter.convert_soup(page)


def html_lines(html: str | bytes) -> list[str]:
    return [line.rstrip() for line in markdown(html, pictures=False).splitlines() if line.strip()]


def read_epub(data: bytes) -> TextDocument:
    package, book = Package(data), TextDocument("A book", [])
    index = next(package.xml("META-INF/container.xml").iter("{*}rootfile")).get("full-path", "")
    root, room = package.xml(index), MAX_PARSED_BYTES
    if package.has("META-INF/rights.xml"):
        raise Unreadable(tr("It is protected against copying."))
    files = {item.get("id"): item.get("href", "") for item in root.iter("{*}item")}
    book.lines.extend(
        f"{tag.capitalize()}: {each.text}" for tag in ("title", "creator") for each in root.iter("{*}" + tag)
    )
    for chapter in root.iter("{*}itemref"):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(index), files[chapter.get("idref")]))
        html = package.read(name)
        if (room := room - len(html)) < 0:
            raise too_large_unpacked(MAX_PARSED_BYTES)
        book.lines.extend(html_lines(re.sub(rb"^\s*<\?xml[^>]*>", b"", html)))
    return book
