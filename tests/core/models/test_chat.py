import asyncio
import json
import re
import socket
import subprocess
import sys
import threading
from contextlib import asynccontextmanager

import pytest

from sayso.core.models import chat
from sayso.core.models.chat import ChatModel
from sayso.core.models.model import CallResult, Fragment, ModelError, Said, ToolSpec
from sayso.core.settings import Profile
from support import until
from support.endpoint import Endpoint, Turn, call, chunk

KEY = "sk-canary-0123456789"
HELLO = [Said("system", "Be brief."), Said("user", "你好")]
TOOLS = [ToolSpec("bash", "Run a command", {})]


@pytest.fixture
def endpoint():
    with Endpoint() as endpoint:
        yield endpoint


@asynccontextmanager
async def connect(url, key=KEY, **profile):
    model = ChatModel(Profile(model="scripted", base_url=url, **profile), key)
    try:
        yield model
    finally:
        await model.close()


async def ask(endpoint, *script, on_fragment=lambda _: None, tools=TOOLS, **profile):
    endpoint.script += script
    async with connect(endpoint.url, **profile) as model:
        return await model.reply(HELLO, tools, on_fragment)


async def failure(asking):
    with pytest.raises(ModelError) as raised:
        await asking
    assert KEY not in str(raised.value)
    return raised.value


async def test_a_reply_streams_and_comes_back_whole(endpoint):
    fragments = []
    turn = Turn("Let me look.", reasoning="hm") + call("bash", command="ls")
    reply = await ask(endpoint, turn, on_fragment=fragments.append)
    assert (reply.text, reply.reasoning, reply.cut) == ("Let me look.", "hm", False)
    assert [(made.tool, json.loads(made.arguments)) for made in reply.calls] == [("bash", {"command": "ls"})]
    assert [fragment.kind for fragment in fragments] == ["reasoning"] * 2 + ["text"] * 2 + ["call"] * 2
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (100, 10)
    assert endpoint.heard() == "Be brief.\n你好"
    assert set(endpoint.requests[0]) == {"model", "messages", "tools", "stream", "stream_options"}
    assert endpoint.headers[0]["Authorization"] == f"Bearer {KEY}"


async def test_calls_get_their_own_ids_and_reasoning_goes_back(endpoint):
    endpoint.script += [Turn(reasoning="hm") + call("bash"), call("bash")]
    history = list(HELLO)
    async with connect(endpoint.url) as model:
        for _ in range(3):
            reply = await model.reply(history, TOOLS, lambda _: None)
            history += [reply, *(CallResult(made.id, "ok") for made in reply.calls)]
    first, second = (message for message in endpoint.requests[-1]["messages"] if "tool_calls" in message)
    assert (first["reasoning_content"], "reasoning_content" in second) == ("hm", False)
    assert re.fullmatch("[A-Za-z0-9]{9}", first["tool_calls"][0]["id"])
    assert reply.text == "Done."


async def test_a_tool_with_a_forbidden_name_is_still_called_by_it(endpoint):
    tools = [ToolSpec("查询.天气", "", {})]
    await ask(endpoint, tools=tools)
    offered = endpoint.requests[0]["tools"][0]["function"]["name"]
    assert (await ask(endpoint, call(offered), tools=tools)).calls[0].tool == "查询.天气"


async def test_a_server_that_does_not_stream_is_understood(endpoint):
    whole = {"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]}
    assert (await ask(endpoint, Turn(body=whole))).text == "Hello"


async def test_the_full_route_works_as_an_address(endpoint):
    async with connect(endpoint.url + "/chat/completions") as model:
        assert (await model.reply(HELLO, [], lambda _: None)).text == "Done."


@pytest.mark.parametrize(
    ("refusal", "options"),
    [
        ("Unknown field: stream_options", {"max_tokens": 50}),
        ("Use 'max_completion_tokens' instead.", {"max_completion_tokens": 50}),
        (
            "Use /v1/responses or set reasoning_effort to 'none'.",
            {"max_tokens": 50, "reasoning_effort": "none"},
        ),
    ],
)
async def test_an_option_refused_by_name_is_changed_once(endpoint, refusal, options):
    endpoint.script += [Turn(refusal, status=400), Turn("Hello"), Turn(refusal, status=400)]
    async with connect(endpoint.url, max_tokens=50) as model:
        assert (await model.reply(HELLO, TOOLS, lambda _: None)).text == "Hello"
        await failure(model.reply(HELLO, TOOLS, lambda _: None))
    _, second, third = endpoint.requests
    assert second == third
    assert {key: second[key] for key in second if key.startswith(("max", "reasoning"))} == options
    assert ("stream_options" in second) == ("stream_options" not in refusal)


@pytest.mark.parametrize("key", [KEY, ""])
async def test_openai_variables_reach_no_other_host(endpoint, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    headers = "X-Team: private\nauthorization: private\nuser-agent: private"
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", headers)
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url + "/elsewhere")
    await ask(endpoint, key=key)
    assert "private" not in str(endpoint.headers[0])
    assert endpoint.headers[0]["Authorization"] == (f"Bearer {key}" if key else None)


@pytest.mark.parametrize(
    ("turn", "words", "passing"),
    [
        (Turn(f"Incorrect API key: {KEY}", status=401), "Check the key", False),
        (Turn("busy", status=503), "busy", True),
        (Turn(body="<!doctype html><title>Welcome</title>"), "/v1", False),
        (Turn(body={"error": "Unexpected endpoint or method."}), "ends in /v1", False),
        (Turn(body={"status": "ok"}), "ends in /v1", False),
        (Turn(events=[chunk(content="Hel")]), "broke off", True),
        (Turn(events=[chunk(content="Hel"), "[DONE]"]), "broke off", True),
        (Turn(events=[chunk(content="Hel")], headers={"Content-Length": "9999"}), "broke", True),
        (Turn(events=[chunk(content="Hel"), {"error": {"code": 502, "message": "gone"}}]), "gone", True),
        (Turn(events=[{"error": {"code": 402, "message": "no"}}]), "credit", False),
        (Turn(events=["{not json"]), "cannot be read", True),
        (Turn(events=[{"choices": "none"}]), "cannot be read", True),
    ],
)
async def test_a_failure_is_explained_and_never_retried(endpoint, turn, words, passing):
    error = await failure(ask(endpoint, turn))
    assert words in str(error)
    assert (error.passing, len(endpoint.requests)) == (passing, 1)


async def test_the_server_may_name_the_wait(endpoint):
    assert (await failure(ask(endpoint, Turn(status=429, headers={"Retry-After": "7"})))).wait == 7


async def test_an_address_without_v1_says_so(endpoint):
    async with connect(endpoint.url.removesuffix("/v1")) as model:
        assert "ends in /v1" in str(await failure(model.reply(HELLO, [], lambda _: None)))


async def test_a_dead_address_is_named_at_once_without_its_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}/v1"
        async with connect(f"http://me:{KEY}@{address}?key={KEY}") as model:
            error = await failure(model.reply(HELLO, [], lambda _: None))
    assert f"Cannot reach http://{address}. Start" in str(error)
    assert not error.passing


async def test_a_server_that_goes_away_is_worth_waiting_for():
    with Endpoint() as endpoint:
        model = ChatModel(Profile(base_url=endpoint.url), "")
        await model.reply(HELLO, [], lambda _: None)
    assert (await failure(model.reply(HELLO, [], lambda _: None))).passing
    await model.close()


@pytest.mark.parametrize(
    "url", ["", "http://", "http://[::1", "http://localhost:port", "http://localhost:99999"]
)
def test_a_malformed_address_is_refused(url):
    with pytest.raises(ModelError, match="not a web address"):
        ChatModel(Profile(base_url=url), "")


@pytest.mark.parametrize("key", ["sk-密钥", "sk-a\nb"])
def test_a_key_that_fits_no_header_is_refused(endpoint, key):
    with pytest.raises(ModelError, match="Paste it again"):
        ChatModel(Profile(base_url=endpoint.url), key)


async def test_a_stalled_stream_is_a_passing_fault(endpoint, monkeypatch):
    monkeypatch.setattr(chat, "LOCAL_PATIENCE", 0.1)
    error = await failure(ask(endpoint, Turn("Hello", hold=threading.Event())))
    assert "stopped answering" in str(error)
    assert error.passing


async def test_a_cancelled_reply_leaves_the_model_usable(endpoint):
    endpoint.script.append(Turn("ab", hold=threading.Event()))
    fragments = []
    async with connect(endpoint.url) as model:
        asking = asyncio.ensure_future(model.reply(HELLO, TOOLS, fragments.append))
        await until(lambda: Fragment("text", "b") in fragments)
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking
        assert (await model.reply(HELLO, TOOLS, fragments.append)).text == "Done."


def test_importing_the_adapter_leaves_the_heavy_libraries_for_later():
    script = "import sys, sayso.core.models.chat; print({'openai', 'httpx2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
