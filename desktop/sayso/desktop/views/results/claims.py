"""One claim at a time, beside the passage or the script that it rests on."""

import html
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal

from sayso.core.facade.common import tr, visible, visible_line
from sayso.core.facade.tasks import Claim, Opinion, claim_counts, finding_in_words, opinion_in_words
from sayso.core.facade.tasks import commands as c
from sayso.desktop.state.entries import call_text
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP, MARGIN, TIGHT, colours
from sayso.desktop.views.code.view import CodeView
from sayso.desktop.views.results.saved_copy import SavedCopy, about
from sayso.desktop.views.results.underlines import Mark, is_doubted
from sayso.desktop.views.widgets.controls import Button, ElidedLabel, Label, restyle
from sayso.desktop.views.widgets.layout import Frame, column, row
from sayso.desktop.views.widgets.prose import Prose

_SCRIPT_HEIGHT = 96
_MAX_SHOWN = 320


class ClaimPanel(Frame):
    chosen = Signal(object)
    """The user has stepped to this mark."""

    def __init__(self, task: LiveTask) -> None:
        super().__init__("box")
        self._task = task
        self.marks: Sequence[Mark] = ()
        self.mark: Mark | None = None
        self._status, self._claim, self._counts = Label(role="pill"), ElidedLabel(), ElidedLabel(role="muted")
        self.passage, self.script = Prose(tr("Passage")), CodeView()
        self.script.setAccessibleName(tr("The code that worked it out"))
        self.script.setFixedHeight(_SCRIPT_HEIGHT)
        self._opinion, self._source = Label(role="muted", wrap=True), ElidedLabel(role="muted")
        self._copy = Button(tr("Open the saved copy"), self._open_copy)
        self._fix = Button(tr("Ask to fix it"), self._ask_to_fix)
        back, on = Button("‹", partial(self._step, -1), "quiet"), Button("›", partial(self._step, 1), "quiet")
        back.setAccessibleName(tr("Previous claim"))
        on.setAccessibleName(tr("Next claim"))
        self._counts.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        head = row(self._status, (self._claim, 1), (self._counts, 2), back, on)
        foot = row((self._source, 1), self._copy, self._fix)
        parts = (head, self.passage, self.script, self._opinion, foot)
        self.setLayout(column(*parts, spacing=TIGHT, margins=(MARGIN - TIGHT, GAP, MARGIN - TIGHT, GAP)))
        self.refresh()

    def refresh(self) -> None:
        """Begins with the first that needs a look."""
        finished = self._task.state.finished
        self.marks = [*finished.claims, *filter(is_doubted, finished.opinions)] if finished else []
        self._counts.setText(claim_counts(finished.claims) if finished else "")
        self.mark = None
        self.setVisible(bool(self.marks))
        if self.marks:
            self.show_mark(next(filter(is_doubted, self.marks), self.marks[0]))

    def show_mark(self, mark: Mark) -> None:
        self.mark, state = mark, self._task.state
        is_claim = isinstance(mark, Claim)
        status = finding_in_words(mark) if isinstance(mark, Claim) else tr("Doubted by the reviewer")
        self._status.say(status, "warn" if is_doubted(mark) else "good")
        self._claim.setText(visible_line(mark.text if isinstance(mark, Claim) else mark.sentence))
        self.passage.setHtml(_passage(mark))
        call = self._task.transcript.calls.get(mark.call_id or "") if isinstance(mark, Claim) else None
        self.script.setVisible(call is not None)
        if call:
            self.script.show_code(*call_text(call.tool, call.arguments))
        opinions = state.finished.opinions if state.finished and is_claim else ()
        opinion = (
            mark
            if isinstance(mark, Opinion)
            else next((o for o in opinions if o.sentence == mark.sentence), None)
        )
        self._opinion.say(visible_line(opinion_in_words(opinion)) if opinion else "")
        self._source.setText(self._source_line(mark))
        self._copy.setVisible(mark.source in state.copies)
        self._fix.setVisible(not self._task.task.record.setup.client)
        restyle(self._fix, role="primary" if is_doubted(mark) else "plain")

    def _source_line(self, mark: Mark) -> str:
        state = self._task.state
        if mark.source in state.copies:
            return about(state.sources[mark.source])
        if mark.source:
            return tr("It cites {address}, whose text the task never read.").format(
                address=visible_line(mark.source)
            )
        is_said = isinstance(mark, Claim) and mark.status == "found" and not mark.call_id
        return tr("From your own words") if is_said else ""

    def _step(self, by: int) -> None:
        at = next(at for at, mark in enumerate(self.marks) if mark is self.mark)
        self.chosen.emit(self.marks[(at + by) % len(self.marks)])

    def _open_copy(self) -> None:
        state = self._task.state
        if self.mark and (url := self.mark.source):
            SavedCopy(self.window(), state.sources[url], state.copies[url], self.mark.passage or "").show()

    def _ask_to_fix(self) -> None:
        if mark := self.mark:
            # The rest is quoted, or a wrong figure would count as something that the user had said.
            text = tr("Check this against its source, and correct it:")
            doubt = (
                f"{mark.text}: {finding_in_words(mark)}"
                if isinstance(mark, Claim)
                else opinion_in_words(mark)
            )
            quoted = (
                f"> {visible_line(line)}" for line in (mark.sentence, mark.path or tr("the summary"), doubt)
            )
            self._task.send(c.Say(text="\n".join([text, *quoted])))


def _passage(mark: Mark) -> str:
    """As HTML, with the figure picked out."""
    if not mark.passage:
        is_computed = isinstance(mark, Claim) and mark.status == "computed"
        said = tr("This code wrote it, and the number is not typed in the code.") if is_computed else ""
        return html.escape(said or tr("No passage comes near it."))
    match = mark.match if isinstance(mark, Claim) else ""
    at = max(mark.passage.find(match) - _MAX_SHOWN // 2, 0) if len(mark.passage) > _MAX_SHOWN else 0
    shown = "…" * (at > 0) + mark.passage[at : at + _MAX_SHOWN] + "…" * (len(mark.passage) > at + _MAX_SHOWN)
    text, picked = (html.escape(visible(each)) for each in (shown, match))
    soft = colours().warn_soft if is_doubted(mark) else colours().good_soft
    if picked:
        text = text.replace(picked, f'<b style="background-color: {soft.name()}">{picked}</b>', 1)
    lead = tr("The nearest passage: ") if isinstance(mark, Claim) and not mark.is_traced else ""
    return f'<span style="color: {colours().muted.name()}">{html.escape(lead)}</span>' + text.replace(
        "\n", "<br>"
    )
