"""Playbooks as TOML files that a person can edit. Disk access blocks, and may raise `OSError`."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home, write_privately
from sayso.core.base.language import byte_size, clause, tr
from sayso.core.base.values import describe_invalid
from sayso.core.task.playbook import VERSION, Playbook
from sayso.core.tools.memory.files import MAX_BYTES, Broken, read_text

_NOT_LITERAL = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")


def parse(text: str, **overrides: object) -> Playbook:
    """`overrides` replace the text's own keys. Raises `SaysoError` with the faulty line or key."""
    try:
        fields = tomllib.loads(text) | overrides
    except RecursionError as error:
        raise SaysoError(tr("it is nested too deeply")) from error
    except ValueError as error:
        raise SaysoError(str(error)) from error
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise SaysoError(tr("version: it was made for a newer Sayso, so update Sayso to use it"))
    return checked(fields)


def checked(fields: Mapping[str, Any]) -> Playbook:
    try:
        return Playbook.model_validate(fields)
    except ValidationError as error:
        raise SaysoError(describe_error(error)) from error


def describe_error(error: ValidationError) -> str:
    """Numbers the steps from one, as the user does."""
    text = describe_invalid(error)
    return re.sub(r"(^|; )steps\.(\d+)", lambda found: f"{found[1]}steps[{int(found[2]) + 1}]", text)


def render(playbook: Playbook) -> str:
    head = playbook.model_dump(exclude_defaults=True, exclude={"parameters", "steps"})
    tables = [_table("", head)]
    for name, parameter in playbook.parameters.items():
        tables.append(_table(f"[parameters.{name}]\n", parameter.model_dump(exclude_none=True)))
    tables += (_table("[[steps]]\n", step.model_dump(exclude_defaults=True)) for step in playbook.steps)
    return "\n".join(tables)


def _table(heading: str, fields: Mapping[str, Any]) -> str:
    def value(each: Any) -> str:
        return _block(each) if isinstance(each, str) and "\n" in each else _inline(each)

    return heading + "".join(f"{key} = {value(each)}\n" for key, each in fields.items())


def _block(text: str) -> str:
    """Uses a literal string where TOML allows one, so that a script appears without escapes."""
    if not _NOT_LITERAL.search(text):
        return f"'''\n{text}'''"
    return '"""\n' + "\n".join(_inline(line)[1:-1] for line in text.split("\n")) + '"""'


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def listing(home: Home) -> tuple[dict[Path, Playbook], list[Broken]]:
    """The playbooks, sorted by name, and the files that could not be read."""
    playbooks, broken = {}, []
    for path in sorted(home.playbooks.glob("[!.]*.[tT][oO][mM][lL]")):
        try:
            playbooks[path] = parse(read_text(path).text)
        except (SaysoError, OSError) as error:
            broken.append(Broken.by(error, path))
    return dict(sorted(playbooks.items(), key=lambda each: each[1].name.casefold())), broken


def load(path: Path) -> Playbook:
    try:
        return parse(read_text(path).text)
    except (SaysoError, OSError) as error:
        message = tr("The playbook {path} cannot be used: {cause}.")
        raise SaysoError(message.format(path=path, cause=clause(Broken.by(error, path).cause))) from error


def find(home: Home, name: str) -> Path:
    """Looks up a name, a file name or a path. A saved playbook wins over a file in the current folder."""
    playbooks, broken = listing(home)
    wanted = name.casefold()
    files = [*playbooks, *(each.path for each in broken)]
    paths = [path for path in files if path.name.casefold() == f"{wanted}.toml"]
    named = [path for path, playbook in playbooks.items() if playbook.name.casefold() == wanted]
    if len(named) > 1:
        message = tr("Several playbooks are called “{name}”. Give the path of one: {paths}")
        raise SaysoError(message.format(name=name, paths=", ".join(map(str, named))))
    if not (named or paths or os.path.lexists(name)):
        message = tr("There is no playbook called “{name}”, and no such file. See `sayso playbook list`.")
        raise SaysoError(message.format(name=name))
    return (named or paths or [Path(name)])[0]


def free_name(home: Home, name: str) -> str:
    """`name`, with a number added if a saved playbook already has it."""
    taken = {playbook.name.casefold() for playbook in listing(home)[0].values()}
    names = (f"{name[:70]} ({n})" if n > 1 else name for n in count(1))
    return next(each for each in names if each.casefold() not in taken)


def add(home: Home, playbook: Playbook, text: str) -> Path:
    """Saves a new playbook, and never overwrites another."""
    if free_name(home, playbook.name) != playbook.name:
        message = tr("There is a playbook called “{name}” already. Give this one another name.")
        raise SaysoError(message.format(name=playbook.name))
    home.playbooks.mkdir(mode=0o700, parents=True, exist_ok=True)
    stem = "-".join(re.findall(r"\w+", playbook.name.lower()))[:50] or "playbook"
    paths = (home.playbooks / (f"{stem}-{n}.toml" if n > 1 else f"{stem}.toml") for n in count(1))
    path = next(path for path in paths if not os.path.lexists(path))
    write(path, text)
    return path


def write(path: Path, text: str) -> None:
    if len(data := text.encode()) > MAX_BYTES:
        raise SaysoError(tr("A playbook can be at most {size}.").format(size=byte_size(MAX_BYTES)))
    write_privately(path, data)
