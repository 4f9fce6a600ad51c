"""Sets up a task from the command line's flags, and connects it to the terminal or the JSON protocol."""

import asyncio
import json
import logging
import signal
import sys
from argparse import Namespace
from typing import Any, Protocol

from pydantic import TypeAdapter, ValidationError

from sayso.core.app.task import Task
from sayso.core.base.errors import SaysoError, user_message
from sayso.core.base.language import tr
from sayso.core.base.limits import MAX_LINE_LENGTH
from sayso.core.base.line_reader import read_lines
from sayso.core.base.profile import Profile
from sayso.core.base.settings import DEFAULT_PROFILE
from sayso.core.base.stopping import unless
from sayso.core.base.values import describe_invalid, to_json_line
from sayso.core.services import Services
from sayso.core.store.log import Setup
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.commands import Command, check_command

_CHANGES = {"__all__": {"path", "kind", "source", "diff"}}
_STEPS = {"__all__": {"id", "title", "status", "check", "evidence"}}
_WARNINGS = {"__all__": {"kind", "path", "text"}}
_CLAIMS = {"__all__": {"path", "text", "status", "source", "passage"}}
_NESTED_FIELDS: dict[str, Any] = {
    "changes": _CHANGES,
    "steps": _STEPS,
    "warnings": _WARNINGS,
    "claims": _CLAIMS,
    "offers": {"__all__": {"key", "text"}},
}

_PUBLIC_FIELDS = {
    "task_started": "task_id mode boundary",
    "plan_updated": "version by steps",
    "approval_requested": "request_id call_id tool arguments changes warnings output rules offers helper"
    " agent",
    "question_asked": "request_id question choices",
    "request_withdrawn": "request_id reason",
    "model_streamed": "kind text",
    "model_retrying": "reason attempt seconds",
    "output_streamed": "call_id text",
    "changes_applied": "change_id changes warnings recovered doubtful",
    "undo_finished": "left_alone",
    "rewound": "version steps",
    "call_finished": "call_id tool status output allowed_by agent",
    "helper_started": "call_id name model step_id agent",
    "helper_finished": "call_id agent",
    "model_changed": "profile model",
    "mode_changed": "mode",
    "pause_changed": "paused",
    "background_started": "job_id call_id command",
    "background_ended": "job_id",
    "user_told": "text",
    "command_refused": "reason request_id",
    "task_finished": "outcome summary files tally caveats claims",
}
"""The events and fields that scripts may rely on. All others are internal, and are not printed."""


class JsonLines:
    def __init__(self) -> None:
        self._commands: TypeAdapter[Command] = TypeAdapter(Command)

    def show(self, event: e.Event) -> None:
        if event.type not in _PUBLIC_FIELDS:
            return
        names = ["type", *_PUBLIC_FIELDS[event.type].split()]
        data = event.model_dump(include={name: _NESTED_FIELDS.get(name, True) for name in names})
        for step in data.get("steps", ()):
            if check := step["check"]:
                step["check"] = {key: value for key, value in check.items() if value is not None}
        print(to_json_line(data))

    def read(self, line: bytes) -> Command | None:
        try:
            return self._commands.validate_python(json.loads(line)) if line.strip() else None
        except ValidationError as error:
            message = tr("That is not a valid command: {cause}")
            raise SaysoError(message.format(cause=describe_invalid(error))) from error
        except (ValueError, RecursionError) as error:
            raise SaysoError(tr("That line is not JSON: {cause}").format(cause=error)) from error


_WAITING_FOR_INPUT = 3

_log = logging.getLogger(__name__)


class Frontend(Protocol):
    def show(self, event: e.Event) -> None: ...

    def read(self, line: bytes) -> c.Command | None:
        """Raises `SaysoError` for a line that is not a valid command."""
        ...


async def drive(task: Task, first: c.Command, frontend: Frontend) -> int:
    """Runs until the task ends or needs input that cannot come. Closes it, and returns the exit status."""
    started, finished, input_closed = asyncio.Event(), asyncio.Event(), asyncio.Event()
    outcome: e.Outcome | None = None

    def on_event(event: e.Event) -> None:
        nonlocal outcome
        if finished.is_set():
            return
        try:
            frontend.show(event)
        except OSError:  # the reader has gone, or the disk is full
            task.send(c.Stop())
        finally:
            if isinstance(event, e.CommandRefused) and not started.is_set():
                outcome = "error"  # The first command was refused, so nothing will start.
                finished.set()
            started.set()
            if isinstance(event, e.TaskFinished):
                outcome = event.outcome
                finished.set()

    def on_line(line: bytes) -> None:
        try:
            if len(line) > MAX_LINE_LENGTH:
                raise SaysoError(tr("A line can hold {most:,} bytes.").format(most=MAX_LINE_LENGTH))
            if not finished.is_set() and (command := frontend.read(line)):
                task.send(command)
        except Exception as error:
            on_event(e.CommandRefused(reason=user_message(error, _log)))

    async def wait_until_out_of_input() -> None:
        await started.wait()
        read_lines(on_line, input_closed.set)
        await input_closed.wait()
        await task.waiting_for_input()

    try:
        check_command(first)
        await task.prepare()
        task.listen(on_event)
        task.send(first)
        _stop_on_signals(task)
        await unless(wait_until_out_of_input(), finished.wait())
        if outcome is None:
            return _WAITING_FOR_INPUT
        return 0 if outcome == "success" else 1
    finally:
        await task.close()


def _stop_on_signals(task: Task) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.send, c.Stop()))
        else:
            loop.add_signal_handler(number, task.send, c.Stop())


async def setup_from(services: Services, options: Namespace) -> Setup:
    try:
        given = Profile(base_url=options.base_url, model=options.model) if options.base_url else None
    except ValidationError as error:
        raise SaysoError(describe_invalid(error)) from error
    return Setup(
        workspace=options.workspace,
        mode=options.mode,
        boundary=options.boundary,
        profile=given or options.profile or DEFAULT_PROFILE,
        context_tokens=options.context_tokens,
        max_calls=options.max_calls or (await services.read_settings()).limits.max_calls,
    )
