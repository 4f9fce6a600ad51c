"""What a workbook's styles mean for reading its cells."""

from typing import NamedTuple

from sayso.core.documents import marks
from sayso.core.documents.number_formats import NumberFormat, built_in
from sayso.core.documents.office.package import Element, attribute, child, is_on, setting, tag_of
from sayso.core.documents.sheets import Look


class CellStyle(NamedTuple):
    number_format: NumberFormat
    look: Look = Look()
    font: Element | None = None
    """Only if it changes what the text means."""


def cell_styles(styles: Element | None, *, since_1904: bool) -> dict[str | None, CellStyle]:
    """Keyed by a cell's `s` attribute."""
    plain = CellStyle(NumberFormat(since_1904=since_1904))
    if styles is None:
        return {None: plain}
    codes = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in _items(styles, "numFmts")}
    fonts, fills, borders = (dict(enumerate(_items(styles, kind))) for kind in ("fonts", "fills", "borders"))
    found: dict[str | None, CellStyle] = {}
    for index, style in enumerate(_items(styles, "cellXfs")):
        number, font = int(style.get("numFmtId", 0)), fonts.get(int(style.get("fontId", 0)))
        code = codes.get(number) or built_in(number)
        look = Look(
            "" if code.lower() == "general" else code,
            "" if _font(font) == _font(fonts.get(0)) else _font(font),
            _fill(fills.get(int(style.get("fillId", 0)))),
            _border(borders.get(int(style.get("borderId", 0)))),
        )
        matters = marked("x1", font) != "x1"
        found[str(index)] = CellStyle(NumberFormat(code, since_1904), look, font if matters else None)
    return {None: found.get("0", plain), **found}


def marked(text: str, font: Element | None) -> str:
    """Text as it looks in a cell's font, or in that of a run within a cell."""
    if font is None:
        return text
    text = marks.in_font(text, setting(font, "name") or setting(font, "rFont") or "")
    match setting(font, "vertAlign"):
        case "superscript":
            text = marks.raised(text)
        case "subscript":
            text = marks.lowered(text)
    return marks.struck(text) if _has(font, "strike") else text


def _items(styles: Element, kind: str) -> list[Element]:
    return styles.findall(f"{{*}}{kind}/*")


def _has(font: Element | None, tag: str) -> bool:
    flag = child(font, tag)
    return flag is not None and is_on(attribute(flag) or "on")


def _font(font: Element | None) -> str:
    flags = [tag for tag in ("b", "i", "strike") if _has(font, tag)]
    size = float(setting(font, "sz") or 0)
    return f"{setting(font, 'name')} {size:g} {flags} {_colour(child(font, 'color'))}"


def _fill(fill: Element | None) -> str:
    pattern = child(fill, "patternFill")
    if attribute(pattern, "patternType") in (None, "none"):
        return "" if child(fill, "gradientFill") is None else "gradient"
    return f"{attribute(pattern, 'patternType')} {_colour(child(pattern, 'fgColor'))}"


def _border(border: Element | None) -> str:
    sides = () if border is None else border
    return " ".join(
        f"{tag_of(side)}={side.get('style')}" for side in sides if side.get("style", "none") != "none"
    )


def _colour(colour: Element | None) -> str:
    if colour is None:
        return ""
    name = colour.get("rgb", "")[-6:] or colour.get("theme") or colour.get("indexed") or ""
    return f"{name} {float(colour.get('tint', 0)):.2f}"
