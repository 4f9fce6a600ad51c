"""Builds a call's result for the model. Text from the web is marked as untrusted; Sayso's own is not."""

from dataclasses import dataclass, field

from sayso.core.base.errors import CallError
from sayso.core.base.language import byte_size
from sayso.core.base.visible import visible_line
from sayso.core.task.events import CallStatus, Effects, WebSource
from sayso.core.task.wording import opening, untrusted
from sayso.core.toolkit.context import ToolContext
from sayso.core.tools.browser import page_text
from sayso.core.tools.browser.downloads import Fetched, free_path
from sayso.core.tools.browser.session import Session
from sayso.core.tools.browser.sites import is_web, site_of
from sayso.core.tools.files.writing import FileChanges
from sayso.core.tools.sources import keep

_EXCERPT_BYTES = 1200
_OWN_WORDS_BYTES = 300
_MAX_LINE_LENGTH = 300
_MAX_GIST_LENGTH = 30
_MAX_SOURCES = 2000


@dataclass
class BrowserResult:
    """Every method blocks."""

    context: ToolContext
    session: Session
    status: CallStatus = "ok"
    gist: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    sources: list[WebSource] = field(default_factory=list)
    images: tuple[str, ...] = ()
    _own_lines: list[str] = field(default_factory=list)
    _page_lines: list[str] = field(default_factory=list)
    _url: str = ""

    def say(self, text: str) -> None:
        self._own_lines.append(text)

    def quote(self, line: str) -> None:
        """Adds an untrusted line above the page's text. Such lines share a fixed part of the limit."""
        room = self.context.output_limit - self._part_bytes - _OWN_WORDS_BYTES - self._page_bytes
        if room > 20:
            self._page_lines.append(
                page_text.split(self.session.passwords.hide(line), min(room, _MAX_LINE_LENGTH))[0]
            )

    def name_page(self, url: str, title: str, text: str, published: str) -> None:
        self._url, title = map(self.session.passwords.hide, (url, title))
        self.quote(f"Page: {title}")
        self.quote(f"Address: {url}")
        site = site_of(url)
        self.gist = self.gist or visible_line(opening(title, _MAX_GIST_LENGTH)) or (site.name if site else "")
        if is_web(url) and self.status == "ok":
            self.sources.append(
                keep(self.context, self._url, title, self.session.passwords.hide(text), published)
            )

    def show_part(self, text: str, *, number: int | None = None, near: str | float = 0.0, more: str) -> None:
        """Adds one part of the text. Without a number, `near` picks it: a ref, or a fraction from 0 to 1."""
        pieces = page_text.split(self.session.passwords.hide(text), self._part_bytes)
        if number is None and isinstance(near, str):
            number = next((n for n, piece in enumerate(pieces, 1) if f"[ref={near}]" in piece), 1)
        elif number is None:
            number = min(int(float(near) * len(pieces)) + 1, len(pieces))
        if number > len(pieces):
            raise CallError(f"There is no part {number}: the last is {len(pieces)}.")
        shown = pieces[number - 1].rstrip("\n")
        self._page_lines.append(shown)
        self._record_addresses(shown)
        if len(pieces) > 1:
            self.say(f"[Part {number} of {len(pieces)}. {more}]")

    def save_text(self, text: str, path: str) -> None:
        text = self.session.passwords.hide(text)
        self.files[path] = data = text.encode(errors="replace")
        excerpt = page_text.split(text[:_EXCERPT_BYTES], min(_EXCERPT_BYTES, self._part_bytes))[0]
        self._page_lines.append(excerpt)
        self._record_addresses(text)
        self.say(f"[{len(data):,} bytes for {path}{'' if excerpt == text else ', which begin as above'}.]")

    def save_download(self, download: Fetched | CallError, path: str | None) -> None:
        if isinstance(download, CallError):
            self.status = "error"
            self.quote(f"The download failed. {download}")
            return
        tree = self.context.tree
        folder = path if path and path.endswith("/") else "downloads"
        if path is None or path.endswith("/") or path in self.files:
            path = free_path(folder, download.name, lambda path: path in self.files or tree.peek(path))
        self.files[path] = download.data
        self.gist = byte_size(len(download.data))
        self.say(f"[Downloaded {len(download.data):,} bytes.]")
        if is_web(download.url):
            self.sources.append(WebSource(url=self.session.passwords.hide(download.url), read=True))

    def effects(self) -> Effects:
        quoted = [untrusted("\n".join(self._page_lines))] if self._page_lines else []
        return Effects(
            output="\n".join([*quoted, *self._own_lines]),
            status=self.status,
            gist=self.gist,
            change_set=FileChanges(self.context).files(self.files),
            sources=tuple(self.sources),
            images=self.images,
        )

    @property
    def _part_bytes(self) -> int:
        """It does not depend on the rest of the result, so that parts line up from one call to the next."""
        return self.context.output_limit * 3 // 4

    @property
    def _page_bytes(self) -> int:
        return sum(len(line.encode()) + 1 for line in self._page_lines)

    def _record_addresses(self, text: str) -> None:
        found = page_text.addresses(text)[:_MAX_SOURCES]
        self.sources += (WebSource(url=url) for url in found)
        self.session.found_on |= dict.fromkeys(found, self._url)
