"""Replies that are no answer, and small models. The false claims are of kinds that SmolLM3-3B made."""

import json

import pytest

from sayso.core.agent.hollow import asks_for_changes, needs_tools
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support.driving import bash, save, view
from support.endpoint import Turn, call

RENAME = "Rename a.txt to b.txt."
FLAWED = [
    Turn(),
    Turn(reasoning="I should rename it."),
    Turn("<sayso>The workspace holds: a.txt</sayso>"),
    Turn('<tool_call>{"name": "file_saver", "arguments": {"file_path": </tool_call>'),
]


@pytest.fixture
def small(driver, model):
    model.takes.add("temperature")
    driver.profile = driver.profile.model_copy(update={"model": "smol-3b"})
    driver.write({"a.txt": "Hello"})
    return driver


def tools(request):
    return [tool["function"]["name"] for tool in request["tools"]]


@pytest.mark.parametrize("flawed", FLAWED)
async def test_a_reply_that_is_no_answer_is_asked_again_under_a_constraint(driver, model, flawed):
    model.takes.add("tool_choice")
    ending = await driver.run(flawed, save("b.txt", "x"))
    assert (ending.outcome, ending.summary, ending.caveats) == ("success", "Done.", ())
    assert [request.get("tool_choice") for request in model.requests] == [None, "required", None]


@pytest.mark.parametrize("flawed", FLAWED)
async def test_three_such_replies_halt_the_task(driver, model, flawed):
    model.takes.add("tool_choice")
    ending = await driver.run(flawed, flawed, flawed)
    assert (ending.outcome, len(model.requests)) == ("error", 3)
    assert "model" in ending.summary


async def test_a_rescued_call_gets_its_card(driver):
    written = json.dumps({"name": "file_saver", "arguments": {"file_path": "b.txt", "content": "x"}})
    await driver.start(Turn(f"<tool_call>{written}</tool_call>"), mode="ask")
    driver.decide(c.Reject, await driver.card())
    assert "no_change" in (await driver.finish()).caveats
    assert driver.tree() == {}


async def test_an_ending_says_that_nothing_changed_and_that_the_last_call_failed(driver):
    ending = await driver.run(view("missing.txt"), Turn("All done!"))
    assert ending.caveats == ("no_change", "last_call_failed")


async def test_a_list_sent_as_text_and_arguments_encoded_twice_are_taken(driver):
    twice = json.dumps(json.dumps({"file_path": "b.txt", "content": "[1]"}))
    await driver.run(Turn(calls=[("file_saver", twice)]), view("b.txt", view_range="[1, 1]"))
    assert driver.statuses() == ["ok", "ok"]
    assert driver.read("b.txt") == "[1]"


async def test_a_call_that_repeats_a_rejected_one_says_so(driver):
    await driver.start(bash("touch b"), bash("touch b"), mode="ask")
    driver.decide(c.Reject, first := await driver.card())
    assert not first.warnings
    driver.approve(again := await driver.card())
    assert [warning.kind for warning in again.warnings] == ["repeat"]
    assert (await driver.finish()).files == ("b",)


async def test_a_small_model_gets_flat_tools_and_sees_its_calls_as_it_wrote_them(small, model):
    ending = await small.run(call("move_file", path="a.txt", new_path="b.txt"), text=RENAME, mode="ask")
    assert (ending.outcome, small.read("b.txt")) == ("success", "Hello")
    assert [card.tool for card in small.seen(e.ApprovalRequested)] == ["str_replace_editor"]
    first, second = model.requests
    assert len(json.dumps([first["messages"], first["tools"]])) < 3500
    assert "<sayso>" not in json.dumps(second)
    assert second["messages"][-2]["tool_calls"][0]["function"]["name"] == "move_file"
    assert ["response_format" in request for request in model.requests] == [True, False]


async def test_a_small_model_reaches_another_tool_by_asking(small, model):
    await small.run(call("more_tools", name="bash"))
    assert "bash" not in tools(model.requests[0])
    assert "bash" in tools(model.requests[1])


async def test_a_small_model_is_shown_once_that_nothing_changed(small, model):
    claim = Turn("The file has been renamed.")
    ending = await small.run(call("read_file", path="a.txt"), claim, claim, text=RENAME)
    assert model.heard(2).startswith(f"No file has changed. b.txt does not exist. The user asked: {RENAME}")
    assert (ending.outcome, len(model.requests)) == ("failure", 3)
    assert "b.txt does not exist" in ending.summary


async def test_a_small_model_that_stops_after_one_of_a_kind_is_shown_the_rest(small, model):
    small.write({"a.log": "1", "b.log": "2"})
    ending = await small.run(call("delete_file", path="a.log"), text="Delete the older .log file.")
    assert model.heard(2).startswith("You have not handled b.log. ")
    assert "response_format" not in model.requests[2]
    assert ending.outcome == "success"


async def test_a_small_model_sees_the_start_of_named_files_but_of_no_secret(small, model):
    small.write({"long.csv": "n\n" + "1\n" * 500, ".env": "KEY=hush", "other.txt": "Unasked"})
    await small.run(text="Compare a.txt, long.csv and .env")
    assert "a.txt holds:\n```\nHello\n```" in model.heard(0)
    assert "long.csv is longer, and begins:\n```\nn\n1\n" in model.heard(0)
    assert "hush" not in model.heard(0)
    assert "Unasked" not in model.heard(0)


async def test_a_rename_is_not_taken_for_sorting(small, model):
    claim = Turn("The file has been sorted and saved as b.txt.")
    move = call("move_file", path="a.txt", new_path="b.txt")
    ending = await small.run(move, claim, claim, text="Sort a.txt, and save it as b.txt.")
    assert model.heard(2).startswith("You only renamed files")
    assert (ending.outcome, ending.summary[-24:]) == ("failure", "Files were only renamed.")


async def test_a_promise_to_read_is_no_answer(small, model):
    promise = Turn("It is in a.txt. I will read the file for you.")
    ending = await small.run(promise, call("read_file", path="a.txt"), text="How was I greeted?")
    assert model.heard(1).startswith("You have not read a.txt.")
    assert (ending.outcome, ending.summary) == ("success", "Done.")


async def test_a_wildcard_deletes_nothing_and_is_answered_with_the_names(small, model):
    small.write({"a.tmp": "1", "b.tmp": "2"})
    await small.run(call("delete_file", path="*.tmp"))
    assert model.heard(1).endswith("Make one call for each of: a.tmp, b.tmp")
    assert len(small.tree()) == 3


async def test_a_small_models_answer_to_a_question_is_not_doubted(small, model):
    ending = await small.run(
        call("read_file", path="a.txt"), Turn("It says hello."), text="What is in a.txt?"
    )
    assert (ending.outcome, len(model.requests)) == ("success", 2)


@pytest.mark.parametrize(
    ("request_", "changes", "looks"),
    [
        ("Could you merge a.csv and b.csv?", True, True),
        ("删除所有 .tmp 文件。", True, True),
        ("Which file did I rename?", False, True),
        ("Summarise https://example.com/add.html", False, True),
        ("Write me a limerick.", False, False),
        pytest.param("字" * 1_000_000, False, False, id="unbroken"),
    ],
)
def test_what_a_request_asks_for_is_guessed_from_its_words(request_, changes, looks):
    assert (asks_for_changes(request_), needs_tools(request_)) == (changes, looks)


async def test_requests_of_two_tasks_differ_only_after_the_prompt_and_tools(driver, model, tmp_path):
    await driver.run()
    (other := tmp_path / "other").mkdir()
    await driver.run(workspace=str(other))
    first, second = model.requests
    assert (first["tools"], first["messages"][0]) == (second["tools"], second["messages"][0])
    assert len(json.dumps(first, ensure_ascii=False, separators=(",", ":")).encode()) < 14_000
