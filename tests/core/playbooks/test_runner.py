import os
import threading
from pathlib import Path

import pytest

from sayso.core.playbooks import repository
from sayso.core.playbooks.binding import bind
from sayso.core.playbooks.repository import checked
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.plan import StepSpec
from sayso.core.task.playbook import PREFIX
from support import until
from support.driving import bash, mark, save
from support.endpoint import Turn, call
from support.playbooks import APRIL, MARCH

pytestmark = pytest.mark.slow

COPY = {"title": "Copy", "shell": "cat in.txt > out.txt", "check": {"file": "out.txt"}}
COUNT = {"title": "Count", "shell": "echo once >> count.txt"}
PROSE = {"title": "Comment", "model": "Comment on out.txt in note.md.", "check": {"file": "note.md"}}
DONE = call("terminate", status="success", summary="All written.")


def playbook_setup(*steps, typed=None, **fields):
    playbook = checked({"version": 1, "name": "Job", "task": "Do the job.", "steps": steps} | fields)
    return {"performance": bind(playbook, typed or {})}


def user_notes(driver):
    return [event.text for event in driver.seen(e.UserTold)]


def step_statuses(driver):
    return [step.status for step in driver.task.state.plan.steps]


async def script_card(driver):
    driver.approve(await driver.card())
    return await driver.card()


@pytest.mark.quick
@pytest.mark.parametrize(
    ("mode", "boundary", "cards"),
    [
        ("ask", "auto", ["planning", "bash", "bash"]),
        ("rehearse", "copy", ["planning", "bash", "bash"]),
        ("draft", "auto", ["planning", "review"]),
        ("ask", "host", ["planning", "bash", "bash"]),
    ],
)
async def test_scripts_pass_the_gate_with_no_model_set_up(driver, mode, boundary, cards):
    driver.write({"in.txt": "a"})
    end = await driver.run(**playbook_setup(COPY, COUNT), mode=mode, boundary=boundary, profile="default")
    assert (end.outcome, end.summary) == ("success", "Ran the playbook “Job”, with no model.")
    assert [card.tool for card in driver.seen(e.ApprovalRequested)] == cards
    assert (driver.read("out.txt"), driver.read("count.txt")) == ("a", "once\n")
    assert step_statuses(driver) == ["verified", "completed"]


async def test_the_sample_of_version_1_runs(driver):
    driver.write({"orders.csv": MARCH})
    playbook = repository.load(Path(__file__).with_name("version-1.toml"))
    end = await driver.run(save("comment.md", "2026-03 was good.") + DONE, performance=bind(playbook, {}))
    assert driver.read("totals-2026-03.csv").split() == ["region,total", "North,1610.5", "南区,830.25"]
    assert driver.read("signed.txt") == "Signed 2026-04-01\n"
    assert (end.outcome, end.summary, step_statuses(driver)) == ("success", "All written.", ["verified"] * 3)
    assert len(driver.model.requests) == 1


@pytest.mark.parametrize("boundary", ["overlay", "copy", "host"])
async def test_a_rerun_in_the_same_folder_needs_no_model_on_changed_or_unchanged_input(driver, boundary):
    for data, status in ((MARCH, "verified"), (APRIL, "verified"), (APRIL, "completed")):
        driver.write({"in.txt": data})
        end = await driver.run(**playbook_setup(COPY), boundary=boundary)
        assert (end.outcome, driver.read("out.txt"), step_statuses(driver)) == ("success", data, [status])
    assert driver.model.requests == []


@pytest.mark.parametrize("boundary", ["overlay", "copy", "host"])
async def test_awkward_values_arrive_as_data_in_scripts_and_checks(driver, boundary):
    value = "'\"; $(touch a) `touch b` {path}\n第二行 \\n %s"
    shell = {
        "title": "Shell",
        "shell": 'printf %s "$PARAM_PATH" > shell.txt; PARAM_PATH=changed; export KEPT=1; cd /',
        "check": {"command": '[ "$(cat shell.txt)" = "$PARAM_PATH" ]'},
    }
    python = {
        "title": "Python",
        "python": "import os; open('python.txt', 'w').write(os.environ['PARAM_PATH'])",
        "check": {"file": "python.txt", "contains": "{path}"},
    }
    await driver.run(
        **playbook_setup(shell, python, parameters={"path": {}}, typed={"path": value}), boundary=boundary
    )
    assert {name: data.decode() for name, (_, data) in driver.tree().items()} == {
        "shell.txt": value,
        "python.txt": value,
    }
    assert (step_statuses(driver), driver.task.state.agent.shell_state) == (["verified"] * 2, "")
    assert driver.seen(e.ApprovalRequested)[1].arguments["parameters"] == {"path": value}
    assert "PARAM_PATH" not in os.environ


async def test_the_model_is_not_offered_parameters_and_its_shell_does_not_move_a_script(driver):
    driver.write({"in.txt": "a", "sub/x": ""})
    look = {"title": "Look", "model": "Look around."}
    await driver.run(bash("cd sub; cat() { echo no; }") + mark("s1"), **playbook_setup(look, COPY))
    assert driver.read("out.txt") == "a"
    tools = {tool["function"]["name"]: tool["function"] for tool in driver.model.requests[0]["tools"]}
    assert "parameters" not in tools["bash"]["parameters"]["properties"]


@pytest.mark.parametrize(
    "turns",
    [
        [save("note.md", "Fine.") + mark("s2")],
        [save("note.md", "Fine."), Turn("I wrote the note.")],
        [save("note.md", "Fine.") + DONE],
        [save("note.md", "Fine.") + mark("s2") + DONE],
    ],
)
async def test_however_the_model_ends_its_step_the_later_scripts_run_without_it(driver, turns):
    driver.write({"in.txt": "a"})
    end = await driver.run(*turns, **playbook_setup(COPY, PROSE, COUNT))
    assert (end.outcome, driver.read("count.txt")) == ("success", "once\n")
    assert step_statuses(driver) == ["verified", "verified", "completed"]
    assert len(driver.model.requests) == len(turns)
    assert "Comment on out.txt in note.md." in driver.model.heard(0)
    assert user_notes(driver) == [
        "The playbook “Job” makes the calls, until a note says that the model comes in.",
        "The model comes in: “Comment” needs judgement or prose.",
        "The playbook carries on.",
    ]


@pytest.mark.parametrize(
    "repair",
    [bash("cat IN.txt > out.txt") + mark("s1"), bash("cp IN.txt in.txt") + mark("s1", "not_started")],
)
async def test_the_model_mends_a_failed_script_or_its_cause(driver, repair):
    driver.write({"IN.txt": "a"})
    end = await driver.run(repair, **playbook_setup(COPY, COUNT))
    assert (end.outcome, driver.read("out.txt"), driver.read("count.txt")) == ("success", "a", "once\n")
    assert len(driver.model.requests) == 1
    assert "No such file" in driver.model.heard()


async def test_a_repair_that_fails_does_not_complete_the_step(driver):
    turns = bash("exit 4") + DONE, call("terminate", status="failure", summary="No data.")
    end = await driver.run(*turns, **playbook_setup({"title": "Fail", "shell": "exit 3"}))
    assert (end.outcome, step_statuses(driver)) == ("failure", ["in_progress"])


async def test_a_run_whose_draft_is_discarded_is_no_success(driver):
    await driver.start(**playbook_setup(COUNT), mode="draft")
    await script_card(driver)
    driver.send(c.DiscardDraft())
    assert (await driver.finish()).outcome == "stopped"
    driver.send(c.Resume())
    assert (await driver.finish()).outcome == "failure"


async def test_only_the_models_calls_count_towards_the_limit_and_the_answer_reaches_it(driver):
    turns = save("note.md", "Fine.") + mark("s3"), Turn("I will.")
    await driver.start(*turns, **playbook_setup(COUNT, COUNT | {"title": "Again"}, PROSE), max_calls=1)
    while isinstance(request := await driver.next(e.Request), e.ApprovalRequested):
        driver.approve(request)
    assert driver.read("note.md") == "Fine."
    driver.decide(c.Answer, request, text="Be brief.")
    assert (await driver.finish()).outcome == "success"
    assert "Be brief." in driver.model.heard(1)


async def test_a_helper_is_not_told_how_to_run_the_playbook(driver):
    turns = call("delegate", helper="coder", step_id="s1"), save("note.md", "Fine.") + DONE
    assert (await driver.run(*turns, **playbook_setup(PROSE))).outcome == "success"
    assert ["saved playbook" in driver.model.heard(n) for n in (0, 1)] == [True, False]


@pytest.mark.parametrize("turn", [Turn("No data."), call("terminate", status="failure", summary="No data.")])
async def test_a_script_that_the_model_cannot_mend_ends_the_run_as_a_failure(driver, turn):
    end = await driver.run(turn, **playbook_setup({"title": "Fail", "shell": "exit 3"}, COUNT))
    assert (end.outcome, end.summary, driver.tree()) == ("failure", "No data.", {})


async def test_a_check_that_keeps_failing_goes_to_the_model_three_times(driver):
    end = await driver.run(**playbook_setup(COUNT | {"check": {"file": "absent"}}, COPY))
    assert (end.outcome, step_statuses(driver)) == ("failure", ["failed", "not_started"])
    assert (len(driver.model.requests), driver.read("count.txt")) == (3, "once\n")


async def test_a_script_is_run_again_when_the_model_has_removed_the_cause_of_a_failed_check(driver):
    driver.write({"in.txt": ""})
    end = await driver.run(bash("echo a > in.txt") + mark("s1", "not_started"), **playbook_setup(COPY, COUNT))
    assert (end.outcome, step_statuses(driver)) == ("success", ["verified", "completed"])
    assert (driver.read("out.txt"), len(driver.model.requests)) == ("a\n", 1)


async def test_with_no_model_a_failed_script_runs_again_once_its_input_is_mended(driver):
    step = {"title": "Copy", "shell": "cp in.txt out.txt"}
    end = await driver.run(**playbook_setup(COUNT, step), profile="default")
    assert end.outcome == "error"
    assert "No model is set up" in end.summary
    driver.write({"in.txt": "a"})
    driver.send(c.Resume())
    assert (await driver.finish(approve=True)).outcome == "success"
    assert (driver.read("out.txt"), driver.read("count.txt")) == ("a", "once\n")


@pytest.mark.parametrize("approved", [0, 1])
async def test_a_rejection_with_no_reason_ends_the_run_with_no_model(driver, approved):
    await driver.start(**playbook_setup(COUNT, COPY))
    driver.decide(c.Reject, await (script_card(driver) if approved else driver.card()))
    assert (await driver.finish()).outcome == "failure"
    assert (driver.tree(), driver.model.requests) == ({}, [])


async def test_a_rejection_with_a_reason_goes_to_the_model(driver):
    await driver.start(save("out.txt", "b") + mark("s1"), **playbook_setup(COPY, COUNT))
    driver.decide(c.Reject, await script_card(driver), reason="Write b instead.")
    assert (await driver.finish(approve=True)).outcome == "success"
    assert (driver.read("out.txt"), driver.read("count.txt")) == ("b", "once\n")
    assert "Write b instead." in driver.model.heard()


async def test_a_message_is_answered_and_no_script_is_skipped_or_repeated(driver):
    driver.write({"in.txt": "a"})
    await driver.start(Turn("It counts."), **playbook_setup(COUNT, COPY))
    card = await script_card(driver)
    driver.send(c.Say(text="What does it do?"))
    driver.approve(card)
    assert (await driver.finish(approve=True)).outcome == "success"
    assert (driver.read("count.txt"), driver.read("out.txt")) == ("once\n", "a")
    assert len(driver.model.requests) == 1
    assert "What does it do?" in driver.model.heard()


async def test_a_follow_up_is_an_ordinary_conversation(driver):
    await driver.run(**playbook_setup(COUNT))
    driver.model.script += [save("more.txt", "x"), Turn("Added.")]
    driver.send(c.Say(text="Add a file."))
    end = await driver.finish(approve=True)
    assert (end.summary, driver.read("count.txt"), driver.read("more.txt")) == ("Added.", "once\n", "x")


async def test_the_users_plan_wins(driver):
    scripts = [{"title": name, "shell": f"echo {name} >> order.txt"} for name in "abcd"]
    own = [bash("echo new >> order.txt") + mark("s5"), bash("echo renamed >> order.txt") + mark("s2")]
    await driver.start(*own, **playbook_setup(*scripts))
    await script_card(driver)
    specs = (
        StepSpec(id="s4", title="d"),
        StepSpec(title="new"),
        StepSpec(id="s2", title="B, by hand"),
        StepSpec(id="s3", title="c"),
    )
    driver.send(c.EditPlan(base_version=driver.task.state.plan.version, steps=specs))
    assert (await driver.finish(approve=True)).outcome == "success"
    assert driver.read("order.txt").split() == ["d", "new", "renamed", "c"]
    assert len(driver.model.requests) == 2


async def test_removing_the_step_that_the_model_is_thinking_about_gives_the_turn_back(driver):
    await driver.start(Turn("Hm", hold=(hold := threading.Event())), **playbook_setup(PROSE, COUNT))
    driver.approve(await driver.card())
    await until(lambda: driver.model.requests)
    driver.send(
        c.EditPlan(base_version=driver.task.state.plan.version, steps=(StepSpec(id="s2", title="Count"),))
    )
    end = await driver.finish(approve=True)
    hold.set()
    assert (end.outcome, driver.read("count.txt"), len(driver.model.requests)) == ("success", "once\n", 1)


async def test_a_run_is_reopened_at_every_card_and_repeats_nothing(driver):
    await driver.start(**playbook_setup(COUNT, COUNT | {"title": "Again"}))
    for _ in range(3):
        await driver.card()
        await driver.reopen()
        driver.send(c.Resume())
        driver.approve(await driver.card())
    assert (await driver.finish()).outcome == "success"
    assert (driver.read("count.txt"), driver.model.requests) == ("once\nonce\n", [])


@pytest.mark.parametrize(("boundary", "requests"), [("auto", 0), ("host", 1)])
async def test_a_stopped_script_runs_again_only_if_it_can_have_done_nothing(driver, boundary, requests):
    slow = {"title": "Slow", "shell": "echo once >> count.txt; echo begun; [ -e go ] || sleep 60"}
    await driver.start(mark("s1"), **playbook_setup(slow), boundary=boundary)
    driver.approve(await script_card(driver))
    await driver.next(e.OutputStreamed)
    driver.send(c.Stop())
    await driver.finish()
    driver.write({"go": ""})
    driver.send(c.Resume())
    assert (await driver.finish(approve=True)).outcome == "success"
    assert (driver.read("count.txt"), len(driver.model.requests)) == ("once\n", requests)


async def test_a_missing_package_and_the_network_each_ask_even_in_a_draft(driver):
    await driver.start(**playbook_setup(COUNT | {"network": True}, packages=["absent-package"]), mode="draft")
    install = await script_card(driver)
    assert install.arguments == {"packages": ["absent-package"]}
    driver.decide(c.Reject, install)
    assert [warning.kind for warning in (await driver.card()).warnings] == ["network"]


async def test_a_runs_summary_gives_what_its_scripts_found(driver):
    end = await driver.run(**playbook_setup({"title": "Add *up*", "shell": "touch a; echo Total: 12"}, COUNT))
    assert end.summary == "Ran the playbook “Job”, with no model.\n\nAdd \\*up\\*:\n\n    Total: 12"


async def test_a_check_does_not_pass_on_an_earlier_runs_file_that_a_parameter_names(driver):
    driver.write({"may.csv": "left over"})
    step = COUNT | {"check": {"command": f'test -s "${PREFIX}MONTH.csv"'}}
    setup = playbook_setup(step, parameters={"month": {"default": "may"}})
    await driver.run(**setup, profile="default")
    assert step_statuses(driver) == ["failed"]
