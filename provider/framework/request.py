"""What the user asked of one run of an algorithm, and the log that answers."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsDataSourceUri,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProperty,
)
from qgis.PyQt.QtCore import QVariant

from .choices import choice_indices, choice_keys
from .clock import Clock

SECONDS_BETWEEN_CANCEL_CHECKS = 0.05
_ITEMS_BETWEEN_CANCEL_CHECKS = 2000


def plain(value: Any) -> Any:
    """NULL is a QVariant on Qt 5 and None on Qt 6."""
    return None if isinstance(value, QVariant) and value.isNull() else value


class Request:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self.algorithm, self.parameters, self._given = algorithm, dict(parameters), parameters
        self.copied: list[Path] = []  # input files that are read apart from QGIS's layers
        self.solid_files: dict[str, list[Path]] = {}  # those of them that the engine reads
        self.context, self.feedback = context, feedback
        self.notes: list[str] = []
        self.clock = Clock()

    def note(self, text: str) -> None:
        """Tell the log, and the report, what was chosen, changed or left out."""
        if text not in self.notes:
            self.notes.append(text)
            self.feedback.pushInfo(text)

    def warn(self, text: str) -> None:
        self.notes.append(text)
        self.feedback.pushWarning(text)

    def stop_if_cancelled(self) -> None:
        # Ctrl+C comes as an event. qgis_process looks only as its bar moves, and --json has none.
        if QgsApplication.platform() == "qgis_process":
            QgsApplication.processEvents()
        if self.feedback.isCanceled():
            raise QgsProcessingException("Cancelled. Nothing was written.")

    def watching[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with a look at the cancel button now and then."""
        for number, item in enumerate(items):
            if number % _ITEMS_BETWEEN_CANCEL_CHECKS == 0:
                self.stop_if_cancelled()
            yield item

    def raw(self, name: str, among: dict[str, Any] | None = None) -> Any:
        value = (among or self.parameters).get(name)
        if isinstance(value, QgsProperty):
            value = value.value(self.context.expressionContext())[0]
        return plain(value)

    def is_given(self, name: str) -> bool:
        value = self.raw(name)
        return value is not None and not (isinstance(value, (str, list)) and not value)

    def read(self, kind: str, name: str, *more: object) -> Any:
        """QGIS's parameterAs<kind>."""
        reader = getattr(self.algorithm, f"parameterAs{kind}")
        return reader(self.parameters, name, self.context, *more)

    def optional(self, kind: str, name: str) -> Any:
        return self.read(kind, name) if self.is_given(name) else None

    def items(self, name: str) -> list[str]:
        """A list, or one text."""
        given = self.raw(name) if self.is_given(name) else []
        return list(map(str, given if isinstance(given, list) else [given]))

    def listed(self, name: str) -> str:
        """One text, with semicolons between the items of a list."""
        return "; ".join(self.items(name))

    def choice(self, name: str) -> Any:
        return self.choices(name)[0]

    def length_unit(self, name: str = "LENGTH_UNIT") -> str:
        """A key of `METRES_IN`, or "" if the choice is left to the CRS."""
        chosen = self.choice(name) if self.is_given(name) else ""
        return {"metres": "m", "feet": "ft"}.get(chosen, "")

    def choices(self, name: str) -> list[str]:
        """The keys of the chosen options."""
        definition = self.algorithm.parameterDefinition(name)
        return [choice_keys(definition)[i] for i in choice_indices(definition, self.raw(name))]

    def recorded_parameters(self) -> dict[str, str]:
        """Every input as text, defaults included, for the outputs to keep."""
        recorded = {}
        for definition in self.algorithm.parameterDefinitions():
            name = definition.name()
            value: Any
            if definition.isDestination():
                continue
            if choice_keys(definition):
                chosen = choice_indices(definition, self.raw(name))
                value = ", ".join(definition.options()[index] for index in chosen)
            elif self.solid_files.get(name):
                value = [*map(str, self.solid_files[name]), *self.items(name)]
            elif self.is_given(name):
                value = plain(
                    definition.valueAsJsonObject(self.raw(name, self._given), self.context)
                )
            else:
                value = plain(definition.defaultValue())
            if not isinstance(value, str):
                value = "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
            recorded[name] = QgsDataSourceUri.removePassword(value)
        return recorded
