import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sayso.core.export.document import (
    Code,
    Document,
    Items,
    Quote,
    TextLine,
    TrailEntry,
    as_html,
    as_markdown,
)
from sayso.core.export.trail import audit_trail
from sayso.core.llm.model import Call, Reply, Usage
from sayso.core.store.log import Setup, TaskRecord
from sayso.core.task import commands as c
from sayso.core.task import events as e
from support import PATIENCE
from support.driving import bash, mark, plan, save, view
from support.endpoint import Turn, call


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def read(markup, form):
    return Page(
        markup
        if form == "html"
        else MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markup)
    )


def in_order(text, *phrases):
    for phrase in phrases:
        assert phrase in text, phrase
        text = text.partition(phrase)[2]


@pytest.mark.parametrize("form", ["markdown", "html"])
async def test_the_trail_tells_the_whole_task(driver, export, form):
    driver.settings('[rules]\nallow_commands = ["ls"]')
    driver.write({"notes.txt": "old\n"})
    await driver.start(
        plan({"title": "整理订单", "check": {"table": "a.csv"}}, "Tidy"),
        Turn("First a look.") + view("notes.txt") + bash("ls") + bash("rm notes.txt") + bash("echo never"),
        call("ask_human", inquire="Which month?"),
        save("a.csv", "id\n1\n"),
        mark("s1") + call("terminate", status="success", summary="都好了"),
        text="整理三月的订单",
    )
    driver.approve(await driver.card())
    driver.decide(c.Reject, await driver.card(), reason="会计要用")
    question = await driver.next(e.QuestionAsked)
    steps = driver.task.state.plan.steps
    driver.send(c.EditPlan(base_version=1, steps=[steps[0].spec, "Chart"]))
    driver.decide(c.Answer, question, text="March")
    driver.decide(c.Edit, await driver.card(), arguments={"file_path": "a.csv", "content": "id\n2\n"})
    await driver.finish(approve=True)
    driver.send(c.Undo())
    await driver.task.idle()
    in_order(
        read(await export(form), form).text,
        *("整理三月的订单", str(driver.folder), "scripted", "(sandboxed)", "500 in", "50 out", "Not known"),
        *(
            "Outcome",
            "Success.",
            "都好了",
            "a.csv",
            "Plan",
            "整理订单 — failed by its check",
            "Chart — not done",
        ),
        *("整理订单 — Check: a.csv has at least 1 row", "The user approved it", "First a look."),
        *("View: notes.txt", "It needed no approval.", "Shell: ls", "A rule or permit"),
        *("rm notes.txt", "The user rejected it", "会计要用", "echo never", "It was cancelled."),
        *(
            "Which month?",
            "The user edited the plan",
            "Removed the step “Tidy”",
            "The user answered",
            "March",
        ),
        *(
            "Write: a.csv",
            "+1",
            "The user edited it",
            "id\n2",
            "The user approved it",
            "Applied as change",
            "+2",
        ),
        *("Mark “整理订单” as completed", "1 row, 1 column", "“整理订单” is verified", "Ended"),
        *("Undo", "Delete a.csv", "-2", "a.csv does not exist."),
    )


async def test_a_draft_shows_its_review_and_what_was_left_out(driver, export):
    await driver.start(save("a", "1\n") + save("b", "2\n"), mode="draft")
    review = await driver.card()
    in_order(
        await export("markdown"), "It has not ended.", "A request is waiting", "draft has not been applied"
    )
    driver.approve(review, only={"b": True})
    await driver.finish()
    in_order(
        await export("markdown"),
        *("Added to the draft", "Add a", "“Review at the end” allowed it", "Review of the draft", "+1", "+2"),
        *("approved a part", "- b", "Applied as change", "- Add b"),
    )


def trail_of(*events, **setup):
    task = TaskRecord(task_id="t", title="T", setup=Setup(workspace="/w", **setup))
    started = e.TaskStarted(task_id="t", mode="ask", boundary="host", model="large")
    return "\n".join(as_markdown(audit_trail(task, [(86400.0, event) for event in (started, *events)])))


def looked(call_id, **reply):
    made = Call(id=call_id, tool="bash", arguments=f'{{"command": "{call_id}"}}')
    finished = e.CallFinished(call_id=call_id, tool="bash", status="ok", output="", allowed_by="rule")
    return e.ModelReplied(reply=Reply(calls=(made,), **reply)), finished


def test_each_call_names_who_made_it_and_all_requests_are_paid_for():
    helper = {"instructions": "", "tools": (), "profile": None, "context_tokens": None, "max_calls": 5}
    by_helper = (
        e.HelperStarted(call_id="d", name="Scout", model="small", step_id="", brief="Look", **helper),
        *looked("two", usage=Usage(input_tokens=1000, cached_tokens=400, cost=0.5)),
        e.HelperFinished(call_id="d"),
    )
    trail = trail_of(
        *looked("one", origin="playbook"),
        *(event.model_copy(update={"agent": "d"}) for event in by_helper),
        e.ModelConsulted(usage=Usage(input_tokens=200, output_tokens=7, cost=0.25)),
        e.ModelChanged(profile="p", model="other"),
        *looked("three"),
    )
    in_order(trail, "small, other", "no sandbox", "1,200 in, of which 400 cached; 7 out", "$0.75, for the")
    in_order(
        trail, "one (by the playbook)", "two (by the helper “Scout”)", "model to other", "Shell: three\n"
    )
    in_order(trail_of(*looked("one"), client="Editor"), "None was asked", "Editor", "one (by the MCP client)")


MARKUP = [
    *"\\`*_[]()<>&|~#$-+=.! \n\r\ta1\u202e\udcff",
    "```",
    "<script>",
    "</pre>",
    "![a](b)",
    "&lt;",
    "1. ",
    "    ",
]


@pytest.mark.parametrize(("form", "write"), [("markdown", as_markdown), ("html", as_html)])
@given(st.lists(st.sampled_from(MARKUP)).map(lambda pieces: "".join(pieces) + "x"))
def test_any_text_stays_text(form, write, text):
    def page(text):
        parts = [TextLine(text), Quote(text.replace("\n", " ")), Items((text,)), Code(text)]
        markup = "\n".join(write(Document(text, {"Name": text}, [], [TrailEntry(text, parts)])))
        return read(markup.encode().decode(), form)

    found, words = page(text), re.sub(r"\s|[\u202e\udcff]", "", text)
    assert found.tags == page("x").tags
    assert re.sub(r"\s|⟨U\+....⟩", "", found.text).count(words) >= 7


@pytest.mark.slow
async def test_the_command_line_exports_a_task_that_is_open_elsewhere(driver, export, tmp_path):
    def sayso(*words):
        return subprocess.run(
            [sys.executable, "-m", "sayso.desktop", "export", *words], capture_output=True, timeout=PATIENCE
        )

    await driver.start(save("a", "1"), text="整理")
    await driver.card()
    task_id, page = driver.task.record.task_id, tmp_path / "a.html"
    assert sayso(task_id).stdout.decode() == await export("markdown")
    assert sayso(task_id, "--output", page).returncode == 0
    refused = sayso("nothing", "--output", page)
    assert (refused.returncode, refused.stderr.strip()) == (
        2,
        b"sayso: There is no task with the id nothing.",
    )
    assert page.read_bytes().decode() == await export("html")
