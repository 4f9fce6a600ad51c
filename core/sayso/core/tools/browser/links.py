"""Checks a report's links: whether the task saw each web page, and which local files it may load."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.documents.limits import MAX_FILE_BYTES, Unreadable, too_large
from sayso.core.documents.reading import prose_of
from sayso.core.task.events import WebSource
from sayso.core.tools.browser.sites import is_web
from sayso.core.workspace.changes import ChangeSet, is_file
from sayso.core.workspace.secrets import is_secret
from sayso.core.workspace.tree import Tree

Standing = Literal["unseen", "listed", "given", "read"]
"""`listed` in search results or on a page but never opened; `given` by the user, in words or in the file."""

_REST = r"[^\s<>\"`\[\]，。；：、！？（）【】「」《》“”]+"
_ADDRESS = re.compile(rf"https?://{_REST}", re.IGNORECASE)
_TYPED_ADDRESS = re.compile(rf"(?:https?://|(?<![a-z0-9.-])(?=[a-z0-9-]+\.[a-z0-9])){_REST}", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\0-\x7f].*")


class FileMissing(Unreadable):
    """There is no such file, as opposed to one that may not be read."""


class Seen:
    """The web addresses that a task has come across."""

    def __init__(self, sources: Iterable[WebSource], messages: Iterable[str]) -> None:
        known = list(sources)
        given = given_addresses(messages)
        self._standings: dict[object, Standing] = {page_key(source.url): "listed" for source in known}
        self._standings |= {page_key(url if is_web(url) else f"http://{url}"): "given" for url in given}
        self._standings |= {page_key(source.url): "read" for source in known if source.read}

    def standing(self, url: str) -> Standing:
        return self._standings.get(page_key(url), "unseen")


def given_addresses(messages: Iterable[str]) -> list[str]:
    typed = [found for message in messages for found in _TYPED_ADDRESS.findall(message)]
    # Chinese needs no space after an address, so there is no telling where one ends.
    return [_strip_punctuation(each) for found in typed for each in (found, _NOT_ASCII.sub("", found))]


def text_before(tree: Tree, history: Iterable[ChangeSet], path: str) -> str:
    """What a file said before a task made these changes. Its links of that time are the user's. Blocks."""
    first = next((each.by_path[path] for each in history if path in each.by_path), None)
    with suppress(Unreadable, OSError):
        if first is None:
            return prose_of(path, read_local(tree, path))
        if first.before and is_file(first.before):
            return prose_of(path, tree.contents.read(first.before))
    return ""


def web_links(targets: Iterable[str], text: str) -> tuple[str, ...]:
    """One address for each page that a report links to, or spells out in its text."""
    pages: dict[object, str] = {}
    for url in (*filter(is_web, targets), *map(_strip_punctuation, _ADDRESS.findall(text))):
        pages.setdefault(page_key(url), url)
    return tuple(pages.values())


def read_local(tree: Tree, name: str) -> bytes:
    """Reads a file for a preview. Blocks, and raises `Unreadable` if the preview may not use it."""
    wanted = Path(os.path.normpath(tree.root / name))
    try:
        # The name is checked first, since even resolving a network share would connect to it.
        path = tree.resolve(str(wanted)) if wanted.is_relative_to(tree.root) else wanted
        if not isinstance(path, str):
            raise Unreadable(tr("It is outside the workspace."))
        if is_secret(name) or path in tree.secrets:
            raise Unreadable(tr("It may hold passwords or keys."))
        if (entry := tree.peek(path)) is None or entry.kind != "file":
            raise FileMissing(tr("There is no such file."))
        if entry.size > MAX_FILE_BYTES:
            raise too_large(MAX_FILE_BYTES)
        return tree.file(path).read_bytes()
    except (CallError, OSError) as error:
        raise Unreadable(tr("It cannot be read.")) from error


def _strip_punctuation(url: str) -> str:
    url = url.rstrip(".,;:!?'*")
    return url[:-1].rstrip(".") if url.endswith(")") and url.count(")") > url.count("(") else url


def page_key(url: str) -> object:
    """A key that is equal for all the spellings of an address that lead to one page."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").removeprefix(b"www.")
        port = None if parts.port in (80, 443) else parts.port
    except ValueError:
        return url
    query = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    path = unquote(parts.path, errors="surrogateescape").rstrip("/")
    return host, port, path, frozenset(pair for pair in query if not pair[0].startswith("utm_"))
