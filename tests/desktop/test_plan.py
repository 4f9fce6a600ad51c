import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt

from sayso.desktop.views.plan.step_painter import remove_area
from support import until
from support.driving import mark, plan, save
from support.endpoint import Turn

LEFT = Qt.MouseButton.LeftButton


async def planned(user, *script):
    await user.start(plan("A", "B", "C"), *script)
    await user.card()
    await user.click("Approve the plan")
    await until(lambda: len(user.model.requests) == 2)
    return user.page.plan.steps


async def shows(user, titles):
    await until(lambda: [step.title for step in user.state.plan.steps] == list(titles))


def middle(steps, row):
    return steps.visualItemRect(steps.item(row)).center()


@pytest.fixture
def thinking():
    return [Turn(hold=threading.Event())] * 9


async def test_a_step_added_mid_run_reaches_the_next_request(user, thinking):
    await planned(user, *thinking)
    await user.click("Add a step")
    user.type("画图")
    user.press("Return")
    await until(lambda: len(user.model.requests) == 3)
    assert "s4 [not_started] 画图" in user.model.heard()
    await user.reads("You added the step “画图”")
    user.press("Alt+Up")
    await shows(user, ["A", "B", "画图", "C"])


async def test_steps_are_moved_renamed_and_removed_by_keyboard(user, thinking):
    await planned(user, *thinking)
    user.press("Ctrl+P", "Home", "Alt+Down", "Alt+Down")
    await shows(user, "BCA")
    user.press("F2")
    user.type("Z")
    user.press("Return")
    await shows(user, "BCZ")
    user.press("F2", "Q", "Esc", "Home", "Del")
    await shows(user, "CZ")


async def test_steps_are_dragged_and_removed_by_mouse(user, qtbot, thinking):
    steps = await planned(user, *thinking)
    qtbot.mousePress(steps.viewport(), LEFT, pos=middle(steps, 2))
    qtbot.mouseMove(steps.viewport(), pos=(top := middle(steps, 0) - QPoint(0, 8)))
    qtbot.mouseRelease(steps.viewport(), LEFT, pos=top)
    await shows(user, "CAB")
    qtbot.mouseClick(steps.viewport(), LEFT, pos=remove_area(steps.visualItemRect(steps.item(1))).center())
    await shows(user, "CB")


async def test_an_update_from_the_model_does_not_disturb_typing(user):
    update = (
        plan({"id": "s3", "title": "C2"}, "A", "B", command="update")
        + mark("s1", "in_progress")
        + save("a", "")
    )
    steps = await planned(user, replace(update, hold=(hold := threading.Event())))
    user.press("Ctrl+P", "Home", "F2")
    user.type("Half")
    hold.set()
    await user.card()
    assert (steps.editor.hasFocus(), steps.editor.text()) == (True, "Half")
    user.type(" done")
    user.press("Return")
    await shows(user, ["C2", "Half done", "B"])


async def test_removing_a_finished_step_offers_to_undo_its_changes(user):
    await planned(user, mark("s1", "in_progress") + save("a", "1") + mark("s1") + save("b", "2"))
    for _ in range(2):
        await user.card()
        await user.click("Apply")
    await user.finished()
    user.press("Ctrl+P", "Home", "Del")
    await user.click("Undo…")
    await user.click("Undo", await user.card())
    await until(lambda: set(user.tree()) == {"b"})
