"""A task's mode, changes, steps and claims in the user's words. The window and the terminal share them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sayso.core.base.language import count, sentences, tr
from sayso.core.base.visible import visible_line
from sayso.core.task import events as e
from sayso.core.task.plan import Tally
from sayso.core.task.playbook import variable
from sayso.core.task.run_state import is_playbook_call
from sayso.core.workspace.changes import is_folder
from sayso.core.workspace.listing import Change
from sayso.core.workspace.repository import in_git_store

_MAX_CLAUSES = 6


def changes_in_words(changes: Sequence[Change]) -> str:
    """Such as "Changes 1 file, adds 2, deletes 1", or "Commits “Fix the parser” on main"."""
    by_kind: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        by_kind[change.group or _kind(change)].append(change)
    clauses = [change.summary for change in by_kind["git"]] + _file_clauses(by_kind)
    if duplicates := len(by_kind["duplicate"]):
        clauses.append(count(duplicates, tr("deletes {n} duplicate"), tr("deletes {n} duplicates")))
    if touched := len(by_kind["touch"]):
        clauses.append(
            count(touched, tr("updates the time of {n} file"), tr("updates the times of {n} files"))
        )
    for change in by_kind["ignored"]:
        text = {"add": tr("adds {folder}"), "delete": tr("deletes {folder}")}.get(
            change.kind, tr("updates {folder}")
        )
        clauses.append(text.format(folder=visible_line(change.path)))
    if not clauses:
        return tr("Changes only git's own records") if changes else tr("Changes no files")
    if len(clauses) > _MAX_CLAUSES:
        clauses[_MAX_CLAUSES:] = [tr("and more")]
    text = tr(", ", "between clauses").join(clause[0].lower() + clause[1:] for clause in clauses)
    return visible_line(text[0].upper() + text[1:])


def _kind(change: Change) -> str:
    if change.touch:
        return "touch"
    if in_git_store(change.path):
        return "record"
    return "duplicate" if change.twin else change.kind


def _file_clauses(by_kind: Mapping[str, Sequence[Change]]) -> list[str]:
    verbs = {
        "modify": tr("changes {n}"),
        "add": tr("adds {n}"),
        "move": tr("moves {n}"),
        "delete": tr("deletes {n}"),
    }
    nouns = tr("{n} file"), tr("{n} files")
    if any(is_folder(change.after or change.before) for kind in verbs for change in by_kind[kind]):
        nouns = tr("{n} item"), tr("{n} items")
    present = [(verb, len(by_kind[kind])) for kind, verb in verbs.items() if by_kind[kind]]
    number_only = (tr("{n}", "so many of the files or items just named"),) * 2
    return [verb.format(n=count(n, *(number_only if i else nouns))) for i, (verb, n) in enumerate(present)]


def tally_in_words(steps: Tally) -> str:
    """Such as "Steps: 2 verified, 1 unchecked"."""
    counts = {
        tr("{n} verified"): steps.verified,
        tr("{n} done but unchecked"): steps.unchecked,
        tr("{n} failed"): steps.failed,
        tr("{n} unfinished"): steps.unfinished,
    }
    parts = [phrase.format(n=n) for phrase, n in counts.items() if n]
    return tr("Steps: {counts}").format(counts=tr(", ", "between clauses").join(parts)) if parts else ""


def caveats_in_words(caveats: Sequence[e.Caveat]) -> str:
    words = {"no_change": tr("No file was changed."), "last_call_failed": tr("The last call failed.")}
    return sentences(*(words[caveat] for caveat in caveats))


def claim(card: e.ApprovalRequested, purpose: str) -> str:
    """A call's stated purpose, attributed to the playbook or the model."""
    if is_playbook_call(card.call_id) and not any(each.kind == "repeat" for each in card.warnings):
        return tr("From the playbook: “{purpose}”").format(purpose=purpose)
    return tr("The model says: “{purpose}”").format(purpose=purpose)


def given(card: e.ApprovalRequested) -> list[str]:
    """One line for each parameter that the call's code receives."""
    values = card.arguments.get("parameters") if card.tool in ("bash", "python_execute") else None
    return [f"{variable(name)} = {visible_line(value)}" for name, value in (values or {}).items()]
