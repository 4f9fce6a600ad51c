"""The parts that a task needs only once it runs, and how they are put together."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from sayso.core.agent.checker import Checker
from sayso.core.agent.client_turn import ClientTurns
from sayso.core.agent.hollow import SmallModelDoubts
from sayso.core.agent.loop import Loop
from sayso.core.agent.model_turn import ModelTurns, TurnSource
from sayso.core.agent.opening import RequestPrefixes
from sayso.core.agent.subagent_result import SubagentResults
from sayso.core.agent.usage_limits import UsageLimits
from sayso.core.approval.committer import Committer
from sayso.core.approval.gate import Gate
from sayso.core.approval.requests import Requests
from sayso.core.approval.review import DraftReview
from sayso.core.approval.rules import Rulebook
from sayso.core.approval.writer import Writer
from sayso.core.playbooks.runner import PlaybookRunner
from sayso.core.sandbox.detect import open_boundary
from sayso.core.services import Services
from sayso.core.store.journal import Journal
from sayso.core.store.log import TaskRecord
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Toolbox
from sayso.core.tools.background import BackgroundJobs
from sayso.core.tools.browser.browsers import Browsers
from sayso.core.tools.browser.task_browser import TaskBrowser
from sayso.core.tools.checks.tool import RunCheck
from sayso.core.tools.registry import available_tools
from sayso.core.tools.task_claims import claim_warnings


@dataclass(frozen=True)
class Engine:
    context: ToolContext
    loop: Loop
    model_turns: ModelTurns
    toolbox: Toolbox
    rulebook: Rulebook
    committer: Committer
    background: BackgroundJobs
    browsers: Browsers

    @property
    def browser(self) -> TaskBrowser:
        """The one that the window shows."""
        return self.browsers.shown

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
        settings = await services.read_settings()
        choice = setup.boundary
        if choice == "auto" and settings.folders:
            choice = (await asyncio.to_thread(settings.folder, root)).boundary
        folder = home.task(record.task_id)
        boundary = await open_boundary(
            choice, root, folder=folder, home=home, contents=services.contents, limits=settings.limits
        )
        if kept := [each for each in journal.state.kept_changes if each]:
            await asyncio.to_thread(lambda: [*map(boundary.follow, kept)])
        context = ToolContext(
            root, setup, services, folder, journal, boundary, stop, requests.question, writer.lock
        )
        toolbox = Toolbox([RunCheck(context)])  # A check can be run while the loop is not running.
        rulebook = Rulebook(services.settings, root, journal)
        committer = Committer(journal, writer, rulebook, boundary)
        gate = Gate(journal, requests, toolbox, rulebook, committer, stop)
        prefixes = await asyncio.to_thread(RequestPrefixes, context.capabilities, toolbox, journal)
        model_turns = ModelTurns(context, prefixes.of)
        checker = Checker(journal, gate)
        loop = Loop(
            journal,
            _turn_source(context, model_turns),
            model_turns,
            gate,
            checker,
            DraftReview(journal, requests, committer, writer, partial(claim_warnings, context)),
            requests,
            UsageLimits(context, requests),
            SubagentResults(context, gate, checker),
            SmallModelDoubts(context),
            toolbox,
            context,
        )
        background, browsers = context.resource(BackgroundJobs), context.resource(Browsers)
        return cls(context, loop, model_turns, toolbox, rulebook, committer, background, browsers)

    async def load_tools(self) -> None:
        """Which tools a task has depends on what the user has set up, so each run asks again."""
        await asyncio.to_thread(self.toolbox.replace, await available_tools(self.context))


def _turn_source(context: ToolContext, model_turns: ModelTurns) -> TurnSource:
    if context.setup.performance:
        return PlaybookRunner(context, context.setup.performance, model_turns)
    return ClientTurns(context.journal) if context.setup.client else model_turns
