"""Pure functions that decide when the user is asked, and what a helper may call: the whole policy."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from sayso.core.base.errors import CallError
from sayso.core.base.settings import Mode
from sayso.core.llm.model import MORE_TOOLS
from sayso.core.task.agents import ActiveHelper
from sayso.core.task.events import CardWarning, Consent, HelperStarted, Risk

_WARNINGS_THAT_ASK = {"data_loss", "detail_loss", "no_undo", "guarded", "mirror_path"}


def consent_without_asking(risk: Risk, mode: Mode, *, rule_allows: bool) -> Consent | None:
    if rule_allows:
        return "rule"
    return "mode" if mode == "draft" and risk in ("write", "sealed") else None


def asks_before(risk: Risk, mode: Mode, consent: Consent | None) -> bool:
    """Whether a call waits before it is performed at all."""
    return consent is None and (risk == "open" or (risk == "sealed" and mode == "ask"))


def asks_after(risk: Risk, mode: Mode, consent: Consent | None, warnings: Iterable[CardWarning]) -> bool:
    """Whether a call's effects, now known, wait before they are kept. `mode` may have changed meanwhile."""
    kinds = {warning.kind for warning in warnings}
    if risk == "none":
        return False
    if consent is None:
        return True
    if mode == "draft":  # the review shows the rest, but moving a secret in the draft would reveal it
        return consent == "mode" and "secret" in kinds
    return consent == "mode" or bool(kinds & _WARNINGS_THAT_ASK)


_NEVER = ("planning", "delegate")


def may_use(helper: HelperStarted, tool: str) -> bool:
    listed = any(fnmatchcase(tool.lower(), pattern.lower()) for pattern in helper.tools)
    return tool in ("terminate", MORE_TOOLS) or (listed and tool not in _NEVER)


def check_call(helper: ActiveHelper, tool: str) -> None:
    if not may_use(helper.started, tool):
        raise CallError(f"{tool} is not one of your tools.")
    if helper.calls_made >= helper.started.max_calls and tool != "terminate":
        raise CallError("Not run: your budget of calls is used up. Terminate now, with what you have.")
