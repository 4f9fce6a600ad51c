"""The chosen file, in the view that suits it, or the reason why there is nothing to see."""

import asyncio

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QSizePolicy, QWidget

from sayso.core.facade.common import tr, visible_line
from sayso.core.facade.previews import Workbook
from sayso.desktop.state.documents import MAX_CHARACTERS, Article
from sayso.desktop.state.jobs import Jobs
from sayso.desktop.state.previews import DocumentPreview, Preview, TextPreview, WebPage
from sayso.desktop.state.results import TaskResults
from sayso.desktop.theme import MARGIN, TIGHT
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.results.sheets import SheetsView
from sayso.desktop.views.widgets.article import ArticleView, article_view
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label
from sayso.desktop.views.widgets.layout import Frame, RoundedBox, clear, column, row
from sayso.desktop.views.widgets.pages import DocumentView, PagesView
from sayso.desktop.views.widgets.picture import read_picture
from sayso.desktop.views.widgets.web_page import WebPageView

_MAX_CAPTION = 500


class PreviewView(QWidget):
    view_changed = Signal()

    def __init__(self, results: TaskResults) -> None:
        super().__init__()
        self._made, self._shown = results, results.preview
        self._holder, self._jobs = column(), Jobs(self, self._show_message)
        self._caption, self._about = ElidedLabel(role="muted"), ""
        self.view: QWidget = QWidget()
        self.zoom = Button(tr("Zoom in"), self._fit, "quiet")
        self.zoom.setCheckable(True)
        self.phone = Button(tr("Phone width"), self._fit, "quiet")
        self.phone.setCheckable(True)
        self._reload = Button(tr("Reload"), results.reload, "quiet")
        self._as_pages: bool | None = None
        """The user's choice for the file that is shown, if they have made one."""
        self.other_view = Button("", self._switch, "quiet")
        foot = row((self._caption, 1), self.other_view, self.zoom, self.phone, self._reload, spacing=TIGHT)
        self.setLayout(column((RoundedBox(Frame("clear", self._holder)), 1), foot, spacing=2))
        results.preview_changed.connect(self._on_preview_changed)
        results.sources_changed.connect(self._mark_links)
        self._on_preview_changed()

    def _on_preview_changed(self) -> None:
        results = self._made
        if results.preview is None:
            self._jobs.cancel()
            self._as_pages = None
            if results.failure:
                self._show_message(tr("This file cannot be previewed.") + f"\n{results.failure}")
            elif results.loading:
                self._show_message(tr("Preparing the preview…"))
        elif results.preview is not self._shown:
            self._jobs.cancel()
            self._jobs.start(self._show(results.preview))
        self._shown = results.preview
        self._reload.setVisible(results.chosen is not None)
        self.other_view.setVisible(
            isinstance(results.preview, DocumentPreview) and bool(results.preview.text)
        )
        self._describe()

    def show_text(self) -> None:
        """Changes from a document's pages to its text, in which claims can be underlined."""
        if isinstance(self.view, DocumentView) and not self.other_view.isHidden():
            self._switch()

    def say(self, text: str) -> None:
        """Under the file, in place of its usual caption."""
        self._caption.setText(visible_line(text[:_MAX_CAPTION]) or self._about)

    def _switch(self) -> None:
        if self._shown is not None:
            self._as_pages = not isinstance(self.view, DocumentView)
            self._jobs.cancel()
            self._jobs.start(self._show(self._shown))

    def _on_pages_drawn(self, caption: str) -> None:
        self._about = caption
        self.zoom.setVisible(bool(self.view.findChild(PagesView)))
        self._fit()
        self._describe()

    async def _show(self, preview: Preview) -> None:
        match preview:
            case WebPage():
                self.set_view(self._web_page(preview), tr("Running offline"))
            case bytes():
                image, about = await asyncio.to_thread(read_picture, preview)
                if image.isNull():
                    self._show_message(tr("This file cannot be previewed: {reason}.").format(reason=about))
                else:
                    self.set_view(Canvas(image, tr("Picture")), about)
            case Workbook():
                self.set_view(SheetsView(preview), "")
            case DocumentPreview(name, data, text):
                is_table = isinstance(text, Workbook)
                if text is None or (not is_table if self._as_pages is None else self._as_pages):
                    self.set_view(DocumentView(name, data, on_ready=self._on_pages_drawn), "")
                    self.other_view.setText(tr("Show the cells") if is_table else tr("Show the text"))
                else:
                    await self._show(text)
                    self.other_view.setText(tr("Show as pages"))
            case Article():
                self.set_view(await article_view(preview), _cut_note(preview.cut))
                self._mark_links()
            case TextPreview():
                self.set_view(self._text(preview), _cut_note(preview.cut))

    def _web_page(self, page: WebPage) -> WebPageView:
        view = WebPageView(page)
        if isinstance(old := self.view, WebPageView) and old.page.path == page.path:
            view.image, view.top = old.image, old.top
        view.surveyed.connect(self._made.take_survey)
        view.failed.connect(self._made.fail)
        view.file_wanted.connect(self._made.choose)
        view.hovered.connect(self.say)
        return view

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
        self.set_view(label, "")

    def set_view(self, view: QWidget, about: str) -> None:
        """A new version of the same file keeps the scroll position and the focus."""
        old, self.view, self._about = self.view, view, about
        focused = old.hasFocus()
        top = old.verticalScrollBar().value() if isinstance(old, QAbstractScrollArea) else 0
        clear(self._holder)
        self._holder.addWidget(view)
        view.show()
        self._holder.activate()
        self.zoom.setVisible(isinstance(view, Canvas))
        self.phone.setVisible(isinstance(view, WebPageView))
        self._fit()
        self._describe()
        if isinstance(view, QAbstractScrollArea):
            view.verticalScrollBar().setValue(top)
        if focused:
            view.setFocus()
        self.view_changed.emit()

    def _fit(self) -> None:
        if isinstance(self.view, WebPageView):
            self.view.show_as_phone(self.phone.isChecked())
        elif zoomable := self.view if isinstance(self.view, Canvas) else self.view.findChild(PagesView):
            zoomable.fit(not self.zoom.isChecked())

    def _describe(self) -> None:
        results = self._made
        self._caption.setText(tr("Updating…") if results.loading and results.preview else self._about)

    def _mark_links(self) -> None:
        if article := self.view.findChild(ArticleView):
            article.mark(self._made.links)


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
