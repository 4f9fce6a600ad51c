"""The card that creates or changes a schedule. It shows all that its runs may do without asking."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QVBoxLayout, QWidget

from sayso.core.facade.common import (
    DEFAULT_PROFILE,
    SaysoError,
    describe_invalid,
    restored,
    tr,
    visible,
    visible_line,
)
from sayso.core.facade.playbooks import repository
from sayso.core.facade.schedules import Schedule, Schedules, Times, terms_in_words, timer, with_terms
from sayso.core.facade.start import short_title
from sayso.core.facade.tasks import capabilities_of, detect
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.app_state import AppState, NewTask
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import MARGIN, TIGHT
from sayso.desktop.views.code.view import CodeView
from sayso.desktop.views.playbooks.run_dialog import last_folder, parameter_input
from sayso.desktop.views.playbooks.save_dialog import LANGUAGES
from sayso.desktop.views.playbooks.trigger_form import TriggerForm
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.dialog import Dialog, size_within_screen
from sayso.desktop.views.widgets.inputs import LineInput
from sayso.desktop.views.widgets.layout import STRETCH, Frame, LayoutItem, column, row, scrolling
from sayso.desktop.views.widgets.paths import pick_folder, short_path

_WIDTH, _HEIGHT = 640, 680
_EVERY_MORNING = "0 7 * * *"


class ScheduleDialog(Dialog):
    def __init__(
        self, app_state: AppState, schedule: Schedule, parent: QWidget, *, is_new: bool = True
    ) -> None:
        super().__init__(parent)
        self._app_state, self._schedule, self._is_new = app_state, schedule, is_new
        self._store = Schedules(app_state.services.home)
        self._shown: Schedule | None = None
        """The schedule whose terms are on the card."""
        self.folder = Path(schedule.workspace) if schedule.workspace else None
        self.problem = Label(role="banner", tone="bad")
        self._jobs, self._looking = Jobs(self, self._say), Jobs(self, self._say)
        self._folder_name, self.next, self.terms = ElidedLabel(), Label(role="muted"), Label(wrap=True)
        self._no_sandbox = Label(role="banner", tone="warn")
        parameters = schedule.playbook.parameters if schedule.playbook else {}
        files = [name for name, each in parameters.items() if each.type == "file"]
        self.when = TriggerForm(schedule.trigger, files if schedule.playbook else None)
        self.inputs = {
            name: parameter_input(
                name, each, schedule.values.get(name, tr("today") if each.type == "date" else None)
            )
            for name, each in parameters.items()
        }
        self._fields = {
            name: Frame("clear", _field(each.accessibleName(), each)) for name, each in self.inputs.items()
        }
        self.sites = LineInput(tr("Such as example.com, or * for all public sites"), " ".join(schedule.sites))
        self.searches = QCheckBox(tr("Let it search the web"))
        self.searches.setChecked(schedule.searches)
        self.budget = QDoubleSpinBox(prefix="$", minimum=0.01, maximum=1000, value=schedule.terms.spend_usd)
        self.budget.setAccessibleName(tr("Budget for each run"))
        self.applies = QCheckBox(tr("Apply harmless results without a review"))
        self.applies.setChecked(schedule.terms.applies_itself)
        self.timer = QCheckBox(tr("Run my schedules while Sayso is closed, too"))
        self.allow = Button(tr("Allow and schedule"), lambda: self._jobs.start(self._save()), "primary")
        self._lay_out()
        self.when.changed.connect(self._refresh)
        self.budget.valueChanged.connect(self._refresh)
        for signal in (self.searches.toggled, self.applies.toggled, self.sites.textChanged):
            signal.connect(self._refresh)
        for field in self.inputs.values():
            field.textChanged.connect(self._refresh)
        self.timer.clicked.connect(lambda: self._jobs.start(self._set_timer(self.timer.isChecked())))
        self._jobs.start(self._set_timer(None))
        self.choose_folder(self.folder)

    @classmethod
    def for_request(cls, app_state: AppState, request: str, start: NewTask, parent: QWidget) -> Self:
        return cls(app_state, _new(short_title(request), start.folder, start, request=request), parent)

    @classmethod
    async def for_playbook(cls, app_state: AppState, path: Path, start: NewTask, parent: QWidget) -> Self:
        playbook = await asyncio.to_thread(repository.load, path)
        folder = start.folder or last_folder(app_state.records, playbook)
        return cls(
            app_state, _new(playbook.name, folder, start, playbook=playbook, playbook_file=str(path)), parent
        )

    @classmethod
    async def editing(cls, app_state: AppState, schedule_id: str, parent: QWidget) -> Self:
        """With its playbook as that is now, unless it cannot be read."""
        schedule = await asyncio.to_thread(Schedules(app_state.services.home).get, schedule_id)
        with suppress(SaysoError):
            playbook = schedule.playbook and await asyncio.to_thread(
                repository.load, Path(schedule.playbook_file)
            )
            schedule = schedule.model_copy(update={"playbook": playbook})
        return cls(app_state, schedule, parent, is_new=False)

    def choose_folder(self, folder: Path | None) -> None:
        self.folder = folder
        self._folder_name.setText(short_path(folder) if folder else tr("None chosen"))
        self._refresh()

    def _lay_out(self) -> None:
        schedule = self._schedule
        choose = Button(tr("Choose…"), lambda: pick_folder(self, self.choose_folder))
        choose.setAccessibleName(tr("Choose a folder"))
        budget = row(self.searches, STRETCH, Label(self.budget.accessibleName(), "muted"), self.budget)
        for_model = Frame("clear", column(_field(tr("Sites that the model may read"), self.sites), budget))
        parking = tr("Anything else that a run needs waits in your inbox. A changed playbook asks again.")
        consent = column(
            Label(tr("Without asking, it may:"), "strong"),
            self.terms,
            Label(parking, "muted", wrap=True),
            margins=12,
        )
        form = column(
            _field(tr("Folder"), row((self._folder_name, 1), choose)),
            _field(tr("When"), self.when, self.next),
            *self._fields.values(),
            for_model,
            column(self.applies, self.timer),
            Frame("box", consent),
            self._no_sandbox,
            *self._texts(),
            STRETCH,
            spacing=12,
        )
        buttons = row(self.allow, Button(tr("Cancel"), self.reject), STRETCH)
        if not self._is_new:
            buttons.addWidget(
                Button(tr("Remove the schedule"), lambda: self._jobs.start(self._remove()), "link")
            )
        head = ElidedLabel(visible_line(schedule.name), "headline")
        self.setLayout(column(head, (scrolling(form), 1), self.problem, buttons, spacing=12, margins=MARGIN))
        for_model.setVisible(schedule.needs_model)
        self._no_sandbox.hide()
        self.setWindowTitle(tr("Schedule"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        size_within_screen(self, _WIDTH, _HEIGHT)

    def _texts(self) -> Iterator[QVBoxLayout]:
        """The request, or each step's script and check, in full."""
        texts = [(tr("The request"), self._schedule.request, "text")]
        for step in self._schedule.playbook.steps if self._schedule.playbook else ():
            texts.append((step.title, step.body, LANGUAGES[step.kind]))
            texts.append((tr("Its check"), step.check.command or "" if step.check else "", "bash"))
        for title, text, language in texts:
            if text:
                (view := CodeView(12)).show_code(text, language)
                yield _field(visible_line(title), Frame("box", column(view)))

    def _refresh(self) -> None:
        for name, field in self._fields.items():
            field.setVisible(name != self.when.awaited)
        self.allow.setEnabled(False)
        self._looking.cancel()
        self._looking.start(self._show_terms())

    async def _show_terms(self) -> None:
        self.next.setText("")
        wanted = self._wanted()
        self._shown = shown = await asyncio.to_thread(with_terms, self._app_state.services, wanted)
        self.next.setText(visible_line(shown.next_in_words(datetime.now())))
        self.terms.setText("\n".join(f"• {visible_line(line)}" for line in terms_in_words(shown)))
        self.problem.say("")
        self.allow.setEnabled(True)
        found = await detect(Path(shown.workspace), self._app_state.services.home)
        text = tr("There is no sandbox here, so its code will wait for you in every run.")
        self._no_sandbox.say("" if capabilities_of(found.best).confines else text)

    def _wanted(self) -> Schedule:
        if self.folder is None:
            raise SaysoError(tr("Choose the folder that it works in."))
        try:
            trigger = self.when.trigger()
        except ValidationError as error:
            raise SaysoError(describe_invalid(error).partition(": ")[2]) from error
        terms = e.Terms(spend_usd=self.budget.value(), applies_itself=self.applies.isChecked())
        typed = {
            name: restored(field.text()) for name, field in self.inputs.items() if name != self.when.awaited
        }
        chosen = {
            "workspace": str(self.folder), "trigger": trigger, "values": typed, "terms": terms,
            "sites": tuple(re.findall(r"[^\s,;，；、]+", self.sites.text())),
            "searches": self.searches.isChecked(),
            "paused": "", "failures": 0, "runs": (), "last_due": datetime.now(),
        }  # fmt: skip
        return self._schedule.model_copy(update=chosen)

    async def _set_timer(self, wanted: bool | None) -> None:
        """None only shows whether it is installed."""
        home = self._app_state.services.home
        try:
            if wanted is not None:
                await asyncio.to_thread(timer.install if wanted else timer.remove, home)
        finally:
            self.timer.setChecked(await asyncio.to_thread(timer.is_installed, home))

    async def _save(self) -> None:
        assert self._shown
        self.allow.setEnabled(False)
        save = self._store.add if self._is_new else self._store.replace
        await self._app_state.unattended.change(partial(save, self._shown))
        self.accept()

    async def _remove(self) -> None:
        await self._app_state.unattended.change(partial(self._store.remove, self._schedule.id))
        self.reject()

    def _say(self, problem: str) -> None:
        self.problem.say(visible(problem[:400]))


def _new(name: str, folder: Path | None, start: NewTask, **work: Any) -> Schedule:
    profile = start.profile if isinstance(start.profile, str) else DEFAULT_PROFILE
    return Schedule(
        name=name, workspace=str(folder or ""), trigger=Times(cron=_EVERY_MORNING), profile=profile, **work
    )


def _field(caption: str, *parts: LayoutItem) -> QVBoxLayout:
    return column(Label(caption, "muted", wrap=True), *parts, spacing=TIGHT)
