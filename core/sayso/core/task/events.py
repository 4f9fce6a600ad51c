"""Everything that happens in a task.

A `Stored` event is in the log before anybody is shown it, and all state is derived from those events.
A `Transient` event is shown in order with them, and is not kept.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, assert_never

from pydantic import Field

from sayso.core.base.settings import BoundaryName, Mode, RuleKind
from sayso.core.base.values import Value, new_id
from sayso.core.claims.claim import Claim, Opinion
from sayso.core.llm.model import Call, Reply, Usage
from sayso.core.task.commands import Decision
from sayso.core.task.plan import Author, Step, Tally
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet
from sayso.core.workspace.conflicts import Conflict
from sayso.core.workspace.listing import Change
from sayso.core.workspace.reads import FileRead
from sayso.core.workspace.undo import Identities

Outcome = Literal["success", "failure", "stopped", "error"]
CallStatus = Literal["ok", "error", "rejected", "cancelled", "unknown"]
Consent = Literal["user", "rule", "mode"]
"""Who allowed a call: the user on its card, a rule of theirs, or their choice to review at the end."""
Risk = Literal["none", "write", "sealed", "open"]
"""`write` only computes a change set, and so does `sealed`, by running code in the sandbox. `open` acts."""

Caveat = Literal["no_change", "last_call_failed"]
"""What the log shows of a success that its summary may not say."""

MAIN_AGENT = "main"

REVIEW = "review"
"""The `tool` and `call_id` of a draft's review."""
LIMIT, SPENDING, LOOPING = LIMIT_QUESTIONS = "limit", "spending", "looping"
"""The `call_id` of each question that the app itself raises."""


class CardWarning(Value):
    """One of a card's `warnings`."""

    kind: Literal[
        "data_loss", "detail_loss", "no_undo", "guarded", "hard_link", "conflict", "protected",
        "outside", "secret", "network", "background", "plan", "site", "tool", "repeat", "mirror_path",
        "claim",
    ]  # fmt: skip
    path: str = ""
    text: str
    key: str = ""
    """The facts in `text` that `kind` and `path` leave out, in no language. Consent is compared by these."""
    passing: bool = False
    """True for a temporary conflict: the file is only in use, so approving again may work."""
    remedy: Literal["keep_cells"] | None = None
    """The command that would avoid this loss."""

    @classmethod
    def about(cls, conflict: Conflict) -> "CardWarning":
        return cls(
            kind="protected" if conflict.cause == "protected" else "conflict",
            path=conflict.path,
            text=conflict.text,
            passing=conflict.cause == "in_use",
        )


class Permit(Value):
    """Something that a task may do from now on without asking, such as reading one site."""

    key: str
    text: str
    is_suggested: bool = False
    """As an offer on a card, it starts out ticked."""


class Presentation(Value):
    """A tool's own wording for a card, for a call whose arguments would not tell the user enough."""

    headline: str
    terms: str
    """Where it runs, what it can reach, and what cannot be undone."""
    picture: str | None = None
    """An image file in the task's own folder."""


class WebSource(Value):
    """An address that a call brought to the model's notice. A document's is a `file:` address."""

    url: str
    title: str = ""
    read: bool = False
    """It was opened, and not merely listed or linked to."""
    published: str = ""
    """The date that it gives for itself, as YYYY-MM-DD."""
    read_at: float | None = None
    copy_path: str | None = None
    """A file in the task's own folder that holds its text."""


class Effects(Value):
    """The result of performing a call. Unless it has `landed`, it has no effect until it is committed."""

    output: str
    """The result as the model reads it."""
    status: CallStatus = "ok"
    gist: str = ""
    """A few words for the user, such as "1,205 lines"."""
    seconds: float | None = None
    change_set: ChangeSet = NO_CHANGES
    rewritten: tuple[str, ...] = ()
    """Files that it wrote with the contents that they had already."""
    landed: bool = False
    """A command on the host has made these changes itself."""
    shell_state: str | None = None
    full_output: str | None = None
    """The file that holds all of an output that was cut."""
    images: tuple[str, ...] = ()
    """Files in the task's own folder, to be shown to the model after the output."""
    read_outside: tuple[str, ...] = ()
    """The paths beyond the workspace that the output comes from."""
    sources: tuple[WebSource, ...] = ()
    reads: tuple[FileRead, ...] = ()


class LogEntry(Value):
    """The base of every stored event. The journal fills in these fields as it records the event."""

    seq: int = 0
    """The event's place in its task, from 1 and without gaps."""
    agent: str | None = None
    """`MAIN_AGENT`, or the id of a helper. None if the event concerns the whole task."""


class Bookkeeping(LogEntry):
    """An event that matters through the task's state, so that other readers of the log may pass over it."""


class TaskStarted(LogEntry):
    """The loop starts: at first, and again for each follow-up or resumption."""

    type: Literal["task_started"] = "task_started"
    task_id: str
    mode: Mode
    boundary: BoundaryName
    model: str = ""
    context_tokens: int | None = None


class TaskFinished(LogEntry):
    type: Literal["task_finished"] = "task_finished"
    outcome: Outcome
    summary: str
    files: tuple[str, ...] = ()
    tally: Tally = Tally()
    caveats: tuple[Caveat, ...] = ()
    claims: tuple[Claim, ...] = ()
    opinions: tuple[Opinion, ...] = ()


class UserSaid(LogEntry):
    type: Literal["user_said"] = "user_said"
    text: str
    attachments: tuple[str, ...] = ()
    helper: str | None = None
    """The id of the one helper that it is for."""


class ModelReplied(LogEntry):
    type: Literal["model_replied"] = "model_replied"
    reply: Reply


class ModelTold(LogEntry):
    """Something that the app tells the model with its next request."""

    type: Literal["model_told"] = "model_told"
    text: str
    reopens: Literal["checks", "review", "doubt", "claims"] | None = None
    """Why the model must answer this, even though it had finished."""
    topic: str = ""
    """The latest note on each topic outlasts compaction, and every helper is given it."""
    lasting: bool = False
    """It passes on what the user did or said, so it outlasts compaction too."""


class ModelConsulted(Bookkeeping):
    """A request outside the conversation, such as for a summary."""

    type: Literal["model_consulted"] = "model_consulted"
    usage: Usage


class ModelChanged(Bookkeeping):
    type: Literal["model_changed"] = "model_changed"
    profile: str
    model: str
    context_tokens: int | None = None


class ContextCompacted(Bookkeeping):
    """The only event that changes what the model has already been sent."""

    type: Literal["context_compacted"] = "context_compacted"
    shortened: dict[str, str] = {}
    """By call id, the words that now stand for a result."""
    files: tuple[str, ...] = ()
    """Where those results went."""
    dropped: int = 0
    """How many of the oldest messages give way to `preface`."""
    preface: str = ""
    summary: str = ""
    """The part of the preface that the next summary builds on."""
    limit: int | None = None
    """The size in tokens that the server was found to refuse."""


class HelperStarted(LogEntry):
    """The `delegate` call stays open until all its helpers have finished. Several may work at once."""

    type: Literal["helper_started"] = "helper_started"
    call_id: str
    name: str
    instructions: str
    tools: tuple[str, ...]
    profile: str | None
    """None if the helper uses the task's own model."""
    model: str
    context_tokens: int | None
    max_calls: int
    step_id: str
    brief: str
    item: int | None = None
    """In a job over a list, the index of this helper's item."""
    label: str = ""
    """That item, or else the title of its step."""

    @property
    def helper_id(self) -> str:
        return self.call_id if self.item is None else f"{self.call_id}#{self.item}"


class HelperStopped(Bookkeeping):
    """The user has stopped one helper. `HelperFinished` follows once its running call has ended."""

    type: Literal["helper_stopped"] = "helper_stopped"


class HelperFinished(LogEntry):
    type: Literal["helper_finished"] = "helper_finished"
    call_id: str
    item: int | None = None
    is_done: bool = False
    report: str = ""
    """Kept only for an item of a list. Otherwise it is the call's result."""


class UserTold(LogEntry):
    type: Literal["user_told"] = "user_told"
    text: str


class EndProposed(Bookkeeping):
    """The model called `terminate`. Checks and the draft's review still come before the end."""

    type: Literal["end_proposed"] = "end_proposed"
    outcome: Outcome
    summary: str


class PlanUpdated(LogEntry):
    type: Literal["plan_updated"] = "plan_updated"
    version: int
    by: Author
    edited: bool = False
    """The model proposed it, and the user edited it on its card."""
    steps: tuple[Step, ...]


class ApprovalRequested(LogEntry):
    """A card. It holds all that approving it needs, so it survives a restart."""

    type: Literal["approval_requested"] = "approval_requested"
    request_id: str = Field(default_factory=new_id)
    call_id: str
    tool: str
    arguments: dict[str, Any] = {}
    changes: tuple[Change, ...] | None = None
    warnings: tuple[CardWarning, ...] = ()
    output: str | None = None
    risk: Risk = "write"
    boundary: BoundaryName
    step_id: str | None = None
    steps: tuple[Step, ...] | None = None
    """The plan that it proposes."""
    rules: tuple[str, ...] = ()
    """What "Always allow" would allow."""
    rule_kind: RuleKind = "allow_commands"
    helper: str | None = None
    """The helper whose call it is."""
    offers: tuple[Permit, ...] = ()
    """What the user can permit along with approving."""
    presentation: Presentation | None = None
    held_back: bool = False
    """The call was allowed to run, but its changes raised a warning, so they wait for the user."""
    effects: Effects | None = None
    can_be_tried: bool = False
    """It is not sealed, but it can be run on a copy before its changes are decided on."""
    earns_permits: bool = False
    """It only reads the web, and approving it lets the task read there again."""
    companions: tuple["ApprovalRequested", ...] = ()
    """The cards of later calls of the same reply, which can be approved along with this one."""
    together: tuple[Change, ...] = ()
    """What this call and its companions write, apart from their code."""


class QuestionAsked(LogEntry):
    type: Literal["question_asked"] = "question_asked"
    request_id: str = Field(default_factory=new_id)
    call_id: str
    question: str
    choices: tuple[str, ...] = ()
    """Answers that the model suggests."""


class RequestSettled(Bookkeeping):
    type: Literal["request_settled"] = "request_settled"
    request_id: str
    call_id: str
    decision: Annotated[Decision, Field(discriminator="type")]


class RequestWithdrawn(LogEntry):
    type: Literal["request_withdrawn"] = "request_withdrawn"
    request_id: str
    reason: str


class CallStarted(LogEntry):
    """On disk before an `open` call acts, so that a crash cannot lead to its running twice."""

    type: Literal["call_started"] = "call_started"
    call_id: str
    tool: str
    arguments: dict[str, Any]
    risk: Risk
    allowed_by: Consent | None
    """None for a harmless call, and for a rehearsal."""


class CallFinished(LogEntry):
    """Every call ends with exactly one of these."""

    type: Literal["call_finished"] = "call_finished"
    call_id: str
    tool: str
    status: CallStatus
    output: str
    gist: str = ""
    allowed_by: Consent | None = None
    rewritten: tuple[str, ...] = ()
    shell_state: str | None = None
    full_output: str | None = None
    images: tuple[str, ...] = ()
    read_outside: tuple[str, ...] = ()
    sources: tuple[WebSource, ...] = ()
    reads: tuple[FileRead, ...] = ()


class ApplyStarted(Bookkeeping):
    """The applier's journal entry. `ChangesApplied` or `ApplyAbandoned` follows, after a crash too."""

    type: Literal["apply_started"] = "apply_started"
    change_id: str = Field(default_factory=new_id)
    change_set: ChangeSet
    call_id: str | None = None
    undoes: str | None = None
    """For an undo: the id of the change that it takes back, or "" for the whole task."""
    draft_left: ChangeSet | None = None
    """For a review: what stays in the draft."""
    read_only: dict[str, int] = {}
    """The modes of the folders that must be opened up while it writes."""


class ApplyAbandoned(Bookkeeping):
    type: Literal["apply_abandoned"] = "apply_abandoned"
    change_id: str


class ChangesApplied(LogEntry):
    type: Literal["changes_applied"] = "changes_applied"
    change_id: str
    changes: tuple[Change, ...]
    change_set: ChangeSet
    call_id: str | None = None
    step_id: str | None = None
    undoes: str | None = None
    recovered: bool = False
    """Found by comparing with a snapshot, so the user's own saves may be among them."""
    doubtful: bool = False
    """Written after a crash, so probably by the user. It is undone only when it is asked for by its id."""
    identities: Identities = {}
    warnings: tuple[CardWarning, ...] = ()


class UndoFinished(LogEntry):
    """Answers an `Undo`, after its `ChangesApplied` if anything could be undone."""

    type: Literal["undo_finished"] = "undo_finished"
    left_alone: tuple[Conflict, ...]


class DraftChanged(LogEntry):
    """A call's changes were added to the draft."""

    type: Literal["draft_changed"] = "draft_changed"
    call_id: str
    change_set: ChangeSet


class DraftReplaced(Bookkeeping):
    type: Literal["draft_replaced"] = "draft_replaced"
    change_set: ChangeSet = NO_CHANGES


class Terms(Value):
    """What the user allowed on the card that created a schedule, beyond its playbook's own calls."""

    permits: tuple[Permit, ...] = ()
    model: str = ""
    """The model and its server, as the card named them. Empty if no model may be used."""
    spend_usd: float = Field(1, gt=0, allow_inf_nan=False)
    applies_itself: bool = False


class ScheduleFired(Bookkeeping):
    """Opens a run that nobody watches. Its terms hold until the user sends a message."""

    type: Literal["schedule_fired"] = "schedule_fired"
    terms: Terms
    own_results: dict[str, str] = {}
    """By path, the digests of the files that the schedule's earlier runs left."""
    carried: ChangeSet = NO_CHANGES
    """The unreviewed draft of the run before, which this one starts from."""


class Replay(Value):
    """An earlier call, to be made again under a new id."""

    call: Call
    original: str
    """The id that it had the first time."""
    shell_state: str = ""
    amends: tuple[str, ...] = ()
    """The paths that it moves, deletes or builds on, which the refresh does not make afresh first."""
    left_the_sandbox: bool = False


class RefreshStarted(LogEntry):
    """Until the task ends or the user speaks, these calls take the model's place."""

    type: Literal["refresh_started"] = "refresh_started"
    inputs: tuple[str, ...]
    """The files that have changed."""
    replays: tuple[Replay, ...]
    mode: Mode
    """The mode to return to afterwards."""


class Rewound(LogEntry):
    """The task is again as it was just after an earlier event. The log keeps the path that it leaves."""

    type: Literal["rewound"] = "rewound"
    to: int
    left: int
    """The last event of the path that is not taken."""
    reconsidered: str = ""
    """The id of a call that now gets a card, whatever had allowed it."""
    version: int = 0
    steps: tuple[Step, ...] = ()
    """The plan as it was then, with its `version`."""


class ModeChanged(Bookkeeping):
    type: Literal["mode_changed"] = "mode_changed"
    mode: Mode


class PauseChanged(Bookkeeping):
    type: Literal["pause_changed"] = "pause_changed"
    paused: bool


class GrantsChanged(Bookkeeping):
    type: Literal["grants_changed"] = "grants_changed"
    paths: tuple[str, ...]


class RulesChanged(Bookkeeping):
    """The commands that are allowed for this task alone."""

    type: Literal["rules_changed"] = "rules_changed"
    rules: tuple[str, ...]


class PermitsChanged(Bookkeeping):
    type: Literal["permits_changed"] = "permits_changed"
    permits: tuple[Permit, ...]


class BackgroundStarted(Bookkeeping):
    type: Literal["background_started"] = "background_started"
    job_id: str
    call_id: str
    command: str


class BackgroundEnded(Bookkeeping):
    type: Literal["background_ended"] = "background_ended"
    job_id: str
    gist: str


class ModelAsked(Value):
    """A request was sent. Whatever was streamed before it should be discarded."""

    type: Literal["model_asked"] = "model_asked"
    summarising: bool = False


class ModelStreamed(Value):
    type: Literal["model_streamed"] = "model_streamed"
    kind: Literal["text", "reasoning", "call"]
    text: str


class ModelReading(Value):
    """A model on this computer is still reading the request."""

    type: Literal["model_reading"] = "model_reading"
    percent: int


class ModelRetrying(Value):
    type: Literal["model_retrying"] = "model_retrying"
    reason: str
    attempt: int
    seconds: float


class OutputStreamed(Value):
    """When output comes faster than it can be shown, only its latest part is passed on."""

    type: Literal["output_streamed"] = "output_streamed"
    call_id: str
    text: str


class CommandRefused(Value):
    type: Literal["command_refused"] = "command_refused"
    reason: str
    request_id: str | None = None


Request = ApprovalRequested | QuestionAsked
Stored = (
    TaskStarted | TaskFinished | UserSaid | ModelReplied | ModelTold | UserTold | EndProposed | PlanUpdated
    | Request | RequestSettled | RequestWithdrawn | CallStarted | CallFinished
    | ApplyStarted | ApplyAbandoned | ChangesApplied | UndoFinished | DraftChanged | DraftReplaced
    | ModeChanged | PauseChanged | GrantsChanged | RulesChanged | PermitsChanged
    | BackgroundStarted | BackgroundEnded | HelperStarted | HelperStopped | HelperFinished
    | ModelConsulted | ModelChanged | ContextCompacted | ScheduleFired | RefreshStarted | Rewound
)  # fmt: skip
Transient = ModelAsked | ModelReading | ModelStreamed | ModelRetrying | OutputStreamed | CommandRefused
Event = Stored | Transient


def path_to(history: Sequence[Stored], seq: int) -> list[Stored]:
    """The events that led to the one with this `seq`, and that one, without the paths not taken."""
    path = []
    for event in reversed(history):
        if event.seq <= seq and isinstance(event, Rewound):
            seq = event.to
        elif event.seq <= seq:
            path.append(event)
    return path[::-1]


def belongs_to_agent(event: Stored) -> bool:
    """Whether this is part of one agent's work. Other events concern the task, and every agent hears them."""
    match event:
        case ModelTold():
            return not (event.lasting or event.topic)
        case ApprovalRequested() | QuestionAsked() | RequestSettled() | ApplyStarted() | ChangesApplied():
            return event.call_id not in (None, REVIEW)
        case (
            ModelReplied() | ModelConsulted() | ContextCompacted() | EndProposed() | CallStarted()
            | CallFinished() | DraftChanged() | BackgroundStarted() | HelperStarted() | HelperStopped()
            | HelperFinished()
        ):  # fmt: skip
            return True
        case (
            TaskStarted() | TaskFinished() | UserSaid() | UserTold() | PlanUpdated() | RequestWithdrawn()
            | ApplyAbandoned() | UndoFinished() | DraftReplaced() | ModeChanged() | PauseChanged()
            | GrantsChanged() | RulesChanged() | PermitsChanged() | BackgroundEnded() | ModelChanged()
            | ScheduleFired() | RefreshStarted() | Rewound()
        ):  # fmt: skip
            return False
        case _:
            assert_never(event)
