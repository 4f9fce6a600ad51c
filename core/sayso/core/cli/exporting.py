from argparse import Namespace

from sayso.core.services import Services


async def export(services: Services, options: Namespace) -> int:
    raise NotImplementedError
