from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QWidget

from sayso.desktop.state.desk import Desk, Start


def add_playbook_actions(menu: QMenu, desk: Desk) -> None:
    pass


class PlaybookShelf(QWidget):
    def __init__(self, desk: Desk, choices: Callable[[], Start]) -> None:
        super().__init__()
