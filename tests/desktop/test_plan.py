import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt

from sayso.core.task.check import Check
from sayso.desktop.state.plan_edits import TypedCheck
from sayso.desktop.views.plan.step_painter import check_area, remove_area
from support import until
from support.driving import mark, plan, save
from support.endpoint import Turn, call

LEFT = Qt.MouseButton.LeftButton


async def planned(user, *script):
    await user.start(plan("A", "B", "C"), *script)
    await user.card()
    await user.click("Approve the plan")
    await until(lambda: len(user.model.requests) == 2 and user.page.plan.steps.count())
    return user.page.plan.steps


async def shows(user, titles):
    await until(lambda: [step.title for step in user.state.plan.steps] == list(titles))


def middle(steps, row):
    return steps.visualItemRect(steps.item(row)).center()


@pytest.fixture
def thinking():
    return [Turn(hold=threading.Event())] * 9


@pytest.mark.quick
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
    await user.click("Approve all 2")
    await user.finished()
    user.press("Ctrl+P", "Home", "Del")
    await user.click("Undo…")
    await user.click("Undo", await user.card())
    await until(lambda: set(user.tree()) == {"b"})


async def has_check(user, row, **fields):
    await until(lambda: user.state.plan.steps[row].check == (Check(**fields) if fields else None))


async def says(steps, row, text):
    await until(lambda: text in steps.item(row).text())


async def test_a_check_is_added_changed_and_removed_by_keyboard(user, thinking):
    steps = await planned(user, *thinking)
    user.press("Ctrl+P", "Home", "Shift+F2", "Return")
    await user.reads("Name the file.")
    user.type("订单.csv")
    user.press("Shift+Tab", "Down", "Del", "Tab", "Tab")
    user.type("地区，总额")
    user.press("Tab", "Down", "Tab")
    user.type("1,204")
    user.press("Return")
    await says(steps, 0, "Check: 订单.csv has the columns 地区, 总额 and has 1,204 rows")
    await until(lambda: len(user.model.requests) == 3)
    assert '{"table":"订单.csv","columns":["地区","总额"],"rows":1204}' in user.model.heard()
    user.press("Shift+F2", "X", "Esc", "Shift+F2", "Shift+Tab", "End", "Tab")
    user.type("make test")
    user.press("Return")
    await has_check(user, 0, command="make test")
    user.press("Shift+F2", *["Tab"] * 4, "Space")
    await has_check(user, 0)
    assert (len(user.state.plan.steps), steps.hasFocus()) == (3, True)


async def test_a_check_added_by_mouse_to_an_ended_task_runs_and_shows_all_its_evidence(user, qtbot):
    steps = await planned(user, mark("s2"))
    await user.finished()
    qtbot.mouseClick(steps.viewport(), LEFT, pos=check_area(steps.visualItemRect(steps.item(1))).center())
    steps.form.kind.setCurrentText("A command succeeds")
    steps.form.command.setPlainText("seq 200; false")
    await user.click("Save")
    await says(steps, 1, "Check failed: 200.")
    qtbot.mouseClick(steps.viewport(), LEFT, pos=middle(steps, 1))
    assert steps.form.evidence.isVisible()
    assert steps.form.evidence.toPlainText().split()[:200] == [str(n + 1) for n in range(200)]
    await user.click("Remove the check")
    await says(steps, 1, "B. Done")


async def test_an_update_from_the_model_does_not_disturb_a_checks_form(user):
    update = plan("C", {"title": "A", "check": {"file": "theirs"}}, "B", command="update") + save("a", "")
    steps = await planned(user, replace(update, hold=(hold := threading.Event())))
    user.press("Ctrl+P", "Home", "Shift+F2")
    user.type("mi")
    hold.set()
    await user.card()
    assert steps.visualItemRect(steps.item(1)).contains(steps.form.geometry())
    user.type("ne")
    user.press("Return")
    await has_check(user, 1, file="mine")


async def test_a_check_is_edited_on_the_plans_card(user):
    await user.start(
        plan({"title": "A", "check": {"table": "a.csv", "columns": ["x"]}}), Turn(hold=threading.Event())
    )
    card = await user.card()
    await user.click("Edit")
    await until(lambda: card.editing)
    user.press("Home", "Shift+F2", "Ctrl+A", "Del")
    await user.click("Use my edit")
    await user.reads("Finish or cancel the check first. Name the file.")
    user.type("b.csv")
    await user.click("Use my edit")
    await user.reads("Check: b.csv has the column x", await user.card())
    await user.click("Approve the plan")
    await until(lambda: user.state.plan.steps)
    await has_check(user, 0, table="b.csv", columns=["x"])


async def test_an_ended_plan_shows_how_each_step_was_left(user):
    user.write({"old": "1"})
    checks = {"table": "a.csv"}, {"file": "old", "existing": True}, {"file": "b"}, None, None, None
    work = (
        save("a.csv", "x\n1\n")
        + mark("s1")
        + mark("s2")
        + mark("s3")
        + mark("s4")
        + mark("s5", "in_progress")
    )
    steps = plan(*({"title": title, "check": check} for title, check in zip("ABCDEF", checks, strict=True)))
    await user.start(steps, work, call("terminate", status="failure"))
    for button in ("Approve the plan", "Apply"):
        await user.card()
        await user.click(button)
    await user.finished()
    assert [user.page.plan.steps.item(row).text().split(". ")[1] for row in range(6)] == [
        "Checked: a.csv has at least 1 row",
        "Done, but not verified",
        "Check failed: b does not exist.",
        "Done",
        "Left unfinished",
        "Not done",
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"table": "a", "columns": ["Total, net", 'The "best"', "地区、城市", "a\xa0b"], "rows": 0},
        {"table": "a", "min_rows": 5, "contains": " a\r\nb ", "existing": True},
        {"command": "ls \u202e\ntrue ⟨U+0041⟩"},
    ],
)
def test_a_check_comes_through_its_form_unchanged(fields):
    assert TypedCheck.of(Check(**fields)).check() == Check(**fields)
