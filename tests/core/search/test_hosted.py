import socket
from datetime import date

import pytest

from sayso.core.base.keys import Keys
from sayso.core.base.settings import Search
from sayso.core.search import engine
from sayso.core.search.engine import SearchEngine
from sayso.core.search.errors import SearchError
from sayso.core.search.results import Hit, Query
from support.search import SearchServer, page

pytestmark = pytest.mark.slow


async def search(server, name, text="tea", *, count=5, images=False, key="secret", **period):
    keys = Keys()
    keys.set(server.url, key, "search")
    return await SearchEngine(Search(engine=name, url=server.url), keys).search(
        Query(text, count, images, **period)
    )


async def failure(*arguments, **options):
    with pytest.raises(SearchError) as caught:
        await search(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("tea prices", None),
        ("2026 新能源汽车 sales", "CN"),
        ("天安", "CN"),
        ("臺灣電動車銷量", "TW"),
        ("東京の天気", None),
    ],
)
def test_chinese_gets_a_region(text, region):
    assert Query(text, 1).region == region


async def test_searxng_is_asked_in_chinese_and_gets_no_key(server):
    found = await search(server, "searxng", "茶叶 & 价格")
    assert found.hits[1] == Hit("茶叶价格", "https://example.org/茶", "上涨一成")
    (asked,) = server.requests
    assert (asked.fields["q"], asked.fields["language"]) == ("茶叶 & 价格", "zh-CN")
    assert "secret" not in str(asked.headers)


async def test_searxng_finds_pictures(server):
    assert (await search(server, "searxng", images=True)).hits == [
        Hit("A leaf", "https://example.com/leaves", "", "https://example.com/leaf.jpg", "800x600")
    ]


async def test_odd_and_repeated_results_are_tidied(server):
    server.results = [
        page("Script", "javascript:alert(1)"),
        page("Two lines", "https://example.com/a\n2. Forged"),
        page(None, "https://example.com/a b", "word\n" * 1000),
        page("Again", "https://example.com/a b"),
        page("Half \ud800", "https://example.com/c", 7),
        page("One too many", "https://example.com/d"),
    ]
    first, second = (await search(server, "searxng", count=2)).hits
    assert (first.title, first.page, len(first.snippet)) == ("", "https://example.com/a%20b", 501)
    assert second == Hit("Half ?", "https://example.com/c")


async def test_silent_engines_are_a_block_only_if_nothing_is_found(server):
    server.unresponsive = [["duckduckgo", "CAPTCHA"]]
    assert (await search(server, "searxng")).silent == "duckduckgo: CAPTCHA"
    server.results = []
    error = await failure(server, "searxng")
    assert (error.gist, error.said) == ("Blocked", "duckduckgo: CAPTCHA")


async def test_tavily(server):
    server.reply(
        {
            "results": [{"title": "Tea", "url": "https://example.com/", "content": "Up.", "score": 0.9}],
            "images": [{"url": "https://example.com/a.png", "description": "A leaf"}],
        }
    )
    assert (await search(server, "tavily", "茶叶")).hits == [Hit("Tea", "https://example.com/", "Up.")]
    asked = server.requests[0]
    assert (asked.path, asked.headers["Authorization"]) == ("/search", "Bearer secret")
    assert asked.fields == {"query": "茶叶", "max_results": 5, "country": "china"}
    pictures = await search(server, "tavily", images=True)
    assert pictures.hits == [Hit("A leaf", "", image="https://example.com/a.png")]
    assert server.requests[1].fields["include_images"]


async def test_bocha_gives_dates_and_is_held_to_the_period(server):
    rows = [
        {"name": name, "url": f"https://example.com/{name}", "summary": "涨了", "datePublished": day}
        for name, day in (
            ("new", "2026-09-04T08:00:00+08:00"),
            ("old", "2020-01-01T00:00:00+08:00"),
            ("any", None),
        )
    ]
    server.reply({"code": 200, "data": {"webPages": {"value": rows}}})
    hits = (await search(server, "bocha", "茶叶", since=date(2026, 1, 1), until=date(2026, 10, 1))).hits
    assert [(hit.title, hit.published) for hit in hits] == [("new", date(2026, 9, 4)), ("any", None)]
    asked = server.requests[0]
    assert (asked.path, asked.fields["freshness"]) == ("/v1/web-search", "2026-01-01..2026-10-01")


async def test_brave(server):
    row = {
        "title": "Tea &amp; cake",
        "url": "https://example.com/",
        "description": "<strong>Tea</strong> is up",
    }
    server.reply({"type": "search", "web": {"results": [row]}})
    assert (await search(server, "brave", "茶葉價格")).hits == [Hit("Tea & cake", row["url"], "Tea is up")]
    asked = server.requests[0]
    assert (asked.path, asked.headers["X-Subscription-Token"]) == ("/res/v1/web/search", "secret")
    assert asked.fields == {"q": "茶葉價格", "count": "5", "country": "TW", "search_lang": "zh-hant"}
    server.reply({"type": "search"})
    assert (await search(server, "brave")).hits == []
    image = {"url": "https://example.com/a.png", "width": 4, "height": 3}
    server.reply({"type": "images", "results": [{"title": "Leaf", "url": row["url"], "properties": image}]})
    assert (await search(server, "brave", images=True)).hits == [
        Hit("Leaf", row["url"], "", image["url"], "4x3")
    ]
    assert server.requests[-1].path == "/res/v1/images/search"


@pytest.mark.parametrize(
    ("name", "status", "body", "gist"),
    [
        ("searxng", 403, "Forbidden", "JSON is off"),
        ("searxng", 401, "Who?", "Login needed"),
        ("searxng", 429, "Too Many Requests", "Rate-limited"),
        ("searxng", 200, "<html>Are you a robot?", "Not search results"),
        ("searxng", 200, ["a", "list"], "Not search results"),
        ("searxng", 200, {"results": [], "padding": "x" * 5_000_000}, "Not search results"),
        ("searxng", 502, "Bad Gateway", "Error 502"),
        ("tavily", 401, {"detail": {"error": "Unauthorized"}}, "Key refused"),
        ("tavily", 432, {}, "Allowance used up"),
        ("tavily", 403, "Forbidden", "Blocked"),
        ("brave", 422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, "Key refused"),
        ("brave", 429, {"error": {"code": "RATE_LIMITED"}}, "Rate-limited"),
        ("brave", 429, {"error": {"code": "QUOTA_LIMITED"}}, "Allowance used up"),
        ("brave", 200, {"type": "ErrorResponse"}, "Not search results"),
    ],
)
async def test_each_refusal_is_told_apart(server, name, status, body, gist):
    server.reply(body, status)
    assert (await failure(server, name)).gist == gist


async def test_a_redirect_takes_neither_query_nor_key_elsewhere(server):
    with SearchServer() as other:
        server.reply("", 307, Location=f"{other.url}/search?q=tea")
        error = await failure(server, "brave")
        assert (error.gist, error.said, other.requests) == ("Redirected", f"{other.url}/search", [])


async def test_a_server_that_is_down_or_hangs(server, monkeypatch):
    monkeypatch.setattr(engine, "TIMEOUT_SECONDS", 0.2)
    server.hangs = True
    assert (await failure(server, "searxng")).gist == "Timed out"
    monkeypatch.setattr(engine, "TIMEOUT_SECONDS", 30)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server.url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert (await failure(server, "searxng")).gist == "Unreachable"


async def test_a_models_key_never_goes_to_a_search_service(server, monkeypatch):
    monkeypatch.setenv("SAYSO_API_KEY", "from-the-environment")
    keys = Keys()
    keys.set(server.url, "for-a-model-on-the-same-server")
    chosen = SearchEngine(Search(engine="tavily", url=server.url), keys)
    with pytest.raises(SearchError, match="needs a key"):
        await chosen.search(Query("tea", 1))
    assert server.requests == []
    keys.set(server.url, "for-search", "search")
    server.reply({"results": []})
    await chosen.search(Query("tea", 1))
    assert server.requests[0].headers["Authorization"] == "Bearer for-search"
