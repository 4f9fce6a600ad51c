"""The one table that a job over a list gives: a row for each item, from what its helper reported."""

import csv
import io
import re
from collections.abc import Sequence

from sayso.core.documents.marks import table_cell, table_lines
from sayso.core.task.events import HelperFinished

_FIELD = re.compile(r"[\s*_#>-]*(?P<name>[^:：]+?)[*_]*\s*[:：][*_]*\s*(?P<value>.*)")
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]+%?$))")


def row_request(columns: Sequence[str]) -> str:
    """What each helper is asked to report."""
    if not columns:
        return "Report in a few sentences, with your sources."
    lines = "\n".join(f"{column}: …" for column in columns)
    return (
        f"Your summary becomes one row of a table. Write these lines, with “unknown” where need be:\n{lines}"
    )


def rows(items: Sequence[str], columns: Sequence[str], reports: Sequence[HelperFinished]) -> list[list[str]]:
    """The header, then the items in their order. What fits no column, and any failure, is under Notes."""
    by_item = {report.item: report for report in reports}
    body = ([item, *_cells(columns, by_item.get(index))] for index, item in enumerate(items))
    return [["Item", *columns, "Notes"], *body]


def as_markdown(table: list[list[str]]) -> str:
    return "\n".join(table_lines([[table_cell(cell) for cell in row] for row in table]))


def as_csv(table: list[list[str]]) -> bytes:
    """The text came from the web, so none of it may become a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in table
    )
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _cells(columns: Sequence[str], report: HelperFinished | None) -> list[str]:
    values = dict.fromkeys((column.casefold() for column in columns), "")
    notes = [] if report and report.is_done else ["Not done."]
    for line in report.report.splitlines() if report else ():
        if (found := _FIELD.fullmatch(line)) and values.get(found["name"].casefold()) == "":
            values[found["name"].casefold()] = found["value"].strip()
        elif line.strip():
            notes.append(line.strip())
    return [*(values[column.casefold()] for column in columns), " ".join(notes)]
