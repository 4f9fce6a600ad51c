"""Which addresses need the user's approval before they are visited, and what their card says."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress

from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.task.events import CardWarning, Effects, Presentation
from sayso.core.task.state import TaskState
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action
from sayso.core.tools.browser import cards
from sayso.core.tools.browser.links import given_addresses
from sayso.core.tools.browser.sites import Site, is_web, reading_everywhere, web_address


def visiting(
    context: ToolContext,
    sites: Iterable[Site],
    addresses: Iterable[str],
    perform: Callable[[], Awaitable[Effects]],
    present: Callable[[Sequence[Site]], Awaitable[Presentation]],
) -> Action | None:
    """None if the task may go to all these places already. An address that the user typed needs no card."""
    state, wanted = context.journal.state, _tidied(addresses)
    # A playbook's or a client's request was not typed by the user.
    said = state.said[1:] if context.setup.performance or context.setup.client else state.said
    # A bare name does not count, since one such as notes.md may be a file to the user and a site to others.
    given = given_addresses(said) if wanted else []
    typed = set(_tidied(url for url in given if url.lower().startswith(("http://", "https://", "www."))))
    named = {Site.of(url) for url in wanted if url in typed}
    unread = [site for site in dict.fromkeys(sites) if not site.is_readable(state.permits)]
    new = [site for site in unread if site not in named or site.reading.key in state.revoked]
    composed, earns = (
        _composed(state, [url for url in wanted if url not in typed]),
        [s.reading for s in unread],
    )
    if not (new or composed):
        return (
            Action("open", perform, permitted=True, earns=tuple(earns), is_concurrent=True) if earns else None
        )

    async def presented() -> Presentation:
        if new:
            return await present(new)
        terms = tr("“All public sites” does not cover this. Check that it holds nothing private.")
        return Presentation(headline=tr("Visit an address that the model wrote"), terms=terms)

    return Action(
        "open",
        perform,
        (*map(cards.new_site, new), *map(_leaving, composed)),
        earns=tuple(earns),
        offers=() if all(site.local for site in new) else (reading_everywhere(),),
        present=presented,
        is_concurrent=True,
    )


def _composed(state: TaskState, addresses: Iterable[str]) -> list[str]:
    """A page may have told the model to put the user's data into an address. So once both have been read,
    an address must come whole from a page, a search or the user, unless its own site was approved. When
    nobody watches, even that is not enough, since the site itself may be the one that asks."""
    if not (state.has_read_files and any(map(is_web, state.sources))):
        return []
    unapproved = [
        url for url in addresses if state.scheduled or Site.of(url).reading.key not in state.permits
    ]
    if not unapproved:
        return []
    known = set(_tidied(state.sources))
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
