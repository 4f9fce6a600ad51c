from typing import Any

from sayso.core.tools.scene import Scene
from sayso.core.tools.tool import Tool


async def knowledge_tools(scene: Scene) -> list[Tool[Any]]:
    return []
