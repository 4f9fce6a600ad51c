"""Lets Python rename folders on an overlay, where the kernel refuses with EXDEV.

Every interpreter in the sandbox loads this, so it must stay quick and suit old versions.
"""

from __future__ import annotations

import errno
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_rename = os.rename


def _move_piecemeal(source: str, target: str) -> None:
    status = os.stat(source)
    if os.path.lexists(target):
        os.rmdir(target)  # as with a real rename, only an empty folder gives way
    os.mkdir(target)
    os.chmod(source, 0o700)
    for name in os.listdir(source):
        _Rename()(os.path.join(source, name), os.path.join(target, name))
    os.rmdir(source)
    os.chmod(target, status.st_mode)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def _is_folder_on_same_mount(source: str, target: str) -> bool:
    beside = os.path.dirname(os.path.abspath(target))
    return os.path.isdir(source) and os.lstat(source).st_dev == os.stat(beside).st_dev


class _Rename:
    """Not a function, which would become a method where older `pathlib` stores it in a class."""

    def __call__(self, src: Any, dst: Any, **folders: Any) -> None:
        try:
            _rename(src, dst, **folders)
        except OSError as error:
            source, target = os.fsdecode(src), os.fsdecode(dst)
            if error.errno != errno.EXDEV or folders or not _is_folder_on_same_mount(source, target):
                raise
            _move_piecemeal(source, target)


os.rename = os.replace = _Rename()
