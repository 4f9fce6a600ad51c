import pytest

from sayso.core.workspace.text import Text

PLAIN_ROWS = "id,name\n" + "".join(f"{n},Smith\n" for n in range(300))


@pytest.mark.parametrize("above", ["", PLAIN_ROWS], ids=["alone", "after plain rows"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("301,Müller\n", "cp1252"),
        ("Temp 20°C\n", "cp1252"),
        ("301,Renée\n302,François\n", "cp1252"),
        ("301,张三\n", "gbk"),
        ("301,男\n", "gbk"),
        ("301,陶喆\n", "gbk"),
    ],
)
def test_a_few_letters_beyond_ascii_read_as_they_were_saved(above, text, encoding):
    file = Text.decode((above + text).encode(encoding))
    assert file
    assert file.text == above + text
