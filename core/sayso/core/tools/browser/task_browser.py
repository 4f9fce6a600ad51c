"""One agent's browser. It starts on first use, serves one call at a time, and the user can take it over."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import tr
from sayso.core.base.stopping import unless
from sayso.core.task.events import ModelTold, UserTold
from sayso.core.toolkit.context import ToolContext
from sayso.core.tools.browser.discovery import launch_options, start_playwright
from sayso.core.tools.browser.logins import Logins, Storage, empty_storage
from sayso.core.tools.browser.network import Network
from sayso.core.tools.browser.sites import is_web

if TYPE_CHECKING:
    from sayso.core.tools.browser.session import Session
    from sayso.core.tools.browser.tab import Tab

_STORAGE_SECONDS = 10


class TaskBrowser:
    def __init__(self, context: ToolContext, parent: "TaskBrowser | None" = None) -> None:
        """It begins with the cookies and site storage of its `parent`, if that has been used."""
        self._context, self._parent, self._logins = context, parent, Logins(context.home)
        self._session: Session | None = None
        self._starting: asyncio.Task[Session] | None = None
        self._cleanup = AsyncExitStack()
        self._lock, self._screencast_lock = asyncio.Lock(), asyncio.Lock()
        self._takeover: asyncio.Task[None] | None = None
        self._handed_back = asyncio.Event()
        self._changed = asyncio.Event()
        self._storage: Storage | None = None
        """The cookies and site storage as last read, for when the browser must be restarted."""
        self._saved = empty_storage()

    @property
    def tab(self) -> "Tab | None":
        return self._session.tab if self._session else None

    @property
    def url(self) -> str:
        """The open page's URL, or empty. Safe to read from any thread."""
        tab = self.tab
        return tab.page.url if tab else ""

    @property
    def taken_over(self) -> bool:
        return self._takeover is not None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator["Session"]:
        """Exclusive use of the browser, which is started if need be. Waits while the user has it."""
        async with self._lock:
            if not (self._session and self._session.chromium.browser.is_connected()):
                self._starting = self._starting or asyncio.create_task(self._start())
                await asyncio.shield(self._starting)  # a cancelled start could not be cleaned up
            assert self._session
            yield self._session

    async def watch(
        self, on_change: Callable[[], None], on_picture: Callable[[bytes], Awaitable[None]]
    ) -> None:
        """Reports changes of URL or takeover, and pictures of the page, until cancelled."""
        while True:
            changed = self._changed
            on_change()
            await unless(changed.wait(), self._stream_pictures(on_picture))
            await changed.wait()

    async def take_over(self) -> None:
        """Returns once the user has handed the browser back. Cancelling this leaves it with them."""
        if self._takeover is None:
            self._handed_back.clear()
            self._takeover = asyncio.create_task(self._run_takeover())
            self._notify_watchers()
        await asyncio.shield(self._takeover)

    def hand_back(self) -> None:
        self._handed_back.set()

    async def storage(self) -> Storage | None:
        """The cookies and site storage, or None if it has never run."""
        if self._session:
            from playwright.async_api import Error

            with suppress(Error, TimeoutError):
                self._storage = await self._read_storage(self._session)
        return self._storage

    async def save_logins(self) -> None:
        """Does nothing unless the user has chosen to keep logins."""
        if self._session and (await self._context.services.read_settings()).browser.keep_logins:
            storage = await self.storage() or empty_storage()
            await asyncio.to_thread(self._logins.save, self._saved, storage)
            self._saved = storage

    async def forget_logins(self) -> None:
        """Clears both the saved logins and those of this task's browser."""
        async with self._lock:
            await asyncio.to_thread(self._logins.forget)
            self._storage, self._saved = empty_storage(), empty_storage()
            if self._session and self._session.chromium.browser.is_connected():
                await self._session.guard.drop()
                await self._session.context.set_storage_state(empty_storage())

    async def close(self) -> None:
        self.hand_back()
        await asyncio.gather(*filter(None, (self._starting, self._takeover)), return_exceptions=True)
        try:
            if self._session:
                await self._session.guard.drop()
                with suppress(SaysoError, OSError):
                    await self.save_logins()
        finally:
            await self._shut_down()

    async def _start(self) -> "Session":
        try:
            crashed = self._session is not None
            await self._shut_down()
            settings = await self._context.services.read_settings()
            options = await launch_options(settings, self._context.home)
            if self._storage is None and self._parent and (inherited := await self._parent.storage()):
                self._storage = self._saved = inherited
            if self._storage is None:
                kept = settings.browser.keep_logins
                self._storage = self._saved = (
                    await asyncio.to_thread(self._logins.load) if kept else empty_storage()
                )
            self._playwright = await start_playwright()
            self._cleanup.push_async_callback(self._playwright.stop)
            # This imports the rest of the browser's code in a thread, so that the window does not stall.
            await asyncio.to_thread(importlib.import_module, "sayso.core.tools.browser.action_runner")
            from playwright.async_api import Error

            from sayso.core.tools.browser.session import Session

            network = Network(self._context.journal.state, self._context.boundary.loopback)
            session = Session(network, self._notify_watchers)
            try:
                await session.start(self._cleanup, self._playwright, options, self._storage)
            except Error as error:
                await self._shut_down()
                raise CallError(f"The browser could not start. {error.message[:1500]}") from error
            if crashed:
                session.note("The browser had crashed, and was started again without its tabs.")
            self._session = session
            return session
        finally:
            self._starting = None

    async def _shut_down(self) -> None:
        self._session = None
        self._notify_watchers()
        await self._cleanup.aclose()

    async def _run_takeover(self) -> None:
        try:
            async with self.turn() as session:
                await self._show_window(session)
        finally:
            self._takeover = None
            self._notify_watchers()

    async def _show_window(self, session: "Session") -> None:
        from playwright.async_api import Error

        from sayso.core.tools.browser.takeover import open_window

        await session.guard.drop()
        options = await launch_options(await self._context.services.read_settings(), self._context.home)
        url = self.url if is_web(self.url) else "about:blank"
        with suppress(Error, TimeoutError):
            self._storage = await self._read_storage(session)
        self._storage = await open_window(
            self._playwright, options, session.network, url, self._storage, self._handed_back
        )
        self._context.journal.record(
            ModelTold(text="The user took over the browser, and has handed it back. Get the outline again."),
            UserTold(
                text=tr("You took over the browser and handed it back. What you typed was not recorded.")
            ),
        )
        with suppress(Error, CallError):
            async with session.time_limit():
                await session.context.set_storage_state(self._storage)
                # Return to the agent's page, since the address that the user left may hold what they typed.
                # Going straight to a fragment would not load it anew, and reloading could repeat a form.
                for address in dict.fromkeys((url.partition("#")[0], url)):
                    await session.current().page.goto(address, wait_until="commit")
        await self.save_logins()

    async def _read_storage(self, session: "Session") -> Storage:
        return await asyncio.wait_for(session.context.storage_state(indexed_db=True), _STORAGE_SECONDS)

    async def _stream_pictures(self, on_picture: Callable[[bytes], Awaitable[None]]) -> None:
        if tab := self.tab:
            from playwright.async_api import Error

            with suppress(Error):
                async with self._screencast_lock, aclosing(tab.screencast()) as pictures:
                    async for picture in pictures:
                        await on_picture(picture)

    def _notify_watchers(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
