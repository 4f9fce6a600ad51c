import io

import psutil
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sayso.core.base.home import Home
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.desktop.state.documents import MAX_CHARACTERS
from sayso.desktop.state.previews import deliverables, report_first
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.results.preview import Canvas
from sayso.desktop.views.results.sheets import SheetsView
from sayso.desktop.views.results.underlines import PageUnderlines
from sayso.desktop.views.widgets.article import ArticleView
from sayso.desktop.views.widgets.pages import PagesView
from sayso.desktop.views.widgets.web_page import WebPageView
from support import until
from support.documents import pdf, xlsx
from support.driving import bash, editor, save
from support.endpoint import call
from support.sites import WebSite
from support.window import words

DRAFT = 2


def png(colour):
    Image.new("RGB", (40, 30), colour).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def listed(results):
    return [results.files.itemText(at) for at in range(results.files.count())]


def choose(results, name):
    results.files.setCurrentText(name)
    results.files.activated.emit(results.files.currentIndex())


def rows(sources):
    items = map(sources.list.topLevelItem, range(sources.list.topLevelItemCount()))
    return [(item.text(0), item.text(1)) for item in items]


def colour_at(page, x, y):
    """Roughly, since most pictures of a page are compressed."""
    return tuple(round(part / 255) for part in page.image.pixelColor(x, y).getRgb()[:3])


async def live(results):
    page = await shown(results, WebPageView)
    await until(lambda: page.text and not page.image.isNull())
    return page


def click_at(page, x, y):
    QTest.mouseClick(page, Qt.MouseButton.LeftButton, pos=QPoint(x, y))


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
    await user.open_tab(user.page.results)
    await until(lambda: user.page.results.state.files)
    return user.page.results


async def shown(results, kind, path=None):
    if path:
        choose(results, path)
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
    view = await live(results)
    await user.reads("Broken images · 1 link never seen", results)
    assert listed(results) == ["报告.html", "Summary", "Supporting files", "a.csv"]
    await until(lambda: colour_at(view, 200, 100) == (0, 0, 1))
    await user.click("Details")
    assert "<i>.png" in results.problems.toPlainText()
    assert results.minimumSizeHint().width() <= 448
    assert user.window.height() == 720

    sources = await user.open_tab(user.page.sources)
    assert rows(sources) == [
        ("<b>热榜", "127.0.0.1"),
        (f"{site}/编造", "Never seen"),
        (f"{site}/listed", "Found, not opened"),
        (f"{site}/given", "From you"),
    ]
    await user.click("Open the page as it is now")
    assert [url.toString() for url in opened] == [f"{site}/read"]


async def test_a_page_is_live_but_offline_and_only_the_users_click_leads_anywhere(user, opened):
    block = 'style="display: block; height: 50px"'
    with WebSite({"/": "Hello"}) as site:
        page = f"""<body style="margin: 0"><a {block} id=out href="{site.url}/">Out</a>
            <a {block} href="#end">Down</a><a {block} href="more/b.html">More</a>
            <button {block} onclick="this.innerText = innerWidth + ' wide'">Measure</button>
            <p style="margin-top: 3000px" id=end>The end
            <script>out.click(); fetch(out.href); open(out.href); location = out.href</script>"""
        results = await make(user, {"a.html": page, "more/b.html": "<p>Second page"})
        view = await live(results)
        await user.click("Phone width")
        await until(lambda: view.image.width() == 390)
        left = (view.width() - 390) // 2
        click_at(view, left + 20, 175)
        await until(lambda: "390 wide" in view.text)
        user.press("Ctrl+A", "Ctrl+C")
        await until(lambda: "The end" in QApplication.clipboard().text())
        QApplication.clipboard().clear()
        assert opened == []
        for y, has_happened in ((25, lambda: opened), (75, lambda: view.top > 2000)):
            click_at(view, left + 200, y)
            await until(has_happened)
        user.press("Home")
        await until(lambda: view.top == 0)
        click_at(view, left + 200, 125)
        await until(lambda: results.preview.view is not view)
        assert "Second page" in (await live(results)).text
        assert ([url.toString() for url in opened], site.connections) == ([f"{site.url}/"], 0)


async def test_a_claim_on_a_live_page_is_marked_and_opens_its_passage(user):
    user.write({"notes.txt": "Cells cost $87 per kWh.\nThe newest cell holds 175 Wh/kg.\n"})
    page = '<body style="margin: 0; font: 40px/50px sans-serif"><b>$87</b> per kWh is what cells cost.'
    await user.start(
        editor("view", "notes.txt"), save("r.html", f"{page}<p>🔋 The newest cell holds 275 Wh/kg.")
    )
    await user.click((await user.card()).approve)
    await user.reads("175 Wh/kg", user.page.results.claims)
    view = await live(user.page.results)
    assert len(view.findChild(PageUnderlines).places) == 2
    click_at(view, 30, 25)
    await user.reads("Found in the source", user.page.results.claims)


@pytest.mark.parametrize(
    ("summary", "expected"),
    [("See 汇报.pptx, a.docx and chart.png.", ["a.docx", "out/汇报.pptx"]), ("Done.", ["notes.md"])],
)
def test_the_deliverable_is_what_the_summary_names_or_else_the_most_like_a_report(summary, expected):
    assert (
        deliverables(["make.py", "chart.png", "out/汇报.pptx", "a.docx", "notes.md"], (), summary) == expected
    )


async def test_a_file_that_the_user_named_is_a_deliverable_and_keeps_its_links(user, site):
    user.write({"terms.md": f"[Old]({site}/old)\n"})
    await user.start(
        save("terms.md", f"[Old]({site}/old) [New]({site}/new)\n"),
        save("a.md", "Notes"),
        text="Update terms.md.",
        mode=2,
    )
    await user.click((await user.card()).approve)
    await user.finished()
    results = await user.open_tab(user.page.results)
    await until(lambda: results.state.links)
    assert results.state.deliverables == ["terms.md"]
    assert results.state.links == {f"{site}/old": "given", f"{site}/new": "unseen"}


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
    grid.setFocus()
    user.press("Ctrl+End", "Shift+Left", "Ctrl+C")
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
        "a.bin": (b"\0\1", "Choose Open."),
    }
    results = await make(user, {name: content for name, (content, _) in reasons.items()})
    for name, (_, reason) in reasons.items():
        choose(results, name)
        await user.reads(reason, results)


async def test_without_a_browser_the_tab_says_so_and_can_try_again(user):
    user.settings('[browser]\nexecutable = "/no/such/browser"\n')
    results = await make(user, {"a.html": "Hello"})
    await user.reads("There is no browser at /no/such/browser.", results)
    user.settings(Home.locate().settings.read_text().replace("/no/such/browser", ""))
    await user.click("Reload")
    await live(results)


async def test_a_file_is_one_click_or_key_from_opening_until_it_is_undone(user, opened):
    results = await make(user, {"a.txt": "one", "b.txt": "two"})
    await user.click("Open")
    choose(results, "b.txt")
    await user.click("Open")
    assert [url.toLocalFile() for url in opened] == [str(user.folder / name) for name in ("a.txt", "b.txt")]
    assert (await shown(results, CodeView)).toPlainText() == "two"
    user.page.task.send(c.Undo(change_id=user.state.applied[0].change_id))
    await user.reads("做好了", results)
    assert not results.files.isVisible()


async def test_the_draft_is_followed_during_the_task(user):
    ask = call("ask_human", inquire="Go on?")
    edit = editor("str_replace", "a.txt", old_str="one", new_str="two")
    await user.start(save("a.txt", "one"), ask, edit, save("b.md", "x"), ask, mode=DRAFT)
    question = await until(lambda: user.page.task.request)
    results = user.page.results
    await user.card()
    assert not results.isVisible()

    user.page.tabs.setCurrentWidget(results)
    assert (await shown(results, CodeView)).toPlainText() == "one"
    assert ("In the draft" in words(results), results.open.isVisible()) == (True, False)
    choose(results, "a.txt")

    user.page.task.send(c.Answer(request_id=question.request_id, text="Yes"))
    await until(lambda: user.page.task.request not in (None, question))
    user.page.tabs.setCurrentWidget(results)
    await until(lambda: len(results.state.files) == 2)
    assert results.state.chosen == "a.txt"
    await until(lambda: results.preview.view.toPlainText() == "two")
    assert user.tree() == {}


async def test_leaving_the_tab_or_quitting_ends_the_browser(user):
    results = await make(user, {"a.html": "<script>for (;;) {}</script>"})
    await until(browsers)
    await user.open_tab(user.page.access)
    await until(lambda: not browsers())
    user.page.tabs.setCurrentWidget(results)
    await until(browsers)
    await user.quit()
    await until(lambda: not browsers())


async def test_a_follow_up_that_fails_and_changes_nothing_says_so_beside_the_earlier_files(user):
    await make(user, {"a.txt": "one"})
    assert "From earlier" not in words(user.window)
    user.model.script.append(editor("view", "missing.txt"))
    user.page.task.send(c.Say(text="And the other?"))
    await user.reads("The last call failed.")
    await user.reads("From earlier in this task:")
