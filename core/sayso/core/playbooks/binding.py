"""Binds a playbook's parameters to values for one run."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import ValidationError

from sayso.core.base.errors import SaysoError
from sayso.core.base.language import tr
from sayso.core.playbooks.repository import describe_error
from sayso.core.task.playbook import Parameter, Playbook, PlaybookRun


def bind(playbook: Playbook, typed: Mapping[str, str]) -> PlaybookRun:
    """A parameter that is not in `typed` takes its default. Raises `SaysoError`, naming the parameter."""
    if unknown := [name for name in typed if name not in playbook.parameters]:
        message = tr("This playbook has no parameter “{name}”. It has: {names}.")
        raise SaysoError(message.format(name=unknown[0], names=", ".join(playbook.parameters) or tr("none")))
    values = {
        name: _parse_value(name, each, typed.get(name, each.default))
        for name, each in playbook.parameters.items()
    }
    try:
        return PlaybookRun(playbook=playbook.filled(values), values=values)
    except ValidationError as error:
        message = tr("These values do not fit the playbook: {cause}.")
        raise SaysoError(message.format(cause=describe_error(error))) from error


def values_from(pairs: Iterable[str]) -> dict[str, str]:
    """Reads the command line's `NAME=VALUE`."""
    values = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise SaysoError(tr("--set takes NAME=VALUE, not “{given}”.").format(given=pair))
        values[name] = value
    return values


def attachments(run: PlaybookRun, folder: Path | None) -> tuple[str, ...]:
    """The paths that the user chose, which the run may therefore read. A default grants no access.

    Blocks on the disk, and raises `SaysoError` if a file or folder does not exist.
    """
    chosen = []
    for name, parameter in run.playbook.parameters.items():
        if not parameter.is_path:
            continue
        value = run.values[name]
        exists = os.path.isfile if parameter.type == "file" else os.path.isdir
        if not ((folder or os.path.isabs(value)) and exists(os.path.join(folder or "", value))):
            message = (
                tr("{name}: there is no file {path}. Choose another, or the folder that it is in.")
                if parameter.type == "file"
                else tr("{name}: there is no folder {path}. Choose another, or the folder that it is in.")
            )
            raise SaysoError(message.format(name=name, path=value))
        if parameter.default is None or value != parameter.read(parameter.default):
            chosen.append(value)
    return tuple(chosen)


def gone_defaults(playbook: Playbook, folder: Path | None) -> list[str]:
    """The parameters whose default names a file or folder that is not there. Blocks on the disk."""
    paths = {
        name: each.default for name, each in playbook.parameters.items() if each.is_path and each.default
    }
    return [name for name, path in paths.items() if not _exists(folder, os.path.expanduser(path))]


def results_in_the_way(run: PlaybookRun, folder: Path | None) -> list[str]:
    """The files that a run is checked for making, and that exist already. Blocks on the disk."""
    checks = (step.check for step in run.playbook.steps if step.check)
    made = dict.fromkeys(path for check in checks if (path := check.file or check.table or check.page))
    return [path for path in made if _exists(folder, path)]


def _exists(folder: Path | None, path: str) -> bool:
    return bool(folder or os.path.isabs(path)) and os.path.exists(os.path.join(folder or "", path))


def _parse_value(name: str, parameter: Parameter, typed: str | None) -> str:
    if typed is None:
        message = tr("{name} needs a value. {description}")
        raise SaysoError(message.format(name=name, description=parameter.description).strip())
    try:
        value = parameter.read(typed)
    except ValueError as error:
        raise SaysoError(f"{name}: {error}.") from error
    return os.path.expanduser(value) if parameter.is_path else value
