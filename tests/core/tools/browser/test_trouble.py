import asyncio
import json
import os
import sys
from contextlib import suppress

import psutil
import pytest

from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.core.tools.browser import session
from support import until
from support.endpoint import call
from support.sites import WebSite

pytestmark = pytest.mark.slow


def alive(processes):
    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return list(filter(runs, processes))


async def test_next_call_works_after_a_hang_or_a_dialog(surfer, serve, monkeypatch):
    site = serve({"/": "<h1>Fine</h1>", "/spin": "<script>while (true);</script>"})
    site.pages["/hang"] = site.hang
    site.pages["/half"] = "<h1>First half</h1><script src=/hang></script>"
    site.pages["/ask"] = "<script>alert('Hello'); document.write(confirm('Sure?'))</script>"
    await surfer.does("go_to_url", url=site.url)
    for action, arguments, said in (
        ("go_to_url", {"url": f"{site.url}/hang"}, "did not answer"),
        ("go_to_url", {"url": f"{site.url}/spin"}, "did not answer"),
        ("execute_js", {"script": "while (true);"}, "did not answer"),
    ):
        with monkeypatch.context() as patched:
            patched.setattr(session, "TIMEOUT_SECONDS", 1.5)
            result = await surfer.does(action, **arguments)
        assert (result.status, said in result.output) == ("error", True)
        assert "Fine" in (await surfer.freely("go_to_url", url=site.url)).output

    asked = (await surfer.freely("go_to_url", url=f"{site.url}/ask")).output
    assert all(text in asked for text in ("Hello", "Cancel: Sure?", "false"))
    site.pages["/framed"] = "<h1>Around</h1><iframe src=/hang></iframe><iframe src=/></iframe>"
    framed = (await surfer.freely("go_to_url", url=f"{site.url}/framed")).output
    assert all(text in framed for text in ("Around", "Fine"))
    with WebSite() as gone:
        pass
    assert "refused" in (await surfer.does("go_to_url", url=gone.url)).output
    monkeypatch.setattr(session, "TIMEOUT_SECONDS", 4)
    assert "First half" in (await surfer.freely("go_to_url", url=f"{site.url}/half")).output


async def test_crashed_page_or_browser_is_replaced_and_stop_ends_a_wait(surfer, serve, driver):
    site = serve({"/": "<h1>Fine</h1>"})
    site.pages["/hang"] = site.hang
    await surfer.does("go_to_url", url=site.url)
    browser = surfer.browsing._session.chromium.process
    renderers = [each for each in browser.children(recursive=True) if "=renderer" in " ".join(each.cmdline())]
    assert ("--no-sandbox" in browser.cmdline()) == (sys.platform != "win32" and os.geteuid() == 0)
    for renderer in renderers:
        renderer.kill()
    # One of them is the spare that a new tab would be given, so the browser must have seen them all end.
    await until(lambda: not (surfer.browsing.url or any(each.is_running() for each in renderers)))
    assert "Fine" in (await surfer.freely("go_to_url", url=site.url)).output

    surfer.send("go_to_url", url=f"{site.url}/hang")
    await until(lambda: "/hang" in site.paths)
    browser.kill()
    assert "crashed" in (await surfer.next()).output
    assert "Fine" in (await surfer.freely("go_to_url", url=site.url)).output

    surfer.send("go_to_url", url=f"{site.url}/hang")
    await until(lambda: site.paths.count("/hang") == 2)
    driver.send(c.Stop())
    assert (await driver.finish()).outcome == "stopped"
    assert driver.seen(e.CallFinished)[-1].status == "cancelled"
    browser = surfer.browsing._session.chromium.process
    family = [browser, *browser.parents()[:1], *browser.children(recursive=True)]
    await driver.task.close()
    await until(lambda: not alive(family))


async def test_browser_does_not_outlive_a_killed_sayso(serve, model, tmp_path):
    model.script += [call("browser_use", action="go_to_url", url=serve({"/": "Fine"}).url)]
    model.script += [call("ask_human", inquire="Well?")]
    sayso = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", "from sayso.desktop.launch import main; main()", "run", "Look.", "--json"),
        *("--workspace", tmp_path, "--base-url", model.url, "--model", "scripted"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        while (event := json.loads(await sayso.stdout.readline()))["type"] != "question_asked":
            if event["type"] == "approval_requested":
                sayso.stdin.write(b'{"type": "approve", "request_id": "%s"}\n' % event["request_id"].encode())
        family = psutil.Process(sayso.pid).children(recursive=True)
    finally:
        sayso.kill()
        await sayso.communicate()
    assert "Fine" in model.heard()
    await until(lambda: not alive(family))
