"""The Result and Sources tabs: what a task has made, what is wrong with it, and where it comes from."""

from sayso.desktop.views.results.pane import ResultsPane
from sayso.desktop.views.results.sources import SourcesPane

__all__ = ["ResultsPane", "SourcesPane"]
