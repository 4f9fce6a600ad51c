"""Showing the model a file or a folder."""

import asyncio
from functools import partial
from pathlib import Path

from sayso.core.errors import CallError
from sayso.core.events import Caution, Effects
from sayso.core.language import byte_size, count, tr
from sayso.core.tools.scene import Scene
from sayso.core.tools.tool import Action
from sayso.core.workspace.changes import NO_CHANGES, is_folder
from sayso.core.workspace.text import MAX_TEXT_BYTES, Text, split_lines
from sayso.core.workspace.tree import Tree

_MOST_ENTRIES = 200
_LONGEST_LINE = 2000
_NOT_OPENED = {"node_modules", "__pycache__", "venv"}
_SANDBOX_TMP = Path("/tmp")


def view(scene: Scene, name: str, lines: list[int] | None) -> Action:
    """Reading needs consent only outside the workspace, and for a likely secret."""
    tree, place = scene.tree, scene.tree.resolve(name)
    caution = None
    if isinstance(place, str):
        if scene.is_guarded_secret(place):
            text = tr("{path} may hold passwords or keys. Its contents would be sent to the model.")
            caution = Caution(kind="secret", path=place, text=text.format(path=place))
    elif in_scratch := _in_scratch(scene, place):
        tree, place = in_scratch
    else:
        if not scene.is_granted(place):
            text = tr("{path} is outside the workspace. Its contents would be sent to the model.")
            caution = Caution(kind="outside", path=str(place), text=text.format(path=place))
        tree, place = Tree(place.parent, scene.contents, NO_CHANGES), place.name
    read = partial(asyncio.to_thread, _read, tree, place, name, lines, scene.most_shown)
    return Action("open", read, (caution,)) if caution else Action("none", read)


def list_folder(tree: Tree, path: str, most: int = _MOST_ENTRIES) -> list[str]:
    """Two levels, or as much of the first as fits."""
    children = tree.children(path)
    shown = children[:most]
    for child in children[:most]:
        name = child.rpartition("/")[2]
        if is_folder(tree.glance(child)) and not name.startswith(".") and name not in _NOT_OPENED:
            try:
                inner = tree.children(child)
            except PermissionError:
                continue
            shown += inner if len(shown) + len(inner) <= most else []
    lines = [_entry_line(tree, each, each.removeprefix(f"{path}/")) for each in sorted(shown)]
    return lines + ([f"[{len(children) - most:,} more]"] if len(children) > most else [])


def _in_scratch(scene: Scene, place: Path) -> tuple[Tree, str] | None:
    """What sandboxed code wrote to its own /tmp, unless a link there leads elsewhere."""
    if scene.boundary.scratch is None or not place.is_relative_to(_SANDBOX_TMP):
        return None
    tree = Tree(scene.boundary.scratch, scene.contents, NO_CHANGES)
    path = tree.resolve(str(place.relative_to(_SANDBOX_TMP)))
    entry = tree.glance(path) if isinstance(path, str) else None
    # The sandbox leaves empty files there to mount things on.
    return (tree, str(path)) if entry and entry.kind == "file" and entry.size else None


def _entry_line(tree: Tree, path: str, name: str) -> str:
    entry = tree.glance(path)
    if entry is None or entry.kind == "file":
        return f"{name} ({entry.size if entry else 0:,} bytes)"
    return name + {"folder": "/", "link": f" -> {entry.target}", "pipe": " (not a regular file)"}[entry.kind]


def _read(tree: Tree, path: str, name: str, lines: list[int] | None, most: int) -> Effects:
    entry = tree.glance(path)
    if entry is None:
        raise CallError(f"{name} does not exist. View its folder to see what does.")
    if is_folder(entry):
        listing = list_folder(tree, path)
        return Effects(
            output="\n".join(listing) or "[An empty folder.]",
            gist=count(len(listing), tr("{n} item"), tr("{n} items")),
        )
    if entry.kind != "file":
        raise CallError(f"{name} is not a regular file.")
    if entry.size > MAX_TEXT_BYTES:
        raise CallError(f"{name} has {entry.size:,} bytes, too many to view. Use head, grep or Python.")
    if (file := Text.decode(tree.file(path).read_bytes())) is None:
        raise CallError(f"{name} is not a text file ({byte_size(entry.size)}). Read it with Python.")
    every = split_lines(file.text)
    encoding = "" if file.encoding == "utf_8" else f"\n[Encoded as {file.encoding}.]"
    return Effects(
        output=_page(every, lines, most) + encoding, gist=count(len(every), tr("{n} line"), tr("{n} lines"))
    )


def _page(every: list[str], wanted: list[int] | None, most: int) -> str:
    if not every:
        return "[An empty file.]"
    first, last = wanted or (1, -1)
    last = len(every) if last == -1 else min(last, len(every))
    if not 1 <= first <= last:
        raise CallError(f"view_range must be [first, last], within 1 to {len(every)}.")
    page: list[str] = []
    for number in range(first, last + 1):
        line = every[number - 1].rstrip("\r\n")
        longest = most if first == last else _LONGEST_LINE
        if len(line) > longest:
            line = f"{line[:longest]}[... {len(line) - longest:,} more characters]"
        most -= len(line.encode()) + 8
        if most < 0 and page:
            page.append(
                f"[Lines {first}-{number - 1} of {len(every)}. Go on with view_range [{number}, {last}].]"
            )
            break
        page.append(f"{number}\t{line}")
    return "\n".join(page)
