import pytest

from sayso.core.claims.evidence import Evidence
from sayso.core.claims.passages import matching_passages
from sayso.core.claims.statements import statements_of
from sayso.core.claims.tracing import Tracer

A, B = "https://a.example/cells", "https://b.example/news"
FILLER = "The office has 275 chairs. Parking costs $12 a day. We run 14 canteens. Wi-Fi has 60 zones.\n"
TABLE = """Amounts in millions
| | 2025 | 2026 |
| --- | --- | --- |
| Revenue | 1,496.5 | 1,612.0 |
| Deferred revenue | 212.4 | 230.9 |
"""


def traced(text, *sources, is_summary=False):
    tracer = Tracer([Evidence(FILLER + source, url) for source, url in zip(sources, (A, B), strict=False)])
    return [
        claim for each in statements_of(text, is_summary=is_summary) for claim in tracer.claims(each, None)
    ]


def statuses(text, *sources):
    return [claim.status for claim in traced(text, *sources)]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Sales were 48,201.", "Sales came to 48200.75 in all."),
        ("Sales were about 48,000.", "Sales came to 48,201."),
        ("Sales were over 40,000.", "Sales came to 48,201."),
        ("Sales were $1.5 billion.", "Sales came to $1,496 million."),
        ("Sales were €1,234.50.", "Sales: 1.234,50 €"),
        ("The margin was 31.7%.", "The margin is 31.68 percent."),
        ("The margin was 31.7%.", "The margin is 0.317."),
        ("出货量达到1.2亿台。", "今年出货量为12,030万台。"),
        ("出货量达到１２０万台。", "今年出货量为1200000台。"),
        ("电芯价格为87美元。", "Cells cost $87."),
        ("The plant opened on 4 September 2026.", "The plant opened on 2026-09-04."),
        ("工厂于2026年9月4日投产。", "The plant opened on Sept. 4, 2026."),
        ("Revenue was $1.6 billion in 2026.", TABLE),
        ("It holds 175 Wh/kg.", "The cell is new. It holds 175 Wh/kg."),
        ('They call it "slower to ignite … not fireproof".', "It is Slower to ignite, but not fireproof."),
        ("他说“这种电池更难点燃”。", "专家认为，这种电池更难点燃，但并非不燃。"),
    ],
)
def test_a_claim_is_found_however_it_is_spelled(claim, source):
    assert statuses(f"{claim} [1]({A})", source) == ["found"]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The newest cell holds 275 Wh/kg.", "The newest cell holds 175 Wh/kg."),
        ("Sales were 48,210.", "Sales came to 48,201."),
        ("Sales were $1.5 million.", "Sales came to $1.5 billion."),
        ("出货量达到1.2万台。", "今年出货量为1.2亿台。"),
        ("Sales grew 87%.", "Sales grew by $87."),
        ("The lamp costs 89.", "The lamp costs ~~89~~ 59."),
        ("The plant opened on 5 September 2026.", "The plant opened on 2026-09-04."),
        ("Revenue was $1,496.5 million in 2026.", TABLE),
        ("Deferred revenue was $1,612.0 million in 2026.", TABLE),
        ('They call it "completely fireproof in every test".', "It is slower to ignite, but not fireproof."),
    ],
)
def test_a_wrong_claim_is_not_found(claim, source):
    assert statuses(f"{claim} [1]({A})", source) == ["not_found"]


@pytest.mark.parametrize(
    "text",
    [
        f"Cells cost $87 [1].\n\n[1] Cells, {A}",
        f"Cells cost $87.[^a]\n\n[^a]: {A}",
        f"Cells cost $87 [[2]](#two).\n\n2. [Cells]({A})",
        f"[Cells cost $87]({A}).",
        f"Cells cost $87. That is little ({A}).",
        f"| Thing | Cost | From |\n|---|---|---|\n| Cells | $87 | [A]({A}) |",
    ],
)
def test_each_way_to_cite_leads_to_that_source(text):
    assert statuses(text, "Cells cost $87.", "") == ["found"]
    [claim] = traced(text, "Cells cost $78.", "Cells cost $87.")
    assert (claim.status, claim.source, claim.passage, claim.match) == (
        "elsewhere",
        B,
        "Cells cost $78.",
        "$78",
    )


@pytest.mark.parametrize(
    "text",
    [
        "## 12. Results\n14) Next\n3.2.1 Scope",
        "See Figure 12, table 14, pages at https://a.example/2026/99 and `x = 450`.",
        "In 2026, version 3.11.7 of COVID-19 notes went to report_2026-03-04.md at 14:30.",
        "```\nwidth: 450px; 99\n```\n![Chart of 45](chart45.png)",
        "| Rank | Name |\n|---|---|\n| 12 | Ann |",
        "见第12章和图13。",
        'The so-called "grid storage" market.',
    ],
)
def test_what_is_no_claim(text):
    assert traced(text) == []


def test_each_sentence_of_a_paragraph_has_its_own_citation():
    text = f"Cells cost $87 [1]({A}). Packs cost $140 [2]({B})."
    assert statuses(text, "Cells cost $87. Packs cost $140.", "Packs cost $150.") == ["found", "elsewhere"]


def test_each_clause_is_matched_by_its_own_words():
    source = "第一产业增加值91414亿元，增长3.5%；第二产业增加值492087亿元，增长5.3%。年末全国人口140828万人。"
    assert statuses("全国人口14.08亿，出生率为3.5%，电话010-68783311。", source) == ["found", "not_found"]


def test_a_summary_may_count_its_own_files():
    assert [claim.text for claim in traced("I renamed 25 files, and sales were 480.", is_summary=True)] == [
        "480"
    ]


def test_a_query_gives_only_its_passages():
    text = FILLER * 50 + "The cell is new. It keeps nine tenths in deep cold.\n" + FILLER * 50
    assert matching_passages(text, "cold", 2000) == ["The cell is new.\nIt keeps nine tenths in deep cold."]
    assert matching_passages(text, "sodium", 2000) == []
