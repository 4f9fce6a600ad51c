import importlib.util
import re
import shutil
import string
from pathlib import Path

import pytest
import shiboken6
from PySide6.QtCore import QLocale, QTranslator
from PySide6.QtWidgets import QLabel

from sayso.core.base import language
from sayso.core.base.home import Home
from sayso.desktop import translation
from support import until
from support.driving import bash

_spec = importlib.util.spec_from_file_location(
    "translate", Path(__file__).parents[2] / "packaging/translate.py"
)
_spec.loader.exec_module(translate := importlib.util.module_from_spec(_spec))

each_catalogue = pytest.mark.parametrize("file", translate.FILES, ids=lambda file: file.stem)
ADVICE = "run packaging/translate.py, as docs/dev/translating.md says"


@pytest.fixture
def restart(qapp, user):
    """As the program does it, with the language that the settings now name."""
    locale = QLocale()

    async def restart():
        await user.quit()
        translation.install(qapp, Home.locate().settings)
        await user.launch()

    yield restart
    language.install(None)
    QLocale.setDefault(locale)
    for translator in qapp.findChildren(QTranslator):
        shiboken6.delete(translator)


@each_catalogue
def test_the_catalogue_has_exactly_the_words_of_the_source_all_translated(file, tmp_path):
    translate.update(fresh := Path(shutil.copy(file, tmp_path)))
    messages = translate.messages(fresh)
    assert [each.source for each in messages if not each.translation] == [], ADVICE
    assert set(translate.messages(file)) == set(messages), ADVICE
    assert "Model-translated" in fresh.read_text(encoding="utf-8")


@each_catalogue
def test_the_compiled_file_is_that_of_the_catalogue(file, tmp_path):
    translate.release(copy := Path(shutil.copy(file, tmp_path)))
    assert copy.with_suffix(".qm").read_bytes() == file.with_suffix(".qm").read_bytes(), ADVICE


@each_catalogue
def test_a_translation_has_the_placeholders_of_its_source(file):
    def fields(text):
        return {parsed[1:] for parsed in string.Formatter().parse(text) if parsed[1] is not None}

    translated = (each for each in translate.messages(file) if each.translation)
    assert [each for each in translated if fields(each.source) != fields(each.translation)] == []


@pytest.mark.parametrize(
    ("system", "code"),
    [(["zh-Hans-CN"], "zh_CN"), (["zh-TW"], "en"), (["de-DE", "zh-CN"], "zh_CN"), (["en-GB", "zh-CN"], "en")],
)
def test_the_systems_language_is_followed_but_not_into_another_script(system, code):
    assert translation.preferred(system) == code


async def test_chinese_is_marked_where_it_is_chosen_and_is_used_from_the_next_start(user, restart):
    await user.launch()
    await user.click("Settings")
    dialog = user.window.settings
    dialog.tabs.setCurrentWidget(dialog.general)
    await until(lambda: dialog.isActiveWindow() and dialog.general.storage.usage.text())
    dialog.general.language.setFocus()
    user.press("End")
    assert dialog.general.language.currentText() == "简体中文（模型翻译 / model-translated）"
    await until(lambda: user.window.app_state.settings.appearance.language == "zh_CN")
    dialog.close()

    await restart()
    await user.reads("你想做点什么？")
    await user.start(bash("touch a"), text="做事")
    await user.card()
    await user.click("批准")
    await user.finished()
    await user.finds_in_the_steps("已批准")
    await user.click("设置")
    labels = [label.text() for label in user.window.findChildren(QLabel)]
    english = {
        each.source for each in translate.messages(translate.FILES[0]) if each.source != each.translation
    }
    assert [text for text in labels if text in english and re.search("[a-z]", text)] == []
    assert not re.search(r"[\u4e00-\u9fff]", str(user.model.requests[0]["tools"]))
