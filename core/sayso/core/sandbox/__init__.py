"""The boundaries in which shell commands and Python run."""
