"""The chosen file, in the view that suits it, or the reason why there is nothing to see."""

import asyncio
import html
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QSizePolicy, QWidget

from sayso.core.facade.common import count, tr, visible_line
from sayso.core.facade.previews import MAX_HEIGHT, Rendering, Workbook, forms_of
from sayso.desktop.state.documents import MAX_CHARACTERS, Article
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.previews import DocumentPreview, Preview, TextPreview
from sayso.desktop.state.results import TaskResults
from sayso.desktop.theme import GAP, MARGIN, TIGHT
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.results.sheets import SheetsView
from sayso.desktop.views.widgets.article import ArticleView, article_view
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.layout import Frame, RoundedBox, clear, column, row
from sayso.desktop.views.widgets.pages import DocumentView, PagesView
from sayso.desktop.views.widgets.paths import pick_new_file
from sayso.desktop.views.widgets.picture import read_picture


class PreviewView(QWidget):
    view_changed = Signal()

    def __init__(self, results: TaskResults) -> None:
        super().__init__()
        self._made, self._shown = results, results.preview
        self._holder, self._jobs = column(), Jobs(self, self._show_message)
        self._caption, self._about = ElidedLabel(role="muted"), ""
        self._warning = Label(role="banner", tone="warn")
        self.view: QWidget = QWidget()
        self.zoom = Button(tr("Zoom in"), self._fit, "quiet")
        self.zoom.setCheckable(True)
        self._refresh = Button(tr("Refresh"), results.reload, "quiet")
        self._as_pages: bool | None = None
        """The user's choice for the file that is shown, if they have made one."""
        self.other_view = Button("", self._switch, "quiet")
        self.save_as, self._saving = Button(tr("Save as"), role="menu"), Jobs(self, self._warning.say)
        self.save_as.setMenu(menu := QMenu(self.save_as))
        menu.aboutToShow.connect(partial(self._offer_forms, menu))
        foot = row((self._caption, 1), self.other_view, self.zoom, self.save_as, self._refresh, spacing=TIGHT)
        box = RoundedBox(Frame("clear", self._holder))
        self.setLayout(column(self._warning, (box, 1), foot, spacing=6, margins=(0, GAP, 0, 0)))
        results.preview_changed.connect(self._on_preview_changed)
        results.sources_changed.connect(self._warn)
        self._on_preview_changed()

    def _on_preview_changed(self) -> None:
        results = self._made
        if results.preview is None:
            self._jobs.cancel()
            self._as_pages = None
            if results.failure:
                self._show_message(tr("This file cannot be previewed.") + f"\n{results.failure}")
            else:
                self._show_message(
                    tr("Preparing the preview…") if results.loading else tr("There is no file to preview.")
                )
        elif results.preview is not self._shown:
            self._jobs.cancel()
            self._jobs.start(self._show(results.preview))
        self._shown = results.preview
        self._refresh.setVisible(results.chosen is not None)
        self.save_as.setVisible(results.preview is not None and bool(forms_of(results.chosen or "")))
        self.other_view.setVisible(
            isinstance(results.preview, DocumentPreview | Rendering) and bool(results.preview.text)
        )
        self._describe()
        self._warn()

    def show_text(self) -> None:
        """Changes from a picture of the file to its text, in which claims can be underlined."""
        if isinstance(self.view, DocumentView | Canvas) and not self.other_view.isHidden():
            self._switch()

    def _switch(self) -> None:
        if self._shown is not None:
            self._as_pages = not isinstance(self.view, DocumentView | Canvas)
            self._jobs.cancel()
            self._jobs.start(self._show(self._shown))

    def _offer_forms(self, menu: QMenu) -> None:
        path = self._made.chosen or ""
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
        source = self._made.folder / path
        stem = tr("{name} (one file)").format(name=source.stem) if source.suffix == ending else source.stem

        def save(target: Path) -> None:
            self._saving.start(
                self._save(path, target if target.suffix.lower() == ending else Path(f"{target}{ending}"))
            )

        pick_new_file(self.window(), tr("Save as"), source.with_name(stem + ending), ending[1:].upper(), save)

    async def _save(self, path: str, target: Path) -> None:
        self._caption.setText(tr("Saving…"))
        try:
            files = await self._made.save_as(path, target)
        finally:
            self._describe()
        self._caption.setText(tr("Saved as {names}").format(names=tr(", ").join(file.name for file in files)))

    def _on_pages_drawn(self, caption: str) -> None:
        self._about = caption
        self.zoom.setVisible(bool(self.view.findChild(PagesView)))
        self._fit()
        self._describe()

    async def _show(self, preview: Preview) -> None:
        match preview:
            case Rendering() if self._as_pages is False:
                lines = preview.text[:MAX_CHARACTERS].splitlines()
                markup = "".join(f"<p>{html.escape(line)}</p>" for line in lines if line.strip())
                self._set_view(await article_view(Article(markup, {}, (), (), False)), "")
                self.other_view.setText(tr("Show the page"))
            case Rendering():
                self.other_view.setText(tr("Show the text"))
                image = await asyncio.to_thread(lambda: QImage.fromData(preview.picture))
                view = Canvas(image, tr("Picture of the page"))
                view.setAccessibleDescription(preview.text[:2000])
                about = (
                    tr("The top of the page, offline") if preview.height > MAX_HEIGHT else tr("Shown offline")
                )
                self._set_view(view, " · ".join(filter(None, (about, visible_line(preview.title)))))
            case bytes():
                image, about = await asyncio.to_thread(read_picture, preview)
                if image.isNull():
                    self._show_message(tr("This file cannot be previewed: {reason}.").format(reason=about))
                else:
                    self._set_view(Canvas(image, tr("Picture")), about)
            case Workbook():
                self._set_view(SheetsView(preview), "")
            case DocumentPreview(name, data, text):
                is_table = isinstance(text, Workbook)
                if text is None or (not is_table if self._as_pages is None else self._as_pages):
                    self._set_view(DocumentView(name, data, on_ready=self._on_pages_drawn), "")
                    self.other_view.setText(tr("Show the cells") if is_table else tr("Show the text"))
                else:
                    await self._show(text)
                    self.other_view.setText(tr("Show as pages"))
            case Article():
                self._set_view(await article_view(preview), _cut_note(preview.cut))
                self._warn()
            case TextPreview():
                self._set_view(self._text(preview), _cut_note(preview.cut))

    def _text(self, preview: TextPreview) -> CodeView:
        view = CodeView()
        view.setAccessibleName(tr("Text"))
        view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        view.show_code(preview.text, self._made.chosen or "")
        return view

    def _show_message(self, text: str) -> None:
        label = Label(text, "muted", wrap=True)
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        label.setMargin(MARGIN)
        self._set_view(label, "")

    def _set_view(self, view: QWidget, about: str) -> None:
        """A new version of the same file keeps the scroll position and the focus."""
        old, self.view, self._about = self.view, view, about
        focused = old.hasFocus()
        top = old.verticalScrollBar().value() if isinstance(old, QAbstractScrollArea) else 0
        clear(self._holder)
        self._holder.addWidget(view)
        view.show()
        self._holder.activate()
        self.zoom.setVisible(isinstance(view, Canvas))
        self._fit()
        self._describe()
        if isinstance(view, QAbstractScrollArea):
            view.verticalScrollBar().setValue(top)
        if focused:
            view.setFocus()
        self.view_changed.emit()

    def _fit(self) -> None:
        if zoomable := self.view if isinstance(self.view, Canvas) else self.view.findChild(PagesView):
            zoomable.fit(not self.zoom.isChecked())

    def _describe(self) -> None:
        results = self._made
        self._caption.setText(tr("Updating…") if results.loading and results.preview else self._about)

    def _warn(self) -> None:
        results = self._made
        warnings = [*results.problems]
        if unseen := [*results.links.values()].count("unseen"):
            one, many = tr("{n} link never seen"), tr("{n} links never seen")
            warnings.append(count(unseen, one, many))
        self._warning.say(" · ".join(warnings))
        if article := self.view.findChild(ArticleView):
            article.mark(results.links)


def _cut_note(cut: bool) -> str:
    return tr("The first {n:,} characters").format(n=MAX_CHARACTERS) if cut else ""


class Canvas(QAbstractScrollArea):
    """A picture that scrolls, at the pane's width or at its own."""

    def __init__(self, image: QImage, name: str) -> None:
        super().__init__()
        self.image, self._fitted = image, True
        self.setAccessibleName(name)
        self.setProperty("role", "readable")

    def fit(self, fitted: bool) -> None:
        bar, before = self.verticalScrollBar(), self._scale()
        top, self._fitted = bar.value(), fitted
        self._measure()
        bar.setValue(round(top * self._scale() / before))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Scales only what is in view. A painter's own scaling would make small text ragged."""
        scale, room = self._scale(), self.viewport().size()
        left, top = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        seen = QRectF(left / scale, top / scale, room.width() / scale, room.height() / scale).toAlignedRect()
        part = self.image.copy(seen.intersected(self.image.rect()))
        size = (part.size() * scale).expandedTo(QSize(1, 1))
        part = part.scaled(size * self.devicePixelRatio(), mode=Qt.TransformationMode.SmoothTransformation)
        with QPainter(self.viewport()) as painter:
            indent = max(room.width() - size.width(), 0) // 2
            painter.drawImage(QRectF(indent, 0, size.width(), size.height()), part)

    def _scale(self) -> float:
        # Room is always left for the bar, or its coming would change the height that decides on it.
        room = self.contentsRect().width() - self.verticalScrollBar().sizeHint().width()
        return min(max(room, 1) / self.image.width(), 1) if self._fitted else 1

    def _measure(self) -> None:
        size, room = self.image.size() * self._scale(), self.viewport().size()
        for bar, whole, shown in (
            (self.horizontalScrollBar(), size.width(), room.width()),
            (self.verticalScrollBar(), size.height(), room.height()),
        ):
            bar.setRange(0, max(whole - shown, 0))
            bar.setPageStep(shown)
            bar.setSingleStep(30)
