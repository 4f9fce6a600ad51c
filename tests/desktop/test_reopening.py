from collections import deque

import shiboken6
from PySide6.QtCore import QLocale, QTranslator

from sayso.core.base import language
from sayso.core.base.values import Value
from sayso.core.task import commands as c
from sayso.desktop import translation
from sayso.desktop.state.live_task import LiveTask
from support import until
from support.driving import bash, editor, mark, plan, save
from support.endpoint import Turn


def comparable(thing):
    """In a form that compares by content, which entries and contexts do not."""
    if isinstance(thing, dict):
        return [(key, comparable(value)) for key, value in thing.items()]
    if isinstance(thing, list | tuple | deque):
        return [comparable(each) for each in thing]
    if isinstance(thing, set):
        return sorted(ascii(comparable(each)) for each in thing)
    if hasattr(thing, "__dict__") and not isinstance(thing, Value):
        return type(thing), comparable(vars(thing))
    return thing


def contents(task):
    return comparable([task.state, task.transcript.entries, task.transcript.calls])


async def test_a_reopened_task_shows_what_the_live_one_showed_and_carries_on(user):
    script = (
        plan("Write", "Tidy"),
        save("记录.md", "a\n"),
        editor("str_replace", "记录.md", old_str="a", new_str="b"),
        bash("cat *.md | tee copy"),
        mark("1"),
        bash("false"),
    )
    await user.launch()
    app_state = user.window.app_state
    app_state.request_arrived.connect(lambda task, card: task.send(c.Approve(request_id=card.request_id)))
    await user.start(*script, Turn("Done."))
    await user.finished()
    live = user.page.task
    live.send(c.Undo())
    await live.task.idle()
    assert len(live.state.applied) == 4
    app_state.show(None)
    await until(lambda: not app_state.open)

    await app_state.reopen(live.task_id)
    reopened = user.page.task
    for line in (*live.transcript.calls.values(), *reopened.transcript.calls.values()):
        line.streamed = 0  # live output is not logged
    assert reopened is not live
    assert contents(reopened) == contents(live)

    user.model.script += [save("more.md", "c"), Turn("Done again.")]
    reopened.send(c.Say(text="Go on."))
    await reopened.task.idle()
    assert len(reopened.state.applied) == 5
    assert comparable(reopened.state) == comparable(reopened.task.state)


async def test_another_language_does_not_show_the_words_of_the_last(driver, qapp):
    await driver.start(save("a.txt", "a"))
    await driver.card()
    await driver.task.close()

    async def label():
        task = await LiveTask.open(driver.task.record.task_id, driver.services, None)
        await task.close()
        return task.transcript.entries[-1].items[-1].label

    assert await label() == "Waiting for you"
    driver.settings('[appearance]\nlanguage = "zh_CN"')
    locale = QLocale()
    translation.install(qapp, driver.services.home.settings)
    try:
        assert await label() == language.tr("Waiting for you") != "Waiting for you"
    finally:
        language.install(None)
        QLocale.setDefault(locale)
        for translator in qapp.findChildren(QTranslator):
            shiboken6.delete(translator)


async def test_a_card_that_was_waiting_is_approved_after_a_restart(user):
    await user.start(save("a.txt", "a"), Turn("Done."))
    await user.card()
    await user.quit()
    await user.launch()
    await user.click((await user.card()).approve)
    assert (await user.finished()).outcome == "success"
    assert user.read("a.txt") == "a"
