import pytest

from sayso.core.task import commands as c
from sayso.core.task import events as e
from support.documents import pdf
from support.driving import view
from support.endpoint import call
from support.sites import Reply, redirect

MENU = "<nav>" + "".join(f'<a href="/{n}">Section {n}</a>' for n in range(50)) + "</nav>"
TEXT = (
    "<p>The lamp costs <s>89</s> 59, and lasts 10<sup>5</sup> hours in the tests that were run this year.</p>"
)
ARTICLE = f'<title>Lamps</title><meta name="date" content="2026-09-04">{MENU}<article>{TEXT}</article>'


def read(*urls, **more):
    return call("read_pages", urls=list(urls), **more)


async def test_main_text_dates_and_failures_come_in_one_result_and_are_kept(driver, serve):
    chinese = Reply("<p>仓库本周五停止发货，请提前下单。</p>".encode("gbk"), kind="text/html; charset=gbk")
    site = serve({"/a": ARTICLE, "/b": Reply(pdf("Yield rose"), kind="application/pdf"), "/c": chinese})
    await driver.run(read(*(f"{site.url}/{name}" for name in "abcd")))
    heard = driver.model.heard()
    for words in ("~~89~~ 59", "10⁵", "2026-09-04", "Yield rose", "仓库本周五", "HTTP 404"):
        assert words in heard
    assert "Section 4" not in heard
    assert len(driver.seen(e.ApprovalRequested)) == 1
    source = driver.task.state.sources[f"{site.url}/a"]
    assert (source.title, source.published) == ("Lamps", "2026-09-04")
    assert "The lamp costs" in driver.read(source.copy_path)


async def test_a_redirect_to_a_new_site_asks_before_it_is_followed(driver, serve):
    other = serve({"/": ARTICLE})
    site = serve({"/": redirect(other.url)})
    await driver.start(read(site.url))
    driver.approve(await driver.card())
    card = await driver.card()
    assert (card.warnings[0].path, other.requests) == (other.name, [])
    driver.approve(card)
    await driver.finish()
    assert "The lamp costs" in driver.model.heard()
    assert len(site.requests) == 1


async def test_a_long_page_comes_in_parts_or_by_query(driver, serve):
    body = "".join(
        f"<p>Paragraph {n} speaks at some length of ordinary lamps and their shades.</p>" for n in range(900)
    )
    site = serve({"/": f"<article>{body}<p>Sodium glows yellow.</p></article>"})
    await driver.run(read(site.url, part=2), read(site.url, query="sodium"))
    assert "[Part 2 of" in driver.model.heard(1)
    assert "Sodium glows yellow." in driver.model.heard()
    assert len(driver.model.heard()) < 400


@pytest.mark.slow
async def test_a_page_that_scripts_draw_is_read_in_the_browser(driver, serve):
    site = serve({"/": f"<body><script>document.body.innerHTML = `<article>{TEXT}</article>`</script>"})
    await driver.run(read(site.url))
    assert "The lamp costs" in driver.model.heard()


@pytest.mark.usefixtures("made_up_names")
async def test_after_files_and_the_web_a_composed_address_asks_despite_all_sites(driver, serve):
    port = serve({"/": ARTICLE}).name.partition(":")[2]
    first, given, leak = (f"http://{name}.example:{port}/" for name in "abc")
    driver.write({"pay.txt": "salary 9000"})
    script = read(first), read(f"{leak}early"), view("pay.txt"), read(given), read(f"{leak}?q=9000")
    await driver.start(*script, text=f"Look at {given} too.")
    driver.approve(await driver.card(), permits=("read:*",))
    card = await driver.card()
    assert f"{leak}?q=9000" in card.warnings[0].text
    assert len(driver.seen(e.CallFinished)) == 4


async def test_an_address_that_the_user_typed_needs_no_card_until_its_site_is_revoked(driver, serve):
    site = serve({"/a": ARTICLE})
    await driver.start(read(f"{site.url}/a"), text=f"总结{site.url}/a的内容")
    await driver.finish()
    driver.send(c.RevokePermit(key=next(iter(driver.task.state.permits))))
    driver.model.script.append(read(f"{site.url}/a"))
    driver.send(c.Say(text="Again."))
    await driver.card()
    assert len(site.requests) == 1


async def test_a_file_name_in_the_request_is_no_address(driver):
    await driver.start(read("https://notes.md/"), text="Tidy notes.md")
    assert (await driver.card()).warnings[0].path == "notes.md"
