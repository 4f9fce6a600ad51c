import threading

import pytest

from sayso.core.base.home import Home
from sayso.core.task import commands as c
from sayso.core.tools.browser import takeover
from sayso.core.tools.browser.chromium import Chromium
from support import until
from support.endpoint import Turn, call
from support.sites import PASSWORD, WebSite, login


def go(url):
    return call("browser_use", action="go_to_url", url=url)


async def open_tab(user):
    user.page.tabs.setCurrentWidget(pane := user.page.browser)
    return pane, (await user.page.task.task.prepare()).browser


def shows(pane, channel):
    image = pane.view.image
    return (
        not image.isNull()
        and image.pixelColor(600, 400).getRgb()[channel] > 200 > image.pixelColor(600, 400).green()
    )


@pytest.fixture
def windows(monkeypatch):
    """The browsers that the user is given. They open no window here, where there may be no screen."""
    opened = []

    class Unseen:
        @staticmethod
        async def launch(playwright, options, proxy):
            assert options.pop("headless") is False
            opened.append(await Chromium.launch(playwright, options, proxy))
            return opened[-1]

    monkeypatch.setattr(takeover, "Chromium", Unseen)
    return opened


async def test_page_is_shown_live_while_the_tab_is_visible(user):
    with WebSite({"/": "<body bgcolor=red>"}) as site:
        await user.start(go(site.url))
        await until(lambda: user.state.requests)
        pane, browsing = await open_tab(user)
        await user.reads("No page is open", pane)
        user.page.tabs.setCurrentWidget(user.page.review)
        approval = c.Approve(request_id=(await user.card()).request.request_id)
        user.page.tabs.tabBarClicked.emit(user.page.tabs.indexOf(user.page.access))
        user.page.task.send(approval)
        await user.finished()
        assert pane.view.image.isNull()

        await open_tab(user)
        await until(lambda: shows(pane, 0))
        assert pane.address.text() == f"{site.url}/"
        await browsing.tab.page.evaluate("document.bgColor = 'blue'")
        await until(lambda: shows(pane, 2))


@pytest.mark.parametrize("ending", ["hand back", "close"])
async def test_user_logs_in_while_the_agent_waits(user, model, windows, ending):
    with login() as site:
        later = threading.Event()
        await user.start(go(site.url), Turn(hold=later) + call("browser_use", action="outline"))
        await user.click((await user.card()).approve)
        await until(lambda: len(model.requests) == 2)
        pane, _ = await open_tab(user)
        await user.click("Take over")
        pane.keep_logins.click()
        page = await until(
            lambda: windows and [p for c in windows[0].browser.contexts for p in c.pages if "http" in p.url]
        )
        later.set()
        await until(lambda: user.state.progress)
        await page[0].get_by_label("User").fill("ada-lovelace")
        await page[0].get_by_label("Password").fill(PASSWORD)
        await page[0].get_by_role("button").click()
        await page[0].get_by_text("Your orders").wait_for()
        await page[0].goto(f"{site.url}/?q=ada-lovelace")
        await page[0].evaluate("localStorage.token = 'stored'")
        assert len(model.requests) == 2

        await (user.click("Hand back") if ending == "hand back" else page[0].close())
        await user.finished()
        assert "Your orders" in model.heard()
        assert "took over" in model.heard()
        assert not windows[0].browser.is_connected()
        stored = b"".join(path.read_bytes() for path in Home.locate().data.glob("log.sqlite*"))
        assert not any(typed in f"{model.requests}{stored}" for typed in ("ada-lovelace", PASSWORD))

        kept = Home.locate().browser / "logins.json"
        assert all(text in kept.read_text() for text in ("granted", "stored"))
        await open_tab(user)
        await user.click("Forget logins")
        await user.reads("forgotten", pane)
        assert not kept.exists()
