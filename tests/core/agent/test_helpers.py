import pytest

from sayso.core.base.home import Home
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.tools.subagents.registry import Helper, HelperHeader, HelperRegistry
from support import write
from support.driving import bash, mark, plan, save, view
from support.endpoint import Endpoint, Turn, call

STEP = {"title": "Write the list", "check": {"file": "list.txt"}}
DONE = call("terminate", status="success", summary="I wrote it.")


def delegate(helper="scribe", step_id="s1"):
    return call("delegate", helper=helper, step_id=step_id, brief="Fruit only.")


@pytest.fixture
def second(driver):
    """The model of the helper `scribe`."""
    with Endpoint() as endpoint:
        driver.settings(f'[llm.small]\nmodel = "small"\nbase_url = "{endpoint.url}"')
        head = "description: writes\ntools: file_saver, str_*\nmodel: small\nmax_calls: 4"
        write(Home.locate().helpers, {"scribe.md": f"---\n{head}\n---\nWrite neatly."})
        yield endpoint


async def hand_over(driver, *script, step=STEP, **setup):
    await driver.start(Turn("A private thought.") + plan(step), *script, text="List the fruit.", **setup)
    driver.approve(await driver.card())


def status(driver):
    return driver.task.state.plan.steps[0].status


async def test_a_helper_starts_afresh_with_its_own_model_instructions_and_tools(driver, second):
    second.script = [save("list.txt", "plum"), DONE]
    await hand_over(driver, delegate())
    card = await driver.card()
    assert (card.helper, card.step_id) == ("scribe", "s1")
    driver.approve(card)
    assert (await driver.finish()).outcome == "success"

    first = second.requests[0]
    tools = [tool["function"]["name"] for tool in first["tools"]]
    assert tools == ["str_replace_editor", "file_saver", "terminate"]
    assert all(words in second.heard(0) for words in ("Write neatly.", "List the fruit.", "Fruit only."))
    assert "private thought" not in str(first)
    assert "s1 is verified" in driver.model.heard()
    assert "I wrote it." in driver.model.heard()
    assert "plum" not in str(driver.model.requests[-1])


async def test_the_check_and_not_the_helpers_word_decides(driver, second):
    second.script = [DONE] * 9
    await hand_over(driver, delegate(), call("terminate", status="failure"))
    await driver.finish()
    assert status(driver) == "failed"
    assert len(second.requests) == 3
    assert "list.txt" in second.heard()
    assert "failed" in driver.model.heard()


async def test_a_modest_helper_is_verified_all_the_same(driver, second):
    second.script = [save("list.txt", "plum"), call("terminate", status="failure")]
    await hand_over(driver, delegate())
    await driver.finish(approve=True)
    assert status(driver) == "verified"


@pytest.mark.parametrize("forbidden", [bash("touch x"), delegate(), mark("s1")])
async def test_a_helper_cannot_use_a_tool_that_it_was_not_given(driver, second, forbidden):
    second.script = [forbidden]
    await hand_over(driver, delegate(), step="Write")
    await driver.finish()
    assert "is not one of your tools" in second.heard(1)


async def test_a_helper_has_no_more_rights_than_the_task(driver, second):
    settings = Home.locate().settings
    driver.settings(settings.read_text() + '\n[rules]\nprotect = ["list.txt"]')
    second.script = [save("list.txt", "plum")]
    await hand_over(driver, delegate(), step="Write")
    await driver.finish()
    assert driver.tree() == {}


async def test_a_helper_ends_with_its_budget(driver, second):
    second.script = [view(f"absent-{n}") for n in range(20)]
    await hand_over(driver, delegate(), step="Write")
    await driver.finish()
    assert "budget of calls is used up" in second.heard()
    assert len(second.requests) == 6
    assert "ran out of calls" in driver.model.heard()
    assert status(driver) == "blocked"


async def test_two_helpers_work_one_after_the_other(driver, second):
    second.script = [save("a", "a"), DONE, save("b", "b"), DONE]
    await driver.run(plan("A", "B"), delegate(), delegate(step_id="s2"))
    order = [type(event) for event in driver.seen(e.HelperStarted | e.HelperFinished)]
    assert order == [e.HelperStarted, e.HelperFinished] * 2
    assert [step.status for step in driver.task.state.plan.steps] == ["completed"] * 2


async def test_the_main_agent_hears_what_the_user_told_the_helper(driver, second):
    second.script = [save("list.txt", "plum")]
    await hand_over(driver, delegate() + bash("echo later"), step="Write")
    card = await driver.card()
    driver.send(c.Say(text="Pears too."))
    driver.decide(c.Reject, card, reason="No plums.")
    await driver.finish()
    for heard in (second.heard(), driver.model.heard()):
        assert "Pears too." in heard
        assert "No plums." in heard
    assert driver.statuses()[-1] == "cancelled"


async def test_a_helpers_card_survives_a_restart(driver, second):
    second.script = [save("list.txt", "plum"), DONE]
    await hand_over(driver, delegate())
    await driver.card()
    await driver.reopen()
    driver.send(c.Resume())
    assert (await driver.finish(approve=True)).outcome == "success"
    assert status(driver) == "verified"
    assert len(second.requests) == 2


async def test_stop_stops_the_helper_and_those_behind_it(driver, second):
    second.script = [save("list.txt", "plum")]
    await hand_over(driver, delegate() + view("."), step="Write")
    await driver.card()
    driver.send(c.Stop())
    assert (await driver.finish()).outcome == "stopped"
    assert driver.statuses()[1:] == ["cancelled"] * 3
    driver.send(c.Resume())
    await driver.finish()
    assert len(second.requests) == 1


async def test_removing_the_step_ends_its_helper(driver, second):
    second.script = [save("list.txt", "plum")]
    await hand_over(driver, delegate())
    await driver.card()
    driver.send(c.EditPlan(base_version=driver.task.state.plan.version, steps=["Rest"]))
    await driver.finish()
    assert "removed the helper's step" in driver.model.heard()
    assert len(second.requests) == 1


async def test_removing_the_step_withdraws_its_helpers_question(driver, second):
    write(Home.locate().helpers, {"scribe.md": "---\ndescription: asks\ntools: ask_human\nmodel: small\n---"})
    second.script = [call("ask_human", inquire="Which fruit?")]
    await hand_over(driver, delegate(), step="Write")
    await driver.next(e.QuestionAsked)
    driver.send(c.EditPlan(base_version=driver.task.state.plan.version, steps=["Count the pears"]))
    assert (await driver.finish()).outcome == "success"
    assert "s2 [not_started] Count the pears" in driver.model.heard()


async def test_a_check_that_proves_nothing_leaves_the_helpers_step_completed(driver, second):
    driver.write({"list.txt": "plum"})
    second.script = [DONE]
    await hand_over(
        driver, delegate(), step={"title": "Look", "check": {"file": "list.txt", "existing": True}}
    )
    await driver.finish()
    assert status(driver) == "completed"
    assert "s1 is completed" in driver.model.heard()


async def test_delegating_in_vain_again_and_again_becomes_a_question(driver, second):
    second.script = [view(f"absent-{n}") + call("terminate", status="failure") for n in range(9)]
    await hand_over(driver, *[delegate()] * 9, step="Write")
    assert "get nowhere" in (await driver.next(e.QuestionAsked)).question
    assert len(driver.seen(e.HelperFinished)) == 5


async def test_the_key_in_the_environment_is_not_for_a_helpers_server(driver, second, monkeypatch):
    monkeypatch.setenv("SAYSO_API_KEY", "sk-main")
    driver.services.models.keys.set(second.url, "sk-small")
    await hand_over(driver, delegate(), step="Write")
    await driver.finish()
    keys = [endpoint.headers[-1]["Authorization"] for endpoint in (driver.model, second)]
    assert keys == ["Bearer sk-main", "Bearer sk-small"]


async def test_a_helper_whose_model_fails_hands_back(driver, second):
    second.script = [Turn("Incorrect API key", status=401)]
    await hand_over(driver, delegate(), step="Write")
    await driver.finish()
    assert "could not go on" in driver.model.heard()
    assert status(driver) == "blocked"


@pytest.mark.parametrize(
    ("wrong", "told"), [(delegate("nobody"), "data-analyst"), (delegate("Coder", "s9"), "s1 [not_started]")]
)
async def test_a_wrong_helper_or_step_is_explained(driver, wrong, told):
    await hand_over(driver, wrong, step="Write")
    await driver.finish()
    assert told in driver.model.heard()


async def test_a_broken_helper_is_named_and_the_others_work(driver):
    write(Home.locate().helpers, {"coder.md": "---\nmax_calls: many\n---"})
    await hand_over(driver, delegate("reviewer"), Turn("It is sound."), step="Review")
    await driver.finish()
    assert "coder.md" in driver.seen(e.UserTold)[0].text
    assert "coder:" not in str(driver.model.requests[0]["tools"])
    assert "It is sound." in driver.model.heard()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_helper_is_read_as_people_save_it(tmp_path, encoding):
    body = "把文件翻译成中文，保持原有的格式和术语。" * 3
    text = f"\n---\nDescription: 翻译文件\ntools:\n  - bash\nmax-calls: 7\ncolor: red\n---\n{body}\n"
    (tmp_path / "My Translator.MD").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    helper = HelperRegistry(tmp_path).read()[0]["my-translator"]
    assert (helper.head, helper.instructions) == (
        HelperHeader(description="翻译文件", tools="bash", max_calls=7),
        body,
    )


def test_changing_a_shipped_helper_can_be_taken_back(tmp_path):
    registry = HelperRegistry(tmp_path / "helpers")
    original = registry.read()[0]["coder"]
    changed = Helper(
        "coder", HelperHeader(description='a: "b"\n---', tools="*", model="small"), "Go.", True, True
    )
    registry.save(changed)
    assert registry.read()[0]["coder"] == changed
    registry.remove("coder")
    assert registry.read()[0]["coder"] == original
