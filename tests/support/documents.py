"""Small workbooks, documents and listings, made in memory."""

import io
import warnings
import zipfile

import docx
import openpyxl
import pptx
import pypdf
import xlsxwriter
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


def altered(data, changes):
    """An Office file with some parts rewritten by a function, or added."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in dict.fromkeys([*old.namelist(), *changes]):
            change = changes.get(name, lambda part: part)
            new.writestr(
                name,
                change(old.read(name).decode("latin-1")).encode("latin-1") if callable(change) else change,
            )
    return out.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def archive_of(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def word_from(body):
    """A Word document with this XML as its body."""
    spaces = "http://schemas.openxmlformats.org"
    root = (
        f'<w:document xmlns:w="{spaces}/wordprocessingml/2006/main"'
        f' xmlns:m="{spaces}/officeDocument/2006/math">'
        f"<w:body>{body}</w:body></w:document>"
    )
    return altered(word(), {"word/document.xml": root})


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def drawn_pdf(content, annotations=()):
    """One A4 page. `content` is its drawing commands, or pieces of text as (x, y, text, size=10)."""
    if not isinstance(content, str):
        content = "".join(
            f"BT /F {(*size, 10)[0]} Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text, *size in content
        )
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("")))
    writer.pages[0].mediabox.upper_right = 595, 842
    stream = DecodedStreamObject()
    stream.set_data(content.encode())
    writer.pages[0].replace_contents(stream)
    for annotation in annotations:
        writer.add_annotation(0, annotation)
    return _saved(writer.write)


def ledger(touch=lambda book, sheet: None):
    """A workbook as Excel saves one: formats, stored results, a chart, a text box and a sparkline."""
    book = xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True})
    sheet, money = book.add_worksheet("Sales"), book.add_format({"num_format": "#,##0.00"})
    sheet.write_row(0, 0, ["Month", "Billed", "Paid", "Open"])
    for row, (month, billed, paid) in enumerate([("Jan", 1000, 900), ("Feb", 2000, 2000), ("Mar", 0, 0)], 1):
        sheet.write(row, 0, month)
        sheet.write_row(row, 1, [billed, paid], money)
        sheet.write_formula(row, 3, f"=B{row + 1}-C{row + 1}", money, billed - paid)
    sheet.write(4, 0, "Total")
    for letter, total in zip("BCD", (3000, 2900, 100), strict=True):
        sheet.write_formula(f"{letter}5", f"=SUM({letter}2:{letter}4)", money, total)
    chart = book.add_chart({"type": "column"})
    chart.add_series({"categories": "=Sales!$A$2:$A$4", "values": "=Sales!$B$2:$B$4"})
    sheet.insert_chart("A9", chart)
    sheet.insert_textbox("G2", "Ask before sending")
    sheet.add_sparkline("E5", {"range": "Sales!B2:B4"})
    touch(book, sheet)
    book.close()
    return altered(out.getvalue(), {"xl/workbook.xml": lambda part: part.replace('fullCalcOnLoad="1"', "")})


def resaved(data, **cells):
    """The workbook after a script has set some cells of its first sheet with openpyxl."""
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data))
    for place, value in cells.items():
        book.worksheets[0][place] = value
    return _saved(book.save)


def deck(build):
    """`build` is given a slide that has a title."""
    presentation = pptx.Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[5])
    slide.shapes.title.text = "Targets"
    build(slide)
    return _saved(presentation.save)
