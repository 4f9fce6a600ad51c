import subprocess
import sys
import threading
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

from sayso.core.task import commands as c
from sayso.desktop.views.conversation.messages import AnswerView
from support import until
from support.driving import bash, plan, save
from support.endpoint import Turn, call
from support.sites import WebSite
from support.window import words


async def test_a_tab_that_the_user_chose_stays_and_the_side_can_fill_the_window(user):
    await user.start(save("a.txt", "a"), save("b.txt", "b"))
    first, page = await user.card(), user.page
    bar = page.tabs.tabBar()
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(page.tabs.indexOf(page.access)).center())
    page.task.send(c.Approve(request_id=first.request.request_id))
    await until(lambda: page.task.request and page.task.request.request_id != first.request.request_id)
    await until(lambda: page.review.card and page.tabs.tabText(0) == "Review (1)")
    assert page.tabs.currentWidget() is page.access
    await user.click("Fill the window")
    assert not page.history.isVisible()
    await user.click(page.fill)
    assert page.history.isVisible()


async def test_a_plan_asks_for_its_needs_and_can_be_reviewed_at_the_end(user):
    needs = {"search": True, "sites": ["news.example", "localhost:8000"], "packages": ["pandas"]}
    await user.start(call("planning", command="create", steps=["Write"], needs=needs), save("a.txt", "a"))
    card = await user.card()
    assert [box.isChecked() for box in card.findChildren(QCheckBox)] == [True, True, False, False]
    await user.click("Approve, and review at the end", card)
    assert (await user.card()).request.tool == "review"
    assert (list(user.state.permits), user.tree()) == (["search ddgs", "read:news.example"], {})


async def test_a_suggested_answer_is_one_click(user):
    await user.start(call("ask_human", inquire="Which month?", choices=["March", "R&D"]))
    await user.click("R&&D", await user.card())
    await user.finished()
    assert user.model.heard() == "The user answered: R&D"


async def test_the_start_page_offers_examples_and_lists_what_waits(user):
    await user.start(save("a.txt", "a"), text="Write a")
    await user.card()
    user.window.app_state.show(None)
    await user.reads("WAITING FOR YOU")
    await user.click("Make slides")
    assert "ten slides" in QApplication.focusWidget().message()
    await user.click("Open Write a")
    await until(lambda: user.page and user.page.isVisible())


async def test_a_pasted_screenshot_is_attached(user):
    await user.start()
    await user.finished()
    (picture := QImage(30, 20, QImage.Format.Format_RGB32)).fill(0)
    QApplication.clipboard().setImage(picture)
    user.page.composer.box.paste()
    [path] = await until(lambda: user.page.composer.attachments.paths)
    QApplication.clipboard().clear()
    assert QImage(path).size() == picture.size()


async def test_a_redo_is_not_called_taken_back(user):
    await user.start(save("a.txt", "a"))
    await user.click((await user.card()).approve)
    await user.finished()
    for undos in (1, 2, 3):
        user.page.task.send(c.Undo(change_id=user.state.applied[-1].change_id))
        await until(lambda undos=undos: len(user.state.applied) > undos)
    notes = [entry.text for entry in user.page.task.transcript.entries[-3:]]
    assert notes == ["Taken back: a.txt", "Done again: a.txt", "Taken back: a.txt"]


async def test_the_side_follows_what_is_read_made_and_run_and_a_line_says_what_runs(user):
    holds = [threading.Event() for _ in range(3)]
    with WebSite({"/": "<title>Prices</title><p>" + "Cells are cheap now. " * 30}) as site:
        await user.start(
            call("read_pages", urls=[site.url]),
            replace(save("a.md", "# Cheap"), hold=holds[0]),
            replace(bash("echo begun; sleep 60", purpose="Wait a while"), hold=holds[1]),
            text=f"Read {site.url}",
            mode=2,
        )
        page = user.page
        await until(lambda: page.sources.isVisible() and "Cells are cheap" in page.sources.text.toPlainText())
    await user.reads("Waiting for the model…")
    holds[0].set()
    await user.reads("Cheap", page.results)
    holds[1].set()
    await user.reads("Wait a while…", page.history)
    await until(lambda: page.review.isVisible() and page.tabs.tabText(0) == "Running")


async def test_a_summary_draws_the_workspaces_pictures_and_no_others(user, tmp_path):
    (picture := QImage(120, 150, QImage.Format.Format_RGB32)).fill(0)
    picture.save(str(user.folder / "图 1.png"))
    picture.save(str(tmp_path / "outside.png"))
    await user.start(Turn("![a](<图 1.png>) ![b](../outside.png) ![c](https://example.invalid/c.png)"))
    await user.finished()
    answer = await until(lambda: user.page.history.findChild(AnswerView))
    await until(lambda: answer.text.document().size().height() >= 150)
    widths = [
        answer.text.loadResource(2, f"workspace:{name}").width() for name in ("图 1.png", "../outside.png")
    ]
    assert (widths, answer.text.toHtml().count("<img")) == ([120, 1], 2)


async def test_after_undo_all_the_ending_no_longer_counts_the_step_as_verified(user):
    await user.start(plan({"title": "Write", "check": {"file": "a.md"}}), save("a.md", "a"))
    for _ in range(2):
        await user.click((await user.card()).approve)
    await user.reads("Steps: 1 verified")
    await user.undo()
    await user.click("Undo", await user.card())
    await user.reads("Steps: 1 failed")
    assert "verified" not in words(user.page.history)


def test_closing_the_window_as_it_starts_prints_nothing(tmp_path):
    script = (
        "import sys\nfrom PySide6.QtCore import QTimer\n"
        "from sayso.desktop import app\nopened = app.open_window\n"
        "def closing(*given):\n    window = opened(*given)\n"
        "    QTimer.singleShot(int(sys.argv[1]), window.close)\n    return window\n"
        "app.open_window = closing\nsys.exit(app.run(None))"
    )
    for milliseconds in ("0", "60", "400"):
        ended = subprocess.run(
            [sys.executable, "-c", script, milliseconds], capture_output=True, text=True, check=False
        )
        assert (ended.returncode, "Traceback" in ended.stderr) == (0, False), ended.stderr
