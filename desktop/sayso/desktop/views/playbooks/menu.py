"""The way from a finished task to its playbook."""

from PySide6.QtWidgets import QMenu, QWidget

from sayso.core.language import tr
from sayso.desktop.state.desk import Desk
from sayso.desktop.views.widgets import tooltip


def add_playbook_actions(menu: QMenu, desk: Desk) -> None:
    def refresh() -> None:
        task = desk.current
        action.setVisible(task is not None and not task.task.record.setup.client)
        action.setEnabled(bool(task and task.state.finished and task.state.finished.outcome == "success"))
        action.setToolTip("" if action.isEnabled() else tooltip(tr("The task must first end in success.")))

    def save() -> None:
        from sayso.desktop.views.playbooks.saving import SaveDialog

        if desk.current and isinstance(button := menu.parent(), QWidget):
            SaveDialog(desk, desk.current, button.window()).show()

    action = menu.addAction(tr("Save as a playbook…"), save)
    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(refresh)
