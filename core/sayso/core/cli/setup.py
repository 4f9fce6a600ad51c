"""A new task's setup, from the flags that `run` and `playbook run` share."""

from argparse import Namespace

from pydantic import ValidationError

from sayso.core.errors import SaysoError
from sayso.core.services import Services
from sayso.core.settings import DEFAULT_PROFILE, Profile
from sayso.core.store.log import Setup
from sayso.core.values import faults


async def setup_from(services: Services, options: Namespace) -> Setup:
    try:
        given = Profile(base_url=options.base_url, model=options.model) if options.base_url else None
    except ValidationError as error:
        raise SaysoError(faults(error)) from error
    return Setup(
        workspace=options.workspace,
        mode=options.mode,
        boundary=options.boundary,
        profile=given or options.profile or DEFAULT_PROFILE,
        context_tokens=options.context_tokens,
        max_calls=options.max_calls or (await services.read_settings()).limits.max_calls,
    )
