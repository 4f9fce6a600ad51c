"""Detects an agent that keeps repeating the same cycle of calls."""

import hashlib
import json
from collections import deque
from collections.abc import Mapping
from typing import Any

from sayso.core.llm.model import Call
from sayso.core.task import events as e
from sayso.core.workspace.changes import NO_CHANGES, ChangeSet

_MIN_CALLS = 5
_MAX_PERIOD = 20
_MAX_FILES = 200
"""Enough to tell two calls apart. Each file has changed, so the same bytes twice are no progress."""


class StuckDetector:
    """A call repeats another if it has the same arguments and result, and writes the same files.

    The output of a failure is ignored, since it often holds a time or an address.
    """

    def __init__(self) -> None:
        self._fingerprints: deque[bytes] = deque(maxlen=2 * _MAX_PERIOD)
        self._written = NO_CHANGES

    @property
    def repeated_calls(self) -> int:
        """How many of the last calls got nowhere, or 0 if they are too few to tell."""
        fingerprints = list(self._fingerprints)
        for period in range(1, _MAX_PERIOD + 1):
            count = max(_MIN_CALLS, 2 * period)
            last = fingerprints[-count:]
            if len(last) == count and last[period:] == last[:-period]:
                return count
        return 0

    def note_changes(self, change_set: ChangeSet) -> None:
        self._written = change_set

    def note(self, call: Call, result: e.CallFinished) -> None:
        output = result.output.replace(result.full_output or "\0", "") if result.status == "ok" else ""
        files = [f"{d.path} {d.after.digest if d.after else None}" for d in self._written.deltas[:_MAX_FILES]]
        fingerprint = "\0".join([call.tool, _normalized(call.arguments), result.status, output, *files])
        self._fingerprints.append(hashlib.sha256(fingerprint.encode(errors="surrogatepass")).digest())
        self._written = NO_CHANGES

    def clear(self) -> None:
        self._fingerprints.clear()


def call_fingerprint(tool: str, arguments: Mapping[str, Any]) -> bytes:
    """The same for two calls that would do the same."""
    return hashlib.sha256(
        f"{tool}\0{_normalized(json.dumps(arguments))}".encode(errors="surrogatepass")
    ).digest()


def _normalized(arguments: str) -> str:
    try:
        return json.dumps(json.loads(arguments) | {"purpose": "", "timeout": ""}, sort_keys=True)
    except (ValueError, TypeError, RecursionError):
        return arguments
