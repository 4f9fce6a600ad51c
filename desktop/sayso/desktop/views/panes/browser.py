"""The Browser tab: the agent's page as it is now, Take over, and the saved logins."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.running import TaskBrowser
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row
from sayso.desktop.views.widgets.picture import PagePicture

_MAX_ADDRESS_LENGTH = 2000


class BrowserPane(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task = task
        self.address, self.view = ElidedLabel(role="muted"), PagePicture()
        self.address.setAccessibleName(tr("Address"))
        self.take_over = Button(tr("Take over"), lambda: self._run(self._take_over()))
        self.take_over.setToolTip(tr("Open this page in a real window, for a login or a captcha"))
        self.hand_back = Button(tr("Hand back"), lambda: self._run(self._hand_back()), "primary")
        self.keep_logins = QCheckBox(tr("Keep logins between tasks"))
        self.keep_logins.clicked.connect(lambda keep: self._run(self._keep_logins(keep)))
        self.forget = Button(tr("Forget logins"), lambda: self._run(self._forget()), "link")
        self._takeover_note = Label(
            tr(
                "The page is open in a window of its own, and the agent’s browsing waits."
                " What you type there is not recorded or sent to the model."
                " Hand it back, or close that window, when you are done."
            ),
            "banner",
        )
        self._notice = Label(role="banner")
        bar = row((self.address, 1), self.take_over, self.hand_back)
        self._page, self._empty = (
            Frame("clear", column(bar, self._takeover_note, (self.view, 1))),
            _empty_state(),
        )
        logins = row(self.keep_logins, STRETCH, self.forget)
        self.setLayout(column((self._page, 1), (self._empty, 1), self._notice, logins, margins=(0, 12, 0, 0)))
        self._page.hide()
        self._notice.hide()
        self._watching, self._jobs = Jobs(self, self._show_error), Jobs(self, self._show_error)

    def showEvent(self, event: QShowEvent) -> None:
        self._watching.cancel()
        self._watching.start(self._watch())

    def hideEvent(self, event: QHideEvent) -> None:
        self._watching.cancel()

    async def _watch(self) -> None:
        engine = await self._task.task.prepare()
        self.keep_logins.setChecked((await engine.context.services.read_settings()).browser.keep_logins)
        await engine.browsers.watch(lambda: self._refresh(engine.browser), self.view.present)

    def _refresh(self, browser: TaskBrowser) -> None:
        url, taken_over = browser.url, browser.taken_over
        self.address.setText(visible_line(url[:_MAX_ADDRESS_LENGTH]))
        self._page.setVisible(bool(url) or taken_over)
        self._empty.setVisible(not (url or taken_over))
        self._takeover_note.setVisible(taken_over)
        self.take_over.setVisible(not taken_over)
        self.hand_back.setVisible(taken_over)
        self.forget.setEnabled(not taken_over)
        self.view.setEnabled(not taken_over)
        if not url:
            self.view.image = QImage()

    def _run(self, job: Coroutine[Any, Any, None]) -> None:
        self._notice.hide()
        self._jobs.start(job)

    def _show_error(self, problem: str) -> None:
        self._notice.say(problem, "bad")

    async def _browser(self) -> TaskBrowser:
        return (await self._task.task.prepare()).browser

    async def _take_over(self) -> None:
        await (await self._browser()).take_over()

    async def _hand_back(self) -> None:
        (await self._browser()).hand_back()

    async def _keep_logins(self, keep: bool) -> None:
        engine = await self._task.task.prepare()
        await asyncio.to_thread(engine.context.services.settings.change, [(("browser", "keep_logins"), keep)])
        await engine.browser.save_logins()

    async def _forget(self) -> None:
        await (await self._task.task.prepare()).browsers.forget_logins()
        self._notice.say(tr("The logins that were kept are forgotten, and so are this task’s."), "plain")


def _empty_state() -> QWidget:
    title = row(STRETCH, Label(tr("No page is open"), "title"), STRETCH)
    hint = Label(tr("Ask for something from the web, and watch the agent’s pages here."), "muted", wrap=True)
    hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return Frame("clear", column(STRETCH, title, hint, STRETCH))
