"""`sayso playbook`: list, save and run."""

import asyncio
import os
import sys
from argparse import Namespace
from pathlib import Path

from sayso.core.app.task import Task
from sayso.core.app.tasks import create_task, open_task
from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.base.line_reader import read_lines
from sayso.core.base.values import to_json
from sayso.core.base.visible import visible, visible_line
from sayso.core.cli.driver import JsonLines, drive, setup_from
from sayso.core.cli.terminal import Terminal
from sayso.core.playbooks import repository
from sayso.core.playbooks.binding import attachments, bind, values_from
from sayso.core.playbooks.repository import render
from sayso.core.services import Services
from sayso.core.task import commands as c
from sayso.core.task.playbook import Playbook
from sayso.core.workspace.folder import check_grant, check_workspace, require_folder

_MAX_DRY_RUNS = 3


async def playbook(services: Services, options: Namespace) -> int:
    return await {"list": _list, "save": _save, "run": _run}[options.action](services, options)


async def _list(services: Services, options: Namespace) -> int:
    playbooks, broken = await asyncio.to_thread(repository.listing, services.home)
    for path, saved in playbooks.items():
        if options.json:
            parameters = {name: parameter.model_dump() for name, parameter in saved.parameters.items()}
            print(to_json({"name": saved.name, "path": str(path), "parameters": parameters}))
            continue
        print(visible_line(f"{saved.name}  ({saved.outline})  {path}"))
        for name, parameter in saved.parameters.items():
            default = parameter.type.upper() if parameter.default is None else parameter.default
            print(visible_line(f"    {name}={default}  {parameter.description}").rstrip())
    for file in broken:
        _print_status(file.text)
    if not (playbooks or broken or options.json):
        _print_status(tr("There are no playbooks yet. Make one with `sayso playbook save TASK_ID`."))
    return 0


async def _run(services: Services, options: Namespace) -> int:
    values = values_from(options.set)
    path = await asyncio.to_thread(repository.find, services.home, options.playbook)
    run = bind(await asyncio.to_thread(repository.load, path), values)
    root = await asyncio.to_thread(check_workspace, Path(options.workspace), services.home)
    chosen = await asyncio.to_thread(attachments, run, root)
    for name in chosen:
        await asyncio.to_thread(check_grant, root, name, services.home)
    setup = (await setup_from(services, options)).model_copy(update={"performance": run})
    task = await create_task(services, run.playbook.task, setup)
    first = c.Say(text=run.playbook.task, attachments=chosen)
    return await drive(task, first, JsonLines() if options.json else Terminal())


async def _save(services: Services, options: Namespace) -> int:
    output = Path(options.output) if options.output else None
    if output:
        await asyncio.to_thread(_check_output, output)
    task = await open_task(services, options.task_id)
    try:
        approved = await _generate_approved(task, ask=not options.yes)
    finally:
        await task.close()
    if approved is None:
        _print_status(tr("Nothing was saved."))
        return 1
    if output:
        await asyncio.to_thread(repository.write, output, render(approved))
    else:
        output = await asyncio.to_thread(repository.add, services.home, approved, render(approved))
    print(visible(tr("Saved as {path}").format(path=output)))
    return 0


def _check_output(path: Path) -> None:
    """Called first, so that a bad path fails before the model's request is paid for."""
    require_folder(path.parent)
    if os.path.lexists(path):
        raise SaysoError(tr("{path} exists already. Remove it, or choose another name.").format(path=path))


async def _generate_approved(task: Task, *, ask: bool) -> Playbook | None:
    from sayso.core.app.playbook_dry_run import dry_run
    from sayso.core.app.playbook_generator import PlaybookGenerator

    generator, to_fix = await PlaybookGenerator.of(task), None
    answers: asyncio.Queue[bytes | None] = asyncio.Queue()
    for attempt in range(_MAX_DRY_RUNS):
        generated = await generator.write(task, _print_status, to_fix)
        print(visible("\n".join([render(generated.playbook), *(f"! {note}" for note in generated.notes)])))
        if ask:
            print(tr("Type y to try these scripts in the sandbox and save them, or n to give up."))
            if not attempt:
                read_lines(answers.put_nowait, lambda: answers.put_nowait(None))
            if (await answers.get() or b"").strip().lower() not in (b"y", b"yes"):
                return None
        result = await dry_run(task, generated.playbook)
        _print_status(result.text)
        if not result.failed:
            return generated.playbook
        to_fix = generated.playbook, result.text
    return None


def _print_status(text: str) -> None:
    print(visible(text), file=sys.stderr)
