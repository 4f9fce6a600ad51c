"""Saves a page or a document in another form, for the model and for "Save as" alike."""

import asyncio
from pathlib import PurePath

from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.settings import Settings
from sayso.core.documents.limits import TooLarge
from sayso.core.documents.reading import OFFICE_SUFFIXES, PDF_SUFFIX, read_pdf
from sayso.core.sandbox.helper_programs import as_pdf
from sayso.core.tools.browser.links import read_local
from sayso.core.tools.browser.offline_site import MARKDOWN_SUFFIXES, PAGE_SUFFIXES
from sayso.core.tools.browser.rendering import PHONE_WIDTH, render
from sayso.core.workspace.tree import Tree

_MAX_PICTURES = 60
_PAGE_WIDTH = 1600
_PRINTED_WIDTH = 672
"""A4 within its margins. A chart that a script draws keeps the width that it was drawn at."""


def forms_of(path: str) -> tuple[str, ...]:
    """The endings of the files that this one can be saved as."""
    name = path.lower()
    if name.endswith(PAGE_SUFFIXES + MARKDOWN_SUFFIXES):
        return (".pdf", ".png") if name.endswith(".svg") else (".pdf", ".png", ".html")
    return (
        (".pdf", ".png") if name.endswith(OFFICE_SUFFIXES) else (".png",) if name.endswith(PDF_SUFFIX) else ()
    )


async def converted(
    tree: Tree, path: str, target: str, settings: Settings, home: Home, width: int | None = None
) -> dict[str, bytes]:
    """The files to write. Several pictures are numbered. Raises `Unreadable` or `CallError`."""
    kind = PurePath(target).suffix.lower()
    if kind == ".html":
        from sayso.core.tools.preview.single_file import single_file

        files = [await asyncio.to_thread(single_file, tree, path)]
    elif not path.lower().endswith(PAGE_SUFFIXES + MARKDOWN_SUFFIXES):
        pdf = await as_pdf(path, await asyncio.to_thread(read_local, tree, path))
        files = [pdf] if kind == ".pdf" else await asyncio.to_thread(_pictures, pdf, width or _PAGE_WIDTH)
    elif kind == ".pdf":
        files = [*(await render(tree, path, settings, home, width or _PRINTED_WIDTH, ".pdf")).saved]
    else:
        files = [*(await render(tree, path, settings, home, width or PHONE_WIDTH, ".png")).saved]
    if len(files) == 1:
        return {target: files[0]}
    return {f"{target[: -len(kind)]}-{number:02}{kind}": data for number, data in enumerate(files, 1)}


def _pictures(data: bytes, width: int) -> list[bytes]:
    if (pdf := read_pdf(data)).total > _MAX_PICTURES:
        raise TooLarge(tr("It has more than {n} pages.").format(n=_MAX_PICTURES))
    return [pdf.draw(number, width) for number in range(1, pdf.total + 1)]
