"""Counting and clearing all that Sayso keeps in its data folder."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock

from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.locks import try_lock
from sayso.core.sandbox.kept_copies import MANIFEST
from sayso.core.services import Services
from sayso.core.workspace.stat_cache import remove_tree, walk_files

Part = Literal["undo", "scratch", "history", "python", "models", "browser", "knowledge", "other"]
Clearable = Literal["leftovers", "undo"]

_WORKING_FOLDERS = ("scratch", "layers", "jobs", "snapshot", "mirror")


def part_names() -> dict[Part, str]:
    return {
        "undo": tr("Copies for undo"),
        "scratch": tr("Scratch folders and mirrors"),
        "history": tr("Conversations and their pictures"),
        "python": tr("Python packages"),
        "models": tr("Downloaded models"),
        "browser": tr("The browser and its logins"),
        "knowledge": tr("The knowledge index"),
        "other": tr("Everything else"),
    }


def measure_storage(home: Home) -> dict[Part, int]:
    """The bytes that each part takes up on the disk. Blocks."""
    places: dict[Path, Part] = {
        home.contents: "undo",
        home.tasks: "history",
        home.log: "history",
        home.python: "python",
        home.models: "models",
        home.browser: "browser",
        home.knowledge: "knowledge",
    }
    parts, sizes = {place.name: part for place, part in places.items()}, dict.fromkeys(part_names(), 0)
    for path, entry in walk_files(home.data):
        top, *inner = path.split("/")
        is_working = top == home.tasks.name and len(inner) > 2 and inner[1] in _WORKING_FOLDERS
        part = "scratch" if is_working else parts.get(top.removesuffix("-wal"), "other")
        with suppress(OSError):
            status = entry.stat(follow_symlinks=False)
            sizes[part] += getattr(status, "st_blocks", status.st_size // 512) * 512
    return sizes


async def clear_storage(services: Services, what: Clearable) -> None:
    """Open tasks are left alone, and so are drafts, waiting cards and what a crash left to recover."""
    home, held, any_open = services.home, dict[str, FileLock](), False
    try:
        folders = set(await asyncio.to_thread(os.listdir, home.tasks))
        known = {task.task_id for task in await services.log.tasks()}
        for task_id in folders | known:
            lock = FileLock(home.locks / task_id, thread_local=False)
            if await asyncio.to_thread(try_lock, lock):
                held[task_id] = lock
                await asyncio.to_thread(_clear_working_folders, home.task(task_id))
            else:
                any_open = True
        # What an open task has only just stored may not be in the log yet.
        released = () if any_open else await asyncio.to_thread(services.contents.digests)
        await services.sweep(released, forgotten=held.keys() if what == "undo" else ())
    finally:
        for lock in held.values():
            lock.release()


def _clear_working_folders(folder: Path) -> None:
    for name in _WORKING_FOLDERS:
        if not (folder / name / MANIFEST).exists() or name != "snapshot":
            remove_tree(folder / name)
