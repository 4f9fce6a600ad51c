import pytest
from PySide6.QtWidgets import QFileDialog

from sayso.core.base.home import Home
from sayso.core.playbooks.repository import parse
from sayso.desktop.views.cards.proposal import CallBox
from sayso.desktop.views.playbooks.run_dialog import RunDialog
from sayso.desktop.views.playbooks.save_dialog import SaveDialog
from support import until, write
from support.endpoint import Turn
from support.playbooks import APRIL, MARCH, REQUEST, SCRIPT, answer, first_time

SMALL = 'version = 1\nname = "{}"\ntask = "Greet."\n[[steps]]\ntitle = "Greet"\nshell = "echo hi > hi.txt"\n'


async def dialog(user, kind):
    return await until(
        lambda: next((each for each in user.window.findChildren(kind) if each.isVisible()), None)
    )


async def approve(user, times):
    for _ in range(times):
        card = await user.card()
        await user.click(card.approve)


def save_action(user):
    menu = user.window.controls.more.menu()
    menu.aboutToShow.emit()
    return next(action for action in menu.actions() if action.text() == "Save as a playbook…")


async def saving(user, *answers):
    user.write({"orders.csv": MARCH})
    await user.start(*first_time(), *answers, text=REQUEST)
    assert not save_action(user).isEnabled()
    await approve(user, 3)
    await user.finished()
    save_action(user).trigger()
    return await dialog(user, SaveDialog)


def saved():
    return [path.read_text(encoding="utf-8") for path in Home.locate().playbooks.glob("*")]


@pytest.mark.quick
async def test_a_saved_playbook_rebuilds_the_report_from_a_changed_csv_with_no_model_request(user):
    form = await saving(user, answer())
    await user.button("Try and save", form)
    assert saved() == []
    form.editor.scripts[0].setPlainText(SCRIPT.replace("# {", "# Month {"))
    await user.click("Try and save", form)
    await user.reads("their checks hold", form)
    await user.click("Close", form)

    asked = len(user.model.requests)
    user.write({"orders.csv": APRIL})
    user.window.app_state.show(None)
    user.window.start.choose_folder(None)
    await user.click("Run…")
    form = await dialog(user, RunDialog)
    form.inputs["month"].setText("四月")
    await user.click("Run", form)
    await approve(user, 1)
    card = await user.card()
    assert "PARAM_MONTH = 四月" in card.findChild(CallBox).given.shown_text()
    await user.reads("From the playbook: “Write the report for 四月”")
    await user.click(card.approve)
    await user.finished()
    assert user.state.plan.steps[0].status == "verified"
    assert user.read("report.md") == "# Month 四月\nRevenue: 95.10 from 2 orders\n"
    assert len(user.model.requests) == asked


async def test_a_figure_that_the_user_types_in_is_saved_only_after_a_warning(user):
    form = await saving(user, answer())
    await user.button("Try and save", form)
    user.window.app_state.show(None)
    form.editor.setCurrentIndex(1)
    text = "# Mine\n" + form.editor.file.text().replace('"Revenue"', '"2,440.75"')
    form.editor.file.setPlainText(text + "[")
    form.editor.setCurrentIndex(0)
    await user.reads("Mend this first", form)
    form.editor.file.setPlainText(text)
    await user.click("Try and save", form)
    await user.reads("The check of step 1: 2,440.75", form)
    assert saved() == []
    await user.click("Save anyway", form)
    await user.reads("Saved.", form)
    assert saved() == [text]


async def test_a_refusal_can_be_tried_again_and_a_failed_dry_run_fixed(user):
    broken = answer(SCRIPT.replace('"total"', '"amount"'))
    form = await saving(user, Turn("Bad key", status=401), broken, answer())
    await user.click("Try again", form)
    await user.button("Try and save", form)
    user.window.app_state.show(None)
    await until(lambda: not user.window.app_state.open)
    await user.click("Try and save", form)
    await user.reads("KeyError", form)
    await user.click("Have the model mend it", form)
    await user.click("Try and save", form)
    await user.reads("Saved.", form)
    assert parse(saved()[0]).steps[0].python == SCRIPT


async def test_the_list_fits_with_many_names_a_broken_one_and_deletes_on_a_second_click(user):
    files = {f"{n}.toml": SMALL.format(f"<b>报告</b> {n:02}") for n in range(40)}
    write(Home.locate().playbooks, files | {"broken.toml": "name ="})
    await user.launch()
    shelf = user.window.start.playbooks
    await until(lambda: shelf.list.count() == 41)
    assert user.window.minimumSizeHint().height() <= 680
    shelf.list.setFocus()
    user.press("End", "Return")
    await user.reads("broken.toml cannot be used")
    await user.click("Delete", shelf)
    assert len(saved()) == 41
    await user.click("Delete it for good?", shelf)
    await until(lambda: shelf.list.count() == 40)
    assert "name =" not in saved()


async def test_a_playbook_is_opened_from_anywhere_and_a_bad_value_is_named(user, tmp_path):
    write(tmp_path, {"job.toml": SMALL.format("Job") + '[parameters.day]\ntype = "date"\n'})
    await user.launch()
    user.window.start.choose_folder(user.folder)
    await user.click("Open a playbook…")
    picker = await dialog(user, QFileDialog)
    picker.fileSelected.emit(str(tmp_path / "job.toml"))
    picker.close()
    form = await dialog(user, RunDialog)
    form.inputs["day"].setText("1/2/26")
    await user.click("Run", form)
    await user.reads("day: write a real date", form)
    form.inputs["day"].setText("2026/2/1")
    await user.click("Run", form)
    await approve(user, 2)
    await user.finished()
    assert user.read("hi.txt") == "hi\n"


async def test_the_form_drops_a_file_that_is_gone_names_what_it_would_replace_and_takes_a_new_file(user):
    playbook = """version = 1
name = "Monthly"
task = "Copy {source}"
[parameters.source]
type = "file"
default = "november.csv"
[parameters.month]
default = "11"
[[steps]]
title = "Copy"
shell = 'cp "$PARAM_SOURCE" "report-$PARAM_MONTH.csv"'
check = { file = "report-{month}.csv" }
"""
    write(Home.locate().playbooks, {"monthly.toml": playbook})
    user.write({"december.csv": "12", "report-11.csv": "11"})
    await user.launch()
    user.window.start.choose_folder(user.folder)
    await user.click("Run…")
    form = await dialog(user, RunDialog)
    await until(lambda: not form.inputs["source"].text())
    form.inputs["source"].setText("december.csv")
    await user.reads("the run would replace: report-11.csv", form)
    form.inputs["month"].setText("12")
    await until(form.replaces.isHidden)
    await user.click("Run", form)
    await approve(user, 2)
    await user.finished()
    assert (user.read("report-11.csv"), user.read("report-12.csv")) == ("11", "12")
