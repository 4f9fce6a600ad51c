"""Listing and reading playbooks, and giving one its values."""

from sayso.core.playbooks import repository
from sayso.core.playbooks.binding import attachments, bind, gone_defaults, results_in_the_way
from sayso.core.playbooks.repository import checked, parse, render
from sayso.core.task.playbook import Parameter, Playbook, PlaybookRun, PlaybookStep, filled
