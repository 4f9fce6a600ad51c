"""Reads DOCX and PDF files as pages of text."""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree

from sayso.core.compare.limits import MAX_PAGES, Unreadable, open_office_file, parsing, too_large_unpacked
from sayso.core.language import tr

PDF_SUFFIX = ".pdf"
DOCUMENT_SUFFIXES = (".docx", PDF_SUFFIX)

_MAX_PARSED_BYTES = 20_000_000
"""Of a document's text and layout, without its pictures and fonts."""
_WORD_PARTS = ("document", "footnotes", "endnotes", "header", "footer", "comments")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_TEXT = {"pPr", "del", "moveFrom", "Fallback"}


def read_pages(name: str, data: bytes) -> list[str]:
    """A DOCX file does not know its pages, and gives one. Blocks, and raises `Unreadable`."""
    with parsing():
        return _read_pdf(data) if name.lower().endswith(PDF_SUFFIX) else [_read_docx(data)]


def _read_pdf(data: bytes) -> list[str]:
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable(tr("It is protected by a password."))
    if len(reader.pages) > MAX_PAGES:
        raise Unreadable(tr("It has more than {n} pages.").format(n=MAX_PAGES))
    size = 0
    for page in reader.pages:
        size += 0 if (content := page.get_contents()) is None else len(content.get_data())
        if size > _MAX_PARSED_BYTES:
            raise too_large_unpacked(_MAX_PARSED_BYTES)
    pages = [page.extract_text() for page in reader.pages]
    if not any(page.strip() for page in pages):
        raise Unreadable(tr("It holds no text, so it is probably a scan."))
    return pages


def _read_docx(data: bytes) -> str:
    """From the XML, since python-docx passes over tracked insertions, text boxes and footnotes."""
    with open_office_file(data) as archive:
        names = sorted(archive.namelist())
        parts = [
            name for part in _WORD_PARTS for name in names if re.fullmatch(rf"word/{part}\d*\.xml", name)
        ]
        if not parts:
            raise ValueError("not a Word document")
        if sum(archive.getinfo(name).file_size for name in parts) > _MAX_PARSED_BYTES:
            raise too_large_unpacked(_MAX_PARSED_BYTES)
        texts = ("".join(_text_of(ElementTree.fromstring(archive.read(name)))) for name in parts)
        return "\n\n".join(text.strip("\n") for text in texts if text.strip())


def _text_of(element: ElementTree.Element) -> Iterator[str]:
    for child in element:
        tag = child.tag.rpartition("}")[2]
        if tag == "t":
            yield child.text or ""
        elif tag == "tr":
            cells = ("".join(_text_of(cell)) for cell in child.iterfind("{*}tc"))
            yield " | ".join(cell.strip("\n").replace("\n", " ") for cell in cells) + "\n"
        elif tag not in _NOT_TEXT:
            yield from _text_of(child)
            yield "\n" if tag == "p" else _CHARACTERS.get(tag, "")
