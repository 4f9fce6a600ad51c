"""A model behind an OpenAI-compatible Chat Completions endpoint."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from urllib.parse import urlsplit

from pydantic import ValidationError

from sayso.core.language import tr
from sayso.core.models import http
from sayso.core.models.album import Album
from sayso.core.models.complaints import Complaint, PicturesRefused
from sayso.core.models.history import Json, Shown, encode, wire_messages, wire_name, wire_tool
from sayso.core.models.model import Fragment, Message, ModelError, Reply, ToolSpec
from sayso.core.models.stream import Assembly, Chunk
from sayso.core.settings import Profile

HOSTED_PATIENCE = 5 * 60
LOCAL_PATIENCE = 30 * 60
"""Seconds of silence that count as a stall. A laptop can take this long to read a full context."""


class _Refused(Exception):
    def __init__(self, complaint: Complaint) -> None:
        self.complaint = complaint


class ChatModel:
    """Construct it in a worker thread: that imports the SDK. An unusable profile raises `SaysoError`."""

    def __init__(self, profile: Profile, key: str) -> None:
        import httpx2
        import openai

        if not re.fullmatch(r"[ -~]*", key := key.strip()):
            raise ModelError(tr("The API key has characters that no key has. Paste it again in Settings."))
        self._model, self._key, self._url = profile.model, key, _public_address(profile.base_url)
        self._patience = LOCAL_PATIENCE if http.is_local(self._url) else HOSTED_PATIENCE
        self._reached = False
        self._tools: tuple[Sequence[ToolSpec], list[Json]] = (), []
        """The last that were offered, and their form on the wire."""
        self._album = Album(blind=profile.sees_images is False)
        self._options: Json = {"stream": True, "stream_options": {"include_usage": True}}
        if profile.max_tokens:
            self._options["max_tokens"] = profile.max_tokens
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=profile.base_url.removesuffix("/chat/completions"),
            http_client=http.client(self._url),
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=15),
        )
        # The SDK's own headers include what OPENAI_* variables hold, which is not for other hosts.
        self._headers: dict[str, str | openai.Omit] = dict.fromkeys(self._client.default_headers, openai.omit)
        self._headers |= {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": "Sayso",
            "Authorization": f"Bearer {key}" if key else openai.omit,
        }
        # llama.cpp drops a kept connection just as it is reused, so keep none until it is another server.
        self._headers["Connection"] = "close"

    async def reply(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], on_fragment: Callable[[Fragment], None]
    ) -> Reply:
        origin = f"{self._url} {self._model}"
        body: Json = {"model": self._model}
        if tools:
            if tools != self._tools[0]:
                self._tools = tools, [wire_tool(tool) for tool in tools]
            body["tools"] = self._tools[1]
        wanted, *fewer = self._album.choices(messages)
        sent = wanted
        while True:
            body["messages"] = wire_messages(
                messages, origin, await self._album.parts(messages, sent, wanted)
            )
            assembly = Assembly(origin, {wire_name(tool.name): tool.name for tool in tools}, on_fragment)
            try:
                await self._receive(encode(body | self._options), assembly)
                self._album.settle(sent, wanted)
                return assembly.reply()
            except _Refused as refused:
                complaint = refused.complaint
            if self._adapt(complaint):
                continue
            if fewer and complaint.may_be_about_pictures():
                sent = fewer.pop(0)
                continue
            error = complaint.explain(url=self._url, model=self._model, key=self._key)
            if isinstance(messages[-1], Shown) and complaint.may_be_about_pictures():
                raise PicturesRefused(str(error))
            raise error

    async def close(self) -> None:
        await self._client.close()

    async def _receive(self, request: bytes, assembly: Assembly) -> None:
        now = asyncio.get_running_loop().time
        renewed = now()
        try:
            async with asyncio.timeout(self._patience) as stall, aclosing(self._chunks(request)) as chunks:
                async for chunk in chunks:
                    assembly.add(chunk)
                    # Not for each chunk, because qasync keeps a cancelled timer until its deadline.
                    if now() - renewed > self._patience / 20:
                        renewed = now()
                        stall.reschedule(renewed + self._patience)
        except TimeoutError:
            message = tr("{url} has stopped answering. Check that it is still running, then try again.")
            raise ModelError(message.format(url=self._url), passing=True) from None

    async def _chunks(self, request: bytes) -> AsyncGenerator[Chunk]:
        import httpx2
        import openai
        from socksio import SOCKSError

        try:
            # `post`, because `create` walks the whole history and builds a typed object for every chunk.
            stream = await self._client.post(
                "/chat/completions",
                content=request,
                options={"headers": self._headers},
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            self._reached = True
            if "llama" not in stream.response.headers.get("Server", ""):
                self._headers["Connection"] = "keep-alive"
            async with stream:
                if re.search("html|json", stream.response.headers.get("Content-Type", "")):
                    yield _whole(await stream.response.aread())
                    return
                async for data in stream:
                    yield Chunk.model_validate(data)
        except openai.APIStatusError as error:
            wait = error.response.headers.get("Retry-After", "")
            raise _Refused(Complaint(error.status_code, error.body, wait)) from None
        except openai.APIConnectionError as error:
            raise self._unreachable(error.__cause__) from None
        except (httpx2.RequestError, SOCKSError) as error:
            raise self._unreachable(error) from None
        except openai.APIError as error:
            raise _Refused(Complaint(200, error.body)) from None
        except (json.JSONDecodeError, UnicodeDecodeError, ValidationError):
            message = tr("{url} sent a reply that cannot be read. Try again, or use another server.")
            raise ModelError(message.format(url=self._url), passing=True) from None

    def _adapt(self, complaint: Complaint) -> bool:
        """Change, for good, an option that the server has refused by name. False if there is none."""
        options = self._options
        if complaint.status not in (400, 422):
            return False
        if "stream_options" in options and complaint.mentions("stream_options|include_usage"):
            del options["stream_options"]
        elif "max_tokens" in options and complaint.mentions("max_completion_tokens"):
            options["max_completion_tokens"] = options.pop("max_tokens")
        elif "reasoning_effort" not in options and complaint.mentions("reasoning_effort.*none"):
            options["reasoning_effort"] = "none"
        else:
            return False
        return True

    def _unreachable(self, cause: BaseException | None) -> ModelError:
        import httpx2

        # An address that has never answered is more likely wrong than busy, so the user hears at once.
        passing = self._reached
        if isinstance(cause, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError):
            message, passing = tr("The connection to {url} broke. Try again."), True
        elif "SSL" in str(cause):
            message = tr(
                "No secure connection to {url} could be made. "
                "Check its certificate, and whether the address should start with http://."
            )
        elif http.is_local(self._url):
            message = tr("Cannot reach {url}. Start the model’s server, or check the address in Settings.")
        elif http.proxy_for(self._url):
            message = tr("Cannot reach {url} through the system’s proxy. Check the proxy and the address.")
        else:
            message = tr("Cannot reach {url}. Check your connection, and the address in Settings.")
        return ModelError(message.format(url=self._url), passing=passing)


def _public_address(base_url: str) -> str:
    """The address without a password or query, fit to show and to store."""
    import httpx2

    try:
        address = httpx2.URL(base_url)
        if address.host and urlsplit(base_url).port != 0:
            return str(address.copy_with(userinfo=b"", query=None, fragment=None))
    except (httpx2.InvalidURL, ValueError):
        pass
    raise ModelError(tr("The model’s address is missing or not a web address. Correct it in Settings."))


def _whole(content: bytes) -> Chunk:
    """What came in place of a stream: a web page, an error, or the reply in one piece."""
    try:
        body = json.loads(content)
    except ValueError:
        body = None
    match body:
        case {"choices": [_, *_]}:
            return Chunk.model_validate(body)
        case {"error": _} | [{"error": _}]:
            raise _Refused(Complaint(200, body))
    raise _Refused(Complaint(404, None))
