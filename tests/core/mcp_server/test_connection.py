"""Another agent's calls, through the real loop, gate and sandbox. No model is set up."""

import asyncio
import json

import pytest

from sayso.core.cli.main import parse
from sayso.core.cli.subcommands import run_subcommand
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support import until
from support.driving import bash, kinds, python, save, view
from support.endpoint import call

LOOK = view(".")


def local_only(folder):
    return f"[privacy]\nlocal_only = [{json.dumps(str(folder))}]"


async def test_a_call_is_rehearsed_and_lands_only_once_it_is_approved(agent, driver):
    result, card = await agent.asks(python("open('表.txt', 'w').write('x'); print('写好了')"))
    driver.decide(c.Rehearse, card)
    card = await driver.card()
    assert (kinds(card), driver.tree(), result.done()) == ({"表.txt": "add"}, {}, False)
    driver.approve(card)
    assert ((await result).ok, "写好了" in (await result).text, driver.read("表.txt")) == (True, True, "x")
    assert driver.task.record.title == "Calls from Other Agent"


async def test_the_client_learns_of_an_edit_and_of_the_reason_for_a_rejection(agent, driver):
    result, card = await agent.asks(bash("touch a"))
    driver.decide(c.Edit, card, arguments={"command": "touch b"})
    driver.decide(c.Reject, await driver.card(), reason="不要这样")
    result = await result
    assert (result.ok, driver.tree()) == (False, {})
    assert "touch b" in result.text
    assert "不要这样" in result.text


async def test_the_first_result_holds_nothing_but_its_own_output(agent):
    assert (await agent.send(LOOK)).text == "[An empty folder.]"


async def test_calls_made_together_run_once_each_and_in_order_whatever_the_user_types(agent, driver):
    driver.write({f"{n}.txt": f"file {n}" for n in range(25)})
    results = [agent.send(view(f"{n}.txt")) for n in range(25)]
    await until(lambda: driver.task and driver.task.state.started)
    while not results[-1].done() and driver.task.state.agent.steering_count < 200:
        driver.send(c.Say(text="Mind the dates"))
        for _ in range(
            driver.task.state.agent.steering_count % 12
        ):  # each lands at another point of the loop's turn
            await asyncio.sleep(0)
        await asyncio.sleep(0.001 * (driver.task.state.agent.steering_count % 3))
    texts = [result.text for result in await asyncio.gather(*results)]
    assert all(f"file {n}" in text for n, text in enumerate(texts))
    log = await driver.services.log.events(driver.task.record.task_id, ["call_started"])
    assert [started.arguments["path"] for started in log] == [f"{n}.txt" for n in range(25)]


async def test_a_rejection_leaves_the_next_call_its_own_card(agent, driver):
    first, card = await agent.asks(save("a", "1"))
    second = agent.send(save("b", "2"))
    driver.decide(c.Reject, card)
    driver.approve(await driver.card())
    assert ((await first).ok, (await second).ok, list(driver.tree())) == (False, True, ["b"])


async def test_a_message_and_an_undo_reach_the_client_once_with_its_next_result(agent, driver):
    await agent.does(save("a.txt", "x"))
    driver.send(c.Say(text="用中文写"))
    driver.send(c.Undo())
    await driver.next(e.UndoFinished)
    told = (await agent.send(LOOK)).text
    assert "<sayso>The user says: 用中文写</sayso>" in told
    assert "undo or redo, which deleted a.txt" in told
    assert "<sayso>" not in (await agent.send(LOOK)).text


async def test_the_client_is_told_what_is_only_in_a_draft_and_when_it_is_applied(agent, driver):
    await agent.send(LOOK)
    driver.send(c.SetMode(mode="draft"))
    for name in "ab":
        assert "only in a draft" in (await agent.send(save(name, "x"))).text
    assert driver.tree() == {}
    driver.send(c.Review())
    driver.approve(await driver.card())
    await driver.next(e.ChangesApplied)
    assert "applied the draft, which added a, added b" in (await agent.send(LOOK)).text


async def test_a_call_that_the_client_gives_up_on_loses_its_card_and_never_runs(agent, driver):
    result, card = await agent.asks(bash("touch a"))
    queued = agent.send(bash("touch b"))
    await until(lambda: agent.reports.count("Waiting for you in Sayso's window") >= 2)
    await agent.gives_up(queued)
    await agent.gives_up(result)
    driver.approve(card)
    await driver.next(e.CommandRefused)
    told = (await agent.send(LOOK)).text
    assert "Not run: the client stopped waiting for it" in told
    assert (driver.tree(), driver.task.state.requests) == ({}, {})
    assert "Other Agent no longer waits" in driver.seen(e.UserTold)[-1].text


async def test_a_call_given_up_during_its_rehearsal_is_left_with_no_card(agent, driver):
    result, card = await agent.asks(bash("touch a"))
    driver.decide(c.Rehearse, card)
    await until(lambda: any(progress.started for progress in driver.task.state.progress.values()))
    await agent.gives_up(result)
    assert "Not run: the client stopped waiting for it" in (await agent.send(LOOK)).text
    assert (driver.tree(), driver.task.state.requests) == ({}, {})


@pytest.fixture
def on_the_host(driver):
    driver.settings(f"[folders.'{driver.folder}']\nboundary = 'host'")


@pytest.mark.usefixtures("on_the_host")
async def test_an_approved_call_runs_to_its_end_and_a_client_that_gave_up_hears_so(agent, driver):
    result, card = await agent.asks(bash("touch begun; until [ -e go ]; do sleep 0.02; done; echo sent"))
    driver.approve(card)
    await until((driver.folder / "begun").exists)
    await agent.gives_up(result)
    driver.write({"go": ""})
    assert "timed out or was cancelled, ended like this:\n<untrusted>\nsent" in (await agent.send(LOOK)).text


async def test_a_pause_holds_calls_and_one_given_up_meanwhile_does_not_run_by_its_rule(agent, driver):
    driver.settings('[rules]\nallow_commands = ["touch"]')
    await agent.send(LOOK)
    driver.send(c.Pause())
    dropped, kept = agent.send(bash("touch a")), agent.send(bash("touch b"))
    await until(lambda: "Paused in Sayso's window" in agent.reports)
    await agent.gives_up(dropped)
    assert driver.tree() == {}
    driver.send(c.Resume())
    assert ((await kept).ok, list(driver.tree())) == (True, ["b"])


async def test_stop_answers_every_call_and_refuses_more_until_resume(agent, driver):
    waiting, _ = await agent.asks(bash("touch a"))
    queued = agent.send(bash("touch b"))
    driver.send(c.Stop())
    for result in (await waiting, await queued, await agent.send(LOOK)):
        assert (result.ok, "the user stopped the task" in result.text) == (False, True)
    await driver.task.idle()
    assert driver.task.in_use
    driver.send(c.Resume())
    await until(lambda: not driver.task.state.finished)
    assert ((await agent.does(bash("touch c"))).ok, list(driver.tree())) == (True, ["c"])


async def test_a_call_that_a_fault_cut_short_is_not_run_on_resume(agent, driver):
    driver.settings('[rules]\nallow_commands = ["touch"]')
    await agent.send(LOOK)
    away = driver.folder.rename(driver.folder.with_name("away"))
    assert "does not exist" in (await agent.send(bash("touch a"))).text
    away.rename(driver.folder)
    await driver.task.idle()
    driver.send(c.Resume())
    await until(lambda: not driver.task.state.finished)
    assert ((await agent.send(LOOK)).ok, driver.tree()) == (True, {})


async def test_closing_rejects_what_waits_what_is_queued_and_what_comes_later(agent, driver):
    waiting, _ = await agent.asks(bash("touch a"))
    queued = agent.send(save("b", "x"))
    await until(lambda: len(agent.reports) >= 2)
    await agent.connection.close()
    for result in (await waiting, await queued, await agent.send(LOOK)):
        assert not result.ok
        assert "rejected" in result.text.lower()
        assert "closed Sayso's window" in result.text
    await driver.finish()
    assert (driver.statuses(), driver.tree()) == (["rejected"], {})


async def test_closing_stops_a_running_command(agent, driver):
    result, card = await agent.asks(bash("touch a; echo begun; sleep 600"))
    driver.approve(card)
    await driver.next(e.OutputStreamed)
    await agent.connection.close()
    assert ("The user stopped it" in (await result).text, driver.tree()) == (True, {})


@pytest.mark.parametrize("command", [c.Pause(), c.Stop(), c.Review()])
async def test_closing_keeps_a_draft_whatever_the_task_is_doing(agent, driver, command):
    await agent.send(LOOK)
    driver.send(c.SetMode(mode="draft"))
    await agent.send(save("a", "x"))
    driver.send(command)
    await agent.connection.close()
    await driver.reopen()
    assert (driver.task.state.status, driver.tree()) == ("drafted", {})


async def test_after_a_crash_the_card_is_withdrawn_and_the_task_cannot_be_resumed(agent, driver, capsys):
    await agent.does(save("kept", "x"))
    result, card = await agent.asks(bash("touch a"))
    await driver.reopen()
    await agent.gives_up(result)
    await driver.task.settle()
    await driver.next(e.TaskFinished)
    for command in (c.Approve(request_id=card.request_id), c.Resume(), c.Say(text="Go on")):
        driver.send(command)
        refusal = await driver.next(e.CommandRefused)
    assert "without that connection" in refusal.reason
    assert (driver.task.state.agent.open_calls, list(driver.tree())) == ({}, ["kept"])
    driver.send(c.Undo())
    await driver.next(e.UndoFinished)
    assert driver.tree() == {}
    assert await run_subcommand(parse(["resume", driver.task.record.task_id])) == 2
    assert "without that connection" in capsys.readouterr().err


@pytest.mark.parametrize("tool", ["terminate", "ask_human", "web_search", "check", ""])
async def test_a_tool_that_is_not_offered_is_refused_without_a_task(agent, driver, tool):
    result = await agent.send(call(tool))
    assert (result.ok, "There is no tool" in result.text, driver.task) == (False, True, None)


async def test_a_client_has_no_call_limit_and_may_repeat_itself(agent, driver):
    results = await asyncio.gather(*(agent.send(LOOK) for _ in range(105)))
    assert {result.text for result in results} == {"[An empty folder.]"}


async def test_protected_paths_and_secrets_hold(agent, driver):
    driver.settings('[rules]\nprotect = ["ledger/**"]')
    driver.write({".env": "KEY=hidden", "ledger/a": "1"})
    refused = await agent.send(save("ledger/a", "2"))
    assert (refused.ok, driver.read("ledger/a")) == (False, "1")
    result, card = await agent.asks(view(".env"))
    driver.decide(c.Reject, card)
    assert (card.warnings[0].kind, "hidden" in (await result).text) == ("secret", False)


async def test_a_folder_marked_local_only_before_the_first_call_gets_no_task(agent, driver):
    driver.settings(local_only(driver.folder / "patients"))
    assert ("local-only" in (await agent.send(LOOK)).text, driver.task) == (True, None)


async def test_a_folder_marked_local_only_while_a_card_waits_keeps_even_that_result(agent, driver):
    driver.write({"names": "张三"})
    result, card = await agent.asks(bash("cat names"))
    driver.settings(local_only(driver.folder))
    driver.approve(card)
    for refused in (await result, await agent.send(view("names"))):
        assert (refused.ok, "local-only" in refused.text, "张三" in refused.text) == (False, True, False)


async def test_a_local_only_file_outside_the_folder_never_reaches_the_client(agent, driver, tmp_path):
    (private := tmp_path / "private").mkdir()
    (private / "names").write_text("Zhang San")
    driver.settings(local_only(private))
    result = agent.send(view(private / "names"))
    await until(lambda: result.done() or (driver.task and driver.task.state.requests))
    for card in list(driver.task.state.requests.values()):
        driver.approve(card)
    assert ((await result).ok, "Zhang San" in (await result).text) == (False, False)


@pytest.mark.parametrize(
    ("name", "shown"),
    [("", "An MCP client"), ("a\nb\u202e", "a b⟨U+202E⟩"), ("长" * 500, "长" * 17 + "…")],
)
async def test_any_name_makes_a_title_of_one_short_line(agent, driver, name, shown):
    agent.name = name
    await agent.send(LOOK)
    assert driver.task.record.title == f"Calls from {shown}"
