"""The copy of its workspace that a closed task keeps, so that reopening it copies only what has changed."""

import os
from contextlib import suppress

from filelock import FileLock

from sayso.core.base.home import Home
from sayso.core.base.locks import try_lock
from sayso.core.workspace.stat_cache import remove_tree

_MOST_KEPT = 3
MIRROR, SNAPSHOT, MANIFEST = "mirror", "snapshot", "manifest.json"


def prune_copies(home: Home) -> None:
    """Only the tasks that were used last keep theirs, and those that are open or must recover. Blocks."""
    copies = [folder for name in (MIRROR, SNAPSHOT) for folder in home.tasks.glob(f"*/{name}")]
    with suppress(OSError):  # Another process is doing the same.
        for folder in sorted(copies, key=os.path.getmtime)[:-_MOST_KEPT]:
            lock = FileLock(home.locks / folder.parent.name, thread_local=False)
            if try_lock(lock):
                try:
                    if not (folder.name == SNAPSHOT and (folder / MANIFEST).exists()):
                        remove_tree(folder)
                finally:
                    lock.release()
