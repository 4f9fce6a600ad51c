"""Pages drawn by the real LibreOffice and Chromium, and the templates of the built-in skills."""

import io
import runpy
import shutil

import docx
import pytest
from PIL import Image
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.util import Cm

from sayso import resources
from sayso.core.documents.reading import read_document, read_pdf
from sayso.core.sandbox import helper_programs
from sayso.core.task import events as e
from support.documents import altered, deck, ledger, picture, word
from support.driving import view
from support.endpoint import call

pytestmark = pytest.mark.slow
needs_office = pytest.mark.skipif(
    not (shutil.which("soffice") and shutil.which("bwrap")), reason="needs LibreOffice and a sandbox"
)


def preview(path, **more):
    return call("preview_page", path=path, **more)


def template(name):
    return runpy.run_path(str(resources.FOLDER / "sandbox" / "agent" / f"sayso_{name}.py"))


def said(driver):
    return [each.output for each in driver.seen(e.CallFinished)]


def crowded(slide):
    slide.shapes.add_picture(io.BytesIO(picture()), Cm(20), Cm(5), Cm(10))
    for left, top, words in ((1, 5, "short box " * 20), (9, 17, "low box " * 30 + "finally")):
        frame = slide.shapes.add_textbox(Cm(left), Cm(top), Cm(6), Cm(1.5)).text_frame
        frame.text, frame.word_wrap, frame.auto_size = words, True, MSO_AUTO_SIZE.NONE


@needs_office
async def test_what_overflows_a_slide_is_reported_with_a_picture(driver, model):
    driver.write({"a.pptx": deck(crowded)})
    await driver.run(preview("a.pptx"))
    (output,) = said(driver)
    assert "Overflows: 3." in output
    assert "a picture or chart reaches past the edge" in output
    assert '" overflows its box' in output
    assert '" runs off the slide' in output
    assert model.pictures()


async def test_without_libreoffice_the_model_is_told_how_to_get_pages(driver, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **more: None if "office" in name else which(name, **more)
    )
    monkeypatch.setattr(helper_programs, "_drawn", {})  # Another test may have drawn the same deck.
    driver.write({"a.pptx": deck(crowded)})
    await driver.run(preview("a.pptx"))
    assert "Overflows: 1." in said(driver)[0]
    assert "Its pages cannot be drawn" in said(driver)[0]


@needs_office
async def test_libreoffice_cannot_load_a_file_that_a_document_links_to(tmp_path):
    (secret := tmp_path / "private.png").write_bytes(picture(colour="blue"))
    document = docx.Document()
    document.add_picture(io.BytesIO(picture()), Cm(15))
    document.save(out := io.BytesIO())
    changes = {
        "word/document.xml": lambda part: part.replace("r:embed", "r:link"),
        "word/_rels/document.xml.rels": lambda part: part.replace(
            '"media/image1.png"', f'"{secret.as_uri()}" TargetMode="External"'
        ),
    }

    async def colours(data):
        page = read_pdf(await helper_programs.as_pdf("a.docx", data)).draw(1, 100)
        return Image.open(io.BytesIO(page)).convert("RGB").getpixel((50, 35))

    assert (await colours(out.getvalue()))[2] < 50
    assert await colours(altered(out.getvalue(), changes)) == (255, 255, 255)


@needs_office
async def test_documents_are_saved_as_pdf(driver):
    driver.write({"a.docx": word("合同 text"), "a.xlsx": ledger()})
    await driver.run(
        preview("a.docx", save_to="a.pdf"), preview("a.xlsx", save_to="b.pdf"), view("a.pdf"), view("b.pdf")
    )
    assert "合同 text" in said(driver)[2]
    assert "Total | 3,000.00 | 2,900.00 | 100.00" in said(driver)[3]


async def test_a_page_becomes_one_file_a_pdf_and_a_picture_for_a_phone(driver):
    driver.write({
        "site/a.html": '<meta charset=utf-8><link rel=stylesheet href="css/a.css">'
        '<h1>春季</h1><img src="图 1.png">',
        "site/css/a.css": "h1 { background: url('../图 1.png') }",
        "site/图 1.png": picture(),
    })  # fmt: skip
    saves = [preview("site/a.html", save_to=name) for name in ("one.html", "a.pdf", "a.png")]
    await driver.run(*saves, preview("one.html"), view("a.pdf"))
    assert [card.changes[0].path for card in driver.seen(e.ApprovalRequested)] == [
        "one.html",
        "a.pdf",
        "a.png",
    ]
    assert "No problem was found" in said(driver)[3]
    assert "春季" in said(driver)[4]
    assert Image.open(io.BytesIO((driver.folder / "a.png").read_bytes())).width == 780


async def test_one_file_never_takes_in_a_secret_or_a_file_outside(driver):
    driver.write({"a.html": "<img src=.env>", "b.html": "<img src=../x.png>", ".env": "KEY=1"})
    await driver.run(preview("a.html", save_to="c.html"), preview("b.html", save_to="c.html"))
    assert "passwords" in said(driver)[0]
    assert "outside the workspace" in said(driver)[1]
    assert not (driver.folder / "c.html").exists()


@pytest.mark.parametrize("name", ["template.html", "template.zh.html"])
async def test_each_card_of_the_template_is_saved_as_a_picture(driver, name):
    driver.write({"a.html": resources.read(f"skills/cards/{name}")})
    await driver.run(preview("a.html", save_to="cards/card.png", width=540))
    files = sorted((driver.folder / "cards").iterdir())
    assert [file.name for file in files] == ["card-01.png", "card-02.png", "card-03.png"]
    assert Image.open(io.BytesIO(files[1].read_bytes())).size == (1080, 1440)


@needs_office
async def test_the_deck_template_fits_its_slides(driver):
    slides = template("slides")["Deck"]("第三季度经营回顾", "For the board")
    slides.figures("Revenue grew", [("48,200", "Revenue"), ("7.7%", "Growth")], source="Source: orders")
    slides.chart("By quarter", ["Q1", "Q2"], {"Revenue": [1, 2]}, notes="Slowly")
    slides.table("By region", [["Region", "Revenue"], ["华东", "12,400"]])
    slides.bullets("Next", ["One point", " A detail"])
    slides.save(str(driver.folder / "a.pptx"))
    await driver.run(preview("a.pptx"))
    assert "Nothing overflows" in said(driver)[0]
    assert "Pages 1-5 of 5" in said(driver)[0]


def test_the_word_template_keeps_structure_and_restarts_each_list(tmp_path):
    (tmp_path / "a.png").write_bytes(picture())
    text = "# 报告\n## One\n1. a\n2. [b](https://a.example/)\n\nThen\n\n1. c\n\n"
    text += "|x|y|\n|-|-|\n|p|1|\n\n![Chart](a.png)"
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    template("word")["write"](str(tmp_path / "a.md"), str(tmp_path / "a.docx"))
    assert read_document("a.docx", (tmp_path / "a.docx").read_bytes()).lines == [
        "# 报告", "# One", "1. a", "2. [b](https://a.example/)", "Then", "1. c",
        "| x | y |", "|---|---|", "| p | 1 |", "[Picture: Chart]", "Chart", "[Footer]", "1",
    ]  # fmt: skip


async def test_the_workbook_template_keeps_text_as_text_and_gets_its_totals(driver):
    made = template("workbook")
    book = made["Book"](str(driver.folder / "a.xlsx"))
    book.sheet("S", ["Name", "n", "Twice"], [["=1+1", 4, made["Formula"]("=B{row}*2")]], totals=["Twice"])
    book.chart("S", "Title", "Name", ["n"])
    book.save()
    await driver.run(call("edit_workbook", path="a.xlsx"), view("a.xlsx"))
    assert "2\t=1+1 | 4 | 8\n3\tTotal |  | 8" in said(driver)[1]
