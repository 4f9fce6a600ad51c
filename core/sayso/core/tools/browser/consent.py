"""Which addresses need the user's approval before they are visited, and what their card says."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress

from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.task.events import CardWarning, Effects, Presentation
from sayso.core.task.state import TaskState
from sayso.core.toolkit.tool import Action
from sayso.core.tools.browser import cards
from sayso.core.tools.browser.links import given_addresses
from sayso.core.tools.browser.sites import Site, is_web, reading_everywhere, web_address


def visiting(
    state: TaskState,
    sites: Iterable[Site],
    addresses: Iterable[str],
    perform: Callable[[], Awaitable[Effects]],
    present: Callable[[Sequence[Site]], Awaitable[Presentation]],
) -> Action | None:
    """The action with its card, or None if the task may go to all these places already."""
    new = [site for site in dict.fromkeys(sites) if not site.is_readable(state.permits)]
    composed = _composed(state, addresses)
    if not (new or composed):
        return None

    async def presented() -> Presentation:
        if new:
            return await present(new)
        terms = tr("“All public sites” does not cover this. Check that it holds nothing private.")
        return Presentation(headline=tr("Visit an address that the model wrote"), terms=terms)

    return Action(
        "open",
        perform,
        (*map(cards.new_site, new), *map(_leaving, composed)),
        earns=tuple(site.reading for site in new),
        offers=() if all(site.local for site in new) else (reading_everywhere(),),
        present=presented,
        is_concurrent=True,
    )


def _composed(state: TaskState, addresses: Iterable[str]) -> list[str]:
    """A page may have told the model to put the user's data into an address. So once both have been read,
    an address must come whole from a page, a search or the user, unless its own site was approved."""
    if not (state.has_read_files and any(map(is_web, state.sources))):
        return []
    unapproved = [url for url in _tidied(addresses) if Site.of(url).reading.key not in state.permits]
    if not unapproved:
        return []
    known = {*_tidied(state.sources), *_tidied(given_addresses(state.said))}
    return [url for url in unapproved if url not in known]


def _tidied(addresses: Iterable[str]) -> list[str]:
    tidy = []
    for address in addresses:
        with suppress(CallError):
            tidy.append(web_address(address))
    return tidy


def _leaving(url: str) -> CardWarning:
    text = tr("The model wrote this address after reading your files. All of it would be sent: {url}")
    return CardWarning(kind="network", path=Site.of(url).name, text=text.format(url=url), key=url)
