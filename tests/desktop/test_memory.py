import pytest
from filelock import FileLock
from PySide6.QtWidgets import QApplication, QFileDialog

from sayso.core.base.home import Home
from sayso.core.tools.memory.memories import Memories, Memory
from sayso.core.tools.memory.skills import own_skills_folder
from support import until, write
from support.documents import pdf
from support.driving import bash
from support.endpoint import call
from support.window import words


def remembered():
    return Memories(Home.locate()).read()[0]


async def reject(user, reason):
    card = await user.card()
    await user.click(card.reject)
    user.type(reason)
    user.press("Return")


async def settings_page(user, name):
    user.press("Ctrl+,")
    dialog = await until(lambda: user.window.settings)
    dialog.tabs.setCurrentWidget(page := getattr(dialog, name))
    await until(dialog.isActiveWindow)
    return page


@pytest.mark.quick
async def test_a_remembered_correction_reaches_a_new_task(user, model):
    await user.start(bash("rm -r exports"), bash("ls"))
    await reject(user, "别删 exports")
    offer = user.page.remember
    await until(offer.isVisible)
    await user.click((await user.card()).approve)
    await user.finished()
    assert not offer.isAncestorOf(QApplication.focusWidget())
    assert (offer.text.message(), remembered()) == ("别删 exports", [])

    user.page.composer.setFocus()
    user.press("Shift+Tab", "Shift+Tab", "Shift+Tab", "End")
    user.type("，财务要用。")
    user.press("Return")
    await user.reads("Remembered for this folder", offer)
    assert user.page.composer.box.hasFocus()
    assert remembered() == [Memory("别删 exports，财务要用。", user.folder)]

    await user.start(text="Tidy up.")
    await user.finished()
    assert "别删 exports，财务要用。" in model.heard()
    assert "Tidy up." in model.heard()


async def test_an_edit_is_offered_in_words_and_can_be_kept_everywhere(user):
    await user.start(bash("ls"))
    card = await user.card()
    await user.click(card.edit)
    await until(lambda: card.editing)
    user.press("End")
    user.type(" -l")
    await user.click(card.use_edit)
    await user.click("Everywhere", user.page.remember)
    assert await until(remembered) == [Memory("Use “ls -l” rather than “ls”.", None)]


async def test_no_offer_follows_a_bare_rejection_and_one_can_be_declined(user):
    await user.start(bash("ls"), bash("ls -l"))
    await reject(user, "")
    await until(lambda: user.page.task.request and user.page.task.request.arguments["command"] == "ls -l")
    assert not user.page.remember.isVisible()
    await reject(user, "Not now")
    await user.click("No thanks")
    assert (user.page.remember.isVisible(), remembered()) == (False, [])


async def test_a_local_only_task_offers_only_its_own_folder(user):
    user.settings(f"[privacy]\nlocal_only = ['{user.folder}']")
    await user.start(bash("ls"))
    await reject(user, "Ask Li about the payroll")
    await user.button("For this folder")
    assert not user.page.remember.everywhere.isVisible()


async def test_a_proposed_memory_is_edited_as_a_sentence(user):
    await user.start(call("remember", text="Use euros"))
    card = await user.card()
    await user.click(card.edit)
    (await until(lambda: card.editing)).widget.scope.setCurrentIndex(1)
    user.press("End")
    user.type(", always")
    await user.click(card.use_edit)
    await user.click((await user.card()).approve)
    await user.finished()
    assert remembered() == [Memory("Use euros, always", None)]
    assert not user.page.remember.isVisible()


async def test_memories_are_added_changed_and_deleted_in_settings(user):
    skills = {"a/SKILL.md": "---\nname: 月报\ndescription: Use when: asked\n---\n", "b/SKILL.md": "No head"}
    write(own_skills_folder(), skills)
    await user.start()
    await user.finished()
    page = await settings_page(user, "memory")
    await user.reads("None yet", page)
    assert "月报\nUse when: asked" in words(page)
    assert "b/SKILL.md was skipped" in words(page)

    page.text.setFocus()
    user.press("Return")
    await user.reads("Write what is to be remembered", page)
    user.type("<b>Be brief")
    user.press("Return")
    await user.click("Change <b>Be brief", page)
    assert remembered() == [Memory("<b>Be brief", user.folder)]
    user.type(".")
    page.scope.setCurrentText("Everywhere")
    await user.click("Save", page)
    await user.click("Delete <b>Be brief.", page)
    await user.reads("None yet", page)
    assert remembered() == []
    await user.click("Undo the deletion", page)
    assert await until(remembered) == [Memory("<b>Be brief.", None)]


async def test_a_knowledge_folder_is_added_searched_and_removed(user, tmp_path):
    papers = tmp_path / "资料"
    write(papers, {"制度.md": "差旅报销须知", "a.pdf": pdf("One", "Refunds"), "scan.pdf": pdf("")})
    await user.launch()
    page = await settings_page(user, "knowledge")
    await user.reads("None yet", page)
    with FileLock(Home.locate().locks / "knowledge"):
        await user.click("Add a folder…", page)
        picker = page.findChild(QFileDialog)
        picker.fileSelected.emit(str(papers))
        picker.close()
        await user.reads("0 documents", page)
        await user.click("Stop", page)
        await user.reads("Not all is read yet", page)
    await user.click("Look for changes", page)
    await user.reads("2 documents", page)
    await user.click("1 skipped ▸", page)
    await user.reads("scan.pdf: It is probably a scan.", page)

    for query, found in (
        ("报销", "差旅报销须知"),
        ("refund", "a.pdf\npage 2"),
        ("x", "Nothing found"),
    ):
        page.query.setText(query)
        await user.click("Search", page)
        await user.reads(found, page)
    await user.click(f"Remove {papers}", page)
    await user.reads("None yet", page)
    assert user.window.app_state.services.settings.load().knowledge.folders == ()


@pytest.mark.parametrize("choice", ["For this folder", "No thanks"])
async def test_a_second_correction_waits_while_the_first_is_being_reworded(user, choice):
    await user.start(bash("ls"), bash("ls -l"))
    await reject(user, "First")
    await until((offer := user.page.remember).isVisible)
    offer.text.setPlainText("First, reworded")
    await reject(user, "Second")
    await user.finished()
    assert offer.text.message() == "First, reworded"
    await user.click(choice, offer)
    await until(lambda: offer.text.isVisible() and offer.text.message() == "Second")
    await user.click("Everywhere", offer)
    await until(lambda: Memory("Second", None) in remembered())
    assert (Memory("First, reworded", user.folder) in remembered()) == (choice == "For this folder")
