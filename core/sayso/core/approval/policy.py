"""When the user is asked. Pure functions, and the whole of the policy."""

from collections.abc import Iterable

from sayso.core.events import Caution, Consent, Risk
from sayso.core.settings import Mode

_WORTH_A_SECOND_LOOK = {"data_loss", "detail_loss", "no_undo", "guarded"}


def consent_without_asking(risk: Risk, mode: Mode, *, rule_allows: bool) -> Consent | None:
    if rule_allows:
        return "rule"
    return "mode" if mode == "draft" and risk in ("write", "sealed") else None


def asks_before(risk: Risk, mode: Mode, consent: Consent | None) -> bool:
    """Whether a call waits before it is performed at all."""
    return consent is None and (risk == "open" or (risk == "sealed" and mode == "ask"))


def asks_after(risk: Risk, mode: Mode, consent: Consent | None, cautions: Iterable[Caution]) -> bool:
    """Whether a call's effects, now known, wait before they are kept. `mode` may have changed meanwhile."""
    kinds = {caution.kind for caution in cautions}
    if risk == "none":
        return False
    if consent is None:
        return True
    if mode == "draft":  # the review shows the rest, but moving a secret in the draft would reveal it
        return consent == "mode" and "secret" in kinds
    return consent == "mode" or bool(kinds & _WORTH_A_SECOND_LOOK)
