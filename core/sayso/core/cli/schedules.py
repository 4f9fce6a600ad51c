"""`sayso schedule`."""

import asyncio
import sys
from argparse import Namespace
from datetime import datetime

from pydantic import ValidationError

from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.base.notifications import notify
from sayso.core.base.settings import DEFAULT_PROFILE
from sayso.core.base.values import describe_invalid, to_json
from sayso.core.base.visible import visible_line
from sayso.core.playbooks import repository
from sayso.core.playbooks.binding import values_from
from sayso.core.schedules import timer
from sayso.core.schedules.consent import lapse, terms_in_words, with_terms
from sayso.core.schedules.inbox import Inbox
from sayso.core.schedules.schedule import Schedule, Schedules
from sayso.core.schedules.scheduler import Scheduler
from sayso.core.schedules.triggers import Arrivals, Times
from sayso.core.services import Services
from sayso.core.task import events as e
from sayso.core.task.titles import short_title


async def schedule(services: Services, options: Namespace) -> int:
    store = Schedules(services.home)
    match options.action:
        case "add":
            await asyncio.to_thread(_add, services, options)
        case "list":
            await asyncio.to_thread(_list, services, as_json=options.json)
        case "remove":
            await asyncio.to_thread(store.remove, options.id)
        case "pause" | "resume":
            await asyncio.to_thread(store.set_paused, options.id, options.action == "pause")
        case "timer" if options.remove:
            await asyncio.to_thread(timer.remove, services.home)
        case "timer":
            await asyncio.to_thread(timer.install, services.home)
            print(tr("What is due will now be run every {n} minutes.").format(n=timer.MINUTES))
        case _:
            await _run_due(services)
    return 0


def _add(services: Services, options: Namespace) -> None:
    """Typing the command is the consent, so it prints what that covers."""
    path = None if options.request else repository.find(services.home, options.playbook).absolute()
    playbook = repository.load(path) if path else None
    parameter, _, pattern = (options.on_file or "").partition("=") if playbook else ("", "", options.on_file)
    try:
        wanted = Schedule(
            name=playbook.name if playbook else short_title(options.playbook),
            workspace=options.workspace,
            trigger=Arrivals(parameter=parameter, pattern=pattern, settle=options.settle)
            if options.cron is None
            else Times(cron=options.cron),
            request="" if playbook else options.playbook,
            playbook=playbook,
            playbook_file=str(path or ""),
            values=values_from(options.set),
            profile=options.profile or DEFAULT_PROFILE,
            sites=options.site,
            searches=options.search,
            terms=e.Terms(spend_usd=options.budget, applies_itself=options.apply),
        )
    except ValidationError as error:
        raise SaysoError(describe_invalid(error)) from error
    Schedules(services.home).add(added := with_terms(services, wanted))
    lines = [_line(added), tr("Without asking, it may:"), *(f"  - {line}" for line in terms_in_words(added))]
    print("\n".join(map(visible_line, lines)))


def _list(services: Services, *, as_json: bool) -> None:
    (schedules, broken), settings = Schedules(services.home).listing(), services.settings.load()
    for each in schedules:
        times, last = (
            each.trigger if isinstance(each.trigger, Times) else None,
            next(reversed(each.runs), None),
        )
        problem = lapse(each, settings)
        if as_json:
            fields = {
                "id": each.id,
                "name": each.name,
                "workspace": each.workspace,
                "cron": times.cron if times else None,
                "on_file": each.trigger.pattern if isinstance(each.trigger, Arrivals) else None,
                "next": times.after(datetime.now()).astimezone().isoformat() if times else None,
                "paused": bool(each.paused),
                "problem": problem or None,
                "last_run": {"task_id": last.task_id, "state": last.state} if last else None,
            }
            print(to_json(fields))
        else:
            print(visible_line(_line(each)))
            for note in filter(None, (problem, last.note if last else "")):
                print(f"  ! {visible_line(note[:300])}")
    for path in broken:
        print(visible_line(tr("{path} cannot be read.").format(path=path)), file=sys.stderr)


def _line(each: Schedule) -> str:
    return f"{each.id}  {each.name}  ({each.trigger.text})  {each.next_in_words(datetime.now())}"


async def _run_due(services: Services) -> None:
    for each, run in await Scheduler(services).run_due():
        print(visible_line(f"{run.task_id}  {run.state:8} {each.name}  {run.note[:300]}".rstrip()))
    inbox = Inbox(services)
    await asyncio.to_thread(inbox.announce, await inbox.items(), lambda item: notify(item.title, item.about))
