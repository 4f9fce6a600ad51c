"""Runs that nobody watches."""

import asyncio
import json
from datetime import datetime

import pytest
from pydantic import ValidationError

from sayso.core.base.settings import profile_edits
from sayso.core.schedules.inbox import Inbox
from sayso.core.schedules.triggers import Arrivals, Times
from sayso.core.task import events as e
from support.driving import bash, plan, save
from support.endpoint import Turn
from support.sites import HOT_LIST, WebSite, hot_list, redirect


def shell(command, more=""):
    return f"{more}\n[[steps]]\ntitle = 'Work'\nshell = '''{command}'''\n"


DATED = shell(
    'echo "$PARAM_DAY" | tee -a log.txt > "$PARAM_DAY.txt"',
    "parameters.day = { type = 'date', default = 'today' }",
)
COUNT = shell('wc -l < "$PARAM_SOURCE" > count.txt', "parameters.source.type = 'file'")


async def test_missed_times_are_made_up_once_and_unreviewed_runs_become_one_review(away, driver):
    away.add(DATED)
    assert [await away.run_due(days) for days in (0, 1, 0, 5)] == [[], ["review"], [], ["review"]]
    (item,) = await away.inbox()
    assert (item.kind, driver.tree(), driver.model.requests) == ("review", {}, [])
    await away.approve(item.task_id)
    assert driver.read("log.txt") == "2026-03-02\n2026-03-07\n"
    assert set(driver.tree()) == {"log.txt", "2026-03-02.txt", "2026-03-07.txt"}
    assert await away.inbox() == []


async def test_neither_two_schedulers_nor_a_wrong_clock_run_anything_twice(away):
    away.add(DATED)
    away.now = datetime(2026, 3, 2, 8)
    assert sorted(await asyncio.gather(away.run_due(), away.run_due())) == [[], ["review"]]
    assert [await away.run_due(days) for days in (-1, 1, 3650, -3651, 1, 1)] == [
        [],
        [],
        ["review"],
        [],
        [],
        ["review"],
    ]


async def test_it_applies_by_itself_only_what_it_adds_or_made_itself(away, driver):
    away.add(DATED, terms=e.Terms(applies_itself=True))
    assert [await away.run_due(1), await away.run_due(1)] == [["done"], ["done"]]
    driver.write({"log.txt": "the user's own\n"})
    assert (await away.run_due(1), driver.read("log.txt")) == (["review"], "the user's own\n")


async def test_failures_are_shown_and_three_pause_it(away, driver):
    away.add(shell("echo half > out; echo no data; exit 1"), terms=e.Terms(applies_itself=True))
    assert await away.run_due(1) == ["failed"]
    (item,) = await away.inbox()
    assert (item.kind, "no data" in item.about) == ("failed", True)
    assert [task.status for task in await away.services.log.tasks()] == ["failure"]
    assert [await away.run_due(1) for _ in range(3)] == [["failed"], ["failed"], []]
    assert (await away.kinds(), driver.tree(), driver.model.requests) == (["failed", "paused"], {}, [])


async def test_a_folder_that_has_gone_is_a_failure(away, driver):
    away.add(DATED)
    driver.folder.rmdir()
    assert (await away.run_due(1), await away.kinds()) == (["failed"], ["failed"])


async def test_a_changed_playbook_or_model_asks_again(away, driver):
    away.add(DATED)
    away.file.write_text(away.file.read_text().replace("tee -a", "tee"))
    away.add(request="Look around.")
    away.services.settings.change(
        profile_edits("default", driver.profile.model_copy(update={"model": "dear"}))
    )
    assert (await away.run_due(1), await away.kinds()) == ([], ["lapsed", "lapsed"])


async def test_each_file_that_arrives_and_settles_runs_once(away, driver):
    driver.write({"in/before.csv": "1\n"})
    away.add(COUNT, trigger=Arrivals(parameter="source", pattern="in/*.csv", settle=3600))
    driver.write(
        {"in/三月 $(x).CSV": "a\nb\n", "in/~$lock.csv": "x", "in/empty.csv": "", "in/b.csv.part": "x"}
    )
    (driver.folder / "in/link.csv").symlink_to(away.file)
    assert await away.run_due() == []
    trigger = away.schedule.trigger.model_copy(update={"settle": 0})
    away.store.update(away.id, lambda each: each.model_copy(update={"trigger": trigger}))
    assert await away.run_due() == ["review"]
    driver.write({"in/三月 $(x).CSV": "a\nb\n", "in/april.csv": "a\n"})
    assert await away.run_due() == ["review"]
    first, second = away.schedule.runs
    await away.approve(first.task_id)
    await away.approve(second.task_id)
    assert driver.read("count.txt").strip() == "2"


async def test_what_the_card_did_not_cover_parks_the_run_despite_rules(away, driver):
    away.services.settings.change_rules(None, "allow_commands", add=["echo"])
    away.add(request="Look around.")
    for _ in range(2):
        driver.model.script += [plan("Look"), save("a.txt", "a"), bash("echo out", network=True)]
        assert await away.run_due(1) == ["parked"]
    (item,) = await away.inbox()
    assert (item.kind, (await away.card(item.task_id)).tool, driver.tree()) == ("approval", "bash", {})


async def test_without_a_sandbox_code_waits(away, driver, no_sandbox):
    away.add(DATED)
    assert (await away.run_due(1), driver.tree()) == (["parked"], {})


@pytest.mark.parametrize(("boundary", "state"), [("auto", "review"), ("mirror", "parked")])
async def test_a_script_goes_online_only_where_it_can_be_held_to_its_hosts(away, driver, boundary, state):
    driver.settings(f"[folders.'{driver.folder}']\nboundary = '{boundary}'")
    away.add(shell("echo x > out") + "network = ['example.invalid']")
    assert await away.run_due(1) == [state]


async def test_each_item_is_announced_once(away):
    away.add(DATED)
    await away.run_due(1)
    told = []
    for _ in range(2):
        Inbox(away.services).announce(await away.inbox(), lambda item: told.append(item.about) or True)
    assert told == ["Adds 2 files: 2026-03-02.txt, log.txt"]


@pytest.mark.slow
async def test_a_hot_list_needs_no_model_and_a_redirect_elsewhere_waits(away, driver):
    script = "[...document.querySelectorAll('li.item .title')].map(each => each.textContent)"
    with hot_list() as site, WebSite({"/": "Elsewhere"}) as other:
        away.add(
            f'[[steps]]\ntitle = "Read"\npage = "{site.url}/"\njavascript = "{script}"\nsave_to = "hot.json"'
        )
        assert await away.run_due(1) == ["review"], away.schedule.runs[-1].note
        await away.approve(away.schedule.runs[0].task_id)
        assert json.loads(driver.read("hot.json")) == [title for title, _ in HOT_LIST]
        site.pages["/"] = redirect(other.url)
        assert (await away.run_due(1), other.paths) == (["parked"], [])
    assert (await away.run_due(1), driver.model.requests) == (["failed"], [])


async def test_the_budget_is_the_schedules_own(away, driver):
    priced = driver.profile.model_copy(update={"input_price": 1e6, "output_price": 1e6})
    away.services.settings.change(profile_edits("default", priced))
    away.add(request="Look around.", terms=e.Terms(spend_usd=0.01))
    driver.model.script += [bash("true"), Turn("Done.")]
    assert (await away.run_due(1), await away.kinds()) == (["parked"], ["question"])


@pytest.mark.parametrize("cron", ["", "7", "0 25 * * *", "0 0 30 2 *", "* * * * * *"])
def test_a_bad_time_is_refused(cron):
    with pytest.raises(ValidationError, match="a minute, an hour"):
        Times(cron=cron)


@pytest.mark.parametrize("pattern", ["", "/etc/*", "../*.csv", "C:\\in\\*", "**/*.csv"])
def test_a_pattern_stays_inside_the_folder(pattern):
    with pytest.raises(ValidationError, match="inside the folder"):
        Arrivals(pattern=pattern)
