import base64
import json
from email.message import EmailMessage

import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm
from pypdf.annotations import Link, Text
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, TextStringObject

from sayso.core.documents.limits import TooLarge, Unreadable
from sayso.core.documents.reading import lines_of, read_document
from sayso.core.documents.sheets import Sheet, header_row
from support.documents import altered, archive_of, deck, drawn_pdf, ledger, run, word_from, xlsx


def read(name, data):
    return [line.text for line in lines_of(read_document(name, data))]


def field(kind, inner=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        (run("3", "<w:strike/>") + run("0", "<w:dstrike/>") + run("60"), "~~30~~60"),
        (run("30", '<w:strike w:val="0"/>'), "30"),
        (run("10") + run("-6", '<w:vertAlign w:val="superscript"/>'), "10⁻⁶"),
        (run("CO") + run("2", '<w:vertAlign w:val="subscript"/>'), "CO₂"),
        (run("1") + run("st", '<w:vertAlign w:val="superscript"/>'), "1st"),
        (run("a") + run("secret", "<w:vanish/>"), "a[Hidden: secret]"),
        ('<w:r><w:sym w:font="Wingdings 2" w:char="F052"/></w:r>' + run("是"), "☑是"),
        (run("ü", '<w:rFonts w:ascii="Wingdings"/>') + run("m", '<w:rFonts w:ascii="Symbol"/>'), "✓μ"),
        (field("begin", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>") + field("end"), "☒"),
        (
            field("begin") + '<w:r><w:instrText>HYPERLINK "https://a.example/"</w:instrText></w:r>'
            + field("separate") + run("here") + field("end") + run("."),
            "[here](https://a.example/).",
        ),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Name')}</w:sdt>", "[Not filled in: Name]"),
        (
            f"<m:oMath><m:f><m:num>{math('a+b')}</m:num>"
            f"<m:den><m:rad><m:e>{math(2)}</m:e></m:rad></m:den></m:f></m:oMath>",
            "((a+b)/(√(2)))",
        ),
    ],
)  # fmt: skip
def test_word_text_keeps_the_look_that_carries_meaning(inner, text):
    assert read("a.docx", word_from(f"<w:p>{inner}</w:p>")) == [text]


def test_a_slide_gives_its_title_chart_and_notes_in_reading_order():
    def build(slide):
        slide.shapes.add_textbox(Cm(1), Cm(15), Cm(5), Cm(1)).text = "last"
        data = CategoryChartData()
        data.categories = ["Q1", "Q2"]
        data.add_series("Sales", [3, 4])
        slide.shapes.add_chart(XL_CHART_TYPE.LINE, Cm(1), Cm(5), Cm(9), Cm(9), data)
        slide.notes_slide.notes_text_frame.text = "Go slowly"
        slide.element.set("show", "0")

    assert read("a.pptx", deck(build)) == [
        "# Slide 1 (hidden): Targets",
        "[Chart; Sales: Q1 = 3, Q2 = 4]",
        "last",
        "[Speaker's notes: Go slowly]",
    ]


def test_a_sheet_names_what_its_cells_do_not_show():
    def touch(book, sheet):
        sheet.set_row(2, options={"hidden": True})
        sheet.set_column("F:G", options={"hidden": True})
        sheet.merge_range("A7:B7", "wide")
        sheet.write_comment("B2", "Late")
        sheet.write_url("C7", "https://a.example/", string="terms")
        sheet.write("D7", 30, book.add_format({"font_strikeout": True}))
        sheet.write_rich_string("E7", "10", book.add_format({"font_script": 1}), "6")
        sheet.write("F7", -5, book.add_format({"num_format": '0 "Cr";0 "Dr"'}))

    assert read("a.xlsx", ledger(touch))[2:] == [
        "3 (hidden)\tFeb | 2,000.00 | 2,000.00 | 0.00",
        "4\tMar | 0.00 | 0.00 | 0.00",
        "5\tTotal | 3,000.00 | 2,900.00 | 100.00",
        "7\twide |  | terms | ~~30~~ | 10⁶ | 5 Dr",
        "[Hidden columns: F:G]",
        "[Merged cells: A7:B7]",
        "[Link in C7: https://a.example/]",
        "[Note on B2: Late]",
        "[Chart; Values: Jan = 1000, Feb = 2000, Mar = 0]",
        "[Text box: Ask before sending]",
        "[Not read: sparklines]",
    ]


def test_a_strict_workbook_reads_like_any_other():
    def strict(part):
        part = part.replace(
            "schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"
        )
        return part.replace('t="n"><v>46082</v>', 't="d"><v>2026-03-01</v>')

    plain = xlsx({"S": [["day", 46082]]}, formats={"B1": "m/d/yy"})
    names = ("xl/workbook.xml", "xl/styles.xml", "xl/worksheets/sheet1.xml")
    assert read("a.xlsx", altered(plain, dict.fromkeys(names, strict))) == ["1\tday | 2026-03-01"]


def ods(rows):
    spaces = 'xmlns:t="table" xmlns:x="text" xmlns:o="office"'
    table = f'<o:spreadsheet><t:table t:name="S">{rows}</t:table></o:spreadsheet>'
    return archive_of(
        {"content.xml": f"<o:document-content {spaces}><o:body>{table}</o:body></o:document-content>"}
    )


def test_an_ods_sheet_repeats_cells_and_skips_a_million_empty_rows():
    cell = '<t:table-cell t:number-columns-repeated="2"><x:p>12.5<x:s/>%</x:p></t:table-cell>'
    empty = '<t:table-row t:number-rows-repeated="1000000"><t:table-cell/></t:table-row>'
    hidden = f'<t:table-row t:visibility="collapse"><t:table-cell/>{cell}</t:table-row>'
    assert read("a.ods", ods(empty + hidden)) == ["1000001 (hidden)\t | 12.5 % | 12.5 %"]


def test_repeats_cannot_make_a_small_file_large():
    cell = '<t:table-cell t:number-columns-repeated="16000"><x:p>x</x:p></t:table-cell>'
    book = read_document("a.ods", ods(f'<t:table-row t:number-rows-repeated="999999">{cell}</t:table-row>'))
    with pytest.raises(TooLarge):
        book.whole()


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx", "a.ods", "a.epub"])
def test_an_archive_of_very_many_parts_is_refused(name):
    with pytest.raises(TooLarge, match="20,000 parts"):
        read_document(name, archive_of(dict.fromkeys(map(str, range(20_001)), "")))


def test_an_entity_that_expands_is_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    bomb = f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><worksheet><sheetData>&e9;</sheetData></worksheet>'
    with pytest.raises(Unreadable, match="damaged"):
        read_document("a.xlsx", altered(xlsx({"S": []}), {"xl/worksheets/sheet1.xml": bomb}))


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        (["region,2023,2024", "North,1,2"], 1),
        ([",2026-01,2026-02", "North,1,2"], 1),
        (["Sales", "2025,2024,2023", "5,6,7"], 2),
        (["North,1950,2080", "South,1,2"], None),
        (["a,2026-01-01,2026-01-05", "b,2026-02-01,2026-02-03"], None),
    ],
)
def test_years_or_months_in_order_are_a_header(rows, header):
    assert header_row(Sheet("", {n: tuple(row.split(",")) for n, row in enumerate(rows, 1)})) == header


LEDGER = [("Entry", "Debit", "Credit"), ("Rent", "50.00", ""), ("Sale", "", "70.00"), ("Fee", "5.00", "")]


@pytest.mark.parametrize("by_column", [False, True])
def test_a_pdf_table_keeps_its_columns_however_it_is_drawn(by_column):
    cells = [
        (60 + 120 * x, 700 - 16 * y, text)
        for y, row in enumerate(LEDGER)
        for x, text in enumerate(row)
        if text
    ]
    assert read("a.pdf", drawn_pdf(sorted(cells, key=lambda cell: cell[0]) if by_column else cells)) == [
        "Entry | Debit | Credit", "Rent | 50.00", "Sale |  | 70.00", "Fee | 5.00",
    ]  # fmt: skip


def test_two_columns_of_prose_that_are_drawn_line_by_line_are_read_in_turn():
    words = "line {} of some text that runs on for a while"
    pieces = [
        (x, 700 - 12 * n, side + words.format(n)) for n in range(6) for x, side in ((50, "L"), (320, "R"))
    ]
    assert [line[0] for line in read("a.pdf", drawn_pdf(pieces))] == [*"LLLLLLRRRRRR"]


def test_a_pdf_marks_raised_and_struck_text_but_not_underlined_text():
    assert read("a.pdf", drawn_pdf([(60, 700, "10"), (71.2, 704, "6", 6), (78, 700, "cells")])) == [
        "10⁶ cells"
    ]
    text = "BT /F 10 Tf 60 700 Td (30 60 90) Tj ET 60 703 11 0.5 re f 74 698.5 11 0.5 re f"
    assert read("a.pdf", drawn_pdf(text)) == ["~~30~~ 60 90"]


def test_a_pdf_gives_its_answers_links_and_notes():
    def widget(y, **entries):
        rect = ArrayObject(map(NumberObject, (200, y - 4, 300, y + 10)))
        names = {"Subtype": NameObject("/Widget"), "Rect": rect, **entries}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in names.items()})

    annotations = [
        widget(700, FT=NameObject("/Tx"), T=TextStringObject("sum"), V=TextStringObject("742.10")),
        widget(680, FT=NameObject("/Btn"), AS=NameObject("/Yes")),
        Link(rect=(58, 676, 100, 690), url="https://a.example/"),
        Text(rect=(400, 400, 420, 420), text="Too high"),
    ]
    assert read("a.pdf", drawn_pdf([(60, 700, "Amount"), (60, 680, "Agreed")], annotations)) == [
        "Amount | [sum: 742.10]", "Agreed | ☒", '[Link on "Agreed": https://a.example/]', "[Note: Too high]",
    ]  # fmt: skip


def test_a_mail_is_decoded_and_its_attachments_are_named():
    mail = EmailMessage()
    mail["Subject"] = "三月对账"
    mail.set_content("plain")
    mail.add_alternative("<p>面积 10 m<sup>2</sup>，<s>30</s> 60 天</p>", subtype="html", charset="gbk")
    mail.add_attachment(b"12345", maintype="application", subtype="pdf", filename="对账单.pdf")
    assert read("a.eml", mail.as_bytes()) == [
        "Subject: 三月对账", "", "面积 10 m²，~~30~~ 60 天", "[Attachment, not read: 对账单.pdf (5 bytes)]",
    ]  # fmt: skip


def test_a_book_is_read_in_the_order_of_its_spine():
    index = (
        '<package><metadata><title>Tides</title></metadata><manifest><item id="a" href="a%20b.xhtml"/>'
        '<item id="z" href="z.xhtml"/></manifest>'
        '<spine><itemref idref="z"/><itemref idref="a"/></spine></package>'
    )
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
        "book/index.opf": index,
        "book/a b.xhtml": "<html><body><p>H<sub>2</sub>O <img src='x.png' alt='A wave'/></p></body></html>",
        "book/z.xhtml": "<?xml version='1.0'?><html><body><h1>潮汐</h1></body></html>",
    }
    assert read("a.epub", archive_of(files)) == ["Title: Tides", "# 潮汐", "H₂O [Picture: A wave]"]


def test_a_notebook_shows_outputs_and_not_the_bytes_of_pictures():
    outputs = [{"text": ["4\n"]}, {"data": {"image/png": base64.b64encode(bytes(999)).decode()}}]
    cells = [{"cell_type": "code", "source": ["# sum\n", "2 + 2"], "outputs": outputs}]
    assert read("a.ipynb", json.dumps({"cells": cells}).encode()) == [
        "[Cell 1, code]", "    # sum", "    2 + 2", "[Output]", "    4", "    [Picture]",
    ]  # fmt: skip
