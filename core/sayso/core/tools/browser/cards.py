"""What the browser's cards say."""

from collections.abc import Mapping, Sequence

from sayso.core.base.language import count, sentences, tr
from sayso.core.base.visible import visible_line
from sayso.core.task.events import CardWarning, Presentation
from sayso.core.tools.browser.arguments import BrowserArguments
from sayso.core.tools.browser.sites import Site, site_of

_MAX_NAME_LENGTH = 60
_MAX_ADDRESS_LENGTH = 300


def verb(action: str) -> str:
    return {
        "go_to_url": tr("Visit"),
        "open_tab": tr("Visit"),
        "click_element": tr("Click"),
        "input_text": tr("Type"),
        "send_keys": tr("Press"),
        "select_dropdown_option": tr("Choose"),
        "hover": tr("Point at"),
        "upload": tr("Upload"),
        "execute_js": tr("JavaScript"),
        "extract_content": tr("Read the page"),
        "screenshot": tr("Screenshot"),
        "download": tr("Download"),
        "download_images": tr("Fetch pictures"),
    }.get(action, tr("Browse"))


def new_site(site: Site) -> CardWarning:
    if site.local:
        text = tr(
            "{site} is on this computer or a private network. Any page in this task could then reach it."
        )
    else:
        text = tr("This task has not visited {site} before.")
    key = "local" if site.local else ""
    return CardWarning(kind="site", path=site.name, text=text.format(site=site.name), key=key)


def acting_on(site: Site) -> CardWarning:
    text = tr("It acts on {site} as you, if this browser is logged in there.")
    return CardWarning(kind="site", path=site.name, text=text.format(site=site.name), key="acting")


def visit(arguments: BrowserArguments, sites: Sequence[Site], led_to: str) -> Presentation:
    """`led_to` is the address that a site sent the browser to, if the call did not ask for it."""
    where = _where(sites)
    if arguments.action == "download_images":
        pictures = count(len(arguments.addresses), tr("{n} picture"), tr("{n} pictures"))
        headline = tr("Fetch {pictures}, from {site}").format(pictures=pictures, site=where)
    elif led_to:
        headline = tr("Go on to {site}").format(site=where)
    else:
        headline = (
            tr("Download from {site}") if arguments.action == "download" else tr("Visit {site}")
        ).format(site=where)
    return _leading_to(headline, led_to)


def reading(pages: int, sites: Sequence[Site], led_to: str) -> Presentation:
    headline = tr("Go on to {site}") if led_to else tr("Read {pages}, from {site}")
    how_many = count(pages, tr("{n} page"), tr("{n} pages"))
    return _leading_to(headline.format(pages=how_many, site=_where(sites)), led_to)


def _where(sites: Sequence[Site]) -> str:
    return sites[0].name if len(sites) == 1 else tr("{n} new sites").format(n=len(sites))


def _leading_to(headline: str, led_to: str) -> Presentation:
    terms = tr(
        "Sayso’s own browser sends the address, with any cookies that it has for that site."
        " That cannot be undone. Reading there then needs no approval for the rest of this task."
    )
    lead = tr("The page leads to {url}").format(url=_cut(led_to, _MAX_ADDRESS_LENGTH)) if led_to else ""
    return Presentation(headline=headline, terms=f"{lead}\n{terms}".strip())


def act(arguments: BrowserArguments, site: Site, looks: Mapping[str, str], picture: str) -> Presentation:
    name = _cut(looks["name"], _MAX_NAME_LENGTH)
    unnamed = tr("the page") if looks["kind"] == "page" else tr("the outlined element")
    headline, terms = {
        "click_element": (tr("Click {target} on {site}"), tr("A click can send a form, post or buy.")),
        "input_text": (tr("Type into {target} on {site}"), tr("The site can read the text as it is typed.")),
        "select_dropdown_option": (tr("Choose in {target} on {site}"), tr("The site learns of the choice.")),
        "send_keys": (tr("Press {keys} in {target} on {site}"), tr("A key can send a form, post or buy.")),
        "upload": (tr("Upload {file} to {site}"), tr("The site gets the whole file, and may keep it.")),
        "execute_js": (
            tr("Run JavaScript on {site}"),
            tr("The script can do all that the page can, and send what it reads to any public site."),
        ),
    }[arguments.action]
    lines = [terms, tr("What reaches a site cannot be undone.")]
    if arguments.accept:
        lines.insert(1, tr("If the page asks to confirm, the answer is OK."))
    if (other := site_of(looks["leads"])) and other != site:
        lines.insert(0, tr("It leads to {site}.").format(site=_cut(other.name, _MAX_ADDRESS_LENGTH)))
    target = tr("“{name}”").format(name=name) if name else unnamed
    return Presentation(
        headline=headline.format(
            target=target,
            site=site.name,
            keys=_cut(arguments.keys or "", _MAX_NAME_LENGTH),
            file=_cut(arguments.path or "", _MAX_ADDRESS_LENGTH),
        ),
        terms=sentences(*lines),
        picture=picture,
    )


def _cut(text: str, most: int) -> str:
    return visible_line(text[:most]) + ("…" if len(text) > most else "")
