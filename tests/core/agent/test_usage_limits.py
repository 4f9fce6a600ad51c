import asyncio

import pytest

from sayso.core.base.profile import Profile
from sayso.core.llm import prices
from sayso.core.llm.model import Usage
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support.driving import bash, python, save, view
from support.endpoint import Turn, chunk

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("round_of", "calls"),
    [
        ([view("absent")], 5),
        ([view("a"), view("absent")], 5),
        ([view("a"), view("b"), view("absent")], 6),
        ([view("a") + view("b") + view(".") + view("absent")], 8),
        ([python("import time; raise SystemExit(str(time.time()))")], 5),
        ([bash("echo 1 > a"), bash("echo 2 > a")], 5),
        ([bash("cat a", purpose=f"Try {n}") for n in range(9)], 5),
        ([Turn(calls=[("bash", "{broken")])], 5),
    ],
)
async def test_calls_that_get_nowhere_become_a_question(driver, round_of, calls):
    driver.write({"a": "a", "b": "b"})
    await driver.start(*round_of * 9)
    while isinstance(request := await driver.next(e.Request), e.ApprovalRequested):
        driver.approve(request)
    assert "get nowhere" in request.question
    assert len(driver.statuses()) == calls


async def test_the_answer_reaches_the_model_and_cancels_the_rest_of_the_loop(driver):
    await driver.start(Turn(calls=view("absent").calls * 8))
    await driver.next(e.QuestionAsked)
    await driver.reopen()
    driver.send(c.Resume())
    driver.decide(c.Answer, await driver.next(e.QuestionAsked), text="It is called present.")
    await driver.finish()
    assert driver.statuses() == ["error"] * 5 + ["cancelled"] * 3
    assert "It is called present." in driver.model.heard()


async def test_words_in_the_answer_hold_back_the_calls_that_wait(driver):
    await driver.start(view(".") + save("a", "a"), max_calls=1)
    driver.decide(c.Answer, await driver.next(e.QuestionAsked), text="Write nothing.")
    await driver.finish()
    assert driver.statuses() == ["ok", "cancelled"]
    assert "Write nothing." in driver.model.heard()


async def test_a_pause_during_the_question_holds_after_the_answer(driver):
    await driver.start(view(".") + view("./"), max_calls=1)
    question = await driver.next(e.QuestionAsked)
    driver.send(c.Pause())
    driver.decide(c.Answer, question, text="")
    await driver.next(e.RequestSettled)
    await asyncio.sleep(0.2)
    assert len(driver.task.state.agent.open_calls) == 1
    driver.send(c.Resume())
    await driver.next(e.CallFinished)


@pytest.mark.parametrize(("name", "unpriced"), [("scripted", False), ("gpt-4o", False), ("gpt-9-x", True)])
async def test_a_cost_that_is_missing_is_noted(driver, name, unpriced):
    await driver.run(profile=driver.profile.model_copy(update={"model": name}))
    assert driver.task.state.unpriced == unpriced


@pytest.mark.parametrize("command", ["echo x >> log", "n=$((n + 1)); echo $n"])
async def test_one_command_that_keeps_making_progress_is_left_alone(driver, command):
    assert (await driver.run(*[bash(command)] * 7)).outcome == "success"


async def test_the_spending_limit_asks_before_each_further_sum(driver):
    driver.settings("[limits]\nspend_usd = 0.25")
    profile = driver.profile.model_copy(update={"input_price": 900, "output_price": 1000})
    await driver.start(*(view(f"absent-{n}") for n in range(6)), profile=profile)
    for requests, cost in ((3, "$0.30"), (6, "$0.60")):
        question = await driver.next(e.QuestionAsked)
        assert cost in question.question
        assert len(driver.model.requests) == len(driver.statuses()) == requests
        driver.decide(c.Answer, question, text="")
    await driver.finish()
    assert driver.task.state.cost == pytest.approx(0.7)


@pytest.mark.parametrize(("own", "cost"), [({}, 1.56), ({"input_price": 4, "output_price": 20}, 3.12)])
async def test_reading_and_writing_the_cache_have_their_own_prices(own, cost):
    profile = Profile(base_url="https://api.anthropic.com/v1", model="claude-sonnet-5-5", **own)
    counts = {"input_tokens": 800_000, "cached_tokens": 600_000, "cache_write_tokens": 200_000}
    assert (await prices.priced(profile, Usage(**counts, output_tokens=100_000))).cost == pytest.approx(cost)


async def test_a_server_that_counts_nothing_is_priced_by_an_estimate(driver):
    profile = driver.profile.model_copy(update={"model": "gpt-4o"})
    await driver.run(Turn(events=[chunk("stop", content="Hello.")]), profile=profile)
    assert 0.001 < driver.task.state.cost < 0.02
    assert driver.task.state.agent.model.context_tokens == 128_000


@pytest.mark.parametrize(
    ("url", "model", "cost"),
    [
        ("https://api.openai.com/v1", "gpt-4o", 2.875),
        ("https://gateway.invalid/v1", "openai/gpt-4o", 2.875),
        ("http://localhost:11434/v1", "deepseek-chat", None),
        ("http://localhost:11434/v1", "gpt-oss:20b", None),
        ("https://gateway.invalid/v1", "home-made", None),
    ],
)
async def test_prices_come_from_the_table_and_count_the_cache(url, model, cost):
    usage = Usage(input_tokens=1_000_000, cached_tokens=500_000, output_tokens=100_000)
    assert (await prices.priced(Profile(base_url=url, model=model), usage)).cost == cost
