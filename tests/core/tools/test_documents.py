import datetime
import io
import json
import re
import sys
import threading

import docx
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sayso.core.documents import sheets
from sayso.core.documents.paging import PagedText, numbered
from sayso.core.documents.pdf import Page, Pdf
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.tools.files import viewing
from support import until
from support.documents import altered, pdf, picture, word, xlsx
from support.driving import bash, editor, view

SMALL = 4096
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


@pytest.fixture
def viewed(driver):
    """The result of viewing a file, for a model with a small context."""

    async def viewed(name, content=None, **more):
        driver.write({} if content is None else {name: content})
        await driver.run(
            view(name, **more), profile=driver.profile.model_copy(update={"context_tokens": SMALL})
        )
        output = driver.seen(e.CallFinished)[-1].output
        assert len(output.encode()) <= SMALL
        return output

    return viewed


def next_range(output):
    found = re.search(r"Go on with view_range \[(\d+), (\d+)\]", output)
    return found and [int(found[1]), int(found[2])]


ITEMS = [f"item{n:03}" for n in range(300)]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.PDF", lambda: pdf(*(" and also ".join(ITEMS[n : n + 10]) for n in range(0, 300, 10)))),
        ("a.DOCX", lambda: word("一段很长的话".join(ITEMS[:200]), *ITEMS[200:])),
        (
            "a.XLSX",
            lambda: xlsx({"一": [[i, "备注" * 3] for i in ITEMS[:200]], "二": [[i] for i in ITEMS[200:]]}),
        ),
        ("a.CSV", lambda: "".join(f"{item};备注备注\r\n" for item in ITEMS).encode("gbk")),
    ],
)
async def test_following_the_hints_reads_everything_once(viewed, name, make):
    parts = [await viewed(name, make())]
    while wanted := next_range(parts[-1]):
        parts.append(await viewed(name, view_range=wanted))
    text = "".join(re.sub(r'\[Sheet ".", continued\]\n.*\n|\[A CSV file.*', "", part) for part in parts)
    assert re.findall(r"item\d{3}", text) == ITEMS
    assert len(parts) > 1
    assert "This is the end." in parts[-1]


@given(
    st.lists(
        st.tuples(st.text("a字\n", min_size=1, max_size=3), st.integers(1, 3000)), min_size=1, max_size=6
    )
)
def test_a_part_always_fits_and_makes_progress(stuck_detector):
    transcript, lines = PagedText(), [text * times for text, times in stuck_detector]
    for line in lines:
        transcript.add(line)
    wanted, read = [1, -1], ""
    while wanted:
        part = transcript.part(wanted, SMALL)
        assert len(part.encode()) <= SMALL
        wanted, read = next_range(part), read + part
    assert read.count("字") == "".join(lines).count("字")
    assert len(numbered(lines, [1, 1], SMALL).encode()) <= SMALL


async def test_a_pdf_is_read_by_page_and_lists_its_bookmarks(viewed):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("One", "Two", "Three")))
    writer.add_outline_item(title="结论", page_number=2)
    writer.encrypt("", "owner", algorithm="AES-128")
    writer.write(out := io.BytesIO())
    assert "- 结论: page 3\n[Page 1]\nOne" in await viewed("a.pdf", out.getvalue())
    second = await viewed("a.pdf", view_range=[2, 2])
    assert second.endswith("[Page 2]\nTwo\n[Pages 2-2 of 3. Go on with view_range [3, 3].]")
    assert "within pages 1 to 3" in await viewed("a.pdf", view_range=[4, 9])


async def test_the_rest_of_a_page_that_does_not_fit_can_be_viewed(viewed, driver, model):
    output = await viewed("a.pdf", pdf("word " * 1000 + "last"))
    model.script.append(view(output.rpartition("view ")[2].rstrip("]")))
    driver.send(c.Say(text="Go on."))
    await driver.finish()
    assert "word word" in model.heard()


async def test_a_scan_says_so_and_a_page_of_it_is_shown_as_a_picture(viewed, model):
    scan = picture((60, 80), "PDF", save_all=True, append_images=[Image.new("RGB", (60, 80), "blue")])
    assert "probably a scan" in await viewed("a.pdf", scan)
    assert "probably a scan" in await viewed("a.pdf", view_range=[2, 2])
    assert Image.open(io.BytesIO(*model.pictures())).getpixel((9, 9))[2] > 250


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.pdf", lambda: pdf("x", password="secret"), "protected by a password"),
        ("a.pdf", lambda: pdf("x")[:300], "damaged"),
        ("a.docx", lambda: xlsx({"S": []}), "not the kind of file"),
        ("a.xlsx", lambda: COMPOUND + "EncryptedPackage".encode("utf-16-le"), "protected by a password"),
        ("a.XLS", lambda: COMPOUND, "damaged"),
        ("a.xls", lambda: "<html><table>", "web page"),
        ("a.doc", lambda: COMPOUND, "old Office format"),
        ("a.csv", lambda: xlsx({"S": []}), "not a text file"),
        ("a.png", lambda: "<html>", "damaged"),
    ],
)
async def test_what_cannot_be_viewed_says_what_it_is(viewed, driver, name, make, words):
    assert words in await viewed(name, make())
    assert driver.statuses() == ["error"]


async def test_past_the_limit_a_document_is_refused_and_a_csv_shows_its_beginning(viewed, driver):
    for name, size in (("a.pdf", 100_000_001), ("a.csv", 32_000_002)):
        with (driver.folder / name).open("wb") as file:
            file.write(("编号,名\n" + "1,北京北京北京北京\n" * 50_000).encode("utf-16"))
            file.truncate(size)
    assert "larger than 100 MB" in await viewed("a.pdf")
    output = await viewed("a.csv")
    assert output.startswith("1\t编号,名\n2\t1,北京")
    assert "Only the first 1 MB of 32 MB" in output


async def test_a_word_document_keeps_headings_lists_and_tables(viewed):
    document = docx.Document()
    document.add_heading("概述", 2)
    for style in ("List Number", "List Number", "List Bullet"):
        document.add_paragraph("point", style)
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "wide"
    table.cell(0, 2).text, table.cell(1, 2).text = "c", "a|b\nmore"
    document.add_picture(io.BytesIO(picture()))
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    document.save(out := io.BytesIO())
    assert (await viewed("a.docx", out.getvalue())).splitlines()[1:-1] == [
        "## 概述", "1. point", "2. point", "- point",
        "| wide | [merged] | c |", "|---|---|---|", "|  |  | a\\|b more |",
        "[Picture]", "[Footer]", "Confidential",
    ]  # fmt: skip


async def test_clause_numbers_notes_and_tracked_changes_are_spelled_out(viewed):
    def clause(depth, inner="<w:r><w:t>x</w:t></w:r>"):
        numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>'
        return f"<w:p><w:pPr>{numbering}</w:pPr>{inner}</w:p>"

    def level(depth, start, style, text):
        settings = f'<w:start w:val="{start}"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/>'
        return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'

    tracked = (
        "<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins><w:r><w:t>60</w:t></w:r></w:ins>"
        '<w:r><w:footnoteReference w:id="2"/></w:r>'
    )
    body = clause(0) + clause(1) + clause(1) + clause(0) + clause(1, tracked)
    levels = level(0, 19, "chineseCounting", "第%1条") + level(1, 3, "lowerRoman", "(%2)")
    parts = {
        "word/document.xml": f"<w:document {W}><w:body>{body}</w:body></w:document>",
        "word/numbering.xml": f'<w:numbering {W}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>',
        "word/footnotes.xml": f'<w:footnotes {W}><w:footnote w:id="2"><w:p><w:r><w:t>Days</w:t></w:r></w:p>'
        "</w:footnote></w:footnotes>",
    }
    link = '<Relationship Id="n" Type="x/footnotes" Target="footnotes.xml"/></Relationships>'
    parts["word/_rels/document.xml.rels"] = lambda part: part.replace("</Relationships>", link)
    output = await viewed("a.docx", altered(word(), parts))
    assert "第十九条 x\n  (iii) x\n  (iv) x\n第二十条 x\n  (iii) {--30--}{++60++}[^2]\n" in output
    assert "[^2]: Days" in output


async def test_cells_read_as_they_are_displayed(viewed):
    cases = [
        (7, "00000", "00007"),
        (0.1234, "0.0%", "12.3%"),
        (0.1 + 0.2, "General", "0.3"),
        (-1234.565, '"¥"#,##0.00;[Red]("¥"#,##0.00)', "-¥1,234.57"),
        (5, '_ * #,##0.0#_ "元"', "5.0元"),
        (1234567, '0.0,,"M"', "1234567"),
        (1.10101199003071e17, "General", "110101199003071000"),
        (datetime.date(2026, 3, 1), "m/d/yy", "2026-03-01"),
        (datetime.timedelta(hours=26), "[h]:mm", "26:00:00"),
        (True, "General", "TRUE"),
    ]
    formats = {f"A{number}": code for number, (_, code, _) in enumerate(cases, 1)}
    output = await viewed("a.xlsx", xlsx({"S": [[value] for value, _, _ in cases]}, formats=formats))
    assert re.findall(r"\d\t(.*)", output) == [shown for _, _, shown in cases]


async def test_a_date_in_a_chinese_built_in_format_is_a_date(viewed):
    chinese = {"xl/styles.xml": lambda part: part.replace('numFmtId="2"', 'numFmtId="31"')}
    book = altered(xlsx({"S": [[46082]]}, formats={"A1": "0.00"}), chinese)
    assert "1\t2026-03-01" in await viewed("a.xlsx", book)


async def test_a_formula_shows_its_stored_result_or_else_itself(viewed):
    def store(part):
        return re.sub(r"<f>(40|0)\+0</f><v ?(/>|></v>)", r"<f>\1+0</f><v>\1</v>", part)

    def stored(*formulas):
        return altered(xlsx({"S": [formulas]}), {"xl/worksheets/sheet1.xml": store})

    assert "1\t=0+0\n" in await viewed("a.xlsx", stored("=0+0"))  # as XlsxWriter stores any formula
    output = await viewed("a.xlsx", stored("=40+0", "=A1*2", "=0+0"))
    assert "1\t40 | =A1*2 | 0\n[Formulas: A1 =40+0; C1 =0+0]" in output
    assert "their results may be old" in output


async def test_sheets_are_listed_and_a_later_part_repeats_the_header(viewed):
    sheets = {"订单": [["Report"], [], ["id", "city"], *([n, "北京"] for n in range(900))], "Notes": [["x"]]}
    output = await viewed("a.xlsx", xlsx(sheets))
    assert '- Sheet "订单": 902 rows x 2 columns (A1:B903); view_range [1, 903]' in output
    assert '"Notes": 1 rows x 1 columns (A1:A1); view_range [904, 905]' in output
    assert (await viewed("a.xlsx", view_range=[500, 500])).startswith(
        '[Sheet "订单", continued]\n3\tid | city\n500\t496 | 北京\n'
    )
    assert (await viewed("a.xlsx", view_range=[904, 905])).startswith('[Sheet "Notes"]\n1\tx')


async def test_a_sheet_past_its_share_is_cut_and_the_others_are_still_reached(viewed, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELLS", 20)
    output = await viewed("a.xlsx", xlsx({"Big": [[n, n] for n in range(50)], "Small": [["reached"]]}))
    assert "only its first 9 rows x 2 columns (A1:B9)" in output
    assert 'Read the rest with Python.]\n[Sheet "Small"]\n1\treached' in output


@pytest.mark.parametrize(
    ("text", "encoding", "facts", "options"),
    [
        ("城市,销量\n北京,1\n上海,2\n", "gbk", "line 1. 2 rows of 2", "encoding='gb18030', sep=','"),
        ("城市\t销量\r\n北京\t1\r\n", "utf-16", "line 1. 1 rows", "encoding='utf-16', sep='\\t'"),
        ("id,n\n007,1\n", "utf-8-sig", "line 1.", "encoding='utf-8-sig', sep=',', dtype={'id': 'str'}"),
        (
            "Sales, March\n\na;b;c\nx;1,5;2\n\ny;1.200,5;3\n",
            "utf-8",
            "line 3. 2 rows of 3",
            "sep=';', skiprows=2, decimal=',', thousands='.'",
        ),
        (
            'sep=;\n"two\nlines"\na;b\n;\nx;1\n',
            "utf-8",
            "line 4. 1 rows of 2 columns. 1 more",
            "sep=';', skiprows=2",
        ),
        ("a, b\n" + "x, 1\n" * 30 + "合计, 30", "utf-8", "line 32: ['合计', ' 30']", "skipinitialspace=True"),
        ("a;b\nx;1 200,5\ny;2,5", "utf-8", "'1 200,5' will load as text", "decimal=','"),
        ("1,2\n3,4\n", "utf-8", "no header. 2 rows", "sep=',', header=None"),
        ('a,b\nx,"1,200.50"\nTotal\n', "utf-8", "another number of cells (line 3)", "thousands=','"),
    ],
)
async def test_a_csv_says_how_to_load_it(viewed, text, encoding, facts, options):
    output = await viewed("a.csv", text.encode(encoding))
    assert facts in output
    assert output.endswith(f"{options}).]")


async def test_a_viewed_csv_line_can_be_replaced_and_is_then_viewed_afresh(viewed, driver, model):
    line = (
        (await viewed("a.csv", '名;注\r\n北京;"a; b"\r\n'.encode("gbk"))).splitlines()[1].partition("\t")[2]
    )
    await driver.run(editor("str_replace", "a.csv", old_str=line, new_str="上海;c"), view("a.csv"))
    assert "2\t上海;c" in model.heard()


async def test_a_document_in_the_draft_is_read_by_its_name(driver, model):
    driver.write({"a.bin": word("Hello")})
    await driver.run(editor("move", "a.bin", new_path="a.docx"), view("a.docx"), mode="draft")
    assert "as Markdown. Here view_range counts lines.]\nHello" in model.heard(2)


async def test_a_page_is_parsed_once_and_stop_does_not_wait_for_it(driver, monkeypatch):
    parsed, slow = [], threading.Event()

    def read(_, number):
        parsed.append(number - 1)
        return Page(["text" if number == 1 or slow.wait() else ""])

    monkeypatch.setattr(Pdf, "_read", read)
    driver.write({"a.pdf": pdf("One", "Two", "Three, and only here")})
    try:
        await driver.start(view("a.pdf", view_range=[1, 1]), view("a.pdf"))
        await until(lambda: 1 in parsed)
        driver.send(c.Stop())
        assert (await driver.finish()).outcome == "stopped"
    finally:
        slow.set()
    await driver.run(view("a.pdf", view_range=[2, 2]))
    assert parsed == [0, 1]


async def test_find_gives_the_places_in_a_long_document(viewed):
    pages = pdf("One", "the Notice period", "Three")
    assert (await viewed("a.pdf", pages, find="notice  PERIOD")).startswith("Page 2: the Notice period\n")
    assert (await viewed("a.docx", word(*ITEMS, "违约金为１０％"), find="10%")).startswith(
        "Line 301: 违约金为10%"
    )
    assert "Nothing matches" in await viewed("a.docx", find="(")


async def test_a_guessed_encoding_is_called_a_guess_and_can_be_overridden(viewed, driver):
    polish = "Zażółć gęślą\n".encode("cp1250")
    assert "which is a guess" in await viewed("a.txt", polish)
    assert "Zażółć" in await viewed("a.txt", encoding="windows-1250")
    await driver.run(editor("str_replace", "a.txt", old_str="gęślą", new_str="jaźń", encoding="cp1250"))
    assert (driver.folder / "a.txt").read_bytes() == "Zażółć jaźń\n".encode("cp1250")
    assert "Köln \ufffd" in await viewed("b.txt", "Köln ".encode() + b"\xe9", encoding="utf-8")
    assert "is no encoding" in await viewed("b.txt", encoding="rot13")


async def test_output_in_another_encoding_is_read_and_can_be_overridden(driver):
    driver.write({"a.txt": "地区,金额\n华东,120\n华北,95\n".encode("gbk"), "b.txt": "żółć".encode("cp1250")})
    await driver.run(bash("echo 标题; cat a.txt"), bash("cat b.txt", encoding="cp1250"))
    guessed, given = (each.output for each in driver.seen(e.CallFinished))
    assert guessed.startswith("标题\n地区,金额\n华东,120")
    assert "gb18030, which is a guess" in guessed
    assert given == "żółć"


@pytest.mark.parametrize(
    ("there", "asked", "named"),
    [
        ("Shot 9\u202fAM.txt", "Shot 9 AM.txt", "U+202F narrow no-break space"),
        ("cafe\u0301/a.txt", "café/a.txt", "U+0301"),
        ("报告（1）.txt", "报告(1).txt", "U+FF08"),
    ],
)
async def test_a_name_that_only_looks_the_same_is_pointed_out(viewed, driver, there, asked, named):
    driver.write({there: "x"})
    assert named in await viewed(asked)


async def test_a_scan_is_read_by_ocr_once_that_is_installed(viewed, monkeypatch):
    """The program here stands in for RapidOCR, which takes 400 MB."""
    scan = picture((60, 80), "PDF")
    assert '"@ocr"' in await viewed("a.pdf", scan)
    words = [["Total", 10, 10, 60, 30], ["742.10", 300, 11, 360, 31]]
    program = f"import sys\nfor _ in sys.stdin: print({json.dumps(words)!r}, flush=True)"
    monkeypatch.setattr(viewing, "ocr_command", lambda _: [sys.executable, "-c", program])
    assert "[Read by OCR, which can misread a figure.]\nTotal | 742.10" in await viewed("a.pdf")
