"""The real window, used with clicks and keys, against a scripted endpoint."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QInputMethodEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QTextBrowser

from sayso.core.base.home import Home
from sayso.core.base.settings import profile_edits
from sayso.core.services import Services
from sayso.desktop.app import open_window
from sayso.desktop.views.conversation.calls import FoldButton, GroupView
from sayso.desktop.views.widgets.dialog import Dialog
from sayso.desktop.views.widgets.layout import column
from support import until
from support.driving import Workspace


def words(widget):
    """All the text that a user can read in a widget's labels and prose."""
    labels = [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]
    prose = [text.toPlainText() for text in widget.findChildren(QTextBrowser) if text.isVisible()]
    lines = [line.accessibleName() for line in widget.findChildren(FoldButton) if line.isVisible()]
    return "\n".join(labels + prose + lines)


def compose(widget, preedit="", commit=""):
    """What an input method sends."""
    event = QInputMethodEvent(preedit, [])
    event.setCommitString(commit)
    QApplication.sendEvent(widget, event)


def framed(qtbot, widget, width, height):
    """Show a part by itself, in a window that gives it the product's Tab order."""
    qtbot.addWidget(window := Dialog())
    window.setLayout(column(widget))
    window.resize(width, height)
    window.show()
    widget.frame = window  # the part would be deleted with it
    return widget


class User(Workspace):
    def __init__(self, folder, model, theme, qtbot):
        super().__init__(folder, model)
        self._theme, self._qtbot = theme, qtbot
        self.window, self._decided = None, None

    @property
    def page(self):
        return self.window.page

    @property
    def state(self):
        return self.window.app_state.current.state

    async def launch(self, *, with_model=True):
        services = Services(Home.locate())
        if with_model:
            services.settings.change(profile_edits("default", self.profile))
        self.window = open_window(services, self._theme)
        self.window.resize(1280, 720)
        self.window.activateWindow()
        await until(self.window.isActiveWindow)
        await until(self.window.start.model.count if with_model else lambda: self.window.welcome)

    async def quit(self):
        if window := self.window:
            self.window = None
            window.close()
            await window.app_state.close()
            window.deleteLater()

    async def start(self, *script, text="Do the job.", mode=0):
        self.model.script += script
        if self.window is None:
            await self.launch()
        self.window.app_state.show(None)
        self.window.start.choose_folder(self.folder)
        self.window.start.mode.setCurrentIndex(mode)
        self.type(text)
        self.press("Return")
        await until(lambda: self.page)

    async def card(self):
        """The next card, once it accepts input."""
        pane = (await until(lambda: self.page)).review
        await until(lambda: pane.card not in (None, self._decided) and pane.card.accepts_input)
        self._decided = pane.card
        return pane.card

    async def finished(self):
        return await until(lambda: self.state.finished)

    async def button(self, name, within=None):
        def find():
            buttons = (within or self.window).findChildren(QAbstractButton)
            named = (each for each in buttons if name in (each.text(), each.accessibleName()))
            return next((each for each in named if each.isVisible() and each.isEnabled()), None)

        return await until(find)

    async def click(self, target, within=None):
        """Click a widget, or the button with this name."""
        widget = await self.button(target, within) if isinstance(target, str) else target
        self._qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    async def open_tab(self, pane):
        bar, index = self.page.tabs.tabBar(), self.page.tabs.indexOf(pane)
        await until(lambda: bar.isTabVisible(index))
        self._qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
        return pane

    async def finds_in_the_steps(self, text):
        """Unfolds every step of the conversation, until the words can be read."""

        def look():
            for group in self.page.history.findChildren(GroupView):
                if group.isVisible() and not group.is_open:
                    self._qtbot.mouseClick(group.head, Qt.MouseButton.LeftButton)
            return text in words(self.page.history)

        await until(look)

    async def undo(self, path=None):
        """Ask for it in the Changes tab."""
        pane = await self.open_tab(self.page.changes)
        await until(lambda: pane.changes)
        if path and await until(lambda: pane.undo_all.isVisible()) and pane.undo_file.isVisible():
            pane.changes.show_path(path)
            await self.click(pane.undo_file)
        else:
            await self.click("Undo all…")

    async def tick(self, kind, row):
        """Click the tick in a row of the card's list of files, or of its diff."""
        view = await until(
            lambda: next((v for v in self.page.review.card.findChildren(kind) if v.isVisible()), None)
        )
        top = view.visualRect(view.model().index(row, 0)).top()
        self._qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(16, top + 14))

    def type(self, text):
        """Into whatever has the focus. What is not ASCII arrives as from an input method."""
        if text.isascii():
            self._qtbot.keyClicks(QApplication.focusWidget(), text)
        else:
            compose(QApplication.focusWidget(), commit=text)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))

    async def reads(self, text, widget=None):
        await until(lambda: text in words(widget or self.window))
