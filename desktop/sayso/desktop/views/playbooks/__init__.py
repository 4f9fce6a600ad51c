"""Saving a task as a playbook, and running one."""

from sayso.desktop.views.playbooks.menu import add_playbook_actions
from sayso.desktop.views.playbooks.shelf import PlaybookShelf

__all__ = ["PlaybookShelf", "add_playbook_actions"]
