"""Committing a call's changes once the gate has allowed them: to the folder, or to the draft."""

import asyncio
from collections.abc import Iterable, Mapping

from sayso.core.approval.protection import protected_paths
from sayso.core.approval.rules import Rulebook
from sayso.core.approval.writer import Writer
from sayso.core.base.errors import CallError, SaysoError
from sayso.core.base.language import tr
from sayso.core.sandbox.boundary import Boundary
from sayso.core.store.journal import Journal
from sayso.core.task import events as e
from sayso.core.task import wording
from sayso.core.task.commands import Undo
from sayso.core.toolkit.tool import Action
from sayso.core.workspace.changes import ChangeSet, Delta, same
from sayso.core.workspace.conflicts import Conflict, ConflictError
from sayso.core.workspace.disk import flush
from sayso.core.workspace.listing import Change, ChosenParts, choose

_MAX_LOSSES_TOLD = 10


class Committer:
    def __init__(self, journal: Journal, writer: Writer, rulebook: Rulebook, boundary: Boundary) -> None:
        self._journal, self._writer, self._rulebook, self._boundary = journal, writer, rulebook, boundary
        self.lock = asyncio.Lock()
        """Held while a call runs or is committed, and while the draft is reviewed."""

    async def inspect_changes(
        self, change_set: ChangeSet
    ) -> tuple[tuple[Change, ...], tuple[e.CardWarning, ...]]:
        """Raises `CallError` if the change set may not be committed, whatever the user says."""
        await self._refuse_protected(change_set)
        return await self._writer.inspect_changes(change_set)

    async def chosen(self, card: e.ApprovalRequested, only: ChosenParts | None) -> ChangeSet:
        if card.effects is None:
            raise SaysoError(tr("There is nothing to choose from until the call has been rehearsed."))
        if only is None:
            return card.effects.change_set
        return await asyncio.to_thread(
            choose, card.effects.change_set, card.changes or (), only, self._writer.contents
        )

    async def with_only_cells(self, card: e.ApprovalRequested, path: str) -> ChangeSet:
        """The card's change set, with one workbook rebuilt from its old self and the changed cells."""
        if not (card.effects and any(each.remedy and each.path == path for each in card.warnings)):
            raise SaysoError(tr("This card does not offer to keep only the cells of that file."))
        whole, contents = card.effects.change_set, self._writer.contents

        def rebuilt(delta: Delta) -> Delta:
            from sayso.core.diff.cell_changes import with_only_cell_changes

            assert delta.before
            assert delta.after
            data = with_only_cell_changes(path, contents.read(delta.before), contents.read(delta.after))
            return Delta(path=path, before=delta.before, after=contents.put(data, delta.before.mode))

        new = await asyncio.to_thread(rebuilt, whole.by_path[path])
        others = [delta for delta in whole.deltas if delta.path != path]
        return whole.having(ChangeSet.of([*others, new]).deltas)

    async def commit(self, card: e.ApprovalRequested, only: ChosenParts | None) -> e.Effects | None:
        """Returns the effects as the model should hear of them. Raises `ConflictError`.

        None means that the user changed the mode meanwhile, and with it the meaning of committing.
        """
        assert card.effects
        mode = self._journal.state.mode
        kept = await self.chosen(card, only)
        if kept:
            async with self.lock:
                await self._refuse_protected(kept)
                if mode == "draft":
                    await asyncio.to_thread(flush, [self._writer.contents.path(d) for d in kept.digests()])
                if mode != self._journal.state.mode:
                    return None
                if mode == "draft":
                    kept = _on_top_of(self._journal.state.draft, kept)
                    self._journal.record(e.DraftChanged(call_id=card.call_id, change_set=kept))
                else:
                    entry = e.ApplyStarted(change_set=kept, call_id=card.call_id)
                    await self._writer.apply(entry, card.changes if only is None else None)
            await asyncio.to_thread(self._boundary.follow, kept)
        return _with_losses(await _with_file_notes(card.effects, kept), card.warnings, kept)

    async def perform(self, call_id: str, action: Action) -> e.Effects:
        """Changes that land by themselves are logged at once. Others wait for `commit`."""
        inspector, writes_directly = (
            self._writer.inspector,
            not self._journal.state.capabilities.stages_writes,
        )
        known = (
            await asyncio.to_thread(inspector.known_identities)
            if action.runs_code and writes_directly
            else {}
        )
        effects = await action.perform()
        if effects.change_set:
            change_set = await asyncio.to_thread(inspector.annotated, effects.change_set)
            effects = effects.model_copy(update={"change_set": change_set})
        return await self._adopt(call_id, effects, known) if effects.landed else effects

    async def release(self, change_sets: Iterable[ChangeSet]) -> None:
        await self._writer.release(change_sets)

    async def _adopt(self, call_id: str, effects: e.Effects, known: Mapping[str, str]) -> e.Effects:
        """Logs the changes of a command that wrote to the folder itself. Protected paths are put back."""
        applied = await self._writer.adopt(effects.change_set, call_id, known) if effects.change_set else None
        await self._journal.flush()
        self._boundary.release()
        if applied is None:
            return effects
        effects = _with_losses(
            await _with_file_notes(effects, effects.change_set), applied.warnings, effects.change_set
        )
        if not (paths := await self.protected(effects.change_set)):
            return effects
        reversal = await self._writer.undo(Undo(change_id=applied.change_id), paths)
        failures = [conflict.text for conflict in reversal.conflicts]
        text = f"The user protects these paths, so they were put back: {wording.names(paths)}."
        gist = "" if effects.status == "ok" else effects.gist  # "Exit 0" would not say what went wrong
        return _with_notes(effects, text, *failures).model_copy(update={"status": "error", "gist": gist})

    async def recover(self, call_id: str, effects: e.Effects) -> e.Effects:
        """For a call that a crash cut short. Nothing is put back, since the user may have worked on."""
        async with self._writer.lock():
            found = await asyncio.to_thread(self._writer.inspector.annotated, await self._boundary.recover())
        own = found.having(delta for delta in found.deltas if not delta.stale)
        if own:
            await self._writer.adopt(own, call_id, {})
        if later := found.having(d.model_copy(update={"stale": False}) for d in found.deltas if d.stale):
            await self._writer.adopt(later, call_id, {}, doubtful=True)
        await self._journal.flush()
        self._boundary.release()
        return await _with_file_notes(effects.model_copy(update={"change_set": own}), own)

    async def protected(self, change_set: ChangeSet) -> list[str]:
        if not change_set:
            return []
        book = self._rulebook
        return await asyncio.to_thread(
            lambda: protected_paths(change_set.by_path, book.read().protect, book.workspace)
        )

    async def _refuse_protected(self, change_set: ChangeSet) -> None:
        if paths := await self.protected(change_set):
            raise CallError(
                f"Nothing was written, because the user protects these paths: {wording.names(paths)}."
            )


def _on_top_of(draft: ChangeSet, change_set: ChangeSet) -> ChangeSet:
    """Leaves out what another agent has done in the draft meanwhile, such as making the same folder.
    Raises `ConflictError` if that agent did something else to one of the paths."""
    drafted = draft.by_path
    overtaken = [
        d for d in change_set.deltas if d.path in drafted and not same(drafted[d.path].after, d.before)
    ]
    if clashing := [d.path for d in overtaken if not same(drafted[d.path].after, d.after)]:
        raise ConflictError([Conflict(path=path, cause="changed") for path in clashing])
    done = {delta.path for delta in overtaken}
    return change_set.having(d for d in change_set.deltas if d.path not in done) if done else change_set


async def _with_file_notes(effects: e.Effects, kept: ChangeSet) -> e.Effects:
    """Adds which changes were kept. Listing thousands takes a while, so it is done in a worker thread."""

    def work() -> e.Effects:
        files = f"Files: {wording.changed(kept)}." if kept else ""
        return _with_notes(effects, files, wording.left_out(effects.change_set, kept))

    return await asyncio.to_thread(work) if effects.change_set else effects


def _with_losses(effects: e.Effects, warnings: Iterable[e.CardWarning], kept: ChangeSet) -> e.Effects:
    """The model cannot see what its change did to the inside of a file, unless it is told."""
    lost = [each.text for each in warnings if each.kind == "detail_loss" and each.path in kept.by_path]
    return _with_notes(effects, *(f"[{wording.inert(text)}]" for text in lost[:_MAX_LOSSES_TOLD]))


def _with_notes(effects: e.Effects, *more: str) -> e.Effects:
    return effects.model_copy(update={"output": "\n".join(filter(None, (effects.output, *more)))})
