"""Sayso without a window."""
