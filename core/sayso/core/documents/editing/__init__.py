"""Changing an Office file in place, so that all that is not changed keeps its bytes."""
