"""A card in plain words, for the window and the terminal alike."""

from typing import Any

from sayso.core.base.language import count, sentences, tr
from sayso.core.sandbox.boundary import capabilities_of
from sayso.core.sandbox.detect import gap_of
from sayso.core.task import events as e
from sayso.core.task.labels import changes_in_words
from sayso.core.tools.registry import summarize


def headline(card: e.ApprovalRequested) -> str:
    text = _headline(card)
    return tr("{helper}: {headline}").format(helper=card.helper, headline=text) if card.helper else text


def shared_headline(card: e.ApprovalRequested) -> str:
    """For a card together with its companions."""
    unrun = sum(each.effects is None for each in (card, *card.companions))
    if card.earns_permits:
        return tr("Wants to look up {n} things on the web").format(n=unrun)
    if not card.together:
        return count(unrun, tr("Wants to run {n} script"), tr("Wants to run {n} scripts"))
    writes = changes_in_words(card.together)
    runs = count(unrun, tr("runs {n} script"), tr("runs {n} scripts"))
    return tr(", ", "between clauses").join([writes, runs]) if unrun else writes


def shared_terms(card: e.ApprovalRequested) -> str:
    cards = [each for each in (card, *card.companions) if each.effects is None] or [card]
    in_turn = tr("They go in turn, and the rest ask again if one fails.")
    return sentences(*dict.fromkeys(map(terms, cards)), in_turn)


def _headline(card: e.ApprovalRequested) -> str:
    if card.steps is not None:
        return count(len(card.steps), tr("Proposes a plan of {n} step"), tr("Proposes a plan of {n} steps"))
    if card.changes is not None:
        return changes_in_words(card.changes)
    if card.presentation:
        return card.presentation.headline
    headline = summarize(card.tool, card.arguments).headline
    return headline or tr("Wants to use {tool}").format(tool=card.tool)


def terms(card: e.ApprovalRequested) -> str:
    """Where the call runs, what it can reach, and what cannot be undone."""
    if card.steps is not None:
        if not any(step.check and step.check.command for step in card.steps):
            return tr("Nothing runs yet. You can change the plan at any moment.")
        if not capabilities_of(card.boundary).can_rehearse:
            return tr("Nothing runs yet. Each check's command will ask first.")
        return tr("Approving also lets the checks' commands run, sealed, with their changes thrown away.")
    if card.held_back:
        return tr("It has run, but Sayso held its changes back for a second look. Your folder is untouched.")
    if card.effects and card.effects.seconds is not None:
        result = (
            tr("Rehearsed in the sandbox in {seconds} s.")
            if card.risk == "sealed"
            else tr("Ran in {seconds} s.")
        )
        seconds = f"{max(card.effects.seconds, 0.1):.1f}"
        return sentences(result.format(seconds=seconds), tr("Your folder is untouched until you apply."))
    if card.effects:
        return tr("Your folder is untouched until you apply.")
    if card.presentation:
        return card.presentation.terms
    if code(card.tool, card.arguments) is None:
        return tr("It changes nothing.")
    return sentences(_reach_of_code(card), gap_of(card.boundary))


def _reach_of_code(card: e.ApprovalRequested) -> str:
    capabilities = capabilities_of(card.boundary)
    if capabilities.stages_writes and not capabilities.confines:
        return tr(
            "Runs on a copy of this folder, with your full rights: it can reach all your files and the"
            " network. The copy guards against mistakes, not against malice."
        )
    if not capabilities.confines:
        return tr(
            "Runs on this computer with your full rights: it can reach all your files and the network."
            " Only changes inside the workspace can be undone."
        )
    if card.arguments.get("background"):
        return tr("Runs in the sandbox, and cannot change this folder.")
    network = next((warning for warning in card.warnings if warning.kind == "network"), None)
    if network and network.key and capabilities.has_own_network:
        return tr(
            "Runs in the sandbox, and reaches only the hosts named. It can change only this folder, and you"
            " can undo that."
        )
    if network:
        return tr(
            "Runs in the sandbox, with the network. It can change only this folder, and you can undo that."
        )
    return tr("Runs in the sandbox, with no network. It can change only this folder, and you can undo that.")


def code(tool: str, arguments: dict[str, Any]) -> tuple[str, str] | None:
    """For a call that runs code: the argument that holds it, and its language."""
    found = summarize(tool, arguments).code
    return found if found and isinstance(arguments.get(found[0]), str) else None


def repairable(card: e.ApprovalRequested) -> list[str]:
    """The workbooks for which the card offers to keep only the changes to cells."""
    return list(dict.fromkeys(warning.path for warning in card.warnings if warning.remedy))


def subject(tool: str, arguments: dict[str, Any]) -> tuple[str, str]:
    """A call in a line: what kind it is, and what it is about."""
    summary = summarize(tool, arguments)
    return summary.kind, summary.subject
