"""Appearance, language, limits, the space that undo takes, and privacy."""

import asyncio
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QProgressBar, QSpinBox, QWidget

from sayso.core.language import byte_size, tr
from sayso.desktop.state.desk import Desk
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.theme import GAP, MARGIN
from sayso.desktop.translation import LANGUAGES
from sayso.desktop.views.settings.local_only import LocalOnlyFolders
from sayso.desktop.views.widgets import STRETCH, Button, Choices, Label, column, row, scrolling

_THEMES = ("system", "light", "dark")
_LANGUAGES = ("system", *LANGUAGES)


class GeneralPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._problem = Label(role="banner", tone="bad")
        self._jobs = Jobs(self, self._problem.say)
        self.theme = Choices(tr("Colours"), [tr("Follow the system"), tr("Light"), tr("Dark")])
        self.theme.activated.connect(lambda index: self._save("appearance", "theme", _THEMES[index]))
        self.language = Choices(tr("Language"), [tr("Follow the system"), *LANGUAGES.values()])
        self.language.activated.connect(lambda index: self._save("appearance", "language", _LANGUAGES[index]))
        self.language.setAccessibleDescription(when := tr("Applies from the next start."))
        self.limits: dict[str, QSpinBox] = {}
        form = QFormLayout(horizontalSpacing=MARGIN, verticalSpacing=GAP)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        form.addRow(Label(tr("Colours")), self.theme)
        form.addRow(Label(tr("Language")), row(self.language, Label(when, "muted"), STRETCH))
        for key, name, unit in (
            ("max_calls", tr("Calls before a new task asks to go on"), ""),
            ("memory_mb", tr("Memory for each sandboxed process"), " MB"),
            ("processes", tr("Processes in the sandbox"), ""),
            ("disk_mb", tr("What one sandboxed call may write"), " MB"),
            ("undo_mb", tr("Undo storage"), " MB"),
        ):
            box = self.limits[key] = QSpinBox(minimum=1, maximum=100_000_000, suffix=unit)
            box.setKeyboardTracking(False)
            box.setAccessibleName(name)
            box.valueChanged.connect(partial(self._save, "limits", key))
            form.addRow(Label(name), box)
        self.spending = QDoubleSpinBox(maximum=1_000_000, prefix="$")
        self.spending.setSpecialValueText(tr("No limit"))
        self.spending.setKeyboardTracking(False)
        self.spending.setAccessibleName(name := tr("Cost before a task asks to go on"))
        self.spending.valueChanged.connect(partial(self._save, "limits", "spend_usd"))
        form.insertRow(3, Label(name), self.spending)
        self.usage, self._bar = Label(), QProgressBar(maximum=1000, textVisible=False)
        self._bar.setAccessibleName(tr("Undo storage in use"))
        tidy = Button(
            tr("Remove rejected proposals"), lambda: self._jobs.start(self._load(sweep=True)), "link"
        )
        note = tr(
            "Each file's earlier contents are kept once, and never removed unasked. When there is no room,"
            " a card says that its change cannot be undone. Deleting a task frees what it held."
        )
        storage = column(row(self.usage, STRETCH, tidy), self._bar, Label(note, "muted", wrap=True))
        self.setLayout(
            column(
                scrolling(
                    column(
                        self._problem,
                        form,
                        storage,
                        LocalOnlyFolders(desk),
                        STRETCH,
                        spacing=MARGIN,
                        margins=(0, MARGIN, 0, 0),
                    )
                )
            )
        )
        self._problem.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self._jobs.start(self._load())

    def _save(self, table: str, key: str, value: object) -> None:
        async def save() -> None:
            await asyncio.to_thread(self._desk.services.settings.change, [((table, key), value)])
            await self._load()

        self._jobs.start(save())

    async def _load(self, *, sweep: bool = False) -> None:
        desk, contents = self._desk, self._desk.services.contents
        await desk.read_settings()
        self._problem.say("")
        self.theme.setCurrentIndex(_THEMES.index(desk.settings.appearance.theme))
        self.language.setCurrentIndex(_LANGUAGES.index(desk.settings.appearance.language))
        for key, box in self.limits.items():
            with QSignalBlocker(box):
                box.setValue(min(getattr(desk.settings.limits, key), box.maximum()))
        with QSignalBlocker(self.spending):
            self.spending.setValue(desk.settings.limits.spend_usd)
        if sweep:
            await desk.services.sweep()
        used = await asyncio.to_thread(contents.used)
        self.usage.setText(
            tr("Undo holds {used} of {limit}.").format(used=byte_size(used), limit=byte_size(contents.limit))
        )
        self._bar.setValue(min(1000 * used // max(contents.limit, 1), 1000))
