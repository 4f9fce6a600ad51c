"""Syntax colours, found by Pygments in a worker thread."""

import asyncio
from collections import defaultdict
from typing import NamedTuple

from PySide6.QtGui import QSyntaxHighlighter, QTextCharFormat, QTextDocument

from sayso.core.compare.visible import SPELLED
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import colours

MAX_COLOURED = 100_000
"""Characters. The rest of a longer text stays plain."""

_COLOURS = {
    "Comment": "comment",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Name.Tag": "keyword",
    "Name.Variable": "number",
    "Literal.String": "string",
    "Literal.Number": "number",
    "Generic.Heading": "keyword",
    "Generic.Subheading": "keyword",
}


class _Span(NamedTuple):
    start: int
    length: int
    colour: str


def qt_length(text: str) -> int:
    """Qt counts a character beyond U+FFFF as two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def spelled_format() -> QTextCharFormat:
    """The look of a character that is spelled out."""
    look = QTextCharFormat()
    look.setForeground(colours().warn)
    look.setBackground(colours().warn_soft)
    return look


class Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._spans: dict[int, list[_Span]] = {}
        self._jobs = Jobs(self, lambda _: None)  # plain text will do

    def colour(self, text: str, language: str) -> None:
        """Colour the document, which holds this text, soon. `language` is an alias or a file's name."""
        self._jobs.cancel()
        self._jobs.start(self._colour(text[:MAX_COLOURED], language))

    def forget(self) -> None:
        self._jobs.cancel()
        self._spans = {}

    def highlightBlock(self, text: str) -> None:
        for span in self._spans.get(self.currentBlock().blockNumber(), ()):
            self.setFormat(span.start, span.length, getattr(colours(), span.colour))
        start = done = 0
        for spelled in SPELLED.finditer(text):
            start, done = start + qt_length(text[done : spelled.start()]), spelled.start()
            self.setFormat(start, len(spelled[0]), spelled_format())

    async def _colour(self, text: str, language: str) -> None:
        spans = await asyncio.to_thread(_lex, text, language)
        stale, self._spans = self._spans, spans
        if document := self.document():
            for done, number in enumerate(sorted(stale.keys() | spans.keys()), 1):
                self.rehighlightBlock(document.findBlockByNumber(number))
                if done % 100 == 0:
                    await asyncio.sleep(0)


def _lex(text: str, language: str) -> dict[int, list[_Span]]:
    from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
    from pygments.util import ClassNotFound

    try:
        lexer = find_lexer_class_for_filename(language) or find_lexer_class_by_name(language)
    except ClassNotFound:
        return {}
    spans = defaultdict(list)
    line = start = 0
    for _, token, value in lexer().get_tokens_unprocessed(text + "\n"):
        kind = ".".join(token)
        colour = next((colour for prefix, colour in _COLOURS.items() if kind.startswith(prefix)), None)
        for index, part in enumerate(value.split("\n")):
            if index:
                line, start = line + 1, 0
            if colour and part:
                spans[line].append(_Span(start, qt_length(part), colour))
            start += qt_length(part)
    return spans
