"""The longest time for which the window would not have answered a key, under four kinds of load."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QWidget

from measures.rig import report
from measures.window_rig import Turn, call, calling, in_a_window, scripted_model, start_task, until
from sayso.core.task import commands as c
from sayso.desktop.views.cards.approval import ApprovalCard
from sayso.desktop.views.cards.undo import UndoCard
from sayso.desktop.views.changes.files import FileList
from sayso.desktop.views.changes.lines import LinesView
from sayso.desktop.views.window.main_window import MainWindow
from sayso.desktop.views.window.task_page import TaskPage

FRAME = 1 / 60
LINES, FILES, OUTPUT_BYTES = 50_000, 10_000, 50_000_000

_TICK_MS = 2
_SETTLE_SECONDS = 1
"""Work that a step triggers, such as reloading a list, is measured as part of it."""


class StallTimer:
    """A timer on the window's thread, which is late whenever a key would be."""

    def __init__(self) -> None:
        self.stalls: dict[str, float] = {}
        self._timer = QTimer(interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._on_tick)
        self._last = self._longest = 0.0

    @asynccontextmanager
    async def during(self, step: str) -> AsyncIterator[None]:
        self._last, self._longest = time.perf_counter(), 0
        self._timer.start()
        yield
        await asyncio.sleep(_SETTLE_SECONDS)
        self._timer.stop()
        self.stalls[step] = self._longest

    def _on_tick(self) -> None:
        now = time.perf_counter()
        self._last, self._longest = now, max(self._longest, now - self._last)


Load = Callable[[TaskPage, StallTimer], Awaitable[None]]


async def measure(base: Path) -> None:
    for number, (name, (load, turn)) in enumerate(loads().items()):
        async with scripted_model(folder := base / str(number), ["Ready.", turn]):
            (folder / "work" / "ledger.txt").write_text("".join(_ledger()), encoding="utf-8")
            stalls = await in_a_window(folder, partial(_watch, load))
        idle = stalls.pop("idle")
        report(f"Longest stall, {name}", max(stalls.values()), "a frame at 60 Hz", FRAME, goal=3)
        steps = ", ".join(f"{step} {seconds * 1000:.0f}" for step, seconds in stalls.items())
        print(f"    In ms: {steps}. The same window at rest: {idle * 1000:.0f}.")


def loads() -> dict[str, tuple[Load, Turn]]:
    flood = f"yes '2026-03-01 12:00:00 INFO 已处理 a record of the import' | head -c {OUTPUT_BYTES}"
    edit = "sed -i s/pending/已结清/ ledger.txt"
    files = f"mkdir {{0..19}}; for n in {{1..{FILES}}}; do echo Record $n > $((n % 20))/$n.txt; done"
    return {
        "1,000 tokens a second": (_answer, "".join(_long_answer())),
        "50 MB of output": (_output, calling(call("bash", command=flood))),
        "a 50,000-line diff": (_diff, calling(call("bash", command=edit))),
        "a 10,000-file change set": (_change_set, calling(call("bash", command=files))),
    }


async def _watch(load: Load, window: MainWindow) -> dict[str, float]:
    """The load is the task's second turn, so that opening its page is no part of the figure."""
    page, timer = await start_task(window), StallTimer()
    await until(lambda: page.task.state.finished)
    await asyncio.sleep(_SETTLE_SECONDS)
    async with timer.during("idle"):
        await asyncio.sleep(_SETTLE_SECONDS)
    page.task.send(c.Say(text="Go on."))
    await load(page, timer)
    return timer.stalls


async def _answer(page: TaskPage, timer: StallTimer) -> None:
    async with timer.during("streaming and ending"):
        await until(lambda: page.task.running)
        await _success(page)


async def _output(page: TaskPage, timer: StallTimer) -> None:
    async with timer.during("running and ending"):
        (await _card(page)).approve.click()
        await _success(page)


async def _diff(page: TaskPage, timer: StallTimer) -> None:
    async with timer.during("arriving"):
        card = await _rehearsed(page)
        inline = await until(lambda: _shown(card, LinesView))
    assert card.request.changes
    assert card.request.changes[0].added + card.request.changes[0].removed >= LINES
    async with timer.during("scrolling"):
        await _scroll(inline)
    async with timer.during("side by side"):
        next(each for each in card.findChildren(QAbstractButton) if each.text() == "Side by side").click()
        await _scroll(beside := await until(lambda: _shown(card, LinesView)))
    async with timer.during("ticking"):
        await _press(beside, Qt.Key.Key_Home, *[Qt.Key.Key_Space, Qt.Key.Key_N] * 3)
    async with timer.during("applying and ending"):
        card.approve.click()
        await _success(page)


async def _change_set(page: TaskPage, timer: StallTimer) -> None:
    async with timer.during("arriving"):
        card = await _rehearsed(page)
    assert len(card.request.changes or ()) == FILES
    async with timer.during("browsing and ticking"):
        files = await until(lambda: _shown(card, FileList))
        await _press(files, Qt.Key.Key_Right, Qt.Key.Key_Space, Qt.Key.Key_Space)
        await _scroll(files)
    async with timer.during("applying and ending"):
        card.approve.click()
        await _success(page)
        await until(lambda: page.changes.changes)
    async with timer.during("undo preview"):
        page.task.undo_wanted.emit(c.Undo())
        await until(lambda: isinstance(undo := page.review.card, UndoCard) and undo.changes)


async def _card(page: TaskPage, but: ApprovalCard | None = None) -> ApprovalCard:
    def ready() -> ApprovalCard | None:
        card = page.review.card
        return card if isinstance(card, ApprovalCard) and card is not but and card.accepts_input else None

    return await until(ready)


async def _rehearsed(page: TaskPage) -> ApprovalCard:
    (card := await _card(page)).rehearse.click()
    return await _card(page, but=card)


async def _success(page: TaskPage) -> None:
    finished = await until(lambda: page.task.state.finished)
    assert finished.outcome == "success", finished.summary
    assert all(line.tone == "good" for line in page.task.transcript.calls.values())


def _shown(card: QWidget, kind: type[QAbstractItemView]) -> QAbstractItemView | None:
    return next((view for view in card.findChildren(kind) if view.isVisible()), None)


async def _scroll(view: QAbstractItemView) -> None:
    await _press(view, *[Qt.Key.Key_PageDown] * 10, Qt.Key.Key_End)
    for tenths in range(10):
        view.verticalScrollBar().setValue(view.verticalScrollBar().maximum() * tenths // 10)
        await asyncio.sleep(3 * FRAME)


async def _press(view: QWidget, *keys: Qt.Key) -> None:
    for key in keys:
        QTest.keyClick(view, key)
        await asyncio.sleep(3 * FRAME)


def _ledger() -> Iterator[str]:
    """Nine lines in ten will change, and each of those is two lines of the diff."""
    for n in range(LINES * 6 // 10):
        status = "disputed" if n % 100 < 10 else "pending"
        yield f"Invoice {n} of 客户 {n * 7919 % 1000}: {status}, {n * 31 % 9973}.00\n"


def _long_answer() -> Iterator[str]:
    """About 15,000 tokens. One section has a table of 200 rows and 300 lines of code."""
    for section in range(16):
        rows, functions = (200, 100) if section == 12 else (8, 5)
        yield f"## {section + 1}. Sales by region 各地区销售\n\n"
        yield "Revenue **rose** in most regions, as [the report](https://example.com) and `q1.csv` show. " * 4
        yield "\n\n" + "本季度**华东地区**的收入增长最快，退货率则保持在较低水平。" * 4 + "\n\n"
        yield from (f"- Finding {n}: 订单数量 grew by *{n * 3}%*\n" for n in range(5))
        yield "\n| Region | 城市 | Orders | Revenue | Note |\n|---|---|--:|--:|---|\n"
        yield from (f"| East {n} | 上海 | {n * 37} | {n * 1234.5:,.2f} | Above plan |\n" for n in range(rows))
        yield "\n```python\n"
        for n in range(functions):
            yield f'def total_{n}(rows):  # 合计\n    return sum(row["net"] * {n} for row in rows)\n\n'
        yield "```\n\n"
