"""The main window, which decides only which page is in front.

Only the start page is imported before the first paint. The others are preloaded after it.
"""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6 import QtGui
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QSystemTrayIcon, QWidget

from sayso import resources
from sayso.core.facade.common import tr
from sayso.desktop.preloading import preload
from sayso.desktop.state.app_state import AppState, NewTask
from sayso.desktop.views.playbooks.playbook_list import PlaybookList
from sayso.desktop.views.widgets.attachments import local_paths
from sayso.desktop.views.widgets.controls import Button, Label
from sayso.desktop.views.widgets.dialog import move_focus, size_within_screen
from sayso.desktop.views.widgets.layout import Frame, column, row
from sayso.desktop.views.window.header import Header
from sayso.desktop.views.window.notices import Notices, Notifier
from sayso.desktop.views.window.overview import InboxRows, ScheduleRows
from sayso.desktop.views.window.start_page import StartPage

if TYPE_CHECKING:
    from sayso.core.facade.tasks import events as e
    from sayso.desktop.state.live_task import LiveTask
    from sayso.desktop.views.models import Welcome
    from sayso.desktop.views.settings.dialog import SettingsDialog
    from sayso.desktop.views.window.footer import Footer
    from sayso.desktop.views.window.task_controls import TaskControls
    from sayso.desktop.views.window.task_list import TaskList
    from sayso.desktop.views.window.task_page import TaskPage

_DRAWER_WIDTH = 380


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, app_state: AppState, folder: Path | None = None) -> None:
        super().__init__()
        self.app_state, self.notifier = app_state, Notifier(self, self.closed.emit)
        self.header, self.stack, self._foot = Header(app_state), QStackedWidget(), column(spacing=0)
        self._is_drawer_open = self._has_shown_a_task = False
        self.start = StartPage(app_state)
        self.start.folder = folder
        self.welcome: Welcome | None = None
        self.settings: SettingsDialog | None = None
        self.pages: dict[LiveTask, TaskPage] = {}
        self._painted = False
        self.stack.addWidget(self.start)
        self.notices = Notices(app_state.services.faults)
        self.problem = Label(role="banner", tone="bad")
        dismiss = Button(tr("Dismiss"), lambda: app_state.jobs.start(app_state.read_settings()))
        self._problem_strip = Frame("surface", row((self.problem, 1), dismiss, margins=(16, 0, 16, 6)))
        parts = (self.header, self.notices, self._problem_strip, Frame("rule"), (self.stack, 1), self._foot)
        self.setCentralWidget(Frame("panel", column(*parts, spacing=0)))
        self._problem_strip.hide()
        self.setWindowIcon(QtGui.QIcon(str(resources.FOLDER / "icons" / "sayso.svg")))
        size_within_screen(self, 1440, 860)
        self.setAcceptDrops(True)
        self._connect()
        self._show_current()

    @property
    def page(self) -> TaskPage | None:
        return self.pages.get(self.app_state.current) if self.app_state.current else None

    @cached_property
    def controls(self) -> TaskControls:
        from sayso.desktop.views.window.task_controls import TaskControls

        self.header.room.addWidget(controls := TaskControls(self.app_state), 1)
        controls.access_wanted.connect(self._show_access)
        return controls

    @cached_property
    def footer(self) -> Footer:
        from sayso.desktop.views.window.footer import Footer

        self._foot.addWidget(Frame("rule"))
        self._foot.addWidget(footer := Footer(self.app_state))
        return footer

    @cached_property
    def drawer(self) -> TaskList:
        from sayso.desktop.views.window.task_list import TaskList

        (drawer := TaskList(self.app_state)).setParent(self.centralWidget())
        drawer.dismissed.connect(self._close_drawer)
        return drawer

    def closeEvent(self, event: QtGui.QCloseEvent) -> None:
        event.ignore()  # or Quit would end the loop before the tasks have been closed
        self.hide()
        stays = event.spontaneous() and self.app_state.unattended.has_work_ahead
        if stays and QSystemTrayIcon.isSystemTrayAvailable():
            self.notifier.tray.show()
            self.notifier.notify("Sayso", tr("Sayso stays in the tray, to run your schedules."))
        else:
            self.closed.emit()

    def dragEnterEvent(self, event: QtGui.QDragEnterEvent) -> None:
        if local_paths(event.mimeData()) and (self.page or not self.welcome):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete them
            event.accept()

    def dropEvent(self, event: QtGui.QDropEvent) -> None:
        (self.page.composer if self.page else self.start).drop(local_paths(event.mimeData()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def paintEvent(self, event: QtGui.QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            self.app_state.jobs.start(preload(self.app_state.services))

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        if self._is_drawer_open:
            self._show_drawer(True)

    def _connect(self) -> None:
        app_state = self.app_state
        app_state.current_changed.connect(self._show_current)
        app_state.settings_changed.connect(self._on_settings_changed)
        app_state.tasks_changed.connect(self._refresh)
        app_state.task_closed.connect(self._remove_page)
        app_state.request_arrived.connect(self._notify)
        app_state.unattended.announced.connect(self._announce)
        app_state.unattended.changed.connect(self.header.refresh)
        app_state.problem_changed.connect(self._show_problem)
        self.header.tasks.clicked.connect(self._toggle_drawer)
        self.header.settings.clicked.connect(self._show_settings)
        QApplication.instance().focusChanged.connect(self._on_focus_changed)  # type: ignore[union-attr]
        for keys, act in (
            ("Ctrl+N", lambda: app_state.show(None)),
            ("Ctrl+K", self._toggle_drawer),
            ("Ctrl+,", self._show_settings),
            ("Ctrl+L", self._focus_page),
            ("Ctrl+P", lambda: self.page.plan.setFocus() if self.page else None),
            ("Ctrl+J", lambda: self.page.focus_card() if self.page else None),
            ("Ctrl+.", lambda: self.controls.stop.click() if self.page else None),
        ):
            QtGui.QShortcut(QtGui.QKeySequence(keys), self, autoRepeat=False).activated.connect(act)

    def _show_current(self) -> None:
        page: QWidget = self.welcome or self.start
        if task := self.app_state.current:
            self._has_shown_a_task = True
            if task not in self.pages:
                from sayso.desktop.views.window.task_page import TaskPage

                self.pages[task] = TaskPage(task)
                self.stack.addWidget(self.pages[task])
                task.changed.connect(self._refresh)
            page = self.pages[task]
        if page is not self.stack.currentWidget() or not self.isVisible():
            self.stack.setCurrentWidget(page)
            (self.drawer if self._is_drawer_open else page).setFocus()
        self._refresh()

    def _on_settings_changed(self) -> None:
        """The welcome page stands in for the start page until there is a model."""
        app_state, services = self.app_state, self.app_state.services
        if not app_state.settings.llm and self.welcome is None:
            from sayso.desktop.views.models import Welcome

            self.welcome = Welcome(services.settings, services.models, services.home)
            self.welcome.finished.connect(lambda: app_state.jobs.start(app_state.read_settings()))
            self.welcome.tour_requested.connect(lambda: app_state.jobs.start(app_state.start_tour()))
            self.welcome.extras.addWidget(InboxRows(app_state))
            self.welcome.extras.addWidget(ScheduleRows(app_state))
            self.welcome.extras.addWidget(
                PlaybookList(app_state, lambda: NewTask(self.start.folder), show_hint=False)
            )
            self.stack.addWidget(self.welcome)
        elif app_state.settings.llm and self.welcome:
            self.welcome.deleteLater()
            self.welcome = None
        self._show_current()

    def _refresh(self) -> None:
        self.header.refresh()
        if self._has_shown_a_task:
            self.controls.refresh()
            self.footer.refresh()
        self.setWindowTitle(f"{self.app_state.current.title} – Sayso" if self.app_state.current else "Sayso")

    def _remove_page(self, task: LiveTask) -> None:
        if page := self.pages.pop(task, None):
            self.stack.removeWidget(page)
            page.deleteLater()

    def _announce(self, title: str, text: str) -> None:
        if QApplication.activeWindow() is None:
            self.notifier.notify(title, text)

    def _notify(self, task: LiveTask, request: e.Request) -> None:
        if QApplication.activeWindow() is None and not task.state.scheduled:  # The inbox announces those.
            from sayso.core.facade.running import card_text
            from sayso.desktop.state.labels import question_headline

            what = (
                question_headline(request)
                if request.type == "question_asked"
                else card_text.headline(request)
            )
            self.notifier.notify(tr("Sayso is waiting for you"), f"{task.title}\n{what}")

    def _show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self._problem_strip.setVisible(bool(text))

    def _show_settings(self) -> None:
        from sayso.desktop.views.settings.dialog import SettingsDialog

        self.settings = self.settings or SettingsDialog(self.app_state, self)
        self.settings.show()
        self.settings.raise_()
        self.settings.activateWindow()

    def _show_access(self) -> None:
        if self.page:
            self.page.show_tab(self.page.access)

    def _focus_page(self) -> None:
        (self.page or self.welcome or self.start).setFocus()

    def _toggle_drawer(self) -> None:
        if self._is_drawer_open:
            self._close_drawer()
        else:
            self._show_drawer(True)
            self.drawer.setFocus()

    def _close_drawer(self) -> None:
        self._focus_page()
        self._show_drawer(False)

    def _show_drawer(self, is_open: bool) -> None:
        self._is_drawer_open, top = is_open, self.stack.y()
        self.drawer.setGeometry(0, top, _DRAWER_WIDTH, self.height() - top)
        self.drawer.setVisible(is_open)
        self.drawer.raise_()

    def _on_focus_changed(self, _: QWidget | None, now: QWidget | None) -> None:
        if self._is_drawer_open and now and self.stack.isAncestorOf(now):
            self._show_drawer(False)
