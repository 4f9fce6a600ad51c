"""The middle of the window: what has been said and done, and the box to steer from."""
