"""The parts that a task needs only once it runs, and how they are put together."""

import asyncio
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

from sayso.core.agent.asking import Asker, Voice
from sayso.core.agent.brakes import Brakes
from sayso.core.agent.checker import Checker
from sayso.core.agent.loop import Loop
from sayso.core.agent.prompt import Roles
from sayso.core.agent.writer import Writer
from sayso.core.approval.gate import Gate
from sayso.core.approval.keeper import Keeper
from sayso.core.approval.requests import Requests
from sayso.core.approval.review import DraftReview
from sayso.core.approval.rules import Rulebook
from sayso.core.browser.browsing import Browsing
from sayso.core.helpers.handback import Handback
from sayso.core.helpers.tool import helper_tools
from sayso.core.knowledge.tool import knowledge_tools
from sayso.core.mcp.tools import mcp_tools
from sayso.core.memory.tools import memory_tools
from sayso.core.playbooks.performer import Performer
from sayso.core.sandbox.choice import open_boundary
from sayso.core.services import Services
from sayso.core.serving.caller import Caller
from sayso.core.store.journal import Journal
from sayso.core.store.log import TaskRecord
from sayso.core.tools.background import Background, BackgroundJobs
from sayso.core.tools.browser import BrowserUse
from sayso.core.tools.check import RunCheck
from sayso.core.tools.code import Python, Shell
from sayso.core.tools.conversation import AskHuman, Terminate
from sayso.core.tools.files import Editor, Saver
from sayso.core.tools.packages import InstallPackages
from sayso.core.tools.planning import Planning
from sayso.core.tools.preview import PreviewPage
from sayso.core.tools.runner import Runner
from sayso.core.tools.scene import Scene
from sayso.core.tools.search import WebSearch
from sayso.core.tools.tool import Tool, Toolbox


@dataclass(frozen=True)
class Engine:
    scene: Scene
    loop: Loop
    asker: Asker
    toolbox: Toolbox
    keeper: Keeper
    background: BackgroundJobs
    browser: Browsing

    @classmethod
    async def build(
        cls,
        record: TaskRecord,
        services: Services,
        journal: Journal,
        requests: Requests,
        writer: Writer,
        stop: asyncio.Event,
    ) -> Self:
        setup, home, root = record.setup, services.home, Path(record.setup.workspace)
        limits = (await services.read_settings()).limits
        folder = home.task(record.task_id)
        boundary = await open_boundary(
            setup.boundary, root, folder=folder, home=home, contents=services.contents, limits=limits
        )
        scene = Scene(root, setup, services, folder, journal, boundary, stop)
        runner = Runner(scene, writer)
        background = BackgroundJobs(scene, runner)
        browser = Browsing(scene)
        toolbox = Toolbox(
            [
                Planning(journal),
                Editor(scene),
                Saver(scene),
                Shell(journal, runner, background),
                Python(runner),
                Background(background),
                PreviewPage(scene),
                InstallPackages(scene),
                AskHuman(requests),
                Terminate(journal),
                RunCheck(scene, runner),
            ]
        )
        rulebook = Rulebook(services.settings, root, journal)
        keeper = Keeper(journal, writer, rulebook, boundary)
        gate = Gate(journal, requests, toolbox, rulebook, keeper, stop)
        asker = Asker(scene, (await asyncio.to_thread(Roles, root, boundary.name, toolbox)).of)
        checker = Checker(journal, gate)
        loop = Loop(
            journal,
            _voice(scene, asker),
            asker,
            gate,
            checker,
            DraftReview(journal, requests, keeper, writer),
            requests,
            Brakes(scene, requests),
            Handback(scene, gate, checker),
            stop,
        )
        return cls(scene, loop, asker, toolbox, keeper, background, browser)

    async def equip(self) -> None:
        """Add the tools that depend on what the user has set up, as that is now."""
        scene = self.scene
        sources = () if scene.setup.client else (memory_tools, knowledge_tools, helper_tools, mcp_tools)
        found = await asyncio.gather(*(source(scene) for source in sources))

        def fit() -> None:
            online: list[Tool[Any]] = (
                [] if scene.local_only else [WebSearch(scene), BrowserUse(scene, self.browser)]
            )
            self.toolbox.fit(chain(online, *found))

        await asyncio.to_thread(fit)

    async def close(self) -> None:
        await self.background.stop_all()
        await self.browser.close()
        await self.scene.boundary.close()


def _voice(scene: Scene, asker: Asker) -> Voice:
    if scene.setup.performance:
        return Performer(scene, scene.setup.performance, asker)
    return Caller(scene.journal) if scene.setup.client else asker
