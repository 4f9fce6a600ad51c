"""Searching the web, through the engine that the user chose."""
