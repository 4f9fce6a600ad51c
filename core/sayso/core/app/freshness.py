"""Finding the results whose inputs have changed, and planning their refresh.

Each task keeps its lineage in a small file, so that looking at all of them reads no log.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.base.language import tr
from sayso.core.base.values import to_json
from sayso.core.store.log import TaskRecord
from sayso.core.task import events as e
from sayso.core.task.agents import acting_as
from sayso.core.task.lineage import Lineage, Outdated
from sayso.core.task.run_state import playbook_call
from sayso.core.task.state import TaskState
from sayso.core.workspace.changes import name_of

_FILE = "lineage.json"


def save_lineage(folder: Path, path: Sequence[e.Stored]) -> None:
    """Blocks on the disk. The file is only an index, so a fault in writing it does not fail the task."""
    with suppress(OSError):
        if (lineage := Lineage.of(path)).has_inputs:
            folder.mkdir(parents=True, exist_ok=True)
            (staged := folder / f"{_FILE}.new").write_text(to_json(lineage), "utf-8")
            staged.replace(folder / _FILE)
        else:
            (folder / _FILE).unlink(missing_ok=True)


def outdated_results(home: Home, tasks: Iterable[TaskRecord]) -> dict[str, Outdated]:
    """By id, for those of the tasks that have any. Blocks on the disk."""
    found = {}
    for task in tasks:
        with suppress(OSError, ValueError):
            lineage = Lineage.model_validate(json.loads((home.task(task.task_id) / _FILE).read_bytes()))
            if (outdated := lineage.outdated(Path(task.setup.workspace))).results:
                found[task.task_id] = outdated
    return found


def outdated_in_words(outdated: Outdated) -> str:
    text = tr("{inputs} changed after Sayso made {results}")
    if all(outdated.inputs.values()):
        text = tr("{inputs} changed after Sayso made {results}, probably from it")
    return text.format(inputs=_few(outdated.inputs), results=_few(outdated.results))


def plan_refresh(root: Path, state: TaskState) -> e.RefreshStarted:
    """Blocks on the disk. Raises `SaysoError` if there is nothing to do."""
    outdated = Lineage.of(path := state.path).outdated(root)
    if not outdated.results:
        raise SaysoError(tr("No result of this task is out of date."))
    calls, shell_states = _calls_made(path)
    replays, afresh = [], set[str]()
    for each in outdated.calls:
        call = calls[each.call_id]
        arguments = to_json(call.arguments)
        replays.append(
            e.Replay(
                call=playbook_call(call.tool).model_copy(update={"arguments": arguments}),
                original=each.original,
                shell_state=shell_states[each.original],
                amends=tuple(path for path in each.amends if path not in afresh),
                left_the_sandbox=call.risk == "open",
            )
        )
        afresh.update(path for path in each.wrote if path not in each.amends)
    return e.RefreshStarted(inputs=tuple(outdated.inputs), replays=tuple(replays), mode=state.mode)


def _calls_made(path: Iterable[e.Stored]) -> tuple[dict[str, e.CallStarted], dict[str, str]]:
    """By id, each call and the state of the shell that it began in."""
    calls, shell_states, state = {}, {}, TaskState()
    for event in path:
        if isinstance(event, e.CallStarted):
            with acting_as(event.agent):
                calls[event.call_id], shell_states[event.call_id] = event, state.agent.shell_state
        state.fold(event)
    return calls, shell_states


def _few(paths: Collection[str]) -> str:
    first = name_of(next(iter(paths)))
    return tr("{first} and {n} more").format(first=first, n=len(paths) - 1) if len(paths) > 1 else first
