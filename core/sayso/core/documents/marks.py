"""How the look of text is written down where it carries meaning. Every reader uses these same marks."""

import re
import unicodedata

LEGEND = "~~Struck out~~, {++inserted++} and {--deleted--} text is marked."
MERGED = "[merged]"
"""Stands in a table's cell that another cell covers."""

_RAISED = dict(zip("0123456789+-−=()n ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ ", strict=True))
_LOWERED = dict(zip("0123456789+-−=() ", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ ", strict=True))
_NEEDS_NO_RAISING = re.compile(r"st|nd|rd|th|[\W_]*")
_REMOVED = re.compile(r"~~.{1,5000}?~~|\{--.{1,5000}?--\}|\{\+\+|\+\+\}")
_COMPATIBLE = re.compile("[\xa0\u2e80-\u2fdf\u3000\uf900-\ufb06\uff00-\uffef]+")
_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\s]+\)")

_SYMBOL_FONTS = {
    "wingdings": dict(zip("üûþýx¨oqnl§Øàèßáâ«JL", "✓✗☑☒☒☐☐☐■●▪➢→→←↑↓★☺☹", strict=True)),
    "wingdings 2": dict(zip("POR£STQ\x98\x99", "✓✗☑☐☒☒☒●○", strict=True)),
    "webdings": dict(zip("arc", "✓✗☐", strict=True)),
    "symbol": {
        **dict(zip("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
        **dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
        **dict(zip("£³±´¸¹»º°¥®¬¯·ÖåÕòÎµ¶¢-Þ«", "≤≥±×÷≠≈≡°∞→←↓•√∑∏∫∈∝∂′−⇒↔", strict=True)),
        **{each: each for each in "0123456789!#%&()+,./:;<=>?[]_{|}"},
    },
}
"""These fonts draw a tick or a Greek letter for an ordinary character, or for its twin above U+F000."""


def struck(text: str) -> str:
    return enclosed(text, "~~", "~~")


def inserted(text: str) -> str:
    return enclosed(text, "{++", "++}")


def deleted(text: str) -> str:
    return enclosed(text, "{--", "--}")


def hidden(text: str) -> str:
    return enclosed(text, "[Hidden: ", "]")


def raised(text: str) -> str:
    """10⁶ or x^(a+b). An ordinal's ending, or a sign such as ®, means the same on the line."""
    return text if _NEEDS_NO_RAISING.fullmatch(text.strip()) else _shifted(text, _RAISED, "^")


def raised_on_a_page(text: str) -> str:
    """A web page raises its links to footnotes too, and those stay as they are."""
    return text if text.startswith("[") else raised(text)


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def linked(text: str, address: str) -> str:
    if text.strip().rstrip("/") in (address.rstrip("/"), address.removeprefix("mailto:")):
        return text
    return enclosed(text, "[", f"]({address.replace(' ', '%20').replace('(', '%28').replace(')', '%29')})")


def enclosed(text: str, before: str, after: str) -> str:
    """Each line by itself, so that a mark is never open at the end of a line."""
    return "\n".join(before + line + after if line.strip() else line for line in text.split("\n"))


def in_font(text: str, font: str) -> str:
    """The characters that a reader sees."""
    if (symbols := _SYMBOL_FONTS.get(font.lower())) is None:
        return text
    codes = (chr(ord(each) & 0xFF) if "\uf000" <= each <= "\uf0ff" else each for each in text)
    return "".join(code if code == " " or code > "ÿ" else symbols.get(code, "[Symbol]") for code in codes)


def table_lines(rows: list[list[str]]) -> list[str]:
    lines = [f"| {' | '.join(map(table_cell, cells))} |" for cells in rows]
    return [*lines[:1], *("|---" * len(cells) + "|" for cells in rows[:1]), *lines[1:]]


def table_cell(text: str) -> str:
    return " ".join(text.splitlines()).replace("|", "\\|")


def in_force(text: str) -> str:
    """The words that count: without what is struck out or deleted, and without the addresses of links."""
    return _LINK.sub(r"\1", _REMOVED.sub("", text))


def ordinary(text: str) -> str:
    """With full-width characters and ligatures as ordinary ones. Unlike NFKC, this leaves 10⁶ as it is."""
    return _COMPATIBLE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _shifted(text: str, characters: dict[str, str], sign: str) -> str:
    if all(each in characters for each in text):
        return "".join(characters[each] for each in text)
    return enclosed(text, f"{sign}(", ")")
