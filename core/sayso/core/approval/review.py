"""The draft's review: one card for everything that the task has changed so far."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from sayso.core.approval.committer import Committer
from sayso.core.approval.requests import Requests
from sayso.core.approval.writer import Writer
from sayso.core.base.errors import SaysoError
from sayso.core.base.language import sentences, tr
from sayso.core.store.journal import Journal
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.commands import Approve, Decision, KeepCells, Reject
from sayso.core.task.plan import Plan
from sayso.core.workspace.changes import ChangeSet
from sayso.core.workspace.conflicts import Conflict, ConflictError
from sayso.core.workspace.disk import flush
from sayso.core.workspace.listing import list_changes
from sayso.core.workspace.undo import explained
from sayso.core.workspace.units import leave_out

_MAX_DIFF = 6000
_MAX_EVIDENCE = 200


class DraftReview:
    def __init__(
        self,
        journal: Journal,
        requests: Requests,
        committer: Committer,
        writer: Writer,
        claim_warnings: Callable[[], Awaitable[list[e.CardWarning]]],
    ) -> None:
        self._journal, self._state = journal, journal.state
        self._requests, self._committer, self._writer = requests, committer, writer
        self._claim_warnings = claim_warnings
        self._showing: asyncio.Task[bool] | None = None

    async def show(self) -> bool:
        """Show the draft until it is applied or sent back. False if the user put it off or discarded it.

        The loop and the user can both ask for it; the second joins the review that is open.
        """
        if self._showing is None or self._showing.done():
            self._showing = asyncio.create_task(self._show())
        return await self._showing

    async def _show(self) -> bool:
        async with self._committer.lock:
            while self._state.draft:
                card = self._state.request_for(e.REVIEW)
                if not isinstance(card, e.ApprovalRequested):
                    card = await self._card(self._state.draft)
                if not self._state.draft:
                    return False  # it was discarded while the card was made
                if self._applies_itself(card):
                    await self._apply(self._state.draft)
                    if not self._state.draft:
                        self._journal.record(
                            e.UserTold(text=tr("Applied by itself, as its schedule allows."))
                        )
                        return True
                    card = await self._card(self._state.draft)
                match await self._requests.ask(card, partial(self._validate, card)):
                    case Approve(only=only):
                        await self._apply(await self._committer.chosen(card, only))
                    case KeepCells(path=path):
                        draft = await self._committer.with_only_cells(card, path)
                        await asyncio.to_thread(
                            flush, [self._writer.contents.path(d) for d in draft.digests()]
                        )
                        told = e.ModelTold(text=wording.only_cells_kept(path), lasting=True)
                        self._journal.record(e.DraftReplaced(change_set=draft), told)
                    case Reject(reason=str(comment)) if comment.strip():
                        text = (
                            "The user sent your changes back with the comment below. They are still in place."
                        )
                        self._journal.record(e.ModelTold(text=text), e.UserSaid(text=comment))
                        return True
                    case _:
                        return False
        return True

    def _applies_itself(self, card: e.ApprovalRequested) -> bool:
        """Only a success with no warning, which adds files or changes what its own schedule left."""
        run, ending = self._state.scheduled, self._state.main.ending
        if not (run and run.terms.applies_itself and ending and ending.outcome == "success"):
            return False
        was_shown = any(
            each.type == "approval_requested" and each.tool == e.REVIEW for each in self._state.history
        )
        return not (was_shown or card.warnings) and all(
            d.after and (d.before is None or run.own_results.get(d.path) == d.before.digest)
            for d in self._state.draft.deltas
        )

    async def _card(self, draft: ChangeSet) -> e.ApprovalRequested:
        changes, warnings = await self._writer.inspect_changes(draft)
        conflicts = explained(draft, await self._conflicts(draft))
        doubts = [*_failed_checks(self._state.plan), *await self._claim_warnings()]
        return e.ApprovalRequested(
            call_id=e.REVIEW,
            tool=e.REVIEW,
            changes=changes,
            output=self._state.agent.ending.summary if self._state.agent.ending else None,
            warnings=(*map(e.CardWarning.about, conflicts), *doubts, *warnings),
            boundary=self._state.boundary,
            effects=e.Effects(output="", change_set=draft),
        )

    async def _conflicts(self, change_set: ChangeSet) -> list[Conflict]:
        protected = [
            Conflict(path=path, cause="protected") for path in await self._committer.protected(change_set)
        ]
        return protected + await self._writer.conflicts(change_set)

    async def _validate(self, card: e.ApprovalRequested, decision: Decision) -> None:
        if isinstance(decision, KeepCells):
            await self._committer.with_only_cells(card, decision.path)
        elif not isinstance(decision, Approve | Reject):
            raise SaysoError(tr("A draft can be applied, sent back or discarded."))
        if isinstance(decision, Approve):
            await self._committer.chosen(card, decision.only)

    async def _apply(self, chosen: ChangeSet) -> None:
        """Files that are in use stay in the draft for a retry. Other conflicts go back to the model."""
        draft = self._state.draft
        conflicts = await self._conflicts(chosen)
        permanent = [conflict for conflict in conflicts if conflict.cause != "in_use"]
        possible = leave_out(chosen, [conflict.path for conflict in permanent])
        now = leave_out(possible, [conflict.path for conflict in conflicts])
        later = _minus(possible, now)
        if now:
            try:
                await self._writer.apply(e.ApplyStarted(change_set=now, draft_left=later))
            except ConflictError:
                return  # it arose just now; the next card names it
        else:
            self._journal.record(e.DraftReplaced(change_set=later))
        if permanent := list(explained(chosen, permanent)):
            self._journal.record(e.UserTold(text=sentences(*(conflict.text for conflict in permanent))))
        if possible.deltas != draft.deltas:
            notes = [wording.left_out(draft, chosen), await self._lost(permanent, _minus(chosen, possible))]
            self._journal.record(
                e.ModelTold(text="\n".join(filter(None, notes)), reopens="review", lasting=True)
            )
            self._journal.invalidate_checks()
            await self._writer.release([_minus(draft, possible)])

    async def _lost(self, conflicts: list[Conflict], lost: ChangeSet) -> str:
        if not lost:
            return ""
        changes = await asyncio.to_thread(list_changes, lost, self._writer.contents)
        diffs = wording.shortened("".join(change.diff or "" for change in changes), _MAX_DIFF)
        return (
            f"These changes were held back: {wording.changed(lost)}."
            f" {wording.names(conflict.text for conflict in conflicts)}"
            f" If they are still wanted, make them again on the files as they are now. They were:\n{diffs}"
        )


def _failed_checks(plan: Plan) -> list[e.CardWarning]:
    text = tr("The check of “{title}” fails. {why}")
    return [
        e.CardWarning(
            kind="plan",
            text=text.format(title=step.title, why=wording.shortened(step.evidence, _MAX_EVIDENCE)),
        )
        for step in plan.steps
        if step.status == "failed"
    ]


def _minus(whole: ChangeSet, part: ChangeSet) -> ChangeSet:
    return whole.having(delta for delta in whole.deltas if delta.path not in part.by_path)
