"""A PDF or an Office file, prepared for showing as pages or as formatted text."""

import asyncio
import html
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from sayso.core.facade import previews
from sayso.core.facade.common import tr, visible

MAX_CHARACTERS = 100_000
MAX_PICTURES = 40

_MAX_PAGES = 500
_MAX_COMPARED_PAGES = 150
_PICTURE = re.compile(r"\[Picture(?:: [^\]]*)?\]")
_INLINE = (
    (re.compile(r"~~(.+?)~~|\{--(.+?)--\}"), r"<s>\1\2</s>"),
    (re.compile(r"\{\+\+(.+?)\+\+\}"), r"<u>\1</u>"),
    (re.compile(r"\[([^\[\]]+)\]\((https?://[^()\s]+)\)"), r'<a href="\2">\1</a>'),
)


@dataclass(frozen=True)
class Article:
    html: str
    """The `src` of each image is a key of `pictures`."""
    pictures: dict[str, bytes]
    unshown: tuple[str, ...] = ()
    """The images that are missing, remote or out of bounds."""
    links: tuple[str, ...] = ()
    cut: bool = False


@dataclass(frozen=True)
class Pages:
    pdf: "previews.Pdf"
    sizes: list[tuple[float, float]]
    marked: dict[int, list[previews.Box]] = field(default_factory=dict)
    """By page, from 1: the text that another version of the document does not have."""


async def pages_of(name: str, data: bytes, other: bytes | None = None) -> Pages:
    """Raises `Unreadable`, which is `NoDrawingProgram` if the file itself is not at fault."""
    drawn, other_drawn = await previews.as_pdf(name, data), None
    with suppress(previews.Unreadable):
        other_drawn = await previews.as_pdf(name, other) if other else None
    return await asyncio.to_thread(_measured, drawn, other_drawn)


def _measured(drawn: bytes, other: bytes | None) -> Pages:
    pdf = previews.read_pdf(drawn)
    pages = Pages(pdf, [pdf.size(number) for number in range(1, min(pdf.total, _MAX_PAGES) + 1)])
    with suppress(previews.Unreadable):
        if other and max(pdf.total, (compared := previews.read_pdf(other)).total) <= _MAX_COMPARED_PAGES:
            # Lines are looked for in the running text, since one change moves every later line break.
            cells = (cell.text for page in compared.pages() for row in page.rows for cell in row)
            text = "".join("".join(cells).split())
            for number, page in enumerate(pdf.pages(), 1):
                if new := [c.box for row in page.rows for c in row if "".join(c.text.split()) not in text]:
                    pages.marked[number] = new
    return pages


def text_of(name: str, data: bytes) -> Article | previews.Workbook:
    """Blocks, and raises `Unreadable`."""
    document = previews.read_document(name, data)
    if isinstance(document, previews.Workbook):
        return document.whole()
    if isinstance(document, previews.TextDocument):
        lines, parts = document.lines, document.pictures
    else:
        title = "# " + tr("Page {n}")
        titled = ([title.format(n=n), *page.lines] for n, page in enumerate(document.pages(), 1))
        lines, parts = [line for page in titled for line in page], []
    text = "\n".join(lines)
    files = previews.pictures_of(data, parts[:MAX_PICTURES]) if parts else []
    pictures = {f"picture:{at}": file for at, file in enumerate(files) if file}
    keys = (f"picture:{at}" for at in itertools.count())

    def picture(found: re.Match[str]) -> str:
        return f'<img src="{key}" style="max-width: 100%">' if (key := next(keys)) in pictures else found[0]

    markup = _PICTURE.sub(picture, "".join(_blocks(text[:MAX_CHARACTERS].split("\n"))))
    return Article(markup, pictures, links=previews.web_links((), text), cut=len(text) > MAX_CHARACTERS)


def _blocks(lines: list[str]) -> Iterator[str]:
    """Only the reader's own marks become formatting, so a star or a bracket in the text stays as it is."""
    for is_table, group in groupby(lines, lambda line: line.startswith("|")):
        if is_table:
            rows = (re.split(r"(?<!\\)\|", line)[1:-1] for line in group if not line.startswith("|---"))
            cells = ("".join(f'<td class="long">{_table_cell(cell)}</td>' for cell in row) for row in rows)
            yield f'<table class="grid" cellpadding="4">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>'
            continue
        for line in group:
            if heading := previews.HEADING.match(line):
                level = min(len(heading[1]), 4)
                yield f"<h{level}>{_inline(heading[2])}</h{level}>"
            else:
                yield f'<p style="white-space: pre-wrap">{_inline(line)}</p>'


def _table_cell(text: str) -> str:
    return _inline(text.strip().removeprefix(previews.marks.MERGED).replace("\\|", "|"))


def _inline(text: str) -> str:
    text = html.escape(visible(text.replace("\xa0", " ")))
    for pattern, replacement in _INLINE:
        text = pattern.sub(replacement, text)
    return text
