from sayso.core import events as e
from sayso.core.tools.scene import Scene


async def brief(scene: Scene) -> list[e.Stored]:
    return []
