"""The strip below the pages: the model, which can be changed here, and what the task has used."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from sayso.core.facade.common import count, dollars, tr, visible_line
from sayso.core.facade.start import display_name
from sayso.core.facade.tasks import commands as c
from sayso.desktop.state.app_state import AppState
from sayso.desktop.theme import MARGIN
from sayso.desktop.views.widgets.controls import Button, Label, tooltip
from sayso.desktop.views.widgets.layout import STRETCH, Frame, row

if TYPE_CHECKING:
    from sayso.desktop.state.live_task import LiveTask

_MAX_NAME_LENGTH = 50


class Footer(Frame):
    def __init__(self, app_state: AppState) -> None:
        super().__init__("surface")
        self._app_state = app_state
        self.menu = QMenu(self)
        self.model = Button("", self._offer_models, "quiet")
        self.model.setAccessibleName(tr("Change the model"))
        self._figures = [Label(role="muted") for _ in range(6)]
        self.worker, self.context, self.tokens, self.cached, self.cost, self.calls = self._figures
        parts = (
            self.model,
            self.worker,
            self.context,
            self.tokens,
            self.cached,
            self.cost,
            STRETCH,
            self.calls,
        )
        self.setLayout(layout := row(*parts, spacing=20, margins=(MARGIN - 4, 1, MARGIN, 1)))
        layout.addStrut(24)

    def refresh(self) -> None:
        task = self._app_state.current
        self.setVisible(task is not None)
        if task is None:
            return
        client = task.task.record.setup.client
        self.model.setVisible(not client)
        if client:
            for figure in self._figures:
                figure.hide()
            self.worker.say(tr("{client} makes the calls, over MCP").format(client=visible_line(client)))
        else:
            self._show_usage(task)

    def _show_usage(self, task: "LiveTask") -> None:
        state, limit = task.state, self._app_state.settings.limits.spend_usd
        name = _name(state.main.model.model or self._intended_model(task)) or tr("No model")
        self.model.setText(f"{name} ▾")
        helper, others = next(iter(state.helpers.values()), None), len(state.helpers) > 1
        if others:
            self.worker.say(tr("{n} helpers have work").format(n=len(state.helpers)))
        elif helper:
            text = tr("{helper} is at work, on {model}")
            self.worker.say(text.format(helper=_name(helper.started.name), model=_name(helper.model.model)))
        else:
            self.worker.say("")
        model = (helper if helper and not others else state.main).model
        usage, size = model.last_usage, model.context_tokens
        used = usage.input_tokens + usage.output_tokens
        share = (
            tr("Context {share:.0%}").format(share=used / size)
            if size
            else tr("Context {n:,} tokens").format(n=used)
        )
        self.context.say(share if used else "")
        self.tokens.say(count(state.tokens, tr("{n} token"), tr("{n} tokens")) if state.tokens else "")
        unpriced = tr("No price is known for this model, so the spending limit does not apply.")
        self.tokens.setToolTip(tooltip(unpriced) if state.unpriced and state.cost is None else "")
        self._show_cached(usage.cached_tokens, usage.input_tokens)
        about = tr("About {cost}, plus tokens with no known price") if state.unpriced else tr("About {cost}")
        self.cost.say("" if state.cost is None else about.format(cost=dollars(state.cost)))
        asks = tr("At list prices. Sayso asks after each {limit}.").format(limit=dollars(limit))
        self.cost.setToolTip(tooltip(asks) if limit else "")
        self.calls.say(
            tr("Call {n} of {most}").format(n=state.calls_made, most=task.task.record.setup.max_calls)
        )

    def _show_cached(self, cached: int, read: int) -> None:
        # Rounded down, since no request is all cached.
        self.cached.say(tr("{percent}% cached").format(percent=100 * cached // read) if cached else "")
        text = tr(
            "The server had {cached:,} of the last request’s {read:,} tokens in its cache, "
            "which makes them quicker and cheaper to read."
        )
        self.cached.setToolTip(tooltip(text.format(cached=cached, read=read)))

    def _intended_model(self, task: "LiveTask") -> str:
        """Until a task has started, only its setup names one."""
        setup = task.task.record.setup
        profile = (
            self._app_state.settings.llm.get(setup.profile)
            if isinstance(setup.profile, str)
            else setup.profile
        )
        return display_name(profile) if profile and setup.needs_model else ""

    def _offer_models(self) -> None:
        if (task := self._app_state.current) is None:
            return
        self.menu.clear()
        for name, label in self._app_state.models.items():
            action = self.menu.addAction(
                label.replace("&", "&&"), partial(task.send, c.SetModel(profile=name))
            )
            action.setCheckable(True)
            action.setChecked(name == (task.state.main.model.profile or task.task.record.setup.profile))
        self.menu.addAction(tr("Add more in Settings, under Models")).setEnabled(False)
        corner = self.model.mapToGlobal(self.model.rect().topLeft())
        corner.setY(corner.y() - self.menu.sizeHint().height())
        self.menu.popup(corner)


def _name(text: str) -> str:
    return visible_line(text[:_MAX_NAME_LENGTH])
