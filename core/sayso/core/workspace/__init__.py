"""Change sets, their diffs, and the one writer that applies them."""
