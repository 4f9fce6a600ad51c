"""A task's runs of the loop. There is one at a time, and each ends in `TaskFinished` or at a waiting card."""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from sayso.core.agent.client_turn import ClientTurns
from sayso.core.agent.opening import record_opening, record_reopening
from sayso.core.app import steering
from sayso.core.app.engine import Engine
from sayso.core.app.freshness import plan_refresh, save_lineage
from sayso.core.approval.requests import Requests
from sayso.core.approval.writer import Writer
from sayso.core.base.errors import SaysoError, user_message
from sayso.core.base.language import tr
from sayso.core.base.stopping import Stopped, unless_stopped
from sayso.core.llm.model import Call
from sayso.core.services import Services
from sayso.core.store.journal import Journal
from sayso.core.store.log import TaskRecord
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.agents import acting_as
from sayso.core.tools.task_claims import Traced, trace
from sayso.core.workspace.folder import check_workspace

_log = logging.getLogger(__name__)


class Runs:
    def __init__(
        self,
        record: TaskRecord,
        services: Services,
        journal: Journal,
        requests: Requests,
        writer: Writer,
        stop: asyncio.Event,
    ) -> None:
        self._record, self._services, self._journal = record, services, journal
        self._requests, self._writer, self._stop = requests, writer, stop
        self.engine: Engine | None = None
        self.current: asyncio.Task[None] | None = None
        self.closing = False
        """No run starts any more, and one that is stopped leaves its requests waiting."""
        self._is_suspended = False
        self._preparing = asyncio.Lock()
        self._opening: list[e.Stored] | None = []
        """What the next run begins with. None while the loop is listening."""

    @property
    def client_disconnected(self) -> bool:
        turn_source = self.engine.loop.turn_source if self.engine else None
        return bool(self._record.setup.client) and not (
            isinstance(turn_source, ClientTurns) and turn_source.connected
        )

    async def prepare(self) -> Engine:
        async with self._preparing:
            await asyncio.to_thread(check_workspace, self._writer.root, self._services.home)
            self.engine = self.engine or await Engine.build(
                self._record, self._services, self._journal, self._requests, self._writer, self._stop
            )
        return self.engine

    async def settle(self) -> None:
        state = self._journal.state
        await self._writer.recover()
        if state.started and not state.finished and (self.client_disconnected or not state.requests):
            await settle_interrupted(await self.prepare())
            await self._finish(
                e.EndProposed(outcome="stopped", summary=tr("Sayso was closed while this ran."))
            )
            await self._journal.flush()

    def say(self, said: e.UserSaid) -> None:
        if not (said.text.strip() or said.attachments):
            raise SaysoError(tr("The message is empty."))
        if self._opening is None and not self._stop.is_set():
            self._journal.record(said)
        else:
            self._opening = [*(self._opening or ()), said]
            self.start()

    def open_with(self, event: e.Stored) -> None:
        """Record it as the next run begins, together with the message that starts that run."""
        self._opening = [*(self._opening or ()), event]

    async def set_aside(self, why: str, others: Collection[asyncio.Task[None]]) -> None:
        async with self.suspended(why, others):
            cancel_open_calls(await self.prepare())
            await self._finish(e.EndProposed(outcome="stopped", summary=why))

    async def refresh(self) -> None:
        state = self._journal.state
        if state.draft:
            raise SaysoError(tr("Apply or discard the draft first."))
        started = await asyncio.to_thread(plan_refresh, self._writer.root, state)
        if self.current or not state.finished:
            raise SaysoError(tr("A task can be refreshed once it has ended."))
        self._opening = [started]
        self.start()

    @asynccontextmanager
    async def suspended(self, why: str, others: Collection[asyncio.Task[None]]) -> AsyncIterator[None]:
        """Halts the loop and the `others` without ending the task. Afterwards unfinished work carries on."""
        if self._is_suspended:
            raise SaysoError(tr("The task is already going back."))
        self._is_suspended, state = True, self._journal.state
        try:
            self._stop.set()
            if working := [*others, *filter(None, [self.current])]:
                await asyncio.wait(working)
            for request in list(state.requests.values()):
                self._requests.withdraw(request, why)
            if not self.closing:
                self._stop.clear()
            yield
        finally:
            self._is_suspended = False
            if self._opening or not state.finished:
                self.start()

    def start(self) -> None:
        if not (self.current or self.closing or self._is_suspended):
            self._stop.clear()
            self.current = asyncio.create_task(self._run())

    async def _run(self) -> None:
        try:
            ending = await (await self._begin()).loop.run()
        except Stopped:
            ending = e.EndProposed(outcome="stopped", summary=tr("Stopped."))
            if self._is_suspended or (self.closing and self._journal.state.requests):
                self.current, self._opening = None, self._opening or []
                return
            if self.engine:
                cancel_open_calls(self.engine)
        except Exception as error:
            ending = e.EndProposed(outcome="error", summary=user_message(error, _log))
        self._opening = self._opening or []
        self._requests.forget_undelivered()
        await self._finish(ending)
        self.current = None
        if self._opening:
            self.start()

    async def _begin(self) -> Engine:
        try:
            engine = await self.prepare()
            opening = self._opening or []
            request = " ".join(event.text for event in opening if isinstance(event, e.UserSaid))
            if not request and (
                self._journal.state.refresh or any(isinstance(x, e.RefreshStarted) for x in opening)
            ):
                record_reopening(engine.context)
            else:
                await record_opening(engine.context, self._record.task_id, request)
        finally:
            self._journal.record(*self._opening or ())
            self._opening = None
        engine.rulebook.tell_mistakes()
        await self._writer.recover()
        await settle_interrupted(engine)
        await unless_stopped(self._stop, engine.load_tools())
        return engine

    async def _finish(self, ending: e.EndProposed) -> None:
        try:
            files = await self._writer.files()
        except Exception as error:  # it must end all the same, or whoever waits for that would hang
            files, ending = (), e.EndProposed(outcome="error", summary=user_message(error, _log))
        state, traced = self._journal.state, await self._traced(ending)
        finished = e.TaskFinished(
            outcome=ending.outcome,
            summary=ending.summary,
            files=files,
            tally=state.plan.tally,
            caveats=state.caveats if ending.outcome == "success" and not state.refresh else (),
            claims=traced.claims,
            opinions=traced.opinions,
        )
        await self.index(finished)
        if state.refresh and not state.draft and state.capabilities.stages_writes:
            steering.set_mode(self._journal, state.refresh.mode)
        self._journal.record(finished)

    async def index(self, *coming: e.Stored) -> None:
        """A schedule keeps its results fresh by running again."""
        if not self._record.setup.schedule:
            folder = self._services.home.task(self._record.task_id)
            await asyncio.to_thread(save_lineage, folder, [*self._journal.state.path, *coming])

    async def _traced(self, ending: e.EndProposed) -> Traced:
        """After the review, since the user may have left a file out."""
        if self.engine is None or ending.outcome not in ("success", "failure"):
            return Traced()
        is_models = (
            self.engine.loop.turn_source is self.engine.model_turns
            and ending is self._journal.state.main.ending
            and not self._journal.state.refresh
        )
        try:
            return await trace(self.engine.context, ending.summary if is_models else "")
        except Exception as error:  # The task must end all the same.
            text = tr("The figures and quotations could not be traced. {cause}")
            self._journal.record(e.UserTold(text=text.format(cause=user_message(error, _log))))
            return Traced()


_UNKNOWN = (
    "A crash or a fault cut this short, and it was not run again. Find out what it did before repeating it."
)


async def settle_interrupted(engine: Engine) -> None:
    """Calls that could not have had an effect stay open, and are proposed again."""
    context, gate = engine.context, engine.loop.gate
    state = context.journal.state
    for request in list(state.requests.values()):
        if not (state.owner_of(request.call_id) or request.call_id in (e.REVIEW, *e.LIMIT_QUESTIONS)):
            engine.loop.requests.withdraw(request, tr("The check will be run again."))
    engine.background.forget_lost()
    for call_id, progress in list(state.progress.items()):
        if (started := progress.started) is None or state.request_for(call_id):
            continue
        call = Call(id=call_id, tool=started.tool, arguments="")
        with acting_as(owner := state.owner_of(call_id)):
            if progress.landed:
                context.boundary.release()
                lost = "Its changes were made, but its output was lost in an interruption."
                gate.finish(call, e.Effects(output=lost))
            elif started.risk == "open":
                unknown = e.Effects(status="unknown", output=_UNKNOWN)
                gate.finish(call, await engine.committer.recover(call_id, unknown))
            elif owner is None:
                gate.finish(call, e.Effects(status="cancelled", output="Interrupted."))
    if context.setup.client:
        for call in list(state.agent.open_calls.values()):
            gate.recall(call.id, why := "its client no longer waited for it")
            gate.cancel(call, why)


def cancel_open_calls(engine: Engine) -> None:
    state = engine.context.journal.state
    for request in list(state.requests.values()):
        engine.loop.requests.withdraw(request, tr("The task was stopped."))
        is_check = request.call_id != e.REVIEW and not state.owner_of(request.call_id)
        if isinstance(request, e.ApprovalRequested) and is_check:
            _cancel(engine, Call(id=request.call_id, tool=request.tool, arguments=""))
    output = "The user stopped the task while the helper worked. Look at what it left before going on."
    for helper in list(state.helpers.values()):
        with acting_as(helper.id):
            for call in list(helper.open_calls.values()):
                _cancel(engine, call)
        engine.loop.subagent_results.end(helper, e.Effects(status="cancelled", output=output))
    for call in list(state.main.open_calls.values()):
        if reports := state.reports.get(call.id):
            done = wording.untrusted("\n\n".join(each.report for each in reports if each.is_done))
            kept = wording.shortened(f"{output} What was finished:\n{done}", engine.context.output_limit)
            engine.loop.gate.finish(call, e.Effects(status="cancelled", output=kept))
        else:
            _cancel(engine, call)


def _cancel(engine: Engine, call: Call) -> None:
    engine.loop.gate.cancel(call, "the user stopped the task")
