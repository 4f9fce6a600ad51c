"""The schemas of a playbook, its parameters and a run. Their fields are stored, so never rename one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, field_validator, model_validator

from sayso.core.base.language import count, tr
from sayso.core.base.values import Value
from sayso.core.sandbox.hosts import NetworkAccess
from sayso.core.task.check import Check, ShortText
from sayso.core.task.plan import MAX_STEPS, StepSpec

VERSION = 1
MAX_VALUE = 10_000
PREFIX = "PARAM_"
"""Starts each parameter's environment variable, so that no parameter can replace PATH or the like."""

_PLACEHOLDER = re.compile(r"\{([a-z][a-z0-9_]*)\}")
_DATE = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?日?", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)", re.ASCII)
_Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
_Script = Annotated[str, StringConstraints(pattern=r"^[^\x00]*[^\x00\s][^\x00]*$", max_length=200_000)]
_VARIABLE = re.compile(rf"\b{PREFIX}[A-Z0-9_]+")
_CODE_FIELDS = ("python", "shell", "javascript", "command")
TODAY = ("today", "今天")

PlaybookStepKind = Literal["python", "shell", "model", "page", "javascript"]


def _valid_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise ValueError(tr("a parameter's name is made of a to z, digits and _, and starts with a letter"))
    return name


def _valid_text(text: str) -> str:
    if len(text) > MAX_VALUE:
        raise ValueError(tr("it is longer than {n:,} characters").format(n=MAX_VALUE))
    if re.search("[\0\ud800-\udfff]", text):
        raise ValueError(tr("it holds something that is not a character"))
    return text


Name = Annotated[str, AfterValidator(_valid_name)]
Values = dict[Name, Annotated[str, AfterValidator(_valid_text)]]


class Parameter(Value):
    model_config = ConfigDict(extra="forbid")

    type: Literal["text", "number", "date", "file", "folder"] = "text"
    description: str = Field("", max_length=500)
    default: str | None = None

    @field_validator("default", mode="before")
    @classmethod
    def _default_as_text(cls, given: Any) -> Any:
        return str(given) if isinstance(given, int | float | date) and not isinstance(given, bool) else given

    @model_validator(mode="after")
    def _validate_default(self) -> Self:
        if self.default is not None:
            value = self.read(self.default)
            path = PureWindowsPath(value)
            if self.is_path and (path.anchor or ".." in path.parts or value.startswith("~")):
                raise ValueError(tr("a default must be inside the folder that the playbook runs in"))
        return self

    @property
    def is_path(self) -> bool:
        return self.type in ("file", "folder")

    def read(self, typed: str) -> str:
        """Text stays exactly as it is. Raises `ValueError` with the cause."""
        if self.type == "text":
            return _valid_text(typed)
        if not (typed := _valid_text(typed).strip()):
            raise ValueError(tr("it is empty"))
        if self.is_path:
            return f"./{typed}" if typed.startswith("-") else typed  # so that it is not read as an option
        normalized = unicodedata.normalize("NFKC", typed)
        return _parse_number(normalized) if self.type == "number" else _parse_date(normalized)


def variable(name: str) -> str:
    return PREFIX + name.upper()


def environment(values: Mapping[str, str]) -> dict[str, str]:
    return {variable(name): value for name, value in values.items()}


def placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text))


def filled(text: str, values: Mapping[str, str]) -> str:
    """Substitutes in one pass, so a value that looks like a placeholder is kept. Never use it on code."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def _parse_number(text: str) -> str:
    if not _NUMBER.fullmatch(text):
        raise ValueError(tr("write a number such as 1234.5, with no comma or unit"))
    return re.sub(r"^(-?)\+?0*(?=\d)", r"\1", text)  # a shell reads 010 as eight


def _parse_date(text: str) -> str:
    if text.lower() in TODAY:
        return str(date.today())
    found = _DATE.fullmatch(text)
    try:
        return str(date(*map(int, found.groups())) if found else date.fromisoformat(text))
    except ValueError:
        raise ValueError(tr("write a real date with its year first, such as 2026-03-31")) from None


class PlaybookStep(Value):
    """A step of the plan, and how it is done."""

    model_config = ConfigDict(extra="forbid")

    title: ShortText
    python: _Script | None = None
    shell: _Script | None = None
    model: _Prose | None = None
    """What the model is asked to do."""
    page: Annotated[str, StringConstraints(pattern=r"^https?://\S+$", max_length=2000)] | None = None
    """An address to open in the browser."""
    javascript: _Script | None = None
    """Runs on that page, and gives what is saved. Without it, the page's text is saved."""
    save_to: ShortText | None = None
    network: NetworkAccess = False
    timeout: float | None = Field(None, gt=0, le=86_400)
    check: Check | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if [self.python, self.shell, self.model, self.page].count(None) != 3:
            raise ValueError(tr("a step has exactly one of python, shell, model and page"))
        if bool(self.page) != bool(self.save_to) or (self.javascript and not self.page):
            raise ValueError(tr("page needs save_to, and save_to and javascript need page"))
        return self

    @property
    def kind(self) -> PlaybookStepKind:
        """The field that holds its body."""
        if self.page:
            return "javascript" if self.javascript else "page"
        if self.python:
            return "python"
        return "shell" if self.shell else "model"

    @property
    def run_by(self) -> str:
        if self.model:
            return tr("The model")
        if self.page:
            text = tr("Script, on {address}") if self.javascript else tr("Reads {address}")
            return text.format(address=self.page)
        return tr("Script, with the network") if self.network else tr("Script")

    @property
    def body(self) -> str:
        return self.python or self.shell or self.model or self.javascript or self.page or ""

    @property
    def code(self) -> Iterator[str]:
        """The step's scripts and check command. They receive the parameters as environment variables."""
        return filter(None, (self.python, self.shell, self.check.command if self.check else None))

    @property
    def prose(self) -> list[str]:
        """The step's text other than code. The parameters are substituted into it."""
        texts = [self.title, self.model, self.page, self.save_to]
        if self.check and not self.check.command:
            texts += [self.check.subject, self.check.contains, *(self.check.columns or ())]
        return [text for text in texts if text]

    @property
    def spec(self) -> StepSpec:
        return StepSpec(title=self.title, check=self.check)

    def map_prose(self, change: Callable[[str], str]) -> "PlaybookStep":
        """A copy with `change` applied to all text other than code. Raises `ValidationError`."""

        def changed(given: Any) -> Any:
            match given:
                case str():
                    return change(given)
                case list() | tuple():
                    return list(map(changed, given))
                case dict():
                    return {
                        key: value if key in _CODE_FIELDS else changed(value) for key, value in given.items()
                    }
            return given

        return PlaybookStep.model_validate(changed(self.model_dump(exclude_defaults=True)))


class Playbook(Value):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    task: _Prose
    """The request, as it opens each run."""
    saved_from: str = Field("", max_length=80)
    """The id of the task that it was saved from."""
    packages: tuple[ShortText, ...] = Field((), max_length=30)
    parameters: dict[Name, Parameter] = Field({}, max_length=30)
    steps: tuple[PlaybookStep, ...] = Field(min_length=1, max_length=MAX_STEPS)

    @model_validator(mode="after")
    def _validate_references(self) -> Self:
        title, times = Counter(step.title for step in self.steps).most_common(1)[0]
        if times > 1:
            raise ValueError(tr("two steps are called “{title}”").format(title=title))
        if undeclared := self.variables - set(map(variable, self.parameters)):
            message = tr("a script reads {name}, but there is no such parameter")
            raise ValueError(message.format(name=min(undeclared)))
        return self

    @property
    def outline(self) -> str:
        steps = count(len(self.steps), tr("{n} step"), tr("{n} steps"))
        model_steps = sum(bool(step.model) for step in self.steps)
        text = tr("{steps}, {n} by the model") if model_steps else tr("{steps}, no model needed")
        return text.format(steps=steps, n=model_steps)

    @property
    def variables(self) -> set[str]:
        """The parameter variables that its code reads, whether or not they are declared."""
        return {name for step in self.steps for code in step.code for name in _VARIABLE.findall(code)}

    def filled(self, values: Mapping[str, str]) -> "Playbook":
        """Raises `ValidationError` if the values do not fit where they go."""
        quoted = {name: quote(value, safe="") for name, value in values.items()}
        steps = [
            step.model_copy(update={"page": step.page and filled(step.page, quoted)}).map_prose(
                lambda text: filled(text, values)
            )
            for step in self.steps
        ]
        return Playbook.model_validate(dict(self) | {"task": filled(self.task, values), "steps": steps})


class PlaybookRun(Value):
    """It is stored whole with its task, so a later edit of the file changes no run."""

    playbook: Playbook
    """The playbook, with the values substituted into its prose."""
    values: Values = {}

    def step_titled(self, title: str) -> PlaybookStep | None:
        """A step that has been renamed may mean something else by now, so its script is not run for it."""
        return next((step for step in self.playbook.steps if step.title == title), None)
