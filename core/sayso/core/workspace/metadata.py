"""What a file or folder has beside its contents: its mode, attributes, group and identity."""

import base64
import ctypes
import errno
import os
import stat
import struct
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from sayso.core.workspace.changes import Metadata
from sayso.core.workspace.disk import libc
from sayso.core.workspace.stat_cache import is_locked

ABSENT = "absent"
"""The identity of a folder that is not there."""

_SYSTEM_ATTRIBUTES = ("user.overlay.", "trusted.", "security.")
_ACL_AND_ATTRIBUTES = 0x1 | 0x4
"""From macOS's copyfile.h."""
_MIN_HOLE_BYTES = 64 * 1024
_COARSE_NS = 10_000_000
# From the kernel's headers: fcntl.h and stat.h.
_CURRENT_FOLDER, _NO_FOLLOW, _BIRTH_TIME, _STATX_BYTES, _BIRTH_TIME_OFFSET = -100, 0x100, 0x800, 256, 80


def read_metadata(path: Path | str, status: os.stat_result) -> Metadata | None:
    """None if there is nothing unusual about it."""
    if sys.platform == "win32":
        return None
    is_file = stat.S_ISREG(status.st_mode)
    attributes = _attributes(path)
    group = status.st_gid if status.st_gid != os.getegid() else None
    sparse = is_file and status.st_size - status.st_blocks * 512 >= _MIN_HOLE_BYTES
    linked = is_file and status.st_nlink > 1
    if not (attributes or sparse or linked or group is not None):
        return None
    links, inode = (status.st_nlink, status.st_ino) if linked else (1, 0)
    return Metadata(attributes=attributes, group=group, sparse=sparse, links=links, inode=inode)


def write_metadata(path: Path | str, metadata: Metadata | None) -> None:
    """As far as the disk and the user's rights allow. Set the mode afterwards, since an ACL changes it."""
    if metadata and metadata.group is not None and sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, metadata.group)
    if metadata and sys.platform == "linux":
        for name, value in metadata.attributes:
            with suppress(OSError):
                os.setxattr(path, name, base64.b64decode(value))


def inherit_metadata(old: Path | str, new: Path | str) -> None:
    """Give a replacement the old file's owner, group, ACLs and extended attributes, where allowed."""
    with suppress(OSError):
        status = os.lstat(old)
        if stat.S_ISREG(status.st_mode) and sys.platform != "win32":
            write_metadata(new, read_metadata(old, status))
            if sys.platform == "darwin":  # Finder's tags and comments are such attributes.
                libc().copyfile(os.fsencode(old), os.fsencode(new), None, _ACL_AND_ATTRIBUTES)
            os.chown(new, status.st_uid, -1)


def _attributes(path: Path | str) -> tuple[tuple[str, str], ...]:
    with suppress(OSError):
        if sys.platform == "linux":
            names = (name for name in sorted(os.listxattr(path)) if not name.startswith(_SYSTEM_ATTRIBUTES))
            return tuple((name, base64.b64encode(os.getxattr(path, name)).decode()) for name in names)
    return ()


def set_mode(path: Path | str, mode: int) -> None:
    """A disk without modes, such as a FAT stick, may refuse. The applier records the mode that results."""
    try:
        os.chmod(path, mode)
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS):
            raise


def folder_identity(folder: Path | str) -> str:
    """What tells this folder from a later one of the same name. Empty if the disk does not say.

    Inodes are reused, so it is the time of birth. Disks that give that coarsely also renumber their inodes.
    """
    try:
        status = os.lstat(folder)
    except OSError:
        return ABSENT
    if not stat.S_ISDIR(status.st_mode):
        return ABSENT
    born = _birth_ns(folder, status)
    return "" if not born else f"{born}-{status.st_ino}" if born % _COARSE_NS else str(born)


def _birth_ns(path: Path | str, status: os.stat_result) -> int:
    if sys.platform == "win32":
        return status.st_ctime_ns
    if sys.platform == "linux":
        answer = ctypes.create_string_buffer(_STATX_BYTES)
        if statx := getattr(libc(), "statx", None):
            statx(_CURRENT_FOLDER, os.fsencode(path), _NO_FOLLOW, _BIRTH_TIME, answer)
        seconds, nanoseconds = struct.unpack_from("qI", answer, _BIRTH_TIME_OFFSET)
        return int(seconds * 10**9 + nanoseconds)
    return int(status.st_birthtime * 10**9)


def locked_mode(folder: Path) -> int | None:
    """The mode of a folder whose owner lacks full access to it. None for anything else."""
    with suppress(OSError):
        mode = folder.lstat().st_mode
        if stat.S_ISDIR(mode) and is_locked(mode):
            return stat.S_IMODE(mode)
    return None


@contextmanager
def writable(folders: Collection[Path]) -> Iterator[dict[Path, int]]:
    """Make read-only folders writable. Yields the modes to set on exit, which the caller may add to."""
    modes: dict[Path, int] = {}
    try:
        for folder in sorted(folders):
            if (mode := locked_mode(folder)) is not None:
                with suppress(OSError):
                    folder.chmod(mode | stat.S_IRWXU)
                    modes[folder] = mode
        yield modes
    finally:
        for folder in sorted(modes, key=str, reverse=True):
            if folder.is_dir() and not folder.is_symlink():
                set_mode(folder, modes[folder])


def restore_modes(modes: Mapping[Path, int]) -> None:
    """Restore the modes of any folders that an interrupted `writable` left writable."""
    for folder in sorted(modes, reverse=True):
        if stat.S_IMODE(folder.lstat().st_mode) == modes[folder] | stat.S_IRWXU:
            set_mode(folder, modes[folder])
