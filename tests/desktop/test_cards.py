import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from sayso.desktop.views.changes.files import FileList
from sayso.desktop.views.changes.lines import LinesView
from sayso.desktop.views.code import CodeView
from sayso.desktop.views.widgets.article import ArticleView
from sayso.desktop.views.widgets.web_page import WebPageView
from support import until
from support.driving import bash, editor, plan, python, save, view
from support.endpoint import call
from support.window import compose, words

LINES = "".join(f"line {n}\n" for n in range(30))


@pytest.mark.quick
async def test_a_command_runs_only_once_it_is_approved(user):
    await user.start(bash("echo hi > a.txt # \u202e", purpose="<b>Greet</b>"))
    card = await user.card()
    assert "The model says: “<b>Greet</b>”" in words(card)
    assert "U+202E" in card.findChild(CodeView).toPlainText()
    assert user.tree() == {}
    await user.click("Approve")
    assert (await user.finished()).files == ("a.txt",)
    assert user.read("a.txt") == "hi\n"


@pytest.mark.quick
async def test_a_rejection_carries_its_reason(user):
    await user.start(bash("touch a"))
    await user.card()
    user.press("Ctrl+Shift+N")
    user.type("不要这样")
    user.press("Return")
    await user.finished()
    assert (user.tree(), "不要这样" in user.model.heard()) == ({}, True)
    await user.finds_in_the_steps("Rejected")


async def test_a_message_typed_while_a_card_waits_can_reject_it(user):
    await user.start(bash("touch a"))
    await user.card()
    user.type("Use b")
    await user.click("Reject and send")
    await user.finished()
    assert (user.tree(), "Use b" in user.model.heard()) == ({}, True)


async def test_code_is_edited_and_shown_again_before_it_runs(user):
    await user.start(bash("touch a"))
    card = await user.card()
    await user.click("Edit")
    await until(lambda: card.editing)
    user.press("Ctrl+End")
    user.type("2")
    user.press("Ctrl+Shift+Y")
    assert (await user.card()).request.arguments["command"] == "touch a2"
    assert user.tree() == {}
    user.press("Ctrl+Shift+Y")
    await user.finds_in_the_steps("Edited, approved")
    assert set(user.tree()) == {"a2"}


async def test_typing_into_the_proposed_side_keeps_the_files_encoding_and_line_ends(user):
    user.write({"a": "名称=旧\r\nrate=5\r\n".encode("gbk")})
    await user.start(editor("str_replace", "a", old_str="5", new_str="6"))
    card = await user.card()
    await user.click("Edit")
    await until(lambda: card.editing)
    user.press("Ctrl+End")
    user.type("备注")
    await user.click("Use my edit")
    await user.card()
    await user.click("Apply")
    await user.finished()
    assert (user.folder / "a").read_bytes() == "名称=旧\r\nrate=6\r\n备注".encode("gbk")


async def test_other_arguments_are_validated_on_the_card(user):
    await user.start(view("/etc/hostname"))
    card = await user.card()
    await user.click("Edit")
    await until(lambda: card.editing)
    for text, complaint in (("{", "not valid JSON"), ('{"command": "view"}', "path: Field required")):
        user.press("Ctrl+A")
        user.type(text)
        await user.click("Use my edit")
        await user.reads(complaint, card)


@pytest.mark.quick
async def test_only_the_ticked_hunk_is_written(user):
    user.write({"a": LINES})
    await user.start(save("a", LINES.replace("line 2\n", "two\n").replace("line 25", "late")))
    await user.card()
    await user.tick(LinesView, 0)
    await user.click("Apply ticked parts")
    await user.finished()
    assert user.read("a") == LINES.replace("line 25", "late")


async def test_a_rehearsal_shows_a_deletion_which_is_left_out(user):
    user.write({"a": "1\n", "notes": "keep\n"})
    await user.start(
        python("import os; os.remove('notes'); open('a', 'w').write('2\\n'); print('do' + 'ne')")
    )
    await user.card()
    user.press("Ctrl+Shift+R")
    card = await user.card()
    assert "Changes 1 file, deletes 1" in words(card)
    assert "Deletes notes (1 line) without leaving a copy in the folder." in words(card)
    assert [each.toPlainText() for each in card.findChildren(CodeView)] == ["done"]
    await user.click("How it was done, 1 Python script")
    assert ("os.remove" in card.findChildren(CodeView)[-1].toPlainText(), user.read("a")) == (True, "1\n")
    await user.tick(FileList, 0)
    assert "Deletes" not in words(card)
    await user.click("Apply 1 of 2")
    await user.finds_in_the_steps("Applied in part")
    await user.finished()
    assert (user.read("a"), user.read("notes")) == ("2\n", "keep\n")


async def test_a_command_that_was_held_back_says_so(user):
    user.write({"a": "1\n"})
    await user.start(bash("sort a > a; exit 3"))
    await user.card()
    await user.click("Approve")
    said = words(await user.card())
    assert ("held its changes back" in said, "It failed partway (Exit 3)" in said) == (True, True)
    await user.click("Apply anyway")
    await until(lambda: user.read("a") == "")


@pytest.mark.quick
async def test_a_draft_is_sent_back_and_then_applied(user):
    await user.start(
        save("a", "1"),
        bash("cp a b"),
        call("terminate", status="success", summary="Two files."),
        save("c", "3"),
        mode=2,
    )
    await user.card()
    await user.reads("Two files.", user.page.history)
    await user.reads("How it was done, 1 shell command, 1 direct write")
    await user.click("Send back…")
    user.type("Add c")
    user.press("Return")
    assert "Adds 3 files" in words(await user.card())
    assert user.tree() == {}
    await user.click("Apply")
    assert (await user.finished()).files == ("a", "b", "c")


async def test_undo_and_redo_are_previewed_after_a_restart(user):
    user.write({"a": "0\n"})
    await user.start(save("a", "1\n"))
    await user.card()
    await user.click("Apply")
    await user.finished()
    await user.quit()
    await user.launch()
    user.press("Ctrl+K")
    await until(user.window.drawer.list.count)
    user.press("Return")
    await until(lambda: user.page)
    await user.undo("a")
    card = await user.card()
    assert ("Undo: changes 1 file" in words(card), user.read("a")) == (True, "1\n")
    await user.click("Undo", card)
    await user.click("Redo…")
    assert user.read("a") == "0\n"
    await user.click("Redo", await user.card())
    await until(lambda: user.read("a") == "1\n")


@pytest.mark.quick
async def test_a_waiting_card_is_there_again_after_a_restart(user):
    await user.start(bash("echo x >> log"))
    await user.card()
    await user.quit()
    await user.launch()
    await user.card()
    assert user.tree() == {}
    await user.click("Approve")
    await user.finished()
    assert (user.read("log"), len(user.model.requests)) == ("x\n", 2)


async def test_keys_pressed_as_a_card_arrives_approve_nothing(user):
    await user.start(replace(bash("touch a"), hold=(hold := threading.Event())))
    await until(lambda: user.model.requests)
    box = user.page.composer.box
    pressed = []

    def press_at_once():
        user.press("Return", "Enter", "Space", "Y", "Ctrl+Shift+Y")
        pressed.append(user.page.review.card)

    user.page.review.front_changed.connect(press_at_once)
    hold.set()
    card = await user.card()
    assert pressed == [card]
    assert box.hasFocus()
    box.clear()
    user.press("Return")
    card.approve.setFocus()
    user.press("Return", "Enter")
    chord = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
    QApplication.sendEvent(box, QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Y, chord, autorep=True))
    await user.window.app_state.current.task.waiting_for_input()
    assert (user.tree(), user.page.review.card) == ({}, card)
    assert not any(button.property("default") for button in card.findChildren(QAbstractButton))


async def test_the_next_card_does_not_inherit_the_focus(user):
    await user.start(bash("true"), bash("touch a"))
    (await user.card()).approve.setFocus()
    user.press("Space")
    await user.card()
    assert user.page.composer.box.hasFocus()


@pytest.mark.parametrize("place", ["message", "reason", "step"])
async def test_enter_during_composition_commits_nothing(user, place):
    await user.start(bash("touch a"))
    card = await user.card()
    if place != "message":
        await user.click("Reject…" if place == "reason" else "Add a step")
    user.type("x")
    compose(box := QApplication.focusWidget(), preedit="ni'hao")
    user.press("Return")
    task = user.window.app_state.current.task
    await task.waiting_for_input()
    assert (task.state.agent.steering_count, list(task.state.requests), user.tree()) == (
        1,
        [card.request.request_id],
        {},
    )
    compose(box, commit="你好")
    user.press("Return")
    await user.reads("x你好", user.page.history)


async def test_a_proposed_plan_can_be_edited_before_it_is_approved(user):
    await user.start(plan("A", "B"))
    card = await user.card()
    await user.click("Edit")
    await user.click("Add a step", card)
    user.type("C")
    await user.click("Use my edit")
    await user.card()
    await user.click("Approve the plan")
    await user.finished()
    assert [step.title for step in user.state.plan.steps] == ["A", "B", "C"]


async def test_always_allow_shows_its_scope_and_is_revoked_in_settings(user):
    await user.start(bash("ls -a"), bash("ls -a ."))
    await user.card()
    await user.click("Always allow…")
    menu = await until(QApplication.activePopupWidget)
    assert menu.findChild(QLineEdit).text() == "ls"
    menu.close()
    next(action for action in menu.actions() if "in this folder" in action.text()).trigger()
    await user.finds_in_the_steps("Allowed by your rule")
    await user.click("Settings")
    user.window.settings.tabs.setCurrentWidget(user.window.settings.rules)
    await user.click("Revoke ls")
    await until(lambda: not user.window.app_state.settings.rules_for(user.folder).allow_commands)


async def test_on_the_host_the_card_says_so_and_offers_no_rehearsal(user):
    user.settings(f"[folders.'{user.folder}']\nboundary = 'host'")
    user.write({"a": "1"})
    await user.start(bash("rm a"))
    card = await user.card()
    assert "your full rights" in words(card)
    assert not card.rehearse.isVisible()
    await user.click("Approve")
    await user.reads("Changed while this ran: Deletes a")
    await user.click("Undo…")
    await user.click("Undo", await user.card())
    await until(user.tree)


async def test_the_calls_of_one_reply_are_approved_on_one_card(user):
    await user.start(
        save("a.py", "print(1)\n") + save("b.txt", "b") + bash("cp b.txt c.txt", purpose="Copy it")
    )
    card = await user.card()
    assert card.headline.text() == "Adds 2 files, runs 1 script"
    assert "cp b.txt c.txt" in [each.toPlainText() for each in card.findChildren(CodeView)]
    await user.click("Approve all 3")
    assert (await user.finished()).files == ("a.py", "b.txt", "c.txt")


async def test_calls_that_share_a_card_can_be_taken_one_at_a_time(user):
    await user.start(save("a.txt", "a") + save("b.txt", "b"))
    await user.click("One at a time", await user.card())
    await user.click("Apply", await user.card())
    assert [change.path for change in (await user.card()).request.changes] == ["b.txt"]


async def test_a_folders_review_leads_with_losses_and_edits_and_names_a_duplicates_twin(user):
    user.write(
        {"copy.pdf": "same", "kept.pdf": "same", "z.txt": "only\n", "e.txt": "1\n", "m": "m", "n": "nn"}
    )
    await user.start(bash("rm copy.pdf z.txt; echo 2 >> e.txt; mkdir d; mv m n d"), mode=1)
    card = await user.card()
    assert card.headline.text() == "Changes 1 file, moves 2, deletes 1, deletes 1 duplicate"
    assert [warning.path for warning in card.request.warnings] == ["z.txt"]
    model = card.findChild(FileList).model()
    rows = [model.index(row, 0) for row in range(model.rowCount())]
    assert [row.data() for row in rows] == ["z.txt", "e.txt", "Moves 2 files", "copy.pdf"]
    assert "An identical copy stays: kept.pdf" in rows[-1].data(Qt.ItemDataRole.AccessibleDescriptionRole)


async def test_markdown_is_drawn_with_the_changed_sentence_marked_and_a_cut_is_shown_as_it_was(user):
    cut = "This long sentence is about to be dropped."
    user.write({"a.md": f"# Title\n\nIt stays. It costs 5.\n\n{cut}\n"})
    await user.start(
        editor("str_replace", "a.md", old_str="5", new_str="6"), editor("str_replace", "a.md", old_str=cut)
    )
    for expected in ("It costs 6.", cut):
        card = await user.card()
        marks = await until(
            lambda card=card: (text := card.findChild(ArticleView)) and text.extraSelections()
        )
        assert [mark.cursor.selectedText() for mark in marks] == [expected]
        await user.click(card.approve)


async def test_a_page_is_drawn_before_and_after_with_the_files_of_its_change(user):
    user.write({"a.html": "<link rel=stylesheet href=a.css><p>Old words", "a.css": "body {background: #00f}"})
    await user.start(bash("sed -i s/Old/New/ a.html; sed -i s/00f/f00/ a.css"), mode=1)
    card = await user.card()
    card.changes.show_path("a.html")
    for side, text, channel in (("After", "New words", "red"), ("Before", "Old words", "blue")):
        await user.click(side)
        page = await until(lambda: next((p for p in card.findChildren(WebPageView) if p.isVisible()), None))
        await until(lambda p=page: not p.image.isNull() and p.image.pixelColor(200, 100).green() < 20)
        assert (page.text.strip(), getattr(page.image.pixelColor(200, 100), channel)() > 200) == (text, True)
