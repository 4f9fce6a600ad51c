"""Fetches one address without a page, through a proxy that reaches only what the task may."""

import asyncio
from dataclasses import dataclass
from email.message import Message
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urljoin, urlsplit

import anyio
import httpx2

from sayso.core.base.addresses import endpoint
from sayso.core.base.errors import CallError
from sayso.core.base.proxy import Proxy
from sayso.core.tools.browser import downloads
from sayso.core.tools.browser.downloads import Fetched, too_big
from sayso.core.tools.browser.network import Network
from sayso.core.tools.browser.sites import Site, web_address

if TYPE_CHECKING:
    from sayso.core.tools.browser.session import Session

_MAX_REDIRECTS = 10
_USER_AGENT = "Mozilla/5.0 (compatible; Sayso)"


@dataclass(frozen=True)
class UnapprovedSite:
    """A fetch reached a site that is not approved. It can resume from `url` once the site is."""

    site: Site
    url: str


class Refused(CallError):
    """The site answered with an error."""

    def __init__(self, status: int) -> None:
        super().__init__(f"The site answered HTTP {status}.")
        self.status = status


class Fetcher:
    def __init__(self, proxy: Proxy, network: Network, session: "Session | None" = None) -> None:
        """Blocks. With a `session`, it sends that browser's cookies and name."""
        anyio.get_available_backends()  # imports now what the first request would import on the event loop
        self._proxy, self._network, self._session = proxy, network, session
        self._client = httpx2.AsyncClient(
            proxy=httpx2.Proxy(proxy.url, auth=(proxy.user, proxy.password)),
            trust_env=False,
            timeout=downloads.STALLED_SECONDS,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def get(
        self, url: str, page: str | None, max_bytes: int, seconds: float, accept: str
    ) -> Fetched | UnapprovedSite:
        """`page` is where the address was found. Raises `CallError` with the reason alone."""
        agent = self._session.chromium.user_agent if self._session else _USER_AGENT
        headers = {"User-Agent": agent, "Accept": accept}
        if page:
            headers["Referer"] = urljoin(page, "/")  # many sites refuse their pictures without it
        try:
            async with asyncio.timeout(seconds):
                for _ in range(_MAX_REDIRECTS):
                    if site := await self._network.unapproved_site(url):
                        return UnapprovedSite(site, url)
                    if isinstance(found := await self._request(url, headers, max_bytes), Fetched):
                        return found
                    url = found
        except (TimeoutError, httpx2.TimeoutException) as error:
            raise CallError("It took too long.") from error
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            raise CallError(
                f"{self._proxy.failures.get(endpoint(url)) or str(error).rstrip('.')}."
            ) from error
        raise CallError("It redirects too often.")

    async def _request(self, url: str, headers: dict[str, str], max_bytes: int) -> Fetched | str:
        jar = await self._session.context.cookies(url) if self._session else []
        cookies = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in jar)
        sent = httpx2.Headers(headers | ({"Cookie": cookies} if cookies else {}), encoding="utf-8")
        async with self._client.stream("GET", url, headers=sent) as response:
            if response.has_redirect_location:
                return web_address(urljoin(url, response.headers["Location"]))
            if not response.is_success:
                raise Refused(response.status_code)
            if int(response.headers.get("Content-Length", 0)) > max_bytes:
                raise too_big(max_bytes)
            data = bytearray()
            async for piece in response.aiter_bytes():
                data += piece
                if len(data) > max_bytes:
                    raise too_big(max_bytes)
            return Fetched(url, _file_name(response), bytes(data), response.headers.get("Content-Type", ""))


def _file_name(response: httpx2.Response) -> str:
    message = Message()
    message["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    return unquote(message.get_filename() or urlsplit(str(response.url)).path.rpartition("/")[2])
