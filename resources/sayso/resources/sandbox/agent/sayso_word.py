"""The template of the `word` skill: Markdown becomes a Word document with real styles, lists and tables."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_INK, _ACCENT, _MUTED, _RULE, _TINT = "1C2330", "1F4E9E", "5B6577", "C9CFDA", "EEF2F8"
_WIDTH_CM = 16
_STYLES = {
    # The size, the colour, whether it is bold, and the space before and after.
    "Normal": (10.5, _INK, False, 0, 7),
    "Title": (24, _INK, True, 0, 10),
    "Heading 1": (15, _ACCENT, True, 18, 6),
    "Heading 2": (12, _INK, True, 12, 4),
    "Heading 3": (10.5, _INK, True, 10, 3),
    "Caption": (9, _MUTED, False, 3, 10),
    "Quote": (10.5, _MUTED, False, 4, 8),
    "Footer": (9, _MUTED, False, 0, 0),
}
_FIGURE = re.compile(r"[-+−(]?[$¥€£]?\d[\d,. ]*\s?[%)万亿元]*|[-–—]")


def write(source: str, target: str) -> None:
    """Pictures are found beside `source`. Its one `#` heading is the title, and `##` starts a section."""
    text = Path(source).read_text(encoding="utf-8")
    writer = _Writer(Path(source).parent, is_chinese=bool(re.search("[\u4e00-\u9fff]{4}", text)))
    for block in SyntaxTreeNode(MarkdownIt("js-default").parse(text)).children:
        writer.add(block)
    writer.document.save(target)


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


class _Writer:
    def __init__(self, folder: Path, *, is_chinese: bool) -> None:
        self._folder = folder
        self.document: Any = docx.Document()
        self.document.core_properties.author = self.document.core_properties.comments = ""
        section = self.document.sections[0]
        section.page_width, section.page_height = Cm(21), Cm(29.7)
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2.5)
        for name, (size, colour, bold, before, after) in _STYLES.items():
            style = self.document.styles[name]
            style.font.size, style.font.bold, style.font.italic = Pt(size), bold, False
            style.font.color.rgb = RGBColor.from_string(colour)
            style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
            fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
            fonts.attrib.clear()
            fonts.attrib.update(
                {qn("w:ascii"): "Calibri", qn("w:hAnsi"): "Calibri", qn("w:eastAsia"): "Microsoft YaHei"}
            )
        normal = self.document.styles["Normal"]
        normal.paragraph_format.line_spacing = 1.2 if is_chinese else 1.15
        normal.element.rPr.append(_element("lang", eastAsia="zh-CN"))
        footer = section.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        footer._p.append(field := _element("fldSimple", instr="PAGE"))
        field.append(footer.add_run("1")._r)

    def add(self, block: SyntaxTreeNode, style: str | None = None, depth: int = 0) -> None:
        match block.type:
            case "heading":
                level = min(int(block.tag[1]) - 1, 3)
                self._fill(paragraph := self.document.add_heading("", level), block)
                if not level:
                    self.document.core_properties.title = paragraph.text[:250]
            case "paragraph" if [each.type for each in block.children[0].children] == ["image"]:
                self._picture(block.children[0].children[0])
            case "paragraph":
                self._fill(self.document.add_paragraph(style=style), block)
            case "bullet_list" | "ordered_list":
                self._list(block, depth)
            case "blockquote":
                for inner in block.children:
                    self.add(inner, "Quote")
            case "table":
                self._table([row.children for part in block.children for row in part.children])
            case "fence" | "code_block":
                self.document.add_paragraph().add_run(block.content.rstrip()).font.name = "Consolas"

    def _list(self, block: SyntaxTreeNode, depth: int) -> None:
        is_numbered = block.type == "ordered_list"
        style = ("List Number" if is_numbered else "List Bullet") + (f" {min(depth + 1, 3)}" if depth else "")
        # Each list gets its own counter, or it would go on from the one before.
        numbering = self.document.part.numbering_part.element
        shared = numbering.num_having_numId(self.document.styles[style].element.pPr.numPr.numId.val)
        counter = numbering.add_num(shared.abstractNumId.val)
        counter.add_lvlOverride(ilvl=0).add_startOverride(int(block.attrs.get("start", 1)))
        for item in block.children:
            for at, inner in enumerate(item.children):
                self.add(inner, "List Continue" if at else style, depth + 1)
                if not at and inner.type == "paragraph":
                    properties = self.document.paragraphs[-1]._p.get_or_add_pPr()
                    properties.get_or_add_numPr().get_or_add_numId().val = counter.numId

    def _picture(self, image: SyntaxTreeNode) -> None:
        paragraph = self.document.add_paragraph()
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        picture = paragraph.add_run().add_picture(str(self._folder / unquote(str(image.attrs["src"]))))
        scale = min(Cm(_WIDTH_CM) / picture.width, Cm(11) / picture.height)
        picture.width, picture.height = round(picture.width * scale), round(picture.height * scale)
        picture._inline.docPr.set("descr", image.content)
        self.document.add_paragraph(image.content, "Caption").alignment = WD_ALIGN_PARAGRAPH.CENTER

    def _table(self, rows: list[list[SyntaxTreeNode]]) -> None:
        table = self.document.add_table(len(rows), len(rows[0]))
        table.autofit = False
        table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(borders := _element("tblBorders"))
        borders.extend(_element(side, val="single", sz="4", color=_RULE) for side in ("bottom", "insideH"))
        columns = [[cell.children[0].content for cell in column] for column in zip(*rows, strict=True)]
        weights = [min(max(len(text.encode("gb18030")) for text in column) + 4, 40) for column in columns]
        for column, weight in zip(table.columns, weights, strict=True):
            column.width = Cm(_WIDTH_CM * weight / sum(weights))
        has_figures = [
            all(_FIGURE.fullmatch(text.strip("*")) for text in column[1:] if text) for column in columns
        ]
        for number, (row, contents) in enumerate(zip(table.rows, rows, strict=True)):
            row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit", *["tblHeader"] * (not number)]))
            for at, (cell, content) in enumerate(zip(row.cells, contents, strict=True)):
                cell.width, paragraph = table.columns[at].width, cell.paragraphs[0]
                self._fill(paragraph, content, {"strong"} if not number else set())
                form = paragraph.paragraph_format
                form.space_before = form.space_after = Pt(3)
                form.keep_with_next = number < len(rows) - 1 and (len(rows) < 12 or not number)
                form.alignment = WD_ALIGN_PARAGRAPH.RIGHT if at and has_figures[at] else None
                if not number:
                    cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", fill=_TINT))
        self.document.add_paragraph().paragraph_format.space_after = Pt(0)

    def _fill(
        self, paragraph: Any, node: SyntaxTreeNode, looks: set[str] | None = None, link: Any = None
    ) -> None:
        looks = looks or set()
        for each in node.children:
            if each.type == "link":
                relation = paragraph.part.relate_to(
                    str(each.attrs["href"]), RELATIONSHIP_TYPE.HYPERLINK, True
                )
                paragraph._p.append(anchor := OxmlElement("w:hyperlink", {qn("r:id"): relation}))
                self._fill(paragraph, each, looks, anchor)
            elif each.children:
                self._fill(paragraph, each, {*looks, each.type}, link)
            else:
                run = paragraph.add_run({"softbreak": " ", "hardbreak": "\n"}.get(each.type, each.content))
                run.bold, run.italic, run.font.strike = (
                    look in looks or None for look in ("strong", "em", "s")
                )
                if link is not None:
                    run.font.color.rgb, run.font.underline = RGBColor.from_string(_ACCENT), True
                    link.append(run._r)
