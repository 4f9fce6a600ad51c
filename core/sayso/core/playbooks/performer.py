from sayso.core.agent.asking import Voice
from sayso.core.models.model import Reply
from sayso.core.playbooks.playbook import Performance
from sayso.core.tools.scene import Scene


class Performer:
    def __init__(self, scene: Scene, performance: Performance, model: Voice) -> None:
        pass

    async def ask(self) -> Reply:
        raise NotImplementedError
