import pytest
from PySide6.QtWidgets import QApplication

from support.driving import view
from support.endpoint import call


async def test_the_cards_button_sends_an_answer_typed_in_the_message_box(user):
    await user.start(call("ask_human", inquire="Which month?"))
    card = await user.card()
    user.type("三月")
    assert card.answer.accessibleName() == "Answer"
    await user.click(card.answer)
    await user.finished()
    assert (user.model.heard(), user.page.composer.box.message()) == ("The user answered: 三月", "")


async def test_a_message_begun_before_the_question_is_not_taken_for_its_answer(user):
    await user.start(call("bash", command="true"), call("ask_human", inquire="Which month?"))
    card = await user.card()
    user.type("By the way")
    await user.click(card.approve)
    await user.card()
    await user.click("Continue")
    await user.finished()
    assert ("By the way" in user.model.heard(), user.page.composer.box.message()) == (False, "By the way")


@pytest.mark.parametrize(
    ("limits", "price", "headline"),
    [
        ("max_calls = 1", 0, "The task has reached its limit on calls"),
        ("spend_usd = 0.01", 1000, "The task has reached its spending limit"),
        ("", 0, "The agent is going round in a circle"),
    ],
)
async def test_saysos_own_questions_say_why_and_can_stop_the_task(user, limits, price, headline):
    user.settings(f"[limits]\n{limits}")
    user.profile = user.profile.model_copy(update={"input_price": price, "output_price": price})
    user.write({"a.txt": "a"})
    await user.start(*[view("a.txt")] * 12)
    card = await user.card()
    assert card.headline.text() == headline
    await user.click("Stop here", card)
    assert (await user.finished()).outcome == "stopped"
    assert QApplication.focusWidget() is user.page.composer.box
