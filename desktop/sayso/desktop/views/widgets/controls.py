"""The labels, buttons and headings of every view. None of them reads its text as markup."""

import html
from collections.abc import Callable, Sequence
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QLabel, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from sayso.desktop.theme import GAP, MARGIN, Tone
from sayso.desktop.views.widgets.layout import STRETCH, LayoutItem, column, row, scrolling

LabelRole = Literal[
    "text", "hero", "headline", "title", "strong", "section", "muted", "pill", "banner", "button", "chord"
]
ButtonRole = Literal["plain", "primary", "link", "quiet", "menu", "pill"]
PAGE_MARGINS = (0, GAP, 0, 0)
_HEADING_HEIGHT = 32
"""A button's height, so that a section's heading is as tall without one."""


class Label(QLabel):
    def __init__(self, text: str = "", role: LabelRole = "text", tone: Tone = "plain", *, wrap: bool = False):
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setIndent(0)
        self.setProperty("role", role)
        self.setProperty("tone", tone)
        if wrap or role == "banner":
            self.setWordWrap(True)
            self.setMinimumWidth(1)  # or one long word would widen the window
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        if role == "pill":
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def say(self, text: str, tone: Tone | None = None) -> None:
        """Show this text, or hide while there is none. The label must already be in a layout."""
        self.setText(text)
        self.setVisible(bool(text))
        if tone:
            restyle(self, tone=tone)


class ElidedLabel(Label):
    """One line that is elided when space is short. The whole text is its tooltip."""

    elide = Qt.TextElideMode.ElideRight

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), self.elide, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, int(self.alignment()), text)


class Button(QPushButton):
    """Never a default button, so that Enter elsewhere cannot press it."""

    def __init__(self, text: str, on_click: Callable[[], object] | None = None, role: ButtonRole = "plain"):
        super().__init__()
        self.setText(text)
        self.setAutoDefault(False)
        self.setProperty("role", role)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def setText(self, text: str) -> None:
        super().setText(text.replace("&", "&&"))


class LinkButton(QPushButton):
    """A link that is cut in the middle when space is short, as a path needs."""

    def __init__(self, text: str, on_click: Callable[[], object], tone: Literal["link", "muted"] = "link"):
        super().__init__()
        self.label = ElidedLabel(text, "text" if tone == "link" else "muted")
        self.label.elide = Qt.TextElideMode.ElideMiddle
        self.label.setProperty("link", tone == "link")
        self.setProperty("role", "link")
        self.setAccessibleName(text)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._layout = row(self.label, margins=(5, 3, 5, 3))
        self.setLayout(self._layout)
        self.clicked.connect(lambda: on_click())

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._layout.minimumSize()


class Choices(QComboBox):
    def __init__(self, name: str, options: Sequence[str] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.addItems(options)


def restyle(widget: QWidget, **properties: str) -> None:
    """Change the properties that the style sheet selects on."""
    if any(widget.property(name) != value for name, value in properties.items()):
        for name, value in properties.items():
            widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def tooltip(text: str) -> str:
    """Tooltips guess at markup, so say that it is markup and escape it."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text[:2000])}</p>" if text else ""


def section(title: str, *parts: LayoutItem, about: str = "", actions: Sequence[QWidget] = ()) -> QVBoxLayout:
    heading = row(Label(title, "title"), STRETCH, *actions)
    heading.addStrut(_HEADING_HEIGHT)
    explanation = [Label(about, "muted", wrap=True)] if about else []
    return column(column(heading, *explanation, spacing=2), *parts)


def page(*sections: LayoutItem) -> QVBoxLayout:
    """A page of Settings, which scrolls when the window is too short."""
    return column(scrolling(column(*sections, STRETCH, spacing=MARGIN, margins=PAGE_MARGINS)))
