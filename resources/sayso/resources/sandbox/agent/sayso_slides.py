"""The template of the `deck` skill: a 16:9 deck with real titles, charts and tables, which stay editable."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.util import Cm, Pt

_COLOURS = {"dk1": "1C2330", "dk2": "14305F", "lt2": "EEF2F8", "accent1": "1F4E9E", "accent2": "E08A1E",
            "accent3": "2E9C8F", "accent4": "8A94A6", "accent5": "B5473C", "accent6": "7A5EA8"}  # fmt: skip
_LEFT, _TOP, _WIDTH, _HEIGHT = 1.8, 4.2, 30.27, 12.8
"""The area for a slide's contents, in centimetres."""
_COVER, _BULLETS, _TITLE_ONLY = 0, 1, 5
_CHARTS = {"column": XL_CHART_TYPE.COLUMN_CLUSTERED, "bar": XL_CHART_TYPE.BAR_CLUSTERED,
           "line": XL_CHART_TYPE.LINE, "pie": XL_CHART_TYPE.PIE}  # fmt: skip
_FIGURE = re.compile(r"[-+−(]?[$¥€£]?\d[\d,. ]*\s?[%)万亿元]*|[-–—]|")
_LIGHT_TABLE = "{3B4B98B0-60AC-42C2-AFA5-B58CD77FA1E5}"


class Deck:
    """Each method adds a slide, and takes a `source` for its foot and `notes` for the speaker."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self.presentation: Any = pptx.Presentation()
        self.presentation.slide_width, self.presentation.slide_height = Cm(33.867), Cm(19.05)
        facts = self.presentation.core_properties
        facts.title, facts.author, facts.last_modified_by, facts.comments = title, "", "", ""
        self._style_master()
        slide = self.presentation.slides.add_slide(self.presentation.slide_layouts[_COVER])
        for shape, text, size in zip(slide.placeholders, (title, subtitle or " "), (40, 20), strict=True):
            shape.text = text
            for paragraph in shape.text_frame.paragraphs:
                _style(paragraph, size, MSO_THEME_COLOR.BACKGROUND_1, PP_ALIGN.LEFT)

    def bullets(self, title: str, points: Sequence[str], **foot: str) -> None:
        """A point that starts with a space is set one level in."""
        frame = self._slide(_BULLETS, title, **foot).placeholders[1].text_frame
        for at, point in enumerate(points):
            paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
            paragraph.text, paragraph.level = point.strip(), int(point.startswith(" "))

    def figures(self, title: str, figures: Sequence[tuple[str, str]], **foot: str) -> None:
        """Up to four large figures, each with its label."""
        slide, width = self._slide(_TITLE_ONLY, title, **foot), (_WIDTH + 0.8) / len(figures)
        for at, (figure, label) in enumerate(figures):
            box = slide.shapes.add_textbox(*map(Cm, (_LEFT + at * width, _TOP + 2, width - 0.8, 7)))
            box.fill.solid()
            box.fill.fore_color.theme_color = MSO_THEME_COLOR.BACKGROUND_2
            frame = box.text_frame
            frame.auto_size = MSO_AUTO_SIZE.NONE
            frame.text, frame.word_wrap, frame.vertical_anchor = f"{figure}\n{label}", True, MSO_ANCHOR.MIDDLE
            _style(
                frame.paragraphs[0], 40 if len(figures) < 4 else 32, MSO_THEME_COLOR.ACCENT_1, PP_ALIGN.CENTER
            )
            _style(frame.paragraphs[1], 16, MSO_THEME_COLOR.TEXT_1, PP_ALIGN.CENTER)
            frame.paragraphs[0].runs[0].font.bold = True

    def chart(
        self,
        title: str,
        categories: Sequence[str],
        series: Mapping[str, Sequence[float]],
        kind: str = "column",
        number_format: str = "#,##0",
        **foot: str,
    ) -> None:
        data: Any = CategoryChartData(number_format=number_format)  # type: ignore[no-untyped-call]
        data.categories = [str(each) for each in categories]
        for name, values in series.items():
            data.add_series(name, [float(each) for each in values])
        area = map(Cm, (_LEFT, _TOP, _WIDTH, _HEIGHT))
        chart = self._slide(_TITLE_ONLY, title, **foot).shapes.add_chart(_CHARTS[kind], *area, data).chart
        chart.font.size, chart.has_title, chart.has_legend = (
            Pt(14),
            len(series) == 1,
            len(series) > 1 or kind == "pie",
        )
        if chart.has_title:
            chart.chart_title.text_frame.text = next(iter(series))
            _style(chart.chart_title.text_frame.paragraphs[0], 14, MSO_THEME_COLOR.TEXT_1, PP_ALIGN.CENTER)
        if chart.has_legend:
            chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
        plot, has_labels = chart.plots[0], len(categories) * len(series) <= 16
        plot.vary_by_categories, plot.has_data_labels = kind == "pie", has_labels
        if has_labels:
            plot.data_labels.show_value = True
        if kind != "pie":
            chart.value_axis.has_major_gridlines = chart.value_axis.visible = not has_labels
            chart.category_axis.reverse_order = kind == "bar"
            labels = chart.value_axis.tick_labels
            labels.number_format, labels.number_format_is_linked = number_format, False
            if not has_labels:
                chart.value_axis.major_gridlines.format.line.color.theme_color = MSO_THEME_COLOR.BACKGROUND_2
        if kind in ("column", "bar"):
            plot.gap_width = 60
            if min(min(values) for values in series.values()) >= 0:
                chart.value_axis.minimum_scale = 0

    def table(self, title: str, rows: Sequence[Sequence[object]], **foot: str) -> None:
        """The first row is the header."""
        texts = [[str(cell) for cell in row] for row in rows]
        area = map(Cm, (_LEFT, _TOP, _WIDTH, min(_HEIGHT, 1.5 * len(rows))))
        table = self._slide(_TITLE_ONLY, title, **foot).shapes.add_table(len(rows), len(rows[0]), *area).table
        table._tbl.tblPr[0].text = _LIGHT_TABLE
        weights = [
            min(max(len(text.encode("gb18030")) for text in each) + 4, 40)
            for each in zip(*texts, strict=True)
        ]
        for at, weight in enumerate(weights):
            table.columns[at].width = Cm(_WIDTH * weight / sum(weights))
            has_figures = at and all(_FIGURE.fullmatch(row[at]) for row in texts[1:])
            for number, row in enumerate(texts):
                cell = table.cell(number, at)
                cell.text, cell.vertical_anchor = row[at] or " ", MSO_ANCHOR.MIDDLE
                cell.fill.solid()
                is_tinted = number % 2 == 0
                body = MSO_THEME_COLOR.BACKGROUND_2 if is_tinted else MSO_THEME_COLOR.BACKGROUND_1
                cell.fill.fore_color.theme_color = body if number else MSO_THEME_COLOR.ACCENT_1
                colour = MSO_THEME_COLOR.TEXT_1 if number else MSO_THEME_COLOR.BACKGROUND_1
                for paragraph in cell.text_frame.paragraphs:
                    _style(
                        paragraph,
                        16 if len(rows) < 9 else 13,
                        colour,
                        PP_ALIGN.RIGHT if has_figures else PP_ALIGN.LEFT,
                    )

    def picture(self, title: str, path: str, **foot: str) -> None:
        picture = self._slide(_TITLE_ONLY, title, **foot).shapes.add_picture(path, 0, Cm(_TOP))
        scale = min(Cm(_WIDTH) / picture.width, Cm(_HEIGHT) / picture.height)
        picture.width, picture.height = round(picture.width * scale), round(picture.height * scale)
        picture.left = (self.presentation.slide_width - picture.width) // 2

    def save(self, path: str) -> None:
        self.presentation.save(path)

    def _slide(self, layout: int, title: str, source: str = "", notes: str = "") -> Any:
        slide = self.presentation.slides.add_slide(self.presentation.slide_layouts[layout])
        slide.shapes.title.text = title
        numbers = (
            each for each in slide.slide_layout.placeholders if each.element.ph.get("type") == "sldNum"
        )
        for number in numbers:
            slide.shapes._spTree.append(copied := parse_xml(number.element.xml))
            copied.nvSpPr.cNvPr.set("id", "99")
        if source:
            frame = slide.shapes.add_textbox(*map(Cm, (_LEFT, 17.5, _WIDTH - 4, 1))).text_frame
            frame.text, frame.word_wrap = source, True
            _style(frame.paragraphs[0], 11, MSO_THEME_COLOR.ACCENT_4, PP_ALIGN.LEFT)
        if notes:
            slide.notes_slide.notes_text_frame.text = notes
        return slide

    def _style_master(self) -> None:
        """The look goes into the theme and the master, so that a slide which the user adds has it too."""
        master, layouts = self.presentation.slide_master, self.presentation.slide_layouts
        theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        xml = theme.blob.decode().replace(
            'script="Hans" typeface="宋体"', 'script="Hans" typeface="微软雅黑"'
        )
        for name, colour in _COLOURS.items():
            xml = re.sub(
                rf"(?s)<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{colour}"/></a:{name}>', xml
            )
        xml = re.sub(
            r"(?s)<a:gradFill.*?</a:gradFill>", '<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>', xml
        )
        theme._blob = re.sub(r"(?s)<a:effectLst>.*?</a:effectLst>", "<a:effectLst/>", xml).encode()
        for layout in layouts:
            for shape in layout.placeholders:
                if shape.element.xpath("p:spPr/a:xfrm"):
                    shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
        title, body, *footers = master.placeholders
        _place(title, _LEFT, 1.1, _WIDTH, 2.7)
        _place(body, _LEFT, _TOP, _WIDTH, _HEIGHT)
        for at, shape in enumerate(footers):
            _place(shape, _LEFT + at * _WIDTH / 3, 17.5, _WIDTH / 3, 1)
        heading = master.element.xpath(".//p:titleStyle/a:lvl1pPr")[0]
        heading.set("algn", "l")
        heading.find("{*}defRPr").attrib.update({"sz": "2800", "b": "1"})
        for level, size in zip(
            master.element.xpath(".//p:bodyStyle/*[a:defRPr]"), (22, 18, 16, 14, 14), strict=False
        ):
            level.find("{*}defRPr").set("sz", str(size * 100))
            level.find("{*}spcBef/{*}spcPct").set("val", "60000")
        cover = layouts[_COVER]
        cover.background.fill.solid()
        cover.background.fill.fore_color.theme_color = MSO_THEME_COLOR.TEXT_2
        _place(cover.placeholders[0], 2.6, 5, 28, 5)
        _place(cover.placeholders[1], 2.6, 10.4, 28, 3)


def _place(shape: Any, *centimetres: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Cm, centimetres)


def _style(paragraph: Any, size: int, colour: Any, alignment: Any) -> None:
    paragraph.alignment = alignment
    for run in paragraph.runs:
        run.font.size, run.font.color.theme_color = Pt(size), colour
