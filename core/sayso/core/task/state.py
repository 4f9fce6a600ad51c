"""A task's state, derived from its events. A restart loses nothing because nothing else is kept."""

import re
import sys
from dataclasses import dataclass, field, replace
from typing import Any, Literal, assert_never

from sayso.core.base.settings import BoundaryName, Mode
from sayso.core.llm.model import Call, Reply, Usage
from sayso.core.sandbox.boundary import Capabilities, capabilities_of
from sayso.core.task import events as e
from sayso.core.task.agents import ActiveHelper, ActiveModel, AgentState, acting_as, current_agent
from sayso.core.task.commands import Answer, Approve, Decision, Edit, Reject
from sayso.core.task.plan import Plan
from sayso.core.task.run_state import PlaybookRunState, is_playbook_call
from sayso.core.task.stuck_detector import StuckDetector, call_fingerprint
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet

TaskStatus = Literal["new", "working", "waiting", "paused", "drafted"] | e.Outcome


_QUOTED_LINE = re.compile(r"^> .*", re.MULTILINE)
_READING_NO_FILES = (
    "planning", "terminate", "ask_human", "more_tools", "delegate", "use_skill", "remember", "check",
    "install_packages", "file_saver", "web_search", "read_pages", "browser_use",
)  # fmt: skip
_OUTLASTING_A_REWIND = (
    "history", "started", "tokens", "cost", "unpriced", "spent", "applying", "applied", "grants",
    "ever_granted", "read_outside", "revoked", "has_read_files", "background",
)  # fmt: skip
"""What has happened in the world, and not merely in the conversation."""


@dataclass
class CallProgress:
    """How far a call has come."""

    edited: dict[str, Any] | None = None
    started: e.CallStarted | None = None
    allowed_by: e.Consent | None = None
    landed: bool = False


@dataclass
class TaskState:
    mode: Mode = "ask"
    started: e.TaskStarted | None = None
    finished: e.TaskFinished | None = None
    paused: bool = False
    main: AgentState = field(default_factory=AgentState)
    helpers: dict[str, ActiveHelper] = field(default_factory=dict)
    """Those that work, or wait for their turn, by id."""
    reports: dict[str, list[e.HelperFinished]] = field(default_factory=dict)
    """For each open `delegate` call over a list, how the helpers that have finished did."""
    topics: dict[str, str] = field(default_factory=dict)
    """By topic, the latest note that the model was given."""
    plan: Plan = field(default_factory=Plan)
    requests: dict[str, e.Request] = field(default_factory=dict)

    progress: dict[str, CallProgress] = field(default_factory=dict)
    calls_made: int = 0
    """Counted for all agents together, since the user last said to go on."""
    said: list[str] = field(default_factory=list)
    """All the user's words: messages, answers, and reasons for rejecting. Not the lines that they quote."""
    request: str = ""
    """The user's latest message."""
    doubted: bool = False
    """Since that message, the model has been shown that the log does not bear out its success."""
    changes_kept: int = 0
    """Calls for the work in hand whose changes were kept."""
    is_mid_request: bool = False
    """A message now steers the work in hand, and does not begin new work."""
    corrected: set[bytes] = field(default_factory=set)
    """The fingerprints of calls that the user edited or rejected, and has not approved since."""
    declined_checks: set[str] = field(default_factory=set)
    """The checks' commands that the user rejected without a reason, since their last message."""
    playbook_run: PlaybookRunState = field(default_factory=PlaybookRunState)
    """How far its playbook has come, if it runs one."""
    tokens: int = 0
    cost: float | None = None
    """In dollars, of the requests whose price is known."""
    unpriced: bool = False
    """Some request that may cost money is not in `cost`."""
    spent: float = 0
    """Dollars since the user last said to go on."""

    applying: e.ApplyStarted | None = None
    applied: list[e.ChangesApplied] = field(default_factory=list)
    draft: ChangeSet = NO_CHANGES
    writes: list[tuple[e.CallStarted, ChangeSet]] = field(default_factory=list)
    """What each call of a file tool changed, in the folder or the draft."""
    written: set[str] = field(default_factory=set)
    """Paths that its calls wrote, whether or not that changed them, unless it was undone or left out."""

    full_outputs: list[str] = field(default_factory=list)
    offloaded: set[str] = field(default_factory=set)
    """The files that compaction has moved results to."""
    grants: tuple[str, ...] = ()
    ever_granted: tuple[str, ...] = ()
    read_outside: set[str] = field(default_factory=set)
    rules: tuple[str, ...] = ()
    permits: dict[str, e.Permit] = field(default_factory=dict)
    revoked: set[str] = field(default_factory=set)
    """The keys of permits that the user has taken back."""
    sources: dict[str, e.WebSource] = field(default_factory=dict)
    copies: dict[str, dict[str, None]] = field(default_factory=dict)
    """For each source, the files that hold what was read of it, in order."""
    fetched: set[str] = field(default_factory=set)
    """Paths that the browser wrote, so that their words are not the task's own."""
    has_read_files: bool = False
    """Some of what the user keeps may have reached the model."""
    claims_sent_back: bool = False
    """Since the user's latest message, the model has been told of claims that were not found."""
    background: dict[str, e.BackgroundStarted] = field(default_factory=dict)

    history: list[e.Stored] = field(default_factory=list, repr=False, compare=False)
    """Every event so far, from which a rewind derives the state anew."""
    reconsidered: str = ""
    """The id of the call that the user went back to."""
    refresh: e.RefreshStarted | None = None
    """The refresh that is under way."""
    scheduled: e.ScheduleFired | None = None
    """Set while the task runs on a schedule's consent."""
    replays: dict[str, e.Replay] = field(default_factory=dict)
    """Those of every refresh, by their calls' ids."""

    @property
    def path(self) -> list[e.Stored]:
        """The events that led here, without the paths not taken."""
        return e.path_to(self.history, sys.maxsize)

    @property
    def boundary(self) -> BoundaryName:
        return self.started.boundary if self.started else "host"

    @property
    def capabilities(self) -> Capabilities:
        return capabilities_of(self.boundary)

    @property
    def agent(self) -> AgentState:
        """The agent that the running code works for."""
        return self.helper or self.main

    @property
    def helper(self) -> ActiveHelper | None:
        """The helper that the running code works for, if any."""
        return self.helpers.get(current_agent())

    @property
    def agents(self) -> list[AgentState]:
        return [self.main, *self.helpers.values()]

    @property
    def active_step_id(self) -> str | None:
        """The step that the active agent works on."""
        if self.helper:
            return self.helper.started.step_id
        return self.plan.current.id if self.plan.current else None

    @property
    def status(self) -> TaskStatus:
        if self.requests:
            return "waiting"
        if self.finished:
            hides_a_failure = self.scheduled and self.finished.outcome in ("failure", "error")
            return "drafted" if self.draft and not hides_a_failure else self.finished.outcome
        return "new" if not self.started else "paused" if self.paused else "working"

    @property
    def halted(self) -> bool:
        """It ended short of a result, and can be resumed."""
        return self.finished is not None and self.finished.outcome in ("stopped", "error")

    @property
    def own_changes(self) -> list[ChangeSet]:
        return [applied.change_set for applied in self.applied if not applied.doubtful]

    @property
    def kept_changes(self) -> list[ChangeSet]:
        """Those that have landed, and then the draft."""
        return [*self.own_changes, self.draft]

    @property
    def caveats(self) -> tuple[e.Caveat, ...]:
        found: dict[e.Caveat, object] = {
            "no_change": not self.changes_kept,
            "last_call_failed": self.main.last_failure,
        }
        return tuple(caveat for caveat, holds in found.items() if holds)

    def request_for(self, call_id: str) -> e.Request | None:
        return next((request for request in self.requests.values() if request.call_id == call_id), None)

    def progress_of(self, call_id: str) -> CallProgress:
        return self.progress.setdefault(call_id, CallProgress())

    def shell_state_for(self, call_id: str) -> str:
        return self.replays[call_id].shell_state if call_id in self.replays else self.agent.shell_state

    def as_after(self, seq: int) -> "TaskState":
        earlier = TaskState(mode=self.mode)
        for event in e.path_to(self.history, seq):
            earlier.fold(event)
        return earlier

    def owner_of(self, call_id: str) -> str | None:
        """The agent that has this call open. None for the app's own calls, such as checks."""
        return next((agent.id for agent in self.agents if call_id in agent.open_calls), None)

    def helpers_of(self, call_id: str) -> list[ActiveHelper]:
        """Those that a `delegate` call still waits for."""
        return [helper for helper in self.helpers.values() if helper.started.call_id == call_id]

    def fold(self, event: e.Event) -> None:
        if isinstance(event, e.Transient):
            return
        if not (self.history and 0 < event.seq <= self.history[-1].seq):  # A request may be shown again.
            self.history.append(event)
        with acting_as(event.agent):
            self._fold(event)
        self.playbook_run.fold(event)

    def _fold(self, event: e.Stored) -> None:
        match event:
            case e.TaskStarted():
                self._start(event)
            case e.TaskFinished():
                self.finished, self.paused, self.refresh = event, False, None
                self.is_mid_request = self.halted
                for agent in self.agents:
                    agent.cut_replies = agent.flawed_replies = 0
            case e.UserSaid():
                self._take_message(event)
            case e.PlanUpdated():
                author = "user" if event.edited else event.by
                self.plan = self.plan.followed_by(event.version, event.steps, author)
                if event.by == "user":
                    for agent in self.agents:
                        agent.steer("the user changed the plan first")
            case e.ModelReplied():
                self._take_reply(event.reply)
            case e.ModelTold():
                self._take_note(event)
            case e.ModelConsulted():
                self._spend(event.usage)
            case e.ModelChanged():
                self.main.model = ActiveModel(event.profile, event.model, event.context_tokens)
                for helper in self.helpers.values():
                    if helper.started.profile is None:
                        helper.model = replace(self.main.model, stuck_detector=StuckDetector())
            case e.ContextCompacted():
                self.agent.model.context_tokens = event.limit or self.agent.model.context_tokens
                self.offloaded.update(event.files)
            case e.EndProposed():
                self.agent.ending, self.agent.superseded = event, "it came after terminate"
            case e.HelperStarted():
                self._start_helper(event)
            case e.HelperStopped():
                if self.helper:
                    self.helper.is_stopped = True
                    self.helper.steer("the user stopped this helper")
            case e.HelperFinished():
                self.helpers.pop(self.agent.id, None)
                if event.item is not None:
                    self.reports.setdefault(event.call_id, []).append(event)
            case e.ApprovalRequested() | e.QuestionAsked():
                self.requests[event.request_id] = event
                if self.agent.approved.pop(event.call_id, None):
                    self.progress_of(event.call_id).allowed_by = None
            case e.RequestWithdrawn():
                self.requests.pop(event.request_id, None)
            case e.RequestSettled():
                self._settle(event)
            case e.CallStarted():
                progress = self.progress_of(event.call_id)
                progress.started = event
                progress.allowed_by = "user" if event.call_id in self.agent.approved else event.allowed_by
            case e.CallFinished():
                self._finish_call(event)
            case e.ApplyStarted():
                self.applying = event
            case e.ApplyAbandoned():
                self.applying = None
            case e.ChangesApplied():
                self._finish_apply(event)
            case e.DraftChanged():
                self.written.update(event.change_set.by_path)
                self.draft = self.draft.then(event.change_set)
                self._land(event.call_id, event.change_set)
            case e.DraftReplaced():
                self.written.difference_update(self.draft.by_path)
                self.draft = event.change_set
            case e.ModeChanged():
                self.mode = event.mode
            case e.PauseChanged():
                self.paused = event.paused
            case e.GrantsChanged():
                self.grants = event.paths
                self.ever_granted = tuple(dict.fromkeys(self.ever_granted + event.paths))
            case e.RulesChanged():
                self.rules = event.rules
            case e.PermitsChanged():
                self.revoked |= self.permits.keys() - {permit.key for permit in event.permits}
                self.permits = {permit.key: permit for permit in event.permits}
            case e.BackgroundStarted():
                self.background[event.job_id] = event
            case e.BackgroundEnded():
                self.background.pop(event.job_id, None)
            case e.ScheduleFired():
                self.scheduled, self.draft = event, event.carried
                self.permits = {permit.key: permit for permit in event.terms.permits}
            case e.RefreshStarted():
                self.refresh, self.main.ending, self.main.last_failure = event, None, None
                self.replays |= {replay.call.id: replay for replay in event.replays}
                self.changes_kept = 0
            case e.Rewound():
                self._rewind(event)
            case e.UserTold() | e.UndoFinished():
                pass
            case _:
                assert_never(event)

    def _rewind(self, event: e.Rewound) -> None:
        """A consent lasts only if it was held then and is held now. The user's choice of model stays."""
        then = self.as_after(event.to)
        then.mode = "draft" if then.draft else self.mode
        then.permits = {key: permit for key, permit in then.permits.items() if key in self.permits}
        then.rules = tuple(rule for rule in then.rules if rule in self.rules)
        then.main.model = replace(self.main.model, stuck_detector=StuckDetector())
        then.requests, then.progress, then.paused, then.reconsidered = {}, {}, False, event.reconsidered
        then.scheduled = None
        for agent in then.agents:
            agent.approved.clear()
        vars(self).update(vars(then) | {name: getattr(self, name) for name in _OUTLASTING_A_REWIND})

    def _take_message(self, message: e.UserSaid) -> None:
        self.said.append(_QUOTED_LINE.sub("", message.text))
        for agent in [self.agent] if message.helper else self.agents:
            agent.steer("the user sent a message first")
            agent.sent_back, agent.flawed_replies, agent.last_failure = 0, 0, None
            agent.model.stuck_detector.clear()
        if message.helper:
            return
        if self.request:
            self.scheduled = None
        self.request, self.doubted, self.claims_sent_back = message.text, False, False
        if not self.is_mid_request:
            self.changes_kept, self.is_mid_request = 0, True
        self.declined_checks.clear()
        self.refresh = None

    def _start_helper(self, started: e.HelperStarted) -> None:
        model = ActiveModel(started.profile or self.main.model.profile, started.model, started.context_tokens)
        self.helpers[started.helper_id] = ActiveHelper(
            id=started.helper_id, started=started, model=model, shell_state=self.main.shell_state
        )
        self.progress.pop(started.call_id, None)

    def _start(self, event: e.TaskStarted) -> None:
        if capabilities_of(event.boundary).confines != self.capabilities.confines:
            for agent in self.agents:
                agent.shell_state = ""  # What was defined in a sandbox must never run outside it.
        if self.finished:
            self.calls_made = 0
        self.started, self.mode, self.finished, self.paused = event, event.mode, None, False
        self.main.model.model, self.main.model.context_tokens = event.model, event.context_tokens

    def _take_reply(self, reply: Reply) -> None:
        self.agent.open_calls, self.agent.superseded = {call.id: call for call in reply.calls}, ""
        self.agent.cut_replies = self.agent.cut_replies + 1 if reply.cut else 0
        self.agent.flawed_replies = self.agent.flawed_replies + 1 if reply.flaw else 0
        if not (reply.calls or reply.cut or reply.flaw):
            self.agent.ending = e.EndProposed(outcome="success", summary=reply.text)
        if reply.usage.input_tokens:
            self.agent.model.last_usage = reply.usage
        self._spend(reply.usage)

    def _take_note(self, note: e.ModelTold) -> None:
        if note.reopens:
            self.agent.ending = None
        if note.reopens == "checks":
            self.agent.sent_back += 1
        self.doubted |= note.reopens == "doubt"
        self.claims_sent_back |= note.reopens == "claims"
        if note.topic:
            self.topics[note.topic] = note.text

    def _settle(self, event: e.RequestSettled) -> None:
        request, decision = self.requests.pop(event.request_id, None), event.decision
        if isinstance(request, e.ApprovalRequested) and event.call_id in self.agent.open_calls:
            self._note_correction(request, decision)
        match decision:
            case Answer(text=text) | Reject(reason=str(text)):
                self.said.append(text)
        if event.call_id in e.LIMIT_QUESTIONS and isinstance(decision, Answer):
            self._reset_limit(event.call_id, decision)
        elif isinstance(decision, Reject) and not (decision.reason or "").strip():
            if isinstance(request, e.ApprovalRequested) and request.tool == "check":
                self.declined_checks.add(request.arguments.get("command", ""))
        elif isinstance(decision, Edit):
            self.progress[event.call_id] = CallProgress(edited=decision.arguments)
        elif isinstance(decision, Approve) and event.call_id != e.REVIEW:
            self.progress_of(event.call_id).allowed_by = "user"
            if decision.companions and isinstance(request, e.ApprovalRequested):
                self.agent.approved = {each.call_id: each for each in request.companions}

    def _note_correction(self, card: e.ApprovalRequested, decision: Decision) -> None:
        if isinstance(decision, Edit | Reject):
            self.corrected.add(call_fingerprint(card.tool, card.arguments))
        elif self.corrected and isinstance(decision, Approve):
            self.corrected.discard(call_fingerprint(card.tool, card.arguments))

    def _finish_call(self, event: e.CallFinished) -> None:
        self.progress.pop(event.call_id, None)
        self.reports.pop(event.call_id, None)
        call = self.agent.open_calls.pop(event.call_id, None)
        if call and event.status != "cancelled":
            self._count(call, event)
            if call.tool not in ("terminate", "planning"):
                self.agent.last_failure = event if event.status in ("error", "unknown") else None
        self.agent.approved.pop(event.call_id, None)
        if event.status != "ok":
            self.agent.approved.clear()  # They were approved as what follows a success.
        if event.status == "rejected":
            self.agent.superseded = "the user rejected a call before it"
        if event.shell_state is not None:
            self.agent.shell_state = event.shell_state
        if event.full_output:
            self.full_outputs.append(event.full_output)
        self.written.update(event.rewritten)
        self.read_outside.update(event.read_outside)
        self.has_read_files |= event.status in ("ok", "error") and event.tool not in _READING_NO_FILES
        for source in event.sources:
            if (
                source.copy_path
                or source.url not in self.sources
                or (source.read and source.url not in self.copies)
            ):
                self.sources[source.url] = source
            if source.copy_path:
                self.copies.setdefault(source.url, {})[source.copy_path] = None

    def _finish_apply(self, event: e.ChangesApplied) -> None:
        self.written.difference_update(self.draft.by_path, event.change_set.by_path)
        if event.undoes is None and not event.doubtful:
            self.written.update(event.change_set.by_path)
        if self.applying and self.applying.draft_left is not None:
            self.draft = self.applying.draft_left
        self.applying = None
        self.applied.append(event)
        self._land(event.call_id, event.change_set)

    def _reset_limit(self, limit_id: str, answer: Answer) -> None:
        if answer.text.strip():
            self.agent.superseded = "the user said something first"
        if limit_id == e.LIMIT:
            self.calls_made = 0
        elif limit_id == e.SPENDING:
            self.spent = 0
        else:
            self.agent.model.stuck_detector.clear()
            self.agent.superseded = "it was going round in a circle"

    def _count(self, call: Call, result: e.CallFinished) -> None:
        if result.status == "error" and any(map(is_playbook_call, self.agent.open_calls)):
            self.agent.superseded = "a call before it failed"  # or a playbook would carry on regardless
        if is_playbook_call(call.id):
            return
        self.calls_made += not (call.tool == "planning" and '"mark_step"' in call.arguments)
        self.agent.model.stuck_detector.note(call, result)
        if self.helper:
            self.helper.calls_made += 1

    def _spend(self, usage: Usage) -> None:
        self.unpriced |= usage.unpriced
        self.tokens += usage.input_tokens + usage.output_tokens
        if usage.cost is not None:
            self.cost, self.spent = (self.cost or 0) + usage.cost, self.spent + usage.cost

    def _land(self, call_id: str | None, change_set: ChangeSet) -> None:
        self.changes_kept += call_id is not None
        if progress := self.progress.get(call_id or ""):
            progress.landed = True
            self.agent.model.stuck_detector.note_changes(change_set)
            if progress.started and progress.started.tool == "browser_use":
                self.fetched.update(change_set.by_path)
            if progress.started and progress.started.risk == "write":
                self.writes.append((progress.started, change_set))
