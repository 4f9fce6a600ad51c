"""The window's names for the core's states."""

from collections.abc import Iterable
from typing import Literal

from sayso.core.facade.common import BoundaryName, tr
from sayso.core.facade.tasks import Difference, Step, capabilities_of
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.statuses import StatusLabel, ellipsize

Activity = Literal["working", "waiting", "ended"]

_MAX_EVIDENCE = 160


def question_headline(question: e.QuestionAsked) -> str:
    return {
        e.LIMIT: tr("The task has reached its limit on calls"),
        e.SPENDING: tr("The task has reached its spending limit"),
        e.LOOPING: tr("The agent is going round in a circle"),
    }.get(question.call_id, tr("The agent has a question"))


def boundary_status(boundary: BoundaryName, *, uses_web: bool = False) -> StatusLabel:
    if not capabilities_of(boundary).confines:
        return tr("No sandbox · your full rights"), "warn"
    return tr("Sandboxed · web allowed") if uses_web else tr("Sandboxed · no network"), "good"


def step_notes(step: Step, activity: Activity) -> list[StatusLabel]:
    """The lines under a step's title: its status and its check."""
    check, evidence = step.check.text if step.check else "", _short_evidence(step)
    goal: list[StatusLabel] = [(tr("Check: {check}").format(check=check), "plain")] if check else []
    match step.status:
        case "verified":
            found: list[StatusLabel] = [(evidence, "plain")] if step.check and step.check.table else []
            return [(tr("Checked: {check}").format(check=check), "good"), *found]
        case "failed":
            return [(tr("Check failed: {evidence}").format(evidence=evidence), "bad"), *goal]
        case "completed" if evidence:
            return [(tr("Done, but not verified. {why}").format(why=evidence), "warn"), *goal]
        case "completed":
            return [(tr("Done, not checked yet") if check else tr("Done"), "plain"), *goal]
        case "blocked":
            return [(tr("Blocked"), "bad"), *goal]
        case _ if activity == "ended":
            return [
                (tr("Left unfinished") if step.status == "in_progress" else tr("Not done"), "warn"),
                *goal,
            ]
        case "in_progress" if activity == "waiting":
            return [(tr("Waiting for you"), "warn"), *goal]
        case "in_progress":
            return [(tr("In progress"), "plain"), *goal]
    return goal or ([(tr("Added by you"), "plain")] if step.added_by == "user" else [])


def _short_evidence(step: Step) -> str:
    """The step's evidence on one line. For a command that is its last line, ignoring Sayso's [notes]."""
    lines = [line for line in step.evidence.splitlines() if line.strip()]
    if step.check and step.check.command:
        lines = ([line for line in lines if not line.startswith("[")] or lines)[-1:]
    words = " ".join(" ".join(lines).split())
    return ellipsize(words, _MAX_EVIDENCE)


def outcome_of_call(call: e.CallFinished, *, edited: bool, in_part: bool) -> StatusLabel:
    if call.status == "ok" and in_part:
        return tr("Applied in part"), "good"
    if call.status == "ok" and call.gist and call.tool not in ("bash", "python_execute") and not edited:
        return ellipsize(
            call.gist, 24
        ), "good" if call.allowed_by == "user" else "plain"  # such as "8 results"
    if call.status == "ok" and call.allowed_by == "user":
        return tr("Edited, approved") if edited else tr("Approved"), "good"
    if call.status == "ok" and call.allowed_by == "rule":
        return tr("Allowed by your rule"), "good"
    if call.status == "ok" and call.allowed_by:
        return tr("On the draft"), "plain"
    names: dict[e.CallStatus, StatusLabel] = {
        "ok": (call.gist, "plain"),
        "error": (call.gist or tr("Failed"), "bad"),
        "rejected": (tr("Rejected"), "bad"),
        "cancelled": (call.gist or tr("Cancelled"), "plain"),
        "unknown": (tr("Interrupted"), "bad"),
    }
    return names[call.status]


def plan_difference(difference: Difference) -> str:
    return {
        "added": tr("You added the step “{title}”"),
        "removed": tr("You removed the step “{title}”"),
        "renamed": tr("You renamed “{old_title}” to “{title}”"),
        "rechecked": tr("You changed the check of “{title}”"),
        "reordered": tr("You reordered the steps"),
    }[difference.kind].format(**difference._asdict())


def several(sentences: Iterable[str], most: int = 4) -> str:
    """One sentence on each line. If there are more than `most`, the last line counts the rest."""
    lines = list(sentences)
    if len(lines) > most:
        lines[most - 1 :] = [tr("…and {n:,} more.").format(n=len(lines) - most + 1)]
    return "\n".join(lines)
