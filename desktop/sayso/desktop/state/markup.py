"""Markdown, as the subset of HTML that Qt lays out well. Raw HTML in it stays text."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from sayso.desktop.state.syntax import MAX_COLOURED, coloured

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_CJK = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]")
_SHORT_CELL = 16
"""A cell up to this long is never wrapped, so that a figure stays whole. A wide table scrolls."""
_FOR_QT = {
    # Spacing that suits a line of text would leave a gap in proportion to a picture.
    "<p><img": '<p style="line-height: 100%"><img',
    "<table>": '<table class="grid" cellspacing="0" cellpadding="5">',
    # A table is laid out whole for each line that it gains. A frame is not. Its border is its padding.
    "<pre>": '<table class="code" border="8" style="-qt-table-type: frame"><tr><td><pre>',
    "\n</code></pre>": "</code></pre>",
    "</pre>": "</pre></td></tr></table>",
}


def parser(*, breaks: bool = False) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("js-default", {"breaks": breaks, "highlight": highlighted})
    markdown.inline.ruler.at("emphasis", _emphasis)
    return markdown


def rendered(markdown: "MarkdownIt", blocks: Sequence["Token"]) -> str:
    columns = 0
    for cell, content in pairwise(blocks):
        columns = 0 if cell.type == "table_open" else columns + (cell.type == "th_open")
        if cell.type in ("td_open", "th_open"):
            side = str(cell.attrs.get("style", "left")).removeprefix("text-align:")
            is_short = len(content.content) <= _SHORT_CELL
            cell.attrs = {"align": side, "class": "whole" if is_short else "long"}
            if columns > 3 and not is_short:
                cell.attrs["width"] = 180  # or the others would squeeze it to one character
    return for_qt(markdown.renderer.render(blocks, markdown.options, {}))


def for_qt(standard: str) -> str:
    for plain, fitted in _FOR_QT.items():
        standard = standard.replace(plain, fitted)
    return standard.rstrip()


@lru_cache(maxsize=4)
def highlighted(code: str, language: str, _options: str = "") -> str:
    """A line of HTML for each line of code. Each coloured part has its style name as its CSS class."""
    parts = list(coloured(code, language)) if language and len(code) <= MAX_COLOURED else []
    if "".join(part for _, part in parts) != code:  # some lexers leave out what they do not understand
        return html.escape(code)
    return "".join(_spanned(html.escape(part), style) for style, part in parts)


def _spanned(part: str, style: str | None) -> str:
    if style is None:
        return part
    return "\n".join(f'<span class="{style}">{line}</span>' if line else "" for line in part.split("\n"))


def _emphasis(state: "StateInline", silent: bool) -> bool:
    """Allows bold text beside Chinese punctuation, where CommonMark would require a space."""
    from markdown_it.rules_inline import emphasis

    start, earlier = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and _CJK.search(before + after):
        for delimiter in state.delimiters[earlier:]:
            if delimiter.length > 1:
                delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def in_utf16_units(text: str) -> str:
    """The text with two characters for each that takes two units, as Qt and a browser count places."""
    return re.sub("[\U00010000-\U0010ffff]", "  ", text)
