"""Hearing from Linux which folders have been written in, so that the others need not be looked at."""

import os
import struct
import sys
import weakref
from contextlib import suppress

from sayso.core.workspace.disk import libc

# From the kernel's inotify.h. The first is every event but a read, for folders only, following no link.
_WRITES, _OF_A_FOLDER, _LOST = 0xFCE | 0x3000000, 0x40000000, 0xEC00
_EVENT = struct.Struct("iIII")


class FolderWatch:
    """It hears only of what this computer writes by way of the watched folders."""

    def __init__(self) -> None:
        self._folders: dict[int, str] = {}
        self._descriptor = -1
        if sys.platform == "linux":
            self._descriptor = libc().inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._is_complete = self._descriptor >= 0
        if self._is_complete:
            weakref.finalize(self, os.close, self._descriptor)

    def add(self, folder: str, place: str) -> None:
        """Call it before listing the folder. `folder` is the name by which it is reported."""
        if self._is_complete:
            number = libc().inotify_add_watch(self._descriptor, os.fsencode(place), _WRITES)
            self._folders[number], self._is_complete = folder, number >= 0

    def written(self) -> set[str] | None:
        """Since the last call. None if it cannot tell, or if a folder itself has come, gone or changed."""
        found, is_known = set(), self._is_complete and bool(self._folders)
        with suppress(BlockingIOError):
            while self._is_complete and (data := os.read(self._descriptor, 1 << 16)):
                start = 0
                while start < len(data):
                    number, mask, _, length = _EVENT.unpack_from(data, start)
                    start += _EVENT.size + length
                    is_known = is_known and not mask & (_OF_A_FOLDER | _LOST)
                    found.add(self._folders.get(number, ""))
        return found if is_known else None
