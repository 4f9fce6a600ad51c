"""A document that reads from top to bottom, such as a Word file, a deck, a mail or a book."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sayso.core.base.language import count, tr
from sayso.core.documents import marks
from sayso.core.documents.paging import PagedText

HEADING = re.compile(r"(#{1,9}) (.+)")

_MAX_LINES_WITHOUT_CONTENTS = 60
_MAX_TITLE_LENGTH = 80


@dataclass(frozen=True)
class TextDocument:
    kind: str
    """For the model, such as "A Word document"."""
    lines: list[str]
    """Markdown's headings and tables, with the text in them as it was written, and the `marks`."""
    pictures: list[str] = field(default_factory=list)
    """For each `[Picture]` in the lines, the part of the file that holds it, or ""."""

    def under_headings(self) -> Iterator[tuple[str, str]]:
        """Each line, and the latest heading."""
        section = ""
        for line in self.lines:
            if heading := HEADING.match(line):
                section = heading[2][:_MAX_TITLE_LENGTH]
            yield line, section

    def paged(self) -> PagedText:
        is_marked = any(mark in line for line in self.lines for mark in ("~~", "{++", "{--"))
        legend = f"{marks.LEGEND} " if is_marked else ""
        text = PagedText(about=f"{self.kind}, as Markdown. {legend}Here view_range counts lines.")
        for line in self.lines:
            if (heading := HEADING.match(line)) and len(heading[1]) <= 2:
                indent, title = "  " * (len(heading[1]) - 1), heading[2][:_MAX_TITLE_LENGTH]
                text.contents.append(f"{indent}- {title}: line {text.next_line}")
                text.reminders += [(text.next_line, ""), (text.next_line + 1, f"[Under: {title}]")]
            text.add(line)
        if len(text.lines) <= _MAX_LINES_WITHOUT_CONTENTS:
            text.contents.clear()
        text.gist = count(len(text.lines), tr("{n} line"), tr("{n} lines"))
        return text
