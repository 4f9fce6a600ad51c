"""Agent Skills: folders whose `SKILL.md` says how to do one kind of job. All of it blocks on the disk."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sayso import resources
from sayso.core.base.errors import SaysoError
from sayso.core.base.frontmatter import split
from sayso.core.base.language import tr
from sayso.core.base.values import Value
from sayso.core.tools.memory.files import Broken, confined, named, read_text

_SKILLS_FOLDER = Path(".agents", "skills")
_BUILT_IN = resources.FOLDER / "skills"
_MAX_NAME_LENGTH = 64


class _SkillHeader(Value):
    """Every other key is ignored, including `allowed-tools`."""

    name: str = ""
    description: str = ""


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    file: Path
    """Its `SKILL.md`, in the real path of its folder."""
    body: str


def own_skills_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("SAYSO_SKILLS") or "~" / _SKILLS_FOLDER))


@cache
def built_in_skills() -> list[Skill]:
    """Their descriptions are a few words each, since every request lists them."""
    return [found for found in _search(_BUILT_IN, None) if isinstance(found, Skill)]


def find_skills(workspace: Path | None) -> tuple[list[Skill], list[Broken]]:
    """A workspace's skill takes the place of the user's own of the same name."""
    skills: dict[str, Skill] = {}
    broken: list[Broken] = []
    local = _search(workspace / _SKILLS_FOLDER, workspace) if workspace else ()
    for found in (*local, *_search(own_skills_folder(), None)):
        if isinstance(found, Broken):
            broken.append(found)
        else:
            skills.setdefault(found.name.casefold(), found)
    return list(skills.values()), broken


def _search(parent: Path, within: Path | None) -> Iterator[Skill | Broken]:
    """Links must stay `within` a workspace, which may be untrusted. The user's own may lead anywhere."""
    try:
        folders = sorted(parent.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        yield Broken.by(error, parent)
        return
    taken: set[str] = set()
    for folder in folders:
        file = None
        try:
            if not folder.name.startswith(".") and (file := named(folder, "SKILL.md")):
                skill = _read(file, within)
                if skill.name.casefold() in taken:
                    raise SaysoError(tr("another skill is called “{name}” too").format(name=skill.name))
                taken.add(skill.name.casefold())
                yield skill
        except (SaysoError, OSError) as error:
            yield Broken.by(error, file or folder)


def _read(file: Path, within: Path | None) -> Skill:
    folder = confined(file.parent, within) if within else file.parent.resolve()
    header, body = split(read_text(confined(file, within) if within else file).text, _SkillHeader)
    name, description = (" ".join(words.split()) for words in (header.name, header.description))
    if not description:
        raise SaysoError(tr("it has no description"))
    if len(name) > _MAX_NAME_LENGTH:
        raise SaysoError(tr("its name is longer than {n} characters").format(n=_MAX_NAME_LENGTH))
    return Skill(name or file.parent.name, description, folder / file.name, body)
