"""Results whose inputs have changed, and making them again with no model."""

import os

import pytest

from sayso.core.app.freshness import outdated_results
from sayso.core.claims.claim import rewriting_request
from sayso.core.claims.moves import moves_between
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support.driving import bash, editor, python, save, view
from support.endpoint import Turn

TOTAL = "sum(map(int, open('sales.csv')))"
WRITE_TOTAL = python(f"open('total.txt', 'w').write(str({TOTAL}))")


def stale(driver):
    found = outdated_results(driver.services.home, [driver.task.record])
    return sorted(path for each in found.values() for path in each.results)


async def refresh(driver):
    """Returns its cards."""
    asked, known = len(driver.model.requests), len(driver.seen(e.ApprovalRequested))
    await driver.reopen()
    driver.send(c.Refresh())
    await driver.finish(approve=True)
    assert len(driver.model.requests) == asked
    return driver.seen(e.ApprovalRequested)[known:]


@pytest.mark.parametrize(
    ("script", "is_guess"),
    [
        (
            [python("open('out', 'w').write(open('数 据/' + 'sales' + '.csv').read())")],
            False,
        ),
        ([bash("cat '数 据/sales.csv' > out")], True),
        ([bash("cd 数\\ 据"), bash("sort -o ../out sales.csv")], True),
        (
            [save("copy.py", "print(open('数 据/sales.csv').read(), end='')"), bash("python copy.py > out")],
            True,
        ),
        ([bash("""python -c "print(open('数 据/sales.csv').read(), end='')" | tee out""")], True),
    ],
)
async def test_a_result_follows_its_input(driver, script, is_guess):
    driver.write({"数 据/sales.csv": "10\n", "other.csv": "1\n"})
    await driver.run(*script)
    reads = {read.path: read.is_guess for each in driver.seen(e.CallFinished) for read in each.reads}
    assert reads["数 据/sales.csv"] is is_guess
    driver.write({"other.csv": "2\n"})
    os.utime(driver.folder / "数 据/sales.csv", (1, 1))
    assert stale(driver) == []
    for text in ("20\n", "30\n"):
        driver.write({"数 据/sales.csv": text})
        assert stale(driver) == ["out"]
        assert [card.tool for card in await refresh(driver)] == ["review"]
        assert (driver.read("out"), stale(driver), driver.task.state.mode) == (text, [], "ask")


async def test_only_the_affected_chain_is_repeated_with_its_later_edits(driver):
    driver.write({"sales.csv": "10\n20\n", "names.txt": "a\n"})
    await driver.run(
        WRITE_TOTAL,
        bash("cp names.txt names.bak"),
        bash("echo Total: $(cat total.txt) > report.txt; rm total.txt"),
        editor("str_replace", "report.txt", old_str="Total", new_str="Sum"),
    )
    driver.write({"sales.csv": "10\n20\n12\n"})
    assert stale(driver) == ["report.txt"]
    (review,) = await refresh(driver)
    assert [change.path for change in review.changes] == ["report.txt"]
    assert (driver.read("report.txt"), stale(driver)) == ("Sum: 42\n", [])


@pytest.mark.parametrize(
    "work",
    [
        bash("cat in/*.csv > all.txt"),
        python(
            "import glob; open('all.txt', 'w').writelines(open(n).read() for n in sorted(glob.glob('in/*')))"
        ),
    ],
)
async def test_a_new_file_in_a_folder_that_was_read_counts(driver, work):
    driver.write({"in/a.csv": "a\n"})
    await driver.run(work)
    driver.write({"in/~$a.csv": "lock", "in/notes.md": "n"})
    assert stale(driver) == []
    driver.sh("rm in/~* in/notes.md")
    driver.write({"in/b.csv": "b\n"})
    await refresh(driver)
    assert driver.read("all.txt") == "a\nb\n"


@pytest.mark.parametrize(
    ("work", "warning"),
    [
        (bash("wc -l < sales.csv >> log.txt"), "adds to log.txt"),
        (python(f"open('log.txt', 'a').write(str({TOTAL}))"), "adds to log.txt"),
        (bash("wc -l < sales.csv > log.txt", network=True), "outside the sandbox"),
    ],
)
async def test_a_call_that_could_do_harm_is_not_repeated_unasked(driver, work, warning):
    driver.write({"sales.csv": "10\n"})
    await driver.run(work)
    before = driver.read("log.txt")
    driver.write({"sales.csv": "10\n20\n"})
    driver.send(c.Refresh())
    card = await driver.card()
    assert warning in card.warnings[0].text
    driver.decide(c.Reject, card)
    assert "still out of date" in (await driver.finish()).summary
    assert (driver.read("log.txt"), stale(driver)) == (before, ["log.txt"])


async def test_a_result_that_was_edited_undone_or_not_refreshed_after_all(driver):
    driver.write({"sales.csv": "10\n"})
    await driver.run(WRITE_TOTAL)
    driver.write({"sales.csv": "11\n"})
    driver.send(c.Refresh())
    await driver.card()
    driver.send(c.DiscardDraft())
    await driver.finish()
    assert stale(driver) == ["total.txt"]
    await refresh(driver)
    await driver.undo(change_id=driver.task.state.applied[-1].change_id)
    assert stale(driver) == ["total.txt"]
    driver.write({"total.txt": "the user's own"})
    driver.send(c.Refresh())
    assert "No result" in (await driver.next(e.CommandRefused)).reason


async def test_a_script_that_no_longer_works_fails_the_refresh(driver):
    driver.write({"sales.csv": "10\n"})
    await driver.run(python(f"total = {TOTAL}; open('total.txt', 'w').write(str(total))"))
    driver.write({"sales.csv": "ten\n"})
    await refresh(driver)
    finished = driver.task.state.finished
    assert (finished.outcome, "ValueError" in finished.summary, driver.read("total.txt")) == (
        "failure",
        True,
        "10",
    )


@pytest.mark.parametrize("looking", [python(f"print('revenue', format({TOTAL}, ','))"), view("revenue.txt")])
async def test_figures_that_the_model_typed_are_marked_and_it_can_rewrite_them(driver, looking):
    driver.write({"sales.csv": "48000\n200\n", "revenue.txt": "revenue 48,200\n"})
    await driver.run(looking, save("report.md", "Revenue was 48,200 in the quarter.\n"))
    driver.write({"sales.csv": "48000\n3900\n", "revenue.txt": "revenue 51,900\n"})
    assert stale(driver) == ["report.md"]
    await refresh(driver)
    finished = driver.task.state.finished
    assert "revenue 48,200 → 51,900" in finished.summary
    assert [(each.text, each.now, each.is_traced) for each in finished.claims] == [
        ("48,200", "51,900", False)
    ]
    driver.model.script += [save("report.md", "Revenue was 51,900 in the quarter.\n"), Turn("Rewritten.")]
    driver.send(c.Say(text=rewriting_request(finished.claims)))
    assert [each.is_traced for each in (await driver.finish(approve=True)).claims] == [True]


RAISE_COSTS = editor("str_replace", "books.txt", old_str="9,100", new_str="9,700")
REPORT = save("report.md", "Revenue was 48,200 in the quarter.\n")


@pytest.mark.parametrize(
    ("script", "expected"), [([RAISE_COSTS, REPORT], []), ([REPORT, RAISE_COSTS], ["report.md"])]
)
async def test_the_task_s_own_edit_outdates_only_what_it_wrote_before(driver, script, expected):
    driver.write({"books.txt": "revenue 48,200\ncosts 9,100\n"})
    await driver.run(view("books.txt"), *script)
    assert stale(driver) == expected
    driver.write({"books.txt": "revenue 51,900\ncosts 9,700\n"})
    assert stale(driver) == ["report.md"]


async def test_a_backup_is_never_out_of_date(driver):
    driver.write({"books.txt": "costs 9,100\n"})
    await driver.run(bash("cp books.txt books.old"), RAISE_COSTS)
    assert stale(driver) == []
    driver.write({"books.txt": "costs 10,000\n"})
    assert stale(driver) == []


def test_moves_pair_rows_by_their_words():
    old = "| region | orders | total |\n| North | 12 | 1,200.50 |\n| 南区 | 3 | 830 |\n营收为 48,200 元。"
    new = "| region | orders | total |\n| 南区 | 3 | 900 |\n| North | 12 | 1,200.50 |\n营收为 51,900 元。"
    moves = [(move.label, move.was.split()[0], move.now.split()[0]) for move in moves_between(old, new)]
    assert moves == [("南区 total", "830", "900"), ("营收为", "48,200", "51,900")]
