"""Renders a workbook as text, sheet by sheet, with the values that its user sees."""

from sayso.core.base.language import count, tr
from sayso.core.documents import marks
from sayso.core.documents.paging import PagedText
from sayso.core.documents.references import address, column_letters, copied
from sayso.core.documents.sheets import Formula, Sheet, Workbook, header_row, shown

_SHEET_CUT = "[The sheet goes on, but is too large to view. Read the rest with Python.]"
_ABOUT = (
    "A workbook. Each line has a row's number, then its cells from column A as they are displayed."
    " Here view_range counts lines, as listed:"
)
_MAX_REMARKS_ABOVE = 12
_MAX_FORMULA_RUNS = 40


def row_text(sheet: Sheet, number: int) -> str:
    hidden = " (hidden)" if number in sheet.hidden_rows else ""
    return f"{number}{hidden}\t{' | '.join(marks.table_cell(shown(cell)) for cell in sheet.rows[number])}"


def paged_workbook(book: Workbook) -> PagedText:
    text = PagedText(about=_ABOUT, gist=count(len(book.sheets), tr("{n} sheet"), tr("{n} sheets")))
    for sheet in book.sheets:
        _write(text, sheet)
    text.contents += book.remarks
    return text


def _write(text: PagedText, sheet: Sheet) -> None:
    title, first = f'Sheet "{sheet.name}"{" (hidden)" if sheet.is_hidden else ""}', text.next_line
    text.reminders.append((first, ""))
    text.add(f"[{title}]")
    reminder, header = f"[{title}, continued]", header_row(sheet)
    text.reminders.append((text.next_line, reminder))
    for remark in sheet.remarks[:_MAX_REMARKS_ABOVE]:
        text.add(remark)
    for number in sheet.rows:
        text.add(row_text(sheet, number))
        if number == header:
            text.reminders.append((text.next_line, f"{reminder}\n{row_text(sheet, number)}"))
    for remark in (*[_SHEET_CUT] * sheet.is_cut, *_formulas(sheet), *sheet.remarks[_MAX_REMARKS_ABOVE:]):
        text.add(remark)
    text.contents.append(f"- {title}: {_size(sheet)}; view_range [{first}, {text.next_line - 1}]")


def _formulas(sheet: Sheet) -> list[str]:
    """Which cells are calculated, so that the model does not type over them. A filled column counts once."""
    runs: list[tuple[Formula, int, int, list[int]]] = []
    latest: dict[int, tuple[Formula, int, int, list[int]]] = {}
    for row, cells in sheet.rows.items():
        for column, cell in enumerate(cells):
            if not (isinstance(cell, Formula) and cell.result is not None):
                continue
            run = latest.get(column)
            if run and run[3][-1] == row - 1 and cell == copied(run[0], row - run[1], 0):
                run[3].append(row)
            elif len(runs) == _MAX_FORMULA_RUNS:
                return [_formula_list(runs, "; and more")]
            else:
                runs.append(run := (cell, row, column, [row]))
                latest[column] = run
    return [_formula_list(runs, "")] if runs else []


def _formula_list(runs: list[tuple[Formula, int, int, list[int]]], more: str) -> str:
    listed = (
        f"{address(row, column)} {formula[:200]}" + (f", filled down to row {rows[-1]}" if rows[1:] else "")
        for formula, row, column, rows in runs
    )
    return f"[Formulas: {'; '.join(listed)}{more}]"


def _size(sheet: Sheet) -> str:
    if not sheet.rows:
        return "no cells"
    width = max(map(len, sheet.rows.values()))
    formulas = sum(isinstance(cell, Formula) for cells in sheet.rows.values() for cell in cells)
    corners = f"A{min(sheet.rows)}:{column_letters(width - 1)}{max(sheet.rows)}"
    cells = (
        f"{'only its first ' if sheet.is_cut else ''}{len(sheet.rows):,} rows x {width} columns ({corners})"
    )
    return f"{cells}, {formulas:,} formulas" if formulas else cells
