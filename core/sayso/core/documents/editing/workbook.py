"""Edits an XLSX file by changing only the XML that an edit concerns.

Loading and saving with a library would drop text boxes, sparklines and stored results, and redraw charts.
"""

import copy
import itertools
import re

from lxml import etree

from sayso.core.base.errors import CallError
from sayso.core.documents.editing.rows import RowInsertion
from sayso.core.documents.editing.worksheet import Worksheet
from sayso.core.documents.office.package import Element, Package, child, new_element, tag_of
from sayso.core.documents.office.xlsx import sheet_parts, workbook_part

_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\\0-\x1f]{1,31}(?<!')")
_FIRST_OWN_FORMAT = 164
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


class WorkbookEditor:
    """Use it within `parsing`. Methods raise `CallError`."""

    def __init__(self, data: bytes) -> None:
        self._package = Package(data)
        self._main = workbook_part(self._package)
        self._sheets: dict[str, Worksheet] = {}
        self._styles_made: dict[tuple[str, str], str] = {}

    @property
    def sheet_names(self) -> list[str]:
        return [sheet.name for sheet in sheet_parts(self._package)]

    def sheet(self, name: str) -> Worksheet:
        if (key := name.casefold()) not in self._sheets:
            found = next((each for each in sheet_parts(self._package) if each.name.casefold() == key), None)
            if found is None:
                names = ", ".join(map(repr, self.sheet_names))
                raise CallError(f"There is no sheet called {name!r}. There are: {names}.")
            self._sheets[key] = Worksheet(self._package, found.name, found.part)
        return self._sheets[key]

    def add_sheet(self, name: str) -> None:
        if not _SHEET_NAME.fullmatch(name):
            raise CallError(f"{name!r} cannot name a sheet. Use 1 to 31 characters, and none of []:*?/\\.")
        if name.casefold() in map(str.casefold, self.sheet_names):
            raise CallError(f"There is already a sheet called {name!r}.")
        package = self._package
        sheets = package.edit(self._main).findall("{*}sheets/{*}sheet")
        relation_key = next(key for key in sheets[0].attrib if key.endswith("}id"))
        folder = self._main.rpartition("/")[0]
        part = next(
            p for n in itertools.count(1) if not package.has(p := f"{folder}/worksheets/sheet{n}.xml")
        )
        space = etree.QName(sheets[0]).namespace or ""
        root = etree.Element(f"{{{space}}}worksheet", nsmap={None: space})
        root.append(new_element(root, "sheetData"))
        relation_type = f"{etree.QName(relation_key).namespace}/worksheet"
        relation = package.add(part, root, _SHEET_TYPE, source=self._main, relation_type=relation_type)
        number = max(int(each.get("sheetId", 0)) for each in sheets) + 1
        sheets[-1].addnext(entry := new_element(root, "sheet", name=name, sheetId=str(number)))
        entry.set(relation_key, relation)

    def insert_rows(self, name: str, before: int, count: int) -> None:
        RowInsertion(self._package, self.sheet, name, before, count).run()

    def set_number_format(self, name: str, row: int, column: int, code: str) -> None:
        """The rest of the cell's style stays."""
        cell = self.sheet(name).cell(row, column)
        if (key := (cell.get("s", "0"), code)) not in self._styles_made:
            self._styles_made[key] = self._style_with_format(int(key[0]), code)
        cell.set("s", self._styles_made[key])

    def ask_for_calculation(self, wanted: bool) -> None:
        """Whether a spreadsheet program should work out every formula afresh when it opens the file."""
        root = self._package.xml(self._main)
        options = child(root, "calcPr")
        if wanted:
            if options is None:
                earlier = [each for each in root if tag_of(each) in _BEFORE_CALCULATION]
                earlier[-1].addnext(options := new_element(root, "calcPr"))
            options.set("fullCalcOnLoad", "1")
            self._package.edit(self._main)
        elif options is not None and "fullCalcOnLoad" in options.attrib:
            del options.attrib["fullCalcOnLoad"]
            self._package.edit(self._main)

    def save(self) -> bytes:
        """Excel's list of the formula cells must not name one that has gone. It remakes a missing list."""
        if any(sheet.has_vacated_a_formula for sheet in self._sheets.values()):
            for part in self._package.related(self._main, "calcChain"):
                self._package.remove(part, source=self._main)
        return self._package.save()

    def _style_with_format(self, index: int, code: str) -> str:
        parts = self._package.related(self._main, "styles")
        if not parts or (styles := child(root := self._package.edit(parts[0]), "cellXfs")) is None:
            raise CallError("This workbook has no styles, so it cannot be given a number format.")
        if (formats := child(root, "numFmts")) is None:
            root.insert(0, formats := new_element(root, "numFmts"))
        numbers = {each.get("formatCode"): int(each.get("numFmtId", 0)) for each in formats}
        if code not in numbers:
            taken = (int(each.get("numFmtId", 0)) for each in root.iter("{*}numFmt"))
            numbers[code] = max([_FIRST_OWN_FORMAT - 1, *taken]) + 1
            _append(formats, new_element(root, "numFmt", numFmtId=str(numbers[code]), formatCode=code))
        style = copy.deepcopy(styles[index])
        style.attrib.update({"numFmtId": str(numbers[code]), "applyNumberFormat": "1"})
        _append(styles, style)
        return str(len(styles) - 1)


def _append(items: Element, item: Element) -> None:
    items.append(item)
    items.set("count", str(len(items)))
