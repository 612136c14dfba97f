"""What `kdads` and `validatesimulation` both declare and read."""

from dataclasses import replace
from typing import Any

import numpy as np
from qgis.core import QgsProcessingParameterDefinition as Definition

from ...engine.grid import Grid
from ...engine.runtime import limits
from ...engine.samples import Samples
from ...engine.simulation.settings import Settings, protocol_settings
from ..framework import parameters
from ..framework.parameters import advanced, explained, optional_number, whole_number
from ..framework.request import Request
from .locations import Frame
from .raster_band import Band, open_raster

_FEW_CLASSES = 12
_OVERRIDES = {
    "NODES": ("Int", "nodes"),
    "RADIUS": ("Int", "radius"),
    "MATCH_THRESHOLD": ("Double", "threshold"),
    "SCAN_FRACTION": ("Double", "scan_fraction"),
}


def training_image() -> Definition:
    return explained(
        parameters.raster_layer("TRAINING_IMAGE", "Training image"),
        "A raster with the patterns that you expect, copied cell for cell. Without one, it is "
        "built from the samples. Without samples, its grid is the default one.",
    )


def realisations() -> Definition:
    number = whole_number("REALISATIONS", "Realisations", 50, 1, limits.MAX_REALISATIONS)
    return explained(number, "With fewer than 19, the bounds are the extremes, and hold under 90%.")


def sampling() -> list[Definition]:
    def share(name: str, title: str, tip: str) -> Definition:
        definition = optional_number(name, title, least=0)
        definition.setMaximum(1)
        return advanced(definition, f"{tip} By default, the protocol's.")

    return [
        parameters.protocol(
            "a smooth kriged training image, whose realisations barely follow the samples."
        ),
        advanced(
            whole_number("NODES", "Nodes", None, 1, 200),
            "Known cells that are matched. By default, the protocol's.",
        ),
        advanced(
            whole_number("RADIUS", "Search radius", None, 1, 100),
            "In cells. By default, the protocol's.",
        ),
        share("MATCH_THRESHOLD", "Distance threshold", "The first match this near is taken."),
        share(
            "SCAN_FRACTION", "Share of the image to scan", "For each cell. A large share is slow."
        ),
        parameters.seed(),
    ]


def read_settings(request: Request, has_image: bool, are_classes: bool) -> Settings:
    changes: dict[str, Any] = {
        key: request.read(kind, name)
        for name, (kind, key) in _OVERRIDES.items()
        if request.is_given(name)
    }
    if "scan_fraction" in changes:
        changes["most_candidates"] = None
    return replace(protocol_settings(request.choice("PROTOCOL"), has_image, are_classes), **changes)


class ImageFile:
    """The first band of the user's training image, north up."""

    def __init__(self, request: Request) -> None:
        layer = request.read("RasterLayer", "TRAINING_IMAGE")
        dataset, self.name, self.frame = (
            open_raster(layer),
            layer.name(),
            Frame(layer.crs(), layer.crs()),
        )
        columns, rows = dataset.RasterXSize, dataset.RasterYSize
        limits.refuse_above(
            limits.MAX_SIMULATED_CELLS, columns * rows, f"cells in '{self.name}'", "Clip it."
        )
        # Its cells are copied, so placing it by control points must not blend them.
        band = Band(request, layer, dataset, 1, self.frame, is_class=True)
        self.values = band.values()
        rows, columns = self.values.shape
        left, across, turn, top, _, down = band.transform or (0, 1, 0, rows, 0, -1)
        if down > 0:
            self.values, top = self.values[::-1], top + rows * down
        if across < 0:
            self.values, left = self.values[:, ::-1], left + columns * across
        self.grid = Grid(left, top, float(np.hypot(across, turn)), columns, rows)
        request.note(f"The training image is '{self.name}', of {columns:,} by {rows:,} cells.")

    def holds_classes(self, samples: Samples | None) -> bool:
        """A few whole numbers, in the samples too."""
        found = np.unique(np.append(self.values, samples.values if samples else []))
        found = found[~np.isnan(found)]
        return bool(len(found) <= _FEW_CLASSES and (found == found.round()).all())


def read_image(request: Request) -> ImageFile | None:
    return ImageFile(request) if request.is_given("TRAINING_IMAGE") else None
