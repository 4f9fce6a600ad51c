"""A page of the workspace that the user scrolls and clicks in. It runs offline, as a preview does.

The browser sends pictures of the page, and the window sends back what the mouse and the keys do.
"""

import asyncio
import base64
import json
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from sayso import resources
from sayso.core.base.home import Home
from sayso.core.base.settings import Settings
from sayso.core.base.values import Value
from sayso.core.tools.browser.discovery import launch_options
from sayso.core.tools.browser.offline_site import ORIGIN, OfflineSite
from sayso.core.tools.browser.rendering import (
    MAX_SECONDS,
    Rendering,
    in_offline_browser,
    inspect_page,
    open_page,
    still_busy,
)
from sayso.core.workspace.tree import Tree

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Page

MarkStyle = Literal["traced", "doubted", "changed"]
Span = tuple[int, int, MarkStyle]
"""A stretch of the page's text, in UTF-16 units."""
_WORLD = "sayso"
_MAX_WAITING_INPUT = 500
_SETTLING_SECONDS = 0.25
_Input = Callable[[], Awaitable[object]]


class PageNotice(Value):
    kind: Literal["text", "hovered", "link", "file", "mark", "copied", "scrolled"]
    """A clicked `link` leads out of the workspace, and a `file` is a path inside it."""
    value: str


class LivePage:
    """Its methods never wait. Input is passed on in order, once the page is open."""

    def __init__(self, on_news: Callable[[bytes | PageNotice | Rendering], None]) -> None:
        """`on_news` gets each picture, each notice and one survey, on the loop that calls `run`."""
        self._on_news, self._owner = on_news, asyncio.get_event_loop()
        self._input: deque[tuple[str, _Input]] = deque(maxlen=_MAX_WAITING_INPUT)
        self._wake: Callable[[], object] = lambda: None
        self._world = 0
        self._page: Page
        self._devtools: CDPSession

    async def run(
        self, tree: Tree, path: str, settings: Settings, home: Home, size: tuple[int, int], scale: float
    ) -> None:
        """Until it is cancelled. Raises `Unreadable` or `CallError`, worded for the user."""
        shown, surveyed = await asyncio.to_thread(lambda: [OfflineSite(tree, path) for _ in range(2)])
        options = await launch_options(settings, home) | {"ignore_default_args": ["--hide-scrollbars"]}
        options["args"].append(f"--force-device-scale-factor={scale}")  # Pictures ignore an emulated one.

        async def work(browser: "Browser") -> None:
            try:
                async with asyncio.timeout(MAX_SECONDS):
                    await self._open(browser, shown, size, scale)
                await asyncio.gather(self._survey(browser, surveyed), self._pass_input_on())
            except TimeoutError:
                raise still_busy() from None
            finally:
                self._wake = lambda: None

        await in_offline_browser(work, options, None)

    def resize(self, width: int, height: int) -> None:
        self._send(lambda: self._page.set_viewport_size({"width": width, "height": height}), "resize")

    def move(self, x: float, y: float) -> None:
        self._send(lambda: self._page.mouse.move(x, y), "move")

    def press(self, clicks: int) -> None:
        self._send(lambda: self._page.mouse.down(click_count=clicks))

    def release(self, clicks: int) -> None:
        self._send(lambda: self._page.mouse.up(click_count=clicks))

    def scroll_by(self, across: float, down: float) -> None:
        self._send(lambda: self._page.mouse.wheel(across, down))

    def scroll_to(self, top: int) -> None:
        self._evaluate(f"scrollTo({{top: {top}, behavior: 'instant'}})")

    def press_keys(self, keys: str) -> None:
        """As Playwright spells them, such as `Shift+ArrowDown`."""
        self._send(lambda: self._page.keyboard.press(keys))

    def type(self, text: str) -> None:
        self._send(lambda: self._page.keyboard.type(text))

    def copy(self) -> None:
        """The selected text comes back as a notice."""
        self._evaluate("sayso.copy()")

    def mark(self, spans: Sequence[Span], chosen: int | None, *, reveal: bool) -> None:
        self._evaluate(f"sayso.mark(...{json.dumps([spans, chosen, reveal])})")

    def _evaluate(self, expression: str) -> None:
        def evaluate() -> Awaitable[object]:
            return self._devtools.send(
                "Runtime.evaluate", {"expression": expression, "contextId": self._world}
            )

        self._send(evaluate)

    def _send(self, act: _Input, kind: str = "") -> None:
        """Of several in a row that have the same `kind`, only the last counts."""
        self._input.append((kind, act))
        with suppress(RuntimeError):  # The browser's loop has just closed.
            self._wake()

    def _tell(self, news: bytes | PageNotice | Rendering) -> None:
        self._owner.call_soon_threadsafe(self._on_news, news)

    async def _open(self, browser: "Browser", site: OfflineSite, size: tuple[int, int], scale: float) -> None:
        page = self._page = await open_page(browser, site, size, scale)
        page.on("popup", lambda popup: popup.close())
        devtools = self._devtools = await page.context.new_cdp_session(page)
        devtools.on("Page.screencastFrame", self._on_frame)
        devtools.on("Runtime.bindingCalled", partial(self._on_notice, site))
        await devtools.send("Page.enable")
        await devtools.send("Runtime.enable")
        await devtools.send("Runtime.addBinding", {"name": "saysoTell", "executionContextName": _WORLD})
        script = {"source": resources.read("browser/live.js"), "worldName": _WORLD}
        await devtools.send("Page.addScriptToEvaluateOnNewDocument", script)
        await page.goto(site.address, wait_until="domcontentloaded", timeout=0)
        await devtools.send("Page.startScreencast", {"format": "jpeg", "quality": 96})

    async def _survey(self, browser: "Browser", site: OfflineSite) -> None:
        """In a page of its own, since a survey scrolls."""
        async with asyncio.timeout(MAX_SECONDS):
            self._tell(await inspect_page(browser, site, with_picture=False))

    async def _pass_input_on(self) -> None:
        from playwright.async_api import Error

        arrived = asyncio.Event()
        self._wake = partial(asyncio.get_running_loop().call_soon_threadsafe, arrived.set)
        while True:
            while self._input:
                kind, act = self._input.popleft()
                if not (kind and self._input and self._input[0][0] == kind):
                    with suppress(Error):  # Such as for a key that the browser does not know.
                        await act()
            try:
                await asyncio.wait_for(arrived.wait(), _SETTLING_SECONDS)
            except TimeoutError:  # The browser may leave the last picture of a change out of its stream.
                with suppress(Error):
                    shot = await self._devtools.send("Page.captureScreenshot", {"optimizeForSpeed": True})
                    self._tell(base64.b64decode(shot["data"]))
                await arrived.wait()
            arrived.clear()

    async def _on_frame(self, frame: dict[str, Any]) -> None:
        from playwright.async_api import Error

        self._tell(base64.b64decode(frame["data"]))
        with suppress(Error):
            await self._devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    def _on_notice(self, site: OfflineSite, call: dict[str, Any]) -> None:
        self._world, notice = call["executionContextId"], PageNotice.model_validate_json(call["payload"])
        if notice.kind in ("link", "hovered") and notice.value.startswith(f"{ORIGIN}/"):
            kind: Literal["file", "hovered"] = "file" if notice.kind == "link" else "hovered"
            notice = PageNotice(kind=kind, value=site.name_of(notice.value))
        self._tell(notice)
