"""Notifications: strips under the header for faults that belong to no task, and desktop notifications."""

import asyncio
import sys
from collections.abc import Callable
from functools import cached_property, partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from sayso.core.facade.common import Faults, Notice, notify, tr, visible_line
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.views.widgets.controls import Button, Label
from sayso.desktop.views.widgets.layout import Frame, column, row
from sayso.desktop.views.widgets.paths import open_file


class Notices(Frame):
    """One strip for each file that a notice points to, so that repeated errors do not pile up."""

    _arrived = Signal(object)

    def __init__(self, faults: Faults) -> None:
        self._column = column(spacing=0)
        super().__init__("surface", self._column)
        self._labels: dict[object, Label] = {}
        # Queued even on this thread, since the fault may have come in the middle of painting.
        self._arrived.connect(self._show, Qt.ConnectionType.QueuedConnection)
        faults.listen(self._arrived.emit)

    def _show(self, notice: Notice) -> None:
        if not notice.text:
            self._dismiss(notice.place)
            return
        if notice.place not in self._labels:
            label = self._labels[notice.place] = Label(role="banner", tone="bad")
            show = Button(tr("Show"), partial(open_file, notice.place))
            show.setAccessibleName(tr("Show {name}").format(name=notice.place.name))
            dismiss = Button(tr("Dismiss"), partial(self._dismiss, notice.place))
            self._column.addWidget(Frame("surface", row((label, 1), show, dismiss, margins=(16, 0, 16, 6))))
        self._labels[notice.place].setText(visible_line(notice.text))

    def _dismiss(self, place: object) -> None:
        if (label := self._labels.pop(place, None)) and (strip := label.parentWidget()):
            strip.hide()
            strip.deleteLater()


class Notifier:
    def __init__(self, window: QWidget, on_quit: Callable[[], object]) -> None:
        self._window, self._quit = window, on_quit
        self._jobs = Jobs(window, lambda _: None)  # with no notification service, the taskbar alert remains

    def notify(self, title: str, text: str) -> None:
        QApplication.alert(self._window)
        if sys.platform == "linux":  # Qt notifies only through a tray icon, and GNOME has no tray.
            self._jobs.start(asyncio.to_thread(notify, title, text))
        else:
            self.tray.show()
            self.tray.showMessage(title, text)

    @cached_property
    def tray(self) -> QSystemTrayIcon:
        tray, menu = QSystemTrayIcon(self._window.windowIcon(), self._window), QMenu(self._window)
        menu.addAction(tr("Open Sayso"), self._bring_back)
        menu.addAction(tr("Quit"), self._quit)
        tray.setContextMenu(menu)
        tray.setToolTip("Sayso")
        tray.messageClicked.connect(self._bring_back)
        tray.activated.connect(self._on_activated)
        return tray

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason != QSystemTrayIcon.ActivationReason.Context:
            self._bring_back()

    def _bring_back(self) -> None:
        self._window.show()
        self._window.raise_()
        self._window.activateWindow()
