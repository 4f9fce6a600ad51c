from PySide6.QtWidgets import QApplication

from sayso.desktop.views.widgets.inputs import MessageInput
from support import until
from support.driving import bash, plan, save
from support.window import framed


def round_trip(user, key="Tab"):
    """The names of the stops, until the focus is back."""
    first, names = QApplication.focusWidget(), []
    while not names or QApplication.focusWidget() is not first:
        user.press(key)
        names.append(QApplication.focusWidget().accessibleName() or QApplication.focusWidget().text())
        assert len(names) < 60
    return names


async def settings(user, name):
    await user.launch()
    user.press("Ctrl+,")
    dialog = await until(lambda: user.window.settings)
    await until(dialog.isActiveWindow)
    dialog.tabs.setCurrentWidget(page := getattr(dialog, name))
    return page


async def test_tab_reaches_every_column_of_a_task_in_the_order_of_reading(user):
    await user.start(plan("Write"), save("a.txt", "a"), bash("ls"))
    for _ in range(2):
        await user.click((await user.card()).approve)
    await user.card()
    names = round_trip(user)
    landmarks = ["Side panel", "Code", "Approve", "Reject…", "Change the model", "Tasks", "Settings"]
    landmarks += ["Plan", "Conversation", "Shell ls, Waiting for you", "Message"]
    assert [name for name in names if name in landmarks] == landmarks
    assert round_trip(user, "Shift+Tab")[:-1] == names[-2::-1]


async def test_tab_goes_down_the_general_settings_and_scrolls_to_what_it_reaches(user):
    page = await settings(user, "general")
    page.window().resize(780, 400)
    page.limits["max_calls"].setFocus()
    user.press("Tab")
    assert page.spending.hasFocus()
    user.press(*["Tab"] * 8)
    assert QApplication.focusWidget().text() == "Add a folder…"
    assert not QApplication.focusWidget().visibleRegion().isEmpty()


async def test_tab_leaves_the_box_for_a_servers_json(user):
    page = await settings(user, "tools")
    await user.click("Add servers…", page)
    await until(page.opened.snippet.hasFocus)
    user.press("Tab")
    assert (QApplication.focusWidget().text(), page.opened.snippet.text()) == ("Continue", "")


async def test_a_message_box_grows_to_hold_lines_of_chinese(qtbot):
    box = framed(qtbot, MessageInput("Message"), 300, 400)
    box.setPlainText("整理三月的订单\n" * 3 + "整理三月的订单" * 4 + "好")
    await until(lambda: box.verticalScrollBar().maximum() == 0)
    assert box.viewport().rect().contains(box.cursorRect(box.document().find("好")))
