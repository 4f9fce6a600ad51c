"""The current plan."""

from sayso.core.facade.common import tr
from sayso.core.facade.tasks import events as e
from sayso.desktop.state.labels import Activity
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.theme import GAP, MARGIN
from sayso.desktop.views.plan.helpers import StepHelpers
from sayso.desktop.views.plan.steps import StepList
from sayso.desktop.views.widgets.controls import Button, Label
from sayso.desktop.views.widgets.layout import STRETCH, Frame, column, row, scrolling


class PlanPanel(Frame):
    def __init__(self, task: LiveTask) -> None:
        super().__init__("panel")
        self._task = task
        self.steps = StepList()
        self.helpers: dict[str, StepHelpers] = {}
        self._count, self._hint = Label(role="section"), Label(role="muted", wrap=True)
        self.add = add_step_button(self.steps)
        self._title = Label(tr("PLAN"), "section")
        heading = row(self._title, STRETCH, self._count, margins=(0, 0, 0, GAP))
        body = column(
            heading,
            self._hint,
            self.steps,
            self.add,
            STRETCH,
            spacing=2,
            margins=(13, MARGIN, 13, MARGIN),
        )
        self.setLayout(column(scrolling(body)))
        self.steps.edit_wanted.connect(task.edit_plan)
        task.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state = self._task.state
        steps = state.plan.steps
        done = sum(step.status in ("completed", "verified") for step in steps)
        self._count.setText(tr("{done} OF {all}").format(done=done, all=len(steps)) if steps else "")
        self._hint.say(
            "" if steps else tr("No plan yet. The agent proposes one for longer work, or you can start one.")
        )
        self.setFocusProxy(self.steps if steps else self.add)
        activity: Activity = "waiting" if state.requests else "working"
        self.steps.show_steps(steps, "ended" if state.finished else activity)
        self._show_helpers()

    def _show_helpers(self) -> None:
        by_step: dict[str, list[e.HelperStarted]] = {}
        for helper in self._task.state.helpers.values():
            if not helper.is_stopped:
                by_step.setdefault(helper.started.step_id, []).append(helper.started)
        for step_id in self.helpers.keys() - by_step.keys():
            self.helpers[step_id].hide()
            self.helpers.pop(step_id).deleteLater()
        for step_id, started in by_step.items():
            if step_id not in self.helpers:
                self.helpers[step_id] = StepHelpers(self._task)
            self.helpers[step_id].show_helpers(started)
        self.steps.attach(self.helpers)


def add_step_button(steps: StepList) -> Button:
    button = Button("+    " + tr("Add a step"), steps.add_step, "link")
    button.setObjectName("add_step")
    button.setAccessibleName(tr("Add a step"))
    return button
