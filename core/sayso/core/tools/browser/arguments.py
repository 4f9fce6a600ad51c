"""A `browser_use` call: its arguments, and its progress, since it is performed again after each approval."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from sayso.core.base.errors import CallError
from sayso.core.toolkit.tool import Arguments
from sayso.core.tools.browser.downloads import Fetched
from sayso.core.tools.browser.pictures import MAX_PICTURES
from sayso.core.tools.browser.sites import Site

ActionName = Literal[
    "go_to_url", "go_back", "outline", "scroll_down", "scroll_up", "wait", "hover",
    "click_element", "input_text", "select_dropdown_option", "send_keys", "upload", "execute_js",
    "extract_content", "screenshot", "download", "download_images", "open_tab", "switch_tab", "close_tab",
]  # fmt: skip
ACTS = ("click_element", "input_text", "select_dropdown_option", "send_keys", "upload", "execute_js")
FETCHES = ("download", "download_images")

_REQUIRED_FIELDS = {
    "go_to_url": ("url",),
    "open_tab": ("url",),
    "download": ("url",),
    "download_images": ("urls",),
    "click_element": ("ref",),
    "hover": ("ref",),
    "upload": ("ref", "path"),
    "input_text": ("ref", "text"),
    "select_dropdown_option": ("ref", "text"),
    "send_keys": ("keys",),
    "execute_js": ("script",),
    "switch_tab": ("tab_id",),
}
_ACTIONS_THAT_SAVE = ("extract_content", "execute_js", "screenshot", "click_element", *FETCHES)


class BrowserArguments(Arguments):
    action: ActionName
    url: str | None = None
    ref: str | None = Field(None, description="An element in the latest outline, such as e5")
    text: str | None = Field(None, description="To type, or the option to select")
    keys: str | None = Field(None, description="Such as Enter or Control+a")
    script: str | None = Field(None, description="Gives its last statement's value")
    purpose: str | None = Field(None, description="Of a script, for the user")
    path: str | None = Field(None, description="To upload")
    accept: bool = Field(False, description="Answer the page's dialog with OK, and a prompt with text")
    urls: list[str] | None = Field(
        None, min_length=1, max_length=MAX_PICTURES, description="For download_images"
    )
    save_to: str | None = Field(None, description="A file for the result, or the folder for download_images")
    part: int | None = Field(None, ge=1, description="Of a long outline or extraction")
    tab_id: int | None = None
    seconds: float | None = Field(None, ge=0, le=60)

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if missing := [name for name in _REQUIRED_FIELDS.get(self.action, ()) if getattr(self, name) is None]:
            raise ValueError(f"{self.action} needs {' and '.join(missing)}")
        if self.save_to and self.action not in _ACTIONS_THAT_SAVE:
            raise ValueError(f"save_to works only with {', '.join(_ACTIONS_THAT_SAVE)}")
        if self.url and self.action in ("outline", "extract_content", "screenshot"):
            raise ValueError(f"{self.action} reads the page that is open, so use go_to_url first")
        return self

    @property
    def addresses(self) -> list[str]:
        """The URLs that the call names, as opposed to those that it is redirected to."""
        if self.action == "download_images":
            return self.urls or []
        return [self.url or ""] if "url" in _REQUIRED_FIELDS.get(self.action, ()) else []


if TYPE_CHECKING:
    from sayso.core.tools.browser.page_actions import Target


@dataclass
class ActionProgress:
    call_id: str
    arguments: BrowserArguments
    detours: dict[Site, str] = field(default_factory=dict)
    """The unapproved sites that the call was redirected to, each with its URL."""
    shown: "Target | None" = None
    """The element that the approval card showed."""
    in_foreign_frame: bool = False
    """The target belongs to another site than the page, so the page's permit does not cover it."""
    begun: bool = False
    """The action has been done, and must not be repeated."""
    result: str | None = None
    upload: tuple[str, bytes] | None = None
    """The name and the bytes of the file that the card showed."""
    fetched: dict[str, Fetched | CallError | str] = field(default_factory=dict)
    """For each address: the file, why there is none, or the URL to resume from."""
