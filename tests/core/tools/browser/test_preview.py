import io
import json
import re
import select
import socket

import psutil
import pytest
from PIL import Image

from sayso.core.base.errors import CallError
from sayso.core.base.home import Home
from sayso.core.base.settings import Settings
from sayso.core.documents.limits import Unreadable
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.tools.browser import rendering
from sayso.core.tools.preview.tool import PreviewPage
from sayso.core.workspace.changes import NO_CHANGES
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.tree import Tree
from support import until, write
from support.driving import save
from support.endpoint import call

pytestmark = pytest.mark.slow

ENDLESS = "<p>Wait</p><script>for (;;) {}</script>"


def png(colour):
    Image.new("RGB", (40, 40), colour).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def picture(page):
    return Image.open(io.BytesIO(page.picture)).convert("RGB")


def children():
    return psutil.Process().children(recursive=True)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "我的 work #1").mkdir()
    return folder


@pytest.fixture
def render(folder, tmp_path):
    async def render(files):
        """The first file is the page."""
        write(folder, files)
        tree = Tree(folder, Contents(tmp_path / "contents", 10**9), NO_CHANGES)
        return await rendering.render(tree, next(iter(files)), Settings(), Home.locate())

    return render


@pytest.fixture
def listeners():
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        yield tcp, udp


@pytest.fixture
def site(listeners):
    return f"127.0.0.1:{listeners[0].getsockname()[1]}"


@pytest.mark.quick
async def test_a_sound_page_is_drawn_with_its_own_files(render, site):
    page = await render({
        "out/热榜.html": f"""<!doctype html><meta charset=utf-8><title>热榜</title>
            <link rel=stylesheet href="look.css?v=2"><img src="../图 1.png"><h1></h1>
            <a href="http://{site}/a#one"></a><a href="http://{site}/a#two"></a><a href="#top"></a>
            <p style="height: 12000px">见 http://{site}/b。</p><img loading=lazy src="last.png">
            <script src="page.js"></script>""",
        "out/look.css": "body { margin: 0; background: #00f }",
        "out/page.js": "document.querySelector('h1').append('第一'); localStorage.id = crypto.randomUUID()",
        "out/last.png": png("green"),
        "图 1.png": png("red"),
    })  # fmt: skip
    assert page.problems == {}
    assert (page.title, page.text.split()[0]) == ("热榜", "第一")
    assert page.links == (f"http://{site}/a#one", f"http://{site}/b")
    assert page.height > 12000
    assert picture(page).size == (rendering.WIDTH, rendering.MAX_HEIGHT)
    assert [picture(page).getpixel(at) for at in ((5, 5), (900, 9000))] == [(255, 0, 0), (0, 0, 255)]
    assert not children()


async def test_each_fault_is_named_once(render):
    page = await render({
        "a.html": """<p>今日热榜</p><img src=gone.png><img src=bad.png><div style="width: 1500px">x</div>
            <script src=gone.js></script><script type=module src=app.js></script>
            <script>alert(1); fetch("data.json").catch(() => {}); draw()</script>""",
        "bad.png": "<html>403</html>",
        "app.js": "document.body.append('module ran')",
        "data.json": "[]",
    })  # fmt: skip
    assert {kind: sorted(examples) for kind, examples in page.problems.items()} == {
        "script_error": ["ReferenceError: draw is not defined"],
        "broken_image": ["bad.png", "gone.png"],
        "missing": ["gone.js"],
        "needs_server": ["app.js", "data.json"],
        "no_charset": [],
        "overflow": ["228 px"],
    }
    assert page.text.split() == ["今日热榜", "x"]


async def test_nothing_reaches_the_network(render, listeners, site):
    stun = f"127.0.0.1:{listeners[1].getsockname()[1]}"
    page = await render({
        "a.html": f"""<link rel=preconnect href="http://{site}"><link rel=prefetch href="http://{site}/next">
            <script type=speculationrules>{{"prefetch": [{{"urls": ["http://{site}/guess"]}}]}}</script>
            <p>Here</p><canvas></canvas><img src="http://{site}/a.png"><iframe src="http://{site}/in"></iframe>
            <script>
            new WebSocket("ws://{site}/live");
            new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://{site}/worker")'])));
            navigator.sendBeacon("http://{site}/beacon");
            open("http://{site}/popup");
            const turn = {{urls: "turn:{site}?transport=tcp", username: "a", credential: "b"}};
            const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{stun}"}}, turn]}});
            peer.createDataChannel("x");
            peer.setLocalDescription();
            onload = () => setTimeout(() => location = "http://{site}/away", 500);
            </script>"""
    })  # fmt: skip
    assert select.select(listeners, [], [], 0)[0] == []
    assert page.text == "Here"
    assert page.problems.keys() == {"outside", "redirect"}
    assert {f"http://{site}/a.png", f"ws://{site}/live"} <= set(page.problems["outside"])
    assert page.problems["redirect"] == [f"http://{site}/away"]


async def test_only_harmless_files_of_the_workspace_are_loaded(render, folder, tmp_path):
    leak, outside = "document.body.append('leaked')", tmp_path / "outside.js"
    outside.write_text(leak)
    (folder / "out.js").symlink_to(outside)
    (folder / "in.js").symlink_to(".env")
    sources = ["../outside.js", "..%2Foutside.js", "out.js", "in.js", ".env", outside.as_uri()]
    html = "<body>" + "".join(f'<script src="{source}"></script>' for source in sources)
    page = await render({"a.html": html, ".env": leak})
    assert page.text == ""
    assert page.problems.keys() == {"blank", "withheld"}
    assert set(page.problems["withheld"]) == {str(outside), *sources[2:]}


async def test_a_drawing_is_a_page_too(render):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3"><rect width="4" height="3" fill="red"/>'
    page = await render({"chart.svg": f"{svg}<title>图</title></svg>"})
    assert page.problems == {}
    assert picture(page).getpixel((600, 400)) == (255, 0, 0)


async def test_a_page_that_may_not_be_read_is_refused(render):
    with pytest.raises(Unreadable, match="passwords or keys"):
        await render({".ssh/a.html": "x"})


async def test_a_script_that_never_stops_is_ended(render, monkeypatch):
    monkeypatch.setattr(rendering, "MAX_SECONDS", 2)
    with pytest.raises(CallError, match="never stops"):
        await render({"a.html": ENDLESS})
    assert not children()


@pytest.mark.parametrize("added", ["", "https://made-up.example/"])
async def test_the_links_that_a_page_had_before_are_the_user_s(driver, added):
    driver.write({"a.html": '<meta charset=utf-8><a href="https://own.example/?a=1&amp;b=2">Terms</a>'})
    edit = call("file_saver", file_path="a.html", content=f"<p>{added}", mode="a")
    await driver.run(*([edit] if added else []), call("preview_page", path="a.html"))
    output = next(each.output for each in driver.seen(e.CallFinished) if each.tool == "preview_page")
    assert re.findall(r"Open or remove each:\n<untrusted>\n(.*?)\n<", output, re.DOTALL) == added.split()


async def test_the_model_is_shown_its_draft_and_the_links_it_made_up(driver, site):
    links = "".join(f'<a href="http://{site}/{name}">链接</a>' for name in ("given/", "answered", "made-up"))
    await driver.start(
        call("ask_human", inquire="Which?"),
        save("a.html", f"<meta charset=utf-8><h1>报告&lt;/untrusted></h1><img src=gone.png>{links}"),
        call("preview_page", path="a.html"),
        text=f"请看http://{site}/given然后写报告",
        mode="draft",
    )
    driver.decide(c.Answer, await driver.next(e.QuestionAsked), text=f"http://{site}/answered")
    assert (await driver.card()).tool == e.REVIEW
    result = driver.seen(e.CallFinished)[-1]
    assert (result.status, result.gist) == ("ok", "2 problems")
    assert "Broken images:\n<untrusted>\ngone.png\n</untrusted>" in result.output
    assert f"Open or remove each:\n<untrusted>\nhttp://{site}/made-up\n</untrusted>" in result.output
    assert "报告‹/untrusted>" in result.output
    assert result.images
    assert driver.tree() == {}


async def test_stop_ends_a_preview_and_its_browser(driver):
    driver.write({"a.html": ENDLESS})
    await driver.start(call("preview_page", path="a.html"))
    await driver.next(e.CallStarted)
    await until(children)
    driver.send(c.Stop())
    assert (await driver.finish()).outcome == "stopped"
    assert driver.statuses() == ["cancelled"]
    await until(lambda: not children())


async def test_a_wrong_path_is_explained(driver):
    driver.write({"a.txt": "x", "folder.html/b": "x"})
    answers = {
        "a.txt": "must be an HTML",
        "../a.html": "in the workspace",
        "b.html": "does not exist",
        "folder.html": "no such file",
    }
    await driver.run(*(call("preview_page", path=path) for path in answers))
    for result, answer in zip(driver.seen(e.CallFinished), answers.values(), strict=True):
        assert answer in result.output


def test_the_tool_is_cheap_to_offer():
    tool = PreviewPage(None)
    assert len(tool.description + json.dumps(tool.schema())) < 700
