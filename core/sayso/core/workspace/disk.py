"""Careful writing: copies that keep holes, renames that replace nothing, and flushes against a power cut."""

import ctypes
import errno
import hashlib
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_SYNCFS_THRESHOLD = 64
"""Past this many files, one flush of their entire file system is far quicker than one for each."""
_CHUNK_BYTES = 64 * 1024
_CURRENT_FOLDER, _NO_REPLACE, _CLONE = -100, 1, 0x40049409
"""From the kernel's headers: fcntl.h and fs.h."""
READER_PAUSES = (0.01, 0.03, 0.1, 0.4) if sys.platform == "win32" else ()
"""On Windows any reader holds a file in place, and virus scanners and previews each read one for a moment."""


@cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def digest_of(path: Path | str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def copy_file(source: Path | str, target: Path | str, *, sparse: bool = False) -> str:
    """Make a new, private file, and return the digest of what it holds. If `sparse`, zeros become holes."""
    digest = hashlib.sha256()
    with (
        open(source, "rb", buffering=0) as old,
        open(target, "xb", _CHUNK_BYTES, opener=_open_private) as new,
    ):
        while chunk := old.read(_CHUNK_BYTES):
            digest.update(chunk)
            if sparse:
                data = chunk.rstrip(b"\0")
                new.write(data)
                new.seek(len(chunk) - len(data), os.SEEK_CUR)
            else:
                new.write(chunk)
        if sparse:
            new.truncate()
    return digest.hexdigest()


def clone_file(source: Path | str, target: Path | str) -> None:
    """Shares the blocks where the disk can, as APFS, Btrfs and XFS do, and copies them otherwise."""
    if sys.platform == "darwin" and not libc().clonefile(os.fsencode(source), os.fsencode(target), 0):
        return
    if sys.platform == "linux":
        with (
            open(source, "rb", buffering=0) as old,
            open(target, "wb", buffering=0) as new,
            suppress(OSError),
        ):
            fcntl.ioctl(new, _CLONE, old.fileno())
            return
    shutil.copyfile(source, target)


def remove_file(path: Path | str) -> None:
    """Windows refuses to delete a file that is marked read-only, as git's objects are."""
    if sys.platform == "win32" and not os.access(path, os.W_OK):
        os.chmod(path, stat.S_IWRITE)
    _outwaiting_readers(partial(os.unlink, path))


def _outwaiting_readers(step: Callable[[], None]) -> None:
    for seconds in READER_PAUSES:
        with suppress(PermissionError):
            return step()
        time.sleep(seconds)
    return step()


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def rename_new(source: str, target: str) -> None:
    """Raises `FileExistsError` rather than replace something. Linux and Windows decide that in one step."""
    if sys.platform == "linux" and (rename := getattr(libc(), "renameat2", None)):
        sys.audit("os.rename", source, target, -1, -1)
        if not rename(
            _CURRENT_FOLDER, os.fsencode(source), _CURRENT_FOLDER, os.fsencode(target), _NO_REPLACE
        ):
            return
        if (code := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS):
            raise OSError(code, os.strerror(code), target)
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
    _outwaiting_readers(partial(os.rename, source, target))


def flush(paths: Collection[Path | str]) -> None:
    """Flush files and folders. Other paths, and those that cannot be opened, are skipped."""
    use_syncfs = sys.platform == "linux" and len(paths) > _SYNCFS_THRESHOLD
    devices: set[int] = set()
    last = None
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            status = os.lstat(path)
            flushable = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
            if flushable and status.st_dev not in devices:
                _flush(path, use_syncfs=use_syncfs)
                last = path
                if use_syncfs:
                    devices.add(status.st_dev)
    if last:
        _empty_the_drives_cache(last)


def _empty_the_drives_cache(path: Path | str) -> None:
    """On macOS `fsync` leaves the data there. This is slow, and covers all that was flushed before it."""
    if sys.platform == "darwin":
        with suppress(OSError), ExitStack() as stack:
            stack.callback(os.close, descriptor := os.open(path, os.O_RDONLY))
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _flush(path: Path | str, *, use_syncfs: bool) -> None:
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        if not use_syncfs:
            os.fsync(descriptor)
        elif libc().syncfs(descriptor):
            code = ctypes.get_errno()
            raise OSError(code, os.strerror(code), str(path))
    finally:
        os.close(descriptor)
