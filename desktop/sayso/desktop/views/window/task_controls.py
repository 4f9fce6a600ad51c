"""The part of the header that describes and controls the current task."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from sayso.core.facade.common import tr
from sayso.core.facade.start import mode_name
from sayso.core.facade.tasks import commands as c
from sayso.desktop.state.app_state import AppState
from sayso.desktop.state.labels import boundary_status
from sayso.desktop.state.statuses import MODES, mode_meaning
from sayso.desktop.views.widgets.controls import Button, LinkButton, restyle, tooltip
from sayso.desktop.views.widgets.layout import STRETCH, Frame, row
from sayso.desktop.views.widgets.paths import open_folder, short_path
from sayso.desktop.views.window.export import add_export_actions


class TaskControls(Frame):
    access_wanted = Signal()

    def __init__(self, app_state: AppState) -> None:
        super().__init__("clear")
        self._app_state = app_state
        self._folder = LinkButton("", self._open_folder, "muted")
        self._folder.setMaximumWidth(260)
        self._folder.setAccessibleName(tr("Open the folder"))
        self.boundary = Button("", self.access_wanted.emit, "pill")
        self.mode = Button("", role="menu")
        self.mode.setAccessibleName(tr("Mode"))
        self.mode.setMenu(menu := QMenu(self.mode))
        menu.setToolTipsVisible(True)
        self.modes = {
            mode: menu.addAction(mode_name(mode), partial(self._send, c.SetMode(mode=mode))) for mode in MODES
        }
        group = QActionGroup(menu)
        for action in self.modes.values():
            action.setCheckable(True)
            group.addAction(action)
        menu.aboutToShow.connect(self.refresh)
        self.pause = Button("", self._pause_or_resume)
        self.stop = Button(tr("Stop"), partial(self._send, c.Stop()))
        self.more = Button(tr("More"), role="menu")
        self.more.setMenu(more := QMenu(self.more))
        _add_playbook_action(more, app_state)
        add_export_actions(more, app_state)
        more.addSeparator()
        self.local_only = more.addAction(tr("Keep this folder’s data local"), self._mark_local_only)
        self.local_only.setCheckable(True)
        self.setLayout(row(self._folder, STRETCH, self.boundary, self.mode, self.pause, self.stop, self.more))

    def refresh(self) -> None:
        self.setVisible(self._app_state.current is not None)
        if (task := self._app_state.current) is None:
            return
        state = task.state
        self._folder.label.setText(short_path(task.workspace))
        text, tone = boundary_status(
            state.boundary, uses_web=any(not key.startswith("mcp_") for key in state.permits)
        )
        local_only = self._app_state.is_local_only(task.workspace)
        self.local_only.setChecked(local_only)
        self.boundary.setText(tr("{boundary} · local only").format(boundary=text) if local_only else text)
        self.boundary.setVisible(state.started is not None)
        restyle(self.boundary, tone=tone)
        self.mode.setText(mode_name(state.mode))
        for mode, action in self.modes.items():
            possible = mode != "rehearse" or state.capabilities.can_rehearse
            action.setChecked(mode == state.mode)
            action.setEnabled(possible)
            action.setToolTip(tooltip(mode_meaning(mode) if possible else tr("This needs a sandbox.")))
        resumable = state.paused or not (state.started or task.starting) or state.halted
        self.pause.setText(tr("Resume") if resumable else tr("Pause"))
        self.pause.setEnabled((task.running or resumable) and not task.task.client_disconnected)
        self.stop.setEnabled(task.running or task.starting or bool(state.background))
        for button in (self.pause, self.stop):
            button.setVisible(button.isEnabled())

    def _pause_or_resume(self) -> None:
        if task := self._app_state.current:
            task.send(c.Pause() if task.running and not task.state.paused else c.Resume())

    def _mark_local_only(self) -> None:
        if task := self._app_state.current:
            self._app_state.jobs.start(
                self._app_state.mark_local_only(task.workspace, self.local_only.isChecked())
            )

    def _open_folder(self) -> None:
        if task := self._app_state.current:
            open_folder(task.workspace)

    def _send(self, command: c.Command) -> None:
        if task := self._app_state.current:
            task.send(command)


def _add_playbook_action(menu: QMenu, app_state: AppState) -> None:
    def refresh() -> None:
        task = app_state.current
        action.setVisible(task is not None and not task.task.record.setup.client)
        action.setEnabled(bool(task and task.state.finished and task.state.finished.outcome == "success"))
        action.setToolTip("" if action.isEnabled() else tooltip(tr("The task must first end in success.")))

    def save() -> None:
        from sayso.desktop.views.playbooks.save_dialog import SaveDialog

        if app_state.current and isinstance(button := menu.parent(), QWidget):
            SaveDialog(app_state, app_state.current, button.window()).show()

    action = menu.addAction(tr("Save as a playbook…"), save)
    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(refresh)
