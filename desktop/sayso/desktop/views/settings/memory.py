from PySide6.QtWidgets import QWidget

from sayso.desktop.state.desk import Desk


class MemoryPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
