import pytest

from sayso.core.base.home import Home
from sayso.core.base.settings import SettingsFile
from sayso.core.task import commands as c
from support import until
from support.driving import bash, plan, save
from support.endpoint import Endpoint, Turn, call
from support.window import words


@pytest.fixture
def second(user):
    with Endpoint() as endpoint:
        prices = "input_price = 900\noutput_price = 1000\ncontext_tokens = 11000"
        user.settings(f'[llm.small]\nmodel = "tiny"\nbase_url = "{endpoint.url}"\n{prices}')
        yield endpoint


async def test_a_helper_on_a_second_model_asks_for_approval(user, second):
    await user.launch()
    await user.click("Settings")
    settings = user.window.settings
    settings.tabs.setCurrentWidget(page := settings.helpers)
    await until(page.names.count)
    await user.click("New helper", settings)
    page.name.setText("抄写员")
    await user.click("Save", page)
    await user.reads("Say what it is good for", page)
    page.description.setText("writes lists")
    page.model.setCurrentIndex(page.model.findData("small"))
    await user.click("Save", page)
    await user.reads("Saved", page)
    settings.close()
    user.window.activateWindow()
    await until(user.window.isActiveWindow)

    second.script = [Turn("One moment.") + save("list.txt", "plum\n"), Turn("Written.")]
    steps = {"title": "Write the list", "check": {"file": "list.txt"}}, "Admire it"
    await user.start(plan(*steps), call("delegate", helper="抄写员", step_id="s1"))
    await user.click((await user.card()).approve)
    card = await user.card()
    assert card.headline.text() == "抄写员: Adds 1 file"
    await user.finds_in_the_steps("抄写员 · Write")
    assert "抄写员 is at work, on tiny" in words(user.window.footer)
    await user.click(card.approve)
    await user.reads("Steps: 1 verified, 1 unfinished")
    assert user.read("list.txt") == "plum\n"
    assert len(second.requests) == 2


async def test_the_model_is_changed_in_the_footer_which_shows_context_and_cost(user, second):
    await user.start(bash("true"))
    card, footer = await user.card(), user.window.footer
    await user.click("Change the model")
    next(action for action in footer.menu.actions() if action.text() == "tiny (small)").trigger()
    footer.menu.close()
    await user.reads("You changed the model to tiny")
    await user.click(card.approve)
    await user.finished()
    assert words(footer).split("\n") == ["Context 1%", "220 tokens", "About $0.10", "Call 1 of 100"]


async def test_a_folder_is_marked_local_only_where_it_is_chosen(user):
    await user.launch()
    user.window.start.choose_folder(user.folder)
    (await user.button("Local only")).click()
    await until(lambda: SettingsFile(Home.locate().settings).load().privacy.local_only)
    await user.start()
    await user.finished()
    assert "local only" in user.window.controls.boundary.text()
    assert "web_search" not in str(user.model.requests[0]["tools"])

    user.window.controls.local_only.trigger()
    await until(lambda: "local only" not in user.window.controls.boundary.text())


async def test_the_cost_is_called_partial_once_a_model_without_a_price_has_worked(user, second):
    user.profile = user.profile.model_copy(update={"model": "gpt-0-unlisted"})
    await user.start(bash("true"))
    card, footer = await user.card(), user.window.footer
    user.page.task.send(c.SetModel(profile="small"))
    await user.click(card.approve)
    await user.finished()
    assert footer.cost.text() == "About $0.10, plus tokens with no known price"


async def test_unsaved_typing_outlasts_a_look_at_another_helper_or_tab(user):
    await user.launch()
    await user.click("Settings")
    tabs, page = user.window.settings.tabs, user.window.settings.helpers
    tabs.setCurrentWidget(page)
    await until(page.names.count)
    page.instructions.setPlainText("Be brief.")
    await user.click("New helper", page)
    page.name.setText("抄写员")
    shown = page.names.item(0)
    tabs.setCurrentIndex(0)
    tabs.setCurrentWidget(page)
    await until(lambda: page.names.item(0) is not shown)
    assert page.name.text() == "抄写员"
    page.names.setCurrentRow(0)
    assert (page.instructions.toPlainText(), "Not saved yet" in words(page)) == ("Be brief.", True)
    await user.click("Discard changes", page)
    assert (page.instructions.toPlainText() == "Be brief.", "Not saved yet" in words(page)) == (False, False)
