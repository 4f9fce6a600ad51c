import io
import re

import docx
import pptx
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sayso.core.base.errors import CallError
from sayso.core.documents.editing.text import TextEditor
from sayso.core.documents.office.package import parse_xml, tag_of
from sayso.core.documents.reading import read_document
from support.documents import deck, parts, run, word, word_from

CLAUSE = word_from(
    f"<w:p>{run('Pay with')}{run('in 3', '<w:b/>')}{run('0 days', '<w:b/>')}{run(' of it.')}</w:p>"
)


def replaced(data, old, new, *, tracked=False, everywhere=False, is_deck=False):
    editor = TextEditor(data, is_deck=is_deck, tracked=tracked)
    editor.replace(old, new, everywhere=everywhere)
    return editor.save()


def text_of(data, without):
    """The body's text, once the insertions or the deletions in it are taken out."""
    pieces = []
    for paragraph in parse_xml(parts(data)["word/document.xml"]).iter("{*}p"):
        texts = paragraph.iter("{*}t", "{*}delText")
        pieces += (each.text or "" for each in texts if without not in map(tag_of, each.iterancestors()))
        pieces.append("\n" * (paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{without}") is None))
    return "".join(pieces)


def test_words_that_span_runs_are_replaced_in_their_own_look():
    after = replaced(CLAUSE, "within 30 days of", "within 60 <working> days of")
    runs = docx.Document(io.BytesIO(after)).paragraphs[0].runs
    assert "".join(each.text for each in runs) == "Pay within 60 <working> days of it."
    assert "".join(each.text for each in runs if each.bold) == "in 60 <working> days"
    assert [name for name, part in parts(CLAUSE).items() if parts(after)[name] != part] == [
        "word/document.xml"
    ]


def test_a_tracked_change_marks_only_the_words_that_differ():
    after = replaced(CLAUSE, "Pay within 30 days", "Pay within 60 days", tracked=True)
    assert read_document("a.docx", after).lines == ["Pay within {--30--}{++60++} days of it."]
    again = replaced(after, "60", "45", tracked=True)
    assert read_document("a.docx", again).lines == ["Pay within {--30--}{++45++} days of it."]


def test_another_authors_insertion_stays_theirs():
    theirs = word_from(f'<w:p><w:ins w:id="1" w:author="Legal">{run("due in 30 days")}</w:ins></w:p>')
    after = replaced(theirs, "30", "60", tracked=True)
    assert (text_of(after, "del"), text_of(after, "ins")) == ("due in 60 days\n", "\n")
    root = parse_xml(parts(after)["word/document.xml"])
    assert root.find(".//{*}ins/{*}ins") is None
    ids = re.findall(rb'w:id="(\d+)"', parts(after)["word/document.xml"])
    assert len(ids) == len(set(ids))


def test_tables_and_footers_are_searched_and_a_repeat_is_refused():
    contract = word("甲方", table=("甲方",), footer="甲方")
    with pytest.raises(CallError, match="occurs 3 times"):
        replaced(contract, "甲方", "买方")
    assert "甲" not in "".join(
        read_document("a.docx", replaced(contract, "甲方", "买方", everywhere=True)).lines
    )


def test_an_invisible_difference_is_named():
    with pytest.raises(CallError, match="U\\+00A0 no-break space"):
        replaced(word("20\xa0EUR"), "20 EUR", "25 EUR")


def test_a_slides_text_is_replaced():
    after = replaced(deck(lambda _: None), "Targets", "Targets for 2027", is_deck=True)
    assert pptx.Presentation(io.BytesIO(after)).slides[0].shapes.title.text == "Targets for 2027"


WORDS = st.lists(st.sampled_from(["ab", "c", " ", "12", "字", ","]), min_size=1, max_size=4).map("".join)


@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=3),
    st.tuples(st.integers(0, 30), st.integers(1, 20)),
    st.lists(WORDS, max_size=3).map("\n".join),
    st.booleans(),
)
def test_accepting_gives_the_new_text_and_rejecting_the_old(paragraphs, span, new, tracked):
    body = "".join(f"<w:p>{''.join(map(run, runs))}</w:p>" for runs in [*paragraphs, ["end"]])
    text = "".join("".join(runs) + "\n" for runs in paragraphs)
    old = text[span[0] % len(text) :][: span[1]]
    assume(old.strip())
    after = replaced(word_from(body), old, new, tracked=tracked, everywhere=True)
    assert text_of(after, "del") == text.replace(old, new) + "end\n"
    assert not tracked or text_of(after, "ins") == text + "end\n"
