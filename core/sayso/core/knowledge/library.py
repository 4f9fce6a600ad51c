from sayso.core.home import Home
from sayso.core.settings import SettingsFile


class Library:
    def __init__(self, home: Home, settings: SettingsFile) -> None:
        pass

    async def warm_up(self) -> None:
        pass

    async def close(self) -> None:
        pass
