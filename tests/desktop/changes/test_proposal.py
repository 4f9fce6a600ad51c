from PySide6.QtCore import Qt

from sayso.desktop.views.changes import ProposalEditor
from support import until


async def test_typing_marks_both_sides_again(qtbot):
    qtbot.addWidget(editor := ProposalEditor("a\xa0b\nx = 1\n", "a\xa0b\nx = 2\n", "a.py"))
    editor.show()
    assert await until(lambda: editor.proposed.changed) == {1: [range(4, 5)]}
    qtbot.keyClick(editor.proposed, Qt.Key.Key_End)
    qtbot.keyClick(editor.proposed, Qt.Key.Key_Backspace)
    qtbot.keyClicks(editor.proposed, "1")
    await until(lambda: not editor.proposed.changed and not editor.original.changed)
    qtbot.keyClicks(editor.proposed, " + y")
    qtbot.keyClicks(editor.original, "ignored")
    assert await until(lambda: editor.original.changed) == {1: []}
    assert (editor.original.text(), editor.text()) == ("a\xa0b\nx = 1\n", "a\xa0b\nx = 1 + y\n")


async def test_it_opens_at_the_first_change_and_the_original_follows(qtbot):
    lines = [f"line {n}\n" for n in range(300)]
    qtbot.addWidget(editor := ProposalEditor("".join(lines), "".join(lines[:100] + lines[150:]), "a.txt"))
    editor.show()
    await until(lambda: editor.original.changed)
    assert (
        editor.proposed.firstVisibleBlock().text() == editor.original.firstVisibleBlock().text() == "line 97"
    )
    editor.proposed.scroll_to(120)
    assert editor.original.firstVisibleBlock().text() == "line 170"


async def test_marks_that_the_text_has_outrun_are_still_safe_to_draw(qtbot):
    qtbot.addWidget(editor := ProposalEditor("same " * 40 + "a", "same " * 40 + "b", "a.txt"))
    editor.show()
    await until(lambda: editor.proposed.changed)
    editor.proposed.setPlainText("x")
    assert not editor.grab().isNull()
    assert editor.text() == "x"


async def test_a_new_file_has_no_original_beside_it(qtbot):
    qtbot.addWidget(editor := ProposalEditor("", "new\n", "a.txt"))
    editor.show()
    assert (editor.original.isVisible(), editor.text()) == (False, "new\n")
