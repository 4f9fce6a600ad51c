from datetime import datetime, timedelta

import pytest

from sayso.core.app.tasks import open_task
from sayso.core.base.settings import profile_edits
from sayso.core.playbooks import repository
from sayso.core.schedules.consent import with_terms
from sayso.core.schedules.inbox import Inbox
from sayso.core.schedules.schedule import Schedule, Schedules
from sayso.core.schedules.scheduler import Scheduler
from sayso.core.schedules.triggers import Times
from sayso.core.task import commands as c


class Away:
    """A user who has set up a schedule, and a wall clock that the test moves."""

    def __init__(self, driver):
        self.driver, self.services = driver, driver.services
        self.store, self.file = Schedules(self.services.home), driver.folder.parent / "book.toml"
        self.now = datetime(2026, 3, 1, 12)
        self.services.settings.change(profile_edits("default", driver.profile))

    @property
    def schedule(self):
        return self.store.get(self.id)

    def add(self, steps="", **fields):
        if steps:
            self.file.write_text(f'version = 1\nname = "Book"\ntask = "Do it."\n{steps}', "utf-8")
            fields |= {"playbook": repository.load(self.file), "playbook_file": str(self.file)}
        usual = {
            "workspace": str(self.driver.folder),
            "trigger": Times(cron="0 7 * * *"),
            "last_due": self.now,
        }
        self.store.add(schedule := with_terms(self.services, Schedule(name="Book", **usual | fields)))
        self.id = schedule.id

    async def run_due(self, days=0):
        """The states of the runs that it worked on."""
        self.now += timedelta(days=days)
        return [run.state for _, run in await Scheduler(self.services, clock=lambda: self.now).run_due()]

    async def inbox(self):
        return await Inbox(self.services).items()

    async def kinds(self):
        return [item.kind for item in await self.inbox()]

    async def card(self, task_id):
        await self.driver.take(await open_task(self.services, task_id))
        self.driver.send(c.Resume())
        return await self.driver.card()

    async def approve(self, task_id):
        self.driver.approve(await self.card(task_id))
        await self.driver.finish(approve=True)
        await self.driver.task.close()


@pytest.fixture
def away(driver):
    return Away(driver)
