"""An open task and its cards. This imports the agent and every tool, so it loads after the first paint."""

from sayso.core.app.freshness import outdated_in_words, outdated_results
from sayso.core.app.playbook_dry_run import dry_run
from sayso.core.app.playbook_generator import PlaybookGenerator
from sayso.core.app.rewinding import Moment
from sayso.core.app.storage import Clearable, clear_storage, measure_storage, part_names
from sayso.core.app.task import Task
from sayso.core.app.tasks import create_task, delete_task, open_task
from sayso.core.app.warm_up import warm_up
from sayso.core.export.formats import export_to, format_of
from sayso.core.playbooks.lint import leaks
from sayso.core.task.labels import claim, given
from sayso.core.toolkit.tool import parse_arguments
from sayso.core.tools import card_text
from sayso.core.tools.browser.task_browser import TaskBrowser
from sayso.core.tools.files.edits import arguments_for, plain
from sayso.core.tools.memory.corrections import lesson
from sayso.core.tools.memory.tools import leak_warning
from sayso.core.tools.runner import NO_OUTPUT
