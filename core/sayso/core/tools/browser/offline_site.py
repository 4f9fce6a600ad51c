"""Answers a page's requests from the workspace, and notes those that a reader would see fail."""

import base64
import codecs
import html
import mimetypes
import posixpath
import re
from string import Template
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote, unquote, urlsplit

from sayso import resources
from sayso.core.documents.limits import Unreadable
from sayso.core.documents.sheets import decode_text
from sayso.core.tools.browser.links import FileMissing, read_local
from sayso.core.workspace.text import Text
from sayso.core.workspace.tree import Tree

if TYPE_CHECKING:
    from playwright.async_api import ConsoleMessage, Request, Route

ORIGIN = "http://workspace.invalid"
"""Stands in for `file://`, from which a page could show any file on the disk."""

Problem = Literal[
    "blank", "script_error", "broken_image", "missing", "outside", "withheld", "needs_server", "redirect",
    "no_charset", "overflow",
]  # fmt: skip

_MAX_EXAMPLES = 200
_MAX_EXAMPLE_LENGTH = 300
_CHARSET = re.compile(rb"<meta\s[^>]{0,200}charset\s*=", re.IGNORECASE)
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_FILE_REFUSAL = "Not allowed to load local resource: "
PAGE_SUFFIXES = (".html", ".htm", ".svg")
MARKDOWN_SUFFIXES = (".md", ".markdown")


class OfflineSite:
    """Serves a page's requests from the workspace, as `file:` would. It blocks, so it needs its own loop."""

    def __init__(self, tree: Tree, path: str) -> None:
        """Raises `Unreadable`."""
        self._tree = tree
        self._root = "/" + tree.root.as_posix().lstrip("/")
        self._types = mimetypes.MimeTypes()  # the shared table includes wrong types from the Windows registry
        self._opened = False
        self.problems: dict[Problem, list[str]] = {}
        self.address = ORIGIN + quote(f"{self._root}/{path}", errors="surrogateescape")
        self._page = page_source(tree, path)
        if path.lower().endswith(".svg"):
            self._page = b'<img width=100%% src="data:image/svg+xml;base64,%b">' % base64.b64encode(
                self._page
            )
        self._page_type = self._type_of_page()

    def note(self, problem: Problem, example: str = "") -> None:
        examples = self.problems.setdefault(problem, [])
        example = example.encode(errors="replace").decode()[:_MAX_EXAMPLE_LENGTH]
        if example and example not in examples and len(examples) < _MAX_EXAMPLES:
            examples.append(example)

    def note_broken(self, url: str) -> None:
        """Notes an image that shows nothing, unless the cause has been noted already."""
        name = self.name_of(url)
        if not any(name[:_MAX_EXAMPLE_LENGTH] in examples for examples in self.problems.values()):
            self.note("broken_image", name)

    def on_console(self, message: "ConsoleMessage") -> None:
        """A `file:` address is refused before it becomes a request."""
        if message.text.startswith(_FILE_REFUSAL):
            self.note("withheld", message.text.removeprefix(_FILE_REFUSAL))

    async def handle_route(self, route: "Route") -> None:
        request, name = route.request, self.name_of(route.request.url)
        problem: Problem
        if request.is_navigation_request() and request.frame.parent_frame is None:
            if not self._opened:
                self._opened = True
                return await route.fulfill(body=self._page, content_type=self._page_type)
            problem = "redirect"
        elif not request.url.startswith(f"{ORIGIN}/"):
            problem = "outside"
        elif _needs_server(request):
            problem = "needs_server"
        else:
            try:
                kind = self._types.guess_type(f"/{name}")[0] or "application/octet-stream"
                return await route.fulfill(body=read_local(self._tree, name), content_type=kind)
            except FileMissing:
                problem = "broken_image" if request.resource_type == "image" else "missing"
            except Unreadable:
                problem = "withheld"
        self.note(problem, name)
        # Any other failure of a navigation would put an error in the page's place.
        return await route.abort("aborted" if problem == "redirect" else "failed")

    def name_of(self, url: str) -> str:
        """A file's path, relative to the workspace if it is inside. Any other address stays as it is."""
        if not url.startswith(f"{ORIGIN}/"):
            return f"{url[:40]}…" if url.startswith("data:") else url
        path = posixpath.normpath(unquote(urlsplit(url).path, errors="surrogateescape"))
        return path.removeprefix(f"{self._root}/")

    def _type_of_page(self) -> str:
        page = self._page
        if page.isascii() or page.startswith(_BYTE_ORDER_MARKS) or _CHARSET.search(page):
            return "text/html"
        self.note("no_charset")
        # Chromium recognises UTF-8 in a file, but not in a response.
        text = Text.decode(page)
        return "text/html; charset=utf-8" if text and text.encoding == "utf_8" else "text/html"


def page_source(tree: Tree, path: str) -> bytes:
    """An HTML file as it is, or a Markdown file as a page. Blocks, and raises `Unreadable`."""
    data = read_local(tree, path)
    if not path.lower().endswith(MARKDOWN_SUFFIXES):
        return data
    from markdown_it import MarkdownIt

    text = decode_text(data)
    body = MarkdownIt("js-default").render(text)  # This preset keeps raw HTML as text.
    heading = re.search(r"(?m)^# +(.+)", text)
    return (
        Template(resources.read("browser/markdown.html"))
        .substitute(
            language="zh-CN" if re.search("[\u4e00-\u9fff]{4}", text) else "en",
            title=html.escape(heading[1] if heading else posixpath.basename(path)),
            body=body,
        )
        .encode(errors="replace")
    )


def _needs_server(request: "Request") -> bool:
    """Whether it is subject to CORS, as a module script is, which `file:` never passes. Fonts are exempt."""
    kind = request.resource_type
    return kind in ("fetch", "xhr", "eventsource") or ("origin" in request.headers and kind != "font")
