"""API keys. They live in the system's keyring, or in memory where there is none."""

import os
from urllib.parse import urlsplit

KEY_VARIABLE = "SAYSO_API_KEY"
_SERVICE = "sayso"


class Keys:
    """A key is filed under its server, so that changing a profile's address cannot send it elsewhere.

    Every method may block on the keyring's unlock prompt: call them from a worker thread.
    """

    def __init__(self) -> None:
        self._in_memory: dict[str, str] = {}

    def has_keyring(self) -> bool:
        import keyring

        return keyring.get_keyring().priority > 0

    def get(self, base_url: str) -> str:
        server = _server(base_url)
        if key := os.environ.get(KEY_VARIABLE) or self._in_memory.get(server):
            return key.strip()
        import keyring.errors

        try:
            return keyring.get_password(_SERVICE, server) or ""
        except keyring.errors.KeyringError:
            return ""

    def set(self, base_url: str, key: str) -> bool:
        """Store a key, or forget it if it is empty. False means that it lasts only until Sayso closes."""
        import keyring.errors

        server, key = _server(base_url), key.strip()
        self._in_memory.pop(server, None)
        try:
            if key:
                keyring.set_password(_SERVICE, server, key)
            else:
                keyring.delete_password(_SERVICE, server)
        except keyring.errors.KeyringError:
            self._in_memory[server] = key
            return False
        return True


def _server(base_url: str) -> str:
    address = urlsplit(base_url.strip().lower())
    return f"{address.scheme}://{address.netloc}"
