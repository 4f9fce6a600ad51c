"""Summarises a finished task's log for the model that writes its playbook, and collects its figures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, assert_never

from sayso.core.base.values import to_json
from sayso.core.llm import tokens
from sayso.core.playbooks.figures import Figures
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.plan import Step, for_model
from sayso.core.tools import card_text
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.listing import read_text

_STANDING_INSTRUCTIONS = ("instructions", "nested instructions", "skills", "memories")
"""The topics whose words are the user's. A number in the date or the folder's path was not asked for."""
_BOOKKEEPING_TOOLS = ("planning", "terminate", "check", "ask_human")
_LINE_NUMBER = re.compile(r"^ *\d+\t", re.MULTILINE)
_MAX_REPORT_BYTES, _MAX_REPORTS = 30_000, 50
"""Larger files are not searched for figures, since nearly every number occurs somewhere in them."""
_MAX_CALL_LENGTH, _MIN_CALL_LENGTH = 16_000, 200


@dataclass(frozen=True)
class _SummaryEntry:
    heading: str
    body: str = ""
    output: str = ""
    by_user: bool = False

    def render(self, max_length: int) -> str:
        output = f"-> {wording.shortened(self.output, max(max_length // 8, 100))}" if self.output else ""
        body = wording.shortened(self.body, max(max_length, 2000) if self.by_user else max_length)
        return "\n".join(filter(None, (f"## {self.heading}", body, output)))


class TaskSummary:
    """The constructor blocks on the disk."""

    def __init__(self, events: Sequence[e.Stored], contents: Contents) -> None:
        self.figures = Figures()
        self._contents = contents
        self._entries: list[_SummaryEntry] = []
        self._steps: tuple[Step, ...] = ()
        self._arguments: dict[str, dict[str, Any]] = {}
        self._edited: set[str] = set()
        self._wrote: set[str | None] = set()
        for event in events:
            self._fold(event)

    def render(self, max_tokens: int) -> str:
        """Calls are shortened first, and then the oldest are left out. What the user said always stays."""
        entries, max_length = self._entries, _MAX_CALL_LENGTH
        while True:
            plan = f"## The plan at the end\n{for_model(self._steps)}"
            text = "\n\n".join([*(entry.render(max_length) for entry in entries), plan])
            calls = [entry for entry in entries if not entry.by_user]
            if tokens.of_text(text) <= max_tokens or not calls:
                return text
            if max_length > _MIN_CALL_LENGTH:
                max_length = max_length * 2 // 3
            else:
                dropped = set(map(id, calls[: len(calls) // 4 + 1]))
                entries = [entry for entry in entries if id(entry) not in dropped]

    def _fold(self, event: e.Stored) -> None:
        match event:
            case e.UserSaid():
                self._add_user_text("The user said", "\nAttached: ".join([event.text, *event.attachments]))
            case e.QuestionAsked() if event.call_id not in e.LIMIT_QUESTIONS:
                self._entries.append(_SummaryEntry("The agent asked", event.question))
            case e.RequestSettled(decision=c.Answer(text=text)) if event.call_id not in e.LIMIT_QUESTIONS:
                self._add_user_text("The user answered", text)
            case e.RequestSettled(decision=c.Reject(reason=reason)):
                call = wording.shortened(to_json(self._arguments.get(event.call_id, {})), 300)
                self._add_user_text(f"The user REJECTED this call: {call}", reason or "")
            case e.RequestSettled(decision=c.Edit(arguments=arguments)):
                self._edited.add(event.call_id)
                self._arguments[event.call_id] = arguments
            case e.ModelTold() if event.topic in _STANDING_INSTRUCTIONS:
                self.figures.add_request(event.text)
            case e.ModelTold():
                if event.text.startswith("The user"):
                    note = event.text.partition(" Follow it")[0]
                    self._entries.append(_SummaryEntry("Sayso noted", note, by_user=True))
            case e.ApprovalRequested() | e.CallStarted():
                self._arguments[event.call_id] = event.arguments
                if isinstance(event, e.CallStarted) and event.tool not in _BOOKKEEPING_TOOLS:
                    code = card_text.code(event.tool, event.arguments)
                    self.figures.add_code(event.arguments[code[0]] if code else "")
            case e.PlanUpdated():
                self._steps = event.steps
                self.figures.add_data("\n".join(s.check.contains or "" for s in event.steps if s.check))
            case e.ChangesApplied() | e.DraftChanged():
                self._wrote.add(event.call_id)
                files = (delta.after for delta in event.change_set.deltas if delta.after)
                small = [entry for entry in files if entry.size < _MAX_REPORT_BYTES]
                for entry in small[:_MAX_REPORTS]:
                    if file := read_text(entry, self._contents):
                        self.figures.add_data(file.text)
            case e.CallFinished() if event.tool not in _BOOKKEEPING_TOOLS:
                self._add_call(event)
            case e.ModelReplied(reply=reply):
                self.figures.add_data(reply.text)
            case e.TaskFinished(outcome="success" | "failure"):
                self.figures.add_data(event.summary)
                self._entries.append(_SummaryEntry(f"The task ended ({event.outcome})", event.summary))
            case (
                e.CallFinished() | e.QuestionAsked() | e.TaskFinished() | e.TaskStarted() | e.UserTold()
                | e.RequestWithdrawn() | e.UndoFinished() | e.HelperStarted() | e.HelperFinished()
                | e.Bookkeeping() | e.RefreshStarted() | e.Rewound()
            ):  # fmt: skip
                pass
            case _:
                assert_never(event)

    def _add_user_text(self, heading: str, text: str) -> None:
        self.figures.add_request(text)
        self._entries.append(_SummaryEntry(heading, text, by_user=True))

    def _add_call(self, call: e.CallFinished) -> None:
        arguments, edited = dict(self._arguments.pop(call.call_id, {})), call.call_id in self._edited
        if call.status != "ok" and call.call_id not in self._wrote:
            return
        output = call.output.partition("\n")[2] if edited else call.output  # its first line echoes the edit
        if call.tool == "str_replace_editor":
            output = _LINE_NUMBER.sub("", output)
        if call.tool == "use_skill":
            self.figures.add_request(output)
        elif call.tool != "install_packages":
            self.figures.add_data(output)
        code = card_text.code(call.tool, arguments)
        body = arguments.pop(code[0]) if code else arguments.pop("content", arguments.pop("file_text", ""))
        rest = wording.shortened(to_json(arguments), 1000) if arguments else ""
        remarks = ", as the user EDITED it" if edited else ""
        remarks += ", which failed" if call.status != "ok" else ""
        self._entries.append(_SummaryEntry(f"{call.tool} {rest}{remarks}", str(body), output))
