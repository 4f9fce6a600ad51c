"""Says in plain words when a schedule runs."""

import re
import unicodedata
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sayso.core.facade.common import SaysoError, tr
from sayso.core.facade.schedules import Arrivals, Times, weekday_names
from sayso.desktop.views.widgets.controls import Choices
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import STRETCH, row

_KINDS = ("day", "weekday", "week", "month", "hour", "cron", "file")
_TIME, _TIME_WIDTH = re.compile(r"([01]?\d|2[0-3])[:.点]?([0-5]\d)?"), 80
_LAST_DAY = 29
"""Stands for a month's last day, since not every month has the days after the 28th."""


class TriggerForm(QWidget):
    changed = Signal()

    def __init__(self, trigger: Times | Arrivals, file_parameters: Sequence[str] | None) -> None:
        """`file_parameters` is None for a plain request, which can take any file."""
        super().__init__()
        self._settle = (
            trigger.settle if isinstance(trigger, Arrivals) else Arrivals.model_fields["settle"].default
        )
        names = [
            tr("Every day"), tr("Every weekday"), tr("Every week"), tr("Every month"), tr("Every hour"),
            tr("By a cron expression"), tr("When a file arrives"),
        ]  # fmt: skip
        self.kind = Choices(tr("When"), names[:-1] if file_parameters == [] else names)
        self.weekday = Choices(tr("Day of the week"), weekday_names())
        days = [tr("On day {n}").format(n=n) for n in range(1, _LAST_DAY)]
        self.day = Choices(tr("Day of the month"), [*days, tr("On its last day")])
        self.time = LineInput(tr("Time"), "07:00")
        self.time.setFixedWidth(_TIME_WIDTH)
        self.cron, self.pattern = LineInput(tr("Such as 0 7 * * 1-5")), LineInput(tr("Such as in/*.csv"))
        self.parameter = Choices(tr("The parameter that takes the file"), file_parameters or ())
        texts = ((self.cron, 9), (self.pattern, 9))
        self.setLayout(row(self.kind, self.weekday, self.day, self.time, *texts, self.parameter, STRETCH))
        self._take(trigger)
        self._show_parts()
        self.kind.currentIndexChanged.connect(self._show_parts)
        for choices in (self.kind, self.weekday, self.day, self.parameter):
            choices.currentIndexChanged.connect(self.changed)
        for field in (self.time, self.cron, self.pattern):
            field.textChanged.connect(self.changed)

    @property
    def awaited(self) -> str:
        """The parameter that an arriving file is given to, if that is what starts it."""
        return self.parameter.currentText() if self._kind == "file" else ""

    def trigger(self) -> Times | Arrivals:
        """Raises `SaysoError` or `ValidationError`."""
        if self._kind == "file":
            return Arrivals(parameter=self.awaited, pattern=self.pattern.text(), settle=self._settle)
        return Times(cron=self._expressions().get(self._kind, self.cron.text()))

    @property
    def _kind(self) -> str:
        return _KINDS[self.kind.currentIndex()]

    def _expressions(self) -> dict[str, str]:
        if not (typed := _TIME.fullmatch(unicodedata.normalize("NFKC", self.time.text()).strip())):
            raise SaysoError(tr("Write a time such as 7:30 or 19:00."))
        time, day = f"{int(typed[2] or 0)} {int(typed[1])}", self.day.currentIndex() + 1
        return {
            "day": f"{time} * * *",
            "weekday": f"{time} * * 1-5",
            "week": f"{time} * * {self.weekday.currentIndex() + 1}",
            "month": f"{time} {'L' if day == _LAST_DAY else day} * *",
            "hour": "0 * * * *",
        }

    def _take(self, trigger: Times | Arrivals) -> None:
        if isinstance(trigger, Arrivals):
            self.pattern.setText(trigger.pattern)
            self.parameter.setCurrentText(trigger.parameter)
            self.kind.setCurrentIndex(min(_KINDS.index("file"), self.kind.count() - 1))
            return
        self.cron.setText(trigger.cron)
        minute, hour, day, _, weekday = (
            int(each) if each.isdecimal() else None for each in trigger.cron.split()
        )
        if minute is not None and hour is not None:
            self.time.setText(f"{hour:02}:{minute:02}")
        self.day.setCurrentIndex(min(day or (_LAST_DAY if "L" in trigger.cron else 1), _LAST_DAY) - 1)
        self.weekday.setCurrentIndex((weekday or 1) - 1)
        kinds = {expression: kind for kind, expression in self._expressions().items()}
        self.kind.setCurrentIndex(_KINDS.index(kinds.get(trigger.cron, "cron")))

    def _show_parts(self) -> None:
        kind = self._kind
        self.weekday.setVisible(kind == "week")
        self.day.setVisible(kind == "month")
        self.time.setVisible(kind in ("day", "weekday", "week", "month"))
        self.cron.setVisible(kind == "cron")
        self.pattern.setVisible(kind == "file")
        self.parameter.setVisible(kind == "file" and self.parameter.count() > 1)
