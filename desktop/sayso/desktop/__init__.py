"""The window. Internal: nothing here is offered to other programs."""
