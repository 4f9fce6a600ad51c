"""The little that the start page needs before its first paint."""

from sayso.core.base.profile import display_name
from sayso.core.base.settings import mode_name
from sayso.core.services import Services
from sayso.core.task.titles import short_title
from sayso.core.workspace.folder import check_grant, check_workspace, make_workspace
