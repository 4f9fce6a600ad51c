"""Word's styles and list numbers: what stands before a paragraph, and what its text inherits."""

import re

from sayso.core.documents.office.package import Element, attribute, setting

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix",
          5: "v", 4: "iv", 1: "i"}  # fmt: skip
_CHINESE = ["", *"一二三四五六七八九"]
_CHINESE_TENS = ["", "十", *(f"{digit}十" for digit in _CHINESE[2:])]
_MAX_STYLE_DEPTH = 10


class Styles:
    def __init__(self, styles: Element, definitions: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
        self._levels = {
            attribute(kind, "abstractNumId"): {attribute(lvl, "ilvl"): lvl for lvl in kind.iterfind("{*}lvl")}
            for kind in definitions.iterfind("{*}abstractNum")
        }
        self._lists = {attribute(each, "numId"): each for each in definitions.iterfind("{*}num")}
        self._counts: dict[str | None, dict[int, int]] = {}
        """Lists with the same definition share their counters, unless one sets its own start."""
        self._begun: set[tuple[str, int]] = set()

    def chain(self, style_id: str | None) -> list[Element]:
        """A style, and then those that it is based on."""
        found: list[Element] = []
        while style_id and style_id in self._styles and len(found) < _MAX_STYLE_DEPTH:
            found.append(self._styles[style_id])
            style_id = setting(found[-1], "basedOn")
        return found

    def prefix(self, paragraph: Element) -> str:
        """The Markdown before a paragraph's text. Call it in document order, since it counts list items."""
        chain = [paragraph, *self.chain(setting(paragraph, "pPr", "pStyle"))]

        def inherited(*path: str) -> str:
            return next(filter(None, (setting(each, *path) for each in chain)), "")

        depth = min(int(inherited("pPr", "numPr", "ilvl") or 0), 8)
        label = self._next_label(inherited("pPr", "numPr", "numId"), depth)
        # A style's id depends on the language of Word, but its name does not.
        named = re.fullmatch(r"title|heading ([1-9])", inherited("name").lower())
        level = int(named[1] or 1) if named else int(inherited("pPr", "outlineLvl") or 9) + 1
        if level <= 9:
            return "#" * level + (f" {label} " if label else " ")
        return "  " * depth + f"{label} " if label else ""

    def _next_label(self, list_id: str, depth: int) -> str:
        """The label of a list's next item, or "" if there is no such list."""
        kind = setting(self._lists.get(list_id), "abstractNumId")
        levels = self._levels.get(kind, {})
        if (level := levels.get(str(depth))) is None:
            return ""

        def start(at: int) -> int:
            return int(setting(levels.get(str(at)), "start") or 1)

        counts = self._counts[kind] = {at: n for at, n in self._counts.get(kind, {}).items() if at <= depth}
        counts[depth] = self._restart(list_id, depth) or counts.get(depth, start(depth) - 1) + 1
        if setting(level, "numFmt") == "bullet":
            return "-"

        def formatted(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            style = setting(levels.get(str(at)), "numFmt") if level.find("{*}isLgl") is None else "decimal"
            return _format_number(counts.get(at, start(at)), style or "")

        return re.sub(r"%([1-9])", formatted, (setting(level, "lvlText") or "")[:100])

    def _restart(self, list_id: str, depth: int) -> int:
        if (list_id, depth) in self._begun:
            return 0
        self._begun.add((list_id, depth))
        overrides = self._lists[list_id].iterfind("{*}lvlOverride")
        override = next((each for each in overrides if attribute(each, "ilvl") == str(depth)), None)
        return int(setting(override, "startOverride") or 0)


def _format_number(n: int, style: str) -> str:
    if style == "none":
        return ""
    if not 0 < n < 1000:
        return str(n)
    if style.startswith(("chinese", "japaneseCounting", "taiwaneseCounting")) and n < 100:
        return _CHINESE_TENS[n // 10] + _CHINESE[n % 10]
    text = str(n)
    if style.endswith("Letter"):
        text = chr(ord("a") + (n - 1) % 26) * ((n + 25) // 26)
    elif style.endswith("Roman"):
        text = ""
        for value, numeral in _ROMAN.items():
            text, n = text + numeral * (n // value), n % value
    return text.upper() if style.startswith("upper") else text
