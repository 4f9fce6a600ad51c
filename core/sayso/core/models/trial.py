"""Test connection: ask a model for one small tool call, and say in plain words how that went."""

import asyncio
import re
import tempfile
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Literal

from sayso.core.language import tr
from sayso.core.models import http
from sayso.core.models.chat import ChatModel
from sayso.core.models.complaints import PicturesRefused
from sayso.core.models.history import Shown
from sayso.core.models.model import Model, ModelError, Reply, Said, ToolSpec
from sayso.core.settings import Profile

PATIENCE = 180
"""Seconds. A local server may first have to load the model."""
_LIST_PATIENCE = 10

_TOOL = ToolSpec(
    "save_note",
    "Save a short note.",
    {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
)
_REQUEST = Said("user", 'Call the save_note tool with the text "Sayso is connected and ready to work".')
_NUMBER = "4827"


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["works", "no_tools", "failed"]
    text: str


async def try_model(model: Model) -> Verdict:
    try:
        async with asyncio.timeout(PATIENCE):
            reply = await model.reply([_REQUEST], [_TOOL], lambda _: None)
    except ModelError as error:
        return Verdict("failed", str(error))
    except TimeoutError:
        return Verdict("failed", tr("No answer came in three minutes. Try again, or choose a smaller model."))
    if any(call.tool == _TOOL.name for call in reply.calls):
        return Verdict("works", _success(reply))
    if reply.cut:
        return Verdict("no_tools", tr("The model ran out of room before it called a tool. Raise its limits."))
    text = tr(
        "The model answers, but did not call the tool it was asked to, so it may be unable to do tasks. "
        "Test again, or choose a model or chat template that supports tools."
    )
    return Verdict("no_tools", text)


async def try_endpoint(profile: Profile, key: str) -> Verdict:
    """Try a profile and a key that need not have been saved."""
    model = await asyncio.to_thread(ChatModel, profile, key)
    try:
        return await try_model(model)
    finally:
        await model.close()


async def try_sight(profile: Profile, key: str) -> bool | None:
    """Whether the model can read a number in a picture, or None if a fault left that open.

    It is asked to, because some servers take a picture and silently drop it.
    """
    model = await asyncio.to_thread(ChatModel, profile, key)
    try:
        with tempfile.TemporaryDirectory() as folder:
            await asyncio.to_thread(_draw_number, file := Path(folder, "number.png"))
            request = Shown("user", "Which number is in this picture? Answer in digits.", (str(file),))
            async with asyncio.timeout(PATIENCE):
                reply = await model.reply([request], [], lambda _: None)
    except PicturesRefused:
        return False
    except (ModelError, TimeoutError):
        return None
    finally:
        await model.close()
    return _NUMBER in re.sub(r"\D", "", reply.text) or (None if reply.cut else False)


async def list_models(base_url: str, key: str) -> list[str]:
    """The names that a server offers, if it has a list. Raises `ModelError` if it is absent or refuses."""
    client = await asyncio.to_thread(http.client, base_url)
    import httpx2  # which building the client has loaded

    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        async with client, asyncio.timeout(_LIST_PATIENCE):
            response = await client.get(f"{base_url}/models", headers=headers)
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            raise ModelError(tr("The server wants a valid API key. Check the key, then test again."))
        return sorted({str(model["id"]) for model in response.json()["data"]})
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
        message = tr("Cannot reach {url}. Check the address, and that the server is running.")
        raise ModelError(message.format(url=base_url)) from error
    except (ValueError, LookupError, TypeError):
        return []


def _draw_number(file: Path) -> None:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (384, 192), "white")
    ImageDraw.Draw(image).text((192, 96), _NUMBER, "black", anchor="mm", font_size=120)
    image.save(file)


def _success(reply: Reply) -> str:
    tokens, seconds = reply.usage.output_tokens, reply.usage.seconds
    if not tokens or seconds < 0.05:  # a reply that arrives in one piece says nothing about speed
        return tr("It works: the model called a tool.")
    message = tr("It works: the model called a tool, writing about {speed} tokens a second.")
    return message.format(speed=f"{max(tokens / seconds, 1):,.0f}")
