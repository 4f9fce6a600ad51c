"""Opening a long task, in a Sayso that has just been launched."""

import asyncio
import statistics
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from measures.rig import report
from measures.window_rig import Turn, call, calling, in_a_window, scripted_model, until
from sayso.core.app.tasks import create_task
from sayso.core.store.log import Setup
from sayso.core.task import commands as c
from sayso.core.task import events as e
from sayso.desktop.state.live_task import LiveTask
from sayso.desktop.views.conversation.messages import AnswerView
from sayso.desktop.views.window.main_window import MainWindow

SHORT, LONG, ROUNDS = 1_000, 10_000, 3

_REPLIES_A_TURN = 5
_SETTLING_SECONDS = 3
"""Between the launch and the click."""


async def measure(base: Path) -> None:
    """Both tasks are really run, though with no page to draw, and then opened in turn."""
    folders = [base / str(events) for events in (SHORT, LONG)]
    for folder, events in zip(folders, (SHORT, LONG), strict=True):
        async with scripted_model(folder, _script()):
            await in_a_window(folder, partial(_work, events))
    rounds = [[await in_a_window(folder, _open) for folder in folders] for _ in range(ROUNDS)]
    short, long = map(statistics.median, zip(*rounds, strict=True))
    report(f"Opening a task of {LONG:,} events", long, f"one of {SHORT:,}", short, goal=2)


def _script() -> Iterator[Turn]:
    """Each reply makes a file, reads it, edits it and runs a command."""
    for n in count():
        path, saying = f"notes/{n % 50}.txt", f"Now for **part {n}**: 先整理这一部分的数据，再核对合计。"
        lines = "".join(f"Line {line} of part {n}: 收入 {line * n}\n" for line in range(30))
        yield calling(
            call("file_saver", file_path=path, content=lines),
            call("str_replace_editor", command="view", path=path),
            call("str_replace_editor", command="str_replace", path=path, old_str="Line 7 ", new_str="七 "),
            call("bash", command=f"head -20 {path}"),
            saying=saying,
        )
        if (n + 1) % _REPLIES_A_TURN == 0:
            yield "The parts so far are *done*."


async def _work(events: int, window: MainWindow) -> None:
    services, stored = window.app_state.services, 0
    setup = Setup(workspace=str(services.home.data.with_name("work")))
    task = LiveTask(await create_task(services, "Benchmark", setup), services, window)

    def on_event(event: e.Event) -> None:
        nonlocal stored
        stored += isinstance(event, e.Stored)
        if isinstance(event, e.ApprovalRequested):
            task.send(c.Approve(request_id=event.request_id))
        elif isinstance(event, e.TaskFinished) and event.outcome == "success" and stored < events:
            task.send(c.Say(text="Go on. 请继续。"))

    task.event_received.connect(on_event)
    task.send(c.Say(text="Benchmark"))
    await until(lambda: (end := task.state.finished) and (stored >= events or end.outcome != "success"))
    assert stored >= events, task.state.finished
    await task.close()


async def _open(window: MainWindow) -> float:
    """Seconds from the click until the conversation, and the result or the changes, are painted."""
    await asyncio.sleep(_SETTLING_SECONDS)
    began = time.perf_counter()
    await window.app_state.reopen(window.app_state.records[0].task_id)
    page = window.page
    assert page
    answers = [view.text for view in page.history.views.values() if isinstance(view, AnswerView)]
    await until(lambda: all(answer.toPlainText() for answer in answers if answer.isVisible()), every=0.002)
    await until(lambda: page.results.state.files or page.changes.changes, every=0.002)
    window.repaint()
    return time.perf_counter() - began
