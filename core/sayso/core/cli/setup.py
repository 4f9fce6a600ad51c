"""The subcommands for setting Sayso up on a machine: `doctor` and `import`."""

import asyncio
import signal
import tempfile
from argparse import Namespace
from pathlib import Path

from sayso.core.app.storage import clear_storage, measure_storage, part_names
from sayso.core.base.errors import SaysoError
from sayso.core.base.language import byte_size, tr
from sayso.core.base.profile import display_name
from sayso.core.base.settings import DEFAULT_PROFILE
from sayso.core.base.values import to_json
from sayso.core.base.visible import visible, visible_line
from sayso.core.llm.builtin.runtime import lack_of_runtime
from sayso.core.openmanus.importer import Importer
from sayso.core.openmanus.source import Item
from sayso.core.sandbox.detect import describe_boundary, detect
from sayso.core.sandbox.interpreter import find_interpreter, interpreter_advice
from sayso.core.services import Services
from sayso.core.workspace.folder import check_workspace

_DECLINED = 1


async def doctor(services: Services, options: Namespace) -> int:
    """Exits with 2 if the settings file is broken."""
    problems, model, status = list[str](), None, 0
    if options.clear:
        await clear_storage(services, options.clear)
    try:
        profile = (await services.read_settings()).llm.get(DEFAULT_PROFILE)
        model = display_name(profile) if profile else None
        problems += services.settings.mistakes
    except SaysoError as error:
        problems, status = [str(error)], 2
    with tempfile.TemporaryDirectory() as temporary:
        try:
            workspace = check_workspace(Path(options.workspace), services.home)
        except SaysoError as error:
            workspace = Path(temporary)
            problems.append(str(error))
        found = await detect(workspace, services.home)
    if not await asyncio.to_thread(find_interpreter):
        problems.append(interpreter_advice())
    problems += filter(None, [lack_of_runtime()])
    keyring = await asyncio.to_thread(services.models.keys.has_keyring)
    used, limit = await asyncio.to_thread(services.contents.used), services.contents.limit
    sizes = await asyncio.to_thread(measure_storage, services.home)
    if options.json:
        report = {
            "boundary": found.best,
            "reach": describe_boundary(found.best),
            "advice": found.advice,
            "bubblewrap": found.bubblewrap,
            "model": model,
            "keyring": keyring,
            "undo_bytes": used,
            "undo_limit": limit,
            "storage": sizes,
            "storage_bytes": sum(sizes.values()),
            "problems": problems,
        }
        print(to_json(report))
        return status
    no_keyring = tr("none: keys last until Sayso closes, or use SAYSO_API_KEY")
    rows = {
        tr("Boundary"): f"{found.best}. {describe_boundary(found.best)} {found.advice}",
        tr("Bubblewrap"): found.bubblewrap or tr("not found"),
        tr("Model"): model or tr("none yet: open the window, or pass --base-url and --model"),
        tr("Keyring"): tr("available") if keyring else no_keyring,
        tr("Undo storage"): tr("{used} of {limit}").format(used=byte_size(used), limit=byte_size(limit)),
        tr("Settings"): str(services.home.settings),
        tr("Data"): f"{services.home.data} ({byte_size(sum(sizes.values()))})",
    }
    lines = [f"{name:13} {text}" for name, text in rows.items()]
    lines += (
        f"{'':13} {name}: {byte_size(sizes[part])}" for part, name in part_names().items() if sizes[part]
    )
    lines += (f"! {problem}" for problem in problems)
    print(visible("\n".join(lines)))
    return status


async def import_settings(services: Services, options: Namespace) -> int:
    importer = Importer(services.home, services.settings, services.models.keys)
    plan = await asyncio.to_thread(importer.plan, options.path)
    for file in plan.files:
        print(tr("Read {path}").format(path=visible_line(str(file))))
    _print_items(tr("To import:"), plan.taken)
    _print_items(tr("Not imported:"), plan.left)
    print()
    if not plan.taken:
        print(tr("There is nothing to import."))
        return 0
    if plan.lacks_keyring:
        print(tr("There is no keyring, so keys and secrets cannot be kept. The rest can still be imported."))
    if not (options.yes or _confirm_import()):
        print(tr("Nothing was imported."))
        return _DECLINED
    if await asyncio.to_thread(importer.take, plan, plan.taken):
        print(tr("Imported. OpenManus’s files are unchanged."))
    else:
        print(
            tr(
                "Imported, but without keys and secrets, which no keyring took. "
                "Import again once one is unlocked, enter them in Settings, or set SAYSO_API_KEY."
            )
        )
    return 0


def _print_items(heading: str, items: list[Item]) -> None:
    if items:
        print(f"\n{heading}")
    for item in items:
        print(visible_line(f"  {item.subject}: {item.text} {item.todo}".rstrip()))
        for line in item.code.splitlines():
            print(f"      {visible_line(line)}")


def _confirm_import() -> bool:
    # asyncio's own handler would leave Ctrl+C waiting until a line is entered.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return input(tr("Import this? [y/N]") + " ").strip().lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt):
        print()
        return False
    finally:
        signal.signal(signal.SIGINT, previous)
