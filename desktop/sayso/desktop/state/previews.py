"""A file of the workspace, read into the form in which the Result tab shows it."""

import asyncio
import html
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from urllib.parse import unquote

from sayso.core.facade import previews
from sayso.core.facade.changes import ChangeSet, Text, Tree, is_file
from sayso.core.facade.common import Home, tr
from sayso.desktop.state import markup
from sayso.desktop.state.documents import MAX_CHARACTERS, MAX_PICTURES, Article, text_of

_MOST_REPORT_LIKE = (
    (".html", ".htm"), previews.MARKDOWN_SUFFIXES, (".docx", ".pdf", ".pptx"), previews.WORKBOOK_SUFFIXES,
    (*previews.IMAGE_SUFFIXES, ".svg"), previews.CSV_SUFFIXES, (".txt",),
)  # fmt: skip
_DOCUMENT_KINDS, _OTHER_KIND = 4, len(_MOST_REPORT_LIKE)
_MAX_CANDIDATES = 200


@dataclass(frozen=True)
class DocumentPreview:
    """A file that can be drawn as pages."""

    name: str
    data: bytes
    text: Article | previews.Workbook | None
    """None if it is too long."""


@dataclass(frozen=True)
class TextPreview:
    text: str
    cut: bool


@dataclass(frozen=True, eq=False)
class WebPage:
    tree: Tree
    path: str
    home: Home


Preview = WebPage | DocumentPreview | Article | previews.Workbook | TextPreview | bytes
"""Bytes are an image."""


def report_first(path: str) -> tuple[int, int, bool]:
    """A sort key: by kind, then the nearest to the top of the workspace, then by what it is called."""
    name = path.lower()
    kind = next((at for at, kinds in enumerate(_MOST_REPORT_LIKE) if name.endswith(kinds)), _OTHER_KIND)
    return kind, path.count("/"), not any(word in name for word in ("report", "index", "报告"))


def readable_results(change_set: ChangeSet) -> Iterator[str]:
    """The reports, tables and pictures that a change set writes. A file that only moves is none."""
    kinds = tuple(chain(*_MOST_REPORT_LIKE[:-1]))
    written = (d.path for d in change_set.deltas if d.path.lower().endswith(kinds) and is_file(d.after))
    return (path for path in written if path not in change_set.moves and not change_set.ignored_folder(path))


def deliverables(files: Iterable[str], said: Iterable[str], summary: str) -> list[str]:
    """What the user asked for, as opposed to the files that support it.

    Those are the documents that the user or the summary names, or else the file that is most like a report.
    """
    readable = sorted((path for path in files if report_first(path)[0] < _OTHER_KIND), key=report_first)
    words = "\n".join([*said, summary])
    named = [path for path in readable[:_MAX_CANDIDATES] if path.rpartition("/")[2] in words]
    return [path for path in named if report_first(path)[0] < _DOCUMENT_KINDS] or readable[:1]


def uses_other_files(path: str) -> bool:
    return path.lower().endswith(previews.PAGE_SUFFIXES + previews.MARKDOWN_SUFFIXES)


async def load(tree: Tree, path: str, home: Home) -> Preview:
    """Raises `SaysoError` or `CallError`, worded for the user."""
    if path.lower().endswith(previews.PAGE_SUFFIXES):
        return WebPage(tree, path, home)
    return await asyncio.to_thread(_read, tree, path)


def _read(tree: Tree, path: str) -> Preview:
    data, name = previews.read_local(tree, path), path.lower()
    if not data:
        raise previews.Unreadable(tr("It is empty."))
    if name.endswith(previews.IMAGE_SUFFIXES):
        return data
    if name.endswith((previews.PDF_SUFFIX, *previews.OFFICE_SUFFIXES)):
        previews.read_document(name, data)  # A damaged file fails here.
        try:
            return DocumentPreview(name, data, text_of(name, data))
        except previews.TooLarge:
            return DocumentPreview(name, data, None)
    if name.endswith(previews.CSV_SUFFIXES + previews.DOCUMENT_SUFFIXES):
        return text_of(name, data)
    if (decoded := Text.decode(data)) is None:
        raise previews.Unreadable(tr("It is of a kind that needs its own program. Choose Open."))
    text = decoded.text.replace("\r\n", "\n")
    text, cut = text[:MAX_CHARACTERS], len(text) > MAX_CHARACTERS
    return (
        markdown_article(tree, path, text, cut=cut)
        if name.endswith(previews.MARKDOWN_SUFFIXES)
        else TextPreview(text, cut)
    )


def markdown_article(tree: Tree, path: str, text: str, *, cut: bool) -> Article:
    parser, pictures, unshown = markup.parser(), dict[str, bytes](), []
    blocks = parser.parse(text)
    tokens = [token for block in blocks for token in block.children or ()]
    targets = [str(token.attrs["href"]) for token in tokens if token.type == "link_open"]
    links = previews.web_links(targets, " ".join(token.content for token in tokens if token.type == "text"))
    for image in (token for token in tokens if token.type == "image"):
        source, data = unquote(str(image.attrs["src"])), b""
        has_room = len(pictures) < MAX_PICTURES and sum(map(len, pictures.values())) < previews.MAX_FILE_BYTES
        if has_room and source.lower().endswith(previews.IMAGE_SUFFIXES):
            with suppress(previews.Unreadable):
                data = previews.read_local(tree, posixpath.join(posixpath.dirname(path), source))
        image.type = "html_inline"
        if data:
            key = f"picture:{len(pictures)}"
            pictures[key] = data
            image.content = f'<img src="{key}" style="max-width: 100%">'
        else:
            unshown.append(source[:300])
            words = tr("[Picture not shown: {name}]").format(name=image.content or unshown[-1])
            image.content = f"<i>{html.escape(words)}</i>"
    return Article(markup.rendered(parser, blocks), pictures, tuple(unshown), links, cut)
