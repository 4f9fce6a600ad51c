"""Renders a workspace page in a fresh browser with no network, and lists what is wrong with it."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

from pydantic import ValidationError

from sayso import resources
from sayso.core.base.errors import CallError
from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.settings import Settings
from sayso.core.base.stopping import unless
from sayso.core.base.values import Value
from sayso.core.tools.browser.discovery import launch_options, start_playwright
from sayso.core.tools.browser.links import web_links
from sayso.core.tools.browser.offline_site import ORIGIN, OfflineSite, Problem
from sayso.core.workspace.tree import Tree

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page

WIDTH, MAX_HEIGHT = 1280, 10_000
PHONE_WIDTH = 390
MAX_SECONDS = 20
_MAX_SAVED_HEIGHT = 16_000
_MAX_CARDS = 30
_PRINT_MARGINS = {"top": "18mm", "bottom": "18mm", "left": "16mm", "right": "16mm"}

_Result = TypeVar("_Result")
SavedKind = Literal[".pdf", ".png"]

# Routes miss WebSockets, WebRTC and prefetching. These leave the browser no way to open a connection.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_SECURE_LIKE_A_FILE = f"--unsafely-treat-insecure-origin-as-secure={ORIGIN}"


@dataclass(frozen=True)
class Rendering:
    picture: bytes
    """A PNG of the page, down to `MAX_HEIGHT`."""
    height: int
    title: str
    text: str
    links: tuple[str, ...]
    problems: dict[Problem, list[str]]
    """The worst first, each with the files, addresses or messages concerned."""
    saved: tuple[bytes, ...] = ()
    """If it was asked for: a PDF, a picture of the whole page, or one of each element marked `data-card`."""


class _PageSurvey(Value):
    title: str
    text: str
    height: int
    excess: int
    blank: bool
    broken: list[str]
    links: list[str]


async def render(
    tree: Tree,
    path: str,
    settings: Settings,
    home: Home,
    width: int = WIDTH,
    save_as: SavedKind | None = None,
) -> Rendering:
    """Raises `Unreadable` for the file, or `CallError` with a message that suits the user too."""
    site = await asyncio.to_thread(OfflineSite, tree, path)
    work = partial(inspect_page, site=site, width=width, save_as=save_as)
    if rendering := await in_offline_browser(work, await launch_options(settings, home), MAX_SECONDS):
        return rendering
    raise still_busy()


def still_busy() -> CallError:
    message = tr("The page was still busy after {n} seconds. Look for a script that never stops.")
    return CallError(message.format(n=MAX_SECONDS))


async def in_offline_browser(
    use: Callable[["Browser"], Coroutine[Any, Any, _Result]], options: dict[str, Any], seconds: float | None
) -> _Result | None:
    """None if `use` takes longer than `seconds`.

    It gets its own thread and loop, since Playwright encodes each file and picture on the calling one. The
    browser has closed by the time that this returns or is cancelled.
    """
    options = options | {"args": [*options["args"], *_NO_NETWORK, _SECURE_LIKE_A_FILE]}
    abandoned = threading.Event()
    run = _run(use, options, abandoned, seconds)
    work = asyncio.get_running_loop().run_in_executor(None, asyncio.run, run)
    try:
        return await asyncio.shield(work)
    finally:
        abandoned.set()
        while not work.done():
            with suppress(CallError, asyncio.CancelledError):  # quitting cancels it once more
                await asyncio.shield(work)


async def _run(
    use: Callable[["Browser"], Coroutine[Any, Any, _Result]],
    options: dict[str, Any],
    abandoned: threading.Event,
    seconds: float | None,
) -> _Result | None:
    from playwright.async_api import Error

    async def wait_until_abandoned() -> None:
        await asyncio.to_thread(abandoned.wait, seconds)

    playwright, browser = await start_playwright(), None
    try:
        browser = await playwright.chromium.launch(**options)
        return await unless(wait_until_abandoned(), use(browser))
    except (Error, ValidationError) as error:
        message = (
            tr("The page crashed or replaced itself ({cause}). Check its scripts.")
            if browser
            else tr("The browser did not start ({cause}). Name another one in Settings.")
        )
        raise CallError(message.format(cause=str(error).partition("\n")[0][:200])) from error
    finally:
        abandoned.set()
        if browser:
            await browser.close()
        await playwright.stop()


async def open_page(browser: "Browser", site: OfflineSite, size: tuple[int, int], scale: float) -> "Page":
    """A blank page in a profile of its own, whose every request the site answers."""
    context = await browser.new_context(
        viewport={"width": size[0], "height": size[1]},
        device_scale_factor=scale,
        service_workers="block",
        accept_downloads=False,
    )
    await context.route("**/*", lambda route: route.abort())  # for pop-ups
    page = await context.new_page()
    await page.route("**/*", site.handle_route)
    return page


async def inspect_page(
    browser: "Browser",
    site: OfflineSite,
    width: int = WIDTH,
    save_as: SavedKind | None = None,
    *,
    with_picture: bool = True,
) -> Rendering:
    page = await open_page(browser, site, (width, 800), 2 if save_as == ".png" and width < WIDTH else 1)
    page.on("console", site.on_console)
    page.on("pageerror", lambda error: site.note("script_error", f"{error.name or 'Error'}: {error.message}"))
    page.on("websocket", lambda socket: site.note("outside", socket.url))
    await page.goto(site.address, wait_until="commit")
    survey = _PageSurvey.model_validate(await page.evaluate(resources.read("browser/survey.js"), MAX_HEIGHT))
    picture = b""
    if with_picture:
        area: Any = {"x": 0, "y": 0, "width": width, "height": MAX_HEIGHT}
        picture = await page.screenshot(full_page=True, clip=area, animations="disabled", scale="css")
    for url in survey.broken:
        site.note_broken(url)
    if survey.blank:
        site.note("blank")
    if survey.excess > 0:
        site.note("overflow", f"{survey.excess} px")
    saved = await _saved(page, save_as, width, survey.height) if save_as else ()
    await page.context.close()
    return Rendering(
        picture=picture,
        height=survey.height,
        title=survey.title,
        text=survey.text,
        links=web_links((url for url in survey.links if not url.startswith(f"{ORIGIN}/")), survey.text),
        problems={kind: [*site.problems[kind]] for kind in get_args(Problem) if kind in site.problems},
        saved=saved,
    )


async def _saved(page: "Page", kind: SavedKind, width: int, height: int) -> tuple[bytes, ...]:
    if kind == ".pdf":
        options: Any = {"format": "A4", "margin": _PRINT_MARGINS, "prefer_css_page_size": True}
        return (await page.pdf(**options, print_background=True, outline=True, tagged=True),)
    if 0 < len(cards := await page.locator("[data-card]").all()) <= _MAX_CARDS:
        return tuple([await card.screenshot(animations="disabled") for card in cards])
    if height > _MAX_SAVED_HEIGHT:
        message = tr("The page is {n:,} pixels tall, too tall for one picture. Save it as a PDF.")
        raise CallError(message.format(n=height))
    area: Any = {"x": 0, "y": 0, "width": width, "height": height}
    return (await page.screenshot(full_page=True, clip=area, animations="disabled"),)
