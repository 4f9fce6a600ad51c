import threading
from dataclasses import replace

import pytest

from sayso.core.task import commands as c
from sayso.core.task import events as e
from support import until
from support.driving import bash, kinds, mark, plan, save, view
from support.endpoint import Turn, call

SUCCESS = call("terminate", status="success", summary="All done.")


def edit_plan(driver, *steps):
    driver.send(c.EditPlan(base_version=driver.task.state.plan.version, steps=steps))


def titles(driver):
    return [step.title for step in driver.task.state.plan.steps]


async def planned(driver, *script, **setup):
    await driver.start(*script, **setup)
    driver.approve(await driver.card())
    await driver.next(e.PlanUpdated)


async def test_a_plan_edit_cancels_the_request_in_flight_and_is_appended(driver):
    await planned(driver, plan("A", "B"), replace(save("old", ""), hold=threading.Event()), save("new", ""))
    await until(lambda: len(driver.model.requests) == 2)
    edit_plan(driver, {"id": "s2", "title": "B"}, "图表")
    assert kinds(await driver.card()) == {"new": "add"}
    assert 'removed "A"; added "图表"' in driver.model.heard()
    earlier, later = (request["messages"] for request in driver.model.requests[1:])
    assert later[: len(earlier)] == earlier


async def test_a_message_leaves_the_shown_card_and_cancels_those_behind_it(driver):
    await driver.start(save("a", "") + save("b", ""))
    card = await driver.card()
    driver.send(c.Say(text="Only the first."))
    driver.approve(card)
    await driver.finish()
    assert driver.statuses() == ["ok", "cancelled"]
    assert driver.model.heard().endswith("Only the first.")


async def test_removing_a_step_withdraws_its_card(driver):
    await planned(driver, plan("A", "B"), mark("s1", "in_progress") + save("a", ""))
    card = await driver.card()
    edit_plan(driver, {"id": "s2", "title": "B"})
    assert (await driver.next(e.RequestWithdrawn)).request_id == card.request_id
    await driver.finish()
    assert driver.tree() == {}


async def test_an_edit_is_refused_only_if_the_steps_changed_and_ids_are_never_reused(driver):
    await planned(driver, plan("A", "B"), mark("s1"), save("a", ""))
    await driver.card()
    driver.send(c.EditPlan(base_version=1, steps=[{"id": "s1", "title": "A"}]))
    driver.send(c.EditPlan(base_version=1, steps=["Lost"]))
    await driver.next(e.CommandRefused)
    edit_plan(driver, {"id": "s1", "title": "A"}, "C")
    assert [(s.id, s.status) for s in driver.task.state.plan.steps] == [
        ("s1", "completed"),
        ("s3", "not_started"),
    ]


async def test_the_model_may_reword_its_own_plan_but_not_revert_the_users(driver):
    reword = plan({"id": "s1", "title": "Mine"}, command="update")
    await planned(driver, plan("A"), reword, call("ask_human", inquire="Fine?"), reword)
    question = await driver.next(e.QuestionAsked)
    assert titles(driver) == ["Mine"]
    edit_plan(driver, {"id": "s1", "title": "The user's"})
    driver.decide(c.Answer, question, text="")
    assert [warning.text for warning in (await driver.card()).warnings] == ["Renames “The user's” to “Mine”."]
    assert titles(driver) == ["The user's"]


async def test_an_edit_made_on_the_plans_card_is_the_users_too(driver):
    await driver.start(plan("Delete"), plan({"id": "s1", "title": "Delete"}, command="update"))
    driver.decide(c.Edit, await driver.card(), arguments={"command": "create", "steps": ["Keep"]})
    driver.approve(await driver.card())
    await driver.card()
    assert titles(driver) == ["Keep"]


async def test_an_undo_during_the_last_checks_is_not_missed(driver):
    steps = plan({"title": "A", "check": {"file": "a"}}, {"title": "B", "check": {"command": "true"}})
    await planned(driver, steps, save("a", "1"), boundary="host")
    driver.approve(await driver.card())
    check = await driver.card()
    driver.send(c.Undo())
    await driver.next(e.UndoFinished)
    driver.approve(check)
    assert (await driver.finish(approve=True)).outcome == "failure"


async def test_a_waiting_plan_cannot_silently_drop_a_step_added_meanwhile(driver):
    await planned(driver, plan("A"), plan("A", "B", command="update"))
    card = await driver.card()
    edit_plan(driver, {"id": "s1", "title": "A"}, "Mine")
    driver.approve(card)
    assert [warning.text for warning in (await driver.card()).warnings] == ["Drops the step “Mine”."]


async def test_a_refuted_claim_goes_back_three_times_and_then_fails(driver):
    finished = await driver.run(
        plan({"title": "Write", "check": {"file": "out", "contains": "x"}}), *[SUCCESS] * 9
    )
    assert (finished.outcome, len(driver.model.requests)) == ("failure", 5)
    assert "out does not exist" in finished.summary


async def test_a_checks_command_runs_sealed_and_again_after_an_undo(driver):
    step = {"title": "Write", "check": {"command": "touch litter; grep -q x out"}}
    assert (await driver.run(plan(step), save("out", "x"), mark("s1"), SUCCESS)).summary == "All done."
    assert (set(driver.tree()), driver.task.state.plan.steps[0].status) == ({"out"}, "verified")
    driver.send(c.Undo())
    await driver.task.idle()
    assert driver.task.state.plan.steps[0].status == "failed"


async def test_on_the_host_a_checks_command_asks(driver):
    await planned(driver, plan({"title": "A", "check": {"command": "true"}}), mark("s1"), boundary="host")
    assert (await driver.card()).tool == "check"


async def test_pause_lets_nothing_new_start(driver):
    await driver.start(replace(view("."), hold=(hold := threading.Event())))
    await until(lambda: driver.model.requests)
    driver.send(c.Pause())
    hold.set()
    await driver.next(e.ModelReplied)
    await driver.task.waiting_for_input()
    assert driver.task.state.agent.open_calls
    driver.send(c.Resume())
    assert (await driver.finish()).outcome == "success"


async def test_stop_withdraws_the_card_and_a_message_right_after_it_is_not_lost(driver):
    await driver.start(save("a", "") + save("b", ""))
    await driver.card()
    driver.send(c.Stop())
    driver.send(c.Say(text="Try again."))
    assert (await driver.finish()).outcome == "stopped"
    assert driver.statuses() == ["cancelled", "cancelled"]
    assert (await driver.finish()).outcome == "success"
    assert driver.model.heard().endswith("Try again.")


async def test_the_limit_on_calls_asks_and_the_answer_reaches_the_model(driver):
    await driver.start(view(".") + view(".") + view("."), max_calls=2)
    question = await driver.next(e.QuestionAsked)
    assert driver.statuses() == ["ok", "ok"]
    driver.decide(c.Answer, question, text="Wrap up.")
    await driver.finish()
    assert "Wrap up." in driver.model.heard()


async def test_calls_after_terminate_are_cancelled(driver):
    await driver.start(call("terminate", status="failure") + bash("touch a"))
    assert (await driver.finish()).outcome == "failure"
    assert driver.statuses() == ["ok", "cancelled"]


async def test_a_passing_fault_is_retried_in_sight(driver):
    await driver.start(Turn("busy", status=503))
    assert (await driver.next(e.ModelRetrying)).attempt == 1
    assert (await driver.finish()).outcome == "success"


async def test_replies_that_keep_being_cut_end_the_task(driver):
    finished = await driver.run(*[replace(save("a", ""), finish="length")] * 5)
    assert (finished.outcome, len(driver.model.requests), driver.tree()) == ("error", 3, {})


@pytest.mark.parametrize(
    "command", [c.SetMode(mode="rehearse"), c.Say(text=" "), c.Review(), c.Undo(change_id="x")]
)
async def test_a_command_that_cannot_be_carried_out_is_refused(driver, command):
    await driver.start(save("a", ""), boundary="host")
    await driver.card()
    driver.send(command)
    assert (await driver.next(e.CommandRefused)).reason
