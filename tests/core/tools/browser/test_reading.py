import json
import re

from hypothesis import given
from hypothesis import strategies as st

from sayso.core.llm.wire_format import simplify
from sayso.core.tools.browser import page_text
from sayso.core.tools.browser.arguments import BrowserArguments
from sayso.core.tools.browser.page_text import Passwords
from sayso.core.tools.browser.tool import BrowserUse
from support.endpoint import Turn
from support.sites import HOT_LIST, hot_list

MIXED = """<nav><a href=/>Menu</a></nav><div>Banner</div><h1>Article</h1><p>One <b>bold</b> claim.
<p hidden>Hidden<img data-src=/hidden.png></p><img src="data:," data-src="lazy.jpg" alt=Lazy>
<table><tr><th>City<th>People<tr><td>上海<td>2,487万</table><aside><ul><li>Side item</ul></aside>
<div id=host></div><input value=typed>
<iframe title=Inner srcdoc="<p>Framed<input type=password value=s3cret>">
</iframe><script>host.attachShadow({mode: "open"}).innerHTML = "<p>Shadow<input type=password value=pin>";
setTimeout(() => document.body.append("Late"), 300)</script>"""


async def test_what_scripts_draw_is_outlined_and_extracted(surfer, serve, driver):
    site = serve(hot_list())
    outline = await surfer.does("go_to_url", url=site.url)
    assert all(title in outline.output and heat in outline.output for title, heat in HOT_LIST)
    assert f"{site.url}/topic/2" in [source.url for source in outline.sources]
    card = await surfer.asks("extract_content", save_to="热榜.md")
    assert driver.tree() == {}
    await surfer.approve(card)
    assert driver.read("热榜.md").splitlines()[2:] == [
        f"{n}. ![配图]({site.url}/img/{n}.png) [{title}]({site.url}/topic/{n}) {heat}"
        for n, (title, heat) in enumerate(HOT_LIST, 1)
    ]

    site.pages["/mixed"] = MIXED
    outline = (await surfer.freely("go_to_url", url=f"{site.url}/mixed")).output
    assert all(text in outline for text in ("Late", "Framed", "Shadow", "上海 | 2,487万", "typed"))
    assert not re.search("s3cret|pin", outline)
    text = (await surfer.freely("extract_content")).output
    for kept in (
        "One **bold** claim.",
        "| 上海 | 2,487万 |",
        "- Side item",
        "Shadow",
        f"({site.url}/lazy.jpg)",
    ):
        assert kept in text
    assert not re.search("Menu|Hidden|typed", text)
    assert text.index("# Article") < text.index("Banner")
    frame = re.search(r"iframe.*ref=(\w+)", outline)[1]
    assert "Framed" in (await surfer.freely("extract_content", ref=frame)).output
    await surfer.does("screenshot", save_to="page.png")
    assert (driver.folder / "page.png").read_bytes().startswith(b"\x89PNG")


async def test_long_pages_come_in_parts_and_tabs_keep_their_own(surfer, serve, driver, monkeypatch):
    scripted = driver.model.answer

    def answer(request, headers):
        """So small a context gets summarised, which must not use up the turn held for the next call."""
        is_summary = not request.get("tools") or request.get("tool_choice") == "none"
        return Turn("Read a long page.") if is_summary else scripted(request, headers)

    monkeypatch.setattr(driver.model, "answer", answer)
    await surfer.start(context_tokens=4000)
    more = "<script>onscroll = () => document.title = 'Scrolled'</script>"
    site = serve(
        {"/": "".join(f"<p>第{n}段的文字</p>" for n in range(300)) + more, "/b": "<title>B</title>Second"}
    )
    await surfer.does("go_to_url", url=site.url)
    for action in ("outline", "extract_content"):
        outputs = [(await surfer.freely(action)).output]
        last = int(re.search(r"Part 1 of (\d+)", outputs[0])[1])
        outputs += [(await surfer.freely(action, part=number)).output for number in range(2, last + 1)]
        assert re.findall(r"第(\d+)段", "".join(outputs)) == [str(n) for n in range(300)]
        assert max(len(output.encode()) for output in outputs) <= 4000
        assert (await surfer.freely(action, part=last + 1)).status == "error"
    assert "Page: Scrolled" in (await surfer.freely("scroll_down")).output

    assert "Tab 1: Scrolled\nTab 2: this one" in (await surfer.freely("open_tab", url=f"{site.url}/b")).output
    assert "第0段" in (await surfer.freely("switch_tab", tab_id=1)).output
    assert "Second" in (await surfer.freely("close_tab")).output
    assert (await surfer.freely("go_back")).status == "error"
    assert (await surfer.freely("close_tab")).status == "ok"
    assert "No page is open" in (await surfer.freely("outline")).output


@given(st.text(), st.integers(8, 40))
def test_parts_fit_and_lose_nothing(text, most):
    pieces = page_text.split(text, most)
    assert "".join(pieces) == text
    assert all(len(piece.encode()) <= most for piece in pieces)


def test_addresses_are_found_whole():
    text = "[a](https://a.example/x_(y)) <http://b.example/?q=1>，见 https://c.example/页。"
    assert page_text.addresses(text) == [
        "https://a.example/x_(y)",
        "http://b.example/?q=1",
        "https://c.example/页",
    ]


def test_short_password_is_hidden_only_as_a_word_and_while_it_is_there():
    passwords = Passwords()
    passwords.remember(["12", 'a "long" one'])
    assert passwords.hide(r"12 123 a \"long\" one") == "[password] 123 [password]"
    passwords.remember([])
    assert passwords.hide("12 a+%22long%22+one") == "12 [password]"


def test_small_models_have_room_for_the_tool():
    schema = json.dumps(simplify(BrowserArguments.model_json_schema()))
    assert len(BrowserUse.description) + len(schema) < 1900


async def test_extracted_cells_stay_under_their_headings(surfer, serve):
    page = """<table><tr><th>Region<th>City<th>Title<th>Heat
<tr><td rowspan=2>East<td>上海<td rowspan=3>热点|晚报<td>1<tr hidden><td>Hidden
<tr><td>杭州<td>2<tr><td colspan=2>Rest<td>a|b-c3</table><input type=password value="a|b-c3">"""
    await surfer.does("go_to_url", url=serve({"/": page}).url)
    text = (await surfer.freely("extract_content")).output
    assert [line for line in text.splitlines() if line.startswith("|")][2:] == [
        "| East | 上海 | 热点\\|晚报 | 1 |",
        "|  | 杭州 |  | 2 |",
        "| Rest | |  | [password] |",
    ]
