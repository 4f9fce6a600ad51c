"""A task as a conversation at the terminal."""

import json
import sys
from collections.abc import Sequence
from typing import assert_never

from sayso.core.base.errors import SaysoError
from sayso.core.base.language import sentences, tr
from sayso.core.base.values import to_json
from sayso.core.base.visible import visible
from sayso.core.claims.claim import claim_in_words, claims_in_words
from sayso.core.sandbox.detect import describe_boundary
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task.labels import caveats_in_words, claim, given, tally_in_words
from sayso.core.task.plan import Step
from sayso.core.task.state import TaskState
from sayso.core.tools import card_text
from sayso.core.workspace.listing import Change

_MARKS = {
    "not_started": " ",
    "in_progress": ">",
    "completed": "x",
    "verified": "v",
    "failed": "!",
    "blocked": "-",
}


class Terminal:
    def __init__(self, history: Sequence[e.Stored] = ()) -> None:
        self._state = TaskState()
        self._shown: e.Request | None = None
        self._last_reply, self._mid_line = "", False
        for event in history:
            self._state.fold(event)

    def show(self, event: e.Event) -> None:
        self._state.fold(event)
        match event:
            case e.ModelStreamed(kind="text") | e.OutputStreamed() if event.text:
                print(visible(event.text.replace("\r", "")), end="", flush=True)
                self._mid_line = not event.text.endswith("\n")
            case e.ModelReplied():
                self._last_reply = event.reply.text
            case e.ApprovalRequested() | e.QuestionAsked():
                self._shown = event
                lines = _card(event) if isinstance(event, e.ApprovalRequested) else [event.question]
                self._print("", *lines)
                _discard_typeahead()
            case e.TaskStarted():
                reach = describe_boundary(event.boundary)
                self._print(tr("Task {id}. {reach}").format(id=event.task_id, reach=reach))
            case e.TaskFinished():
                summary = "" if event.summary == self._last_reply else event.summary
                facts = sentences(
                    caveats_in_words(event.caveats),
                    tally_in_words(event.tally),
                    claims_in_words(event.claims),
                )
                outcome = f"[{event.outcome}] {facts}".strip()
                self._print(summary, outcome, *(f"  {path}" for path in event.files))
                self._print(*(f"! {claim_in_words(claim)}" for claim in event.claims if not claim.is_traced))
            case e.PlanUpdated():
                self._print(*_steps(event.steps))
            case e.CallStarted():
                if event.tool not in ("planning", "terminate", "ask_human"):
                    self._print("> " + " ".join(card_text.subject(event.tool, event.arguments)))
            case e.CallFinished():
                if event.status != "ok":
                    self._print(f"[{event.tool}: {event.status}] {event.gist or event.output}")
            case e.ChangesApplied():
                doubt = tr("Written after the crash, probably by you. Only --change {id} undoes this:")
                title = (doubt if event.doubtful else tr("Change {id}:")).format(id=event.change_id)
                warnings = (f"! {warning.text}" for warning in event.warnings)
                self._print(title, *map(_change, event.changes), *warnings)
            case e.HelperStarted():
                text = tr("{helper} is at work, on {model}")
                self._print(text.format(helper=event.name, model=event.model))
            case e.RefreshStarted():
                self._print(
                    tr("Refreshing, since these changed: {paths}").format(paths=", ".join(event.inputs))
                )
            case e.Rewound():
                self._print(tr("Went back."), *_steps(event.steps))
            case e.UndoFinished():
                self._print(*(f"! {conflict.text}" for conflict in event.left_alone))
            case e.ModelReading():
                if sys.stdout.isatty():
                    text = tr("The model is reading the request: {percent}%")
                    print("\r" + text.format(percent=event.percent), end="\r", flush=True)
            case e.ModelRetrying():
                text = tr("{reason} Trying again in {seconds:g} s.")
                self._print(text.format(reason=event.reason, seconds=event.seconds))
            case e.UserTold(text=text) | e.CommandRefused(reason=text) | e.RequestWithdrawn(reason=text):
                self._print(text)
            case (
                e.ModelStreamed() | e.OutputStreamed() | e.ModelAsked() | e.UserSaid() | e.ModelTold()
                | e.DraftChanged() | e.HelperFinished() | e.Bookkeeping()
            ):  # fmt: skip
                pass
            case _:
                assert_never(event)

    def read(self, line: bytes) -> c.Command | None:
        text = line.decode(sys.stdin.encoding, errors="replace").strip()
        request = self._shown if self._shown and self._shown.request_id in self._state.requests else None
        if not text:
            return None
        if request is None:
            return c.Say(text=text)
        if isinstance(request, e.QuestionAsked):
            return c.Answer(request_id=request.request_id, text=text)
        word, _, rest = text.partition(" ")
        match word.lower(), rest:
            case "y" | "yes", "":
                return c.Approve(request_id=request.request_id)
            case "n" | "no", _:
                return c.Reject(request_id=request.request_id, reason=rest or None)
            case "r", "":
                return c.Rehearse(request_id=request.request_id)
            case "k", "" if paths := card_text.repairable(request):
                return c.KeepCells(request_id=request.request_id, path=paths[0])
            case "d", "" if request.tool == e.REVIEW:
                return c.DiscardDraft()
            case "e", _ if rest:
                return c.Edit(request_id=request.request_id, arguments=_edited(request, rest))
        raise SaysoError(_choices(request))

    def _print(self, *lines: str) -> None:
        if any(lines):
            print(visible("\n".join(["", *lines] if self._mid_line else lines)))
            self._mid_line = False


def _card(card: e.ApprovalRequested) -> list[str]:
    lines = [f"== {card_text.headline(card)} ==", card_text.terms(card)]
    if purpose := card.arguments.get("purpose"):
        lines.append(claim(card, purpose))
    if card.tool == e.REVIEW and card.output:
        lines.append(card.output)
    if card.steps is not None:
        lines += _steps(card.steps)
    elif code := card_text.code(card.tool, card.arguments):
        lines += (f"  | {line}" for line in card.arguments[code[0]].split("\n"))
        lines += (f"  {line}" for line in given(card))
    elif card.changes is None:
        lines.append(to_json(card.arguments))
    for change in card.changes or ():
        lines.append(_change(change))
        if change.diff:
            lines.append(change.diff.replace("\r\n", "\n").rstrip("\n"))
    lines += (f"! {warning.text}" for warning in card.warnings)
    keeping = tr("Type k to keep only the changes to the cells of {path}.")
    return [*lines, *(keeping.format(path=path) for path in card_text.repairable(card)[:1]), _choices(card)]


def _choices(card: e.ApprovalRequested) -> str:
    if card.tool == e.REVIEW:
        return tr("Type y to apply, n COMMENT to send it back, or d to discard it.")
    edit = tr("e CODE") if card_text.code(card.tool, card.arguments) else tr("e JSON")
    rehearse = tr("r to rehearse, ") if card.risk == "sealed" and card.effects is None else ""
    rehearse = tr("r to try it on a copy, ") if card.can_be_tried and card.effects is None else rehearse
    text = tr("Type y to approve, {rehearse}{edit} to edit, or n REASON to reject.")
    return text.format(rehearse=rehearse, edit=edit)


def _edited(card: e.ApprovalRequested, text: str) -> dict[str, object]:
    if code := card_text.code(card.tool, card.arguments):
        return card.arguments | {code[0]: text}
    try:
        return card.arguments | dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise SaysoError(tr("Give the arguments to change as one JSON object.")) from error


def _steps(steps: Sequence[Step]) -> list[str]:
    return [f"  [{_MARKS[s.status]}] {s.title}" + (f" ({s.check.text})" if s.check else "") for s in steps]


def _change(change: Change) -> str:
    return f"  {change.kind:6} {f'{change.source} -> ' if change.source else ''}{change.path}" + (
        f" ({change.summary})" if change.group else ""
    )


def _discard_typeahead() -> None:
    """A `y` typed before the card was shown must not answer it."""
    if sys.platform != "win32" and sys.stdin and sys.stdin.isatty():
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
