"""A running browser and its tabs."""

import asyncio
import dataclasses
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from playwright.async_api import ConsoleMessage, Dialog, Download, Error, Page, Playwright, Request

from sayso import resources
from sayso.core.base.errors import CallError
from sayso.core.base.proxy import Proxy
from sayso.core.tools.browser.arguments import ACTS, BrowserArguments
from sayso.core.tools.browser.chromium import Chromium
from sayso.core.tools.browser.downloads import Downloads
from sayso.core.tools.browser.logins import Storage
from sayso.core.tools.browser.navigation_guard import NavigationGuard
from sayso.core.tools.browser.network import Network
from sayso.core.tools.browser.page_text import Passwords
from sayso.core.tools.browser.sites import Site, site_of
from sayso.core.tools.browser.tab import ScriptError, Scripts, Tab, Traffic

TIMEOUT_SECONDS = 20
_SETTLING_SECONDS = 3
_MAX_PICTURES_NOTED = 50_000
_MAX_NOTES = 8
_MAX_ERROR_LENGTH = 400
_MAX_TABS = 12

_Read = TypeVar("_Read")


class Session:
    def __init__(self, network: Network, on_change: Callable[[], None]) -> None:
        self.network, self.passwords = network, Passwords()
        self.proxy = Proxy(self.network.addresses, self._refused_connection)
        self.tabs: dict[int, Tab] = {}
        self.tab: Tab | None = None
        self.found_on: dict[str, str] = {}
        """For each address that the model was given, or picture that was loaded, the page that had it."""
        self.call: BrowserArguments | None = None
        """The call in progress, or the last one. It says how to answer a dialog."""
        self._on_change = on_change
        self._notes: dict[str, None] = {}
        self._last_tab_number = 0

    async def start(
        self, cleanup: AsyncExitStack, playwright: Playwright, options: dict[str, Any], storage: Storage
    ) -> None:
        """Registers on `cleanup` everything that must be undone, even if starting fails."""
        self._scripts = await asyncio.to_thread(_read_scripts)
        folder = await asyncio.to_thread(tempfile.mkdtemp, prefix="sayso-downloads-")
        cleanup.push_async_callback(lambda: asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True))
        await self.proxy.start()
        cleanup.push_async_callback(self.proxy.close)
        self.downloads = Downloads(Path(folder))
        cleanup.push_async_callback(self.downloads.close)
        self.chromium = await Chromium.launch(playwright, options | {"downloads_path": folder}, self.proxy)
        cleanup.push_async_callback(self.chromium.close)
        self.guard = NavigationGuard(self.chromium.devtools, self.network, self._refused_navigation)
        self.context = await self.chromium.open(
            self.guard.check, storage_state=storage, viewport={"width": 1280, "height": 800}
        )
        await self.context.add_init_script(self._scripts.prepare)
        self.traffic = Traffic(self.context, self._tab_for)
        self.context.on("request", self._note_picture)
        self.context.on("page", self._add_tab)
        self.context.on("dialog", self._answer_dialog)

    def note(self, text: str) -> None:
        """Queues a note for the model's next result. It may quote the page."""
        if len(self._notes) < _MAX_NOTES:
            self._notes[text] = None

    def _note_picture(self, request: Request) -> None:
        if request.resource_type == "image" and len(self.found_on) < _MAX_PICTURES_NOTED:
            with suppress(Error):  # A worker's request has no frame.
                self.found_on.setdefault(request.url, self.passwords.hide(request.frame.page.url))

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, {}
        return list(notes)

    def current(self) -> Tab:
        if self.tab is None:
            raise CallError("No page is open. Use go_to_url.")
        return self.tab

    async def open_tab(self) -> Tab:
        if len(self.tabs) >= _MAX_TABS:
            raise CallError(f"{_MAX_TABS} tabs are open already. Close one first.")
        await self.context.new_page()
        return self.current()

    def show(self, tab: Tab | None) -> None:
        self.tab = tab
        self._on_change()

    async def read_when_settled(self, read: Callable[[Tab], Awaitable[_Read]]) -> _Read:
        """Reads the page once its scripts have drawn it. A static page is read as soon as it has loaded."""
        clock, traffic = asyncio.get_running_loop().time, self.traffic
        deadline, document = 0.0, -1
        while True:
            await traffic.wait_for_popup()
            tab, before = self.current(), traffic.navigations
            try:
                left = deadline - clock() if document == before else _SETTLING_SECONDS
                waited = await tab.call(tab.scripts.settle, left * 1000, TIMEOUT_SECONDS * 500)
                if waited is None:
                    self.note("The page did not finish loading. This is what had arrived.")
                    await tab.send("Page.stopLoading")
                deadline, document = clock() + left - (left if waited is None else waited / 1000), before
                if traffic.busy and clock() < deadline:
                    await traffic.wait_until_idle(deadline - clock())
                    continue
                requests, found = traffic.requests, await read(tab)
            except (Error, ScriptError):
                await asyncio.sleep(0.05)  # a navigation's event can arrive after the error that it causes
                if tab is self.tab and traffic.navigations == before and document == before:
                    raise
                deadline, document = clock() + _SETTLING_SECONDS, traffic.navigations
                continue
            moved = tab is not self.tab or traffic.navigations != before or traffic.popup_due
            if not moved and (traffic.requests == requests or clock() >= deadline):
                return found

    @asynccontextmanager
    async def time_limit(self, extra_seconds: float = 0) -> AsyncIterator[None]:
        """Limits the time for work on a page, and leaves the browser usable for the next call."""
        seconds = TIMEOUT_SECONDS + extra_seconds
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError as error:
            kept = await self._recover()
            outcome = "It was interrupted." if kept else "Its tab was closed."
            raise CallError(f"The page did not answer within {seconds:g} seconds. {outcome}") from error
        except asyncio.CancelledError:
            await self._recover()
            raise

    async def _recover(self) -> bool:
        await self.guard.drop()
        if (tab := self.tab) is None or await tab.interrupt():
            return True
        self._remove_tab(tab.page)
        try:
            await asyncio.wait_for(tab.page.close(), 2)
        except (Error, TimeoutError):
            await self.chromium.close()
        return False

    def _add_tab(self, page: Page) -> Awaitable[None] | None:
        self.traffic.popup_settled()
        if len(self.tabs) >= _MAX_TABS:
            self.note(f"A new tab was closed, since {_MAX_TABS} are open already.")
            return _close(page)
        self._last_tab_number += 1
        tab = self.tabs[self._last_tab_number] = Tab(page, self._scripts, self.traffic.expect_popup)
        page.on("close", self._remove_tab)
        page.on("crash", self._on_crash)
        page.on("download", self._on_download)
        page.on("filechooser", lambda _: self._note_file_chooser())
        page.on("pageerror", lambda error: self._note_error(page, f"Uncaught {error.name}: {error.message}"))
        page.on("console", self._on_console)
        page.on("framenavigated", lambda frame: None if frame.parent_frame else self._on_change())
        self.show(tab)
        return None

    def _tab_for(self, page: Page) -> Tab | None:
        return next((tab for tab in self.tabs.values() if tab.page is page), None)

    def _remove_tab(self, page: Page) -> None:
        self.tabs = {number: tab for number, tab in self.tabs.items() if tab.page is not page}
        if self.tab and self.tab.page is page:
            self.show(next(reversed(self.tabs.values()), None))

    async def _on_crash(self, page: Page) -> None:
        self.note("A page crashed, and its tab was closed.")
        self._remove_tab(page)
        await _close(page)

    def _on_console(self, message: ConsoleMessage) -> None:
        place = message.location["url"]
        if message.type == "error" and message.page and not place.endswith("/favicon.ico"):
            self._note_error(message.page, f"{message.text} ({place})" if place else message.text)

    def _note_error(self, page: Page, text: str) -> None:
        """Only a local page can be the task's own work. The errors of public sites would be noise."""
        if (site := site_of(page.url)) and site.local:
            self.note(f"Console error: {text[:_MAX_ERROR_LENGTH]}")

    def _on_download(self, download: Download) -> None:
        self.traffic.popup_settled()
        self.downloads.add(download)

    def _note_file_chooser(self) -> None:
        if not (self.call and self.call.action == "upload"):
            self.note("That opens a file chooser. Use upload, with the same ref and a path.")

    async def _answer_dialog(self, dialog: Dialog) -> None:
        """Cancels a question, unless the call that the user approved says to accept one."""
        call, harmless = self.call, dialog.type in ("alert", "beforeunload")
        accepted = not harmless and call is not None and call.accept and call.action in ACTS
        if accepted:
            self.call = None  # It covers one question only.
            self.note(f"A dialog ({dialog.type}) was answered with OK: {dialog.message}")
        elif not harmless:
            self.note(f"A dialog ({dialog.type}) was answered with Cancel: {dialog.message}")
            self.note("To answer OK, repeat the call with accept.")
        elif dialog.type == "alert":
            self.note(f"A dialog (alert) was closed: {dialog.message}")
        with suppress(Error):
            answer = call.text if call and accepted else None
            await (dialog.accept(answer) if harmless or accepted else dialog.dismiss())

    def _refused_connection(self, url: str) -> None:
        site = Site.as_local(url)
        self.note(f"The page was kept from reaching {site.name}, a local address that is not approved.")

    def _refused_navigation(self, url: str) -> None:
        self.traffic.popup_settled()
        self.note(f"The page was kept from going to a new site. If you need it, use go_to_url: {url}")


async def _close(page: Page) -> None:
    with suppress(Error):
        await page.close()


def _read_scripts() -> Scripts:
    return Scripts(*(resources.read(f"browser/{field.name}.js") for field in dataclasses.fields(Scripts)))
