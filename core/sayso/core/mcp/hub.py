from sayso.core.home import Home
from sayso.core.keys import Keys


class Hub:
    def __init__(self, home: Home, keys: Keys) -> None:
        pass

    async def warm_up(self) -> None:
        pass

    async def close(self) -> None:
        pass
