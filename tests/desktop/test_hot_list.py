"""From a question to a finished page, through the window, with a real browser, sandbox and chart."""

import csv
import json
import re

from PIL import Image

from sayso.core.task.plan import Tally
from support import until
from support.driving import mark, plan, python
from support.endpoint import call
from support.search import SearchServer, page
from support.sites import HOT_LIST, PASSWORD, WebSite, hot_list, login, redirect
from support.window import words

SCRAPE = """[...document.querySelectorAll('li')].map(li => {
    const link = li.querySelector('a');
    return {title: link.innerText, url: link.href, heat: li.lastChild.innerText};
})"""
REPORT = """
import warnings, pandas as pd, matplotlib.pyplot as plt
warnings.filterwarnings("error", "Glyph")
hot = pd.read_json("hot.json", dtype=str)
hot["n"] = [round(float(heat.rstrip("万亿")) * {"万": 1e4, "亿": 1e8}.get(heat[-1], 1)) for heat in hot.heat]
hot.to_csv("hot.csv", index=False)
plt.barh(hot.title, hot.n, color="#ff2442", log=True)
plt.savefig("chart.png", bbox_inches="tight")
items = "".join(f"<li><img src='images/{n + 1}.png'><a href='{r.url}'>{r.title}</a>"
                for n, r in hot.iterrows())
with open("index.html", "w") as page:
    page.write(f"<meta charset='utf-8'><h1>今日热榜</h1><img src='chart.png'><ol>{items}</ol>")
"""


def browse(action, **more):
    return call("browser_use", action=action, **more)


async def approve(user, expected):
    card = await user.card()
    assert expected in words(card)
    await user.click(card.approve)


async def test_a_hot_list_becomes_a_page_with_a_chart(user, charting):
    with (
        hot_list() as site,
        WebSite({"/hot": redirect(site.url)}) as short,
        SearchServer(page("今日热榜", f"{short.url}/hot")) as search,
    ):
        user.settings(search.settings)
        await user.start(
            plan("读取热榜", {"title": "做网页", "check": {"file": "index.html", "contains": "chart.png"}}),
            call("web_search", query="今日热榜"),
            browse("go_to_url", url=f"{short.url}/hot"),
            browse("execute_js", script=SCRAPE, save_to="hot.json"),
            browse(
                "download_images", urls=[f"{site.url}/img/{n}.png" for n in range(1, 6)], save_to="images"
            ),
            mark("s1") + python(REPORT) + mark("s2"),
            call("preview_page", path="index.html"),
            text="读取热榜，清洗数字，画图，做成网页",
        )
        await approve(user, "读取热榜")
        await approve(user, "SearXNG")
        await approve(user, short.name)
        card = await user.card()
        assert (site.name in words(card), site.requests) == (True, [])
        await user.click(card.approve)
        for expected in ("JavaScript", "Adds 1 file", "Adds 6 files", "Wants to run Python"):
            await approve(user, expected)
        finished = await user.finished()

    assert (finished.outcome, search.queries) == ("success", ["今日热榜"])
    assert HOT_LIST[0][0] in user.model.heard(3)
    assert "No problem was found" in user.model.heard()
    rows = csv.DictReader(user.read("hot.csv").splitlines())
    assert [int(row["n"]) for row in rows] == [1_234_000, 987_000, 120_000_000, 450_000, 8765]
    with Image.open(user.folder / "chart.png") as chart:
        assert (255, 36, 66) in {colour for _, colour in chart.convert("RGB").getcolors(100_000)}
    await until(lambda: "今日热榜" in user.page.results.preview.view.accessibleDescription())
    await user.button("Show chart.png", user.page.history)


async def test_with_its_needs_on_the_plan_a_hot_list_takes_three_cards(user, charting):
    with hot_list() as site, SearchServer(page("今日热榜", site.url)) as search:
        user.settings(search.settings)
        steps = ["读取热榜", {"title": "做网页", "check": {"page": "index.html"}}]
        pictures = [f"{site.url}/img/{n}.png" for n in range(1, 6)]
        await user.start(
            call("planning", command="create", title="今日热榜", steps=steps, needs={"search": True}),
            call("web_search", query="今日热榜", step="s1"),
            browse("go_to_url", url=site.url),
            browse("execute_js", script=SCRAPE, save_to="hot.json"),
            browse("download_images", urls=pictures, save_to="images"),
            python(REPORT, step="s2"),
            call("terminate", status="success", summary="见 index.html", step="s2"),
            text=f"读取 {site.url} 的热榜，清洗数字，画图，做成网页",
        )
        await user.click("Approve, and review at the end", await user.card())
        await approve(user, "JavaScript")
        await approve(user, "Adds 10 files")
        assert (await user.finished()).tally == Tally(verified=1, unchecked=1)
    assert {each["page"] for each in json.loads(user.read("images/sources.json"))} == {f"{site.url}/"}
    await user.reads("and 9 supporting files")
    assert user.window.header.title.text() == "今日热榜"


async def test_a_login_is_typed_with_consent_and_its_password_stays_out_of_outlines(user):
    with login() as site:
        await user.start(browse("go_to_url", url=site.url))
        await approve(user, site.name)
        await user.finished()
        refs = dict(re.findall(r'(?:textbox|button) "(\w+)".*?\[ref=(\w+)', user.model.heard()))
        user.model.script += [
            browse("input_text", ref=refs["Password"], text=PASSWORD),
            browse("click_element", ref=refs["Enter"]),
        ]
        user.type("Sign in.")
        user.press("Return")
        await approve(user, site.name)
        await approve(user, "Enter")
        await until(lambda: len(user.model.requests) == 5)
    assert PASSWORD not in user.model.heard(-2)
    assert "Your orders" in user.model.heard()
