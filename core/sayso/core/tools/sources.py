"""Keeps the text of what a task reads, so that the user can open it and claims can be traced to it."""

import hashlib
import time

from sayso.core.task.events import WebSource
from sayso.core.toolkit.context import ToolContext

MAX_CHARACTERS = 2_000_000


def keep(context: ToolContext, url: str, title: str, text: str, published: str = "") -> WebSource:
    """Blocks. The same text is stored once, however often it is read."""
    data = text[:MAX_CHARACTERS].encode(errors="replace")
    copy = context.folder / "sources" / f"{hashlib.sha256(data).hexdigest()[:32]}.txt"
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(data)
    return WebSource(
        url=url, title=title, read=True, published=published, read_at=time.time(), copy_path=str(copy)
    )
