"""A step's calls, folded under its title. Each call is a line that unfolds into all of it."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from sayso.core.facade.common import tr, visible_line
from sayso.desktop.state.entries import CallLine, ModelMessage, StepGroup, call_text, in_plain_words
from sayso.desktop.state.labels import several
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.statuses import StatusLabel, ellipsize
from sayso.desktop.theme import GAP, TIGHT, colours
from sayso.desktop.views.code.view import CodeView, OutputView
from sayso.desktop.views.conversation.messages import AnswerView, EntryView
from sayso.desktop.views.widgets.controls import Button, Label, tooltip
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row

_SHOWN_AT_FIRST, _MORE = 6, 40
_MAX_HELPERS = 8
_LINE_HEIGHT = 26


class FoldButton(QAbstractButton):
    """A line with an arrow, a title and a status. It is painted, since a long task has hundreds of them."""

    def __init__(self, *, is_heading: bool) -> None:
        super().__init__()
        self._is_heading, self._is_open = is_heading, False
        self.status: StatusLabel = "", "plain"
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(_LINE_HEIGHT)

    def say(self, title: str, status: StatusLabel, *, is_open: bool) -> None:
        if (title, status, is_open) != (self.text(), self.status, self._is_open):
            self.status, self._is_open = status, is_open
            self.setText(title)
            self.setShortcut(QKeySequence())  # An ampersand in the title would make one.
            self.setAccessibleName(f"{title[:200]}, {status[0]}")
            self.setToolTip(tooltip(title))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, font, area = colours(), QFont(self.font()), self.rect().adjusted(TIGHT, 0, -TIGHT, 0)
        middle, (status, tone) = Qt.AlignmentFlag.AlignVCenter, self.status
        with QPainter(self) as painter:
            if self.underMouse() or self.hasFocus():
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(c.accent if self.hasFocus() else c.panel)
                painter.setBrush(c.panel)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            painter.setPen(c.muted)
            painter.drawText(area, middle, "▾" if self._is_open else "▸")
            font.setPixelSize(12)
            painter.setFont(font)
            painter.setPen(c.of(tone))
            status = painter.fontMetrics().elidedText(status, Qt.TextElideMode.ElideRight, area.width() // 2)
            painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, status)
            area.adjust(14, 0, -painter.fontMetrics().horizontalAdvance(status) - GAP, 0)
            font.setPixelSize(13 if self._is_heading else 12)
            font.setWeight(QFont.Weight.DemiBold if self._is_heading else QFont.Weight.Normal)
            painter.setFont(font)
            painter.setPen(c.text)
            title = painter.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, middle, title)


class GroupView(EntryView):
    """It is open while its step is being worked on, unless the user has decided otherwise."""

    def __init__(self, group: StepGroup, task: LiveTask) -> None:
        super().__init__()
        self._group, self._task, self._most = group, task, _SHOWN_AT_FIRST
        self._choice: bool | None = None
        self.views: dict[CallLine | ModelMessage, EntryView] = {}
        self.head, self._helpers = FoldButton(is_heading=True), Label(role="muted", wrap=True)
        self._helpers.setContentsMargins(18, 0, 0, 0)
        self.earlier, self._items = Button("", self._show_earlier, "quiet"), column(spacing=0)
        inside = column(row(self.earlier, STRETCH), self._items, spacing=0, margins=(14, 0, 0, 0))
        self.setLayout(column(self.head, self._helpers, inside, spacing=0))
        self.head.clicked.connect(self._toggle)

    @property
    def is_open(self) -> bool:
        group = self._group
        return (group.is_current and not group.helpers) if self._choice is None else self._choice

    def refresh(self) -> None:
        group = self._group
        self.head.say(visible_line(group.title), group.status, is_open=self.is_open)
        self._helpers.say(several((visible_line(each.text) for each in group.helpers.values()), _MAX_HELPERS))
        shown = group.items[-self._most :] if self.is_open else []
        for item in self.views.keys() - shown:
            self._items.removeWidget(view := self.views.pop(item))
            view.hide()
            view.deleteLater()
        for at, item in enumerate(shown):
            if is_new := item not in self.views:
                view = (
                    CallView(item, self._task) if isinstance(item, CallLine) else AnswerView(item, self._task)
                )
                self._items.insertWidget(at, self.views.setdefault(item, view))
            if is_new or item in self._task.transcript.touched:
                self.views[item].refresh()
        self.earlier.setText(tr("Show earlier ones"))
        self.earlier.setVisible(self.is_open and len(shown) < len(group.items))

    def _toggle(self) -> None:
        self._choice = not self.is_open
        self._most = max(self._most, _MORE)
        self.refresh()

    def _show_earlier(self) -> None:
        self._choice, self._most = True, self._most + _MORE
        self.refresh()


class CallView(EntryView):
    def __init__(self, line: CallLine, task: LiveTask) -> None:
        super().__init__()
        self._line, self._task = line, task
        self.head = FoldButton(is_heading=False)
        self.head.setCheckable(True)
        self.head.toggled.connect(self.refresh)
        self.details: _Details | None = None
        self._layout = column(self.head, spacing=0)
        self.setLayout(self._layout)

    def refresh(self) -> None:
        line, is_open = self._line, self.head.isChecked()
        title = in_plain_words(line.tool, line.arguments)
        title = f"{visible_line(ellipsize(line.helper, 20))} · {title}" if line.helper else title
        self.head.say(title, (line.label, line.tone), is_open=is_open)
        if is_open and self.details is None:
            self.details = _Details(line, self._task)
            self._layout.addWidget(self.details)
        if self.details:
            self.details.setVisible(is_open)
            if is_open:
                self.details.refresh()


class _Details(Frame):
    def __init__(self, line: CallLine, task: LiveTask) -> None:
        super().__init__("box")
        self._line = line
        self._arguments: object = None
        self.code, self._rule, self.output = CodeView(10), Frame("rule"), OutputView(line)
        self.undo = Button(tr("Undo its changes…"), lambda: task.undo_wanted.emit(line.undo), "link")
        self.rewind = Button(tr("Go back to here…"), lambda: task.undo_wanted.emit(line.rewind), "link")
        self._reads = Label(role="muted", wrap=True)
        self._reads.setContentsMargins(GAP, TIGHT, GAP, 0)
        links = row(STRETCH, self.rewind, self.undo, spacing=0, margins=(0, 0, TIGHT, 0))
        parts = (self.code, self._rule, self.output, self._reads, links)
        self.setLayout(column(*parts, spacing=0, margins=(0, 0, 0, TIGHT)))

    def refresh(self) -> None:
        line = self._line
        if self._arguments is not line.arguments:
            self._arguments = line.arguments
            self.code.show_code(*call_text(line.tool, line.arguments))
        self.code.setVisible(bool(line.arguments))
        self._rule.setVisible(bool(line.arguments and line.output))
        self.output.setVisible(bool(line.output))
        self.output.refresh()
        self._reads.say(line.reads)
        self.undo.setVisible(line.undo is not None)
        self.rewind.setVisible(line.rewind is not None)
