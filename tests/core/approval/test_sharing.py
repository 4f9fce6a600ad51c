"""Calls of one reply that share a card, and calls that mark their own step."""

import pytest

from sayso.core.task import events as e
from support.driving import bash, editor, plan, save
from support.endpoint import call
from support.sites import WebSite


def edit(old, new):
    return editor("str_replace", "a.txt", old_str=old, new_str=new)


async def test_edits_of_one_file_are_shown_as_one_diff_and_each_lands_by_itself(driver):
    driver.write({"a.txt": "one\n"})
    await driver.start(edit("one", "two") + editor("view", "a.txt") + edit("two", "three") + save("d/b", "b"))
    card = await driver.card()
    assert "-one\n+three" in card.together[0].diff
    driver.approve(card, companions=True)
    await driver.finish()
    assert (driver.read("a.txt"), len(driver.seen(e.ChangesApplied))) == ("three\n", 3)
    assert [each.allowed_by for each in driver.seen(e.CallFinished)] == ["user", None, "user", "user"]


async def test_a_plain_approval_covers_only_the_cards_own_call(driver):
    await driver.start(save("a", "a") + save("b", "b"))
    driver.approve(await driver.card())
    assert ((await driver.card()).arguments["file_path"], set(driver.tree())) == ("b", {"a"})


async def test_a_companion_that_would_now_do_something_else_asks_again(driver):
    driver.write({"a.txt": "one\n"})
    await driver.start(bash("echo more >> a.txt") + edit("one", "two"))
    driver.approve(await driver.card(), companions=True)
    assert (await driver.card()).tool == "str_replace_editor"


async def test_companions_ask_again_after_a_failure(driver):
    await driver.start(bash("false") + bash("touch a"))
    driver.approve(await driver.card(), companions=True)
    assert ((await driver.card()).arguments["command"], driver.tree()) == ("touch a", {})


@pytest.mark.parametrize("later", [editor("delete", "a.txt"), bash("true", network=True), plan("Step")])
async def test_a_call_that_warns_or_is_of_another_kind_keeps_its_own_card(driver, later):
    driver.write({"a.txt": "one\n"})
    await driver.start(save("b", "b") + later + save("c", "c"))
    driver.approve(card := await driver.card(), companions=True)
    await driver.next(e.CommandRefused)
    assert card.companions == ()


async def test_a_shared_card_survives_a_restart(driver):
    await driver.start(save("a", "a") + bash("cp a b"))
    card = await driver.card()
    await driver.reopen()
    driver.approve(card, companions=True)
    await driver.card()
    assert (await driver.finish()).files == ("a", "b")


async def test_pages_of_two_sites_share_a_card(driver):
    with WebSite({"/": "one"}) as one, WebSite({"/": "two"}) as two:
        await driver.start(call("read_pages", urls=[one.url]) + call("read_pages", urls=[two.url]))
        card = await driver.card()
        assert (two.name in card.companions[0].warnings[0].text, two.requests) == (True, [])
        driver.approve(card, companions=True)
        await driver.finish()
    assert driver.statuses() == ["ok", "ok"]


async def test_calls_that_name_their_steps_mark_the_plan_without_a_turn(driver, model):
    steps = {"title": "Write", "check": {"file": "a"}}, "Copy", "Skipped"
    await driver.run(
        plan(*steps),
        save("a", "a", step="s1"),
        bash("cp a b", step="s2"),
        call("terminate", status="success", step="s2"),
    )
    assert [step.status for step in driver.task.state.plan.steps] == ["verified", "completed", "not_started"]
    assert ([each.step_id for each in driver.task.state.applied], len(model.requests)) == (["s1", "s2"], 4)
    assert not any("step" in each.arguments for each in driver.seen(e.CallStarted))
