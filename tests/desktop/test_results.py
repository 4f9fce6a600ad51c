import io

import psutil
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sayso.core.base.home import Home
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.desktop.state.documents import MAX_CHARACTERS
from sayso.desktop.state.previews import report_first
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.results.preview import Canvas
from sayso.desktop.views.results.sheets import SheetsView
from sayso.desktop.views.widgets.article import ArticleView
from sayso.desktop.views.widgets.pages import PagesView
from support import until
from support.documents import pdf, xlsx
from support.driving import bash, editor, save
from support.endpoint import call
from support.window import words

DRAFT = 2


def png(colour):
    Image.new("RGB", (40, 30), colour).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def rows(widget):
    model = widget.model()
    return [(model.index(row, 0).data(), model.index(row, 1).data()) for row in range(model.rowCount())]


def click_row(widget, text, column=0):
    index = widget.model().index([name for name, _ in rows(widget)].index(text), column)
    widget.scrollTo(index)
    QTest.mouseClick(widget.viewport(), Qt.MouseButton.LeftButton, pos=widget.visualRect(index).center())


def browsers():
    return [child for child in psutil.Process().children() if child.name().startswith("node")]


def visit(user, *sources):
    finished = e.CallFinished(call_id="web", tool="browser_use", status="ok", output="", sources=sources)
    user.page.task.task._journal.record(finished)


async def make(user, files, **start):
    """A finished task that made these files."""
    user.write({f"from/{name}": content for name, content in files.items()})
    await user.start(bash("cp -r from/* ."), call("terminate", status="success", summary="做好了"), **start)
    await user.card()
    await user.click("Approve")
    await user.finished()
    await until(lambda: rows(user.page.results.files))
    return user.page.results


async def shown(results, kind, path=None):
    if path:
        click_row(results.files, path)
    return await until(lambda: isinstance(results.preview.view, kind) and results.preview.view)


@pytest.fixture
def opened(monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (urls := []).append)
    return urls


@pytest.fixture
def site(model):
    return model.url.removesuffix("/v1")


def test_the_most_report_like_file_comes_first():
    paths = ["热榜报告.html", "a.html", "raw/index.html", "a.md", "a.pdf", "a.xlsx", "a.png", "a.csv", "a.py"]
    assert sorted({*paths}, key=report_first) == paths


async def test_a_page_is_shown_with_its_problems_and_where_its_links_come_from(user, site, opened):
    links = "".join(f'<a href="{site}/{name}">链接</a>' for name in ("read", "listed", "given", "编造"))
    page = f'<meta charset=utf-8><body style="background: #00f; height: 3000px"><img src="<i>.png">{links}'
    results = await make(user, {"a.csv": "a\n", "报告.html": page}, text=f"Use {site}/given.")
    visit(
        user, e.WebSource(url=f"{site}/read", title="<b>热榜", read=True), e.WebSource(url=f"{site}/listed")
    )
    await user.reads("Preparing the preview…", results)
    canvas = await shown(results, Canvas)
    await user.reads("Broken images · 1 link never seen", results)
    assert words(results).startswith("Done")
    assert "做好了" in words(results)
    assert canvas.viewport().grab().toImage().pixelColor(200, 100).name() == "#0000ff"
    assert "<i>.png" in results.problems.toPlainText()
    assert rows(results.links) == [
        (f"{site}/编造", "Never seen"),
        (f"{site}/listed", "Found, not opened"),
        (f"{site}/given", "From you"),
        (f"{site}/read", "Read"),
    ]
    assert rows(results.pages) == [("<b>热榜", "127.0.0.1")]
    assert results.minimumSizeHint().width() <= 448
    assert user.window.height() == 720

    assert canvas.verticalScrollBar().maximum() > canvas.horizontalScrollBar().maximum() == 0
    await user.click("Zoom in")
    assert canvas.horizontalScrollBar().maximum() > 0
    results.tabs.setCurrentIndex(3)
    click_row(results.pages, "<b>热榜")
    user.press("Return")
    assert [url.toString() for url in opened] == [f"{site}/read"]


async def test_markdown_shows_only_the_workspace_s_pictures_and_marks_its_links(user, site, tmp_path):
    (outside := tmp_path / "outside.png").write_bytes(png("blue"))
    others = [f"{site}/a.png", "../../outside.png", outside.as_posix(), "link.png"]
    text = f'# 摘要\n\n![图](<../图 1.png>) [甲]({site}/a) [乙]({site}/b) <img src="{outside}">\n\n'
    user.write({"out/keep": ""})
    (user.folder / "out/link.png").symlink_to(outside)
    results = await make(
        user, {"out/a.md": text + "".join(f"![]({o})" for o in others), "图 1.png": png("red")}
    )
    visit(user, e.WebSource(url=f"{site}/a", read=True))
    await user.reads("甲 乙  Never seen", results)
    document = results.findChild(ArticleView).document()
    assert document.toHtml().count("<img") == 1
    image = document.resource(QTextDocument.ResourceType.ImageResource, "picture:0")
    assert image.pixelColor(0, 0).name() == "#ff0000"
    assert results.state.problems == {"Pictures not shown": tuple(others)}


@pytest.mark.quick
async def test_tables_documents_pictures_and_text_are_previewed(user):
    results = await make(user, {
        "a.csv": ("排名;话题\n" + "".join(f"{n};热点话题\n" for n in range(50_000))).encode("gbk"),
        "a.xlsx": xlsx({"一": [["a"]], "二": [[1, "=A1"]]}),
        "a.pdf": pdf("one", "two"),
        "a.png": png("red"),
        "a.log": "line\n" * MAX_CHARACTERS,
    })  # fmt: skip
    pages = await until(lambda: results.findChild(PagesView))
    await until(lambda: 1 in pages.images)
    await user.reads("2 pages", results)
    await user.click("Show the text")
    await user.reads("Page 2\ntwo", results)

    grid = (await shown(results, SheetsView, "a.csv")).grid
    await user.reads("50,001 rows · 2 columns", results)
    user.press("Tab", "Tab", "Ctrl+End", "Shift+Left", "Ctrl+C")
    assert grid.hasFocus()
    assert QApplication.clipboard().text() == "49999\t热点话题"
    QApplication.clipboard().clear()

    book = await shown(results, SheetsView, "a.xlsx")
    book.sheets.setCurrentText("二")
    assert book.grid.model().index(0, 1).data() == "=A1"
    assert (await shown(results, Canvas, "a.png")).image.pixelColor(0, 0).name() == "#ff0000"
    await shown(results, CodeView, "a.log")
    await user.reads("The first 100,000 characters", results)
    assert not browsers()


async def test_a_file_that_cannot_be_previewed_says_why(user):
    reasons = {
        "a.pdf": (pdf("x", password="p"), "password"),
        "a.xlsx": ("x", "damaged"),
        "a.png": ("x", "not a picture"),
        "a.txt": ("", "It is empty."),
        "a.bin": (b"\0\1", "Open it from the list."),
    }
    results = await make(user, {name: content for name, (content, _) in reasons.items()})
    for name, (_, reason) in reasons.items():
        click_row(results.files, name)
        await user.reads(reason, results)


async def test_without_a_browser_the_tab_says_so_and_can_try_again(user):
    user.settings('[browser]\nexecutable = "/no/such/browser"\n')
    results = await make(user, {"a.html": "Hello"})
    await user.reads("There is no browser at /no/such/browser.", results)
    user.settings(Home.locate().settings.read_text().replace("/no/such/browser", ""))
    await user.click("Refresh")
    await shown(results, Canvas)


async def test_a_file_is_one_click_or_key_from_opening_until_it_is_undone(user, opened):
    results = await make(user, {"a.txt": "one", "b.txt": "two"})
    click_row(results.files, "a.txt", column=1)
    user.press("Down", "Return")
    assert [url.toLocalFile() for url in opened] == [str(user.folder / name) for name in ("a.txt", "b.txt")]
    assert (await shown(results, CodeView)).toPlainText() == "two"
    user.page.task.send(c.Undo(change_id=user.state.applied[0].change_id))
    await user.reads("No file was added or changed.", results)
    assert not results.tabs.isVisible()


async def test_the_draft_is_followed_during_the_task_but_only_while_the_tab_is_shown(user, opened):
    ask = call("ask_human", inquire="Go on?")
    edit = editor("str_replace", "a.txt", old_str="one", new_str="two")
    await user.start(save("a.txt", "one"), ask, edit, save("b.md", "x"), ask, mode=DRAFT)
    question = await until(lambda: user.page.task.request)
    results = user.page.results
    assert (results.state.files, results.state.preview) == ([], None)

    user.page.tabs.setCurrentWidget(results)
    assert (await shown(results, CodeView)).toPlainText() == "one"
    assert rows(results.files) == [("a.txt", "In the draft")]
    click_row(results.files, "a.txt", column=1)
    user.press("Return")
    assert opened == []

    user.page.task.send(c.Answer(request_id=question.request_id, text="Yes"))
    await until(lambda: user.page.task.request not in (None, question))
    user.page.tabs.setCurrentWidget(results)
    await until(lambda: len(rows(results.files)) == 2)
    assert results.state.chosen == "a.txt"
    await until(lambda: results.preview.view.toPlainText() == "two")
    assert user.tree() == {}


async def test_leaving_the_tab_or_quitting_ends_the_browser(user):
    results = await make(user, {"a.html": "<script>for (;;) {}</script>"})
    await until(browsers)
    user.page.tabs.setCurrentIndex(0)
    await until(lambda: not browsers())
    user.page.tabs.setCurrentWidget(results)
    await until(browsers)
    await user.quit()
    await until(lambda: not browsers())


async def test_a_follow_up_that_fails_and_changes_nothing_says_so_beside_the_earlier_files(user):
    results = await make(user, {"a.txt": "one"})
    assert "From earlier" not in words(user.window)
    user.model.script.append(editor("view", "missing.txt"))
    user.page.task.send(c.Say(text="And the other?"))
    await user.reads("The last call failed.", results)
    await user.reads("From earlier in this task:")
