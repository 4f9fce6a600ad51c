import threading

import pytest

from sayso.core.task import commands as c
from sayso.core.task import events as e
from support import until
from support.driving import bash, plan, save
from support.endpoint import Turn, call
from support.sites import Reply, WebSite


def done(summary="Done."):
    return call("terminate", status="success", summary=summary)


def delegate(step_id, **more):
    return call("delegate", helper="coder", step_id=step_id, **more)


@pytest.fixture
def scripts(model, monkeypatch):
    """A script for each helper, by some words of its brief."""
    by_brief, answer, lock = {}, model.answer, threading.Lock()

    def routed(request, headers):
        with lock:
            brief = str(request["messages"][1])
            if script := next((turns for words, turns in by_brief.items() if words in brief), None):
                model.script.insert(0, script.pop(0))
            return answer(request, headers)

    monkeypatch.setattr(model, "answer", routed)
    return by_brief


async def start_two(driver, **setup):
    await driver.start(plan("A", "B"), delegate("s1") + delegate("s2"), **setup)
    driver.approve(await driver.card())


async def two_cards(driver):
    return sorted([await driver.card(), await driver.card()], key=lambda card: card.step_id)


async def test_cards_queue_survive_a_restart_and_are_settled_in_any_order(driver, scripts):
    scripts |= {
        "Do only s1": [save("a", "a"), done("Made a.")],
        "Do only s2": [save("b", "b"), done("Made b.")],
    }
    await start_two(driver)
    await two_cards(driver)
    await driver.reopen()
    driver.send(c.Resume())
    first, second = await two_cards(driver)
    driver.approve(second)
    await driver.next(e.HelperFinished)
    driver.approve(first)
    await driver.finish()
    assert (driver.read("a"), driver.read("b")) == ("a", "b")
    assert all(report in driver.model.heard() for report in ("Made a.", "Made b."))
    assert [step.status for step in driver.task.state.plan.steps] == ["completed"] * 2


async def test_one_helper_is_steered_and_the_other_stopped(driver, scripts):
    scripts |= {"Do only s1": [save("a", "a"), done()], "Do only s2": [save("b", "b")]}
    await start_two(driver)
    first, second = await two_cards(driver)
    driver.send(c.Say(text="Be brief.", helper=first.agent))
    assert not driver.task.state.helpers[second.agent].superseded
    driver.send(c.StopHelper(helper=second.agent))
    await driver.next(e.HelperFinished)
    driver.approve(first)
    await driver.finish()
    assert list(driver.tree()) == ["a"]
    assert "Be brief." in driver.model.heard(-2)
    assert all(words in driver.model.heard() for words in ("The user stopped this helper", "Be brief."))
    driver.send(c.StopHelper(helper=second.agent))
    assert (await driver.next(e.CommandRefused)).reason == "That helper has finished."


async def test_stopping_a_helper_ends_its_command(driver, scripts):
    scripts |= {"Do only s1": [bash("sleep 600")], "Do only s2": [done()]}
    await start_two(driver)
    driver.approve(card := await driver.card())
    await until(lambda: driver.task.state.progress_of(card.call_id).started)
    driver.send(c.StopHelper(helper=card.agent))
    assert (await driver.finish()).outcome == "success"


async def test_the_later_of_two_writes_to_one_file_is_asked_again(driver, scripts):
    scripts |= {"Do only s1": [save("x", "one"), done()], "Do only s2": [save("x", "two"), done()]}
    await start_two(driver)
    first, second = await two_cards(driver)
    driver.approve(first)
    await driver.next(e.ChangesApplied)
    driver.approve(second)
    assert "conflict" in [warning.kind for warning in (await driver.card()).warnings]
    assert driver.read("x") == "one"


async def test_approving_a_site_for_one_helper_settles_the_others_card(driver, scripts):
    with WebSite({"/": "<p>Open until six.</p>"}) as site:
        for step in ("s1", "s2"):
            scripts[f"Do only {step}"] = [call("read_pages", urls=[site.url]), done()]
        both = [call("delegate", helper="researcher", step_id=step) for step in ("s1", "s2")]
        await driver.start(plan("A", "B"), both[0] + both[1])
        driver.approve(await driver.card())
        driver.approve((await two_cards(driver))[0])
        await driver.finish()
        assert len(site.requests) == 2


@pytest.mark.slow
async def test_each_helper_has_its_own_page_and_the_agents_cookies(driver, scripts):
    def page(request):
        return f"<p>{request.path} for {request.headers.get('Cookie')}</p>"

    pages = {"/": Reply("Welcome", headers={"Set-Cookie": "who=ann"}), "/s1": page, "/s2": page}
    with WebSite(pages) as site:
        hold, extract = threading.Event(), call("browser_use", action="extract_content")
        for step in ("s1", "s2"):
            visit = call("browser_use", action="go_to_url", url=f"{site.url}/{step}")
            scripts[f"Do only {step}"] = [visit, Turn(hold=hold) + extract, done()]
        both = [call("delegate", helper="researcher", step_id=step) for step in ("s1", "s2")]
        await driver.start(
            plan("A", "B"), call("browser_use", action="go_to_url", url=site.url), both[0] + both[1]
        )
        for _ in range(2):
            driver.approve(await driver.card())
        await until(lambda: sum(map(len, scripts.values())) == 2)
        hold.set()
        await driver.finish()
    steps = {started.agent: started.step_id for started in driver.seen(e.HelperStarted)}
    read = [
        each for each in driver.seen(e.CallFinished) if each.agent in steps and each.tool == "browser_use"
    ]
    assert [f"/{steps[each.agent]} for who=ann" in each.output for each in read] == [True] * 4


async def test_in_a_draft_two_helpers_may_make_the_same_folder(driver, scripts):
    hold = threading.Event()
    for step in ("s1", "s2"):
        scripts[f"Do only {step}"] = [Turn(hold=hold) + save(f"notes/{step}.txt", step), done()]
    await start_two(driver, mode="draft")
    await until(lambda: sum(map(len, scripts.values())) == 2)
    hold.set()
    await driver.finish(approve=True)
    assert (driver.read("notes/s1.txt"), driver.read("notes/s2.txt")) == ("s1", "s2")


async def test_a_list_gives_one_table_within_the_limit(driver, scripts):
    driver.settings("[limits]\nhelpers = 2")
    hold = threading.Event()
    for name, summary in {
        "Acme": "**Price:** 12\nIt ships fast.",
        "Bolt": "price：=1+1",
        "Core": "Price: -3",
    }.items():
        scripts[f"item is: {name}"] = [Turn(hold=hold) + done(summary)]
    job = delegate("s1", items=["Acme", "Bolt", "Core"], columns=["Price"], save_to="t.csv")
    await driver.start(plan("Compare"), job)
    driver.approve(await driver.card())
    await until(lambda: len(driver.model.requests) == 4)
    assert sum(map(len, scripts.values())) == 1
    hold.set()
    await driver.finish(approve=True)
    assert (
        driver.read("t.csv")
        == "\ufeffItem,Price,Notes\r\nAcme,12,It ships fast.\r\nBolt,'=1+1,\r\nCore,-3,\r\n"
    )
    assert "3 of 3 items are done" in driver.model.heard()


async def test_a_fault_of_the_model_halts_all_and_they_resume(driver, scripts):
    scripts |= {"Do only s1": [save("a", "a"), done()], "Do only s2": [Turn("No.", status=401), done()]}
    await start_two(driver)
    assert (await driver.finish(approve=True)).outcome == "error"
    driver.send(c.Resume())
    assert (await driver.finish(approve=True)).outcome == "success"
    assert len(driver.seen(e.HelperFinished)) == 2
