"""The document that an audit trail is made of, and its rendering as Markdown or HTML.

Rendering escapes all text, and spells out hidden characters.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sayso import resources
from sayso.core.base.language import tr
from sayso.core.base.visible import visible

TrailTone = Literal["plain", "good", "warn", "bad"]
_MARKUP = re.compile(r"[\\`*\[\]<&|~#$]|(?<![^\W_])_|_(?![^\W_])")
_LINE_MARKUP = re.compile(r"^([0-9]+(?=[.)](?: |$))|(?=[-+=>]))")
_CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_DIFF_LINES = {"+": "added", "-": "removed", "@": "hunk"}


@dataclass(frozen=True)
class TextLine:
    """A sentence that Sayso wrote. It may include a name from the task, so it is escaped too."""

    text: str
    tone: TrailTone = "plain"


@dataclass(frozen=True)
class Quote:
    text: str


@dataclass(frozen=True)
class Summary(Quote):
    """Markdown. A page draws its tables and lists, but none of its links or pictures goes live."""


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Items:
    texts: tuple[str, ...]


TrailPart = TextLine | Quote | Code | Items


@dataclass
class TrailEntry:
    title: str
    parts: list[TrailPart] = field(default_factory=list)
    time: float | None = None


@dataclass(frozen=True)
class Document:
    title: str
    facts: dict[str, str]
    sections: list[TrailEntry]
    history: list[TrailEntry]


def format_time(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M:%S}"


def as_markdown(document: Document) -> Iterator[str]:
    yield f"# {_inline(document.title)}\n"
    yield from (f"- **{name}:** {_inline(fact)}" for name, fact in document.facts.items())
    for level, entry in _outline(document):
        when = "" if entry.time is None else f"{format_time(entry.time)} · "
        yield f"\n{'#' * level} {when}{_inline(entry.title)}"
        yield from (f"\n{_markdown(part)}" for part in entry.parts)


def as_html(document: Document) -> Iterator[str]:
    yield '<!doctype html>\n<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_CONTENT_SECURITY_POLICY}">'
    yield f"<title>{_escaped(document.title)}</title>\n<style>\n{resources.read('export/trail.css')}</style>"
    yield f"<h1>{_escaped(document.title)}</h1>\n<dl>"
    for name, fact in document.facts.items():
        yield f"<dt>{_escaped(name)}</dt><dd>{_escaped(fact)}</dd>"
    yield "</dl>"
    for level, entry in _outline(document):
        when = "" if entry.time is None else f"<time>{format_time(entry.time)}</time> "
        yield f'<section class="level{level}">\n<h{level}>{when}{_escaped(entry.title)}</h{level}>'
        yield from map(_html, entry.parts)
        yield "</section>"


def _outline(document: Document) -> Iterator[tuple[int, TrailEntry]]:
    yield from ((2, section) for section in (*document.sections, TrailEntry(tr("What happened"))))
    yield from ((3, entry) for entry in document.history)


def _markdown(part: TrailPart) -> str:
    match part:
        case TextLine(text, tone):
            return _inline(text) if tone == "plain" else f"**{_inline(text)}**"
        case Quote(text):
            return "  \n".join(f"> {_inline(line)}" for line in _visible_text(text).split("\n"))
        case Items(texts):
            return "\n".join(f"- {_inline(text)}" for text in texts)
        case Code(text, language):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}{language}\n{_visible_text(text)}\n{fence}"


def _html(part: TrailPart) -> str:
    match part:
        case TextLine(text, tone):
            return f'<p class="{tone}">{_escaped(text)}</p>'
        case Summary(text):
            from markdown_it import MarkdownIt

            markdown = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference", "entity"])
            return f'<blockquote class="summary">{markdown.render(_visible_text(text))}</blockquote>'
        case Quote(text):
            return f"<blockquote>{_escaped(text)}</blockquote>"
        case Items(texts):
            return "<ul>" + "".join(f"<li>{_escaped(text)}</li>" for text in texts) + "</ul>"
        case Code(text, "diff"):
            lines = _escaped(text).split("\n")
            spans = (f'<span class="{_DIFF_LINES.get(line[:1], "same")}">{line}</span>' for line in lines)
            return "<pre>" + "\n".join(spans) + "</pre>"
        case Code(text):
            return f"<pre>\n{_escaped(text)}</pre>"


def _visible_text(text: str) -> str:
    return visible(text.replace("\r\n", "\n").rstrip("\n"))


def _escaped(text: str) -> str:
    return html.escape(_visible_text(text))


def _inline(text: str) -> str:
    return _LINE_MARKUP.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", " ".join(_visible_text(text).split())))
