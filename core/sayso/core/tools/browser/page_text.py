"""Turns a page into text for the model, as Markdown or an outline, with the values of passwords masked."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, quote_plus, urljoin

_MAIN_MARKER = "\ue000\n"
"""The marker that `content.js` puts where the page's main content begins."""
_ADDRESS = re.compile(r"https?://(?:[^\s<>\"`()\\|，。；）]|\([^\s<>\"()]*\))+")
AriaNode = dict[str, Any] | str

_WRAPPER_ROLES = {"generic", "rowgroup", "none", "presentation"}
_TEXT_ROLES = {
    *("generic", "paragraph", "cell", "gridcell", "columnheader", "rowheader", "strong", "emphasis", "code"),
    *("time", "mark", "superscript", "subscript", "insertion", "deletion"),
}
_ONE_LINE_ROLES = {"listitem", "cell", "gridcell", "paragraph", "heading", "link", "button"}
_STATES = ("checked", "disabled", "expanded", "pressed", "selected")
_MAX_ADDRESS_LENGTH = 300
_MAX_DEPTH = 8


def markdown(html: str) -> str:
    """Blocks. It removes no boilerplate, since a list of short items is often what the user wanted."""
    from sayso.core.documents.html import markdown as converted

    text = converted(html)
    above, _, main = (re.sub(r"\n\s*\n", "\n\n", piece).strip() for piece in text.partition(_MAIN_MARKER))
    return "\n\n---\n\n".join(filter(None, (main, above)))


def split(text: str, max_bytes: int) -> list[str]:
    """Pieces of at most `max_bytes` bytes, cut between lines where there are any."""
    data, found, start = text.encode(errors="replace"), list[str](), 0
    while len(data) - start > max_bytes:
        end = data.rfind(b"\n", start + max_bytes // 2, start + max_bytes) + 1 or start + max_bytes
        while data[end] & 0xC0 == 0x80:  # inside a UTF-8 character
            end -= 1
        found.append(data[start:end].decode())
        start = end
    return [*found, data[start:].decode()]


def addresses(text: str) -> list[str]:
    return list(dict.fromkeys(_ADDRESS.findall(text)))


def outline(nodes: Iterable[AriaNode], base: str) -> str:
    return "\n".join(_lines(nodes, base, 0))


def _lines(nodes: Iterable[AriaNode], base: str, depth: int) -> Iterator[str]:
    start = " " * min(depth, _MAX_DEPTH) + "- "
    for node in nodes:
        if isinstance(node, str):
            yield start + node
            continue
        role, children = node["role"], node.get("children", ())
        if (words := _inline_text(node)) is not None:
            if words or node.get("name") or role not in _TEXT_ROLES or _is_clickable(node):
                text = f": {words}" if words and words != node.get("name") else ""
                yield start + _label(node, base) + text
        elif role in _WRAPPER_ROLES and not (_is_clickable(node) or node.get("name")):
            yield from _lines(children, base, depth)
        else:
            yield start + _label(node, base)
            yield from _lines(children, node.get("baseURI", base), depth + 1)


def _label(node: dict[str, Any], base: str) -> str:
    parts = ["text" if node["role"] == "generic" else node["role"]]
    if name := node.get("name"):
        parts.append(f'"{name}"')
    if ref := node.get("ref"):
        parts.append(f"[ref={ref}]")
    parts += (f"[{s}]" if node[s] is True else f"[{s}={node[s]}]" for s in _STATES if node.get(s))
    if node["role"] == "generic" and _is_clickable(node):
        parts.append("[clickable]")
    if placeholder := node.get("placeholder"):
        parts.append(f"({placeholder})")
    if address := _address(node.get("url", ""), base):
        parts.append(address)
    return " ".join(parts)


def _address(link: str, base: str) -> str:
    try:
        address = urljoin(base, link) if link and not link.startswith(("#", "javascript:")) else ""
    except ValueError:
        return ""
    return f"<{address}>" if 0 < len(address) <= _MAX_ADDRESS_LENGTH else ""


def _inline_text(node: dict[str, Any]) -> str | None:
    """All the node's text, or None if a child needs a line of its own."""
    children, pieces = node.get("children", ()), [node["text"]] if "text" in node else []
    for child in children:
        if isinstance(child, str):
            pieces.append(child)
        elif _is_inline_text(child, node) and (words := _inline_text(child)) is not None:
            pieces.append(words or child.get("name", ""))
        else:
            return None
    return (" | " if node["role"] == "row" else " ").join(pieces)


def _is_inline_text(child: dict[str, Any], parent: dict[str, Any]) -> bool:
    """Outside an item, cell or sentence, a plain element keeps its own line, since it may be clickable."""
    apart = child["role"] in ("generic", "paragraph") and parent["role"] not in _ONE_LINE_ROLES
    return child["role"] in _TEXT_ROLES and not (apart or _is_clickable(child))


def _is_clickable(node: dict[str, Any]) -> bool:
    return node.get("cursor") == "pointer"


MASK = "[password]"
_MIN_DISTINCT_LENGTH = 4
_MAX_KEPT = 200


class Passwords:
    def __init__(self) -> None:
        self._kept: dict[str, None] = {}
        self._pattern: re.Pattern[str] | None = None

    def remember(self, values: Iterable[str]) -> None:
        """Takes the passwords now on the page. Earlier ones stay hidden, since a page may echo them later.

        A very short one would match other text, so it is hidden only as a whole word and while on the page.
        """
        earlier = [value for value in self._kept if len(value) >= _MIN_DISTINCT_LENGTH][-_MAX_KEPT:]
        self._kept = dict.fromkeys([*earlier, *filter(str.strip, values)])
        forms = sorted({form for value in self._kept for form in _encodings(value)}, key=len, reverse=True)
        choices = (
            re.escape(f) if len(f) >= _MIN_DISTINCT_LENGTH else rf"(?<!\w){re.escape(f)}(?!\w)" for f in forms
        )
        self._pattern = re.compile("|".join(choices)) if forms else None

    def hide(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._pattern else text


def _encodings(value: str) -> set[str]:
    data = value.encode(errors="replace")
    return {
        value,
        value.replace("|", "\\|"),
        " ".join(re.sub("[\u200b\xad]", "", value).split()) or value,
        json.dumps(value, ensure_ascii=False)[1:-1],
        html.escape(value, quote=False),
        html.escape(value, quote=False).replace('"', "&quot;"),
        quote(data, safe="!'()*"),
        quote_plus(data, safe="*").replace("~", "%7E"),
    }
