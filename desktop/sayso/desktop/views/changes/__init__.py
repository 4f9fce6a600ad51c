"""A change set on screen: its files, their diffs, and ticks for the parts to take."""

from sayso.desktop.views.changes.proposal import ProposalEditor
from sayso.desktop.views.changes.view import ChangesView

__all__ = ["ChangesView", "ProposalEditor"]
