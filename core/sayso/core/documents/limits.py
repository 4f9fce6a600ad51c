"""Size limits for documents, and the errors for one that is too large, locked or damaged."""

import copy
import io
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import byte_size, tr

MAX_FILE_BYTES = 32_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_PARSED_BYTES = 20_000_000
"""For a document's text and layout, without its pictures and fonts."""
MAX_PARTS = 20_000
MAX_CELLS = 1_000_000
MAX_COLUMNS = 2_000
MAX_PAGES = 500

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How the old Office formats begin, and the new ones once they have a password."""


class Unreadable(SaysoError):
    """Its message is a sentence about "it", the file."""


class TooLarge(Unreadable):
    """The file passes a limit, but may be valid."""


def too_large(limit: int) -> Unreadable:
    return TooLarge(tr("It is larger than {size}.").format(size=byte_size(limit)))


def too_large_unpacked(limit: int) -> Unreadable:
    return TooLarge(tr("It unpacks to more than {size}.").format(size=byte_size(limit)))


def too_many_cells() -> Unreadable:
    return TooLarge(tr("It has more than {n} cells.").format(n=f"{MAX_CELLS:,}"))


def probably_a_scan() -> Unreadable:
    return Unreadable(tr("It is probably a scan. To have scans read, ask Sayso in a task to install OCR."))


def locked() -> Unreadable:
    return Unreadable(tr("It is protected by a password. A copy saved without one can be read."))


def compound_file(data: bytes) -> Unreadable:
    if "EncryptedPackage".encode("utf-16-le") in data:
        return locked()
    return Unreadable(tr("It is in an old Office format. A copy saved as DOCX, PPTX or PDF can be read."))


@contextmanager
def parsing() -> Iterator[None]:
    """Turn any exception into `Unreadable`, since a parser may raise anything on a damaged file."""
    try:
        yield
    except (Unreadable, CallError):
        raise
    except Exception as error:
        raise Unreadable(tr("It is damaged, or not the kind of file that its name says.")) from error


def open_archive(data: bytes) -> ZipFile:
    """Open the file as a ZIP archive, after checking that it is safe to unpack."""
    if data.startswith(COMPOUND_FILE):
        raise compound_file(data)
    archive = ZipFile(io.BytesIO(data))
    if len(archive.infolist()) > MAX_PARTS:
        raise TooLarge(tr("It has more than {n} parts.").format(n=f"{MAX_PARTS:,}"))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise too_large_unpacked(MAX_UNPACKED_BYTES)
    if not all(_has_stated_size(archive, member) for member in archive.infolist()):
        raise BadZipFile
    return archive


def _has_stated_size(archive: ZipFile, member: ZipInfo) -> bool:
    """`ZipFile.read` unpacks everything before it cuts to the stated size, so look for one byte more."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # other methods cannot be unpacked in part
        return False
    probe = copy.copy(member)
    probe.file_size += 1
    with archive.open(probe) as file:
        return len(file.read(probe.file_size)) == member.file_size
