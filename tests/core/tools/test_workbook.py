import io
import warnings

import openpyxl
import pytest

from sayso.core.diff.comparison import compare
from sayso.core.documents.reading import read_workbook
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support.documents import altered, ledger, parts, resaved, xlsx
from support.driving import bash, view
from support.endpoint import call


@pytest.fixture
def edited(driver):
    """Edits a workbook with the tool, and gives the card."""

    async def edited(book=None, **arguments):
        driver.write({"a.xlsx": book or ledger()})
        await driver.run(call("edit_workbook", path="a.xlsx", **arguments))
        return next(reversed(driver.seen(e.ApprovalRequested)), None)

    return edited


def saved(driver):
    return (driver.folder / "a.xlsx").read_bytes()


def opened(driver, **options):
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(saved(driver)), **options)


def said(driver):
    return driver.seen(e.CallFinished)[-1].output


def texts(card):
    return [warning.text for warning in card.warnings]


async def test_setting_cells_changes_one_part_and_shows_the_results_that_follow(edited, driver):
    card = await edited(book := ledger(), cells={"Sales!B4": 1250.4, "sales!$C$4": 1000})
    assert [name for name, part in parts(book).items() if parts(saved(driver))[name] != part] == [
        "xl/worksheets/sheet1.xml"
    ]
    assert opened(driver, data_only=True)["Sales"]["B5"].value == 4250.4
    assert "Sales!D4 = 250.40; Sales!B5 = 4,250.40" in said(driver)
    comparison = compare(card.changes[0], driver.services.contents)
    assert comparison.tables[0].counts == ["2 cells changed", "4 results follow"]
    assert (comparison.is_rest_intact, card.warnings) == (True, ())


@pytest.mark.parametrize(
    "text", ["007", "+1", "@A1", "<b>&", " a\r\nb ", "_x0041_", "\x07", "2026-03-01", "TRUE", "😀"]
)
async def test_text_stays_text(edited, driver, text):
    await edited(cells={"Sales!A7": text})
    (cell,) = read_workbook("a.xlsx", saved(driver)).sheets[0].rows[7]
    assert (type(cell), cell) == (str, text)


async def test_an_inserted_row_is_taken_into_totals_charts_and_all_that_refers_to_it(edited, driver):
    def touch(book, sheet):
        book.define_name("Billed", "=Sales!$B$5")
        book.add_worksheet("Other's").write_formula("A1", '=Sales!B5&"B5"', None, "3000B5")
        sheet.merge_range("A7:B7", "wide")
        sheet.write_comment("B5", "Checked")
        sheet.write_formula("E4", "=SUM(B$2:B4)", None, 3000)
        sheet.conditional_format("D2:D4", {"type": "data_bar"})

    cells = {"Sales!A5": "Apr", "Sales!B5:C5": 500, "Sales!D5": "=B5-C5"}
    card = await edited(ledger(touch), insert_rows={"Sales!5": 1}, cells=cells)
    book, after = opened(driver), parts(saved(driver))
    sales = book["Sales"]
    assert [sales[place].value for place in ("B6", "E4")] == ["=SUM(B2:B5)", "=SUM(B$2:B4)"]
    assert (sales["B5"].number_format, sales["B6"].comment.text) == ("#,##0.00", "Checked")
    assert (book["Other's"]["A1"].value, book.defined_names["Billed"].value) == (
        '=Sales!B6&"B5"',
        "Sales!$B$6",
    )
    assert [str(each) for each in sales.merged_cells.ranges] == ["A8:B8"]
    assert b"Sales!$B$2:$B$5" in after["xl/charts/chart1.xml"]
    assert b"<xm:f>Sales!B2:B5</xm:f><xm:sqref>E6</xm:sqref>" in after["xl/worksheets/sheet1.xml"]
    assert b'sqref="D2:D5"' in after["xl/worksheets/sheet1.xml"]
    assert opened(driver, data_only=True)["Other's"]["A1"].value == "3500B5"
    assert not card.warnings


async def test_a_new_sheet_is_filled_and_formatted(edited, driver):
    cells = {"'分析 1'!A1:A2": "=Sales!C2/Sales!B2", "'分析 1'!B1": '=xlookup("Feb",Sales!A2:A4,Sales!B2:B4)'}
    await edited(add_sheets=["分析 1"], cells=cells, formats={"'分析 1'!A1:A2": "0.0%"})
    assert opened(driver)["分析 1"]["B1"].value.startswith("=_xlfn.XLOOKUP(")
    await driver.run(view("a.xlsx"))
    assert "1\t90.0% | 2000\n2\t100.0%" in said(driver)


async def test_the_first_cell_of_a_shared_formula_can_be_set(edited, driver):
    def shared(part):
        part = part.replace("<f>B2-C2</f>", '<f t="shared" ref="D2:D4" si="0">B2-C2</f>')
        return part.replace("<f>B3-C3</f>", '<f t="shared" si="0"/>')

    chain = '<Relationship Id="c" Type="x/calcChain" Target="calcChain.xml"/></Relationships>'
    changes = {
        "xl/worksheets/sheet1.xml": shared,
        "xl/calcChain.xml": '<calcChain><c r="D2" i="1"/></calcChain>',
        "xl/_rels/workbook.xml.rels": lambda part: part.replace("</Relationships>", chain),
    }
    card = await edited(altered(ledger(), changes), cells={"Sales!D2": 5})
    assert opened(driver)["Sales"]["D3"].value == "=B3-C3"
    assert not any(b"calcChain" in name.encode() + part for name, part in parts(saved(driver)).items())
    assert texts(card) == ["a.xlsx has 1 formula replaced by a fixed value."]


@pytest.mark.parametrize("formula", ["=B2*2", "=NOSUCHFUNCTION(B2)"])
async def test_results_that_the_engine_cannot_reproduce_are_left_to_excel(edited, driver, formula):
    card = await edited(
        ledger(lambda _, sheet: sheet.write_formula("F1", formula, None, 7)), cells={"Sales!B4": 1}
    )
    assert "Excel will, when it opens the file" in texts(card)[0]
    assert opened(driver).calculation.fullCalcOnLoad
    assert opened(driver, data_only=True)["Sales"]["B5"].value == 3000
    assert "Recalculated" not in said(driver)


async def test_a_workbook_from_a_script_gets_its_results(edited, driver):
    await edited(xlsx({"S": [[2, "=A1*3"]]}))
    assert opened(driver, data_only=True)["S"]["B1"].value == 6


async def test_new_errors_and_numbers_that_became_text_are_named(edited, driver):
    card = await edited(cells={"Sales!F2": "=B2/B4", "Sales!C2": "900"})
    assert texts(card) == [
        "a.xlsx has a number that becomes text, which sums leave out: 900.00 in “Paid”.",
        "a.xlsx gains the error #DIV/0! in Sales!F2.",
    ]
    assert "#DIV/0!" in said(driver)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"cells": {"Sale!A1": 1}}, "There are: 'Sales'"),
        ({"cells": {"Sales!A0": 1}}, "no place"),
        ({"cells": {"Sales!A1:ZZ9999": 1}}, "at most 100,000"),
        ({"cells": {"Sales!A1": "=SUM(B2"}}, "not a valid formula"),
        ({"cells": {"Sales!A1": "=SUM(B2;B3)"}}, "English notation"),
        ({"cells": {"Sales!A1": "=SORT(B2:B4)"}}, "each give one value"),
        ({"cells": {"Sales!A1": 110101199003071234}}, "would lose digits"),
        ({"cells": {"Sales!B7": 1}}, "merged cells A7:B7"),
        ({"cells": {"Sales!K1": "x"}}, "column of a table"),
        ({"add_sheets": ["a/b"]}, "cannot name a sheet"),
        ({"add_sheets": ["SALES"]}, "already"),
    ],
)
async def test_what_would_damage_the_file_is_refused(edited, driver, arguments, reason):
    def touch(book, sheet):
        sheet.merge_range("A7:B7", "wide")
        sheet.add_table("K1:L3")

    assert await edited(ledger(touch), **arguments) is None
    assert reason in said(driver)


@pytest.mark.parametrize("mode", ["rehearse", "draft"])
async def test_a_scripts_damage_is_named_and_only_its_cells_can_be_kept(driver, model, mode):
    driver.write({"a.xlsx": (book := ledger()), "saved.bin": resaved(book, B4=500)})
    await driver.start(bash("mv saved.bin a.xlsx"), mode=mode)
    card = await driver.card()
    assert "sparklines (1), text boxes (1)" in texts(card)[0]
    assert "loses the stored results of 6 formulas" in texts(card)[1]
    table = compare(card.changes[0], driver.services.contents).tables[0]
    assert table.counts[:2] == ["1 cell changed", "3 results follow"]

    driver.decide(c.KeepCells, card, path="saved.bin")
    await driver.next(e.CommandRefused)
    driver.decide(c.KeepCells, card, path="a.xlsx")
    repaired = await driver.card()
    assert not [each for each in repaired.warnings if each.path == "a.xlsx"]
    driver.approve(repaired)
    await driver.finish()
    assert parts(saved(driver))["xl/drawings/drawing1.xml"] == parts(book)["xl/drawings/drawing1.xml"]
    assert opened(driver, data_only=True)["Sales"]["B5"].value == 3500
    assert mode == "draft" or "kept only its changes to cells" in model.heard()
