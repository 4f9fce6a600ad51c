"""Helpers that several test modules share."""

import asyncio
import os
import stat
import time
from contextlib import suppress

PATIENCE = int(os.environ.get("SAYSO_TEST_PATIENCE", "30"))
"""How many seconds a test waits for something before it fails."""


async def until(condition):
    """Wait for `condition()` to be true, and return it."""
    deadline = time.monotonic() + PATIENCE
    while True:
        # A file that is being replaced is gone for a moment, or on Windows cannot be opened.
        with suppress(FileNotFoundError, PermissionError):
            if result := condition():
                return result
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.005)


def write(folder, files):
    """Make files from a mapping of relative paths to text or bytes."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def tree(folder):
    """Each path under a folder, with its mode and its bytes or link target."""

    def describe(path):
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return "link", os.readlink(path)
        return stat.filemode(mode), path.read_bytes() if stat.S_ISREG(mode) else None

    return {path.relative_to(folder).as_posix(): describe(path) for path in folder.rglob("*")}
