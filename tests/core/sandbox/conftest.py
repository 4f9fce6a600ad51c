import asyncio
import os
import sys
from dataclasses import dataclass

import pytest

from sayso.core.base.home import Home
from sayso.core.base.settings import Limits
from sayso.core.base.values import new_id
from sayso.core.sandbox.boundary import Job, RunResult
from sayso.core.sandbox.detect import open_boundary
from sayso.core.workspace.applier import Applier
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.stat_cache import remove_tree
from support import PATIENCE, write


@dataclass(frozen=True)
class Result(RunResult):
    output: str = ""

    @property
    def kinds(self):
        return {
            delta.path: "modify" if delta.before and delta.after else "add" if delta.after else "delete"
            for delta in self.change_set.deltas
        }

    @property
    def stale(self):
        return {delta.path for delta in self.change_set.deltas if delta.stale}


class Desk:
    """A workspace with two files, and one boundary over it that is opened on first use."""

    def __init__(self, root, home, name):
        self.root, self.home, self.name = root, home, name
        self.workspace = root / "my work, 工作:1"
        self.folder = home.task(new_id())
        self.contents = Contents(root / "contents", limit=10**9)
        self.limits = Limits()
        self.boundary = None
        self.heard = bytearray()
        self.write({"a.txt": "a\n", "docs/b.txt": "b\n"})

    def write(self, files):
        write(self.workspace, files)

    async def open(self):
        self.boundary = await open_boundary(
            self.name,
            self.workspace,
            folder=self.folder,
            home=self.home,
            contents=self.contents,
            limits=self.limits,
        )
        return self.boundary

    async def shell(self, code, *, language="shell", stop=None, **more):
        boundary, output = self.boundary or await self.open(), bytearray()

        def hear(data):
            output.extend(data)
            self.heard.extend(data)

        job = Job(language, code, **{"timeout": PATIENCE} | more)
        result = await boundary.run(job, hear, stop or asyncio.Event())
        return Result(**vars(result), output=output.decode(errors="replace"))

    async def python(self, code, **more):
        return await self.shell(code, language="python", **more)

    def apply(self, change_set):
        Applier(self.workspace, self.contents).apply(change_set, new_id())

    async def land(self, code, **more):
        """Run a command and see that its changes are in the workspace."""
        result = await self.shell(code, **more)
        if self.name != "host":
            self.apply(result.change_set)
        return result


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    """So that the agent's Python environment is made once."""
    folder = tmp_path_factory.mktemp("shared-home")
    return Home(folder, folder)


@pytest.fixture
def make_desk(tmp_path, shared_home, loop):
    desks = []

    def make(name):
        if name not in ("unconfined", "host") and sys.platform != "linux":
            pytest.skip("the sandbox needs Linux")
        desks.append(Desk(tmp_path / str(len(desks)), shared_home, name))
        return desks[-1]

    yield make
    for desk in desks:
        if desk.boundary:
            loop.run_until_complete(desk.boundary.close())
        remove_tree(desk.root)


@pytest.fixture(params=["overlay", "copy", "mirror", "unconfined", "host"])
def desk(request, make_desk):
    return make_desk(request.param)


@pytest.fixture(params=["overlay", "copy"])
def sandbox(request, make_desk):
    return make_desk(request.param)


@pytest.fixture
def overlay(make_desk):
    return make_desk("overlay")


@pytest.fixture
def host(make_desk):
    return make_desk("host")


@pytest.fixture
def ordinary_user():
    if os.getuid() == 0:
        pytest.skip("root is not held by permissions")


@pytest.fixture(params=["overlay", "copy", "mirror"])
def confined(request, make_desk):
    """On `mirror`, /tmp is the real one, and `chmod` and `touch` reach any file that a command names."""
    return make_desk(request.param)
