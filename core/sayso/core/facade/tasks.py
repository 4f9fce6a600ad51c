"""Events, commands, plans and state, and the list of tasks. This loads just after the first paint."""

from sayso.core.claims.claim import (
    Claim,
    Opinion,
    claim_counts,
    claims_in_words,
    finding_in_words,
    opinion_in_words,
    rewriting_request,
    status_in_words,
    untraced_in_words,
)
from sayso.core.llm.model import Call
from sayso.core.llm.pool import ModelPool
from sayso.core.llm.tour import make_sample_folder
from sayso.core.sandbox.boundary import capabilities_of
from sayso.core.sandbox.detect import describe_boundary, detect, gap_of
from sayso.core.store.log import Setup, TaskRecord
from sayso.core.task import commands, events
from sayso.core.task.check import KINDS, MAX_COLUMNS, MAX_WORDS, Check, CheckKind
from sayso.core.task.events import CardWarning
from sayso.core.task.labels import caveats_in_words, changes_in_words, tally_in_words
from sayso.core.task.plan import MAX_STEPS, Difference, Plan, Step, StepSpec, StepStatus, differences
from sayso.core.task.privacy import mark_local_only
from sayso.core.task.state import TaskState, TaskStatus
