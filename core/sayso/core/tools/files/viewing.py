"""Shows the model a folder, or part of a file in the way that suits its type."""

import asyncio
import re
import threading
from collections.abc import Callable
from pathlib import Path

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import count, tr
from sayso.core.base.stopping import unless
from sayso.core.base.values import new_id
from sayso.core.documents.limits import Unreadable, too_large
from sayso.core.documents.near_misses import missing_name_advice
from sayso.core.documents.ocr import opened_ocr
from sayso.core.documents.paging import clipped
from sayso.core.documents.pictures import PICTURE_SUFFIXES, prepare
from sayso.core.documents.reading import CSV_SUFFIXES, DOCUMENT_SUFFIXES, PDF_SUFFIX
from sayso.core.documents.source import SourceFile
from sayso.core.sandbox.helper_programs import ocr_command
from sayso.core.task.events import CardWarning, Effects, WebSource
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action
from sayso.core.tools import sources
from sayso.core.tools.files.document_view import MAX_DOCUMENT_BYTES, Wanted, part_of
from sayso.core.tools.vision import show
from sayso.core.workspace.changes import NO_CHANGES, ancestors, is_folder, name_of, parent_of
from sayso.core.workspace.reads import FileRead
from sayso.core.workspace.secrets import is_secret
from sayso.core.workspace.tree import Tree

_TIMEOUT_SECONDS = 120
_QUESTION = "Describe this picture fully, and copy out all its text, with any table as Markdown."


async def read_file(context: ToolContext, file: Path, name: str, wanted: Wanted) -> Effects:
    """`name` gives the file's type, since a draft's file is stored under its hash."""
    abandoned = threading.Event()
    reading = asyncio.to_thread(_read, context, file, name, wanted, abandoned)
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            read = await unless(context.stop.wait(), reading)
    except TimeoutError:
        message = f"{name} takes more than {_TIMEOUT_SECONDS} s to view. Read it with Python."
        raise CallError(message) from None
    except Unreadable as error:
        raise CallError(f"{name} cannot be viewed. {error}") from error
    finally:
        abandoned.set()
    if read is None:
        return Effects(status="cancelled", output="Stopped before the file was read.")
    effects, picture = read
    if picture is None:
        return effects
    seen = await show(context, picture, _QUESTION)
    return seen.model_copy(update={"output": f"{effects.output}\n{seen.output}".strip()})


def _read(
    context: ToolContext, file: Path, name: str, wanted: Wanted, abandoned: threading.Event
) -> tuple[Effects, bytes | None]:
    """The tool's result, and any picture to show with it."""
    source, is_picture = SourceFile.at(file, abandoned), name.lower().endswith(PICTURE_SUFFIXES)
    if is_picture and source.size > MAX_DOCUMENT_BYTES:
        raise too_large(MAX_DOCUMENT_BYTES)
    with opened_ocr(
        ocr_command(context.home) if is_picture or name.lower().endswith(PDF_SUFFIX) else None
    ) as ocr:
        if is_picture and source.size:
            data = source.read()
            lines = [line for _, piece in prepare(data).pieces for line in ocr.read(piece)] if ocr else []
            return Effects(output=clipped("\n".join(lines), context.output_limit // 2)), data
        part = part_of(source, name, wanted, context.output_limit, ocr)
    if part.whole is None:
        return Effects(output=part.text, gist=part.gist), part.picture
    context.folder.mkdir(parents=True, exist_ok=True)
    kept = context.folder / f"page-{new_id()}.txt"
    kept.write_text(part.whole, "utf-8", "replace")
    output = f"{part.text}\n[That page is cut short. To read all of it, view {kept}]"
    return Effects(output=output, gist=part.gist, full_output=str(kept)), None


_MAX_ENTRIES = 200
_UNEXPANDED_FOLDERS = {"node_modules", "__pycache__", "venv"}
_SANDBOX_TMP = Path("/tmp")
_SOURCE_SUFFIXES = (*DOCUMENT_SUFFIXES, *CSV_SUFFIXES, ".txt", ".md", ".html", ".htm", ".json")
_LINE_NUMBER = re.compile(r"^ *\d+\t", re.MULTILINE)


def view(context: ToolContext, name: str, wanted: Wanted) -> Action:
    """Reading needs consent only outside the workspace, and for a likely secret."""
    tree, target = context.tree, context.tree.resolve(name)
    warning, outside = None, tuple[str, ...]()
    if isinstance(target, str):
        if context.is_guarded_secret(target, name):
            warning = _secret_warning(target)
    elif in_scratch := _in_scratch(context, target):
        tree, target = in_scratch
    else:
        if not context.is_granted(target):
            _check_local_only(context, target)
            text = tr("{path} is outside the workspace. Its contents would be sent to the model.")
            warning = CardWarning(kind="outside", path=str(target), text=text.format(path=target))
            outside = (str(target),)
        elif context.is_guarded_secret(target, name):
            warning = _secret_warning(str(target))
        tree, target = Tree(target.parent, context.contents, NO_CHANGES), target.name

    is_private = is_secret(name) or (warning is not None and warning.kind == "secret")

    async def read() -> Effects:
        effects = await _read_file(context, tree, target, name, wanted)
        kept: tuple[WebSource, ...] = ()
        reads: list[FileRead | None] = []
        if effects.status == "ok" and not is_private and _is_source(context, tree.root, target):
            path = target if tree.root == context.root else (tree.root / target).as_posix()
            reads.append(await asyncio.to_thread(FileRead.of, path, tree.file(target)))
            text, address = _LINE_NUMBER.sub("", effects.output), (tree.root / target).as_uri()
            kept = (await asyncio.to_thread(sources.keep, context, address, name_of(target), text),)
        update = {"read_outside": outside, "sources": kept, "reads": tuple(filter(None, reads))}
        return effects.model_copy(update=update)

    return Action("open", read, (warning,)) if warning else Action("none", read)


def _is_source(context: ToolContext, root: Path, path: str) -> bool:
    """A document is one, unless the task wrote it itself."""
    state = context.journal.state
    is_written = root == context.root and path in state.written and path not in state.fetched
    is_scratch = root == context.boundary.scratch or root.is_relative_to(context.folder)
    return path.lower().endswith(_SOURCE_SUFFIXES) and not (is_written or is_scratch)


def _secret_warning(path: str) -> CardWarning:
    text = tr("{path} may hold passwords or keys. Its contents would be sent to the model.")
    return CardWarning(kind="secret", path=path, text=text.format(path=path))


def list_folder(
    tree: Tree, path: str, most: int = _MAX_ENTRIES, about: Callable[[str], str] | None = None
) -> list[str]:
    """Lists two levels of a folder, or as much of the first as fits. `about` replaces each file's size."""
    children = tree.children(path)
    shown = children[:most]
    for child in children[:most]:
        name = child.rpartition("/")[2]
        if is_folder(tree.peek(child)) and not name.startswith(".") and name not in _UNEXPANDED_FOLDERS:
            try:
                inner = tree.children(child)
            except PermissionError:
                continue
            shown += inner if len(shown) + len(inner) <= most else []
    lines = [_entry_line(tree, each, each.removeprefix(f"{path}/"), about) for each in sorted(shown)]
    return lines + ([f"[{len(children) - most:,} more]"] if len(children) > most else [])


def _check_local_only(context: ToolContext, target: Path) -> None:
    try:
        context.local_only_policy.check_reading(target)
    except SaysoError as refusal:
        raise CallError(str(refusal)) from refusal


def _in_scratch(context: ToolContext, target: Path) -> tuple[Tree, str] | None:
    """Finds a file that sandboxed code wrote to its private /tmp. A link that leads out is not followed."""
    seen_as = context.boundary.scratch if context.capabilities.relocates else _SANDBOX_TMP
    if context.boundary.scratch is None or not (seen_as and target.is_relative_to(seen_as)):
        return None
    tree = Tree(context.boundary.scratch, context.contents, NO_CHANGES)
    path = tree.resolve(str(target.relative_to(seen_as)))
    entry = tree.peek(path) if isinstance(path, str) else None
    # Empty files are ignored, since the sandbox leaves them there as mount points.
    return (tree, str(path)) if entry and entry.kind == "file" and entry.size else None


def _entry_line(tree: Tree, path: str, name: str, about: Callable[[str], str] | None) -> str:
    entry = tree.peek(path)
    if entry is None or entry.kind == "file":
        if about:
            return name + about(path)
        return f"{name} ({entry.size if entry else 0:,} bytes)"
    return name + {"folder": "/", "link": f" -> {entry.target}"}.get(entry.kind, " (not a regular file)")


async def _read_file(context: ToolContext, tree: Tree, path: str, name: str, wanted: Wanted) -> Effects:
    entry = await asyncio.to_thread(tree.peek, path)
    if entry is None:
        raise await asyncio.to_thread(no_such_file, tree, path, name)
    if is_folder(entry):
        listing = await asyncio.to_thread(list_folder, tree, path)
        gist = count(len(listing), tr("{n} item"), tr("{n} items"))
        return Effects(output="\n".join(listing) or "[An empty folder.]", gist=gist)
    if entry.kind != "file":
        raise CallError(f"{name} is not a regular file.")
    return await read_file(context, tree.file(path), path, wanted)


def no_such_file(tree: Tree, path: str, name: str) -> CallError:
    """Names a file or folder that looks the same, if there is one. Blocks."""
    missing = next((each for each in sorted(ancestors(path), key=len) if tree.peek(each) is None), path)
    try:
        advice = missing_name_advice(missing, tree.children(parent_of(missing)))
    except OSError:
        advice = ""
    return CallError(f"{name} does not exist. {advice or 'View its folder to see what does.'}")
