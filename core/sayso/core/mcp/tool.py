"""One tool of one server, as the gate sees it."""

import json
from functools import partial
from typing import Any

from sayso.core import events as e
from sayso.core.agent.stopping import unless
from sayso.core.agent.wording import untrusted
from sayso.core.compare.visible import visible_line
from sayso.core.errors import CallError, SaysoError
from sayso.core.language import byte_size, count, sentences, tr
from sayso.core.mcp import names, secrets
from sayso.core.mcp.schemas import checked, clipped
from sayso.core.mcp.server import Server
from sayso.core.mcp.status import Definition, NotStarted, Outcome, Redefined
from sayso.core.tools.output import Output
from sayso.core.tools.runner import keep_whole
from sayso.core.tools.scene import Scene
from sayso.core.tools.sight import show
from sayso.core.tools.tool import Action, Arguments, AskAgain, Tool

_QUESTION = "Describe this picture, which a tool returned."
_MAY_HAVE_ACTED = "It may have acted all the same. Find out before calling it again."
_LONGEST_NAME = 80
_LONGEST_QUOTE = 300


class Given(Arguments):
    values: dict[str, Any]


class McpTool(Tool[Given]):
    arguments = Given

    def __init__(self, scene: Scene, name: str, server: str, definition: Definition) -> None:
        self._scene, self._server, self._offered = scene, server, definition
        self.name, self.description = name, definition.description or names.in_words(name)

    def schema(self) -> dict[str, Any]:
        return self._offered.schema

    def validate(self, given: dict[str, Any]) -> Given:
        try:
            json.dumps(given, ensure_ascii=False, allow_nan=False).encode()
        except ValueError:
            raise CallError("Invalid arguments. They hold NaN, infinity or half of a character.") from None
        return Given(values=checked(given, self._current()[1].schema))

    def describe(self, arguments: Given, call_id: str) -> Action:
        if self._scene.local_only:
            raise CallError("This folder is local-only, so no MCP server may be used.")
        server, definition = self._current()
        return Action(
            "open",
            partial(self._perform, definition, arguments.values),
            self._cautions(definition),
            tool_rule=names.rule(self.name, definition.fingerprint),
            present=partial(self._present, server),
        )

    def _current(self) -> tuple[Server, Definition]:
        """While the server is being started again, the tool is taken to be as it was."""
        status, name = self._scene.services.mcp.status(self._server), self._offered.name
        if status is None or status.state == "off" or name in status.server.disabled_tools:
            raise CallError(f"The user has switched {self.name} off. Do without it.")
        if definition := next((tool for tool in status.tools if tool.name == name), None):
            return status.server, definition
        if status.state == "ready":
            raise CallError(f"The server no longer offers {self.name}.")
        return status.server, self._offered

    def _cautions(self, definition: Definition) -> tuple[e.Caution, ...]:
        """Allowing the tool must not change these, or the gate would take the card for another."""
        scene = self._scene
        rules = (
            *scene.services.settings.load().rules_for(scene.root).allow_tools,
            *scene.journal.state.permits,
        )
        current = names.rule(self.name, definition.fingerprint)
        if any(names.ruled(rule) == self.name and rule != current for rule in rules):
            text = tr("This tool, or its server, has changed since you allowed it.")
        elif definition != self._offered:
            text = tr("This tool has changed since the model was told of it.")
        else:
            return ()
        if words := " ".join(definition.description.split()):
            quoted = visible_line(clipped(words, _LONGEST_QUOTE))
            text = sentences(text, tr("It now says of itself: “{description}”").format(description=quoted))
        return (e.Caution(kind="tool", text=text),)

    async def _present(self, server: Server) -> e.Presentation:
        if server.type == "stdio":
            terms = tr("Runs outside the sandbox, with your full rights, and cannot be undone.")
        else:
            host = secrets.masked(server).url.partition("://")[2].partition("/")[0].rpartition("@")[2]
            terms = tr("Runs outside the sandbox, at {host}, and cannot be undone.").format(
                host=visible_line(host or server.name)
            )
        if self._scene.journal.state.mode == "draft":
            terms = sentences(terms, tr("The server sees your real folder, not the draft."))
        tool, name = (
            visible_line(clipped(each, _LONGEST_NAME)) for each in (self._offered.name, server.name)
        )
        headline = tr("Wants to use {tool} of the MCP server “{server}”").format(tool=tool, server=name)
        return e.Presentation(headline=headline, terms=terms)

    async def _perform(self, definition: Definition, arguments: dict[str, Any]) -> e.Effects:
        scene = self._scene
        try:
            outcome = await unless(
                scene.stop.wait(), scene.services.mcp.call(self._server, definition, arguments)
            )
        except Redefined:
            raise AskAgain from None
        except NotStarted as error:
            output = f"Not run: the server did not start.\n{untrusted(str(error))}"
            return e.Effects(status="error", output=output, gist=tr("The server did not start"))
        except SaysoError as error:
            output = f"The server failed.\n{untrusted(str(error))}\n{_MAY_HAVE_ACTED}"
            return e.Effects(status="error", output=output, gist=tr("The server failed"))
        if outcome is None:
            return e.Effects(
                status="cancelled", output=f"The user stopped it. {_MAY_HAVE_ACTED}", gist=tr("Stopped")
            )
        return await self._effects(outcome)

    async def _effects(self, outcome: Outcome) -> e.Effects:
        scene, output, path = self._scene, Output(lambda _: None), None
        output.add(text := outcome.text.encode(errors="replace"))
        output.end()
        lines = [untrusted(output.excerpt(scene.most_shown)) if text else "[No output.]"]
        if not output.fits(scene.most_shown):
            path, pointer = await keep_whole(scene, output)
            lines.append(pointer)
        images: tuple[str, ...] = ()
        for number, picture in enumerate(outcome.pictures, 1):
            try:
                seen = await show(scene, picture, _QUESTION)
            except CallError as error:
                seen = e.Effects(output=str(error))
            lines.append(f"Picture {number}: {seen.output}")
            images += seen.images
        pictures = count(len(outcome.pictures), tr("{n} picture"), tr("{n} pictures"))
        return e.Effects(
            status="error" if outcome.failed else "ok",
            output="\n".join(["The tool reports an error:"] * outcome.failed + lines),
            gist=tr("Failed") if outcome.failed else pictures if outcome.pictures else byte_size(len(text)),
            full_output=path,
            images=images,
        )
