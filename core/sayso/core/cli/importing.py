from argparse import Namespace

from sayso.core.services import Services


async def import_settings(services: Services, options: Namespace) -> int:
    raise NotImplementedError
