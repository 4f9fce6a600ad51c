"""Remakes the pictures in docs/guide/pictures by taking the tour in the real window. Needs the sandbox.

Buttons are found by their words, so the script fails if one that it presses has been renamed.
"""

import asyncio
import os
import tempfile
from functools import partial
from pathlib import Path

from PIL import ImageQt
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QTreeView, QWidget

from sayso.core.base.home import Home
from sayso.core.services import Services
from sayso.desktop.app import open_window
from sayso.desktop.event_loop import shared_loop
from sayso.desktop.state.plan_edits import retitled
from sayso.desktop.theme import Theme
from sayso.desktop.views.changes import ChangesView
from sayso.desktop.views.window.main_window import MainWindow

PICTURES = Path(__file__).parent.parent / "docs" / "guide" / "pictures"
SETTLE_SECONDS = 1.5
"""Long enough for a new card to accept clicks, and for its diff to be drawn."""


async def find_button(window: QWidget, words: str) -> QPushButton:
    """Waits until the button is on show."""
    for _ in range(60):
        await asyncio.sleep(SETTLE_SECONDS)
        for button in window.findChildren(QPushButton):
            texts = [button.text(), *(label.text() for label in button.findChildren(QLabel))]
            if words in texts and button.isVisible() and button.isEnabled():
                await asyncio.sleep(SETTLE_SECONDS)
                return button
    raise LookupError(f"No button says {words!r}")


async def press(window: QWidget, words: str, *, picture: str | None = None) -> None:
    """The picture shows the window just before the press."""
    button = await find_button(window, words)
    if picture:
        await save(window, picture)
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


async def save(widget: QWidget, name: str) -> None:
    await asyncio.sleep(SETTLE_SECONDS)
    image = ImageQt.fromqpixmap(widget.grab()).convert("RGB")
    image.quantize(kmeans=1).save(PICTURES / f"{name}.png", optimize=True)


async def take_tour(window: MainWindow, theme: Theme) -> None:
    await press(window, "Take the tour", picture="welcome")
    await press(window, "Approve the plan", picture="plan")
    await find_button(window, "Continue")
    assert window.page
    window.page.task.edit_plan(partial(retitled, "s4", "Summarise March"))
    await press(window, "Continue")
    await press(window, "Rehearse", picture="card")
    await find_button(window, "Apply")
    changes = list(window.findChildren(ChangesView))[-1]
    changes.show_path("orders.csv")
    await save(window, "rehearsal")
    changes.show_path("notes.txt")
    QTest.keyClick(next(iter(changes.findChildren(QTreeView))), Qt.Key.Key_Space)
    await press(window, "Apply 1 of 2")
    await press(window, "Apply", picture="workbook")
    await press(window, "Apply")
    await find_button(window, "Ask to fix it")
    theme.choose("dark")
    await save(window, "window-dark")
    theme.choose("light")
    await save(window, "window-light")
    window.page.show_tab(window.page.changes)
    await press(window, "Undo all…")
    await find_button(window, "Cancel")
    list(window.findChildren(ChangesView))[-1].show_path("orders.csv")
    await save(window, "undo")


async def reject_with_a_reason(window: MainWindow) -> None:
    await window.app_state.start_tour()
    for words in ("Approve the plan", "Continue", "Reject…"):
        await press(window, words)
    QTest.keyClicks(window.focusWidget(), "Never delete my notes.")
    await press(window, "Reject")
    await press(window, "No thanks", picture="remember")


async def fill_start_page(window: MainWindow) -> None:
    """Start is never pressed, so the model named here is never downloaded or run."""
    window.app_state.show(None)
    window.app_state.services.settings.path.write_text('[llm]\nkind = "builtin"\n', encoding="utf-8")
    await window.app_state.read_settings()
    folder = Path.home() / "Documents" / "Sales"
    folder.mkdir()
    window.start.choose_folder(folder)
    window.start.box.setPlainText(
        "Total orders.xlsx by region for March. Write a one-page report with a bar chart.\n"
        "Do not change orders.xlsx."
    )
    await find_button(window, "Folder: Sales")
    await save(window, "start")


async def photograph(theme: Theme, home: Home) -> None:
    window = open_window(Services(home), theme)
    window.resize(1280, 720)
    try:
        await take_tour(window, theme)
        await reject_with_a_reason(window)
        await fill_start_page(window)
    finally:
        await window.app_state.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"HOME": folder, "QT_QPA_PLATFORM": "offscreen"}
        own = Path(folder, ".sayso")
        app = QApplication()
        with shared_loop(app) as loop:
            loop.run_until_complete(photograph(Theme(app), Home(own, own)))


if __name__ == "__main__":
    main()
