"""Starts the window, and shuts it down cleanly."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from sayso.core.facade.common import Home, SaysoError, explain, tr, visible
from sayso.core.facade.start import Services
from sayso.desktop import translation
from sayso.desktop.event_loop import shared_loop
from sayso.desktop.state.app_state import AppState
from sayso.desktop.theme import Theme
from sayso.desktop.views.window.main_window import MainWindow


def run(folder: str | None) -> int:
    try:
        services = Services(Home.locate())
    except OSError as error:
        return report_startup_error(error)
    return run_loop(services, partial(_show, services, Path(folder).absolute() if folder else None))


def report_startup_error(error: SaysoError | OSError) -> int:
    """Say why Sayso cannot start, and return the exit status."""
    reason = explain(error) if isinstance(error, OSError) else str(error)
    print(f"sayso: {visible(reason)}", file=sys.stderr, flush=True)
    return 2


def run_loop(services: Services, main: Callable[[Theme], Coroutine[Any, Any, None]]) -> int:
    """Run Qt and asyncio until `main` returns. Without a display, the process exits."""
    app = _application()
    app.setApplicationName("Sayso")
    app.setDesktopFileName("sayso")
    app.setQuitOnLastWindowClosed(False)  # tasks are closed first, which needs the loop
    translation.install(app, services.home.settings)
    gc.freeze()  # or each full collection would walk all that was imported, and stall the window
    with services.faults.watch(), shared_loop(app) as loop:
        loop.run_until_complete(main(Theme(app)))
    return 0


def on_signals(close: Callable[[], object]) -> None:
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, close)


def make_window(services: Services, theme: Theme, folder: Path | None) -> MainWindow:
    """Close `window.app_state` once the window has closed."""
    app_state = AppState(services)
    window = MainWindow(app_state, folder)
    app_state.setParent(window)
    app_state.settings_changed.connect(lambda: theme.choose(app_state.settings.appearance.theme))
    app_state.jobs.start(app_state.read_settings())
    return window


def open_window(services: Services, theme: Theme, folder: Path | None = None) -> MainWindow:
    """Also reopens the tasks that were left unfinished."""
    window = make_window(services, theme, folder)
    window.app_state.jobs.start(window.app_state.load(show_waiting=folder is None))
    window.show()
    return window


async def _show(services: Services, folder: Path | None, theme: Theme) -> None:
    window, closed = open_window(services, theme, folder), asyncio.Event()
    window.closed.connect(closed.set)
    on_signals(window.close)
    await closed.wait()
    await window.app_state.close()


def _application() -> QApplication:
    """Qt aborts if it cannot reach a display. Its fatal message is the only chance to exit cleanly."""

    def on_message(kind: QtMsgType, _: object, message: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            print(message, file=sys.stderr)
            return
        advice = tr(
            "There is no display on which to open the window. On Linux, check DISPLAY or WAYLAND_DISPLAY,"
            " and any library named above. For `sayso mcp`, put those variables in the server's “env”:"
            " most agents do not pass them on."
        )
        os._exit(report_startup_error(SaysoError(advice)))

    previous_handler = qInstallMessageHandler(on_message)
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(previous_handler)
    return app
