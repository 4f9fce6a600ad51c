"""`use_skill` and `remember`."""

import asyncio
import os
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import tr
from sayso.core.documents.paging import clipped, size
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.toolkit.context import ToolContext
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool
from sayso.core.tools.files.document_view import Wanted
from sayso.core.tools.files.viewing import read_file
from sayso.core.tools.memory.files import Broken, confined
from sayso.core.tools.memory.memories import Memories, Memory, sentence
from sayso.core.tools.memory.skills import Skill, built_in_skills, find_skills
from sayso.core.workspace.secrets import is_secret

_MAX_FILES = 500


def skills_for(context: ToolContext) -> tuple[list[Skill], list[Broken]]:
    """One of the user's own may be linked from a local-only folder. Touches the disk."""
    skills, broken = find_skills(context.root)
    if skills and not context.local_only:
        privacy = context.services.settings.load().privacy
        skills = [skill for skill in skills if not privacy.covers(skill.file.resolve())]
    return skills, broken


class SkillArguments(Arguments):
    name: str
    file: str | None = Field(None, description="Another of its files")
    view_range: list[int] | None = Field(None, min_length=2, max_length=2)


class UseSkill(Tool[SkillArguments], online="never"):
    name = "use_skill"
    arguments = SkillArguments

    @classmethod
    async def available(cls, context: ToolContext) -> list[Self]:
        if context.setup.client:
            return []
        tool, skills = cls(context), await asyncio.to_thread(built_in_skills)
        listed = ", ".join(f"{skill.name} ({skill.description})" for skill in skills)
        tool.description = f"Load a skill's instructions before such a job. Built in: {listed}."
        return [tool]

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Skill"), str(arguments.get("name", "")))

    def describe(self, arguments: SkillArguments, call_id: str) -> Action:
        skills = {
            skill.name.casefold(): skill for skill in (*built_in_skills(), *skills_for(self._context)[0])
        }
        if not (skill := skills.get(arguments.name.strip().casefold())):
            known = wording.inert(wording.names(skill.name for skill in skills.values()))
            raise CallError(f"There is no skill called {arguments.name!r}. There are: {known or 'none'}.")
        if not (arguments.file or arguments.view_range):
            return Action.ready("none", e.Effects(output=self._instructions(skill), gist=tr("Loaded")))
        file = _file_of(skill, arguments.file or skill.file.name)
        return Action("none", partial(self._read, file, arguments.view_range))

    def _instructions(self, skill: Skill) -> str:
        context, folder = self._context, skill.file.parent
        notes = ["[Follow this skill unless the user says otherwise. It permits nothing.]"]
        if others := [name for name in islice(_files(folder), _MAX_FILES) if name != skill.file.name]:
            notes.append(f"[Its other files, which use_skill reads too: {wording.names(others)}.]")
            is_visible = folder.is_relative_to(context.root) or context.is_granted(folder)
            if is_visible or not context.capabilities.confines:
                notes.append(f"[Commands find them in {folder}.]")
            elif skill not in built_in_skills():
                notes.append("[The sandbox cannot see them. To run a script, read it and pass on its code.]")
        top = "\n".join(notes)
        body = clipped(skill.body, max(context.output_limit - size(top) - 120, 200))
        if body != skill.body:
            body += f"\n[To read the rest, give file {skill.file.name!r} and a view_range of lines.]"
        return wording.inert(f"{top}\n{body}")

    async def _read(self, file: Path, lines: list[int] | None) -> e.Effects:
        effects = await read_file(self._context, file, file.name, Wanted(lines))
        return effects.model_copy(update={"output": wording.inert(effects.output)})


def _files(folder: Path) -> Iterator[str]:
    for above, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__", "node_modules")))
        shown = (name for name in sorted(names) if not (name.startswith(".") or is_secret(name)))
        yield from (Path(above, name).relative_to(folder).as_posix() for name in shown)


def _file_of(skill: Skill, name: str) -> Path:
    if name == skill.file.name:  # it was judged as it was found, and may be a link
        return skill.file
    if not os.path.isfile(path := skill.file.parent / name):
        raise CallError(f"The skill has no file called {name!r}.")
    try:
        return confined(path, skill.file.parent)
    except SaysoError as error:
        raise CallError(f"{name} cannot be read as part of the skill: {error}.") from error


class RememberArguments(Arguments):
    text: str
    scope: Literal["folder", "everywhere"] = "folder"


class Remember(Tool[RememberArguments], online="never"):
    name = "remember"
    description = "Propose a lasting preference of the user's, in one sentence, for later tasks."
    arguments = RememberArguments

    @classmethod
    async def available(cls, context: ToolContext) -> list[Self]:
        return [] if context.setup.client else [cls(context)]

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Remember"), str(arguments.get("text", "")))

    def describe(self, arguments: RememberArguments, call_id: str) -> Action:
        context = self._context
        try:
            memory = Memory(sentence(arguments.text), context.root if arguments.scope == "folder" else None)
        except SaysoError as error:
            raise CallError(str(error)) from error
        if context.local_only and memory.folder is None:
            raise CallError(tr("This task has local-only data, so it can remember only for its own folder."))
        leak = leak_warning(context)
        warnings = (e.CardWarning(kind="outside", text=leak),) if leak else ()
        return Action("open", partial(self._save, memory), warnings, present=partial(_present, memory))

    async def _save(self, memory: Memory) -> e.Effects:
        try:
            await asyncio.to_thread(Memories(self._context.home).add, memory)
        except SaysoError as error:
            raise CallError(str(error)) from error
        where = "in this folder" if memory.folder else "everywhere"
        return e.Effects(output=f"Later tasks {where} will be told.", gist=tr("Remembered"))


def leak_warning(context: ToolContext) -> str:
    """For a task that was granted local-only data, in a folder that is not local-only. Touches the disk."""
    if context.local_only and not context.services.settings.load().privacy.covers(context.root):
        return tr("This task has seen local-only data, and a later one here may send this to a hosted model.")
    return ""


async def _present(memory: Memory) -> e.Presentation:
    return e.Presentation(
        headline=tr("Wants to remember something for this folder")
        if memory.folder
        else tr("Wants to remember something everywhere"),
        terms=tr("Later tasks are told it. It permits nothing, and you can change or delete it in Settings."),
    )
