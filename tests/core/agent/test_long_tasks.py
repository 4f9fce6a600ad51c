import asyncio
import json
import re
import threading
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.agent.compaction import Compactor
from sayso.core.base.profile import Profile
from sayso.core.llm import tokens
from sayso.core.llm.apis.chat_completions import ChatCompletions
from sayso.core.llm.apis.responses import Responses
from sayso.core.llm.model import Call, Reply, TextMessage
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.context import ModelContext
from sayso.core.task.state import TaskState
from support import until
from support.driving import bash, mark, plan, save, view
from support.endpoint import Turn, _as_chat, _chat_faults, _faults, call, chunk

pytestmark = pytest.mark.slow

OVERFLOW = Turn("This model's maximum context length is 9000 tokens.", status=400)


@pytest.fixture
def server(model):
    """Answers a request for a summary outside the script, and refuses one of more than `most` bytes."""
    answer, own = model.answer, SimpleNamespace(most=None, summaries=[], refused=0, hold=None)

    def discerning(request, *more):
        if own.most and len(json.dumps(request, ensure_ascii=False).encode()) > own.most:
            own.refused += 1
            return OVERFLOW
        if "tools" in request:
            return answer(request, *more)
        own.summaries.append(request)
        return Turn(f"Notes number {len(own.summaries)}.", hold=own.hold)

    model.answer = discerning
    return own


def reading(driver, files, words="lorem ipsum dolor ", times=150):
    driver.write({f"{n}.txt": f"file {n}: {words * times} end of {n}" for n in range(files)})
    return [view(f"{n}.txt") for n in range(files)]


def chatter(turns):
    return [Turn(f"Thought {n}. " + "hmm " * 500) + view(f"absent-{n}") for n in range(turns)]


def text_of(request):
    return "\n".join(message["content"] or "" for message in request["messages"])


async def test_old_results_move_to_files_that_the_model_can_read(driver, server):
    await driver.run(*reading(driver, 16), context_tokens=16_000)
    last = text_of(driver.model.requests[-1])
    assert not server.summaries
    assert "lorem ipsum dolor " * 150 + " end of 15" in last
    assert "lorem ipsum dolor " * 150 + " end of 0" not in last

    await driver.reopen()
    driver.model.script = [view(re.search(r"View (.*) for the whole result", last)[1])]
    driver.send(c.Say(text="What was in the first?"))
    await driver.finish()
    assert "lorem ipsum dolor " * 150 + " end of 0" in driver.model.heard()


async def test_the_task_the_plan_and_every_correction_outlast_summaries(driver, server):
    task = "Find the plum.\n  找到李子，不要改动原件。"
    script = plan("Look", "Tell"), bash("rm -r old"), bash("echo a"), call("ask_human", inquire="Which?")
    await driver.start(*script, *chatter(40), text=task, context_tokens=10_000)
    driver.approve(await driver.card())
    driver.decide(c.Reject, await driver.card(), reason="Never delete old.")
    driver.decide(c.Edit, await driver.card(), arguments={"command": "echo better"})
    driver.approve(await driver.card())
    question = await driver.next(e.QuestionAsked)
    steps = [{"id": "s1", "title": "Look closely"}]
    driver.send(c.EditPlan(base_version=driver.task.state.plan.version, steps=steps))
    driver.send(c.Say(text="Amounts are in yuan."))
    driver.decide(c.Answer, question, text="The ripe one.")
    assert (await driver.finish()).outcome == "success"

    last = text_of(driver.model.requests[-1])
    assert len(server.summaries) > 2
    assert "Thought 0." not in last
    assert f"Notes number {len(server.summaries)}." in last
    assert f"Notes number {len(server.summaries) - 1}." in text_of(server.summaries[-1])
    for words in ("Never delete old.", "echo better", "The ripe one.", "in yuan.", 'removed "Tell"', task):
        assert last.count(words) == 1
    assert "s1 [not_started] Look closely" in last


async def test_between_compactions_a_request_only_grows_at_its_end(driver, server):
    await driver.run(*chatter(30), context_tokens=10_000)
    requests = [request["messages"] for request in driver.model.requests]
    changed = [later for earlier, later in pairwise(requests) if later[: len(earlier)] != earlier]
    assert 0 < len(changed) == len(driver.seen(e.ContextCompacted)) < 10
    assert max(len(json.dumps(request)) for request in driver.model.requests) < 10_000 * 4


async def test_a_compacted_history_is_the_same_after_a_restart(driver, server):
    await driver.start(*chatter(15), bash("echo a"), context_tokens=10_000)
    await driver.card()
    before = driver.model.requests[-1]["messages"]
    await driver.reopen()
    driver.send(c.Resume())
    await driver.finish(approve=True)
    assert server.summaries
    assert driver.model.requests[-1]["messages"][:2] == before[:2]


@pytest.mark.parametrize("words", ["lorem ipsum dolor ", "上海和北京的"])
async def test_an_overflow_teaches_the_size_of_an_unknown_context(driver, server, words):
    server.most = 45_000
    finished = await driver.run(*reading(driver, 60, words))
    assert finished.outcome == "success"
    assert not driver.model.script
    assert server.refused == 1


async def test_one_round_of_results_too_large_for_the_server_is_cut_down(driver, server):
    server.most = 30_000
    first, second, third = reading(driver, 3, times=1000)
    assert (await driver.run(first + second + third)).outcome == "success"
    assert all(f"file {n}: lorem" in driver.model.heard() for n in range(3))


async def test_a_call_too_large_for_the_context_is_summarised(driver, server):
    server.most = 30_000
    assert (await driver.run(save("big.txt", "words " * 20_000))).outcome == "success"
    assert "big.txt" in text_of(server.summaries[0])


async def test_a_task_that_cannot_fit_ends_with_the_cause(driver, server):
    server.most = 30_000
    finished = await driver.run(text="Translate: " + "words " * 20_000)
    assert finished.outcome == "error"
    assert "no longer fits" in finished.summary
    assert server.refused == 1


async def test_the_servers_own_count_brings_compaction_forward(driver, server):
    counted = {"choices": [], "usage": {"prompt_tokens": 15_000, "completion_tokens": 10}}
    made = [{"index": 0, "id": "x", "function": {"name": "nothing", "arguments": "{}"}}]
    heavy = Turn(events=[chunk("tool_calls", tool_calls=made), counted])
    await driver.run(*reading(driver, 5), heavy, context_tokens=16_000)
    assert driver.seen(e.ContextCompacted)


async def test_a_message_during_a_summary_is_not_lost(driver, server):
    server.hold = threading.Event()
    await driver.start(*chatter(15), context_tokens=10_000)
    await until(lambda: server.summaries)
    driver.send(c.Say(text="Mind the pears."))
    server.hold.set()
    await driver.finish()
    assert text_of(driver.model.requests[-1]).count("Mind the pears.") == 1


async def test_moving_results_to_files_spares_corrections_and_the_plan(driver, server):
    reason, answer = (f"{'So. ' * 200}{words}{' Yes.' * 200}" for words in ("Keep old.", "The ripe one."))
    titles = [f"Step number {n} of a long plan" for n in range(30)]
    script = plan("Look"), bash("rm -r old"), call("ask_human", inquire="Which?"), bash("echo a")
    await driver.start(*script, *reading(driver, 24), context_tokens=24_000)
    driver.decide(c.Edit, await driver.card(), arguments={"command": "create", "steps": titles})
    driver.approve(await driver.card())
    driver.decide(c.Reject, await driver.card(), reason=reason)
    driver.decide(c.Answer, await driver.next(e.QuestionAsked), text=answer)
    driver.decide(
        c.Edit, await driver.card(), arguments={"command": f"seq 3000 # {'x' * 200} mine {'x' * 200}"}
    )
    await driver.finish(approve=True)

    last = text_of(driver.model.requests[-1])
    assert driver.seen(e.ContextCompacted)
    assert not server.summaries
    assert all(words in last for words in (reason, answer, " mine ", "s15 [not_started] Step number 14"))
    assert "\n1500\n" not in last


async def test_among_many_rejections_the_calls_give_way_before_the_reasons(driver, server):
    reasons = [f"Rule {n}: never do that. " + "It matters. " * 12 for n in range(12)]
    calls = [bash(f"echo {n} {'long ' * 100}") for n in range(12)]
    await driver.start(*calls, *chatter(12), context_tokens=10_000)
    for reason in reasons:
        driver.decide(c.Reject, await driver.card(), reason=reason)
    await driver.finish()
    assert server.summaries
    assert all(reason.strip() in text_of(driver.model.requests[-1]) for reason in reasons)


@pytest.mark.parametrize("follow_up", [False, True])
async def test_long_instructions_give_way_to_a_server_that_cannot_hold_them(driver, server, follow_up):
    driver.write({"AGENTS.md": "Use yuan.\n" + "Be careful in all that you do.\n" * 700})
    if follow_up:
        await driver.run(view("."))
    server.most = 22_000
    if follow_up:
        driver.send(c.Say(text="Go on."))
    else:
        await driver.start()
    assert (await driver.finish()).outcome == "success"
    assert server.refused
    assert all(words in text_of(driver.model.requests[-1]) for words in ("Do the job.", "Use yuan."))


async def test_a_long_task_with_claude_keeps_its_thinking_and_its_cache(driver, server):
    turns = [Turn(reasoning=f"Now file {n}.") + turn for n, turn in enumerate(reading(driver, 30))]
    claude = Profile(base_url=driver.model.url, model="claude-sonnet-5-5", api="messages")
    assert (await driver.run(*turns, profile=claude, context_tokens=21_000)).outcome == "success"
    assert driver.seen(e.ContextCompacted)
    assert "Now file 29." in str(driver.model.requests[-1])
    used = [replied.reply.usage for replied in driver.seen(e.ModelReplied)]
    assert sum(usage.cached_tokens for usage in used) > 0.8 * sum(usage.input_tokens for usage in used)


async def test_a_refused_summary_does_not_end_the_task(driver, model):
    answer = model.answer
    model.answer = lambda request, *more: (
        answer(request, *more) if "tools" in request else Turn("Inappropriate content.", status=400)
    )
    assert (await driver.run(*chatter(15), context_tokens=10_000)).outcome == "success"
    assert "[agent] Thought 0." in driver.seen(e.ContextCompacted)[0].summary


async def test_marking_steps_in_turn_is_no_loop(driver):
    marks = [mark(f"s{n}", status) for n in (1, 2, 3) for status in ("in_progress", "completed")]
    assert (await driver.run(plan("A", "B", "C"), *marks)).outcome == "success"


_SIZES = st.sampled_from([0, 10, 900, 5000, 40_000])
_MOVES = st.one_of(
    st.tuples(st.just("turn"), _SIZES, st.lists(_SIZES, max_size=4), st.booleans()),
    st.tuples(st.sampled_from(["say", "tell"]), st.sampled_from([0, 10, 900])),
    st.tuples(st.just("compact"), st.sampled_from([1000, 3000, 20_000])),
)


@given(st.lists(_MOVES, max_size=25), st.sampled_from("a字"))
def test_every_compacted_history_is_one_that_a_provider_accepts(tmp_path_factory, moves, letter):
    context, folder, said = ModelContext(), tmp_path_factory.mktemp("task"), ["The task."]
    journal = SimpleNamespace(
        history=context, state=TaskState(), record=context.fold, announce=lambda _: None
    )

    adapters = [kind(Profile(), "http://127.0.0.1/v1") for kind in (ChatCompletions, Responses)]

    async def summarise(messages):
        return Reply(text="Notes. " * 3000)

    def say(n, size):
        said.append(f"<word {n}>")
        context.fold(e.UserSaid(text=said[-1] + letter * size))

    context.fold(e.UserSaid(text=said[0]))
    for n, move in enumerate([*moves, ("compact", 1000)]):
        match move:
            case "turn", size, results, interrupted:
                arguments = json.dumps({"a": letter * size})
                calls = [Call(id=f"{n}-{i}", tool="t", arguments=arguments) for i in range(len(results))]
                context.fold(e.ModelReplied(reply=Reply(text="Hm.", calls=calls)))
                if interrupted or not calls:
                    say(n, 0)
                for made, size in zip(calls, results, strict=True):
                    context.fold(e.CallFinished(call_id=made.id, tool="t", status="ok", output=letter * size))
            case "say", size:
                say(n, size)
            case "tell", size:
                context.fold(e.ModelTold(text=letter * size))
            case "compact", room:
                before = context.tokens
                if before > room and asyncio.run(Compactor(journal, folder, summarise).compact(room)):
                    assert context.tokens < before
                    assert context.tokens <= room + sum(tokens.of_text(kept.text) for kept in context.kept)
                history = [TextMessage("system", "Work."), *context.messages]
                chat, responses = (adapter.request(history, [], {}) for adapter in adapters)
                assert not [*_faults(chat), *_chat_faults(chat), *_faults(_as_chat(responses))]
                wire = chat["messages"]
                assert wire[1]["content"].startswith("The task.")
                assert wire[-1]["role"] != "assistant"
                assert [text_of({"messages": wire}).count(words) for words in said] == [1] * len(said)
