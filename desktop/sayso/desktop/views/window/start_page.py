"""The page on which a task is typed."""

import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QMenu

from sayso.core.facade.common import DEFAULT_PROFILE, sentences, tr, visible_line
from sayso.core.facade.start import check_workspace, mode_name
from sayso.desktop.preloading import load_lists, load_schedules
from sayso.desktop.state.app_state import AppState, NewTask
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.statuses import MODES, ellipsize, mode_meaning
from sayso.desktop.theme import GAP, MARGIN, TIGHT
from sayso.desktop.views.playbooks.playbook_list import PlaybookList
from sayso.desktop.views.widgets.attachments import Attachments
from sayso.desktop.views.widgets.controls import Button, Choices, Label, tooltip
from sayso.desktop.views.widgets.inputs import MessageInput
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row, scrolling
from sayso.desktop.views.widgets.paths import pick_folder, short_path
from sayso.desktop.views.window.overview import InboxRows, RecentRows, ScheduleRows, examples

_WIDTH = 760


_MAX_MODEL_WIDTH, _MAX_FOLDER_NAME = 190, 22


class StartPage(Frame):
    def __init__(self, app_state: AppState) -> None:
        super().__init__("panel")
        self._app_state = app_state
        self.folder: Path | None = None
        self.problem = Label(role="banner", tone="bad")
        self._detecting, self._starting = Jobs(self, self.problem.say), Jobs(self, self.problem.say)
        self.box = MessageInput(tr("Describe the task, in any language"), lines=3)
        self.attachments = Attachments(app_state.services.home, self.box)
        self._dropping = Jobs(self, self.problem.say)
        self.box.setProperty("role", "bare")
        self._folder = Button("", role="menu")
        self._folder.setAccessibleName(tr("Folder"))
        self._folder.setMenu(menu := QMenu(self._folder))
        menu.addAction(tr("Choose a folder…"), lambda: pick_folder(self, self.choose_folder))
        menu.addAction(tr("A new folder under Documents"), lambda: self.choose_folder(None))
        self.mode, self.model = Choices(tr("Mode"), [mode_name(mode) for mode in MODES]), Choices(tr("Model"))
        self.local_only = QCheckBox(tr("Local only"))
        self.local_only.setToolTip(tr("No hosted model, search, site or MCP server gets this folder’s data."))
        self.local_only.clicked.connect(self._mark_local_only)
        self._resolved: Path | None = None
        self._meaning, self._boundary_note = Label(role="muted", wrap=True), ""
        self._boundary, self._advice = Label(role="pill"), Label(role="banner")
        self._why = Button(tr("Why?"), lambda: self._advice.setVisible(self._advice.isHidden()), "link")
        self.start = Button(tr("Start"), lambda: self._starting.start(self._start()), "primary")
        self.tour = Button(
            tr("Take the two-minute tour"), lambda: self._starting.start(app_state.start_tour()), "link"
        )
        self.playbooks = PlaybookList(app_state, self._chosen)
        self.waiting, self.schedules, self.recent = (
            InboxRows(app_state),
            ScheduleRows(app_state),
            RecentRows(app_state),
        )
        self.schedule = Button(tr("Schedule…"), lambda: self._starting.start(self._schedule()), "quiet")
        chosen = (self._folder, self.mode, self.model, self.attachments.button)
        options = row(*chosen, STRETCH, self.schedule, self.start, margins=(TIGHT, 0, TIGHT, 0))
        form = Frame(
            "clear",
            column(
                Label(tr("What would you like done?"), "hero"),
                Frame("box", column(self.box, self.attachments, options, margins=(GAP, TIGHT, GAP, GAP + 2))),
                self.problem,
                row(self._boundary, (self._meaning, 1), self._why, self.local_only),
                self._advice,
                row(examples(self._take_example), self.tour),
                self.waiting,
                self.schedules,
                self.playbooks,
                self.recent,
                spacing=12,
            ),
        )
        form.setFixedWidth(_WIDTH)
        placed = column(row(STRETCH, form, STRETCH), STRETCH, margins=(MARGIN, 3 * MARGIN, MARGIN, MARGIN))
        self.setLayout(column(scrolling(placed)))  # or its height would be every page's minimum
        self.setFocusProxy(self.box)
        self.box.committed.connect(self.start.click)
        self.box.textChanged.connect(self._refresh)
        self.box.picture_pasted.connect(self.attachments.add_picture)
        app_state.tasks_changed.connect(self._list_tasks)
        self.mode.currentIndexChanged.connect(self._refresh)
        app_state.settings_changed.connect(self._list_models)
        for widget in (self.problem, self._boundary, self._why, self._advice):
            widget.hide()
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.choose_folder(self.folder)
        self._app_state.jobs.start(self._app_state.refresh())

    def event(self, event: QEvent) -> bool:
        """An input may have been changed while another window was in front."""
        if event.type() == QEvent.Type.WindowActivate and self.isVisible():
            self._app_state.unattended.look_soon()
        return super().event(event)

    def _list_tasks(self) -> None:
        if self._app_state.current is None:
            self._app_state.unattended.look_soon()
        if self.isVisible() and not self._app_state.is_searching:
            self.recent.refresh()

    def _take_example(self, request: str) -> None:
        """Through the cursor, so that Undo brings back what was typed."""
        self.box.selectAll()
        self.box.insertPlainText(request)
        self.box.setFocus()

    def choose_folder(self, folder: Path | None) -> None:
        self.folder, self._resolved = folder, None
        self.problem.say("")
        self._refresh()
        self._detecting.cancel()
        self._detecting.start(self._detect_sandbox())

    def drop(self, paths: Sequence[Path]) -> None:
        """A lone folder becomes the workspace, and anything else is attached."""
        self._dropping.start(self._accept_drop(paths))

    async def _accept_drop(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and await asyncio.to_thread(paths[0].is_dir):
            self.choose_folder(paths[0])
            self.box.setFocus()
        else:
            self.attachments.add(paths)

    def _list_models(self) -> None:
        chosen = self.model.currentData()
        self.model.clear()
        for name, label in self._app_state.models.items():
            self.model.addItem(label, name)
        self.model.setCurrentIndex(max(self.model.findData(chosen), 0))
        self.model.setMaximumWidth(_MAX_MODEL_WIDTH)
        self._refresh()

    def _refresh(self) -> None:
        name = ellipsize(visible_line(self.folder.name), _MAX_FOLDER_NAME) if self.folder else tr("a new one")
        self._folder.setText(tr("Folder: {name}").format(name=name))
        self._folder.setToolTip(tooltip(short_path(self.folder) if self.folder else ""))
        self.local_only.setVisible(self._resolved is not None)
        self.local_only.setChecked(
            self._resolved is not None and self._app_state.is_local_only(self._resolved)
        )
        self._meaning.setText(sentences(mode_meaning(MODES[self.mode.currentIndex()]), self._boundary_note))
        starting = self.box.isReadOnly()
        # New text would lay the page out again, and delay the first request.
        self.setCursor(Qt.CursorShape.BusyCursor if starting else Qt.CursorShape.ArrowCursor)
        self.start.setEnabled(bool(self.box.message()) and not starting)
        self.schedule.setEnabled(self.start.isEnabled())

    async def _detect_sandbox(self) -> None:
        """Try the sandbox on the folder, or on an empty one that stands for the folder to be made."""
        await load_lists()
        from sayso.core.facade.tasks import capabilities_of, describe_boundary, detect, gap_of
        from sayso.desktop.state.labels import boundary_status

        home = self._app_state.services.home
        if self.folder:
            self._resolved = await asyncio.to_thread(check_workspace, self.folder, home)
            self._refresh()
            found = await detect(self._resolved, home)
        else:
            with tempfile.TemporaryDirectory() as empty:
                found = await detect(Path(empty), home)
        self._boundary.say(*boundary_status(found.best))
        self._boundary.setToolTip(tooltip(about := describe_boundary(found.best)))
        self._boundary_note = gap_of(found.best) if capabilities_of(found.best).confines else about
        self._advice.setText(found.advice)
        self._advice.hide()
        self._why.setVisible(bool(found.advice))
        self._refresh()
        can_rehearse, modes = capabilities_of(found.best).can_rehearse, self.mode.model()
        assert isinstance(modes, QStandardItemModel)
        modes.item(MODES.index("rehearse")).setEnabled(can_rehearse)
        if MODES[self.mode.currentIndex()] == "rehearse" and not can_rehearse:
            self.mode.setCurrentIndex(0)

    def _mark_local_only(self, local_only: bool) -> None:
        if self._resolved:
            self._starting.start(self._app_state.mark_local_only(self._resolved, local_only))

    def _chosen(self) -> NewTask:
        mode, profile = MODES[self.mode.currentIndex()], self.model.currentData() or DEFAULT_PROFILE
        return NewTask(self.folder, mode, profile, tuple(self.attachments.paths))

    async def _schedule(self) -> None:
        await load_schedules()
        from sayso.desktop.views.playbooks.schedule_dialog import ScheduleDialog

        dialog = ScheduleDialog.for_request(
            self._app_state, self.box.message(), self._chosen(), self.window()
        )
        dialog.accepted.connect(self.box.clear)
        dialog.show()

    async def _start(self) -> None:
        self.box.setReadOnly(True)
        self._refresh()
        try:
            await self._app_state.start(self.box.message(), self._chosen())
            self.box.clear()
            self.attachments.clear()
        finally:
            self.box.setReadOnly(False)
            self._refresh()
