"""Programs that Sayso itself runs on a document: LibreOffice to draw it, and OCR to read a scan.

A document may be hostile, so they see only the system and that document, and have no network.
"""

import asyncio
import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePath

from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.process import run_process
from sayso.core.base.stopping import uncancellable
from sayso.core.documents.limits import MAX_FILE_BYTES, MAX_PAGES, Unreadable
from sayso.core.documents.reading import PDF_SUFFIX, SLIDE_SUFFIXES, XLSX_SUFFIXES, read_document
from sayso.core.documents.sheets import Workbook
from sayso.core.sandbox import bwrap_args, packages
from sayso.core.sandbox.bwrap_args import read_only
from sayso.core.sandbox.detect import probe
from sayso.core.sandbox.programs import SCRIPTS, AgentPython
from sayso.core.sandbox.proof import Leak
from sayso.core.workspace.stat_cache import remove_tree, stamp_of

OCR_PACKAGES = ("rapidocr", "onnxruntime")

_DRAWING_SECONDS = 90
_MAX_ROWS_ON_ONE_PAGE = 150
_MAX_KEPT = 6
_FONT_FOLDERS = ("~/.fonts", "~/.local/share/fonts")
_WORK = "/tmp/work"

_drawn: dict[bytes, bytes] = {}
"""The latest PDFs, by the hash of their document, since a card, a preview and the model ask in turn."""


class NoDrawingProgram(Unreadable):
    """The message says how to get one."""


def ocr_command(home: Home) -> list[str] | None:
    """None until OCR is installed. Without a sandbox it runs as any approved package does. Blocks."""
    python = AgentPython(home)
    if not (python.executable.exists() and set(OCR_PACKAGES) <= set(packages.installed(home))):
        return None
    prefix = python.executable.resolve().parent.parent
    visible = (SCRIPTS, python.folder, *(prefix / part for part in ("bin", "lib", "lib64")))
    return [*_confinement(visible), str(python.executable), "-I", str(SCRIPTS / "ocr.py")]


async def as_pdf(name: str, data: bytes) -> bytes:
    """An Office file as LibreOffice draws it, or a PDF as it is. Raises `Unreadable`."""
    suffix = PurePath("x" + name).suffix.lower()
    if suffix == PDF_SUFFIX:
        return data
    key = await asyncio.to_thread(lambda: hashlib.sha256(suffix.encode() + data).digest())
    if key not in _drawn:
        folder = Path(await asyncio.to_thread(tempfile.mkdtemp, prefix="sayso-"))
        try:
            command = await asyncio.to_thread(_prepare, folder, suffix, data)
            ended = await run_process(
                command,
                folder=folder,
                environment={},
                timeout=_DRAWING_SECONDS,
                on_output=lambda _: None,
                stop=asyncio.Event(),
            )
            if ended.ending == "timed_out":
                raise Unreadable(tr("LibreOffice took too long to draw it."))
            _drawn[key] = await asyncio.to_thread(_result, folder / "document.pdf")
        finally:
            await uncancellable(asyncio.to_thread(remove_tree, folder))
        for old in list(_drawn)[:-_MAX_KEPT]:
            del _drawn[old]
    return _drawn[key]


def _prepare(folder: Path, suffix: str, data: bytes) -> list[str]:
    found = shutil.which("soffice") or shutil.which("libreoffice")
    program = Path(found or "").resolve()
    if not _confinement(()):
        raise NoDrawingProgram(tr("Pages are drawn only where Sayso has a sandbox for LibreOffice."))
    if not (found and (program.parent / "soffice.bin").exists()):  # A Snap cannot start in the sandbox.
        raise NoDrawingProgram(tr("Install LibreOffice to see the real pages."))
    document = read_document(suffix, data)  # This refuses a file that is past a limit.
    (folder / f"document{suffix}").write_bytes(data)
    options = {"PageRange": {"type": "string", "value": f"1-{MAX_PAGES}"}}
    if isinstance(document, Workbook) and all(
        max(s.rows, default=0) <= _MAX_ROWS_ON_ONE_PAGE for s in document.sheets
    ):
        options = {"SinglePageSheets": {"type": "boolean", "value": "true"}}
    options["ExportHiddenSlides"] = {"type": "boolean", "value": "true"}  # so that pages count as slides do
    kind = "calc" if suffix in XLSX_SUFFIXES else "impress" if suffix in SLIDE_SUFFIXES else "writer"
    fonts = [each for each in (Path(name).expanduser() for name in _FONT_FOLDERS) if each.is_dir()]
    mounts = [word for n, each in enumerate(fonts) for word in read_only(each, Path(f"/tmp/.fonts/{n}"))]
    return [
        *_confinement([program.parent.parent], *mounts, "--bind", str(folder), _WORK),
        *(str(program), "--headless", "--norestore", "--convert-to"),
        *(f"pdf:{kind}_pdf_Export:{json.dumps(options)}", "--outdir", _WORK, f"{_WORK}/document{suffix}"),
    ]


def _result(file: Path) -> bytes:
    stamp = stamp_of(file)  # A link is not followed.
    if not (stamp and stamp.is_file and stamp.size <= 4 * MAX_FILE_BYTES):
        raise Unreadable(tr("LibreOffice could not draw it."))
    return file.read_bytes()


def _confinement(visible: Iterable[Path], *more: str) -> list[str]:
    """The start of a command, or nothing if there is no sandbox."""
    bubblewrap = shutil.which("bwrap") if sys.platform == "linux" else None
    if not (bubblewrap and _works(bubblewrap)):
        return []
    mounts = bwrap_args.system_mounts()
    outside = [place for place in visible if place.exists() and not any(map(place.is_relative_to, mounts))]
    mounts |= {Path("/tmp"): ["--tmpfs", "/tmp"]} | {place: read_only(place) for place in outside}
    variables = {"HOME": "/tmp", "LANG": "C.UTF-8", "PATH": ":".join(bwrap_args.SYSTEM_PATH)}
    settings = [word for name, value in variables.items() for word in ("--setenv", name, value)]
    return [bubblewrap, *bwrap_args.ISOLATION, "--clearenv", *settings, *bwrap_args.arguments(mounts), *more]


@cache
def _works(bubblewrap: str) -> bool:
    try:
        return not probe(bubblewrap, [])
    except Leak:
        return False
