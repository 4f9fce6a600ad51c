import asyncio
import subprocess
import sys
from contextlib import suppress

import httpx2
import psutil
import pytest

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.base.keys import Keys
from sayso.core.base.profile import Profile
from sayso.core.llm.builtin.runtime import Launch, Runtime
from sayso.core.llm.connection_test import try_endpoint
from sayso.core.llm.model import TextMessage, ToolSpec
from sayso.core.llm.pool import ModelPool
from support import until
from support.tiny_model import runtimes, tiny_model

PARENT = """
import asyncio, pathlib, sys
from sayso.core.llm.builtin.runtime import Launch, Runtime

async def main():
    gguf = pathlib.Path(sys.argv[1])
    runtime = await Runtime.start(Launch(gguf, None, None), gguf.parent)
    print(runtime.base_url, flush=True)
    await asyncio.Event().wait()

asyncio.run(main())
"""


@pytest.fixture
def gguf(tmp_path):
    (path := tmp_path / "小 model.gguf").write_bytes(tiny_model(**{"llama.context_length": 8192}))
    return path


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


async def test_it_serves_only_loopback_and_only_with_its_key(gguf, monkeypatch):
    monkeypatch.setenv("SAYSO_API_KEY", "sk-hosted")
    runtime = await Runtime.start(Launch(gguf, None, None), gguf.parent)
    try:
        (process,) = runtimes()
        assert {connection.laddr.ip for connection in process.net_connections()} == {"127.0.0.1"}
        visible = repr((process.cmdline(), process.environ()))
        assert runtime.key not in visible
        assert "sk-hosted" not in visible

        profile = Profile(base_url=runtime.base_url, model="tiny")
        assert (await try_endpoint(profile, runtime.key)).outcome == "works"
        assert (await try_endpoint(profile, "guess")).outcome == "failed"
        async with httpx2.AsyncClient(trust_env=False) as client:
            assert (await client.get(runtime.base_url.removesuffix("v1"))).is_error
    finally:
        await runtime.stop()
    assert not runtime.alive
    assert not runtimes()


async def test_it_imports_nothing_from_the_current_folder(gguf, tmp_path, monkeypatch):
    (tmp_path / "xllamacpp.py").write_text("raise SystemExit('from the workspace')")
    monkeypatch.chdir(tmp_path)
    runtime = await Runtime.start(Launch(gguf, None, None), gguf.parent)
    assert runtime.alive
    await runtime.stop()


async def test_it_ends_when_its_parent_is_killed(gguf):
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", PARENT, gguf, stdout=subprocess.PIPE)
    assert (await parent.stdout.readline()).startswith(b"http://")
    (child,) = runtimes(parent.pid)
    parent.kill()
    await parent.wait()
    await until(lambda: has_ended(child))


@pytest.mark.skipif(sys.platform == "win32", reason="a job object ends it there")
async def test_it_ends_when_its_input_closes(gguf):
    runtime = await Runtime.start(Launch(gguf, None, None), gguf.parent)
    runtime._process.stdin.close()
    await until(lambda: not runtime.alive)
    await runtime.stop()


async def test_a_cancelled_start_leaves_no_process(gguf):
    starting = asyncio.create_task(Runtime.start(Launch(gguf, None, None), gguf.parent))
    await until(runtimes)
    starting.cancel()
    await asyncio.wait([starting])
    assert starting.cancelled()
    assert not runtimes()


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (b"{% if %}", r"chat template cannot be used \(Unexpected token"),
        (b"Just some notes", "not a chat template"),
        (b"{{ \xff }}", "not a chat template"),
        (b"{{ x }}" * 200_000, "at most 1 MB"),
    ],
    ids=["syntax", "prose", "encoding", "size"],
)
async def test_a_bad_template_is_named(gguf, tmp_path, template, message):
    (path := tmp_path / "chat.jinja").write_bytes(template)
    with pytest.raises(SaysoError, match=message):
        await Runtime.start(Launch(gguf, path, None), gguf.parent)
    assert not runtimes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tiny_model()[:-5000], "incomplete or damaged"),
        (tiny_model(**{"llama.block_count": 2}), r"could not load .*blk\.1"),
    ],
    ids=["cut", "missing layer"],
)
async def test_a_model_that_does_not_load_is_explained(gguf, content, message):
    gguf.write_bytes(content)
    with pytest.raises(SaysoError, match=message):
        await Runtime.start(Launch(gguf, None, None), gguf.parent)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
async def test_too_little_memory_is_explained(gguf, tmp_path, monkeypatch):
    (python := tmp_path / "python").write_text(f'#!/bin/sh\nulimit -v 4000000\nexec "{sys.executable}" "$@"')
    python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))
    gguf.write_bytes(tiny_model(**{"llama.context_length": 2**30}))
    with pytest.raises(SaysoError, match=r"too little memory.*about 138\.4 GB"):
        await Runtime.start(Launch(gguf, None, 2**30), gguf.parent)


async def test_the_read_prompt_is_kept_for_the_next_sayso_without_the_users_words(gguf):
    profile, home = Profile(kind="builtin", gguf=str(gguf), max_tokens=5), Home.locate()
    tools = [ToolSpec("save_note", "Save a note.", {"properties": {"text": {"type": "string"}}})]

    async def first_request(words):
        pool, fragments = ModelPool(home, Keys()), []
        messages = [TextMessage("system", "Be brief. " * 50), TextMessage("user", words)]
        try:
            reply = await (await pool.open(profile)).reply(messages, tools, fragments.append)
        finally:
            await pool.close()
        assert any(fragment.kind == "reading" for fragment in fragments)
        (kept,) = (home.models / "prompts").iterdir()
        return reply.usage, kept.read_bytes()

    _, kept = await first_request("One thing.")
    usage, kept_later = await first_request("Quite another.")
    assert usage.cached_tokens > usage.input_tokens * 0.8
    assert kept_later == kept
