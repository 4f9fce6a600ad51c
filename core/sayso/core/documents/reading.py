"""The one reading of a document, which serves `view`, searches, diffs, checks and the knowledge index.

A reader is imported when it is first needed. Everything here blocks, and raises `Unreadable`.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from sayso.core.base.language import tr
from sayso.core.documents.limits import COMPOUND_FILE, Unreadable, compound_file, parsing
from sayso.core.documents.ocr import Ocr
from sayso.core.documents.pictures import IMAGE_SUFFIXES
from sayso.core.documents.sheet_text import row_text
from sayso.core.documents.sheets import Workbook, read_csv
from sayso.core.documents.text_document import TextDocument

if TYPE_CHECKING:
    from sayso.core.documents.pdf import Pdf

PDF_SUFFIX = ".pdf"
CSV_SUFFIXES = (".csv", ".tsv")
XLSX_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")
WORD_SUFFIXES = (".docx", ".docm", ".dotx")
SLIDE_SUFFIXES = (".pptx", ".pptm", ".ppsx", ".potx")
OFFICE_SUFFIXES = (*XLSX_SUFFIXES, *WORD_SUFFIXES, *SLIDE_SUFFIXES)
WORKBOOK_SUFFIXES = (*XLSX_SUFFIXES, ".xls", ".et", ".ods")
STORED_AS_TEXT = (".eml", ".ipynb")
DOCUMENT_SUFFIXES = (
    PDF_SUFFIX,
    *WORD_SUFFIXES,
    *SLIDE_SUFFIXES,
    *WORKBOOK_SUFFIXES,
    *STORED_AS_TEXT,
    ".msg",
    ".epub",
)
OLD_OFFICE_SUFFIXES = (".doc", ".ppt", ".wps", ".dps")
_MAX_PROSE = 2_000_000

Document: TypeAlias = "Pdf | Workbook | TextDocument"


class DocumentLine(NamedTuple):
    text: str
    unit: Literal["page", "row", ""] = ""
    number: int = 0
    section: str = ""
    """Its heading, or its sheet."""


def read_document(name: str, data: bytes) -> Document:
    """`name` must end in one of `DOCUMENT_SUFFIXES` or `CSV_SUFFIXES`."""
    return _read(PurePath("x" + name).suffix.lower(), data)


def read_workbook(name: str, data: bytes) -> Workbook:
    book = read_document(name, data)
    assert isinstance(book, Workbook)
    return book


def read_pdf(data: bytes) -> "Pdf":
    pdf = read_document(PDF_SUFFIX, data)
    assert not isinstance(pdf, Workbook | TextDocument)
    return pdf


def lines_of(document: Document, ocr: Ocr | None = None) -> Iterator[DocumentLine]:
    """All that a document says, with where it says it."""
    if isinstance(document, TextDocument):
        yield from (DocumentLine(line, section=section) for line, section in document.under_headings())
    elif isinstance(document, Workbook):
        for sheet in document.sheets:
            yield from (DocumentLine(row_text(sheet, n), "row", n, sheet.name) for n in sheet.rows)
            yield from (DocumentLine(remark, "row", 1, sheet.name) for remark in sheet.remarks)
    else:
        for number, page in enumerate(document.pages(ocr), 1):
            yield from (DocumentLine(line, "page", number) for line in page.lines)


def prose_of(name: str, data: bytes) -> str:
    """What a reader sees of a document, a page or a text file, with the addresses of its links."""
    if name.lower().endswith(DOCUMENT_SUFFIXES):
        return "\n".join(line.text for line in lines_of(read_document(name, data)))
    if name.lower().endswith((".html", ".htm")):
        from sayso.core.documents.html import markdown

        return markdown(data, pictures=False)[:_MAX_PROSE]
    return data[:_MAX_PROSE].decode(errors="replace")


def pictures_of(data: bytes, parts: Iterable[str]) -> list[bytes]:
    """The pictures that a `TextDocument` names, from its file. One in a format such as EMF is empty."""
    from sayso.core.documents.office.package import Package

    with parsing():
        package = Package(data)
        return [package.read(part) if part.lower().endswith(IMAGE_SUFFIXES) else b"" for part in parts]


@lru_cache(maxsize=3)
def _read(suffix: str, data: bytes) -> Document:
    """One change is read by its tool, by the warnings and by its card, so the latest readings are kept."""
    with parsing():
        if suffix in CSV_SUFFIXES:
            return read_csv(data)
        if suffix in WORKBOOK_SUFFIXES:
            return _read_workbook(suffix, data)
        if suffix == PDF_SUFFIX:
            from sayso.core.documents.pdf import Pdf

            return Pdf(data)
        return _read_text_document(suffix, data)


def _read_workbook(suffix: str, data: bytes) -> Workbook:
    """Programs often save one of Excel's formats under the name of the other."""
    from sayso.core.documents import other_workbooks
    from sayso.core.documents.office.xlsx import read_xlsx

    if suffix == ".ods":
        return other_workbooks.read_ods(data)
    if data.startswith(b"PK"):
        return read_xlsx(data)
    if data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise compound_file(data)
    if data.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
        raise Unreadable(
            tr("It is a web page or XML under a workbook's name. A copy named .html can be read.")
        )
    return other_workbooks.read_xls(data)


def _read_text_document(suffix: str, data: bytes) -> TextDocument:
    if suffix in (*WORD_SUFFIXES, *SLIDE_SUFFIXES):
        from sayso.core.documents.office import slides, word

        return word.read_word(data) if suffix in WORD_SUFFIXES else slides.read_slides(data)
    from sayso.core.documents import html, mail, notebook

    readers = {
        ".eml": mail.read_eml,
        ".msg": mail.read_msg,
        ".epub": html.read_epub,
        ".ipynb": notebook.read_notebook,
    }
    return readers[suffix](data)
