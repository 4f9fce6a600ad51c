"""A model on a server, spoken to through Chat Completions or Responses."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from sayso.core.models.address import ROUTES, Address
from sayso.core.models.album import Album
from sayso.core.models.arrival import Arrival, Assembly
from sayso.core.models.chat import ChatCompletions
from sayso.core.models.complaints import Complaint, PicturesRefused, Refused
from sayso.core.models.history import Json, Part, Shown, encode, wire_function, wire_name
from sayso.core.models.model import Fragment, Message, Reply, ToolSpec
from sayso.core.models.responses import Responses
from sayso.core.models.transport import Transport
from sayso.core.settings import Profile


class Adapter(Protocol):
    """All that differs between the two APIs."""

    origin: str

    def request(
        self, messages: Sequence[Message], functions: list[Json], pictures: Mapping[str, Part]
    ) -> Json: ...

    def assembly(self, arrival: Arrival) -> Assembly: ...

    def adapt(self, complaint: Complaint, request: Json) -> bool:
        """Change, for good, what the server has refused in this request by name. False if nothing."""


class ModelClient:
    """Construct it in a worker thread: that imports the SDK. An unusable profile raises `SaysoError`."""

    def __init__(self, profile: Profile, key: str) -> None:
        address = Address.parse(profile.base_url)
        self._model, self._key, self._url = profile.model, key.strip(), address.public
        self._api = address.usual_api if profile.api == "auto" else profile.api
        self._adapter: Adapter = (Responses if self._api == "responses" else ChatCompletions)(
            profile, address
        )
        self._transport = Transport(address, self._key)
        self._album = Album(blind=profile.sees_images is False)
        self._tools: tuple[Sequence[ToolSpec], list[Json]] = (), []
        """The last that were offered, and their form on the wire."""

    async def reply(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec], on_fragment: Callable[[Fragment], None]
    ) -> Reply:
        adapter, functions = self._adapter, self._functions(tools)
        names = {wire_name(tool.name): tool.name for tool in tools}
        wanted, *fewer = self._album.choices(messages)
        sent = wanted
        while True:
            request = adapter.request(messages, functions, await self._album.parts(messages, sent, wanted))
            assembly = adapter.assembly(Arrival(adapter.origin, names, on_fragment))
            try:
                await self._transport.send(ROUTES[self._api], encode(request), assembly.add)
                self._album.settle(sent, wanted)
                return assembly.reply()
            except Refused as refused:
                complaint = refused.complaint
            if complaint.may_be_about_options() and adapter.adapt(complaint, request):
                continue
            if fewer and complaint.may_be_about_pictures():
                sent = fewer.pop(0)
                continue
            error = complaint.explain(url=self._url, model=self._model, key=self._key, api=self._api)
            if isinstance(messages[-1], Shown) and complaint.may_be_about_pictures():
                raise PicturesRefused(str(error))
            raise error

    async def close(self) -> None:
        await self._transport.close()

    def _functions(self, tools: Sequence[ToolSpec]) -> list[Json]:
        if tools and tools != self._tools[0]:
            self._tools = tools, [wire_function(tool) for tool in tools]
        return self._tools[1] if tools else []
