"""What each action does to the page, and the element that it targets."""

import asyncio
import base64
import mimetypes
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from playwright.async_api import ElementHandle, Error, FilePayload

from sayso.core.base.errors import CallError
from sayso.core.tools.browser.arguments import ActionProgress, BrowserArguments
from sayso.core.tools.browser.session import Session
from sayso.core.tools.browser.sites import Site, site_of, web_address
from sayso.core.tools.browser.tab import Tab

_FOCUSED = """() => {
    let found = document.activeElement ?? document.documentElement;
    while (found.shadowRoot?.activeElement) found = found.shadowRoot.activeElement;
    return found;
}"""
_ACTION_TIMEOUT_MS = 5000
_TICK_TIMEOUT_MS = 500
_MAX_TYPED = 200
_IS_TICK = "it => it.matches('input:is([type=checkbox], [type=radio]):enabled')"
_TAKES_KEYS = (
    "it => !it.matches('[type^=date], [type=time], [type=month], [type=week], [type=color], [type=range]')"
)
_OBSTACLES = {
    "intercepts pointer events": "Another element covers it. Close that first, or scroll.",
    "not visible": "It is not visible. It may be in a menu that opens with hover or a click.",
    "not enabled": "It is disabled.",
    "not editable": "It is read-only.",
    "did not find some options": "It has no such option.",
    "not attached": "It has left the page. Get the outline again.",
    "not stable": "It keeps moving. Wait, then try again.",
    'event "filechooser"': "It opened no file chooser. Pass the ref of the button that does.",
}


@dataclass(frozen=True)
class Target:
    """The element that a card shows. It is held by its handle, so that no other can take its place."""

    tab: Tab
    element: ElementHandle
    details: dict[str, str]
    """Its `kind` and `name`, the address that it `leads` to, and its frame's `origin` and address."""

    @classmethod
    async def by_ref(cls, tab: Tab, ref: str) -> Self:
        with suppress(Error):
            if found := await tab.page.get_by_ref(ref).element_handles():
                return await cls._of(tab, found[0])
        raise CallError(f"The page has no element {ref} now. Get the outline again and use a ref from it.")

    @classmethod
    async def focused(cls, tab: Tab) -> Self:
        frame = tab.page.main_frame
        while True:
            element = (await frame.evaluate_handle(_FOCUSED)).as_element()
            assert element
            if not (inner := await element.content_frame()):
                return await cls._of(tab, element)
            frame = inner

    @classmethod
    async def whole(cls, tab: Tab) -> Self:
        element = (await tab.page.evaluate_handle("document.documentElement")).as_element()
        assert element
        return await cls._of(tab, element)

    @classmethod
    async def _of(cls, tab: Tab, element: ElementHandle) -> Self:
        details = await element.evaluate(tab.scripts.element)
        frame = await element.owner_frame()
        return cls(tab, element, details | {"frame": frame.url if frame else ""})

    @property
    def site(self) -> Site | None:
        """The site of the element's frame, which may differ from the page's."""
        return site_of(self.details["frame"])

    async def check(self) -> None:
        with suppress(Error):
            if (await self.element.evaluate(self.tab.scripts.element)).items() <= self.details.items():
                return
        raise CallError("Not done: the page changed after it was shown. Get the outline again.")

    async def picture(self) -> bytes:
        """A JPEG of the page, with the element outlined."""
        page = self.tab.page
        await self.element.evaluate("it => it.scrollIntoViewIfNeeded?.()")
        box = await self.element.bounding_box() if self.details["kind"] != "page" else None
        mark = await page.evaluate_handle(self.tab.scripts.mark, box)
        try:
            return base64.b64decode((await self.tab.send("Page.captureScreenshot", format="jpeg"))["data"])
        finally:
            with suppress(Error):
                await mark.evaluate("it => it?.remove()")


async def find_target(tab: Tab, arguments: BrowserArguments) -> Target:
    if arguments.ref and arguments.action != "execute_js":
        return await Target.by_ref(tab, arguments.ref)
    return await (Target.focused(tab) if arguments.action == "send_keys" else Target.whole(tab))


def in_a_sentence(error: Error) -> str:
    """Playwright's message is a log of every attempt, with the cause somewhere in it."""
    known = (sentence for sign, sentence in _OBSTACLES.items() if sign in error.message)
    return next(known, re.sub(r"^\w+\.\w+: (?:Error: )?", "", error.message.partition("\n")[0]))


async def act(target: Target, progress: ActionProgress) -> str | None:
    """Returns a script's result."""
    arguments = progress.arguments
    element, text = target.element, arguments.text or ""
    match arguments.action:
        case "click_element":
            await _click(element)
        case "input_text":
            await _type(target, text)
        case "upload":
            assert progress.upload
            await _upload(target, *progress.upload)
        case "select_dropdown_option":
            await element.select_option(text, timeout=_ACTION_TIMEOUT_MS)
        case "send_keys":
            await element.press(arguments.keys or "", timeout=_ACTION_TIMEOUT_MS, no_wait_after=True)
        case _:
            return await target.tab.run(arguments.script or "", target.details["origin"])
    return None


async def _click(element: ElementHandle) -> None:
    if not await element.evaluate(_IS_TICK):
        await element.click(timeout=_ACTION_TIMEOUT_MS, no_wait_after=True)
        return
    try:
        await element.click(timeout=_TICK_TIMEOUT_MS, trial=True)
    except Error:  # A styled box is hidden under its own drawing.
        await element.evaluate("it => it.click()")
    else:
        await element.click(timeout=_ACTION_TIMEOUT_MS, no_wait_after=True)


async def _type(target: Target, text: str) -> None:
    """Key by key, since suggestions and masks listen for keys. A line break would press Enter."""
    by_keys = len(text) <= _MAX_TYPED and text.isprintable() and await target.element.evaluate(_TAKES_KEYS)
    await target.element.fill("" if by_keys else text, timeout=_ACTION_TIMEOUT_MS)
    if by_keys:
        await target.tab.page.keyboard.type(text)


async def _upload(target: Target, name: str, data: bytes) -> None:
    file = FilePayload(
        name=name, mimeType=mimetypes.guess_type(name)[0] or "application/octet-stream", buffer=data
    )
    if await target.element.evaluate("it => it.matches('input[type=file]')"):
        await target.element.set_input_files(file, timeout=_ACTION_TIMEOUT_MS)
        return
    async with target.tab.page.expect_file_chooser(timeout=_ACTION_TIMEOUT_MS) as opening:
        await _click(target.element)
    await (await opening.value).set_files(file, timeout=_ACTION_TIMEOUT_MS)


async def navigate(session: Session, arguments: BrowserArguments) -> None:
    match arguments.action:
        case "go_to_url" | "open_tab":
            tab = session.tab if arguments.action == "go_to_url" and session.tab else await session.open_tab()
            navigation = await tab.send("Page.navigate", url=web_address(arguments.url or ""))
            if navigation.get("isDownload") and not session.downloads.waiting:
                with suppress(Error):
                    await tab.page.wait_for_event("download", timeout=_ACTION_TIMEOUT_MS)
        case "go_back":
            tab = session.current()
            history = await tab.send("Page.getNavigationHistory")
            earlier = history["entries"][: history["currentIndex"]]
            if not earlier or earlier[-1]["url"] == "about:blank":
                raise CallError("This tab has no earlier page.")
            with suppress(Error):  # a failure is found when the page is read
                await tab.page.go_back(wait_until="commit", timeout=0)
        case "scroll_down" | "scroll_up":
            target = await find_target(session.current(), arguments)
            screens = 1 if arguments.action == "scroll_down" else -1
            await target.element.evaluate(target.tab.scripts.scroll, screens)
        case "hover":
            await (await find_target(session.current(), arguments)).element.hover(timeout=_ACTION_TIMEOUT_MS)
        case "wait":
            await asyncio.sleep(waiting_seconds(arguments))
        case "switch_tab":
            tab = _tab_by_number(session, arguments.tab_id)
            session.show(tab)
            await tab.page.bring_to_front()
        case "close_tab":
            await _tab_by_number(session, arguments.tab_id).page.close()


def waiting_seconds(arguments: BrowserArguments) -> float:
    if arguments.action != "wait":
        return 0
    return 3 if arguments.seconds is None else arguments.seconds


def _tab_by_number(session: Session, number: int | None) -> Tab:
    if number is not None and number not in session.tabs:
        raise CallError(f"There is no tab {number}. The tabs are: {', '.join(map(str, session.tabs))}.")
    return session.current() if number is None else session.tabs[number]
