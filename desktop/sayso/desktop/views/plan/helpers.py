"""The helpers that work on one step, each of which can be told something or stopped alone."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.tasks import commands as c
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP, TIGHT
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import clear, column, row

_MAX_ROWS = 8


class StepHelpers(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task, self._addressed = task, ""
        self._shown: Sequence[e.HelperStarted] = ()
        self._rows, self.message = column(spacing=0), LineInput(tr("Tell this helper…"))
        self.setLayout(column(self._rows, self.message, spacing=TIGHT, margins=(32, 0, GAP, 0)))
        self.message.hide()
        self.message.committed.connect(self._send)
        self.message.cancelled.connect(self.message.hide)

    def show_helpers(self, helpers: Sequence[e.HelperStarted]) -> None:
        if helpers == self._shown:
            return
        self._shown = helpers
        clear(self._rows)
        for helper in helpers[:_MAX_ROWS]:
            self._rows.addLayout(self._row(helper))
        if rest := len(helpers[_MAX_ROWS:]):
            self._rows.addWidget(Label(tr("…and {n:,} more.").format(n=rest), "muted"))

    def _row(self, helper: e.HelperStarted) -> QHBoxLayout:
        name = visible_line((helper.name if helper.item is None else helper.label)[:100])
        tell = Button(tr("Tell"), partial(self._address, helper.helper_id, name), "link")
        stop = Button(tr("Stop"), partial(self._task.send, c.StopHelper(helper=helper.helper_id)), "link")
        tell.setAccessibleName(tr("Tell {helper}").format(helper=name))
        stop.setAccessibleName(tr("Stop {helper}").format(helper=name))
        return row((ElidedLabel(name, "muted"), 1), tell, stop)

    def _address(self, helper_id: str, name: str) -> None:
        self._addressed = helper_id
        self.message.setPlaceholderText(tr("Tell {helper}").format(helper=name))
        self.message.show()
        self.message.setFocus()

    def _send(self) -> None:
        if text := self.message.text().strip():
            self._task.send(c.Say(text=text, helper=self._addressed))
        self.message.clear()
        self.message.hide()
