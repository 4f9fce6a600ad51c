"""The Result tab: the deliverable, with its claims beneath it, and a way to each supporting file."""

import html
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

import shiboken6
from PySide6.QtCore import QEvent
from PySide6.QtGui import QHideEvent, QShowEvent, QStandardItemModel
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from sayso.core.facade.common import count, tr, visible_line
from sayso.core.facade.previews import forms_of
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.state.results import TaskResults
from sayso.desktop.theme import GAP, MARGIN
from sayso.desktop.views.results.claims import ClaimPanel
from sayso.desktop.views.results.outdated import OutdatedBanner
from sayso.desktop.views.results.preview import PreviewView
from sayso.desktop.views.results.underlines import Mark, PageUnderlines, TextUnderlines, Underlines
from sayso.desktop.views.widgets.article import readable
from sayso.desktop.views.widgets.controls import Button, Choices, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row
from sayso.desktop.views.widgets.paths import open_file, pick_new_file
from sayso.desktop.views.widgets.prose import Prose, summary_text
from sayso.desktop.views.widgets.web_page import WebPageView

_MAX_LISTED = 200
"""The Changes tab lists all."""
_MAX_PROBLEMS_HEIGHT = 120


class ResultsPane(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
        self._task, self.state = task, TaskResults(task, task.home, self)
        self.files, self._listed = Choices(tr("File")), list[tuple[str, str | None]]()
        self.files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._in_draft, self.open = Label(tr("In the draft"), "pill", "warn"), Button(tr("Open"), self._open)
        self.save_as = Button(tr("Save as"), role="menu")
        self.save_as.setMenu(menu := QMenu(self.save_as))
        menu.aboutToShow.connect(partial(self._offer_forms, menu))
        self._top = Frame("clear", row((self.files, 1), self._in_draft, self.save_as, self.open))
        self._warning, self._failure = Label(role="banner", tone="warn"), Label(role="banner", tone="bad")
        self._saving = Jobs(self, self._failure.say)
        self.unfold = Button(tr("Details"), self._show_findings, "quiet")
        self.unfold.setCheckable(True)
        self.problems = Prose(tr("Problems"))
        self._problems_box = readable(self.problems, GAP)
        self._problems_box.setMaximumHeight(_MAX_PROBLEMS_HEIGHT)
        self.preview, self.claims = PreviewView(self.state), ClaimPanel(task)
        self._underlines: Underlines | None = None
        self._to_reveal: Mark | None = None
        self._summarised: object = self
        """The ending whose summary is shown, or this pane itself while a file is."""
        warnings = row((self._warning, 1), self.unfold)
        self.outdated = OutdatedBanner(task)
        above = (self._top, self.outdated, self._failure, warnings, self._problems_box)
        parts = (*above, (self.preview, 1), self.claims)
        self.setLayout(column(*parts, spacing=6, margins=(0, GAP, 0, 0)))
        self._failure.hide()
        self.files.activated.connect(lambda: self.state.choose(self.files.currentData()))
        self.claims.chosen.connect(self._go_to)
        self.preview.view_changed.connect(self._underline)
        self.state.files_changed.connect(self._show_files)
        self.state.preview_changed.connect(self._show_findings)
        self.state.sources_changed.connect(self._show_findings)
        task.event_received.connect(self._on_event)
        self._show_files()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate and self.isVisible():
            self.outdated.look()
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.outdated.look()
        self.state.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.state.watch(False)

    def _on_event(self, event: e.Event) -> None:
        if isinstance(event, e.TaskStarted | e.TaskFinished):
            self.claims.refresh()
            self._underline()

    def _show_files(self) -> None:
        state, finished = self.state, self._task.state.finished
        supporting = state.files[len(state.deliverables) :]
        reached = [state.chosen] if state.chosen and state.chosen not in state.files[:_MAX_LISTED] else []
        listed: list[tuple[str, str | None]] = [(path, path) for path in (*state.deliverables, *reached)]
        listed += [(tr("Summary"), None)] if finished and finished.summary else []
        listed += [(tr("Supporting files"), "")] if supporting and state.deliverables else []
        listed += [(path, path) for path in state.files[len(state.deliverables) : _MAX_LISTED]]
        if listed != self._listed:
            self._list(listed)
        self.files.setCurrentIndex(
            next((at for at, each in enumerate(listed) if each[1] == state.chosen), -1)
        )
        self._top.setVisible(bool(state.files or reached))
        self._in_draft.setVisible(is_drafted := state.in_draft(state.chosen or ""))
        self.open.setVisible(state.chosen is not None and not is_drafted)
        if state.chosen is not None:
            self._summarised = self
        elif self._summarised is not finished:
            self._summarised = finished
            self.preview.set_view(self._summary(), "")
        self._show_findings()

    def _list(self, listed: list[tuple[str, str | None]]) -> None:
        self._listed, model = listed, cast(QStandardItemModel, self.files.model())
        self.files.clear()
        for text, path in listed:
            self.files.addItem(visible_line(text), path)
            model.item(self.files.count() - 1).setEnabled(path != "")

    def _summary(self) -> QWidget:
        finished = self._task.state.finished
        if finished and finished.summary:
            return readable(summary_text(finished.outcome, finished.summary, self._task), MARGIN)
        note = tr("No file was added or changed.") if finished else tr("What the task makes appears here.")
        return Frame("clear", column(STRETCH, row(STRETCH, Label(note, "muted"), STRETCH), STRETCH))

    def _show_findings(self) -> None:
        state, problems = self.state, self.state.problems
        if unseen := [url for url, standing in state.links.items() if standing == "unseen"]:
            problems[count(len(unseen), tr("{n} link never seen"), tr("{n} links never seen"))] = unseen
        self._warning.say(" · ".join(problems))
        self.unfold.setVisible(any(problems.values()))
        self._problems_box.setVisible(any(problems.values()) and self.unfold.isChecked())
        if self.unfold.isChecked():
            self.problems.setHtml("".join(_problem(*each) for each in problems.items()))
        self.save_as.setVisible(state.preview is not None and bool(forms_of(state.chosen or "")))

    def _underline(self) -> None:
        if self._underlines and shiboken6.isValid(self._underlines):
            self._underlines.remove()
        view, marks = (
            self.preview.view,
            [mark for mark in self.claims.marks if mark.path == self.state.chosen],
        )
        self._underlines = None
        if marks and isinstance(view, WebPageView):
            self._underlines = PageUnderlines(view, marks)
        elif marks and (text := view.findChild(Prose)):
            self._underlines = TextUnderlines(text, marks)
        if self._underlines:
            self._underlines.clicked.connect(self._go_to)
            self._underlines.choose(self.claims.mark, reveal=self._to_reveal is self.claims.mark)
        elif self._to_reveal and self._to_reveal.path == self.state.chosen:
            self.preview.show_text()

    def _go_to(self, mark: Mark) -> None:
        self._to_reveal = mark
        self.claims.show_mark(mark)
        if mark.path != self.state.chosen:
            self.state.choose(mark.path)
        elif self._underlines:
            self._underlines.choose(mark, reveal=True)
        else:
            self.preview.show_text()

    def _open(self) -> None:
        if self.state.chosen:
            open_file(self._task.workspace / self.state.chosen)

    def _offer_forms(self, menu: QMenu) -> None:
        path = self.state.chosen or ""
        is_page = ".html" in forms_of(path)
        titles = {
            ".pdf": tr("PDF…"),
            ".png": tr("Picture, at a phone's width…") if is_page else tr("Pictures…"),
            ".html": tr("One HTML file, with its pictures inside…"),
        }
        menu.clear()
        for ending in forms_of(path):
            menu.addAction(titles[ending], partial(self._ask_where, path, ending))

    def _ask_where(self, path: str, ending: str) -> None:
        source = self._task.workspace / path
        stem = tr("{name} (one file)").format(name=source.stem) if source.suffix == ending else source.stem

        def save(target: Path) -> None:
            self._saving.start(
                self._save(path, target if target.suffix.lower() == ending else Path(f"{target}{ending}"))
            )

        pick_new_file(self.window(), tr("Save as"), source.with_name(stem + ending), ending[1:].upper(), save)

    async def _save(self, path: str, target: Path) -> None:
        self._failure.hide()
        self.preview.say(tr("Saving…"))
        try:
            files = await self.state.save_as(path, target)
        finally:
            self.preview.say("")
        self.preview.say(tr("Saved as {names}").format(names=tr(", ").join(file.name for file in files)))


def _problem(problem: str, examples: Sequence[str]) -> str:
    lines = (f"<br>{html.escape(visible_line(example))}" for example in examples[:_MAX_LISTED])
    return f"<p><b>{html.escape(problem)}</b>{''.join(lines)}</p>"
