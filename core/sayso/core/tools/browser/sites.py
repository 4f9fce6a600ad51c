"""What counts as one site, and the permits that let a task read it or act on it."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from sayso.core.base.addresses import endpoint, host_and_port
from sayso.core.base.errors import CallError
from sayso.core.base.http import is_local
from sayso.core.base.language import tr
from sayso.core.task.events import Permit

_MAX_CHARACTERS = 8000
_SCHEME = re.compile(r"(?!localhost:)[a-z][a-z0-9+-]*:", re.IGNORECASE)
_HOST = re.compile(r"[\w.:-]+", re.ASCII)


@dataclass(frozen=True)
class Site:
    """A public host, with or without `www.` and by either scheme, or one port of a local host."""

    name: str
    local: bool = False

    @classmethod
    def of(cls, url: str) -> Self:
        """Decided from the URL alone, since a DNS lookup would already send the name out."""
        host, port = endpoint(url)
        if is_local(url) or host.isalnum():
            return cls.as_local(url)
        return cls(host_and_port(host.removeprefix("www."), None if port in (80, 443) else port))

    @classmethod
    def as_local(cls, url: str) -> Self:
        """The site of an address that is known to lead to this computer or a private network."""
        return cls(host_and_port(*endpoint(url)), local=True)

    @property
    def reading(self) -> Permit:
        kind = "local" if self.local else "read"
        return Permit(key=f"{kind}:{self.name}", text=tr("Read {site}").format(site=self.name))

    @property
    def acting(self) -> Permit:
        text = tr("Click, type and run JavaScript on {site}")
        return Permit(key=f"act:{self.name}", text=text.format(site=self.name))

    def is_readable(self, permits: Container[str]) -> bool:
        return self.reading.key in permits or (not self.local and reading_everywhere().key in permits)


def reading_everywhere() -> Permit:
    return Permit(key="read:*", text=tr("Read all public sites"))


def site_of(url: str) -> Site | None:
    """None for what a browser shows without a site, such as a blank tab or an error."""
    url = url.removeprefix("blob:")
    return Site.of(url) if is_web(url) else None


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def web_address(text: str) -> str:
    """Normalises the model's URL, so that a browser and a person read the same host in it."""
    url = text.strip()
    if len(url) > _MAX_CHARACTERS:
        raise CallError(f"An address can have at most {_MAX_CHARACTERS:,} characters.")
    try:
        if not _SCHEME.match(url):
            url = f"//{url.removeprefix('//')}"
            url = f"{'http' if is_local(url) else 'https'}:{url}"
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise CallError(f"The browser opens only http and https addresses, not {parts.scheme}: ones.")
        if "@" in parts.netloc:
            raise CallError("An address may not hold a user name or password.")
        host = (parts.hostname or "").encode("idna").decode()
        if not _HOST.fullmatch(host):
            raise ValueError("it has no proper host")
        return parts._replace(netloc=host_and_port(host, parts.port), path=parts.path or "/").geturl()
    except ValueError as error:
        raise CallError(f"That is not a web address: {error}.") from error
