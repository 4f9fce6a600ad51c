"""Web sites on loopback: a hot list that a script draws, a login, and whatever pages a test gives."""

import json
import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

from support.loopback import Loopback

HOT_LIST = [
    ("国产大模型发布新版本", "123.4万"),
    ("多地迎来今冬首场降雪", "98.7万"),
    ("高铁新线开通 全程缩短至2", "1.2亿"),
    ("博物馆夜场一票难求", "45万"),
    ("年轻人爱上逛菜市场", "8765"),
]
PASSWORD = "correct horse"


@dataclass
class Reply:
    """`body` is text, bytes, or an iterable of bytes that is sent with no length."""

    body: object = ""
    status: int = 200
    kind: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def form(self):
        return {name: values[0] for name, values in parse_qs(self.body.decode()).items()}


class WebSite(Loopback):
    """`pages` maps a path to HTML, a `Reply`, or a function from the `Request` to either."""

    def __init__(self, pages=None):
        self.pages, self.requests = dict(pages or {}), []
        self.connections = 0

    def __enter__(self):
        self.url = self.serve(_Handler)
        self.name = self.url.removeprefix("http://")
        return self

    @property
    def paths(self):
        return [request.path for request in self.requests if request.path != "/favicon.ico"]

    def hang(self, _):
        """A page that never comes."""
        self.closing.wait()
        return ""


def redirect(url, status=302, **headers):
    return Reply(status=status, headers={"Location": url, **headers})


def png(red=200, green=60, blue=60, side=48):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = (b"\0" + bytes([red, green, blue]) * side) * side
    head = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", head)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


def hot_list():
    """A script fills `/` with `li.item`s, each with `.title` (to `/topic/N`), `.heat` and `/img/N.png`."""
    items = [{"rank": n, "title": title, "heat": heat} for n, (title, heat) in enumerate(HOT_LIST, 1)]
    pages = {"/": _HOT_LIST_PAGE, "/api/hot": Reply(json.dumps(items), kind="application/json")}
    for n, (title, heat) in enumerate(HOT_LIST, 1):
        pages[f"/img/{n}.png"] = Reply(png(45 * n, 90, 255 - 40 * n), kind="image/png")
        pages[f"/topic/{n}"] = f"<title>{title}</title><h1>{title}</h1><p>这个话题的热度是{heat}。</p>"
    return WebSite(pages)


def login():
    """`/` is a form, until any user has sent it with `PASSWORD`."""

    def home(request):
        known = "session=granted" in request.headers.get("Cookie", "")
        return "<title>Account</title><h1>Your orders</h1>" if known else _LOGIN_PAGE

    def enter(request):
        if request.form.get("password") != PASSWORD:
            return Reply("<h1>Wrong password</h1>", status=403)
        return redirect("/", 303, **{"Set-Cookie": "session=granted; HttpOnly"})

    return WebSite({"/": home, "/enter": enter})


_HOT_LIST_PAGE = """<!doctype html><html lang="zh"><title>今日热榜</title>
<style>
  body { font: 20px sans-serif; margin: 24px auto; width: 720px }
  ol { padding: 0 } .item { display: flex; gap: 16px; align-items: center; margin: 12px 0 }
  .heat { margin-left: auto; color: #d33 }
</style>
<nav><a href="/">首页</a> <a href="/about">关于我们</a></nav>
<h1>今日热榜</h1><ol id="list"></ol><footer>版权所有</footer>
<script>
  fetch("/api/hot").then((reply) => reply.json()).then((items) => {
    list.innerHTML = items.map(({ rank, title, heat }) => `<li class="item">`
      + `<img src="img/${rank}.png" alt="配图">`
      + `<a class="title" href="topic/${rank}">${title}</a><span class="heat">${heat}</span></li>`).join("");
  });
</script>"""

_LOGIN_PAGE = """<!doctype html><title>Sign in</title><h1>Sign in</h1>
<form method="post" action="/enter">
  <p><label>User <input name="user" autofocus></label>
  <p><label>Password <input name="password" type="password"></label>
  <p><button>Enter</button>
</form>"""


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.server.owner.connections += 1
        with suppress(ConnectionError):  # the browser may lose interest
            super().handle()

    def do_GET(self):
        site, length = self.server.owner, int(self.headers.get("Content-Length", 0))
        site.requests.append(
            request := Request(self.command, self.path, self.headers, self.rfile.read(length))
        )
        page = site.pages.get(request.path, Reply("<h1>Not found</h1>", status=404))
        reply = page(request) if callable(page) else page
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        sized = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        for name, value in {"Content-Type": reply.kind, **sized, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if sized else body:
            self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass
