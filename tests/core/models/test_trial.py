import socket
import threading

import pytest

from sayso.core.models import trial
from sayso.core.models.model import Call, ModelError, Reply, Usage
from sayso.core.settings import Profile
from support.endpoint import Endpoint, Turn, call


@pytest.fixture
def silent_address():
    """A port of our own, on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"


@pytest.mark.parametrize(
    ("turn", "outcome", "words"),
    [
        (call("save_note", text="Hello"), "works", "It works"),
        (Turn("I have saved it."), "no_tools", "did not call the tool"),
        (call("something_else"), "no_tools", "did not call the tool"),
        (Turn(reasoning="Let me think", finish="length"), "no_tools", "ran out of room"),
        (Turn("Incorrect API key", status=401), "failed", "key"),
    ],
)
async def test_the_verdict_says_what_the_model_did(turn, outcome, words):
    with Endpoint(turn) as endpoint:
        verdict = await trial.try_endpoint(Profile(base_url=endpoint.url, model="scripted"), "sk-1")
    assert verdict.outcome == outcome
    assert words in verdict.text
    assert [tool["function"]["name"] for tool in endpoint.requests[0]["tools"]] == ["save_note"]


@pytest.mark.parametrize(("seconds", "ending"), [(2, "about 15 tokens a second."), (0.001, "called a tool.")])
async def test_speed_is_given_when_it_could_be_measured(seconds, ending):
    class Timed:
        async def reply(self, *_):
            made = Call(id="1", tool="save_note", arguments="{}")
            return Reply(calls=(made,), usage=Usage(output_tokens=30, seconds=seconds))

    assert (await trial.try_model(Timed())).text.endswith(ending)


async def test_a_model_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(trial, "PATIENCE", 0)
    with Endpoint(Turn(hold=threading.Event())) as endpoint:
        verdict = await trial.try_endpoint(Profile(base_url=endpoint.url, model="scripted"), "")
    assert "No answer came" in verdict.text


async def test_nothing_listening_is_named(silent_address):
    verdict = await trial.try_endpoint(Profile(base_url=silent_address, model="any"), "")
    assert verdict.outcome == "failed"
    assert f"Cannot reach {silent_address}" in verdict.text
    with pytest.raises(ModelError, match="Cannot reach"):
        await trial.list_models(silent_address, "")


async def test_models_are_listed_where_there_is_a_list():
    with Endpoint() as endpoint:
        endpoint.models = ["qwen3", "gemma", "qwen3"]
        assert await trial.list_models(endpoint.url, "") == ["gemma", "qwen3"]
        assert await trial.list_models(endpoint.url + "/elsewhere", "") == []


@pytest.mark.parametrize(
    ("turn", "sees"),
    [
        (Turn("It is 4,827."), True),
        (Turn("I see no picture."), False),
        (Turn("This model does not support image input", status=400), False),
        (Turn("Slow down", status=429), None),
        (Turn(reasoning="Let me think", finish="length"), None),
    ],
)
async def test_a_model_sees_only_if_it_reads_the_picture(turn, sees):
    with Endpoint(turn) as endpoint:
        assert await trial.try_sight(Profile(base_url=endpoint.url, model="scripted"), "") is sees
    assert len(endpoint.pictures()) == 1
    assert "4827" not in endpoint.heard()
