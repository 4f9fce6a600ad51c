"""Appearance, language, limits, storage and privacy."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6 import QtWidgets
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent

from sayso.core.facade.common import byte_size, tr, visible_line
from sayso.core.facade.running import Clearable, clear_storage, measure_storage, part_names
from sayso.desktop.state.app_state import AppState
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import GAP, MARGIN, TIGHT
from sayso.desktop.translation import LANGUAGES
from sayso.desktop.views.widgets.controls import Button, Choices, ElidedLabel, Label, page, section
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row
from sayso.desktop.views.widgets.paths import pick_folder

_LABEL_WIDTH, _NUMBER_WIDTH = 250, 130
_THEMES = ("system", "light", "dark")
_LANGUAGES = ("system", *LANGUAGES)


class GeneralPage(QtWidgets.QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._problem = Label(role="banner", tone="bad")
        self._jobs = Jobs(self, self._problem.say)
        self.theme = Choices(tr("Colours"), [tr("Follow the system"), tr("Light"), tr("Dark")])
        self.theme.activated.connect(lambda index: self._save("appearance", "theme", _THEMES[index]))
        self.language = Choices(tr("Language"), [tr("Follow the system"), *LANGUAGES.values()])
        self.language.activated.connect(lambda index: self._save("appearance", "language", _LANGUAGES[index]))
        self.language.setAccessibleDescription(when := tr("Applies from the next start."))
        self.limits: dict[str, QtWidgets.QSpinBox] = {}
        self.spending = QtWidgets.QDoubleSpinBox(maximum=1_000_000, prefix="$")
        self.spending.setSpecialValueText(tr("No limit"))
        self.spending.valueChanged.connect(partial(self._save, "limits", "spend_usd"))
        appearance = _form(
            {tr("Colours"): self.theme, tr("Language"): row(self.language, Label(when, "muted"), STRETCH)}
        )
        limits = _form(
            {
                tr("Calls before a new task asks to go on"): self._limit("max_calls"),
                tr("Cost before a task asks to go on"): self.spending,
                tr("Helpers that work at the same time"): self._limit("helpers"),
                tr("Memory for each sandboxed process"): self._limit("memory_mb", " MB"),
                tr("Processes in the sandbox"): self._limit("processes"),
                tr("What one sandboxed call may write"): self._limit("disk_mb", " MB"),
                tr("Undo storage"): self._limit("undo_mb", " MB"),
            }
        )
        self.storage = Storage(app_state)
        self.setLayout(
            page(
                self._problem,
                section(tr("Appearance"), appearance),
                section(tr("Limits"), limits),
                self.storage,
                LocalOnlyFolders(app_state),
            )
        )
        self._problem.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self._jobs.start(self._load())

    def _limit(self, key: str, unit: str = "") -> QtWidgets.QSpinBox:
        box = self.limits[key] = QtWidgets.QSpinBox(minimum=1, maximum=100_000_000, suffix=unit)
        box.valueChanged.connect(partial(self._save, "limits", key))
        return box

    def _save(self, table: str, key: str, value: object) -> None:
        async def save() -> None:
            await asyncio.to_thread(self._app_state.services.settings.change, [((table, key), value)])
            await self._load()

        self._jobs.start(save())

    async def _load(self) -> None:
        app_state = self._app_state
        await app_state.read_settings()
        self._problem.say("")
        self.theme.setCurrentIndex(_THEMES.index(app_state.settings.appearance.theme))
        self.language.setCurrentIndex(_LANGUAGES.index(app_state.settings.appearance.language))
        for key, box in self.limits.items():
            with QSignalBlocker(box):
                box.setValue(min(getattr(app_state.settings.limits, key), box.maximum()))
        with QSignalBlocker(self.spending):
            self.spending.setValue(app_state.settings.limits.spend_usd)
        await self.storage.load()


class Storage(QtWidgets.QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._services, self._problem = app_state.services, Label(role="banner", tone="bad")
        self._jobs, self._rows = Jobs(self, self._problem.say), column(margins=12, spacing=TIGHT)
        self.usage, self._bar = Label(), QtWidgets.QProgressBar(maximum=1000, textVisible=False)
        self._bar.setAccessibleName(tr("Undo storage in use"))
        self.tidy = Button(tr("Clear leftovers"), partial(self._clear, "leftovers"))
        self.forget = Button(tr("Clear undo copies…"), lambda: self._question.show())
        self.confirm = Button(tr("Clear them"), partial(self._clear, "undo"))
        warning = Label(tr("What closed tasks changed or deleted can then no longer be restored."), wrap=True)
        cancel = Button(tr("Cancel"), lambda: self._question.hide())
        self._question: QtWidgets.QWidget = Frame("clear", row((warning, 1), self.confirm, cancel))
        note = tr(
            "Each file's earlier contents are kept once, and never removed unasked. When there is no room,"
            " a card says that its change cannot be undone. Leftovers are rejected proposals, and the"
            " scratch folders and mirrors of closed tasks."
        )
        parts = Frame("box", self._rows), self.usage, self._bar, row(self.tidy, self.forget, STRETCH)
        self.setLayout(section(tr("Storage"), *parts, self._question, self._problem, about=note))
        self._question.hide()
        self._problem.hide()

    async def load(self) -> None:
        contents = self._services.contents
        used = await asyncio.to_thread(contents.used)
        text = tr("Undo holds {used} of {limit}.")
        self.usage.setText(text.format(used=byte_size(used), limit=byte_size(contents.limit)))
        self._bar.setValue(min(1000 * used // max(contents.limit, 1), 1000))
        sizes = await asyncio.to_thread(measure_storage, self._services.home)
        lines = {name: sizes[part] for part, name in part_names().items() if sizes[part]}
        clear(self._rows)
        for name, size in (lines | {tr("In all"): sum(sizes.values())}).items():
            self._rows.addLayout(row(Label(name), STRETCH, Label(byte_size(size), "muted")))

    def _clear(self, what: Clearable) -> None:
        async def work() -> None:
            await clear_storage(self._services, what)
            await self.load()

        self._question.hide()
        self._jobs.start(work())


def _form(fields: dict[str, QtWidgets.QWidget | QtWidgets.QLayout]) -> QtWidgets.QFormLayout:
    form = QtWidgets.QFormLayout(horizontalSpacing=MARGIN, verticalSpacing=GAP)
    form.setFieldGrowthPolicy(QtWidgets.QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
    for name, field in fields.items():
        label = Label(name)
        label.setMinimumWidth(_LABEL_WIDTH)
        form.addRow(label, field)
        if isinstance(field, QtWidgets.QAbstractSpinBox):
            field.setAccessibleName(name)
            field.setKeyboardTracking(False)
            field.setFixedWidth(_NUMBER_WIDTH)
    return form


class LocalOnlyFolders(QtWidgets.QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state, self._problem = app_state, Label(role="banner", tone="bad")
        self._jobs, self._rows = Jobs(self, self._problem.say), column(margins=12)
        add = Button(tr("Add a folder…"), lambda: pick_folder(self, partial(self._mark, local_only=True)))
        note = tr("No hosted model, search, site or MCP server gets the data in these folders.")
        listed = Frame("box", self._rows), self._problem
        self.setLayout(section(tr("Local-only folders"), *listed, about=note, actions=[add]))
        self._problem.hide()
        app_state.settings_changed.connect(self._refresh)
        self._refresh()

    def _mark(self, folder: Path, *, local_only: bool) -> None:
        self._jobs.start(self._app_state.mark_local_only(folder, local_only))

    def _refresh(self) -> None:
        clear(self._rows)
        for folder in self._app_state.settings.privacy.local_only:
            remove = Button(tr("Remove"), partial(self._mark, Path(folder), local_only=False), "link")
            remove.setAccessibleName(tr("Stop keeping {folder} local").format(folder=folder))
            self._rows.addLayout(row((ElidedLabel(visible_line(folder)), 1), remove))
        if not self._rows.count():
            self._rows.addWidget(Label(tr("None."), "muted"))
