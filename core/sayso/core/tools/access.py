"""What a command gets beyond the workspace: the user's programs, and a repository that lies outside it.

What was allowed earlier is simply given. What is new is named on the command's own card.
"""

import asyncio
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.base.settings import real_folder
from sayso.core.sandbox.boundary import Job
from sayso.core.sandbox.programs import AgentPython
from sayso.core.sandbox.toolchain import Toolchain, Toolchains, command_words
from sayso.core.task import events as e
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action
from sayso.core.workspace.folder import check_grant
from sayso.core.workspace.repository import Repository, find_repository

_PERMIT_PREFIX, _PROGRAM_PREFIX = "git:", "program:"
_MAKES_A_REPOSITORY = re.compile(r"\bgit\s+(init|clone)\b")


@dataclass(frozen=True)
class Access:
    """Make it in a worker thread."""

    context: ToolContext
    allowed: Toolchain
    refused: tuple[str, ...]
    """Why some of the folders in the settings cannot be used."""
    new_programs: Toolchain | None = None
    needs_repository: bool = False

    @classmethod
    def of(cls, context: ToolContext) -> "Access":
        settings = context.services.settings.load().folder(context.root)
        problems = {name: _problem(context, name) for name in (*settings.path, *settings.readable)}

        def usable(names: tuple[str, ...]) -> tuple[Path, ...]:
            return tuple(context.root / os.path.expanduser(name) for name in names if not problems[name])

        env = {name: os.path.expanduser(value) for name, value in settings.env.items()}
        allowed = Toolchain((), usable(settings.path), usable(settings.readable), env)
        access = cls(context, allowed, tuple(filter(None, problems.values())))
        permits = context.journal.state.permits
        for key in [key for key in permits if key.startswith(_PROGRAM_PREFIX)]:
            name = key.removeprefix(_PROGRAM_PREFIX).partition("\n")[0]
            # The key names the folders, so it gives nothing once the program is found elsewhere.
            if (needed := access.needed_for([name])) and _program_permit(name, needed).key == key:
                allowed |= needed
        return access if allowed is access.allowed else replace(access, allowed=allowed)

    def needed_for(self, programs: Sequence[str]) -> Toolchain | None:
        """What the sandbox lacks for these programs, if it may be given that."""
        missing = self.toolchains.missing_for(programs)
        is_refused = missing and any(_problem(self.context, str(folder)) for folder in missing.folders)
        return None if is_refused else missing

    @cached_property
    def repository(self) -> Repository | None:
        """The workspace's repository, if part of it lies outside and a job may be shown that."""
        root = self.context.root
        found = None if self.context.capabilities.relocates else find_repository(root)
        outside = [f for f in (found.top, found.common_dir) if not f.is_relative_to(root)] if found else []
        return found if outside and not any(_problem(self.context, str(f)) for f in outside) else None

    @cached_property
    def toolchains(self) -> Toolchains:
        return Toolchains(self.context.root, AgentPython(self.context.home).executable, self._programs)

    @property
    def has_repository(self) -> bool:
        held = [key for key in self.context.journal.state.permits if key.startswith(_PERMIT_PREFIX)]
        return bool(held and self.repository) and self._permit.key in held

    def wanted_by(self, script: str) -> "Access":
        """With what this script needs besides. Outside a sandbox it has everything already."""
        if not self.context.capabilities.confines:
            return self
        words = command_words(script)
        missing = self.needed_for(words)
        uses_git = "git" in words and not _MAKES_A_REPOSITORY.search(script)
        needs_repository = uses_git and bool(self.repository) and not self.has_repository
        is_new = missing or needs_repository
        return replace(self, new_programs=missing, needs_repository=needs_repository) if is_new else self

    def given_to(self, job: Job) -> Job:
        programs = self._programs
        path, variables = programs.path, dict(programs.env)
        # A playbook's scripts run the same Python each time. On the host, a rule could come to allow
        # any program that the workspace puts on the PATH.
        activates = job.language == "shell" and job.keeps_state and self.context.capabilities.confines
        if activates and (venv := self.toolchains.usable_venv):
            path, variables = (venv / "bin", *path), variables | {"VIRTUAL_ENV": str(venv)}
        return replace(
            job,
            path=path,
            readable=tuple(programs.folders),
            variables={**variables, **job.variables},
            repository=self.repository if self.needs_repository or self.has_repository else None,
        )

    def asked_for(self, action: Action) -> Action:
        """The action, with what is new on its card. Performing it records the user's consent."""
        if not (warnings := self._warnings()):
            return action

        async def perform() -> e.Effects:
            await self._remember()
            return await action.perform()

        return replace(action, perform=perform, warnings=(*warnings, *action.warnings), widens_access=True)

    @property
    def _programs(self) -> Toolchain:
        return self.allowed | self.new_programs if self.new_programs else self.allowed

    @property
    def _permit(self) -> e.Permit:
        assert self.repository
        folders = self.repository.top, self.repository.common_dir
        text = tr("Use the git repository at {path}").format(path=_shown(_outermost(self.repository)))
        return e.Permit(key=_PERMIT_PREFIX + "\n".join(map(str, folders)), text=text)

    def _warnings(self) -> list[e.CardWarning]:
        warnings = []
        if new := self.new_programs:
            folders = [_shown(folder) for folder in new.folders]
            text = tr(
                "It needs your own {programs}. Running it lets commands in this folder read {folders} from"
                " now on, but not change them. You can take that back in Settings."
            ).format(programs=tr(", ").join(new.programs), folders=tr(", ").join(folders))
            warnings.append(e.CardWarning(kind="outside", text=text, key="\n".join(folders)))
        if self.needs_repository and self.repository:
            text = tr(
                "This folder belongs to the git repository at {path}. Running it lets this task's commands"
                " read that repository and commit to it. Your files outside this folder cannot be changed."
            ).format(path=_shown(_outermost(self.repository)))
            warnings.append(e.CardWarning(kind="outside", text=text, key=self._permit.key))
        return warnings

    async def _remember(self) -> None:
        journal = self.context.journal
        if new := self.new_programs:
            await asyncio.to_thread(
                self.context.services.settings.change_folder,
                self.context.root,
                path=[_shown(folder) for folder in new.path],
                readable=[_shown(folder) for folder in new.folders if folder not in new.path],
                env=new.env,
            )
        if self.needs_repository and not self.has_repository:
            journal.record(e.PermitsChanged(permits=(*journal.state.permits.values(), self._permit)))


def program_permits(context: ToolContext, names: Iterable[str]) -> Iterator[e.Permit]:
    """For those of the user's programs that the sandbox lacks. Each lasts for the task. Blocks."""
    for name in names if context.capabilities.confines else ():
        if name.isprintable() and (needed := Access.of(context).needed_for([name])):
            yield _program_permit(name, needed)


def _program_permit(name: str, needed: Toolchain) -> e.Permit:
    folders = [_shown(folder) for folder in needed.folders]
    text = tr("Use your own {program}, which lets commands read {folders}")
    return e.Permit(
        key="\n".join([_PROGRAM_PREFIX + name, *folders]),
        text=text.format(program=name, folders=tr(", ").join(folders)),
    )


def _problem(context: ToolContext, name: str) -> str:
    """Why a job may not read this folder, if it may not."""
    if real_folder(str(context.root / os.path.expanduser(name))).is_relative_to(context.root):
        return ""
    try:
        context.local_only_policy.check_reading(check_grant(context.root, name, context.home))
    except SaysoError as error:
        return str(error)
    return ""


def _outermost(repository: Repository) -> Path:
    """The folder by which the user knows a repository."""
    common = repository.common_dir
    return common.parent if common.name == ".git" else common


def _shown(folder: Path) -> str:
    return f"~/{folder.relative_to(Path.home())}" if folder.is_relative_to(Path.home()) else str(folder)
