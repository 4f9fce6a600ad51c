"""Tracing claims, helpers that work side by side, and what reading an article costs."""

import asyncio
import json
import random
import time
from contextlib import closing
from pathlib import Path

from measures.rig import report, running_task, verdict
from sayso.core.app.tasks import create_task
from sayso.core.base.home import Home
from sayso.core.base.profile import Profile
from sayso.core.claims.evidence import Evidence
from sayso.core.claims.statements import statements_of
from sayso.core.claims.tracing import Tracer
from sayso.core.services import Services
from sayso.core.store.log import Setup
from sayso.core.task import commands as c
from sayso.core.task import events as e

_SOURCES, _CLAIMS, _SENTENCES = 50, 200, 150
_HELPER_REPLIES = 3


def _sentences(chance: random.Random) -> list[str]:
    def words(n: int) -> str:
        return " ".join("".join(chance.choices("aeioubdklmnrst", k=chance.randint(3, 8))) for _ in range(n))

    return [f"The {words(8)} reached {chance.uniform(10, 9999):,.1f} {words(8)}." for _ in range(_SENTENCES)]


def _tracing() -> None:
    """A fifth of the claims are wrong, so that every source must be searched."""
    chance = random.Random(0)
    pages = {f"https://example.com/{n}": _sentences(chance) for n in range(_SOURCES)}
    cited = chance.choices(list(pages), k=_CLAIMS)
    lines = [f"{chance.choice(pages[url])} [1]({url})" for url in cited]
    text = "\n".join(
        line if n % 5 else line.replace("reached ", "reached $9") for n, line in enumerate(lines)
    )
    began = time.perf_counter()
    tracer = Tracer([Evidence(" ".join(page), url) for url, page in pages.items()])
    claims = [claim for each in statements_of(text) for claim in tracer.claims(each, None)]
    seconds, traced = time.perf_counter() - began, sum(claim.is_traced for claim in claims)
    print(
        f"Tracing {len(claims)} claims over {_SOURCES} sources, {traced} of them found: {seconds:.2f} s."
        f" Goal 2 s: {verdict(seconds, 2)}."
    )


async def _helpers(base: Path, n: int) -> float:
    """Seconds from the first helper's start to the last one's end, at a second for each reply."""
    main_calls = [
        ("planning", {"command": "create", "steps": ["Compare"]}),
        ("delegate", {"helper": "researcher", "step_id": "s1", "items": [f"Item {i}" for i in range(n)]}),
    ]

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            if (head := (await reader.readuntil(b"\r\n\r\n")).lower()).startswith(b"get "):
                writer.write(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")
                return
            body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            turn = sum(message["role"] == "assistant" for message in json.loads(body)["messages"])
            calls = main_calls
            if b"Your item is" in body:
                calls = [("str_replace_editor", {"command": "view", "path": "."})] * (_HELPER_REPLIES - 1)
                await asyncio.sleep(1)
            tool, arguments = calls[turn] if turn < len(calls) else ("terminate", {"status": "success"})
            call = {"index": 0, "id": "call", "function": {"name": tool, "arguments": json.dumps(arguments)}}
            reply = json.dumps(
                {"choices": [{"index": 0, "finish_reason": "tool_calls", "delta": {"tool_calls": [call]}}]}
            )
            writer.write(
                f"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\ndata: {reply}\n\ndata: [DONE]\n\n".encode()
            )

    (base / "work").mkdir(parents=True)
    services, times = Services(Home(base / "home", base / "home")), list[float]()
    services.settings.change([(("limits", "helpers"), n)])
    server = await asyncio.start_server(serve, "127.0.0.1")
    profile = Profile(base_url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", model="slow")
    task = await create_task(services, "Compare", Setup(workspace=str(base / "work"), profile=profile))

    def hear(event: e.Event) -> None:
        if isinstance(event, e.ApprovalRequested):
            task.send(c.Approve(request_id=event.request_id))
        elif isinstance(event, e.HelperStarted | e.HelperFinished):
            times.append(time.perf_counter())

    task.listen(hear)
    task.send(c.Say(text="Compare"))
    await task.idle()
    await task.close()
    await services.close()
    server.close()
    return times[-1] - times[0]


async def _article(base: Path) -> None:
    sentences = _sentences(random.Random(1))[:60]
    menu = "".join(f'<li><a href="/{n}">Section number {n}</a>' for n in range(150))
    body = "".join(f"<p>{' '.join(sentences[at : at + 4])}</p>" for at in range(0, len(sentences), 4))
    page = f"<title>Cells</title><ul class=menu>{menu}</ul><article>{body}</article><footer>{menu}</footer>"

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(
                f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{page}".encode()
            )

    async with await asyncio.start_server(serve, "127.0.0.1") as site, running_task(base) as model:
        await model.step("read_pages", urls=[f"http://127.0.0.1:{site.sockets[0].getsockname()[1]}/"])
        given = json.loads(model.request)["messages"][-1]["content"]
    ratio = len(given) / len(" ".join(sentences))
    print(
        f"Reading an article: {len(given):,} characters, {ratio:.2f}x its text."
        f" Goal 1.3x: {verdict(ratio, 1.3)}."
    )


async def measure(base: Path) -> None:
    _tracing()
    one, eight = await _helpers(base / "one", 1), await _helpers(base / "eight", 8)
    report("Eight helpers", eight, "one", one, goal=1.5)
    await _article(base / "article")
