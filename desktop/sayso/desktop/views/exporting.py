from PySide6.QtWidgets import QMenu

from sayso.desktop.state.desk import Desk


def add_export_actions(menu: QMenu, desk: Desk) -> None:
    pass
