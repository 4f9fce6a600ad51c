"""A model profile, as `config.toml` stores it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue

from sayso.core.base.language import tr
from sayso.core.base.values import Value

ApiName = Literal["auto", "chat", "responses", "messages"]
ModelSize = Literal["auto", "small", "large"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]

_OWN_FIELDS = {"model", "messages", "input", "system", "tools", "tool_choice", "stream"}


def _extra_fields(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := _OWN_FIELDS & fields.keys():
        raise ValueError(tr("Sayso sets “{field}” itself").format(field=min(taken)))
    return fields


def _web_address(text: str) -> str:
    if text and not text.strip().lower().startswith(("http://", "https://")):
        raise ValueError(tr("must start with http:// or https://"))
    return text.strip().rstrip("/")


WebAddress = Annotated[str, AfterValidator(_web_address)]


class Profile(Value):
    """One model and the way to reach it. Its key is in the keyring, never here."""

    kind: Literal["endpoint", "builtin", "tour"] = Field(
        "endpoint", description="A server at `base_url`, the built-in runtime, or the tour's script"
    )
    model: str = Field("", description="The model's name, as its server knows it")
    base_url: WebAddress = Field("", description="The address of the model's server")
    api: ApiName = Field(
        "auto", description="Chat Completions, Responses or Anthropic's Messages; `auto` goes by the host"
    )
    context_tokens: int | None = Field(None, gt=0, description="The size of the model's context")
    max_tokens: int | None = Field(None, gt=0, description="The most that one reply may hold")
    input_price: float | None = Field(None, ge=0, description="Dollars a million tokens read, if not known")
    output_price: float | None = Field(None, ge=0, description="Dollars a million tokens written, likewise")
    sees_images: bool | None = Field(None, description="Whether the model can see; unset, it is tried")
    size: ModelSize = Field(
        "auto", description="A `small` model gets a short prompt and a few simple tools; `auto` finds out"
    )
    reasoning_effort: Effort | None = Field(None, description="How much the model thinks; unset, its default")
    temperature: float | None = Field(None, ge=0, le=2, description="Sampling; unset, the server's default")
    top_p: float | None = Field(None, gt=0, le=1, description="Sampling, likewise")
    extra_body: Annotated[dict[str, JsonValue], AfterValidator(_extra_fields)] = Field(
        {}, description="More fields for each request, such as `{ top_k = 20 }`"
    )
    gguf: str = Field("", description="Built-in: a GGUF file to use in place of the default model")
    chat_template: str = Field("", description="Built-in: a Jinja file to use in place of the model's own")

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


BUILTIN_MODEL_NAME = "Qwen3.5 4B"


def display_name(profile: Profile) -> str:
    if profile.kind == "tour":
        return tr("Scripted tour (not a real model)")
    if profile.kind == "builtin":
        return Path(profile.gguf).stem or BUILTIN_MODEL_NAME
    return profile.model
