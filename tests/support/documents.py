"""Small workbooks, documents and listings, made in memory."""

import io

import docx
import openpyxl
import pypdf
from openpyxl.chart import BarChart, Reference
from PIL import Image
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from sayso.core.workspace.changes import ChangeSet, Delta, Entry
from sayso.core.workspace.listing import list_changes


def change_set(contents, files):
    """`files` maps a path to what is there before and after: text, bytes, an `Entry` or None."""

    def entry(side):
        if side is None or isinstance(side, Entry):
            return side
        return contents.put(side.encode() if isinstance(side, str) else side, 0o644)

    return ChangeSet.of(Delta(path=path, before=entry(a), after=entry(b)) for path, (a, b) in files.items())


def listing(contents, files):
    return list_changes(change_set(contents, files), contents)


def xlsx(sheets, *, chart=False, formats=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    first = book.worksheets[0]
    for cell, number_format in (formats or {}).items():
        first[cell].number_format = number_format
    if chart:
        bars = BarChart()
        bars.add_data(Reference(first, min_col=1, min_row=1, max_row=2))
        first.add_chart(bars)
    return _saved(book.save)


def word(*paragraphs, table=(), footer=""):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if table:
        for cell, text in zip(document.add_table(1, len(table)).rows[0].cells, table, strict=True):
            cell.text = text
    document.sections[0].footer.paragraphs[0].text = footer
    return _saved(document.save)


def pdf(*pages, password=None):
    def dictionary(**items):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in items.items()})

    writer = pypdf.PdfWriter()
    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page = writer.add_blank_page(300, 300)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
        stream = DecodedStreamObject()
        stream.set_data(f"BT /F 12 Tf 10 200 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner")
    return _saved(writer.write)


def _saved(save):
    save(out := io.BytesIO())
    return out.getvalue()


def picture(size=(40, 30), kind="PNG", mode="RGB", colour="red", **options):
    return _saved(lambda out: Image.new(mode, size, colour).save(out, kind, **options))
