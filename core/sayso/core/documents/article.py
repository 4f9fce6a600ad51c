"""The main text of a fetched page or document, without its menus, and the date that it gives for itself."""

import re
import warnings
from dataclasses import dataclass
from email.message import Message

import lxml.html
from bs4 import UnicodeDammit
from htmldate import find_date
from lxml.etree import ParserError

from sayso.core.documents import marks
from sayso.core.documents.limits import Unreadable, too_large
from sayso.core.documents.reading import DOCUMENT_SUFFIXES, PDF_SUFFIX, lines_of, read_document

# It warns that its own downloader, which is not used, lacks SOCKS.
with warnings.catch_warnings(action="ignore"):
    import trafilatura

MAX_HTML_BYTES = 10_000_000
_LEAST_OF_A_PAGE = 200
_ESCAPE = re.compile(r"\\(?=[~*_\[\]#<>`.+-])")
_STRUCK = "//s | //del | //strike | //span[contains(@style, 'line-through')]"


@dataclass(frozen=True)
class WebArticle:
    title: str
    text: str
    published: str = ""
    needs_scripts: bool = False
    """It has scripts and next to no text, so a browser would probably show more."""


def read_article(name: str, content_type: str, data: bytes) -> WebArticle:
    """Blocks, and raises `Unreadable`."""
    header = Message()
    header["Content-Type"] = content_type or "text/html"
    kind, charset = header.get_content_type(), header.get_content_charset()
    if data.startswith(b"%PDF-"):
        return _document(name, PDF_SUFFIX, data)
    if "html" not in kind and name.lower().endswith(DOCUMENT_SUFFIXES):
        return _document(name, name, data)
    if not (kind.startswith("text/") or kind.endswith(("json", "xml"))):
        raise Unreadable(f"It is {kind}, which holds no text. Use download.")
    if len(data) > MAX_HTML_BYTES:
        raise too_large(MAX_HTML_BYTES)
    text = UnicodeDammit(
        data, [charset] if charset else [], is_html=True, user_encodings=["utf-8"]
    ).unicode_markup
    return from_html(text or "") if "html" in kind else WebArticle(name, text or "")


def from_html(html: str) -> WebArticle:
    try:
        page = lxml.html.document_fromstring(
            html.encode(errors="replace"), lxml.html.HTMLParser(encoding="utf-8")
        )
    except ParserError:
        return WebArticle("", "")
    title, has_scripts = (
        " ".join((page.findtext(".//title") or "").split()),
        page.find(".//script") is not None,
    )
    published = find_date(page, extensive_search=False, original_date=True) or ""
    for menu in page.xpath("//nav | //*[@role='navigation']"):
        menu.drop_tree()
    for path, mark in (("//sup", marks.raised_on_a_page), ("//sub", marks.lowered), (_STRUCK, marks.struck)):
        for element in page.xpath(path):
            text = mark(element.text_content())
            element.clear(keep_tail=True)
            element.text = text
            element.drop_tag()
    text = trafilatura.extract(page, output_format="markdown", include_comments=False) or ""
    text = _ESCAPE.sub("", text)
    return WebArticle(title, text, published, has_scripts and len(text) < _LEAST_OF_A_PAGE)


def _document(name: str, suffix: str, data: bytes) -> WebArticle:
    lines, page = list[str](), 0
    for line in lines_of(read_document(suffix, data)):
        if line.unit == "page" and line.number != page:
            lines.append(f"\n[Page {(page := line.number)}]")
        lines.append(line.text)
    return WebArticle(name, "\n".join(lines).strip())
