"""From a call, as the model wrote it or the user edited it, to the card that would ask for it."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from sayso.core.approval import command_allowlist
from sayso.core.approval.policy import check_call
from sayso.core.approval.rules import Rulebook
from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.base.limits import check_nesting
from sayso.core.base.values import new_id
from sayso.core.llm.model import Call
from sayso.core.sandbox.boundary import capabilities_of
from sayso.core.task import events as e
from sayso.core.task.run_state import is_playbook_call
from sayso.core.task.state import TaskState
from sayso.core.task.stuck_detector import call_fingerprint
from sayso.core.toolkit.tool import (
    STEP_ARGUMENT,
    Action,
    Tool,
    Toolbox,
    parse_arguments,
    with_near_misses_taken,
)
from sayso.core.workspace.folder import require_folder

Card = e.ApprovalRequested

_LOCAL_ONLY = "This folder is local-only, so nothing may go online. Work with what is here."


@dataclass(frozen=True)
class Proposal:
    card: Card
    """As it stands before the call is performed."""
    action: Action
    rule_allows: bool
    is_repeat: bool
    """It was corrected or made before, so neither a rule nor the mode may let it through."""

    async def presented(self) -> Card:
        present = self.action.present
        return self.card.model_copy(update={"presentation": await present()}) if present else self.card


class Proposals:
    def __init__(self, state: TaskState, toolbox: Toolbox, rulebook: Rulebook) -> None:
        self._state, self._toolbox, self._rulebook = state, toolbox, rulebook

    async def describe(self, call: Call, edited: dict[str, Any] | None = None) -> Proposal:
        """Has no effects. Raises `CallError` for a call that cannot go ahead."""
        if edited is None:
            edited = self._state.progress_of(call.id).edited
        arguments = parse_arguments(call.arguments) if edited is None else edited
        proposal = await asyncio.to_thread(self._describe, call, arguments)
        self._rulebook.tell_mistakes()
        return proposal

    def _describe(self, call: Call, arguments: dict[str, Any]) -> Proposal:
        require_folder(self._rulebook.workspace)
        state, rules = self._state, self._rulebook.read()
        by_model = call.id in state.agent.open_calls
        helper = state.helper if by_model else None
        if helper:
            check_call(helper, call.tool)
        tool = self._toolbox.find(call.tool, by_model=by_model)
        arguments = with_near_misses_taken(arguments, tool.schema())
        if tool.takes_step:  # The loop has acted on it.
            arguments = {name: value for name, value in arguments.items() if name != STEP_ARGUMENT}
        action = self._action(tool, arguments, call.id)
        if caution := self._caution(call, arguments) if by_model and action.risk != "none" else "":
            action = replace(action, warnings=(e.CardWarning(kind="repeat", text=caution), *action.warnings))
        command, tool_rule = action.command or "", action.tool_rule
        if command and command_allowlist.is_redefined(command, state.agent.shell_state):
            command = ""  # Its words no longer say what it does, so no rule may allow it.
        command_rules = command_allowlist.rules_for(command) if command else ()
        card = Card(
            call_id=call.id,
            tool=call.tool,
            arguments=arguments,
            warnings=action.warnings,
            risk=action.risk,
            boundary=state.boundary,
            step_id=state.active_step_id if by_model else None,
            helper=helper.started.name if helper else None,
            steps=action.steps,
            rules=(tool_rule,) if tool_rule else command_rules,
            rule_kind="allow_tools" if tool_rule else "allow_commands",
            offers=action.offers,
            can_be_tried=action.can_be_tried and action.risk == "open",
            earns_permits=bool(action.earns) and action.is_concurrent,
        )
        allowed = bool(command) and command_allowlist.allowed(command, rules.allow_commands)
        allowed = allowed or tool_rule in rules.allow_tools or action.permitted
        return Proposal(card, action, allowed or self._is_scheduled(call, action), bool(caution))

    def _is_scheduled(self, call: Call, action: Action) -> bool:
        """Whether a schedule's card allowed it: any plan, and the calls that its playbook spells out."""
        if not self._state.scheduled:
            return False
        if call.tool == "planning":
            return True
        if call.tool == "browser_use":  # Neither a redirect to another site, nor fetching a browser.
            return is_playbook_call(call.id) and action.is_concurrent and not action.earns
        capabilities = self._state.capabilities
        names_hosts = any(each.kind == "network" and each.key for each in action.warnings)
        is_held = capabilities.has_own_network if names_hosts else capabilities.confines
        return is_playbook_call(call.id) and (is_held or call.tool == "install_packages")

    def _caution(self, call: Call, arguments: dict[str, Any]) -> str:
        """Why the user must see this call, if it is made for a second time."""
        replay = self._state.replays.get(call.id)
        if replay and replay.amends:
            text = tr("Doing this again may do harm: it moves, deletes or adds to {paths}.")
            return text.format(paths=tr(", ").join(replay.amends[:5]))
        if replay and replay.left_the_sandbox:
            return tr("This acted outside the sandbox, and would now do so again.")
        if call.id == self._state.reconsidered:
            return tr("You went back to this call, to decide on it again.")
        if self._repeats_a_correction(call, arguments):
            return tr("This repeats a call that you edited or rejected earlier.")
        return ""

    def _repeats_a_correction(self, call: Call, arguments: dict[str, Any]) -> bool:
        """What the user has just typed into this very call is no repeat."""
        if not self._state.corrected or self._state.progress_of(call.id).edited is not None:
            return False
        return call_fingerprint(call.tool, arguments) in self._state.corrected

    def _action(self, tool: Tool[Any], arguments: dict[str, Any], call_id: str) -> Action:
        """In a local-only folder, this refuses a call that goes online, and warns of one that could."""
        local_only = self._rulebook.local_only_policy.applies
        if local_only and tool.online == "always":
            raise CallError(_LOCAL_ONLY)
        check_nesting(arguments)
        action = tool.describe(tool.validate(arguments), call_id)
        if not local_only:
            return action
        if any(warning.kind == "network" for warning in action.warnings):
            if tool.online != "names_only":
                raise CallError(_LOCAL_ONLY)
            text = tr(
                "This folder is local-only. Only these names are sent: see that they give nothing away."
            )
        elif action.runs_code and not self._state.capabilities.confines:
            text = tr("This folder is local-only, but without a sandbox nothing keeps this code offline.")
        else:
            return action
        warning = e.CardWarning(kind="network", text=text, key="local-only")
        return replace(action, warnings=(*action.warnings, warning))


def reissued(card: Card, warnings: tuple[e.CardWarning, ...]) -> Card:
    """A new request for the same call, with further warnings in place of any earlier conflict."""
    update = {"request_id": new_id(), "warnings": warnings + _without_conflicts(card)}
    return card.model_copy(update=update | {"companions": (), "together": ()})


def same_terms(one: Card, other: Card) -> bool:
    """Whether approving one of these cards, before its effects are known, also approves the other.

    No text for the user is compared, since the language may have changed while a card waited.
    """

    def terms(card: Card) -> object:
        # Approving a repeated call ends the correction, and with it that warning.
        warnings = [(w.kind, w.path, w.key) for w in _without_conflicts(card) if w.kind != "repeat"]
        tool_rules = card.rules if card.rule_kind == "allow_tools" else ()
        steps = [step.spec for step in card.steps or ()]
        return capabilities_of(card.boundary), card.risk, warnings, tool_rules, steps

    return terms(one) == terms(other)


def _without_conflicts(card: Card) -> tuple[e.CardWarning, ...]:
    return tuple(warning for warning in card.warnings if warning.kind != "conflict")
