import io
import shutil

from PySide6.QtWidgets import QFileDialog

from sayso.desktop.views.changes.table import TableGrid
from sayso.desktop.views.widgets.article import ArticleView
from sayso.desktop.views.widgets.pages import PagesView
from support import until
from support.documents import deck, drawn_pdf, ledger, picture, resaved
from support.driving import bash, save
from support.endpoint import call
from support.window import words


def cells(grid, row):
    model = grid.model()
    return [model.index(row, column).data() for column in range(model.columnCount())]


async def test_a_workbooks_card_shows_formatted_values_and_the_results_that_follow(user):
    user.write({"a.xlsx": ledger()})
    await user.start(call("edit_workbook", path="a.xlsx", cells={"Sales!B4": 1250.4}))
    card = await user.card()
    await user.reads("The rest is intact", card)
    assert "Green was set; blue was recalculated." in words(card)
    assert cells(card.findChild(TableGrid), 2)[:2] == [
        "Total", "Changed from 3,000.00 to 4,250.40",
    ]  # fmt: skip
    await user.click("Show formulas")
    await until(
        lambda: any(
            grid.isVisible() and "=SUM(B2:B4)" in cells(grid, 2) for grid in card.findChildren(TableGrid)
        )
    )


async def test_a_damaged_workbook_can_be_cut_down_to_its_cell_changes(user):
    user.write({"a.xlsx": (book := ledger()), "b.bin": resaved(book, B4=5)})
    await user.start(bash("cp b.bin a.xlsx"), mode=1)
    await user.reads("text boxes (1)", await user.card())
    await user.click("Keep only the cell changes in a.xlsx")
    await user.reads("The rest is intact", await user.card())


async def test_a_changed_pdf_is_drawn_before_and_after_with_the_change_marked(user):
    old, new = (drawn_pdf([(60, 700, "Terms"), (60, 680, f"{days} days")]) for days in (30, 60))
    user.write({"a.pdf": old, "b.bin": new})
    await user.start(bash("cp b.bin a.pdf"), mode=1)
    card = await user.card()
    for side, text in (("After", "60 days"), ("Before", "30 days")):
        await user.click(side)
        view = await until(
            lambda: next((v for v in card.findChildren(PagesView) if v.isVisible() and v.images), None)
        )
        assert text in view.pages.pdf.page(1).text
        assert len(view.pages.marked[1]) == 1


async def test_without_libreoffice_a_deck_shows_its_text_and_pictures(user, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(
        shutil, "which", lambda name, **more: None if "office" in name else which(name, **more)
    )

    def build(slide):
        slide.shapes.add_picture(io.BytesIO(picture()), 0, 0)
        slide.shapes.add_textbox(0, 0, 9, 9).text = "<b>2 * 3 * 4</b>"

    user.write({"b.bin": deck(build)})
    await user.start(bash("cp b.bin a.pptx"), mode=1)
    await user.reads("This is the text, without its layout.", card := await user.card())
    assert "<b>2 * 3 * 4</b>" in words(card)
    assert 'src="picture:0"' in card.findChild(ArticleView).toHtml()


async def test_a_report_is_saved_as_one_file_from_the_results(user):
    user.write({"a.png": picture()})
    await user.start(save("report.md", "# 春季\n![](a.png)"))
    await user.click((await user.card()).approve)
    await user.finished()
    menu = (await user.button("Save as")).menu()
    menu.aboutToShow.emit()
    menu.actions()[-1].trigger()
    dialog = await until(lambda: user.window.findChild(QFileDialog))
    dialog.accept()
    await user.reads("Saved as report.html")
    assert "data:image/png;base64" in user.read("report.html")
