"""Change sets, and comparing their two sides."""

from sayso.core.diff.comparison import Comparison, compare
from sayso.core.diff.lines import (
    PIECE,
    Line,
    LineDiff,
    Marks,
    Row,
    Rows,
    changed_words,
    pair_lines,
    shared_start,
)
from sayso.core.diff.tables import Column, Table, TableRow
from sayso.core.workspace import line_diff
from sayso.core.workspace.changes import ChangeSet, Delta, Entry, ancestors, is_file, is_folder
from sayso.core.workspace.contents import Contents
from sayso.core.workspace.listing import Change, counts_in_words, outline, read_text, results_of
from sayso.core.workspace.repository import in_git_store
from sayso.core.workspace.text import Text, split_lines
from sayso.core.workspace.tree import Tree
from sayso.core.workspace.twins import Twins
from sayso.core.workspace.undo import Reversal, net_effect
