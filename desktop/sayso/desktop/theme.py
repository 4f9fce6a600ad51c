"""Colours, fonts and spacing. Widgets choose a look by their `role` and `tone`, never by a colour value."""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from sayso import resources

Scheme = Literal["light", "dark"]
Tone = Literal["plain", "good", "warn", "bad"]

TIGHT, GAP, MARGIN = 4, 8, 16
"""The three spacings, in pixels."""

_CHINESE = ["Noto Sans CJK SC", "Microsoft YaHei UI", "PingFang SC", "Source Han Sans SC", "Noto Sans SC"]
"""Named, since the system's own fallback is often a Japanese face, which draws many characters otherwise."""
_TEXT_FAMILIES = ["Inter", "Segoe UI", "Noto Sans", *_CHINESE]
_CODE_FAMILIES = ["JetBrains Mono", "Cascadia Mono", "Menlo", "Consolas", "DejaVu Sans Mono", *_CHINESE]


@dataclass(frozen=True)
class Colours:
    surface: QColor
    panel: QColor
    hover: QColor
    border: QColor
    text: QColor
    muted: QColor
    faint: QColor
    accent: QColor
    accent_hover: QColor
    accent_soft: QColor
    accent_border: QColor
    on_accent: QColor
    good: QColor
    good_soft: QColor
    good_strong: QColor
    bad: QColor
    bad_soft: QColor
    bad_strong: QColor
    warn: QColor
    warn_soft: QColor
    warn_border: QColor
    keyword: QColor
    string: QColor
    number: QColor
    comment: QColor

    def of(self, tone: Tone) -> QColor:
        return {"plain": self.muted, "good": self.good, "warn": self.warn, "bad": self.bad}[tone]


def colours() -> Colours:
    """The colours in force. Ask when painting; a widget that stores them must renew them on `StyleChange`."""
    return _load("dark" if QGuiApplication.palette().base().color().lightness() < 128 else "light")


def code_font() -> QFont:
    font = QFont(_CODE_FAMILIES)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPixelSize(12)
    for ligatures in ("liga", "calt"):  # a reviewer must see the characters, not a symbol for them
        font.setFeature(QFont.Tag(ligatures), 0)
    return font


class Theme(QObject):
    """Styles the application, and follows the system's light or dark unless the user chose one."""

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app = app
        self._choice: Scheme | Literal["system"] = "system"
        self._shown: Scheme | None = None
        app.setStyle("Fusion")
        app.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()
        # The first style sheet brings back the system's fonts for lists and menus, so this comes after it.
        font = QFont([*_TEXT_FAMILIES, app.font().family()])
        font.setPixelSize(13)
        app.setFont(font)

    def choose(self, choice: Scheme | Literal["system"]) -> None:
        self._choice = choice
        self._apply()

    def _apply(self) -> None:
        system: Scheme = "dark" if self._app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
        scheme = system if self._choice == "system" else self._choice
        if scheme != self._shown:
            self._shown = scheme
            self._app.setPalette(_palette(_load(scheme)))
            self._app.setStyleSheet(_style_sheet(scheme))


@cache
def _load(scheme: Scheme) -> Colours:
    table = tomllib.loads(resources.read("themes/colours.toml"))[scheme]
    return Colours(**{name: QColor(value) for name, value in table.items()})


def _style_sheet(scheme: Scheme) -> str:
    sheets = sorted((resources.FOLDER / "themes").glob("*.qss"))
    names = {name: colour.name() for name, colour in asdict(_load(scheme)).items()}
    template = Template("\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets))
    return template.substitute(names, scheme=scheme, icons=(resources.FOLDER / "icons").as_posix())


def _palette(c: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(c.surface, c.panel)
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (c.surface, (role.Base, role.ToolTipBase)),
        (c.panel, (role.AlternateBase,)),
        (c.accent, (role.Link, role.LinkVisited, role.Accent)),
        (c.accent_border, (role.Highlight,)),
        (c.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, c.faint)
    return palette
