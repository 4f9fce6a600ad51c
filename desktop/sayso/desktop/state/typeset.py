"""An answer's Markdown as small pieces of HTML, most of which stay the same while the answer grows."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from sayso.core.facade.changes import split_lines
from sayso.core.facade.previews import IMAGE_SUFFIXES
from sayso.desktop.state import markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MAX_LINES, _MAX_ITEMS, _MAX_CELLS = 40, 40, 200
"""The limits for one piece of a code block, a list and a table. Each piece of a table repeats its header."""
_MAX_QUICK_CHARACTERS = 1500
PICTURE_SCHEME = "workspace"


class Piece(NamedTuple):
    html: str
    more_code: bool = False
    """Whether it continues the previous code block. If so, it begins with a line feed."""


@dataclass(frozen=True)
class Typeset:
    text: str = ""
    pieces: tuple[Piece, ...] = ()
    settled_text: str = ""
    """The start of the text, whose meaning no further words can change."""
    settled_pieces: tuple[Piece, ...] = ()

    def revised(self, text: str) -> "Typeset":
        """The same as typesetting the text afresh, but quicker if it has only grown. Blocks."""
        if not text.startswith(self.settled_text):
            return Typeset().revised(text)
        rest, found = text[len(self.settled_text) :], dict[str, Any]()
        blocks = _split(_parser().parse(rest, found), level=0)
        if "references" in found and self.settled_text:  # they may define a link anywhere before them
            return Typeset().revised(text)
        # The last block may yet turn out to be part of the one before, as "2" does when it becomes "2. Next".
        count = 0 if "references" in found else max(len(blocks) - 2, 0)
        lines = blocks[count][0].map if count else None
        settled_text = self.settled_text + "".join(split_lines(rest)[: lines[0]] if lines else ())
        settled = (*self.settled_pieces, *chain.from_iterable(map(_pieces, blocks[:count])))
        pieces = (*settled, *chain.from_iterable(map(_pieces, blocks[count:])))
        return Typeset(text, pieces, settled_text, settled)


def is_quick(text: str) -> bool:
    """Whether typesetting it takes less than a frame, with no library to load."""
    has_code = "```" in text or "~~~" in text
    return len(text) <= _MAX_QUICK_CHARACTERS and not has_code and _parser.cache_info().currsize > 0


@cache
def _parser() -> "MarkdownIt":
    markdown = markup.parser(breaks=True)
    markdown.add_render_rule("image", _image)
    return markdown


def _image(_renderer: object, tokens: Sequence["Token"], at: int, *_: object) -> str:
    """Only a picture in the workspace is drawn. Any other becomes a link, since loading it tells its host."""
    source = str(tokens[at].attrs["src"])
    address, words = html.escape(source), html.escape(tokens[at].content or source)
    if ":" in source or source.startswith("//") or not source.lower().endswith(IMAGE_SUFFIXES):
        return f'<a href="{address}">{words}</a>'
    return f'<img src="{PICTURE_SCHEME}:{address}" alt="{words}" style="max-width: 100%">'


def _split(tokens: Sequence["Token"], level: int) -> list[Sequence["Token"]]:
    """Split the tokens into the elements at one nesting level."""
    starts = [at for at, token in enumerate(tokens) if token.level == level and token.nesting >= 0]
    return [tokens[start:stop] for start, stop in pairwise([*starts, len(tokens)])]


def _pieces(block: Sequence["Token"]) -> Iterator[Piece]:
    match block[0].type:
        case "fence":
            return _code(block[0])
        case "table_open" if block[-2].type == "tbody_close":
            body = next(at for at, token in enumerate(block) if token.type == "tbody_open") + 1
            columns = sum(token.type == "th_open" for token in block[:body])
            return _in_pieces(block[:body], block[body:-2], block[-2:], max(_MAX_CELLS // columns, 10))
        case "bullet_list_open" | "ordered_list_open":
            return _in_pieces(block[:1], block[1:-1], block[-1:], _MAX_ITEMS)
    return iter([Piece(markup.rendered(_parser(), block))])


def _in_pieces(
    opening: Sequence["Token"], inside: Sequence["Token"], closing: Sequence["Token"], most: int
) -> Iterator[Piece]:
    items, first = _split(inside, inside[0].level), int(opening[0].attrs.get("start", 1))
    for at in range(0, len(items), most):
        # Rendering writes to the cells, and the heading is rendered for each run.
        fresh = [token.copy() for token in opening]
        if at and fresh[0].type == "ordered_list_open":
            fresh[0].attrs = {"start": first + at}
        yield Piece(markup.rendered(_parser(), [*fresh, *chain(*items[at : at + most]), *closing]))


def _code(fence: "Token") -> Iterator[Piece]:
    language = next(iter(fence.info.split()), "")
    lines = markup.highlighted(fence.content.rstrip("\n") + "\n", language).split("\n")[:-1]
    # Qt would drop an empty line from the end of a piece.
    cuts = [at + 1 for at, line in enumerate(lines[:-1]) if line][_MAX_LINES - 1 :: _MAX_LINES]
    for start, stop in pairwise([0, *cuts, len(lines)]):
        code = "\n".join(lines[start:stop])
        if start:
            yield Piece(f"\n{code}", more_code=True)
        else:
            yield Piece(markup.for_qt(f"<pre><code>{code}</code></pre>"))
