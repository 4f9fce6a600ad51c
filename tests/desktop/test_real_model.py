"""Opt in with SAYSO_TEST_GGUF, and SAYSO_TEST_TEMPLATE if the model needs one. `-s` shows what it did."""

import os

import pytest

import support
from sayso.core.base.profile import Profile
from sayso.core.task import events as e
from support import until

pytestmark = pytest.mark.skipif(
    "SAYSO_TEST_GGUF" not in os.environ, reason="set SAYSO_TEST_GGUF to try a real model"
)

TRIES = 5
"""A small model often answers in words, or gets the form of a call wrong."""


@pytest.mark.parametrize(
    ("task", "tool", "name", "text"),
    [
        (
            "Use the file_saver tool to save the text Hello to the file hello.txt",
            "file_saver",
            "hello.txt",
            "Hello",
        ),
        ("Use the bash tool to run this command: cp notes.txt copy.txt", "bash", "copy.txt", "plum"),
    ],
)
async def test_the_built_in_model_proposes_a_call_and_the_file_is_right(
    user, monkeypatch, task, tool, name, text
):
    monkeypatch.setattr(support, "PATIENCE", 500)
    gguf, template = os.environ["SAYSO_TEST_GGUF"], os.environ.get("SAYSO_TEST_TEMPLATE", "")
    user.profile = Profile(
        kind="builtin", gguf=gguf, chat_template=template, context_tokens=8192, max_tokens=200
    )
    user.write({"notes.txt": "plum"})
    for _ in range(TRIES):
        await user.start(text=task)
        await until(lambda: user.state.requests or user.state.finished)
        request = user.window.app_state.current.request
        print(f"\n{task}\n  -> {getattr(request, 'arguments', request) or user.state.finished}")
        if isinstance(request, e.ApprovalRequested) and request.tool == tool:
            assert name not in user.tree()
            await user.click((await user.card()).approve)
            await until(lambda: not user.state.agent.open_calls or user.state.applied)
        if not user.state.finished:
            await user.click("Stop")
            await user.finished()
        if name in user.tree():
            break
    assert user.read(name).strip() == text
