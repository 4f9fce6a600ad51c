"""An open task: commands go in and events come out. The window and the command line use only this."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sayso.core.agent.client_turn import client_gone
from sayso.core.app import steering
from sayso.core.app.engine import Engine
from sayso.core.app.rewinding import Moment, go_back
from sayso.core.app.runs import Runs
from sayso.core.approval.requests import Requests
from sayso.core.approval.writer import Writer
from sayso.core.base.errors import SaysoError, user_message
from sayso.core.base.language import tr
from sayso.core.base.stopping import Stopped, unless
from sayso.core.services import Services
from sayso.core.store.journal import Journal, Listener
from sayso.core.store.log import TaskRecord
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.commands import check_command
from sayso.core.task.context import Projections
from sayso.core.task.privacy import LocalOnlyPolicy
from sayso.core.workspace.listing import Change
from sayso.core.workspace.undo import Reversal

_log = logging.getLogger(__name__)


class Task:
    def __init__(
        self, record: TaskRecord, projections: Projections, services: Services, on_close: Callable[[], None]
    ) -> None:
        self.record = record
        self.state = projections.state
        """This includes events that are not on the disk yet, which the listeners have not heard of."""
        self._services, self._on_close = services, on_close
        self._journal = Journal(record.task_id, services.log, projections)
        self._stop = asyncio.Event()
        self._requests = Requests(self._journal, self._stop)
        root = Path(record.setup.workspace)
        self._writer = Writer(
            root,
            services.home,
            services.contents,
            self._journal,
            self._stop,
            services.sweep,
            partial(steering.note_undo, self._journal),
        )
        self._grant_policy = steering.GrantPolicy(
            root, services.home, LocalOnlyPolicy(services.settings, root, self.state)
        )
        self._runs = Runs(record, services, self._journal, self._requests, self._writer, self._stop)
        self._spawned: set[asyncio.Task[None]] = set()
        self._last_message: asyncio.Task[None] | None = None

    @property
    def _busy(self) -> bool:
        return bool(self._runs.current or self._spawned)

    @property
    def in_use(self) -> bool:
        """Whether closing it would interrupt something."""
        serving = self.record.setup.client and not self.client_disconnected
        browsing = self._runs.engine and self._runs.engine.browser.taken_over
        return self._busy or bool(self.state.background or serving or browsing)

    @property
    def client_disconnected(self) -> bool:
        """Whether its calls came from an MCP client that is no longer connected."""
        return self._runs.client_disconnected

    def listen(self, listener: Listener) -> None:
        """Hear of all that happens from now on."""
        self._journal.listen(listener)

    def send(self, command: c.Command) -> None:
        """Never blocks or raises: a command that cannot be carried out gets `CommandRefused`."""
        if self._runs.closing:
            return
        if not self._busy:
            self._stop.clear()
        try:
            check_command(command)
            self._dispatch(command)
        except SaysoError as refusal:
            self._journal.announce(e.CommandRefused(reason=str(refusal)))

    def start_scheduled(self, fired: e.ScheduleFired, first: c.Say) -> None:
        self._runs.open_with(fired)
        self.send(first)

    async def set_aside(self, why: str) -> None:
        """End it as stopped, with no card left waiting. Its draft is kept."""
        await self._runs.set_aside(why, self._spawned)

    async def prepare(self) -> Engine:
        """Raises `SaysoError` if the task cannot run as things are."""
        return await self._runs.prepare()

    async def settle(self) -> None:
        """Clean up what a crash left half done, without resuming. Starting a run also does this."""
        await self._runs.settle()

    async def preview(self, undo: c.Undo) -> tuple[Reversal, tuple[Change, ...]]:
        reversal = await self._writer.preview_undo(undo)
        return reversal, await asyncio.to_thread(self._writer.inspector.listing, reversal.change_set)

    async def moment(self, command: c.Rewind) -> Moment:
        """Where it would lead. Raises `SaysoError` if the task cannot go there."""
        if self.record.setup.client:
            raise SaysoError(tr("Another agent made this task's calls, so Sayso cannot make it forget them."))
        moment = await asyncio.to_thread(Moment.of, self.state, command)
        await asyncio.to_thread(moment.check_draft, self._services.contents)
        return moment

    async def files(self) -> tuple[str, ...]:
        return await self._writer.files()

    async def secrets(self) -> tuple[str, ...]:
        return await (await self.prepare()).context.boundary.secrets()

    async def waiting_for_input(self) -> None:
        """Returns once nothing more can happen without a command."""
        paused = self._journal.until(lambda: self.state.paused and not self.state.progress)
        await unless(paused, self._requests.waiting_for_input.wait())

    async def idle(self) -> None:
        """Returns once the loop and the work of every command have ended, and their events are out."""
        while busy := [work for work in (*self._spawned, self._runs.current) if work and not work.done()]:
            await asyncio.wait(busy)
        with suppress(SaysoError):
            await self._journal.flush()

    async def close(self) -> None:
        """Running work is stopped, but a request that waits is left for the next time."""
        self._runs.closing = True
        self._stop.set()
        try:
            await self.idle()
            if self._runs.engine:
                await self._runs.engine.context.close()
            await self.idle()
        finally:
            self._on_close()

    def _dispatch(self, command: c.Command) -> None:
        journal = self._journal
        match command:
            case c.Approve() | c.Edit() | c.Reject() | c.Rehearse() | c.KeepCells() | c.Answer():
                self._requests.deliver(command)
                if not self._busy and command.request_id in self.state.requests:
                    self._runs.start()  # a fault ended the last run, and left the card
            case c.Say() | c.Resume() if self.client_disconnected:
                raise client_gone()
            case c.Say(helper=str(helper)):
                if command.attachments or not command.text.strip():
                    raise SaysoError(tr("A message to a helper needs words, and takes no attachments."))
                steering.working_helper(self.state, helper)
                journal.record(e.UserSaid(text=command.text, helper=helper))
            case c.StopHelper(helper=helper):
                steering.stop_helper(journal, self._requests, helper)
            case c.Say(attachments=()) if self._last_message is None or self._last_message.done():
                self._runs.say(e.UserSaid(text=command.text))
            case c.Say():
                self._last_message = self._spawn(self._say_after(self._last_message, command))
            case c.Pause() if not self._runs.current:
                raise SaysoError(tr("The task is not running."))
            case c.Pause() | c.Resume() if self._runs.current:
                journal.record(e.PauseChanged(paused=isinstance(command, c.Pause)))
            case c.Resume():
                self._runs.start()
            case c.Stop():
                self._stop.set()
                if self._runs.engine:
                    self._spawn(self._runs.engine.background.stop_all())
            case c.EditPlan():
                steering.edit_plan(journal, self._requests, command)
                self._spawn(self._check_again())
            case c.SetMode(mode=mode):
                steering.set_mode(journal, mode)
            case c.SetModel(profile=name):
                self._spawn(self._set_model(name))
            case c.DiscardDraft():
                draft = self.state.draft
                steering.discard_draft(journal, self._requests)
                self._spawn(self._writer.release([draft]))
            case c.RevokeRule(rule=rule):
                journal.record(e.RulesChanged(rules=tuple(each for each in self.state.rules if each != rule)))
            case c.RevokePermit(key=key):
                journal.record(
                    e.PermitsChanged(permits=tuple(p for p in self.state.permits.values() if p.key != key))
                )
            case c.Grant():
                self._spawn(steering.grant(journal, self._grant_policy, command))
            case c.Review():
                self._spawn(self._review())
            case c.Undo():
                self._spawn(self._undo(command))
            case c.Rewind():
                self._spawn(self._rewind(command))
            case c.Refresh():
                self._spawn(self._runs.refresh())
            case c.StopBackground(job_id=job_id) if self._runs.engine:
                self._spawn(self._runs.engine.background.stop(job_id))
            case c.StopBackground():
                raise SaysoError(tr("No background command is running."))

    async def _say_after(self, earlier: asyncio.Task[None] | None, command: c.Say) -> None:
        """Attachments take a while to check, and a later message must not overtake them."""
        if earlier:
            await asyncio.wait([earlier])
        names = await steering.attach(self._journal, self._grant_policy, command.attachments)
        self._runs.say(e.UserSaid(text=command.text, attachments=names))

    async def _review(self) -> None:
        if not self.state.draft:
            raise SaysoError(tr("The draft is empty."))
        engine, steering_count = await self.prepare(), self.state.agent.steering_count
        try:
            await engine.loop.review.show()
        except Stopped:
            if not self._runs.closing and (request := self.state.request_for(e.REVIEW)):
                self._requests.withdraw(request, tr("The task was stopped."))
            return
        if self.state.agent.steering_count != steering_count:
            self._runs.start()  # it was sent back
        await self._check_again()

    async def _set_model(self, name: str) -> None:
        model, size = await (await self.prepare()).context.resolve_model(await self._services.profile(name))
        self._journal.record(e.ModelChanged(profile=name, model=model, context_tokens=size))

    async def _undo(self, command: c.Undo) -> None:
        await steering.undo(self._journal, self._writer, command)
        await self._check_again()

    async def _rewind(self, command: c.Rewind) -> None:
        moment, text = await self.moment(command), (command.text or "").strip()
        if not (text or moment.state.said):
            raise SaysoError(tr("Say what you would like done."))
        why = tr("You went back to an earlier moment.")
        async with self._runs.suspended(why, self._spawned - {asyncio.current_task()}):
            for job_id in self.state.background.keys() - moment.state.background.keys():
                await (await self.prepare()).background.stop(job_id)
            moment = await self.moment(c.Rewind(before=moment.seq + 1))  # More may have happened meanwhile.
            await go_back(self._journal, self._writer, moment, "" if text else command.call_id or "")
            if text:
                attachments = moment.message.attachments if moment.message else ()
                self._runs.say(e.UserSaid(text=text, attachments=attachments))
            await self._runs.index()

    async def _check_again(self) -> None:
        """The loop does this by itself while it runs."""
        if not self._runs.current and any(step.awaits_check for step in self.state.plan.steps):
            async with (engine := await self.prepare()).committer.lock:
                await engine.loop.checker.check_completed(may_ask=False)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run a command's slow work concurrently with the loop."""

        async def run() -> None:
            try:
                with suppress(Stopped):
                    await work
            except Exception as error:
                self._journal.announce(e.CommandRefused(reason=user_message(error, _log)))

        self._spawned.add(spawned := asyncio.create_task(run()))
        spawned.add_done_callback(self._spawned.discard)
        return spawned
