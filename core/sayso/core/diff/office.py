"""Everything that differs between two versions of a workbook or an Office file, worked out once."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from sayso.core.diff.parts import PartChanges, compare_parts
from sayso.core.diff.tables import Table, compare_workbooks
from sayso.core.documents.editing.recalculation import with_results
from sayso.core.documents.limits import parsing
from sayso.core.documents.office.xlsx import STALE
from sayso.core.documents.reading import OFFICE_SUFFIXES, XLSX_SUFFIXES, read_workbook
from sayso.core.documents.sheets import Workbook


@dataclass(frozen=True)
class OfficeChange:
    """Each property blocks when it is first used, and raises `Unreadable`."""

    name: str
    before: bytes | None
    after: bytes | None

    @cached_property
    def parts(self) -> PartChanges | None:
        """None unless both versions exist, in a format that has parts."""
        if not (self.before and self.after and self.name.lower().endswith(OFFICE_SUFFIXES)):
            return None
        with parsing():
            return compare_parts(self.before, self.after)

    @cached_property
    def old(self) -> Workbook:
        return read_workbook(self.name, self.before).whole() if self.before else Workbook()

    @cached_property
    def stored(self) -> Workbook:
        """The new version as the file holds it."""
        return read_workbook(self.name, self.after).whole() if self.after else Workbook()

    @cached_property
    def new(self) -> Workbook:
        """The new version as Excel will show it, as far as that is known. A script stores no results."""
        if self.after and self.name.lower().endswith(XLSX_SUFFIXES) and missing_results(self.stored):
            with parsing():
                if calculated := with_results(self.before, self.after):
                    return read_workbook(self.name, calculated)
        return self.stored

    @cached_property
    def tables(self) -> list[Table]:
        return compare_workbooks(self.old, self.new)

    @property
    def gains_results(self) -> bool:
        return bool(self.after) and missing_results(self.old) > missing_results(self.stored)

    @property
    def is_left_to_excel(self) -> bool:
        return STALE in self.new.remarks or bool(missing_results(self.new))


@lru_cache(maxsize=1)
def office_change(name: str, before: bytes | None, after: bytes | None) -> OfficeChange:
    """A tool, the warnings and the card each ask about the same change in turn."""
    return OfficeChange(name, before, after)


def missing_results(book: Workbook) -> int:
    return sum(cell.result is None for *_, cell in book.formulas)
