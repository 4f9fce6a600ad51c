"""What the model is shown of a document's pages, and what overflows its slides. Everything here blocks."""

import io
import math
import unicodedata
from collections.abc import Iterator

from PIL import Image

from sayso.core.documents.layout import Box
from sayso.core.documents.office.package import Package, tag_of
from sayso.core.documents.office.slides import Shape, slides_of
from sayso.core.documents.pdf import Page, Pdf

_SHEET_WIDTH = 1560
_TOLERANCE = 0.015
"""In fractions of a slide."""


def contact_sheet(pdf: Pdf, asked: range) -> tuple[range, bytes]:
    """The first pages of those asked for, two to a row, and which they are."""
    width, height = pdf.size(asked[0])
    shown = asked[: 6 if width > height else 4]
    across = min(len(shown), 2)
    pictures = [Image.open(io.BytesIO(pdf.draw(n, _SHEET_WIDTH // across - 8))) for n in shown]
    cell_width, cell_height = _SHEET_WIDTH // across, max(each.height for each in pictures) + 8
    sheet = Image.new("RGB", (_SHEET_WIDTH, cell_height * math.ceil(len(shown) / across)), "grey")
    for at, picture in enumerate(pictures):
        sheet.paste(picture, (at % across * cell_width + 4, at // across * cell_height + 4))
    sheet.save(png := io.BytesIO(), "PNG", compress_level=1)
    return shown, png.getvalue()


def overflows(deck: bytes, drawn: Pdf | None) -> Iterator[str]:
    """Where text ends up is known only from the `drawn` pages. Call it within `parsing`."""
    for number, slide in enumerate(slides_of(Package(deck)), 1):
        page = drawn.page(number) if drawn and number <= drawn.total else None
        for shape in slide.shapes:
            words = " ".join(
                "".join(t.text or "" for t in p.iter("{*}t")) for p in shape.element.iter("{*}p")
            ).strip()
            name = f'the text "{words[:50]}"' if words else "a picture or chart"
            is_content = words or tag_of(shape.element) in ("pic", "graphicFrame")
            if is_content and shape.box and not _is_within(shape.box, Box(0, 0, 1, 1)):
                yield f"Slide {number}: {name} reaches past the edge of the slide."
            elif words and page and not page.flaw and (fault := _text_fault(shape, page)):
                yield f"Slide {number}: {name} {fault}."


def _text_fault(shape: Shape, page: Page) -> str:
    runs = (run for paragraph in shape.element.iter("{*}p") for run in paragraph.iterchildren("{*}r"))
    texts = [letters for run in runs if (letters := _letters("".join(run.itertext())))]
    own, cells = "".join(texts), [(_letters(cell.text), cell.box) for row in page.rows for cell in row]
    # Words that lie wholly outside the slide are not drawn at all. A line may break anywhere in the rest.
    drawn = _letters(page.text)
    if texts and not any(piece in drawn for piece in (texts[-1][-4:], texts[-1][-8:-4] or texts[-1][:2])):
        return "runs off the slide"
    box, place, lines = shape.box, 0, list[Box]()
    for text, line in cells if box else ():
        # The shape's lines come in order, which tells them from the same words in another shape.
        if box and text and own.startswith(text, place) and line.right > box.left and line.left < box.right:
            place += len(text)
            lines.append(line)
    if not all(_is_within(line, Box(0, 0, 1, 1), 0.002) for line in lines):
        return "runs off the slide"
    if box and not all(_is_within(line, box) for line in lines):
        return "overflows its box"
    return ""


def _is_within(inner: Box, outer: Box, tolerance: float = _TOLERANCE) -> bool:
    beyond = (
        outer.left - inner.left,
        outer.top - inner.top,
        inner.right - outer.right,
        inner.bottom - outer.bottom,
    )
    return max(beyond) <= tolerance


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).casefold()
