"""One task: the plan on the left, the conversation in the middle, the thing to decide on the right."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from sayso.core.facade.common import tr
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP, MARGIN, TIGHT
from sayso.desktop.views.cards.pane import ReviewPane
from sayso.desktop.views.cards.remember import RememberOffer
from sayso.desktop.views.conversation.composer import Composer
from sayso.desktop.views.conversation.history import History
from sayso.desktop.views.panes.access import AccessPane, BackgroundPane
from sayso.desktop.views.panes.browser import BrowserPane
from sayso.desktop.views.plan.panel import PlanPanel
from sayso.desktop.views.results import ResultsPane
from sayso.desktop.views.widgets.controls import Button, Label
from sayso.desktop.views.widgets.layout import Frame, column

_REFUSAL_MS = 10_000


class TaskPage(QSplitter):
    def __init__(self, task: LiveTask) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.task = task
        self.plan, self.history, self.composer = PlanPanel(task), History(task), Composer(task)
        self.review, self.results = ReviewPane(task, self.composer), ResultsPane(task)
        self.browser = BrowserPane(task)
        self.background, self.access = BackgroundPane(task), AccessPane(task)
        self.remember = RememberOffer(task)
        self.refusal = Label(role="banner", tone="warn")
        self._fading = QTimer(self, singleShot=True, interval=_REFUSAL_MS)
        self._fading.timeout.connect(self.refusal.hide)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.review, "")
        self.tabs.addTab(self.browser, tr("Browser"))
        self.tabs.addTab(self.results, tr("Results"))
        self.tabs.addTab(self.background, "")
        self.tabs.addTab(self.access, tr("Access"))
        self.tabs.tabBar().setAccessibleName(tr("Side panel"))
        self._is_pinned = False
        """The user has chosen a tab, so it no longer follows the work."""
        self.fill = Button(tr("Fill the window"), self._fill, "quiet")
        self.fill.setCheckable(True)
        self.tabs.setCornerWidget(self.fill)
        refusal = column(self.refusal, margins=(MARGIN, 0, MARGIN, GAP))
        middle = Frame("surface", column((self.history, 1), refusal, self.remember, self.composer, spacing=0))
        side = Frame("panel", column(self.tabs, margins=(MARGIN, TIGHT, MARGIN, MARGIN)))
        self.refusal.hide()
        for index, (pane, least, share) in enumerate(((self.plan, 190, 0), (middle, 300, 2), (side, 450, 3))):
            self.addWidget(pane)
            pane.setMinimumWidth(least)
            self.setStretchFactor(index, share)
        self.setSizes([250, 400, 630])
        self.setFocusProxy(self.composer)
        self.composer.sent.connect(self.history.follow)
        self.composer.sent.connect(self._unpin)
        self.tabs.tabBarClicked.connect(self._pin)
        self.review.focus_released.connect(self.composer.setFocus)
        task.undo_wanted.connect(self._show_review)
        task.event_received.connect(self._on_event)
        task.changed.connect(self._refresh)
        self._refresh()
        if task.state.finished and not task.request:
            self.tabs.setCurrentWidget(self.results)

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.CommandRefused):
            shown_on_card = self.review.show_refusal(event)
            if not shown_on_card and event.request_id is None:
                self.refusal.say(event.reason)
                self._fading.start()
        elif not self._is_pinned and (tab := self._tab_for(event)):
            self._bring_forward(tab)
        if isinstance(event, e.QuestionAsked) and self.fill.isChecked():
            self.fill.click()  # The box for the answer must be in view.

    def _tab_for(self, event: e.Event) -> QWidget | None:
        """The card that waits, else the page that is read or the code that runs, else the result."""
        if isinstance(event, e.Request):
            return self.review
        if self.review.card is not None:
            return None
        match event:
            case e.CallStarted(tool="browser_use"):
                return self.browser
            case e.CallStarted(tool="bash" | "python_execute" | "install_packages"):
                return self.review
            case e.TaskFinished() if not self.task.state.halted:
                return self.results
        return None

    def _pin(self, index: int) -> None:
        self._is_pinned = index >= 0 and self.tabs.widget(index) is not self.review

    def _unpin(self) -> None:
        self._is_pinned = False

    def _fill(self) -> None:
        for index in (0, 1):
            if pane := self.widget(index):
                pane.setVisible(not self.fill.isChecked())
        self.fill.setText(tr("Show the conversation") if self.fill.isChecked() else tr("Fill the window"))

    def focus_card(self) -> None:
        self._unpin()
        self.tabs.setCurrentWidget(self.review)
        if card := self.review.card:
            card.take_focus()

    def _show_review(self) -> None:
        self._bring_forward(self.review)

    def _bring_forward(self, tab: QWidget) -> None:
        focused = self.window().focusWidget()
        if tab is not self.tabs.currentWidget() and focused and self.tabs.isAncestorOf(focused):
            self.composer.setFocus()  # or Qt would move the focus onto the card
        self.tabs.setCurrentWidget(tab)

    def _refresh(self) -> None:
        waiting, jobs = len(self.task.state.requests), len(self.task.state.background)
        self.tabs.setTabText(0, tr("Review ({n})").format(n=waiting) if waiting else tr("Review"))
        index = self.tabs.indexOf(self.background)
        self.tabs.setTabText(index, tr("Background ({n})").format(n=jobs))
        self.tabs.setTabVisible(index, jobs > 0)
