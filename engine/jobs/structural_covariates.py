"""orefield:structuralcovariates"""

from collections.abc import Mapping

from ..grid import Window
from ..map_area import MapArea
from ..mapping.structures import distance_to, line_density
from ..runtime.arrays import Flags, Floats
from ..runtime.grid_file import GridValues
from ..runtime.progress import Progress
from ..runtime.tiling import fill_maps


def run(
    segments: Mapping[str, Floats],
    interiors: Mapping[str, GridValues],
    radius: float,
    area: MapArea,
    outputs: Mapping[str, GridValues],
    progress: Progress,
) -> None:
    """An output is "density" of the faults, or the distance to "faults" or to "deposits".

    `interiors` marks the cells inside those of the features that are polygons.
    """

    def measure(window: Window, inside: Flags) -> dict[str, Floats]:
        centres, maps = area.grid.centres(window), {}
        for name in outputs:
            if name == "density":
                values = line_density(segments["faults"], centres, radius)
            else:
                values = distance_to(segments[name], centres)
            if name in interiors:
                values[interiors[name][window] != 0] = 0
            maps[name] = values[inside]
        return maps

    fill_maps(area, measure, outputs, progress.stage("Measuring", 0, 1))
