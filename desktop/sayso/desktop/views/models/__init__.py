"""Choosing a model: on the first start, and in Settings."""

from sayso.desktop.views.models.page import ModelsPage
from sayso.desktop.views.models.welcome import Welcome

__all__ = ["ModelsPage", "Welcome"]
