"""The real ddgs, through a proxy on loopback that answers in place of every engine."""

import asyncio
import json
import ssl
import threading
from contextlib import suppress
from datetime import datetime
from functools import partial
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs

import ddgs
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from ddgs.engines import ENGINES

from sayso.core.base.keys import Keys
from sayso.core.base.settings import Search
from sayso.core.search import keyless
from sayso.core.search.engine import SearchEngine
from sayso.core.search.errors import SearchError
from sayso.core.search.results import Hit, Query
from support import until
from support.loopback import Loopback

RESULT = '<div class="body"><h2>茶叶</h2><a href="https://example.com/tea">上涨一成</a></div>'


class Engines(Loopback):
    """Each host answers as `hosts` says, or else with `status` and an empty page. None is no connection."""

    def __init__(self, tls):
        self.tls, self.hosts, self.status, self.asked, self.forms = tls, {}, 200, [], {}
        self.answering = threading.Event()
        self.answering.set()

    def __enter__(self):
        self.url = self.serve(Tunnel)
        return self


class Tunnel(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        engines, self.host = self.server.owner, self.path.partition(":")[0]
        engines.asked.append(self.host)
        engines.answering.wait()
        self.status, self.text = engines.hosts.get(self.host, (engines.status, "<html></html>"))
        if self.status is None:
            return
        self.send_response(200)
        self.end_headers()
        with suppress(OSError), engines.tls.wrap_socket(self.request, server_side=True) as self.request:
            self.setup()
            self.handle_one_request()

    def do_GET(self):
        form = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.owner.forms[self.host] = parse_qs(form.decode())
        self.send_response(self.status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", len(self.text.encode()))
        self.end_headers()
        self.wfile.write(self.text.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


def self_signed(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=engines")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2099, 1, 1)
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.fixture(autouse=True)
def web(monkeypatch, tmp_path):
    with Engines(self_signed(tmp_path / "engines.pem")) as web:
        monkeypatch.setattr("urllib.request.getproxies", lambda: {"https": web.url})
        monkeypatch.setattr("urllib.request.proxy_bypass", lambda _: False)
        ddgs.DDGS()  # the class is loaded on first use, which would undo the next line
        monkeypatch.setattr(ddgs, "DDGS", partial(ddgs.DDGS, verify=False))
        yield web
        web.answering.set()
        for thread in searching():
            thread.join()


def searching():
    return [thread for thread in threading.enumerate() if thread.name == "search"]


def search(text="tea", images=False, count=8):
    return SearchEngine(Search(), Keys()).search(Query(text, count, images))


async def test_a_chinese_query_gets_its_region_and_says_who_did_not_answer(web):
    web.status, web.hosts = 403, {"html.duckduckgo.com": (200, RESULT), "search.brave.com": (None, "")}
    found = await search("茶叶价格")
    assert found.hits == [Hit("茶叶", "https://example.com/tea", "上涨一成")]
    assert found.silent == "brave: no connection"
    sent = web.forms["html.duckduckgo.com"]
    assert (sent["q"], sent["l"]) == (["茶叶价格"], ["cn-zh"])


async def test_pictures(web):
    row = {"title": "Leaf", "image": "https://example.com/a.png", "url": "https://example.com/"}
    answer = {"results": [row | {"width": 4, "height": 3}], "token": "vqd='1'"}
    web.hosts = {"duckduckgo.com": (200, json.dumps(answer))}
    assert (await search(images=True)).hits == [Hit("Leaf", row["url"], "", row["image"], "4x3")]


async def test_no_engine_is_asked_once_there_are_enough_results(web):
    web.hosts = {"html.duckduckgo.com": (200, RESULT)}
    await search(count=1)
    assert web.asked[-1] == "html.duckduckgo.com"


@pytest.mark.parametrize(
    ("status", "gist"),
    [(200, "Nothing found, or blocked"), (403, "Nothing found, or blocked"), (None, "Unreachable")],
)
async def test_a_refusal_is_never_reported_as_a_search_that_worked(web, status, gist):
    web.status, web.hosts = status, {"en.wikipedia.org": (200, '["tea", [], [], []]')}
    with pytest.raises(SearchError) as caught:
        await search()
    assert caught.value.gist == gist
    assert web.asked.count("en.wikipedia.org") == 1  # ddgs asks every engine if it does not know a name


async def test_cancelling_neither_waits_nor_lets_the_query_go_further(web):
    web.answering.clear()
    task = asyncio.create_task(search())
    await until(lambda: len(web.asked) == 2)
    task.cancel()
    await asyncio.wait([task])
    assert searching()
    web.answering.set()
    await until(lambda: not searching())
    assert len(web.asked) == 2


def test_an_engine_that_ddgs_has_turned_off_is_not_asked_for(monkeypatch):
    monkeypatch.delitem(ENGINES["text"], "brave")
    assert keyless._engines(images=False) == ["duckduckgo", "mojeek", "startpage", "yahoo"]
