"""Editing a large workbook, and how reading grows with the size of a document."""

import io
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import docx
import openpyxl
import pypdf
from pypdf.generic import ContentStream, DecodedStreamObject, DictionaryObject, NameObject

from measures.rig import report, running_task
from sayso.core.diff.comparison import compare
from sayso.core.documents.editing.recalculation import with_results
from sayso.core.documents.reading import lines_of, read_document
from sayso.core.workspace.changes import ChangeSet, Delta
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.listing import outline
from sayso.desktop.launch import collect_seldom

_ROUNDS = 5


def workbook(rows: int, seed: int) -> bytes:
    """Ten cells to a row, of which one is a formula with its result."""
    book = openpyxl.Workbook()
    for row in range(1, rows + 1):
        book.worksheets[0].append([f"item {row}", *range(row + seed, row + seed + 8), f"=SUM(B{row}:I{row})"])
    book.save(out := io.BytesIO())
    return with_results(None, out.getvalue()) or b""


def word(pages: int, seed: int) -> bytes:
    document = docx.Document()
    for number in range(12 * pages):
        document.add_paragraph(f"Paragraph {number + seed}. " + "Some words of a sentence. " * 8)
    document.save(out := io.BytesIO())
    return out.getvalue()


def pdf(pages: int, seed: int) -> bytes:
    writer = pypdf.PdfWriter()
    font = {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
    fonts = DictionaryObject({NameObject("/F"): DictionaryObject(font)})
    for number in range(pages):
        page, stream = writer.add_blank_page(595, 842), DecodedStreamObject()
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        line = f"(Page {number + seed}. {'Some words of a sentence. ' * 3}) '"
        stream.set_data(f"BT /F 10 Tf 14 TL 50 800 Td {line * 45} ET".encode())
        page.replace_contents(ContentStream(stream, writer))
    writer.write(out := io.BytesIO())
    return out.getvalue()


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


async def edit(base: Path, rows: int) -> tuple[float, float]:
    """A step that sets a cell, with the comparison that its card shows, and openpyxl's load and save."""
    rounds, contents = [], Contents(base / "contents", 10**9)
    async with running_task(base) as task:
        for seed in range(_ROUNDS):
            (file := base / "work" / "book.xlsx").write_bytes(before := workbook(rows, seed))
            bare = seconds(lambda: openpyxl.load_workbook(base / "work" / "book.xlsx").save(io.BytesIO()))
            for size in (1, 2, 3):  # These push the making of the workbook out of the caches.
                workbook(size, seed)
            step = await task.step("edit_workbook", path=file.name, cells={"B2": -1})
            old, new = contents.put(before, 0o644), contents.put(file.read_bytes(), 0o644)
            (change,) = outline(ChangeSet.of([Delta(path=file.name, before=old, after=new)]))
            rounds.append((step + seconds(compare, change, contents), bare))
    own, baseline = map(statistics.median, zip(*rounds, strict=True))
    return own, baseline


async def measure(base: Path) -> None:
    collect_seldom()  # as Sayso does when it starts, and for the baseline too
    (small, _), (large, bare) = await edit(base / "small", 1000), await edit(base / "large", 10_000)
    report("Setting a cell among 100,000, with its card", large, "openpyxl's load and save", bare, goal=1)
    report("The same", large, "among 10,000", small, goal=12)

    def read(name: str, data: bytes) -> None:
        list(lines_of(read_document(name, data)))

    for name, make, size, unit in (
        (".pdf", pdf, 20, "pages"),
        (".docx", word, 20, "pages"),
        (".xlsx", workbook, 1000, "rows"),
    ):
        few, many = (
            statistics.median(seconds(read, name, make(n, seed)) for seed in range(10, 10 + _ROUNDS))
            for n in (size, 10 * size)
        )
        report(f"Reading {10 * size:,} {unit} of {name}", many, f"{size:,} {unit}", few, goal=12)
