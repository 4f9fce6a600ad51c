"""Starting the window, and closing it in good order."""

import asyncio
import gc
import logging
import signal
import sys
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QApplication

from sayso.core import language
from sayso.core.errors import explain
from sayso.core.home import Home
from sayso.core.services import Services
from sayso.desktop.event_loop import shared_loop
from sayso.desktop.state.desk import Desk
from sayso.desktop.theme import Theme
from sayso.desktop.views.window import MainWindow


def run(folder: str | None) -> int:
    try:
        services = Services(Home.locate())
    except OSError as error:
        print(f"sayso: {explain(error)}", file=sys.stderr)
        return 2
    faults = RotatingFileHandler(
        services.home.faults, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
    )
    logging.basicConfig(
        format="%(asctime)s %(name)s: %(message)s", handlers=[faults, logging.StreamHandler()]
    )
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Sayso")
    app.setQuitOnLastWindowClosed(False)  # tasks are closed first, which needs the loop
    language.install(partial(QCoreApplication.translate, ""))
    gc.freeze()  # or each full collection would walk all that was imported, and stall the window
    with shared_loop(app) as loop:
        loop.run_until_complete(_live(services, Theme(app), Path(folder).absolute() if folder else None))
    return 0


def open_window(services: Services, theme: Theme, folder: Path | None = None) -> MainWindow:
    """Close `window.desk` once the window has closed."""
    desk = Desk(services)
    window = MainWindow(desk, folder)
    desk.setParent(window)
    desk.settings_changed.connect(lambda: theme.choose(desk.settings.appearance.theme))
    desk.jobs.start(desk.read_settings())
    desk.jobs.start(desk.load(show_waiting=folder is None))
    window.show()
    return window


async def _live(services: Services, theme: Theme, folder: Path | None) -> None:
    window, closed = open_window(services, theme, folder), asyncio.Event()
    window.closed.connect(closed.set)
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, window.close)
    await closed.wait()
    await window.desk.close()
