"""A real task against a model with no latency, and the form in which figures are printed."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from sayso.core.app.tasks import create_task
from sayso.core.base.home import Home
from sayso.core.base.profile import Profile
from sayso.core.base.settings import BoundaryName
from sayso.core.base.values import to_json
from sayso.core.services import Services
from sayso.core.store.log import Setup
from sayso.core.task import commands as c
from sayso.core.task import events as e

ROUNDS = 40

_TIMEOUT_SECONDS = 120


class Stopwatch:
    """A model's server that makes one call when told to, and notes how long it is until it is asked again."""

    def __init__(self) -> None:
        self.request = b""
        """The latest."""
        self._connections: list[asyncio.Task[None]] = []
        self.reset()

    def reset(self) -> None:
        """Forget a client that has gone."""
        while self._connections:
            self._connections.pop().cancel()
        self._replies: asyncio.Queue[bytes] = asyncio.Queue()
        self._asked: asyncio.Queue[float] = asyncio.Queue()

    def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connections.append(asyncio.create_task(self._serve(reader, writer)))

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.CancelledError, EOFError, ConnectionError):
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                if head.startswith(b"get "):  # A task asks a local server about its model.
                    writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                    continue
                self.request = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                self._asked.put_nowait(time.perf_counter())
                reply = await self._replies.get()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(reply), reply))

    async def ready(self) -> float:
        """When the next request arrived."""
        return await asyncio.wait_for(self._asked.get(), _TIMEOUT_SECONDS)

    async def step(self, tool: str, **arguments: object) -> float:
        """Seconds from the model's reply until the whole of the next request has arrived."""
        call = {"index": 0, "id": "call", "function": {"name": tool, "arguments": to_json(arguments)}}
        began = self.answer({"tool_calls": [call | {"type": "function"}]}, "tool_calls")
        return await self.ready() - began

    def answer(self, message: Mapping[str, object], finish: str = "stop") -> float:
        """Streamed, unless the client asked for the reply in one piece. Returns when it was sent."""
        streamed = b'"stream":true' in self.request
        part = {"delta" if streamed else "message": {"role": "assistant", **message}}
        reply = to_json({"choices": [{"index": 0, "finish_reason": finish, **part}]})
        self._replies.put_nowait((f"data: {reply}\n\ndata: [DONE]\n\n" if streamed else reply).encode())
        return time.perf_counter()


@asynccontextmanager
async def running_task(
    base: Path, files: int = 0, boundary: BoundaryName = "overlay"
) -> AsyncIterator[Stopwatch]:
    """A real task, whose user approves each card as soon as it is in the log."""
    (workspace := base / "work").mkdir(parents=True)
    for number in range(files):
        (folder := workspace / str(number // 500)).mkdir(exist_ok=True)
        (folder / f"{number}.txt").write_text("x" * 1000)
    services, model = Services(Home(base / "home", base / "home")), Stopwatch()
    server = await asyncio.start_server(model.serve, "127.0.0.1")
    profile = Profile(base_url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", model="stopwatch")
    setup = Setup(workspace=str(workspace), boundary=boundary, profile=profile, max_calls=10 * ROUNDS)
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
        model.reset()
        server.close()


def report(name: str, seconds: float, baseline_name: str, baseline: float, *, goal: float) -> None:
    ratio = seconds / baseline
    print(
        f"{name}: {seconds * 1000:.1f} ms, {ratio:.2f}x {baseline_name} ({baseline * 1000:.1f} ms)."
        f" Goal {goal}x: {verdict(ratio, goal)}."
    )


def verdict(figure: float, most: float) -> str:
    return "met" if figure <= most else "missed"
