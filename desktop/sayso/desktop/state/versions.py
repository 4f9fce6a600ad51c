"""A changed page or Markdown file as its reader sees it, before and after, and what differs between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

from sayso.core.facade import previews
from sayso.core.facade.changes import Change, ChangeSet, Delta, Entry, Text, Tree, is_file
from sayso.core.facade.common import Home
from sayso.desktop.state.documents import MAX_CHARACTERS, Article
from sayso.desktop.state.markup import in_utf16_units
from sayso.desktop.state.previews import WebPage, markdown_article, uses_other_files

Side = Literal["before", "after"]
_INSTRUCTIONS = re.compile(r"(?i)(^|/)(agents\.md|skill\.md|\.[^/]+/)")
_SENTENCE = re.compile(r"\S(?:[^\n。！？.!?]|[.!?](?=\S))*[。！？.!?]?")
_MAX_COMPARED = 200_000
_MAX_MARKED = 2000


@dataclass(frozen=True)
class Drawing:
    view: WebPage | Article
    words: str
    """All its text, without spaces."""
    scripts: tuple[str, ...]


@dataclass(frozen=True)
class Versions:
    """The workspace on either side of some changes. Every method blocks."""

    changes: Sequence[Change]
    tree: Tree
    home: Home

    def drawings(self, change: Change) -> dict[Side, Drawing]:
        """What an agent will obey is not drawn, since it must be read as it is written."""
        if not uses_other_files(change.path) or change.source or _INSTRUCTIONS.search(change.path):
            return {}
        sides: dict[Side, Entry | None] = {"before": change.before, "after": change.after}
        try:
            return {
                side: self._drawing(change.path, side)
                for side, entry in sides.items()
                if entry and entry.size
            }
        except previews.Unreadable:
            return {}

    def _drawing(self, path: str, side: Side) -> Drawing:
        from bs4 import BeautifulSoup

        tree = self._trees[side]
        if (decoded := Text.decode(previews.read_local(tree, path))) is None:
            raise previews.Unreadable
        view: WebPage | Article = WebPage(tree, path, self.home)
        if path.lower().endswith(previews.MARKDOWN_SUFFIXES):
            if len(decoded.text) > MAX_CHARACTERS:
                raise previews.Unreadable
            view = markdown_article(tree, path, decoded.text, cut=False)
        markup = view.html if isinstance(view, Article) else decoded.text
        page = BeautifulSoup(f"<p></p>{markup}", "lxml")
        return Drawing(view, "".join(page.get_text().split()), tuple(map(str, page.find_all("script"))))

    @cached_property
    def _trees(self) -> dict[Side, Tree]:
        def tree(entries: dict[str, Entry | None]) -> Tree:
            deltas = self.tree.draft.by_path | {
                path: Delta(path=path, before=None, after=entry)
                for path, entry in entries.items()
                if self.tree.contents.has(entry)
            }
            return Tree(self.tree.root, self.tree.contents, ChangeSet(deltas=(*deltas.values(),)))

        files = [change for change in self.changes if is_file(change.before) or is_file(change.after)]
        before = {change.source or change.path: change.before for change in files}
        after = dict.fromkeys(before) | {change.path: change.after for change in files}
        return {"before": tree(before), "after": tree(after)}


def sentences_missing_from(other: Drawing, text: str) -> list[tuple[int, int]]:
    """Where `text` has sentences that the other version lacks, in UTF-16 units."""
    if max(len(text), len(other.words)) > _MAX_COMPARED:
        return []
    words = in_utf16_units(other.words).replace(" ", "")
    found = _SENTENCE.finditer(in_utf16_units(text).replace("\ufffc", " ").replace("\u2028", "\n"))
    return [*islice((each.span() for each in found if "".join(each[0].split()) not in words), _MAX_MARKED)]
