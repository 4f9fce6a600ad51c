"""What an earlier Sayso stored must open in every later one. `support.samples` makes the samples."""

import json
import re
import sqlite3
from contextlib import closing
from typing import get_args

import pytest

from sayso.core.app.tasks import open_task
from sayso.core.base.settings import profile_edits
from sayso.core.schedules.schedule import Schedules
from sayso.core.store import schema
from sayso.core.store.log import Setup
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.state import TaskState
from sayso.desktop.state.transcript import Transcript
from support import samples
from support.driving import Driver

SAMPLES = sorted(samples.FOLDER.iterdir())
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)


def rows(sample, query, *values):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((sample / "log.sql").read_bytes().decode())
        return [value for (value,) in db.execute(query, values)]


def holds(new, old):
    """Whether all that was stored is still there. A later build may add fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return isinstance(new, list | tuple) and len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.fixture
def unpacked(loop, sample, model, tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path / "home"))
    driver = Driver(tmp_path / "work", model)
    driver.before = samples.unpack(sample, tmp_path, model.url)
    driver.services.settings.change(profile_edits("other", driver.profile))
    yield driver
    loop.run_until_complete(driver.close())


@each_sample
async def test_a_sample_opens_whole(unpacked, sample, model, tmp_path):
    def stored(query, task_id):
        texts = rows(sample, query, task_id)
        here = (
            t.replace(f"{samples.BASE}/", f"{tmp_path}/").replace(samples.MODEL, model.url) for t in texts
        )
        return list(map(json.loads, here))

    records = await unpacked.services.log.tasks()
    assert {record.task_id for record in records} == set(rows(sample, "SELECT id FROM tasks"))
    for record in records:
        task = await open_task(unpacked.services, record.task_id)
        await task.close()
        events = stored("SELECT body FROM events WHERE task_id = ? ORDER BY number", record.task_id)
        history = await unpacked.services.log.events(record.task_id)
        for event, old in zip(history, events, strict=True):
            assert holds(event.model_dump(), old), old
        assert holds(
            [record.setup.model_dump()], stored("SELECT setup FROM tasks WHERE id = ?", record.task_id)
        )
        state, transcript = TaskState(mode=record.setup.mode), Transcript()
        for event in history:
            transcript.fold(event, state)
            state.fold(event)
        assert task.state.status == state.status == record.status
    assert not unpacked.services.home.damaged.exists()
    schedules, broken = Schedules(unpacked.services.home).listing()
    assert ({each.id for each in schedules}, broken) == (
        {each.setup.schedule for each in records} - {None},
        [],
    )


@each_sample
async def test_a_samples_card_is_approved_and_all_its_changes_are_undone(unpacked):
    driver = unpacked
    (record,) = await driver.services.log.tasks(samples.WAITING)
    await driver.take(await open_task(driver.services, record.task_id))
    await driver.services.sweep(driver.services.contents.digests())
    (waiting,) = driver.task.state.requests.values()
    driver.send(c.Resume())
    assert await driver.card() == waiting
    driver.approve(waiting)
    assert ((await driver.finish()).outcome, driver.read("last.txt")) == ("success", "最后\n")
    assert samples.WAITING in json.dumps(driver.model.requests[0], ensure_ascii=False)
    driver.send(c.Undo())
    assert (await driver.next(e.UndoFinished)).left_alone == ()
    assert samples.describe(driver.folder) == driver.before


def test_every_stored_event_has_a_sample():
    sampled = {kind for sample in SAMPLES for kind in rows(sample, "SELECT type FROM events")}
    assert {kind.model_fields["type"].default for kind in get_args(e.Stored)} - sampled == set()


def test_every_field_of_a_setup_has_a_sample_other_than_its_default():
    setups = [json.loads(text) for sample in SAMPLES for text in rows(sample, "SELECT setup FROM tasks")]
    for name, field in Setup.model_fields.items():
        assert any(setup.get(name, field.default) != field.default for setup in setups), name


def test_the_tables_change_only_with_the_version(tmp_path):
    query = "SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name"
    current = [sample for sample in SAMPLES if rows(sample, "PRAGMA user_version") == [schema.VERSION]]
    with closing(schema.create(tmp_path / "log")) as db:
        assert {tuple(rows(sample, query)) for sample in current} == {
            tuple(sql for (sql,) in db.execute(query))
        }


@each_sample
def test_a_sample_names_no_real_folder_or_server(sample):
    for file in sample.iterdir():
        assert not re.search(r"(?<![\w/])/(tmp|root|home|work|usr|Users)/|127\.0", file.read_bytes().decode())
