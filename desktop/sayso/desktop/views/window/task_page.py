"""One task: the plan on the left, the conversation in the middle, and on the right what is going on."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from sayso.core.facade.common import tr
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.previews import readable_results
from sayso.desktop.theme import GAP, MARGIN, TIGHT
from sayso.desktop.views.cards.pane import ReviewPane
from sayso.desktop.views.cards.remember import RememberOffer
from sayso.desktop.views.conversation.composer import Composer
from sayso.desktop.views.conversation.history import History
from sayso.desktop.views.panes.access import AccessPane, BackgroundPane
from sayso.desktop.views.panes.browser import BrowserPane
from sayso.desktop.views.panes.changes import ChangesPane
from sayso.desktop.views.plan.panel import PlanPanel
from sayso.desktop.views.results import ResultsPane
from sayso.desktop.views.results.sources import SourcesPane
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label, tooltip
from sayso.desktop.views.widgets.layout import Frame, column

_REFUSAL_MS = 10_000
_FOLLOWING_MS = 250
"""The right side waits this long before it turns to other work, or quick calls would make it flicker."""


class TaskPage(QSplitter):
    def __init__(self, task: LiveTask) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.task = task
        self.plan, self.history, self.composer = PlanPanel(task), History(task), Composer(task)
        self.review, self.results = ReviewPane(task, self.composer), ResultsPane(task)
        self.changes, self.sources = ChangesPane(task), SourcesPane(task, self.results.state)
        self.browser = BrowserPane(task)
        self.background, self.access = BackgroundPane(task), AccessPane(task)
        self.remember = RememberOffer(task)
        self.refusal = Label(role="banner", tone="warn")
        self._fading = QTimer(self, singleShot=True, interval=_REFUSAL_MS)
        self._fading.timeout.connect(self.refusal.hide)
        self.tabs = QTabWidget()
        self._titles: dict[QWidget, str] = {}
        for tab in (
            self.review,
            self.results,
            self.changes,
            self.sources,
            self.browser,
            self.background,
            self.access,
        ):
            self.tabs.addTab(tab, "")
        self.tabs.tabBar().setAccessibleName(tr("Side panel"))
        self._pinned: QWidget | None = None
        """The tab that the user chose. While there is one, the side does not follow the work."""
        self._latest = self._tab_at_the_end()
        """The tab of the page that was last read, or of the file that was last made."""
        self._following = QTimer(self, singleShot=True, interval=_FOLLOWING_MS)
        self._following.timeout.connect(self._follow)
        self.fill = Button("⤢", self._fill, "quiet")
        self.fill.setObjectName("fill")
        self.fill.setCheckable(True)
        self.tabs.setCornerWidget(self.fill)
        self._activity = ElidedLabel(role="muted")
        refusal = column(self.refusal, margins=(MARGIN, 0, MARGIN, GAP))
        middle = Frame("surface", column((self.history, 1), refusal, self.remember, self.composer, spacing=0))
        side = Frame("panel", column(self.tabs, self._activity, margins=(MARGIN, TIGHT, MARGIN, 12)))
        self.refusal.hide()
        for index, (pane, least, share) in enumerate(((self.plan, 190, 0), (middle, 300, 2), (side, 450, 3))):
            self.addWidget(pane)
            pane.setMinimumWidth(least)
            self.setStretchFactor(index, share)
        self.setSizes([210, 380, 690])
        self.setFocusProxy(self.composer)
        self.composer.sent.connect(self.history.follow)
        self.composer.sent.connect(self._unpin)
        self.tabs.tabBarClicked.connect(self._pin)
        self.tabs.currentChanged.connect(self._pin)
        self.review.focus_released.connect(self.composer.setFocus)
        self.review.front_changed.connect(self._refresh)
        self.results.state.sources_changed.connect(self._refresh)
        task.file_wanted.connect(self._show_file)
        task.event_received.connect(self._on_event)
        task.changed.connect(self._refresh)
        self._fill()
        self._follow()

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.CommandRefused):
            shown_on_card = self.review.show_refusal(event)
            if not shown_on_card and event.request_id is None:
                self.refusal.say(event.reason)
                self._fading.start()
        self._latest = self._tab_for(event) or self._latest
        if isinstance(event, e.QuestionAsked) and self.fill.isChecked():
            self.fill.click()  # The box for the answer must be in view.
        if self.fill.isChecked():
            self._activity.say(self.task.activity)

    def _tab_for(self, event: e.Event) -> QWidget | None:
        match event:
            case e.CallStarted(tool="browser_use"):
                return self.browser
            case e.CallFinished(tool="read_pages") if any(source.read for source in event.sources):
                return self.sources
            case e.ChangesApplied() | e.DraftChanged():
                return self.results if any(readable_results(event.change_set)) else self.changes
            case e.TaskFinished() if not self.task.state.halted:
                return self._tab_at_the_end()
        return None

    def _tab_at_the_end(self) -> QWidget:
        """Work that made nothing to read, such as tidying a folder, is shown by its changes."""
        changes = [each for each in self.task.state.kept_changes if each]
        is_readable = any(any(readable_results(each)) for each in changes)
        return self.results if is_readable or not changes else self.changes

    def _wanted(self) -> QWidget:
        """The card that waits or the code that runs, else what is being read or made, else the result."""
        if self.review.undo:
            return self.review
        return self._pinned or (self.review if self.review.front else self._latest)

    def _follow(self) -> None:
        self._following.stop()
        tab, focused = self._wanted(), self.window().focusWidget()
        if tab is not self.tabs.currentWidget():
            if focused and self.tabs.isAncestorOf(focused):
                self.composer.setFocus()  # or Qt would move the focus onto the card
            pinned = self._pinned
            self.tabs.setCurrentWidget(tab)
            self._pinned = pinned  # This was not the user's choice.
        self._name_tabs()

    def _refresh(self) -> None:
        wanted = self._wanted()
        if wanted is self.tabs.currentWidget():
            self._following.stop()
        elif wanted is self.review and self.review.card:
            self._follow()
        elif not self._following.isActive():
            self._following.start()
        self._name_tabs()

    def _name_tabs(self) -> None:
        """A tab with nothing in it has no title, and is hidden."""
        state, results, current = self.task.state, self.results.state, self.tabs.currentWidget()
        waiting, jobs, read = len(state.requests), len(state.background), len(results.pages_read)
        review = tr("Review ({n})").format(n=waiting) if waiting else tr("Review")
        titles = {
            self.review: review if self.review.card or current is self.review else "",
            self.results: tr("Result"),
            self.changes: tr("Changes"),
            self.sources: tr("Sources ({n})").format(n=read) if read or results.links else "",
            self.browser: tr("Browser"),
            self.background: tr("Background ({n})").format(n=jobs) if jobs else "",
            self.access: tr("Access"),
        }
        if self.review.is_running and (self._pinned or current is self.review) and not self.review.card:
            titles[self.review] = tr("Running")
        if self._pinned and not titles[self._pinned]:
            self._pinned = None
        pinned = self._pinned  # Qt leaves a tab that is hidden, which is not the user's choice either.
        for pane, title in titles.items():
            if title != self._titles.get(pane):
                self.tabs.setTabText(self.tabs.indexOf(pane), title)
                self.tabs.setTabVisible(self.tabs.indexOf(pane), bool(title))
        self._titles, self._pinned = titles, pinned

    def show_tab(self, tab: QWidget | None) -> None:
        """At the user's wish, so it stays in front until they send a message or go to the card."""
        self._pinned = None if tab is self.review else tab
        self._follow()

    def _pin(self, index: int) -> None:
        if index >= 0:
            self._pinned = None if index == 0 else self.tabs.widget(index)

    def _unpin(self) -> None:
        self._pinned = None

    def _fill(self) -> None:
        is_filled = self.fill.isChecked()
        for pane in (self.plan, self.widget(1)):
            if pane:
                pane.setHidden(is_filled or (pane is self.plan and bool(self.task.task.record.setup.client)))
        self.fill.setAccessibleName(tr("Show the conversation") if is_filled else tr("Fill the window"))
        self.fill.setToolTip(tooltip(self.fill.accessibleName()))
        self._activity.say(self.task.activity if is_filled else "")

    def focus_card(self) -> None:
        self.show_tab(None)
        if card := self.review.card:
            card.take_focus()

    def _show_file(self, path: str) -> None:
        if path:
            self.results.state.choose(path)
        self.show_tab(self.results if path else self.changes)
