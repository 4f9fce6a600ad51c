"""Reads an XLSX file, strict or transitional.

It is written here because openpyxl needs two slow passes for formulas and their results, and gives no
hidden rows, merged cells or notes unless it loads the whole file.
"""

import datetime
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from sayso.core.documents.limits import MAX_CELLS, too_many_cells
from sayso.core.documents.office.cell_styles import CellStyle, cell_styles, marked
from sayso.core.documents.office.package import (
    Package,
    attribute,
    child,
    is_on,
    parse_xml,
    relation_id,
    tag_of,
)
from sayso.core.documents.office.text import PartText
from sayso.core.documents.references import LAST_COLUMN, column_index, column_letters, copied
from sayso.core.documents.sheets import (
    CellBudget,
    Error,
    Formula,
    Look,
    Marked,
    Number,
    Sheet,
    Truth,
    Workbook,
    listed_remark,
    shown,
)

STALE = "[Its formulas have not been calculated since it was last changed, so their results may be old.]"

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_CHUNK_BYTES = 16_000
_DIGITS = "0123456789"
_NO_LOOK = Look()
_UNREAD = {"pivotTable": "a pivot table's definition", "slicer": "slicers", "control": "controls",
           "ctrlProp": "form controls", "oleObject": "embedded objects"}  # fmt: skip


class SheetPart(NamedTuple):
    name: str
    part: str
    is_hidden: bool


def workbook_part(package: Package) -> str:
    main = package.main("xl/workbook.xml")
    if tag_of(package.xml(main)) != "workbook":
        raise ValueError("not a workbook")
    return main


def sheet_parts(package: Package) -> list[SheetPart]:
    main = workbook_part(package)
    relations = package.relations(main)
    return [
        SheetPart(unescaped(each.get("name", "")), relation.target, each.get("state", "visible") != "visible")
        for each in package.xml(main).iterfind("{*}sheets/{*}sheet")
        if (relation := relations.get(relation_id(each)))
    ]


def read_xlsx(data: bytes) -> Workbook:
    package = Package(data)
    reader, parts = _Reader(package), sheet_parts(package)
    budget = CellBudget(len(parts))
    sheets = tuple(_SheetReader(reader, each).read(budget) for each in parts)
    results = [formula.result for formula in reader.doubted]
    if all(
        isinstance(result, Number) and not result.value for result in results
    ):  # Some libraries store a 0 with every formula.
        results.clear()
        for formula in reader.doubted:
            formula.result = None
    names = package.xml(reader.main).iterfind("{*}definedNames/{*}definedName")
    named = [
        f"{each.get('name')} = {each.text}" for each in names if not each.get("name", "").startswith("_")
    ]
    remarks = [*([STALE] if results else []), *listed_remark("Names", named)]
    if package.related(reader.main, "vbaProject"):
        remarks.append("[Not read: macros]")
    charts = sum(bool(re.search(r"/charts/chart[^/]*\.xml$", name)) for name in package.names)
    return Workbook(sheets, tuple(remarks), charts)


def unescaped(text: str) -> str:
    """XML cannot hold control characters, so Excel writes them as `_x000D_`."""
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Reader:
    """What the sheets of one workbook share.

    Long parts are streamed with ElementTree, whose elements are several times quicker to visit than lxml's.
    """

    def __init__(self, package: Package) -> None:
        self.package, self.main = package, workbook_part(package)
        root = package.xml(self.main)
        self.space = str(root.tag).removesuffix("workbook")
        self.since_1904 = is_on(attribute(child(root, "workbookPr"), "date1904"))
        self.is_uncalculated = is_on(attribute(child(root, "calcPr"), "fullCalcOnLoad"))
        self.doubted: list[Formula] = []
        """The formulas that have a result, although the file asks to be calculated."""
        styles = next(map(package.xml, package.related(self.main, "styles")), None)
        self.styles = cell_styles(styles, since_1904=self.since_1904)
        self.strings: list[str] = []
        for part in package.related(self.main, "sharedStrings"):
            for item in self.stream(part, "sst", []):
                self.strings.append(self.text(item))
                if len(self.strings) > 2 * MAX_CELLS:
                    raise too_many_cells()

    def stream(self, part: str, holder_tag: str, tree: list[Any]) -> Iterator[Any]:
        """The children of one element, each dropped after use. `tree` is given the root of what remains."""
        builder, holder = ElementTree.TreeBuilder(), None
        tree.append(top := builder.start("top", {}))  # This gives access to the tree while it grows.
        parser = ElementTree.XMLParser(target=builder)
        with self.package.open(part) as file:
            while True:
                parser.feed(chunk := file.read(_CHUNK_BYTES))
                holder = top.find(f".//{self.space}{holder_tag}") if holder is None else holder
                if holder is not None:
                    complete = slice(-1 if chunk else None)
                    yield from holder[complete]
                    del holder[complete]
                if not chunk:
                    parser.close()
                    return

    def text(self, item: Any) -> str:
        """A string item. Its phonetic guide, which Japanese files hold, is not part of the cell."""
        if len(item) == 1 and not len(item[0]):
            return unescaped(item[0].text or "")
        runs = [(item.findtext(f"{self.space}t", ""), None)]
        runs += (
            (run.findtext(f"{self.space}t", ""), _font_of(run)) for run in item.iterfind(f"{self.space}r")
        )
        text = "".join(marked(unescaped(words), font) for words, font in runs)
        return Marked.of(text, unescaped("".join(words for words, _ in runs)))


def _font_of(run: Any) -> Any:
    font = run.find("{*}rPr")
    return None if font is None else parse_xml(ElementTree.tostring(font))


class _SheetReader:
    def __init__(self, book: _Reader, sheet: SheetPart) -> None:
        self._book, self._sheet = book, sheet
        self._looks: dict[int, tuple[Look, ...]] = {}
        self._hidden_rows: set[int] = set()
        self._shared: dict[str, tuple[str, int, int]] = {}
        """Each formula that is stored once for many cells, and the cell that it is written for."""
        self._tree: list[Any] = []
        self._value_tag, self._formula_tag = f"{book.space}v", f"{book.space}f"

    def read(self, budget: CellBudget) -> Sheet:
        rows, is_cut = budget.rows(self._rows())
        name, _, is_hidden = self._sheet
        hidden_rows, remarks = frozenset(self._hidden_rows), tuple(self._remarks())
        return Sheet(name, rows, self._looks, is_hidden, hidden_rows, remarks, is_cut)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        number = 0
        for row in self._book.stream(self._sheet.part, "sheetData", self._tree):
            number = int(row.get("r") or number + 1)
            if is_on(row.get("hidden")):
                self._hidden_rows.add(number)
            yield number, self._cells(row, number)

    def _cells(self, row: Any, number: int) -> list[str]:
        styles, cells, looks, column = self._book.styles, list[str](), list[Look](), -1
        for element in row:
            place = element.get("r")
            column = column_index(place.rstrip(_DIGITS)) if place else column + 1
            if len(element) and len(cells) <= column < LAST_COLUMN:
                style = styles.get(element.get("s")) or styles[None]
                if gap := column - len(cells):
                    cells += [""] * gap
                    looks += [_NO_LOOK] * gap
                first, kind = element[0], element.get("t", "n")
                if first.tag == self._value_tag and kind == "n" and first.text and style.font is None:
                    cells.append(Number.of(float(first.text), style.number_format))  # Most cells end here.
                else:
                    cells.append(self._cell(element, style, number, column))
                looks.append(style.look)
        if looks.count(_NO_LOOK) < len(looks):
            self._looks[number] = tuple(looks)
        return cells

    def _cell(self, element: Any, style: CellStyle, row: int, column: int) -> str:
        book, kind = self._book, element.get("t")
        stored = formula = None
        for part in element:
            if part.tag == self._value_tag:
                stored = part.text or ("" if kind == "str" else None)
            elif part.tag == self._formula_tag:
                formula = self._formula(part, row, column)
            elif part.tag.endswith("}is"):
                stored, kind = book.text(part), "text"
        value = None if stored is None else self._value(stored, kind, style)
        if style.font is not None and value:
            value = Marked.of(marked(shown(value), style.font), value)
        if formula is None:
            return value or ""
        cell = Formula.of(formula, value)
        if book.is_uncalculated and value is not None:
            book.doubted.append(cell)
        return cell

    def _value(self, stored: str, kind: str | None, style: CellStyle) -> str:
        match kind:
            case None | "n":
                return Number.of(float(stored), style.number_format)
            case "s":
                return self._book.strings[int(stored)]
            case "b":
                return Truth("TRUE" if is_on(stored) else "FALSE")
            case "e":
                return Error(stored)
            case "d":
                return Number.of(_serial(stored, since_1904=self._book.since_1904), style.number_format)
        return stored if kind == "text" else unescaped(stored)

    def _formula(self, element: Any, row: int, column: int) -> str:
        text, group = element.text or "", element.get("si")
        if element.get("t") == "dataTable":
            return "=TABLE()"
        if group is not None and text:
            self._shared[group] = text, row, column
        elif group in self._shared:
            first, first_row, first_column = self._shared[group]
            text = copied(first, row - first_row, column - first_column)
        return "=" + text

    def _remarks(self) -> Iterator[str]:
        package, part = self._book.package, self._sheet.part
        columns, merged, links, conditional, sparklines = (
            self._tree[0].findall(f".//{{*}}{tag}")
            for tag in ("col", "mergeCell", "hyperlink", "conditionalFormatting", "sparkline")
        )
        spans = (
            (int(each.get("min")), int(each.get("max"))) for each in columns if is_on(each.get("hidden"))
        )
        hidden = [":".join(column_letters(n - 1) for n in dict.fromkeys(span)) for span in spans]
        yield from listed_remark("Hidden columns", hidden)
        yield from listed_remark("Merged cells", sorted(each.get("ref") for each in merged))
        relations = package.relations(part)
        for link in links:
            if relation := relations.get(relation_id(link)):
                yield f"[Link in {link.get('ref')}: {relation.target}]"
        yield from self._notes()
        for drawing in package.related(part, "drawing"):
            text = PartText(package, drawing, [])
            for anchor in package.xml(drawing):
                if words := " ".join(text.lines([anchor])):
                    yield (
                        words
                        if words.startswith(("[Chart", "[Picture", "[Diagram"))
                        else f"[Text box: {words}]"
                    )
        unread = [_UNREAD[each.kind] for each in relations.values() if each.kind in _UNREAD]
        unread += ["conditional formats"] * bool(conditional)
        unread += ["sparklines"] * bool(sparklines)
        yield from listed_remark("Not read", list(dict.fromkeys(unread)))

    def _notes(self) -> Iterator[str]:
        """Excel copies each threaded comment into an old-style note, so those are enough."""
        package = self._book.package
        for part in package.related(self._sheet.part, "comments"):
            for note in package.xml(part).iter("{*}comment"):
                words = " ".join(unescaped("".join(each.text or "" for each in note.iter("{*}t"))).split())
                if words.startswith("[Threaded comment]"):
                    words = words.partition("Comment: ")[2] or words
                yield f"[Note on {note.get('ref')}: {words}]"


def _serial(text: str, *, since_1904: bool) -> float:
    """A strict file spells its dates out."""
    from openpyxl.utils import datetime as dates

    moment = datetime.datetime.fromisoformat(text) if "-" in text else datetime.time.fromisoformat(text)
    epoch = dates.MAC_EPOCH if since_1904 else dates.WINDOWS_EPOCH
    return float(dates.to_excel(moment.replace(tzinfo=None), epoch))  # type: ignore[no-untyped-call]
