from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from sayso.desktop.views.results.saved_copy import SavedCopy
from sayso.desktop.views.results.underlines import TextUnderlines
from support import until
from support.driving import plan, save, view
from support.endpoint import call

NOTES = "Cells cost $87 per kWh.\nThe newest cell holds 175 Wh/kg.\n"


async def test_a_claim_is_underlined_opens_its_passage_and_can_be_sent_back(user):
    user.write({"notes.txt": NOTES})
    await user.start(
        view("notes.txt"), save("r.md", "🔋 Cells cost **$87**. The newest cell holds 275 Wh/kg.")
    )
    await user.click((await user.card()).approve)
    await user.finished()
    await user.reads("1 claim lacks its source")
    results = user.page.results
    await user.reads("The newest cell holds 175 Wh/kg.", results.claims)

    underlines = await until(
        lambda: (found := results.preview.findChild(TextUnderlines)) and found.places and found
    )
    text = underlines.parent()
    assert sorted(each.cursor.selectedText() for each in text.extraSelections()) == ["$87", "275"]
    cursor = QTextCursor(text.document())
    cursor.setPosition(underlines.places[0][0] + 1)
    QTest.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=text.cursorRect(cursor).center())
    await user.reads("Found in the source", results.claims)

    await user.click("Open the saved copy")
    copy = user.window.findChild(SavedCopy)
    await until(lambda: copy.text.textCursor().selectedText() == "Cells cost $87 per kWh.")
    copy.close()
    await user.click("Next claim")
    await user.click("Ask to fix it")
    await until(lambda: "holds 275 Wh/kg.\n> r.md" in user.model.heard())
    assert "275" not in "".join(user.state.said)


async def test_a_helper_is_shown_under_its_step_and_told_or_stopped_there(user):
    await user.start(plan("Write"), call("delegate", helper="coder", step_id="s1"), save("a.txt", "a"))
    await user.click((await user.card()).approve)
    await user.card()  # A message that came before the helper's card would cancel its call.
    await user.click("Tell coder", user.page.plan)
    message = user.page.plan.helpers["s1"].message
    message.setText("Be brief.")
    message.committed.emit()
    await user.reads("To coder:")
    await user.click("Stop coder", user.page.plan)
    await user.finished()
    assert (user.page.plan.helpers, user.tree()) == ({}, {})
