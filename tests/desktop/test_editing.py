import pytest

from sayso.desktop.theme import colours
from sayso.desktop.views.plan.step_painter import STEP
from support import until
from support.driving import bash, editor, mark, plan
from support.endpoint import call
from support.window import words


async def editing(user):
    card = await user.card()
    user.press("Ctrl+Shift+E")
    await until(lambda: card.editing and card.editing.focus.hasFocus())
    return card


CALLS = {
    "code": bash("touch b"),
    "file": editor("str_replace", "a.txt", old_str="two", new_str="2"),
    "plan": plan("Look", "Leap"),
    "memory": call("remember", text="Write dates in full."),
}


@pytest.mark.parametrize("kind", CALLS)
async def test_an_edit_that_changes_nothing_is_an_approval_and_says_so(user, kind):
    user.write({"a.txt": "one\ntwo\nthree\n"})
    await user.start(CALLS[kind])
    card = await editing(user)
    assert card.use_edit.accessibleName() == card.approve.accessibleName()
    user.press("Ctrl+Shift+Y")
    await user.finished()
    (line,) = user.page.task.transcript.calls.values()
    assert (line.edited, line.tone, user.page.remember.isVisible()) == (False, "good", False)


@pytest.mark.parametrize("kind", CALLS)
async def test_escape_leaves_the_editor(user, kind):
    user.write({"a.txt": "one\ntwo\nthree\n"})
    await user.start(CALLS[kind])
    card = await editing(user)
    user.press("Escape")
    assert (card.editing, card.approve.isVisible(), len(user.state.requests)) == (None, True, 1)


async def test_it_takes_a_second_escape_to_throw_typing_away(user):
    await user.start(bash("ls"))
    card = await editing(user)
    user.type("x")
    await user.button("Use my edit")
    user.press("Escape")
    assert (card.editing.arguments()["command"], card.use_edit.hasFocus()) == ("xls", True)
    user.press("Escape")
    assert card.editing is None


async def test_the_editor_shows_that_it_has_the_focus(user):
    await user.start(bash("ls"))
    box = (await editing(user)).editing.focus

    def ringed():
        picture = box.grab().toImage()
        return picture.pixelColor(picture.width() // 2, 0) == colours().accent

    assert ringed()
    user.press("Ctrl+Tab")
    assert not ringed()


async def test_a_failed_step_is_not_shown_as_done_when_the_model_would_drop_its_check(user):
    checked = {"title": "Report", "check": {"file": "report.md"}}
    await user.start(plan(checked), mark("s1"), plan({"id": "s1", "title": "Report"}, command="update"))
    await user.click((await user.card()).approve)
    shown = (await editing(user)).editing.focus.item(0).data(STEP)
    assert (shown.status, shown.notes[0][0].split(":")[0]) == ("failed", "Check failed")


async def test_a_memory_is_shown_as_its_words(user):
    await user.start(call("remember", text="日期写成 <b>2026-03-01</b>", scope="everywhere"))
    assert "日期写成 <b>2026-03-01</b>" in words(await user.card()).split("\n")
