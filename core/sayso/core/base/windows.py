"""What Sayso needs of Windows that Python does not offer. Import it only there."""

import _winapi
import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

assert sys.platform == "win32"

# From the Windows SDK: winnt.h, winbase.h and winerror.h.
_READ_ATTRIBUTES, _DELETE, _SHARE_ALL = 0x80, 0x10000, 0x7
_ANY_KIND_UNFOLLOWED = 0x02000000 | 0x00200000 | 0x00100000
"""BACKUP_SEMANTICS opens folders too, OPEN_REPARSE_POINT follows no link, and NO_RECALL downloads nothing."""
_SHARING_VIOLATION = 32
_SET_QUOTA_AND_TERMINATE = 0x0100 | 0x0001
_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_EPOCH = 116_444_736_000_000_000
"""1970, in the tenths of a microsecond since 1601 that Windows counts."""

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.CreateFileW.restype = wintypes.HANDLE


def change_time_ns(path: str) -> int | None:
    """What POSIX calls ctime. Python gives the time of creation in its place."""
    times = (ctypes.c_int64 * 5)()
    try:
        with _opened(path, _READ_ATTRIBUTES) as handle:
            is_known = _kernel.GetFileInformationByHandleEx(handle, 0, times, ctypes.sizeof(times))
    except OSError:
        return None
    return (times[3] - _EPOCH) * 100 if is_known and times[3] else None


def is_held_open(path: str) -> bool:
    """Whether some program keeps the file from being renamed or deleted."""
    try:
        with _opened(path, _DELETE):
            return False
    except OSError as error:
        return error.winerror == _SHARING_VIOLATION


def allows_long_paths() -> bool:
    ask = getattr(ctypes.WinDLL("ntdll"), "RtlAreLongPathsEnabled", None)
    return bool(ask and ask() & 0xFF)


class JobObject:
    """Holds a process and all that it starts. They end when it is closed, as it is if Sayso dies."""

    def __init__(self, pid: int) -> None:
        self._handle = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * 36)()
        limits[4] = _KILL_ON_CLOSE  # LimitFlags, in the 64-bit JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        _kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        try:
            process = _winapi.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)
        except OSError:
            return  # It has ended already.
        _kernel.AssignProcessToJobObject(self._handle, wintypes.HANDLE(process))
        _winapi.CloseHandle(process)

    def close(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)
        _kernel.CloseHandle(self._handle)


@contextmanager
def _opened(path: str, access: int) -> Iterator[wintypes.HANDLE]:
    handle = _kernel.CreateFileW(
        path, access, _SHARE_ALL, None, _winapi.OPEN_EXISTING, _ANY_KIND_UNFOLLOWED, None
    )
    if handle == wintypes.HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    try:
        yield wintypes.HANDLE(handle)
    finally:
        _winapi.CloseHandle(handle)
