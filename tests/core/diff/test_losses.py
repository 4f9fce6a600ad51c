import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from sayso.core.diff.losses import losses
from support.documents import altered, deck, listing, run, word_from, xlsx

SALES = [["item", "n", "double"], ["a", 1, "=B2*2"], ["b", 2, "=B3*2"], ["total", "=SUM(B2:B3)"]]
ID = "110101199003071234"


@pytest.fixture
def lost(contents):
    return lambda name, old, new: [
        each.text for each in losses(listing(contents, {name: (old, new)})[0], contents)
    ]


def test_leading_zeros_are_noticed_even_after_sorting(lost):
    assert lost("A.CSV", "邮编;n\n007;1\n010;2\n".encode("gbk"), "邮编,n\n10.0,2\n7,1\n") == [
        "A.CSV loses leading zeros in 2 cells. In “邮编”, 010 becomes 10.0."
    ]


@pytest.mark.parametrize(
    "new", ["1.10101E+17", "1.1010119900307123e+17", "110101199003071000", "110101199003071232"]
)
def test_a_long_id_that_is_rounded(lost, new):
    assert lost("a.csv", f"id\n{ID}\n", f"id\n{new}\n") == [
        f"a.csv loses digits of a long number in “id”: {ID} becomes {new}."
    ]


def test_a_byte_order_mark(lost):
    (warning,) = lost("a.csv", "\ufeffa,b\n", "a,b\n")
    assert warning.startswith("a.csv loses its byte-order mark")


def test_a_workbook_written_out_as_plain_values(lost):
    old = xlsx({"Sales": SALES, "备注": [["keep"]]}, chart=True)
    new = xlsx({"Sheet1": [SALES[0], ["a", 1, 2], ["b", 2, 4]]})
    assert lost("a.xlsx", old, new) == [
        "a.xlsx loses charts (1).",
        "a.xlsx loses the sheet “备注”.",
        "a.xlsx has 2 formulas replaced by fixed values.",
        "a.xlsx loses 1 formula.",
    ]


def test_workbook_text_that_became_numbers(lost):
    old = xlsx({"S": [["code", "id"], [7, ID]]}, formats={"A2": "000"})
    assert lost("a.xlsx", old, xlsx({"S": [["code", "id"], [7, int(ID)]]})) == [
        "a.xlsx loses formatting in 1 cell.",
        "a.xlsx loses leading zeros in “code”: 007 becomes 7.",
        f"a.xlsx loses digits of a long number in “id”: {ID} becomes 1.10101199003071e+17.",
    ]


@pytest.mark.parametrize(
    "new",
    [
        f"code,id\n008,{ID}\n7,5\n",
        "code,id\n7,5\n",
        "code,id\n007,110101199003071235\n7,5\n",
        f"\ufeffid,code\n5,7\n{ID},007\n",
        "code\n007\n7\n",
        "",
    ],
)
def test_ordinary_csv_edits_raise_no_alarm(lost, new):
    assert lost("a.csv", f"code,id\n007,{ID}\n7,5\n", new) == []


@pytest.mark.parametrize(
    "sheets",
    [
        {"Sales": [SALES[0], ["b", 2, "=B2*2"], ["total", "=SUM(B2:B2)"]]},
        {"Sales": [SALES[0], ["a", 5, "=B2*3"], *SALES[2:]]},
        {"Sales": [*SALES[:3], ["c", 3, "=B4*2"], ["total", "=SUM(B2:B4)"]]},
        {"Sales": [*SALES[:3], ["total", None, "=SUM(C2:C3)"]]},
        {"Renamed": SALES, "New": [["x"]]},
    ],
)
def test_ordinary_workbook_edits_raise_no_alarm(lost, sheets):
    assert lost("a.xlsx", xlsx({"Sales": SALES, "Blank": []}), xlsx(sheets)) == []


def test_other_and_deleted_files_give_nothing(lost):
    assert lost("a.txt", "\ufeff007", "7") == []
    assert lost("a.xlsx", xlsx({"Sales": SALES}), None) == []


def test_a_file_that_cannot_be_checked_says_so(lost, contents):
    book = xlsx({"Sales": SALES})
    missing = contents.put(book, 0o644).model_copy(update={"digest": "0" * 64})
    for name, old, new, reason in [
        ("a.xlsx", book, book[:900], "damaged"),
        ("a.xlsx", missing, book, "no copy"),
        ("a.csv", ("," * 999 + "1\n") * 1001, "7", "more than 1,000,000 cells"),
        ("a.csv", "007", bytes(32_000_001), "larger than 32 MB"),
    ]:
        (sentence,) = lost(name, old, new)
        assert sentence.startswith(f"{name} could not be checked")
        assert reason in sentence


def test_a_paragraph_that_a_script_flattens_is_named(lost):
    old = word_from(f"<w:p>{run('Pay in ')}{run('30', '<w:b/>')}</w:p>")
    assert lost("a.docx", old, word_from(f"<w:p>{run('Pay in 60')}</w:p>")) == [
        "a.docx loses bold, italic or coloured passages (1)."
    ]


def test_a_part_that_sayso_has_no_word_for_is_named(lost):
    stated = '<Override PartName="/xl/model.bin" ContentType="application/vnd.x.model"/></Types>'
    changes = {"xl/model.bin": b"x", "[Content_Types].xml": lambda part: part.replace("</Types>", stated)}
    assert lost("a.xlsx", altered(book := xlsx({"S": [[1]]}), changes), book) == [
        "a.xlsx loses xl/model.bin."
    ]


def test_an_error_in_a_new_workbook_is_named(lost):
    assert lost("a.xlsx", None, xlsx({"S": [[0, "=1/A1"]]})) == ["a.xlsx gains the error #DIV/0! in S!B1."]


def test_a_deck_that_loses_a_chart_with_its_workbook(lost):
    def with_chart(slide):
        data = CategoryChartData()
        data.categories = ["a"]
        data.add_series("n", [1])
        slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 99, 99, data)

    assert lost("a.pptx", deck(with_chart), deck(lambda _: None)) == [
        "a.pptx loses charts (1), embedded objects (1)."
    ]
