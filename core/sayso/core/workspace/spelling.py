"""Names as the disk spells them.

Windows and macOS ignore letter case, macOS also how an accent is composed, and Windows a final dot or
space. Whatever judges a path by its name must be given the one spelling that the disk lists.
"""

import os
import re
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

from sayso.core.base.errors import CallError

if sys.platform == "win32":
    from sayso.core.base.windows import allows_long_paths

_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?")
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')
_MAX_SHORT_PATH = 259
_ROOM_FOR_A_TEMPORARY_NAME = 41


def folded(path: str) -> str:
    """Equal for names that some disk takes for one."""
    return unicodedata.normalize("NFC", path).casefold()


def on_disk(folder: Path | str, name: str) -> str:
    """How this folder lists the entry that the name leads to. If there is none, how it would. Blocks."""
    if sys.platform == "win32":
        name = name.rstrip(". ") or name
    elif not _may_have_other_spellings(folder, name):
        return name
    with suppress(OSError):
        status, names = os.lstat(f"{folder}/{name}"), os.listdir(folder)
        if name not in names:
            # Otherwise it is a short name such as PROGRA~1.
            alike = [each for each in names if folded(each) == folded(name)] or names
            return next(
                (each for each in alike if os.path.samestat(os.lstat(f"{folder}/{each}"), status)), name
            )
    return name


def is_spelt_so(root: Path, path: str) -> bool:
    """False if its last name reaches something only by way of another spelling. Blocks."""
    folder, _, name = path.rpartition("/")
    return on_disk(f"{root}/{folder}", name) == name


def check_name(name: str) -> None:
    """Raises `CallError` for what Windows would take for a device, a drive or a hidden part of a file."""
    if sys.platform == "win32" and _RESERVED.fullmatch(name):
        raise CallError(f"Windows keeps the name {name} for a device. Choose another.")
    if sys.platform == "win32" and (found := _FORBIDDEN.search(name)):
        raise CallError(f"A name on Windows cannot hold {found[0]!r}, as {name} does.")


def check_length(root: Path, path: str) -> None:
    """Raises `CallError` for a path that this system cannot make."""
    longest = max(len(str(root / path)), len(str((root / path).parent)) + _ROOM_FOR_A_TEMPORARY_NAME)
    if sys.platform == "win32" and longest > _MAX_SHORT_PATH and not allows_long_paths():
        raise CallError(
            f"That path is too long: with its workspace, this Windows allows {_MAX_SHORT_PATH} characters."
            " Shorten it, or ask the user to turn on long paths."
        )


def _may_have_other_spellings(folder: Path | str, name: str) -> bool:
    """Most disks tell names apart, and this spares them a listing."""
    others = {name.lower(), name.upper(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
    return any(os.path.lexists(f"{folder}/{other}") for other in others - {name})
