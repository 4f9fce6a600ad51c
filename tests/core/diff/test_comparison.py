import io
import zipfile
import zlib

import pytest

from sayso.core.diff.comparison import compare
from sayso.core.documents.limits import MAX_CELLS, MAX_UNPACKED_BYTES
from sayso.core.workspace.changes import Entry
from support.documents import ledger, listing, pdf, run, word, word_from, xlsx


@pytest.fixture
def compared(contents):
    return lambda name, old, new: compare(listing(contents, {name: (old, new)})[0], contents)


def shown(comparison):
    return [row.heading or row.lines[0].sign + row.lines[0].text for row in comparison.lines.inline]


def archive(name, data):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(name, data)
    return out.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("a\r\nb\r\n", "a\nb\n", "Line endings change from CRLF to LF."),
        ("a\n", "a", "The final newline is removed."),
        ("\ufeffa", "a", "The byte-order mark is removed."),
        ("三月的订单".encode("gbk"), "三月的订单", "The encoding changes from GB18030 to UTF-8."),
    ],
)
def test_a_change_that_cannot_be_seen_is_described(compared, old, new, note):
    assert compared("a.txt", old, new).notes == (note, "The text itself stays the same.")


def test_modes_links_and_moves_are_described(compared, contents):
    script, link = contents.put(b"ls\n", 0o755), Entry(kind="link", target="a\n")
    assert compared("a", "ls\n", script).notes == (
        "Permissions change from rw-r--r-- to rwxr-xr-x.",
        "It can be run as a program.",
    )
    assert compared("a", link, Entry(kind="link", target="b")).notes == (
        "The link pointed to a⟨U+000A⟩, and will point to b.",
    )
    assert compared("a", None, Entry(kind="folder")).notes == ("Adds an empty folder.",)
    (move,) = listing(contents, {"a": ("x", None), "b": (None, "x")})
    assert compare(move, contents).notes == ("Moved from a. Its contents stay the same.",)


def test_a_file_replaced_by_a_link_shows_what_goes_but_has_no_hunks(compared):
    comparison = compared("a", "kept?\n", Entry(kind="link", target="b"))
    assert comparison.notes == ("Was a file, becomes a link to b.",)
    assert (shown(comparison), comparison.divisible) == (["Line 1", "-kept?"], False)


def test_a_csv_is_a_table_only_where_that_reads_well(compared):
    assert compared("a.csv", "a,b\n1,2\n", "a,b\n1,3\n").tables[0].counts == ["1 cell changed"]
    assert not compared("a.csv", "one\ncolumn\n", "one\nrow\n").tables
    requoted = compared("a.csv", "a,b\n", '"a","b"\n')
    assert (requoted.tables, requoted.notes) == (
        (),
        ("No cell changes, only quotes, separators or empty rows.",),
    )


def test_a_csv_with_too_many_cells_is_still_shown_as_text(compared):
    comparison = compared("a.csv", "a,b\n", "a,b\n" + ("," * 999 + "1\n") * (MAX_CELLS // 1000))
    assert comparison.lines
    assert comparison.notes[-1] == f"After this change: It has more than {MAX_CELLS:,} cells."


def test_a_word_document_is_compared_as_text(compared):
    old, new = (word("合同", table=("期限", days), footer="v1") for days in ("30 天", "60 天"))
    comparison = compared("a.DOCX", old, new)
    assert shown(comparison) == [
        "Line 2",
        " 合同",
        "-| 期限 | 30 天 |",
        "+| 期限 | 60 天 |",
        " [Footer]",
        " v1",
    ]
    assert not comparison.divisible


def test_a_pdf_is_compared_by_page(compared):
    comparison = compared("a.pdf", pdf("One", "Two"), pdf("One", "Three", password=""))
    assert shown(comparison) == ["Page 2", " One", "-Two", "+Three"]


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.pdf", lambda: pdf("x", password="secret"), "protected by a password"),
        ("a.pdf", lambda: b"%PDF-1.7 and no more", "damaged"),
        ("a.docx", lambda: xlsx({"S": []}), "not the kind of file"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "old Office format"),
        ("a.xlsx", lambda: archive("xl/workbook.xml", bytes(MAX_UNPACKED_BYTES + 1)), "unpacks to more than"),
        ("a.xlsx", lambda: xlsx({"S": [[1] * 2001]}), "more than 2,000 columns"),
        ("a.bin", lambda: b"\0\1", "not text"),
        ("a.txt", lambda: "\n" * 500_001, "more than 500,000 lines"),
        ("a.txt", lambda: Entry(kind="file", digest="0" * 64, size=5 * 10**9), "no copy"),
    ],
)
def test_what_cannot_be_shown_gives_the_reason_and_size(compared, name, make, reason):
    comparison = compared(name, make(), None)
    assert reason in comparison.notes[1]
    assert comparison.notes[2].startswith("Size: ")
    assert not comparison.lines


def test_an_archive_that_understates_its_size_is_refused(compared):
    xml = b"<document><p><t>Hello</t></p></document>"
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("word/document.xml", xml + bytes(10**6))
        file.infolist()[0].file_size, file.infolist()[0].CRC = len(xml), zlib.crc32(xml)
    assert "damaged" in compared("a.docx", None, out.getvalue()).notes[1]


def test_a_file_that_the_change_breaks_says_so(compared):
    assert (
        compared("a.xlsx", xlsx({"S": [[1]]}), "1\n").notes[1].startswith("After this change: It is damaged")
    )


def test_a_struck_clause_is_a_change(compared):
    old, new = (word_from(f"<w:p>{run('No refunds', look)}</w:p>") for look in ("", "<w:strike/>"))
    assert shown(compared("a.docx", old, new))[1:] == ["-No refunds", "+~~No refunds~~"]


def test_the_rest_is_called_intact_only_if_it_is(compared):
    def body(first, look):
        return word_from(f"<w:p>{run(first)}</w:p><w:p>{run('Stays', look)}</w:p>")

    assert compared("a.docx", body("a", ""), body("b", "")).is_rest_intact
    restyled = compared("a.docx", body("a", ""), body("b", '<w:sz w:val="8"/>'))
    assert (restyled.is_rest_intact, restyled.notes) == (False, ("Also changed: the formatting of text.",))


def test_a_note_or_a_hidden_row_is_a_change_to_a_workbook(compared):
    comparison = compared(
        "a.xlsx", ledger(), ledger(lambda _, sheet: sheet.set_row(2, options={"hidden": True}))
    )
    assert "+[Hidden rows: 3]" in shown(comparison)


def test_formulas_that_only_move_with_their_rows_are_no_change(compared):
    def book(*numbers):
        return xlsx({"S": [["n", "twice"], *([n, f"=A{row}*2"] for row, n in enumerate(numbers, 2))]})

    assert compared("a.xlsx", book(1, 2, 3), book(9, 1, 2, 3)).tables[0].counts == ["1 row added"]
