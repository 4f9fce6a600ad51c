"""Takes only the cells that a script changed, and writes them into the workbook as it was before."""

from itertools import zip_longest

from sayso.core.diff.office import office_change
from sayso.core.documents.editing.recalculation import recalculated
from sayso.core.documents.editing.workbook import WorkbookEditor
from sayso.core.documents.editing.worksheet import CellValue
from sayso.core.documents.limits import parsing
from sayso.core.documents.sheets import Error, Formula, Marked, Number, Sheet, Truth, same_result


def with_only_cell_changes(name: str, before: bytes, after: bytes) -> bytes:
    """Sheets that the script dropped stay. Blocks, and raises `Unreadable` or `CallError`."""
    change = office_change(name, before, after)
    old, new = ({sheet.name: sheet for sheet in book.sheets} for book in (change.old, change.stored))

    def edit(editor: WorkbookEditor) -> None:
        for table in change.tables:
            if table.new_name is not None:
                if table.old_name is None:
                    editor.add_sheet(table.new_name)
                _copy_changes(
                    editor, old.get(table.old_name or "") or Sheet(table.new_name, {}), new[table.new_name]
                )

    with parsing():
        return recalculated(before, edit)


def _copy_changes(editor: WorkbookEditor, old: Sheet, new: Sheet) -> None:
    for row in sorted(old.rows.keys() | new.rows.keys()):
        pairs = zip_longest(old.rows.get(row, ()), new.rows.get(row, ()), fillvalue="")
        for column, (was, now) in enumerate((_plain(was), _plain(now)) for was, now in pairs):
            if not _is_kept(was, now):
                editor.sheet(old.name).set(row, column, _value(now), as_text=type(now) is str)
                had_format = isinstance(was, Number) and was.number_format.code != "General"
                if isinstance(now, Number) and now.number_format.code != "General" and not had_format:
                    editor.set_number_format(old.name, row, column, now.number_format.code)


def _is_kept(was: str, now: str) -> bool:
    """A formula that was only replaced by its own result is damage, and not a change."""
    if isinstance(was, Formula) and not isinstance(now, Formula):
        return was.result is not None and same_result(was.result, now)
    return type(was) is type(now) and same_result(was, now)


def _plain(cell: str) -> str:
    return cell.plain if isinstance(cell, Marked) else cell


def _value(cell: str) -> CellValue:
    match cell:
        case Number():
            return cell.value
        case Truth():
            return cell == "TRUE"
        case Error():
            return f"={cell}"
    return str(cell) or None
