"""The log of every task."""
