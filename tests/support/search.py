"""A search service on the loopback interface: SearXNG, unless it is told to answer otherwise."""

import json
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from support.loopback import Loopback


def page(title, url, content=""):
    return {"title": title, "url": url, "content": content, "category": "general"}


def picture(title, url, image, resolution="800 x 600"):
    return {"title": title, "url": url, "img_src": image, "resolution": resolution, "category": "images"}


@dataclass
class Asked:
    path: str
    fields: dict
    headers: object


class SearchServer(Loopback):
    """Answers every query with those of `results` that are in its category. `settings` is TOML to use it."""

    def __init__(self, *results):
        self.results, self.unresponsive, self.requests = list(results), [], []
        self.hangs, self._reply = False, None

    def __enter__(self):
        self.url = self.serve(_Handler)
        self.settings = f'[search]\nengine = "searxng"\nurl = "{self.url}"\n'
        return self

    @property
    def queries(self):
        return [asked.fields["q"] for asked in self.requests]

    def reply(self, body, status=200, **headers):
        """From now on, send this: text as a web page, and anything else as JSON."""
        self._reply = body, status, headers

    def answer(self, asked):
        self.requests.append(asked)
        if self.hangs:
            self.closing.wait()
        if self._reply:
            return self._reply
        if asked.path != "/search" or asked.fields.get("format") != "json":
            return "<!doctype html><title>SearXNG</title>", 200, {}
        results = [
            row for row in self.results if row["category"] == asked.fields.get("categories", "general")
        ]
        return (
            {"query": asked.fields["q"], "results": results, "unresponsive_engines": self.unresponsive},
            200,
            {},
        )


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # the client may cancel
            super().handle()

    def do_GET(self):
        self._respond(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self._respond(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def log_message(self, *_):
        pass

    def _respond(self, fields):
        body, status, headers = self.server.owner.answer(
            Asked(urlsplit(self.path).path, fields, self.headers)
        )
        is_page = isinstance(body, str)
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html" if is_page else "application/json",
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if is_page else json.dumps(body)).encode())
