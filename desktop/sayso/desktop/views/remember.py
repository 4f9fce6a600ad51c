from PySide6.QtWidgets import QWidget

from sayso.desktop.state.live_task import LiveTask


class RememberOffer(QWidget):
    def __init__(self, task: LiveTask) -> None:
        super().__init__()
