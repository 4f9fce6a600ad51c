"""The strip above the pages, which names the current task and has room for its controls."""

from sayso.core.facade.common import tr, visible_line
from sayso.desktop.state.app_state import AppState
from sayso.desktop.theme import MARGIN
from sayso.desktop.views.widgets.controls import Button, ElidedLabel
from sayso.desktop.views.widgets.layout import Frame, row


class Header(Frame):
    def __init__(self, app_state: AppState) -> None:
        super().__init__("surface")
        self._app_state = app_state
        self.tasks, self.settings = Button("☰ " + tr("Tasks")), Button(tr("Settings"))
        self.tasks.setAccessibleName(tr("Tasks"))
        self._waiting, self.title = Button("", app_state.show_waiting, "pill"), ElidedLabel(role="title")
        self._waiting.setProperty("tone", "warn")
        self.room = row()
        parts = (self.tasks, self._waiting, self.title, (self.room, 1), self.settings)
        self.setLayout(row(*parts, margins=(MARGIN, 6, MARGIN, 6)))
        self.room.addStretch()

    def refresh(self) -> None:
        task, waiting = self._app_state.current, self._app_state.waiting_elsewhere
        self._waiting.setText(tr("{n} waiting").format(n=waiting))
        self._waiting.setVisible(waiting > 0)
        self.title.setText(visible_line(task.title) if task else "Sayso")
