"""A running browser, which reaches the network only through the proxy."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import psutil
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright

from sayso.core.base.proxy import Proxy
from sayso.core.tools.browser.navigation_guard import CdpMessage, intercept

_CLOSING_SECONDS = 5
_UTF_8_UNLESS_STATED = "--blink-settings=defaultTextEncodingName=UTF-8"
_PROXY_ONLY_ARGS = (
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    # WebRTC would send UDP to any address. Chrome reads the first of these, its headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


@dataclass(frozen=True)
class Chromium:
    browser: Browser
    devtools: CDPSession
    proxy: Proxy
    process: psutil.Process | None
    user_agent: str
    """The same with and without a window, since sites tie a solved captcha to it."""

    @classmethod
    async def launch(cls, playwright: Playwright, options: dict[str, Any], proxy: Proxy) -> Self:
        own = (f"--proxy-server={proxy.url}", *_PROXY_ONLY_ARGS, _UTF_8_UNLESS_STATED)
        options = options | {"args": [*options["args"], *own]}
        browser = await playwright.chromium.launch(**options)
        devtools = await browser.new_browser_cdp_session()
        agent = (await devtools.send("Browser.getVersion"))["userAgent"].replace("HeadlessChrome", "Chrome")
        processes = (await devtools.send("SystemInfo.getProcessInfo"))["processInfo"]
        pid = next(each["id"] for each in processes if each["type"] == "browser")
        return cls(browser, devtools, proxy, await asyncio.to_thread(_child_process, pid), agent)

    async def open(self, on_document: Callable[[CdpMessage], Any], **options: Any) -> BrowserContext:
        """Opens a fresh in-memory profile. `on_document` must answer each request that it is given."""
        await intercept(self.devtools, self.proxy, on_document)
        return await self.browser.new_context(user_agent=self.user_agent, service_workers="block", **options)

    async def close(self) -> None:
        try:
            await asyncio.wait_for(self.browser.close(), _CLOSING_SECONDS)
        except (Error, TimeoutError):
            with suppress(psutil.Error):
                if self.process:
                    self.process.kill()


def _child_process(pid: int) -> psutil.Process | None:
    """None for a browser in a container, such as a Flatpak: outside it, its pid names another process."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if psutil.Process() in process.parents():
            return process
    return None
