"""Samples of what Sayso stores, and the script that makes one from real tasks.

    PYTHONPATH=tests .venv/bin/python -m support.samples NAME

A sample that has been released is never made again. Add another beside it.
"""

import asyncio
import errno
import json
import os
import re
import sqlite3
import stat
import sys
import tempfile
from contextlib import closing
from functools import reduce
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

from sayso.core.base.home import Home
from sayso.core.base.settings import profile_edits
from sayso.core.playbooks.binding import bind
from sayso.core.playbooks.repository import checked
from sayso.core.schedules.consent import with_terms
from sayso.core.schedules.schedule import Schedule, Schedules
from sayso.core.schedules.scheduler import Scheduler
from sayso.core.schedules.triggers import Times
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.workspace import applier
from support import until, write
from support.driving import Driver, bash, editor, plan, save
from support.endpoint import Endpoint, Turn, call

FOLDER = Path(__file__).parents[1] / "core" / "store" / "samples"
BASE, MODEL = "/sample", "http://model.invalid/v1"
"""What stand in a sample for the folder that holds `home` and `work`, and for the model's address."""
WAITING = "整理订单"
"""The task whose card waits. It would write `last.txt`."""


def describe(folder):
    """A folder as JSON, since git keeps neither modes nor empty folders."""

    def entry(path):
        if path.is_symlink():
            return {"link": os.readlink(path)}
        text = {"text": path.read_bytes().decode()} if path.is_file() else {}
        return {"mode": f"{stat.S_IMODE(path.stat().st_mode):o}"} | text

    return {path.relative_to(folder).as_posix(): entry(path) for path in sorted(folder.rglob("*"))}


def unpack(sample, base, model_url):
    """Put a sample's home and workspace in `base`. Returns the workspace as it was before `WAITING`."""
    files = json.loads((sample / "files.json").read_bytes())
    for name, entry in files["now"].items():
        (path := base / name).parent.mkdir(parents=True, exist_ok=True)
        if "link" in entry:
            path.symlink_to(entry["link"])
        else:
            write(base, {name: entry["text"]}) if "text" in entry else path.mkdir(exist_ok=True)
            path.chmod(int(entry["mode"], 8))
    dump = (sample / "log.sql").read_bytes().decode()
    with closing(sqlite3.connect(base / "home" / "log.sqlite")) as db:
        db.executescript(dump.replace(f"{BASE}/", f"{base.as_posix()}/").replace(MODEL, model_url))
    return files["work before"]


class _Summariser(Endpoint):
    def answer(self, request, headers):
        if "tools" not in request:
            self.script.insert(0, Turn("The orders were tidied."))
        return super().answer(request, headers)


async def _lesser_tasks(driver):
    playbook = {
        "version": 1,
        "name": "Greeting",
        "task": "Greet {who}.",
        "parameters": {"who": {"description": "A name", "default": "世界"}},
        "steps": [{"title": "Greet", "shell": 'echo "$PARAM_WHO" > hello', "check": {"file": "hello"}}],
    }
    await driver.run(text="Greet", performance=bind(checked(playbook), {}), boundary="host", profile="other")
    helper = call("delegate", helper="coder", step_id="s1")
    await driver.start(plan("Count"), helper, save("n.txt", "12"), Turn("There were 480."), text="Count")
    driver.approve(await driver.card())
    driver.send(c.StopHelper(helper=(await driver.card()).agent))
    await driver.finish()
    await driver.run(bash("cat old.txt > copy.txt"), text="Copy")
    driver.write({"old.txt": "older\n"})
    driver.send(c.Refresh())
    await driver.finish(approve=True)
    driver.send(c.Rewind(before=driver.seen(e.UserSaid)[-1].seq, text="Leave it."))
    await driver.finish()
    schedule = Schedule(
        name="Greeting",
        workspace=str(driver.folder),
        trigger=Times(cron="0 7 * * *"),
        request="Greet",
        profile="other",
    )
    Schedules(driver.services.home).add(with_terms(driver.services, schedule))
    await Scheduler(driver.services).work_on(schedule.id, at_once=True)
    await driver.start(text="Calls from another agent", client="Another agent")
    await driver.next(e.CommandRefused)


async def _main_task(driver):
    async def command(sent, answer):
        driver.send(sent)
        return await driver.next(answer)

    async def follow_up(*script):
        driver.model.script += script
        driver.send(c.Say(text="Go on."))

    await driver.start(
        plan({"title": "Tidy", "check": {"file": "orders.csv", "contains": "南区"}}, "Sum up"),
        call("ask_human", inquire="Which month?"),
        call("delegate", helper="coder", step_id="s1"),
        bash("echo 3,南区 >> orders.csv; rm old.txt; chmod 700 run.sh; ln -s orders.csv link; mkdir empty"),
        Turn("Tidied.", reasoning="The step is done."),
        Turn("Now for the notes. " * 500) + editor("move", "notes", new_path="archive/notes"),
        bash("sleep 60", background=True),
        call("background", command="stop", job_id="b1"),
        Turn("This model's maximum context length is 4096 tokens.", status=400),
        call("terminate", status="success", summary="Tidied."),
        text=WAITING,
        mode="draft",
        context_tokens=32_000,
        max_calls=50,
    )
    while not isinstance(event := await driver.next(e.Request, e.TaskFinished), e.TaskFinished):
        is_question = isinstance(event, e.QuestionAsked)
        driver.decide(c.Answer, event, text="三月") if is_question else driver.approve(event)

    await follow_up(save("unwanted.txt", "x"))
    await driver.card()
    await command(c.DiscardDraft(), e.TaskFinished)
    await command(c.SetMode(mode="ask"), e.ModeChanged)
    await command(c.SetModel(profile="other"), e.ModelChanged)
    await command(c.Grant(path="run.sh"), e.GrantsChanged)
    await command(c.RevokePermit(key="none"), e.PermitsChanged)

    await follow_up(bash("touch x"), bash("touch y"), save("total.txt", "3\n"))
    driver.decide(c.Edit, await driver.card(), arguments={"command": "echo checked"})
    driver.approve(await driver.card(), always="task")
    driver.decide(c.Reject, await driver.card(), reason="Not that.")
    card = await driver.card()
    await command(c.Pause(), e.PauseChanged)
    with mock.patch.object(applier, "flush", side_effect=OSError(errno.ENOSPC, "")):
        await command(c.Approve(request_id=card.request_id), e.TaskFinished)
    driver.send(c.Resume())
    await driver.finish(approve=True)
    await command(c.Undo(change_id=driver.task.state.applied[-1].change_id), e.UndoFinished)

    await follow_up(save("last.txt", "最后\n"))
    await until(lambda: driver.task.state.requests)


async def _make(sample, base):
    os.environ |= {"SAYSO_HOME": str(base / "home"), "SAYSO_SKILLS": str(base / "skills")}
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    with _Summariser() as model:
        driver = Driver(base / "work", model)
        driver.write(
            {"orders.csv": "id,region\r\n", "old.txt": "old\n", "run.sh": "true\n", "notes/甲.md": "甲\n"}
        )
        driver.services.settings.change(profile_edits("other", driver.profile))
        try:
            await _lesser_tasks(driver)
            before = describe(driver.folder)
            await _main_task(driver)
        finally:
            await driver.close()
    with closing(sqlite3.connect(Home.locate().log)) as db:
        lines = [
            *db.iterdump(),
            "PRAGMA user_version = {};\n".format(*db.execute("PRAGMA user_version").fetchone()),
        ]
    kept = ("work", "home/contents", "home/tasks", "home/schedules")
    now = {f"{top}/{name}": entry for top in kept for name, entry in describe(base / top).items()}
    files = json.dumps({"work before": before, "now": now}, ensure_ascii=False, indent=1) + "\n"
    # A folder's identity is its birth time and inode, which no copy has. An empty one stands for unknown.
    texts = {"log.sql": re.sub(r'"\d{19}-\d+"', '""', "\n".join(lines)), "files.json": files}
    stand_ins = {str(base): BASE, model.url: MODEL, urlsplit(model.url).netloc: urlsplit(MODEL).netloc}
    write(
        sample,
        {
            name: reduce(lambda t, pair: t.replace(*pair), stand_ins.items(), text)
            for name, text in texts.items()
        },
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(_make(FOLDER / sys.argv[1], Path(scratch).resolve()))
