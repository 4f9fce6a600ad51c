"""Traces the figures and quotations of a text to sources and to the output of code, with no model."""
