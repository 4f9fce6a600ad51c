"""The Sources tab: what the task has read, each as it was then, and the result's links that it never read."""

from typing import get_args

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.previews import Standing, is_web
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.results import TaskResults
from sayso.desktop.theme import GAP, TIGHT, Tone, colours
from sayso.desktop.views.results.saved_copy import SavedText, about
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, tooltip
from sayso.desktop.views.widgets.layout import Frame, column, row

_MAX_ROWS = 500
_KEY = Qt.ItemDataRole.UserRole


class SourcesPane(QWidget):
    def __init__(self, task: LiveTask, results: TaskResults) -> None:
        super().__init__()
        self._task, self._results, self._shown = task, results, ("", 0)
        self._is_picked = False
        """Until the user picks one, the source that was read last is shown."""
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName(tr("Sources"))
        self.list.setProperty("role", "rows")
        self.list.setAllColumnsShowFocus(True)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.text, self._about = SavedText(), ElidedLabel(role="muted")
        self._visit = Button(tr("Open the page as it is now"), self._open, "link")
        listed, read = (Frame("box", column(part, margins=TIGHT)) for part in (self.list, self.text))
        self.setLayout(
            column((listed, 1), row((self._about, 1), self._visit), (read, 2), margins=(0, GAP, 0, 0))
        )
        self.list.currentItemChanged.connect(self._on_picked)
        self.list.itemActivated.connect(self._open)
        results.sources_changed.connect(self.refresh)
        task.event_received.connect(self._on_event)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        read = self._results.pages_read
        links = sorted(self._results.links.items(), key=lambda link: get_args(Standing).index(link[1]))
        unread = [_unread(url, standing) for url, standing in links if standing != "read"]
        items = [*map(_read, reversed(read[-_MAX_ROWS:])), *unread[:_MAX_ROWS]]
        picked = [item for item in items if self._is_picked and item.data(0, _KEY) == self._shown[0]]
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addTopLevelItems(items)
            if items:
                self.list.setCurrentItem((picked or items)[0])
        self._show_current()

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.CallFinished) and event.sources:
            self.refresh()

    def _on_picked(self) -> None:
        self._is_picked = True
        self._show_current()

    def _show_current(self) -> None:
        state, item = self._task.state, self.list.currentItem()
        url = item.data(0, _KEY) if item else ""
        if (url, len(copies := state.copies.get(url, {}))) == self._shown:
            return
        self._shown = url, len(copies)
        self._about.setText(about(state.sources[url]) if copies else visible_line(_display_url(url)))
        self._visit.setVisible(is_web(url))
        self.text.show_copies(copies)
        never = tr("This address was in no page, search result or message of yours. It may be made up.")
        is_unseen = self._results.links.get(url) == "unseen"
        self.text.setPlaceholderText("" if copies else never if is_unseen else tr("No copy was saved."))

    def _open(self) -> None:
        if is_web(self._shown[0]):
            QDesktopServices.openUrl(QUrl(self._shown[0]))


def _read(source: e.WebSource) -> QTreeWidgetItem:
    origin = " · ".join(filter(None, (QUrl(source.url).host()[-40:], source.published)))
    return _item(source.url, source.title or _display_url(source.url), origin, "plain")


def _unread(url: str, standing: Standing) -> QTreeWidgetItem:
    labels: dict[Standing, tuple[str, Tone]] = {
        "unseen": (tr("Never seen"), "bad"),
        "listed": (tr("Found, not opened"), "warn"),
        "given": (tr("From you"), "plain"),
    }
    return _item(url, _display_url(url), *labels[standing])


def _item(url: str, text: str, note: str, tone: Tone) -> QTreeWidgetItem:
    item = QTreeWidgetItem([visible_line(text[:500]), visible_line(note)])
    item.setData(0, _KEY, url)
    item.setToolTip(0, tooltip(visible_line(url)))
    item.setForeground(1, colours().of(tone))
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    return item


def _display_url(url: str) -> str:
    """Decodes percent escapes, so that Chinese in the path is readable."""
    return QUrl(url).toDisplayString() or url
