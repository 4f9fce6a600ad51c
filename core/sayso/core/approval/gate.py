"""The one gate. A call goes from card to card until it has a result.

describe -> card before? -> perform -> card after? -> commit
"""

import asyncio
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from functools import partial

from sayso.core.approval import policy
from sayso.core.approval.command_allowlist import check_rules
from sayso.core.approval.committer import Committer
from sayso.core.approval.proposals import Card, Proposal, Proposals, reissued, same_terms
from sayso.core.approval.requests import Requests
from sayso.core.approval.rules import Rulebook
from sayso.core.approval.sharing import CardSharing
from sayso.core.base.errors import CallError, SaysoError, explain, is_disk_full
from sayso.core.base.language import tr
from sayso.core.base.stopping import Stopped
from sayso.core.base.values import to_json
from sayso.core.llm.model import Call
from sayso.core.store.journal import Journal
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.commands import Answer, Approve, Decision, Edit, KeepCells, Rehearse, Reject
from sayso.core.toolkit.tool import AskAgain, Toolbox
from sayso.core.workspace.changes import ChangeSet
from sayso.core.workspace.conflicts import ConflictError
from sayso.core.workspace.listing import ChosenParts

_MAX_ECHOED = 8000


class _Withdrawn(Exception):
    """Nobody waits for the call any longer. The message says why."""


class Gate:
    def __init__(
        self,
        journal: Journal,
        requests: Requests,
        toolbox: Toolbox,
        rulebook: Rulebook,
        committer: Committer,
        stop: asyncio.Event,
    ) -> None:
        self._journal, self._state = journal, journal.state
        self._requests, self._rulebook, self._committer, self._stop = requests, rulebook, committer, stop
        self._proposals = Proposals(journal.state, toolbox, rulebook)
        self._sharing = CardSharing(journal.state, self._proposals, committer)
        self._recalled: dict[str, str] = {}
        self._permitted: set[str] = set()

    async def handle(self, call: Call) -> e.Effects:
        """Take a call to its result, and record that. A Stop, or a fault of the task, leaves it open."""
        unused: list[ChangeSet] = []
        try:
            waiting = self._state.request_for(call.id)
            step = waiting if isinstance(waiting, Card) else await self._first_step(call)
            while isinstance(step, Card):
                self._raise_if_recalled(call.id)
                decision = await self._ask(call, step)
                if step.effects and not (isinstance(decision, Approve) and decision.only is None):
                    unused.append(step.effects.change_set)
                if decision is None:
                    self._raise_if_recalled(call.id)
                step = await self._act_on_decision(call, step, decision)
        except _Withdrawn as recalled:
            step = self._cancelled(call, str(recalled))
        except CallError as error:
            step = e.Effects(status="error", output=str(error))
        except OSError as error:
            if is_disk_full(error):
                raise
            step = e.Effects(status="error", output=f"Nothing changed. {explain(error)}")
        self.finish(call, step)
        await self._committer.release(unused)
        return step

    def cancel(self, call: Call, why: str) -> None:
        self.finish(call, self._cancelled(call, why))

    def recall(self, call_id: str, why: str) -> None:
        """Nobody waits for this call any longer. What runs is not interrupted, but nothing more starts."""
        self._recalled[call_id] = why
        if card := self._state.request_for(call_id):
            self._requests.withdraw(card, tr("The agent no longer waits for it."))

    def finish(self, call: Call, effects: e.Effects) -> None:
        progress, output = self._state.progress_of(call.id), effects.output
        if progress.edited is not None:
            edited = wording.shortened(to_json(progress.edited), _MAX_ECHOED)
            output = f"The user edited this call. Its arguments became: {edited}\n{output}"
        self._journal.record(
            e.CallFinished(
                call_id=call.id,
                tool=call.tool,
                status=effects.status,
                output=output,
                gist=effects.gist,
                allowed_by=progress.allowed_by,
                rewritten=effects.rewritten,
                shell_state=effects.shell_state,
                full_output=effects.full_output,
                images=effects.images,
                read_outside=effects.read_outside,
                sources=effects.sources,
                reads=effects.reads,
            )
        )

    async def _first_step(self, call: Call) -> Card | e.Effects:
        step = await self._propose(call)
        if isinstance(step, Card) and self._sharing.is_approved(step):
            return await self._act_on_decision(call, step, Approve(request_id=step.request_id))
        return await self._sharing.with_companions(step) if isinstance(step, Card) else step

    async def _ask(self, call: Call, card: Card) -> Decision | None:
        """None if the card was withdrawn, or its step has been removed from the plan."""
        if card.step_id and not self._state.plan.step(card.step_id):
            return None
        may_lapse = card.helper and card.effects is None
        watcher = asyncio.create_task(self._withdraw_once_permitted(call, card)) if may_lapse else None
        try:
            return await self._requests.ask(card, partial(self._validate, call, card))
        finally:
            if watcher:
                watcher.cancel()

    async def _withdraw_once_permitted(self, call: Call, card: Card) -> None:
        """Helpers that want the same site each have a card. Approving one of them settles the question."""
        while True:
            await self._journal.until(partial(self._permits_differ, self._state.permits))
            with suppress(CallError, OSError):
                if (await self._proposals.describe(call)).action.permitted and self._state.request_for(
                    call.id
                ):
                    self._permitted.add(card.request_id)
                    self._requests.withdraw(card, tr("You have allowed this on another card."))
                    return

    def _permits_differ(self, permits: Mapping[str, e.Permit]) -> bool:
        return self._state.permits != permits

    async def _propose(self, call: Call, conflicts: tuple[e.CardWarning, ...] = ()) -> Card | e.Effects:
        proposal = await self._proposals.describe(call)
        risk, mode = proposal.card.risk, self._state.mode
        consent = policy.consent_without_asking(risk, mode, rule_allows=proposal.rule_allows)
        if conflicts or proposal.is_repeat or self._state.progress_of(call.id).edited is not None:
            # The user expects to see this call again, even if it would otherwise need no card.
            consent = None
            risk = "open" if risk == "none" else risk
        if proposal.action.widens_access or policy.asks_before(risk, mode, consent):
            step: Card | e.Effects = await proposal.presented()
        else:
            if proposal.action.permitted:
                self._rulebook.permit(proposal.action.earns)
            step = await self._perform(call, proposal, consent)
        return reissued(step, conflicts) if isinstance(step, Card) else step

    async def _act_on_decision(self, call: Call, card: Card, decision: Decision | None) -> Card | e.Effects:
        if isinstance(decision, Approve):
            self._rulebook.permit(offer for offer in card.offers if offer.key in decision.permits)
            if decision.always:
                await self._rulebook.allow(card, decision.always, decision.rules)
        match decision:
            case Reject(reason=reason):
                acted = card.risk == "open" and card.effects is not None
                return e.Effects(status="rejected", output=wording.rejection(reason, acted=acted))
            case Edit():
                return await self._propose(call)
            case None if card.request_id in self._permitted:
                return await self._propose(call)
            case KeepCells(path=path):
                return await self._with_only_cells(card, path)
            case Approve() if card.effects:
                return await self._commit(call, card, decision.only)
            case Approve() | Rehearse():
                proposal = await self._proposals.describe(call)
                if not (same_terms(proposal.card, card) or proposal.action.permitted):
                    return await proposal.presented()  # it would no longer do what the user was shown
                if isinstance(decision, Rehearse):
                    return await self._perform(call, proposal, None)
                self._rulebook.permit(proposal.action.earns)
                return await self._perform(call, proposal, "user")
        return self._cancelled(call, "the user removed its step from the plan")

    async def _with_only_cells(self, card: Card, path: str) -> Card:
        assert card.effects
        change_set = await self._committer.with_only_cells(card, path)
        changes, warnings = await self._committer.inspect_changes(change_set)
        output = f"{card.effects.output}\n[{wording.only_cells_kept(path)}]"
        update = {
            "effects": card.effects.model_copy(update={"change_set": change_set, "output": output}),
            "changes": changes,
            "warnings": tuple(
                each for each in card.warnings if each.path not in card.effects.change_set.by_path
            ),
        }
        return reissued(card.model_copy(update=update), warnings)

    def _raise_if_recalled(self, call_id: str) -> None:
        if why := self._recalled.get(call_id):
            raise _Withdrawn(why)

    def _cancelled(self, call: Call, why: str) -> e.Effects:
        started = self._state.progress_of(call.id).started
        acted = started is not None and started.risk == "open"
        fate = "It may have run, but no change to files was kept" if acted else "Not run"
        return e.Effects(status="cancelled", output=f"{fate}: {why}.")

    async def _perform(self, call: Call, proposal: Proposal, consent: e.Consent | None) -> Card | e.Effects:
        card, risk = proposal.card, proposal.card.risk
        try:
            effects = await self._act(proposal, consent)
        except AskAgain:
            return await self._propose(call)
        if effects.status == "cancelled" and consent is None:
            raise Stopped  # a rehearsal's output is not for the model
        if effects.landed or effects.status == "cancelled":
            return effects
        if effects.change_set and not proposal.action.runs_code:
            risk = "write"
            consent = policy.consent_without_asking(risk, self._state.mode, rule_allows=False)
        changes, warnings = await self._committer.inspect_changes(effects.change_set)
        output = None if card.risk == "write" else effects.output
        card = reissued(card, warnings).model_copy(
            update={"effects": effects, "changes": changes, "output": output}
        )
        if policy.asks_after(risk, self._state.mode, consent, card.warnings):
            return card.model_copy(update={"held_back": consent is not None and risk != "write"})
        return await self._commit(call, card)

    async def _act(self, proposal: Proposal, consent: e.Consent | None) -> e.Effects:
        card = proposal.card
        is_concurrent = card.risk == "none" or proposal.action.is_concurrent
        async with nullcontext() if is_concurrent else self._committer.lock:
            if self._stop.is_set():
                raise Stopped
            self._raise_if_recalled(card.call_id)
            self._journal.record(
                e.CallStarted(
                    call_id=card.call_id,
                    tool=card.tool,
                    arguments=card.arguments,
                    risk=card.risk,
                    allowed_by=consent,
                )
            )
            if card.risk == "open":
                await self._journal.flush()
            return await self._committer.perform(card.call_id, proposal.action)

    async def _commit(self, call: Call, card: Card, only: ChosenParts | None = None) -> Card | e.Effects:
        try:
            return await self._committer.commit(card, only) or reissued(card, ())
        except ConflictError as error:
            causes = {conflict.cause for conflict in error.conflicts}
            conflicts = tuple(map(e.CardWarning.about, error.conflicts))
            if causes == {"in_use"}:
                return reissued(card, conflicts)
            if card.risk == "open":  # it has acted, and only the model can tell if that may be repeated
                raise CallError(f"{card.output}\nIt ran, but no file was written. {error}") from error
            if causes & {"changed", "git_changed"}:
                with suppress(CallError):  # the call may no longer fit the file
                    return await self._propose(call, tuple(map(_as_reproposed, conflicts)))
            raise CallError(f"Nothing was written. {error}") from error

    async def _validate(self, call: Call, card: Card, decision: Decision) -> None:
        match decision:
            case Answer():
                raise SaysoError(tr("This is not a question: approve, edit or reject it."))
            case Rehearse() if card.risk != "sealed" and not (card.can_be_tried and card.effects is None):
                raise SaysoError(tr("Only code that stays inside the sandbox can be rehearsed."))
            case KeepCells():
                await self._committer.with_only_cells(card, decision.path)
            case Approve() if decision.always and not card.rules:
                raise SaysoError(tr("Only plain, literal commands can be allowed for good."))
            case Approve() if set(decision.permits) - {offer.key for offer in card.offers}:
                raise SaysoError(tr("This card does not offer that permit."))
            case Approve(companions=True) if decision.only is not None or not card.companions:
                raise SaysoError(tr("Calls can be approved together only whole, on a card that shows them."))
            case Approve() if decision.rules is not None and card.rule_kind != "allow_commands":
                raise SaysoError(tr("Only a rule for commands can be edited."))
            case Approve():
                if decision.rules is not None:
                    check_rules(decision.rules)
                if decision.only is not None:
                    await self._committer.chosen(card, decision.only)
            case Edit():
                try:
                    await self._proposals.describe(call, decision.arguments)
                except OSError as error:
                    raise SaysoError(explain(error)) from error


def _as_reproposed(conflict: e.CardWarning) -> e.CardWarning:
    text = tr(
        "{path} changed meanwhile, so nothing was written. This is the call again, on the file as it is now."
    )
    if conflict.passing:
        return conflict
    return conflict.model_copy(update={"text": text.format(path=conflict.path)})
