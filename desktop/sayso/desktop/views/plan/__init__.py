"""The left of the window: the plan, and the files changed so far."""
