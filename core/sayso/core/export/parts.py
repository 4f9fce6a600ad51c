"""How the trail shows a plan, a call's arguments, changes, a decision and a result."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from sayso.core.base.language import sentences, tr
from sayso.core.base.values import to_json
from sayso.core.export.document import Code, Items, Quote, TextLine, TrailPart, TrailTone
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.labels import changes_in_words
from sayso.core.task.plan import Step, StepSpec, StepStatus, differences
from sayso.core.task.wording import shortened
from sayso.core.tools import card_text
from sayso.core.workspace.listing import Change
from sayso.core.workspace.repository import in_git_store

MAX_OUTPUT = 4000
_MAX_INLINE_LENGTH = 120


def status_label(status: StepStatus, *, ended: bool = False) -> tuple[str, TrailTone]:
    names: dict[StepStatus, tuple[str, TrailTone]] = {
        "not_started": (tr("not done"), "warn") if ended else (tr("not started"), "plain"),
        "in_progress": (tr("left unfinished"), "warn") if ended else (tr("in progress"), "plain"),
        "completed": (tr("done, but not verified"), "plain"),
        "verified": (tr("verified"), "good"),
        "failed": (tr("failed by its check"), "bad"),
        "blocked": (tr("blocked"), "bad"),
    }
    return names[status]


def plan(steps: Sequence[Step | StepSpec]) -> Items:
    return Items(tuple(" — ".join([step.title, *_check_line(step)]) for step in steps))


def progress(steps: Sequence[Step], *, ended: bool) -> Iterator[TrailPart]:
    for step in steps:
        status, tone = status_label(step.status, ended=ended)
        yield TextLine(f"{step.title} — {status}", tone)
        if step.check:
            yield Items(_check_line(step))
        if step.evidence:
            yield Code(step.evidence)


def _check_line(step: Step | StepSpec) -> tuple[str, ...]:
    return (tr("Check: {check}").format(check=step.check.text),) if step.check else ()


def revision(old: Sequence[Step], new: Sequence[Step]) -> TextLine:
    templates = {
        "added": tr("Added the step “{title}”."),
        "removed": tr("Removed the step “{title}”."),
        "renamed": tr("Renamed “{old_title}” to “{title}”."),
        "rechecked": tr("Changed the check of “{title}”."),
        "reordered": tr("Reordered the steps."),
    }
    edits = (templates[each.kind].format(**each._asdict()) for each in differences(old, new))
    return TextLine(sentences(*edits))


def arguments(tool: str, given: dict[str, Any]) -> Iterator[TrailPart]:
    """Short arguments go in a list. Code and long text each get a block."""
    if tool == "planning" and isinstance(steps := given.get("steps"), list):
        with suppress(ValidationError):
            yield plan([*map(StepSpec.model_validate, steps)])
            return
    code, language = card_text.code(tool, given) or ("", "")
    texts = {name: value if isinstance(value, str) else to_json(value) for name, value in given.items()}
    blocks = [n for n, text in texts.items() if n == code or "\n" in text or len(text) > _MAX_INLINE_LENGTH]
    if short := tuple(f"{name}: {text}" for name, text in texts.items() if name not in blocks):
        yield Items(short)
    for name in blocks:
        if name != code:
            yield TextLine(f"{name}:")
        yield Code(texts[name], language if name == code else "")


def changes(heading: str, listing: Sequence[Change]) -> Iterator[TrailPart]:
    verbs = {
        "add": tr("Add {path}"),
        "modify": tr("Change {path}"),
        "delete": tr("Delete {path}"),
        "move": tr("Move {source} to {path}"),
    }
    shown = [change for change in listing if not in_git_store(change.path)]

    def line(change: Change) -> str:
        if change.group:
            return f"{change.path}: {change.summary}"
        return verbs[change.kind].format(path=change.path, source=change.source)

    yield TextLine(heading if shown else sentences(heading, changes_in_words(listing)))
    if shown:
        yield Items(tuple(map(line, shown)))
    yield from (Code(change.diff, "diff") for change in shown if change.diff)


def warnings(listed: Sequence[e.CardWarning]) -> list[TextLine]:
    return [TextLine(tr("Warning: {text}").format(text=warning.text), "warn") for warning in listed]


def decision(card: e.ApprovalRequested, decided: c.Decision, when: str) -> Iterator[TrailPart]:
    """Shows the proposed changes unless they were approved whole, since those are shown when applied."""
    whole = isinstance(decided, c.Approve) and decided.only is None
    if card.changes and not whole:
        yield from changes(tr("It proposed:"), card.changes)
    yield from warnings(card.warnings)
    match decided:
        case c.Approve():
            fully, partly = tr("The user approved it at {time}."), tr("The user approved a part at {time}:")
            yield TextLine((fully if whole else partly).format(time=when), "good")
            yield from _approval_details(card, decided)
        case c.Edit():
            yield TextLine(tr("The user edited it at {time}, into:").format(time=when), "warn")
            yield from arguments(card.tool, decided.arguments)
        case c.Reject():
            yield TextLine(tr("The user rejected it at {time}.").format(time=when), "bad")
            yield from [Quote(decided.reason)] if decided.reason else ()
        case c.KeepCells():
            text = tr("The user kept only the changes to the cells of {path} at {time}.")
            yield TextLine(text.format(path=decided.path, time=when), "warn")
        case c.Rehearse():
            yield TextLine(tr("The user had it rehearsed at {time}.").format(time=when))


def _approval_details(card: e.ApprovalRequested, approval: c.Approve) -> Iterator[TrailPart]:
    def taken(path: str, choice: bool | list[int]) -> str:
        hunks = "" if isinstance(choice, bool) else tr(", ").join(str(index + 1) for index in choice)
        return tr("{path}, only hunk {numbers}").format(path=path, numbers=hunks) if hunks else path

    if approval.only is not None:
        yield Items(tuple(taken(*each) for each in approval.only.items() if each[1]) or (tr("Nothing"),))
    if approval.always:
        scopes = {"task": tr("in this task"), "folder": tr("in this folder"), "everywhere": tr("everywhere")}
        sentence = tr("From then on, allowed {where} without asking: {rules}")
        yield TextLine(sentence.format(where=scopes[approval.always], rules=tr(", ").join(card.rules)))


def result(finished: e.CallFinished, *, asked: bool) -> Iterator[TrailPart]:
    consents = {
        "rule": tr("A rule or permit of the user's allowed it."),
        "mode": tr("“Review at the end” allowed it, on the draft."),
    }
    endings: dict[e.CallStatus, tuple[str, TrailTone]] = {
        "error": (tr("It failed."), "bad"),
        "cancelled": (tr("It was cancelled."), "warn"),
        "unknown": (tr("It was interrupted, and what it did is not known."), "bad"),
    }
    if finished.allowed_by in consents:
        yield TextLine(consents[finished.allowed_by])
    elif not asked and finished.status == "ok":
        yield TextLine(tr("It needed no approval."))
    if finished.status in endings:
        yield TextLine(*endings[finished.status])
    if finished.status != "rejected" and finished.output.strip():
        yield Code(shortened(finished.output, MAX_OUTPUT))
