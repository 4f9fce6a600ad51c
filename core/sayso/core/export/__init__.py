"""A task as a readable audit trail, and its decisions as data."""
