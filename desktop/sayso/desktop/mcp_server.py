"""`sayso mcp`: a window for another agent's calls. It opens with the first of them."""

import asyncio
import os
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from sayso.core.facade.common import Home, SaysoError, tr
from sayso.core.facade.mcp_server import ClientConnection, StdioStreams, servable, serve
from sayso.core.facade.running import Task
from sayso.core.facade.start import Services
from sayso.desktop import app
from sayso.desktop.state.app_state import NewTask
from sayso.desktop.theme import Theme
from sayso.desktop.views.window.main_window import MainWindow


def run(folder: str) -> int:
    try:
        streams = StdioStreams.claim()
        services = Services(Home.locate())
        root = servable(Path(folder), services)
    except (SaysoError, OSError) as error:
        return app.report_startup_error(error)
    if os.isatty(streams.incoming):
        hint = tr("Waiting for an MCP client. This command belongs in another agent's settings.")
        print(f"sayso: {hint}", file=sys.stderr)
    return app.run_loop(services, partial(_serve, services, root, streams))


async def _serve(services: Services, root: Path, streams: StdioStreams, theme: Theme) -> None:
    host = ClientWindow(services, theme, root)
    app.on_signals(host.closing.set)
    try:
        await serve(host.connection, streams, host.closing)
    finally:
        await host.close()


class ClientWindow:
    """The window's side of a connection."""

    def __init__(self, services: Services, theme: Theme, root: Path) -> None:
        self._services, self._theme = services, theme
        self.connection = ClientConnection(root, services, self._begin)
        self.closing = asyncio.Event()
        self.window: MainWindow | None = None

    async def close(self) -> None:
        if self.window:
            self.window.hide()
        await (self.window.app_state if self.window else self._services).close()

    async def _begin(self, title: str, client: str) -> Task:
        window = self.window = self.window or self._make_window()
        task = await window.app_state.start(title, NewTask(self.connection.root, client=client))
        window.show()
        return task.task

    def _make_window(self) -> MainWindow:
        """Other tasks are listed but not reopened, so that their cards are not mistaken for the client's."""
        window = app.make_window(self._services, self._theme, self.connection.root)
        window.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)  # the user is typing elsewhere
        window.closed.connect(self.closing.set)
        window.app_state.task_closed.connect(lambda task: self.connection.forget(task.task))
        window.app_state.jobs.start(window.app_state.refresh())
        return window
