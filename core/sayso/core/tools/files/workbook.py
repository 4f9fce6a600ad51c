"""`edit_workbook`."""

import asyncio
import re
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, StrictBool, StrictFloat, StrictInt, StrictStr, WithJsonSchema

from sayso.core.base.errors import CallError
from sayso.core.base.language import tr
from sayso.core.documents.limits import Unreadable
from sayso.core.documents.reading import XLSX_SUFFIXES
from sayso.core.documents.references import (
    LAST_COLUMN,
    LAST_ROW,
    address,
    copied,
    parse_area,
    rows_and_columns,
    unquoted,
)
from sayso.core.documents.sheets import Formula, shown
from sayso.core.task.events import Effects
from sayso.core.toolkit.tool import Action, Arguments, CallSummary, Tool
from sayso.core.tools.files.writing import FileChanges

if TYPE_CHECKING:
    from sayso.core.documents.editing.workbook import WorkbookEditor

_MAX_CELLS = 100_000
_MAX_RESULTS_TOLD = 40
_PLACE = re.compile(r"\$?[A-Z]{1,3}\$?\d{1,7}(:\$?[A-Z]{1,3}\$?\d{1,7})?|\d{1,7}", re.IGNORECASE)

_Value = StrictBool | StrictInt | Annotated[StrictFloat, Field(allow_inf_nan=False)] | StrictStr | None
_Format = Annotated[str, Field(pattern=r'^([^"\x00-\x1f]|"[^"\x00-\x1f]*")+$', max_length=255)]
_MAP = WithJsonSchema({"type": "object"})


class WorkbookArguments(Arguments):
    path: str
    cells: Annotated[dict[str, _Value], _MAP] = Field(
        {}, description='{"Sheet!B5": 12.5, "Sheet!C2:C9": "=A2*B2", "Sheet!A9": null}'
    )
    insert_rows: Annotated[dict[str, Annotated[int, Field(ge=1, le=10_000)]], _MAP] = Field(
        {}, description='Done first. {"Sheet!7": 2} adds 2 before row 7, styled like row 6'
    )
    add_sheets: list[str] = Field([], max_length=100)
    formats: Annotated[dict[str, _Format], _MAP] = Field({}, description='{"Sheet!B2:B9": "0.0%"}')


class EditWorkbook(Tool[WorkbookArguments], online="never"):
    name = "edit_workbook"
    description = "Change an XLSX file and recalculate it. Code would damage it. Write a date as =DATE()."
    arguments = WorkbookArguments
    takes_step = True

    @classmethod
    def summarize(cls, arguments: dict[str, Any]) -> CallSummary:
        return CallSummary(tr("Edit"), str(arguments.get("path") or ""))

    def describe(self, arguments: WorkbookArguments, call_id: str) -> Action:
        if not arguments.path.lower().endswith(XLSX_SUFFIXES):
            raise CallError("path must be an .xlsx or .xlsm file. Convert other kinds with code first.")
        action = FileChanges(self._context).document(arguments.path, partial(_edited, arguments))

        async def perform() -> Effects:
            effects = await action.perform()
            if not effects.change_set:
                return effects
            return effects.model_copy(update={"output": await asyncio.to_thread(self._results, effects)})

        return replace(action, perform=perform)

    def _results(self, effects: Effects) -> str:
        """What the new formulas give, and the results that follow."""
        from sayso.core.diff.office import office_change

        (delta,), contents = effects.change_set.deltas, self._context.contents
        assert delta.before
        assert delta.after
        change = office_change(delta.path, contents.read(delta.before), contents.read(delta.after))
        try:
            tables = [] if change.is_left_to_excel else change.tables
        except Unreadable:
            return ""
        results = [
            f"{table.new_name}!{address(row.new_number, column.new)} = {shown(row.new[at])}"
            for table in tables
            for row in table.rows
            if row.new_number and row.differs
            for at, column in enumerate(table.columns)
            if column.new is not None and isinstance(row.new[at], Formula)
            if row.status == "added" or column.status == "added" or at in (*row.changed, *row.recalculated)
        ]
        more = f"; and {len(results) - _MAX_RESULTS_TOLD:,} more" * (len(results) > _MAX_RESULTS_TOLD)
        return f"Recalculated: {'; '.join(results[:_MAX_RESULTS_TOLD])}{more}." if results else ""


def _edited(arguments: WorkbookArguments, data: bytes) -> bytes:
    from sayso.core.documents.editing.recalculation import recalculated

    return recalculated(data, partial(_edit, arguments))


def _edit(arguments: WorkbookArguments, editor: "WorkbookEditor") -> None:
    for name in arguments.add_sheets:
        editor.add_sheet(name)
    insertions = [(_place(editor, key), n) for key, n in arguments.insert_rows.items()]
    # From the bottom up, so that each number means the row as it was.
    for (sheet, rows, _), n in sorted(insertions, key=lambda each: -each[0][1].start):
        editor.insert_rows(sheet, rows.start, n)
    cells = [(_place(editor, key), value) for key, value in arguments.cells.items()]
    formats = [(_place(editor, key), code) for key, code in arguments.formats.items()]
    if sum(len(rows) * len(columns) for (_, rows, columns), _ in (*cells, *formats)) > _MAX_CELLS:
        raise CallError(f"One call can change at most {_MAX_CELLS:,} cells.")
    for (sheet, rows, columns), value in cells:
        for row, column in product(rows, columns):
            is_formula = isinstance(value, str) and value.startswith("=")
            filled = copied(str(value), row - rows.start, column - columns.start) if is_formula else value
            editor.sheet(sheet).set(row, column, filled)
    for (sheet, rows, columns), code in formats:
        for row, column in product(rows, columns):
            editor.set_number_format(sheet, row, column, code)


def _place(editor: "WorkbookEditor", key: str) -> tuple[str, range, range]:
    """The sheet, rows and columns. The sheet can be left out if there is only one."""
    sheet, _, area = key.strip().rpartition("!")
    if _PLACE.fullmatch(area) and (sheet or len(editor.sheet_names) == 1):
        corners = parse_area(area)
        rows, columns = rows_and_columns(corners)
        if rows and columns and corners[0].row and rows[-1] <= LAST_ROW and columns[-1] < LAST_COLUMN:
            return unquoted(sheet) or editor.sheet_names[0], rows, columns
    raise CallError(f"{key!r} is no place in a workbook. Write it as Sheet!B5 or 'My sheet'!B5:C9.")
