"""A real task, driven as the window drives it, against a scripted endpoint."""

import asyncio
import subprocess

from sayso.core.app.tasks import create_task, open_task
from sayso.core.base.home import Home
from sayso.core.base.profile import Profile
from sayso.core.services import Services
from sayso.core.store.log import Setup
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support import PATIENCE, tree, write
from support.endpoint import call


def bash(command, **more):
    return call("bash", command=command, **more)


def python(code, **more):
    return call("python_execute", code=code, **more)


def save(path, content, **more):
    return call("file_saver", file_path=str(path), content=content, **more)


def editor(command, path, **more):
    return call("str_replace_editor", command=command, path=str(path), **more)


def view(path, **more):
    return editor("view", path, **more)


def plan(*steps, command="create"):
    return call("planning", command=command, steps=list(steps))


def mark(step_id, status="completed"):
    return call("planning", command="mark_step", step_id=step_id, step_status=status)


def kinds(event):
    return {change.path: change.kind for change in event.changes}


class Workspace:
    """A folder, and the scripted model that works in it."""

    def __init__(self, folder, model):
        self.folder, self.model = folder, model
        self.profile = Profile(base_url=model.url, model="scripted")
        folder.mkdir()

    def write(self, files):
        write(self.folder, files)

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def tree(self):
        return tree(self.folder)

    def sh(self, script):
        """What the user's own shell prints in the folder."""
        done = subprocess.run(
            script, shell=True, cwd=self.folder, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def settings(self, toml):
        Home.locate().settings.write_text(toml, encoding="utf-8")


class Driver(Workspace):
    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.services = Services(Home.locate())
        self.task, self.events = None, []

    async def start(self, *script, text="Do the job.", **setup):
        self.model.script += script
        setup = Setup(**{"workspace": str(self.folder), "profile": self.profile} | setup)
        await self.take(await create_task(self.services, text, setup))
        self.send(c.Say(text=text))

    async def reopen(self):
        """Close the task, and open it again from the log alone."""
        await self.task.close()
        await self.take(await open_task(self.services, self.task.record.task_id))

    async def take(self, task):
        if self.task:
            await self.task.close()
        self.task, self._unread = task, asyncio.Queue()
        task.listen(self._unread.put_nowait)

    def send(self, command):
        self.task.send(command)

    def decide(self, kind, request, **fields):
        self.send(kind(request_id=request.request_id, **fields))

    def approve(self, request, **fields):
        self.decide(c.Approve, request, **fields)

    async def next(self, *wanted):
        """The next such event. A request, refusal or end that comes first fails the test."""
        async with asyncio.timeout(PATIENCE):
            while True:
                self.events.append(event := await self._unread.get())
                if isinstance(event, wanted):
                    return event
                assert not isinstance(event, e.Request | e.TaskFinished | e.CommandRefused), event

    async def card(self):
        return await self.next(e.ApprovalRequested)

    async def finish(self, *, approve=False):
        wanted = (e.TaskFinished, e.ApprovalRequested) if approve else (e.TaskFinished,)
        while isinstance(event := await self.next(*wanted), e.ApprovalRequested):
            self.approve(event)
        return event

    async def run(self, *script, **setup):
        """Start a task, and approve everything until it ends."""
        await self.start(*script, **setup)
        return await self.finish(approve=True)

    async def undo(self, **fields):
        """The cause for each path that was left alone."""
        self.send(c.Undo(**fields))
        return {conflict.path: conflict.cause for conflict in (await self.next(e.UndoFinished)).left_alone}

    def seen(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def statuses(self):
        return [event.status for event in self.seen(e.CallFinished)]

    async def close(self):
        if self.task:
            await self.task.close()
        await self.services.close()
