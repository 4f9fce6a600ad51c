import re
import threading

import pytest

from sayso.core.task import events as e
from support import documents
from support.driving import bash, plan, python, save, view
from support.endpoint import Turn, call
from support.sites import WebSite

PAGE = "<title>Cells</title><article><p>The newest cell holds 175 Wh/kg. It is not fireproof.</p></article>"


@pytest.fixture
def site():
    with WebSite({"/a": PAGE}) as running:
        yield running


def statuses(finished):
    return {claim.text: claim.status for claim in finished.claims}


async def test_what_is_not_found_goes_back_once_and_then_is_counted(driver, site):
    wrong = f"The newest cell holds 275 Wh/kg [1]({site.url}/a)."
    finished = await driver.run(call("read_pages", urls=[f"{site.url}/a"]), save("r.md", wrong))
    [told] = [note for note in driver.seen(e.ModelTold) if note.reopens == "claims"]
    assert "175 Wh/kg" in told.text
    assert (finished.outcome, statuses(finished)) == ("success", {"275": "not_found"})


@pytest.mark.parametrize(("final", "warned"), [(275, ["Not found: 275, in r.md"]), (175, [])])
async def test_a_draft_s_review_warns_of_what_was_not_mended(driver, site, final, warned):
    first, second = (
        save("r.md", f"The newest cell holds {n} Wh/kg [1]({site.url}/a).") for n in (275, final)
    )
    await driver.run(call("read_pages", urls=[f"{site.url}/a"]), first, Turn("Done."), second, mode="draft")
    review = driver.seen(e.ApprovalRequested)[-1]
    assert (review.tool, [each.text for each in review.warnings]) == (e.REVIEW, warned)


async def test_a_mended_report_is_traced_again(driver, site):
    line = '<p>The newest cell holds {} Wh/kg<sup><a href="{}/a">[1]</a></sup>.'
    read = call("read_pages", urls=[f"{site.url}/a"])
    script = (
        save("r.html", line.format(275, site.url)),
        Turn("Done."),
        save("r.html", line.format(175, site.url)),
    )
    assert statuses(await driver.run(read, *script)) == {"175": "found"}


@pytest.mark.parametrize(
    "script",
    [
        [python("print('margin', 31.7)")],
        [save("m.txt", "margin 31.7"), view("m.txt")],
        [save("m.txt", "margin 31.7"), bash("cat m.txt")],
        [bash("echo margin 31.7 > m.txt"), python("print(open('m.txt').read())")],
        [save("job.py", "print('margin', 0.317)"), bash("python3 job.py")],
    ],
)
async def test_a_number_that_the_model_typed_is_no_evidence(driver, script):
    answer = Turn("The margin is 31.7%.")
    assert statuses(await driver.run(*script, answer, answer)) == {"31.7%": "not_found"}


async def test_a_report_that_code_wrote_has_computed_and_typed_figures(driver):
    finished = await driver.run(python("open('r.md', 'w').write(f'Sales were {400 * 12}, and costs 9,150.')"))
    assert statuses(finished) == {"4800": "computed", "9,150": "not_found"}


@pytest.mark.parametrize(("name", "make"), [("r.docx", documents.word), ("r.pdf", documents.pdf)])
async def test_word_files_and_pdfs_are_traced(driver, name, make):
    driver.write({"notes.txt": "Rent is 1,250 a month.", "made": make("Rent is 1,520 a month.")})
    finished = await driver.run(view("notes.txt"), bash(f"cat made > {name} # rent 1,520"))
    assert [(claim.path, claim.text, claim.status) for claim in finished.claims] == [
        (name, "1,520", "not_found")
    ]


async def test_a_copy_of_the_users_file_holds_no_claims(driver):
    driver.write({"old.md": "Rent is 1,250 a month."})
    assert (await driver.run(bash("cp old.md copy.md"))).claims == ()


async def test_documents_and_the_users_words_are_sources_and_old_lines_are_no_claims(driver):
    driver.write({"notes.txt": "Rent is 1,250 a month.", "r.md": "Old costs were 777.\n"})
    report = save("r.md", "Old costs were 777.\nRent is 1,250. The budget is 9,000.\n")
    finished = await driver.run(view("notes.txt"), report, text="My budget is 9000.")
    assert statuses(finished) == {"1,250": "found", "9,000": "found"}
    assert finished.claims[0].source == (driver.folder / "notes.txt").as_uri()


async def test_the_reviewer_judges_each_sentence_beside_its_passage(driver, site):
    verdict = Turn(hold=threading.Event())
    report = save("r.md", f"The cell is fireproof [1]({site.url}/a).")
    review = call("delegate", helper="reviewer", step_id="s1")
    await driver.start(plan("Review"), call("read_pages", urls=[f"{site.url}/a"]), report, review, verdict)
    while isinstance(card := await driver.next(e.ApprovalRequested, e.HelperStarted), e.ApprovalRequested):
        driver.approve(card)
    assert "It is not fireproof." in card.brief
    key = re.search(r"(c\w{5}) \(r.md\)", card.brief)[1]
    verdict.calls.append(
        ("terminate", {"status": "success", "summary": f"{key}: contradicted, it says not."})
    )
    verdict.hold.set()
    [opinion] = (await driver.finish()).opinions
    assert (opinion.sentence, opinion.verdict, opinion.reason) == (
        "The cell is fireproof.",
        "contradicted",
        "it says not.",
    )


async def test_an_index_in_a_script_does_not_make_a_round_result_typed(driver):
    finished = await driver.run(
        python("print(len('abcdef' * 5), 'orders', 'wxyz'[3])"), Turn("There are 30 orders.")
    )
    assert statuses(finished) == {"30": "computed"}
