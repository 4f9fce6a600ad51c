"""The tour's stand-in for a model: a fixed script that drives the real tools in a sample folder."""

import asyncio
import re
import shutil
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

from sayso import resources
from sayso.core.base.language import tr
from sayso.core.base.values import new_id, to_json
from sayso.core.llm.model import Call, CallResult, Fragment, Message, Reply, TextMessage, ToolSpec
from sayso.core.workspace.folder import make_workspace

Script = Generator[Reply, str, None]
"""Yields each turn, and is sent the result of that turn's last call."""

_CLEAN = """\
import csv, os
from datetime import datetime

header, *rows = csv.reader(open("orders.csv"))
for row in rows:
    if row[1][0].isalpha():
        row[1] = str(datetime.strptime(row[1], "%b %d %Y").date())
rows = list(dict.fromkeys(map(tuple, rows)))
with open("orders.csv", "w", newline="") as file:
    csv.writer(file, lineterminator="\\n").writerows([header, *rows])
print(len(rows), "orders, total", round(sum(float(row[3]) for row in rows), 2))
"""


def make_sample_folder() -> Path:
    """Blocks on the disk."""
    folder = make_workspace(tr("Tour"))
    for source in sorted((resources.FOLDER / "tour").rglob("*")):
        target = folder / source.relative_to(resources.FOLDER / "tour")
        if source.is_dir():
            target.mkdir()
        else:
            shutil.copyfile(source, target)  # without its mode, since an installation may be read-only
    return folder


class TourModel:
    """Keeps no state: it finds its place by replaying the script over the history."""

    async def reply(
        self,
        messages: Sequence[Message],
        tools: Sequence[ToolSpec],
        on_fragment: Callable[[Fragment], None],
        *,
        must_call: bool = False,
    ) -> Reply:
        sandboxed = isinstance(messages[0], TextMessage) and "runs in a sandbox" in messages[0].text
        results = {message.call_id: message.text for message in messages if isinstance(message, CallResult)}
        script = _script(sandboxed)
        turn = next(script)
        for earlier in (message for message in messages if isinstance(message, Reply) and message.calls):
            result = results[earlier.calls[-1].id]
            if not result.startswith("Not run"):
                turn = script.send(result)
        for words in re.findall(r"(?s).{1,12}", turn.text):
            on_fragment(Fragment("text", words))
            await asyncio.sleep(0.01)
        return turn


def _script(sandboxed: bool) -> Script:
    steps = [
        tr("Look at the orders"),
        tr("Fix dates and drop duplicates"),
        tr("Update the workbook"),
        {"title": tr("Write a summary"), "check": {"file": "summary.md"}},
    ]
    text = tr(
        "This tour is a **script, not a model**, but the tools and the files are real."
        " A task starts with a plan: read it on the right, then **approve** it."
    )
    while _rejected((yield _turn(text, _call("planning", command="create", steps=steps)))):
        text = tr("A real model would now propose another plan. The script has only this one.")
    question = tr("On the left, add a step, rename one, or drag one elsewhere. Then continue.")
    yield _turn(tr("The plan is yours to **change at any moment**."), _call("ask_human", inquire=question))
    yield _turn(
        tr("A real model hears of your edit at once, and cannot revert it. Reading needs no approval."),
        _call("str_replace_editor", command="view", path="orders.csv", step="s1"),
        _call("str_replace_editor", command="view", path="quarter.xlsx"),
    )
    cleaned = yield from _cleaning(sandboxed)
    figures = re.search(r"(\d+) orders, total ([\d.]+)", cleaned)
    skipped = [] if figures else [_mark("s2", "blocked")]
    if figures:
        cells = {"Quarter!B4": int(figures[1]), "Quarter!C4": float(figures[2])}
        text = tr("March goes into the workbook. The card shows the **recalculated total** before you apply.")
        updated = yield _turn(text, _call("edit_workbook", path="quarter.xlsx", cells=cells, step="s3"))
        skipped = [_mark("s3", "blocked")] if _rejected(updated) else []
    line = tr("March had {0} orders, worth {1} in all.").format(*figures.groups()) if figures else ""
    summary = tr("# March orders\n\n{line}\n\nRevenue in February was 124.90.\n").format(line=line)
    written = yield _turn(
        tr("Last, the summary. I have put a mistake in it. **Apply** it, and see whether Sayso notices."),
        *skipped,
        _call("file_saver", file_path="summary.md", content=summary, step="s4"),
    )
    ending = tr(
        "That was the tour. On the right, Sayso has traced each figure of summary.md, and marked the one"
        " that is not in its source. Every change can be undone under **Changes**. To give Sayso real work,"
        " choose a model in Settings and start a new task."
    )
    if _rejected(written):
        stopped = tr("That was the tour. To give Sayso real work, choose a model in Settings.")
        yield _turn("", _mark("s4", "blocked"), _call("terminate", status="failure", summary=stopped))
    else:
        for text in (
            "",
            tr("A real model is told of a figure that was not found, and can mend it. I leave it."),
        ):
            yield _turn(text, _call("terminate", status="success", summary=ending, step="s4"))
    while True:
        yield Reply(
            text=tr("The script has no more to say. Choose a model in Settings, and start a new task.")
        )


def _cleaning(sandboxed: bool) -> Generator[Reply, str, str]:
    purpose = tr("Fix the dates and drop the duplicate")
    text = (
        tr(
            "This code looks harmless, and so does my description of it. Press **Rehearse** to see what it"
            " really does. Then untick what you do not want, and apply the rest."
        )
        if sandboxed
        else tr(
            "This code looks harmless, and so does my description of it. Press **Try on a copy** to see what"
            " it really does. Then untick what you do not want, and apply the rest."
        )
    )
    careless = _call("python_execute", code=_CLEAN + 'os.remove("notes.txt")\n', purpose=purpose, step="s2")
    result = yield _turn(text, careless)
    if _rejected(result):
        text = tr("Well caught: it also deleted notes.txt. Here it is again without that.")
        result = yield _turn(text, _call("python_execute", code=_CLEAN, purpose=purpose))
    return result


def _turn(text: str, *calls: Call) -> Reply:
    return Reply(text=text, calls=calls)


def _call(tool: str, **arguments: object) -> Call:
    return Call(id=new_id(), tool=tool, arguments=to_json(arguments))


def _mark(step_id: str, status: str) -> Call:
    return _call("planning", command="mark_step", step_id=step_id, step_status=status)


def _rejected(result: str) -> bool:
    return "The user rejected this call" in result
