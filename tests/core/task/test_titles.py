import pytest

from sayso.core.task.titles import short_title
from support.endpoint import call


@pytest.mark.parametrize(
    ("request_", "title"),
    [
        ("Fix the test.\nIt fails.", "Fix the test."),
        (
            "Could you please reconcile November against the bank export, then tidy up?",
            "Reconcile November against the bank export",
        ),
        (
            "请帮我看看 https://www.example.com/hot?a=1 上的热榜，清洗数字，画图，再做成一个网页",
            "看看 example.com 上的热榜，清洗数字，画图",
        ),
        ("Compare " + "suppliers " * 20, "Compare suppliers suppliers suppliers suppliers…"),
        ("长" * 5000, "长" * 23 + "…"),
    ],
)
def test_a_title_is_short_and_ends_where_a_reader_would_pause(request_, title):
    assert short_title(request_) == title


@pytest.mark.parametrize(("own", "expected"), [(None, "March sales"), ("Mine", "Mine")])
async def test_a_plan_names_the_task_unless_the_user_has(driver, own, expected):
    await driver.start(call("planning", command="create", title="March sales", steps=["Add up"]))
    card, task_id = await driver.card(), driver.task.record.task_id
    if own:
        await driver.services.log.rename(task_id, own)
    driver.approve(card)
    await driver.finish()
    assert (await driver.services.log.task(task_id)).title == expected
