"""The parts that a task needs only once it runs, and how they are put together."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sayso.core.agent.asking import Asker, Voice
from sayso.core.agent.checker import Checker
from sayso.core.agent.loop import Loop
from sayso.core.agent.prompt import system_prompt
from sayso.core.agent.writer import Writer
from sayso.core.approval.gate import Gate
from sayso.core.approval.keeper import Keeper
from sayso.core.approval.requests import Requests
from sayso.core.approval.review import DraftReview
from sayso.core.approval.rules import Rulebook
from sayso.core.browser.browsing import Browsing
from sayso.core.events import ModelTold
from sayso.core.knowledge.tool import knowledge_tools
from sayso.core.mcp.tools import mcp_tools
from sayso.core.memory.tools import memory_tools
from sayso.core.models.model import Model
from sayso.core.playbooks.performer import Performer
from sayso.core.sandbox.choice import open_boundary
from sayso.core.sandbox.packages import installed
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
from sayso.core.tools.tool import Toolbox
from sayso.core.tools.viewing import list_folder

_OVERVIEW_ENTRIES = 40


@dataclass(frozen=True)
class Engine:
    scene: Scene
    loop: Loop
    asker: Asker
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
                WebSearch(scene),
                BrowserUse(scene, browser),
                PreviewPage(scene),
                InstallPackages(scene),
                *await memory_tools(scene),
                *await knowledge_tools(scene),
                AskHuman(requests),
                Terminate(journal),
                RunCheck(scene, runner),
                *await mcp_tools(scene),
            ]
        )
        rulebook = Rulebook(services.settings, root, journal)
        keeper = Keeper(journal, writer, rulebook, boundary)
        gate = Gate(journal, requests, toolbox, rulebook, keeper, stop)

        async def open_model() -> Model:
            return await scene.open_model(await scene.profile())

        prompt, tools = await asyncio.to_thread(lambda: (system_prompt(root, boundary.name), toolbox.specs))
        asker = Asker(journal, open_model, prompt, tools)
        review = DraftReview(journal, requests, keeper, writer)
        voice: Voice = asker
        if setup.performance:
            voice = Performer(scene, setup.performance, asker)
        elif setup.client:
            voice = Caller(journal, tools)
        loop = Loop(journal, voice, gate, Checker(journal, gate), review, requests, stop, setup.max_calls)
        return cls(scene, loop, asker, keeper, background, browser)

    async def overview(self) -> ModelTold:
        """A first look around, which saves the model a call."""
        listing = await asyncio.to_thread(list_folder, self.scene.tree, "", _OVERVIEW_ENTRIES)
        packages = await asyncio.to_thread(installed, self.scene.home)
        lines = ["The workspace holds:", *listing] if listing else ["The workspace is empty."]
        return ModelTold(
            text="\n".join([*lines, f"Python packages installed: {', '.join(packages) or 'none'}."])
        )

    async def close(self) -> None:
        await self.background.stop_all()
        await self.browser.close()
        await self.scene.boundary.close()
