"""Shows a new user the first step."""

from typing import Any

from qgis.core import Qgis
from qgis.PyQt.QtWidgets import QPushButton

from .environment import needs_setting_up


def offer_setting_up(iface: Any) -> None:
    if iface is None or not needs_setting_up():
        return
    bar, button = iface.messageBar(), QPushButton("Set up OreField")
    message = bar.createMessage("OreField", "One step is left: installing its libraries.")
    message.layout().addWidget(button)

    def open_dialog() -> None:
        import processing

        bar.popWidget(message)
        processing.execAlgorithmDialog("orefield:setup")

    button.clicked.connect(open_dialog)
    bar.pushWidget(message, Qgis.MessageLevel.Info, 0)
