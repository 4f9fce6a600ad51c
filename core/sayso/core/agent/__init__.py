"""A task: its loop, its plan and what the model is told."""
