"""Going back to an earlier moment, and returning to the path that was left."""

import json

import pytest

from sayso.core.export.formats import exported
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support import until
from support.driving import bash, plan, save
from support.endpoint import Turn, call


def heard(driver):
    return json.dumps(driver.model.requests[-1]["messages"], ensure_ascii=False)


def call_id(driver, words):
    return next(each.call_id for each in driver.seen(e.CallStarted) if words in str(each.arguments))


@pytest.mark.parametrize(("mode", "boundary"), [("ask", "auto"), ("draft", "auto"), ("ask", "host")])
async def test_files_plan_and_history_go_back_and_the_path_left_can_be_returned_to(driver, mode, boundary):
    driver.write({"old.txt": "mine"})
    await driver.run(
        plan("First"),
        save("a.txt", "kept"),
        bash("echo wrong-turn | tee b.txt; rm old.txt"),
        plan("First", "Second", command="update"),
        Turn("The first ending."),
        mode=mode,
        boundary=boundary,
    )
    driver.model.script += [save("c.txt", "other"), Turn("The second ending.")]
    driver.send(c.Rewind(call_id=call_id(driver, "wrong-turn"), text="Go the other way."))
    rewound = await driver.next(e.Rewound)
    await driver.finish(approve=True)
    assert set(driver.tree()) == {"a.txt", "c.txt", "old.txt"}
    assert "Go the other way." in heard(driver)
    assert "wrong-turn" not in heard(driver)
    assert [step.title for step in driver.task.state.plan.steps] == ["First"]

    await driver.reopen()
    driver.send(c.Rewind(before=rewound.left + 1))
    await driver.next(e.UndoFinished)
    await driver.task.idle()
    assert set(driver.tree()) == {"a.txt", "b.txt"}
    assert driver.task.state.finished.summary == "The first ending."
    driver.send(c.Say(text="Thanks."))
    await driver.finish()
    assert "wrong-turn" in heard(driver)
    assert "other way" not in heard(driver)
    for form in ("markdown", "jsonl"):
        assert b"wrong-turn" in b"".join(
            await exported(driver.services.log, driver.task.record.task_id, form)
        )


async def test_without_a_message_the_call_gets_a_card_even_in_a_draft(driver):
    await driver.start(bash("echo 1 > n"), Turn("Done."), mode="draft")
    await driver.card()
    driver.send(c.Rewind(call_id=call_id(driver, "echo 1")))
    card = await driver.card()
    assert (card.tool, [each.kind for each in card.warnings]) == ("bash", ["repeat"])
    driver.decide(c.Edit, card, arguments={"command": "echo 2 > n"})
    await driver.finish(approve=True)
    assert driver.read("n") == "2\n"


async def test_a_running_command_is_halted_without_ending_the_task(driver):
    await driver.start(save("a.txt", "a"), bash("sleep 600"), mode="draft")
    await driver.next(e.DraftChanged)
    await driver.next(e.CallStarted)
    driver.send(c.Rewind(call_id=call_id(driver, "a.txt"), text="Write nothing."))
    assert (await driver.finish()).outcome == "success"
    assert (driver.tree(), bool(driver.task.state.draft)) == ({}, False)


async def test_what_the_user_changed_stays_and_what_left_the_sandbox_is_named(driver):
    await driver.run(save("a.txt", "a"), bash("echo sent", network=True))
    driver.write({"a.txt": "the user's own"})
    command = c.Rewind(call_id=call_id(driver, "a.txt"), text="Again.")
    assert (await driver.task.moment(command)).lasting_in_words == [
        "This cannot be taken back: Shell echo sent"
    ]
    driver.send(command)
    assert [each.path for each in (await driver.next(e.UndoFinished)).left_alone] == ["a.txt"]
    await driver.finish()
    assert driver.read("a.txt") == "the user's own"
    assert "Look before you rely on them: a.txt" in heard(driver)


async def test_a_rule_given_on_the_path_left_is_taken_back(driver):
    await driver.start(bash("touch x"))
    driver.approve(card := await driver.card(), always="task")
    await driver.finish()
    driver.model.script += [bash("touch x")]
    driver.send(c.Rewind(call_id=card.call_id, text="Once more."))
    assert (await driver.card()).arguments == {"command": "touch x"}


async def test_the_first_message_can_be_replaced_and_a_helpers_call_stands_for_its_delegation(driver):
    helper = call("delegate", helper="coder", step_id="s1")
    await driver.start(plan("Count"), helper, save("n.txt", "12"), text="Count the sheep.")
    driver.approve(await driver.card())
    driver.send(c.Rewind(call_id=(await driver.card()).call_id, text="Do it yourself."))
    await driver.finish()
    assert "coder" not in json.dumps(driver.model.requests[-1]["messages"][1:])
    driver.send(c.Rewind(before=driver.seen(e.UserSaid)[0].seq, text="Count the goats."))
    await driver.finish()
    assert ("goats" in heard(driver), "sheep" in heard(driver)) == (True, False)
    assert driver.task.state.plan.steps == ()


async def test_an_unknown_moment_is_refused_and_the_card_still_waits(driver):
    await driver.start(save("a.txt", "a"))
    card = await driver.card()
    for command in (c.Rewind(call_id="none"), c.Rewind(), c.Rewind(before=10_000)):
        driver.send(command)
        assert "no such moment" in (await driver.next(e.CommandRefused)).reason
    driver.approve(card)
    await until(lambda: driver.tree())
