"""Turns the words on a page, from a PDF or from OCR, into lines in which a table keeps its columns.

Words are read in the order in which they are drawn, which is nearly always the order for reading. Their
places then tell which of them share a row, and which column of a table each is in.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sayso.core.documents import marks

_CELL_GAP = 0.8
"""A gap of this many line heights parts two cells. No justified space is as wide."""
_SHIFTED_SIZE, _SHIFT = 0.87, 0.08
"""Raised or lowered text is at most this large, and this far from the baseline, in line heights."""
_MAX_LINES_BETWEEN_ROWS = 3
_MAX_COLUMNS = 60
_PROSE_WIDTH = 14
"""In line heights. Two columns that are both this wide hold prose, and not a table."""
_FIGURE = re.compile(r"[^\w]{0,3}[A-Z]{0,3}[ ]?\d[\d.,:/ '-]*[^\w]{0,2}[A-Z]{0,3}|[-–—✓✗☐☑☒]")
_LIST_MARKER = re.compile(r"\W|\(?(\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)）、]|\d{1,2}(\.\d{1,2}){2,}\.?")


class Box(NamedTuple):
    """Measured from the page's top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def is_level_with(self, other: "Box") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.4 * min(self.height, other.height)


class Word(NamedTuple):
    text: str
    box: Box
    baseline: float
    spaced: bool = True
    """Whether a space comes before it."""
    struck: bool = False


class Cell(NamedTuple):
    """Words that follow each other on a line with no wide gap."""

    text: str
    box: Box


Row = list[Cell]


def rows_of(words: Iterable[Word], late: Iterable[Word] = ()) -> list[Row]:
    """The `late` words, such as a form's answers, are put where they lie, whatever the order."""
    lines: list[list[Word]] = []
    for word in words:
        last = lines[-1][-1].box if lines else None
        if last and word.box.is_level_with(last) and word.box.left > last.left - last.height:
            lines[-1].append(word)
        else:
            lines.append([word])
    rows = _reunited([_cells(line) for line in lines])
    for word in late:
        _insert(rows, Cell(word.text, word.box))
    return rows


def as_lines(rows: list[Row]) -> list[str]:
    lines, done = list[str](), 0
    for start, stop in _tables(rows):
        lines += (row[0].text for row in rows[done:start])
        lines += _table(rows[start:stop])
        done = stop
    return [*lines, *(row[0].text for row in rows[done:])]


def _reunited(rows: list[Row]) -> list[Row]:
    """Some programs draw a table column by column, or fill in its figures last. This joins such rows.

    Rows on one level are joined if one of them holds only figures, or if they are next to rows that are.
    """
    levels: list[list[int]] = []
    for at in sorted(
        (at for at in range(len(rows)) if not _is_prose(rows, at)), key=lambda at: _level(rows[at])
    ):
        if levels and _level(rows[at]) - _level(rows[levels[-1][0]]) < rows[at][0].box.height / 4:
            levels[-1].append(at)
        else:
            levels.append([at])
    joinable = [level for level in levels if level[1:] and _are_apart(_merged(rows, level))]
    with_figures = {
        at
        for level in joinable
        if any(all(_FIGURE.fullmatch(cell.text) for cell in rows[each]) for each in level)
        for at in level
    }
    joined = list(rows)
    for level in joinable:
        if all(with_figures & {at - 1, at, at + 1} for at in level):
            for at in level:
                joined[at] = _merged(rows, level) if at == min(level) else []
    return [row for row in joined if row]


def _level(row: Row) -> float:
    return row[0].box.middle


def _is_prose(rows: list[Row], at: int) -> bool:
    """Whether it is among wide lines, as in a column of text."""
    wide = [_is_wide(row[0].box, row[0].box.height) for row in rows[max(at - 2, 0) : at + 3] if len(row) == 1]
    return len(rows[at]) == 1 and sum(wide) >= 4


def _is_wide(box: "Box | _Column", line_height: float) -> bool:
    return box.right - box.left > _PROSE_WIDTH * line_height


def _merged(rows: list[Row], chosen: list[int]) -> Row:
    return sorted((cell for at in chosen for cell in rows[at]), key=lambda cell: cell.box.left)


def _are_apart(row: Row) -> bool:
    return all(one.box.right <= other.box.left + 1 for one, other in pairwise(row))


def _insert(rows: list[Row], cell: Cell) -> None:
    """Into the nearest row on its level, or else as a row of its own."""
    if level := [row for row in rows if row[0].box.is_level_with(cell.box)]:
        nearest = min(level, key=lambda row: min(abs(cell.box.left - each.box.right) for each in row))
        nearest[:] = sorted([*nearest, cell], key=lambda each: each.box.left)
    else:
        above = [at for at, row in enumerate(rows) if _level(row) < cell.box.middle]
        rows.insert(max(above, key=lambda at: _level(rows[at]), default=-1) + 1, [cell])


def _cells(line: list[Word]) -> Row:
    groups = [[line[0]]]
    for before, word in pairwise(line):
        if word.box.left - before.box.right > _CELL_GAP * max(word.box.height, before.box.height):
            groups.append([])
        groups[-1].append(word)
    cells = [_cell(group) for group in groups]
    if len(cells) == 2 and _LIST_MARKER.fullmatch(cells[0].text):
        return [Cell(f"{cells[0].text} {cells[1].text}", cells[0].box.joined(cells[1].box))]
    return cells


def _cell(words: list[Word]) -> Cell:
    tallest = max(words, key=lambda word: word.box.height)
    text, box, height = "", words[0].box, tallest.box.height
    for word in words:
        piece, shift = word.text, (tallest.baseline - word.baseline) / (height or 1)
        if word.box.height < _SHIFTED_SIZE * height and abs(shift) > _SHIFT:
            piece = marks.raised(piece) if shift > 0 else marks.lowered(piece)
        text += " " * word.spaced + (marks.struck(piece) if word.struck else piece)
        box = box.joined(word.box)
    return Cell(text.strip().replace("~~ ~~", " "), box)


def _tables(rows: list[Row]) -> Iterator[tuple[int, int]]:
    """The stretches of rows with several cells. A cell's wrapped lines may lie between them."""
    start = last = -1
    for at, row in enumerate(rows):
        if len(row) > 1:
            if start >= 0 and at - last > _MAX_LINES_BETWEEN_ROWS + 1:
                yield start, last + 1
                start = -1
            start, last = at if start < 0 else start, at
    if start >= 0:
        yield start, last + 1


@dataclass
class _Column:
    left: float
    right: float


def _table(rows: list[Row]) -> list[str]:
    columns = _columns([row for row in rows if len(row) > 1])
    grid = [_placed(row, columns) for row in rows]
    height = rows[0][0].box.height
    if len(columns) == 2 and len(rows) > 5 and all(_is_wide(column, height) for column in columns):
        return [cells[side] for side in (0, 1) for cells in grid if cells[side]]
    _join_headings_to_figures(grid)
    return [
        row[0].text if len(row) == 1 and cells[0] else " | ".join(cells).rstrip(" |")
        for row, cells in zip(rows, grid, strict=True)
    ]


def _columns(rows: list[Row]) -> list[_Column]:
    """The fullest rows decide, so that a heading across several columns does not join them."""
    columns: list[_Column] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            met = [each for each in columns if each.left < cell.box.right and cell.box.left < each.right]
            if len(met) == 1:
                met[0].left, met[0].right = min(met[0].left, cell.box.left), max(met[0].right, cell.box.right)
            elif not met and len(columns) < _MAX_COLUMNS:
                columns.append(_Column(cell.box.left, cell.box.right))
    return sorted(columns, key=lambda column: column.left)


def _placed(row: Row, columns: list[_Column]) -> list[str]:
    rights, cells = [column.right for column in columns], [""] * len(columns)
    for cell in row:
        at = min(bisect_left(rights, cell.box.left), len(columns) - 1)
        cells[at] = (
            f"{cells[at]} | {marks.table_cell(cell.text)}" if cells[at] else marks.table_cell(cell.text)
        )
    return cells


def _join_headings_to_figures(grid: list[list[str]]) -> None:
    """A heading that is not set right over its figures would otherwise get a column to itself."""
    for at in reversed(range(len(grid[0]))):
        filled = [cells for cells in grid if cells[at]]
        if len(filled) != 1 or _FIGURE.fullmatch(filled[0][at]):
            continue
        for side in (at + 1, at - 1):
            beside = [cells for cells in grid if 0 <= side < len(cells) and cells[side]]
            if (
                beside
                and _FIGURE.fullmatch(beside[0][side])
                and grid.index(beside[0]) > grid.index(filled[0])
            ):
                for cells in grid:
                    cells[side] = cells[side] or cells[at]
                    del cells[at]
                break
