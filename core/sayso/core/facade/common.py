"""Language, errors, settings and safe text, which every part of the window uses."""

from sayso.core.base import language
from sayso.core.base.errors import CallError, SaysoError, explain, user_message
from sayso.core.base.faults import Faults, Notice
from sayso.core.base.home import Home
from sayso.core.base.keys import KEY_VARIABLE
from sayso.core.base.language import byte_size, count, dollars, sentences, tr
from sayso.core.base.notifications import notify
from sayso.core.base.profile import Effort, ModelSize, Profile
from sayso.core.base.settings import (
    DEFAULT_PROFILE,
    BoundaryName,
    DownloadSettings,
    FolderList,
    Mode,
    RuleKind,
    SettingEdit,
    Settings,
    SettingsFile,
    overlaps,
    profile_edits,
)
from sayso.core.base.values import describe_invalid, to_json
from sayso.core.base.visible import HIDDEN, SPELLED, editable, restored, visible, visible_line
