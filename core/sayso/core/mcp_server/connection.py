"""Connects an MCP client to a task in one folder. Calls go to the task, and their results come back."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, assert_never

from sayso.core.agent.client_turn import ClientTurns
from sayso.core.app.engine import Engine
from sayso.core.app.task import Task
from sayso.core.base.errors import SaysoError, user_message
from sayso.core.base.language import tr
from sayso.core.base.values import new_id, to_json
from sayso.core.base.visible import visible
from sayso.core.llm.model import Call
from sayso.core.mcp_server import offered_tools
from sayso.core.services import Services
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.workspace.folder import check_workspace

CLOSED = "Rejected: the user closed Sayso's window."
_UNTIL_RESUMED = "Calls are refused until the user presses Resume in Sayso's window."
_DRAFTED = (
    "These changes are only in a draft. Sayso's tools see them, but the real folder, and so any other tool,"
    " does not until the user applies the draft in Sayso's window."
)
_MAX_OUTPUT = 2000
_MAX_NAME_LENGTH = 40
_REPORT_SECONDS = 2

CreateTask = Callable[[str, str], Awaitable[Task]]
"""Creates a task from a title and a client's name, and shows it in the window."""
ReportProgress = Callable[[str], Awaitable[None]]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClientResult:
    text: str
    ok: bool = False
    images: tuple[tuple[str, bytes], ...] = ()
    """The media type and contents of each."""


def local_only_error() -> SaysoError:
    return SaysoError(
        tr(
            "This folder, or one that was granted to the task, is local-only. Its data is kept from other"
            " agents, since their models may be hosted. Choose another folder, or lift the mark in Settings."
        )
    )


class Channel:
    """Passes a client's calls to its task, and returns their results with any notifications."""

    def __init__(self, task: Task, engine: Engine) -> None:
        """Starts the task."""
        assert isinstance(engine.loop.turn_source, ClientTurns)
        self.task, self._context = task, engine.context
        self._gate, self._turns = engine.loop.gate, engine.loop.turn_source
        self._journal, self._state = engine.context.journal, task.state
        self._results: dict[str, asyncio.Future[e.Effects]] = {}
        self._notices = _Notifications()
        self._turns.connected = True
        task.listen(self._on_event)
        task.send(c.Resume())
        self._show(tr("{client} connected. Closing this window rejects whatever waits, and disconnects it."))

    async def submit(self, call: Call) -> asyncio.Future[e.Effects]:
        """Put a call in the queue. Raises `SaysoError`."""
        await self._check_local_only()
        result = self._results[call.id] = asyncio.get_running_loop().create_future()
        if not self._turns.connected:
            self._answer(call.id, e.Effects(status="rejected", output=CLOSED))
        elif finished := self._state.finished:
            self._answer(call.id, e.Effects(status="cancelled", output=_halted_text(finished)))
        else:
            self._turns.add(call)
        return result

    async def collect(self, call: Call, result: asyncio.Future[e.Effects]) -> ClientResult:
        """Cancelling this withdraws the call, unless it is already running. Raises `SaysoError`."""
        try:
            effects = await asyncio.shield(result)
            await self._check_local_only()
            images = await asyncio.to_thread(lambda: tuple(map(_read_image, effects.images)))
        except asyncio.CancelledError:
            if self._state.request_for(call.id):
                self._show(tr("{client} no longer waits for this call, so its card was withdrawn."))
            self._cancel(call.id, "the client stopped waiting for it")
            result.add_done_callback(
                lambda _: self._notices.add_late_result(call.tool, result.result().output)
            )
            raise
        text = "\n\n".join(filter(None, (effects.output, self._notices.take())))
        return ClientResult(text, effects.status == "ok", images)

    def progress_text(self, call_id: str) -> str:
        """What a call is waiting for, in words for the client's user."""
        if self._state.requests:
            return tr("Waiting for you in Sayso's window")
        if self._state.paused and call_id not in self._state.progress:
            return tr("Paused in Sayso's window")
        return tr("Running") if call_id in self._state.agent.open_calls else tr("Waiting for its turn")

    async def close(self) -> None:
        """Reject what waits, stop what runs, and end the task. A draft is kept."""
        state, message = self._state, tr("The connection has ended.")
        self._turns.disconnect(message)
        card = next(filter(None, map(state.request_for, self._results)), None)
        for call_id in self._results.keys() - state.agent.open_calls.keys():
            self._cancel(call_id, "the user closed Sayso's window")
        self._notices.add("The user has closed Sayso's window, so its tools are no longer available.")
        if card:
            self.task.send(c.Reject(request_id=card.request_id))
            await self._journal.until(lambda: card.request_id not in state.requests)
        if state.agent.open_calls or state.draft or state.paused:
            self._show(message)
            self.task.send(c.Stop())
        await self._journal.until(lambda: state.finished)
        await self.task.idle()

    def abandon(self) -> None:
        """Answer every call now, because the task is being deleted and may never answer."""
        self._turns.connected = False
        self._answer_all("The user deleted this task in Sayso's window, which stops its calls.")

    async def _check_local_only(self) -> None:
        if await asyncio.to_thread(lambda: self._context.local_only):
            raise local_only_error()

    def _show(self, text: str) -> None:
        self._journal.record(e.UserTold(text=text.format(client=self.task.record.setup.client)))

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.Transient):
            return
        match event:
            case e.CallFinished():
                effects = e.Effects(status=event.status, output=event.output, images=event.images)
                self._answer(event.call_id, effects)
            case e.TaskFinished():
                self._answer_all(_halted_text(event) if self._turns.connected else CLOSED)
            case e.UserSaid():
                self._notices.add("\nAttached: ".join([f"The user says: {event.text}", *event.attachments]))
            case e.ModelTold():
                self._notices.add(event.text)
            case e.DraftChanged():
                self._notices.add(_DRAFTED)
            case e.ChangesApplied(call_id=None | e.REVIEW, undoes=None, recovered=False):
                self._notices.add(f"The user applied the draft, which {wording.changed(event.change_set)}.")
            case (
                e.ModelReplied() | e.CallStarted() | e.ChangesApplied() | e.TaskStarted() | e.UserTold()
                | e.PlanUpdated() | e.ApprovalRequested() | e.QuestionAsked() | e.RequestWithdrawn()
                | e.UndoFinished() | e.HelperStarted() | e.HelperFinished() | e.Bookkeeping()
                | e.RefreshStarted() | e.Rewound()
            ):  # fmt: skip
                pass
            case _:
                assert_never(event)

    def _answer(self, call_id: str, effects: e.Effects) -> None:
        if result := self._results.pop(call_id, None):
            result.set_result(effects)

    def _answer_all(self, output: str) -> None:
        for call_id in list(self._results):
            self._cancel(call_id, "the task had ended")
            self._answer(call_id, e.Effects(status="cancelled", output=output))

    def _cancel(self, call_id: str, why: str) -> None:
        self._turns.drop(call_id)
        self._gate.recall(call_id, why)


def _halted_text(finished: e.TaskFinished) -> str:
    if finished.outcome == "stopped":
        return f"Not run: the user stopped the task. {_UNTIL_RESUMED}"
    return f"Sayso cannot go on: {finished.summary}\n{_UNTIL_RESUMED}"


def _read_image(name: str) -> tuple[str, bytes]:
    return "image/png" if name.endswith(".png") else "image/jpeg", Path(name).read_bytes()


class _Notifications:
    """What happens in the window between calls. MCP can only deliver it with the next result."""

    def __init__(self) -> None:
        self._items: list[str] = []

    def add(self, text: str) -> None:
        if text not in self._items[-1:]:
            self._items.append(text)

    def add_late_result(self, tool: str, output: str) -> None:
        """A client that timed out is likely to retry, so it must learn whether its first call took effect."""
        shown = wording.untrusted(wording.shortened(output, _MAX_OUTPUT))
        self.add(f"An earlier {tool} call, which timed out or was cancelled, ended like this:\n{shown}")

    def take(self) -> str:
        items, self._items = self._items, []
        return "\n".join(f"<sayso>{item}</sayso>" for item in items)


def servable(folder: Path, services: Services) -> Path:
    """The folder's real path. Touches the disk, and raises `SaysoError` if no client may work there."""
    root = check_workspace(folder, services.home)
    if services.settings.load().privacy.covers(root):
        raise SaysoError(f"{root}: {local_only_error()}")
    return root


class ClientConnection:
    """The client's first call creates its task."""

    def __init__(self, root: Path, services: Services, new_task: CreateTask) -> None:
        self.root, self._services, self._new_task = root, services, new_task
        self._opening: asyncio.Task[Channel] | None = None
        self._channel: Channel | None = None
        self._submit_lock = asyncio.Lock()
        self._closed = False

    async def call(
        self, client: str, tool: str, arguments: dict[str, Any], report: ReportProgress
    ) -> ClientResult:
        """Calls are taken in the order of their arrival. Cancelling this withdraws the call."""
        if tool not in offered_tools.NAMES:
            return ClientResult(f"There is no tool called {tool!r}. Use {', '.join(offered_tools.NAMES)}.")
        call = Call(id=new_id(), tool=tool, arguments=to_json(arguments))
        reporting = asyncio.create_task(self._keep_reporting(call, report))
        try:
            async with self._submit_lock:
                if self._closed:
                    return ClientResult(CLOSED)
                channel = self._channel or await self._open_once(client)
                result = await channel.submit(call)
            return await channel.collect(call, result)
        except Exception as error:
            return ClientResult(user_message(error, _log))
        finally:
            reporting.cancel()

    def forget(self, task: Task) -> None:
        """The user is deleting this task. If it is the client's, the next call begins another."""
        if self._channel and self._channel.task is task:
            self._channel.abandon()
            self._channel = None

    async def close(self) -> None:
        """Every call has its result when this returns."""
        self._closed = True
        if self._opening:
            await asyncio.wait([self._opening])
        if self._channel:
            await self._channel.close()

    async def _open_once(self, client: str) -> Channel:
        """Shielded, so that a call cancelled meanwhile does not leave a half-created task."""
        if self._opening is None or self._opening.done():
            self._opening = asyncio.create_task(self._open(_display_name(client)))
        return await asyncio.shield(self._opening)

    async def _open(self, client: str) -> Channel:
        await asyncio.to_thread(servable, self.root, self._services)
        task = await self._new_task(tr("Calls from {client}").format(client=client), client)
        self._channel = Channel(task, await task.prepare())
        return self._channel

    async def _keep_reporting(self, call: Call, report: ReportProgress) -> None:
        while True:
            await asyncio.sleep(_REPORT_SECONDS)
            opening = tr("Opening Sayso's window")
            await report(self._channel.progress_text(call.id) if self._channel else opening)


def _display_name(name: str) -> str:
    return visible(" ".join(name.split())[:_MAX_NAME_LENGTH]) or tr("An MCP client")
