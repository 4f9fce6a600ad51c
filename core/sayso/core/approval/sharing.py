"""Lets calls of one reply that belong together share a card.

The first call's card also shows the others, its companions. Each still passes the gate by itself, and
skips its own card only if the user approved it there and it would do exactly what was shown.
"""

from dataclasses import dataclass
from typing import Literal

from sayso.core.approval.committer import Committer
from sayso.core.approval.proposals import Card, Proposal, Proposals, same_terms
from sayso.core.base.errors import CallError
from sayso.core.task.state import TaskState
from sayso.core.toolkit.context import assuming
from sayso.core.workspace.changes import NO_CHANGES

_MAX_COMPANIONS = 11
_Family = Literal["files and code", "web"]


@dataclass(frozen=True)
class CardSharing:
    state: TaskState
    proposals: Proposals
    committer: Committer

    async def with_companions(self, card: Card) -> Card:
        """Companions follow the card's call directly, apart from calls that need no card."""
        calls = list(self.state.agent.open_calls.values())
        if len(calls) < 2 or calls[0].id != card.call_id or not (family := self._family_of_card(card)):
            return card
        companions: list[Card] = []
        together = card.effects.change_set if card.effects else NO_CHANGES
        for call in calls[1:]:
            try:
                with assuming(together):
                    proposal = await self.proposals.describe(call)
                    if self._needs_no_card(proposal):
                        continue
                    companion = await self._shown(proposal) if self._family(proposal) == family else None
            except (CallError, OSError):
                break
            if companion is None or len(companions) == _MAX_COMPANIONS:
                break
            companions.append(companion)
            together = together.then(companion.effects.change_set) if companion.effects else together
        if not companions:
            return card
        changes, warnings = await self.committer.inspect_changes(together)
        return (
            card if warnings else card.model_copy(update={"companions": (*companions,), "together": changes})
        )

    def is_approved(self, card: Card) -> bool:
        """Whether the user has approved just this, as the companion of an earlier call."""
        shown = self.state.agent.approved.get(card.call_id)
        if shown is None or shown.arguments != card.arguments:
            return False
        return same_terms(shown, card) and _outcome(shown) == _outcome(card)

    def _family_of_card(self, card: Card) -> _Family | None:
        """A card that warns of anything but going online gets the user's whole attention."""
        if card.risk == "write" or (card.risk == "sealed" and card.effects is None):
            return None if card.warnings else "files and code"
        return "web" if card.earns_permits and card.effects is None else None

    def _family(self, proposal: Proposal) -> _Family | None:
        action = proposal.action
        if proposal.is_repeat or action.widens_access:
            return None
        if action.risk == "write" and not action.is_ready:
            return None
        if action.risk == "sealed" and self.state.mode != "ask":
            return None  # Its card is about effects, which are known only once it has run.
        return self._family_of_card(proposal.card)

    def _needs_no_card(self, proposal: Proposal) -> bool:
        action = proposal.action
        return action.risk == "none" or (action.permitted and action.is_concurrent)

    async def _shown(self, proposal: Proposal) -> Card | None:
        if proposal.action.risk != "write":
            return await proposal.presented()
        effects = await proposal.action.perform()
        _, warnings = await self.committer.inspect_changes(effects.change_set)
        return None if warnings else proposal.card.model_copy(update={"effects": effects})


def _outcome(card: Card) -> object:
    """What a call does to the contents of files. Their times differ between two workings-out."""
    deltas = card.effects.change_set.deltas if card.effects else ()
    return [
        (
            delta.path,
            *(side and (side.kind, side.digest, side.target) for side in (delta.before, delta.after)),
        )
        for delta in deltas
    ]
