"""Speed figures, each as a ratio to a baseline measured in the same run, against a model with no latency."""

import asyncio
import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.browser.launch import launch_options, start_playwright
from sayso.core.catalog import create_task
from sayso.core.home import Home
from sayso.core.keys import KEY_VARIABLE
from sayso.core.sandbox import walls
from sayso.core.services import Services
from sayso.core.settings import Profile, Settings
from sayso.core.store.log import Setup
from sayso.core.values import to_json

ROUNDS = 40
MANY_FILES = 50_000


class Stopwatch:
    """A model's server that makes one call when told to, and notes how long it is until it is asked again."""

    def __init__(self) -> None:
        self._replies: asyncio.Queue[bytes] = asyncio.Queue()
        self._asked: asyncio.Queue[float] = asyncio.Queue()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.CancelledError, EOFError):
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                self._asked.put_nowait(time.perf_counter())
                reply = await self._replies.get()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(reply), reply))

    async def ready(self) -> float:
        return await self._asked.get()

    async def step(self, tool: str, **arguments: object) -> float:
        """Seconds from the model's reply until the whole of the next request has arrived."""
        call = {"index": 0, "id": "call", "function": {"name": tool, "arguments": to_json(arguments)}}
        chunk = {"choices": [{"index": 0, "delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]}
        began = time.perf_counter()
        self._replies.put_nowait(f"data: {to_json(chunk)}\n\ndata: [DONE]\n\n".encode())
        return await self.ready() - began


@asynccontextmanager
async def running_task(base: Path, files: int = 0) -> AsyncIterator[Stopwatch]:
    """A real task on the overlay, whose user approves each card as soon as it is in the log."""
    (workspace := base / "work").mkdir(parents=True)
    for number in range(files):
        (folder := workspace / str(number // 500)).mkdir(exist_ok=True)
        (folder / f"{number}.txt").write_text("x" * 1000)
    services, model = Services(Home(base / "home", base / "home")), Stopwatch()
    server = await asyncio.start_server(model.serve, "127.0.0.1")
    profile = Profile(base_url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", model="stopwatch")
    setup = Setup(workspace=str(workspace), boundary="overlay", profile=profile, max_calls=10 * ROUNDS)
    task = await create_task(services, "Benchmark", setup)

    def hear(event: e.Event) -> None:
        if isinstance(event, e.ApprovalRequested):
            task.send(c.Approve(request_id=event.request_id))
        elif isinstance(event, e.CallFinished) and event.status != "ok":
            raise SystemExit(event.output)

    task.listen(hear)
    task.send(c.Say(text="Benchmark"))
    await model.ready()
    try:
        yield model
    finally:
        await task.close()
        await services.close()
        server.close()


def bare_bubblewrap() -> float:
    command = [
        "bwrap",
        *walls.ISOLATION,
        *walls.arguments(walls.system_mounts()),
        "/bin/bash",
        "-c",
        "echo hi",
    ]
    began = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - began


async def shell_steps(base: Path) -> None:
    async with running_task(base / "empty") as empty, running_task(base / "full", MANY_FILES) as full:
        getattr(os, "sync", lambda: None)()  # unmounting an overlay flushes its disk, the files just made too
        rounds = []
        for _ in range(ROUNDS):  # in turn, so that a busy moment weighs on all three alike
            step, crowded = (
                await empty.step("bash", command="echo hi"),
                await full.step("bash", command="echo hi"),
            )
            await asyncio.sleep(0.01)  # let the last step's tidying end before the baseline starts
            rounds.append((step, crowded, bare_bubblewrap()))
    step, crowded, bare = map(statistics.median, zip(*rounds, strict=True))
    report("An approved echo", step, "a bare bubblewrap launch", bare, goal=3)
    report(f"The same with {MANY_FILES:,} files", crowded, "an empty folder", step, goal=1.3)


class Article(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        paragraphs = "".join(
            f"<p>Paragraph {n}, with <a href='/{n}'>a link</a> and some words." for n in range(100)
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<title>{self.path}</title><h1>An article</h1>{paragraphs}".encode())

    def log_message(self, *_: object) -> None:
        pass


async def page_reads(base: Path) -> None:
    playwright = await start_playwright()
    browser = await playwright.chromium.launch(**await launch_options(Settings(), Home(base, base)))
    page = await browser.new_page()

    async def bare_read(url: str) -> float:
        began = time.perf_counter()
        await page.goto(url)
        await page.aria_snapshot(mode="ai")
        return time.perf_counter() - began

    with ThreadingHTTPServer(("127.0.0.1", 0), Article) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        urls = [f"http://127.0.0.1:{site.server_port}/{n}" for n in range(ROUNDS)]
        async with running_task(base / "reading") as task:
            rounds = [
                (await task.step("browser_use", action="go_to_url", url=url), await bare_read(url))
                for url in urls
            ]
        site.shutdown()
    await browser.close()
    await playwright.stop()
    read, bare = map(statistics.median, zip(*rounds, strict=True))
    report("Reading a page", read, "Playwright's navigation and snapshot", bare, goal=1.5)


def report(name: str, seconds: float, baseline_name: str, baseline: float, *, goal: float) -> None:
    ratio = seconds / baseline
    print(
        f"{name}: {seconds * 1000:.1f} ms, {ratio:.2f}x {baseline_name} ({baseline * 1000:.1f} ms)."
        f" Goal {goal}x: {'met' if ratio <= goal else 'missed'}."
    )


def main() -> None:
    os.environ[KEY_VARIABLE] = "none"  # which keeps the user's keyring out of it
    with tempfile.TemporaryDirectory() as folder:
        for measure in (shell_steps, page_reads):
            asyncio.run(measure(Path(folder).resolve()))


if __name__ == "__main__":
    main()
