import pytest

pytestmark = pytest.mark.slow


async def opened(surfer, serve, html):
    site = serve({"/": html, "/inner": "<p>The depot closes on Friday.</p>"})
    await surfer.start()
    await surfer.does("go_to_url", url=site.url)
    return site


async def test_an_upload_always_asks_and_names_the_file_and_the_site(surfer, serve):
    surfer.driver.write({"receipt.txt": "paid", ".env": "KEY=1"})
    field = '<input type=file id=f hidden onchange="f.files[0].text().then(text => this.after(text))">'
    site = await opened(surfer, serve, f'{field}<button onclick="f.click()">Add</button>')
    ref = surfer.ref("Add")
    assert (
        "upload"
        in (await surfer.approve(await surfer.asks("click_element", ref=ref), with_offers=True)).output
    )
    assert "passwords or keys" in (await surfer.freely("upload", ref=ref, path=".env")).output
    card = await surfer.asks("upload", ref=ref, path="receipt.txt")
    assert card.presentation.headline == f"Upload receipt.txt to {site.name}"
    assert "paid" in (await surfer.approve(card)).output


async def test_hover_dialogs_keys_and_styled_boxes(surfer, serve):
    html = """<style>ul{display:none} div:hover ul{display:block; position:fixed; right:0}</style>
    <div><a href=#>Menu</a><ul><li>Third</ul></div><button disabled>Off</button>
    <button onclick="this.after(confirm('Send?') + ' ' + confirm('Really?'))">Send</button>
    <input aria-label=City onkeyup="hint.textContent = this.value + 'ssels'"><p id=hint></p>
    <label style="position:relative"><input type=checkbox><i style="position:absolute; inset:-9px"></i>
    Agree</label>"""
    await opened(surfer, serve, html)
    assert "Third" in (await surfer.freely("hover", ref=surfer.ref("Menu"))).output
    card = await surfer.asks("click_element", ref=surfer.ref("Send"), accept=True)
    assert "the answer is OK" in card.presentation.terms
    assert "true false" in (await surfer.approve(card)).output
    assert "Brussels" in (await surfer.does("input_text", ref=surfer.ref("City"), text="Bru")).output
    assert "[checked]" in (await surfer.does("click_element", ref=surfer.ref("Agree"))).output
    refusal = (await surfer.does("click_element", ref=surfer.ref("Off"))).output
    assert "It is disabled." in refusal
    assert "Call log" not in refusal


async def test_extraction_keeps_what_carries_meaning(surfer, serve):
    html = """<style>.old{text-decoration:line-through}</style><textarea>A draft</textarea>
    <p><span class=old>240</span> 199, 10<sup>6</sup> <svg aria-label="In stock" width=9 height=9></svg></p>
    <iframe src=/inner></iframe>"""
    await opened(surfer, serve, html)
    text = (await surfer.freely("extract_content")).output
    assert all(words in text for words in ("~~240~~ 199", "10⁶", "[In stock]", "A draft", "The depot closes"))
