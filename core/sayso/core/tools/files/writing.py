"""The change sets that the file tools propose. Nothing here writes to the workspace."""

import fnmatch
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.documents.limits import MAX_FILE_BYTES, Unreadable, parsing, too_large
from sayso.core.task.events import CardWarning, Effects
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action
from sayso.core.tools.files.viewing import no_such_file
from sayso.core.workspace.changes import (
    ChangeSet,
    Delta,
    Entry,
    ancestors,
    is_folder,
    name_of,
    parent_of,
    same,
)
from sayso.core.workspace.listing import read_text
from sayso.core.workspace.text import MAX_TEXT_BYTES, Text
from sayso.core.workspace.tree import new_mode

_MAX_MATCHES = 20


class FileChanges:
    """Every method blocks on the disk, and raises `CallError` if the change cannot be made."""

    def __init__(self, context: ToolContext, encoding: str | None = None) -> None:
        self._context, self._encoding = context, encoding

    def text(
        self, name: str, change: Callable[[Text], str], *, exists: bool | None, whole: bool = False
    ) -> Action:
        """`exists` says whether the file must exist, if that matters. With `whole`, it need not be text."""
        return self._rewrite(name, partial(self._changed_text, name, change, whole), exists=exists)

    def document(self, name: str, change: Callable[[bytes], bytes]) -> Action:
        """For an Office file that exists. `change` may raise anything on one that is damaged."""

        def changed(before: Entry | None) -> bytes:
            assert before
            try:
                if before.size > MAX_FILE_BYTES:
                    raise too_large(MAX_FILE_BYTES)
                data = self._context.contents.read(before)
                with parsing():
                    return change(data)
            except Unreadable as error:
                raise CallError(f"{name} cannot be edited. {error}") from error

        return self._rewrite(name, changed, exists=True)

    def _rewrite(self, name: str, change: Callable[[Entry | None], bytes], *, exists: bool | None) -> Action:
        path = self._inside(_file_name(name))
        if not (self._context.tree.peek(path) and self._context.is_guarded_secret(path, name)):
            return self._write(name, path, change, exists=exists)
        # Whether an edit fits, or changes anything, tells what the file holds. So every outcome asks.
        try:
            action = self._write(name, path, change, exists=exists)
        except CallError as error:
            action = Action.ready("none", Effects(status="error", output=str(error)))
        if action.risk != "none":
            return replace(action, warnings=action.warnings or (_secret_warning(path),))
        text = tr("{path} may hold passwords or keys. This edit changes nothing, but tests what it holds.")
        warning = CardWarning(kind="secret", path=path, text=text.format(path=path))
        return replace(action, risk="open", warnings=(warning,))

    def _write(
        self, name: str, path: str, change: Callable[[Entry | None], bytes], *, exists: bool | None
    ) -> Action:
        tree = self._context.tree
        existing = tree.peek(path)
        if existing and existing.kind != "file":
            raise CallError(f"{name} is a {existing.kind}, not a file.")
        if exists and not existing:
            raise no_such_file(tree, path, name)
        if exists is False and existing:
            raise CallError(
                f"{name} already exists. Change it with str_replace, or replace it with file_saver."
            )
        before = tree.entry(path, needed=bool(existing and existing.size <= MAX_TEXT_BYTES))
        if before and not (before.mode & 0o200 and os.access(tree.file(path), os.W_OK)):
            raise CallError(f"{name} is read-only. Ask the user before changing that.")
        after = tree.contents.put(change(before), before.mode if before else new_mode(0o666))
        return self._action([*tree.missing_folders(path), Delta(path=path, before=before, after=after)])

    def _changed_text(
        self, name: str, change: Callable[[Text], str], whole: bool, before: Entry | None
    ) -> bytes:
        contents = self._context.contents
        if self._encoding and (before is None or before.size <= MAX_TEXT_BYTES):
            file = Text.decode(contents.read(before), self._encoding) if before else Text("", self._encoding)
        else:
            file = read_text(before, contents) or (Text("") if whole else None)
        if file is None:
            raise CallError(f"{name} is not text, or is over {MAX_TEXT_BYTES:,} bytes. Use Python for it.")
        try:
            return file.encode(change(file))
        except UnicodeEncodeError as error:
            raise CallError(
                f"{name} is encoded as {file.encoding}, which cannot hold {error.object[error.start]!a}."
                " Leave that out, or convert the file first."
            ) from error

    def files(self, files: Mapping[str, bytes]) -> ChangeSet:
        """Write files that a tool fetched or made, replacing any that have the same names."""
        tree, deltas = self._context.tree, list[Delta]()
        for name, data in files.items():
            path = self._inside(_file_name(name))
            before = tree.entry(path)
            if before and before.kind != "file":
                raise CallError(f"{name} is a {before.kind}, not a file.")
            after = tree.contents.put(data, before.mode if before else new_mode(0o666))
            deltas += (*tree.missing_folders(path), Delta(path=path, before=before, after=after))
        return ChangeSet.of({delta.path: delta for delta in deltas}.values())

    def move(self, name: str, new_name: str) -> Action:
        tree, source, target = self._context.tree, self._existing(name), self._inside(new_name, follow=False)
        if target == source and (typed := Path(new_name).name) != name_of(source):
            target = source.removesuffix(name_of(source)) + typed  # Only its spelling changes.
        elif tree.peek(target):
            raise CallError(f"{new_name} already exists. new_path is the whole new name.")
        if not is_folder(tree.peek(source)):
            _file_name(new_name)
        if source in ancestors(target):
            raise CallError("A folder cannot be moved into itself.")
        deltas = tree.missing_folders(target)
        for path in tree.descendants(source):
            entry = self._movable(path, needed=self._context.journal.state.mode == "draft")
            deltas.append(Delta(path=path, before=entry, after=None))
            deltas.append(Delta(path=target + path.removeprefix(source), before=None, after=entry))
        return self._action(deltas)

    def delete(self, name: str) -> Action:
        paths = self._context.tree.descendants(self._existing(name))
        return self._action(Delta(path=path, before=self._movable(path), after=None) for path in paths)

    def undo_edit(self, name: str) -> Action:
        """Undo the latest edit that produced the current contents, so that each repeat goes further back."""
        tree, path = self._context.tree, self._inside(name)
        now = tree.entry(path, needed=True)
        for call, change_set in reversed(self._context.journal.state.writes):
            delta = change_set.by_path.get(path)
            is_edit = call.arguments.get("command") not in ("undo_edit", "move")
            if delta and is_edit and same(delta.after, now):
                undo = Delta(path=path, before=now, after=delta.before)
                return self._action([*tree.missing_folders(path), undo])
        raise CallError(f"There is no edit of {name} to undo, or the file has changed since.")

    def _inside(self, name: str, *, follow: bool = True) -> str:
        path = self._context.tree.resolve(name, follow=follow)
        if isinstance(path, Path):
            raise CallError(
                f"{name} is outside the workspace, {self._context.root}. File tools write only inside it."
            )
        if not path:
            raise CallError("That is the workspace itself. Name something inside it.")
        return path

    def _movable(self, path: str, *, needed: bool = False) -> Entry:
        if (entry := self._context.tree.entry(path, needed=needed)) is None:
            raise CallError(f"{path} is a device, which Sayso cannot move or delete.")
        return entry

    def _existing(self, name: str) -> str:
        path = self._inside(name, follow=False)
        tree = self._context.tree
        if tree.peek(path) is None:
            folder = parent_of(path)
            has_wildcard = "*" in path and (not folder or is_folder(tree.peek(folder)))
            matching = fnmatch.filter(tree.children(folder), path)[:_MAX_MATCHES] if has_wildcard else []
            advice = f"Wildcards are not expanded. Make one call for each of: {', '.join(matching)}"
            raise (
                CallError(f"{name} does not exist. {advice}") if matching else no_such_file(tree, path, name)
            )
        return path

    def _action(self, deltas: Iterable[Delta]) -> Action:
        wanted = list(deltas)
        if not (change_set := ChangeSet.of(wanted)):
            output = "Nothing to do: the file is already like that."
            return Action.ready("none", Effects(output=output, rewritten=tuple(d.path for d in wanted)))
        for folder in {(self._context.root / delta.path).parent for delta in change_set.deltas}:
            if folder.is_dir() and not os.access(folder, os.W_OK):
                raise CallError(f"The folder {folder} is read-only. Ask the user before changing that.")
        secrets = (d.path for d in change_set.deltas if d.before and self._context.is_guarded_secret(d.path))
        effects = Effects(output="", change_set=change_set)
        return Action.ready("write", effects, tuple(map(_secret_warning, secrets)))


def _secret_warning(path: str) -> CardWarning:
    return CardWarning(
        kind="secret", path=path, text=tr("{path} may hold passwords or keys.").format(path=path)
    )


def _file_name(name: str) -> str:
    """Refuses a trailing slash. Resolving would drop it, and create a file where a folder was meant."""
    if name.endswith(("/", os.sep)):
        raise CallError(f"{name} names a folder. Add the file's own name; missing folders are made.")
    return name
