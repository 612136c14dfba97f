"""Drop-down parameters that take an option's position or its name.

QGIS's own turn a name silently into the default, so names are translated, or refused, here.
"""

from collections.abc import Mapping
from typing import Any

from qgis.core import QgsProcessingParameterDefinition, QgsProcessingParameterEnum

from ...engine.errors import InputError
from ...engine.tables.names import bare

_KEYS = "orefield_keys"


def choice(
    name: str, title: str, options: Mapping[str, str], several: bool = False
) -> QgsProcessingParameterEnum:
    """`options` maps short names to labels. The first is the default, and new ones go last."""
    definition = QgsProcessingParameterEnum(
        name, title, list(options.values()), several, None if several else 0, several
    )
    definition.setMetadata({_KEYS: list(options)})
    return definition


def choice_keys(definition: QgsProcessingParameterDefinition) -> list[str]:
    return list(definition.metadata().get(_KEYS, []))


def choice_indices(definition: QgsProcessingParameterDefinition, value: Any) -> list[int]:
    """One, or any number where the parameter allows several."""
    if not definition.allowMultiple():
        return [_index(definition, value)]
    items = value if isinstance(value, list) else str("" if value is None else value).split(",")
    return [_index(definition, item) for item in items if item != ""]


def _index(definition: QgsProcessingParameterDefinition, value: Any) -> int:
    if value is None or value == "":
        return 0
    options = list(zip(choice_keys(definition), definition.options(), strict=True))
    text = f"{value:g}" if isinstance(value, (int, float)) else str(value).strip()
    for index, names in enumerate(options):
        if text == str(index) or bare(text) in map(bare, names):
            return index
    offered = ", ".join(f"{index} or '{key}'" for index, (key, _) in enumerate(options))
    raise InputError(f"'{value}' is no option of {definition.name()}. Use {offered}.")
