"""Schedules, the inbox, refreshing and rewinding, in the window."""

from sayso.core.base.home import Home
from sayso.desktop.views.conversation.calls import CallView
from sayso.desktop.views.playbooks.schedule_dialog import ScheduleDialog
from support import until, write
from support.driving import bash, python, save
from support.endpoint import Turn
from support.window import words

BOOK = """version = 1
name = "Greet"
task = "Greet."
steps = [{ title = "Say it", shell = "echo hello > hello.txt" }]
"""


async def card_of_schedule(user):
    dialog = await until(
        lambda: next((d for d in user.window.findChildren(ScheduleDialog) if d.isVisible()), None)
    )
    await until(dialog.allow.isEnabled)
    return dialog


async def test_a_playbook_is_scheduled_run_reviewed_and_asks_again_once_changed(user):
    write(Home.locate().playbooks, {"greet.toml": BOOK})
    await user.launch()
    start = user.window.start
    start.choose_folder(user.folder)
    await user.click("Schedule…", start.playbooks)
    dialog = await card_of_schedule(user)
    dialog.when.kind.setCurrentText("Every week")
    dialog.when.weekday.setCurrentText("Sundays")
    dialog.when.time.setText("8：15")
    await user.reads("at 08:15", dialog)
    assert "with no model" in words(dialog)
    await user.click("Allow and schedule", dialog)
    await user.reads("Sundays 08:15", start.schedules)

    await user.click("Run now Greet")
    await user.reads("hello.txt", start.waiting)
    await until(lambda: not user.window.app_state.open)
    assert user.tree() == {}
    await user.click("Review", start.waiting)
    await user.click((await user.card()).approve)
    await user.finished()
    assert user.read("hello.txt") == "hello\n"

    write(Home.locate().playbooks, {"greet.toml": BOOK.replace("echo hello", "echo bye")})
    user.window.app_state.show(None)
    await user.reads("Its playbook has changed", start.waiting)
    await user.click("Review Greet")
    dialog = await card_of_schedule(user)
    assert dialog.when.trigger().cron == "15 8 * * 7"
    await user.click("Allow and schedule", dialog)
    await until(start.waiting.isHidden)
    await user.click("Edit… Greet")
    await user.click("Remove the schedule", await card_of_schedule(user))
    await until(start.schedules.isHidden)


async def test_a_request_runs_when_a_file_arrives_while_the_window_is_open(user):
    await user.launch()
    user.window.start.choose_folder(user.folder)
    user.type("Sum it up.")
    await user.click(user.window.start.schedule)
    dialog = await card_of_schedule(user)
    dialog.when.kind.setCurrentText("When a file arrives")
    await user.reads("write a pattern", dialog)
    dialog.when._settle = 0
    dialog.when.pattern.setText("*.csv")
    await user.reads("When *.csv arrives", dialog)
    assert "Use scripted" in words(dialog)
    await user.click("Allow and schedule", dialog)
    await user.reads("On a new file")
    user.model.script += [bash("true", network=True)]
    user.write({"a.csv": "1\n"})
    user.window.app_state.unattended.tick()
    await user.reads("Wants to run a shell command", user.window.start.waiting)


async def test_an_outdated_report_is_refreshed_from_the_inbox_and_its_sentences_rewritten(user):
    user.write({"sales.csv": "48200\n"})
    total = python("print(f'revenue {int(open(\"sales.csv\").read()):,}')")
    await user.start(total, save("report.md", "Revenue was 48,200 in all.\n"), mode=2)
    await user.click((await user.card()).approve)
    await user.finished()
    user.write({"sales.csv": "51900\n"})
    user.window.app_state.show(None)
    await user.reads("sales.csv changed after Sayso made report.md")
    await user.click("Refresh", user.window.start.waiting)
    await user.reads("revenue 48,200 → 51,900")
    await user.reads("1 figure is out of date")
    user.model.script += [save("report.md", "Revenue was 51,900 in all.\n")]
    await user.click("Ask to rewrite those sentences")
    await user.card()
    assert "(48,200 → 51,900)" in user.state.request


async def test_a_call_is_gone_back_to_and_the_path_not_taken_is_read_and_returned_to(user):
    await user.start(bash("echo one > a.txt", network=True), Turn("The first ending."))
    await user.click((await user.card()).approve)
    await user.finished()
    await user.finds_in_the_steps("echo one")
    await user.click(next(each for each in user.page.history.findChildren(CallView) if each.isVisible()).head)
    await user.click("Go back to here…")
    card = await user.card()
    await user.reads("This cannot be taken back: Shell echo one", card)
    card.message.setPlainText("Do nothing.")
    user.model.script += [Turn("The second ending.")]
    await user.click("Go back", card)
    await user.reads("The second ending.", user.page.history)
    assert (user.tree(), "The first ending." in words(user.page.history)) == ({}, False)

    await user.click("The path not taken")
    await user.reads("The first ending.", user.page.history)
    await user.click("Return to it…")
    await user.click("Go back", await user.card())
    await until(lambda: user.state.finished and user.state.finished.summary == "The first ending.")
    await until(lambda: "The second ending." not in words(user.page.history))
    assert user.read("a.txt") == "one\n"
