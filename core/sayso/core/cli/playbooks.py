from argparse import Namespace

from sayso.core.services import Services


async def playbook(services: Services, options: Namespace) -> int:
    raise NotImplementedError
