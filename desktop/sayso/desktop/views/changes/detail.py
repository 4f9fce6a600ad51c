"""One change in full: its notes, above the most suitable view of its contents."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Literal

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QBrush, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from sayso.core.facade.changes import Change, Comparison, compare
from sayso.core.facade.common import sentences, tr, visible_line
from sayso.desktop.state.file_tree import Node
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.selection import Selection
from sayso.desktop.state.versions import Drawing, Side, Versions
from sayso.desktop.theme import GAP, TIGHT, colours
from sayso.desktop.views.changes.drawn import DrawnView
from sayso.desktop.views.changes.lines import LinesView
from sayso.desktop.views.changes.table import Excerpt, TablesView
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.layout import Frame, clear, column, row
from sayso.desktop.views.widgets.pages import DocumentView
from sayso.desktop.views.widgets.picture import LoadedImage, fitted_size, read_picture

DiffLayout = Literal["inline", "side_by_side", "table", "before", "after"]

_HEADER_HEIGHT = 30
_LONGEST_REWORDING = 20
_QUICK_MS = 300
_SKIMMING_MS = 100
"""A comparison cannot be stopped, so none is started for the files that the user only scrolls past."""


@dataclass(frozen=True)
class _Prepared:
    path: str
    comparison: Comparison
    excerpts: list[Excerpt]
    pictures: list[LoadedImage | None]
    drawings: dict[Side, Drawing]

    @property
    def telling_side(self) -> Side | None:
        """The drawing that shows the change best. A cut is seen only in the text as it was before."""
        if len(self.drawings) < 2:
            return next(iter(self.drawings), None)
        before, after = self.drawings["before"], self.drawings["after"]
        return "before" if len(before.words) - len(after.words) > _LONGEST_REWORDING else "after"

    @property
    def notes(self) -> list[str]:
        if len(self.drawings) < 2:
            return [*self.comparison.notes]
        before, after = self.drawings["before"], self.drawings["after"]
        unseen = [tr("Its scripts change. Source shows how.")] if before.scripts != after.scripts else []
        same = [tr("The text itself stays the same.")] if before.words == after.words else []
        return list(dict.fromkeys([*self.comparison.notes, *same, *unseen]))


class Detail(QWidget):
    def __init__(self, versions: Versions, selection: Selection | None, *, alone: bool) -> None:
        """`alone` means that no file list is shown, so the file's checkbox is in this view's header."""
        super().__init__()
        self._versions = versions
        self._selection = selection
        self._change: Change | None = None
        self._prepared: _Prepared | None = None
        self._waiting = False
        self._text_mode: DiffLayout = "inline"
        self._prefers_table = True
        self._side: DiffLayout | None = None
        """The side whose pages the user chose to see, of this file."""
        self._intact = Label(tr("The rest is intact"), "pill", "good")
        self._intact.setToolTip(
            tr("Compared part by part: charts, notes, formats and all else are as they were.")
        )
        self._checkbox = QCheckBox()
        self._checkbox.setAccessibleName(tr("Take this file"))
        self._checkbox.clicked.connect(self._toggle)
        self._name = ElidedLabel(role="muted")
        self._name.elide = Qt.TextElideMode.ElideMiddle
        self._notes = Label(wrap=True)
        self._notes.setContentsMargins(12, GAP, 12, GAP)
        self._notes.hide()
        self._jobs = Jobs(self, self._finish)
        self._compare_timer = QTimer(self, singleShot=True)
        self._compare_timer.timeout.connect(self._compare)
        self._slow_timer = QTimer(self, singleShot=True, interval=_QUICK_MS)
        self._slow_timer.timeout.connect(partial(self._notes.say, tr("Comparing…")))
        self._partial_note = Label(
            tr("Some of this is left out. Inline shows which parts."), "muted", "warn", wrap=True
        )
        self._partial_note.setContentsMargins(12, GAP, 12, 0)
        titles: dict[DiffLayout, str] = {
            "inline": tr("Inline"),
            "side_by_side": tr("Side by side"),
            "table": tr("Table"),
            "before": tr("Before"),
            "after": tr("After"),
        }
        self._buttons = {
            mode: Button(title, partial(self._switch, mode), "quiet") for mode, title in titles.items()
        }
        for button in self._buttons.values():
            button.setCheckable(True)
        modes = row(*self._buttons.values(), spacing=0)
        header = Frame(
            "clear",
            row(self._checkbox, (self._name, 1), self._intact, modes, spacing=TIGHT, margins=(10, 0, 6, 0)),
        )
        header.setFixedHeight(_HEADER_HEIGHT)
        self._body = column()
        self.setLayout(
            column(header, Frame("rule"), self._notes, self._partial_note, (self._body, 1), spacing=0)
        )
        self._checkbox.setVisible(alone and selection is not None)
        if selection:
            selection.changed.connect(self._show_selection)
        self._show_body()

    def show_node(self, node: Node) -> None:
        skimming = self._waiting
        self._jobs.cancel()
        self._slow_timer.stop()
        self._compare_timer.stop()
        self._waiting = node.change is not None and not node.change.group
        self._change, self._prepared, self._side = node.change, None, None
        self._show_body()
        if node.change and node.change.group:
            self._name.setText(visible_line(node.change.path))
            self._notes.say(_about_group(node.change))
        elif node.change:
            self._name.setText(visible_line(node.change.path))
            self._notes.say("")
            self._slow_timer.start()
            self._compare_timer.start(_SKIMMING_MS if skimming else 0)
        else:
            self._name.setText(node.title)
            self._notes.say(tr("{counts}. Open this row to see each file.").format(counts=node.summary))

    def _compare(self) -> None:
        if self._change:
            self._jobs.start(self._load(self._change))

    async def _load(self, change: Change) -> None:
        self._prepared = await asyncio.to_thread(_prepare, change, self._versions)
        self._finish(sentences(*self._prepared.notes))

    def _finish(self, notes: str) -> None:
        self._waiting = False
        self._slow_timer.stop()
        self._notes.say(notes)
        self._show_body()

    def _switch(self, mode: DiffLayout) -> None:
        self._side = mode if mode in ("before", "after") else None
        if mode in ("inline", "side_by_side", "table") and "table" in self._modes():
            self._prefers_table = mode == "table"
        if mode in ("inline", "side_by_side"):
            self._text_mode, self._side = mode, mode
        self._show_body()

    def _modes(self) -> list[DiffLayout]:
        if self._prepared is None:
            return []
        comparison = self._prepared.comparison
        drawings = self._prepared.drawings
        before, after = comparison.documents or (drawings.get("before"), drawings.get("after"))
        has: dict[DiffLayout, object] = {
            "table": self._prepared.excerpts,
            "inline": comparison.lines,
            "side_by_side": comparison.lines and not (comparison.documents or drawings),
            "after": after,
            "before": before,
        }
        return [mode for mode, is_there in has.items() if is_there]

    def _mode(self) -> DiffLayout | None:
        """A changed document starts with its exact differences, and a new or deleted one with its pages."""
        modes = self._modes()
        sides: list[DiffLayout] = [mode for mode in modes if mode in ("before", "after")]
        wanted: list[DiffLayout | None] = [self._side, "table" if self._prefers_table else None]
        prepared = self._prepared
        wanted.append(prepared.telling_side if prepared else None)
        if len(sides) == 1 or (prepared and prepared.comparison.is_redline):
            wanted += sides
        return next((mode for mode in (*wanted, self._text_mode, *modes) if mode in modes), None)

    def _show_body(self) -> None:
        modes = self._modes()
        for mode, button in self._buttons.items():
            button.setVisible(mode in modes and len(modes) > 1)
            button.setChecked(mode == self._mode())
        self._buttons["after"].setText(tr("After") if "before" in modes else tr("As it looks"))
        is_source = self._prepared and self._prepared.drawings
        self._buttons["inline"].setText(tr("Source") if is_source else tr("Inline"))
        self._intact.setVisible(bool(self._prepared and self._prepared.comparison.is_rest_intact))
        clear(self._body)
        if self._change and self._change.group and self._change.diff:
            self._body.addWidget(commits := CodeView(1000))
            commits.setAccessibleName(tr("The new commits"))
            commits.show_code(self._change.diff, "diff")
            self._body.addStretch()
        else:
            self._body.addWidget(self._make_body(self._prepared) if self._prepared else QWidget())
        self._show_selection()

    def _make_body(self, prepared: _Prepared) -> QWidget:
        comparison, mode = prepared.comparison, self._mode()
        if mode == "table":
            return TablesView(prepared.excerpts)
        if comparison.documents and mode in ("before", "after"):
            shown, other = comparison.documents if mode == "before" else comparison.documents[::-1]
            return DocumentView(prepared.path, shown or b"", other)
        if side := next((side for side in prepared.drawings if side == mode), None):
            others = (drawing for each, drawing in prepared.drawings.items() if each != side)
            drawn = DrawnView(prepared.drawings[side], next(others, None))
            drawn.failed.connect(self._show_source_instead)
            return drawn
        if comparison.lines:
            selection = self._selection if comparison.divisible else None
            return LinesView(comparison.lines, prepared.path, selection, side_by_side=mode == "side_by_side")
        return ImagesView(*prepared.pictures) if prepared.pictures else QWidget()

    def _show_source_instead(self, why: str) -> None:
        self._notes.say(sentences(tr("It cannot be drawn."), why))
        self._switch("inline")

    def _toggle(self) -> None:
        if self._selection and self._change:
            self._selection.toggle([self._change.path])

    def _show_selection(self) -> None:
        state = Qt.CheckState.Checked
        if self._selection and self._change:
            state = self._selection.state([self._change.path])
        self._checkbox.setCheckState(state)
        self._partial_note.setVisible(
            state == Qt.CheckState.PartiallyChecked and self._mode() in ("table", "after")
        )


def _about_group(change: Change) -> str:
    if change.group == "git":
        text = tr("{summary}. Git's records are taken whole or not at all.")
    else:
        text = tr("{summary}. This is a folder of packages or built files, or one that git ignores.")
    return text.format(summary=visible_line(change.summary))


def _prepare(change: Change, versions: Versions) -> _Prepared:
    comparison = compare(change, versions.tree.contents)
    pictures = [read_picture(data) if data else None for data in comparison.images or ()]
    excerpts = [Excerpt.of(table) for table in comparison.tables]
    return _Prepared(
        change.path, comparison, excerpts, pictures, versions.drawings(change) if comparison.lines else {}
    )


class ImagesView(QWidget):
    def __init__(self, before: LoadedImage | None, after: LoadedImage | None) -> None:
        super().__init__()
        sides = []
        for title, picture in ((tr("Before"), before), (tr("After"), after)):
            if picture:
                caption = f"{title} · {picture[1]}"
                side = column(Label(caption, "muted", wrap=True), (_Image(picture[0], caption), 1))
                sides.append((side, 1))
        self.setLayout(row(*sides, spacing=12, margins=12))


class _Image(QWidget):
    def __init__(self, image: QImage, name: str) -> None:
        super().__init__()
        self._image = image
        self.setAccessibleName(name)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image.isNull():
            return
        area = QRect(QPoint(1, 1), fitted_size(self._image.size(), self.size() - QSize(2, 2)))
        sharp = self._image.scaled(
            area.size() * self.devicePixelRatio(), mode=Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(self) as painter:
            painter.setPen(colours().border)
            painter.setBrush(QBrush(colours().faint, Qt.BrushStyle.Dense6Pattern))  # shows transparency
            painter.drawRect(area.adjusted(-1, -1, 0, 0))
            painter.drawImage(area, sharp)
