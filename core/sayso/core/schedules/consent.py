"""What creating a schedule allows, how its card says so, and when that consent lapses. This blocks."""

from pathlib import Path
from urllib.parse import urlsplit

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import dollars, tr
from sayso.core.base.limits import check_message
from sayso.core.base.profile import display_name
from sayso.core.base.settings import Settings
from sayso.core.playbooks import repository
from sayso.core.playbooks.binding import attachments, bind
from sayso.core.schedules.schedule import Schedule
from sayso.core.schedules.triggers import Arrivals
from sayso.core.search.engine import SearchEngine
from sayso.core.services import Services
from sayso.core.task.playbook import PlaybookRun
from sayso.core.tools.browser.links import given_addresses
from sayso.core.tools.browser.sites import Site, reading_everywhere, web_address
from sayso.core.tools.packages import package_permit
from sayso.core.tools.search import search_permit
from sayso.core.workspace.folder import check_grant, check_workspace


def with_terms(services: Services, schedule: Schedule) -> Schedule:
    """Makes it ready to be shown and stored. Raises `SaysoError` if it could never run."""
    root, settings = check_workspace(Path(schedule.workspace), services.home), services.settings.load()
    check_message(schedule.request)
    if not (schedule.playbook or schedule.request.strip()):
        raise SaysoError(tr("Say what you would like done."))
    steps = _bound(schedule, root, services).playbook.steps if schedule.playbook else ()
    typed = (url for url in given_addresses([schedule.request]) if url.lower().startswith(("http", "www.")))
    places = [*(step.page for step in steps if step.page), *typed, *schedule.sites]
    try:
        permits = [
            reading_everywhere() if name == "*" else Site.of(web_address(name)).reading for name in places
        ]
    except CallError as error:
        raise SaysoError(str(error)) from error
    if schedule.searches:
        permits.append(search_permit(SearchEngine(settings.search, services.models.keys)))
    model = _model(settings, schedule) if schedule.needs_model else ""
    terms = schedule.terms.model_copy(update={"permits": tuple(dict.fromkeys(permits)), "model": model})
    present = schedule.trigger.files(root) if isinstance(schedule.trigger, Arrivals) else {}
    seen = {path: (stamp.size, stamp.mtime_ns) for path, stamp in present.items()}
    return schedule.model_copy(update={"workspace": str(root), "terms": terms, "seen": seen})


def terms_in_words(schedule: Schedule) -> list[str]:
    """All that it may do while nobody watches, apart from the text of its scripts."""
    playbook, terms = schedule.playbook, schedule.terms
    lines = [tr("Read and draft changes in {folder}").format(folder=schedule.workspace)]
    for step in playbook.steps if playbook else ():
        if step.network is True:
            lines.append(tr("“{title}”: run its script, which can reach any host").format(title=step.title))
        elif step.network:
            text = tr("“{title}”: run its script, which can reach {hosts}")
            lines.append(text.format(title=step.title, hosts=", ".join(step.network)))
        else:
            lines.append(tr("“{title}”: {how}").format(title=step.title, how=step.run_by))
    lines += (package_permit(name, "").text for name in (playbook.packages if playbook else ()))
    lines += (permit.text for permit in terms.permits)
    if terms.model:
        text = tr("Use {model}, for at most {cost} a run, and run its code in the sandbox, offline")
        lines.append(text.format(model=terms.model, cost=dollars(terms.spend_usd)))
    else:
        lines.append(tr("Do all this with no model"))
    if terms.applies_itself:
        lines.append(
            tr("Apply by itself when it only adds files or changes its own results, with no warning")
        )
    return lines


def lapse(schedule: Schedule, settings: Settings) -> str:
    """Why the user must look at its card again before it runs. Empty if they need not."""
    try:
        if schedule.playbook and repository.load(Path(schedule.playbook_file)) != schedule.playbook:
            return tr("Its playbook has changed, so it waits for you to allow it again.")
        if schedule.terms.model and _model(settings, schedule) != schedule.terms.model:
            return tr("Its model has changed, so it waits for you to allow it again.")
    except SaysoError as error:
        return str(error)
    return ""


def _model(settings: Settings, schedule: Schedule) -> str:
    profile = settings.profile(schedule.profile)
    server = urlsplit(profile.base_url or "").netloc.rpartition("@")[2]
    return f"{display_name(profile)} ({server})" if server else display_name(profile)


def _bound(schedule: Schedule, root: Path, services: Services) -> PlaybookRun:
    """With the pattern standing in for a file that has yet to arrive."""
    assert schedule.playbook
    values, awaited = dict(schedule.values), ""
    if isinstance(schedule.trigger, Arrivals):
        parameter = schedule.playbook.parameters.get(awaited := schedule.trigger.parameter)
        if parameter is None or parameter.type != "file":
            raise SaysoError(tr("This playbook has no file parameter “{name}”.").format(name=awaited))
        values[awaited] = schedule.trigger.pattern
    run = bind(schedule.playbook, values)
    for name in fixed_attachments(run, root, awaited):
        check_grant(root, name, services.home)
    return run


def fixed_attachments(run: PlaybookRun, root: Path, awaited: str) -> tuple[str, ...]:
    """Those that the user chose. A file that merely arrives must not earn a grant."""
    fixed = {name: each for name, each in run.playbook.parameters.items() if name != awaited}
    playbook = run.playbook.model_copy(update={"parameters": fixed})
    return attachments(run.model_copy(update={"playbook": playbook}), root)
