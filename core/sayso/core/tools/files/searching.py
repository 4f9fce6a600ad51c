"""`search_files`: finds files by name and lines by pattern. It only reads, so it needs no card."""

import asyncio
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from sayso.core.base.errors import CallError
from sayso.core.base.language import count, tr
from sayso.core.base.stopping import unless
from sayso.core.documents.limits import Unreadable
from sayso.core.task.events import Effects
from sayso.core.task.wording import names
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool
from sayso.core.tools.files.document_view import searchable_text
from sayso.core.tools.files.edits import plain
from sayso.core.tools.files.viewing import no_such_file
from sayso.core.workspace.changes import NO_CHANGES, Entry, is_folder, name_of
from sayso.core.workspace.repository import ignored_folders
from sayso.core.workspace.text import MAX_TEXT_BYTES
from sayso.core.workspace.tree import Tree

if TYPE_CHECKING:
    import regex

_MAX_RESULTS = 200
_MAX_LINES_PER_FILE = 20
_MAX_LINE_LENGTH = 240
_SECONDS = 20


class SearchArguments(Arguments):
    pattern: str = Field("", max_length=1000, description="A regular expression. Lower case matches any case")
    names: str = Field("", max_length=200, description="A glob such as *.py or *budget*")
    path: str = "."


class SearchFiles(Tool[SearchArguments], online="never"):
    name = "search_files"
    description = "Find files by name, or the lines in them that match. Skips what git ignores."
    arguments = SearchArguments

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        parts = (str(arguments.get(name) or "") for name in ("pattern", "names", "path"))
        return CallSummary(tr("Search files"), " ".join(part for part in parts if part not in ("", ".")))

    def describe(self, arguments: SearchArguments, call_id: str) -> Action:
        if not (arguments.pattern or arguments.names):
            raise CallError("Give a pattern, names, or both.")
        search = _Search(self._context, arguments)

        async def perform() -> Effects:
            try:
                found = await unless(self._context.stop.wait(), asyncio.to_thread(search.run))
            finally:
                search.abandoned.set()
            return found or Effects(status="cancelled", output="Stopped before the search had ended.")

        return Action("none", perform)


class _Search:
    """Making one blocks on the disk, and so does `run`."""

    def __init__(self, context: ToolContext, arguments: SearchArguments) -> None:
        self._context, self._names = context, arguments.names.casefold().removeprefix("./")
        self._pattern = _compiled(arguments.pattern) if arguments.pattern else None
        self._tree, start = context.tree, context.tree.resolve(arguments.path)
        self._prefix = ""
        if isinstance(start, Path):
            if not context.is_granted(start):
                raise CallError(f"{arguments.path} is outside the workspace. Ask the user to grant it.")
            self._tree, self._prefix = Tree(start.parent, context.contents, NO_CHANGES), f"{start.parent}/"
            start = start.name
        if self._tree.peek(start) is None:
            raise no_such_file(self._tree, start, arguments.path)
        self._start, self._deadline = start, 0.0
        self._skipped: dict[str, list[str]] = defaultdict(list)
        self.abandoned = threading.Event()

    def run(self) -> Effects:
        self._deadline = time.monotonic() + _SECONDS
        lines, room, notes = list[str](), self._context.output_limit * 3 // 4, []
        try:
            for line in self._results():
                if len(lines) == _MAX_RESULTS or (room := room - len(line.encode(errors="replace"))) < 0:
                    notes.append("There are more. Narrow the search.")
                    break
                lines.append(line)
        except TimeoutError:
            notes.append(f"Stopped after {_SECONDS} s. Narrow the search, or simplify the pattern.")
        notes += (f"{why}: {names(paths)}." for why, paths in self._skipped.items())
        output = "\n".join([*(lines or ["Nothing matches."]), *(f"[{note}]" for note in notes)])
        return Effects(output=output, gist=count(len(lines), tr("{n} result"), tr("{n} results")))

    def _results(self) -> Iterator[str]:
        for path, entry in self._files():
            if self._names and not self._has_name(path):
                continue
            if self._pattern is None:
                yield self._prefix + path
            elif entry.kind == "file" and entry.size and (text := self._text(path, entry)):
                yield from self._lines(self._prefix + path, text, self._pattern)

    def _files(self) -> Iterator[tuple[str, Entry]]:
        """Level by level, so that git is asked once for each. Links are listed, and never followed."""
        level = [self._start]
        while level:
            folders = []
            for path in level:
                if self.abandoned.is_set() or time.monotonic() > self._deadline:
                    raise TimeoutError
                if is_folder(entry := self._tree.peek(path)):
                    folders.append(path)
                elif entry:
                    yield path, entry
            ignored = set(ignored_folders(self._tree.root, set(folders) - {self._start}))
            for folder in sorted(ignored):
                self._skipped["Ignored, unless given as path"].append(folder)
            level = []
            for folder in (each for each in folders if each not in ignored and name_of(each) != ".git"):
                try:
                    level += self._tree.children(folder)
                except OSError:
                    self._skipped["Could not be read"].append(folder)

    def _has_name(self, path: str) -> bool:
        """A plain word finds the names that hold it."""
        glob = self._names if set(self._names) & set("*?[") else f"*{self._names}*"
        subject = (path if "/" in glob else name_of(path)).casefold()
        return fnmatchcase(subject, glob) or fnmatchcase(subject, glob.replace("**/", ""))

    def _text(self, path: str, entry: Entry) -> str | None:
        if self._context.is_guarded_secret(self._tree.root / path):
            self._skipped["Not searched, as likely secrets"].append(path)
        elif entry.size > MAX_TEXT_BYTES:
            self._skipped["Too large to search"].append(path)
        else:
            try:
                return searchable_text(self._tree.file(path), path, self.abandoned)
            except (OSError, Unreadable):
                self._skipped["Could not be read"].append(path)
        return None

    def _lines(self, name: str, text: str, pattern: "regex.Pattern[str]") -> Iterator[str]:
        text, position, number = plain(text), 0, 1
        for shown in range(_MAX_LINES_PER_FILE + 1):
            seconds = max(self._deadline - time.monotonic(), 0.001)
            found = pattern.search(text, position, concurrent=True, timeout=seconds)
            if found is None or position >= len(text):
                return
            if shown == _MAX_LINES_PER_FILE:
                yield f"{name}: and more lines"
                return
            start = text.rfind("\n", 0, found.start()) + 1
            end = stop if (stop := text.find("\n", found.start())) >= 0 else len(text)
            number += text.count("\n", position, start)
            first = (
                max(start, found.start() - _MAX_LINE_LENGTH // 2) if end - start > _MAX_LINE_LENGTH else start
            )
            yield f"{name}:{number}: {text[first : min(end, first + _MAX_LINE_LENGTH)].strip()}"
            position, number = end + 1, number + 1


def _compiled(pattern: str) -> "regex.Pattern[str]":
    """Unlike `re`, this library lets other threads run, and can give up on a pattern that takes for ever."""
    import regex

    flags = regex.MULTILINE | (0 if re.search(r"(?<!\\)[A-Z]", pattern) else regex.IGNORECASE)
    try:
        return regex.compile(pattern, flags)
    except (regex.error, RecursionError, OverflowError) as error:
        raise CallError(
            f"The pattern is not a regular expression: {error}. Escape ( [ * + with \\."
        ) from error
