"""The outcome on top, the files beneath it, and the chosen file and its sources in the rest."""

import html
from collections.abc import Sequence
from functools import partial
from heapq import nlargest
from typing import NamedTuple, get_args

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHideEvent, QKeyEvent, QPalette, QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTabWidget,
    QTreeView,
    QWidget,
)

from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.previews import Standing, is_web
from sayso.core.facade.tasks import caveats_in_words
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.labels import task_status
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.results import TaskResults
from sayso.desktop.theme import GAP, TIGHT, Tone, colours
from sayso.desktop.views.results.claims import ClaimPanel
from sayso.desktop.views.results.preview import PreviewView
from sayso.desktop.views.results.saved_copy import SavedCopy
from sayso.desktop.views.results.underlines import Mark, Underlines
from sayso.desktop.views.widgets.article import readable
from sayso.desktop.views.widgets.controls import Button, Label, tooltip
from sayso.desktop.views.widgets.grid import TOP, ItemRole, ModelIndex
from sayso.desktop.views.widgets.layout import STRETCH, Frame, clear, column, row
from sayso.desktop.views.widgets.paths import open_file, open_folder
from sayso.desktop.views.widgets.prose import Prose, summary_text

MAX_ROWS = 2000
_MAX_MEASURED = 20


class LinkRow(NamedTuple):
    key: str
    text: str
    note: str
    tone: Tone | None = None
    """Without one, the note is a link that opens the row."""


class LinkList(QTreeView):
    opened = Signal(object)
    moved = Signal(object)
    """The user went to the row with this key."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _LinkModel(self)
        self._filling = False
        self.setAccessibleName(name)
        self.setProperty("role", "rows")
        self.setModel(self._model)
        self.setItemDelegateForColumn(1, _NoteDelegate(self))
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        self.selectionModel().selectionChanged.connect(self._move)
        self.clicked.connect(self._click)
        self.doubleClicked.connect(self._double_click)

    def fill(self, rows: Sequence[LinkRow], current: str | None = None) -> None:
        self._filling = True
        if (rows := rows[:MAX_ROWS]) != self._model.rows:
            self._model.replace(rows)
            self._fit_notes()
        if found := [at for at, row in enumerate(rows) if row.key == current]:
            self.setCurrentIndex(self._model.index(found[0], 0))
        self._filling = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.currentIndex().isValid() and not event.isAutoRepeat():
            self.opened.emit(self._row(self.currentIndex()).key)

    def _fit_notes(self) -> None:
        """Qt would measure every row."""
        self.ensurePolished()
        notes = {row.note: at for at, row in enumerate(self._model.rows)}
        longest = (self._model.index(notes[note], 1) for note in nlargest(_MAX_MEASURED, notes, key=len))
        self.setColumnWidth(1, max((self.sizeHintForIndex(index).width() for index in longest), default=0))

    def _row(self, index: QModelIndex) -> LinkRow:
        return self._model.rows[index.row()]

    def _move(self) -> None:
        if not self._filling and (chosen := self.selectedIndexes()):
            self.moved.emit(self._row(chosen[0]).key)

    def _click(self, index: QModelIndex) -> None:
        row = self._row(index)
        self.moved.emit(row.key)  # it may have been selected already, but not by the user
        if index.column() == 1 and row.tone is None:
            self.opened.emit(row.key)

    def _double_click(self, index: QModelIndex) -> None:
        if index.column() == 0:
            self.opened.emit(self._row(index).key)


class _NoteDelegate(QStyledItemDelegate):
    """Keeps its colour in a selected row too."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().initStyleOption(option, index)
        tone, palette = index.data(ItemRole.UserRole), option.palette
        for role in (QPalette.ColorRole.Text, QPalette.ColorRole.HighlightedText):
            palette.setColor(role, colours().of(tone) if tone else colours().accent)
        option.palette = palette


class _LinkModel(QAbstractTableModel):
    rows: Sequence[LinkRow] = ()

    def replace(self, rows: Sequence[LinkRow]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: ModelIndex = TOP) -> int:
        return 2

    def data(self, index: ModelIndex, role: int = ItemRole.DisplayRole) -> object:
        row, is_note = self.rows[index.row()], index.column() == 1
        if role == ItemRole.DisplayRole:
            return visible_line(row.note if is_note else row.text[:500])
        if role == ItemRole.ToolTipRole and not is_note:
            return tooltip(visible_line(row.key))
        if role == ItemRole.TextAlignmentRole and is_note:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return row.tone if role == ItemRole.UserRole else None


_FILES_IN_VIEW = 3.5
"""The half row shows that the list goes on."""
_MAX_SUMMARY_HEIGHT = 84
_SUMMARY, _FILE = "summary", "file"


class ResultsPane(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task, self.state = task, TaskResults(task, task.home, self)
        self._outcome, self._summary = Label(role="headline"), column()
        self._note = Label(role="muted", wrap=True)
        self._folder = Button(tr("Open the folder"), partial(open_folder, task.workspace), "link")
        self.files, self.links, self.pages = (
            LinkList(tr("Files")),
            LinkList(tr("Links")),
            LinkList(tr("Sources")),
        )
        self.preview, self.problems = PreviewView(self.state), Prose(tr("Problems"))
        self._files_box = Frame("box", column(self.files, margins=TIGHT))
        self.claims, self._underlines = ClaimPanel(task), dict[str, Underlines]()
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(tr("About the results"))
        self.tabs.addTab(self.preview, tr("Preview"))
        for content, explanation in (
            (readable(self.problems, GAP), tr("To have these mended, ask for it in the conversation.")),
            (
                self.links,
                tr("“Never seen” was in no page, search result or message of yours. It may be made up."),
            ),
            (self.pages, tr("The task read these. Double-click one to open the copy that was saved.")),
        ):
            box, note = Frame("box", column(content, margins=TIGHT)), Label(explanation, "muted", wrap=True)
            self.tabs.addTab(Frame("clear", column((box, 1), note, margins=(0, GAP, 0, 0))), "")
        top = row(self._outcome, STRETCH, self._folder)
        parts = (top, self._summary, self._files_box, self._note, (self.tabs, 100), self.claims, STRETCH)
        self.setLayout(column(*parts, spacing=6, margins=(0, GAP, 0, 0)))
        self._files_box.hide()
        self.files.moved.connect(self._choose)
        self.files.opened.connect(self._open)
        self.links.opened.connect(_browse)
        self.pages.opened.connect(self._open_source)
        self.claims.chosen.connect(self._go_to)
        self.preview.view_changed.connect(self._underline_file)
        self.state.files_changed.connect(self._show_files)
        self.state.preview_changed.connect(self._show_findings)
        self.state.sources_changed.connect(self._show_findings)
        task.event_received.connect(self._on_event)
        self._show_outcome()
        self._show_findings()

    def showEvent(self, event: QShowEvent) -> None:
        self.state.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.state.watch(False)

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.TaskStarted | e.TaskFinished):
            self._show_outcome()
            if self.isVisible():
                self._show_files()

    def _show_outcome(self) -> None:
        finished = self._task.state.finished
        self._outcome.setText(task_status(finished.outcome)[0] if finished else tr("So far"))
        clear(self._summary)
        self.claims.refresh()
        self._underlines.pop(_SUMMARY, None)
        if finished and finished.summary:
            self._summary.addWidget(summary := _summary(finished))
            self._underline(_SUMMARY, summary, None)
        if old := self._underlines.get(_FILE):
            old.remove()
        self._underline_file()
        if finished and "last_call_failed" in finished.caveats:
            self._summary.addWidget(Label(caveats_in_words(["last_call_failed"]), "muted", "warn"))

    def _underline_file(self) -> None:
        self._underlines.pop(_FILE, None)
        if self.state.chosen:
            self._underline(_FILE, self.preview.view, self.state.chosen)

    def _underline(self, place: str, view: QWidget, path: str | None) -> None:
        marks = [mark for mark in self.claims.marks if mark.path == path]
        if marks and (text := view.findChild(Prose)):
            underlines = self._underlines[place] = Underlines(text, marks)
            underlines.clicked.connect(self._go_to)
            underlines.choose(self.claims.mark)

    def _go_to(self, mark: Mark) -> None:
        self.claims.show_mark(mark)
        if mark.path in self.state.files:
            self._choose(mark.path)
            self._show_files()
            self.preview.show_text()
        for underlines in self._underlines.values():
            underlines.choose(mark, reveal=True)

    def _open_source(self, url: str) -> None:
        state = self._task.state
        if url in state.copies:
            SavedCopy(self.window(), state.sources[url], state.copies[url]).show()
        else:
            _browse(url)

    def _show_files(self) -> None:
        state = self.state
        rows = [
            LinkRow(path, path, tr("In the draft"), "warn")
            if state.in_draft(path)
            else LinkRow(path, path, tr("Open"))
            for path in state.files[:MAX_ROWS]
        ]
        self.files.fill(rows, state.chosen)
        self._files_box.setVisible(bool(rows))
        if rows:
            height = round(self.files.sizeHintForRow(0) * min(len(rows), _FILES_IN_VIEW))
            self.files.setFixedHeight(height + 2 * self.files.frameWidth())
            more = len(state.files) - len(rows)
            self._note.say(tr("…and {n:,} more.").format(n=more) if more else "")
        elif self._task.state.finished:
            self._note.say(tr("No file was added or changed."))
        else:
            self._note.say(tr("Files appear here as the task makes them, and its summary when it ends."))
        self._show_findings()

    def _show_findings(self) -> None:
        state = self.state
        problems, pages = state.problems, state.pages_read
        self.problems.setHtml("".join(_listed(*problem) for problem in problems.items()))
        links = sorted(state.links.items(), key=lambda link: get_args(Standing).index(link[1]))
        self.links.fill([LinkRow(url, _display_url(url), *_link_label(standing)) for url, standing in links])
        self.pages.fill(
            [
                LinkRow(page.url, page.title or _display_url(page.url), _origin(page), "plain")
                for page in pages
            ]
        )
        tabs = (
            (tr("Preview"), len(state.files)),
            (tr("Problems ({n})"), len(problems)),
            (tr("Links ({n})"), len(links)),
            (tr("Sources ({n})"), len(pages)),
        )
        kept = self.tabs.currentIndex() if self.tabs.isTabVisible(0) else 0  # the first file comes forward
        for index, (title, n) in enumerate(tabs):
            self.tabs.setTabText(index, title.format(n=n))
            self.tabs.setTabVisible(index, n > 0)
        self.tabs.setCurrentIndex(next((at for at in (kept, *range(len(tabs))) if tabs[at][1]), 0))
        self.tabs.setVisible(bool(state.files or pages))

    def _choose(self, path: str) -> None:
        self.tabs.setCurrentWidget(self.preview)
        self.state.choose(path)

    def _open(self, path: str) -> None:
        if not self.state.in_draft(path):
            open_file(self._task.workspace / path)


def _origin(source: e.WebSource) -> str:
    return " · ".join(filter(None, (QUrl(source.url).host()[-40:], source.published)))


def _summary(finished: e.TaskFinished) -> QWidget:
    """As tall as its text, up to a few lines."""
    text = summary_text(finished.outcome, finished.summary)
    area = readable(text)
    area.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    text.document().documentLayout().documentSizeChanged.connect(
        lambda: area.setFixedHeight(
            min(text.sizeHint().height(), _MAX_SUMMARY_HEIGHT) + 2 * area.frameWidth()
        )
    )
    return area


def _listed(problem: str, examples: Sequence[str]) -> str:
    lines = (f"<br>{html.escape(visible_line(example))}" for example in examples)
    return f"<p><b>{html.escape(problem)}</b>{''.join(lines)}</p>"


def _link_label(standing: Standing) -> tuple[str, Tone]:
    labels: dict[Standing, tuple[str, Tone]] = {
        "unseen": (tr("Never seen"), "bad"),
        "listed": (tr("Found, not opened"), "warn"),
        "given": (tr("From you"), "plain"),
        "read": (tr("Read", "a page that was read"), "good"),
    }
    return labels[standing]


def _display_url(url: str) -> str:
    """Decodes percent escapes, so that Chinese in the path is readable."""
    return QUrl(url).toDisplayString() or url


def _browse(url: str) -> None:
    if is_web(url):
        QDesktopServices.openUrl(QUrl(url))
