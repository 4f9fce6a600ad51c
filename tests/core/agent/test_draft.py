import threading
from dataclasses import replace

import pytest

from sayso.core.task import commands as c
from sayso.core.task import events as e
from support import until
from support.driving import bash, editor, kinds, mark, plan, save, view
from support.endpoint import Turn

pytestmark = pytest.mark.slow


async def drafted(driver, *script, **setup):
    await driver.start(*script, mode="draft", **setup)
    return await driver.card()


@pytest.mark.parametrize("boundary", ["auto", "copy"])
async def test_fifty_calls_take_one_review(driver, boundary):
    script = [save("log", "a\n", mode="a") + bash("echo b >> log")] * 25
    review = await drafted(driver, *script, boundary=boundary)
    assert (review.tool, kinds(review), driver.tree()) == ("review", {"log": "add"}, {})
    driver.approve(review)
    assert (await driver.finish()).files == ("log",)
    assert driver.read("log") == "a\nb\n" * 25


@pytest.mark.quick
async def test_file_tools_see_the_draft_and_never_follow_its_links_out_unasked(driver, tmp_path):
    (tmp_path / "canary").write_text("canary-text")
    driver.write({"d/old": "1"})
    made = bash(f"rm -r d; mkdir e; echo 2 > e/new; ln -s '{tmp_path}' out")
    card = await drafted(driver, made, view(".") + view("d/old"), view("out/canary"))
    assert "e/new" in driver.model.heard()
    assert "d/old does not exist" in driver.model.heard()
    assert [warning.kind for warning in card.warnings] == ["outside"]


async def test_moving_a_secret_asks_even_in_a_draft(driver):
    driver.write({".env": "TOKEN=1"})
    assert (await drafted(driver, editor("move", ".env", new_path="plain.txt"))).tool == "str_replace_editor"


async def test_the_review_opens_at_any_time_and_can_be_sent_back(driver):
    await driver.start(
        save("a", "1"), replace(save("b", ""), hold=threading.Event()), save("a", "2"), mode="draft"
    )
    await until(lambda: len(driver.model.requests) == 2)
    driver.send(c.Review())
    driver.decide(c.Reject, await driver.card(), reason="Make it 2.")
    review = await driver.card()
    assert "Make it 2." in driver.model.heard(2)
    assert [change.diff.splitlines()[3] for change in review.changes] == ["+2"]


async def test_a_conflict_holds_back_only_its_file(driver):
    driver.write({"a": "0\n"})
    review = await drafted(driver, save("a", "agent\n") + save("b", "1"))
    driver.write({"a": "mine\n"})
    driver.approve(review)
    await driver.finish()
    assert (driver.read("a"), driver.read("b")) == ("mine\n", "1")
    assert "+agent" in driver.model.heard()


async def test_a_held_back_file_keeps_the_one_that_was_moved_onto_it(driver):
    driver.write({"new": "new", "report": "old"})
    review = await drafted(driver, bash("mv new report"))
    driver.write({"report": "mine"})
    driver.approve(review)
    await driver.finish()
    assert (driver.read("new"), driver.read("report")) == ("new", "mine")


async def test_a_draft_outlasts_its_sandbox(driver, request):
    await driver.start(save("a", "1"), Turn("no", status=401), mode="draft")
    await driver.finish()
    request.getfixturevalue("no_sandbox")
    await driver.reopen()
    driver.send(c.Resume())
    assert (await driver.finish(approve=True)).files == ("a",)
    assert (driver.task.state.mode, driver.task.state.boundary) == ("draft", "unconfined")


async def test_an_open_workbook_stays_in_the_draft_for_a_retry(driver):
    driver.write({"a.csv": "0\n"})
    review = await drafted(driver, save("a.csv", "1\n") + save("b", "1"))
    driver.write({".~lock.a.csv#": ""})
    driver.approve(review)
    retry = await driver.card()
    assert (kinds(retry), driver.read("b")) == ({"a.csv": "modify"}, "1")
    (driver.folder / ".~lock.a.csv#").unlink()
    driver.approve(retry)
    await driver.finish()
    assert driver.read("a.csv") == "1\n"


async def test_checks_use_the_draft_and_run_again_after_a_partial_apply(driver):
    steps = plan({"title": "A", "check": {"file": "a"}})
    driver.approve(await drafted(driver, steps, save("a", "1") + save("b", "1") + mark("s1")))
    review = await driver.card()
    assert driver.task.state.plan.steps[0].status == "verified"
    driver.approve(review, only={"b": True})
    assert (await driver.finish()).outcome == "failure"


async def test_stop_and_restart_keep_the_draft_and_leaving_the_mode_needs_it_settled(driver):
    await driver.start(save("a", "1"), Turn(hold=threading.Event()), mode="draft")
    await until(lambda: len(driver.model.requests) == 2)
    driver.send(c.Stop())
    await driver.finish()
    await driver.reopen()
    driver.send(c.SetMode(mode="ask"))
    await driver.next(e.CommandRefused)
    driver.send(c.Review())
    driver.approve(await driver.card())
    await driver.task.idle()
    driver.send(c.SetMode(mode="ask"))
    assert (driver.read("a"), driver.task.state.mode, len(driver.model.requests)) == ("1", "ask", 2)


async def test_a_waiting_review_is_shown_again_after_a_restart(driver):
    review = await drafted(driver, save("a", "1"))
    await driver.reopen()
    driver.send(c.Resume())
    assert (await driver.card()).request_id == review.request_id
    driver.send(c.DiscardDraft())
    assert (await driver.finish()).outcome == "stopped"
    assert (driver.tree(), bool(driver.task.state.draft)) == ({}, False)


async def test_leaving_the_mode_while_a_command_runs_does_not_let_it_land_unasked(driver):
    await driver.start(bash("echo started; sleep 0.5; touch a"), mode="draft")
    await driver.next(e.OutputStreamed)
    driver.send(c.SetMode(mode="ask"))
    assert ((await driver.card()).tool, driver.tree()) == ("bash", {})


async def test_resuming_after_a_discard_goes_back_to_the_model(driver):
    await driver.start(save("a", "a"), Turn("I wrote a."), Turn("It is gone."), mode="draft")
    await driver.card()
    driver.send(c.DiscardDraft())
    assert (await driver.finish()).outcome == "stopped"
    driver.send(c.Resume())
    assert (await driver.finish()).summary == "It is gone."


async def test_the_review_warns_of_a_check_that_fails(driver):
    await driver.start(plan({"title": "Write b", "check": {"file": "b"}}), save("a", "a"), mode="draft")
    driver.approve(await driver.card())
    (warning,) = (await driver.card()).warnings
    assert warning.text == "The check of “Write b” fails. b does not exist."
