"""What tracing finds, and how that is put to the user."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from sayso.core.base.language import count, tr
from sayso.core.base.values import Value

ClaimStatus = Literal["found", "computed", "elsewhere", "not_found"]
Verdict = Literal["supported", "contradicted", "unsupported"]


class Claim(Value):
    """One figure or quotation. That it was found does not make it true."""

    path: str | None
    """None for the summary."""
    text: str
    status: ClaimStatus
    source: str | None
    """Where it was found. If it was not, the source that it cites."""
    passage: str | None
    """The words that hold it. If the cited source does not, that source's nearest passage."""
    sentence: str = ""
    """The words of the result around it."""
    match: str = ""
    """How the passage spells it."""
    call_id: str | None = None
    """The call whose output holds it, if that is not a kept source."""
    is_outdated: bool = False
    """It was found before a refresh, and no longer is."""
    now: str = ""
    """If so, the figure that has taken its place, where that is known."""

    @property
    def is_traced(self) -> bool:
        return self.status in ("found", "computed")


class Opinion(Value):
    """What the reviewer, which is a model, made of a sentence beside its source's passage."""

    path: str | None
    sentence: str
    source: str | None
    passage: str
    verdict: Verdict
    reason: str


def status_in_words(status: ClaimStatus) -> str:
    return {
        "found": tr("Found in the source"),
        "computed": tr("Computed by code"),
        "elsewhere": tr("Only in another source"),
        "not_found": tr("Not found"),
    }[status]


def claim_in_words(claim: Claim) -> str:
    text = tr("{status}: {text}, in {place}")
    return text.format(status=finding_in_words(claim), text=claim.text, place=claim.path or tr("the summary"))


def finding_in_words(claim: Claim) -> str:
    if claim.now:
        return tr("Out of date, now {figure}").format(figure=claim.now)
    return tr("Out of date") if claim.is_outdated else status_in_words(claim.status)


def rewriting_request(claims: Sequence[Claim]) -> str:
    """What the user may send, to have the sentences with old figures mended. Empty if there are none."""
    lines = [
        f"> {each.path}: {each.sentence} ({each.text} → {each.now or '?'})"
        for each in claims
        if each.is_outdated
    ]
    text = tr("Rewrite only these sentences, so that they fit the refreshed figures. Change nothing else.")
    return "\n".join([text, *lines]) if lines else ""


def claims_in_words(claims: Sequence[Claim]) -> str:
    return tr("Figures and quotations: {counts}.").format(counts=claim_counts(claims)) if claims else ""


def claim_counts(claims: Sequence[Claim]) -> str:
    counts = Counter(claim.status for claim in claims)
    words: dict[ClaimStatus, str] = {
        "found": tr("{n} found in sources"),
        "computed": tr("{n} computed"),
        "elsewhere": tr("{n} only in another source"),
        "not_found": tr("{n} not found"),
    }
    return tr(", ").join(text.format(n=counts[status]) for status, text in words.items() if counts[status])


def untraced_in_words(claims: Sequence[Claim]) -> str:
    n = sum(not claim.is_traced for claim in claims)
    if n and n == sum(claim.is_outdated for claim in claims):
        return count(n, tr("{n} figure is out of date"), tr("{n} figures are out of date"))
    return count(n, tr("{n} claim lacks its source"), tr("{n} claims lack their source")) if n else ""


def opinion_in_words(opinion: Opinion) -> str:
    verdict = {
        "supported": tr("A model’s opinion: the passage supports this."),
        "contradicted": tr("A model’s opinion: the passage says otherwise."),
        "unsupported": tr("A model’s opinion: the passage does not say this."),
    }[opinion.verdict]
    return f"{verdict} {opinion.reason}".strip()
