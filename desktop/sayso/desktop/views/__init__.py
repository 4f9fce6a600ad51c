"""Widgets. They draw state and forward intent."""
