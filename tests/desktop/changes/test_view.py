from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QLabel, QPushButton, QWidget

from sayso.core.workspace.changes import Entry
from sayso.core.workspace.listing import choose, outline
from sayso.desktop.views.changes.detail import ImagesView
from sayso.desktop.views.changes.files import FileList
from sayso.desktop.views.changes.lines import LinesView
from sayso.desktop.views.changes.table import TableGrid
from support import until
from support.documents import change_set, word, xlsx

Key, LEFT, CONTROL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
OLD = "".join(f"line {n}\n" for n in range(1, 21))
NEW = OLD.replace("line 2\n", "line two\n").replace("line 19\n", "line nineteen\n")
FILES = {"a.txt": (OLD, NEW), "b.txt": (None, "new\n"), "c.txt": ("old\n", None)}
ORDERS = {"a.csv": ("id,name\n1,张三\n2,李四\n", "id,name\n1,张三\n2,王五\n")}


def visible(view, kind):
    return [widget for widget in view.findChildren(kind) if widget.isVisible()]


async def shown(view, kind):
    return (await until(lambda: visible(view, kind)))[0]


def words(view):
    return [label.text().replace("\xa0", " ") for label in visible(view, QLabel)]


def rows(view, column=0, role=Qt.ItemDataRole.DisplayRole):
    return [view.model().index(row, column).data(role) for row in range(view.model().rowCount())]


def click_tick(qtbot, view, row):
    top = view.visualRect(view.model().index(row, 0)).top()
    qtbot.mouseClick(view.viewport(), LEFT, pos=QPoint(16, top + 14))


def press(qtbot, view, text):
    qtbot.mouseClick(next(button for button in visible(view, QPushButton) if button.text() == text), LEFT)


async def test_the_ticked_files_and_hunks_are_what_lands(qtbot, show, contents):
    view, heard = show(FILES), []
    view.show_path("a.txt")
    view.choice_changed.connect(lambda: heard.append(len(view.choice())))
    lines = await shown(view, LinesView)
    assert view.choice() is None
    click_tick(qtbot, lines, 0)
    click_tick(qtbot, view.findChild(FileList), 0)
    assert (view.choice(), heard) == ({"a.txt": [1], "b.txt": True}, [3, 2])
    taken = choose(every := change_set(contents, FILES), outline(every), view.choice(), contents)
    assert contents.read(taken.by_path["a.txt"].after).decode() == OLD.replace("line 19", "line nineteen")


async def test_everything_works_by_keyboard_and_has_a_name(qtbot, show):
    (view := show(FILES)).show_path("a.txt")
    lines = await shown(view, LinesView)
    await until(view.isActiveWindow)
    view.findChild(FileList).setFocus()

    def type_keys(*keys):
        for key in keys:
            qtbot.keyClick(focused := QApplication.focusWidget(), key)
            assert focused.accessibleName() or focused.text()

    type_keys(Key.Key_Tab, Key.Key_Tab, Key.Key_Tab)
    assert lines.hasFocus()
    type_keys(Key.Key_N, Key.Key_Down, Key.Key_Space)
    assert view.choice()["a.txt"] == [0]
    type_keys(Key.Key_Home, Key.Key_Space)
    assert view.choice() == {"b.txt": True, "c.txt": True}
    type_keys(Key.Key_Tab, Key.Key_Space)
    assert view.choice() is None
    type_keys(Key.Key_Down, Key.Key_Space)
    assert (view.current().path, len(view.choice())) == ("b.txt", 2)


async def test_one_file_has_the_whole_width_and_its_own_tick(qtbot, show):
    view = show({"a.txt": (OLD, NEW)})
    lines, tick = await shown(view, LinesView), await shown(view, QCheckBox)
    await until(lambda: lines.width() > 590)
    click_tick(qtbot, lines, 0)
    assert tick.checkState() == Qt.CheckState.PartiallyChecked
    for state, choice in ((Qt.CheckState.Checked, None), (Qt.CheckState.Unchecked, {})) * 2:
        tick.click()
        assert (tick.checkState(), view.choice()) == (state, choice)


async def test_a_record_and_a_documents_text_have_no_hunk_ticks(qtbot, show):
    for view in (show(FILES, selectable=False), show({"a.docx": (word("a"), word("b"))})):
        lines = await shown(view, LinesView)
        click_tick(qtbot, lines, 0)
        qtbot.keyClick(lines, Key.Key_Space)
        assert view.choice() is None


async def test_side_by_side_copies_one_side(qtbot, show):
    view = show({"a.txt": ("a\nb\n", "a\n" + "c" * 900 + "\n")})
    await shown(view, LinesView)
    press(qtbot, view, "Side by side")
    (lines := await shown(view, LinesView)).selectColumn(1)
    qtbot.keyClick(lines, Key.Key_C, CONTROL)
    assert QGuiApplication.clipboard().text() == "a\n" + "c" * 900


async def test_hidden_characters_and_markup_show_as_text(show):
    view = show({"<b>a\u202e\n\udce9.txt": (None, "x\u200b\udce9".encode(errors="ignore")), "b": (None, "y")})
    lines = await shown(view, LinesView)
    view.grab()
    assert rows(view.findChild(FileList))[0] == "<b>a⟨U+202E⟩⟨U+000A⟩⟨U+DCE9⟩.txt"
    assert "<b>" not in rows(view.findChild(FileList), role=Qt.ItemDataRole.ToolTipRole)[0]
    assert rows(lines)[1] == "Added line 1: x⟨U+200B⟩"


async def test_a_long_diff_measures_only_what_is_on_screen(qtbot, show):
    view = show({"a.txt": (None, ("word " * 60 + "\n") * 5000)})
    lines = await shown(view, LinesView)
    qtbot.keyClick(lines, Key.Key_End)
    last = lines.visualRect(lines.model().index(5000, 0))
    assert last.height() > 3 * lines.rowHeight(2500)
    assert last.bottom() == lines.viewport().rect().bottom()


async def test_many_files_fold_with_counts_and_three_state_ticks(qtbot, show, contents):
    file = contents.put(b"x", 0o644)
    paths = [f"data/raw/{n:04}.txt" for n in range(1200)] + [
        ".git/index",
        ".git/objects/1",
        ".git/hooks/x",
        "z",
    ]
    view = show(dict.fromkeys(paths, (None, file)))
    files = view.findChild(FileList)
    assert rows(files) == [".git/hooks/x", "data/raw/", "z", "Git"]
    assert rows(files, role=Qt.ItemDataRole.AccessibleDescriptionRole)[1] == "1,200 new"
    click_tick(qtbot, files, 1)
    assert (len(view.choice()), view.current()) == (3, None)
    view.show_path("data/raw/0700.txt")
    qtbot.keyClick(files, Key.Key_Space)
    assert files.currentIndex().parent().data() == "0500.txt – 0999.txt"
    assert files.viewport().rect().contains(files.visualRect(files.currentIndex()))
    assert rows(files, role=Qt.ItemDataRole.CheckStateRole)[1] == Qt.CheckState.PartiallyChecked
    assert set(view.choice()) == {"data/raw/0700.txt", ".git", ".git/hooks/x", "z"}


async def test_a_csv_opens_as_a_table_and_offers_its_text(qtbot, show):
    view = show(ORDERS)
    table = await shown(view, TableGrid)
    assert "1 cell changed" in words(view)
    assert rows(table, 1) == ["张三", "Changed from 李四 to 王五"]
    table.selectAll()
    qtbot.keyClick(table, Key.Key_C, CONTROL)
    assert QGuiApplication.clipboard().text() == "1\t张三\n2\t王五"
    press(qtbot, view, "Inline")
    assert rows(await shown(view, LinesView))[-1] == "Added line 3: 2,王五"


async def test_a_change_in_a_far_column_or_another_sheet_is_reached(show):
    names = [f"column {n}" for n in range(30)]
    old, new = xlsx({"A": [names, [1] * 30], "B": [["x"]], "C": []}), xlsx({"A": [names, [1] * 29 + [2]]})
    view = show({"a.xlsx": (old, new)})
    table = await shown(view, TableGrid)
    await until(lambda: 0 < table.columnViewportPosition(29) < table.viewport().width())
    for sheet in (1, 2):
        view.findChild(QComboBox).setCurrentIndex(sheet)
        await shown(view, TableGrid)
        view.grab()
        assert "Sheet removed" in words(view)


async def test_pictures_stand_side_by_side_and_markup_is_not_one(show):
    image, png = QImage(30, 20, QImage.Format.Format_RGB32), QBuffer()
    image.fill("red")
    image.save(png, "png")
    view = show(
        {"a.png": (png.data().data(), '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')}
    )
    pictures = await shown(view, ImagesView)
    assert words(pictures) == ["Before · 30 × 20", "After · not a picture that Sayso can show"]
    before = next(
        each for each in pictures.findChildren(QWidget) if each.accessibleName().startswith("Before")
    )
    assert before.grab().toImage().pixelColor(9, 9).name() == "#ff0000"


async def test_a_file_too_big_to_keep_shows_its_size(show):
    view = show({"a.csv": (Entry(kind="file", digest="0" * 64, size=5 * 10**9), "a\n")})
    await until(lambda: any("from 5 GB to 2 bytes" in text for text in words(view)))


async def test_only_the_last_file_chosen_is_shown(show):
    view = show(FILES)
    view.show_path("b.txt")
    view.show_path("c.txt")
    assert rows(await shown(view, LinesView)) == ["Line 1", "Removed line 1: old"]


async def test_no_changes_is_no_choice(show):
    view = show({})
    assert (view.choice(), view.current()) == (None, None)
