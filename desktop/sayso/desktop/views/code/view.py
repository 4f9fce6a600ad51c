"""The read-only views of code and of output, their syntax colours, and the base that the editor shares."""

import asyncio
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from PySide6 import QtGui
from PySide6.QtCore import QEvent, QMimeData, QSize, Qt
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy

from sayso.core.facade.common import SPELLED, editable, restored, tr
from sayso.desktop.state.entries import CallLine
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.syntax import MAX_COLOURED, STYLES, coloured
from sayso.desktop.theme import code_font, colours

_LINES_AT_ONCE = 100
_SPELLED = "spelled"


class _Span(NamedTuple):
    start: int
    stop: int
    style: str


def qt_length(text: str) -> int:
    """Qt counts a character beyond U+FFFF as two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def spelled_format() -> QtGui.QTextCharFormat:
    """The format for an invisible character that is shown as its code."""
    style = QtGui.QTextCharFormat()
    style.setForeground(colours().warn)
    style.setBackground(colours().warn_soft)
    return style


def format_range(start: int, stop: int, style: QtGui.QTextCharFormat) -> QtGui.QTextLayout.FormatRange:
    result = QtGui.QTextLayout.FormatRange()
    result.start, result.length, result.format = start, stop - start, style
    return result


class Highlighter:
    """`QSyntaxHighlighter` would call into Python for every line of a text before any of it is shown."""

    def __init__(self, document: QtGui.QTextDocument) -> None:
        self._document = document
        self._jobs = Jobs(document, lambda _: None)  # plain text will do

    def colour(self, text: str, language: str) -> None:
        """Colour the document, which holds this text, soon. `language` is an alias or a file's name."""
        self._jobs.cancel()
        self._jobs.start(self._colour(text[:MAX_COLOURED], language))

    async def _colour(self, text: str, language: str) -> None:
        lines = await asyncio.to_thread(_spans, text, language)
        styles = {name: QtGui.QTextCharFormat() for name in STYLES}
        for name, style in styles.items():
            style.setForeground(getattr(colours(), name))
        styles[_SPELLED] = spelled_format()
        for number, spans in enumerate(lines):
            block = self._document.findBlockByNumber(number)
            wanted = [format_range(span.start, span.stop, styles[span.style]) for span in spans]
            if block.isValid() and wanted != block.layout().formats():
                block.layout().setFormats(wanted)
                self._document.markContentsDirty(block.position(), block.length())
            if number % _LINES_AT_ONCE == _LINES_AT_ONCE - 1:
                await asyncio.sleep(0)


def _spans(text: str, language: str) -> list[list[_Span]]:
    lines = text.split("\n")
    spans: list[list[_Span]] = [[] for _ in lines]
    number = start = 0
    for style, value in coloured(text + "\n", language):
        for index, part in enumerate(value.split("\n")):
            if index:
                number, start = number + 1, 0
            stop = start + qt_length(part)
            if style and part:
                spans[number].append(_Span(start, stop, style))
            start = stop
    for line, found in zip(lines, spans, strict=True):
        start = done = 0
        for spelled in SPELLED.finditer(line):
            start, done = start + qt_length(line[done : spelled.start()]), spelled.start()
            found.append(_Span(start, start + len(spelled[0]), _SPELLED))
    return spans


MAX_OUTPUT_LINES = 2000
MAX_OUTPUT_CHARACTERS = 200_000
_MAX_OUTPUT_LINE_LENGTH = 2000

# The last alternative matches an escape sequence whose end has not arrived yet.
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-B]|[=>78]|(?:\[[0-?]*)?\Z)"
)
READ_ONLY = Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard


class CodeBox(QPlainTextEdit):
    """Holds text in its `editable` form, and copies it out as it was."""

    def __init__(self, language: str) -> None:
        super().__init__()
        self._language = language
        self._highlighter = Highlighter(self.document())
        self.setFont(code_font())
        self.setTabStopDistance(4 * QtGui.QFontMetricsF(code_font()).horizontalAdvance(" "))
        option = self.document().defaultTextOption()
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)  # even in a line that starts in Arabic
        self.document().setDefaultTextOption(option)

    def shown_text(self) -> str:
        return self.document().toRawText().replace("\u2029", "\n")

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(restored(self.textCursor().selectedText().replace("\u2029", "\n")))
        return data

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and not self.document().isEmpty():
            self._colour()

    def _colour(self) -> None:
        self._highlighter.colour(self.shown_text(), self._language)


class CodeView(CodeBox):
    """As tall as its text, up to `max_lines`."""

    def __init__(self, max_lines: int = 12) -> None:
        super().__init__("text")
        self._max_lines = max_lines
        self._last_line = ""  # as it arrived, to be drawn again with what follows it
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTextInteractionFlags(READ_ONLY)
        self.setAccessibleName(tr("Code"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)

    def show_code(self, text: str, language: str) -> None:
        self._language = language
        self._last_line = text[text.rfind("\n", 0, -1) + 1 :]
        self.setPlainText(editable(text.removesuffix("\n")))
        self._colour()
        self.updateGeometry()

    def append_output(self, text: str) -> None:
        """Keeps only the latest output, and follows it unless the user has scrolled up."""
        bar = self.verticalScrollBar()
        following = bar.value() == bar.maximum()
        text = (self._last_line + text)[-MAX_OUTPUT_CHARACTERS:]
        lines = text.removesuffix("\n").split("\n")[-MAX_OUTPUT_LINES:]
        pieces = [piece for line in lines for piece in _cut(line)]
        self._last_line = pieces[-1] + "\n" if text.endswith("\n") else pieces[-1]
        cursor = QtGui.QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.movePosition(QtGui.QTextCursor.MoveOperation.End)
        cursor.movePosition(
            QtGui.QTextCursor.MoveOperation.StartOfBlock, QtGui.QTextCursor.MoveMode.KeepAnchor
        )
        cursor.insertText(editable("\n".join(map(_as_on_a_terminal, pieces))))
        cursor.endEditBlock()
        self._drop_oldest()
        if following:
            bar.setValue(bar.maximum())
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self._height_of(self._max_lines))

    def minimumSizeHint(self) -> QSize:
        three_lines = 3 * self.fontMetrics().lineSpacing() + self._padding()
        return QSize(0, min(self._height_of(min(self._max_lines, 3)), three_lines))

    def resizeEvent(self, event: QtGui.QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def _height_of(self, lines: int) -> int:
        return sum(islice(self._line_heights(), lines)) + self._padding()

    def _line_heights(self) -> Iterator[int]:
        """The height of each wrapped line. A line with Chinese in it is taller."""
        block = self.document().firstBlock()
        while block.isValid():
            self.blockBoundingRect(block)  # lays it out
            layout = block.layout()
            yield from (math.ceil(layout.lineAt(at).height()) for at in range(layout.lineCount()))
            block = block.next()

    def _padding(self) -> int:
        margins = self.contentsMargins()
        return margins.top() + margins.bottom() + 2 * math.ceil(self.document().documentMargin()) + 2

    def _drop_oldest(self) -> None:
        document = self.document()
        by_lines = document.findBlockByNumber(max(document.blockCount() - MAX_OUTPUT_LINES, 0))
        by_size = document.findBlock(max(document.characterCount() - MAX_OUTPUT_CHARACTERS, 0))
        cursor = QtGui.QTextCursor(document)
        cursor.setPosition(
            max(by_lines.position(), by_size.position()), QtGui.QTextCursor.MoveMode.KeepAnchor
        )
        cursor.removeSelectedText()


def _cut(line: str) -> list[str]:
    """Drop what a progress bar has drawn over, and break what is still too long to lay out quickly."""
    line = line[line.rstrip("\r").rfind("\r") + 1 :]
    return [
        line[at : at + _MAX_OUTPUT_LINE_LENGTH] for at in range(0, len(line) or 1, _MAX_OUTPUT_LINE_LENGTH)
    ]


def _as_on_a_terminal(line: str) -> str:
    return _TERMINAL_CODE.sub("", line).rstrip("\r")


class OutputView(CodeView):
    def __init__(self, line: CallLine, max_lines: int = 12) -> None:
        super().__init__(max_lines)
        self._line = line
        self._shown, self._streamed = "", line.streamed
        self.setAccessibleName(tr("Output"))

    def refresh(self) -> None:
        line = self._line
        fresh = line.output[-(line.streamed - self._streamed) :] if line.streamed > self._streamed else ""
        if fresh and (self._shown + fresh).endswith(line.output):
            self.append_output(fresh)
        elif line.output != self._shown:
            self.show_code("", "text")
            self.append_output(line.output)
        self._shown, self._streamed = line.output, line.streamed
