"""What holds for every API."""

import asyncio
import gc
import json
import re
import socket
import subprocess
import sys
import threading
import tracemalloc
from contextlib import suppress

import pytest
from PIL import Image

from sayso.core.base.profile import Profile
from sayso.core.llm import transport
from sayso.core.llm.client import ModelClient
from sayso.core.llm.model import (
    Call,
    CallResult,
    Fragment,
    ModelError,
    Overflow,
    Reply,
    TextMessage,
    ToolSpec,
)
from support import until
from support.asking import HELLO, KEY, TOOLS, ask, connect, failure, go_on
from support.endpoint import Endpoint, Turn, call

ROUTES = {"chat": "/chat/completions", "responses": "/responses", "messages": "/messages"}


@pytest.fixture(params=ROUTES)
def api(request):
    return request.param


@pytest.fixture
def pictured(tmp_path):
    """A history in which each of two calls has brought a picture."""
    files = [str(tmp_path / f"{colour}.png") for colour in ("red", "blue")]
    for file, colour in zip(files, ("red", "blue"), strict=True):
        Image.new("RGB", (4, 4), colour).save(file)
    calls = tuple(Call(id=file, tool="bash", arguments="{}") for file in files)
    return [*HELLO, Reply(calls=calls), *(CallResult(file, "A picture", (file,)) for file in files)]


async def test_a_reply_streams_and_comes_back_whole(endpoint, api):
    fragments = []
    turn = Turn("Let me look.", reasoning="hm") + call("bash", command="ls")
    reply = await ask(endpoint, turn, on_fragment=fragments.append, api=api)
    assert (reply.text, reply.reasoning, reply.cut) == ("Let me look.", "hm", False)
    assert [(made.tool, json.loads(made.arguments)) for made in reply.calls] == [("bash", {"command": "ls"})]
    assert [fragment.kind for fragment in fragments] == ["reasoning"] * 2 + ["text"] * 2 + ["call"] * 2
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (44 if api == "messages" else 100, 10)
    assert endpoint.heard() == "Be brief.\n你好"
    assert endpoint.paths == ["/v1" + ROUTES[api]]
    assert endpoint.headers[0]["Authorization"] == (None if api == "messages" else f"Bearer {KEY}")


async def test_a_tool_with_a_forbidden_name_is_still_called_by_it(endpoint, api):
    tools = [ToolSpec("查询.天气", "", {})]
    await ask(endpoint, tools=tools, api=api)
    offered = re.search(r"___\w+", str(endpoint.requests[0]["tools"]))[0]
    assert (await ask(endpoint, call(offered), tools=tools, api=api)).calls[0].tool == "查询.天气"


async def test_the_full_route_works_as_an_address(endpoint, api):
    async with connect(endpoint.url + ROUTES[api], api=api) as model:
        assert (await model.reply(HELLO, [], lambda _: None)).text == "Done."


@pytest.mark.parametrize("key", [KEY, ""])
async def test_openai_variables_reach_no_other_host(endpoint, api, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    headers = "X-Team: private\nauthorization: private\nuser-agent: private"
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", headers)
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url + "/elsewhere")
    await ask(endpoint, key=key, api=api)
    assert "private" not in str(endpoint.headers[0])
    assert endpoint.headers[0]["Authorization"] == (f"Bearer {key}" if key and api != "messages" else None)


@pytest.mark.parametrize(
    ("turn", "words", "retryable"),
    [
        (Turn(f"Incorrect API key: {KEY}", status=401), "Check the key", False),
        (Turn("busy", status=503), "busy", True),
        (Turn(body="<!doctype html><title>Welcome</title>"), "Check the address", False),
        (Turn(body={"error": "Unexpected endpoint or method."}), "Check the address", False),
        (Turn(body={"status": "ok"}), "Check the address", False),
        (Turn(events=[{"error": {"code": 402, "message": "no"}}]), "credit", False),
        (Turn(events=["{not json"]), "cannot be read", True),
    ],
)
async def test_a_failure_is_explained_and_never_retried(endpoint, api, turn, words, retryable):
    error = await failure(ask(endpoint, turn, api=api))
    assert words in str(error)
    assert (error.retryable, len(endpoint.requests)) == (retryable, 1)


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
    assert not error.retryable


async def test_a_server_that_goes_away_is_worth_waiting_for():
    with Endpoint() as endpoint:
        model = ModelClient(Profile(base_url=endpoint.url), "")
        await model.reply(HELLO, [], lambda _: None)
    assert (await failure(model.reply(HELLO, [], lambda _: None))).retryable
    await model.close()


@pytest.mark.parametrize(
    "url", ["", "http://", "http://[::1", "http://localhost:port", "http://localhost:99999"]
)
def test_a_malformed_address_is_refused(url):
    with pytest.raises(ModelError, match="not a web address"):
        ModelClient(Profile(base_url=url), "")


@pytest.mark.parametrize("key", ["sk-密钥", "sk-a\nb"])
def test_a_key_that_fits_no_header_is_refused(endpoint, key):
    with pytest.raises(ModelError, match="Paste it again"):
        ModelClient(Profile(base_url=endpoint.url), key)


async def test_a_stalled_stream_is_retryable(endpoint, api, monkeypatch):
    monkeypatch.setattr(transport, "LOCAL_STALL_SECONDS", 0.1)
    error = await failure(ask(endpoint, Turn("Hello", hold=threading.Event()), api=api))
    assert "stopped answering" in str(error)
    assert error.retryable


async def test_a_cancelled_reply_leaves_the_model_usable(endpoint, api):
    endpoint.script.append(Turn("ab", hold=threading.Event()))
    fragments = []
    async with connect(endpoint.url, api=api) as model:
        asking = asyncio.ensure_future(model.reply(HELLO, TOOLS, fragments.append))
        await until(lambda: Fragment("text", "b") in fragments)
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking
        assert (await model.reply(HELLO, TOOLS, fragments.append)).text == "Done."


@pytest.mark.parametrize(
    "turn",
    [Turn("Hello"), Turn("busy", status=503), Turn(events=[{"error": {"code": 502, "message": "busy"}}])],
    ids=["answered", "refused", "broken off"],
)
async def test_a_request_is_freed_without_the_garbage_collector(endpoint, api, turn):
    """Every request holds the whole conversation, so keeping them makes memory grow with its square."""
    size = 1_000_000
    endpoint.script += [turn] * 3
    async with connect(endpoint.url, api=api) as model:
        gc.disable()
        tracemalloc.start()
        try:
            for _ in range(3):
                with suppress(ModelError):
                    await model.reply([TextMessage("user", "x" * size)], TOOLS, lambda _: None)
            before = tracemalloc.get_traced_memory()[0]
            gc.collect()
            in_cycles = before - tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()
            gc.enable()
    assert len(endpoint.requests) == 3
    assert in_cycles < 2 * size  # Keeping each would take three. The server's threads are traced too.


def test_importing_the_pool_leaves_the_heavy_libraries_for_later():
    script = "import sys, sayso.core.llm.pool; print({'openai', 'httpx2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


async def test_a_request_without_tools_names_none(endpoint, api):
    history = list(HELLO)
    endpoint.script += [call("bash"), Turn("In short: <tool_call>")]
    async with connect(endpoint.url, api=api) as model:
        await go_on(model, history)
        assert (await go_on(model, history, tools=[])).text == "In short: <tool_call>"
    assert ["tools" in request for request in endpoint.requests] == [True, False]


async def test_a_cut_reply_has_no_calls_and_leaves_a_valid_history(endpoint, api):
    endpoint.script.append(Turn(reasoning="hm", finish="length") + call("bash", command="rm -r old"))
    history = list(HELLO)
    async with connect(endpoint.url, api=api) as model:
        reply = await go_on(model, history)
        assert (reply.cut, reply.calls) == (True, ())
        assert (await go_on(model, [*history, TextMessage("user", "Again.")])).text == "Done."


async def test_apis_and_models_take_turns_in_one_conversation(endpoint):
    played = Call(id="playbook/第 1 步", tool="bash", arguments="{}")
    history = [*HELLO, Reply(calls=(played,), origin="playbook"), CallResult(played.id, "ok")]
    order = [
        ("responses", "a"),
        ("chat", "a"),
        ("responses", "b"),
        ("chat", "b"),
        ("messages", "a"),
        ("responses", "a"),
        ("chat", "a"),
        ("messages", "a"),
    ]
    for number, (api, name) in enumerate(order):
        endpoint.script.append(Turn("On it.", reasoning=f"thought {number}") + call("bash") + call("bash"))
        async with connect(endpoint.url, api=api, model=name) as model:
            await go_on(model, history)
    replayed = [re.findall(r"thought (\d)", str(request)) for request in endpoint.requests]
    assert replayed == [[], [], [], [], [], ["0"], ["1"], ["4"]]


async def test_pictures_reach_the_model(endpoint, api, pictured):
    async with connect(endpoint.url, api=api) as model:
        await go_on(model, [*pictured, TextMessage("user", "And?")])
    assert len(set(endpoint.pictures())) == 2


@pytest.mark.parametrize(
    "turn",
    [
        Turn("Your input exceeds the context window of this model.", status=400),
        Turn("With stream_options and the parameter include, the prompt is too long", status=400),
        Turn("The image and text exceed the available context size", status=500),
        Turn(events=[{"type": "error", "error": {"code": "context_length_exceeded"}}]),
    ],
)
async def test_an_overflow_is_raised_at_once_even_with_pictures(endpoint, api, pictured, turn):
    endpoint.script.append(turn)
    async with connect(endpoint.url, api=api) as model:
        with pytest.raises(Overflow):
            await go_on(model, pictured)
        await go_on(model, pictured)
    assert [len(endpoint.pictures(n)) for n in range(len(endpoint.requests))] == [2, 2]


async def test_a_request_of_too_many_bytes_sheds_its_pictures_before_it_is_an_overflow(
    endpoint, api, pictured
):
    endpoint.script += [Turn(body="<html>Too large</html>", status=413)] * 3
    async with connect(endpoint.url, api=api) as model:
        with pytest.raises(Overflow):
            await go_on(model, pictured)
    assert [len(endpoint.pictures(n)) for n in range(3)] == [2, 1, 0]


async def test_a_server_that_refuses_pictures_is_told_of_them_in_words(endpoint, api, pictured):
    endpoint.script += [Turn("image input is not supported", status=500)] * 2
    async with connect(endpoint.url, api=api) as model:
        assert (await go_on(model, pictured)).text == "Done."
    assert "The picture is left out" in endpoint.heard()


@pytest.mark.parametrize(
    ("given", "version"),
    [("", "2024-10-21"), ("?api-version=v9", "v9"), ("/chat/completions?api-version=v9", "v9")],
)
async def test_an_azure_deployment_gets_its_version_and_its_own_header(given, version):
    with Endpoint(root="/openai/deployments/mine") as azure:
        async with connect(azure.url + given) as model:
            await go_on(model, list(HELLO))
    assert azure.paths == [f"/openai/deployments/mine/chat/completions?api-version={version}"]
    assert (azure.headers[0]["api-key"], azure.headers[0]["Authorization"]) == (KEY, None)


async def test_a_redirect_does_not_carry_azures_key_to_another_server(endpoint):
    moved = Turn(status=307, headers={"Location": endpoint.url + "/chat/completions"})
    with Endpoint(moved, root="/openai/deployments/mine") as azure:
        await failure(ask(azure))
    assert not endpoint.requests
