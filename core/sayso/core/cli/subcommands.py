"""What each subcommand does. Each returns its exit status."""

import asyncio
import logging
import sys
from argparse import Namespace
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from sayso.core.agent.client_turn import client_gone
from sayso.core.app.freshness import outdated_in_words, outdated_results
from sayso.core.app.tasks import create_task, open_task
from sayso.core.base.errors import SaysoError, explain
from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.values import to_json
from sayso.core.base.visible import visible, visible_line
from sayso.core.cli.driver import JsonLines, drive, setup_from
from sayso.core.cli.menu_entry import desktop_entry
from sayso.core.cli.playbooks import playbook
from sayso.core.cli.schedules import schedule
from sayso.core.cli.setup import doctor, import_settings
from sayso.core.cli.terminal import Terminal
from sayso.core.export.formats import export_to, exported, format_of
from sayso.core.services import Services
from sayso.core.store.log import UnreadableTask
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.lineage import Outdated

_BAD_USAGE = 2

_log = logging.getLogger(__name__)


async def run_subcommand(options: Namespace) -> int:
    subcommands = {
        "run": _run,
        "resume": _resume,
        "refresh": _refresh,
        "undo": _undo,
        "tasks": _tasks,
        "doctor": doctor,
        "desktop-entry": desktop_entry,
        "export": _export,
        "playbook": playbook,
        "schedule": schedule,
        "import": import_settings,
    }
    try:
        services = Services(Home.locate())
        with services.faults.watch():
            try:
                with suppress(SaysoError):  # A broken file stops only the subcommands that need it.
                    await services.read_settings()
                return await subcommands[options.subcommand](services, options)
            except (SaysoError, OSError):
                raise
            except Exception:
                _log.exception("`sayso %s` failed", options.subcommand)
                return 1
            finally:
                await services.close()
    except (SaysoError, OSError) as error:
        message = explain(error) if isinstance(error, OSError) else str(error)
        print(f"sayso: {visible(message)}", file=sys.stderr)
        return _BAD_USAGE


async def _run(services: Services, options: Namespace) -> int:
    task = await create_task(services, options.task, await setup_from(services, options))
    return await drive(task, c.Say(text=options.task), JsonLines() if options.json else Terminal())


async def _resume(services: Services, options: Namespace) -> int:
    record = await services.log.task(options.task_id)
    if not record.readable:
        raise UnreadableTask
    if record.setup.client:
        raise client_gone()
    lasting = ["model_changed", "refresh_started"]
    if record.setup.needs_model and not await services.log.events(options.task_id, lasting):
        await services.profile(record.setup.profile)
    first = c.Say(text=options.message) if (options.message or "").strip() else c.Resume()
    if isinstance(first, c.Resume) and not await services.log.events(options.task_id, ["user_said"]):
        raise SaysoError(tr("This task never began. Resume it with a message that says what to do."))
    task = await open_task(services, options.task_id)
    return await drive(task, first, JsonLines() if options.json else Terminal(task.state.history))


async def _refresh(services: Services, options: Namespace) -> int:
    record = await services.log.task(options.task_id)
    if record.readable and not await asyncio.to_thread(outdated_results, services.home, [record]):
        print(tr("No result of this task is out of date."), file=sys.stderr)
        return 0
    task = await open_task(services, options.task_id)
    return await drive(task, c.Refresh(), JsonLines() if options.json else Terminal(task.state.history))


async def _undo(services: Services, options: Namespace) -> int:
    await services.read_settings()
    task = await open_task(services, options.task_id)
    events: list[e.Event] = []
    try:
        task.listen(events.append)
        await task.settle()
        task.send(c.Undo(change_id=options.change))
        await task.idle()
    finally:
        await task.close()
    finished = next((event for event in events if isinstance(event, e.UndoFinished)), None)
    if finished is None:
        raise SaysoError(next(event.reason for event in events if isinstance(event, e.CommandRefused)))
    applied = any(isinstance(event, e.ChangesApplied) and event.undoes is not None for event in events)
    for event in events:
        if isinstance(event, e.ChangesApplied | e.UndoFinished):
            Terminal().show(event)
    if not (applied or finished.left_alone):
        print(tr("There is nothing to undo."))
    return 1 if finished.left_alone else 0


async def _tasks(services: Services, options: Namespace) -> int:
    tasks = await services.log.tasks()
    outdated = await asyncio.to_thread(outdated_results, services.home, tasks)
    for task in tasks:
        stale = outdated.get(task.task_id, Outdated())
        updated = datetime.fromtimestamp(task.updated).astimezone()
        if options.json:
            fields = {"task_id": task.task_id, "title": task.title, "status": task.status}
            fields |= {"workspace": task.setup.workspace, "updated": updated.isoformat()}
            print(to_json({**fields, "stale": sorted(stale.results)}))
        else:
            print(f"{task.task_id}  {updated:%Y-%m-%d %H:%M}  {task.status:8} {visible(task.title)}")
            if stale.results:
                print(f"{'':14}{visible_line(outdated_in_words(stale))}")
    return 0


async def _export(services: Services, options: Namespace) -> int:
    if options.output:
        path = Path(options.output)
        await export_to(path, services.log, options.task_id, options.format or format_of(path))
    else:
        lines = await exported(services.log, options.task_id, options.format or "markdown")
        sys.stdout.buffer.writelines(lines)
        sys.stdout.buffer.flush()
    return 0
