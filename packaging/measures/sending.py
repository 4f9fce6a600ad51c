"""From Start, in an open window, to the model's first request."""

import asyncio
import statistics
import time
from pathlib import Path

import openai

from measures.process_rig import PUPPET, Site, line_from, site
from measures.rig import report

TASKS = 11


async def bare_request(here: Site, client: openai.AsyncOpenAI) -> float:
    began = time.perf_counter()
    messages: list[openai.types.chat.ChatCompletionUserMessageParam] = [{"role": "user", "content": "Hello"}]
    asking = asyncio.create_task(client.chat.completions.create(model="m", messages=messages, stream=True))
    await here.model.ready()
    here.model.answer({"content": "Hello."})
    async for _ in await asking:
        pass
    return time.perf_counter() - began


async def measure(base: Path) -> None:
    async with site(base) as here, here.process(PUPPET) as window:
        await line_from(window)
        await asyncio.sleep(3)
        client, rounds = openai.AsyncOpenAI(base_url=here.url, api_key="none"), []
        for _ in range(TASKS):
            assert window.stdin
            window.stdin.write(b"Benchmark\n")
            arrived = await here.model.ready()
            seconds = arrived - float(await line_from(window))  # the clock is the system's own
            here.model.answer({"content": "Done."})
            await asyncio.sleep(0.5)
            rounds.append((seconds, statistics.median([await bare_request(here, client) for _ in range(5)])))
        await client.close()
    sent, bare = map(statistics.median, zip(*rounds, strict=True))
    report("Send to the first request", sent, "a warm request through the bare SDK", bare, goal=10)
    print(f"The same for the window's very first task: {rounds[0][0] * 1000:.1f} ms.")
