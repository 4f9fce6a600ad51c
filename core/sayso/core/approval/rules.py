"""The user's rules for a task. They come from Settings and the log, never from the workspace."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path

from sayso.core.base.settings import Rules, SettingsFile
from sayso.core.store.journal import Journal
from sayso.core.task.commands import Scope
from sayso.core.task.events import ApprovalRequested, Permit, PermitsChanged, RulesChanged, UserTold
from sayso.core.task.privacy import LocalOnlyPolicy


class Rulebook:
    def __init__(self, settings: SettingsFile, workspace: Path, journal: Journal) -> None:
        self._settings, self.workspace, self._journal = settings, workspace, journal
        self.local_only_policy = LocalOnlyPolicy(settings, workspace, journal.state)
        self._mistakes_told: set[str] = set()

    def tell_mistakes(self) -> None:
        """Name what had no effect in the settings when they were last read, once while the task is open."""
        if new := [text for text in self._settings.mistakes if text not in self._mistakes_told]:
            self._mistakes_told.update(new)
            self._journal.record(*(UserTold(text=text) for text in new))

    def read(self) -> Rules:
        """The rules as they are now, so that revoking one takes effect at once. Blocks on the disk."""
        state, rules = self._journal.state, self._settings.load().rules_for(self.workspace)
        if state.scheduled:  # Its card is its whole consent.
            rules = Rules(protect=rules.protect)
        return rules | Rules(allow_commands=state.rules, allow_tools=tuple(state.permits))

    def permit(self, permits: Iterable[Permit]) -> None:
        held = self._journal.state.permits
        if new := [permit for permit in permits if permit.key not in held]:
            self._journal.record(PermitsChanged(permits=(*held.values(), *new)))

    async def allow(self, card: ApprovalRequested, scope: Scope, edited: Sequence[str] | None) -> None:
        rules = card.rules if edited is None else tuple(map(str.strip, edited))
        if scope == "task" and card.rule_kind == "allow_tools":
            self.permit(Permit(key=rule, text=card.tool) for rule in rules)
        elif scope == "task":
            self._journal.record(RulesChanged(rules=tuple(dict.fromkeys(self._journal.state.rules + rules))))
        else:
            folder = str(self.workspace) if scope == "folder" else None
            await asyncio.to_thread(self._settings.change_rules, folder, card.rule_kind, add=rules)
