"""Files and folders of the user's: choosing, naming and opening them."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from sayso.core.facade.common import tr, visible_line

_DOCUMENTS = {
    "txt", "md", "csv", "tsv", "json", "jsonl", "xml", "yaml", "yml", "toml", "log", "html", "htm", "pdf",
    "rtf", "docx", "xlsx", "pptx", "odt", "ods", "odp", "png", "jpg", "jpeg", "gif", "webp", "svg", "bmp",
    "mp3", "wav", "mp4", "zip",
}  # fmt: skip


def open_folder(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(folder))


def open_file(path: Path) -> None:
    """Anything but a document is shown in its folder, since opening a script could run it, unsandboxed."""
    is_document = path.suffix.lower().removeprefix(".") in _DOCUMENTS and not path.is_symlink()
    QDesktopServices.openUrl(QUrl.fromLocalFile(path if is_document else path.parent))


def pick_folder(parent: QWidget, on_picked: Callable[[Path], object]) -> None:
    """Returns at once, since a dialog's own event loop would strand the running tasks."""
    dialog = QFileDialog(parent, tr("Choose a folder"))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _show(dialog, on_picked)


def pick_file(
    parent: QWidget,
    title: str,
    on_picked: Callable[[Path], object],
    *,
    folder: Path | None = None,
    kinds: str = "",
) -> None:
    dialog = QFileDialog(parent, title, str(folder or ""), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _show(dialog, on_picked)


def pick_new_file(
    parent: QWidget, title: str, suggestion: Path, kind: str, on_picked: Callable[[Path], object]
) -> None:
    """Returns at once. `kind` names the type of file, which is that of the `suggestion`."""
    dialog = QFileDialog(parent, title, str(suggestion.parent), f"{kind} (*{suggestion.suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.selectFile(suggestion.name)
    _show(dialog, on_picked)


def _show(dialog: QFileDialog, on_picked: Callable[[Path], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: on_picked(Path(name)))
    dialog.show()


def short_path(folder: Path) -> str:
    return visible_line(
        str(folder.relative_to(Path.home()) if folder.is_relative_to(Path.home()) else folder)
    )
