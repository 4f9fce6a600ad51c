"""A keyring in place of none."""

import keyring.core
import keyring.errors


class Ring:
    priority, locked = 1, False

    def __init__(self):
        self.held = {}

    @classmethod
    def install(cls, monkeypatch):
        monkeypatch.setattr(keyring.core, "_keyring_backend", ring := cls())
        return ring

    def get_password(self, _, entry):
        return self.held.get(entry)

    def set_password(self, _, entry, secret):
        if self.locked:
            raise keyring.errors.KeyringLocked
        self.held[entry] = secret

    def delete_password(self, _, entry):
        self.held.pop(entry, None)
