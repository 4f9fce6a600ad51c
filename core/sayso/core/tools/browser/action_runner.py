"""Carries out one call of `browser_use` in a running browser."""

import asyncio
import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.async_api import Error, Frame

from sayso.core.base.addresses import endpoint
from sayso.core.base.errors import CallError
from sayso.core.base.stopping import unless
from sayso.core.base.values import new_id
from sayso.core.task.events import Presentation
from sayso.core.task.run_state import is_playbook_call
from sayso.core.task.wording import untrusted
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import AskAgain
from sayso.core.tools import sources, vision
from sayso.core.tools.browser import cards, fetching, page_actions, page_text
from sayso.core.tools.browser.arguments import ACTS, FETCHES, ActionProgress, BrowserArguments
from sayso.core.tools.browser.call_result import BrowserResult
from sayso.core.tools.browser.session import Session
from sayso.core.tools.browser.sites import Site, site_of
from sayso.core.tools.browser.tab import ScriptError, Tab

_MAX_HTML = 10_000_000
_MAX_FRAMES = 10
_FRAME_SECONDS = 2
_AS_A_SOURCE = """(most) => [
    (document.body?.innerText ?? "").slice(0, most),
    document.querySelector("meta[property$=published_time], meta[itemprop=datePublished], meta[name=date]")
        ?.content.match(/^\\d{4}-\\d\\d-\\d\\d/)?.[0] ?? "",
]"""


@dataclass(frozen=True)
class PageSnapshot:
    tab: Tab
    url: str
    facts: dict[str, Any]
    content: Any
    """An accessibility tree, HTML, a picture or nothing, as the action needs."""
    text: str
    """All that the page shows, to be kept as a source."""
    published: str


class ActionRunner:
    def __init__(self, context: ToolContext, session: Session, progress: ActionProgress) -> None:
        self._context, self._session, self._progress = context, session, progress
        self._arguments = progress.arguments

    async def present(self, site: Site) -> Presentation:
        """Builds the approval card. From then on the call can act only on the element that it shows."""
        session = self._session
        with self._errors_as_call_errors():
            async with session.time_limit():
                await session.guard.drop()
                target = await page_actions.find_target(session.current(), self._arguments)
                picture = await target.picture()
        path = self._context.folder / "pages" / f"{new_id()}.jpg"
        await asyncio.to_thread(_write, path, picture)
        self._progress.shown = target
        details = target.details | {"name": session.passwords.hide(target.details["name"])}
        return cards.act(self._arguments, target.site or site, details, str(path))

    async def perform(self) -> BrowserResult:
        session, arguments = self._session, self._arguments
        result = BrowserResult(self._context, session)
        if not self._progress.begun:
            session.call = arguments
            session.traffic.forget()
            await session.guard.drop()
        with self._errors_as_call_errors():
            if arguments.action in FETCHES:
                await fetching.download(session, self._progress, result)
                return result
            async with session.time_limit(page_actions.waiting_seconds(arguments)):
                with session.guard.may_hold():
                    snapshot = await unless(session.guard.holding.wait(), self._step_and_read())
            if held := session.guard.held:
                raise self._ask_for_site(held.site, held.url)
        if snapshot is None:
            result.say("No tab is open now.")
            return result
        if (site := site_of(snapshot.url)) and not site.is_readable(self._context.journal.state.permits):
            raise self._ask_for_site(site, snapshot.url)
        downloads = await session.downloads.collect()
        for download in downloads:
            path = arguments.save_to if arguments.action == "click_element" else None
            await asyncio.to_thread(result.save_download, download, path)
        if not (downloads and arguments.addresses):  # an address that led to a file has no page to describe
            await self._report_page(result, snapshot)
        return result

    async def _step_and_read(self) -> PageSnapshot | None:
        session, progress = self._session, self._progress
        if progress.begun:
            await session.guard.release()
        elif self._arguments.action in ACTS:
            await self._act()
        else:
            progress.begun = True
            await page_actions.navigate(session, self._arguments)
        if session.tab is None and self._arguments.action == "close_tab":
            return None
        return await session.read_when_settled(self._read)

    async def _act(self) -> None:
        session, progress = self._session, self._progress
        tab = session.current()
        target = progress.shown or await page_actions.find_target(tab, self._arguments)
        site = target.site or site_of(tab.page.url)
        state = self._context.journal.state
        is_scheduled = state.scheduled and is_playbook_call(progress.call_id)
        is_allowed = site and (
            site.acting.key in state.permits or (is_scheduled and site.is_readable(state.permits))
        )
        if not (progress.shown or is_allowed):
            progress.in_foreign_frame = site != site_of(tab.page.url)
            raise AskAgain
        await tab.devtools()
        session.passwords.remember((await tab.facts())["passwords"])
        await target.check()
        progress.begun = True
        try:
            progress.result = await page_actions.act(target, progress)
        except Error as error:
            if not re.search("navigat|context", error.message.partition("\n")[0]):
                raise  # an error about navigation means that the action worked and left the page

    async def _read(self, tab: Tab) -> PageSnapshot:
        content: Any = None
        match self._arguments.action:
            case "execute_js":
                pass
            case "extract_content":
                target = await page_actions.find_target(tab, self._arguments)
                frame = await target.element.content_frame()
                root = frame.locator(":root") if frame else target.element
                content = await root.evaluate(f"it => ({tab.scripts.content})(it).slice(0, {_MAX_HTML + 1})")
                if not self._arguments.ref:
                    content += "".join(await asyncio.gather(*(_framed(tab, each) for each in _frames(tab))))
                if len(content) > _MAX_HTML:
                    raise CallError("The page is too big to extract at once. Pass the ref of a part of it.")
            case "screenshot":
                content = base64.b64decode((await tab.send("Page.captureScreenshot"))["data"])
            case _:
                content = await tab.tree()
        facts = await tab.facts()
        self._session.passwords.remember(facts["passwords"])
        text, published = await tab.call(_AS_A_SOURCE, sources.MAX_CHARACTERS)
        return PageSnapshot(tab, tab.page.url, facts, content, text, published)

    async def _report_page(self, result: BrowserResult, snapshot: PageSnapshot) -> None:
        if snapshot.url.startswith("chrome-error:"):
            url, code = snapshot.tab.failure or ("", "The browser gave no reason")
            status = snapshot.tab.status
            cause = (
                f"HTTP {status}" if status >= 400 else self._session.proxy.failures.get(endpoint(url), code)
            )
            raise CallError(f"The page could not be loaded.\n{self._untrusted(f'{url} {cause}.')}")
        await asyncio.to_thread(self._describe_page, result, snapshot, self._session.take_notes())
        if self._arguments.action == "screenshot" and not self._arguments.save_to:
            seen = await vision.show(
                self._context, snapshot.content, self._arguments.text or "Describe this page."
            )
            result.say(seen.output)
            result.images = seen.images

    def _describe_page(self, result: BrowserResult, snapshot: PageSnapshot, notes: list[str]) -> None:
        arguments, tabs = self._arguments, dict(self._session.tabs)
        if snapshot.tab.status >= 400:
            result.say(f"[The site answered HTTP {snapshot.tab.status}.]")
            result.status, result.gist = (
                "error" if arguments.addresses else "ok",
                f"HTTP {snapshot.tab.status}",
            )
        if snapshot.facts["type"] == "application/pdf":
            result.say("[This is a PDF. Get it with download, then view the file.]")
        extracted = page_text.markdown(snapshot.content) if arguments.action == "extract_content" else ""
        result.name_page(
            snapshot.url, snapshot.facts["title"], extracted or snapshot.text, snapshot.published
        )
        for note in notes:
            result.quote(f"Note: {note}")
        if len(tabs) > 1:
            for number, tab in tabs.items():
                title = "this one" if tab is snapshot.tab else tab.title or tab.page.url
                result.quote(f"Tab {number}: {title}")
        match arguments.action:
            case "screenshot":
                if arguments.save_to:
                    result.files[arguments.save_to] = snapshot.content
            case "execute_js" if self._progress.result is None:
                result.say("[The script ran, but the page moved on before it gave a result.]")
            case "execute_js" if arguments.save_to:
                result.save_text(self._progress.result or "", arguments.save_to)
            case "execute_js":
                result.show_part(f"Result: {self._progress.result}", more="Use save_to to get all of it.")
            case "extract_content" if arguments.save_to:
                result.save_text(extracted + "\n", arguments.save_to)
            case "extract_content":
                text = extracted or "(No text.)"
                result.show_part(
                    text, number=arguments.part, more="Pass part for another, or save_to for all."
                )
            case _:
                scrolled = snapshot.facts["scrolled"] if arguments.action.startswith("scroll") else 0.0
                result.show_part(
                    page_text.outline(snapshot.content, snapshot.facts["base"]),
                    number=arguments.part,
                    near=arguments.ref or scrolled,
                    more="For another, use outline with part.",
                )

    def _ask_for_site(self, site: Site, url: str) -> AskAgain:
        self._progress.detours = {site: self._session.passwords.hide(url)}
        return AskAgain()

    @contextmanager
    def _errors_as_call_errors(self) -> Iterator[None]:
        try:
            yield
        except ScriptError as error:
            raise CallError(f"The script failed.\n{self._untrusted(str(error))}") from error
        except Error as error:
            if self._session.tab is None or not self._session.chromium.browser.is_connected():
                raise CallError("The page or the browser crashed or closed. Use go_to_url again.") from error
            cause = self._untrusted(page_actions.in_a_sentence(error))
            raise CallError(f"The browser could not do that.\n{cause}") from error

    def _untrusted(self, text: str) -> str:
        hidden = self._session.passwords.hide(text)
        return untrusted(page_text.split(hidden[:1000], min(1000, self._context.output_limit // 2))[0])


async def html_of(context: ToolContext, session: Session, call_id: str, url: str) -> str:
    """A page as its scripts leave it. The tab that was open stays as it is. Raises as `perform` does."""
    before, progress = session.tab, ActionProgress(call_id, BrowserArguments(action="open_tab", url=url))
    tabs = set(session.tabs)
    try:
        if (await ActionRunner(context, session, progress).perform()).status != "ok":
            return ""
        async with session.time_limit():
            return session.passwords.hide((await session.current().page.content())[:_MAX_HTML])
    except Error as error:
        raise CallError(page_actions.in_a_sentence(error)) from error
    finally:
        await session.guard.drop()
        for tab in [tab for number, tab in session.tabs.items() if number not in tabs]:
            with suppress(Error):
                await tab.page.close()
        session.show(before if before in session.tabs.values() else None)


def _frames(tab: Tab) -> list[Frame]:
    return [frame for frame in tab.page.frames if frame.parent_frame and frame.url][:_MAX_FRAMES]


async def _framed(tab: Tab, frame: Frame) -> str:
    """What a visible frame shows, under a line that says so."""
    with suppress(Error, TimeoutError):
        async with asyncio.timeout(_FRAME_SECONDS):
            if await (await frame.frame_element()).is_visible():
                script = f"({tab.scripts.content})(document.body).slice(0, {_MAX_HTML})"
                return f"<hr><p>[In a frame:]</p>{await frame.evaluate(script)}"
    return ""


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
