"""Works out which files a job read: those that Python saw it open, and as a guess those that it names."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import PurePosixPath

from sayso.core.base.errors import CallError
from sayso.core.sandbox.boundary import Job, Opened, RunResult
from sayso.core.toolkit.context import ToolContext
from sayso.core.workspace.changes import is_folder, name_of, parent_of
from sayso.core.workspace.reads import FileRead, is_match
from sayso.core.workspace.repository import in_git_store
from sayso.core.workspace.secrets import is_secret

_MAX_READS, _MAX_NAMES, _MAX_TEXT = 1000, 200, 50_000
_SCRIPTS = (".py", ".sh", ".r", ".js", ".sql")
_QUOTED = r"""'([^'\n]{1,300})'|"([^"\n]{1,300})\""""
_WORD = re.compile(rf"""{_QUOTED}|((?:\\.|[^\s'"<>|;&()=,\\])+)""")
_ANY_QUOTED = re.compile(rf"(?=(?:{_QUOTED}))")
"""Finds strings inside strings too, as in `python -c "open('a.csv')"`."""
_TARGET = re.compile(rf"(>>|\btee -a|>|\s-o|--output|\btee)[ =]*(?:{_WORD.pattern})")
_CHANGE_OF_FOLDER = re.compile(rf"(?:\bcd|^__sayso_enter) (?:-- )?(?:{_WORD.pattern})", re.MULTILINE)
"""In a command, or in the state that an earlier one left."""
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")


def files_read(context: ToolContext, job: Job, result: RunResult) -> tuple[FileRead, ...]:
    """Blocks on the disk."""
    finder = _Finder(context, result)
    for opened in result.opened:
        finder.add(opened, is_guess=False)
    finder.add_patterns_for(opened.path for opened in result.opened if opened.use == "list")
    finder.add_named_by(job)
    return tuple(finder.found.values())


class _Finder:
    def __init__(self, context: ToolContext, result: RunResult) -> None:
        self._context, self._tree, self._changed = context, context.tree, result.change_set.by_path
        self.found: dict[str, FileRead] = {}

    def add(self, opened: Opened, *, is_guess: bool) -> None:
        path = self._resolve(opened.path)
        if not path or len(self.found) >= _MAX_READS or (path in self.found and opened.use != "append"):
            return
        if delta := self._changed.get(path):
            before = delta.before if not is_folder(delta.before) else None
            is_input = before or opened.use == "append"
            read = FileRead(path=path, digest=before.digest if before else "") if is_input else None
        else:
            read = FileRead.of(path, self._tree.file(path))
        if read:
            self.found[path] = read.model_copy(
                update={"is_guess": is_guess, "is_append": opened.use == "append"}
            )

    def add_patterns_for(self, listed: Iterable[str]) -> None:
        """Code that lists a folder and reads CSV files in it would also read a new one."""
        folders = {self._resolve(name) for name in listed}
        for path in [path for path in self.found if parent_of(path) in folders and path not in self._changed]:
            self._add_pattern(str(PurePosixPath(path).with_name(f"*{PurePosixPath(path).suffix}")))

    def add_named_by(self, job: Job) -> None:
        """Also by the scripts that it names. What it only writes to is left out."""
        code = _VARIABLE.sub(lambda found: job.variables.get(found[1], found[0]), job.code[:_MAX_TEXT])
        is_shell = job.language == "shell"
        folders = ["", *_matched(_CHANGE_OF_FOLDER, f"{job.shell_state[:_MAX_TEXT]}\n{code}")][:5]
        for how, *parts in _TARGET.findall(code) if is_shell else ():
            for name in _inside(folders, ["".join(parts)] if how in (">>", "tee -a") else []):
                self.add(Opened("append", name), is_guess=True)
        code = _TARGET.sub(" ", code) if is_shell else code
        names = [*_matched(_ANY_QUOTED, code), *(_matched(_WORD, code) if is_shell else ())]
        names += (value for name, value in job.variables.items() if name in job.code)
        self._add_names(_inside(folders, names), may_be_changed=is_shell)
        for path in [path for path in self.found if path.lower().endswith(_SCRIPTS)][:5]:
            with suppress(OSError), self._tree.file(path).open(errors="replace") as script:
                names = _matched(_ANY_QUOTED, script.read(_MAX_TEXT))
                self._add_names(_inside(folders, names), may_be_changed=False)

    def _add_names(self, names: Iterable[str], *, may_be_changed: bool) -> None:
        for name in names:
            path = self._resolve(name)
            if path and "*" in name_of(path) and name_of(path).strip("*."):
                for match in self._add_pattern(path):
                    self.add(Opened("read", match), is_guess=True)
            elif path and (may_be_changed or path not in self._changed):
                self.add(Opened("read", path), is_guess=True)

    def _add_pattern(self, pattern: str) -> tuple[str, ...]:
        if pattern not in self.found:
            try:
                matches = tuple(p for p in self._tree.children(parent_of(pattern)) if is_match(p, pattern))
            except OSError:
                return ()
            if not 0 < len(matches) <= _MAX_READS:
                return ()
            self.found[pattern] = FileRead(path=pattern, matches=matches, is_guess=True)
        return self.found[pattern].matches or ()

    def _resolve(self, name: str) -> str | None:
        """None for what is neither in the workspace nor granted, and for what is never a job's data."""
        try:
            place = self._tree.resolve(name)
        except (CallError, OSError):
            return None
        if not isinstance(place, str):
            is_granted = any(place.is_relative_to(grant) for grant in self._context.journal.state.grants)
            return place.as_posix() if is_granted and not is_secret(place.as_posix()) else None
        return None if in_git_store(place) or is_secret(place) else place


def _matched(pattern: re.Pattern[str], text: str) -> list[str]:
    return ["".join(groups).replace("\\ ", " ") for groups in pattern.findall(text)]


def _inside(folders: list[str], names: Iterable[str]) -> Iterator[str]:
    likely = (name for name in dict.fromkeys(names) if not name.startswith("-") and "\n" not in name)
    for name in islice(sorted(likely, key=lambda name: "." not in name), _MAX_NAMES):
        yield from (str(PurePosixPath(folder, name)) for folder in folders)
