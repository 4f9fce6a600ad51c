"""Schedules and the inbox. This imports the agent and every tool, so it loads after the first paint."""

from sayso.core.schedules import timer
from sayso.core.schedules.consent import terms_in_words, with_terms
from sayso.core.schedules.inbox import Inbox, InboxItem, ItemKind
from sayso.core.schedules.schedule import Schedule, Schedules
from sayso.core.schedules.scheduler import Scheduler
from sayso.core.schedules.triggers import Arrivals, Times, moment_in_words, weekday_names
