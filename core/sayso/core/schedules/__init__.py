"""Work that starts by itself, and the inbox in which it waits for the user."""
