"""Finished tasks, saved so that they can be done the same way again."""
