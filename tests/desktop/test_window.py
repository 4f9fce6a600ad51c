import asyncio
import threading

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QAbstractButton, QWidget

from sayso.core.agent import opening
from sayso.core.app import runs
from sayso.desktop.state import markup
from sayso.desktop.views.changes.files import FileList
from sayso.desktop.views.code.view import OutputView
from sayso.desktop.views.widgets.prose import Prose
from support import until
from support.driving import bash, save, view
from support.endpoint import Turn, call
from support.window import words


@pytest.fixture
def opened(monkeypatch):
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", urls.append)
    return urls


@pytest.mark.quick
async def test_an_answer_streams_in_as_markdown_with_its_reasoning_folded(user):
    await user.start(Turn("**三月** <i>raw</i>", reasoning="Let me think.", hold=threading.Event()))
    await user.reads("三月 <i>raw</i>")
    assert "Let me think." not in words(user.window)
    await user.click("▸ Reasoning")
    await user.reads("Let me think.")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**结论：**销量见**“华东”**地区", "<strong>结论：</strong>销量见<strong>“华东”</strong>地区"),
        ("长*宽，再*高 `**中**`", "<code>**中**</code>"),
        ("| a |\n|--:|\n| 1,234 |", '<td align="right" class="whole">1,234'),
    ],
)
def test_markdown_suits_chinese_and_figures(text, html):
    parser = markup.parser()
    assert html in markup.rendered(parser, parser.parse(text))


async def test_markdown_loads_no_image_and_opens_only_web_links(qtbot, tmp_path, opened):
    picture = QImage(300, 300, QImage.Format.Format_RGB32)
    picture.save(path := str(tmp_path / "a.png"))
    qtbot.addWidget(prose := Prose("Answer"))
    prose.show_markdown(f"![a]({path}) <img src='{path}'>")
    assert prose.document().size().height() < 100
    for address in ("file:///bin/sh", "https://example.com"):
        prose.anchorClicked.emit(QUrl(address))
    assert opened == [QUrl("https://example.com")]


@pytest.mark.quick
async def test_output_arrives_live_and_stop_ends_the_command(user):
    await user.start(bash("echo first; sleep 60"))
    await user.card()
    await user.click("Approve")
    await until(lambda: [out for out in user.page.findChildren(OutputView) if out.toPlainText() == "first"])
    await user.click("Stop")
    assert (await user.finished()).outcome == "stopped"
    await user.click("Resume", user.page)
    await until(lambda: user.state.status == "success")


@pytest.mark.quick
async def test_pause_holds_the_task_and_a_question_is_answered_from_the_message_box(user):
    asking = Turn(calls=call("ask_human", inquire="Which month?").calls, hold=(hold := threading.Event()))
    await user.start(asking)
    await until(lambda: user.model.requests)
    await user.click("Pause")
    hold.set()
    await until(lambda: user.state.agent.open_calls)
    await user.reads("Paused.")
    assert not user.state.requests
    await user.click("Resume")
    await user.card()
    user.type("三月")
    user.press("Return")
    await user.finished()
    assert user.model.heard() == "The user answered: 三月"


async def test_a_finished_task_opens_its_documents_but_never_runs_its_scripts(user, opened):
    await user.start(bash("touch a.md run.sh"), call("terminate", status="success", summary="Two files."))
    await user.card()
    await user.click("Approve")
    await user.reads("Two files.")
    for name in ("a.md", "run.sh"):
        user.page.task.file_wanted.emit(name)
        await user.click("Open")
    assert opened == [QUrl.fromLocalFile(user.folder / "a.md"), QUrl.fromLocalFile(user.folder)]
    user.type("And now?")
    user.press("Return")
    await until(lambda: len(user.model.requests) == 3)


async def test_without_a_folder_one_is_made_under_documents(user, tmp_path):
    await user.launch()
    user.type("Sum up: ../March")
    user.press("Return")
    await until(lambda: user.page)
    (made,) = (tmp_path / "Documents" / "Sayso").iterdir()
    assert (made.name.endswith(" Sum up March"), user.window.app_state.current.workspace) == (True, made)


async def test_a_folder_that_cannot_be_used_says_why_and_keeps_the_text(user, monkeypatch):
    monkeypatch.setenv("HOME", str(user.folder))
    await user.launch()
    user.window.start.choose_folder(user.folder)
    user.type("Go")
    user.press("Return")
    await user.reads("your whole home folder")
    assert (user.page, user.window.start.box.message()) == (None, "Go")


@pytest.mark.quick
async def test_a_broken_settings_file_is_named(user):
    await user.launch()
    user.settings("[llm\n")
    user.type("Go")
    user.press("Return")
    await user.reads("config.toml cannot be used")


@pytest.mark.quick
async def test_tasks_run_side_by_side_and_are_searched_renamed_and_deleted(user):
    await user.start(save("a", "1"), text="整理订单")
    await user.card()
    await user.start(Turn("The plum is ripe."), text="Second")
    await user.finished()
    await user.button("1 waiting")
    drawer = user.window.drawer
    user.press("Ctrl+K")
    await user.reads("Waiting for you", drawer)
    user.type("PLUM")
    await until(lambda: drawer.list.count() == 1)
    await user.click("Rename", drawer)
    user.type("Fruit")
    user.press("Return")
    await user.reads("Fruit", user.window.header)
    await user.click("Delete", drawer)
    await user.click("Delete the task")
    await user.reads("No task matches.")
    drawer.search.setFocus()
    user.press("Ctrl+A")
    user.type("订单")
    await until(lambda: drawer.list.count() == 1)
    user.press("Return")
    await user.click("Apply")
    await until(user.tree)


async def test_a_card_raises_one_notification_and_only_if_the_window_is_inactive(user, qtbot):
    await user.start(save("a", "1"), Turn(calls=save("b", "2").calls, hold=(hold := threading.Event())))
    notes = []
    user.window.notifier.notify = lambda *note: notes.append(note)
    await user.card()
    await user.click("Apply")
    user.window.hide()
    hold.set()
    await until(lambda: user.state.requests and "a" in user.tree())
    assert [text for _, text in notes] == ["Do the job.\nAdds 1 file"]


async def test_a_secret_is_granted_and_a_background_command_stopped_from_their_tabs(user):
    user.write({".env": "TOKEN=1"})
    await user.start(bash("echo up; sleep 60", background=True))
    await user.card()
    await user.click("Approve")
    await user.finished()
    await user.click("Sandboxed · no network")
    await user.click("Grant .env")
    await until(lambda: user.state.grants == (str(user.folder / ".env"),))
    user.page.tabs.setCurrentWidget(user.page.background)
    assert user.page.background.findChild(OutputView).toPlainText() == "up"
    await user.click("Stop", user.page.background)
    await until(lambda: not user.state.background)


async def test_a_long_history_shows_its_end_and_the_rest_on_request(user):
    await user.start(*(Turn(f"Words {n}. " * 50) + view(f"absent-{n}") for n in range(95)))
    await user.finished()
    await user.reads("Done.")
    assert len(user.page.history.views) <= 80
    await user.click("Show earlier messages")
    await user.reads("Words 0.")
    await user.click("Looked at 95 files, 95 actions, 95 not done")
    await user.click("Show earlier ones")
    await user.reads("absent-15, ")


@pytest.mark.quick
async def test_everything_that_takes_focus_has_a_name_and_fits_a_small_screen(user):
    user.write({"a": "1\n", "b": "2\n"})
    await user.start(bash("echo 3 | tee a b # " + "long" * 200), text="长" * 300)
    await user.card()
    assert user.window.minimumSizeHint().width() <= 1280
    await user.click("Rehearse")
    await user.card()
    for widget in user.window.findChildren(QWidget):
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget
    assert user.window.size().toTuple() == (1280, 720)


async def test_the_done_card_links_each_document_that_the_request_names(user):
    await user.start(save("a.md", "a"), save("b.md", "b"), save("c.md", "c"), text="Write a.md and b.md.")
    for name in ("a.md", "b.md", "c.md"):
        await user.click((await user.card()).approve)
        await until((user.folder / name).exists)
    await user.finished()
    await user.reads("and 1 supporting file")


@pytest.mark.usefixtures("no_sandbox")
async def test_the_start_page_states_a_lesser_boundary_and_explains_it_when_asked(user):
    await user.launch()
    await user.reads("with your full rights", user.window.start)
    assert "bubblewrap" not in words(user.window.start).lower()
    await user.click("Why?")
    assert "bubblewrap" in words(user.window.start).lower()


@pytest.mark.parametrize("sandboxed", [True, False])
async def test_the_tour(user, request, sandboxed):
    if not sandboxed:
        request.getfixturevalue("no_sandbox")
    await user.launch(with_model=False)
    await user.click("Take the tour")
    await user.card()
    user.folder = user.window.app_state.current.workspace
    before = user.tree()
    assert "Scripted tour (not a real model)" in user.window.footer.model.text()
    await user.click("Approve the plan")
    await user.card()
    await user.click("Add a step")
    user.type("Mine")
    user.press("Return")
    await user.click("Continue")
    await user.card()
    await user.click("Rehearse" if user.state.capabilities.confines else "Try on a copy")
    assert "Deletes notes.txt" in words(await user.card())
    await user.tick(FileList, 0)
    await user.click("Apply 1 of 2")
    await user.reads("The rest is intact")
    await user.click("Apply")
    await user.reads("Revenue in February was 124.90.")
    await user.click("Apply")
    finished = await user.finished()
    assert (finished.outcome, finished.files) == ("success", ("orders.csv", "quarter.xlsx", "summary.md"))
    assert [claim.text for claim in finished.claims if not claim.is_traced] == ["124.90"]
    assert "notes.txt" in user.tree()
    await user.reads("142.9", user.page.results.claims)
    await user.undo()
    await user.click("Undo", await user.card())
    await until(lambda: user.tree() == before)


async def test_the_start_page_acknowledges_a_task_before_its_page_is_built(user, monkeypatch):
    overview, go_on = opening._overview, threading.Event()
    monkeypatch.setattr(opening, "_overview", lambda *given: go_on.wait() and overview(*given))
    await user.launch()
    starting = asyncio.create_task(user.start(Turn("Done.")))
    try:
        await until(lambda: user.window.app_state.open)
        assert user.page is None
        assert not user.window.start.start.isEnabled()
        assert user.window.start.cursor().shape() == Qt.CursorShape.BusyCursor
    finally:
        go_on.set()
    await starting
    assert (await user.finished()).outcome == "success"
    assert user.window.start.cursor().shape() == Qt.CursorShape.ArrowCursor


async def test_a_task_that_is_slow_to_start_looks_started_and_can_be_stopped(user, monkeypatch):
    record_opening, ready = runs.record_opening, asyncio.Event()

    async def slowly(*arguments):
        await ready.wait()
        await record_opening(*arguments)

    monkeypatch.setattr(runs, "record_opening", slowly)
    await user.start(bash("ls"))
    controls, footer = user.window.controls, user.window.footer
    try:
        assert (footer.model.text(), controls.pause.text()) == ("scripted ▾", "Pause")
        assert user.page.composer.box.placeholderText() == "Steer the task at any time…"
        await user.reads("Starting…")
        await user.click("Stop")
    finally:
        ready.set()
    assert (await user.finished()).outcome == "stopped"


async def test_the_window_fits_a_full_hd_screen_at_twice_the_scale(user):
    await user.launch(with_model=False)
    await user.click("Take the tour")
    await user.card()
    least = user.window.minimumSizeHint()
    assert (least.width() <= 960, least.height() <= 500) == (True, True), least
