"""Stores fresh results for a workbook's formulas, if the engine first reproduces that workbook's own."""

import re
import subprocess
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

from sayso.core.base.subprocesses import child_command, child_options
from sayso.core.documents.editing import engine
from sayso.core.documents.editing.workbook import WorkbookEditor
from sayso.core.documents.office.package import Package
from sayso.core.documents.office.xlsx import read_xlsx, sheet_parts
from sayso.core.documents.reading import read_workbook
from sayso.core.documents.sheets import Workbook, same_result

_TIMEOUT_SECONDS = 60
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


class _Calculation(NamedTuple):
    changed: int
    data: bytes


def with_results(before: bytes | None, after: bytes) -> bytes | None:
    """`after`, recalculated, or None if the engine cannot be trusted with it. Call it within `parsing`."""
    if not _has_formulas(after):
        return after
    old, new = _calculation(before or after), _calculation(after)
    stored = read_workbook(".xlsx", before or after)  # The card needs it too, so the wait is well used.
    if (again := old.result()) is None or (result := new.result()) is None:
        return None
    if again.changed and not _reproduces(stored, again.data):
        return None
    return _asking_for_calculation(result.data, wanted=False)


def recalculated(before: bytes, edit: Callable[[WorkbookEditor], None]) -> bytes:
    """The edited workbook, with fresh results, or else with a request that Excel works them out."""
    editor = WorkbookEditor(before)
    if _has_formulas(before):
        _calculation(before)  # It runs while the edit is made.
    edit(editor)
    after = editor.save()
    return with_results(before, after) or _asking_for_calculation(after, wanted=True)


@lru_cache(maxsize=2)
def _has_formulas(data: bytes) -> bool:
    package = Package(data)
    return any(_FORMULA.search(package.read(sheet.part)) for sheet in sheet_parts(package))


@lru_cache(maxsize=2)
def _calculation(data: bytes) -> Future[_Calculation | None]:
    thread = ThreadPoolExecutor(1)
    started = thread.submit(_calculate, data)
    thread.shutdown(wait=False)
    return started


def _calculate(data: bytes) -> _Calculation | None:
    try:
        run = subprocess.run(
            child_command(engine.__name__),
            input=data,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
            **child_options(),
        )
    except subprocess.SubprocessError:
        return None
    changed, _, calculated = run.stdout.partition(b"\n")
    return _Calculation(int(changed), calculated)


def _reproduces(stored: Workbook, calculated: bytes) -> bool:
    """A formula that has no stored result is no evidence either way."""
    results = [(place, cell.result) for *place, cell in stored.formulas if cell.result is not None]
    formulas = (
        read_xlsx(_asking_for_calculation(calculated, wanted=False)).whole().formulas if results else []
    )
    again = {tuple(place): cell.result for *place, cell in formulas}
    return all(same_result(result, again.get(tuple(place))) for place, result in results)


def _asking_for_calculation(data: bytes, *, wanted: bool) -> bytes:
    editor = WorkbookEditor(data)
    editor.ask_for_calculation(wanted)
    return editor.save()
