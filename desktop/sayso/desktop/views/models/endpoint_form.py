"""The form for a model on a server: Ollama, LM Studio or a hosted service."""

import asyncio

from PySide6.QtWidgets import QComboBox, QLineEdit

from sayso.core.errors import SaysoError
from sayso.core.language import tr
from sayso.core.models.trial import try_sight
from sayso.core.settings import Profile
from sayso.desktop.state.model_profiles import Profiles
from sayso.desktop.state.model_setup import EndpointSetup, server_address
from sayso.desktop.views.models.form import Choice, ContextSize, ProfileForm, Save, text_field
from sayso.desktop.views.widgets import Choices

_ADDRESSES = ("http://localhost:11434/v1", "http://localhost:1234/v1", "")
_OLLAMA, _LM_STUDIO, _OTHER = range(3)
_SIGHT = (None, True, False)


class EndpointForm(ProfileForm):
    setup: EndpointSetup

    def __init__(self, profiles: Profiles, profile: Profile | None, save_text: str, on_save: Save) -> None:
        super().__init__(save_text, on_save)
        self._keys = profiles.models.keys
        self._original = start = profile or Profile(base_url=_ADDRESSES[_OLLAMA])
        self.server = Choice("Ollama", "LM Studio", tr("Hosted or other"), chosen=_kind_of(start.base_url))
        self.address = text_field(start.base_url, "https://example.com/v1")
        self.key = text_field("", tr("Leave empty to keep the stored key") if profile else "")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.model = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.model.setCompleter(None)  # type: ignore[arg-type]  # it would turn "qwen3" into "qwen3-max"
        self.model.setEditText(start.model)
        if editor := self.model.lineEdit():
            editor.setPlaceholderText(tr("Type a name, or test the connection to get a list"))
        sights = [
            tr("Not known yet: Test connection finds out"),
            tr("Can see images"),
            tr("Cannot see images"),
        ]
        self.sight = Choices(tr("Images"), sights)
        self.sight.setCurrentIndex(_SIGHT.index(start.sees_images))
        self.context = ContextSize(start.context_tokens, tr("Optional: how many tokens the model can hold"))

        self.add_field(tr("Server"), self.server)
        self._advice = self.add_note()
        self.add_field(tr("Address"), self.address)
        self.add_field(tr("API key"), self.key)
        self._key_note = self.add_note()
        self.add_field(tr("Model"), self.model)
        self.add_field(tr("Images"), self.sight)
        self.add_field(tr("Context size"), self.context)
        self.setFocusProxy(self.address)

        self.attach(EndpointSetup(profiles, self))
        self.setup.models_listed.connect(self._offer)
        self.server.group.idClicked.connect(self._choose_server)
        for edited in (self.address.textChanged, self.key.textChanged, self.model.editTextChanged):
            edited.connect(self.setup.cancel)
        for renamed in (self.address.textChanged, self.model.editTextChanged):
            renamed.connect(lambda: self.sight.setCurrentIndex(_SIGHT.index(None)))

    def refresh(self) -> None:
        super().refresh()
        self._advice.setText(_advice(self.server.group.checkedId()))
        self._key_note.say(self.setup.key_note.text, self.setup.key_note.tone)

    def test_text(self) -> str:
        return tr("Test connection")

    def can_save(self) -> bool:
        return True

    async def test(self) -> None:
        profile, key = self._profile(), self._key()
        await self.setup.test(profile, key)
        if profile.sees_images is None and self.setup.status.tone != "bad" and profile.model:
            key = key or await asyncio.to_thread(self._keys.get, profile.base_url)
            sees = await try_sight(profile, key)
            if self.sight.currentIndex() == _SIGHT.index(None):  # or the user has chosen meanwhile
                self.sight.setCurrentIndex(_SIGHT.index(sees))

    async def finished_profile(self) -> Profile:
        if not (profile := self._profile()).model:
            raise SaysoError(tr("Enter a model's name. Test connection lists those that the server has."))
        await self.setup.store_key(profile, self._key())
        return profile

    def _profile(self) -> Profile:
        fields = {
            "base_url": server_address(self.address.text()),
            "model": self.model.currentText().strip(),
            "context_tokens": self.context.tokens(),
            "sees_images": _SIGHT[self.sight.currentIndex()],
        }
        return self._original.model_copy(update=fields)

    def _key(self) -> str:
        key = self.key.text().strip()
        if not (key.isascii() and key.isprintable()):
            raise SaysoError(tr("The key has a character that keys never have. Copy it again."))
        return key

    def _choose_server(self, kind: int) -> None:
        if kind != _kind_of(self.address.text()):
            self.address.setText(_ADDRESSES[kind])
            self.key.clear()
            self.model.clear()
        self.refresh()

    def _offer(self, names: list[str]) -> None:
        typed = self.model.currentText()
        self.model.blockSignals(True)  # a new list is not an edit, which would cancel the test
        self.model.clear()
        self.model.addItems(names)
        if typed:
            self.model.setEditText(typed)
        self.model.blockSignals(False)


def _kind_of(address: str) -> int:
    return _ADDRESSES.index(address) if address in _ADDRESSES else _OTHER


def _advice(kind: int) -> str:
    if kind == _OLLAMA:
        return tr(
            "Ollama's default context can be as small as 4,096 tokens, and it silently drops the rest. "
            "Raise it in Ollama's settings, or start it with OLLAMA_CONTEXT_LENGTH=64000."
        )
    if kind == _LM_STUDIO:
        return tr("Start LM Studio's server, and load a model that supports tools with a large context.")
    return tr(
        "Any OpenAI-compatible service works. Your messages, and what the model reads of your files, "
        "are sent to it."
    )
