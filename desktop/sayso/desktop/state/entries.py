"""What the conversation is made of, and each call and group in plain words."""

from dataclasses import dataclass, field
from typing import Any

from sayso.core.facade.changes import Entry
from sayso.core.facade.common import count, to_json, tr, visible, visible_line
from sayso.core.facade.running import card_text
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.statuses import StatusLabel
from sayso.desktop.theme import Tone

_MAX_WORDS = 500


@dataclass(eq=False)
class UserMessage:
    text: str
    attachments: tuple[str, ...] = ()
    rewind: c.Rewind | None = None


@dataclass(eq=False)
class ModelMessage:
    text: str = ""
    reasoning: str = ""
    helper: str = ""


@dataclass(eq=False)
class CallLine:
    tool: str
    arguments: dict[str, Any]
    helper: str = ""
    label: str = ""
    tone: Tone = "plain"
    running: bool = False
    edited: bool = False
    in_part: bool = False
    output: str = ""
    streamed: int = 0
    """How many characters have arrived live. `output` ends with the last of them."""
    in_background: bool = False
    in_draft: bool = False
    reads: str = ""
    rewind: c.Rewind | None = None
    undo: c.Undo | None = None


@dataclass
class HelperLine:
    name: str
    pages: set[str] = field(default_factory=set)
    calls: int = 0
    ending: str = ""

    @property
    def text(self) -> str:
        work = count(self.calls, tr("{n} action"), tr("{n} actions")) if self.calls else ""
        if self.pages:
            work = count(len(self.pages), tr("read {n} source"), tr("read {n} sources"))
        deeds = tr(", ").join(filter(None, (work, self.ending))) or tr("starting")
        return tr("{helper}: {headline}").format(helper=self.name, headline=deeds)


@dataclass(eq=False)
class StepGroup:
    """The calls of one step, or a run of calls outside any step, with what the model said between them."""

    step_id: str | None
    step_title: str
    items: list[CallLine | ModelMessage] = field(default_factory=list)
    helpers: dict[str, HelperLine] = field(default_factory=dict)
    is_current: bool = False

    @property
    def calls(self) -> list[CallLine]:
        return [item for item in self.items if isinstance(item, CallLine)]

    @property
    def title(self) -> str:
        if self.step_title:
            return self.step_title
        calls = self.calls
        if all(call.arguments.get("command") == "view" for call in calls):
            looked_at = {str(call.arguments.get("path")) for call in calls}
            return count(len(looked_at), tr("Looked at {n} file"), tr("Looked at {n} files"))
        if all(call.tool in ("web_search", "read_pages", "browser_use") for call in calls):
            return tr("Looked on the web")
        return tr("What was done")

    @property
    def status(self) -> StatusLabel:
        calls = self.calls
        actions = count(len(calls), tr("{n} action"), tr("{n} actions"))
        if unsuccessful := sum(call.tone == "bad" for call in calls):
            return tr("{actions}, {n} not done").format(actions=actions, n=unsuccessful), "warn"
        return actions, "plain"


@dataclass(eq=False)
class Picture:
    """A chart, or another picture that code has made, as it was then."""

    path: str
    entry: Entry


@dataclass(eq=False)
class Note:
    text: str
    tone: Tone = "plain"
    undo: c.Undo | None = None
    undo_label: str = field(default_factory=lambda: tr("Undo…"))


@dataclass(eq=False)
class Ending:
    finished: e.TaskFinished
    summary: str
    """Empty if the last answer already says it."""


@dataclass(eq=False)
class Branch:
    """A path that the user went back from."""

    fork: int
    """The `seq` of the last event that it shares with the path taken."""
    tip: int


TranscriptEntry = UserMessage | ModelMessage | CallLine | StepGroup | Picture | Note | Ending | Branch


def reads_in_words(finished: e.CallFinished) -> str:
    lines = []
    for text, is_guess in (
        (tr("Read: {paths}"), False),
        (tr("Probably read, since it names them: {paths}"), True),
    ):
        paths = [read.path for read in finished.reads if read.is_guess == is_guess and read.matches is None]
        if paths:
            lines.append(visible_line(text.format(paths=tr(", ").join(paths[:8]) + "…" * (len(paths) > 8))))
    return "\n".join(lines)


def in_plain_words(tool: str, arguments: dict[str, Any]) -> str:
    """The call's stated purpose, or else what it does and to what."""
    purpose = arguments.get("purpose") if card_text.code(tool, arguments) else None
    kind, subject = card_text.subject(tool, arguments)
    words = purpose if isinstance(purpose, str) and purpose.strip() else f"{kind} {subject[:_MAX_WORDS]}"
    return visible(" ".join(words[:_MAX_WORDS].split()))


def call_text(tool: str, arguments: dict[str, object]) -> tuple[str, str]:
    """The full text of a call, and the language to highlight it in."""
    if code := card_text.code(tool, arguments):
        name, language = code
        return str(arguments[name]), language
    lines = (
        f"{name}: {value if isinstance(value, str) and value.isprintable() else to_json(value)}"
        for name, value in arguments.items()
    )
    return "\n".join(lines), "text"
