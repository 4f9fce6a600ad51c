"""The things that wait for the user's decision."""
