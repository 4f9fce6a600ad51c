"""Failures that are expected, and so are reported and not logged as bugs."""

import errno

from sayso.core.language import tr


class SaysoError(Exception):
    """Its message is for the user: what went wrong, and what to do about it."""


class CallError(Exception):
    """A call cannot go ahead. Its message goes back to the model as the call's result."""


def explain(error: OSError) -> str:
    """An operating system's complaint in plain words."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return tr("The disk is full. Free some space, then try again.")
    reason = error.strerror or str(error)
    return f"{error.filename}: {reason}." if error.filename else f"{reason}."
