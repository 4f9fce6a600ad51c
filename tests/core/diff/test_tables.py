import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.diff.tables import compare_workbooks
from sayso.core.documents.reading import read_workbook
from sayso.core.documents.sheets import Formula, Sheet, Workbook
from support.documents import xlsx

ORDERS = "id,name,total\n1,张三,10\n2,李四,20\n3,王五,30\n"


def table(old, new):
    (only,) = compare_workbooks(read_workbook("a.csv", old.encode()), read_workbook("a.csv", new.encode()))
    return only


@pytest.mark.parametrize(
    ("new", "counts"),
    [
        ('"id";"name";"total"\r\n\r\n1;张三;10\r\n2;李四;20\r\n;;\r\n3;王五;30', []),
        (
            "id,name,total\n1,张三,10\n3,王五,31\n4,赵六,40\n",
            ["1 row removed", "1 row added", "1 cell changed"],
        ),
        ("id,name,total\n3,王五,30\n1,张三,10\n2,李四,20\n", ["1 row moved"]),
        ("id,name,total\n3,王五,33\n2,李四,22\n1,张三,11\n", ["3 cells changed", "2 rows moved"]),
        ("id,name,total\n1,Zhang,11\n2,李四,20\n3,王五,30\n", ["2 cells changed"]),
        ("total,id,name\n10,1,张三\n20,2,李四\n30,3,王五\n", ["1 column moved"]),
        ("id,city,name\n1,a,张三\n2,b,李四\n3,c,王五\n", ["1 column removed", "1 column added"]),
        ("id,客户,total\n1,张三,10\n2,李四,20\n3,王五,30\n", ["1 column renamed"]),
        (",id,name,total\n0,1,张三,10\n1,2,李四,20\n2,3,王五,30\n", ["1 column added"]),
        ("March orders\n\n" + ORDERS, ["1 row added"]),
        (ORDERS.partition("\n")[2], ["1 row removed"]),
        (ORDERS + "3,王五,30\n", ["1 row added"]),
    ],
)
def test_counts(new, counts):
    assert table(ORDERS, new).counts == counts


def test_a_renumbered_row_is_matched_by_its_other_cells():
    compared = table(ORDERS, "id,name,total\n1,李四,20\n2,王五,30\n")
    assert [(row.status, row.old[1], row.new[1]) for row in compared.rows] == [
        ("removed", "张三", ""),
        ("changed", "李四", "李四"),
        ("changed", "王五", "王五"),
    ]


def test_rows_are_matched_by_several_columns_together():
    rows = [f"{region},{month}," for region in ("north", "south") for month in ("jan", "feb")]
    old, new = "\n".join(row + "1" for row in rows), "\n".join(row + "2" for row in reversed(rows))
    assert table("region,month,n\n" + old, "region,month,n\n" + new).counts == [
        "4 cells changed",
        "3 rows moved",
    ]


def test_without_a_header_the_first_row_is_a_row():
    compared = table("1,2.5\n2,3.5\n", "2,3.5\n")
    assert ([column.name for column in compared.columns], compared.counts) == (["A", "B"], ["1 row removed"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize("top", ["", "三月订单, 已核对\r\n\r\n", "sep={}\r\n"])
def test_a_csv_reads_the_same_however_it_was_saved(encoding, delimiter, top):
    data = (top.format(delimiter) + ORDERS.replace(",", delimiter).replace("\n", "\r\n")).encode(encoding)
    (compared,) = compare_workbooks(Workbook(), read_workbook("ORDERS.CSV", data))
    assert [column.name for column in compared.columns] == ["id", "name", "total"]
    assert compared.rows[-1].new == ("3", "王五", "30")


def test_decimal_commas_do_not_split_cells():
    assert read_workbook("a.csv", b"1,5;2,5\n3,5;4,5\n").sheets[0].rows[2] == ("3,5", "4,5")


def test_workbook_cells_read_as_people_see_them():
    cells = [7, 0.1 + 0.2, True, datetime.datetime(2026, 3, 2), None, "=A2*2"]
    (sheet,) = read_workbook("a.xlsx", xlsx({"S": [[], cells]}, formats={"A2": "000"})).sheets
    assert sheet.rows == {2: ("007", "0.3", "TRUE", "2026-03-02", "", "=A2*2")}
    assert isinstance(sheet.rows[2][5], Formula)


def test_a_sheet_formatted_to_its_last_row_is_read():
    (sheet,) = read_workbook("a.xlsx", xlsx({"S": [[1]]}, formats={"A1048576": "0.0"})).sheets
    assert sheet.rows == {1: ("1",)}


def test_sheets_are_matched_by_name_and_then_by_contents():
    old = read_workbook("a.xlsx", xlsx({"Orders": [["id"], [1]], "Notes": [["x"], ["y"]]}))
    new = read_workbook("a.xlsx", xlsx({"Sheet1": [["id"], [1]], "Extra": [["p"], ["q"]]}))
    assert [each.counts for each in compare_workbooks(old, new)] == [
        ["Renamed from “Orders”"],
        ["Sheet removed", "1 row removed"],
        ["New sheet", "1 row added"],
    ]


cells = st.lists(st.sampled_from(["", "a", "b", "c", "1", "2"]), min_size=1, max_size=4).filter(
    lambda row: row[-1]
)
sheets = st.lists(cells.map(tuple), max_size=10).map(lambda rows: Sheet("", dict(enumerate(rows, 1))))


@given(sheets, sheets)
def test_every_cell_of_both_sides_is_in_the_table(old, new):
    (compared,) = compare_workbooks(Workbook((old,)), Workbook((new,)))
    for side, sheet in (("old", old), ("new", new)):
        places = [getattr(column, side) for column in compared.columns]
        shown = [
            (getattr(row, f"{side}_number"), place, cell)
            for row in compared.rows
            for place, cell in zip(places, getattr(row, side), strict=True)
            if cell
        ]
        held = {(n, place, cell) for n, row in sheet.rows.items() for place, cell in enumerate(row) if cell}
        names = {(getattr(c, side), getattr(c, f"{side}_name")) for c in compared.columns}
        assert len(shown) == len(set(shown))
        assert set(shown) <= held
        assert {(place, cell) for _, place, cell in held - set(shown)} <= names
    assert bool(compared.counts) == (old != new)
