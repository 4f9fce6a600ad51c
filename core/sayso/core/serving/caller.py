from collections.abc import Sequence

from sayso.core.models.model import Reply, ToolSpec
from sayso.core.store.journal import Journal


class Caller:
    def __init__(self, journal: Journal, tools: Sequence[ToolSpec]) -> None:
        pass

    async def ask(self) -> Reply:
        raise NotImplementedError
