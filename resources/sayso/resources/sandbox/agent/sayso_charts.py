"""Gives matplotlib fonts of last resort, for Chinese and for the minus sign.

A matplotlibrc would not do: styles replace its list of fonts, and so does most code written for Chinese.
"""

import logging
import os
import sys
from functools import cache
from typing import Any

_CHINESE = (
    "Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Source Han Sans CN", "PingFang SC",
    "Microsoft YaHei", "Hiragino Sans GB", "Noto Sans CJK JP", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei",
    "SimHei", "Arial Unicode MS", "Heiti TC", "Microsoft JhengHei", "Droid Sans Fallback",
    "Noto Serif CJK SC", "Noto Serif CJK JP", "SimSun", "AR PL UMing CN", "AR PL UKai CN",
)  # fmt: skip
"""Best first. Before 3.11, matplotlib sees only a collection's first face, which for Noto is JP."""
_FIRST_CHINESE = "\u2e80"


def mend_text(font_manager: Any) -> None:
    find = getattr(font_manager.FontManager, "_find_fonts_by_props", None)
    if find is None:  # before 3.6, one text could not mix fonts
        return

    def find_with_last_resorts(self: Any, prop: Any, fontext: str = "ttf", *more: Any, **named: Any) -> Any:
        paths = find(self, prop, fontext, *more, **named)
        if fontext != "ttf":
            return paths
        wanted = font_manager.FontProperties._from_any(prop)
        # Code often names a font file that only its author's computer has.
        return [*filter(os.path.exists, paths), *_last_resorts(wanted.get_weight())]

    font_manager.FontManager._find_fonts_by_props = find_with_last_resorts
    # It would say so for each label, hundreds of times.
    logging.getLogger(font_manager.__name__).addFilter(lambda line: not str(line.msg).startswith("findfont:"))


def mend_formulas(mathtext: Any) -> None:
    """A label with a formula anywhere in it is drawn by other code, with fonts of its own."""
    usual = mathtext.UnicodeFonts._get_glyph

    def get_glyph(self: Any, style: str, kind: str, symbol: str, *more: Any) -> Any:
        if len(symbol) == 1 and symbol >= _FIRST_CHINESE:
            font = mathtext.get_font(_last_resorts("normal")[-1])
            if font.get_char_index(ord(symbol)):
                return font, ord(symbol), False
        return usual(self, style, kind, symbol, *more)

    mathtext.UnicodeFonts._get_glyph = get_glyph


@cache
def _last_resorts(weight: str | int) -> list[str]:
    """DejaVu comes with matplotlib, and has the minus sign that SimHei lacks."""
    fonts = sys.modules["matplotlib.font_manager"]
    present = {font.name for font in fonts.fontManager.ttflist}
    families = ["DejaVu Sans", *[family for family in _CHINESE if family in present][:1]]
    return [fonts.findfont(fonts.FontProperties(family=[family], weight=weight)) for family in families]
