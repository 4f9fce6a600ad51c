"""Replaces text in a Word document or a deck, and keeps its formatting.

Only the words that differ are touched, so each of the others keeps its own look, and a tracked change shows
just what changed. New words look like those that they replace, or else like the word before them.
"""

import copy
import datetime
import itertools
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from sayso.core.base.errors import CallError
from sayso.core.documents.editing.worksheet import KEEP_SPACES
from sayso.core.documents.near_misses import missing_text_advice
from sayso.core.documents.office.package import Element, Package, attribute, child, new_element, tag_of
from sayso.core.documents.office.slides import slides_of
from sayso.core.documents.office.text import CHARACTERS
from sayso.core.documents.office.word import text_parts
from sayso.core.workspace.line_diff import blocks

AUTHOR = "Sayso"

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\u2e80-\u9fff]+|.", re.DOTALL)
_NOT_IN_XML = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_SEARCHED = ("pPr", "rPr", "del", "moveFrom", "p", "oMath", "fld", "rt")
_MAX_REPLACEMENTS = 5000


@dataclass(frozen=True)
class _Piece:
    """Text in the file: that of a `t` element, a tab or a break, or the end of a paragraph."""

    element: Element
    text: str


class TextEditor:
    """Use it within `parsing`. Methods raise `CallError`."""

    def __init__(self, data: bytes, *, is_deck: bool, tracked: bool) -> None:
        if is_deck and tracked:
            raise CallError("Only a Word document can have tracked changes.")
        self._package = package = Package(data)
        self._is_deck, self._tracked = is_deck, tracked
        if is_deck:
            slides = [slide.part for slide in slides_of(package)]
            self._parts = [
                *slides,
                *(notes for each in slides for notes in package.related(each, "notesSlide")),
            ]
        else:
            self._parts = [name for kind, name in text_parts(package) if kind != "comments"]
        ids = (attribute(each, "id") or "" for part in self._parts for each in package.xml(part).iter())
        self._ids = itertools.count(max((int(each) % 10**9 for each in ids if each.isdigit()), default=0) + 1)
        self._date = f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:00Z}"

    def replace(self, old: str, new: str, *, everywhere: bool) -> None:
        """A line break in either stands for the end of a paragraph."""
        old, new = (re.sub(r"\r\n?", "\n", text) for text in (old, new))
        if not old.strip() or _NOT_IN_XML.search(new):
            raise CallError("old_str is empty, or new_str holds a control character.")
        stories = [(part, story) for part in self._parts for story in _stories(self._package.xml(part))]
        texts = ["".join(piece.text for piece in _pieces(story)) for _, story in stories]
        if not any(old in text for text in texts):  # A model puts an empty line between paragraphs.
            old, new = (re.sub(r"\n+", "\n", text) for text in (old, new))
        places = [[found.start() for found in re.finditer(re.escape(old), text)] for text in texts]
        # Word stores a text box twice, the second time for old programs.
        total = sum(
            len(found) for (_, story), found in zip(stories, places, strict=True) if not _is_fallback(story)
        )
        if not total:
            usual = "Give only the words, without the marks, list numbers and table bars that view adds."
            raise CallError(
                f"old_str is not in the document. {missing_text_advice(old, chr(10).join(texts)) or usual}"
            )
        if total > (_MAX_REPLACEMENTS if everywhere else 1):
            raise CallError(
                f"old_str occurs {total:,} times. Include more of the text around it, or set replace_all."
            )
        differences = _differences(old, new)
        for (part, story), starts in zip(stories, places, strict=True):
            if starts:
                self._package.edit(part)
                edits = [
                    (start + at, start + stop, text) for start in starts for at, stop, text in differences
                ]
                self._edit_story(story, edits)

    def save(self) -> bytes:
        """A tracked change that was split in two has left its id on both halves."""
        seen = set()
        for part in filter(self._package.is_edited, self._parts):
            for change in self._package.xml(part).iter("{*}ins", "{*}moveTo", "{*}rPrChange"):
                for name in (name for name in change.attrib if name.endswith("}id")):
                    if change.get(name) in seen:
                        change.set(name, str(next(self._ids)))
                    seen.add(change.get(name))
        return self._package.save()

    def _edit_story(self, story: Element, edits: list[tuple[int, int, str]]) -> None:
        """The text is first cut into runs at the edges of the edits, so that each edit covers whole runs."""
        edges = sorted({edge for start, stop, _ in edits for edge in (start, stop)})
        pieces = list(_cut(_pieces(story), edges))
        offsets = [0, *itertools.accumulate(len(piece.text) for piece in pieces)]
        index = {offset: at for at, offset in enumerate(offsets)}
        for start, stop, text in reversed(edits):
            before = pieces[index[start] - 1] if start else None
            following = pieces[min(index[stop], len(pieces) - 1)]
            self._edit(before, pieces[index[start] : index[stop]], following, text)

    def _edit(self, before: _Piece | None, removed: list[_Piece], following: _Piece, text: str) -> None:
        if text:
            if removed and not _is_end(removed[-1]):
                like = next(piece for piece in removed if not _is_end(piece))
                self._insert(text, like, _outermost(removed[-1], whole_only=not self._tracked), after=True)
            elif not removed and before and not _is_end(before):
                self._insert(text, before, _outermost(before), after=True)
            elif not _is_end(first := (removed or [following])[0]):
                self._insert(text, first, _outermost(first), after=False)
            else:
                self._insert(text, first, self._empty_run(first.element), after=False)
        for piece in reversed(removed):
            if _is_end(piece):
                self._remove_end(piece.element)
            else:
                self._remove_run(_run_of(piece))

    def _insert(self, text: str, like: _Piece, beside: Element, *, after: bool) -> None:
        look = None if _is_end(like) else child(_run_of(like), "rPr")
        for line_number, line in enumerate(text.split("\n")):
            run = self._run(beside, line, look)
            if self._tracked and not any(self._is_ours(each) for each in beside.iterancestors("{*}ins")):
                run = self._change("ins", run, holding=run)
            (beside.addnext if after else beside.addprevious)(run)
            if line_number:
                self._split_paragraph(run)
            beside, after = run, True

    def _run(self, beside: Element, text: str, look: Element | None) -> Element:
        run = new_element(beside, "r")
        if look is not None:
            run.append(look := copy.deepcopy(look))
            look[:] = [each for each in look if tag_of(each) != "rPrChange"]
        for piece in [text] if self._is_deck else re.findall(r"\t|[^\t]+", text):
            run.append(new_element(run, "tab") if piece == "\t" and not self._is_deck else _text(run, piece))
        return run

    def _empty_run(self, paragraph: Element) -> Element:
        """A place for text at the end of a paragraph."""
        run = self._run(paragraph, "", None)
        paragraph.insert(len(paragraph) - (child(paragraph, "endParaRPr") is not None), run)
        return run

    def _split_paragraph(self, first: Element) -> None:
        """Starts a new paragraph at this element. The later half keeps the old paragraph's end."""
        *wrappers, paragraph = _up_to_paragraph(first)
        earlier = new_element(paragraph, "p")
        if (properties := child(paragraph, "pPr")) is not None:
            earlier.append(copied := copy.deepcopy(properties))
            for each in (
                *copied.findall("{*}sectPr"),
                *copied.findall("{*}rPr/{*}ins"),
                *copied.findall("{*}rPr/{*}del"),
            ):
                _detach(each)
        for wrapper, inner in zip(wrappers[1:], wrappers, strict=False):
            _split_before(wrapper, inner)
        earlier.extend(
            each for each in reversed([*wrappers[-1].itersiblings(preceding=True)]) if each is not properties
        )
        paragraph.addprevious(earlier)
        if self._tracked:
            self._mark_end(earlier, "ins")

    def _remove_run(self, run: Element) -> None:
        if not self._tracked or any(self._is_ours(each) for each in run.iterancestors("{*}ins")):
            _detach(run)
            return
        for text in run.iterchildren("{*}t"):
            text.tag = str(text.tag).removesuffix("t") + "delText"
        if (
            (following := run.getnext()) is not None
            and tag_of(following) == "del"
            and self._is_ours(following)
        ):
            following.insert(0, run)
        else:
            run.addprevious(deletion := self._change("del", run))
            deletion.append(run)

    def _remove_end(self, paragraph: Element) -> None:
        """Joins a paragraph to the next. If none of its own text is left, the next one's style stays."""
        following = next(
            (each for each in paragraph.itersiblings() if tag_of(each) in ("p", "tbl", "sdt")), None
        )
        if following is None or tag_of(following) != "p" or child(paragraph, "pPr", "sectPr") is not None:
            if any(not _is_end(piece) for piece in _paragraph_pieces(paragraph)) and following is not None:
                raise CallError(
                    "Text cannot be joined across a table or a section. Replace each part by itself."
                )
        elif self._tracked:
            self._mark_end(paragraph, "del")
        else:
            at = child(following, "pPr") is not None
            following[at:at] = [each for each in paragraph if tag_of(each) not in ("pPr", "endParaRPr")]
            _detach(paragraph)

    def _mark_end(self, paragraph: Element, kind: str) -> None:
        if (properties := child(paragraph, "pPr")) is None:
            paragraph.insert(0, properties := new_element(paragraph, "pPr"))
        if (look := child(properties, "rPr")) is None:
            at = sum(tag_of(each) not in ("sectPr", "pPrChange") for each in properties)
            properties.insert(at, look := new_element(paragraph, "rPr"))
        look.insert(len(look.findall("{*}ins")), self._change(kind, paragraph))

    def _change(self, kind: str, beside: Element, holding: Element | None = None) -> Element:
        change = new_element(beside, kind)
        space = str(change.tag).removesuffix(kind)
        change.attrib.update(
            {f"{space}id": str(next(self._ids)), f"{space}author": AUTHOR, f"{space}date": self._date}
        )
        change.extend([] if holding is None else [holding])
        return change

    def _is_ours(self, change: Element) -> bool:
        return attribute(change, "author") == AUTHOR


def _differences(old: str, new: str) -> list[tuple[int, int, str]]:
    """The stretches of `old` to replace, each with its new text. Two with only a space between are one."""
    words, wanted = _WORD.findall(old), _WORD.findall(new)
    starts, new_starts = ([0, *itertools.accumulate(map(len, each))] for each in (words, wanted))
    spans: list[tuple[int, int, int, int]] = []
    for block in blocks(words, wanted):
        start, new_start = starts[block.old.start], new_starts[block.new.start]
        if spans and old[spans[-1][1] : start] == " ":
            start, _, new_start, _ = spans.pop()
        spans.append((start, starts[block.old.stop], new_start, new_starts[block.new.stop]))
    return [(start, stop, new[new_start:new_stop]) for start, stop, new_start, new_stop in spans]


def _stories(root: Element) -> list[Element]:
    """The elements that hold paragraphs: a body, a cell, a note or a text box."""
    parents = (paragraph.getparent() for paragraph in root.iter("{*}p"))
    return list(dict.fromkeys(parent for parent in parents if parent is not None))


def _is_fallback(story: Element) -> bool:
    return next(story.iterancestors("{*}Fallback"), None) is not None


def _pieces(story: Element) -> list[_Piece]:
    """Like `view`, this passes over empty paragraphs."""
    paragraphs = (list(_paragraph_pieces(paragraph)) for paragraph in story.iterchildren("{*}p"))
    return [piece for pieces in paragraphs if pieces[1:] for piece in pieces]


def _paragraph_pieces(paragraph: Element) -> Iterator[_Piece]:
    def inside(parent: Element) -> Iterator[_Piece]:
        for element in parent:
            if text := (element.text if tag_of(element) == "t" else CHARACTERS.get(tag_of(element))):
                yield _Piece(element, text)
            elif tag_of(element) not in _NOT_SEARCHED:
                yield from inside(element)

    yield from inside(paragraph)
    yield _Piece(paragraph, "\n")


def _cut(pieces: list[_Piece], edges: list[int]) -> Iterator[_Piece]:
    """The same text, in which a piece starts at each edge."""
    offset = 0
    for piece in pieces:
        inner = edges[bisect_right(edges, offset) : bisect_left(edges, offset + len(piece.text))]
        cuts, element = [0, *(edge - offset for edge in inner), len(piece.text)], piece.element
        offset += len(piece.text)
        if not inner:
            yield piece
            continue
        for start, stop in itertools.pairwise(cuts):
            element.addprevious(part := _text(element, piece.text[start:stop]))
            yield _Piece(part, piece.text[start:stop])
        _detach(element)


def _run_of(piece: _Piece) -> Element:
    """A run that holds only this piece. Whatever else its run held goes into runs beside it."""
    element, run = piece.element, piece.element.getparent()
    if run is None or tag_of(run) != "r":
        return element  # A slide's line break stands outside the runs.
    _split_before(run, element)
    if (following := element.getnext()) is not None:
        _split_before(run, following)
    isolated = element.getparent()
    assert isolated is not None
    return isolated


def _outermost(piece: _Piece, *, whole_only: bool = False) -> Element:
    """Its run, or the tracked insertion around that, which is split so that new text can stand beside it."""
    run = _run_of(piece)
    wrapper = run.getparent()
    if wrapper is None or tag_of(wrapper) not in ("ins", "moveTo") or whole_only:
        return run
    _split_before(wrapper, run)
    if (following := run.getnext()) is not None:
        _split_before(wrapper, following)
    isolated = run.getparent()
    assert isolated is not None
    return isolated


def _split_before(parent: Element, element: Element) -> None:
    """Moves what comes before an element into a twin of its parent."""
    earlier = [each for each in reversed([*element.itersiblings(preceding=True)]) if tag_of(each) != "rPr"]
    if earlier:
        twin = parent.makeelement(parent.tag, parent.attrib)
        twin.extend([*map(copy.deepcopy, parent.iterchildren("{*}rPr")), *earlier])
        parent.addprevious(twin)


def _up_to_paragraph(element: Element) -> list[Element]:
    chain = [element]
    for ancestor in element.iterancestors():
        chain.append(ancestor)
        if tag_of(ancestor) == "p":
            break
    if any(tag_of(each) == "sdt" for each in chain):
        raise CallError("A new paragraph cannot start inside a form's field.")
    return chain


def _is_end(piece: _Piece) -> bool:
    return tag_of(piece.element) == "p"


def _text(beside: Element, text: str) -> Element:
    element = new_element(beside, "t")
    element.text = text
    if "wordprocessingml" in str(element.tag):
        element.set(KEEP_SPACES, "preserve")
    return element


def _detach(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)
