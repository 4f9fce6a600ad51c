"""The base class of tools, and what a tool tells the gate and the window about a call."""

import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import AfterValidator, ConfigDict, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from sayso.core.base.errors import CallError
from sayso.core.base.values import Value, describe_invalid, to_json
from sayso.core.llm.model import ToolSpec
from sayso.core.llm.wire_format import simplify
from sayso.core.task.events import CardWarning, Effects, Permit, Presentation, Risk
from sayso.core.task.plan import Step
from sayso.core.toolkit.context import ToolContext
from sayso.core.workspace.text import known_encoding

Online = Literal["never", "on_request", "names_only", "always"]
"""When a tool's calls go online, which decides what it may do in a local-only folder.

- `on_request`: only the calls that carry a `network` warning go online, and those are refused there.
- `names_only`: it sends nothing but the names on its card, so it is allowed there with a warning.
- `always`: it is not offered there, and its calls are refused.
"""

_KINDS_OF: dict[type, tuple[str, ...]] = {
    list: ("array",), dict: ("object",), bool: ("boolean",), int: ("integer", "number"), float: ("number",),
}  # fmt: skip
STEP_ARGUMENT = "step"
_OMITTED_KEYWORDS = ("default", "minimum", "maximum", "minItems", "maxItems")


class Arguments(Value):
    model_config = ConfigDict(extra="forbid")


Encoding = Annotated[str, AfterValidator(known_encoding)]


class AskAgain(Exception):
    """Raised while performing a call that now needs more consent, as after a redirect."""


@dataclass(frozen=True)
class Action:
    """A call that is ready to be performed, and what the gate needs to know about it."""

    risk: Risk
    perform: Callable[[], Awaitable[Effects]]
    warnings: tuple[CardWarning, ...] = ()
    command: str | None = None
    """The shell text, if a rule may allow this call."""
    tool_rule: str | None = None
    """The entry of `allow_tools` that would allow this call."""
    steps: tuple[Step, ...] | None = None
    """The plan that it proposes."""
    permitted: bool = False
    """The task already holds a permit for it, or the user's own words give it."""
    earns: tuple[Permit, ...] = ()
    """The permits that approving it gives for the rest of the task. Its card must say so."""
    offers: tuple[Permit, ...] = ()
    """Further permits that the user may tick on its card."""
    present: Callable[[], Awaitable[Presentation]] | None = None
    """Called only if it gets a card before it is performed. May raise `CallError`."""
    widens_access: bool = False
    """It would reach more than the user has allowed, so it asks first in every mode, despite any rule."""
    runs_code: bool = False
    """If so, approving it also approves what it writes. Otherwise its changes get a card of their own."""

    can_be_tried: bool = False
    """Its changes to the workspace are held back, so the user can see them first, even without a sandbox."""
    is_concurrent: bool = False
    """Performing it leaves the workspace alone, so other agents' calls need not wait for it."""
    is_ready: bool = False
    """Its effects were worked out while describing it, so performing it costs nothing more."""

    @classmethod
    def ready(cls, risk: Risk, effects: Effects, warnings: tuple[CardWarning, ...] = ()) -> "Action":
        """For a call whose effects were worked out while describing it."""

        async def perform() -> Effects:
            return effects

        return cls(risk, perform, warnings, is_ready=True)


@dataclass(frozen=True)
class CallSummary:
    """How a call reads on its card, in the conversation and in an export."""

    kind: str
    """A word or two, such as "Shell"."""
    subject: str = ""
    """What the call is about, such as its command or its path."""
    headline: str = ""
    """What its card says while the effects are unknown, unless the action has a presentation."""
    code: tuple[str, str] | None = None
    """If it runs code: the name of the argument that holds the code, and its language."""


class _CompactSchema(GenerateJsonSchema):
    """Leaves out defaults and bounds to keep requests small. Validation still enforces the bounds."""

    def generate_inner(self, schema: Any) -> dict[str, Any]:
        full = super().generate_inner(schema)
        return {key: value for key, value in full.items() if key not in _OMITTED_KEYWORDS}

    def model_schema(self, schema: Any) -> dict[str, Any]:
        """A class's docstring is for maintainers."""
        return {key: value for key, value in super().model_schema(schema).items() if key != "description"}


@cache
def schema_of(arguments: type[Arguments]) -> dict[str, Any]:
    return arguments.model_json_schema(schema_generator=_CompactSchema)


_Arguments = TypeVar("_Arguments", bound=Arguments)


class Tool(ABC, Generic[_Arguments]):
    """A tool must say whether it goes online: `class Fetch(Tool[FetchArguments], online="always")`."""

    name: str
    description: str
    """What the model is told. A tool without a description is the app's own, and is not offered."""
    arguments: type[_Arguments]
    online: ClassVar[Online]
    is_listed = True
    """False for one that only a small model is told of."""
    takes_step = False
    """Whether a call may name its step of the plan, in an argument that the tool itself never sees."""

    def __init_subclass__(cls, *, online: Online) -> None:
        super().__init_subclass__()
        cls.online = online

    def __init__(self, context: ToolContext) -> None:
        self._context = context

    @classmethod
    async def available(cls, context: ToolContext) -> Sequence[Self]:
        """The tools of this kind that a task has now. It is asked each time the loop starts."""
        return [cls(context)]

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        """The arguments may be invalid, and may come from the log of a task that is not open."""
        return CallSummary(cls.name, to_json(arguments))

    def schema(self) -> dict[str, Any]:
        return schema_of(self.arguments)

    def validate(self, given: dict[str, Any]) -> _Arguments:
        """Runs in a worker thread. Raises `CallError`."""
        try:
            return self.arguments.model_validate({k: v for k, v in given.items() if v is not None})
        except ValidationError as error:
            known = ", ".join(self.schema().get("properties", ()))
            raise CallError(
                f"Invalid arguments. {describe_invalid(error)}. {self.name} takes: {known}."
            ) from error

    @abstractmethod
    def describe(self, arguments: _Arguments, call_id: str) -> Action:
        """Runs in a worker thread, perhaps more than once, and has no effects. Raises `CallError`."""


class Toolbox:
    """The tools that one task has, by name."""

    def __init__(self, tools: Iterable[Tool[Any]]) -> None:
        self.replace(tools)

    def replace(self, tools: Iterable[Tool[Any]]) -> None:
        """Building the schemas takes a while, so call this in a worker thread."""
        self._tools = {tool.name: tool for tool in tools}
        offered = (tool for tool in self._tools.values() if tool.description and tool.is_listed)
        self.specs = [ToolSpec(tool.name, tool.description, _offered_schema(tool)) for tool in offered]

    def takes_step(self, name: str) -> bool:
        return name in self._tools and self._tools[name].takes_step

    def find(self, name: str, *, by_model: bool) -> Tool[Any]:
        tool = self._tools.get(name)
        if tool is None or (by_model and not tool.description):
            raise CallError(f"There is no tool called {name!r}. Use {', '.join(s.name for s in self.specs)}.")
        return tool


def _offered_schema(tool: Tool[Any]) -> dict[str, Any]:
    schema = tool.schema()
    step = {STEP_ARGUMENT: {"type": "string"}} if tool.takes_step else {}
    return schema | {"properties": schema["properties"] | step} if step else schema


def parse_arguments(text: str) -> dict[str, Any]:
    """Broken JSON is never repaired, since a path that was cut off would become a different path."""
    try:
        arguments = _loads(text or "{}")
        if isinstance(arguments, str):  # They were encoded twice.
            arguments = _loads(arguments)
    except (ValueError, RecursionError) as error:
        raise CallError(f"The arguments are not valid JSON: {error}.") from error
    if not isinstance(arguments, dict):
        raise CallError("The arguments must be one JSON object.")
    return arguments


def with_near_misses_taken(arguments: dict[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    """Decodes a list, object or number that came as text, and unwraps arguments that came inside another."""
    if not any(name == "arguments" or _may_be_json(value) for name, value in arguments.items()):
        return arguments
    fields = simplify(dict(schema))["properties"]
    if arguments.keys() == {"arguments"} and fields and "arguments" not in fields:
        inner = arguments["arguments"]
        if isinstance(inner, str | dict):
            arguments = parse_arguments(inner) if isinstance(inner, str) else inner
    return {name: _decoded(value, fields.get(name, {})) for name, value in arguments.items()}


def _may_be_json(value: object) -> bool:
    return isinstance(value, str) and value.lstrip().startswith((*"[{-0123456789", "true", "false"))


def _decoded(value: object, field: Mapping[str, Any]) -> object:
    kinds = {str(option.get("type")) for option in (field, *field.get("anyOf", ()))}
    if isinstance(value, str) and "string" not in kinds:
        with suppress(ValueError, RecursionError):
            if not kinds.isdisjoint(_KINDS_OF.get(type(decoded := _loads(value)), ())):
                return decoded
    return value


def _loads(text: str) -> object:
    """A line break inside a string can mean only itself."""
    return json.loads(text, strict=False, object_pairs_hook=_without_duplicate_keys)


def _without_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return found
