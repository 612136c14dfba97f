"""Shows a new user the first step, until it is taken."""

from typing import Any

from qgis.core import Qgis
from qgis.PyQt import sip
from qgis.PyQt.QtWidgets import QPushButton

from ..worker.environment import needs_setting_up

_shown: list[Any] = []


def offer_setting_up(iface: Any) -> None:
    if iface is None or not needs_setting_up():
        return
    bar, button = iface.messageBar(), QPushButton("Set up OreField")
    message = bar.createMessage("OreField", "One step is left: installing its libraries.")
    message.layout().addWidget(button)
    button.clicked.connect(_open_dialog)
    _shown.append(bar.pushWidget(message, Qgis.MessageLevel.Info, 0))


def withdraw_offer() -> None:
    while _shown:
        if not sip.isdeleted(message := _shown.pop()):
            message.dismiss()


def _open_dialog() -> None:
    import processing

    withdraw_offer()
    processing.execAlgorithmDialog("orefield:setup")
