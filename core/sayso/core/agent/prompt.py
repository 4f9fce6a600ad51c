"""What the model is told before the user's first word."""

import platform
from datetime import date
from pathlib import Path
from string import Template

from sayso import resources
from sayso.core.sandbox.choice import shell_name
from sayso.core.settings import BoundaryName


def system_prompt(workspace: Path, boundary: BoundaryName) -> str:
    """It holds nothing that changes within a day, such as the mode or the plan, so servers can cache it."""
    return Template(resources.read("prompts/system.md")).substitute(
        workspace=workspace,
        today=date.today().isoformat(),
        system={"Darwin": "macOS"}.get(platform.system(), platform.system()),
        shell=shell_name(),
        boundary=resources.read("prompts/host.md" if boundary == "host" else "prompts/sandboxed.md").strip(),
    )
