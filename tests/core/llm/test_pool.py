import asyncio

import pytest

from sayso.core.base.errors import SaysoError
from sayso.core.base.home import Home
from sayso.core.base.keys import Keys
from sayso.core.base.profile import Profile, display_name
from sayso.core.llm.connection_test import try_model
from sayso.core.llm.pool import ModelPool, context_size
from sayso.core.llm.tour import TourModel
from support import until
from support.endpoint import Endpoint
from support.tiny_model import runtimes, tiny_model


@pytest.fixture
def models(loop):
    models = ModelPool(Home.locate(), Keys())
    yield models
    loop.run_until_complete(models.close())
    assert not runtimes()


@pytest.fixture
def builtin(tmp_path):
    (tmp_path / "tiny.gguf").write_bytes(tiny_model())
    return Profile(kind="builtin", gguf=str(tmp_path / "tiny.gguf"))


async def test_tasks_share_a_client_until_the_key_changes(models):
    with Endpoint() as endpoint:
        profile = Profile(base_url=endpoint.url, model="scripted")
        models.keys.set(endpoint.url, "old")
        first, second = await asyncio.gather(models.open(profile), models.open(profile))
        assert first is second
        models.keys.set(endpoint.url, "new")
        await try_model(await models.open(profile))
        await try_model(first)
        assert [headers["Authorization"] for headers in endpoint.headers] == ["Bearer new", "Bearer old"]


async def test_tasks_share_a_runtime_and_one_may_be_cancelled(models, builtin):
    opening = [asyncio.create_task(models.open(builtin)) for _ in range(3)]
    started = await until(runtimes)
    opening[0].cancel()
    await asyncio.gather(*opening[1:])
    assert runtimes() == started
    assert (await try_model(opening[1].result())).outcome == "works"


async def test_a_runtime_that_died_is_started_again(models, builtin):
    first = await models.open(builtin)
    (process,) = runtimes()
    process.kill()
    await until(lambda: not process.is_running())
    assert (await try_model(first)).outcome == "failed"
    assert (await try_model(await models.open(builtin))).outcome == "works"


async def test_releasing_stops_a_runtime_that_is_still_loading(models, builtin):
    opening = asyncio.create_task(models.open(builtin))
    await until(runtimes)
    await models.release(builtin)
    assert not runtimes()
    with pytest.raises(SaysoError, match="was stopped"):
        await opening


async def test_the_default_model_works_once_it_is_downloaded(models):
    with pytest.raises(SaysoError, match="Download it in Settings"):
        await models.open(Profile(kind="builtin"))
    models.download.path.parent.mkdir()
    models.download.path.write_bytes(tiny_model())
    assert (await try_model(await models.open(Profile(kind="builtin")))).outcome == "works"


async def test_the_tour_needs_no_server(models):
    assert isinstance(await models.open(Profile(kind="tour")), TourModel)


async def test_a_profile_without_an_address_says_what_to_add(models):
    with pytest.raises(SaysoError, match="an address and a name"):
        await models.open(Profile(model="qwen-max"))


@pytest.mark.parametrize(
    ("profile", "name", "context"),
    [
        (Profile(model="qwen-max"), "qwen-max", None),
        (Profile(kind="builtin"), "Qwen3.5 4B", 32_768),
        (Profile(kind="builtin", gguf="/models/mine-1.5b.gguf", context_tokens=8192), "mine-1.5b", 8192),
        (Profile(kind="tour"), "Scripted tour (not a real model)", None),
    ],
)
def test_what_the_status_bar_shows(profile, name, context):
    assert (display_name(profile), context_size(profile)) == (name, context)
