import json

from PySide6.QtWidgets import QFileDialog

from support import until
from support.driving import save


async def export(user, action, name=None):
    next(each for each in user.window.controls.more.menu().actions() if action in each.text()).trigger()
    dialog = await until(
        lambda: next((d for d in user.window.findChildren(QFileDialog) if d.isVisible()), None)
    )
    if name:
        await until(dialog.isActiveWindow)
        user.press("Ctrl+A")
        user.type(name)
    dialog.accept()


async def test_a_waiting_task_is_exported_from_the_menu(user):
    await user.start(save("a", "1"), save("b", "2"), text="整理/订单")
    await user.card()
    await export(user, "JSON Lines")
    await user.reads("The file is empty")
    await user.click("Close")
    await user.click("Apply")
    await user.card()
    await export(user, "web page")
    await user.reads("Exported")
    assert "<h1>整理/订单</h1>" in user.read("整理 订单 audit trail.html")
    await user.click("Close")
    await export(user, "JSON Lines", "mine")
    await user.reads("Exported")
    assert json.loads(user.read("mine.jsonl"))["decision"] == "approve"


async def test_an_export_that_cannot_be_written_says_why(user):
    await user.start()
    await user.finished()
    (user.folder / "away.md").symlink_to("gone/a.md")
    await export(user, "Markdown", "away.md")
    await user.reads("It could not be exported")
    await user.reads("No such file or directory")
