"""The Models page of Settings."""

from collections.abc import Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from sayso.core.facade.common import DEFAULT_PROFILE, DownloadSettings, Home, Profile, SettingsFile, tr
from sayso.core.facade.models import Importer
from sayso.core.facade.start import display_name
from sayso.core.facade.tasks import ModelPool
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.model_profiles import ProfileEntry, Profiles
from sayso.desktop.theme import MARGIN, TIGHT
from sayso.desktop.views.models.builtin_form import BuiltinForm
from sayso.desktop.views.models.endpoint_form import EndpointForm
from sayso.desktop.views.models.form import ProfileForm, text_field
from sayso.desktop.views.models.import_form import ImportForm
from sayso.desktop.views.widgets.controls import PAGE_MARGINS, Button, ElidedLabel, Label, page, section
from sayso.desktop.views.widgets.layout import Frame, clear, column, row


class ProfileRow(Frame):
    """Remove asks once more in place, since it also forgets the key."""

    def __init__(self, entry: ProfileEntry) -> None:
        super().__init__("box")
        self.entry, profile = entry, entry.profile
        self.default_button = Button(tr("Make default"), role="link")
        self.edit_button = Button(tr("Edit"), role="link")
        self.remove_button = Button(tr("Remove"), partial(self._ask, True), "link")
        self.confirm_button = Button(
            tr("Remove, with its key") if profile.base_url else tr("Remove"), role="link"
        )
        self.confirm_button.setProperty("tone", "bad")
        self.keep_button = Button(tr("Keep"), partial(self._ask, False), "link")
        usual = (self.default_button, self.edit_button, self.remove_button)
        for button in (*usual, self.confirm_button, self.keep_button):
            button.setAccessibleName(f"{button.text()}: {display_name(profile)}")
        self._usual = Frame("clear", row(*usual, spacing=TIGHT))
        self._question = Frame("clear", row(self.confirm_button, self.keep_button, spacing=TIGHT))

        place = tr("Built in, on this computer") if profile.kind == "builtin" else profile.base_url
        detail = " · ".join(filter(None, (place, entry.name if entry.name != DEFAULT_PROFILE else "")))
        about = column(ElidedLabel(display_name(profile), "title"), ElidedLabel(detail, "muted"), spacing=2)
        mark = Label(tr("Default"), "pill", "good")
        self.setLayout(row((about, 1), mark, self._usual, self._question, margins=MARGIN - TIGHT))
        mark.setVisible(entry.is_default)
        self.default_button.setVisible(not entry.is_default)
        self.edit_button.setVisible(profile.kind != "tour")
        self._question.hide()

    def _ask(self, asking: bool) -> None:
        self._question.setVisible(asking)
        self._usual.setVisible(not asking)
        (self.keep_button if asking else self.remove_button).setFocus()


class ModelsPage(QWidget):
    changed = Signal()
    """The settings file has been saved."""

    def __init__(self, settings: SettingsFile, models: ModelPool, home: Home) -> None:
        super().__init__()
        self.form: ProfileForm | ImportForm | None = None
        self.rows: list[ProfileRow] = []
        self._profiles = Profiles(settings, models, self)
        self.problem = Label(role="banner", tone="bad")
        self._jobs = Jobs(self, self.problem.say)
        self.add_builtin_button = Button(tr("Add a built-in model"), partial(self._open, BuiltinForm, None))
        self.add_endpoint_button = Button(tr("Add a server"), partial(self._open, EndpointForm, None))
        self.import_button = Button(tr("Import from OpenManus"), self._open_import, "link")
        self._importer, self._opener = Importer(home, settings, models.keys), self.import_button
        self.source = text_field("", DownloadSettings().source)
        self.source.setAccessibleName(tr("Download source"))
        self.source_button = Button(tr("Save"), self._save_source)
        self.source_button.setAccessibleName(tr("Save the download source"))
        self._list = column()
        self._form_holder = column(margins=PAGE_MARGINS)

        where = tr("Hugging Face, or a mirror of it. Downloads are kept in {folder}.").format(
            folder=home.models
        )
        adding = self.import_button, self.add_builtin_button, self.add_endpoint_button
        overview = page(
            section(tr("Models"), self.problem, self._list, actions=adding),
            section(tr("Download source"), row(self.source, self.source_button), about=where),
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(Frame("clear", overview))
        self._pages.addWidget(Frame("clear", self._form_holder))
        self.problem.hide()

        self.source.returnPressed.connect(self._save_source)
        self.source.textChanged.connect(self._offer_to_save_source)
        self._profiles.loaded.connect(self._refresh)
        self._profiles.saved.connect(self.changed)

    def showEvent(self, event: QShowEvent) -> None:
        self._start(self._profiles.load())

    def _start(self, job: Coroutine[Any, Any, None]) -> None:
        self.problem.say("")
        self._jobs.start(job)

    def _refresh(self) -> None:
        clear(self._list)
        self.rows = [self._row(entry) for entry in self._profiles.entries]
        for each in self.rows:
            self._list.addWidget(each)
        if not self.rows:
            self._list.addWidget(Label(tr("No model is set up yet. Add one above."), "banner"))
        if not self.source.isModified():
            self.source.setText(self._profiles.settings.downloads.source)
        self._offer_to_save_source()

    def _row(self, entry: ProfileEntry) -> ProfileRow:
        made = ProfileRow(entry)
        kind = BuiltinForm if entry.profile.kind == "builtin" else EndpointForm
        made.edit_button.clicked.connect(lambda: self._open(kind, entry))
        made.default_button.clicked.connect(lambda: self._start(self._profiles.make_default(entry.profile)))
        made.confirm_button.clicked.connect(lambda: self._start(self._profiles.remove(entry)))
        return made

    def _open(self, kind: type[BuiltinForm | EndpointForm], entry: ProfileEntry | None) -> None:
        named = entry.name if entry and entry.name != DEFAULT_PROFILE else ""
        self.name = text_field(
            named, tr("Optional: for --profile, or “vision” to describe images for others")
        )
        form = kind(self._profiles, entry.profile if entry else None, tr("Save"), partial(self._save, entry))
        form.add_field(tr("Profile name"), self.name)
        adding = self.add_builtin_button if kind is BuiltinForm else self.add_endpoint_button
        self._show_form(form, tr("Edit model") if entry else adding.text(), adding)

    def _open_import(self) -> None:
        form = ImportForm(self._importer)
        form.imported.connect(lambda: self._start(self._profiles.load()))
        form.imported.connect(self.changed)
        self._show_form(form, self.import_button.text(), self.import_button)

    def _show_form(self, form: ProfileForm | ImportForm, title: str, opener: Button) -> None:
        self.form, self._opener = form, opener
        form.dismissed.connect(self._close_form)
        self._form_holder.addLayout(section(title, (form, 1)))
        self._pages.setCurrentIndex(1)
        form.setFocus()

    async def _save(self, entry: ProfileEntry | None, profile: Profile) -> None:
        await self._profiles.save(self.name.text().strip(), profile, entry)
        self._close_form()

    def _close_form(self) -> None:
        self._pages.setCurrentIndex(0)
        self._opener.setFocus()
        self.form = None
        clear(self._form_holder)

    def _offer_to_save_source(self) -> None:
        self.source_button.setEnabled(self.source.text() != self._profiles.settings.downloads.source)

    def _save_source(self) -> None:
        async def save() -> None:
            await self._profiles.set_source(self.source.text())
            self.source.setText(self._profiles.settings.downloads.source)

        self._start(save())
