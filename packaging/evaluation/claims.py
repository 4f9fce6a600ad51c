"""How many wrong figures tracing flags, and how many right ones, on TAT-QA's tables and passages.

TAT-QA is by Zhu et al. (2021), under CC BY 4.0, and is not kept in this project. Each question whose answer
is one figure from the page becomes a sentence that cites that page: the question's words, then the answer.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sayso.core.claims.evidence import Evidence
from sayso.core.claims.figures import figures_in
from sayso.core.claims.statements import statements_of
from sayso.core.claims.tracing import Tracer

_URL = "https://example.com/report"
_FIGURE = re.compile(r"[$€£(]* ?(\d[\d,]*(?:\.\d+)?)\)? ?(?:%|million|billion|thousand)?")
_SCALES = {"percent": "%", "thousand": " thousand", "million": " million", "billion": " billion"}


def evaluate(dataset: Path, *, trace: bool) -> None:
    chance, flagged, tried = random.Random(0), Counter[str](), Counter[str]()
    for page in json.loads(dataset.read_bytes()):
        text = _as_text(page)
        tracer = Tracer([Evidence(text, _URL)])
        for words, answer, number in _right_answers(page):
            if _is_flagged(tracer, words, answer) is None:
                tried["not claims, such as years and single digits"] += 1
                continue
            for kind, other in [("right", number), *_altered(number, text, chance)]:
                is_flagged = bool(_is_flagged(tracer, words, answer.replace(number, other)))
                tried[kind] += 1
                flagged[kind] += is_flagged
                if trace and is_flagged == (kind == "right"):
                    print(f"{kind}: {words} {answer.replace(number, other)} ({number})")
    for kind, total in tried.items():
        print(f"{kind}: {flagged[kind]} of {total} flagged ({flagged[kind] / total:.1%})")


def _as_text(page: dict[str, Any]) -> str:
    rows = (f"| {' | '.join(row)} |" for row in page["table"]["table"])
    return "\n".join([*(paragraph["text"] for paragraph in page["paragraphs"]), "", *rows])


def _right_answers(page: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for question in page["questions"]:
        if question["answer_type"] == "span" and (found := _FIGURE.fullmatch(question["answer"][0].strip())):
            scale = "" if found[0][-1] in "%nd" else _SCALES.get(question["scale"], "")
            yield question["question"].strip(" ?"), re.sub("[()]", "", found[0]) + scale, found[1]


def _altered(number: str, text: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    places = [at for at, character in enumerate(number) if character.isdigit()]
    at = chance.choice(places)
    digit = chance.choice([each for each in "123456789" if each != number[at]])
    yield "one digit changed", number[:at] + digit + number[at + 1 :]
    value, decimals = float(number.replace(",", "")), len(number.partition(".")[2])
    if value:
        yield "ten times too large", f"{value * 10:,.{decimals}f}"
    written = (
        _FIGURE.match(text, each.start) for each in figures_in(text) if not (each.is_year or each.days)
    )
    if others := sorted({found[1] for found in written if found and len(found[1]) > 1} - {number}):
        yield "another figure of the same page", chance.choice(others)


def _is_flagged(tracer: Tracer, words: str, answer: str) -> bool | None:
    statements = statements_of(f"{words}: {answer} [1]({_URL})")
    claims = [claim for each in statements for claim in tracer.claims(each, None)]
    return not claims[-1].is_traced if claims and claims[-1].text.strip("$€£ ") in answer else None
